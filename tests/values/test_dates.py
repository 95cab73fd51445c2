"""Dates, read from words alone. The rows are model-written."""

from datetime import date, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_semisrl.values.dates import FUTURE, OPEN, PAST, is_date, read_date
from spacy_semisrl.values.periods import is_period, record_date
from spacy_semisrl.values.words import words_of

WEDNESDAY = date(1987, 3, 4)
ENGLISH, GERMAN = words_of("en"), words_of("de")
ABSOLUTE = {
    "on May 4, 1986": "1986-05-04",
    "4th of May 1986": "1986-05-04",
    "Sept. 1986": "1986-09",
    "in 1986": "1986",
    "1986-05-04": "1986-05-04",
    "25/12/1986": "1986-12-25",
    "late 1986": "1986",
    "05-Aug-2016": "2016-08-05",
    "1986/87": "1986/1987",
    "the first quarter of 1987": "1987-01/1987-03",
    "Q3 2019": "2019-07/2019-09",
    "from May 4 to 8, 1986": "1986-05-04/1986-05-08",
    "between November and February 1987": "1986-11/1987-02",
    "2014-2018": "2014/2018",
    "mid-1986": "1986",
    "the end of the year 1986": "1986",
    "12/25/86": "1986-12-25",
    "03/04/1987": None,
    "February 30, 1987": None,
    "before 1986": None,
    "fiscal 1986": None,
    "the 1980s": None,
    "for three weeks": None,
    "a year earlier": None,
    "the following day": None,
    "5": None,
    "recently": None,
    "Monday and Friday": None,
    "": None,
    "two days later": None,
}
# In the past, with no direction, and in the future
RELATIVE = {
    "yesterday": ["1987-03-03"] * 3,
    "late last night": ["1987-03-03"] * 3,
    "earlier today": ["1987-03-04"] * 3,
    "at 10:30 GMT tomorrow": ["1987-03-05"] * 3,
    "on Monday": ["1987-03-02", None, "1987-03-09"],
    "Wednesday": ["1987-03-04", "1987-03-04", None],
    "last Friday": ["1987-02-27"] * 3,
    "next Monday": ["1987-03-09"] * 3,
    "next Friday": [None] * 3,
    "for Monday": ["1987-03-09"] * 3,
    "since Monday": ["1987-03-02"] * 3,
    "on Friday last week": ["1987-02-27"] * 3,
    "Tuesday, March 3": ["1987-03-03"] * 3,
    "on May 4": ["1986-05-04", "1987-05-04", "1987-05-04"],
    "Sept 1": ["1986-09-01", None, "1987-09-01"],
    "on March 5": [None, "1987-03-05", "1987-03-05"],
    "effective March 5": ["1987-03-05"] * 3,
    "in March": ["1987-03"] * 3,
    "last March": ["1986-03"] * 3,
    "for May shipment": ["1987-05"] * 3,
    "in December": ["1986-12", "1986-12", "1987-12"],
    "in May last year": ["1986-05"] * 3,
    "on the 2nd": ["1987-03-02", None, "1987-04-02"],
    "2/25": ["1987-02-25", "1987-02-25", None],
    "5/12": [None] * 3,
    "in the week ended February 26": ["1987-02-20/1987-02-26"] * 2 + [None],
    "April 27 to 3": [None] * 3,
    "between May 4": [None] * 3,
    "from February to April": ["1987-02/1987-04"] * 3,
    "last week": ["1987-W09"] * 3,
    "earlier this month": ["1987-03"] * 3,
    "next year": ["1988"] * 3,
    "last quarter": ["1986-10/1986-12"] * 3,
    "by the end of the month": ["1987-03"] * 3,
    "three days ago": ["1987-03-01"] * 3,
    "a year ago": ["1986"] * 3,
    "in two weeks": [None, None, "1987-03-18"],
    "in the last week": [None] * 3,
    "over the past year": [None] * 3,
    "the next day": [None] * 3,
    "the next year": [None] * 3,
    "over the weekend": ["1987-02-28/1987-03-01", None, "1987-03-07/1987-03-08"],
    "April 10-20": ["1986-04-10/1986-04-20", "1987-04-10/1987-04-20", "1987-04-10/1987-04-20"],
    "for April/May shipment": ["1987-04/1987-05"] * 3,
}
IN_GERMAN = {
    "gestern": "1987-03-03",
    "am Montag": "1987-03-02",
    "am 4. Mai 1986": "1986-05-04",
    "vor drei Tagen": "1987-03-01",
    "im vergangenen Jahr": "1986",
    "03.04.1986": "1986-04-03",
    "am 28.10.": "1986-10-28",
    "Ende Februar": "1987-02",
    "im ersten Quartal 1987": "1987-01/1987-03",
    "vom 2. bis zum 6. Februar": "1987-02-02/1987-02-06",
    "am Montag um 14 Uhr": "1987-03-02",
    "gestern Morgen": "1987-03-03",
    "im Jahr 1986": "1986",
    "vor 1986": None,
    "am Morgen": None,
    "am Montag Morgen": None,
}


