"""The words of a language for values, from the files in languages/, and a text cut into tokens."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from babel import Locale

# Those that have a file
LANGUAGES = ("en", "de")

_TOKEN = re.compile(
    r"""\d{1,3}(?:[ \u00a0\u202f]\d{3})+(?:[.,]\d+)?(?![\d/]|[.,]\d)  # 40 000
    | (?:(?<![\w.])\.)?\d+(?:[.,'\u2019]\d+)*
    | (?:[^\W\d_]\.){2,}(?:[^\W\d_]\b)? | [^\W\d_]\.[^\W\d_]\b  # U.S.
    | ['\u2019]s\b | [^\W\d_²³¼-¾⅐-⅞]+\.? | \S""",
    re.VERBOSE,
)
_DASHES = dict.fromkeys(map(ord, "\u2010\u2011\u2012\u2013\u2014~"), "-")
_PLAIN = _DASHES | {0x2019: "'", 0x2044: "/"}
_MAX_PHRASE_LENGTH = 6


class Token(NamedTuple):
    """A number, a word or a sign. `key` is in lower case, and a word's is without its dots."""

    text: str
    key: str
    start: int
    end: int

    @property
    def is_word(self) -> bool:
        """Whether it is made of letters."""
        return self.key.isalpha()


class Tokens(list[Token]):
    """The tokens of a text. Asking beyond either end is no error."""

    def __init__(self, text: str) -> None:
        for match in _TOKEN.finditer(text.translate(_PLAIN)):
            word = match[0]
            key = word.replace(".", "").lower() if word[0].isalpha() else word.lower()
            self.append(Token(word, key, *match.span()))

    def key(self, at: int) -> str:
        """Return a token's key, or "" if there is no such token."""
        return self[at].key if 0 <= at < len(self) else ""

    def is_numeric(self, at: int) -> bool:
        """Return whether a token is made of digits, or is a sign such as "½"."""
        return self.key(at)[-1:].isnumeric()

    def is_glued(self, at: int) -> bool:
        """Return whether a token follows the one before it with no space."""
        return 0 < at < len(self) and self[at].start == self[at - 1].end

    def past_hyphen(self, at: int) -> int:
        """Return a position, or the next one if a hyphen is there, as in "45-acre"."""
        return at + (self.key(at) == "-" and self.key(at + 1).isalpha())


class Phrases:
    """A table from phrases to their meanings, in which words are compared by `stem`."""

    def __init__(self, entries: Iterable[tuple[str, str]], stem: Callable[[str], str]) -> None:
        self._stem = stem
        self._meanings = {self._words(phrase): meaning for phrase, meaning in entries}
        self._beginnings = {words[:n] for words in self._meanings for n in range(len(words) + 1)}

    def get(self, word: str) -> str | None:
        """Return the meaning of one word in lower case, or None."""
        return self._meanings.get((self._stem(word),))

    def at(self, tokens: Sequence[Token], start: int) -> tuple[str, int] | None:
        """Return the meaning and the end of the longest phrase that begins at a token, or None."""
        found, words = None, tuple[str, ...]()
        for at in range(start, min(start + _MAX_PHRASE_LENGTH, len(tokens))):
            if words and tokens[at].key == "-":
                continue
            words += (self._stem(tokens[at].key),)
            if words not in self._beginnings:
                break
            if words in self._meanings:
                found = self._meanings[words], at + 1
        return found

    def _words(self, phrase: str) -> tuple[str, ...]:
        return tuple(self._stem(token.key) for token in Tokens(phrase) if token.key != "-")


class Words:
    """The words of one language.

    Attributes:
        language: Its code.
        is_listed: Whether it has a file. If not, it has only signs, codes and the CLDR's names.
        lists: Sets of words, by their names in the table [lists].
        stem: Returns a key without its inflection, and in its usual spelling.
    """

    def __init__(self, language: str) -> None:
        folder = files(__package__) / "languages"
        self.language = language
        self.is_listed = language in LANGUAGES
        names = ("xx", language) if self.is_listed else ("xx",)
        self._files = [tomllib.loads((folder / f"{n}.toml").read_text("utf-8")) for n in names]
        self.capitalizes_nouns = bool(self._files[-1].get("capitalizes_nouns"))
        self.lists = defaultdict[str, set[str]](set)
        for word, name in self.entries("lists"):
            self.lists[name].add(word)
        self._ending = re.compile(self._files[-1].get("ending", "$"))
        self._spellings = dict(self.entries("spellings"))
        self.stem = lru_cache(maxsize=10_000)(self._stem)
        self.multipliers = {word: int(float(size)) for word, size in self.entries("multipliers")}
        self.fractions = dict(self.entries("fractions"))
        self.units = Phrases(self.entries("units"), self.stem)
        self.percentages = Phrases(self.entries("percentages"), self.stem)
        self.locale = _locale(language)
        self.decimal_mark: str = self.locale.number_symbols["latn"]["decimal"]

    def entries(self, table: str) -> list[tuple[str, str]]:
        """Return each phrase of a table with its meaning. The language's own come last."""
        return [
            (phrase.strip(), meaning)
            for tables in self._files
            for meaning, phrases in tables.get(table, {}).items()
            for phrase in phrases.split(",")
        ]

    def _stem(self, key: str) -> str:
        key = self._spellings.get(key, key)
        return self._ending.sub("", key) if len(key) > 3 else key


@cache
def words_of(language: str) -> Words:
    """Return the words of a language, by its code in spaCy."""
    return Words(language)


def _locale(language: str) -> "Locale":
    from babel import Locale, localedata

    return Locale(language if localedata.exists(language) else "root")
