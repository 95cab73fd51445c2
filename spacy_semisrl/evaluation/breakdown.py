"""Scores beyond the three totals: each step by itself, core weighting, each frame and each role."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from ..records import FrameAnnotation, RoleAnnotation
from .matching import count_right_fillers, count_right_roles, count_roles
from .tally import Counts, Tally

# Whether a frame's role is one of its core ones
IsCore = Callable[[str, str], bool]

_OTHER_WEIGHT = 0.5


class Breakdown:
    def __init__(self, match: str, is_core: IsCore | None) -> None:
        self._match, self._is_core = match, is_core
        self._weighted = Tally()
        self._separate: dict[str, Tally] = defaultdict(Tally)
        self._frames: dict[str, dict[str, Tally]] = defaultdict(lambda: defaultdict(Tally))
        self._roles: dict[str, Tally] = defaultdict(Tally)

    def add(
        self,
        text: str,
        truth: FrameAnnotation | None,
        guess: FrameAnnotation | None,
        levels: list[Counts],
    ) -> None:
        """`levels` has the counts of targets, frames and roles for this pair."""
        targets, frames, roles = levels
        is_same = bool(truth and guess and truth.frame == guess.frame)
        if targets[0] and frames[2]:
            self._separate["frames"].add(frames[0], 1, 1)
        if is_same:
            self._separate["roles"].add(*roles)
        for level, (right, predicted, gold) in ("frames", frames), ("roles", roles):
            if truth and truth.is_named:
                self._frames[str(truth.frame)][level].add(right, 0, gold)
            if guess and guess.is_named:
                self._frames[str(guess.frame)][level].add(0, predicted, 0)
        if truth is None or truth.roles is not None:
            self._add_roles(text, truth, guess, is_same)

    def _add_roles(
        self, text: str, truth: FrameAnnotation | None, guess: FrameAnnotation | None, is_same: bool
    ) -> None:
        gold, predicted = _by_name(truth), _by_name(guess)
        for name in gold | predicted:
            wanted, found = gold.get(name, []), predicted.get(name, [])
            right = count_right_roles(text, wanted, found, self._match) if is_same else 0
            self._roles[name].add(
                right, count_roles(found, self._match), count_roles(wanted, self._match)
            )
            if self._is_core:
                whole = count_right_fillers(text, wanted, found, self._match) if is_same else 0
                theirs, ours = self._weight(truth, name), self._weight(guess, name)
                counts = theirs * whole, ours * len(found), theirs * len(wanted)
                self._weighted.add(*counts)
                if is_same:
                    self._separate["core_weighted"].add(*counts)

    def _weight(self, frame: FrameAnnotation | None, role: str) -> float:
        return (
            1
            if frame and self._is_core and self._is_core(str(frame.frame), role)
            else _OTHER_WEIGHT
        )

    def to_json(self) -> dict[str, Any]:
        separate = ["frames", "roles", *["core_weighted"] * bool(self._is_core)]
        frames = sorted(self._frames.items(), key=lambda item: (-item[1]["frames"].gold, item[0]))
        roles = sorted(self._roles.items(), key=lambda item: (-item[1].gold, item[0]))
        return {
            "core_weighted": self._weighted.to_json() if self._is_core else None,
            "separately": {level: self._separate[level].to_json() for level in separate},
            "per_frame": {name: {k: v.to_json() for k, v in its.items()} for name, its in frames},
            "per_role": {name: tally.to_json() for name, tally in roles},
        }


def _by_name(frame: FrameAnnotation | None) -> dict[str, list[RoleAnnotation]]:
    found: dict[str, list[RoleAnnotation]] = {}
    for role in frame.roles or () if frame else ():
        if role.spans:
            found.setdefault(role.role, []).append(role)
    return found
