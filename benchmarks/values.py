"""How often values are right, on the specs of microsoft/Recognizers-Text.

    python benchmarks/values.py SPECS [dev|test] [--errors]

SPECS is that repository's folder Specs. A hash of each input puts it into the dev or the test half.
Each input is parsed, and the span and the type of each expression are given, as a role's filler and
its definition give them. If the suite has a past and a future reading of a date, either is right.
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

import spacy
from babel.numbers import get_currency_name
from spacy.language import Language

from spacy_semisrl import Frame, Role
from spacy_semisrl.data.definitions import ROLE_TYPES, FrameDefinition, OwnDefinitions
from spacy_semisrl.events.role_values import ValueReader
from spacy_semisrl.syntax.scheme import choose_scheme
from spacy_semisrl.syntax.tree import DependencyTree, labels_in
from spacy_semisrl.values.periods import Period, day_of, month_of, week_of, year_of

LANGUAGES = {"English": "en_core_web_md", "German": "de_core_news_sm"}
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

TYPED = FrameDefinition("Any", "", {}, [], role_types={kind: kind for kind in ROLE_TYPES})
READER = ValueReader(OwnDefinitions([TYPED]))


def is_same_amount(role: Role, gold: dict) -> bool:
    number, unit = float(gold["value"].rstrip("%").replace(",", ".")), role.unit or ""
    name = (gold.get("unit") or "").lower()
    name = UNITS.get(name, name)
    if role.name == "money":  # The suite's expression ends before "a share".
        unit = unit.partition("/")[0]
    if role.name == "money" and name in HUNDREDTHS:
        number, is_unit = number / 100, unit in HUNDREDTHS[name]
    elif role.name == "money" and gold.get("isoCurrency"):
        is_unit = unit == gold["isoCurrency"]
    elif role.name == "money":
        # The suite leaves "Dollar" and "Pound" without a country.
        ours = get_currency_name(unit, locale="en").lower()
        is_unit = name in (unit.lower(), ours, ours.rpartition(" ")[2])
    else:
        ours = unit.lower().replace("_", " ").replace("/", " per ")
        is_unit = role.name != "quantity" or name == ours
    return is_unit and isinstance(role.value, int | float) and math.isclose(role.value, number)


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


def is_same_date(text: str, value: str, gold: dict) -> bool:
    if value in (gold["timex"], gold.get("value")):
        return True
    periods = list(map(period_of, value.split("/")))
    start, after = str(periods[0].start), str(periods[-1].end + timedelta(days=1))
    if "Mod" in gold:  # For "since May" and "late May", ours is May.
        return all(start <= gold[end] <= after for end in ("start", "end") if end in gold) and (
            "start" in gold or "end" in gold
        )
    # The suite ends "May" on 1 June, but "March to May" on 1 May, and "Q1 to Q2" on 1 April.
    ends = [after, str(periods[-1].start)]
    if re.search(r"q\d.+q\d", text, re.IGNORECASE):
        ends.append(str(periods[-1].start.replace(month=periods[-1].start.month - 2)))
    return gold.get("start") == start and gold.get("end") in ends


def is_scored(result: dict, kind: str) -> bool:
    """Leave out times of day, durations, and units with no number."""
    if kind == "date":
        return result.get("TypeName", "").endswith((".date", ".daterange"))
    return (result.get("Resolution") or {}).get("value") not in (None, "null")


def answers(nlp: Language, path: Path, kind: str, part: str) -> Iterator[tuple[str, Role, dict]]:
    """Yield the words of each expression, the role that they became, and the suite's answer."""
    cases = [
        case
        for case in json.loads(path.read_text("utf-8-sig"))
        if ("dev", "test")[zlib.crc32(case["Input"].encode()) % 2] == part
        and any(is_scored(result, kind) for result in case["Results"])
    ]
    for case, doc in zip(cases, nlp.pipe(case["Input"] for case in cases), strict=True):
        doc.user_data["date"] = (case.get("Context") or {}).get("ReferenceDateTime")
        tree = DependencyTree(doc, choose_scheme("auto", labels_in(doc), doc.lang_))
        for result in (result for result in case["Results"] if is_scored(result, kind)):
            # The suite gives the words in lower case, and not always their offsets.
            found = re.finditer(re.escape(result["Text"]), doc.text, re.IGNORECASE)
            match = min(found, key=lambda m: abs(m.start() - result.get("Start", 0)), default=None)
            role = Role(kind, ())
            if span := match and doc.char_span(*match.span(), alignment_mode="expand"):
                (frame,) = READER.with_values(tree, [Frame("Any", (span,), (Role(kind, (span,)),))])
                (role,) = frame.roles
            yield result["Text"], role, result.get("Resolution") or {}


def is_right(text: str, role: Role, gold: dict) -> bool:
    if role.name != "date":
        return is_same_amount(role, gold)
    return any(is_same_date(text, str(role.value), reading) for reading in gold.get("values", []))


def show(name: str, counts: Counter[str]) -> None:
    cases, given, right = counts["cases"], counts["given"], counts["right"]
    print(f"{name:22}{cases:6}{given:7}{right:7}{right / max(given, 1):9.1%}{given / cases:10.1%}")


def main() -> None:
    specs, part = Path(sys.argv[1]), "dev" if "dev" in sys.argv[2:] else "test"
    print(f"{part:22} cases  given  right    right  coverage")
    total: Counter[str] = Counter()
    for language, pipeline in LANGUAGES.items():
        nlp = spacy.load(pipeline)
        for folder, model, kind in MODELS:
            path = specs / folder / language / f"{model}Model.json"
            counts: Counter[str] = Counter()
            for text, role, gold in answers(nlp, path, kind, part):
                is_given = role.value is not None
                is_wrong = is_given and not is_right(text, role, gold)
                counts.update(
                    {"cases": 1, "given": +is_given, "right": +(is_given and not is_wrong)}
                )
                if "--errors" in sys.argv and is_wrong:
                    print(f"  {text!r}: {role.value} {role.unit or ''}, not {gold}")
            show(f"{language} {model}", counts)
            total += counts
    show("all", total)


if __name__ == "__main__":
    main()
