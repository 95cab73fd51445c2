"""Looking into zip files."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..util.errors import SemisrlError
from .reading import MAX_CHARACTERS, MAX_GZIP_RATIO, ratio_error

# What zipfile raises for a damaged or encrypted archive
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, OSError, EOFError, ValueError, RuntimeError)


@contextmanager
def opened_zip(path: Path) -> Iterator[zipfile.ZipFile]:
    """Open a zip file, and turn the errors of reading it into messages."""
    with path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                yield archive
        except SemisrlError:
            raise
        except _ZIP_ERRORS as error:
            raise SemisrlError(f"{path}: not a whole zip file ({error})") from None


def zipped_names(path: Path) -> list[str]:
    """Return the names of the visible files in a zip file, sorted. Anything else has none."""
    if path.suffix.lower() == ".zip" and path.is_file():
        with suppress(SemisrlError, OSError), opened_zip(path) as archive:
            names = (name for name in archive.namelist() if not name.endswith("/"))
            return sorted(name for name in names if "/." not in f"/{name}")
    return []


def zipped_texts(path: Path) -> Iterator[tuple[str, str]]:
    """Yield the place and the text of each visible file in a zip file, which must be UTF-8."""
    with opened_zip(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
        if size > max(MAX_CHARACTERS, MAX_GZIP_RATIO * path.stat().st_size):
            raise ratio_error(path)
        for name in zipped_names(path):
            # Read without a size, a file is unpacked whole before its declared size is checked.
            with archive.open(name) as file:
                content = file.read(archive.getinfo(name).file_size)
            try:
                yield f"{path}/{name}", content.decode("utf-8-sig")
            except UnicodeDecodeError:
                raise SemisrlError(f"{path}/{name}: this is not UTF-8; unpack it") from None
