"""Running a pipeline's components so that those that parse see only clean paragraphs."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch
from thinc.api import get_array_module, get_current_ops

from .normalized_docs import CHARACTERS_AT_ONCE, Normalizer, Words, words_of
from .token_arrays import (
    annotations_at,
    annotations_of,
    changes,
    copy_around,
    in_parts,
    mark_as_space,
    set_annotations,
)

FRAME_FACTORIES = ("role_projector", "frame_identifier", "role_labeler")
_FIND_ENTITIES = ("ner", "beam_ner", "entity_ruler")
# These only set attributes of tokens, so what they find in a paragraph can be copied onto a Doc.
_ANNOTATE_TOKENS = (
    *("tok2vec", "transformer", "curated_transformer", "tagger", "morphologizer", "senter"),
    *("sentencizer", "lemmatizer", "trainable_lemmatizer", "ner", "beam_ner"),
)

# A CPU is about 5% faster on batches of this size than on larger ones, unlike a GPU.
_CHARACTERS_ON_CPU = 16_000

# Keywords for components, by their names
ComponentOptions = Mapping[str, dict[str, Any]]


def is_ours(nlp: Language, name: str) -> bool:
    """Return whether a component is one of those that write frames or predicates."""
    return nlp.get_pipe_meta(name).factory in ("argument_extractor", *FRAME_FACTORIES)


def finds_entities(nlp: Language, name: str) -> bool:
    """Return whether a component finds named entities."""
    return nlp.get_pipe_meta(name).factory in _FIND_ENTITIES


def _dependency_parser(nlp: Language, names: Sequence[str]) -> str | None:
    """Return spaCy's parser or else the first component that assigns a tree. Others amend it."""
    metas = {name: nlp.get_pipe_meta(name) for name in names}
    assigning = [name for name, meta in metas.items() if "token.dep" in meta.assigns]
    built_in = [name for name in assigning if metas[name].factory in ("parser", "beam_parser")]
    return next(iter(built_in or assigning), None)


def applied(component: Any, docs: list[Doc], **keywords: Any) -> list[Doc]:
    """Return what a component makes of some Docs."""
    if not docs:
        return []
    if hasattr(component, "pipe"):
        return list(component.pipe(docs, **keywords))
    return [component(doc, **keywords) for doc in docs]


def run(
    nlp: Language, names: Iterable[str], docs: list[Doc], options: ComponentOptions | None = None
) -> list[Doc]:
    """Apply the named components, enabled or not."""
    for name in names:
        docs = applied(nlp.get_pipe(name), docs, **(options or {}).get(name, {}))
    return docs


class Parser:
    """The components of a pipeline before ours, as `label`, training and `nlp(text)` run them.

    Args:
        nlp: The pipeline.
        names: Those components.
        options: Keywords for them.

    Attributes:
        normalizer: Makes the Docs.
        dependency_parser: The name of the component that finds the tree, if there is one.
        labels: Its dependency labels.
        stages: The components with their names, but one stage for each run of those that parse.
            All others get the Doc of the user's own text.
    """

    def __init__(
        self, nlp: Language, names: Sequence[str], options: ComponentOptions | None = None
    ) -> None:
        self.nlp, self.names, self.options = nlp, names, options
        self.normalizer = Normalizer(nlp, names)
        self.dependency_parser = name = _dependency_parser(nlp, names)
        self.labels = set(getattr(nlp.get_pipe(name), "labels", ()) if name else ())
        self.stages = list(self._stages_of(names))

    def parses(self, name: str) -> bool:
        """Return whether a component is to see clean paragraphs.

        A user's rules are written for the text as it is. But the ruler that spaCy's pipelines call
        "attribute_ruler" turns tags into parts of speech, which the lemmatizer needs.
        """
        factory = self.nlp.get_pipe_meta(name).factory
        is_tag_map = name == factory == "attribute_ruler"
        return factory in _ANNOTATE_TOKENS or is_tag_map or name == self.dependency_parser

    def parse(self, docs: list[Doc]) -> list[Doc]:
        """Apply all stages."""
        for _, stage in self.stages:
            docs = applied(stage, docs)
        return docs

    def add_entities(self, docs: list[Doc]) -> None:
        """Find the entities of Docs that have their trees."""
        names = (name for name in self.names if finds_entities(self.nlp, name))
        for _, stage in self._stages_of(self.with_embeddings(names)) if docs else ():
            applied(stage, docs)

    def _stages_of(self, names: Sequence[str]) -> Iterator[tuple[str, Any]]:
        for parses, group in groupby(names, self.parses):
            if parses:
                members = list(group)
                yield "+".join(["", *members]), ParsingStage(self, members)
            else:
                yield from ((name, self.nlp.get_pipe(name)) for name in group)

    def with_embeddings(self, names: Iterable[str]) -> list[str]:
        """Return the components that have these names, or to which one of those listens."""
        wanted = set(names)
        return [
            name
            for name in self.names
            if name in wanted
            or not wanted.isdisjoint(getattr(self.nlp.get_pipe(name), "listening_components", ()))
        ]


