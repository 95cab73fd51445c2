import json
import os
import re
import subprocess
import sys

import pytest

from spacy_semisrl import read

from support import EXAMPLE, SEEDS, run

ON_TREE = {
    "text": "Anna aiziet",
    "frames": [{"frame": "Go", "target": [[5, 11]], "roles": [{"role": "A", "spans": [[0, 4]]}]}],
    "semisrl": {
        "tree": {
            "words": ["Anna", "aiziet"],
            "spaces": [True, False],
            "heads": [1, 1],
            "deps": ["nsubj", "root"],
        }
    },
}


@pytest.fixture
def loaded(trained, deals, monkeypatch):
    """The trained pipeline's folder, which commands get without loading it each time."""
    monkeypatch.setattr("spacy_semisrl.commands.label.load", {str(trained): deals}.get)
    return trained


def test_the_commands_in_turn(trained, tmp_path):
    gold, predicted = tmp_path / "gold.jsonl", tmp_path / "predicted.spacy"
    assert run("convert", EXAMPLE / "test.roles", "-o", gold).exit_code == 0
    assert run("label", trained, gold, "--given", "frames", "-o", predicted).exit_code == 0
    scores = json.loads(run("evaluate", gold, predicted, "--json").stdout)
    assert scores["roles"]["f1"] > 85
    table = run("evaluate", gold, predicted).stdout
    assert f"{scores['roles']['f1']:.1f}" in table and "Given as gold: frames" in table


def test_label_prints_only_records(loaded, tmp_path):
    (tmp_path / "in.txt").write_text("[bold]Zoë sold a ship.\nNothing.\n", encoding="cp1252")
    result = run("label", loaded, tmp_path / "in.txt", "--lines", "--encoding", "cp1252")
    texts = [json.loads(line)["text"] for line in result.stdout.splitlines()]
    assert texts == ["[bold]Zoë sold a ship.", "Nothing."]


def test_expand_takes_several_texts(tmp_path):
    (tmp_path / "seeds.roles").write_text("\n".join(SEEDS))
    (tmp_path / "a.txt").write_text("Ann punched Bo in the nose.")
    (tmp_path / "b.jsonl").write_text('{"body": "Microsoft acquired a startup."}')
    texts = ["--text", tmp_path / "a.txt", "--text", tmp_path / "b.jsonl", "--text-key", "body"]
    result = run("expand", tmp_path / "seeds.roles", *texts, "-o", tmp_path / "out.jsonl")
    assert "onto 2 new sentences" in result.stderr
    assert len(read(tmp_path / "out.jsonl")) == 2


def test_a_failed_command_leaves_its_earlier_output(tmp_path):
    seeds, output = tmp_path / "seeds.jsonl", tmp_path / "out"
    seeds.write_text(json.dumps(ON_TREE))
    assert "Learned 1 frame" in run("train", seeds, "-o", output, "--base", "blank:lv").stderr
    before = {path: path.read_bytes() for path in output.rglob("*") if path.is_file()}
    seeds.write_text(json.dumps(ON_TREE) + "\n" + json.dumps(ON_TREE).replace("11]", "99]"))
    result = run("train", seeds, "-o", output, "--base", "blank:lv")
    assert result.exit_code == 1
    assert "seeds.jsonl:2: the offsets [5, 99] of the target are out of range" in result.stderr
    assert {path: path.read_bytes() for path in output.rglob("*") if path.is_file()} == before


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("train missing.roles -o out", "missing.roles: no such file"),
        ("train seeds.roles -o out --text missing.txt", "missing.txt: no such file"),
        ("train empty.roles -o out --base blank:en", "no frame to learn from"),
        ("train seeds.roles -o out --base blank:en", "seeds.roles:1: the pipeline has no parser"),
        ("train seeds.roles -o out --base nothing", "nothing: no such folder or installed"),
        ("train seeds.roles -o out --base blank:zzz", "does not load"),
        ("train seeds.roles -o out --preset best", "one of: fast, paper"),
        ("train seeds.roles -o out --spans word", "one of: phrase, mention, head"),
        ("train seeds.roles -o out --scheme penn", "one of: auto, english"),
        ("train seeds.roles -o out --code missing.py", "needs a Python file"),
        ("train seeds.roles -o seeds.roles", "must be a folder, and this is a file"),
        ("train seeds.roles -o .", "is no spaCy pipeline"),
        ("train seeds.roles -o out --gpu-id 0 --workers 2", "--gpu-id is for one process"),
        ("label . seeds.roles", "does not load"),
        ("convert seeds.roles -o out.pdf", "must end in one of"),
        ("convert seeds.roles -o out.jsonl --encoding nope", "no text encoding"),
        ("convert seeds.roles -o seeds.roles/out.jsonl", "seeds.roles"),
        ("evaluate empty.roles empty.roles", "nothing to score"),
        ("experiment seeds.roles -o metrics --framenet .", "seeds.roles"),
    ],
)
def test_mistakes_get_a_message(tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "seeds.roles").write_text(SEEDS[0])
    (tmp_path / "empty.roles").write_text("Nothing is marked here.")
    result = run(*arguments.split())
    assert result.exit_code == 1
    assert cause in result.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["empty.roles", "seeds.roles"]


