"""What frames and roles mean: as FrameNet, PropBank or the user defines them."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, dataclass, field
from difflib import get_close_matches
from typing import Any

from ..util.errors import SemisrlError
from .records import Record

ROLE_TYPES = ("text", "name", "number", "quantity", "money", "percent", "date")


@dataclass(frozen=True)
class FrameDefinition:
    """A frame of the user's own or of FrameNet, or a roleset of PropBank.

    Attributes:
        name: The frame's name, such as "Commerce_buy" or "buy.01".
        definition: Its definition as plain text, without the examples.
        roles: The core type of each role, such as "Core" or "Peripheral".
        lemmas: Its lexical units or aliases, such as "buy.v".
        related: For each frame that a relation links it to, a map from that frame's role names to
            this one's.
        descriptions: What each role means, such as "thing bought".
        role_classes: For PropBank, the function tag of each role, such as "PPT".
        glosses: For FrameNet, the definition of each lexical unit.
        examples: For PropBank, the annotated examples.
        words: For a user's frame, words that may evoke it. They only guide the search for it.
        role_types: For a user's frame, one of ROLE_TYPES for each role.
        attributes: For a user's frame, the values that each of its attributes may have.
    """

    name: str
    definition: str
    roles: dict[str, str]
    lemmas: list[str]
    related: dict[str, dict[str, str]] = field(default_factory=dict)
    descriptions: dict[str, str] = field(default_factory=dict)
    role_classes: dict[str, str] = field(default_factory=dict)
    glosses: dict[str, str] = field(default_factory=dict)
    examples: list[Record] = field(default_factory=list, repr=False)
    words: list[str] = field(default_factory=list)
    role_types: dict[str, str] = field(default_factory=dict)
    attributes: dict[str, list[str]] = field(default_factory=dict)


class OwnDefinitions(dict[str, FrameDefinition]):
    """The frames of a user's definitions file, by name. Annotations may use no other names.

    Attributes:
        instructions: The user's conventions of annotation, in words.
        aliases: For a name, the other names of the same thing.
    """

    def __init__(
        self,
        frames: Iterable[FrameDefinition] = (),
        instructions: str = "",
        aliases: Mapping[str, list[str]] | None = None,
    ) -> None:
        super().__init__((frame.name, frame) for frame in frames)
        self.instructions = instructions
        self.aliases = dict(aliases or {})

    def check(self, name: str, roles: Iterable[str], keys: Mapping[str, Any]) -> None:
        """Raise an error unless a frame, its roles and the attributes in `keys` are defined."""
        if name not in self:
            raise SemisrlError(f"the frame {name!r} is not defined{suggestion(name, self)}")
        frame = self[name]
        for role in roles:
            if role not in frame.roles:
                hint = suggestion(role, frame.roles)
                raise SemisrlError(f"the role {role!r} is not defined for {name}{hint}")
        for attribute, values in frame.attributes.items():
            if (value := keys.get(attribute)) not in (None, "", *values):
                hint = suggestion(str(value), values)
                raise SemisrlError(f"{value!r} is no value of {name}'s {attribute}{hint}")

    def to_state(self) -> dict[str, Any]:
        """Return plain data from which `from_state` restores it."""
        frames = list(map(asdict, self.values()))
        return {"instructions": self.instructions, "frames": frames, "aliases": self.aliases}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> "OwnDefinitions":
        """Restore what `to_state` returned."""
        frames = (FrameDefinition(**frame) for frame in state["frames"])
        return cls(frames, state["instructions"], state.get("aliases"))


def attribute_values(definitions: Mapping[str, FrameDefinition]) -> dict[str, list[str]]:
    """Return the values of each attribute that any of some frames has."""
    values: dict[str, list[str]] = {}
    for frame in definitions.values():
        for name, allowed in frame.attributes.items():
            values.setdefault(name, []).extend(allowed)
    return values


def suggestion(wrong: str, allowed: Collection[str]) -> str:
    """Return the end of an error message: the name that was probably meant, or else all."""
    by_lower_case = {name.lower(): name for name in allowed}
    if close := get_close_matches(wrong.lower(), by_lower_case, n=1):
        return f"; did you mean {by_lower_case[close[0]]!r}?"
    return f"; allowed are: {', '.join(allowed)}" if allowed else ""
