import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
import spacy
from spacy.util import import_file
from thinc.api import get_current_ops

from spacy_semisrl import SemisrlError, label, read, train
from spacy_semisrl.corpus import workers
from spacy_semisrl.corpus.workers import Parallel

from support import EXAMPLE, ROOT, marked


def process_of(_):
    return os.getpid()


def test_no_process_is_forked_once_spacy_is_on_a_gpu(monkeypatch, caplog):
    def processes():
        return {pid for _, pid in Parallel(2).map(process_of, enumerate(range(4)))}

    assert os.getpid() not in processes()
    monkeypatch.setattr(get_current_ops(), "device_type", "gpu")
    assert processes() == {os.getpid()}
    assert "No workers are used" in caplog.text


@pytest.mark.slow
@pytest.mark.parametrize("pause", [0, 4], ids=["while waiting", "between two items"])
def test_a_scheduler_that_dies_is_a_message(tmp_path, monkeypatch, pause):
    from distributed import Client

    monkeypatch.setattr(workers, "_CONNECT_SECONDS", 2)
    file = tmp_path / "scheduler.json"
    command = [Path(sys.executable).with_name("dask"), "scheduler", "--scheduler-file", file]
    command += ["--host", "127.0.0.1", "--port", "0", "--no-dashboard"]
    scheduler = subprocess.Popen([*command, "--dashboard-address", "127.0.0.1:0"], cwd=tmp_path)

    def pairs():
        yield 0, 0
        scheduler.kill()
        time.sleep(pause)
        yield 1, 1

    try:
        with Client(scheduler_file=str(file), timeout=60) as client:
            address = client.scheduler.address
        with pytest.raises(SemisrlError, match=r"scheduler.*run the same command again"):
            list(Parallel(scheduler=address).map(abs, pairs()))
    finally:
        scheduler.kill()
        scheduler.wait()


CODE = """
import threading
from spacy.language import Language
from spacy.tokens import Doc
from spacy_semisrl import treebank

LOCK = threading.Lock()  # It cannot be pickled.
Doc.set_extension("is_checked", default=False, force=True)

@Language.component("checker")
def checker(doc):
    with LOCK:
        doc._.is_checked = True
    return doc

if __name__ == "python_code":
    treebank.register_transform("as_it_is")(lambda tree, scheme: None)
"""


@pytest.fixture
def spawned(tmp_path):
    """Run `semisrl` with two workers and --code, in processes that start as on macOS."""
    (tmp_path / "code.py").write_text(CODE)
    program = (
        "import multiprocessing, spacy_semisrl.cli as cli;"
        "multiprocessing.set_start_method('spawn'); cli.main()"
    )

    def run(*arguments):
        options = ["--workers", "2", "--code", tmp_path / "code.py"]
        subprocess.run([sys.executable, "-c", program, *arguments, *options], check=True)

    return run


@pytest.mark.slow
def test_spawned_workers_have_the_users_transform(tmp_path, spawned):
    trees = ROOT / "examples/trees/penn-style.mrg"
    (tmp_path / "a.cfg").write_text(
        f'[treebanks]\n[treebanks.a]\npath = "{trees}"\n'
        '[treebanks.a.variants]\nplain = []\nsame = ["as_it_is"]\n'
    )
    spawned("treebank", "compare", tmp_path / "a.cfg", "-o", tmp_path / "out")
    (results,) = json.loads((tmp_path / "out/results.json").read_text())["treebanks"]
    assert results["variants"][1]["labelled"]["f1_change"]["value"] == 0


@pytest.mark.slow
def test_spawned_workers_have_the_users_component(tmp_path, spawned):
    import_file("own_code", tmp_path / "code.py")
    base = spacy.load("en_core_web_sm")
    base.add_pipe("checker")
    base.to_disk(tmp_path / "base")
    nlp = train(EXAMPLE / "seeds.roles", tmp_path / "model", base=tmp_path / "base", folds=0)
    spawned("label", tmp_path / "model", EXAMPLE / "new.txt", "-o", tmp_path / "a.jsonl")
    expected = list(map(marked, label(nlp, EXAMPLE / "new.txt")))
    assert list(map(marked, read(tmp_path / "a.jsonl"))) == expected and len(expected[0]) > 3
