"""Sums and maxima over all trees of a sentence, compiled.

A tree's weight is the exponential of its spans' scores. Phrases may have any number of children,
and each tree is counted once. The spans of a batch lie in one array, by sentence, start and end.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]


@njit(cache=True, nogil=True)
def place(start: int, end: int, length: int) -> int:
    """Where a span lies among those of its sentence."""
    return start * length - start * (start - 1) // 2 + end - start - 1


@njit(cache=True, nogil=True)
def marginals(scores: Floats, lengths: Ints, has_root: bool) -> tuple[Floats, Floats]:
    """Each span's probability, and the log of each sentence's sum over its trees."""
    shares, totals = np.zeros_like(scores), np.zeros(len(lengths))
    first = 0
    for number, length in enumerate(lengths):
        last = first + length * (length + 1) // 2
        totals[number] = _inside_outside(scores[first:last], shares[first:last], length, has_root)
        first = last
    return shares, totals


@njit(cache=True, nogil=True)
def _inside_outside(scores: Floats, shares: Floats, length: int, has_root: bool) -> float:
    if has_root and length == 1:
        shares[0] = 1.0
        return scores[0]
    # Log sums over the ways in which a span is one node, several, or either.
    sums = np.full((3, length + 1, length + 1), -np.inf)
    one, several, either = sums[0], sums[1], sums[2]
    for width in range(1, length + 1):
        for start in range(length - width + 1):
            end = start + width
            score = scores[place(start, end, length)]
            if width == 1:
                either[start, end] = one[start, end] = np.logaddexp(0.0, score)
                continue
            most, total = -np.inf, 0.0
            for cut in range(start + 1, end):
                most = max(most, one[start, cut] + either[cut, end])
            for cut in range(start + 1, end):
                total += np.exp(one[start, cut] + either[cut, end] - most)
            several[start, end] = most + np.log(total)
            one[start, end] = score + several[start, end]
            either[start, end] = np.logaddexp(one[start, end], several[start, end])

    is_one, is_either = np.zeros_like(one), np.zeros_like(one)
    (is_one if has_root else is_either)[0, length] = 1.0
    for width in range(length, 0, -1):
        for start in range(length - width + 1):
            end = start + width
            at, undecided = place(start, end, length), is_either[start, end]
            node = is_one[start, end] + undecided * np.exp(one[start, end] - either[start, end])
            shares[at] = node if width > 1 else node * np.exp(scores[at] - one[start, end])
            for cut in range(start + 1, end):
                way = np.exp(one[start, cut] + either[cut, end] - several[start, end])
                share = (is_one[start, end] + undecided) * way
                is_one[start, cut] += share
                is_either[cut, end] += share
    return one[0, length] if has_root else either[0, length]


@njit(cache=True, nogil=True)
def best_spans(scores: Floats, length: int, has_root: bool) -> Ints:
    """The start, the end and the place of each span of one sentence's best tree."""
    best = np.zeros((length + 1, length + 1))
    cuts = np.zeros((length + 1, length + 1), np.int64)
    for width in range(1, length + 1):
        for start in range(length - width + 1):
            end, most = start + width, -np.inf if width > 1 else 0.0
            for cut in range(start + 1, end):
                if best[start, cut] + best[cut, end] > most:
                    most, cuts[start, end] = best[start, cut] + best[cut, end], cut
            best[start, end] = most + max(scores[place(start, end, length)], 0.0)
    found, count = np.zeros((2 * length, 3), np.int64), 0
    waiting = [(0, length)]
    while waiting:
        start, end = waiting.pop()
        at = place(start, end, length)
        if scores[at] > 0 or (has_root and end - start == length):
            found[count, 0], found[count, 1], found[count, 2] = start, end, at
            count += 1
        if end - start > 1:
            waiting.append((start, cuts[start, end]))
            waiting.append((cuts[start, end], end))
    return found[:count]
