"""Comparing the parses of variants of a sentence on the gold brackets that all of them have."""

from collections import Counter
from collections.abc import Callable, Iterable
from difflib import SequenceMatcher
from functools import reduce
from operator import and_

from ..parseval import Bracket, SentenceCounts
from .error_types import BracketError


class SharedBrackets:
    """The gold brackets that all given variants of a sentence share. A side is a variant's index.

    If a transform has deleted words, brackets are compared on the words that all variants have.
    """

    def __init__(self, *sentences: SentenceCounts) -> None:
        self._sentences = sentences
        self._common_spans = _common_spans([sentence.words for sentence in sentences])
        golds = (self._counted(side, sentence.gold) for side, sentence in enumerate(sentences))
        self._shared = reduce(and_, golds)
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


def _common_spans(sentences: list[tuple[str, ...]]) -> list[Callable[[int], int]]:
    """Return for each sentence a function that takes its spans to the words that all share."""
    first = sentences[0]
    if all(words == first for words in sentences):
        return [int] * len(sentences)
    # For each sentence, where it has each word of the first
    places = [
        {
            block.a + offset: block.b + offset
            for block in SequenceMatcher(None, first, words, autojunk=False).get_matching_blocks()
            for offset in range(block.size)
        }
        for words in sentences
    ]
    common = [word for word in range(len(first)) if all(word in place for place in places)]

    def projection(place: dict[int, int]) -> Callable[[int], int]:
        kept = [place[word] for word in common]
        return lambda span: sum((span >> word & 1) << number for number, word in enumerate(kept))

    return list(map(projection, places))
