"""The command `semisrl treebank search`."""

from collections.abc import Iterator
from typing import Unpack

from ...util.options import those_of, with_options
from ..corpus import TreebankReader
from ..formats.registry import TreeSource
from ..patterns.matching import NodeMatch
from ..patterns.syntax import compile_pattern
from ..transforms import TransformChain
from .options import InspectOptions, Reading


@with_options
def search(
    pattern: str, source: TreeSource, **options: Unpack[InspectOptions]
) -> Iterator[NodeMatch]:
    """Find the nodes that match a pattern, one tree at a time.

    Args:
        pattern: A pattern in Tregex's notation, such as ``NP:SBJ < PP``.
        source: A file, a folder, a Tree, or a list of these.

    Returns:
        An iterator over the matches. Each node is given once, however many ways it matches.
    """
    compiled, transforms = compile_pattern(pattern), TransformChain(options["apply"])
    corpus = TreebankReader(source, format=options["from_format"], **those_of(Reading, options))
    trees = corpus.transformed(transforms)
    return (match for tree in trees for match in compiled.matches_in(tree, corpus.scheme))
