"""The sentences of the raw text, which are parsed in the background while the page is in use."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from itertools import islice
from threading import Condition, Lock
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from ..corpus.base_pipeline import BasePipeline
from ..corpus.raw_text import RawText
from ..corpus.shards import sampling_hash, shards_of
from ..data.records import Record, sentence_key
from ..formats.passages import sentences
from ..formats.trees import doc_from_tree, packed_tree, unpacked_tree
from ..suggestion.pool import MAX_CHARACTERS
from ..syntax.scheme import DependencyScheme
from ..syntax.tree import DependencyTree
from ..training.word_space import count_word_space
from ..util.diagnostics import logger
from ..util.errors import SemisrlError

MAX_SENTENCES = 100_000
# As in training, the word space is counted from some 400,000 words.
_WORD_SPACE_SENTENCES = 20_000
# No thread waits for the parser longer than it takes for this many sentences.
_SENTENCES_AT_ONCE = 32


class Stopped(Exception):
    """Ends the background work when the server is closed."""


class SharedPipeline(BasePipeline):
    """A base pipeline that several threads take turns with."""

    def __init__(self, nlp: Language, lock: "Lock | None" = None) -> None:
        super().__init__(nlp)
        self.lock = lock or Lock()

    def parse(
        self, records: Iterable[Record], *, as_sentences: bool = False
    ) -> Iterator[tuple[Record, Doc]]:
        for batch in minibatch(records, _SENTENCES_AT_ONCE):
            self.wait_for_turn()
            with self.lock:
                parsed = list(super().parse(batch, as_sentences=as_sentences))
            yield from parsed

    def wait_for_turn(self) -> None:
        """Return when no more urgent work is under way. Here that is at once."""


class _BackgroundPipeline(SharedPipeline):
    """One that stands still while `pauses` is above 0, and raises Stopped once `is_stopped`."""

    def __init__(self, shared: SharedPipeline) -> None:
        super().__init__(shared.nlp, shared.lock)
        self.changed, self.pauses, self.is_stopped = Condition(), 0, False

    def wait_for_turn(self) -> None:
        with self.changed:
            self.changed.wait_for(lambda: self.is_stopped or not self.pauses)
        if self.is_stopped:
            raise Stopped


class SentencePool:
    """The first MAX_SENTENCES different sentences of a raw text.

    Attributes:
        sentences: A record for each, with its source, by its `sentence_key`.
        word_space: The vectors of the text's words, which are empty until enough of it is parsed.
    """

    def __init__(self, text: RawText, base: SharedPipeline, scheme: DependencyScheme) -> None:
        self._text, self._base, self._scheme = text, base, scheme
        self._background = _BackgroundPipeline(base)
        self.sentences: dict[str, Record] = {}
        self.word_space: Mapping[str, Any] = {}
        # Packed, they take a tenth of the memory, and no time in garbage collection.
        self._trees: dict[str, bytes] = {}
        self._read_count = 0
        for sentence in _sentences_of(text):
            if len(self.sentences) == MAX_SENTENCES:
                logger.warning(f"Only the first {MAX_SENTENCES:,} sentences of the text are used")
                break
            self._read_count += 1
            if key := sentence_key(sentence.text):
                self.sentences.setdefault(key, sentence)
        if not self.sentences:
            raise SemisrlError("the raw text has no sentence")

    @cached_property
    def in_random_order(self) -> list[str]:
        """The keys of the sentences that may be chosen or drawn, in the order of drawing."""
        short = (
            key for key, record in self.sentences.items() if len(record.text) <= MAX_CHARACTERS
        )
        return sorted(short, key=sampling_hash)

    def parsed_keys(self) -> list[str]:
        """Return the keys of the sentences that are parsed by now."""
        return list(self._trees)

    def parsed_count(self) -> int:
        """Return how many sentences are parsed by now."""
        return len(self._trees)

    def trees(self, keys: Sequence[str]) -> list[DependencyTree]:
        """Return the trees of some sentences, and parse those that the background has not."""
        missing = [key for key in keys if key not in self._trees]
        parsed = self._base.parse((self.sentences[key] for key in missing), as_sentences=True)
        for key, (_, doc) in zip(missing, parsed, strict=True):
            self._trees[key] = packed_tree(doc)
        return [self._unpacked(key) for key in keys]

    def parse_all(self) -> None:
        """Parse the text through the disk cache, which `train` shares, and count its word space."""
        trees = self._kept(self._text.trees(self._background, self._scheme, None))
        self.word_space = count_word_space(islice(trees, _WORD_SPACE_SENTENCES))
        for _ in trees:
            pass

    @contextmanager
    def parsing_paused(self) -> Iterator[None]:
        """Keep `parse_all` from slowing down the work of the block."""
        background = self._background
        with background.changed:
            background.pauses += 1
        try:
            yield
        finally:
            with background.changed:
                background.pauses -= 1
                background.changed.notify_all()

    def stop(self) -> None:
        """Make `parse_all` raise Stopped."""
        with self._background.changed:
            self._background.is_stopped = True
            self._background.changed.notify_all()

    def _kept(self, trees: Iterable[DependencyTree]) -> Iterator[DependencyTree]:
        for tree in islice(trees, self._read_count):
            self._background.wait_for_turn()
            key = sentence_key(text := tree.doc.text)
            if key in self.sentences and self.sentences[key].text == text:
                self._trees[key] = packed_tree(tree.doc)
            yield tree

    def _unpacked(self, key: str) -> DependencyTree:
        parsed = replace(self.sentences[key], details={"tree": unpacked_tree(self._trees[key])})
        doc = doc_from_tree(self._base.nlp.vocab, parsed)
        assert doc is not None
        return DependencyTree(doc, self._scheme)


def _sentences_of(text: RawText) -> Iterator[Record]:
    """Yield the passages that `RawText.trees` would parse, without parsing them."""
    for shard in shards_of(text.read(again=True)):
        for number, part in enumerate(shard.parts):
            for start, words in (
                [(0, part.text)] if part.details.get("tree") else sentences(part.text)
            ):
                yield shard.passage(number, start, start + len(words))
