"""The command `semisrl treebank stats`."""

from collections.abc import Iterable
from typing import Any

from ...treebank.corpus import TreebankReader, report_unknown_labels
from ...treebank.formats.registry import TreeSource
from ...treebank.scheme import AUTO
from ...treebank.statistics import TreebankStatistics
from ...treebank.transforms import TransformChain


def stats(
    source: TreeSource,
    *,
    apply: str | Iterable[str] = (),
    scheme: str = AUTO,
    from_format: str | None = None,
    encoding: str = "utf-8",
) -> dict[str, Any]:
    """Count the sentences, tokens, nodes, crossing branches, labels and rules of a treebank.

    Args:
        source: A file, a folder, a Tree, or a list of these.
        apply: The transforms to apply in order, as a list of names or as names joined by commas.
        scheme: The annotation scheme: "negra", "tueba", "penn", "alpino", a .toml file, or "auto"
            to detect it from the labels.
        from_format: The format of the files. By default it is detected from the content.
        encoding: The encoding of the input files.

    Returns:
        The counts after the transforms, as ``--json`` prints them.
    """
    transforms = TransformChain(apply)
    corpus = TreebankReader(source, scheme=scheme, format=from_format, encoding=encoding)
    statistics = TreebankStatistics(corpus.scheme)
    for tree in report_unknown_labels(corpus, corpus.scheme):
        statistics.add(transforms(tree, corpus.scheme))
    return statistics.summary()
