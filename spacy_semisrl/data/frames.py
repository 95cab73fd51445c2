"""Frame and Role, and how they are stored on a Doc (docs/formats.md describes the layout)."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import TYPE_CHECKING

from ..util.errors import SemisrlError, check_choice
from .marks import (
    VERSION,
    Marked,
    keys_holding,
    mark,
    read_runs,
    relative_offsets,
    span_at,
    word_at,
)

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span, Token
    from spacy.vocab import Vocab

SPANS_KEY = "frames"
NO_FRAME = "-"
UNNAMED = "?"
STATUSES = ACTUAL, NEGATED, POSSIBLE = "actual", "negated", "possible"
# What a filler comes to: a number, the two ends of a range, or a date or a name as a string
Value = int | float | str | tuple[float, float]
# The table of `vocab.lookups` that has the descriptions of each frame's roles
_DESCRIPTIONS = "semisrl_role_descriptions"
# PropBank's modifiers mean the same in every frame, so its frame files do not describe them.
_MODIFIERS = {
    "ARGM-ADJ": "modifier of a noun",
    "ARGM-ADV": "other adverbial",
    "ARGM-CAU": "cause",
    "ARGM-COM": "companion",
    "ARGM-CXN": "part of a construction",
    "ARGM-DIR": "direction",
    "ARGM-DIS": "discourse marker",
    "ARGM-EXT": "extent",
    "ARGM-GOL": "goal or beneficiary",
    "ARGM-LOC": "place",
    "ARGM-LVB": "light verb",
    "ARGM-MNR": "manner",
    "ARGM-MOD": "modal verb",
    "ARGM-NEG": "negation",
    "ARGM-PNC": "purpose",
    "ARGM-PRD": "secondary predicate",
    "ARGM-PRP": "purpose",
    "ARGM-PRR": "predicate of a light verb",
    "ARGM-REC": "reciprocal",
    "ARGM-TMP": "time",
}


@dataclass(frozen=True, slots=True)
class Role:
    """One filler of a semantic role, on a Doc.

    Attributes:
        name: The role's name, such as "Buyer".
        spans: The filler's pieces. A discontinuous one has several, and a null instantiation none.
        score: The model's confidence, or None for a role that was annotated.
        head: The filler's head word, if it is known.
        referent: What the filler stands for, if it is a pronoun or a phrase such as "the company"
            and that is known.
        description: What the role means in its frame, such as "thing acquired", if the pipeline
            was trained with definitions. It is kept with the Doc's vocabulary, not with its spans.
        value: What the filler comes to, if the definitions give the role a type and it can be
            read: a number, an ISO 8601 date, or a name's canonical form.
        unit: The unit of a number, such as "tonne" or "USD".
    """

    name: str
    spans: tuple["Span", ...]
    score: float | None = None
    head: "Token | None" = None
    referent: "Span | None" = None
    description: str | None = field(default=None, compare=False)
    value: Value | None = None
    unit: str | None = None

    @property
    def span(self) -> "Span | None":
        """Return the piece that contains the head word.

        Returns:
            That Span, or else the first one. None for a null instantiation.
        """
        for span in self.spans:
            if self.head is None or span.start <= self.head.i < span.end:
                return span
        return self.spans[0] if self.spans else None


@dataclass(frozen=True, slots=True)
class Frame:
    """A frame on a Doc: the words that evoke it, and its roles.

    Attributes:
        name: The frame's name. "?" means that it is still to be named, and "-" that the target
            evokes no frame.
        targets: The pieces of the target, such as "beat" and "up".
        roles: The role fillers.
        score: The model's confidence, or None for a frame that was given.
        lemma: The predicate's lemma, with its particle.
        seed: For a projected frame, the id of its seed, or else the seed's file and line.
        roles_known: Whether the roles have been annotated or predicted. If false, empty `roles`
            means that they are unknown, not that there are none.
        status: Whether the text presents the event as "actual", "negated" or "possible". None until
            a component or an annotation says which.
        cue: The words that make it negated or possible, such as "denied", or None.
        attributes: The value of each attribute that the definitions declare for the frame, such as
            ``{"stage": "begun"}``.
        event: A number that all mentions of one event in the Doc share. None until a component or
            an annotation says which.
    """

    name: str
    targets: tuple["Span", ...]
    roles: tuple[Role, ...] = ()
    score: float | None = None
    lemma: str | None = None
    seed: str | None = None
    roles_known: bool = True
    status: str | None = None
    cue: "Span | None" = None
    attributes: Mapping[str, str] = field(default_factory=dict, hash=False)
    event: int | None = None

    @property
    def awaits_roles(self) -> bool:
        """Return whether a role labeler should still fill in this frame's roles.

        Returns:
            True if the roles are unknown, unless the target evokes no frame.
        """
        return not self.roles_known and not self.roles and self.name != NO_FRAME

    @property
    def target(self) -> "Span":
        """Return the main piece of the target.

        Returns:
            The Span of `targets` that is highest in the dependency tree.
        """
        if len(self.targets) == 1:
            return self.targets[0]
        return min(self.targets, key=lambda piece: sum(1 for _ in piece.root.ancestors))


def get_frames(doc: "Doc", spans_key: str | None = None) -> list[Frame]:
    """Read the frames that are stored on a Doc. This is the getter of ``doc._.frames``.

    Args:
        doc: The Doc to read.
        spans_key: The key in ``doc.spans``. By default, every key that holds frames is read.

    Returns:
        The frames in their stored order, without the targets that evoke no frame.
    """
    keys = keys_holding(doc, "frame") if spans_key is None else [spans_key]
    return [frame for key in keys for frame in stored_frames(doc, key) if frame.name != NO_FRAME]


def stored_frames(doc: "Doc", spans_key: str) -> list[Frame]:
    """Return the frames under one key, including the targets that evoke no frame."""
    described = doc.vocab.lookups.get_table(_DESCRIPTIONS, {})
    frames = []
    # Docs that were joined have each numbered their events, which must stay apart.
    renumbered: dict[int, int] = {}
    taken: set[int] = set()
    highest = 0
    for run in read_runs(doc, spans_key, "frame"):
        opening, _, fields = run[0]
        frame = _read_frame(run, described.get(opening.label_))
        if frame.event is not None:
            if "again" not in fields or frame.event not in renumbered:
                number = highest + 1 if frame.event in taken else frame.event
                renumbered[frame.event], highest = number, max(highest, number)
                taken.add(number)
            if renumbered[frame.event] != frame.event:
                frame = replace(frame, event=renumbered[frame.event])
        frames.append(frame)
    return frames


def add_descriptions(vocab: "Vocab", descriptions: Mapping[str, Mapping[str, str]]) -> None:
    """Make the roles on a vocabulary's Docs have these descriptions, by frame and by role."""
    if not descriptions:
        return
    if not vocab.lookups.has_table(_DESCRIPTIONS):
        vocab.lookups.add_table(_DESCRIPTIONS)
    table = vocab.lookups.get_table(_DESCRIPTIONS)
    for frame, roles in descriptions.items():
        table[frame] = roles


