"""The table of formats, and reading and writing through it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO

from spacy.tokens import Doc

from ..diagnostics import Diagnostics
from ..errors import SemisrlError, check_choice
from ..files import Pathish, existing, files_in, read_lines, replacing, suffix_of
from ..records import Record, check_record
from . import csv, custom, docbin, framenet, jsonl, roles, text
from .brat import reading as brat_reading
from .brat import writing as brat_writing
from .capabilities import AnnotationFormat, Writer
from .conll import reading as conll_reading
from .conll import writing as conll_writing
from .options import ReadOptions
from .string_spans import OccurrenceChooser
from .table import reading as table_reading
from .table import writing as table_writing
from .webanno import reading as webanno_reading
from .webanno import writing as webanno_writing

Source = Pathish | Iterable[Pathish | Record | Doc | Mapping[str, Any]]

# How many lines at the top of a file are searched for a sign of its format
_FIRST_LINES = 30
# What a file with no suffix is read as
_DEFAULT_SUFFIX = ".txt"


def _conll(layout: str | None, *suffixes: str, by_content: bool = False) -> AnnotationFormat:
    """Describe a CoNLL variant. All share one reader, which detects the column layout."""
    return AnnotationFormat(
        suffixes,
        conll_reading.read,
        partial(conll_writing.lines, layout),
        uses_trees=True,
        needs_trees=True,
        has_parts=True,
        recognizes=conll_reading.is_first_row if by_content else None,
    )


def _atomic(write: Writer, records: Iterable[Record], path: Path, diagnostics: Diagnostics) -> None:
    """Run a writer on a temporary file, which replaces `path` only if the writer succeeds."""
    with replacing(path) as scratch:
        write(records, scratch, diagnostics)


FORMATS = {
    "jsonl": AnnotationFormat((".jsonl",), jsonl.read, jsonl.lines),
    "roles": AnnotationFormat((".roles",), roles.read, roles.lines, is_edited_by_people=True),
    "spacy": AnnotationFormat(
        (".spacy",), docbin.read, write=partial(_atomic, docbin.write), reads_gzip=False
    ),
    "framenet": AnnotationFormat(
        (".xml", ".zip"),
        framenet.read,
        takes_complete=False,
        reads_gzip=False,
        is_corpus=framenet.is_release_or_zip,
    ),
    "conllu": _conll("conllu", ".conllu", ".conllup"),
    "conll": _conll(None, ".conll", ".conll09", ".conll2009", by_content=True),
    "conll2009": _conll("conll2009"),
    "latvian": _conll("latvian"),
    "brat": AnnotationFormat(
        (".ann",),
        brat_reading.read,
        write=brat_writing.write_document,
        write_folder=brat_writing.write_folder,
        is_edited_by_people=True,
        text_suffix=".txt",
    ),
    "webanno": AnnotationFormat(
        (".tsv",),
        webanno_reading.read,
        write=partial(_atomic, webanno_writing.write_document),
        write_folder=webanno_writing.write_folder,
        is_edited_by_people=True,
        # A file that lacks the layer of frames is not complete, and only the reader sees that.
        takes_complete=False,
        recognizes=webanno_reading.is_header,
        has_generic_suffix=True,
        title="WebAnno TSV",
    ),
    "csv": AnnotationFormat((".csv",), lines=csv.lines, uses_trees=True),
    "table": AnnotationFormat(
        (".csv", ".tsv"),
        table_reading.read,
        table_writing.lines,
        table_writing.write,
        recognizes=table_reading.is_header,
        has_title_rows=True,
        has_generic_suffix=True,
        title="tables of annotations",
    ),
    "text": AnnotationFormat((".txt",), text.read, takes_complete=False, has_generic_suffix=True),
}
_BUILT_IN = frozenset(FORMATS)


def register_format(
    name: str,
    *,
    suffixes: str | Iterable[str],
    read: custom.LineReader | None = None,
    write: custom.LineWriter | None = None,
) -> None:
    """Add a text format that all functions and commands can read, write, or both.

    Args:
        name: The name for ``--from``, ``--to`` and ``format=``. A built-in name is refused, and
            a format that was registered under the name before is replaced.
        suffixes: The endings of its files, such as ".events". One that an earlier format has
            keeps that meaning, unless this format is named.
        read: Takes the decoded lines of a file, with their line ends, and yields `Record`s or
            dicts in the JSON Lines format. A ValueError is reported with the file and line.
        write: Takes `Record`s, and yields the lines of a file without their line ends.

    Raises:
        SemisrlError: If the name or a suffix is invalid, or there is neither reader nor writer.
    """
    if name in _BUILT_IN:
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
        part: The split to read of FrameNet or CoNLL-U, such as "train", "dev" or "test".
        layer: For WebAnno, the layer that holds the frames, as "LAYER" or "LAYER:FEATURE".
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
        complete=complete,
        skip_invalid=skip_invalid,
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
            entry.write_folder(stream(records), scratch, diagnostics)
    elif entry.write:
        entry.write(stream(records), path, diagnostics)
    else:
        with replacing(path) as scratch, scratch.open("wb") as file:
            print_records(stream(records), entry, file, diagnostics)
    diagnostics.report()


def print_records(
    records: Iterable[Record], format: AnnotationFormat, file: BinaryIO, diagnostics: Diagnostics
) -> None:
    """Write records to an open file as UTF-8, in a format that has `lines`."""
    assert format.lines
    for line in format.lines(records, diagnostics):
        # A user's key may hold half a surrogate pair, which this writes as JSON's own escape.
        file.write(line.encode(errors="backslashreplace") + b"\n")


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
    output, name_of_suffix = Path(path), _names_by_suffix()
    name = format or name_of_suffix.get(output.suffix.lower(), "")
    entry = writable.get(name)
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
    """Return a lazy iterator of validated records. A missing path is an error at once."""
    options = options or ReadOptions()
    if options.format is not None:
        readable = [name for name, entry in FORMATS.items() if entry.read]
        check_choice("--from", options.format, readable)
    is_single = isinstance(source, str | PathLike | Record | Doc | Mapping)
    items: Iterable[Any] = [source] if is_single else source  # type: ignore[assignment]
    for item in items if isinstance(items, list | tuple) else ():
        if isinstance(item, str | PathLike):
            _existing(item)
    return _records(items, options)


def _records(items: Iterable[Any], options: ReadOptions) -> Iterator[Record]:
    """Yield the validated records of each path, Record, Doc or dict."""
    diagnostics = Diagnostics()
    chooser = OccurrenceChooser(diagnostics, options.parse)
    for number, item in enumerate(items, 1):
        origin = f"record {number}"
        if isinstance(item, str | PathLike):
            yield from _read_path(_existing(item), options)
        elif isinstance(item, Record):
            yield check_record(item if item.origin else replace(item, origin=origin))
        elif isinstance(item, Doc):
            yield check_record(docbin.with_tree(docbin.record_of(item, origin), item))
        else:
            yield check_record(jsonl.from_json(item, origin, options.text_key, chooser))
    diagnostics.report()


def _existing(name: Pathish) -> Path:
    """Return the path if it exists. The error has a hint if the name looks like a sentence."""
    is_text = " " in Path(name).name
    return existing(name, "; a string is a path, so give a text as Record(text)" * is_text)


def _read_path(path: Path, options: ReadOptions) -> Iterator[Record]:
    """Yield the records of a corpus, a folder or a file.

    If `options.skipped` is set, a file's error is stored there instead of raised.
    """
    corpus = _corpus_format(path, options.format)
    if corpus and corpus.read:
        yield from map(check_record, corpus.read(path, options))
    elif path.is_dir():
        yield from _read_folder(path, options)
    elif options.skipped is None:
        yield from _read_file(path, options)
    else:
        try:
            yield from _read_file(path, options)
            options.skipped.others += 1
        except (SemisrlError, OSError) as error:
            options.skipped.errors.append(error)


def _read_file(path: Path, options: ReadOptions) -> Iterator[Record]:
    """Yield the validated records of one file, after checking that the options suit its format."""
    entry = FORMATS[options.format] if options.format else _detect_format(path, options.encoding)
    if entry is None or entry.read is None:
        raise SemisrlError(
            f"{path}: unknown format; the name must end in one of: "
            f"{', '.join(_readable_suffixes())} (`semisrl convert --from` reads any name)"
        )
    if options.part is not None and not entry.has_parts:
        raise SemisrlError(
            f"{path}: --part chooses a part of a FrameNet release or of CoNLL-U only"
        )
    if not entry.reads_gzip and path.suffix.lower() == ".gz":
        raise SemisrlError(f"{path}: only text formats are read through gzip; unpack this")
    for record in entry.read(path, options):
        record.complete |= options.complete and entry.takes_complete
        yield check_record(record)


def _read_folder(folder: Path, options: ReadOptions) -> Iterator[Record]:
    """Yield the records of the files under a folder: of all formats, or of the one named."""
    formats = _readable_suffixes(options.format)
    gzipped = [f"{suffix}.gz" for suffix, entry in formats.items() if entry.reads_gzip]
    diagnostics = Diagnostics()
    for path in files_in(folder, formats, also=gzipped, default=_DEFAULT_SUFFIX):
        entry = formats[suffix := _suffix_of(path)]
        allowed = (
            [entry] if options.format else [e for e in FORMATS.values() if suffix in e.suffixes]
        )
        must_match = entry.has_generic_suffix and entry.recognizes
        if must_match and _format_by_content(path, options.encoding) not in allowed:
            diagnostics.add(
                f"Files skipped, as they are not {entry.title} in this --encoding", str(path)
            )
        elif options.format or not _is_standoff_text(path):
            yield from _read_path(path, options)
    diagnostics.report()


def _names_by_suffix(*, readable: bool = False) -> dict[str, str]:
    """Return, for each suffix, the name of the first format that has it, or that reads it."""
    names: dict[str, str] = {}
    for name, entry in FORMATS.items():
        for suffix in entry.suffixes if entry.read or not readable else ():
            names.setdefault(suffix, name)
    return names


def _readable_suffixes(format: str | None = None) -> dict[str, AnnotationFormat]:
    """Return each readable suffix with its format: all, or those that share `format`'s reader."""
    if format is None:
        return {suffix: FORMATS[name] for suffix, name in _names_by_suffix(readable=True).items()}
    entries = (entry for entry in FORMATS.values() if entry.read is FORMATS[format].read)
    return {suffix: entry for entry in entries for suffix in entry.suffixes}


