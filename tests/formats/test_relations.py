"""Prodigy, Label Studio and doccano. The tasks are model-written, in real exports' layouts."""

import json

import pytest
from lxml import etree

from spacy_semisrl import Record, SemisrlError, read, write

from support import marked, records

FILES = {"prodigy": "a.jsonl", "doccano": "a.jsonl", "labelstudio": "a.json"}
TEXT = "👍🏽 Hi.\r\n👨\u200d👩\u200d👧 e\u0301 🇩🇪 Ann sold boats."
SOLD = "[Ann](Seller) [sold](@Sale) boats."


def saved(folder, *tasks, name="a.jsonl"):
    content = json.dumps(tasks, indent=2) if name == "a.json" else "\n".join(map(json.dumps, tasks))
    (folder / name).write_text(content)
    return folder / name


def written(folder, format, given):
    write(given, path := folder / FILES[format], format=format)
    text = path.read_text("utf-8")
    return path, json.loads(text if format == "labelstudio" else f"[{','.join(text.splitlines())}]")


def sale(text=TEXT):
    frame = {"frame": "Sale", "target": "sold", "roles": {"Seller": "Ann"}}
    return read([{"text": text, "frames": [frame]}])


def entity(id, start, end, label):
    return {"id": id, "start_offset": start, "end_offset": end, "label": label}


def doccano(text, ann):
    entities = [entity(7, ann, ann + 3, "Party"), entity(9, ann + 4, ann + 8, "Sale")]
    relations = [{"id": 1, "from_id": 9, "to_id": 7, "type": "Seller"}]
    return {"id": 4, "text": text, "entities": entities, "relations": relations, "Comments": []}


def region(id, start, words, label):
    value = {"start": start, "end": start + len(words), "text": words, "labels": [label]}
    return {"id": id, "from_name": "label", "to_name": "text", "type": "labels", "value": value}


def results(ann=0, frame="Sale", **relation):
    arrow = {"from_id": "b", "to_id": "a", "type": "relation", "labels": ["Seller"]} | relation
    return [region("a", ann, "Ann", "Party"), region("b", ann + 4, "sold", frame), arrow]


def studio(text="Ann sold boats.", **keys):
    return {"id": 3, "data": {"text": text}} | keys


def test_doccano_gets_utf_16_and_the_others_characters(tmp_path):
    assert TEXT.index("Ann") == 20
    (task,) = written(tmp_path, "doccano", sale())[1]
    assert task["entities"] == [entity(0, 31, 35, "Sale"), entity(1, 27, 30, "Filler")]
    assert task["relations"] == [{"id": 0, "from_id": 0, "to_id": 1, "type": "Seller"}]
    tasks = written(tmp_path, "doccano", [Record("A", keys={"page": 1}), Record("B")])[1]
    assert tasks[0].keys() == tasks[1].keys()
    (task,) = written(tmp_path, "labelstudio", sale())[1]
    target, filler, relation = task["annotations"][0]["result"]
    assert filler["value"] == {"start": 20, "end": 23, "text": "Ann", "labels": ["Filler"]}
    assert (relation["from_id"], relation["to_id"]) == (target["id"], filler["id"])
    (task,) = written(tmp_path, "prodigy", sale())[1]
    assert "".join(token["text"] + " " * token["ws"] for token in task["tokens"]) == TEXT
    (relation,) = task["relations"]
    assert [task["tokens"][relation[end]]["text"] for end in ("head", "child")] == ["sold", "Ann"]
    assert (relation["child_span"]["start"], task["answer"]) == (20, "accept")


@pytest.mark.parametrize(
    ("ann", "unit"), [(27, None), (20, "characters"), (12, "grapheme clusters")]
)
def test_the_offsets_of_doccano_count_what_fits_the_words(tmp_path, caplog, ann, unit):
    (record,) = read(saved(tmp_path, doccano(TEXT, ann)))
    assert (record.text, record.keys) == (TEXT, {"id": 4})
    assert marked(record)[0].endswith(SOLD) and record.frames[0].roles[0].keys == {"type": "Party"}
    assert f"read as {unit}" in caplog.text if unit else not caplog.text


