"""Tagging the words around a target with its roles, which finds spans that the parse lacks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...data.frames import Frame
from ...syntax.phrases import without_punctuation
from ..arrays import NONE, Floats, Ints
from ..batch import CandidateBatch
from ..ensemble import Predictor
from ..loglinear.fillers import Filler
from ..loglinear.inventory import RoleInventory
from ..loglinear.targets import target_arrays
from ..text import Target, TextBatch
from .crf import TagBatch
from .tag_features import tag_features

# The words on either side of a target that are tagged, within its sentence
_REACH = 60
_TARGETS_AT_ONCE = 128
_MIN_PROBABILITY = 5e-4


@dataclass(eq=False)
class SpanTagger:
    """A member of the role ensemble that scores a candidate by the probability of its BIO tags.

    Attributes:
        roles: The role names of each frame.
        encoder: Scores a TagBatch.
    """

    roles: RoleInventory
    encoder: Predictor

    def gold_batch(
        self, text: TextBatch, targets: Sequence[Target], frames: Sequence[Frame], weights: Floats
    ) -> TagBatch:
        """Return a batch with the tags of each target's frame. A role's pieces are tagged apart."""
        batch, windows = self._batch(text, targets), _windows(text, targets)
        gold = np.full((len(batch.features) // 2, 2), NONE)
        for number, (target, frame) in enumerate(zip(targets, frames, strict=True)):
            names, tree = self.roles.of(target.frame), target.tree
            tags = gold[batch.row_starts[number] // 2 : batch.row_starts[number + 1] // 2]
            shift = text.starts[tree] - windows[number, 0]
            for role in (role for role in frame.roles if role.name in names):
                for span in role.spans:
                    piece = without_punctuation(tree, range(span.start, span.end))
                    own = tags[max(piece.start + shift, 0) : max(piece.stop + shift, 0)]
                    if (own == NONE).all():
                        own[:1, 0] = own[1:, 1] = names.index(role.name)
        return replace(batch, gold=gold.ravel(), sample_weight=weights)

    def predict(self, text: TextBatch, batch: CandidateBatch) -> Floats:
        """Return the log odds of each cell's span or, of two pieces, those of the less likely."""
        spans, probabilities = self._spans(text, batch.targets)
        rows = np.arange(len(batch.features))
        table = np.ones((len(rows), batch.widths.max(initial=0)), np.float32)
        keys = _keys(spans[:, 0], spans[:, 2:], text)
        for owners, pieces in self._pieces(text, batch):
            distinct, of_piece = np.unique(pieces, return_inverse=True)
            found = np.full((len(distinct), table.shape[1]), _MIN_PROBABILITY, np.float32)
            known = np.isin(keys, distinct)
            found[distinct.searchsorted(keys[known]), spans[known, 1]] = probabilities[known]
            table[owners] = np.minimum(table[owners], found[of_piece])
        cells = table[batch.cells()[1:]]
        return np.log(cells / (1 + _MIN_PROBABILITY - cells))

    def other_fillers(
        self, text: TextBatch, batch: CandidateBatch, threshold: float
    ) -> Iterator[tuple[int, Filler]]:
        """Yield each likely span that is no candidate of the batch, with its decision."""
        spans, probabilities = self._spans(text, batch.targets)
        candidates = np.concatenate([pieces for _, pieces in self._pieces(text, batch)])
        is_new = ~np.isin(_keys(spans[:, 0], spans[:, 2:], text), candidates)
        for at in np.flatnonzero(is_new & (probabilities >= threshold)).tolist():
            decision, label, first, last = spans[at].tolist()
            tree = batch.targets[decision].tree
            start = text.starts[tree]
            words = without_punctuation(tree, range(first - start, last + 1 - start))
            if tree.types[words[0]] == "punctuation":
                continue
            first, last = start + words[0], start + words[-1]
            head = int(text.words.contents[start + tree.top(words)].clip(first, last))
            name = self.roles.names[batch.label_ranges[decision, 0] + label]
            yield decision, Filler(name, [first, last, NONE, NONE], head, float(probabilities[at]))

    def _pieces(self, text: TextBatch, batch: CandidateBatch) -> Iterator[tuple[Ints, Ints]]:
        """Yield the rows that have a first piece, and then a second, with the keys of those."""
        assert batch.spans is not None
        decisions = np.arange(len(batch.targets)).repeat(np.diff(batch.row_starts))
        windows = _windows(text, batch.targets)[decisions]
        for ends in (batch.spans[:, :2], batch.spans[:, 2:4]):
            rows = np.flatnonzero(ends[:, 0] != NONE)
            # As in training, a span is cut at the edge of the window.
            first = np.maximum(ends[rows, 0], windows[rows, 0])
            last = np.minimum(ends[rows, 1], windows[rows, 1] - 1)
            yield rows, _keys(decisions[rows], np.stack([first, last], axis=1), text)

    def _spans(self, text: TextBatch, targets: Sequence[Target]) -> tuple[Ints, Floats]:
        """Return `TagBatch.likely_spans` for all targets, with words counted in the text."""

        def tag() -> tuple[Ints, Floats]:
            windows, parts = _windows(text, targets), []
            # Windows of similar length go together, as padding costs as much as words.
            order = np.argsort(windows[:, 1] - windows[:, 0], kind="stable")
            for start in range(0, len(order), _TARGETS_AT_ONCE):
                chosen = order[start : start + _TARGETS_AT_ONCE]
                batch = self._batch(text, [targets[at] for at in chosen])
                if batch.cell_starts[-1]:
                    logits = self.encoder.predict(text, batch)
                    spans, probabilities = batch.likely_spans(logits, _MIN_PROBABILITY)
                    spans[:, 0] = chosen[spans[:, 0]]
                    spans[:, 2:] += windows[spans[:, 0], :1]
                    parts.append((spans, probabilities))
            none = np.zeros((0, 4), np.int64), np.zeros(0, np.float32)
            spans, probabilities = map(np.concatenate, zip(none, *parts, strict=True))
            return spans, probabilities

        return text.cached((self, *targets), tag)

    def _batch(self, text: TextBatch, targets: Sequence[Target]) -> TagBatch:
        (positions, given), windows = target_arrays(text, targets), _windows(text, targets)
        sizes = windows[:, 1] - windows[:, 0]
        starts = np.concatenate([[0], np.cumsum(sizes)])
        words = np.arange(starts[-1]) + (windows[:, 0] - starts[:-1]).repeat(sizes)
        rolesets = self.roles.features(targets).repeat(sizes, axis=0)
        features = np.hstack([tag_features(text.words, positions, given, windows), rolesets])
        rows = np.stack([positions[:, 0].repeat(sizes), words, words, words], axis=1)
        twice = features.repeat(2, axis=0), rows.repeat(2, axis=0), 2 * starts
        return TagBatch("tags", *twice, self.roles.labels, self.roles.ranges(targets))

    def to_state(self) -> Any:
        """Return nothing, as the encoder has all its weights."""


def _windows(text: TextBatch, targets: Sequence[Target]) -> Ints:
    """Return the start and the end of the words that are tagged for each target."""
    heads = np.array([text.starts[t.tree] + t.tree.top(t.words) for t in targets], np.int64)
    bounds = text.sentence_starts
    sentences = bounds.searchsorted(heads, "right")
    starts = np.maximum(bounds[sentences - 1], heads - _REACH)
    return np.stack([starts, np.minimum(bounds[sentences], heads + _REACH + 1)], axis=1)


def _keys(decisions: Ints, ends: Ints, text: TextBatch) -> Ints:
    """Return one number for each span of a decision, given its first and its last word."""
    length = (ends[:, 1] - ends[:, 0] + 1).clip(min=0)
    return (decisions * text.size + ends[:, 0]) * (2 * _REACH + 2) + length
