import pytest

from spacy_semisrl import Record, SemisrlError, read, write
from spacy_semisrl.formats.registry import format_for

from support import SEEDS, on_tree, records


def test_a_folder_of_mixed_formats(tmp_path, caplog):
    write(records(SEEDS[0]), tmp_path / "a.roles")
    write(records(SEEDS[1]), tmp_path / "more" / "b.spacy")
    (tmp_path / "c.txt").write_text("One.\n\nTwo.\n")
    (tmp_path / "d.pdf").write_text("x")
    (tmp_path / "._a.roles").write_bytes(b"\xff")
    first, second = records(*SEEDS[:2])
    assert read(tmp_path, lines=True) == [first, Record("One."), Record("Two."), second]
    assert read(tmp_path / "c.txt") == [Record("One.\n\nTwo.\n")]
    assert "d.pdf" in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.roles", "Zoë".encode("cp1252"), "--encoding"),
        ("a.spacy", b"not a DocBin", "not a DocBin"),
        ("a.zip", b"PK", "not a whole zip"),
        ("a.docx", b"", "unknown format"),
        ("a.csv", b"", "needs a row with the headings"),
        ("a.xml", b"<a>\n<b>", ":2: broken XML"),
    ],
)
def test_unreadable_files_are_named(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(SemisrlError, match=f"{name}.*{cause}"):
        read(tmp_path / name)


def test_a_text_is_no_path():
    with pytest.raises(SemisrlError, match="a string is a path"):
        read("Lee hit John. " * 100)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    write(records(SEEDS[0]), tmp_path / "out.jsonl")
    with pytest.raises(SemisrlError):
        write([{"text": "fine"}, {"text": 5}], tmp_path / "out.jsonl")
    assert read(tmp_path / "out.jsonl") == records(SEEDS[0])


def test_trees_survive_spacy_files(tmp_path):
    record = on_tree("[Es](Theme) [eju](@Go)", "Es/es/PRON/1/nsubj eju/iet/VERB/1/root/Voice=Act")
    write([record], tmp_path / "a.spacy")
    assert read(tmp_path / "a.spacy") == [record]


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"heads": [1, 0]}, "cycle"), ({"heads": [5, 1]}, "range"), ({"words": ["a", "b"]}, "spell")],
)
def test_broken_trees_are_named(tmp_path, change, cause):
    record = on_tree("Es [eju](@Go)", "Es/es/PRON/1/nsubj eju/iet/VERB/1/root")
    record.details["tree"] |= change
    with pytest.raises(SemisrlError, match=f"seeds.roles:1: .*{cause}"):
        write([record], tmp_path / "a.spacy")


def test_the_formats_that_annotators_edit():
    suffixes = (".roles", ".ann", ".tsv", ".jsonl", ".spacy", ".conllu", ".csv")
    edited = [suffix for suffix in suffixes if format_for(f"a{suffix}").is_edited_by_people]
    assert edited == [".roles", ".ann", ".tsv"]
