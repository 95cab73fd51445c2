"""What must hold of each reader and writer."""

import gzip
import re
import zipfile
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_semisrl import FrameAnnotation, Record, SemisrlError, read, write

from random_records import content, damaged, random_records
from support import on_tree

FILES = {
    "jsonl": "a.jsonl",
    "roles": "a.roles",
    "conllu": "a.conllu",
    "conll2009": "a.conll09",
    "latvian": "a.conll2009",
    "brat": "a.ann",
    "webanno": "a.tsv",
    "prodigy": "a.jsonl",
    "doccano": "a.jsonl",
    "labelstudio": "a.json",
    "salsa": "a.xml",
    "conll2012": "a.conll2012",
    "conll2005": "a.props",
}
ON_HEADS = ("conllu", "conll2009", "latvian")
TOOLS = ("prodigy", "doccano", "labelstudio")
# A blank line ends a sentence in these.
SPAN_COLUMNS = ("conll2012", "conll2005")
SAMPLE = [
    on_tree(
        "😀 [Zoë](Buyer) [bought](@Buy) [cafés](Goods)",
        "😀/😀/SYM/2/dep Zoë/Zoë/PROPN/2/nsubj bought/buy/VERB/2/root cafés/café/NOUN/2/obj",
    ),
    on_tree("[Ann](Theme) [left](@Go)", "Ann/Ann/PROPN/1/nsubj left/leave/VERB/1/root"),
]


def written(folder, format, records=SAMPLE):
    write(records, path := Path(folder, FILES[format]), format=format)
    return path


@pytest.mark.parametrize("format", [*ON_HEADS, "jsonl", "brat", "webanno", *TOOLS])
@given(data=st.data())
@settings(max_examples=60)
def test_a_round_trip_keeps_text_frames_and_roles(format, data):
    record = data.draw(random_records(on_heads=format in ON_HEADS))
    with TemporaryDirectory() as folder:
        path = written(folder, format, [record])
        (found,) = read(path)
        assert content(found) == content(record)
        assert read(written(folder, format, [found])) == [found]


@pytest.mark.parametrize("format", ["salsa", *SPAN_COLUMNS])
@given(record=random_records())
@settings(max_examples=40)
def test_a_round_trip_by_sentences_invents_no_frame_and_is_stable(format, record):
    def words(records):
        return Counter(
            ("".join(record.words_at(frame.target).split()), len(frame.target))
            for record in records
            for frame in record.frames
        )

    with TemporaryDirectory() as folder:
        found = read(written(folder, format, [record]))
        assert words(found) == words([record]) or format != "salsa"
        assert words(found) <= words([record])
        again = read(written(folder, format, found))
        assert list(map(content, again)) == list(map(content, found))


@pytest.mark.parametrize("format", [format for format in FILES if format != "salsa"])
def test_files_as_editors_save_them_and_gzip_give_the_same(tmp_path, format):
    path = written(tmp_path, format)
    expected, clean = read(path), path.read_text("utf-8")
    words = [
        record.words_at(role.spans)
        for record in expected
        for f in record.frames
        for role in f.roles
    ]
    assert words == ["Zoë", "cafés", "Ann"]
    ends = ["\r\n", " \n", *["\n\n"] * (format not in SPAN_COLUMNS)]
    for text in "\ufeff" + clean, *(clean.replace("\n", end) for end in ends):
        path.write_bytes(text.encode())
        assert read(path) == expected
    path.write_bytes(clean.encode("utf-16"))
    with pytest.raises(SemisrlError, match="--encoding"):
        read(path)
    if format != "brat":
        assert read(path, encoding="utf-16") == expected
    packed = path.with_name(f"{path.name}.gz")
    packed.write_bytes(gzip.compress(clean.encode()))
    assert read(packed) == expected
    packed.write_bytes(packed.read_bytes()[:-9])
    with pytest.raises(SemisrlError, match="not a whole gzip file"):
        read(packed)


