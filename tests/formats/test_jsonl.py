import json

import pytest

from spacy_semisrl import SemisrlError, read, write

RECORD = {
    "id": "a7",
    "text": "Lee beat John up. 😀",
    "frames": [
        {
            "frame": "Cause_harm",
            "lemma": "beat up",
            "target": [[4, 8], [14, 16]],
            "roles": [
                {"role": "Agent", "spans": [[0, 3]], "head": [0, 3], "sure": False},
                {"role": "Victim", "spans": [[9, 11], [11, 13]]},
                {"role": "Means", "spans": []},
            ],
            "note": {"by": [1]},
        },
        {"frame": None, "target": [[0, 3]]},
        {"frame": "People", "target": [[9, 13]], "roles": []},
        {"frame": "Emotion", "target": [[18, 19]], "semisrl": {"unchecked": True}},
    ],
    "complete": True,
}


@pytest.mark.parametrize("suffix", [".jsonl", ".spacy"])
def test_nothing_is_lost(tmp_path, suffix):
    write([RECORD], tmp_path / f"first{suffix}")
    write(tmp_path / f"first{suffix}", tmp_path / "second.jsonl")
    found = json.loads((tmp_path / "second.jsonl").read_text(encoding="utf-8"))
    assert found == RECORD | {"semisrl": {"version": 1}}


@pytest.mark.parametrize(
    ("encoding", "newline", "option"),
    [("utf-8-sig", "\r\n", "utf-8"), ("utf-8", "\n\n", "utf-8"), ("utf-16", "\n", "utf-16")],
)
def test_files_as_editors_save_them(tmp_path, encoding, newline, option):
    path = tmp_path / "seeds.jsonl"
    path.write_bytes((2 * (json.dumps(RECORD, ensure_ascii=False) + newline)).encode(encoding))
    assert read(path, encoding=option) == read([RECORD, RECORD])


def frame(**changes):
    return json.dumps(
        {"text": "Lee left", "frames": [{"frame": "F", "target": [[4, 8]]} | changes]}
    )


def test_whole_numbers_with_a_point_and_names_with_space():
    assert read([json.loads(frame(target=[[4.0, 8.0]], frame=" F "))]) == read(
        [json.loads(frame())]
    )


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"text": "Lee', "not JSON"),
        ("[" * 100_000, "nested too deeply"),
        ("[]", "must be a JSON object"),
        ('{"body": "Lee"}', "--text-key"),
        ('{"text": "\\ud83d"}', "surrogate"),
        ('{"text": "a", "semisrl": {"version": 2}}', "upgrade"),
        (frame(target=[[4, 9]]), r"\[4, 9\] of the target are out of range"),
        (frame(target=[[-1, 2]]), "out of range"),
        (frame(target=[4, 8]), "list of pairs"),
        (frame(target=[[4.5, 8]]), "whole numbers"),
        (frame(target=[]), "no target"),
        (frame(frame=""), "name of a frame"),
        (frame(roles=[{"role": "A", "spans": [[3, 0]]}]), "the role 'A' are out of range"),
        (frame(roles=[{"spans": [[0, 3]]}]), "no name"),
        (frame(frame=None, roles=[{"role": "A", "spans": [[0, 3]]}]), "cannot have roles"),
    ],
    ids=range(15),
)
def test_bad_lines_are_named(tmp_path, line, cause):
    (tmp_path / "bad.jsonl").write_text(f"{frame()}\n{line}\n")
    with pytest.raises(SemisrlError, match=rf"bad\.jsonl:2\b.*{cause}"):
        read(tmp_path / "bad.jsonl")


@pytest.mark.parametrize("suffix", [".jsonl", ".spacy"])
def test_a_teachers_record_keeps_its_provenance(tmp_path, suffix):
    taught = RECORD | {"semisrl": {"teacher": "some model", "random": True}}
    write([taught, RECORD], path := tmp_path / f"taught{suffix}")
    assert [(r.teacher, r.is_random) for r in read(path)] == [("some model", True), (None, False)]


@pytest.mark.parametrize("details", [{"teacher": True}, {"random": "no"}])
def test_provenance_of_another_type_is_refused(details):
    with pytest.raises(SemisrlError, match="must be"):
        read([RECORD | {"semisrl": details}])
