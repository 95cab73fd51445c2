"""docs/treebank.md: its commands run, and print what it shows."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from support import ROOT, run


def lines_of(text):
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]


def shows(excerpt, text):
    """Whether `excerpt` is `text`, but for spacing and the lines that "…" stands for."""
    parts = [r"(.*\n)*" if line == "…" else re.escape(line + "\n") for line in lines_of(excerpt)]
    return re.fullmatch("".join(parts), "\n".join(lines_of(text)) + "\n") is not None


@pytest.mark.slow
def test_its_commands_print_what_it_shows(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples" / "trees", tmp_path / "examples" / "trees")
    monkeypatch.chdir(tmp_path)
    guide = (ROOT / "docs" / "treebank.md").read_text("utf-8")
    blocks = re.findall(r"```(\w+)\n(.*?)```", guide, re.S)
    assert {kind for kind, _ in blocks} == {"sh", "text", "ini"}
    for kind, content in blocks:
        if kind == "sh":
            result = run(*shlex.split(content)[1:])
            assert result.exit_code == 0, result.output
        elif kind == "text":
            assert shows(content, result.stdout), result.stdout
        else:
            config = Path("examples/trees/compare.cfg").read_text("utf-8")
            assert shows(f"{content}…", re.sub(r"(?m)^#.*", "", config))
    page = " ".join(Path("metrics/fields.html").read_text("utf-8").split())
    assert "fields wins, as original has no parse (3)" in page
    assert "differs by no more than chance" in Path("metrics/trees/report.html").read_text("utf-8")
