"""Editing a text step by step, and mapping offsets between its first version and its last."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

# A stretch of a text, and what replaces it. A step yields them in order, with no overlap.
Edit = tuple[int, int, str]
Step = Callable[[str], Iterable[Edit]]
Positions = NDArray[np.int64]

PARAGRAPH_SEPARATOR = "\u2029"
# What a step puts where markup ends a paragraph. Later steps see a blank line that none may join.
BREAK = f"\n{PARAGRAPH_SEPARATOR}\n"


def replacing(pattern: str, new: str) -> Step:
    """Return the step that replaces each match of a pattern."""
    compiled = re.compile(pattern)
    return lambda text: ((*found.span(), new) for found in compiled.finditer(text))


def lines_of(text: str) -> Iterator[tuple[int, str]]:
    """Yield the offset and the text of each line, without its line feed."""
    start = 0
    for line in text.split("\n"):
        yield start, line
        start += len(line) + 1


@dataclass(frozen=True)
class EditedText:
    """A text with the edits that made it, in memory that grows with their number only.

    Attributes:
        text: The last version.
        steps: For each step, an array of shape (2, 2, edits + 1): before and after the step, the
            starts and the ends of what it replaced. The first edit is an empty one at -1.
    """

    text: str
    steps: tuple[Positions, ...] = ()

    def edited(self, edits: Iterable[Edit]) -> "EditedText":
        """Return the text after one more step."""
        parts: list[str] = []
        rows, done, shift = [(-1, -1, -1, -1)], 0, 0
        for start, end, new in edits:
            parts += self.text[done:start], new
            done = end
            if not len(new) == end - start == 1:
                rows.append((start, end, start + shift, start + shift + len(new)))
                shift += len(new) - (end - start)
        if not parts:
            return self
        moves = (np.array(rows, np.int64).T.reshape(2, 2, -1).copy(),) if len(rows) > 1 else ()
        return EditedText("".join(parts) + self.text[done:], self.steps + moves)

    def to_original(self, starts: ArrayLike, ends: ArrayLike) -> tuple[Positions, Positions]:
        """Map stretches to the first version. A replacement stands for all that it replaced."""
        moved = np.asarray(starts, np.int64), np.asarray(ends, np.int64)
        for before, after in reversed(self.steps):
            moved = _moved(*moved, after, before)
        return moved

    def from_original(self, starts: ArrayLike, ends: ArrayLike) -> tuple[Positions, Positions]:
        """Map stretches of the first version to the last. One that was deleted becomes empty."""
        moved = np.asarray(starts, np.int64), np.asarray(ends, np.int64)
        for before, after in self.steps:
            moved = _moved(*moved, before, after)
        return moved[0], np.maximum(*moved)


def _moved(
    starts: Positions, ends: Positions, source: Positions, target: Positions
) -> tuple[Positions, Positions]:
    """Map stretches across one step, by the last edit that begins at or before each character."""
    (source_starts, source_ends), (target_starts, target_ends) = source, target
    edit = source_starts.searchsorted(starts, "right") - 1
    past = starts - source_ends[edit]
    starts = np.where(past < 0, target_starts[edit], target_ends[edit] + past)
    edit = source_starts.searchsorted(ends, "left") - 1
    return starts, target_ends[edit] + np.maximum(ends - source_ends[edit], 0)
