import csv
import json
import re
import shutil
from urllib.parse import unquote

import numpy as np
import pytest
from lxml import html

from spacy_semisrl import SemisrlError
from spacy_semisrl.evaluation.bootstrap import Bootstrap
from spacy_semisrl.treebank import (
    DROP,
    compare,
    convert,
    parse,
    read,
    register_transform,
    score,
    transform,
)
from spacy_semisrl.treebank.experiments.variants_config import read_treebanks
from spacy_semisrl.treebank.experiments.variants_scores import common_results
from spacy_semisrl.treebank.parameters import default_parameters
from spacy_semisrl.treebank.parseval import count_brackets
from spacy_semisrl.treebank.pcfg.parser import PCFG
from spacy_semisrl.treebank.scheme import choose_scheme
from spacy_semisrl.treebank.splits import held_out_folds

from support import ROOT, needs_browser, run, shown_in_browser
from trees import ENGLISH, TREES, trees_of

MARKUP = "<script>document.title='ran'</script>"
VALID_CONFIG = """
[compare]
folds = 2
[treebanks]
[treebanks.t]
path = "."
seed = 3
[treebanks.t.variants]
flat = []
"""


def config_for(folder, settings="", variants="a = []", path=TREES / "tueba-style.penn"):
    lines = ["[treebanks]", "[treebanks.t]", f'path = "{path}"', settings, "[treebanks.t.variants]"]
    text = "\n".join([*lines, variants])
    (folder / "my.cfg").write_text(text, encoding="utf-8")
    return folder / "my.cfg"


def test_the_example_gives_both_tables_a_plot_and_trees(tmp_path):
    assert "flat_NU" in run("treebank", "compare", TREES / "compare.cfg", "-o", tmp_path).stdout
    results = json.loads((tmp_path / "results.json").read_text())
    page = html.parse(tmp_path / "report.html").getroot()
    assert "not directly comparable" in page.text_content()
    assert len(page.findall(".//img")) == 2
    drawn = [caption.text for caption in page.iter("figcaption")]
    assert drawn[:5] == ["as read", "original", "traces", "fields", "fields_split"]
    unary = results["treebanks"][1]["variants"][1]["labelled"]
    assert f"{unary['f1']:.2f}" in page.text_content() and unary["sentences"] == 15
    assert unary["f1_interval"][0] < unary["f1"] < unary["f1_interval"][1]


def test_the_figures_are_those_of_parse_and_score_on_held_out_sentences(tmp_path):
    trees = list(read(TREES / "tueba-style.penn"))
    config = config_for(
        tmp_path, "seed = 3", 'a = ["remove_unary", "markovize"]\nb = "remove_unary,markovize"'
    )
    first, same = compare(config)["treebanks"][0]["variants"]
    (fold,) = held_out_folds(trees, 1, 3)
    test, train = (
        [trees[index] for index in fold],
        [t for index, t in enumerate(trees) if index not in fold],
    )
    for key, names in (
        ("labelled", "remove_unary,drop_functions"),
        ("with_functions", "remove_unary"),
    ):
        parsed = [result.tree for result in parse(train, test, apply=[names, "markovize"])]
        assert first[key]["f1"] == score(test, parsed, apply=names)["with_functions"]["f1"]
        assert (
            same[key]["f1_change"]
            == same[key]["shared_recall_change"]
            == {"value": 0, "interval": [0, 0]}
        )


def test_folds_test_each_sentence_once_and_keep_repeats_together():
    trees = trees_of("".join(f"(NN w{number % 50})" for number in range(100)))
    folds = held_out_folds(trees, 4, 0)
    assert sorted(index for fold in folds for index in fold) == list(range(100))
    assert all((index + 50) % 100 in fold for fold in folds for index in fold)
    assert len(held_out_folds(trees, 1, 0)[0]) == 10
    assert held_out_folds(trees, 4, 0) == folds != held_out_folds(trees, 4, 1)


def test_long_sentences_are_left_out(tmp_path):
    results = compare(config_for(tmp_path, "max_words = 7"), tmp_path)
    assert json.loads((tmp_path / "results.json").read_text()) == results
    (treebank,) = results["treebanks"]
    assert (treebank["sentences"], treebank["too_long"]) == (7, 8)


