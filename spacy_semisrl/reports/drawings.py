"""Laying out a tree for drawing in NEGRA's style, with horizontal bars and crossing branches."""

from typing import NamedTuple

from ..treebank.tree import Node, Tree

# In pixels, for a 12px monospaced font.
_CHARACTER_WIDTH = 7.3
_GAP = 14
_LEVEL_HEIGHT = 50


class PlacedNode(NamedTuple):
    """A node with its coordinates in pixels.

    `top` is the y of its parent's horizontal bar. Its own bar runs from `left` to `right`.
    """

    node: Node
    x: float
    y: float
    top: float
    left: float
    right: float
    label_width: float
    function_width: float


class Drawing(NamedTuple):
    """The size of a drawn tree in pixels, and its nodes in preorder."""

    width: float
    height: float
    nodes: list[PlacedNode]


def draw(tree: Tree) -> Drawing:
    """Lay out a tree: words in a row, and each phrase at the lowest level where its bar fits."""
    xs: dict[Node, float] = {}
    width: float = _GAP
    word_widths = _word_widths(tree)
    for word in tree.words():
        xs[word] = width + word_widths[word] / 2
        width += word_widths[word] + _GAP
    heights = dict.fromkeys(xs, 0)
    bars: list[tuple[int, float, float]] = []
    bar_ends: dict[Node, tuple[float, float]] = {}
    for phrase in tree.root.phrases():
        child_xs = [xs[child] for child in phrase.children]
        left, right = bar_ends[phrase] = round(min(child_xs), 1), round(max(child_xs), 1)
        height = 1 + max(heights[child] for child in phrase.children)
        while any(height == level and left <= end and start <= right for level, start, end in bars):
            height += 1
        bars.append((height, left, right))
        xs[phrase], heights[phrase] = (left + right) / 2, height
    ys = {
        node: _GAP + _LEVEL_HEIGHT * (heights[tree.root] - height)
        for node, height in heights.items()
    }
    tops = {child: ys[phrase] for phrase in bar_ends for child in phrase.children}
    nodes = [
        PlacedNode(
            node,
            round(xs[node], 1),
            ys[node],
            tops.get(node, ys[node]),
            *bar_ends.get(node, (0.0, 0.0)),
            _text_width(node.label),
            _text_width(node.function),
        )
        for node in tree.root.walk()
    ]
    return Drawing(round(width), max(ys.values()) + 2.5 * _GAP, nodes)


def _word_widths(tree: Tree) -> dict[Node, float]:
    """Return the width of each word's column, widened to fit the labels of the phrases above it."""
    widths = {
        word: _text_width(max(str(word.word), word.label, word.function, key=len))
        for word in tree.words()
    }
    for phrase in tree.root.phrases():
        words = phrase.words()
        shortfall = _text_width(max(phrase.label, phrase.function, key=len)) - sum(
            map(widths.__getitem__, words)
        )
        for word in words:
            widths[word] += max(0, shortfall) / len(words)
    return widths


def _text_width(text: str) -> float:
    return round(len(text) * _CHARACTER_WIDTH + 8, 1)
