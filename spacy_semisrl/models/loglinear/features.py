"""The features of the log-linear models, compiled. Feature templates are conjunctions of these.

A stored model names its own templates, so features may be added. The meaning of one must never
change.
"""

from typing import Any

import numpy as np

from ...util.compilation import compiled
from ..arrays import NONE, Hashes, Ints
from ..word_arrays import (
    AGENT,
    ATTRIBUTE,
    COMPLEMENT,
    COMPOUND,
    CONJUNCT,
    FUNCTION,
    OBJECT,
    OBLIQUE,
    POSSESSOR,
    PREDICATIVE,
    RELATIVE_CLAUSE,
    SUBJECT,
    WordArrays,
)
from .candidates import ANCHOR, ANTECEDENT, BESIDE, CUT, FIRST, KIND, LAST, LEVEL, NODE

# The features that `target_arrays` computes. "domain" tells exemplars from running text.
GIVEN = ("frame", "lemma", "class", "voice", "domain")
CANDIDATE_FEATURES = (
    *GIVEN,
    *("target_tag", "target_label", "core", "kind", "path", "types", "label", "slot", "side"),
    *("marker", "word", "cluster", "tag", "first", "first_tag", "last_tag", "before", "after"),
    *("length", "distance", "anchor", "blocked", "cut"),
)
_NEAR = 6
TARGET_FEATURES = (
    *GIVEN,
    *("form", "tag", "label", "core", "own_cluster", "parent", "parent_cluster", "parent_tag"),
    *("governor", "before", "after", "before_tag", "after_tag", "second_after"),
    *("subject", "subject_cluster", "object", "object_cluster", "modifier", "modifier_cluster"),
    *("marker", "marked", "marked_cluster", "second_marker", "determiner"),
    *(f"near{number}" for number in range(_NEAR)),
    *(f"near_cluster{number}" for number in range(_NEAR)),
)

_GIVEN, _CANDIDATE_COLUMNS, _TARGET_COLUMNS = (
    len(GIVEN),
    len(CANDIDATE_FEATURES),
    len(TARGET_FEATURES),
)
_VOICE = GIVEN.index("voice")
BUCKETS = np.array([0, 1, 2, 3, 4, 4, 5, 5, 5, 6, 6, 6, 6, 6, 6, 7])
_LONGEST_PATH = 10


@compiled(nogil=True, inline="always")
def mixed_hash(one: Any, other: Any) -> int:
    """Hash two numbers into one."""
    return ((one ^ (one >> 15)) * 0x2C1B3C6D + other + 1) & 0xFFFFFFFF


@compiled(nogil=True)
def core_types(words: WordArrays, word: int) -> int:
    """Return a bit for each type of core argument that a word governs."""
    bits = 0
    for at in range(words.child_starts[word], words.child_starts[word + 1]):
        kind = words.types[words.children[at]]
        if kind <= COMPLEMENT or kind == POSSESSOR:
            bits |= 1 << kind
    return bits


