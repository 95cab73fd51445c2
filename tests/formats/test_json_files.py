"""Event corpora, and JSON that is not a record a line. All annotations are model-written."""

import json

import pytest
from typer.testing import CliRunner

from spacy_semisrl import SemisrlError, read
from spacy_semisrl.cli.app import app

from support import ROOT, marked

CASES = ROOT / "tests/formats/cases"
LAYOUTS = {
    "lines": lambda values: "\n".join(map(json.dumps, values)),
    "list": json.dumps,
    "indented list": lambda values: "\n" + json.dumps(values, indent=1, sort_keys=True),
    "fenced lines": lambda values: "\n".join(["```json", *map(json.dumps, values), "```"]),
    "fenced list": lambda values: f"```\n{json.dumps(values, indent=1)}\n```\n",
    "indented objects": lambda values: "\n".join(json.dumps(v, indent=2) for v in values),
}
OWN = {"data": {"a": 1}, "text": "Ann sold.", "frames": [{"frame": "Sale", "target": "sold"}]}
BOUGHT = "[Ann](Buyer) [bought](@Buy) [Bolt's  mill](Goods)."


def saved(folder, values, layout="lines", name="a.json"):
    (folder / name).write_text(LAYOUTS[layout](values))
    return folder / name


def window(offsets=((0, 1), (1, 2), (2, 5)), **keys):
    buyer, trigger, goods = (
        {"start": start, "end": end, "text": words}
        for (start, end), words in zip(offsets, ("Ann", "bought", "Bolt 's mill"), strict=True)
    )
    arguments = [{"entity_id": 0, "role": "Buyer"}, {"role": "Goods"} | goods]
    return {
        "doc_id": "d",
        "wnd_id": "d-1",
        "text": "Ann bought Bolt's  mill.",
        "tokens": ["Ann", "bought", "Bolt", "'s", "mill", "."],
        "pieces": ["Ann"],
        "entity_mentions": [{"id": 0, "entity_type": "PER"} | buyer],
        "event_mentions": [{"event_type": "Buy", "trigger": trigger, "arguments": arguments}],
    } | keys


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", ["event-mentions.jsonl", "doccano.jsonl", "prodigy.jsonl", "own"])
def test_each_layout_of_json_gives_the_same_records(tmp_path, caplog, name, layout):
    value = OWN if name == "own" else json.loads((CASES / name).read_text())
    expected = read(saved(tmp_path, [value] * 2, name="a.jsonl"))
    (tmp_path / "a.jsonl").unlink()
    path = saved(tmp_path, [value] * 2, layout)
    assert read(path) == read(tmp_path) == expected and expected[0].frames and not caplog.text
    piped = CliRunner().invoke(app, ["convert", "-", "-o", "-"], input=path.read_bytes())
    assert read(map(json.loads, piped.stdout.splitlines())) == expected


def test_a_list_of_raw_texts_is_read_alone_and_in_a_folder(tmp_path):
    path = saved(tmp_path, [{"text": "Bo left.", "data": {"page": 1}}], "list")
    assert [(r.text, r.keys) for r in read([path, tmp_path])] == [
        ("Bo left.", {"data": {"page": 1}})
    ] * 2


def test_the_flaws_of_a_list_have_their_line(tmp_path):
    path = saved(tmp_path, [OWN, {"frames": []}, OWN], "indented list")
    with pytest.raises(SemisrlError, match=r"a\.json:15, record 2: the record has no 'text'"):
        read(path)
    assert len(read(path, skip_invalid=True)) == 2
    whole = path.read_bytes()
    for content, message in [
        (whole[:-2], r"json:18: the list is cut off"),
        (whole.replace(b'"Sale"', b"Sale"), r"json:9:14: not JSON"),
        (whole.replace(b"Sale", b"Sal\xe9"), r"json:9: the byte E9"),
    ]:
        path.write_bytes(content)
        with pytest.raises(SemisrlError, match=message):
            read(path, skip_invalid=True)


@pytest.mark.parametrize(
    "offsets", [((0, 1), (1, 2), (2, 5)), ((0, 0), ("1", "1"), (2, 4)), ((0, 3), (4, 10), (11, 23))]
)
def test_mentions_count_tokens_with_or_without_the_last_or_characters(tmp_path, caplog, offsets):
    (record,) = read(saved(tmp_path, [window(offsets)]))
    assert marked(record) == [BOUGHT] and not caplog.text
    assert record.text == "Ann bought Bolt's  mill." and not record.complete
    assert record.keys == {"id": "d-1", "doc_id": "d", "wnd_id": "d-1"}
    assert record.frames[0].roles[0].keys == {"type": "PER"}


def test_the_text_is_made_of_the_tokens_if_it_is_missing_or_another(tmp_path, caplog):
    windows = [window(text=None, event_mentions=[]), window(text="Ann has bought Bolt's mill.")]
    empty, other = read(saved(tmp_path, windows), complete=True)
    assert empty.text == other.text == "Ann bought Bolt 's mill ." and empty.complete
    assert marked(other) == ["[Ann](Buyer) [bought](@Buy) [Bolt 's mill](Goods) ."]
    assert "differ from it (1)" in caplog.text and "a.json:2: 'bought'" in caplog.text


@pytest.mark.parametrize(
    ("flawed", "message"),
    [
        (window(((0, 1), (2, 3), (2, 5))), r"\[2, 3\] of Buy have the words 'Bolt', not 'bought'"),
        (window(((0, 1), (1, 2), (2, 50))), r"\[2, 50\] of Goods are out of range"),
        (window(entity_mentions=[]), "no entity has its entity_id 0"),
        (window(event_mentions=[{"trigger": {}}]), "an event has no 'event_type'"),
        (window(tokens=[["Ann"]]), "'tokens' must be a list of strings"),
    ],
)
def test_a_flawed_mention_is_named_and_can_be_left_out(tmp_path, flawed, message):
    path = saved(tmp_path, [window(), flawed])
    with pytest.raises(SemisrlError, match=rf"a\.json:2: .*{message}\n--skip-invalid"):
        read(path)
    assert len(read(path, skip_invalid=True)) == 1
