"""`semisrl treebank stats`."""

from collections.abc import Iterable
from typing import Any

from ...treebank.corpus import Corpus, covered
from ...treebank.formats.table import Source
from ...treebank.scheme import AUTO
from ...treebank.statistics import Statistics
from ...treebank.transforms import Chain


def stats(
    source: Source,
    *,
    apply: str | Iterable[str] = (),
    scheme: str = AUTO,
    from_format: str | None = None,
    encoding: str = "utf-8",
) -> dict[str, Any]:
    """Counts that describe a treebank, after the transforms in `apply`."""
    transforms = Chain(apply)
    corpus = Corpus(source, scheme=scheme, format=from_format, encoding=encoding)
    statistics = Statistics(corpus.scheme)
    for tree in covered(corpus, corpus.scheme):
        statistics.add(transforms(tree, corpus.scheme))
    return statistics.summary()
