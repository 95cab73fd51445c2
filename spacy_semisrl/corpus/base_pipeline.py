"""The base pipeline: loading it, and parsing records with it."""

import gc
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from ..data.marks import keys_holding
from ..data.records import Record
from ..files import Pathish
from ..formats.passages import paragraphs, shortened
from ..formats.tokens import extents_of
from ..formats.trees import doc_from_tree
from ..syntax.tree import labels_in
from ..util.defaults import DEFAULT_BASE
from ..util.diagnostics import logger
from ..util.errors import SemisrlError
from ..util.progress import track
from ..util.tokenization import tokenized
from .cache import digest
from .language import LanguageCheck
from .normalized_docs import normalized, restored
from .truecasing import Truecaser
from .workers import Parallel

FRAME_FACTORIES = ("role_projector", "frame_identifier", "role_labeler")

# A parser's memory grows with the text that it is given at once.
CHARACTERS_AT_ONCE = 50_000
_RECORDS_AT_ONCE = 1000
_FIND_ENTITIES = ("ner", "beam_ner", "entity_ruler")
# These change neither tokens, trees nor entities, so parsing can stop before them.
_NOT_NEEDED = ("entity_linker", "textcat", "textcat_multilabel", "spancat")


def load(pipeline: Pathish | Language) -> Language:
    """Load a pipeline by name or path, with a plain error if it cannot be loaded."""
    if isinstance(pipeline, Language):
        return pipeline
    try:
        return spacy.load(str(pipeline))
    except SemisrlError:
        raise
    except (OSError, ValueError, ImportError) as error:
        if "[E050]" in str(error):
            raise SemisrlError(
                f"{pipeline}: no such folder or installed pipeline; "
                "spaCy's own are installed with `python -m spacy download NAME`"
            ) from None
        raise SemisrlError(f"{pipeline}: the pipeline does not load: {error}") from None


def use_gpu(number: int, parallel: Parallel | None = None) -> None:
    """Make spaCy use this GPU for pipelines that are loaded afterwards. Below 0, do nothing.

    Workers cannot share a GPU, so a `parallel` that has any is refused.
    """
    if number >= 0:
        if parallel not in (None, Parallel()):
            raise SemisrlError("--gpu-id is for one process: leave out --workers and --scheduler")
        try:
            spacy.require_gpu(number)
        except ValueError as error:
            raise SemisrlError(f"--gpu-id {number}: {error}") from None