def _corpus_format(path: Path, named: str | None) -> AnnotationFormat | None:
    """Return the format that reads this folder or archive whole, unless a user's is named."""
    if named is not None and named not in _BUILT_IN:
        return None
    return next((e for e in FORMATS.values() if e.is_corpus and e.is_corpus(path)), None)


def _detect_format(path: Path, encoding: str) -> AnnotationFormat | None:
    """Return a file's format by its suffix or, if that is unknown or generic, by its content."""
    entry = _readable_suffixes().get(_suffix_of(path))
    # A pipe is not inspected, since the lines that were read from it would be lost.
    if (entry is None or entry.has_generic_suffix) and path.is_file():
        return _format_by_content(path, encoding) or entry
    return entry


def _format_by_content(path: Path, encoding: str) -> AnnotationFormat | None:
    """Return the format that recognizes a file's leading comments, first other line or header."""
    candidates = list(FORMATS.values())
    # An unreadable file is left to the reader, which reports the cause.
    with suppress(SemisrlError), closing(read_lines(path, encoding)) as lines:
        for _, line in islice(lines, _FIRST_LINES):
            for entry in candidates:
                if entry.recognizes and entry.recognizes(line):
                    return entry
            if line.strip() and not line.startswith("#"):
                candidates = [entry for entry in candidates if entry.has_title_rows]
    return None


def _is_standoff_text(path: Path) -> bool:
    """Return whether a file is the text of an annotation file beside it, and read with that."""
    entries = (entry for entry in FORMATS.values() if entry.text_suffix == _suffix_of(path))
    return any(path.with_suffix(suffix).is_file() for entry in entries for suffix in entry.suffixes)


def _suffix_of(path: Path) -> str:
    """Return a file's suffix in lower case, ignoring a final .gz, or else the default one."""
    return suffix_of(path) or _DEFAULT_SUFFIX
