"""The frames in a sentence's last columns."""

import re
from collections.abc import Iterator

from ...diagnostics import Diagnostics
from ...errors import SemisrlError
from ...records import FrameAnnotation, Offsets, RoleAnnotation
from ..links import frame_from
from .blocks import Block, Row
from .layouts import EMPTY, SESAME, Layout

_NOTHING = (EMPTY, "")
_LISTED = re.compile(r"(.+):(\d{1,9})(?:-(\d{1,9}))?", re.ASCII)

# A row and its word's offsets, which an empty node lacks
_Word = tuple[Row, Offsets | None]


def frames_of(
    block: Block, layout: Layout, offsets: list[Offsets], diagnostics: Diagnostics
) -> Iterator[FrameAnnotation]:
    if layout is SESAME:
        return _tagged(block.words, offsets)
    if "UP:PRED" in block.words[0].named:
        return _listed(block.words, offsets)
    words: list[_Word] = list(zip(block.words, offsets, strict=True))
    for at, row in reversed(block.others):
        if "." in row.cells[0]:
            words.insert(at, (row, None))
    return _in_columns(words, layout, diagnostics)


def _in_columns(
    words: list[_Word], layout: Layout, diagnostics: Diagnostics
) -> Iterator[FrameAnnotation]:
    first = layout.frame_column + 1
    targets = [
        (row, at)
        for row, at in words
        if _cell(row, first - 1) or (layout.has_flag and _cell(row, layout.width) == "Y")
    ]
    # The input of a shared task has targets and no roles.
    has_roles = not layout.has_flag or any(len(row.cells) > first for row, _ in words)
    for row, at in words if has_roles else ():
        has_more = any(cell not in _NOTHING for cell in row.cells[first + len(targets) :])
        if at and (has_more or (targets and len(row.cells) < first + len(targets))):
            raise SemisrlError(
                f"{row.place}: the sentence has {len(targets)} predicates, so a row needs "
                f"{first + len(targets)} columns, and this has {len(row.cells)}"
            )
    for column, (row, target) in enumerate(targets, first):
        if target is None:
            diagnostics.add("Frames left out, as their target is an empty node", row.place)
            continue
        links = [(name, at) for its, at in words for name in _cell(its, column).split("|") if name]
        frame = frame_from(_cell(row, first - 1), target, links, row.place)
        for role in frame.roles or ():
            role.head = role.spans[0] if role.spans else None
        frame.target.sort()
        frame.roles = frame.roles if has_roles else None
        yield frame


def _cell(row: Row, at: int) -> str:
    return "" if at >= len(row.cells) or row.cells[at] == EMPTY else row.cells[at]


def _tagged(rows: list[Row], offsets: list[Offsets]) -> Iterator[FrameAnnotation]:
    """open-sesame's: the lexical unit, the frame, and roles as B-, I- and S- tags."""
    target, roles, last = [], list[RoleAnnotation](), ""
    for row, at in zip(rows, offsets, strict=True):
        if len(row.cells) != 15 or not re.fullmatch(r"O|_|[BIS]-.+", tag := row.cells[14]):
            raise SemisrlError(f"{row.place}: a row needs 15 columns, the last like O or B-Agent")
        if _cell(row, 12):
            target.append((row, at))
        if tag.startswith("I-") and last in (tag, f"B{tag[1:]}"):
            roles[-1].spans = [(roles[-1].spans[0][0], at[1])]
        elif tag[2:]:
            roles.append(RoleAnnotation(tag[2:], [at]))
        last = tag
    if target:
        row = target[0][0]
        frame = frame_from(_cell(row, 13), target[0][1], [], row.place)
        frame.target, frame.lemma = [at for _, at in target], _cell(row, 12)
        frame.roles = roles or frame.roles
        yield frame


def _listed(rows: list[Row], offsets: list[Offsets]) -> Iterator[FrameAnnotation]:
    """Those of Universal Propositions 2.0: A0:3|A1:7 for heads, and A0:1-3|A1:6-9 for spans."""

    def links(row: Row, column: str) -> Iterator[tuple[str, Offsets]]:
        for item in row.named.get(column, EMPTY).split("|"):
            found = _LISTED.fullmatch(item)
            if found and 0 < int(found[2]) <= int(found[3] or found[2]) <= len(rows):
                yield (
                    found[1],
                    (offsets[int(found[2]) - 1][0], offsets[int(found[3] or found[2]) - 1][1]),
                )
            elif item != EMPTY:
                raise SemisrlError(f"{row.place}: {item!r} names no role and words, like A0:1-3")

    for row, at in zip(rows, offsets, strict=True):
        if row.named["UP:PRED"] != EMPTY:
            heads = list(links(row, "UP:ARGHEADS"))
            spans = list(links(row, "UP:ARGSPANS")) or heads
            frame = frame_from(row.named["UP:PRED"], at, spans, row.place)
            for role in frame.roles or ():
                start, end = role.spans[0]
                own = (head for name, head in heads if name == role.role)
                role.head = next((head for head in own if start <= head[0] < end), None)
            yield frame