@compiled(nogil=True)
def candidate_features(
    words: WordArrays, targets: Ints, given: Hashes, candidates: Ints, starts: Ints
) -> Hashes:
    """Return a row of CANDIDATE_FEATURES for each candidate.

    `targets` and `given` are from `target_arrays`, and the others from `find_candidates`.
    """
    features = np.empty((len(candidates), _CANDIDATE_COLUMNS), np.uint32)
    heads, types, labels, tags = words.heads, words.types, words.labels, words.tags
    for number in range(len(targets)):
        target, low, high = targets[number, 0], targets[number, 3], targets[number, 4]
        core, is_passive = core_types(words, target), given[number, _VOICE] > 0
        for row in range(starts[number], starts[number + 1]):
            first, last, node = candidates[row, FIRST], candidates[row, LAST], candidates[row, NODE]
            anchor, kind, cut = candidates[row, ANCHOR], candidates[row, KIND], candidates[row, CUT]
            path = by_types = blocked = 0
            word, branch = target, NONE
            for _ in range(candidates[row, LEVEL]):
                blocked |= core_types(words, word) & 1
                path, by_types = mixed_hash(path, labels[word]), mixed_hash(by_types, types[word])
                word, branch = heads[word], word
            word = node
            for _ in range(_LONGEST_PATH):
                if word == anchor:
                    break
                path, by_types = (
                    mixed_hash(path, labels[word] + 1),
                    mixed_hash(by_types, types[word] + 32),
                )
                word = heads[word]

            # The relation that it would have to the target in a plain active clause
            is_subject = types[node] == SUBJECT and heads[node] == anchor and not blocked
            if kind == BESIDE and branch != NONE and not blocked:
                is_subject = types[branch] == RELATIVE_CLAUSE or types[branch] == ATTRIBUTE
            is_direct = heads[node] == target != node
            if kind == ANTECEDENT:
                is_direct = branch == target
                is_subject = types[cut] == SUBJECT and (is_direct or not blocked)
            relative = cut if kind == ANTECEDENT else node
            if is_subject:
                slot = OBJECT if is_passive else SUBJECT
            elif is_direct and words.extras[relative] == AGENT:
                slot = SUBJECT
            elif is_direct and types[relative] == OBJECT:
                slot = OBJECT
            else:
                slot = mixed_hash(labels[relative] if is_direct else path, words.markers[relative])

            content = words.contents[node]
            values = (
                np.int64(tags[target]),
                np.int64(labels[target]),
                core,
                kind,
                path,
                by_types,
                np.int64(labels[node]),
                slot,
                0 if last < target else 1 if first > target else 2,
                np.int64(words.markers[node]),
                np.int64(words.lemmas[content]),
                np.int64(words.clusters[content]),
                np.int64(tags[content]),
                np.int64(words.forms[first]),
                np.int64(tags[first]),
                np.int64(tags[last]),
                np.int64(tags[first - 1]) if first > low else 0,
                np.int64(tags[last + 1]) if last + 1 < high else 0,
                BUCKETS[min(last - first, 15)],
                BUCKETS[min(max(first - target, target - last, 0), 15)],
                np.int64(words.lemmas[anchor]) if anchor != target else 0,
                blocked + (core_types(words, anchor) & 2),
                0 if cut == NONE else mixed_hash(np.int64(labels[cut]), words.markers[cut]),
            )
            for column in range(_GIVEN):
                features[row, column] = given[number, column]
            for column, value in enumerate(values):
                features[row, _GIVEN + column] = value
    return features


@compiled(nogil=True)
def target_features(words: WordArrays, targets: Ints, given: Hashes) -> Hashes:
    """Return a row of TARGET_FEATURES for each target of `target_arrays`."""
    features = np.zeros((len(targets), _TARGET_COLUMNS), np.uint32)
    heads, types, lemmas, clusters = words.heads, words.types, words.lemmas, words.clusters
    for number in range(len(targets)):
        target, first, last = targets[number, 0], targets[number, 1], targets[number, 2]
        low, high = targets[number, 3], targets[number, 4]
        subject = complement = modifier = phrase = second = determiner = NONE
        for at in range(words.child_starts[target], words.child_starts[target + 1]):
            child = words.children[at]
            kind = types[child]
            if kind == SUBJECT and not given[number, _VOICE]:
                subject = child
            elif kind <= OBJECT or kind == PREDICATIVE or child == words.contents[target]:
                complement = child
            elif kind in (OBLIQUE, COMPLEMENT):
                phrase, second = (child, second) if phrase == NONE else (phrase, child)
            elif kind in (FUNCTION, POSSESSOR):
                determiner = child
            elif kind <= COMPOUND:
                modifier = child
        parent = heads[target] if heads[target] != target else NONE
        marked = words.contents[phrase] if phrase != NONE else NONE
        before, after = first - 1 if first > low else NONE, last + 1 if last + 1 < high else NONE
        values = (
            words.forms[target],
            words.tags[target],
            words.labels[target],
            np.uint32(core_types(words, target)),
            clusters[target],
            _at(lemmas, parent),
            _at(clusters, parent),
            _at(words.tags, parent),
            _at(lemmas, heads[heads[target]]),
            _at(words.forms, before),
            _at(words.forms, after),
            _at(words.tags, before),
            _at(words.tags, after),
            _at(words.forms, last + 2 if last + 2 < high else NONE),
            _at(lemmas, subject),
            _at(clusters, subject),
            _at(lemmas, complement),
            _at(clusters, complement),
            _at(lemmas, modifier),
            _at(clusters, modifier),
            _at(words.markers, phrase),
            _at(lemmas, marked),
            _at(clusters, marked),
            _at(words.markers, second),
            _at(lemmas, determiner),
        )
        for column in range(_GIVEN):
            features[number, column] = given[number, column]
        for column, value in enumerate(values):
            features[number, _GIVEN + column] = value
        found, near = 0, _GIVEN + len(values)
        for step in range(2, 40):
            word = first - step // 2 if step % 2 else last + step // 2
            is_there = found < _NEAR and low <= word < high
            if is_there and types[word] <= CONJUNCT and words.contents[word] == word:
                features[number, near + found] = lemmas[word]
                features[number, near + _NEAR + found] = clusters[word]
                found += 1
    return features


@compiled(nogil=True)
def _at(column: Hashes, word: int) -> np.uint32:
    return np.uint32(0) if word == NONE else column[word]
