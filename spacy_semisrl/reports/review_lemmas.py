"""The lemmas that a target may be a form of, for a page that has no parser behind it."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from spacy.lookups import Lookups
from spacy.util import get_package_path, is_package

from ..data.records import Record
from ..util.defaults import DEFAULT_BASE

_POS_OF = {"v": "verb", "n": "noun", "a": "adj"}
# A longer target is no lemma of anything.
_MAX_WORDS = 5


class _WordClass(NamedTuple):
    """A rule lemmatizer's tables for one part of speech."""

    lemmas: frozenset[str]
    exceptions: dict[str, list[str]]
    endings: list[tuple[str, str]]

    def guesses_for(self, word: str) -> list[str]:
        stems = (word.removesuffix(old) + new for old, new in self.endings if word.endswith(old))
        return [*self.exceptions.get(word, ()), word, *filter(None, stems)]


def possible_lemmas(records: Iterable[Record]) -> list[tuple[str, list[str]]]:
    """Return the words of each target, with the lemmas that they may have, such as "strike.v"."""
    targets = dict.fromkeys(r.words_at(f.target).lower() for r in records for f in r.frames)
    pairs = ((target, list(dict.fromkeys(_lemmas_of(target.split())))) for target in targets)
    return [(target, lemmas) for target, lemmas in pairs if lemmas]


def _lemmas_of(words: list[str]) -> Iterator[str]:
    """Yield the lemmas of a phrase, of which the first or the last word is inflected."""
    if len(words) > _MAX_WORDS:
        return
    for at in dict.fromkeys([0, len(words) - 1]):
        guesses = [
            (lemma, name, lemma in tables.lemmas)
            for name, tables in _word_classes().items()
            for lemma in tables.guesses_for(words[at])
        ]
        # The tables lack many words of a special field, such as "pipetted".
        for lemma, name, _ in [guess for guess in guesses if guess[2]] or guesses:
            yield f"{' '.join([*words[:at], lemma, *words[at + 1 :]])}.{name}"


@cache
def _word_classes() -> dict[str, _WordClass]:
    """Return the tables of the default base's lemmatizer. Loading all of it would take seconds."""
    if not is_package(DEFAULT_BASE):
        return {}
    lookups = Lookups().from_disk(next(get_package_path(DEFAULT_BASE).glob("*/lemmatizer/lookups")))
    index, exceptions, rules = (lookups.get_table(f"lemma_{n}") for n in ("index", "exc", "rules"))
    return {
        name: _WordClass(frozenset(index[pos]), exceptions[pos], rules[pos])
        for name, pos in _POS_OF.items()
    }
