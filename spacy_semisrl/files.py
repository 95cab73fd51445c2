"""Reading lines of text, and replacing outputs only once they are whole."""

import codecs
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from .errors import SemisrlError


def read_lines(path: Path, encoding: str) -> Iterator[tuple[str, str]]:
    """Each line, with its line end, after its place as ``file:line``."""
    try:
        codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
        file = path.open(encoding=codec)
    except LookupError:
        raise SemisrlError(f"--encoding is {encoding!r}, which is no text encoding") from None
    with file:
        try:
            for number, line in enumerate(file, 1):
                yield f"{path}:{number}", line
        except UnicodeError:
            raise SemisrlError(
                f"{path}: not {encoding} text; name its encoding with --encoding, such as cp1252"
            ) from None


def write_json(path: Path, data: object) -> None:
    with replacing(path) as scratch:
        scratch.write_text(json.dumps(data, indent=1) + "\n", encoding="utf-8")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path to write a file or a folder to, which takes the place of `path` on success."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".semisrl-", dir=path.parent) as scratch:
        new, old = Path(scratch, "new"), Path(scratch, "old")
        yield new
        try:
            if new.is_dir() and path.is_dir():
                path.rename(old)
            new.replace(path)
        except BaseException:
            if old.exists() and not path.exists():
                old.rename(path)
            raise
