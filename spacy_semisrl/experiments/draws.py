"""Drawing lemmas from FrameNet, and splitting their sentences into seeds, test and raw text."""

import random
import re
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, replace

from ..data.records import Record, sentence_key
from ..util.errors import SemisrlError

_FEWEST_SETS = 5
_TEST_SHARE = 0.2


@dataclass(frozen=True)
class Draw:
    """The data of one random draw of lemmas.

    Attributes:
        training: Each lemma's annotation sets in shuffled order, so that the first n are its seeds.
        test: The held-out annotation sets.
        pool: The raw text.
    """

    training: dict[str, list[Record]]
    test: list[Record]
    pool: list[Record]

    def seeds(self, count: int | None) -> list[Record]:
        """Return the first `count` annotation sets of each lemma, or all for None."""
        return [record for records in self.training.values() for record in records[:count]]

    def held_out(self) -> set[str]:
        """Return the keys of the test sentences."""
        return {sentence_key(record.text) for record in self.test}


def lemma_set_of(lemma: str) -> str:
    """Return "dev" for a third of the lemmas, which are for tuning, and "test" for the others."""
    return "dev" if zlib.crc32(lemma.encode()) % 3 == 0 else "test"


class Exemplars:
    """Annotation sets by lemma, one to a record, and all their sentences by word."""

    def __init__(self, records: Iterable[Record]) -> None:
        self._sets: dict[str, list[Record]] = {}
        self._texts_with: dict[str, set[str]] = {}
        self._texts: dict[str, None] = {}
        for record in records:
            self._texts[record.text] = None
            for word in _words(record.text):
                self._texts_with.setdefault(word, set()).add(record.text)
            for frame in record.frames:
                if frame.lemma and frame.roles is not None:
                    alone = replace(record, frames=[frame], complete=False)
                    self._sets.setdefault(frame.lemma, []).append(alone)

    def draw(self, number: int, *, word_class: str, lemmas: int, lemma_set: str) -> Draw:
        """Draw lemmas with the random seed `number`, and split their annotation sets."""
        eligible = sorted(
            lemma
            for lemma, sets in self._sets.items()
            if lemma.endswith(f".{word_class}")
            and len(sets) >= _FEWEST_SETS
            and lemma_set_of(lemma) == lemma_set
        )
        if len(eligible) < lemmas:
            raise SemisrlError(
                f"lemmas is {lemmas}, but only {len(eligible)} {lemma_set} lemmas of the class "
                f"{word_class!r} have {_FEWEST_SETS} annotation sets or more"
            )
        generator = random.Random(number)
        test: list[Record] = []
        rest: dict[str, list[Record]] = {}
        for lemma in generator.sample(eligible, lemmas):
            sets = generator.sample(self._sets[lemma], len(self._sets[lemma]))
            cut = round(_TEST_SHARE * len(sets))
            test += sets[:cut]
            rest[lemma] = sets[cut:]
        # One sentence may be annotated for several lemmas, or stand twice in the release.
        held_out = {sentence_key(record.text) for record in test}
        training = {
            lemma: [record for record in sets if sentence_key(record.text) not in held_out]
            for lemma, sets in rest.items()
        }
        return Draw(training, test, self._pool(training, held_out))

    def background(self, draw: Draw) -> list[Record]:
        """Return the sets of all other lemmas of the same word class, without test sentences."""
        classes = {lemma.rpartition(".")[2] for lemma in draw.training}
        held_out = draw.held_out()
        return [
            record
            for lemma, sets in self._sets.items()
            if lemma.rpartition(".")[2] in classes and lemma not in draw.training
            for record in sets
            if sentence_key(record.text) not in held_out
        ]

    def texts(self, draw: Draw | None = None) -> list[Record]:
        """Return all the sentences as raw text, without the test sentences of `draw`."""
        held_out = draw.held_out() if draw else set()
        return [Record(text) for text in self._texts if sentence_key(text) not in held_out]

    def _pool(self, training: dict[str, list[Record]], held_out: set[str]) -> list[Record]:
        """Return the sentences that have a form of a drawn lemma, and an annotation for none."""
        records = [record for sets in training.values() for record in sets]
        taken = held_out | {sentence_key(record.text) for record in records}
        forms = {_words(record.words_at(record.frames[0].target)) for record in records}
        texts: set[str] = set()
        for words in filter(None, forms):
            texts |= set.intersection(*(self._texts_with.get(word, set()) for word in words))
        return [Record(text) for text in sorted(texts) if sentence_key(text) not in taken]


def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text.lower()))
