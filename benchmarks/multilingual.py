"""Preset accurate on German, with a multilingual encoder that never learned to answer questions.

    python benchmarks/multilingual.py de-up-dev.conllu de-up-test.conllu

The files are of Universal Propositions 1.0. All their predicates get one frame, and their trees are
dropped, so that they are like a user's own annotations.
"""

import sys
from dataclasses import replace

from spacy_semisrl import evaluate, label, read, train
from spacy_semisrl.data.records import Record

BASE, ENCODER = "de_core_news_sm", "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
SEEDS, TESTED = 100, 400


def with_one_frame(path: str) -> list[Record]:
    return [
        Record(record.text, [replace(f, frame="Ereignis", lemma=None) for f in record.frames])
        for record in read(path)
        if record.frames
    ]


if __name__ == "__main__":
    seeds, test = with_one_frame(sys.argv[1])[:SEEDS], with_one_frame(sys.argv[2])[:TESTED]
    for settings in {"preset": "fast"}, {"preset": "accurate", "encoder": ENCODER}:
        nlp = train(seeds, base=BASE, folds=0, **settings)
        f1 = evaluate(test, label(nlp, test, given="frames"))["roles"]["f1"]
        print(f"{settings['preset']}: role F1 {f1:.1f} with frames given", flush=True)
