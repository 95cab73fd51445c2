"""What the annotation tools share: files that are documents of many sentences."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..data.frames import NO_FRAME
from ..data.records import FrameAnnotation, Offsets, Record, shifted
from ..util.diagnostics import Diagnostics, quote
from .links import UNCHECKED_PREFIX

_LONGEST_NAME = 60


def one_document(records: Iterable[Record], diagnostics: Diagnostics) -> Record:
    """Join records into one, as its paragraphs."""
    texts, frames, first, at = [], [], None, 0
    for record in records:
        if first:
            diagnostics.add(
                "Records joined to the one before; a folder gets a file each", record.origin
            )
        first = first or record
        frames += [shifted(frame, at) for frame in record.frames]
        texts.append(record.text)
        at += len(record.text) + 2
    if first and len(texts) == 1:
        return first
    details = {
        name: value for name, value in (first.details if first else {}).items() if name != "tree"
    }
    return Record("\n\n".join(texts), frames, details=details)


def needs_review(frame: FrameAnnotation) -> bool:
    """Return whether a frame must be marked as unchecked, lest unknown roles be read as none."""
    return frame.is_unchecked or frame.is_projected or (frame.is_named and frame.roles is None)


def marked_name(frame: FrameAnnotation) -> str:
    """Return a frame's name, which says if it needs review, for a tool with no place for that."""
    name = frame.frame or NO_FRAME
    return UNCHECKED_PREFIX + name if needs_review(frame) else name


def with_file_names(records: Iterable[Record]) -> Iterator[tuple[str, Record]]:
    """Yield each record with a unique, safe file name made of its id, or else its number.

    An id that the name holds is taken out of the record's keys, as it is not lost.
    """
    taken: set[str] = set()
    for number, record in enumerate(records, 1):
        wanted = str(record.keys.get("id", f"{number:06}"))
        name = re.sub(r"[^\w.-]|^\.", "_", wanted)[:_LONGEST_NAME] or "_"
        while name.casefold() in taken:
            name += f"-{number}"
        taken.add(name.casefold())
        keys = {key: value for key, value in record.keys.items() if (key, value) != ("id", name)}
        yield name, replace(record, keys=keys)


def sorted_and_checked(
    record: Record, sentences: list[Offsets], diagnostics: Diagnostics
) -> Record:
    """Return the record with sorted frames, and warn of roles outside their target's sentence."""
    starts = [start for start, _ in sentences]
    for frame in record.frames:
        target_sentences = {bisect_right(starts, start) for start, _ in frame.target}
        for role in frame.roles or ():
            ends = (at for start, end in role.spans for at in (start, end - 1))
            if not target_sentences.issuperset(bisect_right(starts, at) for at in ends):
                diagnostics.add(
                    "Roles that reach outside their target's sentence (kept, but not learned)",
                    frame.origin,
                    f"{role.role} {quote(record.words_at(role.spans))}",
                )
    return replace(record, frames=sorted(record.frames, key=lambda frame: min(frame.target)))
