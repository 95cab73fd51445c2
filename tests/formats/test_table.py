"""The table of events, written and read. The sentences and labels are model-written."""

import csv
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from spacy_semisrl import (
    FrameAnnotation,
    Record,
    SemisrlError,
    convert,
    label,
    read,
    table,
    train,
    write,
)

from random_records import damaged, random_records
from support import ROOT, marked, records

WIRE = ROOT / "tests/events/wire.txt"
CLEAN = '''sentence,frame,target,Buyer,Goods,status
Norvale bought Bolt.,Purchase,bought,Norvale,Bolt,actual
"""We may take it over,"" he said.",Purchase,take over,We,it,possible
She bought the story.,-,bought,,,
'''
MARKED = [
    "[Norvale](Buyer) [bought](@Purchase) [Bolt](Goods).",
    '"[We](Buyer) may [take](@Purchase) [it](Goods) [over](@Purchase)," he said.',
    "She [bought](@-) the story.",
]


@pytest.fixture
def saved(tmp_path):
    def save(text, name="seeds.csv"):
        (tmp_path / name).write_text(text, "utf-8", newline="")
        return tmp_path / name

    return save


def lines_of(source):
    return [line for record in read(source) for line in marked(record)]


def delimited(delimiter, before="", after=""):
    rows = csv.reader(CLEAN.splitlines())
    return "".join(before + delimiter.join(row) + after + "\n" for row in rows)


def test_a_row_for_each_frame_and_a_column_for_each_role(deals):
    events = pandas.DataFrame(table(label(deals, WIRE)))
    assert list(events.columns[:6]) == ["id", "frame", "status", "cue", "target", "Buyer"]
    assert list(events.status) == ["actual", "possible", "negated", "negated", "possible"]
    row, text = events.iloc[1], WIRE.read_text()
    assert (row.id, row.cue, row.Buyer, row.Buyer_referent) == (
        str(WIRE),
        "agreed",
        "it",
        "Norvale Corp",
    )
    assert row.Acquired == "the frozen foods unit of Brightwell Inc"
    assert row.sentence == " ".join(text[row.sentence_start : row.sentence_end].split())
    assert text[row.target_start : row.target_end] == "acquire"
    assert text[slice(*row.Price_offsets[0])] == row.Price == "for 40 mln dlrs"
    assert 0 < row.frame_score <= 1 and 0 < row.Price_score <= 1
    assert events.sentence[0] == "NORVALE <NVL> BUYS BRIGHTWELL UNIT"


def test_docs_and_no_frames_at_all(deals, tmp_path):
    rows = table(deals.pipe(["It rained.", "The bank sold its mills."]))
    assert [(row["id"], row["frame"], row["Seller"]) for row in rows] == [(2, "Sale", "The bank")]
    assert table([Record("It rained.")], tmp_path / "a.csv") == []
    assert pandas.read_csv(tmp_path / "a.csv").empty


@pytest.mark.parametrize(("name", "delimiter"), [("a.csv", ","), ("a.tsv", "\t")])
def test_formulas_stay_text_and_names_do_not_clash(tmp_path, name, delimiter):
    (record,) = records("[=SUM(A1)](target) [hit](@=Hit) [-5](agent) [twice](Time) [today](Time)")
    record.keys = {"id": "@me", "frame": "+1", "date": "1987-02-26"}
    (row,) = table([record], tmp_path / name)
    assert (row["role:target"], row["target"], row["Time"]) == ("=SUM(A1)", "hit", "twice | today")
    with (tmp_path / name).open(newline="") as file:
        (cells,) = csv.DictReader(file, delimiter=delimiter)
    shown = [cells[key] for key in ("id", "frame", "role:target", "agent", "key:frame", "date")]
    assert shown == ["'@me", "'=Hit", "'=SUM(A1)", "'-5", "'+1", "1987-02-26"]
    (found,) = read(tmp_path / name)
    assert marked(found) == marked(record) and found.keys | found.frames[0].keys == record.keys


def test_csv_alone_still_means_a_row_for_each_role(tmp_path):
    write(records(MARKED[0]), tmp_path / "a.csv")
    assert list(pandas.read_csv(tmp_path / "a.csv").role) == ["Buyer", "Goods"]
    with pytest.raises(SemisrlError, match="is only written; use --to table"):
        read(tmp_path / "a.csv")


