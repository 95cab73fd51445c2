"""Annotated roles as heads and edges in a TextBatch, for training the role model."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...data.frames import Role
from ...syntax.examples import TrainingExample
from ...syntax.phrases import without_punctuation
from ...util.diagnostics import Diagnostics, quote
from ..arrays import NONE
from ..batch import CandidateBatch
from ..text import TextBatch

# The most words between a target and the head of its role
MAX_DISTANCE = 50
# Of a role that is split in fewer of its uses, only the first piece is learned.
_MIN_SPLIT = 0.3


class GoldFiller(NamedTuple):
    """A piece of an annotated role, with its words counted in a TextBatch."""

    decision: int
    name: str
    head: int
    first: int
    last: int


def pieces_of(text: TextBatch, example: TrainingExample, role: Role) -> list[tuple[int, int, int]]:
    """Return the content word, the first word and the last word of each piece of a role."""
    tree, start, pieces = example.tree, text.starts[example.tree], []
    for span in role.spans:
        words = without_punctuation(tree, range(span.start, span.end))
        head = start + tree.top(words)
        while (content := int(text.words.contents[head])) != head and content - start in words:
            head = content
        pieces.append((head, start + words[0], start + words[-1]))
    return pieces


def fillers_of(text: TextBatch, example: TrainingExample, role: Role) -> list[tuple[int, int, int]]:
    """Return the pieces of a role, but for a relative pronoun that follows its antecedent."""
    first, *others = pieces_of(text, example, role)
    return [first, *(piece for piece in others if text.words.pronouns[piece[2]] == NONE)]


def often_split(text: TextBatch, examples: Sequence[TrainingExample]) -> dict[str, float]:
    """Return the roles that often have several pieces, with the share of their uses that do."""
    is_split: dict[str, list[bool]] = {}
    for example in examples:
        for role in (role for role in example.frame.roles if role.spans):
            is_split.setdefault(role.name, []).append(len(fillers_of(text, example, role)) > 1)
    shares = {name: sum(uses) / len(uses) for name, uses in is_split.items()}
    return {name: share for name, share in shares.items() if share >= _MIN_SPLIT}


def rows_of(text: TextBatch, batch: CandidateBatch, fillers: Sequence[GoldFiller]) -> list[int]:
    """Return the row that has each filler's head, or NONE."""
    decisions = np.arange(len(batch.targets)).repeat(np.diff(batch.row_starts))
    keys = decisions * text.size + batch.positions[:, 1]
    wanted = np.array([filler.decision * text.size + filler.head for filler in fillers], np.int64)
    rows = keys.searchsorted(wanted).clip(max=len(keys) - 1)
    return np.where(keys[rows] == wanted, rows, NONE).tolist()


def report_unreachable(
    text: TextBatch,
    batch: CandidateBatch,
    examples: Sequence[TrainingExample],
    fillers: Sequence[GoldFiller],
    diagnostics: Diagnostics,
) -> None:
    """Report the seeds' fillers that lie too far from their target, or have another's head."""
    names: dict[tuple[int, int], str] = {}
    for filler in fillers:
        example = examples[filler.decision]
        heads = batch.positions[slice(*batch.row_starts[filler.decision :][:2]), 1]
        if filler.last < heads[0] or filler.first > heads[-1]:
            cause = f"they lie in another sentence than their target, or {MAX_DISTANCE} words off"
        elif names.setdefault((filler.decision, filler.head), filler.name) != filler.name:
            cause = "another role has their head"
        else:
            continue
        if example.is_seed:
            start = text.starts[example.tree]
            words = example.tree.doc[filler.first - start : filler.last + 1 - start]
            detail = f"{filler.name} {quote(words.text)}"
            diagnostics.add(f"Roles not learned, as {cause}", example.origin, detail)
