"""Inside-outside and CKY over span scores, compiled with Numba.

A tree's weight is the exponential of the sum of its spans' scores. Phrases may have any number of
children, and each tree is counted once. The span scores of a batch are in one flat array, ordered
by sentence, start and end. With `has_root`, every tree has a span over the whole sentence.
"""

import numpy as np
from numpy.typing import NDArray

from ...util.compilation import compiled

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]


@compiled(nogil=True)
def span_index(start: int, end: int, length: int) -> int:
    """Return the index of a span among all spans of a sentence of `length` words."""
    return start * length - start * (start - 1) // 2 + end - start - 1


@compiled(nogil=True)
def marginals(scores: Floats, lengths: Ints, has_root: bool) -> tuple[Floats, Floats]:
    """Return each span's marginal probability, and each sentence's log partition function."""
    probabilities, log_partitions = np.zeros_like(scores), np.zeros(len(lengths))
    first = 0
    for number, length in enumerate(lengths):
        last = first + length * (length + 1) // 2
        log_partitions[number] = _inside_outside(
            scores[first:last], probabilities[first:last], length, has_root
        )
        first = last
    return probabilities, log_partitions


@compiled(nogil=True)
def _inside_outside(scores: Floats, probabilities: Floats, length: int, has_root: bool) -> float:
    """Write one sentence's span marginals to `probabilities`, and return its log partition."""
    if has_root and length == 1:
        probabilities[0] = 1.0
        return scores[0]
    # Log inside scores of each span: as one node, as a sequence of several nodes, and as either.
    sums = np.full((3, length + 1, length + 1), -np.inf)
    one, several, either = sums[0], sums[1], sums[2]
    for width in range(1, length + 1):
        for start in range(length - width + 1):
            end = start + width
            score = scores[span_index(start, end, length)]
            if width == 1:
                either[start, end] = one[start, end] = np.logaddexp(0.0, score)
                continue
            maximum, total = -np.inf, 0.0
            for split in range(start + 1, end):
                maximum = max(maximum, one[start, split] + either[split, end])
            for split in range(start + 1, end):
                total += np.exp(one[start, split] + either[split, end] - maximum)
            several[start, end] = maximum + np.log(total)
            one[start, end] = score + several[start, end]
            either[start, end] = np.logaddexp(one[start, end], several[start, end])

    # Top down, the probability that a tree uses each span's entry in `one` and in `either`.
    p_one, p_either = np.zeros_like(one), np.zeros_like(one)
    (p_one if has_root else p_either)[0, length] = 1.0
    for width in range(length, 0, -1):
        for start in range(length - width + 1):
            end = start + width
            index, p_span = span_index(start, end, length), p_either[start, end]
            node = p_one[start, end] + p_span * np.exp(one[start, end] - either[start, end])
            probabilities[index] = (
                node if width > 1 else node * np.exp(scores[index] - one[start, end])
            )
            for split in range(start + 1, end):
                p_split = np.exp(one[start, split] + either[split, end] - several[start, end])
                p_children = (p_one[start, end] + p_span) * p_split
                p_one[start, split] += p_children
                p_either[split, end] += p_children
    return one[0, length] if has_root else either[0, length]


@compiled(nogil=True)
def best_spans(scores: Floats, length: int, has_root: bool) -> Ints:
    """Return the spans of one sentence's best tree, as rows of start, end and span index."""
    best = np.zeros((length + 1, length + 1))
    splits = np.zeros((length + 1, length + 1), np.int64)
    for width in range(1, length + 1):
        for start in range(length - width + 1):
            end, maximum = start + width, -np.inf if width > 1 else 0.0
            for split in range(start + 1, end):
                if best[start, split] + best[split, end] > maximum:
                    maximum, splits[start, end] = best[start, split] + best[split, end], split
            best[start, end] = maximum + max(scores[span_index(start, end, length)], 0.0)
    spans, count = np.zeros((2 * length, 3), np.int64), 0
    stack = [(0, length)]
    while stack:
        start, end = stack.pop()
        index = span_index(start, end, length)
        if scores[index] > 0 or (has_root and end - start == length):
            spans[count, 0], spans[count, 1], spans[count, 2] = start, end, index
            count += 1
        if end - start > 1:
            stack.append((start, splits[start, end]))
            stack.append((splits[start, end], end))
    return spans[:count]
