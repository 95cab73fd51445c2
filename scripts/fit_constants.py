"""Fit or check, on FrameNet's dev lemmas, the constants that the source says were fitted there.

    python scripts/fit_constants.py FRAMENET [curves] [background] [suggestions] [new-verbs]

`curves` fits the SVMs' logistic curve, in a minute. Each of the others scores its constants as
they are, halved and doubled, which takes up to half an hour.
"""

import sys
from collections.abc import Callable
from dataclasses import replace
from statistics import mean
from types import ModuleType
from typing import Any
from unittest.mock import patch

import spacy
from sklearn.linear_model import LogisticRegression

from spacy_semisrl.experiments.bench import SPANS, Bench
from spacy_semisrl.experiments.cached_pipeline import CachedPipeline
from spacy_semisrl.experiments.laboratory import Laboratory
from spacy_semisrl.experiments.methods import Setting
from spacy_semisrl.experiments.proposals import proposals_judged
from spacy_semisrl.models.text import Target, TextBatch
from spacy_semisrl.suggestion import coverage, new_verbs
from spacy_semisrl.suggestion.guesses import seeds_labeler
from spacy_semisrl.training import trainers

DRAWS, LEMMAS, SEEDS = 3, 100, 5
# Roles down to this probability are predicted, so that the curve sees wrong ones too.
LOWEST = 0.05


def curves(benches: list[Bench]) -> None:
    """Print the logistic curve from the SVMs' margins to how often their roles are right."""
    margins, is_right = [], []
    for bench in benches:
        seeds, test = map(bench.training_set, (bench.draw.seeds(SEEDS), bench.draw.test))
        model: Any = seeds_labeler(bench.base.nlp.vocab, seeds, SPANS, "svm").role_model
        targets = [Target(e.tree, e.target, e.frame.name) for e in test.examples]
        predicted = model.predict(TextBatch(test.trees()), targets, LOWEST)
        for example, roles in zip(test.examples, predicted, strict=True):
            gold = {(r.name, s.start, s.end) for r in example.frame.roles for s in r.spans}
            for role in roles or ():
                margins.append([model.classifier.calibration.margin(min(role.score or 0, 0.999))])
                is_right.append((role.name, role.spans[0].start, role.spans[0].end) in gold)
    fitted = LogisticRegression(C=1e6).fit(margins, is_right)
    print(f"PlattScaling({fitted.coef_[0, 0]:.2f}, {fitted.intercept_[0]:.2f})")


def background(benches: list[Bench]) -> None:
    """Print the F1 with other sample weights for the background and for what is borrowed."""
    weights = trainers.LOGLINEAR_WEIGHTS
    for name, method in ("background", "fast-background"), ("borrowed", "fast-own-names"):
        for factor in 0.5, 1, 2:
            value = factor * getattr(weights, name)
            with patch.object(trainers, "LOGLINEAR_WEIGHTS", replace(weights, **{name: value})):
                print(f"{name} = {value}: {f1_of(benches, Setting(method, 1)):.2f}")


def suggestions(benches: list[Bench]) -> None:
    """Print the F1 from two suggested seeds for each lemma."""
    names = "_OTHER_WEIGHT", "_INHERITED_WEIGHT", "_REPEAT_DISCOUNT", "_COST_OF_A_WORD"
    vary(coverage, names, lambda: f1_of(benches, Setting("fast-suggested", 2)))


def proposals(benches: list[Bench]) -> None:
    """Print the per cent of the proposed verbs that FrameNet lists in their frame."""

    def precision() -> float:
        return 100 * mean(item["listed"] for b in benches for item in proposals_judged(b, 50_000))

    vary(new_verbs, ("_SLOT_WEIGHT", "_FILLER_WEIGHT", "_FILLER_SHRINKAGE"), precision)


def vary(module: ModuleType, names: tuple[str, ...], score: Callable[[], float]) -> None:
    """Print a score as it is, and with each of a module's constants halved and doubled."""
    print(f"{module.__name__}: {score():.2f}")
    for name in names:
        for value in getattr(module, name) / 2, getattr(module, name) * 2:
            with patch.object(module, name, value):
                print(f"{name} = {value}: {score():.2f}")


def f1_of(benches: list[Bench], setting: Setting) -> float:
    """Return the mean F1 of roles over the draws."""
    return mean(bench.run(setting)["roles"]["f1"] for bench in benches)


PARTS = {
    "curves": curves,
    "background": background,
    "suggestions": suggestions,
    "new-verbs": proposals,
}


def main() -> None:
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= PARTS.keys():
        sys.exit(__doc__)
    laboratory = Laboratory(CachedPipeline(spacy.load("en_core_web_md"), None), sys.argv[1], None)
    benches = [laboratory.trial(draw, "v", LEMMAS, "dev").bench for draw in range(DRAWS)]
    for name in sys.argv[2:] or PARTS:
        PARTS[name](benches)


if __name__ == "__main__":
    main()
