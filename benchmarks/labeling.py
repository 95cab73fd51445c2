"""`label --filter` against the base pipeline alone and against `label`, and `label`'s memory.

    python benchmarks/labeling.py REUTERS SCRATCH [--every N] [speed] [loss] [memory]

REUTERS is the folder of NLTK's Reuters corpus, of which every Nth article is used. The pipeline is
the example's, and SCRATCH keeps it. Each run is a new process, so its time includes the start.
"""

import argparse
import os
import shutil
import sys
from collections import Counter, defaultdict
from pathlib import Path

import spacy_semisrl
from spacy_semisrl import Record

from workload import EXAMPLE, Usage, usage_of

SEMISRL = [sys.executable, "-m", "spacy_semisrl"]
LONG_FILE = 990_000
# The peer is given its best: batches of 32 articles are quicker than the default of 256.
BASE_ALONE = """
import json, sys, spacy
texts = (json.loads(line)["text"] for line in open(sys.argv[1], encoding="utf-8"))
for doc in spacy.load("en_core_web_md").pipe(texts, batch_size=32):
    pass
"""


def label(name: str, folder: Path, source: str, output: str, *options: str) -> Usage:
    command = ["label", folder / "deals", folder / source, *options]
    return usage_of(name, [*SEMISRL, *command, "-o", folder / output])


def filtered(folder: Path) -> Usage:
    shutil.rmtree(folder / "cache", ignore_errors=True)
    return label("label --filter", folder, "news.jsonl", "filtered.jsonl", "--filter")


def speed(folder: Path) -> None:
    peer = usage_of("en_core_web_md", [sys.executable, "-c", BASE_ALONE, folder / "news.jsonl"])
    first = filtered(folder)
    again = label("from the cache", folder, "news.jsonl", "cached.jsonl", "--filter")
    assert (folder / "filtered.jsonl").read_bytes() == (folder / "cached.jsonl").read_bytes()
    print(
        f"--filter is {peer.processor_seconds / first.processor_seconds:.1f} times as fast as "
        f"en_core_web_md, and from the cache {peer.processor_seconds / again.processor_seconds:.1f}"
    )


def loss(folder: Path) -> None:
    label("label", folder, "news.jsonl", "all.jsonl")
    label("label --filter", folder, "news.jsonl", "filtered.jsonl", "--filter")
    whole, kept = (findings(folder / name) for name in ("all.jsonl", "filtered.jsonl"))
    for kind, expected in whole.items():
        lost, added = (expected - kept[kind]).total(), (kept[kind] - expected).total()
        print(
            f"of {expected.total():,} {kind}, --filter loses {lost:,} "
            f"({lost / max(expected.total(), 1):.1%}) and adds {added:,}"
        )


def findings(path: Path) -> dict[str, Counter[object]]:
    found: dict[str, Counter[object]] = defaultdict(Counter)
    for number, record in enumerate(spacy_semisrl.read(path)):
        for frame in record.frames:
            key = (number, frame.frame, *frame.target)
            found["frames"][key] += 1
            found["statuses"][key, frame.status] += 1
            for role in frame.roles or ():
                found["roles"][key, role.role, *role.spans] += 1
                if role.referent:
                    found["referents"][key, role.role, role.referent] += 1
    return found


def memory(folder: Path) -> None:
    text = "".join(record.text for record in spacy_semisrl.read(folder / "news.jsonl"))
    assert len(text) >= LONG_FILE, "too few articles"
    for name, content in ("articles", text), ("one line", " ".join(text.split())):
        (folder / "long.txt").write_text(content[:LONG_FILE], "utf-8")
        label(f"{LONG_FILE:,} characters, as {name}", folder, "long.txt", "long.jsonl")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("reuters", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--every", type=int, default=1)
    parser.add_argument("parts", nargs="*")
    arguments = parser.parse_intermixed_args()
    folder = arguments.folder
    os.environ["SEMISRL_CACHE"] = str(folder / "cache")
    if not (folder / "deals").exists():
        # Not in this process, whose memory would count as the least of each that it starts.
        data = [EXAMPLE / "seeds.roles", "--text", EXAMPLE / "raw.txt"]
        usage_of("train", [*SEMISRL, "train", *data, "-o", folder / "deals"])
    parts = [arguments.reuters / "training", arguments.reuters / "test"]
    articles = spacy_semisrl.read(parts, encoding="latin-1")[:: arguments.every]
    spacy_semisrl.write((Record(article.text) for article in articles), folder / "news.jsonl")
    words = sum(len(article.text.split()) for article in articles)
    print(f"{len(articles):,} articles, {words:,} words")
    for measure in speed, loss, memory:
        if measure.__name__ in arguments.parts or not arguments.parts:
            measure(folder)


if __name__ == "__main__":
    main()
