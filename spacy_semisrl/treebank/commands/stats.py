"""The command `semisrl treebank stats`."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, Unpack

from ...util.options import those_of, with_options
from ..corpus import TreebankReader, discarding
from ..formats.registry import TreeSource
from ..rules import Rule, rules_of, rules_per_category, without_functions
from ..scheme import LabelCounts, Scheme
from ..transforms import TransformChain
from ..tree import EMPTY_TAG, Tree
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
    corpus.report_unknown_labels()
    return _statistics(discarding(corpus.transformed(transforms)), corpus.scheme)


def _statistics(trees: Iterable[Tree], scheme: Scheme) -> dict[str, Any]:
    """Return the counts of `stats`, from one pass over the trees."""
    counts, labels, rules, longest = Counter[str](), LabelCounts(), set[Rule](), 0
    for tree in trees:
        nodes, phrases = tree.root.walk(), tree.phrases()
        tags = [node.label for node in nodes if node.word is not None]
        empty = tags.count(EMPTY_TAG)
        longest = max(longest, len(tags) - empty)
        counts.update(
            sentences=1,
            tokens=len(tags) - empty,
            empty_elements=empty,
            phrases=len(phrases),
            unary_phrases=sum(len(phrase.children) == 1 for phrase in phrases),
            secondary_edges=sum(len(node.secondary) for node in nodes),
            crossing=int(tree.crosses() and tree.crosses(scheme.is_content)),
        )
        labels.add(tree)
        rules.update(rules_of(tree))
    # Sorted, so that categories with equally many rules come in the same order in every run.
    plain_rules = sorted(set(map(without_functions, rules)))
    return {
        "scheme": scheme.name,
        **{key: counts[key] for key in ("sentences", "tokens", "empty_elements")},
        "longest_sentence": longest,
        **{key: counts[key] for key in ("phrases", "unary_phrases", "secondary_edges")},
        "nodes_per_word": round(counts["phrases"] / max(counts["tokens"], 1), 4),
        "crossing_sentences": counts["crossing"],
        "crossing_percent": round(100 * counts["crossing"] / max(counts["sentences"], 1), 4),
        "rules": len(plain_rules),
        "rules_with_functions": len(rules),
        "categories": labels.of_kind("category"),
        "tags": labels.of_kind("tag"),
        "functions": labels.of_kind("function"),
        "rules_per_category": rules_per_category(plain_rules),
        "not_in_scheme": scheme.unknown(labels),
    }
