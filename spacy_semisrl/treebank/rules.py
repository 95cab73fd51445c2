"""Extracting and counting the context-free rules of trees."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from .tree import Tree


class Symbol(NamedTuple):
    """A grammar symbol. `is_tag` keeps a tag apart from a category of the same name."""

    label: str
    function: str
    is_tag: bool


# The left-hand side, then the right-hand side. Plain tuples equal Symbols and are faster to build.
Rule = tuple[tuple[str, str, bool], ...]


def rules_of(tree: Tree) -> list[Rule]:
    """Return the rule of each phrase in a tree, including the root."""
    return [
        (
            (phrase.label, phrase.function, False),
            *[(child.label, child.function, child.word is not None) for child in phrase.children],
        )
        for phrase in tree.root.phrases()
    ]


def without_functions(rule: Rule) -> Rule:
    """Return a rule with the grammatical functions removed from its symbols."""
    return tuple((label, "", is_tag) for label, _, is_tag in rule)


def count_rules(trees: Iterable[Tree]) -> Counter[Rule]:
    """Count how often each rule occurs in the trees."""
    return Counter(rule for tree in trees for rule in rules_of(tree))


def rules_per_category(rules: Iterable[Rule]) -> dict[str, dict[str, int]]:
    """Count, for each category, the rules that expand it and the rules that contain it anywhere."""
    expanding: Counter[str] = Counter()
    containing: Counter[str] = Counter()
    for rule in rules:
        expanding[rule[0][0]] += 1
        containing.update({label for label, _, is_tag in rule if not is_tag})
    return {
        label: {"expanding": count, "holding": containing[label]}
        for label, count in expanding.most_common()
    }


def unseen_counts(training: Counter[Rule], test: Counter[Rule]) -> dict[str, int]:
    """Count the test rules, as types and as tokens, and how many of each are unseen in training."""
    unseen = [count for rule, count in test.items() if rule not in training]
    return {
        "rules": len(test),
        "unseen_rules": len(unseen),
        "uses": test.total(),
        "unseen_uses": sum(unseen),
    }
