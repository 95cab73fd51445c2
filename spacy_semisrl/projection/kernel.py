"""The optimal partial alignment of many pairs of argument lists, compiled.

The paper solves a linear program for each pair. Its optimum is that of an assignment problem in
which a gain below 0 counts as 0 and is then left unaligned, and that is what is solved here.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

UNALIGNED = -1


class Packed(NamedTuple):
    """Argument lists end to end. Equal relations and types have equal numbers on both sides."""

    starts: NDArray[np.int64]
    passive: NDArray[np.bool_]
    words: NDArray[np.int64]
    relations: NDArray[np.int64]
    types: NDArray[np.int64]


@njit(cache=True, nogil=True)
def align_all(
    seeds: Packed,
    uses: Packed,
    sem: NDArray[np.float32],
    A: float,
    B: float,
    a: float,
    scores: NDArray[np.float64],
    partners: NDArray[np.int32],
    gains: NDArray[np.float32],
) -> None:
    """Fill `scores` by use and seed, and `partners` and `gains` by use and argument of a seed."""
    tallest, widest = _longest(seeds.starts), _longest(uses.starts)
    matrix = np.empty((tallest, widest))
    partner = np.empty(tallest, np.int64)
    claimed = np.zeros(widest, np.int64)
    pair = 0
    for use in range(len(uses.passive)):
        left = uses.starts[use]
        width = uses.starts[use + 1] - left
        for seed in range(len(seeds.passive)):
            top = seeds.starts[seed]
            height = seeds.starts[seed + 1] - top
            weight = A if seeds.passive[seed] == uses.passive[use] else 0.0
            pair += 1
            contested = False
            for i in range(height):
                best, favourite = 0.0, UNALIGNED
                for j in range(width):
                    gain = sem[uses.words[left + j], seeds.words[top + i]] - B
                    if seeds.relations[top + i] == uses.relations[left + j]:
                        gain += weight
                    elif seeds.types[top + i] == uses.types[left + j]:
                        gain += weight * a
                    matrix[i, j] = max(gain, 0.0)
                    if gain > best:
                        best, favourite = gain, j
                partner[i] = favourite
                if favourite != UNALIGNED:
                    contested |= claimed[favourite] == pair
                    claimed[favourite] = pair
            # If every argument can have its favourite, nothing is better.
            if contested:
                assign(matrix[:height, :width], partner)
            total = 0.0
            for i in range(height):
                gain = 0.0 if partner[i] == UNALIGNED else matrix[i, partner[i]]
                partners[use, top + i] = partner[i] if gain > 0 else UNALIGNED
                gains[use, top + i] = gain
                total += gain
            scores[use, seed] = total


@njit(cache=True)
def assign(gains: NDArray[np.float64], partner: NDArray[np.int64]) -> None:
    """The column of each row, for the most gain in all: the Hungarian method, with potentials."""
    height, width = gains.shape
    flipped = height > width
    rows, columns = min(height, width), max(height, width)
    # The extra column, the last, holds the row that is being placed.
    reals = np.zeros((3, columns + 1))
    row_potential, column_potential, slack = reals[0], reals[1], reals[2]
    whole: Any = np.full((3, columns + 1), UNALIGNED)
    owner, came_from, seen_by = whole[0], whole[1], whole[2]
    for placed in range(rows):
        column = columns
        owner[column] = placed
        slack[:] = np.inf
        while owner[column] != UNALIGNED:
            seen_by[column] = placed
            row = owner[column]
            step, nearest = np.inf, 0
            for other in range(columns):
                if seen_by[other] != placed:
                    gain = gains[other, row] if flipped else gains[row, other]
                    cost = -gain - row_potential[row] - column_potential[other]
                    if cost < slack[other]:
                        slack[other], came_from[other] = cost, column
                    if slack[other] < step:
                        step, nearest = slack[other], other
            for other in range(columns + 1):
                if seen_by[other] == placed:
                    row_potential[owner[other]] += step
                    column_potential[other] -= step
                else:
                    slack[other] -= step
            column = nearest
        while column != columns:
            owner[column] = owner[came_from[column]]
            column = came_from[column]
    partner[:height] = UNALIGNED
    for column in range(columns):
        if flipped:
            partner[column] = owner[column]
        elif owner[column] != UNALIGNED:
            partner[owner[column]] = column


@njit(cache=True)
def _longest(starts: NDArray[np.int64]) -> int:
    longest = 0
    for at in range(1, len(starts)):
        longest = max(longest, starts[at] - starts[at - 1])
    return longest
