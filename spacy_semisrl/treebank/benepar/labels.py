"""Converting between trees and labelled spans. A unary chain is collapsed into one label."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ..node import Node
from ..tree import Tree, bounds

# The (category, function) pairs of a unary chain, from the top down. A word's function is a last
# pair with the category "".
SpanLabel = tuple[tuple[str, str], ...]

# Every span is scored for every label, so labels cost time, and those past this rank are very rare.
_MAX_LABELS = 400
_CHAIN_SEPARATOR = "::"


class LabelledSpan(NamedTuple):
    """The words from `start` up to but not including `end`, with their label."""

    start: int
    end: int
    label: SpanLabel


def spans_of(tree: Tree) -> list[LabelledSpan]:
    """Return the labelled spans of a tree without crossing branches, except a virtual root."""
    chains: dict[tuple[int, int], SpanLabel] = {}
    for node, mask in reversed(tree.spans().items()):
        span = bounds(mask)
        if node.is_word:
            if node.function:
                chains[span] = (("", node.function),)
        elif not (node is tree.root and tree.has_virtual_root):
            chains[span] = ((node.label, node.function), *chains.get(span, ()))
    return [LabelledSpan(*span, label) for span, label in chains.items()]


def nodes_of(words: Sequence[Node], spans: Iterable[LabelledSpan]) -> list[Node]:
    """Build phrases over the words from labelled spans, and return the top nodes.

    The functions of the words are set in place.
    """
    top_at = {position: (word, position + 1) for position, word in enumerate(words)}

    def top_nodes(position: int, end: int) -> list[Node]:
        """Return the highest nodes built so far that cover the words up to `end`."""
        nodes = []
        while position < end:
            node, position = top_at[position]
            nodes.append(node)
        return nodes

    for start, end, label in sorted(spans, key=lambda span: span[1] - span[0]):
        for category, function in reversed(label):
            if category:
                top_at[start] = Node(category, top_nodes(start, end), function), end
            elif end == start + 1:
                words[start].function = function
    return top_nodes(0, len(words))


def most_common_labels(labels: Iterable[SpanLabel]) -> list[SpanLabel]:
    """Return the distinct labels by falling frequency, up to the size limit of the vocabulary."""
    return [label for label, _ in Counter(labels).most_common(_MAX_LABELS)]


def backoff_labels(label: SpanLabel) -> Iterator[SpanLabel]:
    """Yield the label and simpler ones to back off to: shorter chains, then no functions."""
    for length in range(len(label), 0, -1):
        yield label[:length]
    yield tuple((category, "") for category, _ in label if category)
    yield ((label[0][0], ""),)


def to_label_vocab(labels: Iterable[SpanLabel]) -> dict[str, int]:
    """Return benepar's `label_vocab`, which maps a unique name for each label to its id.

    Stock benepar shows a word's function as a node above the word: (-HD (NN x)).
    """
    vocab = {"": 0}
    for label in labels:
        name = _CHAIN_SEPARATOR.join(
            f"{category}-{function}" if function else category for category, function in label
        )
        while name in vocab:
            name += "'"
        vocab[name] = len(vocab)
    return vocab


def from_label_vocab(vocab: dict[str, int]) -> list[SpanLabel]:
    """Return the labels in the `label_vocab` of a published model, which has no functions."""
    names = sorted(filter(None, vocab), key=vocab.__getitem__)
    return [tuple((category, "") for category in name.split(_CHAIN_SEPARATOR)) for name in names]
