"""Annotations as files hold them: a text, and frames at character offsets."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Any

from ..util.errors import SemisrlError, check_choice
from .frames import NO_FRAME, STATUSES, UNNAMED, Value

Offsets = tuple[int, int]

MAX_FRAMES = 200_000


@dataclass(slots=True)
class RoleAnnotation:
    """One filler of a role, at character offsets.

    Attributes:
        role: The role's name.
        spans: The (start, end) offsets of the filler's pieces. A null instantiation has none.
        head: The offsets of the filler's head word, if it is known.
        score: The model's confidence, for a predicted role.
        keys: The user's own JSON keys, which are passed through.
        referent: The offsets of what a pronoun or "the company" stands for, if that is known.
        value: What the filler comes to: a number, an ISO 8601 date, or a name's canonical form.
        unit: The unit of a number, such as "tonne" or "USD".
    """

    role: str
    spans: list[Offsets]
    head: Offsets | None = None
    score: float | None = None
    keys: dict[str, Any] = field(default_factory=dict)
    referent: Offsets | None = None
    value: Value | None = None
    unit: str | None = None


@dataclass(slots=True)
class FrameAnnotation:
    """A target with its frame and roles, at character offsets.

    Attributes:
        frame: The frame's name. None if the target evokes no frame, and "?" if it is still to be
            named.
        target: The (start, end) offsets of the target's pieces.
        roles: The role fillers. None if they are unknown, and empty if there are none.
        lemma: The predicate's lemma, such as "sue" or "sue.v".
        keys: The user's own JSON keys, which are passed through.
        details: What JSON Lines holds under ``semisrl``, such as the score.
        origin: The file and line that it was read from, for messages.
    """

    frame: str | None
    target: list[Offsets]
    roles: list[RoleAnnotation] | None = None
    lemma: str | None = None
    keys: dict[str, Any] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)
    origin: str = field(default="", compare=False, repr=False)

    @property
    def status(self) -> str | None:
        """Return whether the event is "actual", "negated" or "possible".

        Returns:
            The status in `details`, or else one of these three under the user's own key "status",
            or else None.
        """
        own = self.keys.get("status")
        return self.details.get("status") or (own if own in STATUSES else None)

    @property
    def cue(self) -> Offsets | None:
        """Return the words that make the event negated or possible.

        Returns:
            Their offsets in `details`, or None.
        """
        cue = self.details.get("cue")
        return (cue[0], cue[1]) if cue else None

    @property
    def event(self) -> int | str | None:
        """Return what the mentions of one event in a record have in common.

        Returns:
            The number in `details`, or else the number or name under the user's own key "event",
            or else None.
        """
        event = self.details.get("event", self.keys.get("event"))
        return event if type(event) in (int, str) and event != "" else None

    @property
    def attributes(self) -> dict[str, str]:
        """Return the attributes that a pipeline has given the frame.

        Returns:
            The value of each, from `details`. Those that a person marked are among `keys`, and
            `attributes_among` finds both.
        """
        return self.details.get("attributes") or {}

    def attributes_among(self, names: Iterable[str]) -> dict[str, str]:
        """Return the values that the frame has for some attributes.

        Args:
            names: The attributes, such as those that the definitions declare for the frame.

        Returns:
            For each that has a value, the one in `details`, or else that under the user's own key.
        """
        found = ((name, self.attributes.get(name) or self.keys.get(name)) for name in names)
        return {name: value for name, value in found if value and isinstance(value, str)}

    @property
    def is_unchecked(self) -> bool:
        """Return whether the annotation still needs review.

        Returns:
            True for a suggestion that nobody has accepted. Training skips these.
        """
        return bool(self.details.get("unchecked"))

    @property
    def is_projected(self) -> bool:
        """Return whether the annotation was projected from a seed.

        Returns:
            True if `details` names a seed.
        """
        return bool(self.details.get("seed"))

    @property
    def is_named(self) -> bool:
        """Return whether the target has a frame with a name.

        Returns:
            False if it evokes no frame, or if the frame is still to be named.
        """
        return self.frame not in (None, UNNAMED)


@dataclass(slots=True)
class Record:
    """A text of one or more sentences, with its frame annotations.

    Attributes:
        text: The text. Offsets count its code points, and ends are exclusive.
        frames: The annotated targets.
        complete: Whether all targets are marked, so that an unmarked word evokes no frame.
        keys: The user's own JSON keys, such as "id", which are passed through.
        details: What JSON Lines holds under ``semisrl``, such as a dependency tree.
        origin: The file and line that it was read from, for messages.
    """

    text: str
    frames: list[FrameAnnotation] = field(default_factory=list)
    complete: bool = False
    keys: dict[str, Any] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)
    origin: str = field(default="", compare=False, repr=False)

    @property
    def teacher(self) -> str | None:
        """Return the language model that labelled this record.

        Returns:
            Its name in `details`, or None if the annotations are not a teacher's.
        """
        return self.details.get("teacher") or None

    @property
    def is_random(self) -> bool:
        """Return whether the sentence was drawn at random from the raw text.

        Returns:
            True if `details` says so. Such sentences show how often each frame really occurs.
        """
        return bool(self.details.get("random"))

    def words_at(self, pieces: list[Offsets]) -> str:
        """Return the text of a target or a role.

        Args:
            pieces: The (start, end) offsets of its pieces.

        Returns:
            The text of the pieces, joined by spaces.
        """
        return " ".join(self.text[start:end] for start, end in pieces)


def target_characters(text: str, frame: FrameAnnotation) -> frozenset[int]:
    """Return the offsets of a target's non-space characters, which ignore how it is split."""
    return frozenset(
        at for start, end in frame.target for at in range(start, end) if not text[at].isspace()
    )


