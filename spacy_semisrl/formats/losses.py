"""Reporting what is lost when a record is written in a format that cannot hold all of it."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from ..data.records import Record, joined_by_target
from ..util.diagnostics import Diagnostics

# Keys of `details` that are reported under their own name, or that hold only the names of the
# layers that a record was read from
_NOT_OTHER_DETAILS = ("unchecked", "tree", "webanno")


def with_events_joined(record: Record, format: str, diagnostics: Diagnostics) -> Record:
    """Return a record for a format that has one frame on a target, with all its events' fillers."""
    frames = joined_by_target(record.frames)
    if len(frames) == len(record.frames):
        return record
    kind = f"Records in which a target's events become one frame, as {format} holds no more"
    diagnostics.add(kind, record.origin)
    return replace(record, frames=frames)


def report_losses(
    record: Record,
    format: str,
    diagnostics: Diagnostics,
    held: Collection[str] = (),
    further: Mapping[str, object] | None = None,
) -> None:
    """Add a warning that lists what the record has and the format cannot hold.

    `held` names what the format does hold: keys, details, and kinds of information as the warning
    words them, such as "your own keys".
    `further` has the format's own kinds of loss, each with whether it applies.
    """
    frames = record.frames
    roles = [role for frame in frames for role in frame.roles or ()]
    keys = {key for group in ([record], frames, roles) for item in group for key in item.keys}
    details = {key for group in ([record], frames) for item in group for key in item.details}
    present = {
        "your own keys": keys.difference(held),
        "complete": record.complete,
        "lemmas": any(frame.lemma for frame in frames),
        "heads": any(role.head for role in roles),
        "null instantiations": not all(role.spans for role in roles),
        "unchecked": "unchecked" in details,
        "that roles are unknown": "unchecked" not in held
        and any(frame.is_named and frame.roles is None for frame in frames),
        "tree": "tree" in details,
        "scores and other details": details.difference(held, _NOT_OTHER_DETAILS)
        or any(r.score is not None or r.referent or r.value is not None for r in roles),
        **(further or {}),
    }
    if lost := [kind for kind, is_there in present.items() if is_there and kind not in held]:
        diagnostics.add(
            f"Records that lose what {format} cannot hold: {', '.join(lost)}", record.origin
        )
