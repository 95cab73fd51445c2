"""Writing brat: frames become events, in one document or in a folder of them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import count
from pathlib import Path

from ...data.frames import NO_FRAME
from ...data.records import FrameAnnotation, Offsets, Record
from ...files import replacing
from ...util.diagnostics import Diagnostics, logger
from ...util.errors import SemisrlError
from ..documents import needs_review, one_document, with_file_names
from ..links import FILLER
from ..losses import report_losses
from ..tokens import joined_over
from .conf import FILE, LINE_ENDS, UNCHECKED, Conf

_HELD = {"unchecked", "type", "event", "attributes", "note"}
_LINE = re.compile(rf"\S(?:[^{LINE_ENDS}]*\S)?")


def write_document(records: Iterable[Record], path: Path, diagnostics: Diagnostics) -> None:
    """Write all records as one .ann file, with its .txt and an annotation.conf beside it.

    A .txt with another text, and an annotation.conf that the user wrote or edited, are never
    replaced.
    """
    conf, source = Conf.in_folder(path.parent), path.with_suffix(".txt")
    reported = (_with_losses_reported(record, diagnostics) for record in records)
    document = one_document(reported, diagnostics)
    if source.exists() and source.read_bytes() != document.text.encode():
        raise SemisrlError(
            f"{source}: brat needs the text under this name, and this file has another; "
            "choose another name for the output, or delete both files"
        )
    names, types, conf_file = dict(conf.names), conf.text(), path.with_name(FILE)
    is_ours = not conf_file.exists() or conf.is_content_of(conf_file)
    files = {source: document.text, path: _annotations(document, conf)}
    if is_ours:
        files[conf_file] = conf.text()
    elif renamed := [name for safe, name in conf.names.items() if safe not in names]:
        raise SemisrlError(
            f"{conf_file}: brat does not allow the name {renamed[0]!r}, and the renaming cannot "
            "be recorded in a file that you wrote or edited; write to another folder"
        )
    elif conf.text() != types:
        logger.warning(f"{conf_file} lacks some types, but is your own, so it is not changed")
    with ExitStack() as stack:
        for name, content in files.items():
            stack.enter_context(replacing(name)).write_bytes(content.encode())


def write_folder(records: Iterable[Record], folder: Path, diagnostics: Diagnostics) -> None:
    """Write a .txt and a .ann file for each record, and one annotation.conf."""
    conf = Conf()
    for name, record in with_file_names(records):
        _with_losses_reported(record, diagnostics)
        (folder / f"{name}.txt").write_bytes(record.text.encode())
        (folder / f"{name}.ann").write_bytes(_annotations(record, conf).encode())
    (folder / FILE).write_bytes(conf.text().encode())


def _with_losses_reported(record: Record, diagnostics: Diagnostics) -> Record:
    """Warn about what brat cannot hold of a record, and return the record."""
    report_losses(record, "brat", diagnostics, _HELD)
    return record


def _annotations(record: Record, conf: Conf) -> str:
    """Return the content of a record's .ann file, and add the types that it uses to `conf`."""
    spans: dict[tuple[str, tuple[Offsets, ...]], str] = {}
    events = {tuple(frame.target): f"E{at}" for at, frame in enumerate(record.frames, 1)}

    def span(kind: str, pieces: list[Offsets]) -> str:
        return spans.setdefault((kind, tuple(pieces)), f"T{len(spans) + 1}")

    for frame in record.frames:
        roles = conf.events.setdefault(conf.type_for(frame.frame or NO_FRAME), set())
        roles.update(conf.role_type_for(role.role) for role in frame.roles or ())
    lines, declared = [], conf.roles()
    numbers = {"A": count(1), "#": count(1)}
    for at, frame in enumerate(record.frames, 1):
        kind = conf.type_for(frame.frame or NO_FRAME)
        arguments = {kind: span(kind, frame.target)}
        fillers: dict[str, str] = {}
        repeats: dict[str, Iterator[int]] = defaultdict(lambda: count(2))
        for role in (role for role in frame.roles or () if role.spans):
            name = first = conf.role_type_for(role.role)
            while name in fillers or (name != first and name in declared):
                name = f"{first}{next(repeats[first])}"
            filler = events.get(tuple(role.spans)) if role.keys.get("event") else None
            if filler is None:
                conf.entities.add(entity := conf.type_for(str(role.keys.get("type") or FILLER)))
                filler = span(entity, role.spans)
            fillers[name] = filler
        pairs = (*arguments.items(), *fillers.items())
        lines.append(f"E{at}\t{' '.join(map(':'.join, pairs))}")
        for sign, rest in _remarks(frame, f"E{at}", conf):
            lines.append(f"{sign}{next(numbers[sign])}\t{rest}")
    bound = (_text_bound(name, kind, pieces, record.text) for (kind, pieces), name in spans.items())
    return "".join(f"{line}\n" for line in (*bound, *lines))


def _remarks(frame: FrameAnnotation, event: str, conf: Conf) -> Iterator[tuple[str, str]]:
    """Yield the id prefix and the content of each attribute line and note line of an event."""
    if needs_review(frame):
        yield "A", f"{UNCHECKED} {event}"
    attributes = frame.keys.get("attributes")
    for name, value in attributes.items() if isinstance(attributes, dict) else ():
        values = [] if value is True else [conf.type_for(str(value) or "_")]
        conf.attributes.setdefault(conf.type_for(name or "_"), set()).update(values)
        yield "A", " ".join([conf.type_for(name or "_"), event, *values])
    if note := " ".join(str(frame.keys.get("note") or "").split()):
        yield "#", f"AnnotatorNotes {event}\t{note}"


def _text_bound(name: str, kind: str, pieces: Iterable[Offsets], text: str) -> str:
    """Return the T line of a span, whose pieces are split at line breaks."""
    # brat refuses pieces that overlap.
    parts = [found for piece in joined_over([], pieces) for found in _LINE.finditer(text, *piece)]
    offsets = ";".join(f"{found.start()} {found.end()}" for found in parts)
    return f"{name}\t{kind} {offsets}\t{' '.join(found[0] for found in parts)}"
