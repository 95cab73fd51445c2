"""Comparing the parses of two variants of a sentence on the gold brackets that both have."""

from collections import Counter
from collections.abc import Callable, Iterable
from difflib import SequenceMatcher

from ..parseval import Bracket, SentenceCounts
from .error_types import BracketError


class SharedBrackets:
    """The gold brackets that two variants of a sentence share. Side 0 is `one`, and 1 is `other`.

    If a transform has deleted words, brackets are compared on the words that both variants have.
    """

    def __init__(self, one: SentenceCounts, other: SentenceCounts) -> None:
        self._sentences = one, other
        self._common_spans = _common_spans(one.words, other.words)
        self._shared = self._counted(0, one.gold) & self._counted(1, other.gold)
        self.count = self._shared.total()

    def matched(self, side: int, with_functions: bool) -> int:
        """Return the number of shared brackets that the parse of one side has found."""
        sentence = self._sentences[side]
        matched = sentence.matched_with_functions if with_functions else sentence.matched
        return (self._shared & self._counted(side, matched)).total()

    def missed_by_type(self, side: int, errors: Iterable[BracketError]) -> Counter[str]:
        """Count the shared brackets that one side has missed, by the type of the error."""
        missed = self._shared - self._counted(side, self._sentences[side].matched)
        remaining = Counter(bracket[:2] for bracket in missed.elements())
        counts: Counter[str] = Counter()
        for error in errors:
            for span, label in error.missed:
                if remaining[bracket := (self._common_spans[side](span), label)]:
                    remaining[bracket] -= 1
                    counts[error.type] += 1
        return counts

    def _counted(self, side: int, brackets: list[Bracket]) -> Counter[Bracket]:
        common_span = self._common_spans[side]
        if common_span is int:
            return Counter(brackets)
        return Counter(b._replace(span=span) for b in brackets if (span := common_span(b.span)))


def _common_spans(one: tuple[str, ...], other: tuple[str, ...]) -> list[Callable[[int], int]]:
    """Return for each of two sentences a function that takes its spans to the words they share."""
    if one == other:
        return [int, int]
    blocks = SequenceMatcher(None, one, other, autojunk=False).get_matching_blocks()

    def projection(side: int) -> Callable[[int], int]:
        kept = [block[side] + offset for block in blocks for offset in range(block.size)]
        return lambda span: sum((span >> word & 1) << number for number, word in enumerate(kept))

    return [projection(0), projection(1)]
