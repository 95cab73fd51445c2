"""Scores of a table of events: whether each row is whole and right, and which are one event."""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

from ..data.records import FrameAnnotation
from .matching import Pair, count_right_fillers, fillers_of
from .tally import Counts


def row_counts(
    text: str, gold: FrameAnnotation | None, predicted: FrameAnnotation | None, match: str
) -> Counts:
    """Return the right, predicted and gold rows of a pair of frames whose targets overlap.

    A row is right with the gold's frame and just its fillers, and with its status and attributes
    as far as the gold has any. A gold frame that is unnamed, or whose roles are unknown, counts
    for nothing.
    """
    is_gold_row = gold is not None and gold.frame is not None
    if gold and is_gold_row and not (gold.is_named and gold.roles is not None):
        return 0, 0, 0
    if predicted is None or not predicted.is_named:
        return 0, 0, is_gold_row
    if gold is None or gold.frame != predicted.frame:
        return 0, 1, is_gold_row
    wanted, found = fillers_of(gold), fillers_of(predicted)
    attributes = gold.attributes_among({*gold.attributes, *predicted.attributes})
    is_right = (
        len(wanted) == len(found) == count_right_fillers(text, wanted, found, match)
        and gold.status in (None, predicted.status)
        and predicted.attributes_among(attributes) == attributes
    )
    return is_right, 1, 1


@dataclass
class BCubed:
    """B³ (Bagga and Baldwin 1998) of the grouping of mentions into events, over all mentions.

    A mention that only one side has scores 0 there. A frame with no `event` is an event by itself.
    """

    precision_sum: float = 0
    recall_sum: float = 0
    predicted: int = 0
    gold: int = 0

    def add(self, pairs: Iterable[Pair]) -> None:
        """Count the pairs of a gold and a predicted frame of one record."""
        gold: Counter[Hashable] = Counter()
        predicted: Counter[Hashable] = Counter()
        shared: Counter[tuple[Hashable, Hashable]] = Counter()
        for expected, found in pairs:
            if expected and expected.is_named:
                gold[_event_of(expected)] += 1
            if found and found.is_named:
                predicted[_event_of(found)] += 1
                if expected and expected.frame == found.frame:
                    shared[_event_of(expected), _event_of(found)] += 1
        for (truth, guess), count in shared.items():
            self.precision_sum += count**2 / predicted[guess]
            self.recall_sum += count**2 / gold[truth]
        self.predicted += predicted.total()
        self.gold += gold.total()

    def to_json(self) -> dict[str, Any]:
        """Return the rounded rates in per cent, and the numbers of mentions."""
        precision = 100 * self.precision_sum / (self.predicted or 1)
        recall = 100 * self.recall_sum / (self.gold or 1)
        f1 = 2 * precision * recall / (precision + recall or 1)
        rates = {"precision": precision, "recall": recall, "f1": f1}
        counts = {"predicted": self.predicted, "gold": self.gold}
        return {name: round(rate, 2) for name, rate in rates.items()} | counts


def _event_of(frame: FrameAnnotation) -> Hashable:
    return (id(frame),) if frame.event is None else frame.event
