"""What printing and drawing need of a node. They lie below Node, which prints and draws itself."""

from collections.abc import Sequence
from typing import Protocol


class NodeLike(Protocol):
    """The part of Node that is shown."""

    label: str
    function: str
    mark: str
    word: str | None
    position: int

    @property
    def children(self) -> Sequence["NodeLike"]: ...
    def walk(self) -> Sequence["NodeLike"]: ...
    def nodes(self) -> Sequence["NodeLike"]: ...
    def words(self) -> Sequence["NodeLike"]: ...
    def phrases(self) -> Sequence["NodeLike"]: ...
