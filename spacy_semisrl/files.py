"""Finding input files, reading lines of text, and writing outputs atomically."""

import codecs
import gzip
import json
import shutil
import tomllib
import zlib
from collections.abc import Collection, Generator, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from .diagnostics import Diagnostics
from .errors import SemisrlError

Pathish = str | PathLike[str]

# Files with no suffix that describe a corpus, and are no part of it
_ABOUT_CORPUS = {"authors", "changelog", "citation", "contents", "copying", "copyright"}
_ABOUT_CORPUS |= {"licence", "license", "makefile", "manifest", "notice", "readme"}


def existing(name: Pathish, hint: str = "") -> Path:
    """Return `name` as a Path. If it does not exist, raise an error that ends with `hint`."""
    path = Path(name)
    try:
        found = bool(name) and path.exists()
    except OSError:  # A text given for a path is too long to be one.
        found = False
    if not found:
        raise SemisrlError(f"{str(name)[:200]}: no such file or folder{hint}")
    return path


def files_in(
    folder: Path, suffixes: Collection[str], also: Collection[str] = (), *, default: str = ""
) -> list[Path]:
    """Return the files with these suffixes at any depth, sorted, and warn about the others.

    Hidden files are ignored. `also` has further suffixes, which the error for a folder with no such
    file does not list. A file with no suffix counts as having `default`, unless it is a README or
    the like, or lies beside files with another of `suffixes`.
    """
    diagnostics, endings = Diagnostics(), (*suffixes, *also)
    visible = [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file() and not any(part[0] == "." for part in path.relative_to(folder).parts)
    ]
    others = {*suffixes} - {default}
    mixed = {path.parent for path in visible if suffix_of(path) in others}
    files = []
    for path in visible:
        name = path.name.lower()
        is_bare = not suffix_of(path) and name not in _ABOUT_CORPUS and path.parent not in mixed
        if name.endswith(endings) or (is_bare and default in suffixes):
            files.append(path)
        elif path.suffix != ".conf":  # brat's configuration files lie among its documents.
            diagnostics.add("Files skipped for their unknown format", str(path))
    if not files:
        raise SemisrlError(f"{folder}: no file in this folder ends in: {', '.join(suffixes)}")
    diagnostics.report()
    return files


def suffix_of(path: Path) -> str:
    """Return a file's suffix in lower case, ignoring a final .gz."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def check_not_read(output: Pathish, *sources: object) -> None:
    """Refuse an output that would replace an input, or be read as one from an input folder."""
    target = Path(output).resolve()
    for source in sources if target.exists() else ():
        for item in source if isinstance(source, list | tuple) else [source]:
            if isinstance(item, str | PathLike) and target.is_relative_to(Path(item).resolve()):
                raise SemisrlError(f"{output}: the output is among the inputs; write it elsewhere")


def read_lines(
    path: Path, encoding: str, *, as_stored: bool = False
) -> Generator[tuple[str, str], None, None]:
    """Yield each line of a text file as ("file:line", line), with its line end.

    A .gz file is decompressed. `as_stored` keeps a byte order mark and carriage returns.
    """
    opened: Any = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        is_plain = codecs.lookup(encoding).name == "utf-8" and not as_stored
        codec = "utf-8-sig" if is_plain else encoding
        file = opened(path, "rt", encoding=codec, newline="" if as_stored else None)
    except LookupError:
        raise SemisrlError(f"--encoding is {encoding!r}, which is no text encoding") from None
    with file:
        try:
            for number, line in enumerate(file, 1):
                yield f"{path}:{number}", line
        except UnicodeError:
            raise SemisrlError(
                f"{path}: not {encoding} text; name its encoding with --encoding, such as cp1252"
            ) from None
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise SemisrlError(f"{path}: not a whole gzip file") from None


def read_text(path: Path) -> str:
    """Return the content of a UTF-8 file."""
    return "".join(line for _, line in read_lines(path, "utf-8"))


def read_toml(path: Path) -> dict[str, Any]:
    """Return the parsed content of a TOML file."""
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise SemisrlError(f"{path}: not TOML: {error}") from None


def write_json(path: Path, data: object) -> None:
    """Write a JSON file atomically."""
    with replacing(path) as scratch:
        scratch.write_text(json.dumps(data, indent=1) + "\n", encoding="utf-8")


def keep_other_files(old: Path, new: Path, own: Collection[str]) -> None:
    """Copy the files that a user added to an output folder, such as a licence, to its replacement.

    `own` names the files that this library writes, which are not copied.
    """
    for path in old.iterdir() if old.is_dir() else ():
        if path.name not in own and not (new / path.name).exists():
            if path.is_dir() and not path.is_symlink():
                shutil.copytree(path, new / path.name, symlinks=True)
            else:
                shutil.copy2(path, new / path.name, follow_symlinks=False)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path for a file or a folder, and move it to `path` on success."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".semisrl-", dir=path.parent) as scratch:
        new, old = Path(scratch, "new"), Path(scratch, "old")
        yield new
        try:
            if new.is_dir() and path.is_dir():
                path.rename(old)
            new.replace(path)
        except BaseException:
            if old.exists() and not path.exists():
                old.rename(path)
            raise
