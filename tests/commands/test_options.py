"""An option is declared once, and is both a function's keyword and a command's flag."""

import inspect
import subprocess
import sys

import pytest
from typer.main import get_command

import spacy_semisrl
from spacy_semisrl import treebank
from spacy_semisrl.cli.app import app

ROLE_COMMANDS = dict(get_command(app).commands)
TREEBANK_COMMANDS = ROLE_COMMANDS.pop("treebank").commands
PAIRS = [
    pytest.param(library, name, command, id=f"{library.__name__}.{name}")
    for library, commands in ((spacy_semisrl, ROLE_COMMANDS), (treebank, TREEBANK_COMMANDS))
    for name, command in commands.items()
]


@pytest.mark.parametrize(("library", "name", "command"), PAIRS)
def test_a_function_shows_the_flags_of_its_command_as_keywords(library, name, command):
    function = getattr(library, name)
    keywords = inspect.signature(function).parameters
    assert "options" not in keywords
    shared = [flag for flag in command.params if flag.name in keywords]
    assert len(shared) > 3
    for flag in shared:
        assert f"\n    {flag.name}" in function.__doc__
        assert flag.default is None or flag.default == keywords[flag.name].default


def test_a_misspelt_or_missing_keyword_is_a_type_error():
    with pytest.raises(TypeError, match=r"train\(\) got an unexpected keyword .*'skip_invalids'"):
        spacy_semisrl.train("seeds.roles", skip_invalids=True)
    with pytest.raises(TypeError, match=r"expand\(\) missing a required .*'text'"):
        spacy_semisrl.expand("seeds.roles")


def test_help_does_not_wait_for_spacy():
    command = [sys.executable, "-X", "importtime", "-m", "spacy_semisrl", "train", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "typer" in imported and imported.isdisjoint({"spacy", "numpy"})
