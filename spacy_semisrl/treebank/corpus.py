"""A treebank as a command reads it: its trees, its scheme and the transforms that are asked for."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from ..progress import track
from .formats.table import Source, stream
from .scheme import AUTO, Labels, Scheme, choose_scheme
from .transforms import Chain
from .tree import Tree

_SAMPLE = 200


class Corpus:
    """It can be gone through once. The first trees decide what the scheme "auto" is."""

    def __init__(
        self,
        source: Source,
        *,
        scheme: str = AUTO,
        format: str | None = None,
        encoding: str = "utf-8",
    ) -> None:
        trees = stream(source, format, encoding)
        sample = list(islice(trees, _SAMPLE))
        self.scheme: Scheme = choose_scheme(str(scheme), sample)
        self._trees = track(chain(sample, trees), "Reading trees")

    def __iter__(self) -> Iterator[Tree]:
        return self._trees

    def transformed(self, transforms: Chain) -> Iterator[Tree]:
        trees = covered(self, self.scheme) if transforms.names else self
        return (transforms(tree, self.scheme) for tree in trees)


def covered(trees: Iterable[Tree], scheme: Scheme) -> Iterator[Tree]:
    """The same trees. At their end, the labels that the scheme does not cover are reported."""
    labels = Labels()
    for tree in trees:
        labels.add(tree)
        yield tree
    scheme.report_unknown(labels)
