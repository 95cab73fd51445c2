"""Choosing among targets that share words, such as "put" and "put on" in "put it on the shelf"."""

from collections.abc import Sequence

import numpy as np

from ...syntax.lexicon import PredicateInstance
from ..arrays import Floats, Hashes, Ints, hashes
from ..text import Target

_MAX_GAP = 3


def rival_features(targets: Sequence[Target]) -> Hashes:
    """Return, for each target, how its words hang together, and how those of a longer one do.

    Targets at one word follow each other, the longest first.
    """
    features = np.zeros((len(targets), 2), np.uint32)
    for number, target in enumerate(targets):
        if len(target.words) > 1:
            features[number, 0] = hashes([_shape(target)])[0]
        if number and len((before := targets[number - 1]).words) > len(target.words):
            is_within = before.tree is target.tree and set(target.words) <= set(before.words)
            features[number, 1] = features[number - 1, 0] * is_within
    return features


def _shape(target: Target) -> str:
    """Describe each word of a target but its head by its arcs to the others, and to the rest."""
    tree, words = target.tree, target.words
    head = tree.top(words)
    arcs = {
        (tree.labels[w], tree.heads[w] in words, any(c not in words for c in tree.children[w]))
        for w in words
        if w != head
    }
    return f"{sorted(arcs)} {min(words[-1] - words[0] + 1 - len(words), _MAX_GAP)}"


def without_rivals(
    instances: Sequence[PredicateInstance],
    is_given: Sequence[bool],
    heads: Ints,
    probabilities: Floats,
    thresholds: Floats,
) -> Floats:
    """Return the probabilities, with 0 for each instance that loses a word to another.

    The best instance at a head gets the probability that any of them is a target. One of several
    words that reaches its threshold then takes its words from those of other heads.
    """
    result = probabilities.copy()
    long = [at for at, i in enumerate(instances) if len(i.target) > 1 and not is_given[at]]
    at_word: dict[tuple[object, int], list[int]] = {
        (instances[at].tree, word): [] for at in long for word in instances[at].target
    }
    for at, instance in enumerate(instances if long else ()):
        for word in instance.target:
            at_word.get((instance.tree, word), []).append(at)
    for rivals in at_word.values():
        for head in set(heads[rivals].tolist()):
            group = [at for at in rivals if heads[at] == head]
            total, best = result[group].sum(), max(group, key=result.__getitem__)
            result[group], result[best] = 0, min(total, 1.0)
    for at in sorted(long, key=lambda at: -result[at]):
        for word in instances[at].target if result[at] >= thresholds[at] else ():
            result[[other for other in at_word[instances[at].tree, word] if other != at]] = 0
    return result
