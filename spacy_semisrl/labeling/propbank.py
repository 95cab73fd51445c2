"""PropBank's way of naming: a frame is a sense such as buy.01, and all frames share their roles."""

import re
from collections.abc import Collection

_SENSE = re.compile(r".+\.(\d\d|LV)")
_CORE = re.compile(r"([CR]-)?A(RG)?[0-6A]")


def is_numbered(frames: Collection[str]) -> bool:
    return sum(bool(_SENSE.fullmatch(frame)) for frame in frames) > 0.9 * len(frames)


def first_sense(lemma: str) -> str:
    return f"{lemma}.01"


def is_numbered_role(role: str) -> bool:
    return bool(_CORE.fullmatch(role))
