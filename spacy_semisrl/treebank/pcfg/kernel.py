"""Viterbi chart parsing over a trie of the rules' right-hand sides, compiled with Numba.

A state is a node of the trie, that is, a prefix of a right-hand side. An item is a state with its
best log-probability over a span. A row of the chart holds all spans with the same start.

Rows are filled from the last word to the first, so every phrase that starts further right is
already known. An item is therefore extended only by phrases that are in the chart, for all their
end positions at once. Items are kept only while their row is filled. A phrase is skipped if no
derivation allows it next to the preceding or following tag, which never loses a parse.

The code uses loops instead of slices, since Numba takes seconds to compile each slice operation.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...util.compilation import compiled

NONE = -1
# Lookahead flags: given the next tag, a state may complete a rule, or read a tag or a phrase.
ENDS, TAKES_TAG, TAKES_PHRASE = np.uint8(1), np.uint8(2), np.uint8(4)
_IMPOSSIBLE, _FILTERED_OUT = -np.inf, np.inf
# An unsigned index is not checked for being negative, which lets loops be vectorised.
_unsigned = np.uint64
# Numba gives a literal 0 its own type, and would compile each function a second time for it.
_ZERO: Any = np.int64(0)
_Indices = NDArray[np.uint32]
_Flags = NDArray[np.uint8]
_Ints = NDArray[np.int32]
_Scores = NDArray[np.float64]


class Tables(NamedTuple):
    """A grammar as flat arrays.

    Symbol ids below `phrases` are phrases, and 0 is the start symbol. Each `*_starts` array holds
    offsets, as in a CSR matrix: the entries of i lie from `starts[i]` to `starts[i + 1]`.
    """

    phrases: int
    # The range of symbol ids of each tag
    tag_starts: _Ints
    # The state that a symbol leads to as a first child, or 0
    initial_states: _Indices
    # The trie's edges from each state, sorted by symbol, so that phrases come before tags
    edge_starts: _Ints
    tag_edge_starts: _Ints
    edge_symbols: _Indices
    edge_targets: _Indices
    # The rules that each state completes: left-hand side, log-probability and state
    ending_starts: _Ints
    ending_parents: _Indices
    ending_scores: _Scores
    ending_states: _Ints
    # The edge that leads to each state
    state_sources: _Ints
    state_symbols: _Ints
    # Filters, with a row for each neighbouring tag and a last row for the sentence boundary
    may_precede: NDArray[np.bool_]
    may_follow: NDArray[np.bool_]
    may_precede_state: NDArray[np.bool_]
    lookahead: _Flags


class _Chart(NamedTuple):
    """The index of the chart, by start position and phrase symbol.

    `first` and `last` are the phrase's lowest and highest end position, or 0 if it has none. Its
    score and rule for an end position are in the cell `offsets[start, phrase] + end`.
    """

    first: _Ints
    last: _Ints
    offsets: NDArray[np.int64]


class _Items(NamedTuple):
    """The items over one span, as parallel arrays of states and log-probabilities."""

    states: _Indices
    scores: _Scores


class _Work(NamedTuple):
    """Buffers that are allocated once and reused for every row of the chart."""

    prefixes: _Scores
    slots: _Ints
    slot_states: _Indices
    current: _Items
    upcoming: _Items
    chosen: _Indices
    best: _Scores
    best_rules: _Indices
    improved: _Indices
    is_on_agenda: NDArray[np.bool_]


@compiled(nogil=True)
def parse_all(
    tables: Tables, tags: _Ints, starts: _Ints, longest: int
) -> tuple[_Scores, list[list[tuple[int, int]]]]:
    """Parse a batch of sentences, given as concatenated tag ids and the offset of each sentence.

    Return each sentence's log-probability and best derivation. A derivation lists its nodes in
    preorder as (symbol, number of children), and is empty if there is no parse.
    """
    states, phrases = len(tables.state_sources) + 1, tables.phrases
    work = _Work(
        # This is large, but the system commits its memory only as it is written to.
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


@compiled(nogil=True)
def _grown(cells: NDArray[Any], used: int, needed: int) -> NDArray[Any]:
    """Return a larger array, with room for `needed` cells, that starts with the used ones."""
    grown = np.empty(needed + needed // 2, cells.dtype)
    for cell in range(used):
        grown[cell] = cells[cell]
    return grown


@compiled(nogil=True)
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
    """Add the phrases that begin at `start` to the chart, and return the number of cells in use.

    A state whose last symbol is a phrase gets a slot, which holds a score for each end position. A
    state whose last symbol is a tag can be reached in only one way, so it goes straight into the
    items of the next end position.
    """
    length, width = len(tags), len(tags) - start
    previous_tag = tags[start - 1] if start else NONE
    may_start, may_open = tables.may_precede[previous_tag], tables.may_precede_state[previous_tag]
    current = work.current
    upcoming = work.upcoming
    best = work.best
    initial_states = tables.initial_states
    slot_count = ahead_count = _ZERO
    for symbol in range(tables.tag_starts[tags[start]], tables.tag_starts[tags[start] + 1]):
        if initial_states[symbol]:
            ahead_count = _append(upcoming, ahead_count, initial_states[symbol], 0.0, np.True_)

    for end in range(start + 1, length + 1):
        next_tag = tags[end] if end < length else NONE
        may_end, lookahead = tables.may_follow[next_tag], tables.lookahead[next_tag]
        current, upcoming, count = upcoming, current, ahead_count
        count = _collect_items(work, slot_count, width, end - start - 1, lookahead, current, count)
        for phrase in range(tables.phrases):
            best[phrase] = _IMPOSSIBLE if may_start[phrase] & may_end[phrase] else _FILTERED_OUT
        _complete(
            tables, work, current, _select_items(current, count, lookahead, ENDS, work.chosen)
        )
        for phrase in range(tables.phrases):
            if not _IMPOSSIBLE < best[phrase] < _FILTERED_OUT:
                continue
            if not chart.last[start, phrase]:
                chart.first[start, phrase], chart.offsets[start, phrase] = end, used - end
                for cell in range(used, used + length + 1 - end):
                    scores[cell] = _IMPOSSIBLE
                used += length + 1 - end
            chart.last[start, phrase] = end
            cell = chart.offsets[start, phrase] + end
            scores[cell], rules[cell] = best[phrase], work.best_rules[phrase]
            count = _append(
                current, count, initial_states[phrase], best[phrase], initial_states[phrase] > 0
            )
        if end < length:
            chosen = _select_items(current, count, lookahead, TAKES_TAG, work.chosen)
            ahead_count = _scan_tag(tables, work, current, chosen, next_tag, upcoming)
            chosen = _select_items(current, count, lookahead, TAKES_PHRASE, work.chosen)
            slot_count = _extend_by_phrases(
                tables,
                work,
                current,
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


@compiled(nogil=True)
def _append(items: _Items, count: int, state: int, score: float, is_wanted: Any) -> int:
    """Append an item if `is_wanted`, and return the new number of items."""
    # Always write, since a branch here would be mispredicted half of the time.
    items.states[_unsigned(count)], items.scores[_unsigned(count)] = state, score
    return count + is_wanted


@compiled(nogil=True)
def _collect_items(
    work: _Work, slots: int, width: int, column: int, lookahead: _Flags, items: _Items, count: int
) -> int:
    """Append the slots' items that end in this column and can continue; return the new count."""
    for slot in range(slots):
        score = work.prefixes[_unsigned(slot * width + column)]
        state = work.slot_states[_unsigned(slot)]
        is_alive = (score > _IMPOSSIBLE) & (lookahead[state] > 0)
        count = _append(items, count, state, score, is_alive)
    return count


