"""Shards, the cache and workers, on model-written text that is cut into small shards."""

import errno
import logging
import os
import random
import re
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest
import spacy

from spacy_semisrl import Record, SemisrlError, expand, label, read, suggest, train, write
from spacy_semisrl.corpus import base_pipeline, cache, raw_text, shards
from spacy_semisrl.corpus.workers import Parallel
from spacy_semisrl.formats import text as text_format
from spacy_semisrl.labeling import shards as shard_labeling
from spacy_semisrl.treebank import compare

from support import SEEDS, records
from trees import TREES

pytestmark = pytest.mark.slow

NOUNS = ["bank", "farmer", "house", "horse", "city", "ship", "lawyer", "painting", "school", "firm"]
VERBS = ["acquired", "punched", "painted", "liked", "saw", "followed"]


@pytest.fixture(scope="module")
def small():
    return spacy.load("en_core_web_sm")


@pytest.fixture
def text(tmp_path, monkeypatch, caplog):
    for module, name in (
        *((shards, "_SMALLEST"), (shards, "_USUAL")),
        *((text_format, "_PART"), (raw_text, "_MIN_CACHED_CHARACTERS")),
    ):
        monkeypatch.setattr(module, name, 500)
    monkeypatch.setenv("SEMISRL_CACHE", str(tmp_path / "cache"))
    caplog.set_level(logging.INFO, "spacy_semisrl")
    choose = random.Random(0).choice
    lines = (f"The {choose(NOUNS)} {choose(VERBS)} a {choose(NOUNS)}." for _ in range(300))
    (tmp_path / "raw.txt").write_text("".join(its + choose([" ", "\n", "\n\n"]) for its in lines))
    return tmp_path / "raw.txt"


@pytest.fixture
def expanded(small, text, caplog):
    """The output's bytes, and how many sentences were parsed for it."""

    def run(seeds=SEEDS[:4], source=text, **options):
        caplog.clear()
        expand(records(*seeds), text.with_name("out.jsonl"), text=source, base=small, **options)
        parsed = re.search(r"Parsed (\d+) new", caplog.text)
        return text.with_name("out.jsonl").read_bytes(), int(parsed[1])

    return run


def entries(text):
    return sorted(path for path in text.with_name("cache").rglob("*") if path.is_file())


def forget(text):
    for path in entries(text):
        path.unlink()


def test_the_filter_the_cache_and_workers_change_nothing(expanded, text):
    content = text.read_text()
    output, parsed = expanded()
    assert parsed == content.count("acquired") + content.count("punched")
    for record in read(text.with_name("out.jsonl")):
        assert content.startswith(record.text, record.details["source"]["offset"])
    assert expanded() == (output, 0)
    assert expanded(["[Ann](A) [acquires](@B) it."])[1] == 0
    assert expanded(parse_all=True) == (output, 300 - parsed)
    forget(text)
    assert expanded(workers=3) == (output, parsed)


def test_all_commands_share_the_parses_of_one_base(expanded, text, caplog):
    assert expanded()[1] > 0
    # The method "seeds" also parses the sentences that have no predicate, but only once.
    for command, parses in (
        (partial(train, method="svm"), False),
        (suggest, False),
        (train, True),
        (train, False),
    ):
        caplog.clear()
        command(seeds=records(*SEEDS[:4]), text=text, base="en_core_web_sm")
        assert any(map(int, re.findall(r"Parsed (\d+) new", caplog.text))) == parses
        assert "Parsed" in caplog.text


def test_other_weights_are_another_pipeline(small):
    def hashed():
        return base_pipeline.fingerprint(small, ["tagger", "parser"])

    before = hashed()
    small("A Quorlish word changes nothing.")
    assert hashed() == before
    layer = next(its for its in small.get_pipe("tagger").model.walk() if its.has_param("b"))
    bias = layer.get_param("b")
    layer.set_param("b", bias + 1)
    changed = hashed()
    layer.set_param("b", bias)
    assert changed != before


def test_damaged_entries_are_made_again_and_a_full_disk_loses_nothing(
    expanded, text, monkeypatch, caplog
):
    output, parsed = expanded()
    for number, path in enumerate(entries(text)):
        data = path.read_bytes()
        flipped = data[:20] + bytes([data[20] ^ 0xFF]) + data[21:]
        path.write_bytes([b"", data[:-3], flipped][number % 3])
    assert expanded() == (output, parsed) and expanded() == (output, 0)
    forget(text)

    def full(path, private):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(cache, "replacing", full)
    assert expanded() == (output, parsed) and caplog.text.count("No space left") == 1


def test_a_stopped_run_goes_on_from_its_finished_shards(expanded, text, monkeypatch):
    output, parsed = expanded()
    forget(text)
    work, calls = shards.ShardReader.__call__, iter(range(5))

    def until_stopped(self, job):
        if next(calls, None) is None:
            raise KeyboardInterrupt
        return work(self, job)

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(shards.ShardReader, "__call__", until_stopped)
        expanded()
    again, rest = expanded()
    assert again == output and 0 < rest < parsed


