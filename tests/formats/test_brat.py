import pytest

from spacy_semisrl import SemisrlError, read, train, write

from support import marked, records, summary

TEXT = "😀 Zoë left.\nAcme and Bolt merged, Lee said.\n"
ANNOTATIONS = """\
T1\tOrg 12 16\tAcme
T2\tOrg 21 25\tBolt
T3\tMerge 26 32\tmerged
E1\tMerge:T3 Org:T1 Org2:T2
E2\tSay:T4 ARG1:E1 ARG2:T5 Hearer:T6
T4\tSay 38 42\tsaid
T5\tPerson 17 20;34 37\tand Lee
T6\tPerson 2 5\tZoë
T7\tPerson 6 10\tleft
A1\tNegation E1
#1\tAnnotatorNotes E2\tIs it so?
R1\tOwns Arg1:T1 Arg2:T2\t
"""


def document(folder, text=TEXT, annotations=ANNOTATIONS):
    (folder / "a.txt").write_bytes(text.encode())
    (folder / "a.ann").write_bytes(annotations.encode())
    return folder / "a.ann"


def test_fragments_numbered_roles_and_events_as_arguments(tmp_path, caplog):
    (record,) = read(document(tmp_path))
    assert marked(record) == [
        "😀 Zoë left. [Acme](Org) and [Bolt](Org) [merged](@Merge), Lee said.",
        "😀 [Zoë](Hearer) left. Acme [and](ARG2) Bolt [merged](ARG1), [Lee](+ARG2) [said](@Say).",
    ]
    assert [frame.keys for frame in record.frames] == [
        *({"attributes": {"Negation": True}}, {"note": "Is it so?"})
    ]
    assert "outside their target's sentence (kept, but not learned) (1)" in caplog.text
    assert "Relations not read" in caplog.text and "Entities not read" in caplog.text
    assert not record.complete and read(tmp_path, complete=True)[0].complete
    write([record], tmp_path / "again", format="brat")
    assert read(tmp_path / "again") == [record]
    conf = (tmp_path / "again" / "annotation.conf").read_text()
    assert "Merge\tOrg*:<ENTITY>|<EVENT>\n" in conf and "Negation\tArg:<EVENT>\n" in conf


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("counted", [False, True])
def test_offsets_may_count_carriage_returns_and_the_mark_or_not(tmp_path, mark, counted):
    start = 12 + counted * (1 + len(mark))
    lines = f"T1\tGo {start} {start + 4}\tAcme\nE1\tGo:T1\n"
    (record,) = read(document(tmp_path, mark + TEXT.replace("\n", "\r\n"), lines))
    assert (record.text, record.frames[0].target) == (TEXT, [(12, 16)])


def test_offsets_may_count_utf_16(tmp_path):
    (record,) = read(document(tmp_path, TEXT, "T1\tGo 7 11\tleft\nE1\tGo:T1\n"))
    assert record.frames[0].target == [(6, 10)]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("12 16\tAcme", "12 16\tApex", r"ann:1: a\.txt has 'Acme' at these offsets, not 'Apex'"),
        ("Org:T1", "Org:T9", "ann:4: no line defines T9"),
        ("T2\t", "T1\t", "ann:2: T1 is defined twice"),
        ("T3\tMerge 26 32", "T3\tMerge 26", "ann:3: not a line of brat's"),
    ],
)
def test_errors_have_their_line(tmp_path, old, new, message):
    with pytest.raises(SemisrlError, match=message):
        read(document(tmp_path, TEXT, ANNOTATIONS.replace(old, new)))


def test_suggestions_stay_unchecked_and_names_come_back(tmp_path):
    lines = ["? [Ann](ARG0) [left](@leave.01).", "She [took](@-) it.", "Bo [ran](@?)."]
    for name, line in zip("abc", lines, strict=True):
        write(records(line), tmp_path / f"{name}.ann")
    assert "leave_01:T1" in (tmp_path / "a.ann").read_text()
    assert [marked(record)[0] for record in read(tmp_path)] == lines


