"""Precision, recall and F1 of targets, frames and roles (docs/commands.md has the rules)."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

from ..data.records import FrameAnnotation, Record, target_characters
from ..util.diagnostics import quote
from ..util.errors import SemisrlError
from .breakdown import Breakdown, IsCore
from .matching import count_right_roles, count_roles, fillers_of, judged_pairs, trimmed
from .tally import Counts, Tally

LEVELS = ("targets", "frames", "roles")

_HINT = "; formats differ in spacing and in where records end, so write predictions as .jsonl"


@dataclass
class Scores:
    """Accumulates the counts for targets, frames and roles over pairs of records.

    `ignored` counts the predicted frames that the gold does not annotate, and `given` holds what
    `label --given` kept of the gold. `by_target` has each level's counts by record number and
    target offset, for significance tests.
    """

    match: str
    breakdown: Breakdown
    targets: Tally = field(default_factory=Tally)
    frames: Tally = field(default_factory=Tally)
    roles: Tally = field(default_factory=Tally)
    ignored: int = 0
    given: set[str] = field(default_factory=set)
    by_target: dict[tuple[int, int], list[Counts]] = field(default_factory=dict)
    records: int = 0

    def add(self, gold: Record, predicted: Record) -> None:
        """Score the predictions for one record against its gold annotations."""
        self.records += 1
        text = gold.text
        predicted_frames = [frame for frame in predicted.frames if frame.frame is not None]
        self.given.update(str(f.details["given"]) for f in predicted_frames if "given" in f.details)
        self.ignored += len(predicted_frames)
        for gold_frame, predicted_frame in judged_pairs(gold, predicted):
            self.ignored -= predicted_frame is not None
            target = gold_frame or predicted_frame
            assert target
            expected = gold_frame if gold_frame and gold_frame.frame is not None else None
            levels = self._compare(text, expected, predicted_frame)
            self._count(min(target.target)[0], levels)
            self.breakdown.add(text, expected, predicted_frame, levels)

    def _count(self, offset: int, levels: list[Counts]) -> None:
        """Add one pair's counts to the totals, and to `by_target` at its target's offset."""
        for level, counts in zip(LEVELS, levels, strict=True):
            getattr(self, level).add(*counts)
        if before := self.by_target.get((self.records, offset)):
            pairs = zip(levels, before, strict=True)
            levels = [(a + x, b + y, c + z) for (a, b, c), (x, y, z) in pairs]
        self.by_target[self.records, offset] = levels

    def _compare(
        self, text: str, gold: FrameAnnotation | None, predicted: FrameAnnotation | None
    ) -> list[Counts]:
        """Return one pair's right, predicted and gold counts for targets, frames and roles."""
        match, same_target, same_name = self.match, False, False
        if gold and predicted:
            same_words = target_characters(text, gold) == target_characters(text, predicted)
            same_target, same_name = same_words or match == "head", gold.frame == predicted.frame
        frames = roles = (0, 0, 0)
        if gold is None or gold.is_named:
            is_named = predicted is not None and predicted.is_named
            frames = same_target and same_name, is_named, gold is not None
        if gold is None or gold.roles is not None:
            wanted, found = fillers_of(gold), fillers_of(predicted)
            right = count_right_roles(text, wanted, found, match) if same_name else 0
            roles = right, count_roles(found, match), count_roles(wanted, match)
        return [(same_target, predicted is not None, gold is not None), frames, roles]

    def to_json(self) -> dict[str, Any]:
        """Return the scores as `evaluate` reports them."""
        return {
            "targets": self.targets.to_json(),
            "frames": self.frames.to_json(),
            "roles": self.roles.to_json(),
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
