"""Which spans are targets, however the arrows were drawn. All annotations are model-written."""

import json
import random
import zipfile

import pytest
from typer.testing import CliRunner

from spacy_semisrl import SemisrlError, evaluate, read, write
from spacy_semisrl.cli.app import app

from support import ROOT, marked, records

FLAWED = ROOT / "tests/formats/flawed"
BOUGHT = "[Ann](Buyer) [bought](@Buy) [Bolt](Goods) today"
LABELS = ("Firm", "Buy", "Firm", "Time")
OFFSETS = (0, 3), (4, 10), (11, 15), (16, 21)
BUYER, GOODS = (1, 0, "Buyer"), (1, 2, "Goods")


def task(*arrows, labels=LABELS[:3], id=1):
    entities = [
        {"id": at, "label": label, "start_offset": OFFSETS[at][0], "end_offset": OFFSETS[at][1]}
        for at, label in enumerate(labels)
    ]
    relations = [{"from_id": head, "to_id": child, "type": role} for head, child, role in arrows]
    return {"id": id, "text": "Ann bought Bolt today", "entities": entities, "relations": relations}


def backwards(arrow):
    return arrow[1], arrow[0], arrow[2]


def as_lines(tasks):
    return "\n".join(map(json.dumps, tasks)) + "\n"


@pytest.fixture
def lines_of(tmp_path):
    def read_tasks(*tasks, **options):
        (tmp_path / "a.jsonl").write_text(as_lines(tasks))
        return [line for record in read(tmp_path / "a.jsonl", **options) for line in marked(record)]

    return read_tasks


@pytest.mark.parametrize(
    ("name", "count", "message"),
    [
        ("one-backward-arrow.jsonl", 4, "jsonl:4: Buyer from Firm 'Hollin' to Purchase 'bought'"),
        ("all-arrows-to-trigger.jsonl", 2, "arrows were all turned round"),
        ("two-way-arrow.json", 1, "task 1: Goods from Purchase 'bought' to Goods 'Oskel'"),
    ],
)
def test_the_cases_give_the_right_frames_and_say_what_was_turned(caplog, name, count, message):
    found = [
        (frame.frame, record.words_at(frame.target), sorted(role.role for role in frame.roles))
        for record in read(FLAWED / name)
        for frame in record.frames
    ]
    assert found == [("Purchase", "bought", ["Buyer", "Goods"])] * count
    assert message in caplog.text and len(caplog.records) == 1


@pytest.mark.parametrize("seed", range(20))
def test_a_few_arrows_against_the_files_direction_change_nothing(lines_of, seed):
    generator = random.Random(seed)
    slips = generator.sample(range(20), generator.randrange(4))
    arrows = [BUYER, GOODS] * 10
    drawn = [backwards(a) if (at in slips) != seed % 2 else a for at, a in enumerate(arrows)]
    assert lines_of(*(task(*drawn[at : at + 2]) for at in range(0, 20, 2))) == [BOUGHT] * 10


def test_an_arrow_there_and_back_is_one_role(lines_of):
    assert lines_of(task(BUYER, GOODS), task(BUYER, backwards(BUYER), GOODS)) == [BOUGHT] * 2


def test_an_arrow_between_two_fillers_makes_one_frame_and_is_reported(lines_of, caplog):
    lines = lines_of(task(BUYER, GOODS, (0, 2, "Same")), task(BUYER, GOODS))
    assert lines == ["[Ann](@Firm) bought [Bolt](Same) today", BOUGHT, BOUGHT]
    assert "a.jsonl:1: Same from Firm 'Ann' to Firm 'Bolt'" in caplog.text


def test_what_cannot_be_told_is_reported_and_settled_by_naming_the_frames(lines_of, caplog):
    assert len(lines_of(task(backwards(BUYER), backwards(GOODS)))) == 2
    assert "may lead from fillers to targets (--frame-label" in caplog.text
    doubtful = task(BUYER, GOODS, (3, 1, "When"), labels=LABELS), task(BUYER, GOODS)
    assert len(lines_of(*doubtful)) == 3
    assert "arrows lead to other frames" in caplog.text and "a.jsonl:1: Time" in caplog.text
    assert lines_of(*doubtful, frame_labels="Buy") == [
        BOUGHT.replace("today", "[today](When)"),
        BOUGHT,
    ]


def test_only_named_labels_are_frames_on_the_command_line(tmp_path):
    (path := tmp_path / "a.jsonl").write_text(as_lines([task(BUYER, GOODS, (0, 2, "Same"))]))
    arguments = ["convert", str(path), "-o", "-", "--to", "roles", "--frame-label", "Buy"]
    result = CliRunner().invoke(app, [*arguments, "--frame-label", "Sell"])
    assert result.stdout == BOUGHT + "\n" and "Arrows not read" in result.stderr


def test_a_filler_that_two_frames_share_is_no_sign_of_backward_arrows(lines_of, caplog):
    shared = task(BUYER, (3, 0, "Theme"), GOODS, labels=("Firm", "Buy", "Firm", "Go"))
    assert len(lines_of(shared, shared)) == 4 and not caplog.text


@pytest.mark.parametrize("tags", [("frame", "filler"), ("trigger", "entity")])
@pytest.mark.parametrize("is_frame_first", [True, False])
def test_a_region_of_label_studio_with_labels_of_two_tags(tmp_path, tags, is_frame_first):
    def region(id, start, end, label, tag):
        value = {"start": start, "end": end, "labels": [label]}
        return {"id": id, "from_name": tag, "type": "labels", "value": value}

    both = [region("a", 4, 9, "Buy", tags[0]), region("a", 4, 9, "Party", tags[1])]
    results = [
        *(both if is_frame_first else both[::-1]),
        region("b", 13, 17, "Party", tags[1]),
        {"type": "relation", "from_id": "a", "to_id": "b", "labels": ["Goods"]},
    ]
    content = [{"data": {"text": "The buyer of Bolt"}, "annotations": [{"result": results}]}]
    (tmp_path / "a.json").write_text(json.dumps(content))
    assert marked(*read(tmp_path / "a.json")) == ["The [buyer](@Buy) of [Bolt](Goods)"]


