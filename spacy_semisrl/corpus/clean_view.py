"""What the models see of a parsed Doc: its words, without the markup and the space between them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np
from spacy.tokens import Doc, Span, Token

from ..data.frames import Frame
from ..data.marks import keys_holding, stored_spans
from ..syntax.tree import DependencyTree
from .normalized_docs import words_of
from .token_arrays import annotations_at, set_annotations


class CleanView:
    """A parsed Doc as it would be had its text been clean, so that layout changes no feature.

    Args:
        original: The Doc of the user's text.
        frames: Frames on it. If a piece of one has no word, its tokens count as words.

    Attributes:
        doc: The Doc of the words. If the text is clean, it is `original` itself.
    """

    def __init__(self, original: Doc, frames: Iterable[Frame] = ()) -> None:
        self.original = self.doc = original
        if (words := words_of(original)) is None:
            return
        self._positions, forms, spaces = words.positions, words.forms, words.spaces
        # A given span that begins or ends with markup comes back as it was given.
        self._given: dict[tuple[int, int], Span] = {}
        pieces = (span for frame in frames for span in _spans_of(frame))
        if added := {token.i for span in pieces if not self._range(span) for token in span}:
            rows = [(at, original[at].text, True) for at in added]
            rows += zip(self._positions.tolist(), forms, spaces, strict=True)
            positions, forms, spaces = map(list, zip(*sorted(rows), strict=True))
            self._positions = np.array(positions)
        self.doc = Doc(original.vocab, forms, spaces)
        set_annotations(self.doc, annotations_at(original, self._positions))
        # The models read constituents, and the clusters of a coreference component.
        clusters = (key for key in original.spans if key.startswith("coref_"))
        for key in (*keys_holding(original, "tree"), *clusters):
            self.doc.spans[key] = list(self._spans_under(key))

    def inward(self, frame: Frame) -> Frame:
        """Return a frame of the original as a frame of the view."""
        if self.doc is self.original:
            return frame

        def span_of(span: Span) -> Span:
            words = self._range(span)
            self._given[words.start, words.stop] = span
            return self.doc[words.start : words.stop]

        def token_of(token: Token) -> Token:
            return self.doc[min(int(self._positions.searchsorted(token.i)), len(self.doc) - 1)]

        return _moved(frame, span_of, token_of)

    def outward(self, frame: Frame) -> Frame:
        """Return a frame of the view as a frame of the original."""
        if self.doc is self.original:
            return frame
        return _moved(frame, self.original_span, self.original_token)

    def original_span(self, span: Span) -> Span:
        """Return the span of the original from the first word of a span to its last."""
        if self.doc is self.original:
            return span
        start, last = self._positions[span.start], self._positions[span.end - 1]
        return self._given.get((span.start, span.end)) or self.original[start : last + 1]

    def original_token(self, token: Token) -> Token:
        """Return the token of the original that a word is."""
        return token if self.doc is self.original else self.original[self._positions[token.i]]

    def _range(self, span: Span) -> range:
        """Return the numbers of the words in a span of the original."""
        return range(*self._positions.searchsorted([span.start, span.end]).tolist())

    def _spans_under(self, key: str) -> Iterator[Span]:
        for kb_id, label, start, end in stored_spans(self.original, key):
            span = self.original.char_span(start, end, alignment_mode="expand")
            if span and (words := self._range(span)):
                yield Span(self.doc, words.start, words.stop, label, kb_id=kb_id)


def clean_tree(tree: DependencyTree) -> DependencyTree:
    """Return the tree of a tree's words alone."""
    doc = CleanView(tree.doc).doc
    return tree if doc is tree.doc else DependencyTree(doc, tree.scheme, tree.source)


def _spans_of(frame: Frame) -> Iterator[Span]:
    yield from frame.targets
    yield from filter(None, [frame.cue])
    for role in frame.roles:
        yield from filter(None, [*role.spans, role.referent])


def _moved(
    frame: Frame, span_of: Callable[[Span], Span], token_of: Callable[[Token], Token]
) -> Frame:
    """Return a frame with other spans and tokens in the place of its own."""
    roles = (
        replace(
            role,
            spans=tuple(map(span_of, role.spans)),
            head=None if role.head is None else token_of(role.head),
            referent=span_of(role.referent) if role.referent else None,
        )
        for role in frame.roles
    )
    cue = span_of(frame.cue) if frame.cue else None
    return replace(frame, targets=tuple(map(span_of, frame.targets)), roles=tuple(roles), cue=cue)
