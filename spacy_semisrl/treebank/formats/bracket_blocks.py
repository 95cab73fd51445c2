"""Cutting a bracketed file into blocks of whole trees, so that one flaw spoils only its block."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ...util.diagnostics import Diagnostics, quote
from ...util.errors import SemisrlError
from ..validation import MAX_DEPTH, MAX_NODES

COMMENT_PREFIXES = ("%%", "#", "*x*", "//")
# CorpusSearch's comments of several lines
COMMENT_ENDS = {"/*": "*/", "/~*": "*~/"}

# STTS has the tag $(, which some files do not escape.
BRACKET_TAG = r"\$\((?:[-:][^\s()]*)?(?=\s)"
_BRACKET_TAG = re.compile(rf"\(\s*{BRACKET_TAG}", re.ASCII)
_OUTER_BRACKET = re.compile(r"\s*\(\s*\(")
_MAX_LINES = 1_000


@dataclass(slots=True)
class BracketBlock:
    """A line that starts a tree, and the lines up to the next such line.

    `indent` is that of its first line. `depth` is the number of brackets that are still open, and
    `brackets` the number that its last tree has opened.
    """

    indent: int
    origins: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    depth: int = 0
    brackets: int = 0

    def add(self, origin: str, line: str) -> None:
        """Append a line, and count its brackets."""
        self.origins.append(origin)
        self.lines.append(line)
        opened = line.count("(")
        if "$(" in line:
            opened -= len(_BRACKET_TAG.findall(line))
        self.brackets = opened + (self.brackets if self.depth > 0 else 0)
        self.depth += opened - line.count(")")

    def is_peer(self, line: str) -> bool:
        """Return whether a line opens a bracket no further to the right than the first line."""
        return line[: self.indent + 1].lstrip()[:1] == "("

    def goes_on_with(self, line: str) -> bool:
        """Return whether a line may be the rest of a tree that has one closing bracket too many."""
        return (
            line[0].isspace()
            and not (self.is_peer(line) or _OUTER_BRACKET.match(line))
            and len(self.lines) < _MAX_LINES
        )


def blocks_of(lines: Iterable[tuple[str, str]], diagnostics: Diagnostics) -> Iterator[BracketBlock]:
    """Yield the blocks of a file's lines, and list the comments between them.

    A block that lacks a closing bracket ends before the next line that is as little indented as its
    first. That needs a file whose trees indent their further lines; any other is refused there.
    """
    block, comment_end, comment_origin, is_indented = None, "", "", True
    for origin, line in lines:
        if block and block.depth > 0:
            block.add(origin, line)
            if block.depth > MAX_DEPTH or (block.depth > 0 and block.brackets > MAX_NODES):
                *finished, block = _cut(block, is_indented)
                yield from finished
                if not finished:
                    # One tree is over a limit. Its remaining lines will be a flaw of their own.
                    yield block
                    block = None
            elif block.depth <= 0 and is_indented:
                is_indented = not any(map(block.is_peer, block.lines[1:]))
            continue
        text = line.strip()
        if comment_end:
            comment_end = "" if text.endswith(comment_end) else comment_end
        elif text.startswith((*COMMENT_PREFIXES, *COMMENT_ENDS)):
            diagnostics.add("Comments between trees skipped", origin, quote(text))
            for start, end in COMMENT_ENDS.items():
                if text.startswith(start) and not text.endswith(end):
                    comment_end, comment_origin = end, origin
        elif text:
            if block is None or not block.goes_on_with(line):
                yield from [block] if block else ()
                block = BracketBlock(len(line) - len(line.lstrip()))
            block.add(origin, line)
    if block:
        yield from _cut(block, is_indented) if block.depth > 0 else [block]
    if comment_end:
        raise SemisrlError(f"{comment_origin}: the comment that starts here has no {comment_end}")


def _cut(block: BracketBlock, is_indented: bool) -> list[BracketBlock]:
    """Cut a block that was never closed before each line that may start a tree."""
    if not is_indented:
        raise SemisrlError(f"{block.origins[0]}: the tree that starts here lacks a closing bracket")
    parts: list[BracketBlock] = []
    for origin, line in zip(block.origins, block.lines, strict=True):
        if not parts or block.is_peer(line):
            parts.append(BracketBlock(block.indent))
        if parts[-1].depth or not line.lstrip().startswith(COMMENT_PREFIXES):
            parts[-1].add(origin, line)
    return parts
