"""Trees as a chart parser sees them: one label for each span, which may be a chain of nodes."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ..tree import Node, Tree

# Categories and functions from the top down. The category of a word's own function is "".
Label = tuple[tuple[str, str], ...]

# Every span is scored for every label, and the rest are very rare.
_MOST_LABELS = 400
_JOINT = "::"


class Labelled(NamedTuple):
    start: int
    end: int
    label: Label


def spans_of(tree: Tree) -> list[Labelled]:
    """The tree's branches must not cross. A virtual root is left out."""
    chains: dict[tuple[int, int], Label] = {}
    bounds: dict[Node, tuple[int, int]] = {}
    for node in reversed(tree.root.walk()):
        if node.is_word:
            span = bounds[node] = node.position, node.position + 1
            if node.function:
                chains[span] = (("", node.function),)
        elif not (node is tree.root and tree.has_virtual_root):
            span = bounds[node] = bounds[node.children[0]][0], bounds[node.children[-1]][1]
            chains[span] = ((node.label, node.function), *chains.get(span, ()))
    return [Labelled(*span, label) for span, label in chains.items()]


def nodes_of(words: Sequence[Node], spans: Iterable[Labelled]) -> list[Node]:
    """The top nodes of what the spans make of the words, which get their functions."""
    top_at = {at: (word, at + 1) for at, word in enumerate(words)}

    def between(at: int, end: int) -> list[Node]:
        nodes = []
        while at < end:
            node, at = top_at[at]
            nodes.append(node)
        return nodes

    for start, end, label in sorted(spans, key=lambda span: span[1] - span[0]):
        for category, function in reversed(label):
            if category:
                top_at[start] = Node(category, between(start, end), function), end
            elif end == start + 1:
                words[start].function = function
    return between(0, len(words))


def commonest(labels: Iterable[Label]) -> list[Label]:
    return [label for label, _ in Counter(labels).most_common(_MOST_LABELS)]


def stand_ins(label: Label) -> Iterator[Label]:
    """The label, then ever less of it."""
    for length in range(len(label), 0, -1):
        yield label[:length]
    yield tuple((category, "") for category, _ in label if category)
    yield ((label[0][0], ""),)


def names_of(labels: Iterable[Label]) -> dict[str, int]:
    """benepar's own table. It shows a word's function as a node above the word: (-HD (NN x))."""
    numbers = {"": 0}
    for label in labels:
        name = _JOINT.join(f"{its}-{function}" if function else its for its, function in label)
        while name in numbers:
            name += "'"
        numbers[name] = len(numbers)
    return numbers


def labels_named(numbers: dict[str, int]) -> list[Label]:
    """Those of a model that was trained elsewhere, which has no functions."""
    names = sorted(filter(None, numbers), key=numbers.__getitem__)
    return [tuple((category, "") for category in name.split(_JOINT)) for name in names]
