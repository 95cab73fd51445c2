"""Splitting a frame whose target names several events.

This is a step after any role model. It takes the fillers that were found, whatever their extent and
their number.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import dropwhile, takewhile

from ...data.frames import Frame, Role
from ...syntax.clauses import verb_chain
from ...syntax.examples import target_of
from ...syntax.tree import DependencyTree
from .chunks import BARRIER, COMMA, CONJUNCTION, NUMBER, Chunk, Chunker, words_of
from .columns import Columns
from .parallels import parallel_items
from .respectively import respective_rows

# How many tokens on each side of its target a list may reach, which keeps long sentences linear
_MAX_REACH = 300


def with_lists_split(
    tree: DependencyTree, frames: Sequence[Frame], given: Iterable[Frame] = ()
) -> list[Frame]:
    """Return a tree's frames with one for each event. Roles that were `given` stay as they are."""
    annotated = {_place(frame) for frame in given if not frame.awaits_roles}
    splitter, done = _Splitter(tree, frames), set[tuple[str, int]]()
    split: list[Frame] = []
    for frame in frames:
        if not frame.roles or _place(frame) in annotated:
            split.append(frame)
        # Of several frames that were given on one target, each has found the same list.
        elif _place(frame) not in done:
            split += (events := splitter.events(frame))
            if len(events) > 1:
                done.add(_place(frame))
    return split


def with_shared_units(frames: Sequence[Frame]) -> list[Frame]:
    """Give a bare figure the unit of the event before it: "5 tonnes of wheat and 6 of corn"."""
    shared = list(frames[:1])
    for frame in frames[1:]:
        if _place(frame) == _place(shared[-1]):
            units = {role.name: role.unit for role in shared[-1].roles}
            roles = (
                replace(role, unit=units.get(role.name)) if _is_bare_figure(role) else role
                for role in frame.roles
            )
            frame = replace(frame, roles=tuple(roles))
        shared.append(frame)
    return shared


def _is_bare_figure(role: Role) -> bool:
    is_number = isinstance(role.value, int | float | tuple)
    return is_number and role.unit is None and role.spans[-1][-1].pos_ == "NUM"


def _place(frame: Frame) -> tuple[str, int]:
    return frame.name, frame.targets[0].start


