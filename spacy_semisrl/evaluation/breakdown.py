"""Detailed scores: for each step by itself, core-weighted, for each frame and for each role."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from ..data.records import FrameAnnotation, RoleAnnotation
from .matching import (
    NON_CORE_WEIGHT,
    count_right_fillers,
    count_right_roles,
    count_roles,
    fillers_of,
)
from .tally import Counts, Tally

# Takes the names of a frame and a role, and returns whether that is a core role of the frame.
IsCore = Callable[[str, str], bool]


class Breakdown:
    """Accumulates the detailed scores. Core-weighted ones are computed only with `is_core`."""

    def __init__(self, match: str, is_core: IsCore | None) -> None:
        self._match, self._is_core = match, is_core
        self._weighted = Tally()
        self._separate: dict[str, Tally] = defaultdict(Tally)
        self._frames: dict[str, dict[str, Tally]] = defaultdict(lambda: defaultdict(Tally))
        self._roles: dict[str, Tally] = defaultdict(Tally)

    def add(
        self,
        text: str,
        gold: FrameAnnotation | None,
        predicted: FrameAnnotation | None,
        levels: list[Counts],
    ) -> None:
        """Count a pair of a gold and a predicted frame, either of which may be None.

        `levels` has the pair's counts for targets, frames and roles.
        """
        (is_right_target, _, _), frames, roles = levels
        is_right_frame, _, has_gold_frame = frames
        is_same = bool(gold and predicted and gold.frame == predicted.frame)
        if is_right_target and has_gold_frame:
            self._separate["frames"].add(is_right_frame, 1, 1)
        if is_same:
            self._separate["roles"].add(*roles)
        for level, (right, predicted_count, gold_count) in ("frames", frames), ("roles", roles):
            if gold and gold.is_named:
                self._frames[str(gold.frame)][level].add(right, 0, gold_count)
            if predicted and predicted.is_named:
                self._frames[str(predicted.frame)][level].add(0, predicted_count, 0)
        if gold is None or gold.roles is not None:
            self._add_roles(text, gold, predicted, is_same)

    def _add_roles(
        self,
        text: str,
        gold: FrameAnnotation | None,
        predicted: FrameAnnotation | None,
        is_same: bool,
    ) -> None:
        """Count a pair's roles by name and core-weighted. `is_same` is whether the frames agree."""
        gold_roles, predicted_roles = _by_name(gold), _by_name(predicted)
        for name in gold_roles | predicted_roles:
            wanted, found = gold_roles.get(name, []), predicted_roles.get(name, [])
            right = count_right_roles(text, wanted, found, self._match) if is_same else 0
            self._roles[name].add(
                right, count_roles(found, self._match), count_roles(wanted, self._match)
            )
            if self._is_core:
                whole = count_right_fillers(text, wanted, found, self._match) if is_same else 0
                weight, found_weight = self._weight(gold, name), self._weight(predicted, name)
                counts = weight * whole, found_weight * len(found), weight * len(wanted)
                self._weighted.add(*counts)
                if is_same:
                    self._separate["core_weighted"].add(*counts)

    def _weight(self, frame: FrameAnnotation | None, role: str) -> float:
        """Return 1 for a core role of the frame, and 0.5 for any other."""
        is_core = frame and self._is_core and self._is_core(str(frame.frame), role)
        return 1 if is_core else NON_CORE_WEIGHT

    def to_json(self) -> dict[str, Any]:
        """Return the scores as `evaluate` reports them, with the commonest gold names first."""
        separate = ["frames", "roles", "core_weighted"] if self._is_core else ["frames", "roles"]
        frames = sorted(self._frames.items(), key=lambda item: (-item[1]["frames"].gold, item[0]))
        roles = sorted(self._roles.items(), key=lambda item: (-item[1].gold, item[0]))
        return {
            "core_weighted": self._weighted.to_json() if self._is_core else None,
            "separately": {level: self._separate[level].to_json() for level in separate},
            "per_frame": {
                name: {k: v.to_json() for k, v in levels.items()} for name, levels in frames
            },
            "per_role": {name: tally.to_json() for name, tally in roles},
        }


def _by_name(frame: FrameAnnotation | None) -> dict[str, list[RoleAnnotation]]:
    """Group a frame's fillers by role name, leaving out null instantiations."""
    found: dict[str, list[RoleAnnotation]] = {}
    for role in fillers_of(frame):
        found.setdefault(role.role, []).append(role)
    return found
