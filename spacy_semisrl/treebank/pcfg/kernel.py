"""Viterbi parsing over a trie of right-hand sides, compiled.

The chart is filled a row at a time, from the last word to the first, so all that starts further
right is known: a prefix of a rule is extended only by phrases that are really there, and to all
their ends at once. Prefixes live only as long as their row. Phrases are dropped where the tag
before or after them rules them out in every derivation, so no parse is lost.

Loops stand in for slices throughout, as those take Numba seconds each to compile.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

NONE = -1
# What a state may do next, given the next tag
ENDS, TAKES_TAG, TAKES_PHRASE = np.uint8(1), np.uint8(2), np.uint8(4)
_IMPOSSIBLE, _BARRED = -np.inf, np.inf
# An unsigned index is not checked for being negative, which lets loops be vectorised.
_at = np.uint64
# A plain number is a type of its own to Numba, and has each function compiled once more for it.
_ZERO: Any = np.int64(0)
_Indices = NDArray[np.uint32]
_Flags = NDArray[np.uint8]
_Ints = NDArray[np.int32]
_Scores = NDArray[np.float64]


class Tables(NamedTuple):
    """Symbols below `phrases` are phrases, and 0 starts. `…_starts` index the arrays after them."""

    phrases: int
    # The symbols of each tag
    tag_starts: _Ints
    # The state that a symbol leads to as a first child, or 0
    opening: _Indices
    # The edges from each state, by symbol: those on phrases come first
    edge_starts: _Ints
    tag_edge_starts: _Ints
    edge_symbols: _Indices
    edge_targets: _Indices
    # The rules whose right-hand side each state is
    ending_starts: _Ints
    ending_parents: _Indices
    ending_scores: _Scores
    ending_states: _Ints
    # The edge that leads to each state
    state_sources: _Ints
    state_symbols: _Ints
    # By tag, with a last row for the edge of the sentence
    may_precede: NDArray[np.bool_]
    may_follow: NDArray[np.bool_]
    may_precede_state: NDArray[np.bool_]
    prospects: _Flags


class _Chart(NamedTuple):
    """For a start and a phrase: its first and last end, and where its cells lie, less the end."""

    first: _Ints
    last: _Ints
    offsets: NDArray[np.int64]


class _Items(NamedTuple):
    """The states that reach from the row's start to one end."""

    states: _Indices
    scores: _Scores


class _Work(NamedTuple):
    """What a row needs while it is filled."""

    prefixes: _Scores
    slots: _Ints
    slot_states: _Indices
    here: _Items
    ahead: _Items
    chosen: _Indices
    best: _Scores
    best_rules: _Indices
    improved: _Indices
    is_waiting: NDArray[np.bool_]


@njit(cache=True, nogil=True)
def parse_all(
    tables: Tables, tags: _Ints, starts: _Ints, longest: int
) -> tuple[_Scores, list[list[tuple[int, int]]]]:
    """Each sentence's log-probability, and its nodes in preorder: symbol, number of children."""
    states, phrases = len(tables.state_sources) + 1, tables.phrases
    work = _Work(
        # Memory is taken only as this is written to.
        np.empty(states * longest),
        np.full(states, NONE, np.int32),
        np.empty(states, np.uint32),
        _Items(np.empty(states, np.uint32), np.empty(states)),
        _Items(np.empty(states, np.uint32), np.empty(states)),
        np.empty(states, np.uint32),
        np.empty(phrases),
        np.empty(phrases, np.uint32),
        np.empty(phrases, np.uint32),
        np.zeros(phrases, np.bool_),
    )
    scores, rules = np.empty(0), np.empty(0, np.int32)
    logprobs = np.full(len(starts) - 1, _IMPOSSIBLE)
    derivations = []
    for number in range(len(logprobs)):
        sentence = tags[starts[number] : starts[number + 1]]
        shape = len(sentence) + 1, tables.phrases
        chart = _Chart(
            np.zeros(shape, np.int32), np.zeros(shape, np.int32), np.empty(shape, np.int64)
        )
        used = _ZERO
        for start in range(len(sentence) - 1, -1, -1):
            needed = used + tables.phrases * (len(sentence) - start)
            if needed > len(scores):
                scores, rules = _grown(scores, used, needed), _grown(rules, used, needed)
            used = _fill_row(tables, sentence, start, chart, scores, rules, used, work)
        if 0 < chart.last[0, 0] == len(sentence):
            logprobs[number] = scores[chart.offsets[0, 0] + len(sentence)]
            derivations.append(_derivation(tables, sentence, chart, scores, rules))
        else:
            derivations.append([(0, 0) for _ in range(0)])
    return logprobs, derivations


