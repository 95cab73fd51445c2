"""The disk cache: parses, labelled shards and experiment results, by a hash of their inputs."""

import os
import stat
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import srsly

from ..files import replacing
from ..files.finding import visible_files
from ..util.diagnostics import logger
from ..util.errors import SemisrlError

VERSION = 1
DEFAULT_GIGABYTES = 2
# The folders of this package whose code a parse depends on
PARSING_CODE = ("corpus", "data", "files", "formats", "pipeline", "syntax", "util")

_PACKAGE = Path(__file__).parents[1]
# The share of its limit that a full cache is cut down to, so that it is not listed for each entry
_SHARE_KEPT = 0.9
# No other file is ever dropped, whichever folder the user names.
_HEX = "[0-9a-f]"
_ENTRIES = f"{_HEX * 2}/{_HEX * 30}"


def default_folder() -> Path:
    """Return the folder for parses of raw text: $SEMISRL_CACHE, or one in the user cache."""
    shared = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("SEMISRL_CACHE") or shared / "spacy-semisrl").expanduser()


def size_limit() -> float:
    """Return the most bytes that a cache may hold, which $SEMISRL_CACHE_GB sets."""
    given = os.environ.get("SEMISRL_CACHE_GB") or DEFAULT_GIGABYTES
    with suppress(ValueError):
        if float(given) >= 0:
            return float(given) * 10**9
    raise SemisrlError(f"SEMISRL_CACHE_GB is {given!r}, but must be a number, such as 10 or 0.5")


def digest(*parts: str | bytes) -> str:
    """Return a hash of the parts that also depends on where each one ends."""
    whole = sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else part.encode(errors="backslashreplace")
        whole.update(b"%d:" % len(data))
        whole.update(data)
    return whole.hexdigest()


@cache
def code_digest(*folders: str) -> str:
    """Return a hash of the code and the data files in some folders of this package, or in all."""
    roots = [_PACKAGE / name for name in folders] or [_PACKAGE]
    paths = sorted(
        p for root in roots for p in visible_files(root) if p.parent.name != "__pycache__"
    )
    return digest(*(digest(p.relative_to(_PACKAGE).as_posix(), p.read_bytes()) for p in paths))


class Cache:
    """Plain data in a folder, by key. With no folder, nothing is kept.

    Entries hold users' text, so only their owner can read them. Past `size_limit`, those that were
    used longest ago are dropped. An entry is replaced atomically, so runs can share a folder, and
    a stop leaves none half written.

    Args:
        folder: Where the entries are kept.
        code: The folders of this package whose code makes the entries; by default all. An entry
            that other code has made is never returned.
    """

    def __init__(self, folder: Path | None, code: tuple[str, ...] = ()) -> None:
        self._code = code
        self._folder = (folder or Path()) / f"v{VERSION}"
        self._is_enabled = self._is_writable = folder is not None
        self._limit = size_limit()
        # How many bytes may be added before the folder is measured again
        self._room = 0.0
        if self._is_enabled:
            with suppress(OSError):  # It may be missing, or another user's.
                self._make_private()

    def get(self, key: str) -> Any:
        """Return the entry, or None if it is missing or damaged."""
        entry = _read(self._path(key)) if self._is_enabled else None
        return entry[1] if entry and entry[0] == key else None

    def values(self) -> Iterator[Any]:
        """Yield every entry that this code has made, and that is not damaged."""
        for path in sorted(self._folder.glob(_ENTRIES)) if self._is_enabled else ():
            if path.name.startswith(self._prefix) and (entry := _read(path)):
                yield entry[1]

    def put(self, key: str, value: object) -> None:
        """Store an entry. If that fails, warn once and store no more."""
        if not self._is_writable:
            return
        path, content = self._path(key), zlib.compress(srsly.msgpack_dumps([key, value]), 1)
        try:
            for folder in self._folder.parent, self._folder, path.parent:
                folder.mkdir(0o700, parents=True, exist_ok=True)
            with replacing(path, private=True) as scratch:
                scratch.write_bytes(content)
            self._room -= len(content)
            if self._room < 0:
                self._drop_oldest()
        except OSError as error:
            self._is_writable = False
            logger.warning(f"{self._folder}: the work goes on, but no more of it is kept: {error}")

    @property
    def _prefix(self) -> str:
        return code_digest(*self._code)[:10]

    def _path(self, key: str) -> Path:
        name = digest(key)
        return self._folder / name[:2] / (self._prefix + name[2:22])

    def _make_private(self) -> None:
        """Take away what others may do with a cache that exists already."""
        if stat.S_IMODE(self._folder.stat().st_mode) & 0o077:
            # Its own folder is last, so a run that is stopped here leaves the rest to the next.
            for path in *self._folder.glob(_ENTRIES), *self._folder.glob("??"), self._folder:
                with suppress(FileNotFoundError):
                    if not path.is_symlink():
                        path.chmod(0o700 if path.is_dir() else 0o600)
        # The user may have named a folder that holds other things too, such as /tmp.
        if list(self._folder.parent.iterdir()) == [self._folder]:
            self._folder.parent.chmod(0o700)

    def _drop_oldest(self) -> None:
        """Measure the cache and, if it is over its limit, drop the entries used longest ago."""
        entries = []
        for path in self._folder.glob(_ENTRIES):
            with suppress(FileNotFoundError):  # Another run has dropped it.
                status = path.stat()
                entries.append((status.st_mtime_ns, status.st_size, path))
        size = sum(length for _, length, _ in entries)
        for _, length, path in sorted(entries) if size > self._limit else ():
            if size <= _SHARE_KEPT * self._limit:
                break
            path.unlink(missing_ok=True)
            size -= length
        # Other runs may add to it meanwhile, so it is measured long before it could be full.
        self._room = min(self._limit - size, (1 - _SHARE_KEPT) * self._limit)


def _read(path: Path) -> tuple[str, Any] | None:
    """Return the key and the value in a file, unless it is missing or fails zlib's checksum."""
    with suppress(OSError, ValueError, TypeError, zlib.error):
        key, value = srsly.msgpack_loads(zlib.decompress(path.read_bytes()))
        with suppress(OSError):
            os.utime(path)  # It is now the last to be dropped.
        return key, value
    return None
