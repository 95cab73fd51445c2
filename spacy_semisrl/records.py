"""Annotations as files hold them: a text, and frames at character offsets."""

from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Any

from .errors import SemisrlError
from .frames import NO_FRAME, UNNAMED

Offsets = tuple[int, int]

MAX_FRAMES = 200_000


@dataclass(slots=True)
class RoleAnnotation:
    """One filler: its pieces, of which a null instantiation has none."""

    role: str
    spans: list[Offsets]
    head: Offsets | None = None
    score: float | None = None
    keys: dict[str, Any] = field(default_factory=dict)


@dataclass(slots=True)
class FrameAnnotation:
    """A target. `frame` is None if it evokes none and "?" if unnamed; `roles` is None if unknown.

    `keys` holds the user's own keys, and `details` what a file has under ``semisrl``.
    """

    frame: str | None
    target: list[Offsets]
    roles: list[RoleAnnotation] | None = None
    lemma: str | None = None
    keys: dict[str, Any] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)
    origin: str = field(default="", compare=False, repr=False)

    @property
    def is_unchecked(self) -> bool:
        return bool(self.details.get("unchecked"))

    @property
    def is_projected(self) -> bool:
        return bool(self.details.get("seed"))

    @property
    def is_named(self) -> bool:
        return self.frame not in (None, UNNAMED)


@dataclass(slots=True)
class Record:
    """A text and its frames. `complete` says that all its targets are marked."""

    text: str
    frames: list[FrameAnnotation] = field(default_factory=list)
    complete: bool = False
    keys: dict[str, Any] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)
    origin: str = field(default="", compare=False, repr=False)

    def words_at(self, pieces: list[Offsets]) -> str:
        return " ".join(self.text[start:end] for start, end in pieces)


def target_words(text: str, frame: FrameAnnotation) -> frozenset[int]:
    """The target's characters less spaces: the same however it is cut into pieces."""
    return frozenset(
        at for start, end in frame.target for at in range(start, end) if not text[at].isspace()
    )


def shifted(frame: FrameAnnotation, distance: int) -> FrameAnnotation:
    def moved(offsets: Offsets) -> Offsets:
        return offsets[0] + distance, offsets[1] + distance

    roles = frame.roles and [
        replace(role, spans=list(map(moved, role.spans)), head=role.head and moved(role.head))
        for role in frame.roles
    ]
    return replace(frame, target=list(map(moved, frame.target)), roles=roles)


def seed_name(record: Record, frame: FrameAnnotation) -> str:
    """The user's id, or the file and line. Folders are left out, as a pipeline stores this."""
    given = frame.keys.get("id", record.keys.get("id"))
    return PurePath(frame.origin).name if given in (None, "") else str(given)


def check_record(record: Record) -> Record:
    """Refuse a record whose names or offsets make no sense, and tell its frames their origin."""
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
    def checked_name(what: str, name: str) -> str:
        if not name.strip() or not name.strip().isprintable():
            raise SemisrlError(f"{frame.origin}: {name!r} cannot be the name of a {what}")
        return name.strip()

    def check_offsets(what: str, pieces: list[Offsets]) -> None:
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
    for role in frame.roles or ():
        role.role = checked_name("role", role.role)
        check_offsets(f"the role {role.role!r}", role.spans)
        if role.head:
            check_offsets(f"the head of {role.role!r}", [role.head])


def sentence_key(text: str) -> str:
    """The same for copies of a sentence that differ in case, spacing or punctuation."""
    return "".join(filter(str.isalnum, text.casefold()))