@njit(cache=True, nogil=True)
def _grown(cells: NDArray[Any], used: int, needed: int) -> NDArray[Any]:
    grown = np.empty(needed + needed // 2, cells.dtype)
    for cell in range(used):
        grown[cell] = cells[cell]
    return grown


@njit(cache=True, nogil=True)
def _fill_row(
    tables: Tables,
    tags: _Ints,
    start: int,
    chart: _Chart,
    scores: _Scores,
    rules: _Ints,
    used: int,
    work: _Work,
) -> int:
    """Add the phrases that begin at `start`, and return how many cells are then in use.

    A state that ends in a phrase has a slot, with a score for each end. One that ends in a word is
    reached in only one way, and goes straight into the list of the next end.
    """
    length, width = len(tags), len(tags) - start
    before = tags[start - 1] if start else NONE
    may_start, may_open = tables.may_precede[before], tables.may_precede_state[before]
    here, ahead, best, opening = work.here, work.ahead, work.best, tables.opening
    slot_count = ahead_count = _ZERO
    for symbol in range(tables.tag_starts[tags[start]], tables.tag_starts[tags[start] + 1]):
        if opening[symbol]:
            ahead_count = _append(ahead, ahead_count, opening[symbol], 0.0, np.True_)

    for end in range(start + 1, length + 1):
        after = tags[end] if end < length else NONE
        may_end, prospects = tables.may_follow[after], tables.prospects[after]
        here, ahead, count = ahead, here, ahead_count
        count = _gather(work, slot_count, width, end - start - 1, prospects, here, count)
        for phrase in range(tables.phrases):
            best[phrase] = _IMPOSSIBLE if may_start[phrase] & may_end[phrase] else _BARRED
        _complete(tables, work, here, _choose(here, count, prospects, ENDS, work.chosen))
        for phrase in range(tables.phrases):
            if not _IMPOSSIBLE < best[phrase] < _BARRED:
                continue
            if not chart.last[start, phrase]:
                chart.first[start, phrase], chart.offsets[start, phrase] = end, used - end
                for cell in range(used, used + length + 1 - end):
                    scores[cell] = _IMPOSSIBLE
                used += length + 1 - end
            chart.last[start, phrase] = end
            cell = chart.offsets[start, phrase] + end
            scores[cell], rules[cell] = best[phrase], work.best_rules[phrase]
            count = _append(here, count, opening[phrase], best[phrase], opening[phrase] > 0)
        if end < length:
            chosen = _choose(here, count, prospects, TAKES_TAG, work.chosen)
            ahead_count = _take_tag(tables, work, here, chosen, after, ahead)
            chosen = _choose(here, count, prospects, TAKES_PHRASE, work.chosen)
            slot_count = _take_phrases(
                tables,
                work,
                here,
                chosen,
                chart,
                scores,
                may_open,
                (start, end, length),
                slot_count,
            )
    for slot in range(slot_count):
        work.slots[work.slot_states[slot]] = NONE
    return used


@njit(cache=True, nogil=True)
def _append(items: _Items, count: int, state: int, score: float, is_wanted: Any) -> int:
    # Written in any case: a branch here would be mispredicted half of the time.
    items.states[_at(count)], items.scores[_at(count)] = state, score
    return count + is_wanted


@njit(cache=True, nogil=True)
def _gather(
    work: _Work, slots: int, width: int, column: int, prospects: _Flags, items: _Items, count: int
) -> int:
    """List the states of the slots that reach this column and can go on."""
    for slot in range(slots):
        score, state = work.prefixes[_at(slot * width + column)], work.slot_states[_at(slot)]
        is_alive = (score > _IMPOSSIBLE) & (prospects[state] > 0)
        count = _append(items, count, state, score, is_alive)
    return count


@njit(cache=True, nogil=True)
def _choose(
    items: _Items, count: int, prospects: _Flags, wanted: np.uint8, chosen: _Indices
) -> int:
    """List the places of the items that have this prospect."""
    found = 0
    for place in range(count):
        chosen[_at(found)] = place
        found += prospects[items.states[_at(place)]] & wanted > 0
    return found


@njit(cache=True, nogil=True)
def _complete(tables: Tables, work: _Work, items: _Items, chosen: int) -> None:
    """Finish the rules, and then the unary ones above them until none improves a phrase."""
    best, improved, is_waiting = work.best, work.improved, work.is_waiting
    waiting = 0
    while chosen or waiting:
        if chosen:
            chosen -= 1
            place = work.chosen[_at(chosen)]
            state, score = items.states[place], items.scores[place]
        else:
            waiting -= 1
            is_waiting[improved[waiting]] = False
            state, score = tables.opening[improved[waiting]], best[improved[waiting]]
        for rule in range(tables.ending_starts[state], tables.ending_starts[_at(state + 1)]):
            parent, total = (
                tables.ending_parents[_at(rule)],
                score + tables.ending_scores[_at(rule)],
            )
            if total > best[parent]:
                best[parent], work.best_rules[parent] = total, rule
                if not is_waiting[parent]:
                    is_waiting[parent], improved[waiting] = True, parent
                    waiting += 1


@njit(cache=True, nogil=True)
def _take_tag(
    tables: Tables, work: _Work, items: _Items, chosen: int, tag: int, ahead: _Items
) -> int:
    low, high = tables.tag_starts[tag], tables.tag_starts[tag + 1]
    count = _ZERO
    for number in range(chosen):
        state, score = items.states[work.chosen[number]], items.scores[work.chosen[number]]
        for edge in range(tables.tag_edge_starts[state], tables.edge_starts[_at(state + 1)]):
            symbol, target = tables.edge_symbols[_at(edge)], tables.edge_targets[_at(edge)]
            count = _append(ahead, count, target, score, (symbol >= low) & (symbol < high))
    return count


@njit(cache=True, nogil=True)
def _take_phrases(
    tables: Tables,
    work: _Work,
    items: _Items,
    chosen: int,
    chart: _Chart,
    scores: _Scores,
    may_open: NDArray[np.bool_],
    place: tuple[int, int, int],
    slot_count: int,
) -> int:
    """Extend the items by the phrases that start at their end, and return the number of slots."""
    start, end, length = place
    prefixes, slots, width = work.prefixes, work.slots, length - start
    firsts, lasts, offsets = chart.first[end], chart.last[end], chart.offsets[end]
    for number in range(chosen):
        state, score = items.states[work.chosen[number]], items.scores[work.chosen[number]]
        for edge in range(tables.edge_starts[state], tables.tag_edge_starts[state]):
            phrase, target = tables.edge_symbols[_at(edge)], tables.edge_targets[_at(edge)]
            if not (lasts[phrase] and may_open[target]):
                continue
            if slots[target] == NONE:
                slots[target], work.slot_states[slot_count] = slot_count, target
                slot_count += 1
                for cell in range(slot_count * width - length + end, slot_count * width):
                    prefixes[_at(cell)] = _IMPOSSIBLE
            into, source = slots[target] * width - start - 1, offsets[phrase]
            for to in range(firsts[phrase], lasts[phrase] + 1):
                total, held = score + scores[_at(source + to)], prefixes[_at(into + to)]
                prefixes[_at(into + to)] = total if total > held else held
    return slot_count


@njit(cache=True, nogil=True)
def _derivation(
    tables: Tables, tags: _Ints, chart: _Chart, scores: _Scores, rules: _Ints
) -> list[tuple[int, int]]:
    """The chart holds only each phrase's rule, so the bounds of its children are found again."""
    nodes = []
    waiting = [(0, 0, len(tags))]
    while waiting:
        symbol, start, end = waiting.pop()
        if symbol >= tables.phrases:
            nodes.append((symbol, 0))
            continue
        state = tables.ending_states[rules[chart.offsets[start, symbol] + end]]
        backwards: list[Any] = []
        while state:
            backwards.append(np.int64(tables.state_symbols[state]))
            state = tables.state_sources[state]
        nodes.append((symbol, len(backwards)))
        reached = np.full((len(backwards) + 1, end + 1), _IMPOSSIBLE)
        splits = np.zeros((len(backwards) + 1, end + 1), np.int64)
        reached[0, start] = 0.0
        for done, child in enumerate(backwards[::-1]):
            for split in range(start, end):
                if reached[done, split] == _IMPOSSIBLE:
                    continue
                if child >= tables.phrases:
                    if tables.tag_starts[tags[split]] <= child < tables.tag_starts[tags[split] + 1]:
                        reached[done + 1, split + 1] = reached[done, split]
                        splits[done + 1, split + 1] = split
                elif chart.last[split, child]:
                    for to in range(
                        chart.first[split, child], min(chart.last[split, child], end) + 1
                    ):
                        total = reached[done, split] + scores[chart.offsets[split, child] + to]
                        if total > reached[done + 1, to]:
                            reached[done + 1, to], splits[done + 1, to] = total, split
        for left, child in enumerate(backwards):
            split = splits[len(backwards) - left, end]
            waiting.append((child, split, end))
            end = split
    return nodes
