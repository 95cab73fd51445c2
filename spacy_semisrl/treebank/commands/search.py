"""The command `semisrl treebank search`."""

from collections.abc import Iterable, Iterator

from ..corpus import TreebankReader
from ..formats.registry import TreeSource
from ..patterns.matching import NodeMatch
from ..patterns.syntax import compile_pattern
from ..scheme import AUTO, SchemeChoice
from ..transforms import TransformChain


def search(
    pattern: str,
    source: TreeSource,
    *,
    apply: str | Iterable[str] = (),
    scheme: SchemeChoice = AUTO,
    from_format: str | None = None,
    encoding: str = "utf-8",
    skip_invalid: bool = False,
) -> Iterator[NodeMatch]:
    """Find the nodes that match a pattern, one tree at a time.

    Args:
        pattern: A pattern in Tregex's notation, such as ``NP:SBJ < PP``.
        source: A file, a folder, a Tree, or a list of these.
        apply: The transforms to apply first, as a list of names or as names joined by commas.
        scheme: The annotation scheme: a built-in one's name, a .toml file, a Scheme, or "auto" to
            detect it from the labels.
        from_format: The format of the files. By default it is detected from the content.
        encoding: The encoding of the input files.
        skip_invalid: Whether a flawed tree is left out and listed, instead of being an error.

    Returns:
        An iterator over the matches. Each node is given once, however many ways it matches.
    """
    compiled, transforms = compile_pattern(pattern), TransformChain(apply)
    corpus = TreebankReader(
        source, scheme=scheme, format=from_format, encoding=encoding, skip_invalid=skip_invalid
    )
    trees = corpus.transformed(transforms)
    return (match for tree in trees for match in compiled.matches_in(tree, corpus.scheme))
