"""Properties of every command: it changes no input, and a failure leaves its earlier output."""

import os
import random
import resource
import shutil
import stat
from contextlib import contextmanager
from pathlib import Path

import pytest
import spacy
import typer

from spacy_semisrl import convert, train, treebank
from spacy_semisrl.annotation.server import AnnotationServer
from spacy_semisrl.cli.app import app

from support import ROOT, SEEDS, run
from trees import ENGLISH

PARSING = "--base base --scheme labels.toml --code code.py"
# A call of each command, on the files that `template` makes. A word that starts with "out" is an
# output, and any other that names a file or a folder is an input.
CALLS = [
    f"train seeds.jsonl --dev gold.jsonl --folds 0 --method svm {PARSING} -o out",
    "label pipeline texts --code code.py -o out.jsonl",
    f"expand seeds.jsonl --text raw.jsonl {PARSING} -o out.jsonl",
    f"suggest --seeds seeds.jsonl --text raw.jsonl {PARSING} -o out.jsonl",
    f"teach frames.toml --seeds seeds.jsonl --text raw.jsonl {PARSING} -o new.jsonl --prompts out",
    # It only starts and stops here. What it saves is tested in tests/annotation/.
    f"annotate seeds.jsonl --text raw.jsonl {PARSING} --port 0 --no-browser",
    "view seeds.jsonl --gold gold.jsonl --seeds notes.roles -o out.html",
    "evaluate gold.jsonl seeds.jsonl --against other.jsonl --ceiling pipeline -o out.json",
    "evaluate doc.ann doc.ann -o out.json",
    "convert notes.roles --code code.py -o out.roles",
    "convert doc.ann --to jsonl -o out.jsonl",
    "convert notes.roles --to labelstudio -o out.json",
    "convert texts --spans head --scheme labels.toml -o out.jsonl",
    "experiment protocol.cfg --corpora corpora --base base -o out",
    "treebank convert trees.mrg --scheme scheme.toml -o out.export",
    "treebank stats trees.mrg",
    "treebank search NP trees.mrg",
    "treebank view trees.mrg test.mrg --params evalb.prm --scheme scheme.toml -o out.html",
    "treebank parse trees.mrg test.mrg --scheme scheme.toml -o out.mrg --logprobs out.txt",
    "treebank score trees.mrg test.mrg --params evalb.prm",
    "treebank compare compare.cfg -o out",
    "treebank train trees.mrg --dev test.mrg --steps 1 -o out",
]
SLOW = ("annotate", "expand", "experiment", "suggest", "treebank train")
# The inputs that a call reads because another names them, or lies beside them
IMPLIED = {"doc.ann": "doc.txt", "compare.cfg": "trees.mrg"}
RAW = ["Ann punched Bo in the nose.", "Microsoft acquired a startup."]
FRAMES = """
[Cause_harm]
description = "Someone hurts another."
roles = ["Agent", "Victim", "Body_part"]
[Acquisition]
description = "Someone buys a firm."
roles = ["Buyer", "Goods", "Price"]
"""
PROTOCOL = """
[own_frames]
part = "test"
events = [1]
draws = [0]
presets = ["paper"]
text = [false]
complete = [false]
"""
COMPARISON = """
[compare]
folds = 2
[treebanks]
[treebanks.small]
path = "trees.mrg"
[treebanks.small.variants]
original = []
"""


@pytest.fixture(scope="module")
def template(tmp_path_factory, base):
    """A folder of inputs. They bring their trees, so that no command needs to load a parser."""
    folder = tmp_path_factory.mktemp("inputs")
    (folder / "notes.roles").write_text("\n".join(["# Checked twice", *SEEDS]))
    (folder / "raw.roles").write_text("\n".join(RAW))
    for name in ("seeds", "gold", "other", "corpora/toy/train"):
        convert(folder / "notes.roles", folder / f"{name}.jsonl", base=base)
    for name in ("raw", "texts/news"):
        convert(folder / "raw.roles", folder / f"{name}.jsonl", base=base)
    (folder / "raw.roles").write_text("[Bo](Agent) [punched](@Cause_harm) [Ann](Victim).")
    convert(folder / "raw.roles", folder / "corpora/toy/test.jsonl", base=base)
    convert(folder / "raw.roles", folder / "doc.ann")
    spacy.blank("en").to_disk(folder / "base")
    train(folder / "seeds.jsonl", folder / "pipeline", base="blank:en", method="svm", folds=0)
    for name in ("trees.mrg", "test.mrg"):
        treebank.write(list(treebank.read(ENGLISH))[:4], folder / name)
    shutil.copy(ROOT / "spacy_semisrl/syntax/schemes/english.toml", folder / "labels.toml")
    shutil.copy(ROOT / "spacy_semisrl/treebank/schemes/penn.toml", folder / "scheme.toml")
    (folder / "frames.toml").write_text(FRAMES)
    (folder / "code.py").write_text("ANSWER = 42\n")
    (folder / "evalb.prm").write_text("LABELED 1\n")
    (folder / "protocol.cfg").write_text(PROTOCOL)
    (folder / "compare.cfg").write_text(COMPARISON)
    return folder


