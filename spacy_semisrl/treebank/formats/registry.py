"""The registry of treebank formats, format detection, and reading trees from any source."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from os import PathLike
from pathlib import Path

from ...files import STANDARD_STREAM, Pathish, existing, files_in, is_rereadable, is_stream, opened
from ...util.diagnostics import Diagnostics
from ...util.errors import SemisrlError, check_choice, located
from ..tree import Tree
from ..validation import check_tree, leave_out
from . import alpino, brackets, export, tiger
from .bracket_blocks import COMMENT_ENDS, COMMENT_PREFIXES
from .linking import ReadResult
from .losses import Losses

TreeSource = Pathish | Tree | Iterable[Pathish | Tree]


@dataclass(frozen=True)
class TreeFormat:
    """A treebank file format. `lines` is its writer, or None if it can only be read.

    The writer is given at least one tree. `may_cross` says whether branches may cross in it.
    """

    suffixes: tuple[str, ...]
    read: Callable[[Path, str, Diagnostics], Iterator[ReadResult]]
    lines: Callable[[Iterable[Tree], Losses], Iterator[str]] | None = None
    may_cross: bool = True


FORMATS = {
    "export": TreeFormat(
        (".export", ".negra", ".export4"), export.read, partial(export.lines, version=4)
    ),
    "export3": TreeFormat((".export3",), export.read, partial(export.lines, version=3)),
    "tiger": TreeFormat((".xml", ".tiger"), tiger.read, tiger.lines),
    "brackets": TreeFormat(
        (".mrg", ".penn", ".ptb", ".tree", ".trees", ".brackets", ".tbf", ".gld"),
        brackets.read,
        brackets.lines,
        may_cross=False,
    ),
    "corpussearch": TreeFormat(
        (".psd",), brackets.read, brackets.corpussearch_lines, may_cross=False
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


@dataclass
class TreeReading:
    """One pass over a source, whose findings are summed up over all its files and logged last.

    `allow_empty` accepts trees without words, such as (()), which parsers write when they fail.
    """

    format: str | None
    encoding: str
    skip_invalid: bool
    allow_empty: bool
    diagnostics: Diagnostics = field(default_factory=Diagnostics)

    def __post_init__(self) -> None:
        if self.format is not None:
            self.format = _ALIASES.get(self.format, self.format)
            check_choice("--from", self.format, FORMATS)

    def trees(self, source: TreeSource) -> Iterator[Tree | None]:
        """Yield the valid trees, with None for each that is left out. A given Tree is copied."""
        items = [source] if isinstance(source, str | PathLike | Tree) else source
        # A missing path raises at once, before any long work.
        for item in items if isinstance(items, list | tuple) else ():
            if not isinstance(item, Tree):
                existing(item)
        for number, item in enumerate(items, 1):
            if isinstance(item, Tree):
                yield self._accepted(_checked_copy(item, item.origin or f"tree {number}"))
            else:
                yield from self._trees_in(existing(item))
        self.diagnostics.report()

    def _trees_in(self, path: Path) -> Iterator[Tree | None]:
        """Yield the trees of a file or a folder, and raise if it has none."""
        files = tree_files(path, self.format)
        has_trees = False
        for file in files:
            is_blank = True
            for result in self._results_of(file, len(files) > 1):
                tree = self._accepted(result)
                is_blank, has_trees = False, has_trees or tree is not None
                yield tree
            if is_blank and len(files) > 1:
                self.diagnostics.add("Files without any tree", str(file))
        if not has_trees:
            problem = (
                "no tree in it that can be read" if self.diagnostics.counts else "no tree in it"
            )
            self.diagnostics.report()
            raise SemisrlError(f"{path}: there is {problem}")

    def _results_of(self, file: Path, has_others: bool) -> Iterator[ReadResult]:
        """Yield what a file's reader does. An error that stops the reader ends only this file."""
        try:
            read = FORMATS[self.format or _detect_format(file)].read
            yield from read(file, self.encoding, self.diagnostics)
        except SemisrlError as error:
            if not self.skip_invalid:
                hint = "; --skip-invalid goes on with the next file" if has_others else ""
                raise SemisrlError(f"{error}{hint}") from None
            self.diagnostics.add("Files left out from a flaw to their end", str(error))
            yield None

    def _accepted(self, result: ReadResult) -> Tree | None:
        """Return a valid tree. For an invalid one, raise its error, or list it and return None."""
        if isinstance(result, Tree) and _is_blank(result) and not self.allow_empty:
            result = SemisrlError(f"{result.origin}: the phrase () has no words")
        if not isinstance(result, SemisrlError):
            return result
        leave_out(result, self.skip_invalid, self.diagnostics)
        return None


