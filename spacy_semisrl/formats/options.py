"""The user's options for reading files."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from spacy.tokens import Doc

from ..data.records import Record
from ..files import read_lines
from ..util.diagnostics import Diagnostics
from ..util.errors import SemisrlError

_LISTED_AS_INVALID = 100
_LEFT_OUT = "left out as invalid"


class InvalidItemError(SemisrlError):
    """An error in a record or a file that ``--skip-invalid`` would leave out, as it says."""


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """How to read input. The first nine fields are the keywords of `read`.

    Attributes:
        in_parts: Whether this is raw text, so that a long .txt file becomes several records.
        parse: Parses a record, to decide between the occurrences of words given as a string.
        attributes: The values of each declared attribute, whose column in a table is no role.
        expects_frames: Whether a source that has no frame at all gets a warning.
        allows_empty: Whether files that hold nothing give no records, instead of an error.
        is_repeated: Whether the input has been read before, so that its warnings are known.
        diagnostics: The readers' warnings, which `stream` provides and reports once for all files.
    """

    format: str | None = None
    encoding: str = "utf-8"
    lines: bool = False
    text_key: str = "text"
    part: str | None = None
    layer: str | None = None
    frame_labels: Collection[str] = ()
    complete: bool = False
    skip_invalid: bool = False
    in_parts: bool = False
    parse: Callable[[Record], Doc] | None = None
    attributes: Mapping[str, Collection[str]] = field(default_factory=dict, compare=False)
    expects_frames: bool = False
    allows_empty: bool = False
    is_repeated: bool = False
    diagnostics: Diagnostics = field(default_factory=Diagnostics, compare=False, repr=False)

    def __post_init__(self) -> None:
        if isinstance(self.frame_labels, str):
            object.__setattr__(self, "frame_labels", [self.frame_labels])

    @property
    def has_skipped(self) -> bool:
        """Whether anything has been left out as invalid."""
        return any(kind.endswith(_LEFT_OUT) for kind in self.diagnostics.counts)

    def is_complete(self, origin: str, *, is_annotated: bool) -> bool:
        """Return whether `complete` applies to a task, as tools export untouched ones too."""
        if self.complete and not is_annotated:
            kind = "Records not taken as complete, as nobody seems to have annotated them"
            self.diagnostics.add(kind, origin)
        return self.complete and is_annotated

    def lines_of(self, path: Path) -> Iterator[tuple[str, str]]:
        """Yield the places and the lines of a file whose lines do not depend on each other.

        A line that cannot be decoded is invalid. If it is left out, spaces keep its length.
        """

        def blank(message: str, line: str) -> str:
            self.reject(message, "line")
            return " " * (len(line) - 1) + "\n"

        return read_lines(path, self.encoding, undecodable=blank)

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
        kind = f"{item.capitalize()}s {_LEFT_OUT}"
        self.diagnostics.add(kind, message, shown=_LISTED_AS_INVALID)
