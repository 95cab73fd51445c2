"""Warning about text that is not in the pipeline's language, by its stop words and its script."""

import re
import runpy
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

import spacy.lang
from spacy.language import Language

from ..data.records import Record
from ..util.diagnostics import logger

# The languages in Latin letters that a text is compared with
_LANGUAGES = ("cs", "da", "de", "en", "es", "fi", "fr", "id", "it", "nl", "pl", "pt", "sv", "tr")
_WORD = re.compile(r"[^\W\d_]{2,}")
# A long text is sampled: _SAMPLE characters of every _STRIDE.
_SAMPLE, _STRIDE = 1000, 20_000
_MIN_LETTERS = 20
# Tables and lists have few stop words too, so it takes those of another language to warn.
_MIN_FOREIGN_STOP_WORDS, _MIN_FOREIGN_SHARE = 4, 0.2


class LanguageCheck:
    """Warns once, about the first text that seems to be in another language than a pipeline's."""

    def __init__(self, nlp: Language) -> None:
        self._language = nlp.lang
        self._stop_words = nlp.Defaults.stop_words
        self._scripts = set(map(_script, filter(str.isalpha, set("".join(self._stop_words)))))
        # A multilingual pipeline has no stop words, and takes any language.
        self._is_done = not self._stop_words

    def each(self, records: Iterable[Record]) -> Iterator[Record]:
        """Yield the records, and check each by itself."""
        for record in records:
            for start in range(0, len(record.text), _STRIDE):
                self._check(record.text[start : start + _SAMPLE], record.origin)
            yield record

    def together(self, records: Sequence[Record]) -> None:
        """Check the beginning of some records as one text, so that a stray sentence passes."""
        if records:
            sample = " ".join(record.text[:_SAMPLE] for record in records[:10])
            self._check(sample, records[0].origin)

    def is_foreign(self, text: str) -> bool:
        """Return whether most of a text is in another script, or has another's stop words."""
        words = _WORD.findall(text.lower())
        own = sum(word in self._stop_words for word in words)
        letters = "".join(words)
        if own > _MIN_FOREIGN_SHARE * len(words) or len(letters) < _MIN_LETTERS:
            return False
        others = {letter for letter in set(letters) if _script(letter) not in self._scripts}
        if 2 * sum(map(letters.count, others)) > len(letters):
            return True
        unknown = set(words) - self._stop_words
        foreign = max((unknown & stop_words for stop_words in _stop_word_lists()), key=len)
        uses = sum(word in foreign for word in words)
        return len(foreign) >= _MIN_FOREIGN_STOP_WORDS and uses > max(
            2 * own, _MIN_FOREIGN_SHARE * len(words)
        )

    def _check(self, text: str, origin: str) -> None:
        if not self._is_done and self.is_foreign(text):
            self._is_done = True
            logger.warning(
                f"{origin}: this text, and perhaps more, seems not to be in the pipeline's "
                f"language ({self._language}), so its parses and frames will be wrong"
            )


@cache
def _script(letter: str) -> str:
    """Return the first word of a letter's Unicode name, such as LATIN or CJK."""
    return unicodedata.name(letter, "").partition(" ")[0]


@cache
def _stop_word_lists() -> list[set[str]]:
    """Return spaCy's stop words for each of _LANGUAGES."""
    # An import would also compile each language's tokenizer rules, which takes seconds for French.
    paths = (Path(spacy.lang.__file__).with_name(code) / "stop_words.py" for code in _LANGUAGES)
    return [runpy.run_path(str(path))["STOP_WORDS"] for path in paths]
