"""Sentences that `teach` chooses against random ones, with gold labels in place of the teacher.

    SEMISRL_DATA=FOLDER python benchmarks/teaching.py SCRATCH [--part dev] [CORPUS ...]

Each figure is the role F1 from raw text of `train` with its defaults, on the whole part.
"""

import argparse
import logging
import os
import random
from dataclasses import replace
from pathlib import Path
from statistics import mean

import spacy

import spacy_semisrl as srl
from spacy_semisrl.data.records import sentence_key
from spacy_semisrl.evaluation.events import score_events
from spacy_semisrl.experiments.own_frames import draw_seeds

BASE, SENTENCES, EVENTS, RAW_SENTENCES = "en_core_web_md", 400, 10, 3_000
DROPPED_EVENTS, WRONG_FILLERS = 0.2, 0.1
NLP = spacy.load(BASE)


def parsed(corpus, part, scratch):
    path = scratch / f"{corpus}.{part}.jsonl"
    if not path.exists():
        source = Path(os.environ["SEMISRL_DATA"], "events", corpus, f"{part}.jsonl")
        srl.convert(source, path, base=BASE)
    return srl.read(path)


def bare(records):
    return [replace(record, frames=[], complete=False) for record in records]


def with_mistakes(record):
    """Drops some events, and moves some fillers onto one to three random words."""
    generator = random.Random(record.text)
    words = [
        (word.idx, word.idx + len(word)) for word in NLP.make_doc(record.text) if word.is_alpha
    ]

    def moved(role):
        if not words or generator.random() >= WRONG_FILLERS:
            return role
        piece = words[generator.randrange(len(words)) :][: generator.randint(1, 3)]
        return replace(role, spans=[(piece[0][0], piece[-1][1])], head=None)

    kept = [frame for frame in record.frames if generator.random() >= DROPPED_EVENTS]
    return replace(record, frames=[replace(f, roles=list(map(moved, f.roles))) for f in kept])


def scores(corpus, part, draw, has_seeds, scratch):
    """Yields the F1 after random sentences, after chosen ones, and with a teacher that errs."""
    test = parsed(corpus, part, scratch)
    held_out = {sentence_key(record.text) for record in test}
    train = [r for r in parsed(corpus, "train", scratch) if sentence_key(r.text) not in held_out]
    seeds = draw_seeds(train, EVENTS, draw) if has_seeds else []
    pool = [record for record in train if record not in seeds]
    gold = {record.text: replace(record, details={}) for record in pool}
    definitions = Path(__file__).with_name("definitions") / f"{corpus}.toml"
    generator = random.Random(draw)
    raw = bare(generator.sample(pool, min(RAW_SENTENCES, len(pool))))
    drawn = bare(generator.sample(pool, SENTENCES))
    for text, answer in ((drawn, replace), (bare(pool), replace), (bare(pool), with_mistakes)):
        taught = srl.teach(
            definitions,
            text=text,
            seeds=seeds,
            sentences=SENTENCES,
            teacher=lambda texts, answer=answer: [answer(gold[text]) for text in texts],
            base=NLP,
        )
        nlp = srl.train([*seeds, *taught], text=raw, definitions=definitions, base=BASE, folds=0)
        yield score_events(zip(test, srl.label(nlp, bare(test)), strict=True))[1].f1


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path, help="a folder for the parsed corpora")
    parser.add_argument("corpora", nargs="*", default=["m2e2", "casie", "phee", "wlp"])
    parser.add_argument("--part", default="test")
    parser.add_argument("--draws", type=int, default=3)
    parser.add_argument("--no-seeds", action="store_true")
    arguments = parser.parse_intermixed_args()
    logging.getLogger("spacy_semisrl").setLevel(logging.ERROR)
    print("corpus draw random chosen with-mistakes")
    for name in arguments.corpora:
        rows = []
        for number in range(arguments.draws):
            row = list(
                scores(name, arguments.part, number, not arguments.no_seeds, arguments.scratch)
            )
            print(name, number, *(f"{f1:.1f}" for f1 in row), flush=True)
            rows.append(row)
        print(name, "mean", *(f"{mean(column):.1f}" for column in zip(*rows, strict=True)))
