"""Giving headlines and text in capitals the letter case that a tagger was trained on."""

import re
from collections.abc import Iterable
from functools import lru_cache

from spacy.language import Language
from spacy.lookups import Lookups
from spacy.pipeline import Lemmatizer

from ..formats.cleaning.lines import is_in_capitals, is_title

# A word. One like "(IBM)", "U.S." or "AT&T" is matched whole, so that it can be left as it is.
_WORD = re.compile(r"\(\S{1,12}\)|[\w&]+(?:\.[\w&]+)+|[\w&]+(?:['\u2019]\w+)?")
_KEPT = ("I", "US")
_OPEN_CLASSES = ("noun", "verb", "adj", "adv")


def needs_truecasing(sentence: str) -> bool:
    """Return whether a sentence's capitals say nothing about which words are names."""
    return is_in_capitals(sentence) or is_title(sentence)


class Truecaser:
    """Lowers the words that the pipeline's lemmatizer knows, and capitalizes the others as names.

    If the lemmatizer has no word list, only stop words are known.
    """

    def __init__(self, nlp: Language, names: Iterable[str]) -> None:
        self._stop_words = nlp.Defaults.stop_words
        pipes = map(nlp.get_pipe, names)
        self._lookups = next((pipe.lookups for pipe in pipes if isinstance(pipe, Lemmatizer)), None)

    def __call__(self, sentence: str) -> str:
        """Return a sentence of the same length in ordinary case."""
        has_acronyms = not is_in_capitals(sentence)
        first = next((at for at, character in enumerate(sentence) if character.isalpha()), 0)

        def recased(found: re.Match[str]) -> str:
            word = found[0]
            stem = re.split("['\u2019]", word)[0]
            is_plain = stem.istitle() if has_acronyms else stem.isupper()
            if not (is_plain and stem.isalpha()) or stem in _KEPT:
                return word
            is_common = found.start() > first and self.is_common(stem.lower())
            new = word.lower() if is_common else word.capitalize()
            return new if len(new) == len(word) else word

        return _WORD.sub(recased, sentence)

    def is_common(self, word: str) -> bool:
        """Return whether a word in lower case is a stop word or a form of a listed lemma."""
        return word in self._stop_words or any(
            word in lemmas
            or word in irregular
            or any(
                word.endswith(old) and word.removesuffix(old) + new in lemmas for old, new in rules
            )
            for lemmas, irregular, rules in _word_classes(self._lookups)
        )


@lru_cache(maxsize=4)
def _word_classes(lookups: Lookups | None) -> list[tuple[set[str], set[str], list[list[str]]]]:
    """Return the lemmas, irregular forms and suffix rules of each open word class."""
    if lookups is None:
        return []
    index, exceptions, rules = (
        lookups.get_table(name, {}) for name in ("lemma_index", "lemma_exc", "lemma_rules")
    )
    return [
        (set(index.get(pos, ())), set(exceptions.get(pos, ())), rules.get(pos, []))
        for pos in _OPEN_CLASSES
    ]
