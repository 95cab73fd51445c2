"""Annotations as JSON Lines, the format that holds everything (see docs/formats.md)."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from ..data.frames import UNNAMED, value_from_json
from ..data.records import FrameAnnotation, Offsets, Record, RoleAnnotation
from ..util.diagnostics import Diagnostics, quote
from ..util.errors import SemisrlError, check_version, located
from .json_files import first_keys, values_in
from .options import ReadOptions
from .string_spans import PIECE_SEPARATOR, OccurrenceChooser, Occurrences, occurrences_of

VERSION = 1
# A user's key cannot have one of these names.
RECORD_KEYS = ("text", "frames", "complete", "semisrl")

_KIND_NAMES = {str: "a string", list: "a list", dict: "an object", bool: "true or false"}
_ANNOTATION_KEY = re.compile(
    r"(frame|role|target|trigger|predicate|span|relation|annotation|event|arg|argument|element)s?"
    r"|event_?(mentions|list|type)|frame_?elements|srl|verbs|entities",
    re.IGNORECASE,
)


def read(path: Path, options: ReadOptions) -> Iterator[Record]:
    """Yield a record for each line that is not blank, or for each item of a list."""
    chooser = OccurrenceChooser(options.diagnostics, options.parse)
    for origin, value in values_in(path, options):
        with options.skippable():
            record = from_json(value, origin, options.text_key, chooser)
            if not options.in_parts and (names := _unread_keys(record)):
                options.diagnostics.add(
                    "Keys that look like annotation, but are only kept as your own "
                    "(--from names another tool's format)",
                    origin,
                    ", ".join(names),
                )
            yield record


def is_object(line: str) -> bool:
    """Return whether a line begins like a JSON object, or like a list of them."""
    return line.startswith(('{"', '[{"')) or line.rstrip() in ("[", "{")


def has_frames(start: str) -> bool:
    """Return whether a file begins with a record that has frames."""
    return "frames" in first_keys(start)


def has_text(start: str, options: ReadOptions) -> bool:
    """Return whether a file begins with a list of records that have a text."""
    return start.lstrip().startswith("[") and options.text_key in first_keys(start)


def _unread_keys(record: Record) -> list[str]:
    """Return the user's keys that may hold the frames or roles which the record lacks."""
    holders = [frame.keys for frame in record.frames if frame.roles is None]
    found = (
        name
        for keys in (holders if record.frames or record.complete else [record.keys])
        for name, value in keys.items()
        if value and (_ANNOTATION_KEY.fullmatch(name) or _has_offsets(value))
    )
    return list(dict.fromkeys(found))


def _has_offsets(value: object) -> bool:
    """Return whether a JSON value is a list of labelled spans, as objects or as triples."""
    match value:
        case [[int(), int(), str()], *_]:
            return True
        case [dict(first), *_]:
            return any("start" in name or "offset" in name for name in first)
    return False


def lines(records: Iterable[Record], diagnostics: Diagnostics) -> Iterator[str]:
    """Yield each record as a line of JSON."""
    return (json.dumps(to_json(record), ensure_ascii=False) for record in records)


def from_json(
    data: object, origin: str, text_key: str = "text", chooser: OccurrenceChooser | None = None
) -> Record:
    """Build a record from a JSON object, checking its types. Unknown keys go into `keys`.

    With a `chooser`, strings may stand for offsets.
    """
    with located(origin):
        keys = json_object(data, "a record")
        text = take_text(keys, text_key)
        if text_key != "text":
            if keys.pop("text", text) != text:
                raise SemisrlError(f"the text is under {text_key!r}, so rename the key 'text'")
            keys[text_key] = text
        details = dict(take(keys, "semisrl", dict) or {})
        check_version("the record", details.pop("version", VERSION), VERSION)
        for name, kind in ("teacher", str), ("random", bool):
            take(dict(details), name, kind)
        listed = [json_object(frame, "a frame") for frame in take(keys, "frames", list) or ()]
        if chooser:
            for frame in listed:
                _replace_strings(frame, Record(text, origin=origin), chooser)
        frames = list(map(_frame_from_json, listed))
        return Record(text, frames, bool(take(keys, "complete", bool)), keys, details, origin)


def to_json(record: Record) -> dict[str, Any]:
    """Return a record as a JSON object."""
    data = {**record.keys, "text": record.text, "frames": list(map(frame_to_json, record.frames))}
    if record.complete:
        data["complete"] = True
    data["semisrl"] = {"version": VERSION, **record.details}
    return data


