"""Frame and Role, and how they lie on a Doc (docs/formats.md describes the layout)."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from .errors import SemisrlError
from .marks import VERSION, Marked, keys_holding, mark, read_runs, word_at

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span, Token

SPANS_KEY = "frames"
NO_FRAME = "-"
UNNAMED = "?"


@dataclass(frozen=True, slots=True)
class Role:
    """One filler of a role. A null instantiation has no spans."""

    name: str
    spans: tuple["Span", ...]
    score: float | None = None
    head: "Token | None" = None

    @property
    def span(self) -> "Span | None":
        """The piece that holds the head word."""
        for span in self.spans:
            if self.head is None or span.start <= self.head.i < span.end:
                return span
        return self.spans[0] if self.spans else None


@dataclass(frozen=True, slots=True)
class Frame:
    """A frame, the words that evoke it, and its roles.

    The name "?" leaves the frame to be named, and "-" says that the target evokes none.
    """

    name: str
    targets: tuple["Span", ...]
    roles: tuple[Role, ...] = ()
    score: float | None = None
    lemma: str | None = None
    seed: str | None = None
    roles_known: bool = True

    @property
    def awaits_roles(self) -> bool:
        return not self.roles_known and not self.roles and self.name != NO_FRAME

    @property
    def target(self) -> "Span":
        """The piece of the target that is highest in the tree."""
        if len(self.targets) == 1:
            return self.targets[0]
        return min(self.targets, key=lambda piece: sum(1 for _ in piece.root.ancestors))


def get_frames(doc: "Doc", spans_key: str | None = None) -> list[Frame]:
    """The frames under one key of ``doc.spans``, or under all. This is ``doc._.frames``."""
    keys = keys_holding(doc, "frame") if spans_key is None else [spans_key]
    return [frame for key in keys for frame in stored_frames(doc, key) if frame.name != NO_FRAME]


def stored_frames(doc: "Doc", spans_key: str) -> list[Frame]:
    """As `get_frames`, with the targets that evoke no frame."""
    return [_read_frame(run) for run in read_runs(doc, spans_key, "frame")]


def set_frames(doc: "Doc", frames: Iterable[Frame], spans_key: str = SPANS_KEY) -> None:
    """Replace the frames under one key of ``doc.spans``."""
    from spacy.tokens import Span

    doc.spans[spans_key] = [
        Span(doc, piece.start, piece.end, label=label, kb_id=kb_id)
        for frame in frames
        for piece, label, kb_id in _lay_out(frame)
    ]


def _lay_out(frame: Frame) -> Iterator[tuple["Span", str, str]]:
    if not frame.targets or not all(
        isinstance(pieces, tuple | list)
        for pieces in (frame.targets, *(r.spans for r in frame.roles))
    ):
        raise SemisrlError(f"the frame {frame.name!r} needs tuples of Spans, like (doc[1:2],)")
    opening = mark(
        f"frame.v{VERSION}",
        score=_rounded(frame.score),
        lemma=frame.lemma,
        seed=frame.seed,
        roles=None if frame.roles_known or frame.roles else "unknown",
    )
    for number, piece in enumerate(frame.targets):
        yield piece, frame.name, "target" if number else opening
    for role in frame.roles:
        if not role.spans:
            yield frame.targets[0], role.name, "null"
            continue
        head = None if role.head is None else role.head.idx - role.spans[0].start_char
        yield role.spans[0], role.name, mark("role", score=_rounded(role.score), head=head)
        for piece in role.spans[1:]:
            yield piece, role.name, "piece"


def _read_frame(run: list[Marked]) -> Frame:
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
        tuple(map(_read_role, fillers)),
        score=float(fields["score"]) if "score" in fields else None,
        lemma=fields.get("lemma"),
        seed=fields.get("seed"),
        roles_known="roles" not in fields,
    )


def _read_role(pieces: list[Marked]) -> Role:
    first, kind, fields = pieces[0]
    if kind == "null":
        return Role(first.label_, ())
    head = word_at(first, int(fields["head"])) if "head" in fields else None
    score = float(fields["score"]) if "score" in fields else None
    return Role(first.label_, tuple(span for span, _, _ in pieces), score, head)


def _rounded(score: float | None) -> float | None:
    return None if score is None else round(float(score), 3)
