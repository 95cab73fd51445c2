import json
import shutil

import numpy as np
import pytest
from lxml import html

from spacy_semisrl import SemisrlError
from spacy_semisrl.evaluation.bootstrap import Bootstrap
from spacy_semisrl.treebank import compare, convert, parse, read, score
from spacy_semisrl.treebank.splits import held_out_folds

from support import ROOT, needs_browser, shown_in_browser
from trees import TREES, trees_of

MARKUP = "<script>document.title='ran'</script>"


def config_for(folder, settings="", variants="a = []", path=TREES / "tueba-style.penn"):
    lines = ["[treebanks]", "[treebanks.t]", f'path = "{path}"', settings, "[treebanks.t.variants]"]
    text = "\n".join([*lines, variants])
    (folder / "my.cfg").write_text(text, encoding="utf-8")
    return folder / "my.cfg"


def test_the_example_gives_both_tables_a_plot_and_trees(tmp_path):
    results = compare(TREES / "compare.cfg", tmp_path)
    assert json.loads((tmp_path / "results.json").read_text()) == results
    page = html.parse(tmp_path / "report.html").getroot()
    assert "not scores of one task" in page.text_content()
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
    test, train = [trees[at] for at in fold], [t for at, t in enumerate(trees) if at not in fold]
    for key, names in (
        ("labelled", "remove_unary,drop_functions"),
        ("with_functions", "remove_unary"),
    ):
        parsed = [found.tree for found in parse(train, test, apply=[names, "markovize"])]
        assert first[key]["f1"] == score(test, parsed, apply=names)["with_functions"]["f1"]
        assert (
            same[key]["f1_change"]
            == same[key]["shared_recall_change"]
            == {"value": 0, "interval": [0, 0]}
        )


def test_folds_test_each_sentence_once_and_keep_repeats_together():
    trees = trees_of("".join(f"(NN w{number % 50})" for number in range(100)))
    folds = held_out_folds(trees, 4, 0)
    assert sorted(at for fold in folds for at in fold) == list(range(100))
    assert all((at + 50) % 100 in fold for fold in folds for at in fold)
    assert len(held_out_folds(trees, 1, 0)[0]) == 10
    assert held_out_folds(trees, 4, 0) == folds != held_out_folds(trees, 4, 1)


def test_long_sentences_are_left_out(tmp_path):
    (treebank,) = compare(config_for(tmp_path, "max_words = 7"))["treebanks"]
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
    results = compare(ROOT / "configs" / "kuebler-2005.cfg", data=tmp_path)
    assert [variant["name"] for its in results["treebanks"] for variant in its["variants"]] == [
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
        ({"settings": "fold = 2"}, "'fold', but must be one of"),
        ({"settings": "folds = 0"}, "from 1 up"),
        ({"settings": 'parser = "lopar"'}, "must be one of: pcfg"),
        ({"settings": 'scheme = "x"'}, "must be one of: auto"),
        ({"variants": 'a = ["flaten"]'}, "'flaten'"),
        ({"variants": ""}, "at least one"),
    ],
)
def test_mistakes_in_the_config_are_named(tmp_path, changes, message):
    with pytest.raises(SemisrlError, match=rf"my\.cfg: \[treebanks\.t\]: .*{message}"):
        compare(config_for(tmp_path, **changes))


def test_too_few_sentences_are_refused(tmp_path):
    with pytest.raises(SemisrlError, match="too few different sentences"):
        compare(config_for(tmp_path, "folds = 16"))


@pytest.mark.parametrize(
    ("settings", "variant", "message"),
    [
        ("path = 3", "[]", "name its file or folder"),
        ('path = "."', "null", "the variant a must be a list of transforms"),
        ('path = "."', "[1]", "the variant a must be a list of transforms"),
        ('path = "."\nparser = ["pcfg"]', "[]", "the parser is"),
    ],
)
def test_a_value_of_the_wrong_type_is_named(tmp_path, settings, variant, message):
    (tmp_path / "my.cfg").write_text(
        f"[treebanks]\n[treebanks.t]\n{settings}\n[treebanks.t.variants]\na = {variant}\n"
    )
    with pytest.raises(SemisrlError, match=rf"\[treebanks\.t\]: {message}"):
        compare(tmp_path / "my.cfg")


def test_an_output_below_a_file_is_refused_before_the_work(tmp_path):
    config = config_for(tmp_path, "folds = 16")
    with pytest.raises(SemisrlError, match=r"my\.cfg: the output must be a folder"):
        compare(config, tmp_path / "my.cfg" / "report")
