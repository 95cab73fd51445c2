"""Joining the words that a hyphen divides at the end of a line."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from .edits import Edit

# Hyphens that only ever divide a word: the soft one, and what PDF readers and scanners make of it
_SOFT = "\xad\x02\ufffe¬"
HYPHENS = _SOFT + "-\u2010\u2011\u2012\u2013\u2043\u2212\u2e17\ufe63\uff0d"

_DIVIDED = re.compile(
    rf"(?P<hyphen>[{re.escape(HYPHENS)}\u2014=])(?<=\S.)[ \t]*+\n(?P<blank>[ \t]*+\n)?[ \t]*+(?=\S)"
)
_LETTERS, _NEXT = re.compile(r"[^\W_]++\Z"), re.compile(r"[^\W\d_]++")
_MAY_DIVIDE = re.compile(rf"[{re.escape(HYPHENS)}][ \t]*+(?:[\r\n\f]|<br)")
_COMPOUND = re.compile(r"[^\W\d_]++(?:-[^\W\d_]++)?")
# "short- and long-term"
_CONJUNCTIONS = ("and", "or", "to", "und", "oder")
# Words that often begin or end an English compound with a hyphen, and hardly any word without one
_FIRST_PARTS = frozenset(
    """best double eight first five fourth full half large multi nine seven single small third
    three twenty two well zero""".split()  # noqa: SIM905
)
_LAST_PARTS = frozenset(
    """backed based controlled driven facing factor friendly level linked looking month old
    oriented owned party profile related sponsored term year""".split()  # noqa: SIM905
)


class Dictionary(NamedTuple):
    """What is known of words in lower case.

    Attributes:
        lists: Whether a word is a form of a listed lemma.
        has_seen: Whether it has occurred at all. The web has "wellknown" and "ac-quired" too.
    """

    lists: Callable[[str], bool] = lambda _: False
    has_seen: Callable[[str], bool] = lambda _: False

    @classmethod
    def of_tokens(cls, tokens: Iterable[str]) -> "Dictionary":
        """Return the dictionary that spells as a tokenization does: a token is one word."""
        whole, open_ended = set(), set()
        for token in tokens:
            if "\n" in token and (parts := _NEXT.findall(token.lower())):
                whole.add(parts[0] + parts[-1])
            elif token.endswith("-"):
                open_ended.add(token.lower())
        return cls(
            lambda word: (
                word in whole or ("-" in word and word[: word.index("-") + 1] not in open_ended)
            )
        )


def has_divided_words(text: str) -> bool:
    """Return whether a hyphen may divide a word of a text that is not normalized yet."""
    return bool(_MAY_DIVIDE.search(text))


def spellings_in(text: str) -> set[str]:
    """Return the words of a text in lower case, with a hyphen between two of them if it has one."""
    return set(_COMPOUND.findall(text.lower()))


def divided_words(text: str, dictionary: Dictionary | None = None) -> Iterator[Edit]:
    """Remove the line break after a hyphen, and the hyphen too unless it belongs to the word."""
    known = dictionary or Dictionary()
    spellings = cache(lambda: spellings_in(text))
    for found in _DIVIDED.finditer(text):
        (start, end), hyphen = found.span(), found["hyphen"]
        before, after = _LETTERS.search(text, max(start - 30, 0), start), _NEXT.match(text, end)
        first, last = before[0] if before else "", after[0] if after else ""
        is_one_word = first.isalpha() and (last.islower() or (first + last).isupper())
        if found["blank"] and not (is_one_word and last.islower()):
            continue
        if hyphen in _SOFT or (hyphen == "=" and is_one_word):
            yield start, end, ""
        elif hyphen == "=" or text.endswith((" -", " --"), 0, start):
            continue
        elif (
            not is_one_word
            or hyphen == "\u2014"
            or text.endswith("-", 0, start - len(first))
            or text.startswith("-", end + len(last))
        ):
            yield start + 1, end, ""
        elif last in _CONJUNCTIONS:
            if (joined := (first + last).lower()) in spellings() or known.lists(joined):
                yield start, end, ""
        else:
            yield start + 1 if _is_compound(first, last, spellings(), known) else start, end, ""


def _is_compound(first: str, last: str, spellings: set[str], known: Dictionary) -> bool:
    """Return whether two parts of a word keep their hyphen. The text's spelling comes first."""
    if len(first) < 2 or len(last) < 2 or (first.isupper() and last.islower()):
        return True
    first, last = first.lower(), last.lower()
    joined, hyphenated = first + last, f"{first}-{last}"
    if (joined in spellings) != (hyphenated in spellings):
        return hyphenated in spellings
    if known.lists(joined):
        return False
    if known.lists(hyphenated) or last in _LAST_PARTS or (first in _FIRST_PARTS and len(last) > 3):
        return True
    if known.has_seen(joined) != known.has_seen(hyphenated):
        return known.has_seen(hyphenated)
    # Nearly any short string has been seen.
    return all(
        known.has_seen(part) if len(part) > 4 else len(part) > 2 and known.lists(part)
        for part in (first, last)
    )