def test_a_cap_samples_from_all_of_the_text(small, text):
    text.write_text("".join(f"Firm {at} acquired a farm.\n\n" for at in range(100, 400)))
    found = suggest(text=text, lemma="acquire.v", n=100, cap=30, base=small)
    numbers = sorted(int(record.text.split()[1]) for record in found)
    assert len(numbers) == 30 and {number // 100 for number in numbers} == {1, 2, 3}
    text.write_text("\n\n".join(text.read_text().split("\n\n")[::-1]))
    again = suggest(text=text, lemma="acquire.v", n=100, cap=30, base=small, workers=2)
    assert {record.text for record in again} == {record.text for record in found}


def test_an_undecodable_byte_stops_unless_it_may_be_left_out(expanded, text, caplog):
    (broken := text.with_name("broken.txt")).write_bytes("Zoë".encode("cp1252"))
    with pytest.raises(SemisrlError, match=r"broken\.txt:1: the byte EB"):
        expanded(source=[broken, text])
    assert expanded()[0] == expanded(source=[broken, text], skip_invalid=True)[0]
    assert caplog.text.count("broken.txt:1") == 1


def test_label_gives_the_same_with_workers_and_after_a_stop(deals, text, monkeypatch):
    monkeypatch.setattr(base_pipeline, "_RECORDS_AT_ONCE", 10)
    write(
        [Record(f"Firm {at} sold a farm.") for at in range(90)], source := text.with_name("a.jsonl")
    )
    outputs = [text.with_name(f"{name}.jsonl") for name in ("one", "two", "stopped")]
    label(deals, source, outputs[0])
    label(deals, source, outputs[1], workers=2)
    work, sizes = shard_labeling._label, []

    def counting(*arguments):
        sizes.append(len(arguments[-1]))
        if len(sizes) == 8:
            raise KeyboardInterrupt
        return work(*arguments)

    monkeypatch.setattr(shard_labeling, "_label", counting)
    with pytest.raises(KeyboardInterrupt):
        label(deals, source, outputs[2])
    label(deals, source, outputs[2])
    assert sum(sizes) == 100 and len({path.read_bytes() for path in outputs}) == 1
    assert not list(text.parent.glob("*-shards"))


def test_label_with_the_filter_parses_less_and_only_once(deals, text, caplog, monkeypatch):
    def filtered(**options):
        caplog.clear()
        found = label(deals, [Record(""), text, Record("It rained.")], filter=True, **options)
        return found, int(re.search(r"Parsed (\d+) new", caplog.text)[1])

    def roles(found):
        return [[(f.target, [r.spans for r in f.roles]) for f in record.frames] for record in found]

    monkeypatch.setattr(shards, "_LARGEST", 2000)
    monkeypatch.setattr(deals, "max_length", 2000)
    found, parsed = filtered()
    assert parsed == text.read_text().count("acquired") and len(found[1].frames) > parsed / 2
    assert found[1].text == text.read_text()
    assert filtered() == (found, 0)
    forget(text)
    assert filtered(workers=2) == (found, parsed)
    monkeypatch.setattr(deals, "max_length", 10_000)
    assert roles(found) == roles(label(deals, [Record(""), text, Record("It rained.")]))


def test_label_with_the_filter_shares_the_parses_of_mining(deals, text, caplog):
    expand(records(SEEDS[3]), text=text, base=deals, lines=True)
    caplog.clear()
    assert any(record.frames for record in label(deals, text, lines=True, filter=True))
    assert "Parsed 0 new" in caplog.text


def test_a_lost_worker_gets_a_message():
    with pytest.raises(SemisrlError, match="a worker was lost"):
        list(Parallel(2).map(os._exit, [(None, 1)]))


def test_workers_end_with_a_parent_that_is_killed():
    code = (
        "import time, multiprocessing as m; from spacy_semisrl.corpus.workers import Parallel\n"
        "results = Parallel(2).map(abs, ((0, 1) for _ in range(99))); next(results)\n"
        "print(len(m.active_children()), flush=True); time.sleep(99)"
    )
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as parent:
        assert parent.stdout.readline() == b"2\n"
        parent.kill()
        # The workers hold the pipe too, so it ends only when they do.
        assert parent.communicate(timeout=60)[0] == b""


def test_a_dask_cluster_gives_the_same_though_a_worker_is_killed(expanded, text, monkeypatch):
    from distributed import Client

    output, parsed = expanded()
    forget(text)
    address_file, program = text.with_name("scheduler.json"), Path(sys.executable).with_name("dask")
    shared = ["--scheduler-file", address_file, "--host", "127.0.0.1", "--no-dashboard"]
    shared += ["--dashboard-address", "127.0.0.1:0"]
    commands = [["scheduler", "--port", "0"], *[["worker", "--no-nanny", "--nthreads", "1"]] * 2]
    processes = [subprocess.Popen([program, *its, *shared], cwd=text.parent) for its in commands]
    try:
        with Client(scheduler_file=str(address_file), timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
            address, put = client.scheduler.address, cache.Cache.put

            def kill_midway(self, key, value):
                put(self, key, value)
                if len(entries(text)) == 6:
                    processes[1].send_signal(signal.SIGKILL)
                    time.sleep(0.1)

            monkeypatch.setattr(cache.Cache, "put", kill_midway)
            assert expanded(scheduler=address) == (output, parsed)
            assert processes[1].poll() == -signal.SIGKILL and len(client.nthreads()) == 1
            config = TREES / "compare.cfg"
            assert (
                compare(config, scheduler=address) == compare(config, workers=2) == compare(config)
            )
    finally:
        for process in processes:
            process.kill()
            process.wait()
