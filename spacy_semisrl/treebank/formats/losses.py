"""Reporting the information that is lost when trees are written in a format."""

from collections.abc import Callable

from ...util.diagnostics import Diagnostics, quote
from ..node import Node
from ..tree import Tree

_NODE_VALUES: dict[str, Callable[[Node], object]] = {
    "lemmas": lambda node: node.lemma,
    "morphology": lambda node: node.morph,
    "secondary edges": lambda node: node.secondary,
}


class Losses:
    """Collects what a writer drops or changes, and reports each kind once with its count."""

    def __init__(self, format: str) -> None:
        self._format = format
        self._diagnostics = Diagnostics(shown=1)
        self._ids: set[str] = set()

    def add_loss(self, what: str, tree: Tree, detail: str = "") -> None:
        """Record that something in a tree was dropped."""
        self._diagnostics.add(
            f"Dropped, as {self._format} cannot hold it: {what}", tree.origin, detail
        )

    def add_change(self, tree: Tree, how: str, detail: str = "") -> None:
        """Record that something in a tree was changed to fit the format."""
        self._diagnostics.add(f"Changed for {self._format}: {how}", tree.origin, detail)

    def add_dropped(self, tree: Tree, *kinds: str) -> None:
        """Record a loss for each of these kinds of information that the tree has."""
        nodes = tree.root.nodes()
        for kind in kinds:
            if kind == "attributes":
                self.add_dropped_attributes(tree, tree, *nodes)
            elif kind in _NODE_VALUES:
                if any(map(_NODE_VALUES[kind], nodes)):
                    self.add_loss(kind, tree)
            elif {"ids": tree.id, "header": tree.header}[kind]:
                self.add_loss(kind, tree)

    def add_dropped_attributes(
        self, tree: Tree, *owners: Tree | Node, keep: tuple[str, ...] = ()
    ) -> None:
        """Record a loss if the trees or nodes in `owners` have attributes not listed in `keep`."""
        names = {name for owner in owners for name in owner.attributes or () if name not in keep}
        if names:
            self.add_loss("comments or other attributes", tree, ", ".join(sorted(names)))

    def unique_id(self, preferred: str, prefix: str, tree: Tree) -> str:
        """Return the preferred id, or a generated one if it is empty or already used."""
        number = len(self._ids) + 1
        chosen = preferred
        while not chosen or chosen in self._ids:
            chosen, number = f"{prefix}{number}", 2 * number + 1
        if tree.id and chosen != preferred:
            self.add_change(tree, "an id that is taken or not allowed was replaced", quote(tree.id))
        self._ids.add(chosen)
        return chosen

    def report(self) -> None:
        """Log all that was recorded."""
        self._diagnostics.report()
