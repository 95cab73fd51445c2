"""Records and frames as the script of the annotation page reads them."""

import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from math import isfinite
from textwrap import shorten
from typing import Any

from ..data.definitions import FrameDefinition, OwnDefinitions
from ..data.frames import NO_FRAME, UNNAMED
from ..data.records import FrameAnnotation, Offsets, Record, with_guesses_unchecked
from ..formats import jsonl
from ..formats.tokens import joined_over, sentences_of

# A record of more characters is shown sentence by sentence.
LONGEST_PASSAGE = 300
# FrameNet's and PropBank's descriptions are cut, as a page holds thousands of them.
_LONGEST_DESCRIPTION = 200

Json = dict[str, Any]


def for_review(record: Record) -> Record:
    """Return a teacher's record as a person's with suggestions, and any other as it is."""
    if not record.teacher:
        return record
    details = {name: value for name, value in record.details.items() if name != "teacher"}
    return replace(record, frames=with_guesses_unchecked(record).frames, details=details)


def record_data(
    record: Record, frames: list[Json], cut: Callable[[Record], list[Offsets]] = sentences_of
) -> Json:
    """Return a record with the data of its frames. `cut` finds the sentences of a long one."""
    passages = [(0, len(record.text))] if record.text.strip() else []
    if len(record.text) > LONGEST_PASSAGE:
        shown = [*frames, *(frame["gold"] for frame in frames if frame.get("gold"))]
        passages = joined_over(cut(record), map(extent, shown))
    rest = jsonl.to_json(for_review(replace(record, frames=[], complete=False)))
    del rest["text"], rest["frames"]
    data = {
        "text": record.text,
        "complete": record.complete,
        "rest": verbatim(rest),
        "passages": passages,
        "frames": frames,
    }
    if record.teacher:
        data["taught"] = {"json": verbatim(jsonl.to_json(record)), "frames": len(record.frames)}
    return data


def is_undecided(frame: FrameAnnotation) -> bool:
    """Return whether a frame is a model's or is unnamed, so that it waits for a decision."""
    return is_predicted(frame) or frame.frame == UNNAMED


def is_predicted(frame: FrameAnnotation) -> bool:
    """Return whether a frame is a model's, and no person has accepted it."""
    is_labelled = bool(frame.details.keys() & {"score", "given"})
    return frame.is_unchecked or frame.is_projected or is_labelled


def frame_data(frame: FrameAnnotation) -> Json:
    """Return a frame with its review status, and with the JSON that is written if it is left."""
    # A prediction that nobody reviews is downloaded as unchecked, so that it is not trained on.
    untouched = frame
    if is_predicted(frame) and not frame.is_projected:
        untouched = replace(frame, details=frame.details | {"unchecked": True})
    return drawn_parts(frame) | {
        "lemma": frame.lemma,
        "score": finite(frame.details.get("score")),
        "status": "open" if is_undecided(frame) else "given",
        "rest": verbatim(lasting_keys(frame)),
        "untouched": verbatim(jsonl.frame_to_json(untouched)),
        "hasNoRoles": frame.roles == [],
    }


def lasting_keys(frame: FrameAnnotation) -> Json:
    """Return what stays with a frame when the page rebuilds it, but for its name and its spans.

    The page shows the status and the attributes, so they are the person's once the frame is.
    Nobody sees a model's cues and its grouping into events, so only a person's stay.
    """
    keys = frame.keys | frame.attributes | ({"status": frame.status} if frame.status else {})
    details = {name: frame.details[name] for name in ("cue", "event") if name in frame.details}
    return keys | {"semisrl": details} if details and not is_predicted(frame) else keys


def drawn_parts(frame: FrameAnnotation) -> Json:
    """Return the parts of a frame that are drawn: its name, target and roles."""
    roles = [
        {"role": role.role, "spans": role.spans, "head": role.head, "score": finite(role.score)}
        | ({"rest": verbatim(role.keys)} if role.keys else {})
        for role in frame.roles or ()
    ]
    return {"frame": frame.frame or NO_FRAME, "target": frame.target, "roles": roles}


def definitions_data(definitions: Mapping[str, FrameDefinition]) -> Json:
    """Return the defined names with their descriptions, in lists, as JavaScript reorders keys."""
    is_own = isinstance(definitions, OwnDefinitions)

    def shown(text: str) -> str:
        return text if is_own else shorten(text, _LONGEST_DESCRIPTION, placeholder="…")

    def of_frame(frame: FrameDefinition) -> Json:
        return {
            "description": shown(frame.definition),
            "roles": [(role, shown(frame.descriptions.get(role, ""))) for role in frame.roles],
            "attributes": list(frame.attributes.items()),
        }

    return {"isClosed": is_own, "frames": [(name, of_frame(f)) for name, f in definitions.items()]}


def extent(frame: Json) -> tuple[int, int]:
    """Return the offsets of the stretch that covers a frame's target and all its roles."""
    pieces = [*frame["target"], *(span for role in frame["roles"] for span in role["spans"])]
    return min(pieces)[0], max(end for _, end in pieces)


def verbatim(data: object) -> str:
    """Serialize users' own values to a string, so that JavaScript cannot round long numbers."""
    return json.dumps(data, ensure_ascii=False, separators=(",", ":"), default=str)


def finite(value: object) -> float | None:
    """Return a value if it is a finite number, and otherwise None."""
    return value if isinstance(value, int | float) and isfinite(value) else None
