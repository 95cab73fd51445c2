"""Counts that describe a treebank."""

from collections import Counter
from typing import Any

from .rules import Rule, rules_of, rules_per_category, without_functions
from .scheme import LabelCounts, Scheme
from .tree import EMPTY_TAG, Tree


class TreebankStatistics:
    """Running counts of the sentences, nodes, labels and rules of a treebank."""

    def __init__(self, scheme: Scheme) -> None:
        self._scheme = scheme
        self._counts: Counter[str] = Counter()
        self._longest = 0
        self._labels = LabelCounts()
        self._rules: set[Rule] = set()

    def add(self, tree: Tree) -> None:
        """Add one tree to the counts."""
        nodes, phrases = tree.root.walk(), tree.phrases()
        tags = [node.label for node in nodes if node.word is not None]
        empty = tags.count(EMPTY_TAG)
        self._longest = max(self._longest, len(tags) - empty)
        self._counts.update(
            sentences=1,
            tokens=len(tags) - empty,
            empty_elements=empty,
            phrases=len(phrases),
            unary_phrases=sum(len(phrase.children) == 1 for phrase in phrases),
            secondary_edges=sum(len(node.secondary) for node in nodes),
            crossing=int(tree.crosses() and tree.crosses(self._scheme.is_content)),
        )
        self._labels.add(tree)
        self._rules.update(rules_of(tree))

    def summary(self) -> dict[str, Any]:
        """Return the counts as `treebank stats --json` prints them."""
        counts, plain_rules = self._counts, set(map(without_functions, self._rules))
        return {
            "scheme": self._scheme.name,
            **{key: counts[key] for key in ("sentences", "tokens", "empty_elements")},
            "longest_sentence": self._longest,
            **{key: counts[key] for key in ("phrases", "unary_phrases", "secondary_edges")},
            "nodes_per_word": round(counts["phrases"] / max(counts["tokens"], 1), 4),
            "crossing_sentences": counts["crossing"],
            "crossing_percent": round(100 * counts["crossing"] / max(counts["sentences"], 1), 4),
            "rules": len(plain_rules),
            "rules_with_functions": len(self._rules),
            "categories": self._labels.of_kind("category"),
            "tags": self._labels.of_kind("tag"),
            "functions": self._labels.of_kind("function"),
            "rules_per_category": rules_per_category(plain_rules),
            "not_in_scheme": self._scheme.unknown(self._labels),
        }