def _replace_strings(frame: dict[str, Any], record: Record, chooser: OccurrenceChooser) -> None:
    """Put offsets in place of the strings that a frame has for its target and its roles."""
    roles = frame.get("roles")
    if isinstance(roles, Mapping):
        roles = [
            {"role": name, "spans": filler}
            for name, fillers in roles.items()
            for filler in (fillers if isinstance(fillers, list | tuple) else [fillers])
            if filler not in (None, "")
        ]
    holders = [(frame, "target")]
    if isinstance(roles, list | tuple):
        frame["roles"] = [json_object(role, "a role") for role in roles]
        for role in frame["roles"]:
            if "spans" not in role and isinstance(role.get("text"), str):
                role["spans"] = role.pop("text")
            holders.append((role, "spans"))
    strings = [_string_in(holder.get(key)) for holder, key in holders]
    if strings.count(None) == len(strings):
        return
    parts = []
    for (holder, key), words in zip(holders, strings, strict=True):
        if words is None:
            parts.append(Occurrences("", [_pieces(holder, key)]))
            continue
        parts.append(occurrences_of(words, record.text, is_target=holder is frame))
        if not parts[-1].places:
            name = "target" if holder is frame else holder.get("role", "role")
            raise SemisrlError(f"the {name} {quote(words)} is not in the text {quote(record.text)}")
    if not parts[0].places[0]:
        raise SemisrlError("a frame has no target")
    for (holder, key), pieces in zip(
        holders, chooser.choose(record, parts, record.origin), strict=True
    ):
        holder[key] = pieces


def _string_in(value: object) -> str | None:
    """Return a string, or a list of strings as the pieces of one, and None for any other value."""
    if isinstance(value, list | tuple) and value and all(isinstance(v, str) for v in value):
        return PIECE_SEPARATOR.join(value)
    return value if isinstance(value, str) else None


def _frame_from_json(keys: dict[str, Any]) -> FrameAnnotation:
    """Build a frame from a JSON object, which is used up."""
    name = take(keys, "frame", str) if "frame" in keys else UNNAMED
    target = _pieces(keys, "target")
    details = dict(take(keys, "semisrl", dict) or {})
    if not isinstance(details.get("score", 0), int | float):
        raise SemisrlError(f"a score must be a number, not {_shown(details['score'])}")
    listed = take(keys, "roles", list)
    roles = None if listed is None else [_role_from_json(role) for role in listed]
    scores = take(details, "role_scores", list) or []
    # If the lengths differ, someone has edited the roles, and the scores are stale.
    if roles and len(roles) == len(scores):
        for role, score in zip(roles, scores, strict=True):
            role.score = score if isinstance(score, int | float) else None
    referents = take(details, "role_referents", list) or []
    if roles and len(roles) == len(referents):
        for role, referent in zip(roles, referents, strict=True):
            role.referent = None if referent is None else offsets_from(referent, "role_referents")
    values = take(details, "role_values", list) or []
    if roles and len(roles) == len(values):
        for role, value in zip(roles, values, strict=True):
            role.value = value_from_json(value)
    units = take(details, "role_units", list) or []
    if roles and len(roles) == len(units):
        for role, unit in zip(roles, units, strict=True):
            role.unit = unit if isinstance(unit, str) else None
    if details.get("cue") is not None:
        details["cue"] = list(offsets_from(details["cue"], "cue"))
    return FrameAnnotation(name, target, roles, take(keys, "lemma", str), keys, details)


def _role_from_json(data: object) -> RoleAnnotation:
    """Build a role from a JSON object."""
    keys = json_object(data, "a role")
    name = take(keys, "role", str)
    if name is None:
        raise SemisrlError(f"a role has no name under 'role': {_shown(data)}")
    spans = _pieces(keys, "spans")
    head = take(keys, "head", list)
    return RoleAnnotation(
        name, spans, None if head is None else offsets_from(head, "head"), keys=keys
    )


