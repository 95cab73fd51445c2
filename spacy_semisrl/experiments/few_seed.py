"""The few-seed protocol: roles from a few sentences a lemma, with target and frame given."""

import configparser
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from itertools import product
from pathlib import Path
from statistics import mean
from typing import Any

from spacy.language import Language
from thinc.api import Config

from ..defaults import DEFAULT_BASE
from ..errors import SemisrlError, check_choice
from ..evaluation.scores import score
from ..files import read_lines, write_json
from ..formats.docbin import with_tree
from ..formats.options import ReadOptions
from ..formats.table import Pathish, stream
from ..notes import Notes, logger
from ..pipeline.base_model import Parser, load
from ..pipeline.expansion import expansion
from ..pipeline.prediction import labelled
from ..pipeline.presets import PRESETS, preset_config
from ..pipeline.projecting import Projecting
from ..pipeline.raw_text import RawText
from ..pipeline.seeds import parse_seeds, seeds_on
from ..progress import track
from ..records import Record
from ..syntax.scheme import AUTO
from ..syntax.seeds import Seeds
from .draws import LEMMA_SETS, Draw, Exemplars

VERSION = 1

_SETTING = ("word_class", "seeds", "preset", "neighbours")


@dataclass(frozen=True, kw_only=True)
class Protocol:
    """The block [few_seed] of a config; configs/few-seed.cfg explains each setting."""

    word_classes: list[str]
    lemmas: int
    lemma_set: str
    draws: list[int]
    seeds: list[int]
    neighbours: list[int]
    presets: list[str]

    def __post_init__(self) -> None:
        check_choice("lemma_set", self.lemma_set, LEMMA_SETS)
        for preset in self.presets:
            check_choice("a preset", preset, PRESETS)
        least = {"lemmas": 1, "draws": 0, "seeds": 1, "neighbours": 0}
        for name, values in (asdict(self) | {"lemmas": [self.lemmas]}).items():
            if name != "lemma_set" and not (isinstance(values, list) and values):
                raise SemisrlError(f"{name} is {values!r}, but must be a list that is not empty")
            if name in least and not all(type(n) is int and n >= least[name] for n in values):
                raise SemisrlError(f"{name} must be whole numbers from {least[name]} up")


def experiment(
    config: Pathish,
    output: Pathish | None = None,
    *,
    framenet: Pathish,
    base: Pathish = DEFAULT_BASE,
) -> dict[str, Any]:
    """Run the protocol of a config, and write its figures to ``results.json`` in `output`."""
    protocol = _read_protocol(Path(config))
    if output is not None:
        Path(output).mkdir(parents=True, exist_ok=True)
    records = stream(framenet, ReadOptions(part="exemplars"))
    runner = _Runner(load(base), protocol)
    exemplars = Exemplars(records)
    runs = []
    for word_class, number in product(protocol.word_classes, protocol.draws):
        draw = exemplars.draw(
            number, word_class=word_class, lemmas=protocol.lemmas, lemma_set=protocol.lemma_set
        )
        for run in runner.run(draw):
            runs.append({"word_class": word_class, "draw": number, **run})
            setting = ", ".join(f"{name} {runs[-1][name]}" for name in ("draw", *_SETTING))
            logger.info(f"{setting}: F1 {run['roles']['f1']:.1f}")
    results = {
        "version": VERSION,
        "protocol": asdict(protocol),
        "means": _means(runs),
        "runs": runs,
    }
    if output is not None:
        write_json(Path(output, "results.json"), results)
    return results


class _Runner:
    def __init__(self, nlp: Language, protocol: Protocol) -> None:
        self.nlp = nlp
        self.protocol = protocol
        self.parser = Parser(nlp)
        self._details: dict[str, dict[str, Any]] = {}

    def run(self, draw: Draw) -> Iterator[dict[str, Any]]:
        test = self._with_trees(draw.test)
        for count, k in product(self.protocol.seeds, self.protocol.neighbours):
            parsed = parse_seeds(self.parser, self._with_trees(draw.seeds(count)), Notes())
            seeds = seeds_on(parsed, self.parser, AUTO)
            if k:
                pool = self._with_trees(draw.pool)
                parsed += expansion(
                    self.parser, seeds, RawText(pool), Notes(), Projecting(k, "phrase")
                )
                seeds = seeds_on(parsed, self.parser, AUTO)
            for preset in self.protocol.presets:
                yield {
                    "seeds": count,
                    "preset": preset,
                    "neighbours": k,
                    "training_frames": len(seeds.items),
                    "test_frames": len(test),
                    "roles": self._score(preset, seeds, test),
                }

    def _score(self, preset: str, seeds: Seeds, test: list[Record]) -> dict[str, Any]:
        settings = dict(preset_config(preset).interpolate()["components"]["role_labeler"])
        labeler: Any = self.nlp.add_pipe(settings.pop("factory"), config=settings)
        labeler.fit(seeds, Notes())
        predicted = list(labelled(self.nlp, test, "frames", Notes()))
        self.nlp.remove_pipe(labeler.name)
        return score(zip(test, predicted, strict=True), "exact").roles.to_json()

    def _with_trees(self, records: list[Record]) -> list[Record]:
        """Each sentence is parsed once, however many draws it is in."""
        new = [record for record in records if record.text not in self._details]
        for record, doc in self.parser.parse(track(new, "Parsing")):
            self._details[record.text] = with_tree(record, doc).details
        return [replace(record, details=self._details[record.text]) for record in records]


def _read_protocol(path: Path) -> Protocol:
    content = "".join(line for _, line in read_lines(path, "utf-8"))
    try:
        return Protocol(**Config().from_str(content)["few_seed"])
    except KeyError:
        raise SemisrlError(f"{path}: the config has no block [few_seed]") from None
    except (TypeError, ValueError, configparser.Error) as error:
        raise SemisrlError(f"{path}: {str(error).strip()}") from None


def _means(runs: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    scores: dict[tuple[Any, ...], list[float]] = {}
    for run in runs:
        scores.setdefault(tuple(run[name] for name in _SETTING), []).append(run["roles"]["f1"])
    return [
        dict(zip(_SETTING, setting, strict=True)) | {"f1": round(mean(f1s), 2), "draws": f1s}
        for setting, f1s in scores.items()
    ]
