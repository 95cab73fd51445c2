"""Getting trees ready for a parser."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from ..diagnostics import Diagnostics
from ..errors import SemisrlError, located
from ..files import Pathish
from .corpus import Corpus, covered
from .scheme import Scheme
from .transforms import Chain
from .transforms.crossing import resolve_crossing
from .transforms.shape import remove_empty
from .tree import EMPTY_TAG, Tree

PARSERS = ("pcfg", "benepar")


def checkpoint_of(output: Pathish) -> Path:
    return Path(f"{Path(output).resolve()}.checkpoint")


def for_training(corpus: Corpus, transforms: Chain) -> Iterator[Tree]:
    scheme, (changes, annotations, _) = corpus.scheme, transforms.split()
    trees = without_empty(covered(corpus, scheme) if changes.names else corpus, scheme)
    trees = context_free((changes(tree, scheme) for tree in trees), scheme)
    return (annotations(tree, scheme) for tree in trees)


def check_workers(workers: int | None) -> None:
    if workers is not None and workers < 1:
        raise SemisrlError(f"workers is {workers}, but must be at least 1")


def without_empty(trees: Iterable[Tree], scheme: Scheme) -> Iterator[Tree]:
    """Empty elements would tell a parser what no text shows."""
    diagnostics = Diagnostics(shown=1)
    for tree in trees:
        if EMPTY_TAG in [node.label for node in tree.root.walk()]:
            diagnostics.add("Trees from which empty elements were removed", tree.origin)
        with located(tree.origin):
            remove_empty(tree, scheme)
        yield tree
    diagnostics.report()


def context_free(trees: Iterable[Tree], scheme: Scheme) -> Iterator[Tree]:
    diagnostics = Diagnostics(shown=1)
    for tree in trees:
        if tree.crosses():
            diagnostics.add(
                "Trees to which resolve_crossing was applied, as they cross", tree.origin
            )
            resolve_crossing(tree, scheme)
        yield tree
    diagnostics.report()
