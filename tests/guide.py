"""Follows a page of the manual as its reader would, block by block, and checks what it shows.

sh           Each line is run.
text         The commands above printed these lines, in a row but where "…" stands for some.
python       It is run, and prints just what its comments at the margin say.
title="X"    The block is the file X, and is written. Of a file in examples/, it is a part.
"""

import io
import re
import shlex
import shutil
import tomllib
from contextlib import redirect_stdout
from pathlib import Path

import pytest
import spacy
from spacy.cli import app as spacy_app
from typer.testing import CliRunner
from weasel.cli import run as weasel

from support import ROOT, run

_BLOCK = re.compile(r'^```(\w*)(?: title="(.+?)")?\n(.*?)^```$', re.M | re.S)


def follow(page, folder, *, replace=(), after=()):
    """Run a page's examples in a folder, which is made to look like the checkout.

    `replace` maps words of the page to what is run in their place. `after` maps the end of a
    command to a function that does what the reader is then told to do by hand.
    """
    for name in "examples", "spacy_semisrl/configs":
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "project.yml", folder)
    source = (ROOT / page).read_text("utf-8")
    for old, new in dict(replace).items():
        assert old in source
        source = source.replace(old, new)
    blocks = _BLOCK.findall(source)
    assert blocks and 2 * len(blocks) == source.count("```"), "a block would not be run"
    shell, names, by_hand = _Shell(), {}, dict(after)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setattr(weasel, "run_command", lambda command, capture: shell.run(command))
        for kind, title, content in blocks:
            if title.startswith("examples/"):
                assert shows(re.sub(r"(?m)^#.*", "", Path(title).read_text("utf-8")), content)
            elif title:
                Path(title).write_text(content, "utf-8")
            elif kind == "sh":
                shell.printed = ""
                for line in content.replace("\\\n", "").splitlines():
                    shell.run(words := shlex.split(line, comments=True))
                    for end in [end for end in by_hand if shlex.join(words).endswith(end)]:
                        by_hand.pop(end)()
            elif kind == "python":
                with redirect_stdout(io.StringIO()) as printed:
                    exec(content, names)
                assert printed.getvalue() == "".join(re.findall(r"(?m)^# (.*\n)", content))
            else:
                assert kind == "text", f"nothing checks a block of {kind!r} with no title"
                assert shows(shell.printed, content), f"{content}\nis not in\n{shell.printed}"
    assert not by_hand


def shows(printed, shown):
    """Return whether a block's lines were printed, but for their spacing."""
    lines = (r"(?:.*\n)*?" if line == "…\n" else re.escape(line) for line in _lines(shown))
    return bool(re.search(f"(?m)^{''.join(lines)}", "".join(_lines(printed))))


def _lines(text):
    return [f"{' '.join(line.split())}\n" for line in text.splitlines() if line.strip()]


class _Shell:
    """Runs commands in this process, which spares each the seconds that spaCy takes to start.

    It downloads and installs nothing, and builds a package as a folder and not as a wheel.
    test_install.py builds real wheels, and installs them in a new environment.
    """

    printed = ""

    def run(self, words):
        if words[1:2] == ["-m"]:  # python -m MODULE
            words = words[2:]
        match words:
            case ["semisrl" | "scripts.semisrl", *arguments]:
                self._keep(run(*arguments))
            case ["spacy", "download", name]:
                assert spacy.util.is_package(name)
            case ["spacy", "project", "run", _]:
                # Weasel's default is the folder that was current when it was imported.
                self.run([*words, "."])
            case ["spacy", *arguments]:
                arguments = ["none" if word == "wheel" else word for word in arguments]
                self._keep(CliRunner().invoke(spacy_app, arguments, catch_exceptions=False))
            case ["scripts.fetch", path]:
                assert Path(path).exists()
            case ["pip", "install", wheels] if wheels.endswith("/dist/*.whl"):
                # spacy.load opens a folder of the package's name as it would the package.
                (config,) = Path(wheels).parents[1].glob("*/*/config.cfg")
                config.parent.rename(config.parents[1].name)
            case ["pip", "install", requirement]:
                project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
                assert requirement in [".", *(f".[{e}]" for e in project["optional-dependencies"])]
            case ["pip", "wheel", ".", *_]:
                pass
            case ["make", target]:
                makefile = (ROOT / "Makefile").read_text("utf-8")
                (recipe,) = re.findall(rf"(?m)^{target}:.*\n((?:\t.*\n)+)", makefile)
                # Of a recipe only the workflows are run, or `make test` would run itself.
                for workflow in re.findall(r"spacy project run .*", recipe):
                    self.run(workflow.split())
            case ["cat", path]:
                self.printed += Path(path).read_text("utf-8")
            case _:
                pytest.fail(f"tests/guide.py cannot run {shlex.join(words)}")

    def _keep(self, result):
        assert result.exit_code == 0, result.output
        self.printed += result.output
