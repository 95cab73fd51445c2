"""The roles of each frame, as the labels of a CandidateBatch."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from ...frames import NO_FRAME, UNNAMED
from ...syntax.examples import TrainingExample
from ..arrays import Ints, hashes
from ..propbank import is_numbered
from ..text import Target

# The key of the roles that all of PropBank's frames share.
_ANY_FRAME = ""
# A role that has several fillers in fewer of its frames than this is taken to have one.
_MIN_REPEATED = 0.05


class RoleInventory:
    """The role names of each frame, laid end to end.

    Attributes:
        roles: The names by frame.
        repeated: For the roles that may have several fillers, the share of their uses that do.
        names, labels, repeats: For each role of each frame, its name, the name's hash, and its
            factor for `CandidateBatch.repeats`.
    """

    def __init__(self, roles: Mapping[str, Sequence[str]], repeated: Mapping[str, float]) -> None:
        self.roles, self.repeated = roles, repeated
        self.names: list[str] = []
        self._ranges: dict[str, tuple[int, int]] = {}
        for frame, names in roles.items():
            self._ranges[frame] = len(self.names), len(self.names) + len(names)
            self.names += names
        self.labels = hashes(self.names)
        self.repeats = np.array([repeated.get(name, 0) for name in self.names], np.float32)

    @classmethod
    def fit(cls, examples: Sequence[TrainingExample]) -> "RoleInventory":
        """Collect the roles of the examples."""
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
        if is_numbered(roles):
            roles = {_ANY_FRAME: set().union(*roles.values())}
        shares = {name: repeats[name] / uses[name] for name in sorted(repeats)}
        return cls(
            {frame: sorted(names) for frame, names in sorted(roles.items())},
            {name: share for name, share in shares.items() if share >= _MIN_REPEATED},
        )

    def knows(self, frame: str) -> bool:
        """Return whether a frame occurred in training, or shares PropBank's roles."""
        return frame in self.roles or (
            _ANY_FRAME in self.roles and frame not in (NO_FRAME, UNNAMED)
        )

    def of(self, frame: str) -> Sequence[str]:
        """Return the role names of a frame."""
        return self.roles.get(frame) or self.roles.get(_ANY_FRAME, ())

    def ranges(self, targets: Sequence[Target]) -> Ints:
        """Return the start and the end of each target's roles in `names`."""
        default = self._ranges.get(_ANY_FRAME, (0, 0))
        ranges = [self._ranges.get(target.frame, default) for target in targets]
        return np.array(ranges, np.int64).reshape(-1, 2)
