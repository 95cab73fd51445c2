"""docs/tutorial.md, block by block."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from support import ROOT, needs_browser, run


def review(page_file, download):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(page_file.resolve().as_uri())
        page.keyboard.type("ar")
        with page.expect_download() as saved:
            page.keyboard.press("d")
        saved.value.save_as(download)


@needs_browser
@pytest.mark.slow
def test_its_commands_lead_from_raw_text_to_a_table_of_events(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    # The package goes to a folder of its own, and not into the environment of the tests.
    monkeypatch.setenv("PYTHONPATH", "site")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    seeds = Path("assets/seeds.roles")
    blocks = re.findall(
        r"```(\w+)\n(.*?)```", (ROOT / "docs" / "tutorial.md").read_text("utf-8"), re.S
    )
    assert {kind for kind, _ in blocks} == {"sh", "text", "roles", "python"}
    for kind, content in blocks:
        if kind == "text":
            assert seeds.read_text() == content
        elif kind == "roles":
            seeds.write_text(content)
        elif kind == "python":
            printed = subprocess.check_output([sys.executable, "-c", content], text=True)
            assert printed == "".join(re.findall(r"(?m)^# (.*\n)", content))
        for line in content.splitlines() if kind == "sh" else ():
            if line.startswith("semisrl"):
                assert run(*shlex.split(line)[1:]).exit_code == 0
            else:
                command = line.replace("pip install", "pip install --no-deps --target site")
                subprocess.run(command, shell=True, check=True, capture_output=True)
            if line.endswith("projected.html"):
                review(Path("corpus/projected.html"), "assets/reviewed.jsonl")
    assert Path("corpus/next.html").is_file()
