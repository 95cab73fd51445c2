"""Candidate spans for roles, from the dependency tree, compiled.

They are collected from the target and from each of its nearest ancestors. So no list of support
verbs or control verbs is needed: the model learns which paths carry a role.
"""

from typing import Any

import numpy as np

from ...util.compilation import compiled
from ..arrays import NONE, Ints
from ..word_arrays import (
    ADVERBIAL_CLAUSE,
    ATTRIBUTE,
    AUXILIARY,
    COMPLEMENT,
    COMPOUND,
    FUNCTION,
    OBLIQUE,
    POSSESSOR,
    PUNCTUATION,
    RELATIVE_CLAUSE,
    SUBJECT,
    WordArrays,
)

# The columns of a candidate. Its last word is included. ANCHOR is the target or a word LEVEL steps
# above it, NODE heads the span, and CUT is the phrase that was left out to end it.
FIRST, LAST, OTHER_FIRST, OTHER_LAST, NODE, ANCHOR, LEVEL, KIND, CUT = range(9)
# Stored models depend on these numbers.
TARGET, SUBTREE, SHORTENED, NESTED, AROUND, RUN, BESIDE, WORD, ANTECEDENT = range(9)

MAX_CANDIDATES = 96
_LEVELS = 5
_DEPTH = 3
_CHILDREN = 14
_ZERO: Any = np.int64(0)


@compiled(nogil=True)
def find_candidates(words: WordArrays, targets: Ints, heads_only: bool) -> tuple[Ints, Ints]:
    """Return a table of candidates, and the row at which each target's candidates start.

    A row of `targets` starts with the target's head, first word and last word. With `heads_only`,
    each candidate is cut down to its head word.
    """
    found = np.empty((MAX_CANDIDATES * 64, 9), np.int64)
    starts = np.zeros(len(targets) + 1, np.int64)
    own = np.empty((MAX_CANDIDATES, 9), np.int64)
    for number in range(len(targets)):
        head, first, last = targets[number, 0], targets[number, 1], targets[number, 2]
        count = _of_target(words, own, head, first, last)
        if heads_only:
            count = _first_names(words, own, count)
        at = starts[number]
        if at + count > len(found):
            found = np.concatenate((found, np.empty_like(found)))
        for row in range(count):
            if heads_only:
                word = words.contents[own[row, NODE]]
                own[row, FIRST] = own[row, LAST] = word
                own[row, OTHER_FIRST] = own[row, OTHER_LAST] = NONE
            is_new = True
            for earlier in range(starts[number], at):
                is_same = found[earlier, FIRST] == own[row, FIRST]
                is_same &= found[earlier, LAST] == own[row, LAST]
                is_new &= not (is_same and found[earlier, OTHER_FIRST] == own[row, OTHER_FIRST])
            for column in range(9):
                found[at, column] = own[row, column]
            at += is_new
        starts[number + 1] = at
    return found[: starts[-1]], starts


@compiled(nogil=True)
def _of_target(words: WordArrays, out: Ints, head: int, first: int, last: int) -> int:
    """Write one target's candidates to `out`, and return their number."""
    count = add_candidate(words.types, out, _ZERO, (first, last), (head, head, 0), (TARGET, NONE))
    anchor, branch = head, NONE
    for level in range(_LEVELS):
        for child in nearest_children(words, anchor):
            kind = words.types[child]
            if (
                child == branch
                or (kind == FUNCTION and level)
                or (level > 1 and kind > OBLIQUE and kind != POSSESSOR)
            ):
                continue
            if kind == AUXILIARY and level:
                continue
            if level == 0 and first <= child <= last:
                # The rest of a target such as "because of" has arguments too.
                for inner in nearest_children(words, child):
                    count = _below(words, out, count, inner, anchor, level, _ZERO)
                continue
            depth = _DEPTH if level == 0 else 1 if kind == SUBJECT or level == 1 else 0
            count = _below(words, out, count, child, anchor, level, depth)
        if level == 0:
            count = _around(words, out, count, head, first, last)
        elif level <= 2 or words.types[branch] in (RELATIVE_CLAUSE, ATTRIBUTE):
            count = _beside(words, out, count, anchor, branch, level)
        if words.heads[anchor] == anchor:
            break
        anchor, branch = words.heads[anchor], anchor
    return count


@compiled(nogil=True)
def _first_names(words: WordArrays, out: Ints, count: int) -> int:
    """Add the first word of each compound, which heads a name in Universal Dependencies."""
    for row in range(count):
        for child in nearest_children(words, words.contents[out[row, NODE]]):
            if out[row, KIND] == SUBTREE and words.types[child] == COMPOUND:
                first = words.lefts[child]
                place = first, out[row, ANCHOR], out[row, LEVEL]
                count = add_candidate(words.types, out, count, (first, first), place, (WORD, NONE))
                break
    return count


@compiled(nogil=True)
def nearest_children(words: WordArrays, word: int) -> Ints:
    """Return a word's dependents, without the farthest if there are very many."""
    start, stop = words.child_starts[word], words.child_starts[word + 1]
    while stop - start > _CHILDREN:
        if word - words.children[start] > words.children[stop - 1] - word:
            start += 1
        else:
            stop -= 1
    return words.children[start:stop]


