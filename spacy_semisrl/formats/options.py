"""The user's options for reading files."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from spacy.tokens import Doc

from ..data.records import Record
from ..util.diagnostics import Diagnostics, logger
from ..util.errors import SemisrlError

_LISTED_AS_INVALID = 100


class InvalidItemError(SemisrlError):
    """An error in a record or a file that ``--skip-invalid`` would leave out, as it says."""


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
    between the occurrences of words that an annotation gives as a string. With `expects_frames`, a
    source that has no frame at all gets a warning. Readers add their warnings to `diagnostics`,
    which `stream` provides and reports once for all files.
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
    expects_frames: bool = False
    diagnostics: Diagnostics = field(default_factory=Diagnostics, compare=False, repr=False)

    @contextmanager
    def skippable(self, item: str = "record") -> Iterator[None]:
        """Guard the reading of one record or file, whose error `skip_invalid` makes a warning."""
        try:
            yield
        except InvalidItemError:
            raise
        except SemisrlError as error:
            self.reject(str(error), item)

    def reject(self, message: str, item: str = "record") -> None:
        """List a flawed record or file as left out or, without `skip_invalid`, raise an error."""
        if not self.skip_invalid:
            raise InvalidItemError(
                f"{message}\n--skip-invalid leaves out each such {item}, and lists it"
            ) from None
        kind = f"{item.capitalize()}s left out as invalid"
        self.diagnostics.add(kind, message, shown=_LISTED_AS_INVALID)
