"""Standard input and output, pipes and devices."""

import codecs
import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryFile, gettempdir
from typing import IO, Any, BinaryIO

from ..util.errors import SemisrlError

# As an input this name means standard input, and as an output standard output.
STANDARD_STREAM = Path("-")

# All control characters but tabs and line ends
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)")


def escaped(text: str) -> str:
    r"""Return a text that a terminal shows and does not obey: ESC becomes "\x1b", and so on."""
    return _CONTROL.sub(lambda found: f"\\x{ord(found[0]):02x}", text)


def is_stream(name: str | os.PathLike[str]) -> bool:
    """Return whether a path is "-", a pipe or a device, and so neither a file nor a folder."""
    path = Path(name)
    return path == STANDARD_STREAM or (path.exists() and not path.is_file() and not path.is_dir())


class _Pipe:
    """A stream that can be read only once, with a copy of what was read if that is to be kept.

    It is not copied whole at the start, so `label` prints while a program still feeds it, and an
    endless line is refused before it fills the disk.
    """

    def __init__(self, source: Any, copy: IO[bytes] | None = None) -> None:
        self._source, self._copy, self._has_ended = source, copy, False

    def read(self, position: int, size: int) -> bytes:
        if self._copy:
            self._copy.seek(position)
            if data := self._copy.read(size):
                return data
        # A terminal would wait for more input after its end.
        data = b"" if self._has_ended else self._source.read1(size)
        self._has_ended = not data
        if self._copy:
            with _named(gettempdir()):
                self._copy.write(data)
                self._copy.flush()
        return data


class _PipeReader(io.RawIOBase):
    """Reads a `_Pipe` from its start, and leaves it open."""

    def __init__(self, pipe: _Pipe) -> None:
        self._pipe, self._position = pipe, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._pipe.read(self._position, len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


@dataclass
class _Command:
    """What a running command has read that its function does not know of."""

    code: Path | None
    open_files: ExitStack
    pipes: dict[Path, _Pipe] = field(default_factory=dict)


_command: ContextVar[_Command | None] = ContextVar("command", default=None)


@contextmanager
def command_scope(code: Path | None = None) -> Iterator[None]:
    """Within the block, pipes can be read more than once, and the file `code` counts as an input.

    What is read from a pipe is kept in a temporary file.
    """
    with ExitStack() as open_files:
        token = _command.set(_Command(code, open_files))
        try:
            yield
        finally:
            _command.reset(token)


def imported_code() -> Path | None:
    """Return the file that the running command has imported with --code, if any."""
    command = _command.get()
    return command.code if command else None


def is_rereadable(path: Path) -> bool:
    """Return whether the start of an input can be inspected without being lost to its reader."""
    return _command.get() is not None if is_stream(path) else path.is_file()


def opened(path: Path) -> io.BufferedReader:
    """Open a file, a pipe or "-" to read its bytes from the start."""
    command = _command.get()
    if not is_stream(path) or (command is None and path != STANDARD_STREAM):
        return path.open("rb")
    if command is None:
        return io.BufferedReader(_PipeReader(_Pipe(_standard_input())))
    if path not in command.pipes:
        keep = command.open_files.enter_context
        source = _standard_input() if path == STANDARD_STREAM else keep(path.open("rb"))
        command.pipes[path] = _Pipe(source, keep(TemporaryFile()))  # noqa: SIM115
    return io.BufferedReader(_PipeReader(command.pipes[path]))


def _standard_input() -> BinaryIO:
    if sys.stdin is None:
        raise SemisrlError("-: standard input is closed")
    return sys.stdin.buffer


class _Output(io.RawIOBase):
    """Passes UTF-8 on to a stream. A terminal gets no escape codes, and an error gets its name."""

    def __init__(self, stream: IO[bytes], name: str) -> None:
        self._stream, self._name = stream, name
        decoder = codecs.getincrementaldecoder("utf-8")("backslashreplace")
        self._decode = decoder.decode if stream.isatty() else None

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        shown = escaped(self._decode(data)).encode() if self._decode else data
        with _named(self._name):
            self._stream.write(shown)
        return len(data)


@contextmanager
def _named(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, name) from None


@contextmanager
def written_through(stream: IO[bytes], name: str) -> Iterator[Any]:
    """Yield a binary file that writes to a stream, and flush that on success."""
    yield _Output(stream, name)
    with _named(name):
        stream.flush()


@contextmanager
def standard_output() -> Iterator[BinaryIO]:
    """Yield standard output as a binary file, to which users' text can be written as UTF-8."""
    with written_through(sys.stdout.buffer, "standard output") as file:
        yield file


def status_of(stream: IO[Any] | None) -> os.stat_result | None:
    """Return the status of the file behind a standard stream, or None if there is none."""
    try:
        return os.fstat(stream.fileno()) if stream else None
    except (OSError, ValueError):
        return None
