import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from thinc.api import get_current_ops

from spacy_semisrl import SemisrlError
from spacy_semisrl.corpus import workers
from spacy_semisrl.corpus.workers import Parallel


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
