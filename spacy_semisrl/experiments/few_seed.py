"""The few-seed protocol: both presets from a few sentences a lemma, for any word class."""

from collections.abc import Iterable
from itertools import product
from statistics import mean
from typing import Any

from pydantic import NonNegativeInt, PositiveInt

from .laboratory import Laboratory
from .methods import Setting
from .protocol import ConfigBlock, Part, Preset, Values

VERSION = 1

_SETTING = ("word_class", "seeds", "preset", "neighbours")
_KEPT = ("training_frames", "test_frames", "roles")


class FewSeed(ConfigBlock):
    """The block [few_seed] of a config; configs/few-seed.cfg explains each setting."""

    word_classes: Values[str]
    lemmas: PositiveInt
    lemma_set: Part
    draws: Values[NonNegativeInt]
    seeds: Values[PositiveInt]
    neighbours: Values[NonNegativeInt]
    presets: Values[Preset]

    def run(self, laboratory: Laboratory) -> dict[str, Any]:
        """Run every combination of the settings, and return what results.json holds."""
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
        return {
            "version": VERSION,
            "protocol": self.model_dump(),
            "means": _means(runs),
            "runs": runs,
        }


def _means(runs: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    """Return each setting's F1 as the mean over the draws."""
    scores: dict[tuple[Any, ...], list[float]] = {}
    for run in runs:
        scores.setdefault(tuple(run[name] for name in _SETTING), []).append(run["roles"]["f1"])
    return [
        dict(zip(_SETTING, setting, strict=True)) | {"f1": round(mean(f1s), 2), "draws": f1s}
        for setting, f1s in scores.items()
    ]