def test_the_bootstrap_agrees_with_the_normal_interval_of_a_proportion():
    parts = np.array([[number % 2, 1] for number in range(2500)])
    assert Bootstrap(2500, 1000, 0).interval(parts) == pytest.approx([48.04, 51.96], abs=0.25)


def test_the_papers_config_runs_on_files_of_those_names(tmp_path):
    for source, name in (
        ("negra-style.dbr", "negra-corpus.export"),
        ("tueba-style.penn", "tuebadz.export"),
    ):
        convert(TREES / source, tmp_path / name, to_format="export3")
        (tmp_path / name).write_text((tmp_path / name).read_text("utf-8"), "latin-1")
    results = compare(ROOT / "spacy_semisrl/configs" / "kuebler-2005.cfg", data=tmp_path)
    assert [
        variant["name"] for treebank in results["treebanks"] for variant in treebank["variants"]
    ] == [
        *("NEGRA", "NEGRA+traces", "NE_field", "NE_field_split"),
        *("TüBa-D/Z", "Tü_NU", "Tü_flat", "Tü_flat_NU"),
    ]


@needs_browser
def test_a_browser_draws_the_report_and_markup_stays_text(tmp_path):
    shutil.copy(TREES / "tueba-style.penn", tmp_path / "t.penn")
    text = (tmp_path / "t.penn").read_text("utf-8").replace("($. .)", f"($. {MARKUP})")
    (tmp_path / "t.penn").write_text(text, "utf-8")
    compare(config_for(tmp_path, path="t.penn"), tmp_path)
    page = shown_in_browser(tmp_path / "report.html")
    assert page.body.get("data-widths") == "true"
    assert page.findtext(".//title") != "ran" and MARKUP in page.find(".//svg").text_content()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"path": "absent.mrg"}, "absent.mrg: no such file.*--data"),
        ({"settings": 'scheme = "x"'}, "must be one of: auto"),
        ({"variants": 'a = ["flaten"]'}, "'flaten'"),
    ],
)
def test_an_unknown_file_scheme_or_transform_is_named(tmp_path, changes, message):
    with pytest.raises(SemisrlError, match=rf"my\.cfg: \[treebanks\.t\]: .*{message}"):
        compare(config_for(tmp_path, **changes))


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("folds = 2", "fold = 2", ["compare", "'fold'", "max_words, folds"]),
        ("folds = 2", "folds = -7", ["compare", "folds", "-7", "1"]),
        ("seed = 3", "folds = 345", ["treebanks", "folds", "345", "100"]),
        ("seed = 3", "seed = true", ["seed", "True", "integer"]),
        ("seed = 3", "task = 5", ["task", "5", "boolean"]),
        ("seed = 3", "minutes = -2.5", ["minutes", "-2.5", "0"]),
        ("seed = 3", 'parser = "lopar"', ["parser", "'lopar'", "pcfg", "benepar"]),
        ("seed = 3", 'parser = ["x"]', ["parser", "['x']", "pcfg", "benepar"]),
        ("seed = 3", 'inputs = ["words"]', ["inputs", "'words'", "characters"]),
        ("seed = 3", "inputs = []", ["inputs", "[]", "at least 1"]),
        ('path = "."', "path = 37", ["path", "37", "list"]),
        ('path = "."', "", ["path"]),
        ("flat = []", "flat = null", ["variants", "flat", "None", "list"]),
        ("flat = []", "flat = [37]", ["variants", "flat", "37", "string"]),
        ("flat = []", "", ["variants", "at least 1"]),
        ("[compare]", "[comparison]", ["'comparison'", "compare, treebanks, paths"]),
    ],
)
def test_a_bad_setting_is_named_with_its_value_and_what_is_allowed(tmp_path, old, new, expected):
    config = tmp_path / "my.cfg"
    config.write_text(VALID_CONFIG.replace(old, new))
    with pytest.raises(SemisrlError) as raised:
        compare(config)
    assert str(raised.value).startswith(str(config))
    # Without pydantic's links, whose version number could stand in for an expected value.
    message = re.sub(r"https://\S+", "", str(raised.value).replace(str(config), ""))
    assert [part for part in expected if part not in message] == []


