"""Reading and writing Penn brackets, and discbracket, which numbers the words: (VB 0=is)."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ...diagnostics import quote
from ...errors import SemisrlError, located
from ...files import read_lines
from ..tree import MAX_DEPTH, MAX_WORDS, Node, Tree, check_size
from . import labels
from .losses import Losses

COMMENT_PREFIXES = ("%%", "#", "*x*")

# Only ASCII whitespace separates tokens, since words in real treebanks contain thin spaces.
# STTS has the tag $(, which some files do not escape.
_LABEL = r"\$\((?:[-:][^\s()]*)?(?=\s)|[^\s()]+"
# A whole preterminal, such as (NN dog), is matched as one token.
_TOKEN = re.compile(rf"(\()\s*(?:({_LABEL})(?:\s++([^\s()]++)\s*+\))?)?|(\))|([^\s()]+)", re.ASCII)
_POSITIONED = re.compile(r"(\d{1,9})=(.+)", re.ASCII | re.DOTALL)


def read(path: Path, encoding: str, *, positioned: bool = False) -> Iterator[Tree]:
    """Yield the trees of a bracketed file. With `positioned`, the file is in discbracket."""
    nodes: list[Node] = []
    unclosed: list[Node] = []
    tree_origin = ""
    word_count = 0
    for origin, line in read_lines(path, encoding):
        if not unclosed and line.lstrip().startswith(COMMENT_PREFIXES):
            continue
        for token in _TOKEN.finditer(line):
            opening, label, word, closing, text = token.groups()
            if opening:
                node = Node(label or "", [], "", word)
                if unclosed:
                    _add_child(unclosed[-1], node, origin, tree_origin)
                else:
                    nodes, tree_origin, word_count = [], origin, 0
                nodes.append(node)
                if word:
                    word_count += 1
                else:
                    unclosed.append(node)
                if len(unclosed) > MAX_DEPTH or len(nodes) > MAX_WORDS:
                    with located(f"{tree_origin}: is a closing bracket missing? If not"):
                        check_size(len(nodes), word_count, len(unclosed) - 1)
            elif not unclosed:
                problem = (
                    "unmatched closing bracket" if closing else f"{quote(text)} is outside any tree"
                )
                raise SemisrlError(f"{origin}: {problem}")
            elif closing:
                unclosed.pop()
            else:
                _set_label_or_word(unclosed[-1], text, origin)
            if not unclosed:
                with located(tree_origin):
                    tree = _build_tree(nodes, tree_origin, positioned)
                yield tree
    if unclosed:
        raise SemisrlError(f"{tree_origin}: the tree that starts here lacks a closing bracket")


def _add_child(parent: Node, node: Node, origin: str, tree_origin: str) -> None:
    """Append a node to its parent, or raise if the brackets read so far cannot be a tree."""
    if parent.word is not None:
        raise SemisrlError(f"{origin}: the word {quote(parent.word)} has no tag of its own")
    if parent.children and not parent.children[-1].label and parent.children[-1].children:
        raise SemisrlError(
            f"{tree_origin}: the tree that starts here lacks a closing bracket or a label"
        )
    parent.children.append(node)


def _set_label_or_word(node: Node, text: str, origin: str) -> None:
    """Set a node's label, or else its word, from text on a later line than its opening bracket."""
    if node.children or node.is_word:
        raise SemisrlError(f"{origin}: the word {quote(text)} has no tag of its own")
    if node.label:
        node.word = text
    else:
        node.label = text


def _build_tree(nodes: list[Node], origin: str, positioned: bool) -> Tree:
    """Split the nodes' labels into their parts, number the words, and return the tree."""
    colons = [labels.has_colon(label) for label in {node.label for node in nodes} if label]
    by_colon = any(colons)
    position = 0
    for node in nodes:
        node.label, node.function, node.mark = labels.split_label(node.label, by_colon)
        if node.word is None:
            continue
        node.position = position
        position += 1
        if positioned:
            if not (match := _POSITIONED.fullmatch(node.word)):
                raise SemisrlError(f"{quote(node.word)} lacks its position, as in 0=word")
            node.position, node.word = int(match[1]), match[2]
        if "RB-" in node.word:
            node.word = labels.unescaped(node.word)
    notation = labels.ALWAYS_COLON if all(colons) else labels.COLON
    return Tree(nodes[0], origin=origin, notation=notation if by_colon else labels.HYPHEN)


def lines(trees: Iterable[Tree], losses: Losses, *, positioned: bool = False) -> Iterator[str]:
    """Yield one line for each tree, and record in `losses` what brackets cannot represent."""
    for tree in trees:
        losses.add_dropped(
            tree, "lemmas", "morphology", "secondary edges", "attributes", "ids", "header"
        )
        yield bracketed(tree, losses, positioned=positioned)


def bracketed(tree: Tree, losses: Losses, *, positioned: bool = False) -> str:
    """Format a tree as brackets on one line, in a notation that reads back to the same labels."""
    parts = {node: (node.label, node.function, node.mark) for node in tree.root.walk()}
    # TüBa-D/Z has the function "-", which cannot follow a hyphen unambiguously.
    is_plain = all(function != "-" for _, function, _ in parts.values())
    preferred = tree.notation if is_plain or tree.notation != labels.HYPHEN else labels.COLON
    notation = labels.notation_for(set(parts.values()), preferred)
    if notation != labels.HYPHEN and any(":" in function for _, function, _ in parts.values()):
        # Labels are split at their last colon, so one inside a function would be misread.
        losses.add_change("a colon in a function became _", tree)
        parts = {n: (label, f.replace(":", "_"), mark) for n, (label, f, mark) in parts.items()}
    pieces = []
    stack: list[Node | None] = [tree.root]
    while stack:
        node = stack.pop()
        if node is None:
            pieces.append(")")
            continue
        pieces.append(" (" + losses.replace_spaces(labels.join_label(parts[node], notation), tree))
        if node.word is None:
            stack += [None, *node.children[::-1]]
        else:
            word = losses.replace_spaces(labels.escaped(node.word), tree)
            pieces.append(f" {node.position}={word})" if positioned else f" {word})")
    return "".join(pieces)[1:]
