"""One frame for each event of a record, with the roles of all its mentions."""

from dataclasses import replace

from ...data.frames import ACTUAL, NEGATED, POSSIBLE
from ...data.records import FrameAnnotation, Record, RoleAnnotation
from .linking import EventLinker
from .reading import Filler, Mention, listed, mentions_in

# What the text has said to be so outranks what it has denied, and that what it has only foreseen.
_STRENGTH = {ACTUAL: 3, NEGATED: 2, POSSIBLE: 1, None: 0}


def with_mentions_merged(record: Record) -> Record:
    """Return a record with one frame for each event.

    Frames that do not say which event they are of are first linked as an untrained pipeline would.
    """
    if any(frame.event is None for frame in record.frames):
        record = EventLinker().with_events(record)
    groups: dict[object, list[FrameAnnotation]] = {}
    for at, frame in enumerate(record.frames):
        key = (frame.frame, frame.event) if frame.is_named else at
        groups.setdefault(key, []).append(frame)
    repeated = [frame for frames in groups.values() if len(frames) > 1 for frame in frames]
    mentions = {id(m.frame): m for m in mentions_in(record, repeated)} if repeated else {}
    merged = [
        _merged([mentions[id(frame)] for frame in frames]) if len(frames) > 1 else frames[0]
        for frames in groups.values()
    ]
    return replace(record, frames=merged)


def _merged(mentions: list[Mention]) -> FrameAnnotation:
    """Return the fullest mention with the best filler of each role, and with the event's status."""
    ranked = sorted(mentions, key=lambda m: (m.is_headline, -len(m.fillers)))
    # Of mentions that count alike the first decides, as news begins with the latest state.
    main, decisive = ranked[0].frame, max(mentions, key=_weight_of_status).frame
    roles: list[RoleAnnotation] = []
    for name in dict.fromkeys(name for mention in ranked for name in mention.fillers):
        best = min(
            (m for m in ranked if name in m.fillers), key=lambda m: _vagueness(m.fillers[name])
        )
        roles += (role for role in best.frame.roles or () if role.role == name and role.spans)
    details = {name: value for name, value in main.details.items() if name not in ("status", "cue")}
    details |= {name: decisive.details[name] for name in ("cue",) if name in decisive.details}
    if decisive.status:
        details["status"] = decisive.status
    attributes: dict[str, str] = {}
    for frame in (*(mention.frame for mention in reversed(ranked)), decisive):
        attributes |= frame.attributes
    if attributes:
        details["attributes"] = attributes
    if any(mention.frame.is_unchecked for mention in mentions):
        details["unchecked"] = True
    details["mentions"] = sum(mention.frame.details.get("mentions", 1) for mention in mentions)
    return replace(main, roles=roles or main.roles, details=details)


def _weight_of_status(mention: Mention) -> tuple[bool, int]:
    """Return how much a mention's status counts for its event's.

    A headline puts a plan in the present tense, and "the sale" may be of one that is only agreed.
    """
    status = mention.frame.status
    is_assumed = mention.refers_back and listed("accomplished").isdisjoint(mention.context)
    return not (status == ACTUAL and (mention.is_headline or is_assumed)), _STRENGTH[status]


def _vagueness(fillers: list[Filler]) -> tuple[bool, bool]:
    return all(filler.is_vague for filler in fillers), all(f.value is None for f in fillers)
