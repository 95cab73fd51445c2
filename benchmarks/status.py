"""How often the status is right, with the targets given, beside the majority class.

    python benchmarks/status.py [dev|test]

It needs propbank/ and events/ in SEMISRL_DATA. docs/results.md has the figures.
"""

import os
import random
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path
from statistics import mean

import spacy

from spacy_semisrl.corpus.annotations import training_set_of
from spacy_semisrl.corpus.base_pipeline import BasePipeline
from spacy_semisrl.events.annotation import with_status_and_referents
from spacy_semisrl.events.attributes import (
    AttributeModel,
    fit_attribute_models,
    fit_status_model,
    with_attributes,
)
from spacy_semisrl.syntax.examples import TrainingSet
from spacy_semisrl.util.diagnostics import Diagnostics

import event_corpora

DATA = Path(os.environ["SEMISRL_DATA"])
FEW_SEEDS, DRAWS = 100, 5
# For each corpus, the distinctions that its labels make: a name, and the statuses that count as it
QUESTIONS = {
    "propbank": {"negated": {"negated"}},
    "phee": {"negated": {"negated"}, "speculated": {"possible"}},
    "casie": {"not Actual": {"negated", "possible"}},
}


def annotated(base: BasePipeline, corpus: str, part: str) -> TrainingSet:
    if corpus == "propbank":
        records = event_corpora.propbank(DATA / corpus, part)
    else:
        records = event_corpora.events(DATA / "events" / corpus, part)
    return training_set_of(list(base.parse(records)), base, "auto")


def predicted(gold: TrainingSet, model: AttributeModel | None) -> list[str]:
    return [
        with_status_and_referents(e.tree, [replace(e.frame, status=None)], model)[0].status
        for e in gold.examples
    ]


def scores(gold: list[bool], found: list[bool]) -> list[float]:
    """Return accuracy, precision, recall, F1 and the false positive rate."""
    count = Counter(zip(gold, found, strict=True))
    hits, false_alarms, misses = count[True, True], count[False, True], count[True, False]
    return [
        1 - (false_alarms + misses) / len(gold),
        hits / max(hits + false_alarms, 1),
        hits / (hits + misses),
        2 * hits / (2 * hits + false_alarms + misses),
        false_alarms / gold.count(False),
    ]


def attribute_accuracy(seeds: TrainingSet, gold: TrainingSet) -> float:
    """Return how often CASIE's key realis is right, if it is learned as an attribute."""
    models = fit_attribute_models(seeds, "en", Diagnostics())
    return mean(
        with_attributes(e.tree, [replace(e.frame, attributes={})], models)[0].attributes
        == e.frame.attributes
        for e in gold.examples
    )


def main(base: BasePipeline, part: str) -> None:
    print(f"{'':36}accuracy precision recall F1 false-positive-rate")
    for corpus, questions in QUESTIONS.items():
        gold = annotated(base, corpus, part)
        methods = {"rules": [predicted(gold, None)]}
        if corpus != "propbank":
            train = annotated(base, corpus, "train")
            samples = [random.Random(n).sample(train.examples, FEW_SEEDS) for n in range(DRAWS)]
            for draws in samples, [train.examples]:
                models = (fit_status_model(replace(train, examples=d), "en") for d in draws)
                methods[f"rules and {len(draws[0]):,} seeds"] = [predicted(gold, m) for m in models]
                if corpus == "casie":
                    right = mean(
                        attribute_accuracy(replace(train, examples=d), gold) for d in draws
                    )
                    print(f"realis as an attribute, {len(draws[0]):,} seeds: {100 * right:.1f}")
        for question, statuses in questions.items():
            truth = [example.frame.status in statuses for example in gold.examples]
            print(f"{corpus}, {question}: {sum(truth):,} of {len(truth):,}")
            runs_of = {"majority": [[2 * sum(truth) > len(truth)] * len(truth)]}
            for method, runs in methods.items():
                runs_of[method] = [[status in statuses for status in run] for run in runs]
            for method, runs in runs_of.items():
                columns = zip(*(scores(truth, run) for run in runs), strict=True)
                print(f"  {method:30}", *(f"{100 * mean(column):7.1f}" for column in columns))


if __name__ == "__main__":
    main(BasePipeline(spacy.load("en_core_web_md")), *sys.argv[1:] or ["test"])
