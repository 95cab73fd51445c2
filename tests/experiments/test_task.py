import json

import pytest
from lxml import html

from spacy_semisrl import SemisrlError, evaluate, label, read, write
from spacy_semisrl.treebank import compare
from spacy_semisrl.treebank.benepar import folder, training
from spacy_semisrl.treebank.experiments.task import Task

from support import EXAMPLE, run
from trees import ENGLISH

CONFIG = f"""
[compare]
steps = 12
[treebanks]
[treebanks.mine]
path = "{ENGLISH}"
[treebanks.mine.variants]
original = []
flat = ["flatten"]
"""
SEEDS, TEST = EXAMPLE / "seeds.roles", EXAMPLE / "test.roles"


@pytest.mark.slow
def test_three_parsers_and_the_task_stand_side_by_side_and_are_not_run_twice(tmp_path, monkeypatch):
    (tmp_path / "my.cfg").write_text(CONFIG)
    command = ["treebank", "compare", tmp_path / "my.cfg", "-o", tmp_path, "--workers", 1]
    command += ["--parser", "benepar", "--task", SEEDS, TEST, "--base", "en_core_web_sm"]
    printed = run(*command).stdout
    results = (tmp_path / "results.json").read_text()
    (treebank,) = json.loads(results)["treebanks"]
    assert treebank["variants"] == compare(tmp_path / "my.cfg")["treebanks"][0]["variants"]
    assert [(its["input"], its["steps"]) for its in treebank["benepar"]] == [
        *(("tags", 12), ("characters", 12))
    ]
    first, flat = (its["with_functions"] for its in treebank["benepar"][1]["variants"])
    change = flat["task"]["change"]["f1"]["value"]
    assert change == pytest.approx(flat["task"]["f1"] - first["task"]["f1"], abs=0.011)
    assert flat["task"]["gold"] == treebank["task"]["dependencies"]["gold"] > 0
    page = html.parse(tmp_path / "report.html").getroot().text_content()
    assert "benepar on tags" in page and "benepar on characters" in page
    assert f"{flat['task']['f1']:.2f}" in page and f"{flat['task']['f1']:.2f}" in printed

    monkeypatch.delattr(training, "train")
    assert run(*command).stdout == printed and (tmp_path / "results.json").read_text() == results


def test_the_task_scores_as_the_commands_do_and_trains_on_no_test_sentence(
    nlp, benepar_model, tmp_path
):
    write(
        [its for its in read(TEST) if its.frames and its.frames[0].is_named], tmp_path / "t.jsonl"
    )
    seeds = [its for its in read(SEEDS) if its.frames and its.frames[0].is_named]
    counts = Task(nlp, [*seeds, *read(TEST)], TEST).counts(folder.load(benepar_model))
    nlp.add_pipe("constituent_parser", config={"model": str(benepar_model)})
    labeler = nlp.add_pipe("role_labeler", config={"syntax": "constituents"})
    labeler.initialize(nlp=nlp, seeds=seeds)
    test = tmp_path / "t.jsonl"
    scores = evaluate(test, label(nlp, test, given="frames"), ceiling=nlp)
    right, predicted, gold, reached, fillers = map(sum, zip(*counts, strict=True))
    assert [right, predicted, gold] == [scores["roles"][k] for k in ("right", "predicted", "gold")]
    assert round(100 * reached / fillers, 2) == scores["ceiling"]


def test_the_task_needs_benepar(tmp_path):
    (tmp_path / "my.cfg").write_text(CONFIG)
    with pytest.raises(SemisrlError, match="--task needs --parser benepar"):
        compare(tmp_path / "my.cfg", task=(SEEDS, TEST))