@compiled(nogil=True)
def _below(
    words: WordArrays, out: Ints, count: int, node: int, anchor: int, level: int, depth: int
) -> int:
    """Add a subtree and, down its right side, each final phrase and the subtree without it."""
    left, types = words.lefts[node], words.types
    count = add_candidate(
        types, out, count, (left, words.rights[node]), (node, anchor, level), (SUBTREE, NONE)
    )
    word = node
    for _ in range(depth):
        below = word
        for child in nearest_children(words, word):
            if child < word or types[child] == FUNCTION:
                continue
            below, start = child, words.lefts[child]
            if words.contents[word] != child:
                end = start - 1 - (types[start - 1] == FUNCTION and words.heads[start - 1] == word)
                count = add_candidate(
                    types, out, count, (left, end), (node, anchor, level), (SHORTENED, below)
                )
            if types[child] <= ADVERBIAL_CLAUSE and level <= 1:
                count = add_candidate(
                    types,
                    out,
                    count,
                    (start, words.rights[child]),
                    (below, anchor, level),
                    (NESTED, NONE),
                )
        if below == word:
            break
        word = below
    if level == 0 and types[node] == COMPLEMENT:
        # A small clause, as in "made him leave", is an object and a complement.
        for child in nearest_children(words, node):
            if types[child] == SUBJECT and child < node:
                end = words.rights[child]
                count = add_candidate(
                    types, out, count, (left, end), (child, anchor, level), (NESTED, NONE)
                )
                count = add_candidate(
                    types,
                    out,
                    count,
                    (end + 1, words.rights[node]),
                    (node, anchor, level),
                    (SHORTENED, child),
                )
    return count


@compiled(nogil=True)
def _around(words: WordArrays, out: Ints, count: int, head: int, first: int, last: int) -> int:
    """Add the target with its modifiers, and runs of those: the parts of a noun phrase."""
    types, right = words.types, words.rights[head]
    for child in nearest_children(words, head):
        start, end = words.lefts[child], words.rights[child]
        node = child
        if end < first and (types[child] == FUNCTION or ATTRIBUTE <= types[child] <= COMPOUND):
            count = add_candidate(types, out, count, (start, last), (head, head, 0), (AROUND, node))
            count = add_candidate(
                types, out, count, (start, first - 1), (node, head, 0), (RUN, NONE)
            )
        elif start > last and types[child] <= COMPLEMENT:
            count = add_candidate(types, out, count, (last + 1, end), (node, head, 0), (RUN, NONE))
    return add_candidate(
        types, out, count, (words.lefts[head], right), (head, head, 0), (AROUND, NONE)
    )


@compiled(nogil=True)
def _beside(words: WordArrays, out: Ints, count: int, anchor: int, branch: int, level: int) -> int:
    """Add the phrase that the target's branch modifies, without that branch."""
    types, place = words.types, (anchor, anchor, level)
    left, right = words.lefts[anchor], words.rights[anchor]
    start, end = words.lefts[branch], words.rights[branch]
    if branch < anchor:
        count = add_candidate(types, out, count, (end + 1, anchor), place, (BESIDE, NONE))
        count = add_candidate(types, out, count, (end + 1, right), place, (RUN, NONE))
        if level == 1:
            count = add_candidate(types, out, count, (start, anchor), place, (AROUND, NONE))
    else:
        before = count
        count = add_candidate(types, out, count, (left, start - 1), place, (BESIDE, NONE))
        if count > before and types[branch] == RELATIVE_CLAUSE:
            for child in nearest_children(words, branch)[:2]:
                if words.pronouns[child] != NONE and count < MAX_CANDIDATES:
                    count = add_candidate(
                        types, out, count, (left, start - 1), place, (ANTECEDENT, child)
                    )
                    out[count - 1, OTHER_FIRST] = words.lefts[child]
                    out[count - 1, OTHER_LAST] = words.rights[child]
        count = add_candidate(types, out, count, (left, anchor), place, (SHORTENED, NONE))
        if level == 1 and types[left] == FUNCTION:
            count = add_candidate(types, out, count, (left + 1, start - 1), place, (RUN, NONE))
    if level == 1:
        count = add_candidate(types, out, count, (anchor, anchor), place, (WORD, NONE))
        count = add_candidate(types, out, count, (left, right), place, (SUBTREE, NONE))
    return count


@compiled(nogil=True)
def add_candidate(
    types: Ints,
    out: Ints,
    count: int,
    span: tuple[int, int],
    place: tuple[int, int, int],
    how: tuple[int, int],
) -> int:
    """Append a span without the punctuation at its ends, and return the new count."""
    first, last = span
    while first < last and types[first] == PUNCTUATION:
        first += 1
    while first < last and types[last] == PUNCTUATION:
        last -= 1
    if first > last or types[first] == PUNCTUATION or count == MAX_CANDIDATES:
        return count
    out[count, FIRST], out[count, LAST] = first, last
    out[count, OTHER_FIRST] = out[count, OTHER_LAST] = NONE
    out[count, NODE], out[count, ANCHOR], out[count, LEVEL] = place
    out[count, KIND], out[count, CUT] = how
    return count + 1