@compiled(nogil=True)
def _select_items(
    items: _Items, count: int, lookahead: _Flags, flag: np.uint8, chosen: _Indices
) -> int:
    """Write the indices of the items with a lookahead flag to `chosen`, and return their number."""
    chosen_count = 0
    for index in range(count):
        chosen[_unsigned(chosen_count)] = index
        chosen_count += lookahead[items.states[_unsigned(index)]] & flag > 0
    return chosen_count


@compiled(nogil=True)
def _complete(tables: Tables, work: _Work, items: _Items, chosen: int) -> None:
    """Complete the rules of the chosen items, then apply unary rules until no score improves."""
    best, improved, is_on_agenda = work.best, work.improved, work.is_on_agenda
    agenda_size = 0
    while chosen or agenda_size:
        if chosen:
            chosen -= 1
            index = work.chosen[_unsigned(chosen)]
            state, score = items.states[index], items.scores[index]
        else:
            agenda_size -= 1
            is_on_agenda[improved[agenda_size]] = False
            state, score = tables.initial_states[improved[agenda_size]], best[improved[agenda_size]]
        for rule in range(tables.ending_starts[state], tables.ending_starts[_unsigned(state + 1)]):
            parent = tables.ending_parents[_unsigned(rule)]
            total = score + tables.ending_scores[_unsigned(rule)]
            if total > best[parent]:
                best[parent], work.best_rules[parent] = total, rule
                if not is_on_agenda[parent]:
                    is_on_agenda[parent], improved[agenda_size] = True, parent
                    agenda_size += 1