@pytest.mark.parametrize("format", FILES)
def test_damage_ends_in_our_own_error_with_its_place_or_in_records_that_can_be_written(
    tmp_path, format
):
    path = written(tmp_path / "in", format)

    @given(damaged(path.read_bytes()))
    @settings(max_examples=100)
    def check(content):
        path.write_bytes(content)
        try:
            records = read(path)
            with TemporaryDirectory() as folder:
                written(folder, format, records)
        except SemisrlError as error:
            assert str(error).startswith("there is no text to write") or re.match(
                rf"{re.escape(str(path))}(:\d+|, task|: (choose|neither))", str(error)
            )

    check()


@pytest.mark.parametrize("name", ["a.spacy", "a.xml", "a.zip"])
def test_damage_to_other_files_ends_in_our_own_error(tmp_path, small_framenet, name):
    path, unit = tmp_path / name, min((small_framenet / "lu").iterdir())
    if name == "a.spacy":
        write(SAMPLE, path)
    elif name == "a.xml":
        path.write_bytes(unit.read_bytes())
    else:
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(zipfile.ZipInfo("fn/lu/lu1.xml"), unit.read_bytes(), 8)

    @given(damaged(path.read_bytes()))
    @settings(max_examples=60)
    def check(content):
        path.write_bytes(content)
        try:
            read(path)
        except SemisrlError as error:
            assert str(error).startswith(str(path))
        assert list(tmp_path.iterdir()) == [path]

    check()


@pytest.mark.parametrize("format", ["conllu", "conll2009", "webanno"])
@pytest.mark.parametrize("name", ["a.txt", "a.dat"])
def test_the_content_tells_where_the_name_does_not(tmp_path, format, name):
    path = written(tmp_path, format)
    expected = read(path)
    assert read(path.rename(tmp_path / name)) == expected


def test_a_folder_may_hold_packed_text_brat_documents_and_other_tables(tmp_path, caplog):
    written(tmp_path, "brat", SAMPLE[:1])
    (tmp_path / "b.txt.gz").write_bytes(gzip.compress(b"Raw."))
    (tmp_path / "c.tsv").write_text("id\tprice\n")
    caplog.clear()
    assert [record.text for record in read(tmp_path)] == [SAMPLE[0].text, "Raw."]
    assert "c.tsv" in caplog.text and "annotation.conf" not in caplog.text


@pytest.mark.parametrize("format", list(FILES)[1:])
def test_what_is_dropped_is_reported(tmp_path, caplog, format):
    record = on_tree("[Ann](Theme) [left](@Go)", "Ann/Ann/PROPN/1/nsubj left/leave/VERB/1/root")
    record.keys["price"], record.frames[0].lemma = 5, "leave.v"
    written(tmp_path, format, [record])
    lost = "lemmas" if format in TOOLS else "your own keys" + ", lemmas" * (format != "salsa")
    assert f"cannot hold: {lost}" in caplog.text


@pytest.mark.parametrize("format", ["roles", "csv", "table", "conllu", "conll2012", "salsa"])
def test_a_text_with_no_stop_is_not_repeated_whole_for_each_frame(tmp_path, format):
    frames = [FrameAnnotation("Go", [(at + 4, at + 8)], []) for at in range(0, 8000, 20)]
    write([Record("Ann left the houses " * 400, frames)], tmp_path / "a", format=format)
    assert (tmp_path / "a").stat().st_size < len(frames) * 1200


@pytest.mark.parametrize("format", ["conllu", "conll2012", "salsa", "webanno"])
def test_a_word_that_is_longer_than_a_sentence_may_be_is_written_once(tmp_path, format):
    (record,) = read(written(tmp_path, format, [Record("=" * 25_000)]))
    assert record.text == "=" * 25_000


@pytest.mark.parametrize("format", ["conllu", "conll2012"])
def test_a_sentence_with_too_many_cells_is_refused(tmp_path, format):
    tree = {"words": ["a"] * 1001, "heads": [0] * 1001, "deps": ["dep"] * 1001}
    frames = [FrameAnnotation("Go", [(at, at + 1)], []) for at in range(0, 2002, 2)]
    with pytest.raises(SemisrlError, match="over 1,000,000"):
        written(tmp_path, format, [Record("a " * 1001, frames, details={"tree": tree})])
