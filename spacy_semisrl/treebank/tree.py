"""The one tree type. Nothing here recurses, so depth costs no stack."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from operator import attrgetter

from ..errors import SemisrlError

MAX_WORDS = 5_000
MAX_NODES = 50_000
MAX_DEPTH = 1_000

VIRTUAL_ROOT = "VROOT"
# A root with no label stands for several parentless nodes, or for Penn's wrapper.
ROOT_LABELS = frozenset(["", VIRTUAL_ROOT, "ROOT", "TOP", "top"])
EMPTY_TAG = "-NONE-"


@dataclass(eq=False, slots=True, repr=False)
class Node:
    """A phrase with its category and children, or a word with its tag and its position.

    `mark` is what follows a label without being part of it, as in NP-2, NP=2 and NX=ORG.
    `secondary` has a function and a further parent for each secondary edge.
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
        return self.word is not None

    def walk(self) -> list["Node"]:
        """This node and all below it, parents before children and from left to right."""
        nodes, waiting = [], [self]
        while waiting:
            node = waiting.pop()
            nodes.append(node)
            if node.children:
                waiting += node.children[::-1]
        return nodes

    def words(self) -> list["Node"]:
        """The words below this node, in the order of the sentence."""
        words = [node for node in self.walk() if node.word is not None]
        return sorted(words, key=attrgetter("position"))

    def phrases(self) -> list["Node"]:
        """This node and the phrases below it, children before parents and from left to right."""
        phrases, waiting = [], [self]
        while waiting:
            node = waiting.pop()
            if node.word is None:
                phrases.append(node)
                waiting += node.children
        return phrases[::-1]

    def __repr__(self) -> str:
        below = repr(self.word) if self.is_word else " ".join(c.label for c in self.children)
        return f"<Node {self.label}{':' * bool(self.function)}{self.function} {below}>"


@dataclass(eq=False, slots=True, repr=False)
class Tree:
    """A sentence. Its words are ordered by their positions, so branches may cross.

    `origin` is its file and line. `header` is what stood before the trees of that file, after the
    name of its format, and `notation` is how its brackets joined functions to labels.
    """

    root: Node
    id: str = ""
    attributes: dict[str, str] = field(default_factory=dict)
    origin: str = ""
    header: tuple[str, str] | None = None
    notation: str = "-"

    def words(self) -> list[Node]:
        return self.root.words()

    def phrases(self) -> list[Node]:
        """All but a virtual root, children before parents."""
        phrases = self.root.phrases()
        return phrases[:-1] if self.has_virtual_root else phrases

    @property
    def has_virtual_root(self) -> bool:
        return self.root.label in ROOT_LABELS and not self.root.is_word

    @property
    def parentless(self) -> list[Node]:
        """The top nodes, for a format that needs no single root."""
        return self.root.children if not (self.root.label or self.root.is_word) else [self.root]

    def spans(self, counts: Callable[[Node], bool] | None = None) -> dict[Node, int]:
        """For each node, a bit for each word below it. Words that do not count take no bit."""
        nodes = self.root.walk()
        words = sorted((node for node in nodes if node.is_word), key=attrgetter("position"))
        spans = dict.fromkeys(nodes, 0)
        for number, word in enumerate(filter(counts, words)):
            spans[word] = 1 << number
        for node in reversed(nodes):
            for child in node.children:
                spans[node] |= spans[child]
        return spans

    def crosses(self, counts: Callable[[Node], bool] | None = None) -> bool:
        """Whether any phrase has a gap, among the words that count."""
        if counts is None:
            positions = [node.position for node in self.root.walk() if node.word is not None]
            if positions == sorted(positions):
                return False
        return any(map(has_gap, self.spans(counts).values()))

    def copy(self) -> "Tree":
        twins: dict[Node, Node] = {}
        for node in reversed(self.root.walk()):
            twins[node] = Node(
                node.label,
                [twins[child] for child in node.children],
                node.function,
                node.word,
                node.position,
                node.lemma,
                node.morph,
                node.mark,
                node.secondary,
                node.attributes and dict(node.attributes),
            )
        for twin in twins.values():
            if twin.secondary:
                twin.secondary = tuple((f, twins[p]) for f, p in twin.secondary if p in twins)
        return replace(self, root=twins[self.root], attributes=dict(self.attributes))

    def dissolve(self, goes: Callable[[Node], bool]) -> None:
        """Put their children in the place of these phrases. The root stays."""
        for phrase in self.root.phrases():
            phrase.children = [
                node
                for child in phrase.children
                for node in (child.children if child.children and goes(child) else [child])
            ]
        self.tidy()

    def tidy(self) -> None:
        """Order children by their first words, and drop secondary edges to nodes that are gone."""
        nodes = self.root.walk()
        positions = [node.position for node in nodes if not node.children]
        if positions == sorted(positions) and not any(map(attrgetter("secondary"), nodes)):
            return
        first: dict[Node, int] = {}
        for node in reversed(nodes):
            if node.children:
                node.children.sort(key=first.__getitem__)
                first[node] = first[node.children[0]]
            else:
                first[node] = node.position
        for node in nodes:
            if node.secondary:
                node.secondary = tuple(edge for edge in node.secondary if edge[1] in first)

    def __repr__(self) -> str:
        return f"<Tree {' '.join(str(word.word) for word in self.words())!r}>"


def has_gap(span: int) -> bool:
    # Adding the lowest bit to an unbroken run of bits clears them all.
    return bool((span + (span & -span)) & span)


def bounds(span: int) -> tuple[int, int]:
    """The first word of a span, and the one after its last."""
    return (span & -span).bit_length() - 1, span.bit_length()


def check_size(nodes: int, words: int = 0, depth: int = 0) -> None:
    for count, limit, what in (
        (words, MAX_WORDS, "words"),
        (nodes, MAX_NODES, "nodes"),
        (depth, MAX_DEPTH, "levels"),
    ):
        if count > limit:
            raise SemisrlError(f"a tree may have at most {limit:,} {what}")


def _levels(root: Node) -> Iterator[list[Node]]:
    level = [root]
    while level:
        yield level
        level = [child for node in level for child in node.children]


def check_tree(tree: Tree) -> None:
    """Refuse what is no tree, or is past the limits."""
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
                raise SemisrlError(f"the word {node.word!r} is empty or has nodes below it")
            else:
                positions.append(node.position)
            if not node.label and (depth or node.is_word):
                raise SemisrlError(f"{'a phrase' if node.word is None else node.word} has no label")
        if depth > MAX_DEPTH or len(seen) > MAX_WORDS:
            check_size(len(seen), len(positions), depth)
    if sorted(positions) != list(range(len(positions))):
        raise SemisrlError("the positions of the words must count from 0, with each number once")
