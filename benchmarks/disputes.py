"""How many of a teacher's errors a person meets first, in the student's order and in others.

An error is an event or a role that only the teacher or only the gold has. SEMISRL_DATA must hold
`taught/NAME/answers.jsonl`: a teacher's labels of training sentences of `events/NAME`, with ids.
"""

import os
import time
from dataclasses import replace
from pathlib import Path
from statistics import mean

import spacy_semisrl
from spacy_semisrl import Record
from spacy_semisrl.corpus.base_pipeline import BasePipeline, load
from spacy_semisrl.teaching.disputes import differences, disputes

DATA = Path(os.environ.get("SEMISRL_DATA", "no data"))
FIRST = 100


def measure(base: BasePipeline, answers: Path) -> None:
    name = answers.parent.name
    gold = {r.keys["id"]: r for r in spacy_semisrl.read(DATA / "events" / name / "train.jsonl")}
    taught = {r.text: replace(r, details={"teacher": "a"}) for r in spacy_semisrl.read(answers)}
    errors = {text: differences(gold[r.keys["id"]], r) for text, r in taught.items()}
    labels = {text: differences(Record(text), record) for text, record in taught.items()}
    start = time.process_time()
    orders = {
        "the student's order": list(disputes(base, "auto", taught.values()))[:FIRST],
        "all": list(taught),
        "all with an event": [text for text in taught if labels[text]],
        "those with the most labels": sorted(taught, key=labels.__getitem__, reverse=True)[:FIRST],
    }
    print(f"{name}, {len(taught):,} sentences, {time.process_time() - start:.0f} s of CPU:")
    for order, texts in orders.items():
        print(f"  {order}: {mean(errors[text] for text in texts):.1f} errors a sentence")


def main() -> None:
    if not (files := sorted(DATA.glob("taught/*/answers.jsonl"))):
        print("The order of review is not measured: SEMISRL_DATA has no taught/NAME/answers.jsonl.")
        return
    base = BasePipeline(load("en_core_web_md"))
    for answers in files:
        measure(base, answers)


if __name__ == "__main__":
    main()
