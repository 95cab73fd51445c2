"""Standard input and output, and what reaches a terminal."""

import json
import os
import re
import resource
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import typer
from typer.testing import CliRunner

from spacy_semisrl.cli.app import app
from spacy_semisrl.formats.catalog import FORMATS

from support import SEEDS, run
from trees import ENGLISH

SEMISRL = [sys.executable, "-m", "spacy_semisrl"]
# Copied before any test has registered a format
BUILT_IN = dict(FORMATS)
CODES = "\x1b[2J\x9b\x07"
MARKED = {
    "text": "Ann sold the farm",
    f"key{CODES}": 1,
    "frames": [
        {"frame": f"F{CODES}", "target": [[4, 8]], "roles": [{"role": CODES, "spans": [[0, 3]]}]}
    ],
}


def piped(text, *arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), text, catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return result.stdout


@pytest.fixture
def workspace(tmp_path, monkeypatch, deals):
    """An empty working folder, in which the pipeline of any name is loaded already."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("spacy.load", lambda name: deals)
    return tmp_path


def test_commands_make_a_pipeline(workspace):
    line = "[The farm](Asset) was [sold](@Sale) [to a neighbour](Buyer).\n"
    (workspace / "gold.roles").write_text(line)
    labelled = piped("The farm was sold to a neighbour.\n", "label", "deals", "-", "--lines")
    assert piped(labelled, "label", "deals", "-", "--from", "jsonl", "--to", "roles") == line
    assert piped(labelled, "convert", "-", "--to", "roles", "-o", "-") == line
    assert json.loads(piped(line, "convert", "-", "-o", "-"))["frames"][0]["frame"] == "Sale"
    scores = piped(labelled, "evaluate", "gold.roles", "-", "-o", "-")
    assert json.loads(scores)["roles"]["f1"] == 100
    assert "neighbour" in piped(labelled, "view", "-", "-o", "-")
    trees = piped(ENGLISH.read_text(), "treebank", "convert", "-", "--to", "tiger", "-o", "-")
    assert json.loads(piped(trees, "treebank", "stats", "-", "--json"))["sentences"] == 15
    assert os.listdir() == ["gold.roles"]  # noqa: PTH208


def test_raw_text_that_is_read_twice_may_come_from_a_pipe(workspace):
    (workspace / "seeds.roles").write_text(SEEDS[0])
    os.mkfifo(fifo := workspace / "out.roles")
    with ThreadPoolExecutor() as pool:
        received = pool.submit(fifo.read_text)
        arguments = "expand", "seeds.roles", "--text", "-", "--cap", 5, "-o", fifo
        try:
            piped("Ann punched Bo in the nose.", *arguments)
        finally:
            os.close(os.open(fifo, os.O_RDWR))  # After a failure, this lets the reader go.
    assert "[Ann](Agent) [punched](@Cause_harm) [Bo](Victim)" in received.result()


@pytest.mark.parametrize(
    "arguments",
    [
        "evaluate a.jsonl a.jsonl --per role",
        "evaluate a.jsonl a.jsonl --per frame --against b?.jsonl",
        "label deals a.jsonl --given frames --to readable",
        "label deals a.jsonl --given frames --to readable-table",
        "convert b?.jsonl -o c?.csv",
        "convert missing?.jsonl -o c.csv",
        "view a.jsonl -o c?.html",
        "treebank stats a.mrg --scheme penn",
        "treebank search S a.mrg --scheme penn",
        "treebank score a.mrg a.mrg --scheme penn",
    ],
)
def test_escape_codes_are_shown_and_not_obeyed(workspace, arguments):
    for name in ("a.jsonl", f"b{CODES}.jsonl"):
        (workspace / name).write_text(json.dumps(MARKED))
    (workspace / "a.mrg").write_text(f"(S (NP{CODES} (NN Rain)) (VP (VBD fell)))", "utf-8")
    result = run(*arguments.replace("?", CODES).split(" "))
    printed = (result.stdout_bytes + result.stderr_bytes).decode()
    assert "[2J" in printed and set(printed).isdisjoint("\x1b\x9b\x07")


def test_an_error_of_usage_shows_escape_codes():
    result = subprocess.run([*SEMISRL, "label", "a", "b", CODES], capture_output=True, text=True)
    assert "[2J" in result.stderr and "\x1b[2J" not in result.stderr


@pytest.mark.parametrize(
    "arguments",
    [
        ["--help"],
        ["treebank", "stats", ENGLISH],
        ["treebank", "stats", ENGLISH, "--json"],
        ["treebank", "convert", ENGLISH, "--to", "brackets", "-o", "-"],
    ],
)
def test_a_failed_write_to_standard_output_is_one_message(tmp_path, arguments):
    def run_with(**options):
        result = subprocess.run(
            [*SEMISRL, *arguments], stderr=subprocess.PIPE, text=True, **options
        )
        return result.returncode, result.stderr

    with (tmp_path / "full").open("ab") as file:
        file.truncate(limit := 1 << 20)
        limited = run_with(
            stdout=file,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        )
    assert limited == (1, "Error: standard output: File too large\n")
    closed = run_with(preexec_fn=lambda: os.close(1))
    assert closed == (1, "Error: standard output: Bad file descriptor\n")
    reader, writer = os.pipe()
    os.close(reader)
    assert run_with(stdout=writer)[1] == ""


def test_a_redirection_does_not_hide_that_the_output_is_an_input(tmp_path):
    (path := tmp_path / "a.mrg").write_text(ENGLISH.read_text())
    convert = [*SEMISRL, "treebank", "convert", "--to", "brackets"]
    with path.open("rb") as source, path.open("ab") as output:
        assert subprocess.run([*convert, "-", "-o", path], stdin=source).returncode == 1
        assert subprocess.run([*convert, path, "-o", "-"], stdout=output).returncode == 1
    assert path.read_text() == ENGLISH.read_text()


def test_help_names_every_format():
    options = typer.main.get_command(app).commands["convert"].params
    named = {option.name: set(re.findall(r"\w+", option.help or "")) for option in options}
    assert {name for name, entry in BUILT_IN.items() if entry.read} <= named["from_format"]
    assert {name for name, entry in BUILT_IN.items() if entry.is_writable} <= named["to_format"]
