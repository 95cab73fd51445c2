"""Joining the words that a hyphen divides at the end of a line."""

import re
from collections.abc import Callable, Iterator
from functools import cache

from .edits import Edit

# Hyphens that only ever divide a word: the soft one, and what PDF readers and scanners make of it
_SOFT = "\xad\x02\ufffe¬"
HYPHENS = _SOFT + "-\u2010\u2011\u2012\u2013\u2043\u2212\u2e17\ufe63\uff0d"

_DIVIDED = re.compile(
    rf"(?P<hyphen>[{re.escape(HYPHENS)}\u2014=])(?<=\S.)[ \t]*+\n(?P<blank>[ \t]*+\n)?[ \t]*+(?=\S)"
)
_LETTERS_BEFORE, _LETTERS = re.compile(r"[^\W\d_]{1,30}\Z"), re.compile(r"[^\W\d_]*+")
_COMPOUND = re.compile(r"[^\W\d_]++(?:-[^\W\d_]++)?")
# "short- and long-term"
_CONJUNCTIONS = ("and", "or", "to", "und", "oder")
# The words that most often begin and end an English compound with a hyphen
_FIRST_PARTS = frozenset(
    """all anti best cross cyber double eight first five four fourth full half high ill large last
    left long low multi nine non one open part real right same second self semi seven short single
    six small so state third three top twenty two well year zero""".split()  # noqa: SIM905
)
_LAST_PARTS = frozenset(
    """backed based class controlled day driven end facing factor free friendly grade held known led
    level like linked looking made making month named old oriented owned party profile quarter
    range related run scale sized source specific sponsored style term time up week wide year
    """.split()  # noqa: SIM905
)

# Says whether a word in lower case is known.
Dictionary = Callable[[str], bool]


def divided_words(text: str, dictionary: Dictionary | None = None) -> Iterator[Edit]:
    """Remove the line break after a hyphen, and the hyphen too unless it belongs to the word."""
    spellings = cache(lambda: set(_COMPOUND.findall(text.lower())))
    for found in _DIVIDED.finditer(text) if "\n" in text else ():
        start, end = found.span()
        before = _LETTERS_BEFORE.search(text, max(start - 30, 0), start)
        first, last = before[0] if before else "", _LETTERS.match(text, end)[0]  # type: ignore[index]
        hyphen, is_one_word = (
            found["hyphen"],
            first and (last.islower() or (first + last).isupper()),
        )
        if found["blank"] and not (first and last.islower()):
            continue
        if hyphen in _SOFT or (hyphen == "=" and is_one_word):
            yield start, end, ""
        elif hyphen == "=" or text[start - 2 : start] == " -":
            continue
        elif not is_one_word or hyphen == "\u2014":
            yield start + 1, end, ""
        else:
            has_more = text.startswith("-", end + len(last))
            is_inner = text.endswith("-", 0, start - len(first))
            joined = (first + last).lower()
            if last in _CONJUNCTIONS and not has_more and not is_inner:
                is_known = joined in spellings() or (dictionary and dictionary(joined))
                if is_known:
                    yield start, end, ""
            elif has_more or is_inner or _is_compound(first, last, spellings(), dictionary):
                yield start + 1, end, ""
            else:
                yield start, end, ""


def _is_compound(first: str, last: str, spellings: set[str], dictionary: Dictionary | None) -> bool:
    """Return whether two parts of a word keep their hyphen. The text's spelling comes first."""
    if len(first) < 2 or len(last) < 2 or (first.isupper() and last.islower()):
        return True
    first, last = first.lower(), last.lower()
    if (first + last in spellings) != (f"{first}-{last}" in spellings):
        return first + last not in spellings
    if dictionary and dictionary(first + last):
        return False
    if dictionary and min(len(first), len(last)) > 2 and dictionary(first) and dictionary(last):
        return True
    return last in _LAST_PARTS or (first in _FIRST_PARTS and len(last) > 3)
