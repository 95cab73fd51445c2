"""The experiments of Fürstenau and Lapata (2009), and those that go beyond them."""

from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

from ..diagnostics import logger
from ..errors import SemisrlError, check_choice
from ..projection.similarity import Similarity
from .draws import LEMMA_SETS
from .hidden_gold import judged, precision_table
from .laboratory import Laboratory, Trial
from .methods import METHODS, SeedCount, Setting
from .proposals import proposal_precision, proposals_judged
from .protocol import check_list, check_numbers
from .published import SIMILARITY, published_rows
from .summary import means, with_savings
from .tuning import tune

VERSION = 1

_JUDGED_METHODS = ("paper-printed", "paper-text")


@dataclass(frozen=True, kw_only=True)
class Reproduction:
    """The block [reproduction] of a config; configs/reproduce-srl.cfg explains each setting."""

    lemmas: int
    lemma_set: str
    draws: list[int]
    k: int
    methods: dict[str, list[SeedCount]]
    neighbours: list[int]
    neighbours_seeds: int
    precision_seeds: int
    tuning_seeds: int
    tuning_evaluations: int
    proposal_sentences: int
    wordsim_pipelines: list[str]

    def __post_init__(self) -> None:
        check_choice("lemma_set", self.lemma_set, LEMMA_SETS)
        for name, least in {"draws": 0, "neighbours": 1}.items():
            check_list(name, getattr(self, name))
            check_numbers(name, getattr(self, name), least)
        if len(set(self.draws)) < len(self.draws):
            raise SemisrlError(f"draws is {self.draws}, and a draw that repeats would count twice")
        for name in ("lemmas", "k", "neighbours_seeds", "precision_seeds", "tuning_seeds"):
            check_numbers(name, [getattr(self, name)], 1)
        for name in ("tuning_evaluations", "proposal_sentences"):
            check_numbers(name, [getattr(self, name)], 0)
        if self.wordsim_pipelines != []:
            check_list("wordsim_pipelines", self.wordsim_pipelines)
        if not isinstance(self.methods, dict):
            raise SemisrlError("methods must be a block, [reproduction.methods]")
        for name, counts in self.methods.items():
            check_choice("a method", name, METHODS)
            check_list(name, counts)
            method = METHODS[name]
            needs_none = method.background and not (method.own_names or method.suggested)
            check_numbers(name, [n for n in counts if n != "all"], 0 if needs_none else 1)
            if method.tuned and not self.tuning_evaluations:
                raise SemisrlError(f"{name} needs tuning_evaluations above 0")

    def settings(self) -> list[Setting]:
        """Those of Table 2 and of `methods`, and the seeds alone for each of them."""
        asked = [Setting("paper-printed", self.neighbours_seeds, k) for k in self.neighbours]
        asked.append(Setting("paper-self-training", self.neighbours_seeds, self.k))
        for name, counts in self.methods.items():
            asked += [Setting(name, count, self.k if METHODS[name].text else 0) for count in counts]
        settings = {*asked, *(setting.baseline for setting in asked if setting.seeds)}
        order = list(METHODS)
        return sorted(settings, key=lambda s: (order.index(s.method), s.seeds == "all", *s[1:]))

    def run(self, laboratory: Laboratory) -> dict[str, Any]:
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
                proposals += trial.ledger.step("proposals", work, self.proposal_sentences)
        return {
            "version": VERSION,
            "protocol": asdict(self),
            "base": "{lang}_{name} {version}".format_map(laboratory.parser.nlp.meta),
            "methods": {name: method.title for name, method in METHODS.items()},
            "means": with_savings(means(runs)),
            "published": {"means": with_savings(published_rows()), "similarity": SIMILARITY},
            "tuning": tuning,
            "projections": {name: precision_table(items) for name, items in projections.items()},
            "proposals": proposal_precision(proposals),
            "runs": [
                setting._asdict() | {key: run[key] for key in run if key != "by_target"}
                for setting, done in runs.items()
                for run in done
            ],
        }

    def _tune(self, laboratory: Laboratory) -> dict[str, Any]:
        if self.lemma_set == "dev":
            logger.warning("A, B and a are tuned on dev verbs too, so paper-tuned is flattered")
        trial = laboratory.trial(0, "v", self.lemmas, "dev")
        setting = Setting("paper-tuned", self.tuning_seeds, self.k)

        def f1_of(similarity: Similarity) -> float:
            return trial.run(setting, similarity)["roles"]["f1"]

        published = SIMILARITY | {"f1": f1_of(Similarity(**SIMILARITY))}
        return tune(f1_of, self.tuning_evaluations) | {"published": published}

    def _judge_projections(self, trial: Trial, name: str) -> list[dict[str, Any]]:
        inputs = self.precision_seeds, max(self.neighbours)
        work = partial(judged, trial.bench, METHODS[name], *inputs)
        return trial.ledger.step(f"{name}-judged", lambda: list(work()), *inputs)