def set_frames(doc: "Doc", frames: Iterable[Frame], spans_key: str = SPANS_KEY) -> None:
    """Store frames on a Doc, replacing those under the same key.

    Args:
        doc: The Doc to change.
        frames: The frames, whose Spans are on this Doc's tokens.
        spans_key: The key in ``doc.spans``.
    """
    from spacy.tokens import Span

    spans: list[Span] = []
    events: set[int] = set()
    for frame in frames:
        spans += (
            Span(doc, piece.start, piece.end, label=label, kb_id=kb_id)
            for piece, label, kb_id in _spans_to_store(frame, frame.event in events)
        )
        if frame.event is not None:
            events.add(frame.event)
    doc.spans[spans_key] = spans


def value_from_json(data: object) -> Value | None:
    """Return the value that JSON holds, in which a range is a list."""
    match data:
        case [int() | float() as low, int() | float() as high]:
            return low, high
        case None | int() | float() | str():
            return data
    raise SemisrlError(f"a value must be a number, a pair of numbers or a string, not {data!r}")


def _spans_to_store(frame: Frame, is_later_mention: bool) -> Iterator[tuple["Span", str, str]]:
    """Yield the span, label and kb_id of each piece of a frame's target and roles."""
    if not frame.targets or not all(
        isinstance(pieces, tuple | list)
        for pieces in (frame.targets, *(r.spans for r in frame.roles))
    ):
        raise SemisrlError(f"the frame {frame.name!r} needs tuples of Spans, like (doc[1:2],)")
    if frame.status is not None:
        check_choice("the status", frame.status, STATUSES)
    if not isinstance(frame.event, Integral | None):
        raise SemisrlError(f"a frame's event must be a whole number, not {frame.event!r}")
    opening = mark(
        f"frame.v{VERSION}",
        score=_rounded(frame.score),
        lemma=frame.lemma,
        seed=frame.seed,
        roles=None if frame.roles_known or frame.roles else "unknown",
        status=frame.status,
        cue=relative_offsets(frame.cue, frame.targets[0]),
        attributes=json.dumps(dict(frame.attributes)) if frame.attributes else None,
        event=frame.event,
        again=1 if is_later_mention else None,
    )
    for number, piece in enumerate(frame.targets):
        yield piece, frame.name, "target" if number else opening
    for role in frame.roles:
        if not role.spans:
            yield frame.targets[0], role.name, "null"
            continue
        head = None if role.head is None else role.head.idx - role.spans[0].start_char
        referent = relative_offsets(role.referent, role.spans[0])
        first = mark(
            "role",
            score=_rounded(role.score),
            head=head,
            referent=referent,
            value=None if role.value is None else json.dumps(role.value),
            unit=role.unit,
        )
        yield role.spans[0], role.name, first
        for piece in role.spans[1:]:
            yield piece, role.name, "piece"


