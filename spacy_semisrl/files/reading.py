"""Reading text from a file, a gzip file or a pipe."""

import codecs
import gzip
import io
import re
import tomllib
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator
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

# The lines between which a language model puts the content of a file
FENCE = re.compile(r"(?m)^```\w*[ \t]*$")

# What the error handler "surrogateescape" makes of a byte that it cannot decode
_UNDECODED = re.compile("[\udc80-\udcff]")


def read_lines(
    path: Path,
    encoding: str,
    *,
    as_stored: bool = False,
    undecodable: Callable[[str, str], str] | None = None,
) -> Generator[tuple[str, str], None, None]:
    """Yield each line of a text file as ("file:line", line), with its line end.

    Args:
        path: The file, a pipe or "-". A .gz file is decompressed.
        encoding: Its encoding.
        as_stored: Whether to keep a byte order mark and carriage returns.
        undecodable: Takes the message for a line that cannot be decoded, and the line, and returns
            what to yield instead. Without it, such a line is an error.
    """
    limit, name = _limit(path), str(path)
    is_packed_file = _is_gzip(path) and path.is_file()
    room = max(MAX_CHARACTERS, MAX_GZIP_RATIO * path.stat().st_size) if is_packed_file else None
    with _decoded(path, encoding, as_stored) as file:
        for number, line in enumerate(iter(partial(file.readline, limit or -1), ""), 1):
            origin = f"{name}:{number}"
            if "\0" in line:
                raise SemisrlError(
                    f"{origin}: there are NUL characters, so this is UTF-16 or no text at all; "
                    "save it as UTF-8, or give --encoding utf-16, utf-16-le or utf-16-be"
                )
            if len(line) == limit:
                raise _size_error(origin, "a line")
            if room is not None and (room := room - len(line)) < 0:
                raise ratio_error(path)
            if not line.isascii() and (found := _UNDECODED.search(line)):
                byte = found[0].encode(errors="surrogateescape").hex().upper()
                message = _not_decodable(origin, f"the byte {byte}", encoding)
                if undecodable is None:
                    raise SemisrlError(message)
                line = undecodable(message, line)
            yield origin, line


def read_text(path: Path, encoding: str = "utf-8", *, as_stored: bool = False) -> str:
    """Return all the text that `read_lines` would yield."""
    return joined_text(path, read_lines(path, encoding, as_stored=as_stored))


def joined_text(path: Path, lines: Iterable[tuple[str, str]]) -> str:
    """Return the text of the lines that `read_lines` yields for a file."""
    limit, text = _limit(path), io.StringIO(newline="")
    for _, line in lines:
        text.write(line)
        if limit and text.tell() >= limit:
            raise _size_error(str(path), "a text")
    return text.getvalue()


def read_toml(path: Path) -> dict[str, Any]:
    """Return the parsed content of a TOML file."""
    # Text that is pasted from a web page or a chat has no-break spaces, or a fence around it.
    text = read_text(path).replace("\xa0", " ")
    text = FENCE.sub("", text) if FENCE.match(text.lstrip()) else text
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        hint = '; write " in place of “ and ”' if re.search(r"[=\[]\s*“", text) else ""
        raise SemisrlError(f"{path}: not TOML: {error}{hint}") from None


@contextmanager
def _decoded(path: Path, encoding: str, as_stored: bool) -> Iterator[TextIO]:
    """Open a text file, and turn the errors of reading it into messages."""
    with opened(path) as stored:
        content: Any = gzip.GzipFile(fileobj=stored, mode="rb") if _is_gzip(path) else stored
        try:
            codec = codecs.lookup(encoding).name
            codec = "utf-8-sig" if codec == "utf-8" and not as_stored else codec
            file = io.TextIOWrapper(content, codec, "surrogateescape", "" if as_stored else None)
        except LookupError:
            raise SemisrlError(f"--encoding is {encoding!r}, which is no text encoding") from None
        try:
            if _is_gzip(path) and path.is_file():
                _check_start_of_gzip(path)
            yield file
        except UnicodeError:  # Encodings of several bytes, such as UTF-16, cannot escape all.
            raise SemisrlError(_not_decodable(str(path), "some of this", encoding)) from None
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise SemisrlError(f"{path}: not a whole gzip file") from None


def _check_start_of_gzip(path: Path) -> None:
    """Refuse a file that passes both limits at its start, which a reader takes minutes to find."""
    with path.open("rb") as file:
        start = file.read(MAX_CHARACTERS // MAX_GZIP_RATIO)
    if len(zlib.decompressobj(wbits=31).decompress(start, MAX_CHARACTERS + 1)) > MAX_CHARACTERS:
        raise ratio_error(path)


def _is_gzip(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def _limit(path: Path) -> int | None:
    """Return the length at which a line or a whole text of this input is refused, if any."""
    return MAX_CHARACTERS + 1 if _is_gzip(path) or is_stream(path) else None


def _not_decodable(origin: str, what: str, encoding: str) -> str:
    # Another --encoding would garble the inputs that are right, so it is not advised for one file.
    return (
        f"{origin}: {what} is not {encoding} text; save this file as UTF-8 "
        "(--encoding is for inputs that all have one other encoding)"
    )


def ratio_error(path: Path) -> SemisrlError:
    """Return the error for a packed file that grows past both limits."""
    return SemisrlError(
        f"{path}: this unpacks to over {MAX_GZIP_RATIO} times its size, and to over "
        f"{MAX_CHARACTERS:,} bytes; if that is right, unpack it first"
    )


def _size_error(origin: str, what: str) -> SemisrlError:
    return SemisrlError(
        f"{origin}: {what} from a gzip file or a pipe may have at most {MAX_CHARACTERS:,} "
        "characters; give it as a plain file"
    )
