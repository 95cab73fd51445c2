"""Saying what a format cannot hold."""

import re
from collections.abc import Callable

from ...diagnostics import Diagnostics, quote
from ..tree import Node, Tree

_SPACE = re.compile(r"\s", re.ASCII)
_IN_NODE: dict[str, Callable[[Node], object]] = {
    "lemmas": lambda node: node.lemma,
    "morphology": lambda node: node.morph,
    "secondary edges": lambda node: node.secondary,
}


class Losses:
    """Each kind of loss is counted in trees, and reported once."""

    def __init__(self, format: str) -> None:
        self._format = format
        self._notes = Diagnostics(shown=1)
        self._ids: set[str] = set()

    def add(self, what: str, tree: Tree, detail: str = "") -> None:
        self._notes.add(f"Dropped, as {self._format} cannot hold it: {what}", tree.origin, detail)

    def changed(self, how: str, tree: Tree, detail: str = "") -> None:
        self._notes.add(f"Changed for {self._format}: {how}", tree.origin, detail)

    def drop(self, tree: Tree, *kinds: str) -> None:
        nodes = tree.root.walk()
        for kind in kinds:
            if kind == "attributes":
                self.drop_attributes(tree, tree, *nodes)
            elif kind in _IN_NODE:
                if any(map(_IN_NODE[kind], nodes)):
                    self.add(kind, tree)
            elif {"ids": tree.id, "header": tree.header}[kind]:
                self.add(kind, tree)

    def drop_attributes(self, tree: Tree, *owners: Tree | Node, but: tuple[str, ...] = ()) -> None:
        names = {name for owner in owners for name in owner.attributes or () if name not in but}
        if names:
            self.add("comments or other attributes", tree, ", ".join(sorted(names)))

    def unspaced(self, text: str, tree: Tree) -> str:
        if not _SPACE.search(text):
            return text
        self.changed("a space became _", tree, quote(text))
        return _SPACE.sub("_", text)

    def unique_id(self, wanted: str, prefix: str, tree: Tree) -> str:
        """The wanted id, or a running number if there is none or an earlier tree has it."""
        number = len(self._ids) + 1
        chosen = wanted
        while not chosen or chosen in self._ids:
            chosen, number = f"{prefix}{number}", 2 * number + 1
        if tree.id and chosen != wanted:
            self.changed("an id that is taken or not allowed was replaced", tree, quote(tree.id))
        self._ids.add(chosen)
        return chosen

    def report(self) -> None:
        self._notes.report()
