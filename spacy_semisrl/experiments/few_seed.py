"""The few-seed protocol: both presets from a few sentences a lemma, for any word class."""

from itertools import product
from typing import Any

from pydantic import NonNegativeInt, PositiveInt

from .laboratory import Laboratory
from .methods import Setting
from .protocol import Part, Preset, ProtocolBlock, Values
from .summary import by_setting, mean_f1

_SETTING = ("word_class", "seeds", "preset", "neighbours")
_KEPT = ("training_frames", "test_frames", "roles")


class FewSeed(ProtocolBlock):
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
        means = [
            setting | {"f1": mean_f1(draws, "roles"), "draws": [r["roles"]["f1"] for r in draws]}
            for setting, draws in by_setting(runs, _SETTING)
        ]
        return self.results(means=means, runs=runs)
