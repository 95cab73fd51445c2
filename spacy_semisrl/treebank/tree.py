"""Constituent trees. No function here recurses, so deep trees cannot overflow the stack."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from operator import attrgetter

from ..errors import SemisrlError

MAX_WORDS = 5_000
MAX_NODES = 50_000
MAX_DEPTH = 1_000

VIRTUAL_ROOT = "VROOT"
# The label "" is for a root over several parentless nodes, and for Penn's outer brackets.
ROOT_LABELS = frozenset(["", VIRTUAL_ROOT, "ROOT", "TOP", "top"])
EMPTY_TAG = "-NONE-"


@dataclass(eq=False, slots=True, repr=False)
class Node:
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

    def words(self) -> list["Node"]:
        """List the words that this node dominates.

        Returns:
            The word nodes in sentence order. For a word, that is the word itself.
        """
        words = [node for node in self.walk() if node.word is not None]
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


@dataclass(eq=False, slots=True, repr=False)
class Tree:
    """The constituent tree of one sentence. Words have explicit positions, so branches may cross.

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
        words = sorted((node for node in nodes if node.is_word), key=attrgetter("position"))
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
        for node in reversed(self.root.walk()):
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

    def tidy(self) -> None:
        """Sort children by their first words, and drop secondary edges to removed nodes."""
        nodes = self.root.walk()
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


def _levels(root: Node) -> Iterator[list[Node]]:
    """Yield the nodes at each depth, starting with the root."""
    level = [root]
    while level:
        yield level
        level = [child for node in level for child in node.children]


def check_tree(tree: Tree) -> None:
    """Raise an error if a tree is malformed or over the size limits."""
    seen: set[Node] = set()
    positions = []
    for depth, level in enumerate(_levels(tree.root)):
        for node in level:
            if node in seen:
                raise SemisrlError(f"a node {node.label} has two parents")
            seen.add(node)
            if node.word is None:
                if not node.children:
                    raise SemisrlError(f"the phrase {node.label or '()'} has no words")
            elif node.children or not node.word:
                raise SemisrlError(f"the word {node.word!r} is empty or has children")
            else:
                positions.append(node.position)
            if not node.label and (depth or node.is_word):
                raise SemisrlError(f"{'a phrase' if node.word is None else node.word} has no label")
        if depth > MAX_DEPTH or len(seen) > MAX_WORDS:
            check_size(len(seen), len(positions), depth)
    if sorted(positions) != list(range(len(positions))):
        raise SemisrlError("the positions of the words must count from 0, with each number once")
