"""Periods of the calendar with their ISO 8601 forms, and dates that are written out in full."""

import re
from calendar import monthrange
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import cache, lru_cache
from typing import Any, NamedTuple

_MAX_LENGTH = 80
_ISO_DAY = re.compile(r"(\d{4})([-/._]?)(\d\d)\2(\d\d)(?!\d)")
_PERIOD = r"\d{4}(?:-\d\d(?:-\d\d)?|-W\d\d)?"
_ISO_PERIOD = re.compile(rf"{_PERIOD}(?:/{_PERIOD})?")


class Period(NamedTuple):
    """A first and a last day, and how ISO 8601 writes them."""

    start: date
    end: date
    text: str

    def until(self, last: "Period") -> "Period":
        """Return the interval from the start of this period to the end of another."""
        text = f"{self.text.partition('/')[0]}/{last.text.rpartition('/')[2]}"
        return Period(self.start, last.end, text)


def day_of(day: date) -> Period:
    """Return a day as a period."""
    return Period(day, day, day.isoformat())


def week_of(day: date) -> Period:
    """Return the week, from Monday to Sunday, that holds a day."""
    year, week, weekday = day.isocalendar()
    monday = day - timedelta(days=weekday - 1)
    return Period(monday, monday + timedelta(days=6), f"{year:04}-W{week:02}")


def month_of(day: date) -> Period:
    """Return the month that holds a day."""
    last = day.replace(day=monthrange(day.year, day.month)[1])
    return Period(day.replace(day=1), last, day.isoformat()[:7])


def months_from(first: date, count: int) -> Period:
    """Return the interval of some months of one year."""
    return month_of(first).until(month_of(first.replace(month=first.month + count - 1)))


def year_of(year: int) -> Period:
    """Return a year as a period."""
    return Period(date(year, 1, 1), date(year, 12, 31), f"{year:04}")


def is_period(text: str) -> bool:
    """Return whether a string is the ISO 8601 form of a period."""
    return _ISO_PERIOD.fullmatch(text) is not None


def record_date(given: object, language: str) -> date | None:
    """Return the day of a record's key `date`, or None if it names no one day."""
    if isinstance(given, date):
        given = given.isoformat()
    text = str(given).strip()
    if re.fullmatch(r"\d{9,10}(?:\d{3}|\.\d+)?", text):  # Unix time, which pandas writes in ms
        seconds = float(text) / (1000 if text.isdecimal() and len(text) > 10 else 1)
        return datetime.fromtimestamp(seconds, UTC).date()
    # Mail and feeds have English dates in any language.
    return calendar_date(text, language) or calendar_date(text, "en")


@lru_cache(maxsize=10_000)
def calendar_date(text: str, language: str) -> date | None:
    """Return the day of a text that has a day, a month and a year, or None.

    In English, 03/04/1987 may be in March or in April, and has no value.
    """
    if match := _ISO_DAY.match(text):
        with suppress(ValueError):
            return date(int(match[1]), int(match[3]), int(match[4]))
        return None
    if len(text) > _MAX_LENGTH:
        return None
    if match := re.search(r"(?<![\d:])(\d\d?)([-/.])(\d\d?)\2(?:\d\d){1,2}\b", text):
        first, second = int(match[1]), int(match[3])
        if match[2] == ".":
            language = "de"  # Where dots are used, the day comes first.
        if language == "en" and first != second and max(first, second) <= 12:
            return None
    parser = _parser(language)
    found = parser and parser.get_date_data(text).date_obj
    return found.date() if found else None


@cache
def _parser(language: str) -> Any:
    from dateparser.data.languages_info import language_order
    from dateparser.date import DateDataParser

    # Otherwise it fills what a text lacks from the clock.
    settings: Any = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
    return DateDataParser([language], settings=settings) if language in language_order else None
