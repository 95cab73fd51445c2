"""The command `semisrl treebank stats`."""

from typing import Any, Unpack

from ...util.options import those_of, with_options
from ..corpus import TreebankReader, discarding
from ..formats.registry import TreeSource
from ..statistics import TreebankStatistics
from ..transforms import TransformChain
from .options import InspectOptions, Reading


@with_options
def stats(source: TreeSource, **options: Unpack[InspectOptions]) -> dict[str, Any]:
    """Count the sentences, tokens, nodes, crossing branches, labels and rules of a treebank.

    Args:
        source: A file, a folder, a Tree, or a list of these.

    Returns:
        The counts after the transforms, as ``--json`` prints them.
    """
    transforms = TransformChain(options["apply"])
    corpus = TreebankReader(source, format=options["from_format"], **those_of(Reading, options))
    statistics = TreebankStatistics(corpus.scheme)
    corpus.report_unknown_labels()
    for tree in discarding(corpus.transformed(transforms, reports_labels=False)):
        statistics.add(tree)
    return statistics.summary()
