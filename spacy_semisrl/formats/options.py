"""What the user can say about how to read a file."""

from dataclasses import dataclass, field

from ..diagnostics import logger


@dataclass
class Unreadable:
    """The errors of the files that were not read to their end, and how many others were."""

    errors: list[Exception] = field(default_factory=list)
    others: int = 0

    def report(self) -> None:
        """If no file could be read, the cause is not in one of them."""
        if self.errors and not self.others:
            raise self.errors[0]
        for error in self.errors:
            logger.warning(f"{error}\n  The rest of this file is left out.")


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """For raw text, `in_parts` cuts a long .txt file, and `skipped` takes the files' errors."""

    format: str | None = None
    encoding: str = "utf-8"
    lines: bool = False
    text_key: str = "text"
    part: str | None = None
    layer: str | None = None
    complete: bool = False
    in_parts: bool = False
    skipped: Unreadable | None = None
