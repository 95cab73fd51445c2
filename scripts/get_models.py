"""Install the named spaCy pipelines into this environment, if they are missing.

They come from conda-forge where a conda client is on PATH, and otherwise from `spacy download`.
"""

import shutil
import subprocess
import sys
import sysconfig
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

CLIENTS = ("micromamba", "mamba", "conda")


def from_conda_forge(client: str, name: str) -> bool:
    site_packages = Path(sysconfig.get_path("purelib"))
    with TemporaryDirectory() as scratch:
        prefix = Path(scratch, "prefix")
        options = ["--yes", "--quiet", "--no-deps", "--override-channels", "-c", "conda-forge"]
        command = [client, "create", *options, "--prefix", str(prefix), f"spacy-model-{name}"]
        if subprocess.run(command, check=False).returncode:
            return False
        # Clients differ in where they put a package in a prefix that has no Python.
        package = next(prefix.rglob(f"{name}/__init__.py")).parent
        for folder in (*package.parent.glob(f"{name}-*-info"), package):
            shutil.copytree(folder, site_packages / folder.name, dirs_exist_ok=True)
    return True


def main(names: list[str]) -> None:
    client = next(filter(shutil.which, CLIENTS), None)
    for name in names:
        if find_spec(name) is None:
            print(f"Getting {name}", flush=True)
            if not (client and from_conda_forge(client, name)):
                subprocess.run([sys.executable, "-m", "spacy", "download", name], check=True)


if __name__ == "__main__":
    main(sys.argv[1:])
