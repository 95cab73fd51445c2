"""Fetch those assets of project.yml that belong at or under some paths, unless they are there.

`spacy project assets` fetches the assets of all workflows, and clones each repository anew with
its whole history. A path at which no asset belongs is the user's own copy, and is left alone.
"""

import hashlib
import subprocess
import sys
from pathlib import Path
from typing import Any
from urllib.request import urlretrieve

import srsly

from spacy_semisrl.files import replacing

from .semisrl import unquoted


def download(asset: dict[str, Any], path: Path) -> None:
    urlretrieve(asset["url"], path)
    with path.open("rb") as file:
        checksum = hashlib.file_digest(file, "md5").hexdigest()
    if checksum != asset["checksum"]:
        raise OSError(f"its checksum is {checksum}, and not {asset['checksum']}")


def clone(source: dict[str, Any], path: Path) -> None:
    """Clone the last commit of a branch, with only the files at its top and in its `folders`."""
    options = ["--depth", "1", "--filter=blob:none", "--sparse", "--branch", source["branch"]]
    git = ["git", "-c", "advice.detachedHead=false", "-c", "core.longpaths=true"]
    subprocess.run([*git, "clone", *options, source["repo"], str(path)], check=True)
    subprocess.run([*git, "sparse-checkout", "set", *source["folders"]], cwd=path, check=True)


def main(wanted: list[str]) -> None:
    folders = [Path(unquoted(path)).resolve() for path in wanted]
    for asset in srsly.read_yaml("project.yml")["assets"]:
        path = Path(asset["dest"])
        if path.exists() or not any(map(path.resolve().is_relative_to, folders)):
            continue
        print(f"Fetching {path}: {asset['description']}", flush=True)
        try:
            with replacing(path) as scratch:
                if "git" in asset:
                    clone(asset["git"], scratch)
                else:
                    download(asset, scratch)
        except (OSError, subprocess.CalledProcessError) as error:
            sys.exit(f"Error: {path} was not fetched: {error}. Run this again, or name your copy.")


if __name__ == "__main__":
    main(sys.argv[1:])
