"""Formatting a tree as brackets, for files and for `print`."""

import re
from collections.abc import Callable
from itertools import pairwise

from ...util.diagnostics import quote
from ..node_like import NodeLike
from . import labels

# Is told what had to be changed to fit the format, and a detail.
OnChange = Callable[[str, str], None]

_SPACE = re.compile(r"\s", re.ASCII)


def printed(root: NodeLike, notation: str = labels.HYPHEN) -> str:
    """Return brackets for a person to read, in which the words are numbered if branches cross."""
    positions = [node.position for node in root.walk() if node.word is not None]
    # Words that were never numbered all have the same position.
    has_gaps = any(second - first not in (0, 1) for first, second in pairwise(positions))
    return in_brackets(root, notation, has_gaps, lambda how, detail: None)


def in_brackets(root: NodeLike, notation: str, positioned: bool, on_change: OnChange) -> str:
    """Return a tree on one line, in `notation` or else in one that reads back to its labels."""
    parts = {node: (node.label, node.function, node.mark) for node in root.nodes()}
    # TüBa-D/Z has the function "-", which cannot follow a hyphen unambiguously.
    is_plain = all(function != "-" for _, function, _ in parts.values())
    preferred = notation if is_plain or notation != labels.HYPHEN else labels.COLON
    notation = labels.notation_for(set(parts.values()), preferred)
    if notation != labels.HYPHEN and any(":" in function for _, function, _ in parts.values()):
        # Labels are split at their last colon, so one inside a function would be misread.
        on_change("a colon in a function became _", "")
        parts = {n: (label, f.replace(":", "_"), mark) for n, (label, f, mark) in parts.items()}
    pieces = []
    stack: list[NodeLike | None] = [root]
    while stack:
        node = stack.pop()
        if node is None:
            pieces.append(")")
            continue
        pieces.append(" (" + without_spaces(labels.join_label(parts[node], notation), on_change))
        if node.word is None:
            stack += [None, *node.children[::-1]]
        else:
            word = without_spaces(labels.escaped(node.word), on_change)
            pieces.append(f" {node.position}={word})" if positioned else f" {word})")
    return "".join(pieces)[1:]


def without_spaces(text: str, on_change: OnChange) -> str:
    """Return the text with _ for each whitespace character."""
    if not _SPACE.search(text):
        return text
    on_change("a space became _", quote(text))
    return _SPACE.sub("_", text)
