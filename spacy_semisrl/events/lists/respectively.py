"""Lists whose items a word pairs off: "Chile and Peru bought 5 and 6 tonnes respectively"."""

from collections.abc import Iterator, Sequence

from ...data.frames import Role
from ...syntax.tree import DependencyTree
from .chunks import BARRIER, CONJUNCTION, NUMBER, Chunk, Chunker, filler_like, words_of

# A figure of fewer characters shares a multiplier with the next: "1.2 and 1.5 mln tonnes".
_LONG_FIGURE = 5


def respective_rows(
    tree: DependencyTree,
    chunker: Chunker,
    chunks: Sequence[Chunk],
    roles: Sequence[Role],
    fewest_lists: int,
) -> list[list[Role]]:
    """Return the roles of each event, or nothing if there are not `fewest_lists` of one length."""
    lists = [
        (items, [r for r in roles if any(chunk.overlaps(words_of(r)) for chunk in items)])
        for items in _lists(chunks)
    ]
    size = next((len(items) for items, fillers in reversed(lists) if fillers), 0)
    lists = [(items, fillers) for items, fillers in lists if len(items) == size]
    if len(lists) < fewest_lists:
        return []
    rows: list[list[Role]] = [[] for _ in range(size)]
    listed: set[int] = set()
    for items, fillers in lists:
        if fillers := [role for role in fillers if id(role) not in listed]:
            best = max(fillers, key=lambda role: role.score or 0)
            listed.update(map(id, fillers))
            has_marker = words_of(best).start < items[0].core
            for row, chunk in zip(rows, items, strict=True):
                own = range(chunk.start if has_marker else chunk.core, chunk.stop)
                shared = _shared_words(tree, chunker, chunk, items)
                row.append(filler_like(best, tree, [own, shared] if shared else [own]))
    return [[*row, *(role for role in roles if id(role) not in listed)] for row in rows]


def _lists(chunks: Sequence[Chunk]) -> Iterator[list[Chunk]]:
    """Yield the lists whose items are single phrases, such as "Chile, Peru and Cuba"."""
    items: list[Chunk] = []
    separator = ""
    for chunk in chunks:
        if chunk.kind == BARRIER:
            items = []
        elif not chunk.is_phrase:
            separator = CONJUNCTION if separator == CONJUNCTION else chunk.kind
        else:
            is_alike = (
                bool(items)
                and chunk.marker in ("", items[0].marker)
                and (chunk.kind == NUMBER) == (items[-1].kind == NUMBER)
            )
            if not (separator and is_alike):
                items = []
            items.append(chunk)
            if len(items) > 1 and separator == CONJUNCTION:
                yield items
                items = []
            separator = ""


def _shared_words(
    tree: DependencyTree, chunker: Chunker, chunk: Chunk, items: list[Chunk]
) -> range:
    """Return the words of the last item that another one means too: "tonnes" for "5"."""
    last, end = items[-1], chunk.stop - 1
    if chunk is last:
        return range(0)
    if chunk.kind == NUMBER and chunker.is_number(end):
        is_short = tree.forms[end][0].isdigit() and len(tree.forms[end]) < _LONG_FIGURE
        own = [
            word
            for word in range(last.core, last.stop)
            if chunker.is_number(word) and not (is_short and chunker.is_multiplier(word))
        ]
        return range(own[-1] + 1, last.stop) if own else range(0)
    is_modifier = tree.types[items[0].stop - 1] in ("compound", "attribute")
    if is_modifier and last.stop - last.core > 1 and tree.lemmas[end] != tree.lemmas[last.stop - 1]:
        return range(last.stop - 1, last.stop)  # "its discount and Lombard rates"
    return range(0)
