"""A sentence of the raw text that a teacher is asked about."""

from dataclasses import dataclass
from functools import cached_property

from ..data.records import Record
from ..formats.normalization import NormalizedText


@dataclass
class Sentence:
    """A sentence with its context.

    Attributes:
        id: What a reply calls it. It is a hash, so that no sentence can name its neighbours.
        record: The user's own text, with its source and keys, and no frames.
        before: The sentence before it in the same record, without markup.
        correction: What was wrong with the last answer for it.
    """

    id: str
    record: Record
    before: str = ""
    correction: str = ""

    @cached_property
    def shown(self) -> NormalizedText:
        """The text without markup and line breaks, as a language model sees it."""
        return NormalizedText.of(self.record.text)