def _read_frame(run: list[Marked], descriptions: Mapping[str, str] | None) -> Frame:
    """Rebuild a frame from its stored spans."""
    opening, _, fields = run[0]
    targets = [opening]
    fillers: list[list[Marked]] = []
    for marked in run[1:]:
        span, kind, _ = marked
        if kind == "target":
            targets.append(span)
        elif kind == "piece" and fillers:
            fillers[-1].append(marked)
        else:
            fillers.append([marked])
    return Frame(
        opening.label_,
        tuple(targets),
        tuple(_read_role(pieces, descriptions) for pieces in fillers),
        score=float(fields["score"]) if "score" in fields else None,
        lemma=fields.get("lemma"),
        seed=fields.get("seed"),
        roles_known="roles" not in fields,
        status=fields.get("status"),
        cue=span_at(opening, fields.get("cue")),
        attributes=json.loads(fields["attributes"]) if "attributes" in fields else {},
        event=int(fields["event"]) if "event" in fields else None,
    )


def _read_role(pieces: list[Marked], descriptions: Mapping[str, str] | None) -> Role:
    """Rebuild a role from the stored spans of its pieces."""
    first, kind, fields = pieces[0]
    description = _described(first.label_, descriptions)
    if kind == "null":
        return Role(first.label_, (), description=description)
    head = word_at(first, int(fields["head"])) if "head" in fields else None
    score = float(fields["score"]) if "score" in fields else None
    spans = tuple(span for span, _, _ in pieces)
    referent = span_at(first, fields.get("referent"))
    value = value_from_json(json.loads(fields["value"])) if "value" in fields else None
    return Role(first.label_, spans, score, head, referent, description, value, fields.get("unit"))


def _described(role: str, descriptions: Mapping[str, str] | None) -> str | None:
    """Return a role's description. PropBank's R-ARG0 has that of ARG0, and so has A0."""
    if descriptions is None:
        return _MODIFIERS.get(role)
    if role in descriptions:
        return descriptions[role]
    plain = re.sub(r"^(?:[CR]-)?A(?:RG)?", "ARG", role)
    return descriptions.get(plain) or _MODIFIERS.get(plain)


def _rounded(score: float | None) -> float | None:
    return None if score is None else round(float(score), 3)
