"""Amounts, read from words alone. The rows are model-written."""

import pint
import pytest
from babel.numbers import format_decimal
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_semisrl.values.amount_reader import AmountReader
from spacy_semisrl.values.amounts import AMOUNT_TYPES
from spacy_semisrl.values.currencies import currencies_of
from spacy_semisrl.values.words import LANGUAGES, words_of


def read(text, kind, language="en"):
    """The value and unit of a text, or of the filler that brackets mark in it."""
    filler = (text.index("["), text.index("]") - 1) if "[" in text else None
    words = words_of(language)
    amount = AmountReader(text.replace("[", "").replace("]", ""), words, kind, filler).amount()
    if amount is None:
        return None
    unit = amount.unit
    if amount.kind == "money" and unit.islower():
        unit = currencies_of(words).meant(unit, set())
    return amount.value, f"{unit}/{amount.per}" if amount.per else unit


NUMBERS = {
    "1,200": 1200,
    "29.9 mln": 29_900_000,
    "twenty-one": 21,
    "two hundred and five": 205,
    "a hundred": 100,
    "half a million": 500_000,
    "a quarter of a million": 250_000,
    "5m": 5_000_000,
    "two million three hundred thousand": 2_300_000,
    "a million and a half": 1_500_000,
    "one and a half million": 1_500_000,
    "two dozen": 24,
    "one point two five": 1.25,
    "10k": 10_000,
    "7-1/2": 7.5,
    "7 1/2": 7.5,
    "7½": 7.5,
    "three-quarters": 0.75,
    "-3.5": -3.5,
    ".5": 0.5,
    "40 000": 40_000,
    "12,34,567": 1_234_567,
    "five thousand million": 5_000_000_000,
    "more than 200 workers": 200,
    "200 of its 1,500 workers": 200,
    "two or three": (2, 3),
    "between two hundred and three hundred": (200, 300),
    "nine hundred ninety-nine thousand": 999_000,
    "6x10^4": None,
    "- 5": None,
    "a twenty-first": None,
    "1-800-555": None,
    "negative one": -1,
    "three dozens": 36,
    "nought point zero eight": 0.08,
    "two hundred point five": 200.5,
    "a hundred trillionths": None,
    "two and a thirtieth": None,
    "three first prizes": 3,
    "dozens": None,
    "two thousand eight hundred five billion": 2805 * 10**9,
    "hundreds": None,
    "several thousand": None,
    "tens of millions": None,
    "a third cargo": None,
    "the third": None,
    "B747": None,
    "3rd": None,
    "1,5": None,
    "1986/87": None,
    "9" * 30: None,
    "half of 300": None,
    "a few hundred": None,
    "a quarter": 0.25,
    "three Boeing 747s": 3,
}
QUANTITIES = {
    "29.9 mln tonnes": (29_900_000, "tonne"),
    "30,000 TONNES WHEAT": (30_000, "tonne"),
    "up to 20,000 metric tons": (20_000, "tonne"),
    "a 25,000-tonne cargo": (25_000, "tonne"),
    "20-25,000 tonnes": ((20_000, 25_000), "tonne"),
    "[1m] is enough": None,
    "5m shares": (5_000_000, None),
    "two kilo watt hours": (2, "kilowatt_hour"),
    "two kilos of rice": (2, "kilogram"),
    "5,000 mt": (5000, "tonne"),
    "12,000 long tons": (12_000, "long_ton"),
    "a tonne": (1, "tonne"),
    "1.2m bushels": (1_200_000, "bushel"),
    "5 m": (5, "meter"),
    "200lbs": (200, "pound"),
    "50,000 barrels a day": (50_000, "barrel/day"),
    "300,000 bpd": (300_000, "barrel/day"),
    "500 MW": (500, "megawatt"),
    "3 gigawatt-hours": (3, "gigawatt_hour"),
    "2 GB": (2, "gigabyte"),
    "90 sq km": (90, "square kilometer"),
    "40 m²": (40, "square meter"),
    "5 kg": (5, "kilogram"),
    "half a mile": (0.5, "mile"),
    "two kilometres": (2, "kilometer"),
    "12 units": (12, None),
    "between 20,000 and 30,000 tonnes": ((20_000, 30_000), "tonne"),
    "20 to 30 mln tonnes": ((20_000_000, 30_000_000), "tonne"),
    "500,000 to 1 mln tonnes": ((500_000, 1_000_000), "tonne"),
    "30,000 tonnes of No. 2 wheat": (30_000, "tonne"),
    "5 mln tonnes of 1986 crop": (5e6, "tonne"),
    "40,000 tonnes (1.5 mln bushels)": (40_000, "tonne"),
    "30,000 tonnes of 14 pct protein wheat": (30_000, "tonne"),
    "[29.9] mln tonnes of wheat": (29_900_000, "tonne"),
    "[between 20,000] and 30,000 tonnes": ((20_000, 30_000), "tonne"),
    "[5,000 tonnes] a year ago": (5000, "tonne"),
    "[5,000 tonnes] to 8,000 tonnes": (5000, "tonne"),
    "30,000 tonnes and 12,000 tonnes": None,
    "two cargoes of 30,000 tonnes": None,
    "100m": None,
    "5 ft 2 in": None,
    "5 mln dlrs": None,
    "8 pct": None,
    "a large amount": None,
}
MONEY = {
    "1.5 billion dlrs": (1_500_000_000, "USD"),
    "for $40 million": (40_000_000, "USD"),
    "50 mln stg": (50_000_000, "GBP"),
    "£2.5bn": (2_500_000_000, "GBP"),
    "€3m": (3_000_000, "EUR"),
    "105/107 dlrs": None,
    "75 USD million": None,
    "100 ₡": None,
    "MXN$15": (15, "MXN"),
    "Euro 500": (500, "EUR"),
    "MAUD 60": None,
    "15 USD 50 each": None,
    "one fifty five dollars": None,
    "45 cts": (0.45, "USD"),
    "45 cts a share": (0.45, "USD/share"),
    "210p": (2.1, "GBP"),
    "$120 per tonne": (120, "USD/tonne"),
    "6.5 cents a lb": (0.065, "USD/pound"),
    "[25 dlrs] a share": (25, "USD/share"),
    "$25-a-share": (25, "USD/share"),
    "25 dlrs per common share": (25, "USD/share"),
    "12-1/2 dlrs each": (12.5, "USD/each"),
    "100 mln Canadian dlrs": (100_000_000, "CAD"),
    "two billion U.S. dlrs": (2e9, "USD"),
    "C$5 million": (5_000_000, "CAD"),
    "A$5": (5, "AUD"),
    "a $5 fee": (5, "USD"),
    "US$1": (1, "USD"),
    "USD 20": (20, "USD"),
    "20 CHF": (20, "CHF"),
    "$5 million CAD": (5_000_000, "CAD"),
    "300 mln marks": (300_000_000, "DEM"),
    "5 billion yen": (5e9, "JPY"),
    "9 pounds": (9, "GBP"),
    "80 mln Swiss francs": (8e7, "CHF"),
    "80 mln francs": (8e7, "franc"),
    "Z$5": (5, "other dollar"),
    "1.2 trillion won": (1.2e12, "KRW"),
    "70 baht": (70, "THB"),
    "3 Kuwaiti dinars": (3, "KWD"),
    "Rs 500 crore": (5e9, "rupee"),
    "9 billion lire": (9e9, "lira"),
    "20 euro cents": (0.2, "EUR"),
    "three dollars and fifty cents": (3.5, "USD"),
    "-$5": (-5, "USD"),
    "2 bitcoins": (2, "bitcoin"),
    "$5-10 million": ((5e6, 1e7), "USD"),
    "$5 million to $6 million": ((5e6, 6e6), "USD"),
    "10 to 15 cts": ((0.1, 0.15), "USD"),
    "for 1.5 billion": (1.5e9, None),
    "$40 million, or $25 a share": (40_000_000, "USD"),
    "50 mln stg (80 mln dlrs)": (5e7, "GBP"),
    "a 10-year 500 mln dlr loan": (500_000_000, "USD"),
    "$[40 million] in cash": (4e7, "USD"),
    "$5 million in cash and $3 million in stock": None,
    "an undisclosed sum": None,
    "a six-figure sum": None,
    "a multi-million dollar deal": None,
    "2 mln shares": None,
    "5 mln zorkmids": None,
    "hundreds of millions of dollars": None,
    "a dollar loan": None,
    "5 real estate firms": None,
    "in 1986": None,
}
PERCENTAGES = {
    "7-1/2 pct": (7.5, "%"),
    "to 8%": (8, "%"),
    "a 51 per cent stake": (51, "%"),
    "half": (50, "%"),
    "[to 8] from 9 pct": (8, "%"),
    "[from 8 pct] to 9 pct": (8, "%"),
    "7-[1/2 pct]": (7.5, "%"),
    "25 basis points": (0.25, "percentage_point"),
    "half a point": (0.5, "percentage_point"),
    "a quarter percentage point": (0.25, "percentage_point"),
    "1/4 point": (0.25, "percentage_point"),
    "25 to 50 basis points": ((0.25, 0.5), "percentage_point"),
    "5.25%-5.5%": ((5.25, 5.5), "%"),
    "6-1/4 to 6-1/2 pct": ((6.25, 6.5), "%"),
    "6-7/16 pct": (6.4375, "%"),
    "-0.1%": (-0.1, "%"),
    "to 8 pct from 9 pct": None,
    "from 9 to 8 pct": None,
    "1/2": None,
    "$5": None,
}
GERMAN = {
    ("1,5 Mrd. Euro", "money"): (1.5e9, "EUR"),
    ("2.300 Tonnen", "quantity"): (2300, "tonne"),
    ("für 40 Millionen US-Dollar", "money"): (4e7, "USD"),
    ("eine Billion", "number"): (1e12, None),
    ("anderthalb Millionen Franken", "money"): (1.5e6, "CHF"),
    ("3 Euro 50", "money"): (3.5, "EUR"),
    ("eine halbe Million", "number"): (500_000, None),
    ("dreieinhalb Prozent", "percent"): (3.5, "%"),
    ("zweihundertfünf", "number"): (205, None),
    ("zwei Drittel", "percent"): (200 / 3, "%"),
    ("90 Quadratkilometern", "quantity"): (90, "square kilometer"),
    ("50 Cent", "money"): (0.5, "EUR"),
    ("5 Megawattstunden", "quantity"): (5, "megawatt_hour"),
    ("einen Euro", "money"): (1, "EUR"),
    ("80 schwedischen Kronen", "money"): (80, "SEK"),
    ("1'250.50 CHF", "money"): (1250.5, "CHF"),
    ("20 bis 30 Mio. Euro", "money"): ((2e7, 3e7), "EUR"),
    ("5,- Euro", "money"): (5, "EUR"),
    ("12 Euro je Aktie", "money"): (12, "EUR/aktie"),
    ("mehrere hundert Tonnen", "quantity"): None,
    ("eine Firma", "number"): None,
    ("zwei Prozentpunkte", "percent"): (2, "percentage_point"),
    ("hunderttausend Tonnen", "quantity"): (100_000, "tonne"),
    ("tausend Euro", "money"): (1000, "EUR"),
}


