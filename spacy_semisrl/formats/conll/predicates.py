"""Reading the frames and roles in the last columns of a CoNLL sentence."""

import re
from collections.abc import Iterator

from ...data.records import FrameAnnotation, Offsets, RoleAnnotation
from ...util.diagnostics import Diagnostics
from ...util.errors import SemisrlError
from ..links import frame_from
from .blocks import ARGUMENT_HEADS, ARGUMENT_SPANS, PREDICATE, ConllRow, ConllSentence
from .layouts import EMPTY, ID, SESAME, SESAME_FRAME, SESAME_LEMMA, SESAME_TAG, Layout

_NOTHING = (EMPTY, "")
_LISTED = re.compile(r"(.+):(\d{1,9})(?:-(\d{1,9}))?", re.ASCII)

# A row and its word's offsets, which an empty node lacks
_Word = tuple[ConllRow, Offsets | None]


def frames_of(
    block: ConllSentence, layout: Layout, offsets: list[Offsets], diagnostics: Diagnostics
) -> Iterator[FrameAnnotation]:
    """Return an iterator of a sentence's frames. `offsets` has the offsets of each word."""
    if layout is SESAME:
        return _frames_from_bio_tags(block.words, offsets)
    if PREDICATE in block.words[0].named:
        return _frames_from_lists(block.words, offsets)
    words: list[_Word] = list(zip(block.words, offsets, strict=True))
    for at, row in reversed(block.others):
        if "." in row.cells[ID]:
            words.insert(at, (row, None))
    unchecked = (block.comment("unchecked") or "").split()
    return _frames_from_columns(words, layout, unchecked, diagnostics)


def _frames_from_columns(
    words: list[_Word], layout: Layout, unchecked: list[str], diagnostics: Diagnostics
) -> Iterator[FrameAnnotation]:
    """Yield the frames of a layout that has one column of roles for each predicate.

    `unchecked` has the numbers of the words whose frames nobody has accepted.
    """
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
        links = [
            (name, at)
            for word_row, at in words
            for name in _cell(word_row, column).split("|")
            if name
        ]
        frame = frame_from(_cell(row, first - 1), target, links, row.place)
        for role in frame.roles or ():
            role.head = role.spans[0] if role.spans else None
        frame.target.sort()
        if row.cells[ID] in unchecked:
            frame.details["unchecked"] = True
        frame.roles = frame.roles if has_roles else None
        yield frame


def _cell(row: ConllRow, at: int) -> str:
    """Return a cell's content, or "" if it is missing or "_"."""
    return "" if at >= len(row.cells) or row.cells[at] == EMPTY else row.cells[at]


def _frames_from_bio_tags(
    rows: list[ConllRow], offsets: list[Offsets]
) -> Iterator[FrameAnnotation]:
    """Yield the frame of an open-sesame sentence, whose roles are B-, I- and S- tags."""
    target, roles, last = [], list[RoleAnnotation](), ""
    for row, at in zip(rows, offsets, strict=True):
        tag = row.cells[SESAME_TAG] if len(row.cells) == 15 else ""
        if not re.fullmatch(r"O|_|[BIS]-.+", tag):
            raise SemisrlError(f"{row.place}: a row needs 15 columns, the last like O or B-Agent")
        if _cell(row, SESAME_LEMMA):
            target.append((row, at))
        if tag.startswith("I-") and last in (tag, f"B{tag[1:]}"):
            roles[-1].spans = [(roles[-1].spans[0][0], at[1])]
        elif tag[2:]:
            roles.append(RoleAnnotation(tag[2:], [at]))
        last = tag
    if target:
        row = target[0][0]
        frame = frame_from(_cell(row, SESAME_FRAME), target[0][1], [], row.place)
        frame.target, frame.lemma = [at for _, at in target], _cell(row, SESAME_LEMMA)
        frame.roles = roles or frame.roles
        yield frame


def _frames_from_lists(rows: list[ConllRow], offsets: list[Offsets]) -> Iterator[FrameAnnotation]:
    """Yield the frames of a sentence of Universal Propositions 2.0.

    Its predicates list their roles in a cell: A0:3|A1:7 for heads, and A0:1-3|A1:6-9 for spans.
    """

    def links(row: ConllRow, column: str) -> Iterator[tuple[str, Offsets]]:
        """Yield the role name and the offsets of each item that a cell lists."""
        for item in row.named.get(column, EMPTY).split("|"):
            found = _LISTED.fullmatch(item)
            if found and 0 < int(found[2]) <= int(found[3] or found[2]) <= len(rows):
                first, last = int(found[2]), int(found[3] or found[2])
                yield found[1], (offsets[first - 1][0], offsets[last - 1][1])
            elif item != EMPTY:
                raise SemisrlError(f"{row.place}: {item!r} names no role and words, like A0:1-3")

    for row, at in zip(rows, offsets, strict=True):
        if row.named[PREDICATE] != EMPTY:
            heads = list(links(row, ARGUMENT_HEADS))
            spans = list(links(row, ARGUMENT_SPANS)) or heads
            frame = frame_from(row.named[PREDICATE], at, spans, row.place)
            for role in frame.roles or ():
                start, end = role.spans[0]
                role_heads = (head for name, head in heads if name == role.role)
                role.head = next((head for head in role_heads if start <= head[0] < end), None)
            yield frame
