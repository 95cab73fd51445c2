"""The few-seed protocol: both presets from a few sentences a lemma, for any word class."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from itertools import product
from statistics import mean
from typing import Any

from ..errors import check_choice
from ..training.presets import PRESETS
from .draws import LEMMA_SETS
from .laboratory import Laboratory
from .methods import Setting
from .protocol import check_list, check_numbers

VERSION = 1

_SETTING = ("word_class", "seeds", "preset", "neighbours")
_KEPT = ("training_frames", "test_frames", "roles")


@dataclass(frozen=True, kw_only=True)
class FewSeed:
    """The block [few_seed] of a config; configs/few-seed.cfg explains each setting."""

    word_classes: list[str]
    lemmas: int
    lemma_set: str
    draws: list[int]
    seeds: list[int]
    neighbours: list[int]
    presets: list[str]

    def __post_init__(self) -> None:
        for name in ("word_classes", "draws", "seeds", "neighbours", "presets"):
            check_list(name, getattr(self, name))
        check_choice("lemma_set", self.lemma_set, LEMMA_SETS)
        for preset in self.presets:
            check_choice("a preset", preset, PRESETS)
        check_numbers("lemmas", [self.lemmas], 1)
        for name, least in {"draws": 0, "seeds": 1, "neighbours": 0}.items():
            check_numbers(name, getattr(self, name), least)

    def run(self, laboratory: Laboratory) -> dict[str, Any]:
        runs = []
        for word_class, number in product(self.word_classes, self.draws):
            trial = laboratory.trial(number, word_class, self.lemmas, self.lemma_set)
            for count, k, preset in product(self.seeds, self.neighbours, self.presets):
                run = trial.run(Setting(f"{preset}-text" if k else preset, count, k))
                runs.append(
                    {"word_class": word_class, "draw": number}
                    | {"seeds": count, "preset": preset, "neighbours": k}
                    | {name: run[name] for name in _KEPT}
                )
        return {"version": VERSION, "protocol": asdict(self), "means": _means(runs), "runs": runs}


def _means(runs: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    scores: dict[tuple[Any, ...], list[float]] = {}
    for run in runs:
        scores.setdefault(tuple(run[name] for name in _SETTING), []).append(run["roles"]["f1"])
    return [
        dict(zip(_SETTING, setting, strict=True)) | {"f1": round(mean(f1s), 2), "draws": f1s}
        for setting, f1s in scores.items()
    ]
