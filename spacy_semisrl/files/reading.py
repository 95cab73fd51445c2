"""Reading text from a file, a gzip file or a pipe."""

import codecs
import gzip
import io
import tomllib
import zlib
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TextIO

from ..util.errors import SemisrlError
from .streams import is_stream, opened

# The size of a gzip file or a pipe does not tell how much text it has. So this is the most of it
# that is held at once, as one line or one text.
MAX_CHARACTERS = 50_000_000
# Past that many characters, the most that a gzip file may grow. Prose grows 3 times, and XML 20.
MAX_GZIP_RATIO = 100

_BLOCK = 1 << 20
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def read_lines(
    path: Path, encoding: str, *, as_stored: bool = False
) -> Generator[tuple[str, str], None, None]:
    """Yield each line of a text file as ("file:line", line), with its line end.

    A .gz file is decompressed. `as_stored` keeps a byte order mark and carriage returns.
    """
    limit, name = _limit(path), str(path)
    with _decoded(path, encoding, as_stored) as file:
        for number, line in enumerate(iter(partial(file.readline, limit or -1), ""), 1):
            if "\0" in line:
                raise _nul_error(path, number)
            if len(line) == limit:
                raise _size_error(f"{name}:{number}", "a line")
            yield f"{name}:{number}", line


def read_text(path: Path, encoding: str = "utf-8", *, as_stored: bool = False) -> str:
    """Return all the text that `read_lines` would yield."""
    limit, blocks, size = _limit(path), [], 0
    with _decoded(path, encoding, as_stored) as file:
        while block := file.read(_BLOCK):
            blocks.append(block)
            if "\0" in block:
                raise _nul_error(path, "".join(blocks).partition("\0")[0].count("\n") + 1)
            size += len(block)
            if limit and size >= limit:
                raise _size_error(str(path), "a text")
    return "".join(blocks)


def read_toml(path: Path) -> dict[str, Any]:
    """Return the parsed content of a TOML file."""
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise SemisrlError(f"{path}: not TOML: {error}") from None


@contextmanager
def _decoded(path: Path, encoding: str, as_stored: bool) -> Iterator[TextIO]:
    """Open a text file, and turn the errors of reading it into messages."""
    with opened(path) as stored:
        content = io.BufferedReader(_Unpacked(path, stored)) if _is_gzip(path) else stored
        try:
            codec = codecs.lookup(encoding).name
            codec = "utf-8-sig" if codec == "utf-8" and not as_stored else codec
            file = io.TextIOWrapper(content, codec, newline="" if as_stored else None)
        except LookupError:
            raise SemisrlError(f"--encoding is {encoding!r}, which is no text encoding") from None
        start, is_wide = content.peek(), codec.startswith(("utf-16", "utf-32"))
        # cp1252 and its like would decode any UTF-16, to nonsense.
        if start.startswith(_UTF16_MARKS) and not is_wide:
            wide = "utf-32" if start.startswith(codecs.BOM_UTF32_LE) else "utf-16"
            raise SemisrlError(
                f"{path}: this is {wide.upper()} text, not {encoding}; "
                f"save it as UTF-8, or give --encoding {wide}"
            )
        try:
            yield file
        except UnicodeError:
            if b"\0" in start and not is_wide:
                raise _nul_error(path, start.partition(b"\0")[0].count(b"\n") + 1) from None
            likely = "utf-16-le" if b"\0" in start else "cp1252"
            raise SemisrlError(
                f"{path}: not {encoding} text; name its encoding with --encoding, such as {likely}"
            ) from None


class _Unpacked(io.RawIOBase):
    """The content of a gzip file, which is refused if it grows too much."""

    def __init__(self, path: Path, packed: io.BufferedReader) -> None:
        self._path, self._packed, self._has_looked_ahead = path, packed, False
        self._file = gzip.GzipFile(fileobj=packed, mode="rb")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            size = self._file.readinto1(buffer)
            if self._packed.seekable() and _has_grown_much(self._file, self._packed):
                self._check_size()
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise SemisrlError(f"{self._path}: not a whole gzip file") from None
        return size

    def _check_size(self) -> None:
        is_too_large = self._file.tell() > MAX_CHARACTERS
        if not self._has_looked_ahead:
            # Unpacking up to the limit takes a moment, where a reader would take minutes.
            self._has_looked_ahead = True
            with self._path.open("rb") as packed, gzip.GzipFile(fileobj=packed) as file:
                is_large = file.seek(MAX_CHARACTERS + 1) > MAX_CHARACTERS
                is_too_large |= is_large and _has_grown_much(file, packed)
        if is_too_large:
            raise SemisrlError(
                f"{self._path}: this unpacks to over {MAX_GZIP_RATIO} times its size, and to over "
                f"{MAX_CHARACTERS:,} bytes; if that is right, unpack it first"
            )


def _has_grown_much(file: gzip.GzipFile, packed: io.BufferedReader) -> bool:
    return file.tell() > MAX_GZIP_RATIO * packed.tell()


def _is_gzip(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def _limit(path: Path) -> int | None:
    """Return the length at which a line or a whole text of this input is refused, if any."""
    return MAX_CHARACTERS + 1 if _is_gzip(path) or is_stream(path) else None


def _nul_error(path: Path, line: int) -> SemisrlError:
    return SemisrlError(
        f"{path}:{line}: there are NUL characters, so this is UTF-16 or no text at all; "
        "save it as UTF-8, or give --encoding utf-16-le or utf-16-be"
    )


def _size_error(origin: str, what: str) -> SemisrlError:
    return SemisrlError(
        f"{origin}: {what} from a gzip file or a pipe may have at most {MAX_CHARACTERS:,} "
        "characters; give it as a plain file"
    )