@given(data=st.data())
@settings(max_examples=100)
def test_what_is_written_reads_back_though_words_repeat(data):
    words = data.draw(
        st.lists(st.sampled_from(["it", "Zoë", "a,b", '"x"', "=1", "b;c"]), min_size=3)
    )
    names = data.draw(st.permutations(["@Go", "A", "b_c", *[None] * (len(words) - 3)]))
    line = " ".join(f"[{w}]({name})" if name else w for w, name in zip(words, names, strict=True))
    with TemporaryDirectory() as folder:
        write(records(line), path := Path(folder, "a.csv"), format="table")
        assert lines_of(path) == [line]


@given(record=random_records())
@example(record=Record("Ann [1] hit", [FrameAnnotation("Buy", [(4, 7)], [])]))
@settings(max_examples=100)
def test_what_is_written_reads_back_though_a_span_looks_like_markup(record):
    with TemporaryDirectory() as folder:
        write([record], path := Path(folder, "a.csv"), format="table")
        found = [frame for record in read(path) for frame in record.frames]
    assert [len(f.roles or ()) for f in found] == [len(f.roles or ()) for f in record.frames]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", CLEAN),
        ("a.csv", "\ufeff" + CLEAN.replace("\n", "\r\n")),
        ("a.csv", "Our seeds\n,,,,,\n" + CLEAN.replace("\n", ",,\n,,,,,\n\n")),
        ("a.csv", "sep=;\n" + delimited(";")),
        ("a.csv", CLEAN.replace(",,,\n", ",N/A,-\n")),
        ("a.csv", CLEAN.upper().partition("\n")[0] + "\n" + CLEAN.partition("\n")[2]),
        ("a.csv", CLEAN.replace("sentence,frame,target,Buyer", "Text, Frame ,Target word,buyer")),
        ("a.tsv", "Our seeds\n" + delimited("\t")),
        ("a.txt", delimited("\t")),
        ("a.md", delimited(" | ", "| ", " |").replace("|\n", "|\n|---|:--|\n", 1)),
    ],
)
def test_a_table_as_it_is_saved_or_typed(saved, caplog, name, text):
    path = saved(text, name)
    assert lines_of(path) == MARKED and not caplog.text
    assert [record.frames[0].status for record in read(path)] == ["actual", "possible", None]
    assert name == "a.md" or lines_of(path.parent) == MARKED


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("Acme Labs bought Acme.;bought;Acme Labs;Acme", "[Acme Labs](A) [bought](@F) [Acme](B)."),
        ("The party sold art.;SOLD;the  party;art", "[The party](A) [sold](@F) [art](B)."),
        ("It hit it, then it.;hit;it#1;it#3", "[It](A) [hit](@F) it, then [it](B)."),
        (
            "Al\u2019s dog saw Bo or Cy;saw;Al's;Bo | Cy",
            "[Al\u2019s](A) dog [saw](@F) [Bo](B) or [Cy](B)",
        ),
        ("A man came who knew;came;A man … who knew;", "[A man](A) [came](@F) [who knew](+A)"),
        ("他买了书;买;他;书", "[他](A)[买](@F)了[书](B)"),
    ],
)
def test_where_words_are_found(saved, caplog, row, expected):
    assert lines_of(saved(f"frame;sentence;target;A;B\nF;{row}")) == [expected]
    assert not caplog.text


def test_rows_of_one_sentence_are_one_record_and_other_columns_are_keys(saved, caplog):
    rows = "Al ran and sang.,Run,ran,Al,good,1 May\n,Sing,sang,Al,,2 May\nIt rained.\n"
    first, second = read(saved("sentence,frame,target,Agent,Notes,Date\n" + rows))
    assert [frame.keys for frame in first.frames] == [
        {"notes": "good", "date": "1 May"},
        {"date": "2 May"},
    ]
    assert second.frames == [] and "seeds.csv:2: Date" in caplog.text


@pytest.mark.parametrize("cell", ["3/5/2024", "05-Mar", "2024-03-05 00:00:00", "45356", "1.2E+10"])
def test_a_date_that_a_spreadsheet_has_rewritten_is_named_as_the_cause(saved, caplog, cell):
    header, row = "sentence,frame,target,Time\n", "Al ran on March 5.,Run,ran,{}\n"
    with pytest.raises(SemisrlError, match=r"seeds\.csv:2: .* a spreadsheet may have rewritten"):
        read(saved(header + row.format(cell)))
    read(saved(header + row.format(cell) * 2))
    assert f"such as '{cell}'; a spreadsheet may have rewritten" in caplog.text
    with pytest.raises(SemisrlError, match=r"like key:Time\)\n"):
        read(saved(header + row.format("5 men")))


