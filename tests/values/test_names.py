"""One form for a name across the records of a table, and the table's columns of values."""

import csv

import pytest

import spacy_semisrl as srl
from spacy_semisrl.values.names import name_key


def record(*fillers, **keys):
    """A record with one frame. A filler is a role, its words, its value and perhaps its unit."""
    text, roles = "bought", []
    for role, words, value, *unit in fillers:
        span = (len(text) + 1, len(text) + 1 + len(words))
        roles.append(srl.RoleAnnotation(role, [span], value=value, unit=next(iter(unit), None)))
        text += f" {words}"
    return srl.Record(text, [srl.FrameAnnotation("Trade", [(0, 6)], roles)], keys=keys)


def forms(*names, **options):
    """The table's forms of some names, each of which may be a pair of words and a value."""
    pairs = (name if isinstance(name, tuple) else (name, name) for name in names)
    rows = srl.table([record(("Buyer", *pair)) for pair in pairs], **options)
    return [row["Buyer_value"] for row in rows]


@pytest.mark.parametrize(
    "spellings",
    [
        ["Norvale", "NORVALE CORP", "Norvale, Inc.", "Norvale's", "the Norvale Company"],
        ["Marks & Spencer", "Marks and Spencer Plc"],
        ["Nestlé S.A.", "Nestle"],
        ["Müller GmbH & Co. KG", "Mueller"],
        ["Deutsche Bank AG", "Deutschen Bank"],
        ["J.P. Morgan", "JPMorgan"],
        ["Acme Intl", "Acme International"],
    ],
)
def test_spellings_share_a_key(spellings):
    assert len(set(map(name_key, spellings))) == 1


def test_different_names_do_not():
    names = ["Iran", "Iraq", "Niger", "Nigeria", "Tesco", "Tesco UK", "Bank of SA", "Bank", "Co"]
    assert len(set(map(name_key, names))) == len(names)


def test_a_table_takes_the_commonest_spelling_that_is_not_in_capitals():
    names = [
        "BANKAMERICA",
        "BANKAMERICA",
        "BANKAMERICA",
        "Bankamerica",
        "BankAmerica",
        "BankAmerica",
    ]
    assert set(forms(*names)) == set(forms(*reversed(names))) == {"BankAmerica"}


def test_an_acronym_gives_way_to_the_only_name_with_its_letters():
    fund, credit = "International Monetary Fund", ("Commodity Credit Corp", "Commodity Credit")
    assert forms("IMF", fund, "CCC", credit) == [fund, fund, credit[1], credit[1]]
    assert forms("IMF", fund, "Irish Milk Federation")[0] == "IMF"
    assert forms("GM", "General Mills")[0] == "GM"
    assert forms("GM", "General Mills", ("GM", "General Motors"))[0] == "General Motors"


def test_aliases_come_from_a_dict_a_spreadsheet_or_a_definitions_file(tmp_path):
    (tmp_path / "a.csv").write_text('"Norvale, Inc.",NVL,Old Norvale,\n')
    (tmp_path / "a.toml").write_text('[aliases]\n"Norvale, Inc." = ["NVL", "Old Norvale"]')
    for aliases in {"Norvale, Inc.": ["NVL", "Old Norvale"]}, *tmp_path.iterdir():
        assert set(forms("NVL", "OLD NORVALE", "Norvale", aliases=aliases)) == {"Norvale, Inc."}
    (tmp_path / "a.csv").write_text("Russia,Moscow\nSoviet Union,MOSCOW\n")
    with pytest.raises(srl.SemisrlError, match=r"a\.csv.*both 'Russia' and 'Soviet Union'"):
        forms("Moscow", aliases=tmp_path / "a.csv")


def test_a_column_of_amounts_holds_only_numbers(tmp_path):
    records = [
        record(("Size", "-5 t", -5, "tonne")),
        record(("Size", "2 to 3 t", (2, 3), "tonne")),
        record(("Size", "2 t", 2, "tonne"), ("Size", "3 t", 3, "tonne")),
        record(("Size", "much", None), ("Time", "today", "1987-03-04")),
    ]
    rows = srl.table(records, tmp_path / "t.csv")
    details = ("value", "unit", "min", "max")
    cells = [[row[f"Size_{detail}"] for detail in details] for row in rows]
    assert cells == [[-5, "tonne", -5, -5], [None, "tonne", 2, 3], [None] * 4, [None] * 4]
    assert (rows[3]["Time_value"], "Time_unit" in rows[3]) == ("1987-03-04", False)
    with (tmp_path / "t.csv").open(encoding="utf-8-sig") as file:
        assert [row["Size_min"] for row in csv.DictReader(file)] == ["-5", "2", "", ""]
    read = srl.read(tmp_path / "t.csv")
    assert {role.role for r in read for role in r.frames[0].roles} == {"Size", "Time"}
    assert [r.frames[0].keys for r in read] == [{}] * 4


def test_a_role_or_a_key_keeps_a_heading_that_a_value_would_take(tmp_path):
    fillers = ("Deal", "$5", 5, "USD"), ("Deal_value", "high", None)
    (row,) = srl.table([record(*fillers, Deal_unit="sales")], tmp_path / "t.csv")
    assert [row[f"Deal_{end}"] for end in ("value", "value_", "unit", "unit_")] == [
        "high",
        5,
        "sales",
        "USD",
    ]
    (frame,) = srl.read(tmp_path / "t.csv")[0].frames
    assert ([role.role for role in frame.roles], frame.keys) == (
        ["Deal", "Deal_value"],
        {"Deal_unit": "sales"},
    )
