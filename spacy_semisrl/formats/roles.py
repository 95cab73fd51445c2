"""Annotations typed by hand: ``[Lee](Agent) [hit](@Cause_harm) [John](Victim).``"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import accumulate, groupby
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from ..data.frames import NO_FRAME, STATUSES
from ..data.records import MAX_FRAMES, FrameAnnotation, Offsets, Record, RoleAnnotation
from ..util.diagnostics import Diagnostics, quote
from ..util.errors import SemisrlError, check_choice
from .excerpts import excerpts
from .links import named_frame
from .losses import report_losses
from .options import ReadOptions
from .passages import MAX_PASSAGE
from .tokens import LONG_TEXT, MANY_FRAMES, extents_of, without_space

MAX_NESTING = 100

_ESCAPED = r"\\[\\\[\]()#?@+]"
_TOKEN = re.compile(
    rf"(?P<escaped>{_ESCAPED})|(?P<open>\[)"
    r"|\]\((?P<name>(?:\\.|[^\\()\[\]])*+)(?P<end>\)?)"
    r"|(?P<close>\])|.[^\\\[\]]*"
)
_DETACHED_NAME = re.compile(r"\s+\(([@+]?[^\s()]+)\)|[{<]@?\w+[}>]")
# What stands before each setting of a target, as in (@Strike, stage=begun, status=actual)
_BEFORE_SETTING = re.compile(r"[,;](?=[^,;=]+=)|(?<![,;\s])\s+(?=[^\s,;=]+=)")
_LINE_BREAK = re.compile(r"[\r\n]")


class _Markup(NamedTuple):
    """One ``[words](name)``: its offsets in the plain text, and its column in the line."""

    offsets: Offsets
    name: str
    column: int


def read(path: Path, options: ReadOptions) -> Iterator[Record]:
    """Yield the records of a file. Consecutive lines with the same text become one record."""
    for text, group in groupby(_parsed_lines(path, options), attrgetter("text")):
        record = Record(text)
        for line in group:
            record.origin = record.origin or line.origin
            record.frames += line.frames
            if len(record.frames) > MAX_FRAMES:
                break  # It is refused, and need not be held whole.
        yield record


def _parsed_lines(path: Path, options: ReadOptions) -> Iterator[Record]:
    """Yield a record for each line that is neither blank nor a comment."""
    for origin, line in options.lines_of(path):
        if line.strip() and line.split(maxsplit=1)[0] != "#":
            with options.skippable("line"):
                yield parse_line(line, origin, options.diagnostics)


def has_target(line: str) -> bool:
    """Return whether a line has the markup of a target."""
    return "](@" in line


def parse_line(line: str, origin: str, diagnostics: Diagnostics) -> Record:
    """Parse one line into a record with at most one frame."""
    prefix = re.match(r"\s*(\?\s+)?", line)
    assert prefix
    text, markups = _strip_markup(line.rstrip(), prefix.end(), origin, diagnostics)
    if not markups:
        return Record(text, origin=origin)
    if line.lstrip().startswith(("#[", "?[")):
        diagnostics.add(
            "Lines whose # or ? is read as text; a comment or a suggestion needs a space after it",
            f"{origin}:1",
        )
    frame = _frame_from(sorted(markups, key=attrgetter("column")), text, origin)
    if prefix[1]:
        frame.details["unchecked"] = True
    return Record(text, [frame], origin=origin)


def _strip_markup(
    line: str, begin: int, origin: str, diagnostics: Diagnostics
) -> tuple[str, list[_Markup]]:
    """Return the plain text of a line from the offset `begin`, and the markup found in it."""
    # A bracket is known to be markup only when it closes, so offsets are counted afterwards.
    parts: list[str] = []
    opened: list[tuple[int, int]] = []
    closed: list[tuple[int, int, str, int]] = []
    for token in _TOKEN.finditer(line, begin):
        place = f"{origin}:{token.start() + 1}"
        if token["name"] is None:
            if token["open"]:
                opened.append((len(parts), token.start() + 1))
                if len(opened) > MAX_NESTING:
                    raise SemisrlError(f"{place}: brackets may nest at most {MAX_NESTING} deep")
            elif token["close"] and opened:
                opened.pop()
                if detached := _DETACHED_NAME.match(line, token.end()):
                    diagnostics.add(
                        "Brackets read as plain text; "
                        "markup is [text](Name), with no space before the name",
                        place,
                        quote("]" + detached[0]),
                    )
            parts.append(token[0][1:] if token["escaped"] else token[0])
            continue
        if not token["end"]:
            raise SemisrlError(f"{place}: the name after '](' has no closing ')'")
        if not opened:
            raise SemisrlError(f"{place}: {quote(token[0])} has no opening '['")
        first, column = opened.pop()
        parts[first] = ""
        closed.append((first, len(parts), token["name"].strip(), column))
    if opened and closed:
        diagnostics.add(
            "Brackets read as text, as they are never closed", f"{origin}:{opened[0][1]}"
        )
    starts = list(accumulate(map(len, parts), initial=0))
    markups = [_Markup((starts[a], starts[b]), name, column) for a, b, name, column in closed]
    return "".join(parts), markups


def _frame_from(markups: list[_Markup], text: str, origin: str) -> FrameAnnotation:
    """Build a frame from the target and role markup of one line."""
    name = None
    settings: list[str] = []
    target: list[Offsets] = []
    roles: list[RoleAnnotation] = []
    for offsets, written, column in markups:
        place = f"{origin}:{column}"
        pieces = [piece] if (piece := without_space(text, offsets)) else []
        sign = written[0] if written.startswith(("@", "+")) else ""
        label = re.sub(_ESCAPED, lambda escape: escape[0][1], written[len(sign) :].strip())
        if sign == "@":
            label, *further = map(str.strip, _split_settings(label))
            settings += further
        if not label:
            raise SemisrlError(f"{place}: the markup has no name")
        if sign and not pieces:
            raise SemisrlError(f"{place}: there are no words in the brackets before ({written})")
        if sign == "@":
            if name not in (None, label):
                raise SemisrlError(
                    f"{place}: two frames on one line, {name!r} and {label!r}; "
                    "repeat the sentence on another line for the second"
                )
            name = label
            target += pieces
        elif sign == "+":
            continued = next((role for role in reversed(roles) if role.role == label), None)
            if continued is None:
                raise SemisrlError(f"{place}: (+{label}) continues no earlier ({label})")
            continued.spans += pieces
        else:
            roles.append(RoleAnnotation(label, pieces))
    if name is None:
        raise SemisrlError(
            f"{origin}:{markups[0].column}: roles with no target; mark it as [word](@Frame)"
        )
    return _with_settings(named_frame(name, target, roles, origin), settings)


def _split_settings(label: str) -> list[str]:
    """Split a target's markup into the frame's name and each ``name=value``."""
    if "=" not in label:
        return [label]
    by_commas = re.split(r"[,;](?=[^,;=]+=)", label)
    return by_commas if len(by_commas) > label.count("=") else _BEFORE_SETTING.split(label)


def _with_settings(frame: FrameAnnotation, settings: list[str]) -> FrameAnnotation:
    """Give a frame the status, the event and the attributes that its target's markup has."""
    for setting in settings:
        name, _, value = (part.strip(" \t\"'") for part in setting.partition("="))
        if not value:
            raise SemisrlError(f"{frame.origin}: {quote(setting)} has no value after its =")
        if name.lower() == "status":
            check_choice(f"{frame.origin}: the status", value.lower(), STATUSES)
            frame.keys["status"] = value.lower()
        elif name.lower() == "event":
            frame.keys["event"] = int(value) if re.fullmatch(r"\d{1,18}", value) else value
        else:
            frame.details.setdefault("attributes", {})[name] = value
    return frame


