"""How well mentions are linked, what splitting lists changes, and what the steps after roles cost.

    python benchmarks/events.py [dev|test]

It needs articles/casie and events/ in SEMISRL_DATA. docs/results.md has the figures.
"""

import logging
import os
import sys
import time
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from pathlib import Path
from timeit import repeat

import spacy
from threadpoolctl import threadpool_limits

from spacy_semisrl import FrameAnnotation, Record, evaluate, read
from spacy_semisrl.corpus.annotations import training_set_of
from spacy_semisrl.corpus.base_pipeline import BasePipeline
from spacy_semisrl.corpus.clean_view import CleanView
from spacy_semisrl.data.records import shifted
from spacy_semisrl.evaluation.events import score_events
from spacy_semisrl.events.annotation import with_status_and_referents
from spacy_semisrl.events.attributes import fit_attribute_models, with_attributes
from spacy_semisrl.events.lists.splitting import with_lists_split
from spacy_semisrl.events.mentions.linking import EventLinker
from spacy_semisrl.events.mentions.merging import with_mentions_merged
from spacy_semisrl.experiments.own_frames import draw_seeds
from spacy_semisrl.formats.docbin import annotation_of, frame_on
from spacy_semisrl.suggestion.guesses import seeds_labeler
from spacy_semisrl.syntax.scheme import choose_scheme
from spacy_semisrl.syntax.tree import DependencyTree
from spacy_semisrl.util.diagnostics import Diagnostics

DATA = Path(os.environ["SEMISRL_DATA"])
SCHEME = choose_scheme("english", (), "en")
EVENTS_FOR_EACH_FRAME, FEW_ARTICLES, TIMED_ARTICLES = 50, 20, 30


def trees_of(base: BasePipeline, records: Sequence[Record]):
    """Yield each record with the view of its Doc, its tree and its gold frames there."""
    for record, doc in base.parse(records):
        view = CleanView(doc, frames := [frame_on(doc, frame) for frame in record.frames])
        yield record, view, DependencyTree(view.doc, SCHEME, doc), list(map(view.inward, frames))


def with_statuses(base: BasePipeline, part: str) -> list[Record]:
    """Return the articles' gold mentions with the statuses and referents of the rules."""
    articles = []
    for record, view, tree, frames in trees_of(base, read(DATA / f"articles/casie/{part}.jsonl")):
        found = map(annotation_of, map(view.outward, with_status_and_referents(tree, frames)))
        pairs = zip(found, record.frames, strict=True)
        articles.append(replace(record, frames=[replace(f, keys=gold.keys) for f, gold in pairs]))
    return articles


def keyed(record: Record, event: Callable[[FrameAnnotation], Hashable]) -> Record:
    return replace(record, frames=[replace(f, keys={"event": event(f)}) for f in record.frames])


def linking(train: list[Record], test: list[Record]) -> None:
    bare = [keyed(record, lambda _: None) for record in test]
    methods = {
        "no merging": bare,
        "one event for each frame": [keyed(record, lambda f: f.frame) for record in test],
    }
    for size in 0, FEW_ARTICLES, len(train):
        linker = EventLinker.fit(train[:size])
        methods[f"trained on {size} articles"] = list(map(linker.with_events, bare))
    print(f"{'B³ with gold mentions':30} precision recall F1")
    for name, predicted in methods.items():
        scores = evaluate(test, predicted)["coreference"]
        print(f"  {name:28}", *(f"{scores[key]:7.1f}" for key in ("precision", "recall", "f1")))


def seconds(work: Callable[[], object], rounds: int = 3) -> float:
    return min(repeat(work, number=1, repeat=rounds, timer=time.process_time))


def growth(articles: list[Record]) -> None:
    """Merge records of more and more copies of the articles."""
    times = {}
    for copies in 1, 8:
        text, frames = "", []
        for article in articles * copies:
            frames += (shifted(replace(frame, keys={}), len(text)) for frame in article.frames)
            text += article.text + "\n\n"
        record = Record(text, frames)
        times[len(text)] = seconds(lambda record=record: with_mentions_merged(record), 1) / len(
            text
        )
    (short, few), (long, many) = times.items()
    print(f"From {short:,} to {long:,} characters, each takes {many / few:.2f} times as long")


def cost(base: BasePipeline, articles: list[Record]) -> None:
    """Time the steps on the gold frames, with CASIE's key realis as an attribute."""
    marked = [
        replace(
            r,
            frames=[
                replace(f, details={"attributes": {"realis": f.keys["realis"]}}) for f in r.frames
            ],
        )
        for r in articles
    ]
    models = fit_attribute_models(
        training_set_of(list(base.parse(marked)), base, "auto"), "en", Diagnostics()
    )
    parsed = list(
        trees_of(
            base, [replace(r, frames=[replace(f, details={}) for f in r.frames]) for r in articles]
        )
    )
    outward = [(view.original, list(map(view.outward, frames))) for _, view, _, frames in parsed]
    steps = {
        "splitting lists": lambda: [with_lists_split(tree, f) for *_, tree, f in parsed],
        "status and referents": lambda: [with_status_and_referents(t, f) for *_, t, f in parsed],
        "an attribute": lambda: [with_attributes(tree, f, models) for *_, tree, f in parsed],
        "linking mentions": lambda: [EventLinker().with_numbers(*pair) for pair in outward],
    }
    peer = seconds(lambda: list(base.nlp.pipe(record.text for record in articles)), 1)
    shares = {name: seconds(step) / peer for name, step in steps.items()}
    print("Time as a share of the base pipeline's")
    for name, share in (shares | {"all": sum(shares.values())}).items():
        print(f"  {name:28} {share:7.1%}")


def splitting(base: BasePipeline, corpus: str, part: str) -> None:
    """Print the F1 of roles of the own-frames protocol, with and without splitting."""
    folder = DATA / "events" / corpus
    seeds = draw_seeds(read(folder / "train.jsonl", complete=True), EVENTS_FOR_EACH_FRAME, 0)
    labeler = seeds_labeler(
        base.nlp.vocab, training_set_of(list(base.parse(seeds)), base, "auto"), None
    )
    parsed = list(trees_of(base, read(folder / f"{part}.jsonl", complete=True)))
    bare = {
        tree: [replace(f, roles=(), roles_known=False) for f in gold] for *_, tree, gold in parsed
    }
    for task, given in ("from raw text", dict.fromkeys(bare, ())), ("frames given", bare):
        whole = labeler.annotate(given, None)
        split = {tree: with_lists_split(tree, frames) for tree, frames in whole.items()}
        figures = []
        for found in whole, split:
            pairs = (
                (
                    record,
                    replace(record, frames=[annotation_of(view.outward(f)) for f in found[tree]]),
                )
                for record, view, tree, _ in parsed
            )
            figures.append(score_events(pairs)[1].f1)
        count = sum(len(split[tree]) > len(whole[tree]) for tree in whole)
        print(f"  {corpus}, {task}: {figures[0]:.2f} and {figures[1]:.2f}; {count} sentences split")


def main(base: BasePipeline, part: str) -> None:
    test = with_statuses(base, part)
    linking(with_statuses(base, "train"), test)
    growth(test)
    cost(base, test[:TIMED_ARTICLES])
    print("F1 of roles without and with splitting")
    for corpus in "casie", "phee", "wlp", "m2e2":
        splitting(base, corpus, part)


if __name__ == "__main__":
    logging.getLogger("spacy_semisrl").setLevel(logging.ERROR)
    with threadpool_limits(1):
        main(BasePipeline(spacy.load("en_core_web_md")), *sys.argv[1:] or ["test"])
