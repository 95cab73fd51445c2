"""Parsing with a benepar model."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from benepar.parse_chart import ChartParser
from benepar.ptb_unescape import guess_space_after, ptb_unescape
from spacy.util import minibatch

from ...diagnostics import Diagnostics
from ...errors import SemisrlError
from ..parses import Parse, bare
from ..tree import VIRTUAL_ROOT, Node, Tree
from .chart import best_spans, marginals
from .labels import Label, Labelled, nodes_of
from .network import Sentence, read, span_scores

_MOST_WORDS = 510
_LONGEST_WORD = 50
# Words are counted by themselves, and may be cut a little otherwise in their sentence.
_SPARE_PIECES = 0.9
_SENTENCES_AT_ONCE = 1_000
_WORDS_AT_ONCE = 1_000
_SPANS_AT_ONCE = 30_000


class Analysis(NamedTuple):
    """`tags` is empty if the model gives none. A sentence that is too long has several `parts`."""

    spans: list[Labelled]
    tags: list[str]
    logprob: float
    parts: int = 1


@dataclass
class Benepar:
    """`root` is the label of the training trees' virtual root, if they had one."""

    network: ChartParser
    labels: list[Label]
    reads_tags: bool
    root: str | None
    workers: int | None = None
    _sizes: dict[str, int] = field(default_factory=dict, repr=False)

    @property
    def has_root(self) -> bool:
        """Whether one phrase always covers the sentence."""
        return bool(self.network.decoder.force_root_constituent)

    def parse(self, trees: Sequence[Tree]) -> Iterator[Parse]:
        """The best parse of each tree's words or tags, in order. The words keep their tags."""
        diagnostics = Diagnostics()
        for batch in minibatch(trees, _SENTENCES_AT_ONCE):
            analyses = self.analyse([sentence_of(tree, self.reads_tags) for tree in batch])
            for tree, analysis in zip(batch, analyses, strict=True):
                if analysis.parts > 1:
                    diagnostics.add(
                        "Parsed in parts, as they are too long for the model", tree.origin
                    )
                tops = nodes_of(list(map(bare, tree.words())), analysis.spans)
                if self.root is None and len(tops) == 1:
                    yield Parse(replace(tree, root=tops[0]), analysis.logprob)
                else:
                    root = Node(VIRTUAL_ROOT if self.root is None else self.root, tops)
                    yield Parse(replace(tree, root=root), analysis.logprob)
        diagnostics.report()

    def analyse(self, sentences: Sequence[Sentence]) -> list[Analysis]:
        """Each must have a word."""
        parts = [self.parts_of(sentence) for sentence in sentences]
        waiting = [part for own in parts for part in own]
        found: dict[int, Analysis] = {}
        with torch.no_grad(), threads(self.workers):
            self.network.eval()
            for batch in _batches([len(part.words) for part in waiting]):
                found |= dict(zip(batch, self._best([waiting[at] for at in batch]), strict=True))
        analyses = (found[at] for at in range(len(waiting)))
        return [_joined([(part, next(analyses)) for part in own]) for own in parts]

    def parts_of(self, sentence: Sentence) -> list[Sentence]:
        """The sentence in parts that the network can read, which end at punctuation if they can."""
        words = [word[:_LONGEST_WORD] for word in sentence.words]
        sizes = self._sizes_of(words)
        # The tokenizer drops some characters, and benepar wants a piece of every word.
        words = [word if size else "?" for word, size in zip(words, sizes, strict=True)]
        reach = np.cumsum([0, *(size or 1 for size in sizes)])
        parts, start = [], 0
        while start < len(words):
            end = int(reach.searchsorted(reach[start] + self._most_pieces, "right")) - 1
            end = max(start + 1, min(end, start + self._most_words))
            if end < len(words):
                late = range(end, (start + end) // 2, -1)
                end = next((at for at in late if not any(map(str.isalnum, words[at - 1]))), end)
            parts.append(Sentence(words[start:end], sentence.spaces[start:end]))
            start = end
        return parts

    def _sizes_of(self, words: list[str]) -> list[int]:
        """How many of the encoder's pieces each word takes."""
        if self.network.pretrained_model is None:
            return [1] * len(words)
        if len(self._sizes) > 100_000:
            self._sizes.clear()
        if new := list(set(words).difference(self._sizes)):
            # A space before a word may change its pieces.
            bare, spaced = (
                self.network.retokenizer.tokenizer(its, add_special_tokens=False)["input_ids"]
                for its in (new, [f" {word}" for word in new])
            )
            for word, one, other in zip(new, bare, spaced, strict=True):
                self._sizes[word] = len(one) and max(len(one), len(other))
        return [self._sizes[word] for word in words]

    @cached_property
    def _most_words(self) -> int:
        positions = self.network.add_timing
        return min(_MOST_WORDS, len(positions.timing_table) - 2) if positions else _MOST_WORDS

    @cached_property
    def _most_pieces(self) -> int:
        if self.network.pretrained_model is None:
            return _MOST_WORDS
        most = self.network.retokenizer.tokenizer.model_max_length
        positions = getattr(self.network.pretrained_model.config, "max_position_embeddings", most)
        return int(_SPARE_PIECES * min(most, positions, 4 * _MOST_WORDS)) - 2

    def _best(self, sentences: list[Sentence]) -> Iterator[Analysis]:
        lengths = [len(sentence.words) for sentence in sentences]
        vectors = read(self.network, sentences)
        scores = span_scores(self.network, vectors, lengths)
        best, labels = (column.cpu().numpy() for column in scores.max(-1))
        sums = scores.logsumexp(-1).double().cpu().numpy()
        totals = marginals(sums, np.array(lengths), self.has_root)[1]
        tagger, first = self.network.f_tag, 0
        tags = tagger(vectors).argmax(-1).tolist() if tagger else [[] for _ in sentences]
        for length, total, own_tags in zip(lengths, totals.tolist(), tags, strict=True):
            own = slice(first, first := first + length * (length + 1) // 2)
            found = best_spans(best[own].astype(np.float64), length, self.has_root)
            chosen = map(self.labels.__getitem__, labels[own][found[:, 2]].tolist())
            yield Analysis(
                list(map(Labelled, found[:, 0].tolist(), found[:, 1].tolist(), chosen)),
                [self.network.tag_from_index[tag] for tag in own_tags[1 : length + 1]],
                min(0.0, float(best[own][found[:, 2]].sum(dtype=np.float64)) - total),
            )


def sentence_of(tree: Tree, reads_tags: bool) -> Sentence:
    words = [word.label if reads_tags else str(word.word) for word in tree.words()]
    return sentence_from(words, guess_space_after(words), reads_tags)


def sentence_from(words: list[str], spaces: list[bool], are_tags: bool) -> Sentence:
    """Quotes, dashes and brackets are spelled in the one way that benepar's models know."""
    return Sentence(words if are_tags else ptb_unescape(words), spaces)


def device_of(gpu_id: int | None) -> torch.device:
    """For None, the first GPU if there is one."""
    count = torch.cuda.device_count()
    if gpu_id is not None and gpu_id >= count:
        raise SemisrlError(f"--gpu-id is {gpu_id}, but torch finds {count or 'no'} GPUs")
    number = (0 if count else -1) if gpu_id is None else gpu_id
    return torch.device("cpu" if number < 0 else f"cuda:{number}")


@contextmanager
def threads(count: int | None) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count or before)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def _batches(lengths: list[int]) -> Iterator[list[int]]:
    batch: list[int] = []
    for at in sorted(range(len(lengths)), key=lengths.__getitem__):
        words = (len(batch) + 1) * lengths[at]
        if batch and (words > _WORDS_AT_ONCE or words * lengths[at] > 2 * _SPANS_AT_ONCE):
            yield batch
            batch = []
        batch.append(at)
    if batch:
        yield batch


def _joined(parts: list[tuple[Sentence, Analysis]]) -> Analysis:
    spans, tags, logprob, at = [], [], 0.0, 0
    for part, analysis in parts:
        spans += [Labelled(at + start, at + end, label) for start, end, label in analysis.spans]
        tags += analysis.tags
        logprob += analysis.logprob
        at += len(part.words)
    return Analysis(spans, tags, logprob, len(parts))