def test_the_parse_decides_between_two_occurrences_or_the_guess_is_reported(saved, base, caplog):
    text = "Acme, which rivals of Acme fear, bought Bolt, and Corvane bought Dyne."
    path = saved(f"sentence;frame;target;Buyer;Goods\n{text};Buy;bought;Acme;Bolt")
    convert(path, path.with_suffix(".roles"), base=base)
    assert lines_of(path.with_suffix(".roles"))[0].startswith(
        "[Acme](Buyer), which rivals of Acme fear, [bought](@Buy) [Bolt](Goods), and"
    )
    assert "more than once" not in caplog.text
    read(path)
    assert "seeds.csv:2: 'Acme' is taken in" in caplog.text


def test_it_trains_a_pipeline(saved, caplog):
    rows = "Acme said that Acme bought Bolt.,Purchase,bought,Acme,Bolt,\n"
    rows += "The fund took over the mill.,Purchase,took over,The fund,the mill,\n"
    nlp = train(saved(CLEAN + rows))
    assert "more than once" not in caplog.text
    (row,) = table([nlp("The bank took the brewery over.")])
    assert (row["target"], row["Buyer"], row["Goods"]) == ("took … over", "The bank", "the brewery")


def test_every_faulty_row_is_named(saved):
    rows = [
        "Al bought it.,Purchase,buys,Al,it,",
        "Al bought it.,Purchase,bought,Bo,it,",
        "Al bought it.,Purchase,bought,Al,it,maybe",
        "So, Al, it seems, bought it.,Purchase,bought,Al,it,actual",
        "Al bought it.,Purchase,,Al,it,",
    ]
    with pytest.raises(SemisrlError) as raised:
        read(saved(CLEAN + "\n".join(rows)))
    *faults, hint = str(raised.value).splitlines()
    assert hint.startswith("--skip-invalid")
    assert [line.partition("seeds.csv:")[2][:36] for line in faults] == [
        "5: the target 'buys' is not in the s",
        "6: the Buyer 'Bo' is not in the sent",
        "7: the status is 'maybe', but must b",
        "8: the row has 9 cells and the heade",
        "9: the row has no target",
    ]


def test_an_open_quotation_mark_and_too_many_occurrences_are_errors(saved):
    with pytest.raises(SemisrlError, match=r"seeds.csv:2: .*quotation mark"):
        read(saved(CLEAN.replace("Norvale bought", '"Norvale bought')))
    with pytest.raises(SemisrlError, match=r"seeds.csv:2: 'go' occurs more than 200 times"):
        read(saved("sentence,frame,target\n" + "go " * 999 + ",Go,go"))


@given(content=damaged(CLEAN.encode()))
@settings(max_examples=200)
def test_damage_ends_in_our_own_error_with_its_place(content):
    with TemporaryDirectory() as folder:
        (path := Path(folder, "a.csv")).write_bytes(content)
        try:
            table(path)
        except SemisrlError as error:
            assert str(error).startswith(f"{path}:")


@pytest.mark.parametrize(
    "frame",
    [
        {"target": "took over", "roles": {"Buyer": "Al", "Goods": ["it"], "Price": None}},
        {
            "target": ["took", "over"],
            "roles": [{"role": "Buyer", "text": "Al"}, {"role": "Goods", "spans": ["it"]}],
        },
        {
            "target": [[3, 7], [11, 15]],
            "roles": [{"role": "Buyer", "spans": [[0, 2]]}, {"role": "Goods", "spans": "it"}],
        },
    ],
)
def test_json_takes_strings_for_offsets(frame):
    record = {"text": "Al took it over.", "frames": [{"frame": "Buy"} | frame]}
    assert lines_of([record]) == ["[Al](Buyer) [took](@Buy) [it](Goods) [over](@Buy)."]
    with pytest.raises(SemisrlError, match="record 1: the Goods 'it' is not in the text"):
        read([record | {"text": "Al took us over."}])