def test_a_date_with_a_year_needs_no_today():
    for today in (None, WEDNESDAY):
        assert {text: read_date(text, ENGLISH, today, PAST) for text in ABSOLUTE} == ABSOLUTE


def test_other_dates_are_counted_from_today_in_the_direction_of_the_tense():
    def read(text, today):
        return [read_date(text, ENGLISH, today, direction) for direction in (PAST, OPEN, FUTURE)]

    assert {text: read(text, WEDNESDAY) for text in RELATIVE} == RELATIVE
    assert [text for text in RELATIVE if any(read(text, None))] == []


def test_german():
    assert {text: read_date(text, GERMAN, WEDNESDAY, PAST) for text in IN_GERMAN} == IN_GERMAN


def test_another_language_reads_whole_dates():
    assert read_date("4 mai 1986", words_of("fr"), WEDNESDAY) == "1986-05-04"
    assert read_date("4 mai", words_of("fr"), WEDNESDAY) is None


def test_a_number_is_no_date():
    texts = ["on Monday", "in 1986", "last week", "1986", "2,000", "three weeks", "5 tonnes"]
    assert [text for text in texts if is_date(text, ENGLISH)] == texts[:3]


@pytest.mark.parametrize(
    "written",
    [
        *("1987-03-04", " 4-MAR-1987 15:01:01.79", "1987-03-04T23:30:00-05:00", "March 4, 1987"),
        *("Wed, 04 Mar 1987 23:30:00 -0500", "1987/3/4", "1987_03_04", "4-Mar-87", "04.03.1987"),
        *(19870304, 541857600, 541857600000, WEDNESDAY, datetime(1987, 3, 4, 23)),
    ],
)
def test_a_records_date_is_read_as_files_have_it(written):
    assert record_date(written, "en") == WEDNESDAY


@pytest.mark.parametrize(
    "written", ["03/04/1987", "March 1987", "yesterday", 1987, "1987-02-30", []]
)
def test_a_records_date_must_name_one_day(written):
    assert record_date(written, "en") is None


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.dates(date(1950, 1, 1), date(2050, 1, 1)), st.integers(1, 6))
def test_a_near_day_is_found_by_its_weekday_and_by_its_month(today, days):
    for direction in (PAST, FUTURE):
        day = today + timedelta(days=days * direction)
        for text in (f"{day:%A}", f"{day:%B} {day.day}"):
            assert read_date(text, ENGLISH, today, direction) == day.isoformat()


PIECES = (
    "0 4 31 99 1987 9999 ² 4th Q1 May Monday last next the year week quarter ago in to - / today"
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES.split()), max_size=6), st.sampled_from([PAST, OPEN, FUTURE]))
def test_any_words_give_a_period_or_nothing(pieces, direction):
    value = read_date(" ".join(pieces), ENGLISH, WEDNESDAY, direction)
    assert value is None or is_period(value)
