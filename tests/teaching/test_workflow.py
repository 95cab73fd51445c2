import shutil
import subprocess
import sys
import zipfile

import pytest
import spacy
from chat_server import chat_server

from support import ROOT, summary


@pytest.mark.slow
def test_the_workflow_goes_from_definitions_and_text_to_a_wheel(folder):
    shutil.copytree(ROOT / "spacy_semisrl", folder / "spacy_semisrl")
    shutil.copytree(ROOT / "scripts", folder / "scripts")
    for name in ("pyproject.toml", "project.yml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    command = [sys.executable, "-m", "spacy", "project", "run", "teach", "."]
    command += ["--vars.definitions", "trade.toml", "--vars.text", "raw.txt"]
    with chat_server() as server:
        subprocess.run(
            [*command, "--vars.url", server.url, "--vars.model", "qwen3:32b"], check=True
        )
    assert {request["model"] for request in server.requests} == {"qwen3:32b"}
    [wheel] = folder.glob("packages/*/dist/en_roles*.whl")
    zipfile.ZipFile(wheel).extractall("installed")
    doc = spacy.load(folder / "installed/en_roles/en_roles-0.1.0")("Brazil bought cotton.")
    assert summary(doc) == [("Trade", [("Buyer", "Brazil"), ("Commodity", "cotton")])]
    assert doc._.frames[0].roles[1].description == "what is bought"
