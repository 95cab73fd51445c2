"""The commands with the lowest versions that pyproject.toml allows, and on the newest Python."""

import os
import shutil
import subprocess
import sys
import sysconfig
from importlib.util import find_spec
from pathlib import Path

import pytest

from support import ROOT

NEWEST_PYTHON = "3.13"
# These run the commands that need no torch, and open stored pipelines.
TESTS = ["tests/cli", "tests/files", "tests/corpus/test_workers.py", "tests/stored/test_stored.py"]
NEED_MORE = (
    "encoder or benepar or waiting or span_tagger or a_reader or names_its_models or saved_again"
    " or an_old_config or users_component"
)
TESTS += ["-k", f"not ({NEED_MORE}) and (not is_lost or annotate or view)"]


def run(*command):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    subprocess.run(list(map(str, command)), cwd=ROOT, env=environment, check=True)


def uv(*arguments):
    run(sys.executable, "-m", "uv", "--quiet", *arguments)


def newest_python(folder):
    """Return conda-forge's Python if a conda client is on PATH, or else the version, for uv."""
    client = next(filter(shutil.which, ("micromamba", "mamba", "conda")), None)
    if client is None:
        return NEWEST_PYTHON
    channel = ["--override-channels", "-c", "conda-forge"]
    run(client, "create", "-yq", "--prefix", folder, *channel, f"python={NEWEST_PYTHON}")
    return folder / "bin" / "python"


@pytest.mark.slow
@pytest.mark.parametrize("resolution", ["lowest-direct", "highest"])
def test_the_commands_work(tmp_path, resolution):
    checkout, venv = tmp_path / "checkout", tmp_path / "venv"
    shutil.copytree(
        ROOT / "spacy_semisrl", checkout / "spacy_semisrl", ignore=shutil.ignore_patterns("__pyc*")
    )
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, checkout)
    python = newest_python(tmp_path / "python") if resolution == "highest" else sys.executable
    uv("venv", venv, "--python", python)
    install = ["pip", "install", "--python", venv]
    wanted = ["--requirements", checkout / "pyproject.toml", "--extra=dask", "--extra=annotate"]
    uv(*install, *wanted, "--resolution", resolution, "--only-binary", ":all:")
    uv(*install, checkout, "pytest", "hypothesis", "playwright")  # As conftest.py imports them
    model = Path(find_spec("en_core_web_md").origin).parent
    site_packages = next(venv.glob("lib/*/site-packages"))
    for folder in (model, *Path(sysconfig.get_path("purelib")).glob(f"{model.name}-*-info")):
        (site_packages / folder.name).symlink_to(folder)
    # The script does not put the working folder on the path, so the installed copy is tested.
    run(
        venv / "bin" / "pytest",
        "-q",
        "-p",
        "no:cacheprovider",
        "--basetemp",
        tmp_path / "t",
        *TESTS,
    )
