"""Further candidates for a large corpus, which has enough examples to learn when they are right.

They are spans that the parser cut wrongly, and the pieces that PropBank marks.
"""

from typing import Any

import numpy as np

from ...util.compilation import compiled
from ..arrays import NONE, Ints
from ..loglinear.candidates import (
    ANCHOR,
    BESIDE,
    CUT,
    FIRST,
    KIND,
    LAST,
    LEVEL,
    MAX_CANDIDATES,
    NODE,
    OTHER_FIRST,
    OTHER_LAST,
    SUBTREE,
    WORD,
    add_candidate,
    nearest_children,
)
from ..word_arrays import (
    ADVERBIAL,
    AUXILIARY,
    COMPLEMENT,
    FUNCTION,
    OBJECT,
    OBLIQUE,
    PREDICATIVE,
    PUNCTUATION,
    SUBJECT,
    WordArrays,
)

# More kinds of candidate. Stored models depend on these numbers.
WITH_NEXT, WITH_PREVIOUS, SPLIT = 9, 10, 11

_NEXT_PHRASES = 3
_ZERO: Any = np.int64(0)


@compiled(nogil=True)
def widened(words: WordArrays, targets: Ints, table: Ints, starts: Ints) -> tuple[Ints, Ints]:
    """Return what `find_candidates` returned, with the further candidates of each target."""
    found = np.empty((2 * len(table) + MAX_CANDIDATES, 9), np.int64)
    own, new_starts = np.empty((MAX_CANDIDATES, 9), np.int64), np.zeros_like(starts)
    for number in range(len(targets)):
        known = starts[number + 1] - starts[number]
        for row in range(known):
            for column in range(9):
                own[row, column] = table[starts[number] + row, column]
        count = _function_words(words, own, known, targets[number, 0])
        for row in range(known):
            count = _variants(words, own, count, row, targets[number])
        at = new_starts[number]
        if at + count > len(found):
            found = np.concatenate((found, np.empty_like(found)))
        for row in range(count):
            is_new = True
            for earlier in range(row if row >= known else 0):
                is_same = own[earlier, FIRST] == own[row, FIRST]
                is_same &= own[earlier, LAST] == own[row, LAST]
                is_new &= not (is_same and own[earlier, OTHER_FIRST] == own[row, OTHER_FIRST])
            for column in range(9):
                found[at, column] = own[row, column]
            at += is_new
        new_starts[number + 1] = at
    return found[: new_starts[-1]], new_starts


@compiled(nogil=True)
def _function_words(words: WordArrays, out: Ints, count: int, target: int) -> int:
    """Add the modals and the opening conjunction of the clauses above the target."""
    anchor = target
    for level in range(1, 3):
        if words.heads[anchor] == anchor:
            break
        anchor = words.heads[anchor]
        for child in nearest_children(words, anchor):
            kind = words.types[child]
            opens = kind == FUNCTION and child == words.lefts[anchor]
            if child < target and (kind == AUXILIARY or opens or (kind == ADVERBIAL and level > 1)):
                span = words.lefts[child], words.rights[child]
                place = child, anchor, level
                count = add_candidate(words.types, out, count, span, place, (SUBTREE, NONE))
    return count


@compiled(nogil=True)
def _variants(words: WordArrays, out: Ints, count: int, row: int, target: Ints) -> int:
    """Add a candidate's head alone, the candidate with its neighbours, and with a second piece."""
    types, head, low, high = words.types, target[0], target[3], target[4]
    first, last, node, level = out[row, FIRST], out[row, LAST], out[row, NODE], out[row, LEVEL]
    kind, place = out[row, KIND], (node, out[row, ANCHOR], level)
    is_outer = kind == BESIDE and level == 1 and last < head
    if not is_outer and (kind != SUBTREE or (level > 0 and types[node] != SUBJECT) or level > 1):
        return count
    if level == 0 and types[node] == OBJECT:
        count = add_candidate(types, out, count, (node, node), place, (WORD, NONE))
    if not is_outer and types[node] < AUXILIARY:
        end, stop = last, (target[1] if last < head else high)
        for _ in range(_NEXT_PHRASES):
            phrase = _phrase_from(words, end + 1, 1, low, stop)
            if phrase == NONE:
                break
            end = words.rights[phrase]
            if types[phrase] < AUXILIARY or end > phrase:
                count = add_candidate(types, out, count, (first, end), place, (WITH_NEXT, phrase))
        phrase = _phrase_from(words, first - 1, -1, target[2] + 1 if first > head else low, high)
        if phrase != NONE and types[node] <= COMPLEMENT and types[phrase] != AUXILIARY:
            span = words.lefts[phrase], last
            count = add_candidate(types, out, count, span, place, (WITH_PREVIOUS, phrase))
    # "[It] seems [to work]", "[It] is hard [to say]" and "[the job] that I applied [for]"
    for child in nearest_children(words, head) if last < head else words.children[:_ZERO]:
        is_stranded = types[child] == OBLIQUE and words.rights[child] == child
        is_raised = types[node] == SUBJECT and PREDICATIVE <= types[child] <= COMPLEMENT
        if child > head and (is_stranded or is_raised) and count < MAX_CANDIDATES:
            before = count
            count = add_candidate(types, out, count, (first, last), place, (SPLIT, NONE))
            if count > before:
                out[before, OTHER_FIRST] = child if is_stranded else words.lefts[child]
                out[before, OTHER_LAST], out[before, CUT] = words.rights[child], child
    return count


@compiled(nogil=True)
def _phrase_from(words: WordArrays, word: int, step: int, low: int, high: int) -> int:
    """Return the head of the largest subtree that starts or, with `step` -1, ends at a word.

    One punctuation mark is skipped. It is NONE if no subtree lies from `low` up to `high`.
    """
    if low <= word < high and words.types[word] == PUNCTUATION:
        word += step
    edges, found, node = words.lefts if step > 0 else words.rights, NONE, word
    if not low <= word < high or words.types[word] == PUNCTUATION:
        return found
    while edges[node] == word and low <= words.lefts[node] and words.rights[node] < high:
        found = node
        if words.heads[node] == node:
            break
        node = words.heads[node]
    return found
