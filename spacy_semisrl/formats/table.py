"""The table of formats, and reading and writing through it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO

from spacy.tokens import Doc

from ..errors import SemisrlError, check_choice
from ..files import Pathish, existing, files_in, replacing
from ..notes import Notes
from ..records import Record, check_record
from . import conllu, docbin, framenet, jsonl, roles, text
from .options import ReadOptions

Source = Pathish | Iterable[Pathish | Record | Doc | Mapping[str, Any]]


@dataclass(frozen=True)
class Format:
    suffixes: tuple[str, ...]
    read: Callable[[Path, ReadOptions], Iterator[Record]]
    write: Callable[[Iterable[Record], Path, Notes], None] | None = None


_LINE_FORMATS = {"jsonl": jsonl.lines, "roles": roles.lines}


def print_records(records: Iterable[Record], format: str, file: BinaryIO, notes: Notes) -> None:
    check_choice("without -o, --to", format, _LINE_FORMATS)
    for line in _LINE_FORMATS[format](records, notes):
        # A user's key may hold half a surrogate pair, which this writes as JSON's own escape.
        file.write(line.encode(errors="backslashreplace") + b"\n")


def _write_lines(format: str, records: Iterable[Record], path: Path, notes: Notes) -> None:
    with path.open("wb") as file:
        print_records(records, format, file, notes)


FORMATS = {
    "jsonl": Format((".jsonl",), jsonl.read, partial(_write_lines, "jsonl")),
    "roles": Format((".roles",), roles.read, partial(_write_lines, "roles")),
    "spacy": Format((".spacy",), docbin.read, docbin.write),
    "framenet": Format((".xml", ".zip"), framenet.read),
    "conllu": Format((".conllu",), conllu.read),
    "text": Format((".txt",), text.read),
}
_FORMAT_OF_SUFFIX = {suffix: name for name, entry in FORMATS.items() for suffix in entry.suffixes}


def read(
    source: Source,
    *,
    format: str | None = None,
    encoding: str = "utf-8",
    lines: bool = False,
    text_key: str = "text",
    part: str | None = None,
) -> list[Record]:
    """The records of a file or a folder, or of a list of paths, Records, Docs and JSON objects."""
    options = ReadOptions(
        format=format, encoding=encoding, lines=lines, text_key=text_key, part=part
    )
    return list(stream(source, options))


def write(records: Source, path: Pathish, *, format: str | None = None) -> None:
    """Write records, all or nothing, and log what the format could not hold."""
    writer = writer_for(path, format)
    notes = Notes()
    with replacing(Path(path)) as scratch:
        writer(stream(records), scratch, notes)
    notes.report()


def writer_for(
    path: Pathish, format: str | None = None
) -> Callable[[Iterable[Record], Path, Notes], None]:
    """Commands call this first too, so that a bad output name fails before the work."""
    writers = {name: entry.write for name, entry in FORMATS.items() if entry.write}
    if format is not None:
        check_choice("--to", format, writers)
    name = format or _FORMAT_OF_SUFFIX.get(Path(path).suffix.lower())
    if Path(path).is_dir():
        raise SemisrlError(f"{path}: the output must be a file, and this is a folder")
    if name not in writers:
        suffixes = ", ".join(FORMATS[name].suffixes[0] for name in writers)
        raise SemisrlError(f"{path}: the name of the output must end in one of: {suffixes}")
    return writers[name]


def stream(source: Source, options: ReadOptions | None = None) -> Iterator[Record]:
    """Checked records, one at a time. Paths are checked at once, before any long work."""
    options = options or ReadOptions()
    if options.format is not None:
        check_choice("--from", options.format, FORMATS)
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
            yield from map(check_record, _read_path(_existing(item), options))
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
        yield from framenet.read(path, options)
    elif path.is_dir():
        yield from _read_folder(path, options)
    else:
        name = options.format or _FORMAT_OF_SUFFIX.get(path.suffix.lower())
        if options.part is not None and name != "conllu":
            raise SemisrlError(
                f"{path}: --part chooses a part of a FrameNet release or of CoNLL-U only"
            )
        if name is None:
            raise SemisrlError(
                f"{path}: unknown format; the name must end in one of: "
                f"{', '.join(_FORMAT_OF_SUFFIX)} (`semisrl convert --from` reads any name)"
            )
        yield from FORMATS[name].read(path, options)


def _read_folder(folder: Path, options: ReadOptions) -> Iterator[Record]:
    suffixes = FORMATS[options.format].suffixes if options.format else tuple(_FORMAT_OF_SUFFIX)
    for path in files_in(folder, suffixes):
        yield from _read_path(path, options)
