"""The file beside `teach`'s output that keeps each reply as it arrives (see docs/commands.md)."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Any

from filelock import FileLock, Timeout

from ..formats.json_files import parsed
from ..formats.jsonl import json_object
from ..util.errors import SemisrlError, check_version, located

VERSION = 1


class Journal:
    """A list of JSON objects that only grows. Several threads may append to it.

    Args:
        path: The file that holds it, or None for one in memory.
        is_writable: Whether new entries go to the file too.

    Attributes:
        entries: Those of the file, and the new ones.
    """

    def __init__(self, path: Path | None, *, is_writable: bool = True) -> None:
        self.path, self._is_writable, self._lock = path, is_writable, Lock()
        self.entries: list[dict[str, Any]] = []
        stored = path.read_bytes() if path and path.exists() else b""
        *lines, unfinished = stored.split(b"\n")
        for number, line in enumerate(lines, 1):
            value = parsed(line.decode(errors="replace"), f"{path}:{number}")
            with located(f"{path}:{number}"):
                self.entries.append(json_object(value, "an entry"))
        if self.entries:
            check_version(str(path), self.entries[0].get("version"), VERSION)
        # What follows the last line end was being written when the process was killed.
        if path and is_writable and unfinished:
            os.truncate(path, len(stored) - len(unfinished))

    def append(self, entry: dict[str, Any]) -> None:
        """Add an entry, which is on the disk when this returns."""
        with self._lock:
            line = json.dumps(entry if self.entries else {"version": VERSION} | entry) + "\n"
            if self.path and self._is_writable:
                _append(self.path, line)
            self.entries.append(json.loads(line))


def _append(path: Path, line: str) -> None:
    """Add a line to a private file, whole or not at all."""
    path.touch(0o600)
    size = path.stat().st_size
    try:
        with path.open("ab") as file:
            file.write(line.encode())
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        os.truncate(path, size)
        raise OSError(error.errno, error.strerror, str(path)) from None


@contextmanager
def journal_of(output: Path | None, *, is_writable: bool) -> Iterator[Journal]:
    """Open and lock an output's journal. Two runs at once would buy each answer twice."""
    path = output and output.with_name(f"{output.name}.journal")
    if path is None or not is_writable:
        yield Journal(path, is_writable=False)
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path.with_name(f".{path.name}.lock"), timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise SemisrlError(f"{output}: another `semisrl teach` is writing this output") from None
    try:
        yield Journal(path)
    finally:
        lock.release()