@pytest.mark.parametrize("ann", [20, 27, 19])
def test_the_offsets_of_label_studio_count_what_fits_its_quotations(tmp_path, ann):
    task = studio(TEXT, annotations=[{"result": results(ann)}])
    assert marked(read(saved(tmp_path, task, name="a.json"))[0])[0].endswith(SOLD)


def test_a_label_is_a_frame_if_it_has_a_relation_anywhere_in_the_file(tmp_path, caplog):
    bare = doccano("Ann sold boats.", 0) | {"relations": []}
    first, _ = read(saved(tmp_path, bare, doccano("Ann sold boats.", 0)))
    assert marked(first) == ["Ann [sold](@Sale) boats."]
    assert "a.jsonl:1: Party 'Ann'" in caplog.text
    assert read(saved(tmp_path, bare | {"frame_labels": ["Sale"]})) == [first]
    assert not read(saved(tmp_path, bare))[0].frames and "no frame at all" in caplog.text


def test_an_arrow_from_a_filler_and_a_piece_before_its_role(tmp_path):
    (record,) = records("[Ann](Seller) [sold](@Sale) [herself](+Seller).")
    (task,) = written(tmp_path, "doccano", [record])[1]
    task["relations"] = [
        arrow | {"from_id": arrow["to_id"], "to_id": 0} for arrow in task["relations"][::-1]
    ]
    assert read(saved(tmp_path, task)) == [record]


def test_prodigy_with_bare_tokens_and_answers(tmp_path, caplog):
    words = [{"start": 0, "end": 3}, {"start": 4, "end": 8}]
    task = {
        "text": "Ann sold boats.",
        "tokens": words,
        "spans": [words[1] | {"token_start": 1, "token_end": 1, "label": "Sale"}],
        "relations": [{"head": 1, "child": 0, "label": "Seller"}],
        "meta": {"source": "wire"},
        "_input_hash": 5,
        "_session_id": None,
    }
    ends = {"head_span": words[1] | {"label": None}, "child_span": words[0], "label": "Seller"}
    unnamed = task | {"spans": [], "relations": [ends], "answer": "accept", "unchecked": True}
    first, second = read(saved(tmp_path, task | {"answer": "reject"}, task, unnamed))
    assert (marked(first), first.keys) == ([SOLD], {"meta": {"source": "wire"}})
    assert marked(second) == ["[Ann](Seller) [sold](@?) boats."]
    assert "a.jsonl:1: reject" in caplog.text


def test_which_annotation_of_label_studio_is_read(tmp_path, caplog):
    old = {"result": results(frame="Old"), "updated_at": "2024"}
    backwards = results(from_id="a", to_id="b", direction="left")
    choice = {"type": "choices", "from_name": "mood", "value": {"choices": ["glad"]}}
    tasks = [
        studio(annotations=[{"result": backwards, "updated_at": "2025"}, old], predictions=[8]),
        studio(annotations=[{"result": [*results(), choice], "ground_truth": True}, old]),
        studio(annotations=[{"result": [], "was_cancelled": True}]),
        studio(annotations=[], predictions=[{"result": results()}]),
        {"data": {"body": "Ann sold boats."}, "annotations": [{"result": results(labels=[])}]},
    ]
    found = read(saved(tmp_path, *tasks, name="a.json"))
    lines = [line for record in found for line in marked(record)]
    assert lines == [SOLD, SOLD, f"? {SOLD}", "Ann [sold](@Sale) boats."]
    for note in ("several annotations", "mood (choices)", "were skipped", "have no label"):
        assert note in caplog.text


