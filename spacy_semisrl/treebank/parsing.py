"""Preparing trees and options for training a parser."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from ..diagnostics import Diagnostics
from ..errors import SemisrlError, located
from ..files import Pathish
from .corpus import TreebankReader, report_unknown_labels
from .scheme import Scheme
from .transforms import TransformChain
from .transforms.crossing import resolve_crossing
from .transforms.shape import remove_empty
from .tree import EMPTY_TAG, Tree

PARSERS = ("pcfg", "benepar")


def checkpoint_path(output: Pathish) -> Path:
    """Return the path of the training checkpoint that belongs to an output path."""
    return Path(f"{Path(output).resolve()}.checkpoint")


def training_trees(corpus: TreebankReader, transforms: TransformChain) -> Iterator[Tree]:
    """Yield the trees as a parser is trained on them.

    The steps are: remove empty elements, apply the transforms that change the annotation scheme,
    resolve crossing branches, and apply the transforms that annotate the grammar.
    """
    scheme, (scheme_changes, grammar_annotations, _) = corpus.scheme, transforms.split()
    trees = without_empty_elements(
        report_unknown_labels(corpus, scheme) if scheme_changes.names else corpus, scheme
    )
    trees = without_crossing_branches((scheme_changes(tree, scheme) for tree in trees), scheme)
    return (grammar_annotations(tree, scheme) for tree in trees)


def check_workers(workers: int | None) -> None:
    """Raise an error if a number of workers is given and is below 1."""
    if workers is not None and workers < 1:
        raise SemisrlError(f"workers is {workers}, but must be at least 1")


def without_empty_elements(trees: Iterable[Tree], scheme: Scheme) -> Iterator[Tree]:
    """Remove empty elements in place, as real text has none, and log how many trees had them."""
    diagnostics = Diagnostics(shown=1)
    for tree in trees:
        if EMPTY_TAG in [node.label for node in tree.root.walk()]:
            diagnostics.add("Trees from which empty elements were removed", tree.origin)
        with located(tree.origin):
            remove_empty(tree, scheme)
        yield tree
    diagnostics.report()


def without_crossing_branches(trees: Iterable[Tree], scheme: Scheme) -> Iterator[Tree]:
    """Resolve crossing branches in place, and log how many trees had them."""
    diagnostics = Diagnostics(shown=1)
    for tree in trees:
        if tree.crosses():
            diagnostics.add(
                "Trees with crossing branches, to which resolve_crossing was applied", tree.origin
            )
            resolve_crossing(tree, scheme)
        yield tree
    diagnostics.report()
