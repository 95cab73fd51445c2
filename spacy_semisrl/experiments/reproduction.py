"""The experiments of Fürstenau and Lapata (2009), and those that go beyond them."""

from functools import partial
from typing import Any, Literal, Self

from pydantic import NonNegativeInt, PositiveInt, model_validator

from ..projection.similarity import Similarity
from ..util.diagnostics import logger
from ..util.errors import check_choice
from .hidden_gold import judged, precision_table
from .laboratory import Laboratory, Trial
from .methods import METHODS, Setting
from .proposals import proposal_precision, proposals_judged
from .protocol import Part, ProtocolBlock, Values
from .published import SIMILARITY, published_rows
from .summary import means, with_savings
from .tuning import tune

_JUDGED_METHODS = ("paper-printed", "paper-text")


class Reproduction(ProtocolBlock):
    """The block [reproduction] of a config; configs/reproduce-srl.cfg explains each setting."""

    lemmas: PositiveInt
    lemma_set: Part
    draws: Values[NonNegativeInt]
    k: PositiveInt
    methods: dict[str, Values[NonNegativeInt | Literal["all"]]]
    neighbours: Values[PositiveInt]
    neighbours_seeds: PositiveInt
    precision_seeds: PositiveInt
    tuning_seeds: PositiveInt
    tuning_evaluations: NonNegativeInt
    proposal_sentences: NonNegativeInt
    wordsim_pipelines: list[str]

    @model_validator(mode="after")
    def _check_methods(self) -> Self:
        for name, counts in self.methods.items():
            check_choice("a method", name, METHODS)
            method = METHODS[name]
            needs_seeds = not method.background or method.own_names or method.suggested
            if needs_seeds and 0 in counts:
                raise ValueError(f"{name} needs at least 1 seed for each verb")
            if method.tuned and not self.tuning_evaluations:
                raise ValueError(f"{name} needs tuning_evaluations above 0")
        return self

    def settings(self) -> list[Setting]:
        """Return the settings of Table 2 and of `methods`, and the baseline of each."""
        asked = [Setting("paper-printed", self.neighbours_seeds, k) for k in self.neighbours]
        asked.append(Setting("paper-self-training", self.neighbours_seeds, self.k))
        for name, counts in self.methods.items():
            asked += [Setting(name, count, self.k if METHODS[name].text else 0) for count in counts]
        settings = {*asked, *(setting.baseline for setting in asked if setting.seeds)}
        order = list(METHODS)
        return sorted(settings, key=lambda s: (order.index(s.method), s.seeds == "all", *s[1:]))

    def run(self, laboratory: Laboratory) -> dict[str, Any]:
        """Run every setting on every draw, and return what results.json holds."""
        tuning = self._tune(laboratory) if self.tuning_evaluations else None
        tuned = tuning and Similarity(*(tuning["best"][name] for name in SIMILARITY))
        runs: dict[Setting, list[dict[str, Any]]] = {setting: [] for setting in self.settings()}
        projections: dict[str, list[Any]] = {name: [] for name in _JUDGED_METHODS}
        proposals = []
        for number in self.draws:
            trial = laboratory.trial(number, "v", self.lemmas, self.lemma_set)
            for setting, done in runs.items():
                done.append({"draw": number} | trial.run(setting, tuned or None))
            for name, items in projections.items():
                items += self._judge_projections(trial, name)
            if self.proposal_sentences and laboratory.definitions:
                work = partial(proposals_judged, trial.bench, self.proposal_sentences)
                proposals += trial.results.step("proposals", work, self.proposal_sentences)
        return self.results(
            base="{lang}_{name} {version}".format_map(laboratory.base.nlp.meta),
            methods={name: method.title for name, method in METHODS.items()},
            means=with_savings(means(runs)),
            published={"means": with_savings(published_rows()), "similarity": SIMILARITY},
            tuning=tuning,
            projections={name: precision_table(items) for name, items in projections.items()},
            proposals=proposal_precision(proposals),
            runs=[
                setting._asdict() | {key: run[key] for key in run if key != "by_target"}
                for setting, done in runs.items()
                for run in done
            ],
        )

    def _tune(self, laboratory: Laboratory) -> dict[str, Any]:
        """Tune A, B and a on a draw of dev verbs."""
        if self.lemma_set == "dev":
            logger.warning("A, B and a are tuned on dev verbs too, so paper-tuned is flattered")
        trial = laboratory.trial(0, "v", self.lemmas, "dev")
        setting = Setting("paper-tuned", self.tuning_seeds, self.k)

        def f1_of(similarity: Similarity) -> float:
            return trial.run(setting, similarity)["roles"]["f1"]

        published = SIMILARITY | {"f1": f1_of(Similarity(**SIMILARITY))}
        return tune(f1_of, self.tuning_evaluations) | {"published": published}

    def _judge_projections(self, trial: Trial, name: str) -> list[dict[str, Any]]:
        """Return a method's projections on one draw, each compared with its hidden gold."""
        inputs = self.precision_seeds, max(self.neighbours)
        work = partial(judged, trial.bench, METHODS[name], *inputs)
        return trial.results.step(f"{name}-judged", lambda: list(work()), *inputs)
