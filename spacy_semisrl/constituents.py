"""Constituent, and how trees lie on a Doc (docs/formats.md describes the layout)."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from .marks import VERSION, Marked, keys_holding, mark, read_runs

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span

    from .treebank.tree import Node

CONSTITUENTS_KEY = "constituents"


class Constituent:
    """A phrase with its category, or a word with its tag. `function` is "" if it has none."""

    __slots__ = ("children", "function", "is_word", "label", "parent", "span")

    def __init__(self, span: "Span", function: str, is_word: bool) -> None:
        self.span = span
        self.label = span.label_
        self.function = function
        self.is_word = is_word
        self.parent: Constituent | None = None
        self.children: list[Constituent] = []

    def walk(self) -> Iterator["Constituent"]:
        """This one and all below it, parents before children and from left to right."""
        waiting = [self]
        while waiting:
            yield (constituent := waiting.pop())
            waiting += constituent.children[::-1]

    @property
    def parse_string(self) -> str:
        """As brackets on one line: ``(NP-SBJ (DT the) (NN dog))``."""
        from .treebank.formats.brackets import bracketed
        from .treebank.formats.losses import Losses
        from .treebank.tree import Node, Tree

        nodes = {its: Node(its.label, [], its.function) for its in self.walk()}
        for its, node in nodes.items():
            node.children = [nodes[child] for child in its.children]
            node.word = its.span.text if its.is_word else None
        return bracketed(Tree(nodes[self]), Losses("brackets"))

    def __repr__(self) -> str:
        function = f"-{self.function}" * bool(self.function)
        return f"<Constituent {self.label}{function} {self.span.text!r}>"


def get_trees(doc: "Doc", spans_key: str | None = None) -> list[Constituent]:
    """The top constituent of each sentence. This is ``doc._.trees``."""
    keys = keys_holding(doc, "tree") if spans_key is None else [spans_key]
    return [_read_tree(run) for key in keys for run in read_runs(doc, key, "tree")]


def get_constituent(span: "Span") -> Constituent | None:
    """The highest with just these words, spaces aside. This is ``span._.constituent``."""
    words = [token for token in span if not token.is_space]
    if not words:
        return None
    first, last = words[0], words[-1]
    for key in keys_holding(span.doc, "tree"):
        for run in read_runs(span.doc, key, "tree", around=first.idx):
            for its in _read_tree(run).walk():
                if (its.span.start, its.span.end) == (first.i, last.i + 1):
                    return its
    return None


def set_trees(doc: "Doc", roots: Iterable["Node"], spans_key: str = CONSTITUENTS_KEY) -> None:
    """Replace the trees under one key of ``doc.spans``. A word's position is its token's."""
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
    # Each phrase that is open, once for each child that it still lacks
    parents: list[Constituent] = []
    read = []
    for span, _, fields in run:
        children = int(fields.get("children", 0))
        read.append(constituent := Constituent(span, fields.get("function", ""), not children))
        if parents:
            constituent.parent = parents.pop()
            constituent.parent.children.append(constituent)
        parents += [constituent] * min(children, len(run))
    return read[0]
