"""The base pipeline: loading it, and parsing records with it."""

import gc
import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from ..data.marks import keys_holding
from ..data.records import Record
from ..files import Pathish
from ..formats.normalization import SPELLINGS
from ..formats.tokens import extents_of
from ..formats.trees import doc_from_tree
from ..syntax.tree import labels_in
from ..util.defaults import DEFAULT_BASE
from ..util.diagnostics import logger
from ..util.errors import SemisrlError
from ..util.progress import track
from .cache import digest
from .language import LanguageCheck
from .normalized_docs import CHARACTERS_AT_ONCE
from .parsing import Parser, finds_entities, is_ours, run
from .workers import Parallel

_RECORDS_AT_ONCE = 1000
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


@contextmanager
def sourced_components_enabled(nlp: Language) -> Iterator[None]:
    """Undo within the block what `spacy assemble` does: it disables all that has a source.

    spaCy has forgotten which those are by then, so the sign is a disabled parser. A senter stays
    disabled, as it is in spaCy's pipelines, since it would overrule the parser's sentences.
    """
    frozen = nlp.config["training"]["frozen_components"]
    metas = {name: nlp.get_pipe_meta(name) for name in nlp.disabled if name not in frozen}
    has_parser = any("token.dep" in meta.assigns for meta in metas.values())
    names = [name for name, meta in metas.items() if has_parser and meta.factory != "senter"]
    with ExitStack() as stack:
        for name in names:
            nlp.enable_pipe(name)
            stack.callback(nlp.disable_pipe, name)
        yield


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


def _finds_constituents(nlp: Language, name: str) -> bool:
    return nlp.get_pipe_meta(name).factory == "constituent_parser"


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
        has_custom_components: Whether any of `names` does something other than parsing.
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
        while not entities and self.names and finds_entities(nlp, self.names[-1]):
            self.names.pop()
        self.rest = self._constituent_parsers + _needed(nlp, names[first:])
        self._parser = Parser(nlp, self.names)
        self.labels = self._parser.labels
        self.has_custom_components = not all(map(self._parser.parses, self.names))

    def warm_up(self) -> None:
        """Parse a fixed sentence, for the components that set themselves up when first called."""
        # If all records bring trees, the components need not work. Otherwise their error recurs.
        with suppress(Exception):
            self._parser.parse([self._parser.normalizer.make_doc("This is a sentence.")])

    def with_spellings(self, record: Record) -> Record:
        """Return a record with what a table needs to spell its divided words as the parser did."""
        spellings = self._parser.normalizer.spellings(record.text)
        return (
            replace(record, details=record.details | {SPELLINGS: spellings})
            if spellings
            else record
        )

    def add_constituents(self, docs: Iterable[Doc]) -> None:
        """Add constituents to the Docs that lack them, if the pipeline has a parser for them."""
        if self._constituent_parsers:
            lacking = [doc for doc in docs if not keys_holding(doc, "tree")]
            for batch in minibatch(track(lacking, "Finding constituents"), _RECORDS_AT_ONCE):
                run(self.nlp, self._constituent_parsers, batch)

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
            self._parser.add_entities(lacking)
            pairs = list(zip(batch, brought, strict=True))
            raw = [self._tokenized(record, as_sentences) for record, doc in pairs if doc is None]
            parsed = iter(self._parser.parse(raw))
            for record, doc in pairs:
                yield record, _finished(next(parsed) if doc is None else doc, record)

    def _brought(self, record: Record) -> Doc | None:
        """Return the Doc of the tree that a record brings, if it can be used."""
        doc = doc_from_tree(self.nlp.vocab, record)
        if doc is None:
            return None
        fits = not self.labels or (labels_in(doc) <= self.labels and doc.has_annotation("POS"))
        if doc.has_annotation("DEP") and fits:
            return doc
        if not self._has_warned:
            self._has_warned = True
            logger.warning(
                f"{record.origin}: this tree, and any like it, is replaced by a new parse, as the "
                "parser could not have made it; --base blank:LANG keeps the trees of the files"
            )
        return None

    def parse_in_parts(self, record: Record) -> Iterator[Doc]:
        """Yield Docs that spell a record's text, each with at most CHARACTERS_AT_ONCE of words."""
        self._check_length(record)
        for doc in self._parser.normalizer.make_docs(record.text):
            yield _finished(self._parser.parse([doc])[0], record)

    def _tokenized(self, record: Record, is_sentence: bool) -> Doc:
        self._check_length(record)
        unbroken = list(extents_of(record))
        return self._parser.normalizer.make_doc(record.text, unbroken, cuts=not is_sentence)

    def _check_length(self, record: Record) -> None:
        if len(record.text) > self.nlp.max_length:
            raise SemisrlError(
                f"{record.origin}: a record may have at most {self.nlp.max_length:,} characters, "
                f"and this has {len(record.text):,}; --lines reads a text file line by line, "
                "and `label --filter` takes any length"
            )


def _needed(nlp: Language, names: list[str]) -> list[str]:
    """Return the names without the final components that parsing does not need."""
    while names and nlp.get_pipe_meta(names[-1]).factory in _NOT_NEEDED:
        names.pop()
    return names


def joined(docs: list[Doc]) -> Doc:
    """Return one Doc of several, with nothing between their texts."""
    if len(docs) == 1:
        return docs[0]
    return Doc.from_docs(docs, ensure_whitespace=False, exclude=["tensor", "user_data"])  # type: ignore[call-arg]


def _finished(doc: Doc, record: Record) -> Doc:
    """Return a Doc if it is parsed, without the tensor, which is most of its memory."""
    doc.tensor = doc.tensor[:0].copy()
    if len(doc) and not doc.has_annotation("DEP"):
        raise SemisrlError(
            f"{record.origin}: the pipeline has no parser, and the record brings no tree; "
            f"use a base pipeline with a parser, such as {DEFAULT_BASE}"
        )
    return doc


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
