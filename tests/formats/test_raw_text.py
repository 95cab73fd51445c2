"""The kinds of file that raw text comes in, and what happens if some or all cannot be read."""

import csv
import gzip
import io
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_semisrl import Record, SemisrlError, read
from spacy_semisrl.corpus.raw_text import RawText
from spacy_semisrl.formats.options import ReadOptions

CASES = Path(__file__).with_name("cases")
ARTICLES = [
    Record("Tarvin Mills acquired Oskel Foods.", keys={"id": "1", "date": "2024-05-03"}),
    Record("Quorra Bank sold its shipping unit.", keys={"id": "2", "date": "2024-05-09"}),
]
SEEDS = "sentence,frame,target,Seller\nAnn sold it.,Sale,sold,Ann\n"


def raw(source, **options):
    return list(RawText(source, ReadOptions(**options)).read())


def saved(folder, name, content):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


@pytest.mark.parametrize("name", ["a.md", "a.markdown", "a.html", "A.HTM", "a.md.gz"])
def test_markup_is_handed_on_whole_and_unchanged(tmp_path, name):
    text = "<script>\n" + "a = 1;\n\n" * 10_000 + "</script>\n  Ann **sold** it.\n"
    path = saved(tmp_path, name, gzip.compress(text.encode()) if ".gz" in name else text)
    saved(tmp_path, "README.md", "About this corpus")
    assert raw(tmp_path) == raw(path, lines=True) == read(path) == [Record(text)]


def test_a_readme_does_not_hide_the_files_with_no_suffix(tmp_path):
    saved(tmp_path, "README.md", "About this corpus")
    saved(tmp_path, "0001", "Ann sold it.")
    assert read(tmp_path) == [Record("Ann sold it.")]


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("a.csv", lambda text: text),
        ("a.tsv", lambda text: text.replace(",", "\t")),
        ("a.csv", lambda text: "sep=;\r\n" + text.replace(",", ";").replace("\n", "\r\n")),
        ("a.csv", lambda text: "\ufeffOur news,,\n\n" + text + ",,\n"),
        ("a.csv", lambda text: text.replace("id,date,text", "ID, Date, Text")),
        ("a.csv", lambda text: text.replace("\n", ",,\n")),
        ("a.csv", lambda text: f"```csv\n{text}```\n"),
        ("a.csv", lambda text: text.replace("\n2,", "\nid,date,text\n2,")),
    ],
)
def test_articles_as_spreadsheets_save_them(tmp_path, name, change):
    path = saved(tmp_path, name, change((CASES / "articles.csv").read_text()))
    assert read(path) == raw(path) == raw(tmp_path) == ARTICLES


@given(
    rows=st.lists(st.tuples(*[st.text('ab ,;"\n\té', min_size=1)] * 2), min_size=1, max_size=4),
    delimiter=st.sampled_from(",;\t"),
)
@settings(max_examples=40)
def test_any_text_comes_back_as_it_was_written(tmp_path_factory, rows, delimiter):
    rows = [(f"x{text}", title) for text, title in rows]
    csv.writer(content := io.StringIO(), delimiter=delimiter).writerows([("text", "title"), *rows])
    path = saved(tmp_path_factory.getbasetemp(), "articles.csv", content.getvalue())
    assert raw(path) == [Record(text, keys={"title": title.strip()}) for text, title in rows]


def test_an_article_may_be_long_and_under_any_heading(tmp_path):
    text, limit = "Ann sold it. " * 20_000, csv.field_size_limit()
    path = saved(tmp_path, "a.csv", f",text,body,complete\n7,Short,{text},no\n")
    keys = {"column_1": "7", "text_2": "Short", "body": text, "complete_4": "no"}
    assert raw(path, text_key="body") == [Record(text, keys=keys)]
    assert csv.field_size_limit() == limit


def test_seeds_are_told_from_articles(tmp_path, caplog):
    saved(tmp_path, "a.csv", SEEDS.replace("sentence", "text"))
    saved(tmp_path, "b.csv", "text,event\nBo left.,Expo\n")
    saved(tmp_path, "c.csv", "name,price\nwheat,5\n")
    assert [len(record.frames) for record in read(tmp_path)] == [1, 0]
    assert "c.csv" in caplog.text and "--text-key" in caplog.text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,body,kind\n1,Ann sold it.,text\n", r"a\.csv:1: .*--text-key.*'id,body,kind'"),
        ("text,frame,word\nAnn sold it.,Sale,sold\n", "sentence, frame and target"),
        ("id,text\n1,Ann sold it, and left.\n", r"a\.csv:2: the row has 3 cells"),
        ("text\nAnn sold it, and left.\n", r"a\.csv:2: the row has 2 cells"),
        ("id,text\n1\n", r"a\.csv:2: the row ends before"),
        ('id,text\n1,"Ann sold it.\n2,Bo left.\n', r"a\.csv:2: .*quotation mark"),
    ],
)
def test_a_doubtful_table_is_refused_with_the_cause(tmp_path, content, cause):
    with pytest.raises(SemisrlError, match=cause):
        read(saved(tmp_path, "a.csv", content))


def test_a_table_in_a_code_block_has_no_row_for_the_fence():
    assert len(read(CASES / "fenced-table.csv")) == 3


@pytest.mark.parametrize(
    ("name", "content", "line"),
    [
        ("a.txt", "Ann left.\nZoë left.\nBo left.\n", 2),
        ("a.jsonl", '{"text":"Ann left."}\n{"text":"Zoë left."}\n{"text":"Bo left."}\n', 2),
        ("a.csv", 'id,text\n1,Ann left.\n2,"Well.\nZoë left."\n3,Bo left.\n', 4),
    ],
)
def test_an_undecodable_byte_stops_unless_its_line_may_be_left_out(
    tmp_path, caplog, name, content, line
):
    path = saved(tmp_path, name, content.encode("cp1252"))
    good = saved(tmp_path, "b.txt", "Zoë came.")
    for source in path, tmp_path, [good, path]:
        with pytest.raises(SemisrlError, match=f"{name}:{line}: .*save this file as UTF-8") as info:
            raw(source)
        assert "cp1252" not in str(info.value)
    kept = " ".join(record.text for record in raw(tmp_path, skip_invalid=True))
    assert kept.split() == ["Ann", "left.", "Bo", "left.", "Zoë", "came."]
    assert f"{name}:{line}" in caplog.text


def test_a_line_that_is_left_out_does_not_move_the_later_offsets(tmp_path):
    path = saved(tmp_path, "a.txt", (text := "Zoë left.\nBo left.").encode("cp1252"))
    assert raw(path, skip_invalid=True)[0].text.index("Bo") == text.index("Bo")


@pytest.mark.parametrize("content", ["", "\n\n", "Ann left.\n", b"\xff"])
def test_no_record_is_an_error_even_if_invalid_ones_are_left_out(tmp_path, content):
    with pytest.raises(SemisrlError, match="there is no record that can be read"):
        raw(saved(tmp_path, "a.jsonl", content), skip_invalid=True)


def test_a_text_of_which_each_line_is_left_out_is_no_record(tmp_path):
    with pytest.raises(SemisrlError, match="there is no record that can be read"):
        raw(saved(tmp_path, "a.txt", "Zoë left.".encode("cp1252")), skip_invalid=True)


def test_read_returns_no_record_only_if_the_file_is_empty(tmp_path):
    assert read(saved(tmp_path, "a.jsonl", "")) == []
    with pytest.raises(SemisrlError, match="no record that can be read"):
        read(CASES.with_name("flawed") / "no-such-key.jsonl", text_key="content", skip_invalid=True)
