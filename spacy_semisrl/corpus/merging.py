"""Making one training set of annotations that repeat or contradict each other."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from unicodedata import normalize

from ..data.frames import NO_FRAME, UNNAMED
from ..data.records import FrameAnnotation, Record, sentence_key, target_characters
from ..syntax.examples import BY_PERSON
from ..util.diagnostics import Diagnostics, quote

# For each kind of name and its `sentence_key`: the spellings, each with where it first occurs.
_Spellings = dict[tuple[str, str], dict[str, str]]
# How many earlier events of its target a frame is compared with, which keeps that linear
_MAX_COMPARED = 50


def merged(records: Iterable[Record], diagnostics: Diagnostics) -> list[Record]:
    """Return one record for each text, with one checked and named frame for each event.

    A target has several only if they are parallel, as in "bought wheat from France and corn from
    Spain". A person's annotations outrank a teacher's, which is no conflict.
    """
    own: list[Record] = []
    taught: list[Record] = []
    for record in records:
        (taught if record.details.get("teacher") else own).append(record)
    spellings: _Spellings = {}
    by_text = {record.text: record for record in _merged(own, spellings, diagnostics)}
    for record in _merged(taught, spellings, diagnostics):
        persons = by_text.get(record.text)
        by_text[record.text] = _filled_in(persons, record) if persons else record
    return list(by_text.values())


def _filled_in(persons: Record, taught: Record) -> Record:
    """Return a person's record, with what a teacher says of the words that it leaves open."""
    if persons.complete:
        return replace(persons, details=persons.details | {"random": taught.details.get("random")})
    targets = [frame for frame in persons.frames if not frame.is_projected]
    marked = {at for frame in targets for at in target_characters(persons.text, frame)}
    # A person's event on one word and the teacher's on another are often the same event.
    names = {frame.frame for frame in targets}
    others = [f for f in taught.frames if marked.isdisjoint(target_characters(taught.text, f))]
    kept = [frame for frame in others if frame.frame not in names]
    return replace(
        persons,
        frames=[*targets, *kept],
        complete=taught.complete and len(kept) == len(others),
        details=taught.details | persons.details | {BY_PERSON: len(targets)},
    )


def _merged(
    records: Iterable[Record], spellings: _Spellings, diagnostics: Diagnostics
) -> list[Record]:
    """Merge records of equal rank."""
    by_text: dict[str, Record] = {}
    frames_of: dict[str, dict[frozenset[int], list[FrameAnnotation]]] = {}
    for record in records:
        first = by_text.setdefault(record.text, replace(record, complete=False))
        frames = frames_of.setdefault(record.text, {})
        usable = [frame for frame in record.frames if _is_usable(frame, diagnostics)]
        # A target that was skipped must not be learned as one that evokes nothing.
        first.complete |= record.complete and len(usable) == len(record.frames)
        for frame in usable:
            _compare_names(frame, spellings, diagnostics)
            events = frames.setdefault(target_characters(record.text, frame), [])
            recent = range(len(events))[-_MAX_COMPARED:]
            rival = next((at for at in recent if not _are_parallel(events[at], frame)), None)
            if rival is None:
                events.append(frame)
            else:
                events[rival] = _kept(events[rival], frame, record, diagnostics)
    return [
        replace(record, frames=list(chain.from_iterable(frames_of[text].values())))
        for text, record in by_text.items()
        # A record whose frames were all skipped has been reported already.
        if frames_of[text] or record.complete or not record.frames
    ]


def with_names_compared(records: Iterable[Record]) -> Iterator[Record]:
    """Yield the records unchanged, and then warn about names that differ only in spelling."""
    spellings: _Spellings = {}
    diagnostics = Diagnostics()
    for record in records:
        for frame in record.frames:
            _compare_names(frame, spellings, diagnostics)
        yield record
    diagnostics.report()


def _is_usable(frame: FrameAnnotation, diagnostics: Diagnostics) -> bool:
    """Return whether a frame is checked and not unnamed, and warn if it is skipped."""
    if frame.is_unchecked:
        diagnostics.add_loss("Unchecked suggestions skipped", frame.origin)
    elif frame.frame == UNNAMED:
        diagnostics.add_loss("Targets skipped, as their frame is not named", frame.origin)
    return not frame.is_unchecked and frame.frame != UNNAMED


def _compare_names(frame: FrameAnnotation, spellings: _Spellings, diagnostics: Diagnostics) -> None:
    """Add a frame's names to `spellings`, and warn of those that differ in case or punctuation."""
    names = [("frame", frame.frame or ""), *(("role", role.role) for role in frame.roles or ())]
    for kind, name in (pair for pair in names if pair[1] not in ("", UNNAMED)):
        known = spellings.setdefault((kind, sentence_key(normalize("NFKC", name))), {})
        if known and name not in known:
            other, origin = next(iter(known.items()))
            detail = f"{name!r} here and {other!r} at {origin}"
            diagnostics.add("Names that are kept apart, but look like one", frame.origin, detail)
        known.setdefault(name, frame.origin)


def _are_parallel(first: FrameAnnotation, second: FrameAnnotation) -> bool:
    """Return whether two frames of one target are two events, and not two opinions about one.

    They are if some role has a piece in one that no filler of the other touches, and in the other
    words that the first lacks: "[30,000] and 12,000 [tonnes]" and "30,000 and [12,000 tonnes]".
    """
    if first.frame != second.frame or first.is_projected != second.is_projected:
        return False

    def has_own_filler(frame: FrameAnnotation, other: FrameAnnotation) -> bool:
        ours, theirs = (
            [(r.role, *s) for r in f.roles or () for s in r.spans] for f in (frame, other)
        )
        apart = {
            role
            for role, start, end in ours
            if not any(begin < end and start < stop for _, begin, stop in theirs)
        }
        return any(
            role in apart and not any(begin <= start and end <= stop for _, begin, stop in ours)
            for role, start, end in theirs
        )

    return has_own_filler(first, second) or has_own_filler(second, first)


def _kept(
    first: FrameAnnotation, second: FrameAnnotation, record: Record, diagnostics: Diagnostics
) -> FrameAnnotation:
    """Return which of two annotations of one target to keep, and warn about the other.

    An annotation is preferred to a projection, known roles to unknown ones, and otherwise the
    first.
    """
    if first.is_projected != second.is_projected:
        kept, dropped = (second, first) if first.is_projected else (first, second)
        diagnostics.add("Projections dropped for an annotation of the same target", dropped.origin)
        return kept
    if first.frame != second.frame:
        difference = f"is {second.frame or NO_FRAME!r} here and {first.frame or NO_FRAME!r}"
    elif first.roles is None or second.roles is None or _roles(first) == _roles(second):
        kept, dropped = (second, first) if first.roles is None and second.roles else (first, second)
        diagnostics.add("Duplicates dropped", dropped.origin, f"as at {kept.origin}")
        return kept
    else:
        difference = "has other roles here than"
    detail = f"{quote(record.words_at(second.target))} {difference} at {first.origin}"
    diagnostics.add_loss("Conflicts, of which the first annotation is kept", second.origin, detail)
    return first


def _roles(frame: FrameAnnotation) -> list[tuple[str, list[tuple[int, int]]]]:
    """Return a frame's role names and spans in an order in which two frames can be compared."""
    return sorted((role.role, sorted(role.spans)) for role in frame.roles or ())
