"""Annotated roles as heads and edges in a TextBatch, for training the role model."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...data.frames import Role
from ...syntax.examples import TrainingExample
from ...syntax.phrases import without_punctuation
from ...util.diagnostics import Diagnostics, quote
from ..arrays import NONE
from ..batch import CandidateBatch
from ..loglinear.inventory import RoleInventory
from ..text import TextBatch

# The most words between a target and the head of its role
MAX_DISTANCE = 50
# A role's later pieces have a label of their own, as C-ARG1 is in CoNLL: its name with this ending,
# which no name can have.
CONTINUED = "\n"


class GoldFiller(NamedTuple):
    """A piece of an annotated role with its label, and its words counted in a TextBatch."""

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


def gold_fillers(text: TextBatch, examples: Sequence[TrainingExample]) -> Iterator[GoldFiller]:
    """Yield the pieces of all roles, but for a relative pronoun that follows its antecedent."""
    for number, example in enumerate(examples):
        for role in (role for role in example.frame.roles if role.spans):
            main, *others = pieces_of(text, example, role)
            others = [piece for piece in others if text.words.pronouns[piece[2]] == NONE]
            first, *later = sorted([main, *others])
            yield GoldFiller(number, role.name, *first)
            yield from (GoldFiller(number, role.name + CONTINUED, *piece) for piece in later)


def inventory_of(
    examples: Sequence[TrainingExample], fillers: Sequence[GoldFiller]
) -> RoleInventory:
    """Return the roles of the examples' frames, with the labels of their later pieces."""
    inventory = RoleInventory.fit(examples, {})
    roles = {frame: set(names) for frame, names in inventory.roles.items()}
    counts = Counter((f.decision, f.name) for f in fillers if f.name.endswith(CONTINUED))
    is_repeated: dict[str, list[bool]] = {}
    for (number, label), count in counts.items():
        roles[inventory.key_of(examples[number].frame.name)].add(label)
        is_repeated.setdefault(label, []).append(count > 1)
    shares = {label: sum(uses) / len(uses) for label, uses in is_repeated.items() if any(uses)}
    return RoleInventory(
        {frame: sorted(labels) for frame, labels in roles.items()}, {**inventory.repeated, **shares}
    )


def joined_pieces(fillers: Sequence[Role], joining: Container[str]) -> tuple[Role, ...]:
    """Return roles in which each filler with a `joining` label continues the last of its role."""
    roles: list[Role] = []
    last: dict[str, int] = {}
    for filler in fillers:
        name = filler.name.removesuffix(CONTINUED)
        if filler.name in joining and name in last:
            role = roles[last[name]]
            score = min(role.score or 0, filler.score or 0)
            roles[last[name]] = replace(role, spans=role.spans + filler.spans, score=score)
        elif filler.name == name:
            last[name] = len(roles)
            roles.append(filler)
    return tuple(roles)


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
            detail = f"{filler.name.removesuffix(CONTINUED)} {quote(words.text)}"
            diagnostics.add_loss(f"Roles not learned, as {cause}", example.origin, detail)