def test_the_users_own_files_are_not_replaced(tmp_path):
    (tmp_path / "news.txt").write_text("Years of work")
    (tmp_path / "annotation.conf").write_text("[events]\nGo Theme:Person\n")
    seeds = records("[Ann](Theme) [left](@Go).")
    (tmp_path / "news.ann").touch()
    with pytest.raises(SemisrlError, match=r"news\.txt: brat needs the text under this name"):
        write(seeds, tmp_path / "news.ann")
    with pytest.raises(SemisrlError, match="must be new or empty"):
        write(seeds, tmp_path, format="brat")
    write(seeds, tmp_path / "other.ann")
    assert (tmp_path / "annotation.conf").read_text() == "[events]\nGo Theme:Person\n"
    assert (tmp_path / "news.txt").read_text() == "Years of work"


def test_an_edited_conf_is_left_and_a_projection_is_unchecked(tmp_path):
    (record,) = records("[Ann](Theme) [left](@leave.01).")
    record.frames[0].details["seed"] = "a"
    write([record], tmp_path / "a.ann")
    conf = tmp_path / "annotation.conf"
    conf.write_text(edited := conf.read_text() + "Negated\tArg:<ENTITY>\n")
    write([record], tmp_path / "b.ann")
    assert conf.read_text() == edited
    assert marked(read(tmp_path / "b.ann")[0]) == ["? [Ann](Theme) [left](@leave.01)."]


@pytest.mark.parametrize("end", "\f\x85\u2028")
def test_spans_are_split_wherever_brat_ends_a_line(tmp_path, end):
    (record,) = records(f"[Ann{end}Lee](Theme) [left](@Go)")
    record.frames[0].keys["attributes"] = {"Mood": f"a{end}b"}
    write([record], tmp_path / "a.ann")
    assert end not in (tmp_path / "a.ann").read_text() + (tmp_path / "annotation.conf").read_text()
    assert read(tmp_path / "a.ann")[0].frames == record.frames


def test_a_conf_of_an_earlier_release_is_mended(tmp_path):
    write(records("[Ann](Theme) [left](@Go)"), tmp_path / "a.ann")
    for file in tmp_path / "a.ann", (conf := tmp_path / "annotation.conf"):
        file.write_text(file.read_text().replace("Theme", "A0"))
    write(records(line := "[Bo](A0) [ran](@Go) [home](A1)"), tmp_path / "b.ann")
    assert "Go\tA0?:<ENTITY>|<EVENT>, A1_*:" in conf.read_text()
    assert [marked(record)[0] for record in read(tmp_path)] == ["[Ann](A0) [left](@Go)", line]


def test_flaws_that_leave_no_doubt(tmp_path, caplog):
    flawed = ANNOTATIONS.replace("10\tleft", "10\tlost").replace("\tAcme", "")
    flawed += "T2\tOrg 21 25\tBolt\nT8\tX 2 5\tZoë\nRinse well\nE3\tPart Of:T1\n"
    found = read(document(tmp_path, TEXT, flawed))
    assert found == read(document(tmp_path)) and "no trigger" in caplog.text
    assert "a.ann:15: 'Rinse well'" in caplog.text


def test_an_id_names_no_other_folder(tmp_path):
    write([{"id": "../a", "text": "x"}, {"id": "../A", "text": "y"}], tmp_path / "d", format="brat")
    assert sorted(file.name for file in tmp_path.rglob("*.ann")) == ["_._A-2.ann", "_._a.ann"]


def test_real_documents_come_back_and_train(data, tmp_path):
    found = read(data / "roles" / "brat")
    assert [len(record.frames) for record in found] == [4, 6, 10, 2]
    write(found, tmp_path / "again", format="brat")
    assert read(tmp_path / "again") == found
    nlp = train(data / "roles" / "brat", complete=True, base="en_core_web_sm")
    assert summary(nlp("Acme merged with Bolt.")) == [
        ("Merge-org", [("Org-Arg", "Acme"), ("Org-Arg", "Bolt")])
    ]
