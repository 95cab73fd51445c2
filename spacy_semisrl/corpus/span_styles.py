"""Giving records trees, and roles another extent on them: from head words to phrases, and back."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache

from spacy.tokens import Doc

from ..defaults import DEFAULT_BASE
from ..diagnostics import logger
from ..errors import located
from ..formats.docbin import frame_on, with_tree
from ..formats.tokens import blank
from ..formats.trees import doc_from_tree
from ..records import FrameAnnotation, Offsets, Record
from ..syntax.examples import target_of
from ..syntax.phrases import SpanStyle, words_of
from ..syntax.scheme import choose_scheme
from ..syntax.structure import ArgumentNode, Structure, collapse, is_preposition
from ..syntax.tree import DependencyTree, labels_in
from .base_pipeline import BasePipeline, batches, load


def with_trees(records: Iterable[Record]) -> Iterator[Record]:
    """Those that lack one are parsed by the default pipeline, unless they are of CoNLL."""

    @cache
    def parser() -> BasePipeline:
        logger.info(f"Parsing with {DEFAULT_BASE} for the head words; --base names another")
        return BasePipeline(load(DEFAULT_BASE))

    def lacks_one(record: Record) -> bool:
        return not record.details.keys() & {"tree", "conll"}

    for batch in batches(records):
        lacking = list(filter(lacks_one, batch))
        parsed = (with_tree(*pair) for pair in (parser().parse(lacking) if lacking else ()))
        yield from (next(parsed) if lacks_one(record) else record for record in batch)


def restyled(record: Record, spans: str, scheme: str) -> Record:
    """One word grows to its phrase, and a phrase shrinks. The record must have its tree."""
    doc = doc_from_tree(blank().vocab, record) if record.frames else None
    if doc is None:
        return record
    with located(record.origin):
        tree = DependencyTree(doc, choose_scheme(scheme, labels_in(doc), ""))
    return replace(record, frames=[_restyled(tree, frame, spans) for frame in record.frames])


def _restyled(tree: DependencyTree, annotation: FrameAnnotation, style: str) -> FrameAnnotation:
    frame = frame_on(tree.doc, annotation)
    target = target_of(tree, frame)
    structure = Structure(tree, tree.top(target), target, False, [])
    marked = [[range(span.start, span.end) for span in role.spans] for role in frame.roles]
    nodes = {tree.top(piece) for pieces in marked for piece in pieces}
    roles = []
    for role, pieces in zip(annotation.roles or (), marked, strict=True):
        arguments = [_argument(tree, piece, nodes) for piece in pieces]
        spans = []
        for piece, argument in zip(pieces, arguments, strict=True):
            for words in words_of(structure, argument, SpanStyle(style)):
                if len(piece) > 1:
                    inside = range(max(words.start, piece.start), min(words.stop, piece.stop))
                    words = piece if style == "phrase" else inside or piece
                spans.append(_offsets(tree.doc, words))
        heads = (_offsets(tree.doc, range(its.head, its.head + 1)) for its in arguments)
        head = next((h for h in heads if any(a <= h[0] < b for a, b in spans)), None)
        roles.append(replace(role, spans=spans, head=head))
    return replace(annotation, roles=annotation.roles and roles)


def _argument(tree: DependencyTree, piece: range, nodes: set[int]) -> ArgumentNode:
    node = tree.top(piece)
    parent = tree.heads[node]
    # A preposition that heads its phrase belongs to the role of its object.
    is_object = tree.labels[node] in tree.scheme.preposition_object and parent not in nodes
    if len(piece) == 1 and is_object and is_preposition(tree, parent):
        node = parent if collapse(tree, parent).head == node else node
    argument = collapse(tree, node)
    others = nodes - {node, argument.head}
    argument.without = tuple(other for other in others if node in tree.ancestors(other))
    return argument


def _offsets(doc: Doc, words: range) -> Offsets:
    span = doc[words.start : words.stop]
    return span.start_char, span.end_char
