"""Reading and writing annotations in any format of the table, and adding formats to it."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO

from spacy.tokens import Doc

from ..data.records import Record, check_record, with_guesses_unchecked
from ..files import Pathish, existing, is_stream, replacing
from ..util.diagnostics import Diagnostics
from ..util.errors import SemisrlError, check_choice
from . import custom, docbin, jsonl
from .capabilities import AnnotationFormat
from .catalog import FORMATS
from .detection import (
    check_not_standoff_text,
    corpus_format,
    files_to_read,
    format_of,
    names_by_suffix,
    standoff_files,
)
from .options import ReadOptions
from .string_spans import OccurrenceChooser

Source = Pathish | Iterable[Pathish | Record | Doc | Mapping[str, Any]]

# For each kind of warning
_PLACES_SHOWN = 5
_PIPED_FORMAT = "jsonl"


def register_format(
    name: str,
    *,
    suffixes: str | Iterable[str],
    read: custom.LineReader | None = None,
    write: custom.LineWriter | None = None,
) -> None:
    """Add a text format that all functions and commands can read, write, or both.

    Args:
        name: The name for ``--from``, ``--to`` and ``format=``. That of a built-in format is
            refused, and an earlier format of yours with the name is replaced.
        suffixes: The endings of its files, such as ".events". One that another format has keeps
            that meaning unless this format is named, but yours takes .json, .md and .html.
        read: Takes the decoded lines of a file, with their line ends, and yields `Record`s or
            dicts in the JSON Lines format. A ValueError is reported with the file and line.
        write: Takes `Record`s, and yields the lines of a file without their line ends.

    Raises:
        SemisrlError: If the name or a suffix is invalid, or there is neither reader nor writer.
    """
    if name in FORMATS and not FORMATS[name].is_custom:
        raise SemisrlError(f"a format called {name!r} is built in; choose another name")
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise SemisrlError(f"the format name is {name!r}, but must be one word, such as events")
    listed = [suffixes] if isinstance(suffixes, str) else suffixes
    endings = tuple(suffix.lower() for suffix in listed)
    if not endings or ".gz" in endings or not all(re.fullmatch(r"\.[\w-]+", e) for e in endings):
        raise SemisrlError(
            f"the suffixes of {name} are {list(endings)}, but must be one or more endings "
            "with a single dot, such as .events, other than .gz"
        )
    functions = [function for function in (read, write) if function is not None]
    if not functions or not all(map(callable, functions)):
        raise SemisrlError(f"the format {name} needs a function for read, for write or for both")
    FORMATS[name] = AnnotationFormat(
        endings,
        partial(custom.read, name, read) if read else None,
        partial(custom.lines, name, write) if write else None,
        is_custom=True,
    )


def read(
    source: Source,
    *,
    format: str | None = None,
    encoding: str = "utf-8",
    lines: bool = False,
    text_key: str = "text",
    part: str | None = None,
    layer: str | None = None,
    frame_labels: Collection[str] = (),
    complete: bool = False,
    skip_invalid: bool = False,
) -> list[Record]:
    """Read annotations or raw text in any format.

    Args:
        source: A file or a folder, or a list of paths, Records, Docs and dicts in the JSON Lines
            format. A string is always a path.
        format: The name of the files' format. By default their suffix or content decides.
        encoding: The encoding of text files.
        lines: Whether each line of a .txt file is a record of its own.
        text_key: The key of the text in JSON Lines.
        part: The split to read of FrameNet, PropBank or CoNLL-U, such as "train", "dev" or "test".
        layer: For WebAnno, the layer that holds the frames, as "LAYER" or "LAYER:FEATURE".
        frame_labels: For spans joined by relations, the labels that are frames. By default the
            arrows decide.
        complete: Whether all targets are marked, so that an unmarked word evokes no frame.
        skip_invalid: Whether a flawed record is left out and listed, instead of being an error.

    Returns:
        The validated records, in the order of the input.
    """
    options = ReadOptions(
        format=format,
        encoding=encoding,
        lines=lines,
        text_key=text_key,
        part=part,
        layer=layer,
        frame_labels=frame_labels,
        complete=complete,
        skip_invalid=skip_invalid,
        expects_frames=True,
        allows_empty=True,
    )
    return list(stream(source, options))


def write(records: Source, path: Pathish, *, format: str | None = None) -> None:
    """Write records atomically, and log what the format could not hold.

    Args:
        records: The records, or anything else that `read` takes.
        path: The output file or, for brat and WebAnno, a new or empty folder.
        format: The name of the format. By default the suffix of `path` decides.
    """
    entry, path, diagnostics = format_for(path, format), Path(path), Diagnostics()
    if entry.write_folder and entry.writes_folder_at(path):
        with replacing(path) as scratch:
            scratch.mkdir()
            entry.write_folder(_held(stream(records), entry), scratch, diagnostics)
    elif entry.write:
        entry.write(_held(stream(records), entry), path, diagnostics)
    else:
        with replacing(path) as scratch, scratch.open("wb") as file:
            print_records(stream(records), entry, file, diagnostics)
    diagnostics.report()


def print_records(
    records: Iterable[Record], format: AnnotationFormat, file: BinaryIO, diagnostics: Diagnostics
) -> None:
    """Write records to an open file as UTF-8, in a format that has `lines`."""
    assert format.lines
    for line in format.lines(_held(records, format), diagnostics):
        # A user's key may hold half a surrogate pair, which this writes as JSON's own escape.
        file.write(line.encode(errors="backslashreplace") + b"\n")


def _held(records: Iterable[Record], format: AnnotationFormat) -> Iterable[Record]:
    """Return the records in a form in which the format will not pass off guesses as seeds."""
    return records if format.holds_provenance else map(with_guesses_unchecked, records)


def printed_format(name: str, *others: str) -> AnnotationFormat:
    """Return the named format, after checking that it can be printed to standard output.

    `others` are further valid names, which the caller prints itself. It needs trees for them, to
    find the sentences.
    """
    printable = [known for known, entry in FORMATS.items() if entry.lines]
    check_choice("without -o, --to", name, [*printable, *others])
    return FORMATS.get(name, AnnotationFormat((), uses_trees=True))


def format_for(path: Pathish, format: str | None = None) -> AnnotationFormat:
    """Return the format to write `path` in, after checking that the path suits it.

    Commands call this before their work too, so that a bad output name fails early.
    """
    writable = {name: entry for name, entry in FORMATS.items() if entry.is_writable}
    if format is not None:
        check_choice("--to", format, writable)
    output, name_of_suffix = Path(path), names_by_suffix(readable=False)
    default = _PIPED_FORMAT if is_stream(output) else ""
    name = format or name_of_suffix.get(output.suffix.lower(), default)
    entry = writable.get(name)
    check_not_standoff_text(output)
    if entry and entry.beside and is_stream(output):
        raise SemisrlError(f"{path}: {name} has several files, so it cannot go into a pipe")
    if entry and entry.writes_folder_at(output):
        # The folder is replaced whole, and one that is in use holds an annotator's work.
        if output.exists() and not (output.is_dir() and not any(output.iterdir())):
            raise SemisrlError(f"{path}: a folder for {name} must be new or empty")
    elif output.is_dir():
        raise SemisrlError(f"{path}: the output must be a file, and this is a folder")
    if entry is None:
        suffixes = ", ".join(
            suffix
            for name, candidate in writable.items()
            for suffix in candidate.suffixes[:1]
            if name_of_suffix[suffix] == name
        )
        raise SemisrlError(f"{path}: the name of the output must end in one of: {suffixes}")
    return entry


def stream(source: Source, options: ReadOptions | None = None) -> Iterator[Record]:
    """Return a lazy iterator of validated records. A missing path is an error at once.

    The readers' warnings are logged after the last record, summed up over all files. If the files
    have no record that can be read, that is an error, so that no output is replaced by nothing.
    """
    options = options or ReadOptions()
    if options.format is not None:
        readable = [name for name, entry in FORMATS.items() if entry.read]
        check_choice("--from", options.format, readable)
    is_single = isinstance(source, str | PathLike | Record | Doc | Mapping)
    items: Iterable[Any] = [source] if is_single else source  # type: ignore[assignment]
    for item in items if isinstance(items, list | tuple) else ():
        if isinstance(item, str | PathLike):
            _existing(item)
    options = replace(options, diagnostics=Diagnostics(_PLACES_SHOWN))
    return _records(items, options)


def _records(items: Iterable[Any], options: ReadOptions) -> Iterator[Record]:
    """Yield the validated records of each path, Record, Doc or dict."""
    chooser = OccurrenceChooser(options.diagnostics, options.parse)
    is_one_of_several = not isinstance(items, list | tuple) or len(items) > 1
    paths, is_empty = [], True
    for number, item in enumerate(items, 1):
        if isinstance(item, str | PathLike):
            paths.append(str(item))
            for record in _read_path(_existing(item), options, is_one_of_several):
                # A text whose every line was left out is still a record, of spaces.
                is_empty = is_empty and options.has_skipped and not record.text.strip()
                yield record
            continue
        # Most of these are on their way to a writer, so their errors do not name --skip-invalid.
        with options.skippable() if options.skip_invalid else nullcontext():
            yield check_record(_record_of(item, f"record {number}", options, chooser))
            is_empty = False
    if not options.is_repeated:
        options.diagnostics.report()
    if is_empty and (options.has_skipped or (paths and not options.allows_empty)):
        sources = ", ".join(paths[:_PLACES_SHOWN]) or "the input"
        raise SemisrlError(f"{sources}: there is no record that can be read")


def _record_of(
    item: object, origin: str, options: ReadOptions, chooser: OccurrenceChooser
) -> Record:
    """Return a Record, a Doc or a dict as a record that has an origin."""
    if isinstance(item, Record):
        return item if item.origin else replace(item, origin=origin)
    if isinstance(item, Doc):
        return docbin.with_tree(docbin.record_of(item, origin), item)
    return jsonl.from_json(item, origin, options.text_key, chooser)


def _existing(name: Pathish) -> Path:
    """Return the path if it exists. The error has a hint if the name looks like a sentence."""
    hint = "; a string is a path, so give a text as Record(text)" if " " in Path(name).name else ""
    return existing(name, hint)


def _read_path(path: Path, options: ReadOptions, is_one_of_several: bool) -> Iterator[Record]:
    """Yield the records of a corpus, a folder or a file, and warn if they lack frames."""
    if (corpus := corpus_format(path, options.format)) and corpus.read:
        yield from _validated(corpus.read(path, options), options)
        return
    is_folder, has_frames, could_have_frames = path.is_dir(), False, False
    for file in files_to_read(path, options) if is_folder else [path]:
        with _skippable_file(file, options) if is_folder or is_one_of_several else nullcontext():
            entry = format_of(file, options)
            could_have_frames |= entry.holds_frames
            for record in _read_file(file, entry, options):
                has_frames |= bool(record.frames)
                yield record
    if options.expects_frames and not has_frames:
        unread = [] if is_folder else standoff_files(path)
        if could_have_frames or unread:
            hint = f"its annotations are read from {unread[0].name}" if unread else ""
            options.diagnostics.add("Files and folders with no frame at all", str(path), hint)


@contextmanager
def _skippable_file(path: Path, options: ReadOptions) -> Iterator[None]:
    """Guard the reading of a file, which may be left out if it is flawed or cannot be opened."""
    with options.skippable("file"):
        try:
            yield
        except OSError as error:
            raise SemisrlError(f"{path}: {error.strerror or error}") from None


def _read_file(path: Path, entry: AnnotationFormat, options: ReadOptions) -> Iterator[Record]:
    """Yield the validated records of one file, after checking that the options suit its format."""
    assert entry.read
    if options.part is not None and not entry.has_parts:
        raise SemisrlError(f"{path}: --part chooses a part of FrameNet, PropBank or CoNLL-U only")
    if not entry.reads_gzip and path.suffix.lower() == ".gz":
        raise SemisrlError(f"{path}: only text formats are read through gzip; unpack this")
    for record in _validated(entry.read(path, options), options):
        record.complete |= options.complete and entry.takes_complete
        yield record


def _validated(records: Iterable[Record], options: ReadOptions) -> Iterator[Record]:
    """Yield the records that pass `check_record`. The others are errors, or are left out."""
    for record in records:
        with options.skippable():
            yield check_record(record)
