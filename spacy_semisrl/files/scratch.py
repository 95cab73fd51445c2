"""The hidden folder in which an output is written, and the removal of those of killed runs.

A run holds a lock on a file in its folder. The system releases that however the run ends, so a
folder whose lock is free belongs to no living run.
"""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

# In a scratch folder: the output, and a folder for the earlier one while the two change places
NEW, REPLACED = "new", "replaced"

_PREFIX, _LOCK = ".semisrl-", "lock"


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """Yield a new private folder in `parent`, after removing those that killed runs left there."""
    for folder in parent.glob(f"{_PREFIX}*"):
        with suppress(OSError):
            _remove_if_stale(folder)
    while True:
        with TemporaryDirectory(prefix=_PREFIX, dir=parent, ignore_cleanup_errors=True) as name:
            # Until it is locked, another run may take the folder for a stale one and remove it.
            try:
                lock = Path(name, _LOCK).open("ab")  # noqa: SIM115
            except FileNotFoundError:
                continue
            with lock:
                with suppress(OSError):  # Where there are no locks, no folder is taken for stale.
                    _lock(lock.fileno(), waits=True)
                if Path(name, _LOCK).exists():
                    yield Path(name)
                    return


def _remove_if_stale(folder: Path) -> None:
    """Remove a scratch folder, or raise OSError if its run is alive. Leave any other folder."""
    is_ours = {path.stem for path in folder.iterdir()} <= {NEW, REPLACED, _LOCK}
    if not is_ours or folder.is_symlink() or not _is_owned(folder):
        return
    with (folder / _LOCK).open("ab") as lock:
        _lock(lock.fileno(), waits=False)
        # A run that was killed between its two renames has left the only copy of an output here.
        for earlier in (folder / REPLACED).glob("*"):
            if not (folder.parent / earlier.name).exists():
                earlier.rename(folder.parent / earlier.name)
        shutil.rmtree(folder)


def _is_owned(folder: Path) -> bool:
    return sys.platform != "win32" and folder.stat().st_uid == os.getuid()


def _lock(descriptor: int, *, waits: bool) -> None:
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_EX if waits else fcntl.LOCK_EX | fcntl.LOCK_NB)
