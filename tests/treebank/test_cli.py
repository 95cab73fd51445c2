import json
import re

import pytest
from typer.testing import CliRunner

from spacy_semisrl.cli.app import app
from spacy_semisrl.treebank import read, write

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


def test_an_error_ends_with_a_message(tmp_path):
    result = run("treebank", "convert", NEGRA, "-o", tmp_path / "out.docx")
    assert result.exit_code == 1 and "give --to" in result.output and not any(tmp_path.iterdir())


def test_search_lists_and_counts():
    listed = run("treebank", "search", "NP:SB $ (VP < NP)", NEGRA).stdout.splitlines()
    assert listed and all(re.match(r".*negra-style\.dbr:\d+\t\(NP-SB \(", line) for line in listed)
    counts = json.loads(
        run("treebank", "search", "NP:SB $ (VP < NP)", NEGRA, "--count", "--json").stdout
    )
    assert counts["labels"] == [{"label": "NP", "function": "SB", "matches": len(listed)}]
    assert "PP" in run("treebank", "search", "__:MO", NEGRA, "--count").stdout
    first = json.loads(run("treebank", "search", "S", NEGRA, "--json", "--limit", 1).stdout)
    assert first["words"][0] == 0 and first["origin"].endswith(":1")


def test_score_prints_errors_and_the_difference_from_other_parses(tmp_path):
    train, plain, partial = (tmp_path / f"{name}.mrg" for name in ("train", "plain", "partial"))
    write(list(read(NEGRA))[:8], train)
    assert "--fallback gives" in run("treebank", "parse", train, NEGRA, "-o", plain).output
    run("treebank", "parse", train, NEGRA, "-o", partial, "--fallback")
    printed = run("treebank", "score", NEGRA, partial, "--against", plain).stdout
    assert re.search(r"no parse +0 +0 +[1-9]", printed) and re.search(r"f1 .* \+\d.* to ", printed)
    assert "discontinuous" in printed and re.search(r"\n *SB +\d", printed)


def test_trees_come_from_standard_input_and_go_to_standard_output():
    def piped(*arguments):
        text = "(S (NP (NN a)))\n(S (NP )\n"
        return CliRunner().invoke(app, ["treebank", *arguments, "--skip-invalid"], text).stdout

    assert piped("convert", "-", "-o", "-", "--apply", "remove_unary") == "(NN a)\n"
    assert piped("parse", "-", "-", "-o", "-") == "(S (NP (NN a)))\n"
    assert json.loads(piped("score", "-", "-", "--json"))["sentences"] == 1
    assert json.loads(piped("stats", "-", "--json"))["sentences"] == 1
    assert piped("search", "NP", "-") == "-:1\t(NP (NN a))\n"
    assert piped("view", "-", "-o", "-").count("<svg") == 1


@pytest.mark.parametrize(
    "command",
    [
        "convert a.mrg -o scheme.toml --to brackets --scheme scheme.toml",
        "parse a.mrg a.mrg -o out.mrg --logprobs a.mrg",
        "parse a.mrg a.mrg -o scheme.toml --scheme scheme.toml",
        "view a.mrg a.html -o a.html",
        "compare my.cfg -o .",
    ],
)
def test_no_output_takes_the_place_of_an_input(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = dict.fromkeys(["a.mrg", "a.html", "report.html"], "(NN a)") | {
        "scheme.toml": "version = 1",
        "my.cfg": '[treebanks]\n[treebanks.t]\npath = "report.html"\n'
        "[treebanks.t.variants]\na = []",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert "among the inputs" in run("treebank", *command.split()).output
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files