def test_a_treebank_overrides_shared_settings_even_with_a_default_value(tmp_path):
    config = tmp_path / "my.cfg"
    text = VALID_CONFIG.replace("folds = 2", "folds = 2\nseed = 9\nsteps = 12")
    config.write_text(text.replace("seed = 3", "seed = 0\nnote = 2005"))
    (treebank,) = read_treebanks(config, tmp_path, parser="benepar")
    assert (treebank.folds, treebank.seed, treebank.note) == (2, 0, "2005")
    assert [(model.input, repr(model.steps)) for model in treebank.benepar] == [
        ("tags", "12"),
        ("characters", "12"),
    ]


def test_too_few_sentences_are_refused(tmp_path):
    with pytest.raises(SemisrlError, match="too few different sentences"):
        compare(config_for(tmp_path, "folds = 16"))


def test_an_output_below_a_file_is_refused_before_the_work(tmp_path):
    config = config_for(tmp_path, "folds = 16")
    with pytest.raises(SemisrlError, match=r"my\.cfg: the output must be a folder"):
        compare(config, tmp_path / "my.cfg" / "report")


def test_the_kept_parses_give_the_same_scores_and_a_second_run_parses_nothing(
    tmp_path, monkeypatch
):
    variants = 'a = ["resolve_crossing"]\nb/c = ["resolve_crossing_with_traces", "markovize"]'
    config = config_for(tmp_path, "folds = 3", variants, TREES / "negra-style.dbr")
    results = compare(config, tmp_path / "out", fallback=True)
    (treebank,) = results["treebanks"]
    split = json.loads((tmp_path / "out" / treebank["folder"] / "split.json").read_text())
    crossing = list(read(tmp_path / "out" / treebank["folder"] / "test.dbr"))
    by_origin = {tree.origin: repr(tree) for tree in read(TREES / "negra-style.dbr")}
    origins = [split["sentences"][index]["origin"] for fold in split["folds"] for index in fold]
    assert list(map(repr, crossing)) == [by_origin[origin] for origin in origins]
    for variant in treebank["variants"]:
        folder, figures = tmp_path / "out" / variant["folder"], variant["with_functions"]
        plain = score(folder / "gold.mrg", folder / "pcfg.mrg")
        assert plain["f1"] == variant["labelled"]["f1"]
        assert plain["errors"] == variant["labelled"]["errors"]
        parsed = folder / "pcfg-functions.mrg"
        assert score(folder / "gold.mrg", parsed)["with_functions"]["f1"] == figures["f1"]
        restored = score(crossing, transform(parsed, "restore_crossing"))
        assert restored["discontinuous"] == figures["against_crossing"]["discontinuous"]
    assert restored["discontinuous"]["matched"] > 0

    without_fallback = compare(config, tmp_path / "out")
    assert (
        without_fallback["treebanks"][0]["variants"][1]["with_functions"]["recall"]
        < figures["recall"]
    )
    monkeypatch.delattr(PCFG, "parse")
    assert compare(config, tmp_path / "out", fallback=True) == results


def test_every_variant_is_checked_before_any_is_parsed(tmp_path, monkeypatch):
    second = (
        f'[treebanks.u]\npath = "{ENGLISH}"\n[treebanks.u.variants]\nc = []\nd = ["insert_fields"]'
    )
    monkeypatch.delattr(PCFG, "parse")
    with pytest.raises(SemisrlError, match=r"u, variant d: .*has no \[topology\]"):
        compare(config_for(tmp_path, variants=f"a = []\n{second}"), tmp_path / "out")


def test_a_variant_may_drop_trees_and_words_and_all_are_tested_on_the_same_sentences(tmp_path):
    @register_transform("short_and_without_articles")
    def change(tree, scheme):
        if len(tree.words()) > 8:
            return DROP
        return tree.delete(lambda node: node.label == "ART")

    config = config_for(tmp_path, "folds = 2", 'a = []\nb = ["short_and_without_articles"]')
    (treebank,) = compare(config, tmp_path / "out")["treebanks"]
    first, second = treebank["variants"]
    assert second["dropped"] == 15 - treebank["test_sentences"] > 0
    assert first["labelled"]["sentences"] == second["labelled"]["sentences"]
    assert second["labelled"]["shared_brackets"] == first["labelled"]["gold"]