def _is_blank(tree: Tree) -> bool:
    return not (tree.root.label or tree.root.children or tree.root.is_word)


def _checked_copy(tree: Tree, origin: str) -> ReadResult:
    """Return a copy of a caller's tree, which transforms may then change, or its error."""
    if _is_blank(tree):
        return replace(tree.copy(), origin=origin)
    try:
        with located(origin):
            check_tree(tree, allow_deletions=True)
            copy = replace(tree.copy(), origin=origin)
            copy.close_gaps()
    except SemisrlError as error:
        return error
    return copy


def tree_files(path: Path, format: str | None = None) -> list[Path]:
    """Return a file alone, or the files of a folder that may hold trees, in natural order."""
    if path == STANDARD_STREAM or not path.is_dir():
        return [path]
    suffixes = FORMATS[format].suffixes if format else _WRITER_BY_SUFFIX
    return sorted(files_in(path, suffixes), key=_natural_sort_key)


def _natural_sort_key(path: Path) -> list[str]:
    """Return a key that sorts numbers in file names by value, so 2.xml comes before 10.xml."""
    return [re.sub(r"\d+", lambda number: number[0].zfill(20), part) for part in path.parts]


def _detect_format(path: Path) -> str:
    """Detect a file's format from its first bytes, or failing that from its suffix."""
    if not is_rereadable(path):
        # Reading the start of a pipe would consume its first trees.
        raise SemisrlError(f"{path}: a pipe needs its format named with --from; or give a file")
    with opened(path) as file:
        # Keeping only ASCII also removes the zero bytes of UTF-16 and UTF-32.
        start = re.sub(rb"[^\t-~]", b"", file.read(_SNIFFED_BYTES)).decode("ascii")
    if start.lstrip().startswith("<"):
        return "alpino" if re.search(r"<(\w+:)?alpino_ds", start) else "tiger"
    lines = [line.strip() for line in start.splitlines()]
    for index, line in enumerate(lines):
        if line.startswith(("#FORMAT", "#BOT", "#BOS")):
            return "export"
        if line.startswith(tuple(COMMENT_ENDS)):
            return "brackets"
        if line.startswith("("):
            words = re.findall(r"\s([^\s()]+)\s*\)", " ".join(lines[index:]))
            has_first = any(word.startswith("0=") for word in words)
            is_positioned = has_first and all(re.match(r"\d+=", word) for word in words[:5])
            return "discbracket" if is_positioned else "brackets"
        if line and not line.startswith(COMMENT_PREFIXES):
            break
    if name := _WRITER_BY_SUFFIX.get(path.suffix.lower()):
        return name
    raise SemisrlError(f"{path}: unknown format; give --from with one of: {', '.join(FORMATS)}")


def output_format(output: Pathish, format: str | None, default: str | None = None) -> str:
    """Return the format to write: the one named, else that of the suffix, else `default`.

    Standard output and pipes get brackets by default. Commands call this first, so that a bad
    output path fails before any long work.
    """
    if not is_stream(output) and Path(output).is_dir():
        raise SemisrlError(f"{output}: the output must be a file, and this is a folder")
    if format is not None:
        format = _ALIASES.get(format, format)
        check_choice("--to", format, dict.fromkeys(_WRITER_BY_SUFFIX.values()))
    default = "brackets" if is_stream(output) else default
    if name := format or _WRITER_BY_SUFFIX.get(Path(output).suffix.lower(), default):
        return name
    raise SemisrlError(
        f"{output}: give --to, or a name that ends in one of: {', '.join(_WRITER_BY_SUFFIX)}"
    )
