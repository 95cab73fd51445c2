"""Precision, recall and F1 of targets, frames, roles and rows (docs/commands.md has the rules)."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

from ..data.records import FrameAnnotation, Record, target_characters
from ..util.diagnostics import quote
from ..util.errors import SemisrlError
from .breakdown import Breakdown, IsCore
from .matching import by_target, count_right_roles, count_roles, fillers_of, judged_pairs, trimmed
from .rows import BCubed, row_counts
from .tally import Counts, Tally

LEVELS = ("targets", "frames", "events", "roles", "rows")

_HINT = "; formats differ in spacing and in where records end, so write predictions as .jsonl"


@dataclass
class Scores:
    """Accumulates the counts for each of LEVELS over pairs of records.

    `coreference` covers only the records in which the gold says which mentions are one event.
    `ignored` counts the predicted frames that the gold does not annotate, and `given` holds what
    `label --given` kept of the gold. `by_target` has each level's counts by record number and
    target offset, for significance tests.
    """

    match: str
    breakdown: Breakdown
    targets: Tally = field(default_factory=Tally)
    frames: Tally = field(default_factory=Tally)
    events: Tally = field(default_factory=Tally)
    roles: Tally = field(default_factory=Tally)
    rows: Tally = field(default_factory=Tally)
    coreference: BCubed = field(default_factory=BCubed)
    ignored: int = 0
    given: set[str] = field(default_factory=set)
    by_target: dict[tuple[int, int], list[Counts]] = field(default_factory=dict)
    records: int = 0

    def add(self, gold: Record, predicted: Record) -> None:
        """Score the predictions for one record against its gold annotations."""
        self.records += 1
        text, by_event = gold.text, list(judged_pairs(gold, predicted))
        predicted_frames = [frame for frame in predicted.frames if frame.frame is not None]
        self.given.update(str(f.details["given"]) for f in predicted_frames if "given" in f.details)
        self.ignored += len(predicted_frames) - sum(found is not None for _, found in by_event)
        for gold_frame, found in judged_pairs(by_target(gold), by_target(predicted)):
            expected = gold_frame if gold_frame and gold_frame.frame is not None else None
            levels = self._compare(text, expected, found)
            self._count(gold_frame or found, levels)
            shown = [levels["targets"], levels["frames"], levels["roles"]]
            self.breakdown.add(text, expected, found, shown)
        for expected, found in by_event:
            self._count(expected or found, {"rows": row_counts(text, expected, found, self.match)})
        if any(frame.event is not None for frame in gold.frames):
            self.coreference.add(by_event)

    def _count(self, frame: FrameAnnotation | None, levels: dict[str, Counts]) -> None:
        """Add one pair's counts to the totals, and to `by_target` at its target's offset."""
        assert frame
        key = self.records, min(frame.target)[0]
        sums = self.by_target.setdefault(key, [(0, 0, 0)] * len(LEVELS))
        for level, (right, predicted, gold) in levels.items():
            getattr(self, level).add(right, predicted, gold)
            before = sums[at := LEVELS.index(level)]
            sums[at] = before[0] + right, before[1] + predicted, before[2] + gold

    def _compare(
        self, text: str, gold: FrameAnnotation | None, predicted: FrameAnnotation | None
    ) -> dict[str, Counts]:
        """Return one pair's right, predicted and gold counts at each level but that of rows."""
        match, same_target, same_name = self.match, False, False
        if gold and predicted:
            same_words = target_characters(text, gold) == target_characters(text, predicted)
            same_target, same_name = same_words or match == "head", gold.frame == predicted.frame
        frames = events = roles = (0, 0, 0)
        if gold is None or gold.is_named:
            is_named = predicted is not None and predicted.is_named
            frames = same_target and same_name, is_named, gold is not None
            events = same_name, is_named, gold is not None
        if gold is None or gold.roles is not None:
            wanted, found = fillers_of(gold), fillers_of(predicted)
            right = count_right_roles(text, wanted, found, match) if same_name else 0
            roles = right, count_roles(found, match), count_roles(wanted, match)
        targets = same_target, predicted is not None, gold is not None
        return {"targets": targets, "frames": frames, "events": events, "roles": roles}

    def to_json(self) -> dict[str, Any]:
        """Return the scores as `evaluate` reports them."""
        return {
            **{level: getattr(self, level).to_json() for level in LEVELS},
            "coreference": self.coreference.to_json() if self.coreference.gold else None,
            "match": self.match,
            "given": " and ".join(sorted(self.given)) or None,
            "ignored": self.ignored,
            **self.breakdown.to_json(),
        }


def score(
    pairs: Iterable[tuple[Record, Record]], match: str | None = None, is_core: IsCore | None = None
) -> Scores:
    """Score pairs of gold and predicted records. Gold on head words is matched by head."""
    if match is None:
        pairs = list(pairs)
        match = "head" if _is_on_heads(pairs) else "exact"
    scores = Scores(match, Breakdown(match, is_core))
    for gold, predicted in pairs:
        scores.add(gold, predicted)
    return scores


def _is_on_heads(pairs: list[tuple[Record, Record]]) -> bool:
    """Return whether every gold role is one word, and either side marks head words."""
    has_heads = has_gold = False
    for gold, predicted in pairs:
        for role in (role for frame in gold.frames for role in frame.roles or ()):
            for piece in role.spans:
                start, end = trimmed(gold.text, piece)
                if len(gold.text[start:end].split()) > 1:
                    return False
                has_gold = True
        frames = (*gold.frames, *predicted.frames)
        has_heads |= any(role.head for frame in frames for role in frame.roles or ())
    return has_gold and has_heads


def paired_records(
    gold: Iterable[Record], predicted: Iterable[Record], name: str = "predicted"
) -> Iterator[tuple[Record, Record]]:
    """Yield gold and predicted records in pairs, and raise an error if counts or texts differ.

    `name` is what the error calls the predicted side.
    """
    for number, (expected, found) in enumerate(zip_longest(gold, predicted)):
        if expected is None or found is None:
            raise SemisrlError(
                f"{(expected or found).origin}: records are paired by order, and the "
                f"{'gold' if expected is None else name} ones end after {number:,}"
            )
        if expected.text != found.text:
            characters = enumerate(zip_longest(expected.text, found.text))
            at = next(at for at, (one, other) in characters if one != other)
            gold_letters, letters = ("".join(record.text.split()) for record in (expected, found))
            is_recut = gold_letters.startswith(letters) or letters.startswith(gold_letters)
            raise SemisrlError(
                f"{expected.origin} and {found.origin}: the texts differ from offset {at}: "
                f"{quote(expected.text[at:], 30)} against {quote(found.text[at:], 30)}"
                + (_HINT if is_recut else "")
            )
        yield expected, found
