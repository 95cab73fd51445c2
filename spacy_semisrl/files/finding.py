"""Finding input files."""

from collections.abc import Collection
from os import PathLike
from pathlib import Path

from ..util.diagnostics import Diagnostics
from ..util.errors import SemisrlError
from .streams import STANDARD_STREAM

Pathish = str | PathLike[str]

# Files that describe a corpus, and are no part of it, if they have no suffix or are Markdown
_ABOUT_CORPUS = {"authors", "changelog", "citation", "contents", "copying", "copyright"}
_ABOUT_CORPUS |= {"licence", "license", "makefile", "manifest", "notice", "readme"}


def existing(name: Pathish, hint: str = "") -> Path:
    """Return `name` as a Path. Unless it exists or is "-", raise an error that ends with `hint`."""
    path = Path(name)
    try:
        found = bool(name) and (path == STANDARD_STREAM or path.exists())
    except OSError:  # A text given for a path is too long to be one.
        found = False
    if not found:
        raise SemisrlError(f"{str(name)[:200]}: no such file or folder{hint}")
    return path


def is_pipeline(folder: Path) -> bool:
    """Return whether a folder holds a saved spaCy pipeline."""
    return (folder / "meta.json").is_file() and (folder / "config.cfg").is_file()


def visible_files(folder: Path) -> list[Path]:
    """Return the files under a folder, sorted, but for hidden ones and those in hidden folders."""
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file() and not any(part[0] == "." for part in path.relative_to(folder).parts)
    ]


def files_in(
    folder: Path,
    suffixes: Collection[str],
    also: Collection[str] = (),
    *,
    default: str = "",
    companions: Collection[str] = (),
) -> list[Path]:
    """Return the files with these suffixes at any depth, sorted, and warn about the others.

    Hidden files and saved pipelines are left out.

    Args:
        folder: The folder to search.
        suffixes: The endings of the wanted files.
        also: Further endings, which the error for a folder with no such file does not list.
        default: The suffix that a file with none counts as having, unless it is a README or the
            like, or lies beside files with another of `suffixes`.
        companions: The endings of files that a reader opens by itself, which get no warning.
    """
    if is_pipeline(folder):
        raise SemisrlError(
            f"{folder}: this is a spaCy pipeline, and a file or a folder of data is needed here; "
            f"`semisrl label {folder} INPUT -o predicted.jsonl` writes its predictions"
        )
    diagnostics, endings = Diagnostics(), (*suffixes, *also)
    visible = visible_files(folder)
    for path in [path for path in visible if path.name == "meta.json"]:
        if is_pipeline(path.parent):
            diagnostics.add("Folders skipped, as they are spaCy pipelines", str(path.parent))
            visible = [other for other in visible if not other.is_relative_to(path.parent)]
    others = {*suffixes} - {default}
    mixed = {p.parent for p in visible if suffix_of(p) in others and not _is_about_corpus(p)}
    files = []
    for path in visible:
        name = path.name.lower()
        is_bare = not suffix_of(path) and path.parent not in mixed
        is_wanted = name.endswith(endings) or (is_bare and default in suffixes)
        if is_wanted and not _is_about_corpus(path):
            files.append(path)
        elif not name.endswith(tuple(companions)):
            diagnostics.add("Files skipped for their unknown format", str(path))
    if not files:
        raise SemisrlError(f"{folder}: no file in this folder ends in: {', '.join(suffixes)}")
    diagnostics.report()
    return files


def _is_about_corpus(path: Path) -> bool:
    return path.name.lower().removesuffix(".md") in _ABOUT_CORPUS


def suffix_of(path: Path) -> str:
    """Return a file's suffix in lower case, ignoring a final .gz."""
    return Path(path.name.lower().removesuffix(".gz")).suffix
