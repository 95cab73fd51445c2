"""Chosen sentences against random ones, with a corpus's gold labels in place of the annotator.

The same runs check whether the estimate that the annotator is shown holds on the test part.
"""

import base64
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import groupby, islice, product
from operator import itemgetter
from pathlib import Path
from statistics import mean, stdev
from typing import Any

from pydantic import NonNegativeInt, PositiveInt

from ..corpus.annotations import ParsedRecords, scheme_of, training_set_under
from ..corpus.clean_view import CleanView
from ..data.records import Record
from ..evaluation.events import score_events, score_rows
from ..files import replacing
from ..formats.docbin import annotation_of
from ..models.labeler import Labeler
from ..reports.plots import Line, line_plot
from ..suggestion.choosing import chosen, reserved, with_random_part
from ..suggestion.guesses import seeds_labeler
from ..syntax.examples import TrainingSet, note_provenance
from ..syntax.scheme import AUTO
from ..syntax.tree import DependencyTree
from ..training.choice import LabelerSettings
from ..training.estimate import Sample
from ..training.trainers import LabelerTrainer
from ..training.word_space import count_word_space
from ..util.diagnostics import Diagnostics, logger
from ..util.errors import SemisrlError
from .cached_pipeline import CachedPipeline
from .own_frames import EventCorpus, corpora_in, draw_seeds
from .protocol import Part, ProtocolBlock, Values
from .result_cache import ResultCache
from .summary import Row, by_setting, mean_f1

_STRATEGIES = ("chosen", "random")
_SETTING = ("corpus", "strategy", "sentences")

# The sentences beyond the seeds, each as its index and whether it was drawn at random
_Added = Sequence[tuple[int, bool]]


class ActiveLearning(ProtocolBlock):
    """The block [active_learning] of a config; configs/active-learning.cfg explains it."""

    part: Part
    events: PositiveInt
    rounds: PositiveInt
    sentences: PositiveInt
    draws: Values[NonNegativeInt]
    scored_rounds: Values[NonNegativeInt] | None = None
    candidates: PositiveInt | None = None

    def run(self, base: CachedPipeline, corpora: Path, folder: Path | None) -> dict[str, Any]:
        """Run both strategies on each corpus and draw; return what results.json holds."""
        runs: list[dict[str, Any]] = []
        for corpus in corpora_in(corpora, self.part, base):
            context = corpus.digest, self.events, self.candidates
            results = ResultCache(folder and folder / "runs", base.fingerprint, *context)
            simulation = _Simulation(corpus, self.events, self.candidates)
            for draw, strategy in product(self.draws, _STRATEGIES):
                for point in self._curve(simulation, results.within(draw), draw, strategy):
                    runs.append({"corpus": corpus.name, "strategy": strategy, "draw": draw} | point)
                logger.info(
                    f"{corpus.name}, draw {draw}, {runs[-1]['sentences']} {strategy} sentences: "
                    f"role F1 {runs[-1]['roles']['f1']:.1f}"
                )
        in_order = sorted(runs, key=itemgetter(*_SETTING))
        means = [setting | _means(draws) for setting, draws in by_setting(in_order, _SETTING)]
        if folder:
            _plot(means, folder / "curves.svg")
        return self.results(means=means, runs=runs)

    def _curve(
        self, simulation: "_Simulation", results: ResultCache, draw: int, strategy: str
    ) -> Iterator[dict[str, Any]]:
        """Yield the scores after each round that is scored; 0 is before the first."""
        added: _Added = []
        choose = simulation.chosen if strategy == "chosen" else simulation.random
        for number in range(self.rounds + 1):
            if number:
                work = partial(choose, draw, added, self.sentences)
                added = [*added, *map(tuple, results.step(strategy, work, added, self.sentences))]
            if self.scored_rounds is None or number in self.scored_rounds:
                test = partial(simulation.scores, draw, added, with_estimate=strategy == "chosen")
                scores = results.step(f"{strategy} scores", test, added)
                yield {"sentences": number * self.sentences} | scores


