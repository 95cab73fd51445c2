"""What the benchmarks run on: FrameNet if SEMISRL_DATA has it, else the example."""

import os
import random
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path

import spacy_semisrl
from spacy_semisrl import Record

EXAMPLE = Path(__file__).parents[1] / "examples" / "deals"
FRAMENET = Path(os.environ.get("SEMISRL_DATA", "no data"), "framenet_v17")


@cache
def annotated() -> list[Record]:
    if FRAMENET.is_dir():
        return spacy_semisrl.read(FRAMENET, part="fulltext")
    print("SEMISRL_DATA has no FrameNet, so this runs on the small example, repeated.")
    return spacy_semisrl.read([EXAMPLE / "seeds.roles", EXAMPLE / "test.roles"]) * 200


def sentences(count: int) -> list[str]:
    return [record.text for record in random.Random(0).sample(annotated(), count)]


def best_seconds(work: Callable[[], object], repeats: int = 5) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)
