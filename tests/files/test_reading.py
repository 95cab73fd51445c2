import gzip
import io
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from spacy_semisrl import SemisrlError
from spacy_semisrl.corpus.raw_text import RawText
from spacy_semisrl.files import command_scope, files_in, read_lines, read_text, reading

TEXT = "Zoë sold it.\n中文\n"


def by_lines(path, encoding="utf-8"):
    return "".join(line for _, line in read_lines(path, encoding))


@pytest.fixture(params=[by_lines, read_text])
def read(request):
    return request.param


@pytest.mark.parametrize("given", ["utf-8", "cp1252", "latin-1"])
@pytest.mark.parametrize("stored", ["utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("name", ["a.txt", "a.txt.gz"])
def test_utf_16_is_named_and_the_advice_works(tmp_path, read, name, stored, given):
    data = TEXT.encode(stored)
    (path := tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    with pytest.raises(SemisrlError, match=f"UTF-16.*--encoding.* {stored}") as error:
        read(path, given)
    assert "as cp1252" not in str(error.value)
    assert read(path, stored) == TEXT


def test_a_nul_is_refused_with_its_line(tmp_path, read):
    (path := tmp_path / "a.txt").write_text("Fine.\n" * 5000 + "Not\0")
    with pytest.raises(SemisrlError, match=r"a\.txt:5001: there are NUL characters"):
        read(path)


@pytest.mark.parametrize("unit", ["a", "a\n"])
def test_a_gzip_file_is_refused_before_it_is_held_whole(tmp_path, monkeypatch, read, unit):
    monkeypatch.setattr(reading, "MAX_CHARACTERS", 10_000)
    # The end is missing, so reading that far would be another error.
    (path := tmp_path / "a.gz").write_bytes(gzip.compress(unit.encode() * 5_000_000)[:-100])
    with pytest.raises(SemisrlError, match=r"at most 10,000|over 100 times its size"):
        read(path)


def test_a_large_gzip_file_of_real_text_is_read_by_lines(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "MAX_CHARACTERS", 10_000)
    text = "".join(f"Sentence {number}.\n" for number in range(20_000))
    (path := tmp_path / "a.gz").write_bytes(gzip.compress(text.encode()))
    assert by_lines(path) == text


def test_a_command_can_read_a_pipe_again(tmp_path):
    os.mkfifo(fifo := tmp_path / "in")
    with ThreadPoolExecutor() as pool, command_scope():
        pool.submit(fifo.write_text, TEXT * 20_000, "utf-8")
        assert next(read_lines(fifo, "utf-8")) == (f"{fifo}:1", "Zoë sold it.\n")
        assert by_lines(fifo) == read_text(fifo) == TEXT * 20_000


def test_a_saved_pipeline_is_not_read_as_data(tmp_path, caplog):
    (tmp_path / "model").mkdir()
    for name in ("model/meta.json", "model/config.cfg", "model/tokenizer", "a.txt", "a.own", "a.x"):
        (tmp_path / name).touch()
    assert files_in(tmp_path, [".txt"], default=".txt", companions=[".own"]) == [tmp_path / "a.txt"]
    assert "spaCy pipelines" in caplog.text and "a.x" in caplog.text and "a.own" not in caplog.text
    with pytest.raises(SemisrlError, match=r"this is a spaCy pipeline.*semisrl label"):
        files_in(tmp_path / "model", [".txt"])


def test_raw_text_keeps_a_pipe_that_is_to_be_read_again(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(TEXT.encode())))
    raw = RawText("-")
    assert [record.text for record in (*raw.read(again=True), *raw.read())] == [TEXT, TEXT]
