"""Constituent trees. No function here recurses, so deep trees cannot overflow the stack."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from operator import attrgetter

from ..util.errors import SemisrlError
from .drawing import draw
from .formats.bracketing import printed
from .node import Node

VIRTUAL_ROOT = "VROOT"
# The label "" is for a root over several parentless nodes, and for Penn's outer brackets.
ROOT_LABELS = frozenset(["", VIRTUAL_ROOT, "ROOT", "TOP", "top"])
EMPTY_TAG = "-NONE-"


class NoWordsLeftError(SemisrlError):
    """Raised where a change would leave a tree without words."""


@dataclass(eq=False, slots=True, repr=False)
class Tree:
    """The constituent tree of one sentence. Words have explicit positions, so branches may cross.

    It prints as brackets, in which the words are numbered if branches cross, and Jupyter draws it.

    Args:
        root: The top node. Over several parentless nodes, it has the label "".
        id: The sentence's id in its file, or "".
        attributes: Any other attributes of the sentence, such as comments.
        origin: The file and line where the tree starts, for messages.
        header: The name of the file's format and the text of the file's header, if it has one.
        notation: How a bracketed file joins functions to labels: "-" (NP-SBJ), ":" (NP:SBJ), or
            ":--" (a colon on every label, with -- for no function).
    """

    root: Node
    id: str = ""
    attributes: dict[str, str] = field(default_factory=dict)
    origin: str = ""
    header: tuple[str, str] | None = None
    notation: str = "-"

    def words(self) -> list[Node]:
        """Return the word nodes in sentence order."""
        return self.root.words()

    def phrases(self) -> list[Node]:
        """Return the phrases but a virtual root: children before parents, from left to right."""
        phrases = self.root.phrases()
        return phrases[:-1] if self.has_virtual_root else phrases

    @property
    def has_virtual_root(self) -> bool:
        """Whether the root is only a wrapper: unlabelled, or VROOT, ROOT, TOP or top."""
        return self.root.label in ROOT_LABELS and not self.root.is_word

    @property
    def parentless(self) -> list[Node]:
        """The children of an unlabelled root, or else the root alone."""
        return self.root.children if not (self.root.label or self.root.is_word) else [self.root]

    def spans(self, include: Callable[[Node], bool] | None = None) -> dict[Node, int]:
        """Return a bit mask for each node, in which bit i is set if the node dominates word i.

        With `include`, only the words that pass this test are numbered.
        """
        nodes = self.root.walk()
        words = sorted(
            (node for node in nodes if node.word is not None), key=attrgetter("position")
        )
        spans = dict.fromkeys(nodes, 0)
        for number, word in enumerate(filter(include, words)):
            spans[word] = 1 << number
        for node in reversed(nodes):
            for child in node.children:
                spans[node] |= spans[child]
        return spans

    def crosses(self, include: Callable[[Node], bool] | None = None) -> bool:
        """Return whether any phrase is discontinuous.

        With `include`, only the words that pass this test count, as to ignore punctuation.
        """
        if include is None:
            positions = [node.position for node in self.root.walk() if node.word is not None]
            if positions == sorted(positions):
                return False
        return any(map(has_gap, self.spans(include).values()))

    def copy(self) -> "Tree":
        """Return a copy that shares no node with this tree."""
        copies: dict[Node, Node] = {}
        for node in reversed(self.root.nodes()):
            copies[node] = Node(
                node.label,
                [copies[child] for child in node.children],
                node.function,
                node.word,
                node.position,
                node.lemma,
                node.morph,
                node.mark,
                node.secondary,
                node.attributes and dict(node.attributes),
            )
        for node_copy in copies.values():
            if node_copy.secondary:
                node_copy.secondary = tuple(
                    (f, copies[p]) for f, p in node_copy.secondary if p in copies
                )
        return replace(self, root=copies[self.root], attributes=dict(self.attributes))

    def dissolve(self, test: Callable[[Node], bool]) -> None:
        """Replace the phrases that pass a test by their children, in place. The root stays."""
        for phrase in self.root.phrases():
            phrase.children = [
                node
                for child in phrase.children
                for node in (child.children if child.children and test(child) else [child])
            ]
        self.tidy()

    def delete(self, test: Callable[[Node], bool]) -> None:
        """Remove the words and the phrases that pass a test, with all that they hold, in place.

        Phrases that are left without words are removed too, and the words are numbered anew. If no
        word would be left, a SemisrlError is raised, which in a transform drops the tree.
        """
        removed: set[Node] = set()
        for node in reversed(self.root.nodes()):
            if test(node) or (node.word is None and removed.issuperset(node.children)):
                removed.add(node)
        if self.root in removed:
            raise NoWordsLeftError("no word of the tree is left")
        if removed:
            for phrase in self.root.phrases():
                phrase.children = [child for child in phrase.children if child not in removed]
        for position, word in enumerate(self.words()):
            word.position = position
        self.tidy()

    def close_gaps(self) -> None:
        """Mend a tree from whose `children` words were taken, as `delete` would have left it."""
        self.delete(lambda node: False)

    def tidy(self) -> None:
        """Set each `parent`, sort children by first word, and drop secondary edges that dangle."""
        nodes = self.root.walk()
        self.root.parent = None
        for node in nodes:
            for child in node.children:
                child.parent = node
        positions = [node.position for node in nodes if not node.children]
        if positions == sorted(positions) and not any(map(attrgetter("secondary"), nodes)):
            return
        first_position: dict[Node, int] = {}
        for node in reversed(nodes):
            if node.children:
                node.children.sort(key=first_position.__getitem__)
                first_position[node] = first_position[node.children[0]]
            else:
                first_position[node] = node.position
        for node in nodes:
            if node.secondary:
                node.secondary = tuple(edge for edge in node.secondary if edge[1] in first_position)

    def __repr__(self) -> str:
        return f"<Tree {' '.join(str(word.word) for word in self.words())!r}>"

    def __str__(self) -> str:
        return printed(self.root, self.notation)

    def _repr_svg_(self) -> str:
        return draw(self.root)


def has_gap(span: int) -> bool:
    """Return whether the words in a bit mask are discontinuous."""
    # Adding the lowest bit to an unbroken run of bits clears them all.
    return bool((span + (span & -span)) & span)


def bounds(span: int) -> tuple[int, int]:
    """Return the start and the exclusive end of the words in a bit mask."""
    return (span & -span).bit_length() - 1, span.bit_length()
