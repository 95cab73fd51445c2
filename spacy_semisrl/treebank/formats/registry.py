"""The registry of treebank formats, format detection, and reading trees from any source."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path

from ...errors import SemisrlError, check_choice, located
from ...files import Pathish, existing, files_in
from ..tree import Tree, check_tree
from . import alpino, brackets, export, tiger
from .losses import Losses

TreeSource = Pathish | Tree | Iterable[Pathish | Tree]


@dataclass(frozen=True)
class TreeFormat:
    """A treebank file format. `lines` is its writer, or None if it can only be read.

    `may_cross` says whether the format can represent crossing branches.
    """

    suffixes: tuple[str, ...]
    read: Callable[[Path, str], Iterator[Tree]]
    lines: Callable[[Iterable[Tree], Losses], Iterator[str]] | None = None
    may_cross: bool = True


FORMATS = {
    "export": TreeFormat(
        (".export", ".negra", ".export4"), export.read, partial(export.lines, version=4)
    ),
    "export3": TreeFormat((".export3",), export.read, partial(export.lines, version=3)),
    "tiger": TreeFormat((".xml", ".tiger"), tiger.read, tiger.lines),
    "brackets": TreeFormat(
        (".mrg", ".penn", ".ptb", ".tree", ".trees", ".brackets"),
        brackets.read,
        brackets.lines,
        may_cross=False,
    ),
    "discbracket": TreeFormat(
        (".dbr", ".discbracket"),
        partial(brackets.read, positioned=True),
        partial(brackets.lines, positioned=True),
    ),
    "alpino": TreeFormat((".xml",), alpino.read),
}
_ALIASES = {"export4": "export", "tigerxml": "tiger", "penn": "brackets", "bracket": "brackets"}
_WRITER_BY_SUFFIX = {
    suffix: name for name, entry in FORMATS.items() if entry.lines for suffix in entry.suffixes
}
_SNIFFED_BYTES = 65_536


def read_trees(
    source: TreeSource,
    format: str | None = None,
    encoding: str = "utf-8",
    *,
    allow_empty: bool = False,
) -> Iterator[Tree]:
    """Return a lazy iterator over the validated trees of a source.

    A missing path raises at once, before any long work. `allow_empty` accepts trees without words,
    such as (()), which some parsers write when they fail.
    """
    if format is not None:
        format = _ALIASES.get(format, format)
        check_choice("--from", format, FORMATS)
    items = [source] if isinstance(source, str | PathLike | Tree) else source
    for item in items if isinstance(items, list | tuple) else ():
        if not isinstance(item, Tree):
            existing(item)
    return (_checked(tree, allow_empty) for tree in _unchecked_trees(items, format, encoding))


def _checked(tree: Tree, allow_empty: bool) -> Tree:
    """Validate a tree and sort its children."""
    if not (allow_empty and all(not node.label for node in tree.root.walk())):
        with located(tree.origin):
            check_tree(tree)
        tree.tidy()
    return tree


def _unchecked_trees(
    items: Iterable[Pathish | Tree], format: str | None, encoding: str
) -> Iterator[Tree]:
    """Yield the trees of each file or folder, and a copy of each Tree that is given directly."""
    for number, item in enumerate(items, 1):
        if isinstance(item, Tree):
            origin = item.origin or f"tree {number}"
            if item.root.label or item.root.children:
                with located(origin):
                    check_tree(item)
            # Transforms work in place, and must not change the caller's trees.
            yield replace(item.copy(), origin=origin)
            continue
        path = existing(item)
        files = [path]
        if path.is_dir():
            files = files_in(path, FORMATS[format].suffixes if format else _WRITER_BY_SUFFIX)
        has_trees = False
        for file in sorted(files, key=_natural_sort_key):
            read = FORMATS[format or _detect_format(file)].read
            for tree in read(file, encoding):
                has_trees = True
                yield tree
        if not has_trees:
            raise SemisrlError(f"{path}: there is no tree in it")


def _natural_sort_key(path: Path) -> list[str]:
    """Return a key that sorts numbers in file names by value, so 2.xml comes before 10.xml."""
    return [re.sub(r"\d+", lambda number: number[0].zfill(20), part) for part in path.parts]


def _detect_format(path: Path) -> str:
    """Detect a file's format from its first bytes, or failing that from its suffix."""
    if not path.is_file():
        # Reading the start of a pipe would consume its first trees.
        raise SemisrlError(f"{path}: a pipe needs its format named with --from; or give a file")
    with path.open("rb") as file:
        # Keeping only ASCII also removes the zero bytes of UTF-16 and UTF-32.
        start = re.sub(rb"[^\t-~]", b"", file.read(_SNIFFED_BYTES)).decode("ascii")
    if start.lstrip().startswith("<"):
        return "alpino" if re.search(r"<(\w+:)?alpino_ds", start) else "tiger"
    lines = [line.strip() for line in start.splitlines()]
    for index, line in enumerate(lines):
        if line.startswith(("#FORMAT", "#BOT", "#BOS")):
            return "export"
        if line.startswith("("):
            words = re.findall(r"\s([^\s()]+)\s*\)", " ".join(lines[index:]))
            has_first = any(word.startswith("0=") for word in words)
            is_positioned = has_first and all(re.match(r"\d+=", word) for word in words[:5])
            return "discbracket" if is_positioned else "brackets"
        if line and not line.startswith(brackets.COMMENT_PREFIXES):
            break
    if name := _WRITER_BY_SUFFIX.get(path.suffix.lower()):
        return name
    raise SemisrlError(f"{path}: unknown format; give --from with one of: {', '.join(FORMATS)}")


def output_format(output: Pathish, format: str | None, default: str | None = None) -> str:
    """Return the format to write: the one named, else that of the suffix, else `default`.

    Commands call this first, so that a bad output path fails before any long work.
    """
    if Path(output).is_dir():
        raise SemisrlError(f"{output}: the output must be a file, and this is a folder")
    if format is not None:
        format = _ALIASES.get(format, format)
        check_choice("--to", format, dict.fromkeys(_WRITER_BY_SUFFIX.values()))
    if name := format or _WRITER_BY_SUFFIX.get(Path(output).suffix.lower(), default):
        return name
    raise SemisrlError(
        f"{output}: give --to, or a name that ends in one of: {', '.join(_WRITER_BY_SUFFIX)}"
    )
