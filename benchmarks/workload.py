"""What the benchmarks run on: FrameNet if SEMISRL_DATA has it, else the example."""

import os
import random
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import spacy_semisrl
from spacy_semisrl import Record

EXAMPLE = Path(__file__).parents[1] / "examples" / "deals"
FRAMENET = Path(os.environ.get("SEMISRL_DATA", "no data"), "framenet_v17")
LEMMAS = 100
SEEDS_EACH = 5


@cache
def annotated() -> list[Record]:
    if FRAMENET.is_dir():
        return spacy_semisrl.read(FRAMENET, part="fulltext")
    print("SEMISRL_DATA has no FrameNet, so this runs on the small example, repeated.")
    return spacy_semisrl.read([EXAMPLE / "seeds.roles", EXAMPLE / "test.roles"]) * 200


def seeds() -> list[Record]:
    """Of the commonest verbs and nouns, so that the components have as much to do as they can."""
    by_lemma: dict[str | None, list[Record]] = {}
    for record in annotated():
        for frame in record.frames:
            if frame.lemma is None or frame.lemma.endswith((".v", ".n")):
                alone = replace(record, frames=[frame], complete=False)
                by_lemma.setdefault(frame.lemma or frame.frame, []).append(alone)
    commonest = sorted(by_lemma.values(), key=len, reverse=True)[:LEMMAS]
    return [record for records in commonest for record in records[:SEEDS_EACH]]


def sentences(count: int) -> list[str]:
    return [record.text for record in random.Random(0).sample(annotated(), count)]


class Usage(NamedTuple):
    seconds: float
    processor_seconds: float
    megabytes: float


def usage_of(name: str, command: Sequence[str | Path]) -> Usage:
    """Run a command, and print its time and the peak memory of its largest process."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
    _, status, used = os.wait4(process.pid, 0)
    assert status == 0, command
    usage = Usage(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
    print(
        f"{name}: {usage.seconds:.1f} s, {usage.processor_seconds:.1f} s of processor time, "
        f"{usage.megabytes:.0f} MB",
        flush=True,
    )
    return usage


def best_seconds(works: Sequence[Callable[[], object]], rounds: int = 5) -> list[float]:
    """The quickest run of each. They take turns, so that a busy spell slows them all."""
    times: list[list[float]] = [[] for _ in works]
    for _ in range(rounds):
        for work, own in zip(works, times, strict=True):
            until = time.perf_counter() + 0.5
            while (start := time.perf_counter()) < until:
                work()
                own.append(time.perf_counter() - start)
    return list(map(min, times))