def test_numbers():
    found = {text: read(text, "number") for text in NUMBERS}
    assert found == {text: value and (value, None) for text, value in NUMBERS.items()}


@pytest.mark.parametrize(
    ("kind", "rows"), [("quantity", QUANTITIES), ("money", MONEY), ("percent", PERCENTAGES)]
)
def test_amounts_with_units(kind, rows):
    assert {text: read(text, kind) for text in rows} == rows


def test_german():
    assert {row: read(*row, "de") for row in GERMAN} == GERMAN


def test_another_language_reads_digits_and_signs_but_guesses_at_no_word():
    assert read("1 200,5 €", "money", "fr") == (1200.5, "EUR")
    assert read("5 millions d'euros", "money", "fr") is None
    assert read("5 mille", "number", "fr") is None


@pytest.mark.parametrize(
    ("word", "record", "meant"),
    [
        ("franc", "It paid 5 mln Swiss francs, and 2 mln francs more.", "CHF"),
        ("franc", "Swiss francs and French francs", "franc"),
        ("dollar", "5 mln Canadian dlrs, and 2 mln dlrs more", "dollar"),
        ("dollar", "A $5 fee, in U.S. dollars or in euros", "USD"),
        ("cent", "It earned 5 million euros, or 20 cents a share.", "EUR"),
        ("yen", "5 yuan, or ¥5", "yen"),
    ],
)
def test_a_record_says_which_currency_a_shared_word_means(word, record, meant):
    currencies = currencies_of(words_of("en"))
    assert currencies.meant(word, currencies.named_in(record)) == meant


