"""Constituent trees. No function here recurses, so deep trees cannot overflow the stack."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from operator import attrgetter
from typing import TYPE_CHECKING

from ..util.diagnostics import Diagnostics
from ..util.errors import SemisrlError

MAX_WORDS = 5_000
MAX_NODES = 50_000
MAX_DEPTH = 1_000

VIRTUAL_ROOT = "VROOT"
# The label "" is for a root over several parentless nodes, and for Penn's outer brackets.
ROOT_LABELS = frozenset(["", VIRTUAL_ROOT, "ROOT", "TOP", "top"])
EMPTY_TAG = "-NONE-"


class NoWordsLeftError(SemisrlError):
    """Raised where a change would leave a tree without words."""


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
        """List this node and all its descendants.

        Returns:
            The nodes in preorder: parents before children, and from left to right.
        """
        nodes, stack = [], [self]
        while stack:
            node = stack.pop()
            nodes.append(node)
            if node.children:
                stack += node.children[::-1]
        return nodes

    def nodes(self) -> list["Node"]:
        """List this node and all its descendants, which takes a third of the time of `walk`.

        Returns:
            The nodes level by level, so parents before children.
        """
        nodes = [self]
        for node in nodes:
            nodes += node.children
        return nodes

    def words(self) -> list["Node"]:
        """List the words that this node dominates.

        Returns:
            The word nodes in sentence order. For a word, that is the word itself.
        """
        words = [node for node in self.nodes() if node.word is not None]
        return sorted(words, key=attrgetter("position"))

    def phrases(self) -> list["Node"]:
        """List the phrases in this node's subtree, including the node itself.

        Returns:
            The phrases in postorder: children before parents, and from left to right.
        """
        phrases, stack = [], [self]
        while stack:
            node = stack.pop()
            if node.word is None:
                phrases.append(node)
                stack += node.children
        return phrases[::-1]

    def __repr__(self) -> str:
        below = repr(self.word) if self.is_word else " ".join(c.label for c in self.children)
        return f"<Node {self.label}{':' * bool(self.function)}{self.function} {below}>"

    def __str__(self) -> str:
        return str(Tree(self))

    def _repr_svg_(self) -> str:
        return Tree(self)._repr_svg_()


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
        """List the words of the sentence.

        Returns:
            The word nodes in sentence order.
        """
        return self.root.words()

    def phrases(self) -> list[Node]:
        """List the phrases of the tree, except a virtual root.

        Returns:
            The phrases in postorder: children before parents, and from left to right.
        """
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
        """Compute which words each node dominates.

        Args:
            include: A test for the words to consider. The others are skipped when words are
                numbered. By default all words are considered.

        Returns:
            A bit mask for each node, in which bit i is set if the node dominates word i.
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
        """Test whether the tree has crossing branches.

        Args:
            include: A test for the words to consider, for example to ignore punctuation. By default
                all words are considered.

        Returns:
            True if any phrase is discontinuous.
        """
        if include is None:
            positions = [node.position for node in self.root.walk() if node.word is not None]
            if positions == sorted(positions):
                return False
        return any(map(has_gap, self.spans(include).values()))

    def copy(self) -> "Tree":
        """Make a deep copy of the tree.

        Returns:
            A tree that shares no node with this one.
        """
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
        """Replace phrases by their children, in place. The root is never removed.

        Args:
            test: A function that returns True for each phrase to remove.
        """
        for phrase in self.root.phrases():
            phrase.children = [
                node
                for child in phrase.children
                for node in (child.children if child.children and test(child) else [child])
            ]
        self.tidy()

    def delete(self, test: Callable[[Node], bool]) -> None:
        """Remove words, or phrases with all that they hold, in place.

        Phrases that are left without words are removed too, and the words are numbered anew.

        Args:
            test: A function that returns True for each word or phrase to remove.

        Raises:
            SemisrlError: If no word would be left. In a transform, this drops the tree.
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
        from .formats.brackets import bracketed
        from .formats.losses import Losses

        positions = [node.position for node in self.root.walk() if node.word is not None]
        has_gaps = any(second != first + 1 for first, second in pairwise(positions))
        return bracketed(self, Losses("brackets"), positioned=has_gaps)

    def _repr_svg_(self) -> str:
        from .drawing import draw

        return draw(self)


def has_gap(span: int) -> bool:
    """Return whether the words in a bit mask are discontinuous."""
    # Adding the lowest bit to an unbroken run of bits clears them all.
    return bool((span + (span & -span)) & span)


def bounds(span: int) -> tuple[int, int]:
    """Return the start and the exclusive end of the words in a bit mask."""
    return (span & -span).bit_length() - 1, span.bit_length()


def check_size(nodes: int, words: int = 0, depth: int = 0) -> None:
    """Raise an error if a tree's number of nodes, words or levels is over its limit."""
    for count, limit, what in (
        (words, MAX_WORDS, "words"),
        (nodes, MAX_NODES, "nodes"),
        (depth, MAX_DEPTH, "levels"),
    ):
        if count > limit:
            raise SemisrlError(f"a tree may have at most {limit:,} {what}")


def leave_out(error: SemisrlError, skip_invalid: bool, diagnostics: Diagnostics) -> None:
    """List the error of an invalid tree, or without `skip_invalid` raise it and name the option."""
    if not skip_invalid:
        raise SemisrlError(f"{error}; --skip-invalid leaves out such trees") from None
    diagnostics.add("Invalid trees left out", str(error))


def _levels(root: Node) -> Iterator[list[Node]]:
    """Yield the nodes at each depth, starting with the root."""
    level = [root]
    while level:
        yield level
        level = [child for node in level for child in node.children]


def check_tree(tree: Tree, *, allow_deletions: bool = False) -> None:
    """Raise an error if a tree is malformed or over the size limits.

    `allow_deletions` accepts what deleting words leaves behind, and `close_gaps` mends: phrases
    without words below the root, and gaps in the positions.
    """
    seen: set[Node] = set()
    positions = []
    for depth, level in enumerate(_levels(tree.root)):
        for node in level:
            if node in seen:
                raise SemisrlError(f"a node {node.label} has two parents")
            seen.add(node)
            if node.word is None:
                if not (node.children or (allow_deletions and depth)):
                    raise SemisrlError(f"the phrase {node.label or '()'} has no words")
            elif node.children or not node.word:
                raise SemisrlError(f"the word {node.word!r} is empty or has children")
            else:
                positions.append(node.position)
            if not node.label and (depth or node.is_word):
                raise SemisrlError(f"{'a phrase' if node.word is None else node.word} has no label")
        if depth > MAX_DEPTH or len(seen) > MAX_WORDS:
            check_size(len(seen), len(positions), depth)
    if allow_deletions and len({p for p in positions if p >= 0}) == len(positions):
        return
    if sorted(positions) != list(range(len(positions))):
        raise SemisrlError("the positions of the words must count from 0, with each number once")
