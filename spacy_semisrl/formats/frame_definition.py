"""What a FrameNet release or PropBank's frame files say of each frame."""

from dataclasses import dataclass, field

from ..data.records import Record


@dataclass(frozen=True)
class FrameDefinition:
    """A frame of FrameNet, or a roleset of PropBank.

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
