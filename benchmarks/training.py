"""The time of `train` on sentences that are parsed already, beside the time to parse them."""

import logging
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import spacy
from threadpoolctl import threadpool_limits

from spacy_semisrl import Record, train
from spacy_semisrl.corpus.base_pipeline import BasePipeline
from spacy_semisrl.formats.docbin import with_tree

from workload import annotated, seeds


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main() -> None:
    logging.getLogger("spacy_semisrl").setLevel(logging.ERROR)
    parser = BasePipeline(spacy.load("en_core_web_md"))
    given, raw = seeds(), [replace(record, frames=[]) for record in annotated()]
    parsed: list[Record] = []
    parsing = seconds(lambda: parsed.extend(with_tree(*p) for p in parser.parse(given + raw)))
    given, raw = parsed[: len(given)], parsed[len(given) :]
    print(f"Parsing {len(given):,} seeds and {len(raw):,} raw sentences: {parsing:.1f} s")
    print("preset  trained on           seconds  share of parsing")
    for preset in ("fast", "paper"):
        for name, text in (("seeds", []), ("seeds and raw text", raw)):
            taken = seconds(partial(train, given, text=text, preset=preset))
            print(f"{preset:8}{name:20}{taken:8.1f}{taken / parsing:18.2f}")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