def test_the_report_concludes_marks_warns_and_has_its_tables_as_files(tmp_path, caplog):
    config = config_for(tmp_path, "folds = 5", '+a_1 = []\nNU = ["remove_unary"]')
    first, second = (v["labelled"] for v in compare(config, tmp_path)["treebanks"][0]["variants"])
    change, by_error = second["shared_recall_change"], second["shared_recall_change_by_error"]
    assert sum(c["value"] for c in by_error.values()) == pytest.approx(change["value"], abs=0.01)
    page = html.parse(tmp_path / "report.html").getroot()
    conclusion = page.find(".//li").text_content()
    lead = first["common_recall"]["lead"]
    assert f"It leads NU by {lead['value']:.1f} points (95% interval +" in conclusion
    assert lead["value"] == -change["value"]
    assert f"No variant has a higher F1 than +a_1, at {first['f1']:.1f}" in conclusion
    assert change["interval"][1] < 0 and f"NU loses {-change['value']:.1f} points" in conclusion
    assert page.find_class("best")[0].text == f"★ {first['common_recall']['value']:.2f}"
    assert page.find_class("loss")[0].text_content().endswith(f"{-change['value']:.2f}*")
    assert "too small" in page.find_class("warning")[0].text and "too small" in caplog.text
    links = [link.get("href") for link in page.iter("a") if link.get("href")[0] != "#"]
    assert len(links) > 10 and all((tmp_path / unquote(link)).is_file() for link in links)

    with (tmp_path / "tables" / "t.pcfg.labelled.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert [(row["variant"], float(row["F1"])) for row in rows] == [
        ("'+a_1", first["f1"]),
        ("NU", second["f1"]),
    ]
    assert float(rows[1]["change of shared recall, high"]) == change["interval"][1]
    latex = (tmp_path / "tables" / "t.pcfg.labelled.tex").read_text("utf-8")
    assert (
        rf"+a\_1 & $\mathbf{{{first['common_recall']['value']:.2f}}}" in latex
        and r"not parsed, \%" in latex
    )


def test_variants_are_ranked_on_the_same_brackets_and_the_best_is_tested_against_the_second():
    def counts(gold, parsed):
        (tree,), (parse,) = trees_of(gold), trees_of(parsed)
        return count_brackets(tree, parse, default_parameters(choose_scheme("penn")))

    # Only A and B are in all variants. "deep" finds most brackets, but they are its own.
    plain = "(S (A (X a) (X b)) (B (X c) (X d)) (X e))"
    deep = "(T (A (C (X a)) (C (X b))) (B (C (X c)) (C (X d))) (X e))"
    short = "(U (A (X a) (X b)) (B (X c) (X d)))"
    runs = {
        "plain": [counts(plain, plain), counts(plain, plain.replace("B", "Z"))] * 50,
        "deep": [counts(deep, deep.replace("A", "Z"))] * 100,
        "short": [counts(short, short)] * 100,
    }
    common = common_results(runs, False, Bootstrap(100, 1000, 0))
    assert [(c["value"], c["brackets"]) for c in common.values()] == [
        (75, 200),
        (50, 200),
        (100, 200),
    ]
    lead = common["short"]["lead"]
    assert (lead["over"], lead["value"]) == ("plain", 25) and "lead" not in common["plain"]
    assert lead["interval"] == pytest.approx([20.1, 29.9], abs=0.8)
    renamed = plain.replace("(A", "(D").replace("(B", "(E").replace("(S", "(F")
    apart = {"plain": runs["plain"][:1], "renamed": [counts(renamed, renamed)]}
    assert common_results(apart, False, Bootstrap(1, 10, 0)) == {}


def test_the_kept_parses_are_never_read_as_part_of_the_treebank(tmp_path):
    shutil.copy(TREES / "tueba-style.penn", tmp_path)
    config = config_for(tmp_path, path=".")
    assert (
        compare(config, tmp_path / "out")
        == compare(config, tmp_path / "out")
        == compare(config_for(tmp_path, path="tueba-style.penn"))
    )
    with pytest.raises(SemisrlError, match="among the inputs"):
        compare(config_for(tmp_path, path="out/parses/t/test.dbr"), tmp_path / "out")
