"""Parsing records that lack a tree, and converting roles between heads, mentions and phrases."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache

from spacy.tokens import Doc

from ..data.records import FrameAnnotation, Offsets, Record
from ..formats.docbin import frame_on, with_tree
from ..formats.tokens import blank
from ..formats.trees import doc_from_tree
from ..syntax.examples import target_of
from ..syntax.phrases import SpanStyle, words_of
from ..syntax.scheme import choose_scheme
from ..syntax.structure import ArgumentNode, Structure, collapse, is_preposition
from ..syntax.tree import DependencyTree, labels_in
from ..util.defaults import DEFAULT_BASE
from ..util.diagnostics import logger
from ..util.errors import located
from .base_pipeline import BasePipeline, batches, load


def with_trees(records: Iterable[Record]) -> Iterator[Record]:
    """Yield the records, parsing with the default pipeline those that have no tree.

    Records that were read from CoNLL are left as they are.
    """

    @cache
    def parser() -> BasePipeline:
        logger.info(f"Parsing with {DEFAULT_BASE} for the head words; --base names another")
        return BasePipeline(load(DEFAULT_BASE))

    def needs_parsing(record: Record) -> bool:
        return not record.details.keys() & {"tree", "conll"}

    for batch in batches(records):
        lacking = list(filter(needs_parsing, batch))
        parsed = (with_tree(*pair) for pair in (parser().parse(lacking) if lacking else ()))
        yield from (next(parsed) if needs_parsing(record) else record for record in batch)


def restyled(record: Record, spans: str, scheme: str) -> Record:
    """Return the record with its roles in the span style `spans`, or unchanged if it has no tree.

    A role of one word is widened along the tree. A longer one can only be narrowed.
    """
    doc = doc_from_tree(blank().vocab, record) if record.frames else None
    if doc is None:
        return record
    with located(record.origin):
        tree = DependencyTree(doc, choose_scheme(scheme, labels_in(doc), ""))
    return replace(record, frames=[_restyled(tree, frame, spans) for frame in record.frames])


def _restyled(tree: DependencyTree, annotation: FrameAnnotation, style: str) -> FrameAnnotation:
    """Return one frame with its roles in a span style, and with their heads set."""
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
        heads = (
            _offsets(tree.doc, range(argument.head, argument.head + 1)) for argument in arguments
        )
        head = next((h for h in heads if any(a <= h[0] < b for a, b in spans)), None)
        roles.append(replace(role, spans=spans, head=head))
    return replace(annotation, roles=annotation.roles and roles)


def _argument(tree: DependencyTree, piece: range, nodes: set[int]) -> ArgumentNode:
    """Return the argument that a piece of a role marks. `nodes` has the heads of all pieces."""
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
    """Return the character offsets of a token range."""
    span = doc[words.start : words.stop]
    return span.start_char, span.end_char
