"""How often values are right, on the specs of microsoft/Recognizers-Text.

    python benchmarks/values.py SPECS [dev|test] [--errors]

SPECS is that repository's folder Specs. A hash of each input puts it into the dev or the test half.
The words of each expression and its type are given, as a role's filler and definition give them.
So is the direction of a date, which stands for the tense: where the suite has a past and a future
reading, each is a case.
"""

import json
import math
import re
import sys
import zlib
from collections import Counter
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

from babel.numbers import get_currency_name

from spacy_semisrl.values.amounts import AmountReader
from spacy_semisrl.values.currencies import currencies_of
from spacy_semisrl.values.dates import FUTURE, PAST, read_date
from spacy_semisrl.values.periods import Period, day_of, month_of, week_of, year_of
from spacy_semisrl.values.words import Words, words_of

LANGUAGES = {"English": "en", "German": "de"}
# The folder and the name of each model's file, with the type that stands for it
MODELS = (
    ("Number", "Number", "number"),
    ("Number", "Percent", "percent"),
    ("NumberWithUnit", "Currency", "money"),
    ("NumberWithUnit", "Dimension", "quantity"),
    ("NumberWithUnit", "Temperature", "quantity"),
    ("DateTime", "DateTime", "date"),
)
# Our names for those of the suite's units that are spelt otherwise
UNITS = {"metric ton": "tonne", "c": "degree celsius", "f": "degree fahrenheit", "k": "kelvin"}
UNITS |= {"united states dollar": "us dollar"}
HUNDREDTHS = {"cent": ("USD", "EUR"), "pence": ("GBP",), "penny": ("GBP",)}

# The words, the answer, the suite's answer, and whether they agree
Outcome = tuple[str, object, object, bool]


def amounts(text: str, gold: dict, kind: str, words: Words) -> Iterator[Outcome]:
    if gold.get("value") in (None, "null"):
        return  # The suite also marks a unit with no number.
    number = float(gold["value"].rstrip("%").replace(",", "."))
    amount = AmountReader(text, words, kind).amount()
    if amount is None:
        yield text, None, gold, False
        return
    unit = amount.unit or ""
    if kind == "money" and unit.islower():
        unit = currencies_of(words).meant(unit, set())
    unit += f"/{amount.per}" if amount.per else ""
    name = (gold.get("unit") or "").lower()
    name = UNITS.get(name, name)
    if kind == "money" and name in HUNDREDTHS:
        number, is_unit = number / 100, unit in HUNDREDTHS[name]
    elif kind == "money" and gold.get("isoCurrency"):
        is_unit = unit == gold["isoCurrency"]
    elif kind == "money":
        # The suite leaves "Dollar" and "Pound" without a country.
        ours = get_currency_name(unit, locale="en").lower()
        is_unit = name in (unit.lower(), ours, ours.rpartition(" ")[2])
    else:
        is_unit = kind != "quantity" or name == unit.lower().replace("_", " ").replace("/", " per ")
    is_number = not isinstance(amount.value, tuple) and math.isclose(amount.value, number)
    yield text, (amount.value, unit), gold, is_unit and is_number


def period_of(text: str) -> Period:
    if "W" in text:
        return week_of(date.fromisoformat(f"{text}-1"))
    if len(text) == 4:
        return year_of(int(text))
    return (
        day_of(date.fromisoformat(text))
        if len(text) == 10
        else month_of(date.fromisoformat(f"{text}-01"))
    )


def is_same_date(value: str, gold: dict) -> bool:
    if value in (gold["timex"], gold.get("value")):
        return True
    periods = list(map(period_of, value.split("/")))
    start, after = str(periods[0].start), str(periods[-1].end + timedelta(days=1))
    if "Mod" in gold:  # For "since May" and "late May", ours is May.
        return all(start <= gold[end] <= after for end in ("start", "end") if end in gold) and (
            "start" in gold or "end" in gold
        )
    # The suite ends "May" on 1 June, but "March to May" on 1 May.
    return gold.get("start") == start and gold.get("end") in (after, str(periods[-1].start))


def dates(text: str, readings: list[dict], today: date, words: Words) -> Iterator[Outcome]:
    for number, gold in enumerate(readings):
        day = gold.get("value") or gold.get("start") or gold.get("end") or ""
        is_future = number > 0 if len(readings) == 2 else day > str(today)
        value = read_date(text, words, today, FUTURE if is_future else PAST)
        yield f"{text} ({today})", value, gold, value is not None and is_same_date(value, gold)


def outcomes(path: Path, kind: str, words: Words, part: str) -> Iterator[Outcome]:
    for case in json.loads(path.read_text("utf-8-sig")):
        if ("dev", "test")[zlib.crc32(case["Input"].encode()) % 2] != part:
            continue
        for result in case["Results"]:
            # The suite gives the words in lower case.
            found = re.search(re.escape(result["Text"]), case["Input"], re.IGNORECASE)
            text, gold = found[0] if found else result["Text"], result.get("Resolution") or {}
            if kind != "date":
                yield from amounts(text, gold, kind, words)
            elif result.get("TypeName", "").endswith((".date", ".daterange")):
                today = date.fromisoformat(case["Context"]["ReferenceDateTime"][:10])
                yield from dates(text, gold.get("values", []), today, words)


def show(name: str, counts: Counter[str]) -> None:
    cases, given, right = counts["cases"], counts["given"], counts["right"]
    print(f"{name:22}{cases:6}{given:7}{right:7}{right / max(given, 1):9.1%}{given / cases:10.1%}")


def main() -> None:
    specs, part = Path(sys.argv[1]), "dev" if "dev" in sys.argv[2:] else "test"
    print(f"{part:22} cases  given  right    right  coverage")
    total: Counter[str] = Counter()
    for language, code in LANGUAGES.items():
        for folder, model, kind in MODELS:
            path = specs / folder / language / f"{model}Model.json"
            counts: Counter[str] = Counter()
            for text, value, gold, is_right in outcomes(path, kind, words_of(code), part):
                counts.update(cases=1, given=value is not None, right=is_right)
                if "--errors" in sys.argv and not is_right:
                    print(f"  {text!r}: {value}" + (f", not {gold}" if value else ""))
            show(f"{language} {model}", counts)
            total += counts
    show("all", total)


if __name__ == "__main__":
    main()
