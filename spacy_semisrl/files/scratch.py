"""The hidden folder in which an output is written, and the removal of those of killed runs.

A run locks a file beside its folder before it makes the folder. The system releases the lock
however the run ends, so a folder whose lock is free belongs to no living run.
"""

import os
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

# In a scratch folder: the output, and a folder for the earlier one while the two change places
NEW, REPLACED = "new", "replaced"

_PREFIX, _RANDOM_BYTES = ".semisrl-", 8
_LOCKS = f"{_PREFIX}{'[0-9a-f]' * 2 * _RANDOM_BYTES}.lock"
# Another run holds a new lock only for the moment in which it looks whether that is stale.
_SECONDS_TO_WAIT = 5


@contextmanager
def scratch_folder(parent: Path, *, private: bool = True) -> Iterator[Path]:
    """Yield a new folder in `parent`, after removing those that killed runs left there.

    It is the owner's alone. But on Windows a file keeps the access rights of the folder that it was
    made in, so there a folder for an output that is not `private` has the rights of `parent`.
    """
    for lock in parent.glob(_LOCKS):
        with suppress(OSError, NotImplementedError):
            _remove_if_stale(lock.with_suffix(""), lock)
    folder = parent / f"{_PREFIX}{secrets.token_hex(_RANDOM_BYTES)}"
    lock = folder.with_name(f"{folder.name}.lock")
    with ExitStack() as at_end:
        at_end.callback(lock.unlink, missing_ok=True)
        # Where there are no locks, no folder is taken for stale.
        with suppress(OSError, NotImplementedError):
            at_end.enter_context(FileLock(lock, timeout=_SECONDS_TO_WAIT, thread_local=False))
        folder.mkdir(0o700 if private or sys.platform != "win32" else 0o777)
        at_end.callback(shutil.rmtree, folder, ignore_errors=True)
        yield folder


def _remove_if_stale(folder: Path, lock: Path) -> None:
    """Remove one of this user's scratch folders, or raise OSError if its run is alive."""
    if not _is_owned(lock) or (folder.exists() and not _is_owned(folder)):
        return
    with FileLock(lock, timeout=0):
        # A run that was killed between its two renames has left the only copy of an output here.
        for earlier in (folder / REPLACED).glob("*"):
            if not (folder.parent / earlier.name).exists():
                earlier.rename(folder.parent / earlier.name)
        if folder.exists():
            shutil.rmtree(folder)
    lock.unlink(missing_ok=True)


def _is_owned(path: Path) -> bool:
    return sys.platform == "win32" or path.lstat().st_uid == os.getuid()