def frame_to_json(frame: FrameAnnotation) -> dict[str, Any]:
    """Return a frame as a JSON object."""
    data: dict[str, Any] = {} if frame.frame == UNNAMED else {"frame": frame.frame}
    if frame.lemma is not None:
        data["lemma"] = frame.lemma
    data["target"] = list(map(list, frame.target))
    details = dict(frame.details)
    if frame.roles is not None:
        data["roles"] = list(map(_role_to_json, frame.roles))
        if any(role.score is not None for role in frame.roles):
            details["role_scores"] = [role.score for role in frame.roles]
        if any(role.referent for role in frame.roles):
            details["role_referents"] = [r.referent and list(r.referent) for r in frame.roles]
        if any(role.value is not None for role in frame.roles):
            details["role_values"] = [
                list(role.value) if isinstance(role.value, tuple) else role.value
                for role in frame.roles
            ]
        if any(role.unit for role in frame.roles):
            details["role_units"] = [role.unit for role in frame.roles]
    return data | frame.keys | ({"semisrl": details} if details else {})


def _role_to_json(role: RoleAnnotation) -> dict[str, Any]:
    """Return a role as a JSON object. Its score, referent and value are stored with the frame."""
    head = {"head": list(role.head)} if role.head else {}
    return {"role": role.role, "spans": list(map(list, role.spans)), **head, **role.keys}


def json_object(data: object, what: str) -> dict[str, Any]:
    """Return a copy of a JSON object, or raise an error that calls the value `what`."""
    if not isinstance(data, Mapping):
        raise SemisrlError(f"{what} must be a JSON object, not {_shown(data)}")
    return dict(data)


def take(keys: dict[str, Any], name: str, kind: type) -> Any:
    """Remove and return a key's value, after checking its type. Return None if it is missing."""
    value = keys.pop(name, None)
    if value is not None and not isinstance(value, list | tuple if kind is list else kind):
        raise SemisrlError(f"{name!r} must be {_KIND_NAMES[kind]}, not {_shown(value)}")
    return value


def take_objects(keys: dict[str, Any], name: str) -> list[dict[str, Any]]:
    """Remove and return a list of JSON objects, which may be missing."""
    return [json_object(item, f"an item of {name!r}") for item in take(keys, name, list) or ()]


def take_offsets(span: dict[str, Any], start: str, end: str) -> Offsets:
    """Remove and return the offsets under two keys."""
    return offsets_from([span.pop(start, None), span.pop(end, None)], f"{start} and {end}")


def take_label(keys: dict[str, Any], name: str, holder: str) -> str:
    """Remove and return a label that must be there. The error calls the object `holder`."""
    if not (label := take(keys, name, str)):
        raise SemisrlError(f"{holder} has no {name!r}")
    return label


def own_keys(keys: dict[str, Any]) -> dict[str, Any]:
    """Return the keys of another tool's record that can pass through as the user's own."""
    return {name: value for name, value in keys.items() if name not in RECORD_KEYS}


def take_text(keys: dict[str, Any], text_key: str) -> str:
    """Remove and return the text of a record or a task."""
    if text_key not in keys:
        raise SemisrlError(
            f"the record has no {text_key!r}; name the key of its text with --text-key "
            f"(it has: {', '.join(keys) or 'no keys'})"
        )
    if (text := take(keys, text_key, str)) is None:
        raise SemisrlError(f"{text_key!r} must be a string, not null")
    return text


def _pieces(keys: dict[str, Any], name: str) -> list[Offsets]:
    """Remove and return the list of offsets under a required key."""
    pieces = take(keys, name, list)
    if pieces is None:
        raise SemisrlError(
            f"{name!r} is missing: it is a list of offsets, such as [[4, 8]], or the words"
        )
    if pieces and not isinstance(pieces[0], list | tuple):
        raise SemisrlError(f"{name!r} must be a list of pairs, like [[4, 8]], not {_shown(pieces)}")
    return [offsets_from(piece, name) for piece in pieces]


def offsets_from(pair: Any, name: str) -> Offsets:
    """Return a JSON pair as two integers, or raise an error that names the key `name`."""
    match pair:
        case [start, end] if _is_whole_number(start) and _is_whole_number(end):
            return int(start), int(end)
    raise SemisrlError(f"offsets in {name!r} must be two whole numbers, not {_shown(pair)}")


def _is_whole_number(value: Any) -> bool:
    # Tables of numbers, as in pandas, turn 4 into 4.0, and some scripts write "4".
    if isinstance(value, str):
        return bool(re.fullmatch(r"\d{1,12}", value))
    return type(value) in (int, float) and value % 1 == 0


def _shown(value: object) -> str:
    """Return the start of a value's JSON, for a message."""
    return json.dumps(value, default=repr)[:60]
