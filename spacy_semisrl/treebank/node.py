"""The nodes of constituent trees. No function here recurses, so depth cannot overflow the stack."""

from dataclasses import dataclass, field
from operator import attrgetter
from typing import TYPE_CHECKING

from .drawing import draw
from .formats.bracketing import printed


class _HasParent:
    """Holds `parent` apart from the fields of `Node`, or `dataclasses.asdict` would never end."""

    __slots__ = ("parent",)


@dataclass(eq=False, slots=True, repr=False, init=False)
class Node(_HasParent):
    """A node of a constituent tree: a phrase, or a word with its tag.

    Args:
        label: The category of a phrase, or the part-of-speech tag of a word.
        children: The children of a phrase, ordered by their first words.
        function: The grammatical function (edge label), or "".
        word: The text of a word, or None for a phrase.
        position: The index of a word in its sentence, from 0.
        lemma: The lemma, or "".
        morph: The morphological features, or "".
        mark: A suffix that is not part of the label, such as the index in NP-2 and NP=2 or the
            entity class in NX=ORG.
        secondary: The secondary edges, each a pair of a function and an additional parent.
        attributes: Any other attributes that the file gives the node.

    Attributes:
        parent: The phrase directly above the node, or None for a root. After changing `children`
            yourself, call `Tree.tidy` to bring it up to date.
    """

    label: str
    children: list["Node"] = field(default_factory=list)
    function: str = ""
    word: str | None = None
    position: int = -1
    lemma: str = ""
    morph: str = ""
    mark: str = ""
    secondary: tuple[tuple[str, "Node"], ...] = ()
    attributes: dict[str, str] | None = None
    if TYPE_CHECKING:
        parent: "Node | None" = None

    # Written out, since a `__post_init__` would be a second call for every node that is read.
    def __init__(
        self,
        label: str,
        children: list["Node"] | None = None,
        function: str = "",
        word: str | None = None,
        position: int = -1,
        lemma: str = "",
        morph: str = "",
        mark: str = "",
        secondary: tuple[tuple[str, "Node"], ...] = (),
        attributes: dict[str, str] | None = None,
    ) -> None:
        self.label = label
        self.children = [] if children is None else children
        self.function = function
        self.word = word
        self.position = position
        self.lemma = lemma
        self.morph = morph
        self.mark = mark
        self.secondary = secondary
        self.attributes = attributes
        self.parent = None
        if children:
            for child in children:
                child.parent = self

    @property
    def is_word(self) -> bool:
        """Whether this node is a word rather than a phrase."""
        return self.word is not None

    def walk(self) -> list["Node"]:
        """Return this node and its descendants: parents before children, from left to right."""
        nodes, stack = [], [self]
        while stack:
            node = stack.pop()
            nodes.append(node)
            if node.children:
                stack += node.children[::-1]
        return nodes

    def nodes(self) -> list["Node"]:
        """Return this node and its descendants level by level, in a third of the time of `walk`."""
        nodes = [self]
        for node in nodes:
            nodes += node.children
        return nodes

    def words(self) -> list["Node"]:
        """Return the words that this node dominates, in sentence order. A word gives itself."""
        words = [node for node in self.nodes() if node.word is not None]
        return sorted(words, key=attrgetter("position"))

    def phrases(self) -> list["Node"]:
        """Return the phrases from this node down: children before parents, from left to right."""
        phrases, stack = [], [self]
        while stack:
            node = stack.pop()
            if node.word is None:
                phrases.append(node)
                stack += node.children
        return phrases[::-1]

    def __repr__(self) -> str:
        below = repr(self.word) if self.is_word else " ".join(c.label for c in self.children)
        label = f"{self.label}:{self.function}" if self.function else self.label
        return f"<Node {label} {below}>"

    def __str__(self) -> str:
        return printed(self)

    def _repr_svg_(self) -> str:
        return draw(self)
