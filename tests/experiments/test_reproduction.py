import json
import re
import shutil
import zlib
from collections import Counter

import pytest
from lxml import html

from spacy_semisrl import SemisrlError, experiment, read
from spacy_semisrl.corpus.parsing import Parser
from spacy_semisrl.data.records import sentence_key
from spacy_semisrl.experiments.bench import Bench
from spacy_semisrl.experiments.draws import Exemplars
from spacy_semisrl.experiments.methods import METHODS
from spacy_semisrl.reports.reproduction import write_report
from spacy_semisrl.training.presets import preset_config

from support import ROOT, needs_browser, shown_in_browser

CONFIG = (ROOT / "spacy_semisrl/configs" / "reproduce-srl.cfg").read_text()
SMALL = {
    "lemmas": 4,
    "draws": [0, 1],
    "neighbours": [1, 2],
    "neighbours_seeds": 1,
    "tuning_seeds": 1,
    "tuning_evaluations": 3,
    "wordsim_pipelines": ["not_installed"],
    **{name: [1] for name in METHODS},
    "paper": [1, 5, "all"],
    "fast": [1, 5],
    "fast-background": [0, 1],
}


def write_config(path, **settings):
    content = CONFIG
    for name, value in settings.items():
        content = re.sub(rf"(?m)^{name} = .*", f"{name} = {json.dumps(value)}", content)
    path.write_text(content)
    return path


@pytest.fixture(scope="module")
def folder(tmp_path_factory, small_framenet):
    """A finished experiment, with the number of times that each text was parsed."""
    folder = tmp_path_factory.mktemp("reproduction")
    (folder / "pairs.tsv").write_text("boat\tcart\t6\nfarmer\tuncle\t7\nfarmer\tlamp\t1\n")
    paths = {"framenet": str(small_framenet), "wordsim": str(folder / "pairs.tsv")}
    parsed, parse = Counter(), Parser.parse

    def counting(parser, docs):
        parsed.update(doc.text for doc in docs)
        return parse(parser, docs)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Parser, "parse", counting)
        experiment(write_config(folder / "small.cfg", **SMALL, **paths), folder)
    (folder / "parsed.json").write_text(json.dumps(parsed))
    return folder


@pytest.fixture(scope="module")
def results(folder):
    return json.loads((folder / "results.json").read_text())


def test_each_sentence_is_parsed_once(folder):
    parsed = json.loads((folder / "parsed.json").read_text())
    del parsed["This is a sentence."]  # It lets components set themselves up.
    assert len(parsed) > 200 and set(parsed.values()) == {1}


def test_the_methods_do_what_they_say(results):
    rows = {(row["method"], row["seeds"], row["k"]): row for row in results["means"]}
    sizes = [rows["paper-printed", 1, k]["training_frames"] for k in (1, 2)]
    assert rows["paper", 1, 0]["training_frames"] == 4 < sizes[0] < sizes[1] <= 12
    assert rows["paper-self-training", 1, 2]["training_frames"] == sizes[1]
    assert rows["paper", "all", 0]["annotated_frames"] == 32
    assert rows["fast-suggested", 1, 0]["annotated_roles"] > rows["fast", 1, 0]["annotated_roles"]
    assert rows["fast-background", 0, 0]["annotated_frames"] == 0
    assert rows["fast-background", 0, 0]["f1"] > 60
    assert rows["fast-background", 1, 0]["gain"] > 5 and rows["fast-background", 1, 0]["saved"] > 0
    by_rank = results["projections"]["paper-text"]["by_rank"]
    assert [row["rank"] for row in by_rank] == [1, 2] and by_rank[0]["precision"] > 80
    assert results["proposals"][0]["precision"] > 50
    assert [row["vectors"] for row in results["wordsim"]][-1] == "en_core_web_md"


def test_a_stopped_run_goes_on_to_the_same_results(folder, results, tmp_path, monkeypatch):
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    lost, damaged = [
        path
        for path in (tmp_path / "runs").glob("*/*/*")
        if b"by_target" in zlib.decompress(path.read_bytes())
    ][:2]
    lost.unlink()
    damaged.write_text('{"roles')
    repeated, run = [], Bench.run
    monkeypatch.setattr(Bench, "run", lambda *args: repeated.append(args[1]) or run(*args))
    assert experiment(tmp_path / "small.cfg", tmp_path) == results
    assert len(repeated) == 2
    assert (tmp_path / "report.html").read_bytes() == (folder / "report.html").read_bytes()


def test_a_run_is_redone_when_its_presets_config_changes(folder, tmp_path, monkeypatch):
    def edited(preset):
        config = preset_config(preset)
        config["training"]["seed"] += preset == "fast"
        return config

    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    repeated, run = [], Bench.run
    monkeypatch.setattr(Bench, "run", lambda *args: repeated.append(args[1]) or run(*args))
    monkeypatch.setattr("spacy_semisrl.experiments.laboratory.preset_config", edited)
    experiment(tmp_path / "small.cfg", tmp_path)
    assert {setting.method.partition("-")[0] for setting in repeated} == {"fast"}


def test_no_test_sentence_or_drawn_verb_is_in_the_background(small_framenet):
    records = read(small_framenet)
    exemplars = Exemplars(records)
    draw = exemplars.draw(0, word_class="v", lemmas=4, lemma_set="test")
    # Another verb is annotated in a copy of each test sentence.
    for test, other in zip(draw.test, exemplars.background(draw), strict=False):
        records.append(type(test)(test.text.upper(), other.frames))
    exemplars = Exemplars(records)
    background, texts = exemplars.background(draw), exemplars.texts(draw)
    assert len(background) == 110
    assert draw.training.keys().isdisjoint(record.frames[0].lemma for record in background)
    assert draw.held_out().isdisjoint(sentence_key(record.text) for record in background + texts)


def test_the_report_sets_the_paper_beside_us(folder, results):
    page = html.parse(folder / "report.html")
    (row,) = page.xpath("//tr[th='≤ 5 seeds']")
    cells = [cell.text_content() for cell in row]
    (ours,) = (r for r in results["means"] if (r["method"], r["seeds"]) == ("paper", 5))
    assert cells[4] == f"{ours['f1']:.1f} ± {ours['sd']:.1f}"
    assert cells[7:11] == ["450", "29.7", "38.4", "33.5"]


@needs_browser
def test_a_browser_draws_the_plots_and_runs_no_name(results, tmp_path):
    name = "<script>document.title = 'ran'</script>"
    write_report(results | {"base": name}, tmp_path / "report.html")
    shown = shown_in_browser(tmp_path / "report.html")
    assert shown.body.get("data-widths") == "true,true"
    assert shown.findtext(".//title") != "ran" and name in shown.body.text_content()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"fast": [0]}, "fast needs at least 1 seed"),
        ({"fast": ["most"]}, "methods.fast.* has 'most'"),
        ({"draws": [1, 1]}, "count twice"),
        ({"k": 0}, "k has 0, but it should be greater than 0"),
        ({"tuning_evaluations": 0}, "paper-tuned needs"),
        ({"framenet": None}, "--framenet"),
    ],
)
def test_mistakes_in_the_config_are_named(tmp_path, settings, cause):
    with pytest.raises(SemisrlError, match=rf"bad\.cfg: .*{cause}"):
        experiment(write_config(tmp_path / "bad.cfg", **settings))