@contextmanager
def collection_paused() -> Iterator[None]:
    """Make full garbage collections rare, since each one scans all of a corpus's objects."""
    thresholds = gc.get_threshold()
    gc.set_threshold(*thresholds[:2], 1_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


def fingerprint(nlp: Language, names: Iterable[str]) -> str:
    """Return a hash of the tokenizer, the vectors and these components, with their weights."""
    # With its variables filled in, as `train` fills them, so that all commands share a cache.
    settings, vectors = nlp.config.interpolate()["components"], nlp.vocab.vectors
    parts = [spacy.about.__version__.encode(), vectors.to_bytes(exclude=["strings", "key2row"])]
    for name, part in [("", nlp.tokenizer), *((name, nlp.get_pipe(name)) for name in names)]:
        setting = settings[name] if name else nlp.lang
        parts.append(json.dumps(setting, sort_keys=True, default=repr).encode())
        if hasattr(part, "to_bytes"):
            parts.append(part.to_bytes(exclude=["vocab"]))
    return digest(*parts)


def is_ours(nlp: Language, name: str) -> bool:
    """Return whether a component is one of those that write frames or predicates."""
    return nlp.get_pipe_meta(name).factory in ("argument_extractor", *FRAME_FACTORIES)


def _finds_constituents(nlp: Language, name: str) -> bool:
    return nlp.get_pipe_meta(name).factory == "constituent_parser"


def _finds_entities(nlp: Language, name: str) -> bool:
    return nlp.get_pipe_meta(name).factory in _FIND_ENTITIES


class BasePipeline:
    """The part of a spaCy pipeline that parses: the components before the first of ours.

    Args:
        nlp: The whole pipeline.
        entities: Whether to find entities even if no later component of the base can read them.

    Attributes:
        nlp: The whole pipeline.
        names: The components that parsing runs.
        rest: The components that labeling runs afterwards.
        labels: The dependency labels of its parser. They are empty if it has none.
        language: Warns once about text in another language.
    """

    def __init__(self, nlp: Language, *, entities: bool = True) -> None:
        self.nlp = nlp
        self.language = LanguageCheck(nlp)
        self._has_warned = False
        # `spacy train` disables the frozen components while it initializes the others.
        frozen = nlp.config["training"]["frozen_components"]
        names = [name for name in nlp.component_names if name in (*nlp.pipe_names, *frozen)]
        first = next((at for at, name in enumerate(names) if is_ours(nlp, name)), len(names))
        # These are slow, so they wait for the few sentences that are labelled or trained on.
        self._constituent_parsers = [
            name for name in names[:first] if _finds_constituents(nlp, name)
        ]
        self.names = _needed(
            nlp, [name for name in names[:first] if name not in self._constituent_parsers]
        )
        while not entities and self.names and _finds_entities(nlp, self.names[-1]):
            self.names.pop()
        self.rest = self._constituent_parsers + _needed(nlp, names[first:])
        self._entity_components = _entity_components(nlp, self.names)
        self._truecaser = Truecaser(nlp, self.names)
        parsers = [name for name in self.names if "token.dep" in nlp.get_pipe_meta(name).assigns]
        self.labels = {
            label for name in parsers for label in getattr(nlp.get_pipe(name), "labels", ())
        }

    def add_constituents(self, docs: Iterable[Doc]) -> None:
        """Add constituents to the Docs that lack them, if the pipeline has a parser for them."""
        if self._constituent_parsers:
            lacking = [doc for doc in docs if not keys_holding(doc, "tree")]
            for batch in minibatch(track(lacking, "Finding constituents"), _RECORDS_AT_ONCE):
                run(self.nlp, self._constituent_parsers, batch)

    def _accepts(self, doc: Doc) -> bool:
        """Return whether a Doc has a tree that the parser could have made."""
        if not doc.has_annotation("DEP"):
            return False
        return not self.labels or (doc.has_annotation("POS") and labels_in(doc) <= self.labels)

    def parse(
        self, records: Iterable[Record], *, as_sentences: bool = False
    ) -> Iterator[tuple[Record, Doc]]:
        """Yield each record with its parsed Doc.

        A tree that a record brings is used if the parser could have made it, or if there is none.
        It is given entities if it lacks them. Other text is parsed by paragraphs, which are
        normalized where they need it. The Doc always has the record's own text.

        With `as_sentences`, the records were cut from a larger text, and are not cut again: out of
        its context, a sentence's first line would look like a headline.
        """
        for batch in batches(records):
            brought = [self._brought(record) for record in batch]
            lacking = [doc for doc in brought if doc and not doc.has_annotation("ENT_IOB")]
            run(self.nlp, self._entity_components if lacking else (), lacking)
            pairs = list(zip(batch, brought, strict=True))
            cut = (lambda record: [record.text]) if as_sentences else self._paragraphs
            parts = [cut(record) if doc is None else [] for record, doc in pairs]
            parsed = self._parsed(chain.from_iterable(parts))
            for (record, doc), pieces in zip(pairs, parts, strict=True):
                whole = joined(list(islice(parsed, len(pieces)))) if doc is None else doc
                yield record, _checked(whole, record)

    def _brought(self, record: Record) -> Doc | None:
        """Return the Doc of the tree that a record brings, if it can be used."""
        doc = doc_from_tree(self.nlp.vocab, record)
        if doc is None or self._accepts(doc):
            return doc
        if not self._has_warned:
            self._has_warned = True
            logger.warning(
                f"{record.origin}: this tree, and any like it, is replaced by a new parse, as the "
                "parser could not have made it; --base blank:LANG keeps the trees of the files"
            )
        return None

    def parse_in_parts(self, record: Record) -> Iterator[Doc]:
        """Yield Docs that spell a record's text, each of at most CHARACTERS_AT_ONCE."""
        for group in _groups(self._paragraphs(record)):
            yield _checked(joined(list(self._parsed(group))), record)

    def _paragraphs(self, record: Record) -> list[str]:
        """Return the parts of a record that are parsed each by itself."""
        if len(record.text) > self.nlp.max_length:
            raise SemisrlError(
                f"{record.origin}: a record may have at most {self.nlp.max_length:,} characters, "
                f"and this has {len(record.text):,}; --lines reads a text file line by line, "
                "and `label --filter` takes any length"
            )
        whole = paragraphs(record.text, extents_of(record))
        return [part for paragraph in whole for part in shortened(paragraph, CHARACTERS_AT_ONCE)]

    def _parsed(self, texts: Iterable[str]) -> Iterator[Doc]:
        """Yield the parsed Doc of each paragraph."""
        tokenizer = self.nlp.tokenizer
        for batch in _groups(texts):
            copies = [normalized(text, self._truecaser) for text in batch]
            pairs = list(zip(batch, copies, strict=True))
            docs = [tokenized(tokenizer, copy.text if copy else text) for text, copy in pairs]
            for doc, (text, copy) in zip(run(self.nlp, self.names, docs), pairs, strict=True):
                # The tensor is most of a Doc's memory, and nothing of ours reads it.
                doc.tensor = doc.tensor[:0].copy()
                yield restored(doc, copy, text) if copy and doc.has_annotation("DEP") else doc


def run(
    nlp: Language,
    names: Sequence[str],
    docs: list[Doc],
    options: Mapping[str, dict[str, Any]] | None = None,
) -> list[Doc]:
    """Apply the named components, enabled or not. `options` has keywords by component name."""
    for name in names:
        component: Any = nlp.get_pipe(name)
        keywords = (options or {}).get(name, {})
        docs = list(
            component.pipe(docs, **keywords) if hasattr(component, "pipe") else map(component, docs)
        )
    return docs


def _needed(nlp: Language, names: list[str]) -> list[str]:
    """Return the names without the final components that parsing does not need."""
    while names and nlp.get_pipe_meta(names[-1]).factory in _NOT_NEEDED:
        names.pop()
    return names


def _entity_components(nlp: Language, names: list[str]) -> list[str]:
    """Return the components that find entities, with any embedding that they listen to."""
    wanted = {name for name in names if _finds_entities(nlp, name)}
    return [
        name
        for name in names
        if name in wanted or wanted & set(getattr(nlp.get_pipe(name), "listening_components", ()))
    ]


def joined(docs: list[Doc]) -> Doc:
    """Return one Doc of several, with nothing between their texts."""
    if len(docs) == 1:
        return docs[0]
    return Doc.from_docs(docs, ensure_whitespace=False, exclude=["tensor", "user_data"])  # type: ignore[call-arg]


def _checked(doc: Doc, record: Record) -> Doc:
    if len(doc) and not doc.has_annotation("DEP"):
        raise SemisrlError(
            f"{record.origin}: the pipeline has no parser, and the record brings no tree; "
            f"use a base pipeline with a parser, such as {DEFAULT_BASE}"
        )
    return doc


def _groups(texts: Iterable[str]) -> Iterator[list[str]]:
    """Group texts in order, so that a group of several has at most CHARACTERS_AT_ONCE."""
    group: list[str] = []
    size = 0
    for text in texts:
        if group and size + len(text) > CHARACTERS_AT_ONCE:
            yield group
            group, size = [], 0
        group.append(text)
        size += len(text)
    if group:
        yield group


def batches(records: Iterable[Record]) -> Iterator[list[Record]]:
    """Group records in order, by their characters, with which a parser's memory grows."""
    batch: list[Record] = []
    size = 0
    for record in records:
        batch.append(record)
        size += len(record.text)
        if size >= CHARACTERS_AT_ONCE or len(batch) >= _RECORDS_AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