def exported(folder, **tasks_by_annotator):
    with zipfile.ZipFile(folder / "export.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, tasks in tasks_by_annotator.items():
            archive.writestr(f"{name}.jsonl", as_lines(tasks))
    return folder / "export.zip"


def test_doccanos_zip_has_each_task_once_and_untouched_ones_are_not_complete(tmp_path, caplog):
    untouched = [task(labels=(), id=id) for id in (1, 2, 3)]
    path = exported(
        tmp_path,
        admin=[],
        ann=[task(BUYER, labels=LABELS[:2]), task(BUYER, GOODS, id=2), untouched[2]],
        bob=[task(BUYER, GOODS), *untouched[1:]],
    )
    for source in path, tmp_path:
        found = read(source, complete=True)
        assert [marked(record) for record in found[:2]] == [[BOUGHT]] * 2
        assert [record.complete for record in found] == [True, True, False]
    assert "is read (1):\n  " + f"{path}/bob.jsonl:1" in caplog.text
    assert "nobody seems to have annotated them (1)" in caplog.text
    write(path, tmp_path / "again.jsonl")
    assert evaluate(path, tmp_path / "again.jsonl")["roles"]["f1"] == 100


def test_a_flawed_line_a_broken_zip_and_another_zip_are_named(tmp_path):
    path = exported(tmp_path, all=[task(BUYER, GOODS), task((1, 7, "Buyer"), id=2)])
    with pytest.raises(SemisrlError, match=r"export\.zip/all\.jsonl:2: a relation has the id 7"):
        read(path)
    assert len(read(path, skip_invalid=True)) == 1
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(SemisrlError, match="not a whole zip file"):
        read(path)
    with pytest.raises(SemisrlError, match="unpack any other zip file"):
        read(exported(tmp_path, own=[{"text": "Bo left.", "frames": []}]))
    with pytest.raises(SemisrlError, match="unpacks to over 100 times its size"):
        read(exported(tmp_path, all=[{"text": " " * 51_000_000}]))


@pytest.mark.parametrize("format", ["doccano", "prodigy", "labelstudio", "brat", "webanno"])
def test_what_comes_back_from_a_tool_untouched_is_no_negative_example(tmp_path, format):
    given = [{"text": "Raw."}, *records(BOUGHT)]
    name = {"brat": "a", "webanno": "a", "labelstudio": "a.json"}.get(format, "a.jsonl")
    write(given, tmp_path / name, format=format)
    assert [record.complete for record in read(tmp_path / name, complete=True)] == [False, True]


@pytest.mark.parametrize("format", ["doccano", "prodigy"])
def test_nor_is_a_suggestion_that_nobody_has_checked(tmp_path, format):
    write(records(f"? {BOUGHT}"), tmp_path / "a.jsonl", format=format)
    assert not read(tmp_path / "a.jsonl", complete=True)[0].complete


TSV = """#FORMAT=WebAnno TSV 3.3
#T_SP=ner.NamedEntity|identifier|value
#T_RL=webanno.custom.Link|kind|sure|BT_ner.NamedEntity


#Text=Ann Lee took over Bolt
1-1 0-3 Ann *[1] Firm[1] Buyer yes 1-3[2_1]
1-2 4-7 Lee *[1] Firm[1] _ _ _
1-3 8-12 took Q1[2]|*[3] Buy[2]|Change[3] _ _ _
1-4 13-17 over Q1[2]|*[3] Buy[2]|Change[3] _ _ _
1-5 18-22 Bolt * Firm Goods|Theme|* *|*|* 1-3[2_0]|1-3[3_0]|1-1[1_0]
"""
TSV = "\n".join(row if row[:1] == "#" else row.replace(" ", "\t") for row in TSV.split("\n"))


def test_inceptions_relations_between_stacked_spans_of_several_tokens(tmp_path, caplog):
    (path := tmp_path / "a.tsv").write_text(TSV)
    with pytest.raises(SemisrlError, match="NamedEntity:FEATURE,Link:FEATURE; Link has: kind, s"):
        read(path)
    (record,) = read(path, layer="Link:kind")
    assert marked(record) == [
        "[Ann Lee](Buyer) [took over](@Buy) [Bolt](Goods)",
        "Ann Lee [took over](@Change) [Bolt](Theme)",
    ]
    assert record.frames[0].keys == {"attributes": {"identifier": "Q1"}}
    assert record.frames[0].roles[0].keys == {"type": "Firm"}
    assert "have no label or an end has no words (1):\n  " + f"{path}:11" in caplog.text
    assert read(path, layer="NamedEntity:identifier,Link:kind")[0].frames[0].frame == "Q1"
    path.write_text(TSV.replace("1-3[2_1]", "1-3[9_1]"))
    with pytest.raises(SemisrlError, match=r"tsv:7: the relation from '1-3\[9_1\]' does not join"):
        read(path, layer="Link:kind")


def test_dependencies_are_not_taken_for_roles(tmp_path, caplog):
    name = "de.tudarmstadt.ukp.dkpro.core.api.syntax.type.dependency.Dependency"
    (tmp_path / "a.tsv").write_text(TSV.replace("webanno.custom.Link", name))
    assert not read(tmp_path / "a.tsv")[0].frames and "Files with no layer" in caplog.text
