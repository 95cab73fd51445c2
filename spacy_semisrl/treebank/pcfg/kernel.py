"""Viterbi parsing over a trie of right-hand sides, compiled.

The chart is filled a row at a time, from the last word to the first, so all that starts further
right is known: a prefix of a rule is extended only by phrases that are really there, and to all
their ends at once. Prefixes live only as long as their row. Phrases are dropped where the tag
before or after them rules them out in every derivation, so no parse is lost.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

NONE = -1
_IMPOSSIBLE = -np.inf
_Ints = NDArray[np.int32]
_Scores = NDArray[np.float64]


class Tables(NamedTuple):
    """Symbols below `phrases` are phrases, and 0 starts. `…_starts` index the arrays after them."""

    phrases: int
    # The symbols of each tag
    tag_starts: _Ints
    # The state that a symbol leads to as a first child, or 0
    opening: _Ints
    # The edges from each state, by symbol: those on phrases come first
    edge_starts: _Ints
    tag_edge_starts: _Ints
    edge_symbols: _Ints
    edge_targets: _Ints
    # The rules whose right-hand side each state is
    ending_starts: _Ints
    ending_parents: _Ints
    ending_scores: _Scores
    ending_states: _Ints
    # The edge that leads to each state
    state_sources: _Ints
    state_symbols: _Ints
    # By tag, with a last row for the edge of the sentence
    may_precede: NDArray[np.bool_]
    may_follow: NDArray[np.bool_]
    may_precede_state: NDArray[np.bool_]


class _Chart(NamedTuple):
    """For a start and a phrase: its first and last end, and where its cells lie, less the end."""

    first: _Ints
    last: _Ints
    offsets: NDArray[np.int64]


@njit(cache=True, nogil=True)
def parse_all(
    tables: Tables, tags: _Ints, starts: _Ints
) -> tuple[_Scores, list[list[tuple[int, int]]]]:
    """Each sentence's log-probability, and its nodes in preorder: symbol, number of children."""
    longest = np.diff(starts).max()
    states = len(tables.state_sources)
    # Memory is taken only as these are written to.
    prefixes = np.empty(states * (longest + 1))
    scores, rules = np.empty(0), np.empty(0, np.int32)
    logprobs = np.full(len(starts) - 1, _IMPOSSIBLE)
    derivations = []
    for number in range(len(logprobs)):
        sentence = tags[starts[number] : starts[number + 1]]
        shape = len(sentence) + 1, tables.phrases
        chart = _Chart(
            np.zeros(shape, np.int32), np.zeros(shape, np.int32), np.empty(shape, np.int64)
        )
        used = 0
        slots = np.full(states, NONE, np.int32)
        for start in range(len(sentence) - 1, -1, -1):
            needed = used + tables.phrases * (len(sentence) - start)
            if needed > len(scores):
                scores, rules = _grown(scores, used, needed), _grown(rules, used, needed)
            used = _fill_row(tables, sentence, start, chart, scores, rules, used, prefixes, slots)
        if chart.last[0, 0] == len(sentence):
            logprobs[number] = scores[chart.offsets[0, 0] + len(sentence)]
        derivations.append(_derivation(tables, sentence, chart, scores, rules))
    return logprobs, derivations


