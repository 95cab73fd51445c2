"""The disk cache: parses, labelled shards and experiment results, by a hash of their inputs."""

import os
import zlib
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

import srsly

from .. import __version__
from ..files import replacing
from ..util.diagnostics import logger

VERSION = 1


def default_folder() -> Path:
    """Return the folder for parses of raw text: $SEMISRL_CACHE, or one in the user cache."""
    shared = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("SEMISRL_CACHE") or shared / "spacy-semisrl").expanduser()


def digest(*parts: str | bytes) -> str:
    """Return a hash of the parts that also depends on where each one ends."""
    whole = sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else part.encode(errors="backslashreplace")
        whole.update(b"%d:" % len(data))
        whole.update(data)
    return whole.hexdigest()


class Cache:
    """Plain data in a folder, by key. With no folder, nothing is kept.

    An entry is replaced atomically, so runs can share a folder, and a stop leaves none half
    written.
    """

    def __init__(self, folder: Path | None) -> None:
        self._folder = (folder or Path()) / f"v{VERSION}"
        self._is_enabled = self._is_writable = folder is not None

    def get(self, key: str) -> Any:
        """Return the entry, or None if it is missing or damaged."""
        entry = _read(self._path(key)) if self._is_enabled else None
        return entry[1] if entry and entry[0] == key else None

    def values(self) -> Iterator[Any]:
        """Yield every entry that is not damaged."""
        for path in sorted(self._folder.glob("??/*")) if self._is_enabled else ():
            if entry := _read(path):
                yield entry[1]

    def put(self, key: str, value: object) -> None:
        """Store an entry. If that fails, warn once and store no more."""
        if not self._is_writable:
            return
        try:
            with replacing(self._path(key)) as scratch:
                scratch.write_bytes(zlib.compress(srsly.msgpack_dumps([key, value]), 1))
        except OSError as error:
            self._is_writable = False
            logger.warning(f"{self._folder}: the work goes on, but no more of it is kept: {error}")

    def _path(self, key: str) -> Path:
        # Another release may make something else of the same input.
        name = digest(__version__, key)
        return self._folder / name[:2] / name[2:32]


def _read(path: Path) -> tuple[str, Any] | None:
    """Return the key and the value in a file, unless it is missing or fails zlib's checksum."""
    with suppress(OSError, ValueError, TypeError, zlib.error):
        key, value = srsly.msgpack_loads(zlib.decompress(path.read_bytes()))
        return key, value
    return None