def contents(folder):
    return {
        path: (path.read_bytes(), stat.S_IMODE(path.stat().st_mode))
        for path in folder.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }


def commands_of(group, *names):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands_of(command, *names, name)
        else:
            yield " ".join([*names, name])


@contextmanager
def full_disk():
    """Makes each write past the first 20 bytes of a file fail."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


class Call:
    """A command that has run once with success, in a folder of its own."""

    def __init__(self, line):
        self.words, self.folder = line.split(), Path.cwd()
        self.outputs = [word for word in self.words if word.startswith("out")]
        named = [word for word in self.words if Path(word).exists()]
        self.inputs = [*map(Path, named), *(Path(IMPLIED[n]) for n in named if n in IMPLIED)]
        self.originals = contents(self.folder)
        result = run(*self.words)
        assert result.exit_code == 0, result.stderr
        assert all(Path(output).exists() for output in self.outputs)

    def check_unchanged(self, before, why):
        after = contents(self.folder)
        assert [path for path in before if after.get(path) != before[path]] == [], why
        assert list(self.folder.rglob(".semisrl-*")) == [], why

    def files_read(self):
        """Each input file, and the last file of each input folder."""
        return [path if path.is_file() else max(contents(path)) for path in self.inputs]

    def aliases(self, output):
        """Yields names for the output that lead to an input."""
        for number, path in enumerate(self.files_read()):
            yield path
            yield Path("texts", "..", path)
            # Replacing a hard link leaves the file as it is, so one to brat's text may pass.
            for link in (os.symlink, os.link)[: 1 if path == Path("doc.txt") else 2]:
                alias = Path(f"{link.__name__}{number}{Path(output).suffix}")
                link(path.resolve(), alias)
                yield alias
                alias.unlink()
        yield from (path for path in self.inputs if path.is_dir() and Path(output).is_dir())


@pytest.fixture(
    params=[pytest.param(line, marks=[pytest.mark.slow] * line.startswith(SLOW)) for line in CALLS],
    ids=lambda line: line.replace(" ", "_")[:24],
)
def call(request, template, tmp_path, monkeypatch):
    monkeypatch.setattr(AnnotationServer, "wait", AnnotationServer.close)
    monkeypatch.chdir(shutil.copytree(template, tmp_path / "work"))
    return Call(request.param)


def test_every_command_has_a_call():
    commands = list(commands_of(typer.main.get_command(app)))
    assert "treebank parse" in commands
    assert [name for name in commands if not any(c.startswith(f"{name} ") for c in CALLS)] == []


def test_nothing_is_lost(call):
    call.check_unchanged(call.originals, "a success changed an input")

    for output in call.outputs:
        for alias in call.aliases(output):
            result = run(*(alias if word == output else word for word in call.words))
            call.check_unchanged(call.originals, f"{alias} as {output} changed an input")
            assert result.exit_code == 1, f"{alias} as {output}"

    written = [path for path in contents(Path()) if path.parts[0] in call.outputs]
    for path in written:
        path.chmod(0o600)
    assert run(*call.words).exit_code == 0
    assert {stat.S_IMODE(path.stat().st_mode) for path in written} <= {0o600}

    before = contents(call.folder)
    with full_disk():
        result = run(*call.words)
    assert result.exit_code == bool(call.outputs), result.stderr
    call.check_unchanged(before, "a full disk changed a file")

    generator, failures = random.Random(0), 0
    for path in call.inputs:
        if path.is_file() and path.suffix != ".py":
            whole = path.read_bytes()
            at = generator.randrange(len(whole))
            for damaged in (whole[:at] + b"\xff", whole + b"\0"):
                path.write_bytes(damaged)
                before = contents(call.folder)
                if run(*call.words).exit_code:
                    failures += 1
                    call.check_unchanged(before, f"a failure on {path} changed a file")
            path.write_bytes(whole)
    assert failures or not any(map(Path.is_file, call.inputs[:1]))
