"""Splitting and joining labels as files spell them: NP-SBJ-2, NP=2, NX=ORG:ON, $-LRB-."""

import re
from functools import cache, lru_cache
from pathlib import Path

from ...files import read_toml

NO_VALUE = "--"
# The notations for functions: NP-SBJ, NP:SBJ, and a colon even without a function, as in S:--.
HYPHEN, COLON, ALWAYS_COLON = "-", ":", ":--"

# The category or tag, the function, and the mark (see `Node`).
LabelParts = tuple[str, str, str]

_MARK = re.compile(r"(?<=[^-=])(?:-\d+|=\w+)+$")
_INNER_INDEX = re.compile(r"-\d+(?=-)")
# The hyphens in labels such as -NONE- and $-LRB- do not start a function.
_CATEGORY = re.compile(r"-[^-]+-|\$-[LR]RB-|.[^-]*")
_BRACKETS = {"(": "-LRB-", ")": "-RRB-"}
_CACHE_SIZE = 2**16


def value_or_empty(column: str | None) -> str:
    """Return a column's value, or "" if it is missing or the placeholder "--"."""
    return "" if column is None or column == NO_VALUE else column


@lru_cache(_CACHE_SIZE)
def split_mark(label: str) -> tuple[str, str]:
    """Split a trailing index or entity class, such as -2 or =ORG, from a label."""
    match = _MARK.search(label[-40:])
    return (label[: -len(match[0])], match[0]) if match else (label, "")


def split_features(label: str) -> tuple[str, str, str]:
    """Split SPMRL's NN-SB##lem=Hund|case=nom## into its label, lemma and morphology."""
    name, separator, rest = label[1:].partition("##")
    if not (separator and rest.endswith("##")):
        return label, "", ""
    lemma, features = "", []
    for feature in rest[:-2].split("|"):
        if feature.startswith("lem="):
            lemma = value_or_empty(feature[4:])
        elif feature not in ("", "_"):
            features.append(feature)
    return label[0] + name, unescaped(lemma), "|".join(features)


def is_punctuation(label: str) -> bool:
    """Return whether a label is itself a punctuation mark, unlike STTS's tags such as $."""
    text = unescaped(label)
    return bool(text) and not any(map(str.isalnum, text)) and not (text[0] == "$" and text[1:])


def notation_of(labels: set[str]) -> str:
    """Return the notation for functions that the labels of a tree are in."""
    colons = [has_colon(label) for label in labels if label]
    if not any(colons):
        return HYPHEN
    return ALWAYS_COLON if all(colons) else COLON


def has_colon(label: str) -> bool:
    """Return whether a label has an inner colon, unlike Penn's tag ":"."""
    return ":" in label[1:-1]


@lru_cache(_CACHE_SIZE)
def split_label(label: str, by_colon: bool) -> LabelParts:
    """Split a label of a bracketed file into its category, function and mark.

    With `by_colon`, a colon separates the function. Otherwise a hyphen does.
    """
    function = ""
    if by_colon and has_colon(label):
        label, _, function = label.rpartition(":")
    label, mark = split_mark(label)
    if label and not by_colon:
        known = (name for name in _hyphenated_categories() if f"{label}-".startswith(f"{name}-"))
        end = len(next(known, "")) or _CATEGORY.match(label).end()  # type: ignore[union-attr]
        if label[end : end + 1] == "-" and label[end + 1 :]:
            mark = "".join(_INNER_INDEX.findall(label[end:])) + mark
            label, function = label[:end], _INNER_INDEX.sub("", label[end:])[1:]
    # Penn's tags for brackets are called -LRB- and -RRB-.
    label = label if label in _BRACKETS.values() else unescaped(label)
    return label, unescaped(value_or_empty(function)), mark


@cache
def _hyphenated_categories() -> frozenset[str]:
    """Return the built-in categories, such as EN-ADD, whose hyphen does not start a function."""
    schemes = map(read_toml, (Path(__file__).parents[1] / "schemes").glob("*.toml"))
    lists = (
        scheme.get(key, ()) for scheme in schemes for key in ("categories", "fields", "ignored")
    )
    return frozenset(label for labels in lists for label in labels if "-" in label)


@lru_cache(_CACHE_SIZE)
def join_label(parts: LabelParts, notation: str) -> str:
    """Join a category, function and mark into one label in the given notation."""
    label, function, mark = map(escaped, parts)
    if notation == HYPHEN:
        return f"{label}-{function}{mark}" if function else label + mark
    if function or (label and notation == ALWAYS_COLON):
        return f"{label}{mark}:{function or NO_VALUE}"
    return label + mark


def notation_for(labels: set[LabelParts], preferred: str) -> str:
    """Return a notation in which all the labels read back unchanged, `preferred` if possible."""
    for notation in preferred, COLON:
        spelled = {join_label(parts, notation): parts for parts in labels}
        by_colon = any(map(has_colon, spelled))
        if len(spelled) == len(labels) and all(
            split_label(s, by_colon) == spelled[s] for s in spelled
        ):
            return notation
    return ALWAYS_COLON


def escaped(text: str) -> str:
    """Replace round brackets by -LRB- and -RRB-."""
    return text.replace("(", _BRACKETS["("]).replace(")", _BRACKETS[")"])


def unescaped(text: str) -> str:
    """Replace -LRB- and -RRB- by round brackets."""
    return text.replace(_BRACKETS["("], "(").replace(_BRACKETS[")"], ")")
