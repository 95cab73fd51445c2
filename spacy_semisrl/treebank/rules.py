"""The context-free rules that trees use."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from .tree import Tree


class Symbol(NamedTuple):
    """A tag is another symbol than a category of the same name."""

    label: str
    function: str
    is_tag: bool


# A phrase, and then its children. Plain tuples equal Symbols, and are quicker to make.
Rule = tuple[tuple[str, str, bool], ...]


def rules_of(tree: Tree) -> list[Rule]:
    return [
        (
            (phrase.label, phrase.function, False),
            *[(child.label, child.function, child.word is not None) for child in phrase.children],
        )
        for phrase in tree.root.phrases()
    ]


def without_functions(rule: Rule) -> Rule:
    return tuple((label, "", is_tag) for label, _, is_tag in rule)


def count_rules(trees: Iterable[Tree]) -> Counter[Rule]:
    return Counter(rule for tree in trees for rule in rules_of(tree))


def rules_per_category(rules: Iterable[Rule]) -> dict[str, dict[str, int]]:
    """For each category, the distinct rules that expand it, and those that hold it anywhere."""
    expanding: Counter[str] = Counter()
    holding: Counter[str] = Counter()
    for rule in rules:
        expanding[rule[0][0]] += 1
        holding.update({label for label, _, is_tag in rule if not is_tag})
    return {
        label: {"expanding": count, "holding": holding[label]}
        for label, count in expanding.most_common()
    }


def unseen_counts(training: Counter[Rule], test: Counter[Rule]) -> dict[str, int]:
    """How many of the test's distinct rules, and of their uses, training lacks."""
    unseen = [count for rule, count in test.items() if rule not in training]
    return {
        "rules": len(test),
        "unseen_rules": len(unseen),
        "uses": test.total(),
        "unseen_uses": sum(unseen),
    }
