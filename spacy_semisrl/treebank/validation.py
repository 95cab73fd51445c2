"""What makes a tree valid, and the limits of its size."""

from ..util.diagnostics import Diagnostics
from ..util.errors import SemisrlError
from .node import Node
from .tree import Tree

MAX_WORDS = 5_000
MAX_NODES = 50_000
MAX_DEPTH = 1_000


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


def check_tree(tree: Tree, *, allow_deletions: bool = False) -> None:
    """Raise an error if a tree is malformed or over the size limits.

    `allow_deletions` accepts what deleting words leaves behind, and `close_gaps` mends: phrases
    without words below the root, and gaps in the positions.
    """
    seen: set[Node] = set()
    positions = []
    level, depth = [tree.root], 0
    while level:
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
        level = [child for node in level for child in node.children]
        depth += 1
    if allow_deletions and len({p for p in positions if p >= 0}) == len(positions):
        return
    if sorted(positions) != list(range(len(positions))):
        raise SemisrlError("the positions of the words must count from 0, with each number once")
