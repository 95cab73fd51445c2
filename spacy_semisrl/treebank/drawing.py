"""Drawing a tree as SVG in NEGRA's style, with horizontal bars and crossing branches."""

from collections.abc import Mapping
from html import escape
from typing import Any, NamedTuple

from .node_like import NodeLike

# In pixels, for a 12px monospaced font.
_CHARACTER_WIDTH = 7.3
_GAP = 14
# A wide tree shrinks to fit its place, but no further than this, where it is still legible.
_SMALLEST_SCALE = 0.75
# The height of a level, and of one that has room for functions
_LEVEL_HEIGHT, _LEVEL_HEIGHT_WITH_FUNCTIONS = 32, 50

# The attributes of each kind of mark on a node's label. They differ in more than their colour.
_MARKS = {
    "missing": 'fill="#d6ecfa" stroke="#0072b2" stroke-width="2" stroke-dasharray="4 2"',
    "extra": 'fill="#fbdcc4" stroke="#b84a00" stroke-width="2.5"',
    "match": 'fill="#fff2a8" stroke="#1a1a1a" stroke-width="2"',
}
# The mark of a phrase that is right but for its function
WRONG_FUNCTION = "function"


class PlacedNode(NamedTuple):
    """A node with its coordinates in pixels.

    `top` is the y of its parent's horizontal bar. Its own bar runs from `left` to `right`.
    """

    node: NodeLike
    x: float
    y: float
    top: float
    left: float
    right: float


def draw(
    root: NodeLike, marks: Mapping[Any, str] | None = None, beside: NodeLike | None = None
) -> str:
    """Return an SVG image of a tree that needs no style sheet.

    `marks` says which nodes are "missing", "extra", a "match", or have a wrong "function". The
    words stand where they do in the drawing of `beside`, if that has as many.
    """
    widths = list(_word_widths(root).values())
    if beside and len(others := _word_widths(beside)) == len(widths):
        widths = list(map(max, widths, others.values()))
    nodes = _placed_nodes(root, widths)
    width = round(_GAP + sum(widths) + _GAP * len(widths))
    height = round(max(placed.y for placed in nodes) + 2.5 * _GAP)
    lines = ""
    for placed in nodes:
        if placed.top < placed.y:
            lines += f"M{placed.x:g} {placed.top:g}V{placed.y - 6:g}"
        if placed.left < placed.right:
            lines += f"M{placed.left:g} {placed.y:g}H{placed.right:g}"
    sentence = " ".join(str(word.word) for word in root.words())
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="monospace" font-size="12" '
        f'style="max-width: 100%; min-width: {round(_SMALLEST_SCALE * width)}px; height: auto" '
        f'text-anchor="middle" role="img" aria-label="The tree of: {_escaped(sentence)}">'
        f'<rect width="100%" height="100%" fill="#fff"/>'
        f'<path d="{lines}" stroke="#555" fill="none"/>'
        + "".join(_node_shapes(placed, (marks or {}).get(placed.node, "")) for placed in nodes)
        + "</svg>"
    )


def _node_shapes(placed: PlacedNode, mark: str) -> str:
    """Return the SVG of a node's function, label and word."""
    node, x, y = placed.node, placed.x, placed.y

    def box(text: str, top: float, attributes: str) -> str:
        width = _text_width(text)
        return (
            f'<rect x="{x - width / 2:g}" y="{top:g}" width="{width:g}" height="18" {attributes}/>'
        )

    def written(text: str, baseline: float, attributes: str = "") -> str:
        return f'<text x="{x:g}" y="{baseline:g}"{attributes}>{_escaped(text)}</text>'

    shapes = ""
    if node.function and placed.top < y:
        style = _MARKS["extra"] if mark == WRONG_FUNCTION else 'fill="#ececec"'
        shapes += box(node.function, placed.top + 14, style) + written(
            node.function, placed.top + 27
        )
    if node.word is not None:
        shapes += box(node.label, y - 5, _MARKS[mark]) if mark in _MARKS else ""
        shapes += written(node.label, y + 8, ' fill="#595959"') + written(node.word, y + 26)
    elif node.label:
        style = _MARKS.get(mark, 'fill="#fff" stroke="#555"')
        shapes += box(node.label, y - 9, f'rx="9" {style}') + written(node.label, y + 4)
    return f'<g class="{mark}">{shapes}</g>' if mark else shapes


def _escaped(text: str) -> str:
    """Return text as XML holds it, which has no control characters."""
    return escape("".join(c if c >= " " else "\N{REPLACEMENT CHARACTER}" for c in text))


def _placed_nodes(root: NodeLike, word_widths: list[float]) -> list[PlacedNode]:
    """Lay out a tree: words in a row, and each phrase at the lowest level where its bar fits."""
    xs: dict[NodeLike, float] = {}
    width: float = _GAP
    for word, word_width in zip(root.words(), word_widths, strict=True):
        xs[word] = width + word_width / 2
        width += word_width + _GAP
    heights = dict.fromkeys(xs, 0)
    bars: dict[int, list[tuple[float, float]]] = {}
    bar_ends: dict[NodeLike, tuple[float, float]] = {}
    for phrase in root.phrases():
        child_xs = [xs[child] for child in phrase.children]
        left, right = bar_ends[phrase] = round(min(child_xs), 1), round(max(child_xs), 1)
        height = 1 + max(heights[child] for child in phrase.children)
        while any(left <= end and start <= right for start, end in bars.get(height, ())):
            height += 1
        bars.setdefault(height, []).append((left, right))
        xs[phrase], heights[phrase] = (left + right) / 2, height
    has_functions = any(node.function for node in heights if node is not root)
    level_height = _LEVEL_HEIGHT_WITH_FUNCTIONS if has_functions else _LEVEL_HEIGHT
    ys = {node: _GAP + level_height * (heights[root] - height) for node, height in heights.items()}
    tops = {child: ys[phrase] for phrase in bar_ends for child in phrase.children}
    return [
        PlacedNode(
            node,
            round(xs[node], 1),
            ys[node],
            tops.get(node, ys[node]),
            *bar_ends.get(node, (0.0, 0.0)),
        )
        for node in root.walk()
    ]


def _word_widths(root: NodeLike) -> dict[NodeLike, float]:
    """Return the width of each word's column, widened to fit the labels of the phrases above it."""
    widths = {
        word: _text_width(max(str(word.word), word.label, word.function, key=len))
        for word in root.words()
    }
    for phrase in root.phrases():
        words = phrase.words()
        shortfall = _text_width(max(phrase.label, phrase.function, key=len)) - sum(
            map(widths.__getitem__, words)
        )
        for word in words:
            widths[word] += max(0, shortfall) / len(words)
    return widths


def _text_width(text: str) -> float:
    return round(len(text) * _CHARACTER_WIDTH + 8, 1)