def _settings_of(frame: FrameAnnotation) -> dict[str, object]:
    """Return the settings that a target's markup shows: not a status or event that is predicted."""
    own = {"status": frame.status, "event": frame.event}
    marked = {key: value for key, value in own.items() if value is not None and key in frame.keys}
    settings = (marked | frame.attributes).items()
    return {key: value for key, value in settings if not re.search(r"[=\n\r]", f"{key}{value}")}


def lines(records: Iterable[Record], diagnostics: Diagnostics) -> Iterator[str]:
    """Yield the lines of all records, and warn about those that will not read back the same."""
    previous = None
    for record in (part for whole in records for part in _short_records(whole, diagnostics)):
        if not record.text.strip():
            diagnostics.add("Records with no text, which .roles cannot hold", record.origin)
            continue
        if record.text.strip() == previous:
            diagnostics.add(
                "Records that .roles joins to the one before, of one text", record.origin
            )
        previous = record.text.strip()
        yield from format_record(record, diagnostics)


def _short_records(record: Record, diagnostics: Diagnostics) -> Iterator[Record]:
    """Yield a record or, if it is too long to be repeated for each frame, its sentences."""
    lost = {
        "line breaks": _LINE_BREAK.search(record.text),
        "space around the text": record.text != record.text.strip(),
    }
    bare = [
        replace(frame, keys={k: v for k, v in frame.keys.items() if k not in _settings_of(frame)})
        for frame in record.frames
    ]
    held = "unchecked", "null instantiations", "attributes"
    report_losses(replace(record, frames=bare), ".roles", diagnostics, held, lost)
    if len(record.frames) <= MANY_FRAMES or len(record.text) <= LONG_TEXT:
        yield record
        return
    diagnostics.add(
        "Long records cut into sentences, as each frame repeats its text", record.origin
    )
    frames = []
    for frame, (start, end) in zip(record.frames, extents_of(record), strict=True):
        if end - start <= MAX_PASSAGE:
            frames.append(frame)
        else:
            kind = f"Frames left out, as they reach over more than {MAX_PASSAGE:,} characters"
            diagnostics.add(kind, frame.origin)
    yield from excerpts(replace(record, frames=frames))


