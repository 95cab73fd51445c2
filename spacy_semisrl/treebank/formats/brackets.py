"""Penn brackets, and discbracket, whose words carry their positions: (VB 0=is)."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ...diagnostics import quote
from ...errors import SemisrlError, located
from ...files import read_lines
from ..tree import MAX_DEPTH, MAX_WORDS, Node, Tree, check_size
from . import labels
from .losses import Losses

COMMENT = ("%%", "#", "*x*")

# Only ASCII spaces separate: real words hold thin ones. STTS has a tag $( that files leave bare.
_LABEL = r"\$\((?:[-:][^\s()]*)?(?=\s)|[^\s()]+"
# A word is one token with its tag and both brackets.
_TOKEN = re.compile(rf"(\()\s*(?:({_LABEL})(?:\s++([^\s()]++)\s*+\))?)?|(\))|([^\s()]+)", re.ASCII)
_POSITIONED = re.compile(r"(\d{1,9})=(.+)", re.ASCII | re.DOTALL)


def read(path: Path, encoding: str, *, positioned: bool = False) -> Iterator[Tree]:
    nodes: list[Node] = []
    unclosed: list[Node] = []
    start = ""
    words = 0
    for place, line in read_lines(path, encoding):
        if not unclosed and line.lstrip().startswith(COMMENT):
            continue
        for token in _TOKEN.finditer(line):
            opening, label, word, closing, text = token.groups()
            if opening:
                node = Node(label or "", [], "", word)
                if unclosed:
                    _add(unclosed[-1], node, place, start)
                else:
                    nodes, start, words = [], place, 0
                nodes.append(node)
                if word:
                    words += 1
                else:
                    unclosed.append(node)
                if len(unclosed) > MAX_DEPTH or len(nodes) > MAX_WORDS:
                    with located(f"{start}: is a closing bracket missing? If not"):
                        check_size(len(nodes), words, len(unclosed) - 1)
            elif not unclosed:
                what = "a closing bracket too many" if closing else f"{quote(text)} is in no tree"
                raise SemisrlError(f"{place}: {what}")
            elif closing:
                unclosed.pop()
            else:
                _continue(unclosed[-1], text, place)
            if not unclosed:
                with located(start):
                    tree = _finished(nodes, start, positioned)
                yield tree
    if unclosed:
        raise SemisrlError(f"{start}: the tree that starts here lacks a closing bracket")


def _add(parent: Node, node: Node, place: str, start: str) -> None:
    if parent.word is not None:
        raise SemisrlError(f"{place}: the word {quote(parent.word)} has no tag of its own")
    if parent.children and not parent.children[-1].label and parent.children[-1].children:
        raise SemisrlError(f"{start}: the tree that starts here lacks a closing bracket or a label")
    parent.children.append(node)


def _continue(node: Node, text: str, place: str) -> None:
    """Take a label or a word that stands on a later line than its bracket."""
    if node.children or node.is_word:
        raise SemisrlError(f"{place}: the word {quote(text)} has no tag of its own")
    if node.label:
        node.word = text
    else:
        node.label = text


def _finished(nodes: list[Node], origin: str, positioned: bool) -> Tree:
    colons = [labels.has_colon(label) for label in {node.label for node in nodes} if label]
    by_colon = any(colons)
    count = 0
    for node in nodes:
        node.label, node.function, node.mark = labels.split(node.label, by_colon)
        if node.word is None:
            continue
        node.position = count
        count += 1
        if positioned:
            if not (found := _POSITIONED.fullmatch(node.word)):
                raise SemisrlError(f"{quote(node.word)} lacks its position, as in 0=word")
            node.position, node.word = int(found[1]), found[2]
        if "RB-" in node.word:
            node.word = labels.unescaped(node.word)
    notation = labels.ALWAYS_COLON if all(colons) else labels.COLON
    return Tree(nodes[0], origin=origin, notation=notation if by_colon else labels.HYPHEN)


def lines(trees: Iterable[Tree], losses: Losses, *, positioned: bool = False) -> Iterator[str]:
    for tree in trees:
        losses.drop(tree, "lemmas", "morphology", "secondary edges", "attributes", "ids", "header")
        yield bracketed(tree, losses, positioned=positioned)


def bracketed(tree: Tree, losses: Losses, *, positioned: bool = False) -> str:
    parts = {node: (node.label, node.function, node.mark) for node in tree.root.walk()}
    # TüBa's function "-" is legible only after a colon.
    is_plain = all(function != "-" for _, function, _ in parts.values())
    preferred = tree.notation if is_plain or tree.notation != labels.HYPHEN else labels.COLON
    notation = labels.notation_for(set(parts.values()), preferred)
    if notation != labels.HYPHEN and any(":" in function for _, function, _ in parts.values()):
        # The last colon separates, so the function's own would cut the label in another place.
        losses.changed("a colon in a function became _", tree)
        parts = {n: (label, f.replace(":", "_"), mark) for n, (label, f, mark) in parts.items()}
    pieces = []
    waiting: list[Node | None] = [tree.root]
    while waiting:
        node = waiting.pop()
        if node is None:
            pieces.append(")")
            continue
        pieces.append(" (" + losses.unspaced(labels.joined(parts[node], notation), tree))
        if node.word is None:
            waiting += [None, *node.children[::-1]]
        else:
            word = losses.unspaced(labels.escaped(node.word), tree)
            pieces.append(f" {node.position}={word})" if positioned else f" {word})")
    return "".join(pieces)[1:]
