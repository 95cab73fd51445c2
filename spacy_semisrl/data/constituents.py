"""Storing constituent trees in a Doc's spans, and reading them back (see docs/formats.md)."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from .marks import VERSION, Marked, keys_holding, mark, read_runs

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span

    from ..treebank.node import Node

CONSTITUENTS_KEY = "constituents"


class Constituent:
    """A node of a constituent tree on a Doc: a phrase, or a word with its tag.

    Get constituents from ``doc._.trees`` or ``span._.constituent``.

    Args:
        span: The tokens that it covers, labelled with its category or tag.
        function: Its grammatical function, or "" if it has none.
        is_word: Whether it is a word rather than a phrase.

    Attributes:
        label: The category of a phrase, or the tag of a word.
        parent: The phrase directly above it, or None at the top of a tree.
        children: The constituents directly below it, from left to right.
    """

    __slots__ = ("children", "function", "is_word", "label", "parent", "span")

    def __init__(self, span: "Span", function: str, is_word: bool) -> None:
        self.span = span
        self.label = span.label_
        self.function = function
        self.is_word = is_word
        self.parent: Constituent | None = None
        self.children: list[Constituent] = []

    def walk(self) -> Iterator["Constituent"]:
        """Iterate over this constituent and all its descendants.

        Returns:
            An iterator in preorder: parents before children, and from left to right.
        """
        stack = [self]
        while stack:
            yield (constituent := stack.pop())
            stack += constituent.children[::-1]

    @property
    def parse_string(self) -> str:
        """The subtree in Penn brackets on one line: ``(NP-SBJ (DT the) (NN dog))``."""
        from ..treebank.node import Node

        nodes = {
            constituent: Node(constituent.label, [], constituent.function)
            for constituent in self.walk()
        }
        for constituent, node in nodes.items():
            node.children = [nodes[child] for child in constituent.children]
            node.word = constituent.span.text if constituent.is_word else None
        return str(nodes[self])

    def __repr__(self) -> str:
        function = f"-{self.function}" * bool(self.function)
        return f"<Constituent {self.label}{function} {self.span.text!r}>"


def get_trees(doc: "Doc", spans_key: str | None = None) -> list[Constituent]:
    """Read the constituent trees of a Doc. This is the getter of ``doc._.trees``.

    Args:
        doc: The Doc.
        spans_key: The key of ``doc.spans`` to read. By default, every key that holds trees.

    Returns:
        The top constituent of each parsed sentence.
    """
    keys = keys_holding(doc, "tree") if spans_key is None else [spans_key]
    return [_read_tree(run) for key in keys for run in read_runs(doc, key, "tree")]


def get_constituent(span: "Span") -> Constituent | None:
    """Find the constituent that matches a span. This is the getter of ``span._.constituent``.

    Args:
        span: The span. Whitespace and markup at its edges are ignored.

    Returns:
        The highest constituent with exactly these words, or None if there is none.
    """
    words = [token for token in span if not token.is_space and token.pos_ != "SPACE"]
    if not words:
        return None
    first, last = words[0], words[-1]
    for key in keys_holding(span.doc, "tree"):
        for run in read_runs(span.doc, key, "tree", around=first.idx):
            for constituent in _read_tree(run).walk():
                if (constituent.span.start, constituent.span.end) == (first.i, last.i + 1):
                    return constituent
    return None


def set_trees(doc: "Doc", roots: Iterable["Node"], spans_key: str = CONSTITUENTS_KEY) -> None:
    """Store trees on a Doc, replacing any under the same key.

    Args:
        doc: The Doc to change.
        roots: The root of each tree. The `position` of a word is the index of its token in the Doc.
        spans_key: The key of ``doc.spans`` to write.
    """
    from spacy.tokens import Span

    spans = []
    for root in roots:
        nodes = root.walk()
        bounds: dict[Node, tuple[int, int]] = {}
        for node in reversed(nodes):
            if node.is_word:
                bounds[node] = node.position, node.position + 1
            else:
                bounds[node] = bounds[node.children[0]][0], bounds[node.children[-1]][1]
        for node in nodes:
            kind = f"tree.v{VERSION}" if node is root else "node"
            kb_id = mark(kind, function=node.function or None, children=len(node.children) or None)
            spans.append(Span(doc, *bounds[node], label=node.label, kb_id=kb_id))
    doc.spans[spans_key] = spans


def _read_tree(run: list[Marked]) -> Constituent:
    """Rebuild one tree from its spans, which are stored in preorder, and return its root."""
    # A stack of unfinished phrases, with one entry for each child that is still to come.
    parents: list[Constituent] = []
    constituents = []
    for span, _, fields in run:
        child_count = int(fields.get("children", 0))
        constituents.append(
            constituent := Constituent(span, fields.get("function", ""), not child_count)
        )
        if parents:
            constituent.parent = parents.pop()
            constituent.parent.children.append(constituent)
        parents += [constituent] * min(child_count, len(run))
    return constituents[0]
