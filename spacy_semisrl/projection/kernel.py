"""The optimal partial alignment of many pairs of argument lists, compiled.

The paper solves a linear program for each pair. Its optimum is that of an assignment problem in
which a gain below 0 counts as 0 and is then left unaligned, and that is what is solved here.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..util.compilation import compiled

UNALIGNED = -1


class Packed(NamedTuple):
    """The arguments of many structures, concatenated into arrays of ids.

    Those of structure s are at `starts[s]` to `starts[s + 1]`. Seeds and instances share the ids of
    relations and of types.
    """

    starts: NDArray[np.int64]
    passive: NDArray[np.bool_]
    words: NDArray[np.int64]
    relations: NDArray[np.int64]
    types: NDArray[np.int64]


@compiled(nogil=True)
def align_all(
    seeds: Packed,
    instances: Packed,
    sem: NDArray[np.float32],
    A: float,
    B: float,
    a: float,
    scores: NDArray[np.float64],
    partners: NDArray[np.int32],
    gains: NDArray[np.float32],
) -> None:
    """Align every instance with every seed, and write the results into the last three arrays.

    `sem` has the similarity of each instance word to each seed word. `scores` is indexed by
    instance and seed, and `partners` and `gains` by instance and seed argument.
    """
    count, widest = len(seeds.words), _longest(instances.starts)
    # A row for each argument of the instance, and a column for each argument of every seed.
    matrix = np.empty((widest, count))
    best, best_partner = np.empty(count), np.empty(count, np.int32)
    claimed = np.zeros(widest + 1, np.int64)
    # The weight of syn for each argument of a seed, against an active instance and a passive one.
    weights = np.zeros((2, count))
    for seed in range(len(seeds.passive)):
        weights[int(seeds.passive[seed]), seeds.starts[seed] : seeds.starts[seed + 1]] = A
    side = max(widest, _longest(seeds.starts)) + 1
    reals, integers = np.empty((3, side)), np.empty((3, side), np.int64)
    words, relations, types = seeds.words, seeds.relations, seeds.types
    pair = 0
    for instance in range(len(instances.passive)):
        first, voice = instances.starts[instance], int(instances.passive[instance])
        size = instances.starts[instance + 1] - first
        best[:], best_partner[:] = 0, UNALIGNED
        for j in range(size):
            word = instances.words[first + j]
            relation = instances.relations[first + j]
            kind = instances.types[first + j]
            # With no branches, this compiles to vector instructions.
            for i in range(count):
                syn = max(1.0 * (relations[i] == relation), a * (types[i] == kind))
                gain = max(weights[voice, i] * syn + sem[word, words[i]] - B, 0.0)
                matrix[j, i] = gain
                best_partner[i] = j if gain > best[i] else best_partner[i]
                best[i] = max(best[i], gain)
        for seed in range(len(seeds.passive)):
            start, stop = seeds.starts[seed], seeds.starts[seed + 1]
            pair += 1
            contested = False
            for i in range(start, stop):
                contested |= (claimed[best_partner[i] + 1] == pair) & (best_partner[i] != UNALIGNED)
                claimed[best_partner[i] + 1] = pair
            # If no two arguments have the same best partner, the greedy choice is optimal.
            if contested:
                assign(matrix[:size, start:stop].T, best_partner[start:stop], reals, integers)
                for i in range(start, stop):
                    best[i] = 0.0 if best_partner[i] == UNALIGNED else matrix[best_partner[i], i]
            total = 0.0
            for i in range(start, stop):
                partners[instance, i] = best_partner[i] if best[i] > 0 else UNALIGNED
                gains[instance, i] = best[i]
                total += best[i]
            scores[instance, seed] = total


@compiled()
def assign(
    gains: NDArray[np.float64], partner: NDArray[np.int32], reals: Any, integers: Any
) -> None:
    """Set `partner` to each row's column in the assignment with the highest total gain.

    This is the Hungarian method with potentials. `reals` and `integers` are scratch space: three
    rows each, longer than either side of `gains`.
    """
    height, width = gains.shape
    flipped = height > width
    rows, columns = min(height, width), max(height, width)
    # The extra column, the last, holds the row that is being placed.
    row_potential, column_potential, slack = reals[0], reals[1], reals[2]
    owner, came_from, seen_by = integers[0], integers[1], integers[2]
    for column in range(columns + 1):
        row_potential[column] = column_potential[column] = 0
        owner[column] = seen_by[column] = UNALIGNED
    for placed in range(rows):
        column = columns
        owner[column] = placed
        slack[:columns] = np.inf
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


@compiled()
def _longest(starts: NDArray[np.int64]) -> int:
    """Return the largest number of arguments of any structure."""
    longest = 0
    for at in range(1, len(starts)):
        longest = max(longest, starts[at] - starts[at - 1])
    return longest