class ParsingStage:
    """Some components that parse, as one. They see paragraphs, and the Doc gets what they find."""

    def __init__(self, parser: Parser, names: list[str]) -> None:
        self._parser, self._names = parser, names

    def __call__(self, doc: Doc) -> Doc:
        """Annotate a Doc and return it."""
        return next(self.pipe([doc]))

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        """Annotate and yield Docs. One that brings its tree keeps it, and gets what it lacks."""
        parser, nlp = self._parser, self._parser.nlp
        others = [name for name in self._names if name != parser.dependency_parser]
        for docs in minibatch(stream, batch_size):
            by_names: dict[tuple[str, ...], list[Doc]] = {}
            for doc in docs:
                names = self._names
                if others != names and doc.has_annotation("DEP", require_complete=True):
                    names = others
                    if doc.has_annotation("POS") and doc.has_annotation("LEMMA"):
                        entities = (name for name in others if finds_entities(nlp, name))
                        names = parser.with_embeddings(entities)
                by_names.setdefault(tuple(names), []).append(doc)
            for wanted, group in by_names.items():
                ParsingStage(parser, list(wanted)).annotate(group)
            yield from docs

    def annotate(self, docs: list[Doc]) -> None:
        """Apply all the components to the Docs."""
        parser, nlp = self._parser, self._parser.nlp
        cut = [(doc, words_of(doc, parser.normalizer)) for doc in dict.fromkeys(docs)]
        whole = [doc for doc, words in cut if words is None]
        divided = [_Paragraphs(doc, words) for doc, words in cut if words is not None]
        parts = [part for paragraphs in divided for part in paragraphs.docs]
        # What an embedding of an earlier stage computed stayed with that stage's paragraphs.
        needed = parser.with_embeddings(self._names) if parts else []
        self._run([name for name in needed if name not in self._names], parts)
        self._run(self._names, whole + parts)
        if not divided:
            return
        for paragraphs in divided:
            paragraphs.copy_back(is_parsed=parser.dependency_parser in self._names)
        listeners = (name for name in nlp.pipe_names if not parser.parses(name))
        shared = [name for name in parser.with_embeddings(listeners) if name in self._names]
        self._run(shared, [paragraphs.whole for paragraphs in divided])

    def _run(self, names: list[str], docs: list[Doc]) -> None:
        for batch in _batches(docs) if names else ():
            done = run(self._parser.nlp, names, batch, self._parser.options)
            # A parser of the user's own may return new Docs, and an error handler may drop some.
            for doc, new in zip(batch, done, strict=True) if len(done) == len(batch) else ():
                if new is not doc and len(new) == len(doc):
                    set_annotations(doc, annotations_of([new]))


class _Paragraphs:
    """A Doc for each paragraph of a Doc, with its words and all that is known of them."""

    def __init__(self, whole: Doc, words: Words) -> None:
        self.whole, self._positions = whole, words.positions
        self._before = before = annotations_at(whole, words.positions)
        # A sentence that has been marked, or that a tree spans, is not cut.
        marks = before.get("SENT_START")
        starts = [at for at in words.starts if not at or marks is None or marks[at] != -1]
        bounds = [*starts, len(words.positions)]
        for word in words.respelled:
            before["NORM"][word] = 0
        self.docs = [
            set_annotations(
                Doc(whole.vocab, words.parsed[a:b], [*words.spaces[a : b - 1], False]), own
            )
            for (a, b), own in zip(pairwise(bounds), in_parts(before, bounds), strict=True)
        ]

    def copy_back(self, *, is_parsed: bool) -> None:
        """Give the whole Doc what has changed in the paragraphs."""
        if not self.docs:
            if is_parsed:
                mark_as_space(self.whole)
            return
        copy_around(changes(self._before, annotations_of(self.docs)), self.whole, self._positions)
        tensors: list[Any] = [doc.tensor for doc in self.docs]
        if sum(map(len, tensors)) == len(self._positions):
            arrays = get_array_module(tensors[0])
            self.whole.tensor = arrays.zeros((len(self.whole), tensors[0].shape[1]), "float32")
            self.whole.tensor[self._positions] = arrays.concatenate(tensors)


def _batches(docs: list[Doc]) -> Iterator[list[Doc]]:
    """Group Docs in order, so that a group of several has no more characters than suit a parser."""
    limit = _CHARACTERS_ON_CPU if get_current_ops().device_type == "cpu" else CHARACTERS_AT_ONCE
    group: list[Doc] = []
    size = 0
    for doc in docs:
        length = doc[-1].idx if len(doc) else 0
        if group and size + length > limit:
            yield group
            group, size = [], 0
        group.append(doc)
        size += length
    if group:
        yield group