@compiled(nogil=True)
def _scan_tag(
    tables: Tables, work: _Work, items: _Items, chosen: int, tag: int, upcoming: _Items
) -> int:
    """Extend the chosen items by the next tag, and return the number of new items."""
    low, high = tables.tag_starts[tag], tables.tag_starts[tag + 1]
    count = _ZERO
    for number in range(chosen):
        state, score = items.states[work.chosen[number]], items.scores[work.chosen[number]]
        for edge in range(tables.tag_edge_starts[state], tables.edge_starts[_unsigned(state + 1)]):
            symbol = tables.edge_symbols[_unsigned(edge)]
            target = tables.edge_targets[_unsigned(edge)]
            count = _append(upcoming, count, target, score, (symbol >= low) & (symbol < high))
    return count


@compiled(nogil=True)
def _extend_by_phrases(
    tables: Tables,
    work: _Work,
    items: _Items,
    chosen: int,
    chart: _Chart,
    scores: _Scores,
    may_open: NDArray[np.bool_],
    positions: tuple[int, int, int],
    slot_count: int,
) -> int:
    """Extend the chosen items by each phrase that starts at their end; return the slot count."""
    start, end, length = positions
    prefixes, slots, width = work.prefixes, work.slots, length - start
    firsts, lasts, offsets = chart.first[end], chart.last[end], chart.offsets[end]
    for number in range(chosen):
        state, score = items.states[work.chosen[number]], items.scores[work.chosen[number]]
        for edge in range(tables.edge_starts[state], tables.tag_edge_starts[state]):
            phrase = tables.edge_symbols[_unsigned(edge)]
            target = tables.edge_targets[_unsigned(edge)]
            if not (lasts[phrase] and may_open[target]):
                continue
            if slots[target] == NONE:
                slots[target], work.slot_states[slot_count] = slot_count, target
                slot_count += 1
                for cell in range(slot_count * width - length + end, slot_count * width):
                    prefixes[_unsigned(cell)] = _IMPOSSIBLE
            into, source = slots[target] * width - start - 1, offsets[phrase]
            for phrase_end in range(firsts[phrase], lasts[phrase] + 1):
                total = score + scores[_unsigned(source + phrase_end)]
                previous = prefixes[_unsigned(into + phrase_end)]
                prefixes[_unsigned(into + phrase_end)] = total if total > previous else previous
    return slot_count


@compiled(nogil=True)
def _derivation(
    tables: Tables, tags: _Ints, chart: _Chart, scores: _Scores, rules: _Ints
) -> list[tuple[int, int]]:
    """Return the nodes of the best derivation in preorder, as (symbol, number of children).

    The chart stores only each phrase's best rule, so the split points are computed again here.
    """
    nodes = []
    stack = [(0, 0, len(tags))]
    while stack:
        symbol, start, end = stack.pop()
        if symbol >= tables.phrases:
            nodes.append((symbol, 0))
            continue
        state = tables.ending_states[rules[chart.offsets[start, symbol] + end]]
        reversed_children: list[Any] = []
        while state:
            reversed_children.append(np.int64(tables.state_symbols[state]))
            state = tables.state_sources[state]
        nodes.append((symbol, len(reversed_children)))
        reached = np.full((len(reversed_children) + 1, end + 1), _IMPOSSIBLE)
        splits = np.zeros((len(reversed_children) + 1, end + 1), np.int64)
        reached[0, start] = 0.0
        for done, child in enumerate(reversed_children[::-1]):
            for split in range(start, end):
                if reached[done, split] == _IMPOSSIBLE:
                    continue
                if child >= tables.phrases:
                    if tables.tag_starts[tags[split]] <= child < tables.tag_starts[tags[split] + 1]:
                        reached[done + 1, split + 1] = reached[done, split]
                        splits[done + 1, split + 1] = split
                elif chart.last[split, child]:
                    for child_end in range(
                        chart.first[split, child], min(chart.last[split, child], end) + 1
                    ):
                        total = (
                            reached[done, split] + scores[chart.offsets[split, child] + child_end]
                        )
                        if total > reached[done + 1, child_end]:
                            reached[done + 1, child_end], splits[done + 1, child_end] = total, split
        for left, child in enumerate(reversed_children):
            split = splits[len(reversed_children) - left, end]
            stack.append((child, split, end))
            end = split
    return nodes
