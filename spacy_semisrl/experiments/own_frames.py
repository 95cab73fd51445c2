"""The own-frames protocol: a few events for each frame, and nothing given at test time."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import product
from pathlib import Path
from typing import Any, Literal

from pydantic import NonNegativeInt, PositiveInt
from spacy.language import Language

from ..corpus.cache import digest
from ..corpus.raw_text import RawText
from ..data.records import Record, sentence_key
from ..evaluation.events import score_events
from ..evaluation.tally import Tally
from ..formats.registry import read
from ..labeling.prediction import LabelingOptions, labelled
from ..training.presets import preset_config, preset_projection
from ..training.sources import TrainingSources
from ..util.diagnostics import Diagnostics, logger
from ..util.errors import SemisrlError
from .bench import preset_on
from .cached_pipeline import CachedPipeline
from .protocol import Part, Preset, ProtocolBlock, Values
from .result_cache import ResultCache
from .summary import by_setting, mean_f1

_SETTING = ("corpus", "preset", "events", "text", "complete")
_SCORES = ("targets", "roles", "roles_given")


class OwnFrames(ProtocolBlock):
    """The block [own_frames] of a config; configs/own-frames.cfg explains each setting."""

    part: Part
    events: Values[PositiveInt | Literal["all"]]
    draws: Values[NonNegativeInt]
    presets: Values[Preset]
    text: Values[bool]
    complete: Values[bool]

    def run(self, base: CachedPipeline, corpora: Path, folder: Path | None) -> dict[str, Any]:
        """Run every combination of the settings on each corpus; return what results.json holds."""
        runs = []
        for corpus in corpora_in(corpora, self.part, base):
            results = ResultCache(folder and folder / "runs", base.fingerprint, corpus.digest)
            for preset, events, text, complete, draw in self._settings():
                work = partial(corpus.run, preset, events, text, complete, draw)
                inputs = preset_config(preset).to_str(), events, text, complete, draw
                values = corpus.name, preset, events, text, complete
                setting = dict(zip(_SETTING, values, strict=True))
                runs.append(setting | {"draw": draw} | results.step("own-frames", work, *inputs))
                figures = " / ".join(f"{runs[-1][name]['f1']:.1f}" for name in _SCORES)
                logger.info(f"{', '.join(f'{k} {v}' for k, v in setting.items())}: F1 {figures}")
        means = [
            setting | {name: mean_f1(draws, name) for name in _SCORES}
            for setting, draws in by_setting(runs, _SETTING)
        ]
        return self.results(means=means, runs=runs)

    def _settings(self) -> Iterator[tuple[str, int | str, bool, bool, int]]:
        for preset, events in product(self.presets, self.events):
            if events == "all":
                # Nothing is left to draw from, or to be raw text.
                yield preset, events, False, True, 0
            else:
                yield from product([preset], [events], self.text, self.complete, self.draws)


def draw_seeds(records: Sequence[Record], events: int, draw: int) -> list[Record]:
    """Shuffle the records that have a frame, and take each that has one still short of `events`."""
    annotated = [record for record in records if record.frames]
    random.Random(draw).shuffle(annotated)
    seeds: list[Record] = []
    counts: Counter[str | None] = Counter()
    for record in annotated:
        if any(counts[frame.frame] < events for frame in record.frames):
            seeds.append(record)
            counts.update(frame.frame for frame in record.frames)
    return seeds


@dataclass
class EventCorpus:
    """A corpus whose every record is complete. No test sentence is in `train`."""

    name: str
    train: list[Record]
    test: list[Record]
    base: CachedPipeline

    @property
    def digest(self) -> str:
        return digest(*map(repr, self.train), "", *map(repr, self.test))

    @cached_property
    def _parsed_test(self) -> list[Record]:
        return self.base.with_trees(self.test)

    def scores_from_text(self, nlp: Language) -> tuple[Tally, Tally]:
        """Return the counts of targets and of roles on the test records, with nothing given."""
        bare = [replace(record, frames=[]) for record in self._parsed_test]
        predicted = labelled(nlp, bare, LabelingOptions(), Diagnostics())
        return score_events(zip(self._parsed_test, predicted, strict=True))

    def run(
        self, preset: str, events: int | str, text: bool, complete: bool, draw: int
    ) -> dict[str, Any]:
        """Train as `semisrl train` does, and return the scores on the test records."""
        seeds = draw_seeds(self.train, events, draw) if isinstance(events, int) else self.train
        taken = {record.text for record in seeds}
        raw = [Record(record.text) for record in self.train if text and record.text not in taken]
        sources = TrainingSources(
            seeds=[replace(record, complete=complete) for record in seeds],
            text=RawText(self.base.with_trees(raw)) if raw else None,
            projection=preset_projection(preset),
            counts_word_space=preset != "paper",
        )
        training_set, gold = sources.read(self.base, Diagnostics()), self._parsed_test
        with preset_on(self.base.nlp, preset, training_set) as nlp:
            targets, roles = self.scores_from_text(nlp)
            predicted = labelled(nlp, gold, LabelingOptions("frames"), Diagnostics())
            _, roles_given = score_events(zip(gold, predicted, strict=True))
        tallies = zip(_SCORES, (targets, roles, roles_given), strict=True)
        return {"sentences": len(seeds)} | {name: tally.to_json() for name, tally in tallies}


def corpora_in(folder: Path, part: str, base: CachedPipeline) -> Iterator[EventCorpus]:
    """Yield the corpus in the folder, or in each subfolder, with files train.* and PART.*."""
    paths = [path for path in (folder, *sorted(folder.glob("*"))) if any(path.glob("train.*"))]
    if not paths:
        raise SemisrlError(f"{folder}: no corpus here; each is a folder with train.* and {part}.*")
    for path in paths:
        if not any(path.glob(f"{part}.*")):
            raise SemisrlError(f"{path}: this corpus has train.*, but no {part}.*")
    for path in paths:
        train, test = (
            read(sorted(path.glob(f"{name}.*")), complete=True) for name in ("train", part)
        )
        held_out = {sentence_key(record.text) for record in test}
        train = [record for record in train if sentence_key(record.text) not in held_out]
        yield EventCorpus(path.resolve().name, train, test, base)
