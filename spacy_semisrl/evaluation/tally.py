"""Counts of what is right, predicted and gold, and the rates that follow from them."""

from dataclasses import dataclass
from typing import Any

# Right, predicted and gold
Counts = tuple[int, int, int]


@dataclass
class Tally:
    """Counts of right, predicted and gold items, with precision, recall and F1 in per cent."""

    right: float = 0
    predicted: float = 0
    gold: float = 0

    def add(self, right: float, predicted: float, gold: float) -> None:
        self.right += right
        self.predicted += predicted
        self.gold += gold

    @property
    def precision(self) -> float:
        return 100 * self.right / (self.predicted or 1)

    @property
    def recall(self) -> float:
        return 100 * self.right / (self.gold or 1)

    @property
    def f1(self) -> float:
        return 200 * self.right / (self.predicted + self.gold or 1)

    def to_json(self) -> dict[str, Any]:
        """Return the rounded rates and the counts."""
        rates = {"precision": self.precision, "recall": self.recall, "f1": self.f1}
        return {name: round(rate, 2) for name, rate in rates.items()} | vars(self)
