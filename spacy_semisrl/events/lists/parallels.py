"""Finding the items of a list whose phrases run parallel to those of a frame.

An item is aligned with the one before it, phrase by phrase, by prepositions and kinds. Phrases that
are aligned form a column. What an item leaves out, it takes from the one before.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, pairwise, takewhile, zip_longest

from ...syntax.tree import DependencyTree
from .chunks import BARRIER, COMMA, CONJUNCTION, DATE, NAME, NOUN, NUMBER, Chunk

# One item of a list: its phrase in each column, in the order of the text
Item = dict[int, Chunk]

# How many phrases of two items are aligned, which keeps long sentences linear
_MAX_EARLIER, _MAX_LATER = 12, 8
# What a pair of phrases is worth if they have one head, are of one kind, or are a name and a noun
_SAME_HEAD, _SAME_KIND, _NAME_AND_NOUN = 3.0, 2.0, 1.0
_SAME_ENTITY, _NO_PREPOSITION = 0.25, -1.0
_MIN_COLUMNS = 2


def parallel_items(
    tree: DependencyTree,
    shared: Sequence[Chunk],
    stretch: Sequence[Chunk],
    target: int,
    fillers: Sequence[range],
) -> list[Item]:
    """Return the items of the list in some chunks, or only one if there is no list.

    Args:
        tree: Their tree.
        shared: Phrases before the stretch that an item may replace, such as the subject.
        stretch: Chunks with no barrier among them.
        target: The frame's word. What runs parallel to that is an event of another word.
        fillers: The tokens of its fillers. A phrase that has two, as "[5] [cows]", counts double.
    """
    columns = count()
    items: list[Item] = [{next(columns): phrase for phrase in shared}]
    closed = 1
    for separator, phrases in _segments(stretch):
        earlier = list(items[-1].items())[-_MAX_EARLIER:]
        # "seamen" is no second "on strike", but "the sale" is a second "the purchase".
        models = [
            replace(chunk, kind=BARRIER)
            if chunk.core <= target < chunk.stop and chunk.marker and not phrases[0].marker
            else chunk
            for _, chunk in earlier
        ]
        pairs = _aligned(tree, models, phrases[:_MAX_LATER]) if separator else []
        aligned = [chunk for one, other in pairs for chunk in (earlier[one][1], phrases[other])]
        is_double = any(c.kind == NUMBER and sum(map(c.overlaps, fillers)) > 1 for c in aligned)
        is_enough = len(pairs) >= _MIN_COLUMNS or is_double
        if not is_enough or any(chunk.core <= target < chunk.stop for chunk in aligned):
            items[-1] |= {next(columns): phrase for phrase in phrases}
            continue
        column_of = {later: earlier[at][0] for at, later in pairs}
        own = {column_of.get(at, next(columns)): phrase for at, phrase in enumerate(phrases)}
        item = _inherited(items[-1], list(column_of.values()), own) | own
        items.append(_in_order(item, list(items[-1]), list(own)))
        if separator == CONJUNCTION:
            closed = len(items)
    # After the last conjunction, commas set off asides: "5 tonnes of grain, 3 of them wheat".
    return items[:closed]


def _segments(stretch: Sequence[Chunk]) -> Iterator[tuple[str, list[Chunk]]]:
    """Yield the runs of phrases, each with the kind of separator before it, or "" for the first."""
    separator, phrases = "", list[Chunk]()
    for chunk, following in zip_longest(stretch, stretch[1:]):
        if chunk.is_phrase:
            phrases.append(chunk)
            continue
        is_after_name = separator == CONJUNCTION and [c.kind for c in phrases] == [NAME]
        if is_after_name and chunk.kind == COMMA and following and following.kind == NUMBER:
            continue  # This comma stands for the verb: "Chile bought 5 tonnes; Peru, 6."
        if phrases:
            yield separator, phrases
            separator, phrases = "", []
        separator = CONJUNCTION if CONJUNCTION in (separator, chunk.kind) else COMMA
    if phrases:
        yield separator, phrases


def _inherited(earlier: Item, aligned: list[int], own: Item) -> Item:
    """Return the phrases of an item that the next one leaves out, and still means.

    Those are the ones before its last aligned phrase, and the "of wheat" after "5 tonnes". An
    amount among them belongs to one event alone.
    """
    columns = list(earlier)
    first, stop = columns.index(aligned[0]), columns.index(aligned[-1]) + 1
    if not any(chunk.is_part for column, chunk in own.items() if column not in aligned):
        stop += len(list(takewhile(lambda column: earlier[column].is_part, columns[stop:])))
    return {
        column: earlier[column]
        for at, column in enumerate(columns[:stop])
        if at < first or earlier[column].kind != NUMBER
    }


def _in_order(item: Item, earlier: list[int], own: list[int]) -> Item:
    """Return an item with its columns as the earlier one has them, and its new ones in between."""
    rank: dict[int, tuple[int, int]] = {column: (at, 0) for at, column in enumerate(earlier)}
    for before, column in pairwise(own):
        rank.setdefault(column, (rank[before][0], rank[before][1] + 1))
    return dict(sorted(item.items(), key=lambda entry: rank[entry[0]]))


def _aligned(
    tree: DependencyTree, earlier: Sequence[Chunk], later: Sequence[Chunk]
) -> list[tuple[int, int]]:
    """Return the best pairs of indexes that keep their order, of which the first has `later[0]`.

    Of equal alignments it takes the one that lies nearest.
    """
    # For the phrases of `earlier` so far: the best score and pairs with each prefix of `later`
    nothing: tuple[float, list[tuple[int, int]]] = 0.0, []
    best = [nothing] * (len(later) + 1)
    for at, one in enumerate(earlier):
        row = [nothing]
        for other_at, other in enumerate(later):
            options = [row[-1], best[other_at + 1]]
            score, pairs = best[other_at]
            if (pairs or not other_at) and (worth := _worth(tree, one, other, not other_at)):
                options.insert(0, (score + worth, [*pairs, (at, other_at)]))
            row.append(max(options, key=lambda option: option[0]))
        best = row
    return best[-1][1]


def _worth(tree: DependencyTree, one: Chunk, other: Chunk, opens: bool) -> float:
    """Return how alike two phrases are, or 0 if they cannot be parallel.

    The phrase that `opens` an item may leave out its preposition.
    """
    fits = (
        one.marker == other.marker
        or (one.is_part and other.is_part)
        or one.kind == other.kind == DATE
    )
    if not fits and (other.marker or not opens):
        return 0
    head, other_head = one.stop - 1, other.stop - 1
    if tree.lemmas[head] == tree.lemmas[other_head]:
        return _SAME_HEAD
    if one.kind != other.kind and {one.kind, other.kind} != {NAME, NOUN}:
        return 0
    worth = _SAME_KIND if one.kind == other.kind else _NAME_AND_NOUN
    if tree.entities[head] == tree.entities[other_head]:
        worth += _SAME_ENTITY
    return worth if fits else worth + _NO_PREPOSITION
