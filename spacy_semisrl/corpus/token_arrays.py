"""Copying annotations between a Doc and Docs that have only its words."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from spacy.parts_of_speech import SPACE  # type: ignore[import-not-found]
from spacy.tokens import Doc

from ..formats.cleaning.edits import Positions

# The values of some attributes of spaCy's tokens, each as an array. HEAD is relative to the token.
Annotations = dict[str, Positions]

_ENTITY = ("ENT_IOB", "ENT_TYPE", "ENT_KB_ID", "ENT_ID")
_ATTRIBUTES = ("HEAD", "DEP", "SENT_START", "TAG", "POS", "MORPH", "LEMMA", "NORM", *_ENTITY)
_INSIDE_ENTITY, _OUTSIDE_ENTITY, _BEGINS_ENTITY = 1, 2, 3


def annotations_of(docs: Sequence[Doc]) -> Annotations:
    """Return the attributes that are set on any token of some Docs, laid end to end."""
    array: Any = np.concatenate([doc.to_array([*_ATTRIBUTES]) for doc in docs]).view(np.int64)
    is_set = dict(zip(_ATTRIBUTES, array.any(axis=0).tolist(), strict=True))
    is_set["HEAD"] = is_set["DEP"]
    is_set |= dict.fromkeys(_ENTITY, is_set["ENT_IOB"])
    return {name: array[:, number] for number, name in enumerate(_ATTRIBUTES) if is_set[name]}


def set_annotations(doc: Doc, annotations: Annotations) -> Doc:
    """Set attributes on all tokens of a Doc, and return it. Heads imply the sentences."""
    names: list[Any] = [
        name for name in annotations if name != "SENT_START" or "HEAD" not in annotations
    ]
    if names and len(doc):
        array: Any = np.column_stack([annotations[name] for name in names])
        doc.from_array(names, array.view(np.uint64))
    return doc


def annotations_at(doc: Doc, positions: Positions) -> Annotations:
    """Return the annotations of some of a Doc's tokens, as if it had no others."""
    whole = annotations_of([doc])
    kept = {name: values[positions] for name, values in whole.items()}
    if not len(positions):
        return kept

    def follows(is_marked: Any) -> Any:
        """Whether each kept token is marked, or one of those left out just before it."""
        return np.diff(np.cumsum(is_marked)[positions], prepend=0) > 0

    if "HEAD" in kept:
        kept["HEAD"] = _heads_at(whole["HEAD"] + np.arange(len(doc)), positions)
    if "SENT_START" in kept:
        kept["SENT_START"][follows(whole["SENT_START"] == 1)] = 1
    if "ENT_IOB" in kept:
        begins = follows(whole["ENT_IOB"] == _BEGINS_ENTITY) & (kept["ENT_IOB"] == _INSIDE_ENTITY)
        kept["ENT_IOB"][begins] = _BEGINS_ENTITY
    return kept


def _heads_at(heads: Positions, positions: Positions) -> Positions:
    """Return for each kept token the distance to its lowest ancestor that is kept, or 0."""
    numbers = np.full(len(heads), -1)
    numbers[positions] = own = np.arange(len(positions))
    kept = numbers[heads[positions]]
    for word in np.flatnonzero(kept < 0).tolist():
        head = heads[positions[word]]
        while numbers[head] < 0 and heads[head] != head:
            head = heads[head]
        kept[word] = numbers[head] if numbers[head] >= 0 else word
    return kept - own


def copy_around(annotations: Annotations, doc: Doc, positions: Positions) -> None:
    """Give the tokens at `positions` their annotations, and mark all others as space."""
    add: Any = doc.vocab.strings.add
    of_space = {"TAG": add("_SP"), "POS": SPACE, "DEP": add("dep"), "ENT_IOB": _OUTSIDE_ENTITY}
    of_space["MORPH"] = doc.vocab.morphology.add("")
    whole = {}
    for name, values in annotations.items():
        column: Any = doc.to_array("ORTH") if name == "LEMMA" else np.zeros(len(doc), np.uint64)
        column += np.uint64(of_space.get(name, 0))
        whole[name] = column.view(np.int64)
        whole[name][positions] = values
    bounds = np.concatenate([[-1], positions, [len(doc)]])
    # For each stretch of other tokens, the number of the word after it
    followers = np.flatnonzero(np.diff(bounds) > 1).tolist()
    gaps = [slice(bounds[word] + 1, bounds[word + 1]) for word in followers]
    if "HEAD" in whole:
        heads = annotations["HEAD"] + np.arange(len(positions))
        whole["HEAD"][positions] = positions[heads]
        listed = heads.tolist()
        for word, gap in zip(followers, gaps, strict=True):
            whole["HEAD"][gap] = positions[_head_of_space(listed, word)] if listed else 0
        whole["HEAD"] -= np.arange(len(doc))
    elif "SENT_START" in whole and len(positions):
        is_complete = annotations["SENT_START"].all()
        whole["SENT_START"][whole["SENT_START"] == 0] = -1 if is_complete else 0
        whole["SENT_START"][positions[0]] = -1 if is_complete else 0
        whole["SENT_START"][0] = 1
    for word, gap in zip(followers, gaps, strict=True) if "ENT_IOB" in whole else ():
        if word < len(positions) and annotations["ENT_IOB"][word] == _INSIDE_ENTITY:
            for name in _ENTITY:
                whole[name][gap] = annotations[name][word]
    set_annotations(doc, whole)


def mark_as_space(doc: Doc) -> None:
    """Annotate a Doc that has no word, so that it counts as parsed."""
    none = np.zeros(0, np.int64)
    copy_around(dict.fromkeys(("HEAD", "DEP", "TAG", "POS", "LEMMA"), none), doc, none)


def changes(before: Annotations, after: Annotations) -> Annotations:
    """Return the attributes that differ, each with those that only make sense beside it."""
    names = {name for name in after if not np.array_equal(before.get(name, ()), after[name])}
    for group in ({"HEAD", "DEP"}, set(_ENTITY)):
        names |= group if names & group else set()
    return {name: values for name, values in after.items() if name in names}


def in_parts(annotations: Annotations, bounds: Sequence[int]) -> list[Annotations]:
    """Cut annotations between sentences, at the numbers of some words."""
    for start, end in pairwise(bounds):
        if "HEAD" in annotations:
            heads = annotations["HEAD"][start:end] + np.arange(start, end)
            annotations["HEAD"][start:end][(heads < start) | (heads >= end)] = 0
        if "ENT_IOB" in annotations and annotations["ENT_IOB"][start] == _INSIDE_ENTITY:
            annotations["ENT_IOB"][start] = _BEGINS_ENTITY
        if "SENT_START" in annotations:
            annotations["SENT_START"][start] = 1
    return [
        {name: values[start:end] for name, values in annotations.items()}
        for start, end in pairwise(bounds)
    ]


def _head_of_space(heads: list[int], following: int) -> int:
    """Return the head for space before a word, such that no phrase begins or ends with it.

    That is the lowest common ancestor of its neighbours, or else the root of the earlier one.
    """
    left, right = max(following - 1, 0), min(following, len(heads) - 1)
    if left == right:
        while heads[left] != left:
            left = heads[left]
        return left
    # Climbing from both sides in turn takes no longer than the path between them.
    above_left, above_right = {left}, {right}
    while left not in above_right and right not in above_left:
        if (left, right) == (heads[left], heads[right]):
            return left
        left, right = heads[left], heads[right]
        above_left.add(left)
        above_right.add(right)
    return left if left in above_right else right
