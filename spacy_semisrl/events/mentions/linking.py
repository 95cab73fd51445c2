"""Deciding which frames of a record are mentions of one event.

Each mention in turn joins the earlier event that scores best, or else opens a new one. The weights
start at priors that need no training, and annotations with the key `event` move them.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

import numpy as np
from spacy.tokens import Doc

from ...data.frames import Frame
from ...data.records import FrameAnnotation, Record
from ...formats.docbin import annotation_of
from ...util.hashed_words import HashedWords
from .evidence import (
    ONE_MORE,
    OTHER_FIGURE,
    OTHER_NAME,
    OTHER_WORDS,
    REWORDED,
    SAME,
    SAME_FIGURE,
    VAGUE,
    Event,
    features_of,
)
from .reading import Mention, mentions_in

# What each feature adds to the logit of joining, against 0 for a new event. To merge two events is
# worse than to leave one in two rows, so no agreement in other roles outweighs a disagreement.
_PRIORS = {
    "bias": 0.5,
    "adds a role": -1.0,
    "adds a figure": -1.0,
    "other role": -6.0,
    "distance=0": 2.0,
    "distance=1": 0.3,
    "distance=4": -0.6,
    "distance=5": -0.6,
    "refers back": 0.3,
    "mentions=2": 0.3,
    "mentions=3": 0.6,
    "nothing known": 0.5,
    "all that is known": 1.0,
    "after the headline": 0.5,
    "lead": 2.0,  # A story's first sentence tells its headline again, with more and other words.
    "other status": -1.5,
    "opposite status": -6.0,
    "rank=1": -0.1,
    "rank=2": -0.2,
    "plurals=True True": -0.5,
    "plurals=True False": -0.5,
    SAME: 1.0,
    SAME_FIGURE: 2.0,
    OTHER_WORDS: -6.0,
    OTHER_NAME: -8.0,
    OTHER_FIGURE: -8.0,
    ONE_MORE: -8.0,
    VAGUE: 0.3,
    REWORDED: -1.5,
}
# How many earlier events of its frame a mention is compared with, which keeps long texts linear
_MAX_EVENTS = 20
# A mention with fillers of its own stays apart if two events fit it, and differ by less than this.
_MARGIN = 0.5
_L2 = 2.0
_NEGLIGIBLE = 0.005


@dataclass(frozen=True)
class EventLinker:
    """Numbers events. `learned` is what training adds to the priors; its features name words."""

    learned: HashedWords[float] = field(default_factory=HashedWords)

    def numbers(self, record: Record) -> list[int | None]:
        """Return the event of each frame, counted from 1, or None for one that has no name.

        A frame that has a number keeps it, and those that name their event alike get one.
        """
        frames = record.frames
        numbers: list[int | None] = [None] * len(frames)
        sizes = Counter(frame.frame for frame in frames)
        named = (at for at, frame in enumerate(frames) if frame.is_named)
        order = sorted(named, key=lambda at: min(frames[at].target))
        has_open = {frame.frame for frame in frames if frame.event is None}
        # Most frames are the only one of their name, and their text need not be read.
        compared = [
            at for at in order if sizes[frames[at].frame] > 1 and frames[at].frame in has_open
        ]
        mentions = mentions_in(record, [frames[at] for at in compared]) if compared else ()
        mention_of = dict(zip(compared, mentions, strict=True))
        taken = (frame.event for frame in frames if isinstance(frame.event, int))
        history, fresh = _History(), count(max(taken, default=0) + 1)
        given: dict[int | str | None, Event] = {}
        for at in order:
            frame, mention = frames[at], mention_of.get(at)
            event = given.get(frame.event)
            if mention and frame.event is None:
                event = self._best(mention, history.candidates(mention))
            event = event or Event(frame.event if isinstance(frame.event, int) else next(fresh))
            if frame.event is not None:
                given[frame.event] = event
            if mention:
                history.add(mention, event)
            numbers[at] = event.number
        return numbers

    def with_numbers(self, doc: Doc, frames: list[Frame]) -> list[Frame]:
        """Return the frames of a Doc with the events that they lack."""
        if len({frame.name for frame in frames}) == len(frames):
            # Each is an event of its own, and neither the text nor the roles need be read.
            record = Record("", [annotation_of(replace(frame, roles=())) for frame in frames])
        else:
            record = Record(doc.text, list(map(annotation_of, frames)))
        pairs = zip(frames, self.numbers(record), strict=True)
        return [replace(frame, event=number) for frame, number in pairs]

    def with_events(self, record: Record) -> Record:
        """Return a record in whose frames' details the events are numbered."""
        frames = [
            frame if number is None else replace(frame, details=frame.details | {"event": number})
            for frame, number in zip(record.frames, self.numbers(record), strict=True)
        ]
        return replace(record, frames=frames)

    def _best(self, mention: Mention, events: list[Event]) -> Event | None:
        """Return the event that a mention is of, or None if it is new or unclear."""
        scores = [self._score(features_of(mention, e, rank)) for rank, e in enumerate(events)]
        best, second, *_ = *sorted(scores, reverse=True), 0.0, 0.0
        if best <= 0 or (mention.is_specific and second > max(best - _MARGIN, 0)):
            return None
        return events[scores.index(best)]

    def _score(self, features: Mapping[str, float]) -> float:
        score = _prior(features)
        if self.learned:
            score += sum(value * self.learned.get(name, 0.0) for name, value in features.items())
        return score

    def to_state(self) -> dict[str, Any]:
        return {"learned": self.learned.to_state(np.float64)}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> "EventLinker":
        """Restore what `to_state` returned."""
        return cls(HashedWords.from_state(state["learned"]))

    @classmethod
    def fit(cls, records: Iterable[Record]) -> "EventLinker":
        """Learn from the frames that say which event they are of. Others are left out."""
        rows: list[dict[str, float]] = []
        starts, gold = [], []
        for options, right in (choice for record in records for choice in _choices(record)):
            starts.append(len(rows))
            gold.append(len(rows) + right)
            rows += options
        if not rows:
            return cls()
        from ..choices import fitted_weights, matrix_of  # This loads SciPy.

        matrix, names = matrix_of(rows)
        offsets = np.array(list(map(_prior, rows)))
        weights = fitted_weights(matrix, offsets, np.array(starts), np.array(gold), _L2).round(4)
        kept = {
            name: w for name, w in zip(names, weights.tolist(), strict=True) if abs(w) > _NEGLIGIBLE
        }
        return cls(HashedWords.of(kept))


