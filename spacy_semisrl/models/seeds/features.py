"""The features of a word as the head of a target's role, for all such pairs at once.

A stored model names its own templates, so features may be added. The meaning of one must never
change.
"""

from typing import Any

import numpy as np

from ..arrays import Hashes, Ints, hashes
from ..loglinear.features import BUCKETS, GIVEN
from ..text import TextBatch
from ..word_arrays import APPOSITION, COMPOUND, CONJUNCT, WordArrays

PAIR_FEATURES = (
    *GIVEN,
    *("slot", "via", "core", "target_tag", "target_label", "path", "short_path", "descent"),
    *("steps", "anchor", "side", "distance", "verbs", "marker", "label", "governor", "word"),
    *("tag", "entity", "shape", "suffix", "before", "after", "first", "is_leaf"),
)
_MAX_STEPS = 9
_SUFFIX = 3


def hashed_column(text: TextBatch, name: str) -> Hashes:
    """Return the hashes of one attribute of the trees, such as "entities", for all the words."""
    return text.cached((hashes, name), lambda: hashes(text.column(name)))


def sentence_bounds(text: TextBatch, words: Ints) -> tuple[Ints, Ints]:
    """Return the start and the end of each word's sentence."""
    numbers = text.sentence_starts.searchsorted(words, "right")
    return text.sentence_starts[numbers - 1], text.sentence_starts[numbers]


def ragged_ranges(starts: Ints, stops: Ints) -> tuple[Ints, Ints]:
    """Return the numbers in several ranges: the index of each one's range, and the number."""
    sizes = stops - starts
    owners = np.arange(len(sizes)).repeat(sizes)
    return owners, np.arange(len(owners)) + (stops - sizes.cumsum())[owners]


def pair_features(text: TextBatch, targets: Ints, heads: Ints, known: Hashes) -> Hashes:
    """Return a row of PAIR_FEATURES for each pair. `known` has the columns up to "core"."""
    words, (starts, stops) = text.words, sentence_bounds(text, heads)
    # A conjunct or an apposition has the relation and the preposition of what it follows.
    node = heads
    for _ in range(_MAX_STEPS):
        follows = (words.types[node] == CONJUNCT) | (words.types[node] == APPOSITION)
        node = np.where(follows, words.heads[node], node)
    node = np.where(words.contents[words.heads[node]] == node, words.heads[node], node)
    verbs = np.cumsum(hashed_column(text, "pos") == hashes(["VERB"])[0])
    between = verbs[(np.maximum(heads, targets) - 1).clip(0)] - verbs[np.minimum(heads, targets)]
    suffixes = text.cached(_SUFFIX, lambda: hashes(f[-_SUFFIX:] for f in text.column("forms")))
    columns = (
        words.tags[targets],
        words.labels[targets],
        *_paths(words, text.cached(_depths, lambda: _depths(words)), targets, heads),
        np.sign(heads - targets) + 1,
        BUCKETS[np.minimum(abs(heads - targets), len(BUCKETS) - 1)],
        between.clip(0, 2),
        words.markers[node],
        words.labels[heads],
        words.lemmas[words.heads[node]],
        words.lemmas[heads],
        words.tags[heads],
        hashed_column(text, "entities")[heads],
        hashed_column(text, "shapes")[heads],
        suffixes[heads],
        words.forms[heads - 1] * (heads > starts),
        words.forms[np.minimum(heads + 1, stops - 1)] * (heads + 1 < stops),
        words.forms[words.lefts[heads]],
        words.lefts[heads] == words.rights[heads],
    )
    return np.hstack([known, np.stack(columns, axis=1, dtype=np.uint32, casting="unsafe")])


def _depths(words: WordArrays) -> Ints:
    """Return each word's distance from its root, by doubling the steps."""
    above = words.heads
    depths = (above != np.arange(len(above))).astype(np.int64)
    while (above != above[above]).any():
        depths, above = depths + depths[above], above[above]
    return depths


def _paths(words: WordArrays, depths: Ints, targets: Ints, heads: Ints) -> tuple[Any, ...]:
    """Return the features from "path" to "anchor", by climbing from both ends until they meet.

    The short path has types for labels, and skips conjuncts, appositions and compounds.
    """
    is_skipped = np.isin(words.types, (CONJUNCT, APPOSITION, COMPOUND))
    up, down, short_up, short_down, steps = np.zeros((5, len(heads)), np.int64)
    source, goal = targets, heads
    for _ in range(_MAX_STEPS):
        is_apart = source != goal
        climbs = is_apart & (depths[source] >= depths[goal])
        descends = is_apart & ~climbs
        up = np.where(climbs, _mixed(up, words.labels[source]), up)
        down = np.where(descends, _mixed(down, words.labels[goal]), down)
        is_kept = climbs & ~is_skipped[source]
        short_up = np.where(is_kept, _mixed(short_up, words.types[source]), short_up)
        is_kept = descends & (~is_skipped[goal] | (words.types[goal] == COMPOUND))
        short_down = np.where(is_kept, _mixed(short_down, words.types[goal]), short_down)
        source = np.where(climbs, words.heads[source], source)
        goal = np.where(descends, words.heads[goal], goal)
        steps += is_apart
    anchor = np.where((source == goal) & (source != targets), words.lemmas[source], 0)
    return _mixed(up, down), _mixed(short_up, short_down), short_down, steps, anchor


def _mixed(one: Any, other: Any) -> Ints:
    """Hash two columns into one."""
    return ((one ^ (one >> 15)) * 0x2C1B3C6D + other + 1) & 0xFFFFFFFF