@pytest.mark.parametrize(
    ("task", "message"),
    [
        (doccano("Ann sold", 3), r"jsonl:2: the offsets \[7, 11\] of Sale are out of range"),
        (doccano("Ann sold", 0) | {"entities": []}, "jsonl:2: a relation has the id 9, which no"),
        (studio("Bob sold", annotations=[{"result": results()}]), "task 2: .*'Bob', not 'Ann'"),
        ({"text": "Ann sold", "label": []}, "task 2: .*JSON-MIN"),
    ],
)
def test_a_flawed_task_is_named_and_can_be_skipped(tmp_path, caplog, task, message):
    if "entities" in task:
        path = saved(tmp_path, doccano("Ann sold boats.", 0), task)
    else:
        path = saved(tmp_path, studio(annotations=[{"result": results()}]), task, name="a.json")
    with pytest.raises(SemisrlError, match=f"{message}.*\n--skip-invalid"):
        read(path)
    assert list(map(marked, read(path, skip_invalid=True))) == [[SOLD]]


@pytest.mark.parametrize("format", FILES)
def test_suggestions_keys_and_frames_with_no_roles_come_back(tmp_path, caplog, format):
    given = [Record("No frame."), *records(f"? {SOLD}", "It [rained](@Rain).", "? Bo [ran](@?).")]
    given[1].keys = {"id": "a7", "meta": {"page": 2}}
    written(tmp_path, format, given)
    assert read(tmp_path) == given
    assert not [record for record in caplog.records if record.levelname == "WARNING"]


@pytest.mark.parametrize("format", ["prodigy", "labelstudio"])
def test_a_task_that_nobody_has_seen_is_not_complete(tmp_path, format):
    path, _ = written(tmp_path, format, [Record("Raw."), Record("None.", complete=True), *sale()])
    assert [record.complete for record in read(path, complete=True)] == [False, True, True]


def test_json_min_is_told_from_our_own_records(tmp_path):
    task = {"text": "Ann sold", "label": [], "annotator": 1, "annotation_id": 5}
    with pytest.raises(SemisrlError, match="JSON-MIN has no relations"):
        read(saved(tmp_path, task, name="a.json"))


def test_the_labelling_configs(tmp_path):
    for format in FILES:
        written(tmp_path, format, records('[Ann](<A & "B">) [sold](@Sale) [off](@Sale).'))
    config = etree.parse(tmp_path / "a.config.xml")
    assert config.xpath("//Relation/@value") == ['<A & "B">', "C-V"]
    assert config.xpath("//Labels[@name='frame']/Label/@value") == ["Sale"]
    assert (tmp_path / "a.span-labels.txt").read_text() == "Filler\nSale\n"
    assert json.loads((tmp_path / "a.relation-labels.json").read_text())[1] == {"text": "C-V"}


def test_prodigy_shares_spans_and_warns_of_those_that_overlap(tmp_path, caplog):
    (task,) = written(tmp_path, "prodigy", records("The [[buyer](@Buy)](Buyer) left."))[1]
    assert len(task["spans"]) == 1 and not caplog.text
    written(tmp_path, "prodigy", records("[The [buyer](@Buy)](Buyer) left."))
    assert "overlapping spans" in caplog.text
    first, second = records(SOLD, "Ann [sold](@Sale) [boats](Goods).")
    path, _ = written(tmp_path, "prodigy", [Record(first.text, first.frames + second.frames)])
    (frame,) = read(path)[0].frames
    assert [role.role for role in frame.roles] == ["Seller", "Goods"]
    assert "a target's events become one frame" in caplog.text


def test_other_json_in_a_folder_is_skipped_and_our_own_keeps_its_keys(tmp_path, caplog):
    (tmp_path / "settings.json").write_text('{"data": {"a": 1}}')
    (record,) = read(saved(tmp_path, doccano("Ann sold", 0) | {"frames": []}).parent)
    assert "entities" in record.keys and "settings.json" in caplog.text