def format_record(record: Record, diagnostics: Diagnostics) -> list[str]:
    """Return a line for each frame, or else the plain text, and warn of frames left out."""
    text = _LINE_BREAK.sub(" ", record.text)
    written = []
    for frame in record.frames:
        line = _format_frame(text, frame)
        if line is None:
            diagnostics.add("Frames left out, as their spans cross or interleave", frame.origin)
            continue
        # Without the mark, the line would mean that the frame has no roles.
        roles_unknown = frame.is_named and frame.roles is None
        if roles_unknown and not frame.is_unchecked:
            diagnostics.add("Frames with unknown roles, written as unchecked", frame.origin)
        written.append(f"? {line}" if frame.is_unchecked or roles_unknown else line)
    return written or [_guard_start(_escape(text))]


def _format_frame(text: str, frame: FrameAnnotation) -> str | None:
    """Return the text with one frame marked up, or None if its spans cross or interleave."""
    markups: list[tuple[Offsets, str]] = []
    implicit = ""
    last_start: dict[str, int] = {}
    split = {role.role for role in frame.roles or () if len(role.spans) > 1}
    for role in sorted(frame.roles or (), key=lambda role: sorted(role.spans)):
        name = _escape_name(role.role)
        if not role.spans:
            implicit += f"[]({name})"
        for number, piece in enumerate(sorted(role.spans)):
            # A +piece is read as part of the last filler of its name, so fillers cannot interleave.
            if role.role in split and piece[0] <= last_start.get(name, -1):
                return None
            last_start[name] = piece[0]
            markups.append((piece, f"+{name}" if number else name))
    settings = "".join(f", {key}={value}" for key, value in _settings_of(frame).items())
    for number, piece in enumerate(frame.target):
        label = (frame.frame or NO_FRAME) + ("" if number else settings)
        markups.append((piece, f"@{_escape_name(label)}"))
    markups.sort(key=lambda markup: (markup[0][0], -markup[0][1]))

    parts: list[str] = []
    done = 0
    opened: list[tuple[int, str]] = []
    for (start, end), name in [*markups, ((len(text), len(text)), "")]:
        while opened and opened[-1][0] <= start:
            closing, closing_name = opened.pop()
            parts += _escape(text[done:closing]), f"]({closing_name})"
            done = closing
        if opened and end > opened[-1][0]:
            return None
        parts += _escape(text[done:start]), "[" if name else ""
        done = start
        opened.append((end, name))
    return _guard_start("".join(parts)) + implicit


def _escape(text: str) -> str:
    """Escape the characters of a text that would be read as markup."""
    return re.sub(r"[\\\[\]]|(?<=\])\(", r"\\\g<0>", text)


def _escape_name(name: str) -> str:
    """Escape the brackets in a frame's or role's name, and a leading @ or +."""
    return re.sub(r"[\\\[\]()]|^[@+]", r"\\\g<0>", name)


def _guard_start(line: str) -> str:
    """Strip a line, and escape a leading # or ? that would mark it as a comment or unchecked."""
    return re.sub(r"^[#?](?!\S)", r"\\\g<0>", line.strip())
