"""Preparing trees and options for training a parser."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from ..files import Pathish
from ..util.diagnostics import Diagnostics
from ..util.errors import SemisrlError
from .corpus import TreebankReader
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
    if scheme_changes.names:
        corpus.report_unknown_labels()
    trees = without_crossing_branches(input_trees(corpus, scheme_changes), scheme)
    return filter(None, grammar_annotations.apply_to_all(trees, scheme, corpus.skip_invalid))


def input_trees(corpus: TreebankReader, scheme_changes: TransformChain) -> Iterator[Tree]:
    """Yield the trees without their empty elements, and then transformed."""
    trees = without_empty_elements(corpus, corpus.scheme)
    return filter(None, scheme_changes.apply_to_all(trees, corpus.scheme, corpus.skip_invalid))


def check_workers(workers: int | None) -> None:
    """Raise an error if a number of workers is given and is below 1."""
    if workers is not None and workers < 1:
        raise SemisrlError(f"workers is {workers}, but must be at least 1")


def without_empty_elements(trees: Iterable[Tree | None], scheme: Scheme) -> Iterator[Tree | None]:
    """Remove empty elements in place, as real text has none, and log how many trees had them.

    None takes the place of a tree that has no other words.
    """
    diagnostics = Diagnostics(shown=1)
    for tree in trees:
        if tree:
            tags = {node.label for node in tree.root.nodes() if node.word is not None}
            if tags == {EMPTY_TAG}:
                diagnostics.add("Trees left out, as they have only empty elements", tree.origin)
                yield None
                continue
            if EMPTY_TAG in tags:
                diagnostics.add("Trees from which empty elements were removed", tree.origin)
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
