"""Chosen sentences against random ones, with a corpus's gold labels in place of the annotator."""

import base64
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import groupby, product
from operator import itemgetter
from pathlib import Path
from statistics import mean, stdev
from typing import Any

from pydantic import NonNegativeInt, PositiveInt

from ..corpus.annotations import ParsedRecords, scheme_of, training_set_under
from ..files import replacing
from ..reports.plots import Line, line_plot
from ..suggestion.doubt import SentenceChooser
from ..suggestion.guesses import seeds_labeler
from ..syntax.examples import TrainingSet
from ..syntax.scheme import AUTO
from ..syntax.tree import DependencyTree
from ..training.presets import preset_config
from ..training.word_space import count_word_space
from ..util.diagnostics import logger
from ..util.errors import SemisrlError
from .bench import preset_on
from .cached_pipeline import CachedPipeline
from .own_frames import EventCorpus, corpora_in, draw_seeds
from .protocol import Part, ProtocolBlock, Values
from .result_cache import ResultCache
from .summary import Row, by_setting, mean_f1

_STRATEGIES = ("chosen", "random")
_SETTING = ("corpus", "strategy", "sentences")


class ActiveLearning(ProtocolBlock):
    """The block [active_learning] of a config; configs/active-learning.cfg explains it."""

    part: Part
    events: PositiveInt
    rounds: PositiveInt
    sentences: PositiveInt
    draws: Values[NonNegativeInt]

    def run(self, base: CachedPipeline, corpora: Path, folder: Path | None) -> dict[str, Any]:
        """Run both strategies on each corpus and draw; return what results.json holds."""
        runs: list[dict[str, Any]] = []
        for corpus in corpora_in(corpora, self.part, base):
            context = corpus.digest, preset_config("fast").to_str(), self.events
            results = ResultCache(folder and folder / "runs", base.fingerprint, *context)
            simulation = _Simulation(corpus, self.events)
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
        """Yield the scores before the first round and after each."""
        added: list[int] = []
        choose = simulation.chosen if strategy == "chosen" else simulation.random
        for number in range(self.rounds + 1):
            if number:
                work = partial(choose, draw, added, self.sentences)
                added = added + results.step(strategy, work, added, self.sentences)
            scores = results.step("scores", partial(simulation.scores, draw, added), added)
            yield {"sentences": number * self.sentences} | scores


@dataclass
class _Simulation:
    """The training sentences of a corpus as raw text. They are named by their indexes."""

    corpus: EventCorpus
    events: int

    @cached_property
    def _parsed(self) -> ParsedRecords:
        return list(self.corpus.base.parse(self.corpus.train))

    @cached_property
    def _trees(self) -> list[DependencyTree]:
        scheme = scheme_of(self._parsed, self.corpus.base, AUTO)
        return [DependencyTree(doc, scheme) for _, doc in self._parsed]

    @cached_property
    def _word_space(self) -> dict[str, Any]:
        return count_word_space(self._trees)

    def chosen(self, draw: int, added: Sequence[int], count: int) -> list[int]:
        """Return the sentences that `suggest --sentences` takes next."""
        seeds = self._training_set(draw, added)
        chooser = SentenceChooser(seeds_labeler(self.corpus.base.nlp.vocab, seeds, None), seeds)
        index_of = {self._trees[at]: at for at in self._unannotated(draw, added, count)}
        return [index_of[tree] for tree in chooser.choose(index_of, count)]

    def random(self, draw: int, added: Sequence[int], count: int) -> list[int]:
        """Return a random sample of the other sentences."""
        generator = random.Random(f"{draw} {len(added)}")
        return generator.sample(self._unannotated(draw, added, count), count)

    def scores(self, draw: int, added: Sequence[int]) -> dict[str, Any]:
        """Train preset "fast", and return its scores from raw text, with what was annotated."""
        with preset_on(self.corpus.base.nlp, "fast", self._training_set(draw, added)) as nlp:
            targets, roles = self.corpus.scores_from_text(nlp)
        records = [self.corpus.train[at] for at in added]
        return {
            "words": sum(len(record.text.split()) for record in records),
            "events": sum(len(record.frames) for record in records),
            "without_frame": sum(not record.frames for record in records),
            "targets": targets.to_json(),
            "roles": roles.to_json(),
        }

    def _annotated(self, draw: int, added: Sequence[int]) -> list[int]:
        index_of = {id(record): at for at, record in enumerate(self.corpus.train)}
        seeds = draw_seeds(self.corpus.train, self.events, draw)
        return [*(index_of[id(seed)] for seed in seeds), *added]

    def _unannotated(self, draw: int, added: Sequence[int], wanted: int) -> list[int]:
        left = sorted(set(range(len(self.corpus.train))).difference(self._annotated(draw, added)))
        if len(left) < wanted:
            raise SemisrlError(f"{self.corpus.name} has too few training sentences for the rounds")
        return left

    def _training_set(self, draw: int, added: Sequence[int]) -> TrainingSet:
        parsed = [self._parsed[at] for at in self._annotated(draw, added)]
        seeds = training_set_under(self._trees[0].scheme, parsed)
        return replace(seeds, word_space=self._word_space)


def _means(draws: Sequence[Row]) -> Row:
    """Return the means over the draws, with the standard deviation of the roles' F1."""
    figures = {
        name: mean(run[name] for run in draws) for name in ("words", "events", "without_frame")
    }
    figures |= {name: mean_f1(draws, name) for name in ("targets", "roles")}
    figures["sd"] = stdev(run["roles"]["f1"] for run in draws) if len(draws) > 1 else 0
    return {name: round(float(value), 2) for name, value in figures.items()}


def _plot(means: Sequence[dict[str, Any]], path: Path) -> None:
    lines = []
    for (corpus, strategy), grouped in groupby(means, lambda row: (row["corpus"], row["strategy"])):
        points = [(row["sentences"], row["roles"], row["sd"]) for row in grouped]
        xs, ys, errors = zip(*points, strict=True)
        lines.append(Line(f"{corpus}, {strategy}", xs, ys, errors, is_dashed=strategy == "random"))
    url = line_plot(lines, "sentences annotated beyond the seeds", "F1 of roles from raw text")
    with replacing(path) as scratch:
        scratch.write_bytes(base64.b64decode(url.partition(",")[2]))
