"""Results on disk, by a hash of all that they depend on."""

import os
import zlib
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

import srsly

from .. import __version__
from ..diagnostics import logger
from ..files import replacing

VERSION = 1


def default_folder() -> Path:
    shared = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("SEMISRL_CACHE") or shared / "spacy-semisrl").expanduser()


def digest(*parts: str | bytes) -> str:
    whole = sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else part.encode(errors="backslashreplace")
        whole.update(b"%d:" % len(data))
        whole.update(data)
    return whole.hexdigest()


class Cache:
    """An entry is replaced whole, so runs can share a folder, and a stop leaves none half done."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder / f"v{VERSION}"
        self._is_writable = True

    def get(self, key: str) -> Any:
        """None for an entry that is missing or, by zlib's checksum, damaged."""
        with suppress(OSError, ValueError, TypeError, zlib.error):
            stored_key, value = srsly.msgpack_loads(zlib.decompress(self._path(key).read_bytes()))
            return value if stored_key == key else None
        return None

    def put(self, key: str, value: object) -> None:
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
