"""Choosing the first and the last word of a span around its head."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ..arrays import NONE, Floats, Hashes, Ints, hashes
from ..batch import CandidateBatch, DenseFeatures
from ..loglinear.features import BUCKETS
from ..loglinear.scorer import AdaGradSettings, LogLinearScorer
from ..text import TextBatch
from ..word_arrays import PUNCTUATION
from .embeddings import Embeddings
from .features import hashed_column, ragged_ranges, sentence_bounds

_FEATURES = (
    *("name", "expected", "place", "kept", "cut", "cut_marker", "tag", "outer_tag", "form"),
    *("outer_form", "head_tag", "head_word", "entity", "length", "target", "passed"),
)
_OF_EDGE = (
    *("expected", "place", "kept", "cut", "cut cut_marker", "tag", "outer_tag", "form"),
    *("outer_form", "entity", "length", "target", "passed", "place cut", "tag outer_tag"),
)
_TEMPLATES = (
    *_OF_EDGE,
    *(f"name {template}" for template in _OF_EDGE),
    *("head_tag place cut", "head_word place", "head_word cut", "kept cut", "expected cut"),
    *("place kept", "passed outer_tag", "target place", "head_tag expected"),
)
_TRAINING = AdaGradSettings(
    epochs=8, rate=0.1, damping=0.3, dropout=0.2, vector_rate=12.0, averaged=True
)
# The logit of the expected edge before training
_PRIOR = 1.5
# An edge lies at most this far from its head, and this far beyond the head's subtree.
_MAX_LENGTH, _BEYOND = 60, 5
_MAX_CLIMB = 12
_SIDES = hashes(["left", "right"])
_PASSED = ("PUNCT", "VERB", "ADP", "CCONJ")


class HeadedSpan(NamedTuple):
    """A span whose edges are wanted. Words are counted in a TextBatch.

    Attributes:
        head: The span's head.
        target: The head of the frame's target.
        first, last: The edges that a rule expects.
        name: The role's name.
    """

    head: int
    target: int
    first: int
    last: int
    name: str = ""


@dataclass
class EdgeModel:
    """A softmax over the words on each side of a head. It starts out trusting the rule's edge."""

    scorer: LogLinearScorer
    embeddings: Embeddings

    @classmethod
    def fit(
        cls,
        embeddings: Embeddings,
        text: TextBatch,
        spans: Sequence[HeadedSpan],
        gold: Sequence[tuple[int, int]],
        sample_weight: Sequence[float],
    ) -> "EdgeModel":
        """Train on spans with their `gold` first and last words."""
        model = cls(LogLinearScorer(_FEATURES, (), _TEMPLATES), embeddings)
        batch = model._batch(text, spans)
        decisions = batch.cells()[0]
        is_gold = batch.positions[:, 2] == np.ravel(gold)[decisions]
        weights = np.repeat(sample_weight, 2).astype(np.float32)
        batch = replace(batch, gold=np.where(is_gold, 0, NONE), sample_weight=weights)
        schedule = _TRAINING.for_examples(len(spans))
        model.scorer.train(batch, decisions[is_gold], schedule, "Learning edges", [_PRIOR])
        return model

    def predict(self, text: TextBatch, spans: Sequence[HeadedSpan]) -> tuple[Ints, Floats]:
        """Return the likeliest first and last word of each span, and the probability of each."""
        batch = self._batch(text, spans)
        probabilities = batch.probabilities(self.scorer.predict(text, batch))
        best = np.lexsort((-probabilities, batch.cells()[0]))[batch.row_starts[:-1]]
        return batch.positions[best, 2].reshape(-1, 2), probabilities[best].reshape(-1, 2)

    def can_reach(
        self, text: TextBatch, spans: Sequence[HeadedSpan], gold: Sequence[tuple[int, int]]
    ) -> list[bool]:
        """Return, for each span, whether both its `gold` edges are among the choices."""
        decisions, edges = _choices(text, _columns(spans))
        reached = np.bincount(decisions, edges == np.ravel(gold)[decisions], 2 * len(spans))
        return [bool(left and right) for left, right in reached.reshape(-1, 2)]

    def _batch(self, text: TextBatch, spans: Sequence[HeadedSpan]) -> CandidateBatch:
        """Return two decisions for each span, for its left and its right edge."""
        columns = _columns(spans)
        decisions, edges = _choices(text, columns)
        heads, targets, expected = columns[:, decisions]
        steps = decisions % 2 * 2 - 1
        names = hashes(span.name for span in spans)[decisions // 2]
        features, outer = _features(text, names, heads, targets, expected, edges, steps)
        sides = np.arange(2 * len(spans)) % 2
        vectors = self.embeddings.of_words(text, np.stack([edges, outer], axis=1))
        return CandidateBatch(
            "edges",
            features,
            np.stack([targets, heads, edges, edges], axis=1),
            decisions.searchsorted(np.arange(len(sides) + 1)),
            _SIDES,
            np.stack([sides, sides + 1], axis=1),
            is_forced=True,
            dense=DenseFeatures(*vectors, (edges == expected).astype(np.float32)[:, None]),
        )

    def to_state(self) -> dict[str, Any]:
        """Return the weights."""
        return self.scorer.to_state()

    @classmethod
    def from_state(cls, state: dict[str, Any], embeddings: Embeddings) -> "EdgeModel":
        """Restore what `to_state` returned."""
        return cls(LogLinearScorer(_FEATURES, **state), embeddings)


def _columns(spans: Sequence[HeadedSpan]) -> Ints:
    """Return the head, the target and the expected edge of each span's two decisions."""
    table = np.array([span[:4] for span in spans], np.int64).reshape(-1, 4)
    return np.stack([table[:, 0].repeat(2), table[:, 1].repeat(2), table[:, 2:].ravel()])


def _choices(text: TextBatch, columns: Ints) -> tuple[Ints, Ints]:
    """Return each possible edge with its decision, from the head outwards."""
    words, (heads, _, expected) = text.words, columns
    steps = np.arange(len(heads)) % 2 * 2 - 1
    starts, stops = sentence_bounds(text, heads)
    subtree = np.where(steps < 0, heads - words.lefts[heads], words.rights[heads] - heads)
    reach = np.maximum(np.minimum(subtree + _BEYOND, _MAX_LENGTH), abs(expected - heads))
    reach = np.minimum(reach, np.where(steps < 0, heads - starts, stops - 1 - heads))
    decisions, distances = ragged_ranges(np.zeros_like(reach), reach + 1)
    edges = heads[decisions] + steps[decisions] * distances
    is_word = (words.types[edges] != PUNCTUATION) | (distances == 0)
    return decisions[is_word], edges[is_word]


def _features(
    text: TextBatch,
    names: Hashes,
    heads: Ints,
    targets: Ints,
    expected: Ints,
    edges: Ints,
    steps: Ints,
) -> tuple[Hashes, Ints]:
    """Return _FEATURES for each edge, and the word beyond it or, at a sentence's end, itself."""
    words, (starts, stops) = text.words, sentence_bounds(text, heads)
    has_outer = (starts <= edges + steps) & (edges + steps < stops)
    outer = np.where(has_outer, edges + steps, edges)
    beyond = np.where(words.types[outer] == PUNCTUATION, outer + steps, outer)
    beyond = beyond.clip(starts, stops - 1)

    # The head's dependent that the edge lies under, and the largest phrase that begins beyond it
    kept, cut = edges, beyond
    for _ in range(_MAX_CLIMB):
        kept = np.where((words.heads[kept] == heads) | (kept == heads), kept, words.heads[kept])
        parent = words.heads[cut]
        near_end = np.where(steps < 0, words.rights[parent], words.lefts[parent])
        cut = np.where((near_end - edges) * steps > 0, parent, cut)
    is_inside = (words.heads[kept] == heads) | (kept == heads)

    def ends(phrases: Ints) -> Any:
        return np.where(steps < 0, words.lefts[phrases], words.rights[phrases]) == edges

    is_preposition = (words.contents[edges] == heads) & (edges != heads)
    place = (edges == heads) + 2 * ends(heads) + 4 * is_inside * (1 + ends(kept))
    is_sibling = is_inside & (words.heads[cut] == heads)
    entities = hashed_column(text, "entities")
    is_entity = entities != hashes([""])[0]
    passed = np.zeros(len(edges), np.int64)
    for tag in _PASSED:
        counts = text.cached((_PASSED, tag), lambda tag=tag: _running_count(text, tag))  # type: ignore[misc]
        between = counts[np.maximum(heads, edges + 1)] - counts[np.minimum(heads + 1, edges)]
        passed = 2 * passed + (between > 0)
    covers_target = (targets - heads) * (edges - targets) >= 0
    columns = (
        names,
        np.sign((edges - expected) * steps) + 1,
        place + 16 * is_preposition,
        np.where(is_inside & (kept != heads), words.labels[kept], is_inside),
        np.where(has_outer, words.labels[cut] + is_sibling, 0),
        words.markers[cut] * has_outer,
        words.tags[edges],
        words.tags[outer] * has_outer,
        words.forms[edges],
        words.forms[outer] * has_outer,
        words.tags[heads],
        words.lemmas[heads],
        is_entity[edges] * (1 + (entities[edges] == entities[outer]) * has_outer)
        + 3 * is_entity[outer]
        + 6 * (is_entity[heads] & (entities[heads] == entities[edges])),
        BUCKETS[np.minimum(abs(edges - heads), len(BUCKETS) - 1)],
        covers_target + 2 * (beyond == targets) + 4 * (heads == targets),
        passed,
    )
    return np.stack(columns, axis=1, dtype=np.uint32, casting="unsafe"), outer


def _running_count(text: TextBatch, tag: str) -> Ints:
    """Return how many words with a part of speech lie before each position."""
    return np.concatenate([[0], np.cumsum(hashed_column(text, "pos") == hashes([tag])[0])])
