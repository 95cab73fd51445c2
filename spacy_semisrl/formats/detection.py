"""Finding the format of a file, and the files of a folder that are to be read."""

from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path

from ..files import Pathish, files_in, is_rereadable, is_stream, read_lines, suffix_of
from ..util.errors import SemisrlError
from .capabilities import AnnotationFormat
from .catalog import FORMATS
from .options import ReadOptions
from .text import MARKUP_SUFFIXES

# How much of the top of a file is searched for a sign of its format
_FIRST_LINES = 30
_FIRST_CHARACTERS = 50_000
# What a file with no suffix is read as
_DEFAULT_SUFFIX = ".txt"
# Files with these endings hold all kinds of things, so a user's format goes before a built-in one.
_OPEN_SUFFIXES = (".json", *MARKUP_SUFFIXES)


def format_of(path: Path, options: ReadOptions) -> AnnotationFormat:
    """Return the format to read a file in: the one named, or else by its suffix and content."""
    if options.format:
        return FORMATS[options.format]
    if archive := corpus_format(path, None):
        return archive
    entry = _readable_suffixes().get(_suffix_of(path))
    if is_rereadable(path) and not (entry and entry.is_custom):
        found = _claimant(path, options.encoding)
        if not found and _is_nameless_pipe(path):
            found = _piped_format(path, options.encoding)
        if not found and (entry is None or entry.has_generic_suffix):
            found = _recognizer(path, options.encoding)
        entry = found or entry
    if entry is None:
        raise SemisrlError(
            f"{path}: unknown format; the name must end in one of: "
            f"{', '.join(_readable_suffixes())} (`semisrl convert --from` reads any name)"
        )
    return entry


def corpus_format(path: Path, named: str | None) -> AnnotationFormat | None:
    """Return the format that reads this folder or archive whole, unless a user's is named."""
    if named is not None and FORMATS[named].is_custom:
        return None
    return next((e for e in FORMATS.values() if e.is_corpus and e.is_corpus(path)), None)


def files_to_read(folder: Path, options: ReadOptions) -> Iterator[Path]:
    """Yield the files under a folder: those of all formats, or of the one named.

    Files that are read with another, labelling configs and unrelated tables are left out.
    """
    formats = _readable_suffixes(options.format)
    gzipped = [f"{suffix}.gz" for suffix, entry in formats.items() if entry.reads_gzip]
    configs = tuple(ending for entry in FORMATS.values() for ending in entry.config_endings)
    beside = FORMATS[options.format].beside if options.format else ()
    companions = (*configs, *beside)
    for path in files_in(folder, formats, gzipped, default=_DEFAULT_SUFFIX, companions=companions):
        suffix = _suffix_of(path)
        is_read_with_another = (not options.format or suffix in beside) and standoff_files(path)
        if is_read_with_another or path.name.endswith(configs):
            continue
        if _is_wanted(path, formats[suffix], options):
            yield path
        else:
            kind = f"Files skipped, as they are not {formats[suffix].title} in this --encoding"
            options.diagnostics.add(kind, str(path))


def _is_wanted(path: Path, entry: AnnotationFormat, options: ReadOptions) -> bool:
    """Return whether a folder's file has the content that its suffix suggests, or that is named."""
    if not (entry.has_generic_suffix and (entry.recognizes or entry.claims or entry.suits)):
        return True
    if found := _claimant(path, options.encoding) or _recognizer(path, options.encoding):
        return _suffix_of(path) in found.suffixes and (found is entry or not options.format)
    return bool(entry.suits and entry.suits(_start_of(path, options.encoding), options))


def standoff_files(path: Path) -> list[Path]:
    """Return the files of annotations beside a file, with which that file is read."""
    own = _suffix_of(path)
    suffixes = (s for entry in FORMATS.values() if own in entry.beside for s in entry.suffixes)
    others = (path.with_suffix(suffix) for suffix in suffixes if suffix != own)
    return [other for other in others if other.is_file()]


def check_not_standoff_text(output: Pathish) -> None:
    """Refuse an output that would replace a file on which the annotations beside it depend."""
    if Path(output).is_file() and (annotations := standoff_files(Path(output).resolve())):
        raise SemisrlError(
            f"{output}: {annotations[0].name} needs this file as it is; write the output elsewhere"
        )


def names_by_suffix(*, readable: bool) -> dict[str, str]:
    """Return, for each suffix, the name of the first format that reads it, or else writes it."""
    names: dict[str, str] = {}
    for name, entry in FORMATS.items():
        for suffix in entry.suffixes if (entry.read if readable else entry.is_writable) else ():
            first = names.setdefault(suffix, name)
            if entry.is_custom and suffix in _OPEN_SUFFIXES and not FORMATS[first].is_custom:
                names[suffix] = name
    return names


def _readable_suffixes(format: str | None = None) -> dict[str, AnnotationFormat]:
    """Return each readable suffix with its format: all, or those that share `format`'s reader."""
    if format is None:
        return {suffix: FORMATS[name] for suffix, name in names_by_suffix(readable=True).items()}
    entries = (entry for entry in FORMATS.values() if entry.read is FORMATS[format].read)
    return {suffix: entry for entry in entries for suffix in entry.suffixes}


def _claimant(path: Path, encoding: str) -> AnnotationFormat | None:
    """Return the first format that has a file's suffix and claims the file by its start."""
    suffix, is_nameless = _suffix_of(path), _is_nameless_pipe(path)
    entries = [e for e in FORMATS.values() if e.claims and (is_nameless or suffix in e.suffixes)]
    start = _start_of(path, encoding) if entries else ""
    return next((entry for entry in entries if entry.claims and entry.claims(start)), None)


def _piped_format(path: Path, encoding: str) -> AnnotationFormat | None:
    """Return the format that one of the first lines of a pipe looks like."""
    for line in _start_of(path, encoding).split("\n")[:_FIRST_LINES]:
        for entry in FORMATS.values():
            if entry.recognizes_piped and entry.recognizes_piped(line):
                return entry
    return None


def _is_nameless_pipe(path: Path) -> bool:
    return not suffix_of(path) and is_stream(path)


def _start_of(path: Path, encoding: str) -> str:
    """Return the first lines of a file, or "" if it is unreadable, as the reader will report."""
    start, size = [], 0
    with suppress(SemisrlError), closing(_inspected_lines(path, encoding)) as lines:
        for _, line in lines:
            start.append(line)
            if (size := size + len(line)) > _FIRST_CHARACTERS:
                break
    return "".join(start)


def _inspected_lines(path: Path, encoding: str) -> Generator[tuple[str, str], None, None]:
    """Yield a file's lines, also those with a wrong byte, as the signs of a format are ASCII."""
    return read_lines(path, encoding, undecodable=lambda _, line: line)


def _recognizer(path: Path, encoding: str) -> AnnotationFormat | None:
    """Return the format that recognizes a file's leading comments, first other line or header."""
    candidates = list(FORMATS.values())
    # An unreadable file is left to the reader, which reports the cause.
    with suppress(SemisrlError), closing(_inspected_lines(path, encoding)) as lines:
        for _, line in islice(lines, _FIRST_LINES):
            for entry in candidates:
                if entry.recognizes and entry.recognizes(line):
                    return entry
            if line.strip() and not line.startswith("#"):
                candidates = [entry for entry in candidates if entry.has_title_rows]
    return None


def _suffix_of(path: Path) -> str:
    """Return a file's suffix in lower case, ignoring a final .gz, or else the default one."""
    return suffix_of(path) or _DEFAULT_SUFFIX
