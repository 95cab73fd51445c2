"""Numbers in digits or in words, with their fractions and multipliers. Arithmetic is exact."""

import re
import unicodedata
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from .words import Tokens, Words

# More digits make an identifier, and would not survive as a float.
_MAX_DIGITS = 18
# Prices are quoted in 32nds and 64ths. With another denominator, as in 105/107, it is a range.
_DENOMINATORS = (2, 3, 4, 5, 6, 8, 10, 16, 32, 64)
_MAX_MULTIPLIERS = 2
_MAX_CARDINAL_WORDS = 8
_TEXT2NUM_LANGUAGES = ("en", "de", "fr", "es", "pt", "it", "nl")
# In thousands, or as in India: 12,34,567
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:(\D)\d{3}(?:\1\d{3})*|(?:,\d\d)+,\d{3})")


class Number(NamedTuple):
    """A number that was read.

    Attributes:
        value: The number, with its multipliers applied.
        end: The position after its last token.
        scale: The product of the multipliers that end it: a million for "30 mln".
        is_share: Whether it is a fraction in words, such as "a third".
    """

    value: Fraction
    end: int
    scale: int = 1
    is_share: bool = False


def number_at(tokens: Tokens, at: int, words: Words, *, joins_and: bool = True) -> Number | None:
    """Return the number that begins at a token, or None.

    Short multipliers such as "m" are left to the caller, who knows whether they can be a unit.
    Without `joins_and` the number ends before "and", as it must after "between".
    """
    first = _simple(tokens, at, words, joins_and)
    if first is None:
        return None
    # The groups of "two million, three hundred, five", of which each is smaller than the last
    groups = [_multiplied(first, tokens, words)]
    while (last := groups[-1]).scale > 1 and len(groups) < _MAX_CARDINAL_WORDS:
        has_and = joins_and and tokens.key(last.end) in words.lists["and"]
        start = last.end + has_and
        if not tokens.key(start).isalpha() or not (rest := _simple(tokens, start, words, True)):
            break
        group = _multiplied(rest, tokens, words)
        if has_and and group.is_share and group.value < 1:  # "a million and a half"
            group = Number(group.value * (last.scale if last.scale > 100 else 1), group.end)
        elif (
            group.is_share
            or not tokens[at].is_word
            or rest.value >= last.scale
            or group.scale == last.scale
        ):
            break
        elif last.scale == 100 < group.scale:  # "nine hundred and two thousand"
            while groups and groups[-1].scale < group.scale:
                group = group._replace(value=group.value + groups.pop().value * group.scale)
        elif group.scale > last.scale:
            break
        groups.append(group)
    # "two hundred point five"
    if groups[-1].scale > 1 or len(groups) > 1:
        groups[-1] = _with_spoken_decimals(groups[-1], tokens, words)
    if len(groups) == 1:
        return groups[0]
    return Number(sum((group.value for group in groups), Fraction()), groups[-1].end)


def plain_number(value: Fraction) -> int | float:
    """Return an int for a whole number, and otherwise a float."""
    return int(value) if value.denominator == 1 else float(value)


@lru_cache(maxsize=10_000)
def cardinal(phrase: str, language: str) -> int | None:
    """Return the whole number that some words spell, or None."""
    from text_to_num import text2num

    try:
        return text2num(phrase, language) if language in _TEXT2NUM_LANGUAGES else None
    except ValueError:
        return None


@lru_cache(maxsize=10_000)
def ordinal(phrase: str, language: str) -> int | None:
    """Return the rank that a word such as "third" or "twenty-first" spells, or None."""
    from text_to_num import alpha2digit

    if language not in _TEXT2NUM_LANGUAGES:
        return None
    match = re.fullmatch(r"(\d+)(?:st|nd|rd|th|\.)", alpha2digit(phrase, language, 0))
    return int(match[1]) if match else None


def _multiplied(number: Number, tokens: Tokens, words: Words) -> Number:
    """Return a number with the multipliers that follow it, as in "five thousand million"."""
    for _ in range(_MAX_MULTIPLIERS):
        at = past_linking_words(number, tokens, words)
        size = words.multipliers.get(tokens.key(at))
        if (
            size is None
            or size <= number.scale
            or tokens.key(at) in words.lists["short_multipliers"]
        ):
            break
        number = Number(number.value * size, at + 1, number.scale * size)
    return number


def past_linking_words(number: Number, tokens: Tokens, words: Words) -> int:
    """Return where a number's multiplier or unit would be: after "of a" in "a third of a mile"."""
    at = tokens.past_hyphen(number.end)
    article = at + (tokens.key(at) in words.lists["of"])
    return (
        article + 1 if number.value < 1 and tokens.key(article) in words.lists["articles"] else at
    )


