"""The command `semisrl treebank stats`."""

from collections.abc import Iterable
from typing import Any

from ..corpus import TreebankReader, discarding
from ..formats.registry import TreeSource
from ..scheme import AUTO, SchemeChoice
from ..statistics import TreebankStatistics
from ..transforms import TransformChain


def stats(
    source: TreeSource,
    *,
    apply: str | Iterable[str] = (),
    scheme: SchemeChoice = AUTO,
    from_format: str | None = None,
    encoding: str = "utf-8",
    skip_invalid: bool = False,
) -> dict[str, Any]:
    """Count the sentences, tokens, nodes, crossing branches, labels and rules of a treebank.

    Args:
        source: A file, a folder, a Tree, or a list of these.
        apply: The transforms to apply in order, as a list of names or as names joined by commas.
        scheme: The annotation scheme: a built-in one's name, a .toml file, a Scheme, or "auto" to
            detect it from the labels.
        from_format: The format of the files. By default it is detected from the content.
        encoding: The encoding of the input files.
        skip_invalid: Whether a flawed tree is left out and listed, instead of being an error.

    Returns:
        The counts after the transforms, as ``--json`` prints them.
    """
    transforms = TransformChain(apply)
    corpus = TreebankReader(
        source, scheme=scheme, format=from_format, encoding=encoding, skip_invalid=skip_invalid
    )
    statistics = TreebankStatistics(corpus.scheme)
    corpus.report_unknown_labels()
    for tree in discarding(corpus.transformed(transforms, reports_labels=False)):
        statistics.add(tree)
    return statistics.summary()