def test_pint_knows_every_listed_unit():
    registry = pint.UnitRegistry()
    units = {unit for language in LANGUAGES for _, unit in words_of(language).entries("units")}
    assert [unit for unit in units if registry.Quantity(1, unit).magnitude != 1] == []
    assert registry.Quantity(2, "tonne").to("kilogram").magnitude == 2000


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.decimals(0, 10**9, places=2), st.sampled_from(LANGUAGES))
def test_a_number_reads_back_as_its_language_writes_it(number, language):
    written = format_decimal(number, locale=language)
    assert read(f"{written} EUR", "money", language) == (float(number), "EUR")


PIECES = (
    "0 5 1/2 1/0 ½ ² ٣ 1,5 . , - / $ € % ( a and to of per between half m mln point dlrs cts km"
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(st.sampled_from([*PIECES.split(), " ", " ", " "]), max_size=9).map("".join)
    | st.lists(st.sampled_from(PIECES.split()), max_size=7).map(" ".join),
    st.sampled_from(AMOUNT_TYPES),
    st.sampled_from(LANGUAGES),
)
def test_any_words_give_a_number_an_ascending_range_or_nothing(text, kind, language):
    amount = AmountReader(text, words_of(language), kind).amount()
    assert amount is None or amount.high is None or amount.number.value < amount.high
