"""Giving each item of a list the roles that were found in any of them."""

from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import NamedTuple

from ...data.frames import Role
from ...syntax.tree import DependencyTree
from .chunks import NAMED_ENTITIES, NUMBER, Chunk, filler_like, words_of
from .parallels import Item


class _Slot(NamedTuple):
    """A filler, the number of the item that it was found in, and the columns that it has there."""

    role: Role
    item: int
    columns: list[int]


class Columns:
    """A frame's fillers, laid over the items of a list."""

    def __init__(self, tree: DependencyTree, items: Sequence[Item], roles: Iterable[Role]) -> None:
        self._tree, self._items = tree, items
        self._slots: list[_Slot] = []
        self._outside: list[Role] = []
        for role in roles:
            if slot := self._slot_of(role):
                self._slots.append(slot)
            else:
                self._outside.append(role)
        # Models are surest of the first item, which stands where they have seen their fillers.
        self._slots.sort(key=lambda slot: slot.item)
        self._filled = {column for slot in self._slots for column in slot.columns}

    def rows(self) -> list[list[Role]]:
        """Return the roles of each item, or nothing if the list is not one of events."""
        if not self._is_list_of_events():
            return []
        shared = [*self._outside, *(slot.role for slot in self._slots if self._trails(slot))]
        rows = []
        for number in range(len(self._items)):
            own = self._own_roles(number)
            filled = {role.name for role in own}
            rows.append([*own, *(role for role in shared if role.name not in filled)])
        return rows

    def _slot_of(self, role: Role) -> _Slot | None:
        """Return a filler's place. One that runs on into another item belongs to its head's."""
        words = words_of(role)
        head = words if role.head is None else range(role.head.i, role.head.i + 1)
        for part in head, words:
            for number, item in enumerate(self._items):
                if any(chunk.overlaps(part) for chunk in item.values()):
                    columns = [column for column, chunk in item.items() if chunk.overlaps(words)]
                    return _Slot(role, number, columns)
        return None

    def _is_list_of_events(self) -> bool:
        """Return whether the first two items differ in two roles, or in an amount and more.

        They do not if one filler has them both. Nor do they if they break down an amount before
        them, as in "5 tonnes, 2 from France and 3 from Spain".
        """
        first, second = self._items[:2]
        aligned = [column for column in first if second.get(column, first[column]) != first[column]]
        for slot in self._slots:
            chunks = (item[column] for item in (first, second) for column in aligned)
            if all(chunk.overlaps(words_of(slot.role)) for chunk in chunks):
                return False
        amounts = {column for column in self._filled & first.keys() if first[column].kind == NUMBER}
        if amounts.intersection(aligned):
            return True
        names = {slot.role.name for slot in self._slots if set(slot.columns).intersection(aligned)}
        return len(names) > 1 and not amounts.intersection(second)

    def _is_amount(self, slot: _Slot) -> bool:
        return any(self._items[slot.item][column].kind == NUMBER for column in slot.columns)

    def _trails(self, slot: _Slot) -> bool:
        """Return whether a filler follows the whole list: "5 of wheat and 6 of corn from Spain"."""
        *_, earlier, last = self._items
        trailing = set(takewhile(lambda column: column not in earlier, reversed(last)))
        is_after = slot.item == len(self._items) - 1 and trailing.issuperset(slot.columns)
        return is_after and not self._is_amount(slot) and not last[slot.columns[0]].is_part

    def _own_roles(self, number: int) -> list[Role]:
        """Return the fillers of an item. Those of one role all come from one item."""
        roles: list[Role] = []
        taken: set[int] = set()
        sources: dict[str, int] = {}
        for slot in self._slots:
            if sources.get(slot.role.name, slot.item) != slot.item:
                continue
            role = self._projected(slot, self._items[number])
            # An amount is given only once, so that the table's sums are right.
            is_repeated = role is slot.role and number != slot.item and self._is_amount(slot)
            if role and not is_repeated and taken.isdisjoint(words_of(role)):
                roles.append(role)
                taken.update(words_of(role))
                sources[role.name] = slot.item
        return roles

    def _projected(self, slot: _Slot, item: Item) -> Role | None:
        """Return the filler that an item has in a slot's columns, or None if it has none."""
        words, source = words_of(slot.role), self._items[slot.item]
        columns = [column for column in slot.columns if column in item]
        columns = [column for column in columns if item[column].start >= item[columns[0]].start]
        if not columns:
            return None
        first, last = item[columns[0]], item[columns[-1]]
        if all(item[column] is source[column] for column in columns):
            own = range(max(words.start, first.start), min(words.stop, last.stop))
            others = (chunk for other in self._items for chunk in other.values())
            runs_on = any(chunk.overlaps(words) and not chunk.overlaps(own) for chunk in others)
            return filler_like(slot.role, self._tree, [own]) if runs_on else slot.role
        start = self._start(words, source[columns[0]], first)
        stop = self._stop(words, source[columns[-1]], last)
        if stop == last.stop and last.kind != NUMBER:
            stop = self._end_of_noun(item, last)
        pieces = [range(start, stop)]
        if kept := [column for column in columns if item[column] is source[column]]:
            # "a stake in Bolt for $5 and in Corvane for $3"
            own_start = next(item[column].start for column in columns if column not in kept)
            pieces = [range(start, item[kept[-1]].stop), range(own_start, stop)]
        return filler_like(slot.role, self._tree, pieces) if all(pieces) else None

    def _start(self, words: range, model: Chunk, chunk: Chunk) -> int:
        """Return where a filler begins in a phrase, given where `words` begin in a parallel one."""
        if words.start < model.core:
            return chunk.start
        tree, start = self._tree, chunk.core
        left_out = set(map(self._class_of, range(model.core, words.start)))
        while start < chunk.stop - 1:
            # An adverb of the clause, as in "and then corn"
            is_loose = tree.pos[start] == "ADV" and tree.pos[tree.heads[start]] not in (
                "NUM",
                "ADJ",
            )
            if not is_loose and self._class_of(start) not in left_out:
                break
            start += 1
        return start

    def _stop(self, words: range, model: Chunk, chunk: Chunk) -> int:
        """Return where a filler ends in a phrase. "Corn" has none like that of "[U.S.] wheat"."""
        stop = chunk.stop
        if words.stop < model.stop:
            kept = self._class_of(words.stop - 1)
            stop -= self._class_of(stop - 1) == kept and stop - 1 > chunk.core and kept != "NUM"
            while stop > chunk.core and self._class_of(stop - 1) != kept:
                stop -= 1
        return stop if stop > chunk.core else chunk.start

    def _end_of_noun(self, item: Item, last: Chunk) -> int:
        """Return where a filler ends that may go on, as "cuts of meat" and "Cuba and Peru" do."""
        stop = last.stop
        for column, chunk in item.items():
            if column in self._filled or chunk.kind == NUMBER or chunk.start < stop:
                continue
            is_joined = chunk.start == stop + 1 and self._tree.pos[stop] == "CCONJ"
            is_conjunct = is_joined and not chunk.marker and chunk.kind == last.kind
            if not is_conjunct and not (chunk.start == stop and chunk.is_part):
                break
            stop = chunk.stop
        return stop

    def _class_of(self, word: int) -> str:
        tree = self._tree
        return "name" if tree.entities[word] in NAMED_ENTITIES else tree.pos[word]
