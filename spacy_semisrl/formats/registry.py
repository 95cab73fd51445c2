"""The table of formats, and reading and writing through it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO

from spacy.tokens import Doc

from ..diagnostics import Diagnostics
from ..errors import SemisrlError, check_choice
from ..files import Pathish, existing, files_in, read_lines, replacing
from ..records import Record, check_record
from . import csv, docbin, framenet, jsonl, roles, text
from .brat import reading as brat_reading
from .brat import writing as brat_writing
from .conll import reading as conll_reading
from .conll import writing as conll_writing
from .options import ReadOptions
from .webanno import reading as webanno_reading
from .webanno import writing as webanno_writing

Source = Pathish | Iterable[Pathish | Record | Doc | Mapping[str, Any]]
Writer = Callable[[Iterable[Record], Path, Diagnostics], None]


@dataclass(frozen=True)
class Format:
    """One with `lines` is written by them. `write_folder` makes a file of each record.

    One that `uses_trees` gets them from the commands that parse, and `needs_trees` from any.
    """

    suffixes: tuple[str, ...]
    read: Callable[[Path, ReadOptions], Iterator[Record]] | None
    lines: Callable[[Iterable[Record], Diagnostics], Iterator[str]] | None = None
    write: Writer | None = None
    write_folder: Writer | None = None
    uses_trees: bool = False
    needs_trees: bool = False


def _conll(layout: str | None, *suffixes: str) -> Format:
    lines = partial(conll_writing.lines, layout)
    return Format(suffixes, conll_reading.read, lines, uses_trees=True, needs_trees=True)


def _atomic(write: Writer, records: Iterable[Record], path: Path, diagnostics: Diagnostics) -> None:
    with replacing(path) as scratch:
        write(records, scratch, diagnostics)


FORMATS = {
    "jsonl": Format((".jsonl",), jsonl.read, jsonl.lines),
    "roles": Format((".roles",), roles.read, roles.lines),
    "spacy": Format((".spacy",), docbin.read, write=partial(_atomic, docbin.write)),
    "framenet": Format((".xml", ".zip"), framenet.read),
    "conllu": _conll("conllu", ".conllu", ".conllup"),
    "conll": _conll(None, ".conll", ".conll09", ".conll2009"),
    "conll2009": _conll("conll2009"),
    "latvian": _conll("latvian"),
    "brat": Format(
        (".ann",),
        brat_reading.read,
        write=brat_writing.write_document,
        write_folder=brat_writing.write_folder,
    ),
    "webanno": Format(
        (".tsv",),
        webanno_reading.read,
        write=partial(_atomic, webanno_writing.write_document),
        write_folder=webanno_writing.write_folder,
    ),
    "csv": Format((".csv",), None, csv.lines, uses_trees=True),
    "text": Format((".txt",), text.read),
}
_READERS = {name: its.read for name, its in FORMATS.items() if its.read}
_WRITTEN = [name for name, its in FORMATS.items() if its.lines or its.write]
_FORMAT_OF_SUFFIX = {suffix: name for name, entry in FORMATS.items() for suffix in entry.suffixes}
_READ_SUFFIXES = tuple(suffix for suffix, name in _FORMAT_OF_SUFFIX.items() if name in _READERS)
_BINARY = ("spacy", "framenet")
_FIRST_LINES = 30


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
) -> list[Record]:
    """The records of a file or a folder, or of a list of paths, Records, Docs and JSON objects."""
    options = ReadOptions(
        format=format,
        encoding=encoding,
        lines=lines,
        text_key=text_key,
        part=part,
        layer=layer,
        complete=complete,
    )
    return list(stream(source, options))


def write(records: Source, path: Pathish, *, format: str | None = None) -> None:
    """Write records, all or nothing, and log what the format could not hold."""
    entry, path, diagnostics = format_for(path, format), Path(path), Diagnostics()
    if entry.write_folder and path.suffix.lower() not in entry.suffixes:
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
    records: Iterable[Record], format: Format, file: BinaryIO, diagnostics: Diagnostics
) -> None:
    assert format.lines
    for line in format.lines(records, diagnostics):
        # A user's key may hold half a surrogate pair, which this writes as JSON's own escape.
        file.write(line.encode(errors="backslashreplace") + b"\n")


def printed_format(name: str, *others: str) -> Format:
    """`others` are names that the caller prints by itself, sentence by sentence."""
    check_choice(
        "without -o, --to", name, [*(its for its in FORMATS if FORMATS[its].lines), *others]
    )
    return FORMATS.get(name, Format((), None, uses_trees=True))


def format_for(path: Pathish, format: str | None = None) -> Format:
    """Commands call this first too, so that a bad output name fails before the work."""
    if format is not None:
        check_choice("--to", format, _WRITTEN)
    output = Path(path)
    name = format or _FORMAT_OF_SUFFIX.get(output.suffix.lower())
    entry = FORMATS[name] if name in _WRITTEN else None
    if entry and entry.write_folder and output.suffix.lower() not in entry.suffixes:
        # The folder is replaced whole, and one that is in use holds an annotator's work.
        if output.exists() and not (output.is_dir() and not any(output.iterdir())):
            raise SemisrlError(f"{path}: a folder for {name} must be new or empty")
    elif output.is_dir():
        raise SemisrlError(f"{path}: the output must be a file, and this is a folder")
    if entry is None:
        suffixes = ", ".join(suffix for name in _WRITTEN for suffix in FORMATS[name].suffixes[:1])
        raise SemisrlError(f"{path}: the name of the output must end in one of: {suffixes}")
    return entry


def stream(source: Source, options: ReadOptions | None = None) -> Iterator[Record]:
    """Checked records, one at a time. Paths are checked at once, before any long work."""
    options = options or ReadOptions()
    if options.format is not None:
        check_choice("--from", options.format, _READERS)
    alone = isinstance(source, str | PathLike | Record | Doc | Mapping)
    items: Iterable[Any] = [source] if alone else source  # type: ignore[assignment]
    for item in items if isinstance(items, list | tuple) else ():
        if isinstance(item, str | PathLike):
            _existing(item)
    return _records(items, options)


def _records(items: Iterable[Any], options: ReadOptions) -> Iterator[Record]:
    for number, item in enumerate(items, 1):
        origin = f"record {number}"
        if isinstance(item, str | PathLike):
            yield from _read_path(_existing(item), options)
        elif isinstance(item, Record):
            yield check_record(item if item.origin else replace(item, origin=origin))
        elif isinstance(item, Doc):
            yield check_record(docbin.with_tree(docbin.record_of(item, origin), item))
        else:
            yield check_record(jsonl.from_json(item, origin, options.text_key))


def _existing(name: Pathish) -> Path:
    is_text = " " in Path(name).name
    return existing(name, "; a string is a path, so give a text as Record(text)" * is_text)


def _read_path(path: Path, options: ReadOptions) -> Iterator[Record]:
    is_release = framenet.is_release(path) if path.is_dir() else path.suffix.lower() == ".zip"
    if is_release:
        yield from map(check_record, framenet.read(path, options))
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
    name = options.format or _format_of(path, options.encoding)
    if name not in _READERS:
        raise SemisrlError(
            f"{path}: unknown format; the name must end in one of: "
            f"{', '.join(_READ_SUFFIXES)} (`semisrl convert --from` reads any name)"
        )
    if options.part is not None and not FORMATS[name].needs_trees:
        raise SemisrlError(
            f"{path}: --part chooses a part of a FrameNet release or of CoNLL-U only"
        )
    if name in _BINARY and path.suffix.lower() == ".gz":
        raise SemisrlError(f"{path}: only text formats are read through gzip; unpack this")
    for record in _READERS[name](path, options):
        # A WebAnno file that lacks the layer says nothing of targets.
        record.complete |= options.complete and name not in ("framenet", "text", "webanno")
        yield check_record(record)


def _format_of(path: Path, encoding: str) -> str | None:
    """By the name, unless that is one that many formats have."""
    name = _FORMAT_OF_SUFFIX.get(_suffix_of(path))
    # What is read from a pipe is gone.
    may_differ = name in (None, "text", "webanno") and path.is_file()
    return (may_differ and _by_content(path, encoding)) or name


def _suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _by_content(path: Path, encoding: str) -> str | None:
    # What cannot be read is left to the reader, which says why.
    with suppress(SemisrlError), closing(read_lines(path, encoding)) as lines:
        for _, line in islice(lines, _FIRST_LINES):
            if line.startswith("#FORMAT=WebAnno"):
                return "webanno"
            if line.strip() and not line.startswith("#"):
                is_row = line.startswith(("1\t", "1-")) and line.count("\t") >= 9
                return "conll" if is_row else None
    return None


def _read_folder(folder: Path, options: ReadOptions) -> Iterator[Record]:
    reader = _READERS.get(options.format or "")
    suffixes = [its for its in _READ_SUFFIXES if reader in (None, _READERS[_FORMAT_OF_SUFFIX[its]])]
    packed = [f"{its}.gz" for its in suffixes if _FORMAT_OF_SUFFIX[its] not in _BINARY]
    diagnostics = Diagnostics()
    for path in files_in(folder, suffixes, also=packed):
        suffix = _suffix_of(path)
        if suffix == ".tsv" and _by_content(path, options.encoding) != "webanno":
            diagnostics.add(
                "Files skipped, as they are not WebAnno TSV in this --encoding", str(path)
            )
        elif reader or suffix != ".txt" or not path.with_suffix(".ann").is_file():
            yield from _read_path(path, options)
    diagnostics.report()