def test_the_help_of_train_groups_its_options():
    printed = re.sub(r"\x1b\[[\d;]*m", "", run("train", "--help").stdout)
    panels = {
        heading: re.findall(r"^│ [ *]{0,3}(--?[a-z-]+)", body, re.M)
        for heading, body in re.findall(r"╭─ ([\w ]+) ─(.*?)╰", printed, re.S)
    }
    assert panels["Options"] == ["--output", "--help"]
    assert "--dev" in panels["Data"] and "--preset" in panels["Model"]
    assert "--text" in panels["Raw text"] and "--base" in panels["Parsing"]


def test_having_the_package_loads_nothing_heavy():
    program = "import sys, spacy; spacy.blank('en'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "spacy_semisrl.pipeline.factories" in modules
    assert {"numba", "sklearn", "scipy.optimize", "lxml", "spacy_semisrl.syntax"}.isdisjoint(
        modules
    )


def test_label_prints_readable_roles_to_a_terminal_and_json_lines_to_a_program(loaded, tmp_path):
    (tmp_path / "new.txt").write_text("It \x1b[2Jrained. The farm was sold to a neighbour.")
    command = [sys.executable, "-m", "spacy_semisrl", "label", loaded, tmp_path / "new.txt"]
    assert json.loads(run(*command[3:]).stdout)["frames"][0]["frame"] == "Sale"
    ours, terminal = os.openpty()
    environment = {name: value for name, value in os.environ.items() if "COLOR" not in name}
    subprocess.run(command, stdout=terminal, check=True, env=environment | {"TERM": "xterm"})
    printed = os.read(ours, 10_000).decode()
    assert "\x1b[1;33msold" in printed and "\x1b[2J" not in printed
    assert re.search(r"Asset +The farm +[01]\.\d\d", re.sub(r"\x1b\[[\d;]*m", "", printed))


def test_convert_names_both_of_two_spellings(tmp_path):
    (tmp_path / "a.roles").write_text("[Lee](Agent) [left](@Go).\n[Bo](agent) [ran](@Go).")
    result = run("convert", tmp_path / "a.roles", "-o", tmp_path / "b.ann")
    assert "'agent' here and 'Agent' at" in result.stderr


def test_label_prints_and_writes_the_table_of_events(loaded, tmp_path):
    text = "Norvale Corp said it may sell the mills. The company plans to sell the mills in June."
    (tmp_path / "news.txt").write_text(text)
    printed = run("label", loaded, tmp_path / "news.txt", "--to", "readable-table").stdout
    assert printed.split()[:5] == ["Sale", "status", "cue", "Seller", "Asset"]
    assert "sell possible may Norvale Corp the mills" in " ".join(printed.split())
    for merge, rows in ([], 2), (["--merge"], 1):
        written = run("label", loaded, tmp_path / "news.txt", "--to", "table", *merge).stdout
        assert written.count("Sale,possible,") == rows