@njit(cache=True, nogil=True)
def _grown(cells: NDArray[Any], used: int, needed: int) -> NDArray[Any]:
    grown = np.empty(needed + needed // 2, cells.dtype)
    grown[:used] = cells[:used]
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
    prefixes: _Scores,
    slots: _Ints,
) -> int:
    """Add the phrases that begin at `start`, and return how many cells are then in use."""
    length, phrases = len(tags), tables.phrases
    width = length - start
    before = tags[start - 1] if start else NONE
    may_start, may_open = tables.may_precede[before], tables.may_precede_state[before]
    edge_symbols, edge_targets = tables.edge_symbols, tables.edge_targets
    ending_starts, ending_parents = tables.ending_starts, tables.ending_parents
    ending_scores, opening = tables.ending_scores, tables.opening
    edge_starts, tag_edge_starts = tables.edge_starts, tables.tag_edge_starts
    firsts, lasts, offsets = chart

    # A state that ends in a phrase has a slot, with a score for each end. One that ends in a
    # word is reached in only one way, and goes straight into the next end's list.
    slot_states = np.empty(len(slots), np.int32)
    slot_count = 0
    here, here_scores = np.empty(len(slots), np.int32), np.empty(len(slots))
    ahead, ahead_scores = np.empty(len(slots), np.int32), np.empty(len(slots))
    ahead_count = 0
    for symbol in range(tables.tag_starts[tags[start]], tables.tag_starts[tags[start] + 1]):
        if opening[symbol] and may_open[opening[symbol]]:
            ahead[ahead_count], ahead_scores[ahead_count] = opening[symbol], 0.0
            ahead_count += 1
    best, best_rules = np.full(phrases, _IMPOSSIBLE), np.empty(phrases, np.int32)
    found, improved = np.empty(phrases, np.int32), np.empty(phrases, np.int32)
    is_waiting = np.zeros(phrases, np.bool_)

    for end in range(start + 1, length + 1):
        here, ahead, here_scores, ahead_scores = ahead, here, ahead_scores, here_scores
        count, ahead_count = ahead_count, 0
        for slot in range(slot_count):
            score = prefixes[slot * width + end - start - 1]
            here[count], here_scores[count] = slot_states[slot], score
            count += score > _IMPOSSIBLE

        # Complete the rules, and then the unary ones above them until none improves a phrase.
        after = tags[end] if end < length else NONE
        may_end = tables.may_follow[after]
        found_count = waiting = 0
        at = 0
        while at < count or waiting:
            if at < count:
                state, score = here[at], here_scores[at]
                at += 1
            else:
                waiting -= 1
                is_waiting[improved[waiting]] = False
                state, score = opening[improved[waiting]], best[improved[waiting]]
            for rule in range(ending_starts[state], ending_starts[state + 1]):
                parent = ending_parents[rule]
                total = score + ending_scores[rule]
                if total > best[parent] and may_end[parent] and may_start[parent]:
                    if best[parent] == _IMPOSSIBLE:
                        found[found_count] = parent
                        found_count += 1
                    best[parent], best_rules[parent] = total, rule
                    if not is_waiting[parent]:
                        is_waiting[parent], improved[waiting] = True, parent
                        waiting += 1

        for phrase in found[:found_count]:
            if not lasts[start, phrase]:
                firsts[start, phrase], offsets[start, phrase] = end, used - end
                scores[used : used + length + 1 - end] = _IMPOSSIBLE
                used += length + 1 - end
            lasts[start, phrase] = end
            cell = offsets[start, phrase] + end
            scores[cell], rules[cell] = best[phrase], best_rules[phrase]
            if opening[phrase]:
                here[count], here_scores[count] = opening[phrase], best[phrase]
                count += 1
            best[phrase] = _IMPOSSIBLE
        if end == length:
            break

        low, high = tables.tag_starts[after], tables.tag_starts[after + 1]
        for at in range(count):
            state, score = here[at], here_scores[at]
            for edge in range(tag_edge_starts[state], edge_starts[state + 1]):
                if edge_symbols[edge] >= high:
                    break
                if edge_symbols[edge] >= low and may_open[edge_targets[edge]]:
                    ahead[ahead_count], ahead_scores[ahead_count] = edge_targets[edge], score
                    ahead_count += 1
            for edge in range(edge_starts[state], tag_edge_starts[state]):
                phrase, target = edge_symbols[edge], edge_targets[edge]
                if not (lasts[end, phrase] and may_open[target]):
                    continue
                if slots[target] == NONE:
                    slots[target], slot_states[slot_count] = slot_count, target
                    slot_count += 1
                    prefixes[slot_count * width - length + end : slot_count * width] = _IMPOSSIBLE
                first = firsts[end, phrase]
                # Unsigned, so that the loop has no check for negative indices and is vectorised.
                into = np.uint64(slots[target] * width + first - start - 1)
                source = np.uint64(offsets[end, phrase] + first)
                for step in range(np.uint64(lasts[end, phrase] + 1 - first)):
                    total, held = score + scores[source + step], prefixes[into + step]
                    prefixes[into + step] = total if total > held else held
    slots[slot_states[:slot_count]] = NONE
    return used


@njit(cache=True, nogil=True)
def _derivation(
    tables: Tables, tags: _Ints, chart: _Chart, scores: _Scores, rules: _Ints
) -> list[tuple[int, int]]:
    """The chart holds only each phrase's rule, so the bounds of its children are found again."""
    nodes = [(0, 0)][:0]
    waiting = [(0, 0, len(tags))] if chart.last[0, 0] == len(tags) else [(0, 0, 0)][:0]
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
