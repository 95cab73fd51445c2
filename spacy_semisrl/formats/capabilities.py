"""The description of an annotation format: its reader, its writers and what it supports."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ..data.records import Record
from ..files import is_stream
from ..util.diagnostics import Diagnostics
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
        claims: Tells from the start of a file with one of its suffixes whether the file is in this
            format, and not in another that has the suffix too.
        recognizes: Tells whether a line at the top of a file of any name identifies the format.
        recognizes_piped: The same, with a sign so weak that it is used only for a nameless pipe.
        suits: Tells from the start of a file of a folder, which no other format recognizes,
            whether to read it. Without this, `claims` and `recognizes` decide.
        has_title_rows: Any text may stand above the line that it recognizes.
        has_generic_suffix: Unrelated files have its suffixes too, so their content is checked.
        beside: For standoff annotations, the suffixes of the files that are read with each file.
        config_endings: The endings of the labelling configs that lie beside its files.
        holds_frames: Its files can have frames, so that a source with none is worth a warning.
        holds_provenance: It says which frames are projected, and which are a teacher's.
        is_custom: A user has registered it.
        title: What a message calls the format when a file's content does not fit it.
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
    claims: Callable[[str], bool] | None = None
    recognizes: Callable[[str], bool] | None = None
    recognizes_piped: Callable[[str], bool] | None = None
    suits: Callable[[str, ReadOptions], bool] | None = None
    has_title_rows: bool = False
    has_generic_suffix: bool = False
    beside: tuple[str, ...] = ()
    config_endings: tuple[str, ...] = ()
    holds_frames: bool = True
    holds_provenance: bool = False
    is_custom: bool = False
    title: str = ""

    @property
    def is_writable(self) -> bool:
        return bool(self.lines or self.write)

    def writes_folder_at(self, path: Path) -> bool:
        """Return whether an output of this name is a folder of files rather than one file."""
        is_file = path.suffix.lower() in self.suffixes or is_stream(path)
        return self.write_folder is not None and not is_file
