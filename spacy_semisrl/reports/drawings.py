"""Where the parts of a tree lie in a drawing in NEGRA's manner, which lets branches cross."""

from typing import NamedTuple

from ..treebank.tree import Node, Tree

# In pixels, for a monospaced font of 12.
_LETTER = 7.3
_GAP = 14
_LEVEL = 50


class Placed(NamedTuple):
    """`top` is the height of its parent's bar. Its own bar reaches from `left` to `right`."""

    node: Node
    x: float
    y: float
    top: float
    left: float
    right: float
    label_width: float
    function_width: float


class Drawing(NamedTuple):
    width: float
    height: float
    nodes: list[Placed]


def draw(tree: Tree) -> Drawing:
    xs: dict[Node, float] = {}
    width: float = _GAP
    needs = _widths(tree)
    for word in tree.words():
        xs[word] = width + needs[word] / 2
        width += needs[word] + _GAP
    heights = dict.fromkeys(xs, 0)
    bars: list[tuple[int, float, float]] = []
    ends: dict[Node, tuple[float, float]] = {}
    for phrase in tree.root.phrases():
        below = [xs[child] for child in phrase.children]
        left, right = ends[phrase] = round(min(below), 1), round(max(below), 1)
        height = 1 + max(heights[child] for child in phrase.children)
        while any(height == its and left <= end and start <= right for its, start, end in bars):
            height += 1
        bars.append((height, left, right))
        xs[phrase], heights[phrase] = (left + right) / 2, height
    ys = {node: _GAP + _LEVEL * (heights[tree.root] - height) for node, height in heights.items()}
    tops = {child: ys[phrase] for phrase in ends for child in phrase.children}
    nodes = [
        Placed(
            node,
            round(xs[node], 1),
            ys[node],
            tops.get(node, ys[node]),
            *ends.get(node, (0.0, 0.0)),
            _width(node.label),
            _width(node.function),
        )
        for node in tree.root.walk()
    ]
    return Drawing(round(width), max(ys.values()) + 2.5 * _GAP, nodes)


def _widths(tree: Tree) -> dict[Node, float]:
    """The room for each word: its own, and its share of the labels above it."""
    needs = {
        word: _width(max(str(word.word), word.label, word.function, key=len))
        for word in tree.words()
    }
    for phrase in tree.root.phrases():
        words = phrase.words()
        lacking = _width(max(phrase.label, phrase.function, key=len)) - sum(
            map(needs.__getitem__, words)
        )
        for word in words:
            needs[word] += max(0, lacking) / len(words)
    return needs


def _width(text: str) -> float:
    return round(len(text) * _LETTER + 8, 1)
