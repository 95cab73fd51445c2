"""Labels as files spell them: NP-SBJ-2, NP=2, NX=ORG:ON, VAFIN-HD, $-LRB-."""

import re
from functools import lru_cache

from ..scheme import hyphenated_categories

NOTHING = "--"
HYPHEN, COLON, ALWAYS_COLON = "-", ":", ":--"

# The label, the function and the mark.
Parts = tuple[str, str, str]

_MARK = re.compile(r"(?<=[^-=])(?:-\d+|=\w+)+$")
_INNER_INDEX = re.compile(r"-\d+(?=-)")
# A label that begins with a hyphen, or has one around a bracket, is not cut there.
_CATEGORY = re.compile(r"-[^-]+-|\$-[LR]RB-|.[^-]*")
_BRACKETS = {"(": "-LRB-", ")": "-RRB-"}
_CACHED = 2**16


def value_of(column: str | None) -> str:
    return "" if column is None or column == NOTHING else column


@lru_cache(_CACHED)
def split_mark(label: str) -> tuple[str, str]:
    found = _MARK.search(label[-40:])
    return (label[: -len(found[0])], found[0]) if found else (label, "")


def has_colon(label: str) -> bool:
    return ":" in label[1:-1]


@lru_cache(_CACHED)
def split(label: str, by_colon: bool) -> Parts:
    """The parts of a label in brackets. `by_colon` says that some label of its tree has a colon."""
    function = ""
    if by_colon and has_colon(label):
        label, _, function = label.rpartition(":")
    label, mark = split_mark(label)
    if label and not by_colon:
        known = (name for name in hyphenated_categories() if f"{label}-".startswith(f"{name}-"))
        end = len(next(known, "")) or _CATEGORY.match(label).end()  # type: ignore[union-attr]
        if label[end : end + 1] == "-" and label[end + 1 :]:
            mark = "".join(_INNER_INDEX.findall(label[end:])) + mark
            label, function = label[:end], _INNER_INDEX.sub("", label[end:])[1:]
    # Penn's tags for brackets are called -LRB- and -RRB-.
    label = label if label in _BRACKETS.values() else unescaped(label)
    return label, unescaped(value_of(function)), mark


@lru_cache(_CACHED)
def joined(parts: Parts, notation: str) -> str:
    label, function, mark = map(escaped, parts)
    if notation == HYPHEN:
        return f"{label}-{function}{mark}" if function else label + mark
    if function or (label and notation == ALWAYS_COLON):
        return f"{label}{mark}:{function or NOTHING}"
    return label + mark


def notation_for(labels: set[Parts], preferred: str) -> str:
    """The first notation in which all of a tree's labels read back as they are."""
    for notation in preferred, COLON:
        spelled = {joined(parts, notation): parts for parts in labels}
        by_colon = any(map(has_colon, spelled))
        if len(spelled) == len(labels) and all(split(s, by_colon) == spelled[s] for s in spelled):
            return notation
    return ALWAYS_COLON


def escaped(text: str) -> str:
    return text.replace("(", _BRACKETS["("]).replace(")", _BRACKETS[")"])


def unescaped(text: str) -> str:
    return text.replace(_BRACKETS["("], "(").replace(_BRACKETS[")"], ")")
