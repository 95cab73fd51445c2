"""The roles of each frame, as the labels of a CandidateBatch."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from ...data.definitions import FrameDefinition
from ...data.frames import NO_FRAME, UNNAMED
from ...syntax.examples import TrainingExample
from ..arrays import Hashes, Ints, hashes
from ..propbank import is_numbered
from ..text import Target

# The key of the roles that all of PropBank's frames share.
_ANY_FRAME = ""
# A role that has several fillers in fewer of its frames than this is taken to have one.
_MIN_REPEATED = 0.05
_MIN_SHARE = 0.0002
NUMBERED_ROLES = ("ARG0", "ARG1", "ARG2", "ARG3", "ARG4")
ROLESET_FEATURES = (
    "roleset",
    "arg_zero_tag",
    "arg_one_tag",
    "arg_two_tag",
    "arg_three_tag",
    "arg_four_tag",
)


class RoleInventory:
    """The role names of each frame, laid end to end.

    Attributes:
        roles: The names by frame.
        classes: For PropBank, the function tags of each roleset's numbered roles, as in
            "PAG PPT - -" for one with ARG0 and ARG1 only.
        repeated: For the roles that may have several fillers, the share of their uses that do.
        names, labels, repeats: For each role of each frame, its name, the name's hash, and its
            factor for `CandidateBatch.repeats`.
    """

    def __init__(
        self,
        roles: Mapping[str, Sequence[str]],
        repeated: Mapping[str, float],
        classes: Mapping[str, str] | None = None,
    ) -> None:
        self.roles, self.repeated, self.classes = roles, repeated, classes or {}
        self.names: list[str] = []
        self._ranges: dict[str, tuple[int, int]] = {}
        for frame, names in roles.items():
            self._ranges[frame] = len(self.names), len(self.names) + len(names)
            self.names += names
        self.labels = hashes(self.names)
        self.repeats = np.array([repeated.get(name, 0) for name in self.names], np.float32)

    @classmethod
    def fit(
        cls, examples: Sequence[TrainingExample], definitions: Mapping[str, FrameDefinition]
    ) -> "RoleInventory":
        """Collect the roles of the examples, and the defined ones of frames that have none."""
        roles: dict[str, set[str]] = {}
        uses: Counter[str] = Counter()
        repeats: Counter[str] = Counter()
        for example in examples:
            fillers = Counter(role.name for role in example.frame.roles if role.spans)
            roles.setdefault(example.frame.name, set()).update(fillers)
            # That another frame repeats a role says little about this one.
            if not example.is_projected:
                uses.update(fillers.keys())
                repeats.update(name for name, count in fillers.items() if count > 1)
        classes = {}
        if is_numbered(roles):
            # Every role costs time at every target, which the rarest never repay.
            fewest = _MIN_SHARE * uses.total() * bool(definitions)
            rare = {name for name, count in uses.items() if count < fewest}
            roles = {_ANY_FRAME: set().union(*roles.values()) - rare}
            classes = {
                name: " ".join(frame.role_classes.get(role, "-") or "?" for role in NUMBERED_ROLES)
                for name, frame in definitions.items()
            }
        else:
            # A frame with no example gets roles by what was learned of their names in others.
            roles |= {name: set(f.roles) for name, f in definitions.items() if not roles.get(name)}
        shares = {name: repeats[name] / uses[name] for name in sorted(repeats)}
        return cls(
            {frame: sorted(names) for frame, names in sorted(roles.items())},
            {name: share for name, share in shares.items() if share >= _MIN_REPEATED},
            classes,
        )

    def knows(self, frame: str) -> bool:
        """Return whether a frame occurred in training, or shares PropBank's roles."""
        return frame in self.roles or (
            _ANY_FRAME in self.roles and frame not in (NO_FRAME, UNNAMED)
        )

    def key_of(self, frame: str) -> str:
        """Return the key of a known frame in `roles`."""
        return frame if frame in self.roles else _ANY_FRAME

    def of(self, frame: str) -> Sequence[str]:
        """Return the role names of a frame."""
        return self.roles.get(frame) or self.roles.get(_ANY_FRAME, ())

    def features(self, targets: Sequence[Target]) -> Hashes:
        """Return a row of ROLESET_FEATURES for each target, or an empty one without `classes`."""
        if not self.classes:
            return np.zeros((len(targets), 0), np.uint32)
        unknown = " ".join("?" * len(NUMBERED_ROLES))
        rolesets = (self.classes.get(target.frame, unknown) for target in targets)
        values = hashes(value for tags in rolesets for value in (tags, *tags.split()))
        return values.reshape(len(targets), len(ROLESET_FEATURES))

    def ranges(self, targets: Sequence[Target]) -> Ints:
        """Return the start and the end of each target's roles in `names`."""
        default = self._ranges.get(_ANY_FRAME, (0, 0))
        ranges = [self._ranges.get(target.frame, default) for target in targets]
        return np.array(ranges, np.int64).reshape(-1, 2)
