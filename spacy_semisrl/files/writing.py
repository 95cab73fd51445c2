"""Writing an output whole or not at all."""

import errno
import json
import os
import shutil
import sys
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import gettempdir

from ..util.errors import SemisrlError
from .scratch import NEW, REPLACED, scratch_folder
from .streams import STANDARD_STREAM, is_stream, standard_output, status_of, written_through

_WRITE_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS)


@contextmanager
def replacing(path: Path, *, private: bool = False) -> Iterator[Path]:
    """Yield a temporary path for a file or a folder, which becomes the output on success.

    It has the output's suffix, and gets the permissions of what it replaces or, if it is `private`,
    the owner's alone. If the output is "-", a pipe or a device, it is written through to that.
    """
    if is_stream(path) or _is_standard_output(path):
        with scratch_folder(temporary := Path(gettempdir())) as scratch:
            with _naming(temporary, scratch):
                yield (new := scratch / f"{NEW}{path.suffix}")
            _write_through(new, path)
        return
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        with _naming(path, target.parent):
            scratch = stack.enter_context(scratch_folder(target.parent, private=private))
        stack.enter_context(_naming(path, scratch))
        yield (new := scratch / f"{NEW}{path.suffix}")
        if private:
            with suppress(OSError):  # Some file systems have no permissions.
                new.chmod(0o700 if new.is_dir() else 0o600)
        else:
            _copy_permissions(target, new)
        old = scratch / REPLACED / target.name
        try:
            if new.is_dir() and target.is_dir():
                old.parent.mkdir()
                target.rename(old)
            new.replace(target)
        except BaseException:
            if old.exists() and not target.exists():
                old.rename(target)
            raise


@contextmanager
def _naming(output: Path, folder: Path) -> Iterator[None]:
    """Make the errors of writing in a scratch folder name the output, which the user knows.

    Inputs are read meanwhile, so an error that names no file must be one that only writing has.
    """
    try:
        yield
    except OSError as error:
        if isinstance(error.filename, str | Path):
            is_ours = Path(error.filename).is_relative_to(folder)
        else:
            is_ours = error.errno in _WRITE_ERRORS
        if not is_ours:
            raise
        raise OSError(error.errno, error.strerror, str(output)) from None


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


def _is_standard_output(path: Path) -> bool:
    """Return whether a path is "-", or leads to the same file, as /dev/stdout does."""
    status = status_of(sys.stdout)
    is_same = status and path.exists() and os.path.samestat(status, path.stat())
    return path == STANDARD_STREAM or bool(is_same)


def _write_through(new: Path, path: Path) -> None:
    """Copy a finished file to standard output, a pipe or a device."""
    if new.is_dir():
        raise SemisrlError(f"{path}: the output must be a folder, and this is a pipe or a device")
    with new.open("rb") as content:
        if _is_standard_output(path):
            with standard_output() as file:
                shutil.copyfileobj(content, file)
            return
        try:
            with path.open("wb") as device, written_through(device, str(path)) as file:
                shutil.copyfileobj(content, file)
        except OSError as error:
            # Not even a closed pipe is a success here, as it is for standard output.
            raise SemisrlError(f"{path}: {error.strerror}") from None


def _copy_permissions(old: Path, new: Path) -> None:
    """Give a file, or a folder and all in it, the owner and permissions of its predecessor."""
    if new.is_symlink() or not old.exists() or old.is_dir() != new.is_dir():
        return
    for path in new.iterdir() if new.is_dir() else ():
        _copy_permissions(old / path.name, path)
    status, times = old.stat(), new.stat()
    if sys.platform != "win32":
        with suppress(OSError):  # Only root may give a file away, so the group comes first.
            os.chown(new, -1, status.st_gid)
            os.chown(new, status.st_uid, -1)
    with suppress(OSError):  # Some file systems have no permissions.
        shutil.copystat(old, new)  # Unlike copymode, this keeps an access control list.
    os.utime(new, ns=(times.st_atime_ns, times.st_mtime_ns))
