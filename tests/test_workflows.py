"""project.yml in a clone that has no symlinks, with its commands split as on Windows too."""

import hashlib
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import srsly
from typer.main import get_command
from weasel.cli import run
from weasel.cli.assets import project_assets
from weasel.util import commands, load_project_config

from spacy_semisrl import cli, read, read_frames

from propbank_release import write_propbank
from support import ROOT

PROJECT = srsly.read_yaml(ROOT / "project.yml")
PATHS = [name for name, value in PROJECT["vars"].items() if str(value).startswith("assets/")]


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)


@pytest.fixture
def clone(tmp_path):
    """The files that workflows use, and in place of the symlink the text file that git makes."""
    for name in "spacy_semisrl/configs", "examples":
        shutil.copytree(ROOT / name, tmp_path / "clone" / name)
    shutil.copy(ROOT / "project.yml", tmp_path / "clone")
    (tmp_path / "clone" / "configs").write_text("spacy_semisrl/configs")
    return tmp_path / "clone"


@pytest.fixture
def on_windows(monkeypatch):
    """Have Weasel split as on Windows, and run our scripts in this process, which is quicker."""

    def run_script(command, capture):
        _, _, module, *arguments = command
        if module.startswith("scripts."):
            monkeypatch.setattr(sys, "argv", [module, *arguments])
            monkeypatch.delitem(sys.modules, module, raising=False)
            try:
                runpy.run_module(module, run_name="__main__")
            except SystemExit as end:
                if end.code:
                    raise

    monkeypatch.syspath_prepend(ROOT)
    monkeypatch.setattr(commands, "is_windows", True)
    monkeypatch.setattr(run, "run_command", run_script)


@pytest.mark.parametrize(
    ("is_windows", "path"), [(True, "C:/Users/O'Neil/my files"), (False, "/O'Neil/my files")]
)
def test_each_command_gets_whole_paths_and_flags_that_it_knows(
    clone, on_windows, monkeypatch, is_windows, path
):
    def parse():
        command, arguments = app, sys.argv[1:]
        while hasattr(command, "commands"):
            command = command.commands[arguments.pop(0)]
        command.make_context("semisrl", arguments[:])
        seen.extend(arguments)

    app, seen = get_command(cli.app), []
    monkeypatch.setattr(commands, "is_windows", is_windows)
    monkeypatch.setattr(cli, "main", parse)
    monkeypatch.chdir(clone)
    project = load_project_config(clone, overrides={f"vars.{name}": path for name in PATHS})
    for command in project["commands"]:
        run.run_commands(command["script"], silent=True)
        seen += command.get("deps", [])
    assert {argument for argument in seen if "Neil" in argument or '"' in argument} == {path}
    configs = {argument for argument in seen if "configs" in argument}
    assert len(configs) > 5 and all(Path(config).exists() for config in configs)
    assert not (clone / "assets" / "framenet_v17.zip").exists()


@pytest.mark.slow
def test_a_workflow_runs_with_windows_splitting(clone, on_windows):
    (own := clone / "my trees").mkdir()
    for file in (clone / "examples" / "trees").iterdir():
        shutil.copy(file, own)
    variables = {"vars.comparison": "my trees/compare.cfg", "vars.treebanks": "my trees"}
    run.project_run(clone, "reproduce-treebank", overrides=variables)
    assert "variant" in (clone / "metrics/reproduce-treebank/report.html").read_text("utf-8")


@pytest.mark.slow
def test_the_workflow_all_runs_with_windows_splitting(clone, on_windows):
    shutil.copytree(clone / "examples" / "deals", clone / "my files")
    variables = {f"vars.{name}": f"my files/{name}.roles" for name in ("seeds", "test")}
    variables["vars.text"] = "my files/raw.txt"
    for name in "all", "evaluate":
        run.project_run(clone, name, overrides=variables)
    assert srsly.read_json(clone / "metrics" / "roles.json")["roles"]["f1"] > 85


def test_a_workflow_fetches_only_what_it_needs_and_only_once(tmp_path, clone, on_windows):
    sources, project = (
        write_propbank(tmp_path / "sources", (3, 2, 1)),
        srsly.read_yaml(ROOT / "project.yml"),
    )
    (archive := sources / "framenet.zip").write_bytes(b"zip")
    for asset in project["assets"]:
        if "git" in asset:
            repository = sources / Path(asset["dest"]).name
            (repository / "large").mkdir()
            (repository / "large" / "file").touch()
            for arguments in (
                ["init", "-b", asset["git"]["branch"]],
                ["add", "."],
                ["commit", "-m."],
            ):
                git(repository, *arguments)
            asset["git"]["repo"] = repository.as_uri()
        else:
            asset["url"], framenet = archive.as_uri(), asset
    srsly.write_yaml(clone / "project.yml", project)
    with pytest.raises(SystemExit, match="0"):
        project_assets(clone)
    run.project_run(clone, "propbank-english-fetch")
    fetched = clone / "assets" / "propbank"
    assert read(fetched) == read(sources) and read_frames(fetched) == read_frames(sources)
    assert not [*fetched.glob("*/large"), *clone.glob("assets/*.zip")]
    with pytest.raises(SystemExit, match=r"framenet_v17\.zip was not fetched: its checksum"):
        run.project_run(clone, "framenet-fetch")
    framenet["checksum"] = hashlib.md5(b"zip").hexdigest()
    srsly.write_yaml(clone / "project.yml", project)
    run.project_run(clone, "framenet-fetch")
    shutil.rmtree(sources)
    for name in "framenet-fetch", "propbank-english-fetch":
        run.project_run(clone, name)
    assert (clone / framenet["dest"]).read_bytes() == b"zip" and read_frames(fetched)


@pytest.mark.parametrize("asset", ["framenet", "propbank_english"])
def test_just_the_workflows_that_read_an_asset_begin_by_fetching_it(asset):
    scripts = {command["name"]: " ".join(command["script"]) for command in PROJECT["commands"]}
    fetch = f"{asset.replace('_', '-')}-fetch"
    for first, *steps in PROJECT["workflows"].values():
        is_read = any(f"${{vars.{asset}}}" in scripts[step] for step in steps if step != fetch)
        assert (first == fetch) == (is_read or f"${{vars.{asset}}}" in scripts[first])
