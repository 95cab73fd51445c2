"""What the user can say about how to read a file."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    format: str | None = None
    encoding: str = "utf-8"
    lines: bool = False
    text_key: str = "text"
    part: str | None = None
    layer: str | None = None
    complete: bool = False