def joined_by_target(frames: Iterable[FrameAnnotation]) -> list[FrameAnnotation]:
    """Return one frame for all those of one name on one target, with the fillers of them all."""
    groups: dict[tuple[str | None, tuple[Offsets, ...]], list[FrameAnnotation]] = {}
    for frame in frames:
        groups.setdefault((frame.frame, tuple(frame.target)), []).append(frame)
    joined = []
    for first, *others in groups.values():
        if any(frame.roles for frame in others):
            roles = (role for frame in (first, *others) for role in frame.roles or ())
            first = replace(first, roles=list({(r.role, *r.spans): r for r in roles}.values()))
        joined.append(first)
    return joined


def shifted(frame: FrameAnnotation, distance: int) -> FrameAnnotation:
    """Return a copy of a frame with `distance` added to all its offsets.

    A cue or a referent that would then lie before the text is dropped.
    """

    def moved(offsets: Offsets) -> Offsets:
        return offsets[0] + distance, offsets[1] + distance

    def if_inside(offsets: Offsets | None) -> Offsets | None:
        return moved(offsets) if offsets and offsets[0] + distance >= 0 else None

    roles = frame.roles and [
        replace(
            role,
            spans=list(map(moved, role.spans)),
            head=role.head and moved(role.head),
            referent=if_inside(role.referent),
        )
        for role in frame.roles
    ]
    details = {name: value for name, value in frame.details.items() if name != "cue"}
    if cue := if_inside(frame.cue):
        details["cue"] = list(cue)
    return replace(frame, target=list(map(moved, frame.target)), roles=roles, details=details)


def with_guesses_unchecked(record: Record) -> Record:
    """Return a record whose projected frames, or whose teacher's frames, are marked as unchecked.

    That is how they are kept from becoming seeds where their source cannot be stored.
    """
    if not record.teacher and not any(frame.is_projected for frame in record.frames):
        return record
    frames = [
        replace(frame, details=frame.details | {"unchecked": True})
        if record.teacher or frame.is_projected
        else frame
        for frame in record.frames
    ]
    # That a sentence has no frame is a guess too, and there is no frame to carry the mark.
    return replace(record, frames=frames, complete=record.complete and bool(frames))


def seed_name(record: Record, frame: FrameAnnotation) -> str:
    """Return a seed's identifier: the user's id, or else its file name and line.

    Folders are left out, because a saved pipeline stores the identifier.
    """
    given = frame.keys.get("id", record.keys.get("id"))
    return PurePath(frame.origin).name if given in (None, "") else str(given)


def check_record(record: Record) -> Record:
    """Validate a record's text, names and offsets, and return it with its frames' origins set."""
    try:
        record.text.encode()
    except UnicodeEncodeError as error:
        raise SemisrlError(
            f"{record.origin}: the text has half a surrogate pair at offset {error.start}"
        ) from None
    if len(record.frames) > MAX_FRAMES:
        raise SemisrlError(f"{record.origin}: a record may have at most {MAX_FRAMES:,} frames")
    for frame in record.frames:
        frame.origin = frame.origin or record.origin
        _check_frame(frame, record.text)
    return record


def _check_frame(frame: FrameAnnotation, text: str) -> None:
    """Validate a frame's names and offsets. Strip the names, and turn the name "-" into None."""

    def checked_name(what: str, name: str) -> str:
        if not name.strip() or not name.strip().isprintable():
            raise SemisrlError(f"{frame.origin}: {name!r} cannot be the name of a {what}")
        return name.strip()

    def check_offsets(what: str, pieces: list[Offsets]) -> None:
        """Raise an error unless each piece is a pair of offsets in range that covers some text."""
        for piece in pieces:
            if isinstance(piece, int):
                raise SemisrlError(f"{frame.origin}: {what} must be a list of pairs, like [(4, 8)]")
            start, end = piece
            if not 0 <= start < end <= len(text):
                raise SemisrlError(
                    f"{frame.origin}: the offsets [{start}, {end}] of {what} are out of range: "
                    f"they need 0 <= start < end <= {len(text)}, the length of the text"
                )
            if text[start:end].isspace():
                raise SemisrlError(f"{frame.origin}: {what} at [{start}, {end}] is only space")

    if frame.frame == NO_FRAME:
        frame.frame = None
    if frame.frame is not None:
        frame.frame = checked_name("frame", frame.frame)
    elif frame.roles:
        raise SemisrlError(f"{frame.origin}: a target that evokes no frame cannot have roles")
    if not frame.target:
        raise SemisrlError(f"{frame.origin}: the frame {frame.frame!r} has no target")
    check_offsets("the target", frame.target)
    if frame.status is not None:
        check_choice(f"{frame.origin}: the status", frame.status, STATUSES)
    attributes = frame.attributes
    if not isinstance(attributes, dict) or not all(isinstance(v, str) for v in attributes.values()):
        raise SemisrlError(f"{frame.origin}: the attributes must map names to strings")
    if type(frame.details.get("event", 0)) is not int:
        raise SemisrlError(f"{frame.origin}: the event under 'semisrl' must be a whole number")
    if frame.cue:
        check_offsets("the cue", [frame.cue])
    for role in frame.roles or ():
        role.role = checked_name("role", role.role)
        check_offsets(f"the role {role.role!r}", role.spans)
        if role.head:
            check_offsets(f"the head of {role.role!r}", [role.head])
        if role.referent:
            check_offsets(f"the referent of {role.role!r}", [role.referent])


def sentence_key(text: str) -> str:
    """Return a key that is equal for texts that differ only in case, spacing or punctuation."""
    return "".join(filter(str.isalnum, text.casefold()))
