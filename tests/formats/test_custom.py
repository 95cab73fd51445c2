"""Formats that users register. The example is the one in docs/formats.md."""

import gzip
import json
import re
from unittest.mock import patch

import pytest

from spacy_semisrl import Record, SemisrlError, read, register_format, write
from spacy_semisrl.formats.catalog import FORMATS

from support import ROOT, run

BOUGHT = "Zoë bought Bolt.|Purchase|4|10\n"
LEFT = "Ann left.|Go|4|8\n"


@pytest.fixture(autouse=True)
def own_table(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    with patch.dict(FORMATS):
        yield


@pytest.fixture
def code(tmp_path):
    page = (ROOT / "docs" / "formats.md").read_text("utf-8")
    (tmp_path / "pipes.py").write_text(re.search(r"```python\n(# pipes.py.*?)```", page, re.S)[1])
    return "--code", "pipes.py"


def read_texts(lines):
    return (Record(line.strip()) for line in lines)


def write_texts(records):
    return (record.text for record in records)


def test_a_folder_is_converted_and_written_back_by_suffix(tmp_path, code):
    (folder := tmp_path / "in").mkdir()
    (folder / "a.PIPES").write_bytes(("\ufeff" + BOUGHT.replace("\n", "\r\n")).encode())
    (folder / "b.pipes.gz").write_bytes(gzip.compress(LEFT.encode()))
    (folder / "c.roles").write_text("Bo [ran](@Go).")
    assert "unknown format" in run("convert", "in/a.PIPES", "-o", "out.jsonl").stderr
    assert run("convert", "in", "-o", "out.jsonl", *code).exit_code == 0
    targets = [record.words_at(record.frames[0].target) for record in read("out.jsonl")]
    assert targets == ["bought", "left", "ran"]
    assert run("convert", "out.jsonl", "-o", "out.pipes", *code).exit_code == 0
    assert (tmp_path / "out.pipes").read_text("utf-8") == BOUGHT + LEFT + "Bo ran.|Go|3|6\n"
    assert run("convert", "in", "--from", "pipes", "-o", "own.pipes", *code).exit_code == 0
    assert (tmp_path / "own.pipes").read_text("utf-8") == BOUGHT + LEFT


@pytest.mark.parametrize("name", ["in.dat", "in.zip"])
def test_from_and_to_name_it_whatever_the_suffix(tmp_path, code, name):
    (tmp_path / name).write_text(BOUGHT, "cp1252")
    formats = "--from", "pipes", "--to", "pipes"
    run("convert", name, "-o", "out.dat", *formats, "--encoding", "cp1252", *code)
    assert (tmp_path / "out.dat").read_text("utf-8") == BOUGHT


def test_label_prints_it(trained, tmp_path, code):
    (tmp_path / "in.txt").write_text("Ann sold a ship.")
    result = run("label", trained, "in.txt", "--to", "pipes", *code)
    assert result.stdout == "Ann sold a ship.|Sale|4|8\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ((LEFT + "Ann left.|Go\n" + LEFT).encode(), "a.pipes:2: not readable as pipes: not enough"),
        ((LEFT + LEFT.replace("8", "80")).encode(), "a.pipes, record 2: the offsets [4, 80]"),
        (BOUGHT.encode("cp1252"), "a.pipes:1: the byte EB is not utf-8 text"),
    ],
)
def test_bad_input_is_reported_with_its_place(tmp_path, code, content, message):
    (tmp_path / "a.pipes").write_bytes(content)
    result = run("convert", "a.pipes", "-o", "out.jsonl", *code)
    assert result.exit_code == 1 and result.stderr.startswith(f"Error: {message}")


def test_a_suffix_of_another_format_keeps_its_meaning_unless_ours_is_named(tmp_path):
    register_format("texts", suffixes=".jsonl", read=read_texts, write=write_texts)
    write([Record("One.")], "a.jsonl")
    assert json.loads((tmp_path / "a.jsonl").read_text())["text"] == "One."
    assert read("a.jsonl") == [Record("One.")]
    write([Record("Two.")], "own/b.jsonl", format="texts")
    assert (tmp_path / "own" / "b.jsonl").read_text() == "Two.\n"
    assert read("own", format="texts", complete=True) == [Record("Two.", complete=True)]


def test_a_format_may_be_only_read_or_only_written(tmp_path):
    register_format("texts", suffixes=".texts", write=write_texts)
    write([Record("One.")], "a.texts")
    with pytest.raises(SemisrlError, match="--from is 'texts'"):
        read("a.texts", format="texts")
    register_format("texts", suffixes=".texts", read=read_texts)
    assert read("a.texts") == [Record("One.")]
    with pytest.raises(SemisrlError, match="must end in one of"):
        write([Record("One.")], "a.texts")


@pytest.mark.parametrize("result", ["One.", None, ["One.", 2]])
def test_a_faulty_writer_leaves_the_old_file(tmp_path, result):
    register_format("texts", suffixes=".texts", write=lambda records: result)
    (tmp_path / "a.texts").write_text("old")
    with pytest.raises(SemisrlError, match="the writer of texts must yield"):
        write([Record("One.")], "a.texts")
    assert (tmp_path / "a.texts").read_text() == "old"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"name": "jsonl"}, "built in"),
        ({"name": "my texts"}, "one word"),
        ({"suffixes": []}, "one or more"),
        ({"suffixes": "texts"}, "single dot"),
        ({"suffixes": ".my.texts"}, "single dot"),
        ({"suffixes": ".gz"}, "other than .gz"),
        ({"read": None}, "needs a function"),
        ({"write": "lines"}, "needs a function"),
    ],
)
def test_mistakes_in_registering_are_named(change, cause):
    with pytest.raises(SemisrlError, match=cause):
        register_format(**{"name": "texts", "suffixes": ".texts", "read": read_texts} | change)


@pytest.mark.parametrize("suffix", [".json", ".md", ".html"])
def test_it_takes_the_suffixes_that_all_kinds_of_files_have(tmp_path, suffix):
    register_format("mine", suffixes=suffix, read=lambda _: [{"text": "Mine."}], write=lambda _: [])
    (tmp_path / f"a{suffix}").write_text('[{"data": {"text": "Theirs."}}]')
    assert read(tmp_path) == read(f"a{suffix}") == [Record("Mine.")]
    write([Record("A")], f"b{suffix}")
    assert not (tmp_path / f"b{suffix}").read_text()