class _History:
    """The events of each frame that were mentioned last."""

    def __init__(self) -> None:
        self._recent: dict[str | None, dict[int, Event]] = defaultdict(dict)

    def candidates(self, mention: Mention) -> list[Event]:
        """Return the events that a mention may be of, the last first: none on its own target."""
        events = reversed(self._recent[mention.frame.frame].values())
        return [e for e in events if e.mentions[-1].frame.target != mention.frame.target]

    def add(self, mention: Mention, event: Event) -> None:
        event.add(mention)
        recent = self._recent[mention.frame.frame]
        recent.pop(event.number, None)
        recent[event.number] = event
        if len(recent) > _MAX_EVENTS:
            del recent[next(iter(recent))]


def _prior(features: Mapping[str, float]) -> float:
    return sum(value * _PRIORS[name] for name, value in features.items() if name in _PRIORS)


def _choices(record: Record) -> Iterator[tuple[list[dict[str, float]], int]]:
    """Yield each mention's options, of which the first is a new event, and which one is right."""
    marked: list[FrameAnnotation] = [f for f in record.frames if f.is_named and f.event is not None]
    if len(marked) < 2:
        return
    history = _History()
    events: dict[object, Event] = {}
    for mention in mentions_in(record, sorted(marked, key=lambda frame: min(frame.target))):
        event = events.setdefault(mention.frame.event, Event(len(events)))
        if candidates := history.candidates(mention):
            options = [features_of(mention, other, rank) for rank, other in enumerate(candidates)]
            right = next((at for at, other in enumerate(candidates, 1) if other is event), 0)
            yield [{}, *options], right
        history.add(mention, event)
