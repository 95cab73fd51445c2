"""The user's options for reading files."""

from collections.abc import Callable
from dataclasses import dataclass, field

from spacy.tokens import Doc

from ..diagnostics import logger
from ..records import Record


@dataclass
class ReadErrors:
    """Collects the errors of files that could not be read, and counts the other files."""

    errors: list[Exception] = field(default_factory=list)
    others: int = 0

    def report(self) -> None:
        """Warn about each unreadable file, or raise the first error if no file was readable."""
        if self.errors and not self.others:
            raise self.errors[0]
        for error in self.errors:
            logger.warning(f"{error}\n  The rest of this file is left out.")


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """How to read input. The first eight fields are the keywords of `read`.

    Two are for raw text: `in_parts` splits a long .txt file into several records, and
    `skipped` collects the errors of unreadable files instead of raising them. `parse` decides
    between the occurrences of words that an annotation gives as a string.
    """

    format: str | None = None
    encoding: str = "utf-8"
    lines: bool = False
    text_key: str = "text"
    part: str | None = None
    layer: str | None = None
    complete: bool = False
    skip_invalid: bool = False
    in_parts: bool = False
    skipped: ReadErrors | None = None
    parse: Callable[[Record], Doc] | None = None
