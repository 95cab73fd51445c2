import json

from support import run
from trees import TREES

NEGRA = TREES / "negra-style.dbr"


def test_convert_stats_parse_and_score(tmp_path):
    gold, parsed, logprobs = tmp_path / "gold.xml", tmp_path / "parsed.mrg", tmp_path / "logprobs"
    assert (
        run(
            "treebank", "convert", NEGRA, "-o", gold, "--apply", "resolve_crossing,virtual_root"
        ).exit_code
        == 0
    )
    before, after = (
        json.loads(run("treebank", "stats", path, "--json").stdout) for path in (NEGRA, gold)
    )
    assert (before["sentences"], before["tokens"], before["crossing_sentences"]) == (15, 119, 7)
    assert (after["tokens"], after["crossing_sentences"]) == (119, 0)
    assert "crossing sentences" in run("treebank", "stats", gold).stdout

    assert run("treebank", "parse", gold, gold, "-o", parsed, "--logprobs", logprobs).exit_code == 0
    assert [float(line) < 0 for line in logprobs.read_text().splitlines()] == [True] * 15
    assert json.loads(run("treebank", "score", gold, parsed, "--json").stdout)["f1"] == 100
    assert "100.00" in run("treebank", "score", gold, parsed, "--train", gold).stdout


def test_a_transform_comes_in_through_code(tmp_path):
    (tmp_path / "mine.py").write_text(
        "from spacy_semisrl.treebank import register_transform\n"
        "@register_transform('no_vp')\n"
        "def no_vp(tree, scheme):\n"
        "    tree.dissolve(lambda phrase: phrase.label == 'VP')\n"
    )
    result = run(
        "treebank", "stats", NEGRA, "--apply", "no_vp", "--code", tmp_path / "mine.py", "--json"
    )
    assert set(json.loads(result.stdout)["categories"]) == {"S", "NP", "PP"}


def test_compare_prints_its_variants(tmp_path):
    result = run("treebank", "compare", TREES / "compare.cfg", "-o", tmp_path)
    assert "flat_NU" in result.stdout and (tmp_path / "report.html").is_file()


def test_an_error_ends_with_a_message(tmp_path):
    result = run("treebank", "convert", NEGRA, "-o", tmp_path / "out.docx")
    assert result.exit_code == 1 and "give --to" in result.output and not any(tmp_path.iterdir())
