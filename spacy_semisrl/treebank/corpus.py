"""Streaming the trees of a treebank together with its annotation scheme."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from ..progress import track
from .formats.registry import TreeSource, read_trees
from .scheme import AUTO, LabelCounts, Scheme, choose_scheme
from .transforms import TransformChain
from .tree import Tree

_SCHEME_SAMPLE_SIZE = 200


class TreebankReader:
    """A single-pass iterator over a treebank's trees, with the treebank's `scheme`.

    The scheme "auto" is detected from the labels of the first trees.
    """

    def __init__(
        self,
        source: TreeSource,
        *,
        scheme: str = AUTO,
        format: str | None = None,
        encoding: str = "utf-8",
    ) -> None:
        trees = read_trees(source, format, encoding)
        sample = list(islice(trees, _SCHEME_SAMPLE_SIZE))
        self.scheme: Scheme = choose_scheme(str(scheme), sample)
        self._trees = track(chain(sample, trees), "Reading trees")

    def __iter__(self) -> Iterator[Tree]:
        return self._trees

    def transformed(self, transforms: TransformChain) -> Iterator[Tree]:
        """Yield the trees with the transforms applied."""
        trees = report_unknown_labels(self, self.scheme) if transforms.names else self
        return (transforms(tree, self.scheme) for tree in trees)


def report_unknown_labels(trees: Iterable[Tree], scheme: Scheme) -> Iterator[Tree]:
    """Yield the trees unchanged, then log the labels that the scheme does not list."""
    labels = LabelCounts()
    for tree in trees:
        labels.add(tree)
        yield tree
    scheme.report_unknown(labels)