class _Splitter:
    """Splits the frames of one tree."""

    def __init__(self, tree: DependencyTree, frames: Iterable[Frame]) -> None:
        self._tree = tree
        self._places = set(map(_place, frames))
        self._words = tree.scheme.event_words(tree.doc.lang_)
        self._chunker = Chunker(tree, self._words.lists)
        # The frames of a sentence follow each other, and share its chunks.
        self._chunked: tuple[range, list[Chunk]] = range(0), []

    def events(self, frame: Frame) -> list[Frame]:
        """Return a frame for each event, or else the frame alone, with its ranges whole."""
        tree, lists = self._tree, self._words.lists
        head = tree.top(target_of(tree, frame))
        sentence = tree.doc[head].sent
        near = range(max(sentence.start, head - _MAX_REACH), min(sentence.end, head + _MAX_REACH))
        forms, pos = tree.forms[near.start : near.stop], tree.pos[near.start : near.stop]
        if "CCONJ" not in pos and "NUM" not in pos and ";" not in forms:
            return [frame]
        if self._chunked[0] != near:
            self._chunked = near, self._chunker.chunks(near)
        chunks = self._chunked[1]
        roles = self._with_whole_ranges(chunks, frame.roles)
        rows: list[list[Role]] = []
        if not lists.respectively.isdisjoint(forms):
            rows = respective_rows(tree, self._chunker, chunks, roles, 2)
        rows = rows or self._parallel_rows(frame.name, head, chunks, roles)
        if not rows and self._is_distributed(near, chunks, roles):
            rows = respective_rows(tree, self._chunker, chunks, roles, 1)
        if not rows:
            return [frame if roles is frame.roles else replace(frame, roles=roles)]
        in_order = (sorted(row, key=lambda role: words_of(role).start) for row in rows)
        return [replace(frame, roles=tuple(row)) for row in in_order]

    def _with_whole_ranges(self, chunks: list[Chunk], roles: tuple[Role, ...]) -> tuple[Role, ...]:
        """Give a role all of a range of which it has a part, unless another role has a part too."""
        for chunk in (chunk for chunk in chunks if chunk.is_range):
            inside = [role for role in roles if chunk.overlaps(words_of(role))]
            are_heads = all(len(words_of(role)) == 1 for role in roles)
            if are_heads or len({role.name for role in inside}) != 1 or len(inside[0].spans) > 1:
                continue
            start = min(chunk.core, *(words_of(role).start for role in inside))
            stop = max(chunk.stop, *(words_of(role).stop for role in inside))
            whole = replace(inside[0], spans=(self._tree.doc[start:stop],))
            roles = tuple(whole if r is inside[0] else r for r in roles if r not in inside[1:])
        return roles

    def _is_distributed(self, near: range, chunks: list[Chunk], roles: Sequence[Role]) -> bool:
        """Return whether an amount holds for each item of a list: "each bought 5 tonnes"."""
        tree, listed = self._tree, self._words.lists.distributives
        return any(
            tree.forms[word] in listed and tree.types[word] != "function" for word in near
        ) and any(c.kind == NUMBER and c.overlaps(words_of(r)) for c in chunks for r in roles)

    def _parallel_rows(
        self, name: str, head: int, chunks: list[Chunk], roles: Sequence[Role]
    ) -> list[list[Role]]:
        """Return the roles of each item of a list after the target, or else of one before it."""
        at = bisect_right(chunks, head, key=lambda chunk: chunk.start) - 1
        after = self._without_next_clause(head, self._stretch(head, _without_asides(chunks[at:])))
        for number, chunk in enumerate(after[1:], 1):
            # The next target of the same frame has the rest of the list.
            if any((name, word) in self._places for word in range(chunk.start, chunk.stop)):
                after = after[: _last_separator(after[:number]) or 0]
                break
        if self._tree.types[self._chunked[0][-1]] != "punctuation":
            # A headline has no full stop, and commas for its conjunctions.
            after = [replace(c, kind=CONJUNCTION) if c.kind == COMMA else c for c in after]
        before = self._stretch(head, reversed(chunks[:at]))[::-1]
        for stretch, outside in (after, chunks[:at]), (before, []):
            if any(chunk.kind == CONJUNCTION for chunk in stretch):
                fillers = list(map(words_of, roles))
                shared = [c for c in outside if c.is_phrase and any(map(c.overlaps, fillers))]
                items = parallel_items(self._tree, shared, stretch, head, fillers)
                if len(items) > 1 and (rows := Columns(self._tree, items, roles).rows()):
                    return rows
        return []

    def _stretch(self, head: int, chunks: Iterable[Chunk]) -> list[Chunk]:
        """Return the chunks up to the first barrier that is no part of the target's own verb."""
        tree, chain = self._tree, verb_chain(self._tree, head)

        def is_own(chunk: Chunk) -> bool:
            word = chunk.start
            is_minor = tree.heads[word] == head and tree.pos[word] in ("AUX", "PART", "ADP")
            return chunk.kind == BARRIER and (is_minor or word in chain)

        rest: Iterator[Chunk] = dropwhile(is_own, chunks)
        return list(takewhile(lambda chunk: chunk.kind != BARRIER, rest))

    def _without_next_clause(self, head: int, stretch: list[Chunk]) -> list[Chunk]:
        """Return a stretch without its last phrases, if they are the subject of the next verb."""
        tree = self._tree
        cut = _last_separator(stretch)
        if cut is None or cut == len(stretch) - 1 or (verb := stretch[-1].stop) == len(tree):
            return stretch
        if not tree.has_feature(verb, "VerbForm=Fin"):
            return stretch
        main = tree.heads[verb] if tree.types[verb] == "auxiliary" else verb
        subjects = (c for c in tree.children[main] if tree.types[c] == "subject")
        # In "the sale of wheat and corn failed", the whole list is in the subject.
        return stretch if any(subject <= head for subject in subjects) else stretch[:cut]


def _last_separator(stretch: Sequence[Chunk]) -> int | None:
    return max((at for at, chunk in enumerate(stretch) if not chunk.is_phrase), default=None)


def _without_asides(chunks: list[Chunk]) -> Iterator[Chunk]:
    """Yield chunks without a clause between commas that a conjunction follows: ", he said, and"."""
    commas = [at for at, chunk in enumerate(chunks) if chunk.kind in (COMMA, CONJUNCTION)]
    done = 0
    for first, second, third in zip(commas, commas[1:], commas[2:], strict=False):
        kinds = [chunks[at].kind for at in (first, second, third)]
        is_aside = kinds == [COMMA, COMMA, CONJUNCTION] and third == second + 1
        if is_aside and any(chunk.kind == BARRIER for chunk in chunks[first:second]):
            yield from chunks[done:first]
            done = second
    yield from chunks[done:]
