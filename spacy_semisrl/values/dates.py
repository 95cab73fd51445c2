"""Dates as ISO 8601 strings, counted from the day on which a text was written.

A filler becomes a string of symbols, one letter for each phrase, and must match a pattern as a
whole. So a word that is not known, such as "before" or "fiscal", leaves it without a value.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from functools import cache
from typing import NamedTuple

from .numbers import number_at, ordinal
from .periods import Period, calendar_date, day_of, month_of, months_from, week_of, year_of
from .words import Phrases, Tokens, Words

# On which side of today a date lies. OPEN means that the text does not say.
PAST, OPEN, FUTURE = -1, 0, 1

# The letter of each table's phrases. The others are N for a number, O for an ordinal, Y for a
# year, X for a whole date in digits, and T for the link of a range.
_LETTERS = {"months": "M", "weekdays": "W", "days": "D", "steps": "R", "periods": "U"}
_DIRECTIONS = {"past": PAST, "future": FUTURE, "open": OPEN}
_CLOCK = re.compile(
    r"\b(?:\d{1,2}(?:[:.]\d\d){0,2}\s?(?:[ap]\.?m\b\.?|uhr\b|o'clock)|\d{1,2}(?::\d\d){1,2}"
    r"|\d{4}(?= (?:gmt|[ecp][sd]t)))(?: (?:gmt|utc|[ecp][sd]?t|bst|ces?t|mes?z)\b)?",
    re.IGNORECASE,
)
_IN_DIGITS = re.compile(
    r"\b(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3(?:\d\d){1,2})\b(?![/.]\d)"
)
_YEARS = range(1500, 2200)
# With no tense to go by, a date without a year is read only if it is this near.
_NEAR = timedelta(days=92)
# A date that lies this near on the wrong side of today casts doubt on the tense.
_TOO_NEAR = timedelta(days=31)


class _Symbol(NamedTuple):
    letter: str
    meaning: str


class _Unreadable(Exception):
    """The words are no date, or one that depends on something unknown."""


def read_date(text: str, words: Words, today: date | None, direction: int = OPEN) -> str | None:
    """Return the day, week, month, year or interval that a text names, or None.

    Args:
        text: A filler.
        words: The words of its language.
        today: The day on which it was written, if that is known.
        direction: PAST or FUTURE, if the tense says on which side of today the date lies.
    """
    if not words.is_listed:
        found = calendar_date(text, words.language)
        return found.isoformat() if found else None
    # Dates such as 30 February raise a ValueError, and those beyond the year 9999 an overflow.
    with suppress(_Unreadable, ValueError, OverflowError):
        symbols = list(_symbols(text, words))
        for symbol in symbols:
            direction = _DIRECTIONS.get(symbol.letter, direction)
        kept = [symbol for symbol in symbols if symbol.letter not in _DIRECTIONS]
        return _Resolver(today, direction).interval(kept).text
    return None


def is_date(text: str, words: Words) -> bool:
    """Return whether a text is a date, if perhaps one without a value. A bare number is none."""
    try:
        symbols = list(_symbols(text, words)) if words.is_listed else []
    except _Unreadable:
        return False
    letters = [symbol.letter for symbol in symbols]
    return bool({*"MWDX"} & {*letters} or {*"RU"} <= {*letters} or letters == ["in", "Y"])


def has_date_word(text: str, words: Words) -> bool:
    """Return whether a text names a month, a day or a period, whatever else it says."""
    tokens = Tokens(text)
    phrases = (_phrases(words).at(tokens, at) for at in range(len(tokens)))
    return any(phrase and phrase[0][0] in "MWDU" for phrase in phrases)


@cache
def _phrases(words: Words) -> Phrases:
    entries = [
        (phrase, f"{letter} {meaning}")
        for table, letter in _LETTERS.items()
        for phrase, meaning in words.entries(table)
    ]
    return Phrases([*entries, *words.entries("date_words")], str)


def _symbols(text: str, words: Words) -> Iterator[_Symbol]:
    text = _CLOCK.sub(" ", text)
    in_digits = {match.start(): match for match in _IN_DIGITS.finditer(text)}
    tokens, at, has_begun = Tokens(text), 0, False
    while at < len(tokens):
        token = tokens[at]
        if match := in_digits.get(token.start):
            day = calendar_date(match[0], words.language)
            found = [_Symbol("X", day.isoformat() if day else "")]
            found += [] if re.search(r"\d{4}", match[0]) else [_Symbol("short year", "")]
            at = sum(token.start < match.end() for token in tokens)
        elif has_begun and token.key in {"-", "/", *words.lists["to"], *words.lists["and"]}:
            # "Monday and Friday" are two days, unless "between" stands before them.
            is_between = any(token.key in words.lists["between"] for token in tokens[:at])
            if token.key in words.lists["and"] and not is_between:
                raise _Unreadable
            found, at = [_Symbol("T", token.key)], at + 1
        elif token.key in ("-", ",", ".", "(", ")"):
            found, at = [], at + 1
        elif phrase := _phrases(words).at(tokens, at):
            letter, _, meaning = phrase[0].partition(" ")
            if letter == "unknown":
                raise _Unreadable
            found, at = [] if letter == "ignored" else [_Symbol(letter, meaning)], phrase[1]
        else:
            found, at = _numbers(tokens, at, words)
        has_begun |= any(len(symbol.letter) == 1 for symbol in found)
        yield from found


def _numbers(tokens: Tokens, at: int, words: Words) -> tuple[list[_Symbol], int]:
    """Return the symbols of the number at a token, and the position after it."""
    key, after = tokens.key(at), tokens.key(at + 1)
    if key in ("q", "h") and after in ("1", "2", "3", "4"):
        return [_Symbol("O", after), _Symbol("U", "quarter" if key == "q" else "half")], at + 2
    if after == "/" and re.fullmatch(r"\d\d?/\d\d?", f"{key}/{tokens.key(at + 2)}"):
        month, day = sorted(map(int, (key, tokens.key(at + 2))))
        if not month <= 12 < day:  # "5/12" may be in May or in December.
            raise _Unreadable
        return [_Symbol("M", str(month)), _Symbol("N", str(day))], at + 3
    if key.isdecimal() and len(key) <= 4:
        if len(key) == 4 and int(key) in _YEARS:
            return [_Symbol("Y", key)], at + 1
        if after in ("st", "nd", "rd", "th") or (after == "." and words.decimal_mark == ","):
            return [_Symbol("O", key)], at + 2
        return [_Symbol("N", key)], at + 1
    if after == "." and words.decimal_mark == "," and re.fullmatch(r"\d\d?\.\d\d?", key):
        return list(map(_Symbol, "OM", key.split("."))), at + 2  # "28.10."
    second = tokens.past_hyphen(at + 1)
    for phrase, end in ((f"{key} {tokens.key(second)}", second + 1), (key, at + 1)):
        if key.isalpha() and end <= len(tokens) and (rank := ordinal(phrase, words.language)):
            return [_Symbol("O", str(rank))], end
    if key in words.lists["articles"]:
        return [_Symbol("N", "1")], at + 1
    if key.isalpha() and (number := number_at(tokens, at, words)) and number.value % 1 == 0:
        return [_Symbol("N", str(number.value))], number.end
    raise _Unreadable


def _letters(symbols: list[_Symbol]) -> str:
    return "".join(symbol.letter for symbol in symbols if len(symbol.letter) == 1)


class _Resolver:
    """Finds the period that symbols name, as seen from one day and in one direction."""

    def __init__(self, today: date | None, direction: int) -> None:
        self._today = today
        self._direction = direction

    @property
    def today(self) -> date:
        if self._today is None:
            raise _Unreadable
        return self._today

    def interval(self, symbols: list[_Symbol]) -> Period:
        """Return the period of a single date, or that from one date to another."""
        links = [at for at, symbol in enumerate(symbols) if symbol.letter == "T"]
        # The marks in "05-Aug-2016", "Dec-2018" and "2017-Q1" link nothing.
        is_one = re.fullmatch(
            "[NO]TMTY|MT[NO]TY|YTMTN|MTY|[NO]TM|MT[NO]|YTOU|OUTY", _letters(symbols)
        )
        if not links and ("between", "") in symbols:
            raise _Unreadable
        if not links or (is_one and all(symbols[at].meaning in "-/" for at in links)):
            return self._period([symbol for symbol in symbols if symbol.letter != "T"])
        if len(links) > 1:
            raise _Unreadable
        first, last = self._ends(symbols[: links[0]], symbols[links[0] + 1 :])
        if first.start >= last.start:
            raise _Unreadable
        return first.until(last)

    def _ends(self, left: list[_Symbol], right: list[_Symbol]) -> tuple[Period, Period]:
        """Return both ends of a range. What one of them leaves out, it has from the other."""
        before, after = _letters(left), _letters(right)
        if (before, after) == ("Y", "N"):  # "1986/87", but not "2015-03"
            year = int(left[-1].meaning)
            return year_of(year), year_of(year // 100 * 100 + int(right[-1].meaning))
        if before in ("N", "O"):
            left = left + [symbol for symbol in right if symbol.letter == "M"]
        elif re.fullmatch("[NO]Y?", after):
            right = right + [symbol for symbol in left if symbol.letter == "M"]
        days = [int(symbol.meaning) for symbol in (*left, *right) if symbol.letter in ("N", "O")]
        months = (before + after).count("M")
        is_open = not months or (months == 1 and days != sorted(days))  # "3/11", "April 27 to 3"
        if days and is_open and "U" not in before + after:
            raise _Unreadable
        if re.search("[YX]", after) and not re.search("[YXDRU]", before):
            last = self._period(right)
            return _Resolver(last.start, PAST)._period(left, is_sure=True), last
        if re.search("[DRU]", after):
            return self._period(left), self._period(right)
        if re.fullmatch("[MNO]+", before + after):
            # A range that has begun and not ended is meant in any tense.
            first = _Resolver(self.today, PAST)._period(left, is_sure=True)
            last = _Resolver(first.start, FUTURE)._period(right, is_sure=True)
            if last.end >= self.today:
                return first, last
        first = self._period(left)
        return first, _Resolver(first.start, FUTURE)._period(right, is_sure=True)

    def _period(self, symbols: list[_Symbol], is_sure: bool = False) -> Period:
        """Return the period of a single date. `is_sure` says that the direction cannot be wrong."""
        letters, marks = _letters(symbols), {symbol.letter for symbol in symbols}
        meanings = {symbol.letter: symbol.meaning for symbol in symbols}
        unit = meanings.get("U", "")
        symbols = [symbol for symbol in symbols if symbol.letter != "in"]
        if letters == "NU":  # "three days ago", "vor drei Tagen", "in three days"
            if marks & {"ago", "before"}:
                return self._shifted(unit, -int(meanings["N"]), is_count=True)
            # "sold it in three days" is a duration.
            if "in" in marks and self._direction == FUTURE:
                return self._shifted(unit, int(meanings["N"]), is_count=True)
        if marks & {"ago", "before"}:
            raise _Unreadable
        if symbols[:2] == [("U", "week"), ("ended", "")]:
            last = self._period(symbols[2:])
            if last.start != last.end:
                raise _Unreadable
            return day_of(last.start - timedelta(days=6)).until(last)
        if "ended" in marks:
            raise _Unreadable
        if re.fullmatch("W?X", letters):
            day = date.fromisoformat(meanings["X"])
            # "12/12/30" may be in either of two centuries.
            if self._today and day.year > self._today.year + 10 and "short year" in marks:
                raise _Unreadable
            return day_of(day)
        if letters == "O" or re.fullmatch("W[NO]", letters):
            return self._day_of_month(int(meanings.get("O") or meanings["N"]), meanings.get("W"))
        if re.fullmatch("W?D|DW", letters):
            day = self.today + timedelta(days=int(meanings["D"]))
            if "W" in meanings and int(meanings["W"]) != day.weekday():
                raise _Unreadable
            return day_of(day)
        if re.fullmatch("R?W", letters):
            return self._weekday(int(meanings["W"]), meanings.get("R"))
        if re.fullmatch("WRU|RUW", letters) and unit == "week":
            monday = self._shifted(unit, int(meanings["R"])).start
            return day_of(monday + timedelta(days=int(meanings["W"])))
        if re.fullmatch("R?U", letters) and unit == "weekend":
            sunday = self._weekday(6, meanings.get("R")).start
            return day_of(sunday - timedelta(days=1)).until(day_of(sunday))
        if letters == "RU" or (letters == "U" and "part" in marks):  # "the end of the month"
            return self._shifted(unit, int(meanings.get("R", 0)))
        return self._in_year([symbol for symbol in symbols if len(symbol.letter) == 1], is_sure)

    def _in_year(self, symbols: list[_Symbol], is_sure: bool) -> Period:
        """Return a day, month, quarter or half of a year that is named or must be found."""
        year = None
        for at, (letter, meaning) in enumerate(symbols):
            if letter == "Y":  # also "the year 1986"
                start = at - (at > 0 and symbols[at - 1] == ("U", "year"))
                year, symbols = int(meaning), symbols[:start] + symbols[at + 1 :]
                break
            if letter == "R" and symbols[at + 1 : at + 2] == [("U", "year")]:
                year, symbols = self.today.year + int(meaning), symbols[:at] + symbols[at + 2 :]
                break
        letters, meanings = _letters(symbols), dict(symbols)
        if not letters and year:
            return year_of(year)
        if letters == "UN" and meanings["U"] == "week":  # "week 31"
            return week_of(date.fromisocalendar(year or self.today.year, int(meanings["N"]), 1))
        if not re.fullmatch("R?(M|W?M[NO]|W?[NO]M)|OU", letters):
            raise _Unreadable

        def in_year(year: int) -> Period:
            number = int(meanings.get("N") or meanings.get("O") or 0)
            if letters == "OU":
                if not (months := {"quarter": 3, "half": 6}.get(meanings["U"])):
                    raise _Unreadable
                return months_from(date(year, (number - 1) * months + 1, 1), months)
            month = int(meanings["M"])
            has_day = "N" in meanings or "O" in meanings
            return day_of(date(year, month, number)) if has_day else month_of(date(year, month, 1))

        if year or meanings.get("R") == "0":
            return in_year(year or self.today.year)
        found = []
        for near in range(self.today.year - 1, self.today.year + 2):
            with suppress(ValueError):  # 29 February
                found.append(in_year(near))
        if "W" in meanings:
            fitting = [period for period in found if period.start.weekday() == int(meanings["W"])]
            if not fitting or abs(fitting[0].start - self.today).days > 366 / 2:
                raise _Unreadable
            return fitting[0]
        return self._nearest(found, int(meanings.get("R", 0)), is_sure)

    def _nearest(self, periods: list[Period], step: int, is_sure: bool) -> Period:
        """Return the occurrence of a yearly period that is meant. `step` is -1 for "last May"."""
        today = self.today

        def distance(period: Period) -> timedelta:
            return max(period.start - today, today - period.end, timedelta())

        def side(period: Period) -> int:
            return (period.start > today) - (period.end < today)

        if step:
            return min((period for period in periods if side(period) == step), key=distance)
        nearest = min(periods, key=distance)
        if self._direction == OPEN:
            if distance(nearest) > _NEAR:
                raise _Unreadable
            return nearest
        is_day = nearest.start == nearest.end
        is_doubtful = side(nearest) == -self._direction and distance(nearest) <= _TOO_NEAR
        if is_doubtful and is_day and not is_sure:
            raise _Unreadable
        return min((p for p in periods if side(p) != -self._direction), key=distance)

    def _day_of_month(self, number: int, weekday: str | None) -> Period:
        """Return the day of "on the 4th" or "Monday the 21st", within a month of today."""
        near = (self.today + timedelta(days=days) for days in range(-30, 31))
        fitting = [
            day
            for day in near
            if day.day == number
            and weekday in (None, str(day.weekday()))
            and (day - self.today).days * self._direction >= 0
        ]
        if not fitting or (len(fitting) > 1 and self._direction == OPEN):
            raise _Unreadable
        return day_of(min(fitting, key=lambda day: abs(day - self.today)))

    def _weekday(self, weekday: int, step: str | None) -> Period:
        today = self.today
        ahead = weekday - today.weekday()
        if step in ("-1", "1"):
            # On a Monday, "next Friday" may be in four days or in eleven.
            if ahead * int(step) > 0:
                raise _Unreadable
            return day_of(today + timedelta(days=ahead + 7 * int(step)))
        if step not in (None, "0"):
            raise _Unreadable
        if self._direction == PAST:
            return day_of(today - timedelta(days=-ahead % 7))
        if self._direction == FUTURE and ahead:
            return day_of(today + timedelta(days=ahead % 7))
        if step or (self._direction == OPEN and not ahead):
            return day_of(today + timedelta(days=ahead))
        raise _Unreadable

    def _shifted(self, unit: str, steps: int, is_count: bool = False) -> Period:
        """Return the period that lies some steps from today's. "Two years ago" names no day."""
        today = self.today
        month = today.year * 12 + today.month - 1
        if unit == "year":
            return year_of(today.year + steps)
        if unit == "month":
            return month_of(date((month + steps) // 12, (month + steps) % 12 + 1, 1))
        if unit == "quarter":
            first = (month // 3 + steps) * 3
            return months_from(date(first // 12, first % 12 + 1, 1), 3)
        if unit == "week":
            day = today + timedelta(weeks=steps)
            return day_of(day) if is_count else week_of(day)
        if unit == "day" and is_count:
            return day_of(today + timedelta(days=steps))
        raise _Unreadable
