"""The description of an annotation format: its reader, its writers and what it supports."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ..diagnostics import Diagnostics
from ..records import Record
from .options import ReadOptions

Writer = Callable[[Iterable[Record], Path, Diagnostics], None]


@dataclass(frozen=True)
class AnnotationFormat:
    """One row of the table of formats.

    Attributes:
        suffixes: The endings of its files, in lower case. Messages show the first.
        read: Yields the records of a file. None if the format is only written.
        lines: Yields the lines of a file, without line ends. A format that has this can also be
            printed to standard output.
        write: Writes a file atomically, for a format whose `lines`, if any, are not enough.
        write_folder: Writes a file for each record into an empty folder.
        uses_trees: Commands that parse anyway pass their dependency trees to the writer.
        needs_trees: `convert` parses records that have no tree before it writes them.
        is_edited_by_people: Annotators correct its files, in a text editor or an annotation tool.
        has_parts: ``--part`` can select a split of one file.
        takes_complete: ``--complete`` marks all its records as complete. If false, the reader
            decides that.
        reads_gzip: The reader also opens files that end in ``.gz``.
        is_corpus: Tells whether a folder or an archive is one corpus, which `read` takes whole.
        recognizes: Tells whether a line at the top of a file identifies the format.
        has_title_rows: Any text may stand above the line that it recognizes.
        has_generic_suffix: Unrelated files have its suffixes too, so their content is checked.
        text_suffix: For standoff annotations, the suffix of the text file beside each file.
        title: What a message calls the format when `recognizes` rejects a file.
    """

    suffixes: tuple[str, ...]
    read: Callable[[Path, ReadOptions], Iterator[Record]] | None = None
    lines: Callable[[Iterable[Record], Diagnostics], Iterator[str]] | None = None
    write: Writer | None = None
    write_folder: Writer | None = None
    uses_trees: bool = False
    needs_trees: bool = False
    is_edited_by_people: bool = False
    has_parts: bool = False
    takes_complete: bool = True
    reads_gzip: bool = True
    is_corpus: Callable[[Path], bool] | None = None
    recognizes: Callable[[str], bool] | None = None
    has_title_rows: bool = False
    has_generic_suffix: bool = False
    text_suffix: str | None = None
    title: str = ""

    @property
    def is_writable(self) -> bool:
        return bool(self.lines or self.write)

    def writes_folder_at(self, path: Path) -> bool:
        """Return whether an output of this name is a folder of files rather than one file."""
        return self.write_folder is not None and path.suffix.lower() not in self.suffixes