@dataclass
class _Simulation:
    """The training sentences of a corpus as raw text. They are named by their indexes."""

    corpus: EventCorpus
    events: int
    candidates: int | None

    @cached_property
    def _parsed(self) -> ParsedRecords:
        return list(self.corpus.base.parse(self.corpus.train))

    @cached_property
    def _trees(self) -> list[DependencyTree]:
        scheme = scheme_of(self._parsed, self.corpus.base, AUTO)
        return [DependencyTree(CleanView(doc).doc, scheme, doc) for _, doc in self._parsed]

    @cached_property
    def _word_space(self) -> dict[str, Any]:
        return count_word_space(self._trees)

    @cached_property
    def _test_views(self) -> dict[DependencyTree, CleanView]:
        views = (CleanView(doc) for _, doc in self.corpus.base.parse(self.corpus.test))
        return {DependencyTree(view.doc, self._trees[0].scheme): view for view in views}

    def chosen(self, draw: int, added: _Added, count: int) -> _Added:
        """Return the sentences that `annotate` and `suggest --sentences` take next."""
        seeds, left = self._training_set(draw, added), self._unannotated(draw, added, count)
        drawn = reserved(left, count)
        others = left[len(drawn) :]
        size = min(max(self.candidates or len(others), count), len(others))
        index_of = {self._trees[at]: at for at in random.Random(len(added)).sample(others, size)}
        trainer = LabelerTrainer(LabelerSettings(find_roles=False, method="seeds"))
        model = trainer.fit(self.corpus.base.nlp.vocab, seeds, Diagnostics()).frame_model
        best = map(index_of.__getitem__, chosen(list(index_of), count, {}, seeds, model))
        return list(islice(with_random_part(best, drawn, [mark for _, mark in added]), count))

    def random(self, draw: int, added: _Added, count: int) -> _Added:
        """Return a random sample of the other sentences."""
        return [(at, True) for at in self._unannotated(draw, added, count)[:count]]

    def scores(self, draw: int, added: _Added, *, with_estimate: bool) -> dict[str, Any]:
        """Train the page's model; return its scores from raw text, and what the page shows."""
        training_set, views = self._training_set(draw, added), self._test_views
        found = self._fit(training_set).annotate(dict.fromkeys(views, ()), None)
        pairs = [
            (gold, Record(gold.text, [annotation_of(view.outward(f)) for f in found[tree]]))
            for gold, (tree, view) in zip(self.corpus.test, views.items(), strict=True)
        ]
        (targets, roles), rows = score_events(pairs), score_rows(pairs)
        sample, estimate = Sample(training_set), None
        if with_estimate:
            estimate = sample.estimate(sample.predictions(self._fit))
        records = [self.corpus.train[at] for at, _ in added]
        return {
            "words": sum(len(record.text.split()) for record in records),
            "events": sum(len(record.frames) for record in records),
            "without_frame": sum(not record.frames for record in records),
            "targets": targets.to_json(),
            "roles": roles.to_json(),
            "rows": rows.to_json(),
            "estimate": estimate and estimate.model_dump(mode="json"),
        }

    def _fit(self, training_set: TrainingSet) -> Labeler:
        return seeds_labeler(self.corpus.base.nlp.vocab, training_set, None)

    def _annotated(self, draw: int, added: _Added) -> dict[int, bool]:
        index_of = {id(record): at for at, record in enumerate(self.corpus.train)}
        seeds = draw_seeds(self.corpus.train, self.events, draw)
        return {index_of[id(seed)]: False for seed in seeds} | dict(added)

    def _unannotated(self, draw: int, added: _Added, wanted: int) -> list[int]:
        """Return the other sentences, in the draw's random order."""
        count, annotated = len(self.corpus.train), self._annotated(draw, added)
        order = random.Random(f"order {draw}").sample(range(count), count)
        left = [at for at in order if at not in annotated]
        if len(left) < wanted:
            raise SemisrlError(f"{self.corpus.name} has too few training sentences for the rounds")
        return left

    def _training_set(self, draw: int, added: _Added) -> TrainingSet:
        annotated = self._annotated(draw, added)
        for at, is_random in annotated.items():
            note_provenance(self._parsed[at][1], {"review": "done", "random": is_random})
        seeds = training_set_under(self._trees[0].scheme, [self._parsed[at] for at in annotated])
        return replace(seeds, word_space=self._word_space)


def _means(draws: Sequence[Row]) -> Row:
    """Return the means over the draws, with the standard deviation of the roles' F1.

    It counts the draws with an estimate, and those whose interval holds the roles' F1.
    """
    figures = {
        name: mean(run[name] for run in draws) for name in ("words", "events", "without_frame")
    }
    figures |= {name: mean_f1(draws, name) for name in ("targets", "roles")}
    figures["sd"] = stdev(run["roles"]["f1"] for run in draws) if len(draws) > 1 else 0
    checks = [
        (rates["f1"][1], run["roles"]["f1"], rates["f1"][2])
        for run in draws
        if run["estimate"] and (rates := run["estimate"]["levels"].get("roles"))
    ]
    return {name: round(float(value), 2) for name, value in figures.items()} | {
        "estimates": len(checks),
        "held": sum(low <= truth <= high for low, truth, high in checks),
        "width": round(mean(high - low for low, _, high in checks), 1) if checks else None,
    }


def _plot(means: Sequence[dict[str, Any]], path: Path) -> None:
    lines = []
    for (corpus, strategy), grouped in groupby(means, lambda row: (row["corpus"], row["strategy"])):
        points = [(row["sentences"], row["roles"], row["sd"]) for row in grouped]
        xs, ys, errors = zip(*points, strict=True)
        lines.append(Line(f"{corpus}, {strategy}", xs, ys, errors, is_dashed=strategy == "random"))
    url = line_plot(lines, "sentences annotated beyond the seeds", "F1 of roles from raw text")
    with replacing(path) as scratch:
        scratch.write_bytes(base64.b64decode(url.partition(",")[2]))
