"""Checks that an output will not take the place of an input. Commands make them before any work."""

import json
import os
import re
import stat
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from ..util.diagnostics import quote
from ..util.errors import SemisrlError
from .finding import Pathish, is_pipeline, visible_files
from .reading import read_lines, read_text
from .streams import STANDARD_STREAM, imported_code, is_stream, status_of
from .writing import replacing

_WORD_OR_SIGN = re.compile(r"[^\W_]+|[^\w\s]")
_JSON_ESCAPES = re.compile(r"(?:\\u[0-9a-fA-F]{4})+")


def check_not_read(output: Pathish | None, *sources: object) -> None:
    """Refuse an output file that is an input under any name, or that lies in an input folder.

    Args:
        output: The file to be written, "-" for standard output, or None for no output.
        sources: All that the command reads: paths, lists of them, and the names of pipelines and
            schemes. Whatever is no existing path is ignored.
    """
    status = None if output is None else _file_status(Path(output), sys.stdout)
    if output is None or status is None:
        return
    for source in _paths([*sources, imported_code()]):
        for file in _files_read(source):
            found = _file_status(file, sys.stdin)
            if found and os.path.samestat(found, status):
                name = "standard output" if Path(output) == STANDARD_STREAM else output
                alias = "" if file == Path(output) else f", as {file}"
                raise SemisrlError(
                    f"{name}: the output is among the inputs{alias}; write it elsewhere"
                )


def check_output_folder(output: Pathish | None, *sources: object) -> None:
    """Refuse an output that cannot be a folder, or that is one of the input folders `sources`."""
    if output is None:
        return
    if is_stream(output):
        raise SemisrlError(f"{output}: the output must be a folder, and this is a pipe or a device")
    folder = Path(output)
    for path in (folder, *folder.parents):
        if path.is_file():
            raise SemisrlError(f"{path}: the output must be a folder, and this is a file")
    if folder.is_dir() and any(map(folder.samefile, filter(Path.is_dir, _paths(sources)))):
        raise SemisrlError(f"{output}: the output is among the inputs; write it elsewhere")


@contextmanager
def converting(source: object, output: Pathish, encoding: str) -> Iterator[Path]:
    """Yield the path that a conversion writes to, which is the output unless that is the source.

    A text file is converted in place only if each of its words and signs is still there afterwards.
    This is the same test for every format, and it covers what readers pass over, such as comments.
    """
    path, sources = Path(output), list(_paths([source]))
    is_one_file = len(sources) == 1 and sources[0].is_file() and path.is_file()
    if not (is_one_file and sources[0].samefile(path)):
        check_not_read(output, source)
        yield path
        return
    with replacing(path) as scratch:
        before = set(scratch.parent.iterdir())
        yield scratch
        try:
            if set(scratch.parent.iterdir()) - before != {scratch}:
                raise SemisrlError("this format has several files")
            _check_kept(path, encoding, scratch)
        except SemisrlError as error:
            raise SemisrlError(
                f"{output}: not converted in place, as {error}; write it elsewhere"
            ) from None


def _check_kept(old: Path, encoding: str, new: Path) -> None:
    """Raise an error that names the first line with a word or a sign that the new file lacks."""
    try:
        kept = Counter(word for _, line in read_lines(new, "utf-8") for word in _words(line))
    except SemisrlError:
        raise SemisrlError("only text can be checked for losses") from None
    # Of a word that occurs several times, it is not known which is missing. So the line is named
    # that has a word which is wholly gone, if there is one.
    lost = None
    for origin, line in read_lines(old, encoding):
        for word in _words(line):
            if word not in kept:
                raise SemisrlError(f"that would drop {quote(word)} at {origin}")
            kept[word] -= 1
            if kept[word] < 0:
                lost = lost or word
    if lost:
        raise SemisrlError(f"that would drop an occurrence of {quote(lost)}")


def _words(line: str) -> list[str]:
    """Return the words and signs of a line, with JSON's escapes read as their characters."""
    return _WORD_OR_SIGN.findall(_JSON_ESCAPES.sub(lambda at: json.loads(f'"{at[0]}"'), line))


def _paths(sources: Iterable[object]) -> Iterator[Path]:
    """Yield those of the sources, and of the items of lists among them, that are existing paths."""
    for source in sources:
        if isinstance(source, list | tuple | set):
            yield from _paths(source)
        elif isinstance(source, str | os.PathLike):
            # Unlike Path.exists, this does not raise for a text that is too long to be a path.
            is_found = os.path.exists(source)  # noqa: PTH110
            if is_found or Path(source) == STANDARD_STREAM:
                yield Path(source)


def _files_read(source: Path) -> list[Path]:
    """Return the files that a command may read of a file, a folder or a saved pipeline."""
    if not source.is_dir():
        return [source]
    files = visible_files(source)
    if not is_pipeline(source):
        return files
    try:
        components = json.loads(read_text(source / "meta.json"))["components"]
    except (ValueError, KeyError, TypeError):
        return files
    own = {"meta.json", "config.cfg", "tokenizer", "vocab", *components}
    return [file for file in files if file.relative_to(source).parts[0] in own]


def _file_status(path: Path, standard: IO[str] | None) -> os.stat_result | None:
    """Return the status of a regular file, or for "-" of one that `standard` is redirected to."""
    if path == STANDARD_STREAM:
        status = status_of(standard)
    else:
        status = path.stat() if path.exists() else None
    return status if status and stat.S_ISREG(status.st_mode) else None
