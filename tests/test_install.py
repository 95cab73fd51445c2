"""The workflow `all` on a copy of the checkout, and what it builds in a new environment."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from support import EXAMPLE, ROOT

USE_PIPELINE = """
import json, spacy
(frame,) = spacy.load("en_my_deals")("The farm was sold to a neighbour.")._.frames
print(json.dumps([frame.name, *(role.span.text for role in frame.roles)]))
"""
USE_LIBRARY = """
import json, sys, spacy
nlp = spacy.load("en_my_deals", exclude=["frame_identifier", "role_labeler"])
nlp.add_pipe("role_projector").initialize(nlp=nlp, seeds=sys.argv[1])
(frame,) = nlp("The farm was sold to a neighbour.")._.frames
print(json.dumps([frame.name, *(role.span.text for role in frame.roles)]))
"""
EXPECTED = ["Sale", "The farm", "to a neighbour"]


def run(folder, *command):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    command = list(map(str, command))
    return subprocess.check_output(command, cwd=folder, env=environment, text=True)


@pytest.mark.slow
def test_the_packaged_pipeline_and_the_library_install_anywhere(tmp_path):
    if not shutil.which("git"):
        pytest.skip("git is not on PATH")
    checkout, files = tmp_path / "checkout", tmp_path / "my files"
    shutil.copytree(ROOT / "spacy_semisrl", checkout / "spacy_semisrl")
    shutil.copytree(ROOT / "scripts", checkout / "scripts")
    for name in ("pyproject.toml", "project.yml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, checkout)
    shutil.copytree(EXAMPLE, files)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for arguments in (["init"], ["add", "."], [*identity, "commit", "-m", "Copy"]):
        run(checkout, "git", *arguments)
    variables = ["--vars.seeds", files / "seeds.roles", "--vars.text", files / "raw.txt"]
    variables += ["--vars.name", "my_deals", "--vars.version", "1.2.0"]
    project = [sys.executable, "-m", "spacy", "project", "run"]
    run(checkout, *project, "all", ".", *variables)
    run(checkout, *project, "evaluate", ".", *variables, "--vars.test", files / "test.roles")
    assert json.loads((checkout / "metrics" / "my_deals.json").read_text())["roles"]["f1"] > 85
    wheels = sorted((checkout / "packages" / "en_my_deals-1.2.0" / "dist").iterdir())
    assert [wheel.name.split("-")[0] for wheel in wheels] == ["en_my_deals", "spacy_semisrl"]

    run(tmp_path, sys.executable, "-m", "venv", "venv")
    python = tmp_path / "venv" / "bin" / "python"
    pip = [python, "-m", "pip", "--quiet"]
    run(tmp_path, *pip, "install", "--no-compile", *wheels)
    assert json.loads(run(tmp_path, python, "-c", USE_PIPELINE)) == EXPECTED
    assert json.loads(run(tmp_path, python, "-c", USE_LIBRARY, files / "seeds.roles")) == EXPECTED

    run(tmp_path, *pip, "uninstall", "--yes", "spacy-semisrl")
    run(tmp_path, *pip, "install", f"git+{checkout.as_uri()}")
    semisrl = python.with_name("semisrl")
    run(tmp_path, semisrl, "train", files / "seeds.roles", "--base", "en_my_deals", "-o", "again")
    printed = run(
        tmp_path, semisrl, "label", "again", files / "new.txt", "--lines", "--to", "roles"
    )
    assert "[The vineyard](Asset) was [sold](@Sale)" in printed