def _simple(tokens: Tokens, at: int, words: Words, joins_and: bool) -> Number | None:
    """Return a number without its multipliers: a fraction, or a whole number and any fraction."""
    if fraction := _fraction(tokens, at, words):
        return fraction
    if tokens.key(at) in words.lists["articles"]:
        return Number(Fraction(1), at + 1) if tokens.key(at + 1) in words.multipliers else None
    if tokens.key(at) in words.lists["lone_multipliers"]:
        return Number(Fraction(1), at)
    whole = _whole(tokens, at, words)
    if whole is None or whole.value.denominator > 1:
        return whole
    has_and = joins_and and tokens.key(whole.end) in words.lists["and"]
    start = whole.end + (has_and or tokens.key(whole.end) == "-")
    if (fraction := _fraction(tokens, start, words)) and (has_and or not fraction.is_share):
        return Number(whole.value + fraction.value, fraction.end)
    return _with_spoken_decimals(whole, tokens, words)


def _with_spoken_decimals(whole: Number, tokens: Tokens, words: Words) -> Number:
    """Return a number with the digits after it, as in "one point two five"."""
    if tokens.key(whole.end) not in words.lists["point"]:
        return whole
    digits, at = "", whole.end + 1
    while len(digits) < _MAX_DIGITS and tokens.key(at).isalpha():
        if tokens.key(at) in words.lists["zeros"]:
            digits, at = digits + "0", at + 1
            continue
        if not (part := _whole(tokens, at, words)):
            break
        digits, at = digits + str(int(part.value)), part.end
    return Number(whole.value + Fraction(f"0.{digits}"), at) if digits else whole


def _fraction(tokens: Tokens, at: int, words: Words) -> Number | None:
    """Return a fraction such as "3/4", "¾", "half" or "two thirds"."""
    key, below = tokens.key(at), tokens.key(at + 2)
    if len(key) == 1 and unicodedata.name(key, "").startswith("VULGAR FRACTION"):
        return Number(Fraction(unicodedata.numeric(key)).limit_denominator(10), at + 1)
    if tokens.key(at + 1) == "/" and re.fullmatch(r"\d{1,3}/\d{1,3}", f"{key}/{below}"):
        is_proper = (
            0 < int(key) < int(below) and int(below) in _DENOMINATORS and tokens.key(at + 3) != "/"
        )
        return Number(Fraction(int(key), int(below)), at + 3) if is_proper else None
    if key in words.fractions:
        # Alone, "third" is a rank and "quarter" a time.
        is_share = key in words.lists["lone_fractions"] or tokens.key(at + 1) in words.multipliers
        value = Fraction(words.fractions[key])
        return Number(value, at + 1, is_share=True) if is_share else None
    is_article = key in words.lists["articles"]
    count = Number(Fraction(1), at + 1) if is_article else _whole(tokens, at, words)
    if count is None or not key.isalpha():
        return None
    name = tokens.key(end := tokens.past_hyphen(count.end))
    if name not in words.fractions or (is_article and _is_rank(tokens, end, words)):
        return None
    return Number(count.value * Fraction(words.fractions[name]), end + 1, is_share=True)


def _is_rank(tokens: Tokens, at: int, words: Words) -> bool:
    """Return whether a word such as "third" ranks the noun after it, as in "a third cargo"."""
    after = tokens.key(at + 1)
    is_noun = after.isalpha() and after not in words.lists["function_words"]
    return is_noun and ordinal(tokens.key(at), words.language) is not None


def _whole(tokens: Tokens, at: int, words: Words) -> Number | None:
    """Return a number in digits, or one in words up to its first multiplier."""
    key = tokens.key(at)
    if not key.isalpha():
        value = _digits(key, words.decimal_mark) if key[-1:].isdecimal() else None
        return None if value is None else Number(value, at + 1)
    if key in words.lists["zeros"] and len(key) > 2:
        return Number(Fraction(0), at + 1)
    if key in words.lists["vague"]:  # text2num takes "hundreds" for 100.
        return None
    if key.endswith("einhalb") and (count := cardinal(key.removesuffix("einhalb"), "de")):
        return Number(count + Fraction(1, 2), at + 1)
    found, phrase = None, ""
    for _ in range(_MAX_CARDINAL_WORDS):
        phrase = f"{phrase} {tokens.key(at)}".strip()
        if tokens.key(at) in words.multipliers or not tokens.key(at).isalpha():
            break
        if (count := cardinal(phrase, words.language)) is None:
            break
        found = Number(Fraction(count), at + 1)
        at = tokens.past_hyphen(at + 1)
    return found


def _digits(text: str, decimal_mark: str) -> Fraction | None:
    """Return the value of "1,234.5" or "1.234,5", or None if its marks fit no convention."""
    if sum(map(str.isdecimal, text)) > _MAX_DIGITS:
        return None
    if "." in text and "," in text:
        decimal_mark = max(".,", key=text.rindex)
    elif text.count(".") == 1 and not _GROUPED.fullmatch(text):
        decimal_mark = "."
    whole, _, decimals = text.partition(decimal_mark)
    if not ((whole or "0").isdecimal() or _GROUPED.fullmatch(whole)):
        return None
    if decimals and not decimals.isdecimal():
        return None
    return Fraction(int(re.sub(r"\D", "", whole) + decimals), 10 ** len(decimals))
