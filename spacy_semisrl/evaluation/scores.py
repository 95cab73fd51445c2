"""Precision, recall and F1 of targets, frames and roles (docs/commands.md has the rules)."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

from ..diagnostics import quote
from ..errors import SemisrlError
from ..records import FrameAnnotation, Record, RoleAnnotation, target_words
from .breakdown import Breakdown, IsCore
from .matching import count_right_roles, count_roles, paired, trimmed
from .tally import Counts, Tally

LEVELS = ("targets", "frames", "roles")

_HINT = "; formats differ in spacing and in where records end, so write predictions as .jsonl"


@dataclass
class Scores:
    """`ignored` counts the predicted frames about which the gold says nothing.

    `by_target` has the counts of each level, by the number of the record and the place there.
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
        self.records += 1
        text = gold.text
        guesses = [frame for frame in predicted.frames if frame.frame is not None]
        self.given.update(str(f.details["given"]) for f in guesses if "given" in f.details)
        marked = {character for frame in gold.frames for character in target_words(text, frame)}
        for truth, guess in paired(text, gold.frames, guesses):
            if truth is not None:
                judged = not truth.is_unchecked
            else:
                assert guess is not None
                judged = gold.complete or not marked.isdisjoint(target_words(text, guess))
            if judged:
                target = truth or guess
                assert target
                truth = truth if truth and truth.frame is not None else None
                levels = self._judge(text, truth, guess)
                self._count(min(target.target)[0], levels)
                self.breakdown.add(text, truth, guess, levels)
            elif guess is not None:
                self.ignored += 1

    def _count(self, place: int, levels: list[Counts]) -> None:
        for level, counts in zip(LEVELS, levels, strict=True):
            getattr(self, level).add(*counts)
        if before := self.by_target.get((self.records, place)):
            pairs = zip(levels, before, strict=True)
            levels = [(a + x, b + y, c + z) for (a, b, c), (x, y, z) in pairs]
        self.by_target[self.records, place] = levels

    def _judge(
        self, text: str, truth: FrameAnnotation | None, guess: FrameAnnotation | None
    ) -> list[Counts]:
        same_target = same_name = False
        right_roles = 0
        if truth and guess:
            same_target = self.match == "head" or target_words(text, truth) == target_words(
                text, guess
            )
            same_name = truth.frame == guess.frame
            if same_name:
                right_roles = count_right_roles(
                    text, truth.roles or (), guess.roles or (), self.match
                )
        frames = roles = (0, 0, 0)
        if truth is None or truth.is_named:
            is_named = guess is not None and guess.is_named
            frames = same_target and same_name, is_named, truth is not None
        if truth is None or truth.roles is not None:
            roles = (
                right_roles,
                count_roles(_roles(guess), self.match),
                count_roles(_roles(truth), self.match),
            )
        return [(same_target, guess is not None, truth is not None), frames, roles]

    def to_json(self) -> dict[str, Any]:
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


def _roles(frame: FrameAnnotation | None) -> list[RoleAnnotation]:
    return frame.roles or [] if frame else []


def _is_on_heads(pairs: list[tuple[Record, Record]]) -> bool:
    """Whether every gold role is one word, and either side says where heads are."""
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
    for number, (truth, guess) in enumerate(zip_longest(gold, predicted)):
        if truth is None or guess is None:
            raise SemisrlError(
                f"{(truth or guess).origin}: records are paired by order, and the "
                f"{'gold' if truth is None else name} ones end after {number:,}"
            )
        if truth.text != guess.text:
            characters = enumerate(zip_longest(truth.text, guess.text))
            at = next(at for at, (one, other) in characters if one != other)
            gold_letters, letters = ("".join(its.text.split()) for its in (truth, guess))
            raise SemisrlError(
                f"{truth.origin} and {guess.origin}: the texts differ from offset {at}: "
                f"{quote(truth.text[at:], 30)} against {quote(guess.text[at:], 30)}"
                + _HINT
                * (gold_letters.startswith(letters) or letters.startswith(gold_letters))
            )
        yield truth, guess
