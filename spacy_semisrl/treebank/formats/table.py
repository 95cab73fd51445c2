"""The table of formats, and reading and writing through it."""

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

Source = Pathish | Tree | Iterable[Pathish | Tree]


@dataclass(frozen=True)
class Format:
    suffixes: tuple[str, ...]
    read: Callable[[Path, str], Iterator[Tree]]
    lines: Callable[[Iterable[Tree], Losses], Iterator[str]] | None = None
    may_cross: bool = True


FORMATS = {
    "export": Format(
        (".export", ".negra", ".export4"), export.read, partial(export.lines, version=4)
    ),
    "export3": Format((".export3",), export.read, partial(export.lines, version=3)),
    "tiger": Format((".xml", ".tiger"), tiger.read, tiger.lines),
    "brackets": Format(
        (".mrg", ".penn", ".ptb", ".tree", ".trees", ".brackets"),
        brackets.read,
        brackets.lines,
        may_cross=False,
    ),
    "discbracket": Format(
        (".dbr", ".discbracket"),
        partial(brackets.read, positioned=True),
        partial(brackets.lines, positioned=True),
    ),
    "alpino": Format((".xml",), alpino.read),
}
_ALIASES = {"export4": "export", "tigerxml": "tiger", "penn": "brackets", "bracket": "brackets"}
_WRITTEN = {suffix: name for name, its in FORMATS.items() if its.lines for suffix in its.suffixes}
_SNIFFED_BYTES = 65_536


def stream(
    source: Source, format: str | None = None, encoding: str = "utf-8", *, empty: bool = False
) -> Iterator[Tree]:
    """Checked trees, one at a time. Paths are checked at once, before any long work.

    `empty` lets a tree of no words pass, which is what some parsers write when they fail.
    """
    if format is not None:
        format = _ALIASES.get(format, format)
        check_choice("--from", format, FORMATS)
    items = [source] if isinstance(source, str | PathLike | Tree) else source
    for item in items if isinstance(items, list | tuple) else ():
        if not isinstance(item, Tree):
            existing(item)
    return (_checked(tree, empty) for tree in _trees(items, format, encoding))


def _checked(tree: Tree, empty: bool) -> Tree:
    if not (empty and all(not node.label for node in tree.root.walk())):
        with located(tree.origin):
            check_tree(tree)
        tree.tidy()
    return tree


def _trees(items: Iterable[Pathish | Tree], format: str | None, encoding: str) -> Iterator[Tree]:
    for number, item in enumerate(items, 1):
        if isinstance(item, Tree):
            origin = item.origin or f"tree {number}"
            if item.root.label or item.root.children:
                with located(origin):
                    check_tree(item)
            # Transforms work in place, and the caller's trees are theirs.
            yield replace(item.copy(), origin=origin)
            continue
        path = existing(item)
        files = [path]
        if path.is_dir():
            files = files_in(path, FORMATS[format].suffixes if format else _WRITTEN)
        is_found = False
        for file in sorted(files, key=_by_number):
            read = FORMATS[format or _format_of(file)].read
            for tree in read(file, encoding):
                is_found = True
                yield tree
        if not is_found:
            raise SemisrlError(f"{path}: there is no tree in it")


def _by_number(path: Path) -> list[str]:
    """2.xml comes before 10.xml."""
    return [re.sub(r"\d+", lambda number: number[0].zfill(20), part) for part in path.parts]


def _format_of(path: Path) -> str:
    """By content, since .xml and .txt say little. Wide encodings only put zeros in between."""
    if not path.is_file():
        # What is read from a pipe is gone, and the first trees with it.
        raise SemisrlError(f"{path}: a pipe needs its format named with --from; or give a file")
    with path.open("rb") as file:
        start = re.sub(rb"[^\t-~]", b"", file.read(_SNIFFED_BYTES)).decode("ascii")
    if start.lstrip().startswith("<"):
        return "alpino" if re.search(r"<(\w+:)?alpino_ds", start) else "tiger"
    lines = [line.strip() for line in start.splitlines()]
    for at, line in enumerate(lines):
        if line.startswith(("#FORMAT", "#BOT", "#BOS")):
            return "export"
        if line.startswith("("):
            words = re.findall(r"\s([^\s()]+)\s*\)", " ".join(lines[at:]))
            has_first = any(word.startswith("0=") for word in words)
            is_positioned = has_first and all(re.match(r"\d+=", word) for word in words[:5])
            return "discbracket" if is_positioned else "brackets"
        if line and not line.startswith(brackets.COMMENT):
            break
    if name := _WRITTEN.get(path.suffix.lower()):
        return name
    raise SemisrlError(f"{path}: unknown format; --from names one of: {', '.join(FORMATS)}")


def format_for(output: Pathish, format: str | None, default: str | None = None) -> str:
    """Commands call this first, so that a bad name of an output fails before the work."""
    if Path(output).is_dir():
        raise SemisrlError(f"{output}: the output must be a file, and this is a folder")
    if format is not None:
        format = _ALIASES.get(format, format)
        check_choice("--to", format, dict.fromkeys(_WRITTEN.values()))
    if name := format or _WRITTEN.get(Path(output).suffix.lower(), default):
        return name
    raise SemisrlError(f"{output}: give --to, or a name that ends in one of: {', '.join(_WRITTEN)}")
