r"""The dialect of brackets in which a leaf has its lemma as a child, as in GreynirCorpus.

A word may have spaces, as in (ao í gær (lemma í gær)), a bracket is written \( or \), and a node
META before the sentence holds its id.
"""

import re
from collections.abc import Iterable, Iterator

from ..node import Node
from . import labels

# The text directly under a node, where that is not a single word: its first token's index, and all
LooseText = dict[Node, tuple[int, list[str]]]

_LEMMA, _METADATA, _ID = "lemma", "META", "ID-LOCAL"
# The last two spell out a compound's parts and an abbreviation.
_OF_WORDS = (_LEMMA, _LEMMA.upper(), "exp_seg", "exp_abbrev")
_ESCAPED_BRACKET = re.compile(r"\\([()])")


def with_brackets_renamed(lines: Iterable[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """Yield the lines, with -LRB- and -RRB- for escaped brackets once they show this dialect.

    In other treebanks, a word may end in a backslash.
    """
    is_dialect = False
    for origin, line in lines:
        is_dialect = is_dialect or f"({_LEMMA} " in line or f"({_ID} " in line
        if is_dialect and "\\" in line:
            yield origin, _ESCAPED_BRACKET.sub(lambda found: labels.escaped(found[1]), line)
        else:
            yield origin, line


def fold_children(nodes: list[Node], loose_text: LooseText) -> dict[str, str]:
    """Make words of the leaves with a lemma child, and remove and return the tree's metadata.

    What is folded or removed is taken out of `nodes` and `loose_text`.
    """

    def text_of(node: Node) -> str:
        return node.word or " ".join(loose_text.pop(node, (0, []))[1])

    def fields_of(node: Node) -> dict[str, str]:
        fields = {child.label: labels.unescaped(text_of(child)) for child in node.children}
        removed.update(node.children)
        node.children = []
        return fields

    def has_field(node: Node, names: tuple[str, ...]) -> bool:
        is_flat = not any(child.children for child in node.children)
        return is_flat and any(child.label in names for child in node.children)

    removed, metadata = set[Node](), {}
    for node in [node for node in loose_text if has_field(node, _OF_WORDS)]:
        node.word, fields = text_of(node), fields_of(node)
        node.lemma = fields.pop(_LEMMA, "") or fields.pop(_LEMMA.upper(), "")
        node.attributes = fields or None
    for node in nodes[0].children[:1]:
        if node.label == _METADATA and has_field(node, (_ID,)):
            metadata = {name: text for name, text in fields_of(node).items() if text}
            metadata["id"] = metadata.pop(_ID, "")
            removed.add(nodes[0].children.pop(0))
    if removed:
        nodes[:] = [node for node in nodes if node not in removed]
    return metadata
