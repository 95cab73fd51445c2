"""PropBank's naming: a frame is a sense such as buy.01, and all frames share their roles."""

import re
from collections.abc import Collection

_SENSE = re.compile(r".+\.(\d{2,3}|LV)")
_CORE = re.compile(r"([CR]-)?A(RG)?[0-6A]")


def is_numbered(frames: Collection[str]) -> bool:
    """Return whether nearly all these frame names are PropBank senses."""
    return sum(bool(_SENSE.fullmatch(frame)) for frame in frames) > 0.9 * len(frames)


def first_sense(lemma: str) -> str:
    """Return the name of a lemma's first sense."""
    return f"{lemma}.01"


def is_numbered_role(role: str) -> bool:
    """Return whether a role is a core one, such as ARG0 or C-A1."""
    return bool(_CORE.fullmatch(role))
