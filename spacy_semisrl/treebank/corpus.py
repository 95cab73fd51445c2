"""Streaming the trees of a treebank together with its annotation scheme."""

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice

from ..util.diagnostics import Diagnostics
from ..util.progress import track
from .formats.registry import TreeReading, TreeSource
from .normalization import normalized
from .scheme import AUTO, LabelCounts, Scheme, SchemeChoice, choose_scheme
from .transforms import TransformChain
from .tree import Tree

_SCHEME_SAMPLE_SIZE = 200
_OBJECTS_BETWEEN_COLLECTIONS = 200_000


class TreebankReader:
    """A single-pass iterator over a treebank's trees, with the treebank's `scheme`.

    The scheme "auto" is detected from the labels of the first trees. `with_gaps` is the same pass,
    with None in the place of each tree that was left out.
    """

    def __init__(
        self,
        source: TreeSource,
        *,
        scheme: SchemeChoice = AUTO,
        format: str | None = None,
        encoding: str = "utf-8",
        skip_invalid: bool = False,
        allow_empty: bool = False,
    ) -> None:
        trees = TreeReading(format, encoding, skip_invalid, allow_empty).trees(source)
        sample = list(islice(trees, _SCHEME_SAMPLE_SIZE))
        self.scheme: Scheme = choose_scheme(scheme, filter(None, sample))
        self.encoding, self.skip_invalid = encoding, skip_invalid
        self._reports_labels = False
        self.with_gaps = self._normalized(chain(sample, trees))
        if not isinstance(source, Tree):
            self.with_gaps = track(self.with_gaps, "Reading trees")

    def alike(self, source: TreeSource) -> "TreebankReader":
        """Return a reader of other trees, with this one's scheme and way of reading."""
        return TreebankReader(
            source, scheme=self.scheme, encoding=self.encoding, skip_invalid=self.skip_invalid
        )

    def _normalized(self, trees: Iterable[Tree | None]) -> Iterator[Tree | None]:
        diagnostics, labels = Diagnostics(shown=1), LabelCounts()
        for tree in trees:
            result = tree and normalized(tree, self.scheme, diagnostics)
            if result and self._reports_labels:
                labels.add(result)
            yield result
        diagnostics.report()
        self.scheme.report_unknown(labels)

    def __iter__(self) -> Iterator[Tree]:
        return filter(None, self.with_gaps)

    def report_unknown_labels(self) -> None:
        """Have the labels that the scheme does not list logged after the last tree."""
        self._reports_labels = True

    def transformed(
        self, transforms: TransformChain, *, reports_labels: bool = True
    ) -> Iterator[Tree]:
        """Yield the trees with the transforms applied, except those that a transform drops."""
        if not transforms.names:
            return iter(self)
        if reports_labels:
            self.report_unknown_labels()
        return filter(None, transforms.apply_to_all(self, self.scheme, self.skip_invalid))


def discarding(trees: Iterable[Tree]) -> Iterator[Tree]:
    """Yield trees to a consumer that keeps none, and unlink each from its parents afterwards.

    It is then freed at once. Left to the garbage collector, that takes a third of all the time.
    """
    for tree in trees:
        yield tree
        for node in tree.root.nodes():
            node.parent = None


@contextmanager
def rare_garbage_collection() -> Iterator[None]:
    """Look for cycles seldom within the block, or that would take longer than building trees."""
    before = gc.get_threshold()
    gc.set_threshold(before[0] and max(before[0], _OBJECTS_BETWEEN_COLLECTIONS), *before[1:])
    try:
        yield
    finally:
        gc.set_threshold(*before)
