"""Input with no record that can be read is an error in each command, and the old output stays."""

import pytest

from spacy_semisrl import read

from support import EXAMPLE, ROOT, run

FLAWED = ROOT / "tests/formats/flawed/no-such-key.jsonl"
SEEDS = EXAMPLE / "seeds.roles"
SMALL = ["--base", "en_core_web_sm"]
COMMANDS = {
    "label": ["label", "PIPELINE", FLAWED],
    "convert": ["convert", FLAWED],
    "view": ["view", FLAWED],
    "evaluate": ["evaluate", FLAWED, FLAWED],
    "expand": ["expand", SEEDS, "--text", FLAWED, *SMALL],
    "suggest": ["suggest", "--lemma", "buy.v", "--text", FLAWED, *SMALL],
}


@pytest.mark.parametrize("name", COMMANDS)
def test_the_old_output_stays(tmp_path, request, name):
    output = tmp_path / {"view": "old.html", "evaluate": "old.json"}.get(name, "old.roles")
    output.write_text(old := "? We [bought](@Purchase) it.\n")
    arguments = [
        request.getfixturevalue("trained") if a == "PIPELINE" else a for a in COMMANDS[name]
    ]
    result = run(*arguments, "--skip-invalid", "--text-key", "content", "-o", output)
    assert result.exit_code == 1 and "no record that can be read" in result.stderr
    assert output.read_text() == old


def test_articles_are_labelled_with_their_keys(trained, tmp_path):
    articles = ROOT / "tests/formats/cases/articles.csv"
    assert run("label", trained, articles, "-o", tmp_path / "a.jsonl").exit_code == 0
    found = read(tmp_path / "a.jsonl")
    assert [record.keys for record in found] == [
        {"id": "1", "date": "2024-05-03"},
        {"id": "2", "date": "2024-05-09"},
    ]
    assert [r.words_at(f.target) for r in found for f in r.frames] == ["acquired", "sold"]
