"""What the FrameNet protocols share: the corpus, its trees, and the finished runs."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ..corpus.cache import digest
from ..data.definitions import FrameDefinition
from ..files import Pathish
from ..formats.framenet import has_definitions, read_frames
from ..formats.options import ReadOptions
from ..formats.registry import stream
from ..projection.similarity import Similarity
from ..training.presets import preset_config
from ..util.diagnostics import logger
from .bench import Bench
from .cached_pipeline import CachedPipeline
from .draws import Exemplars
from .methods import METHODS, Setting
from .result_cache import ResultCache


@dataclass(frozen=True)
class Trial:
    """One draw, with the cache of its results."""

    name: str
    bench: Bench
    results: ResultCache

    def run(self, setting: Setting, tuned: Similarity | None = None) -> dict[str, Any]:
        """Return the result of one setting, from the cache or by running it, and log its F1."""
        tuned = tuned if METHODS[setting.method].tuned else None
        name, method = "-".join(map(str, setting)), METHODS[setting.method]
        presets = [method.preset, "accurate"] if method.text == "teacher" else [method.preset]
        inputs = tuned and vars(tuned), [preset_config(preset).to_str() for preset in presets]
        run = self.results.step(name, lambda: self.bench.run(setting, tuned), *inputs)
        details = [f"seeds {setting.seeds}"]
        if setting.k:
            details.append(f"k {setting.k}")
        details += [f"{name} {value}" for name, value in (vars(tuned) if tuned else {}).items()]
        logger.info(
            f"{self.name}, {setting.method}, {', '.join(details)}: F1 {run['roles']['f1']:.1f}"
        )
        return run


class Laboratory:
    """A FrameNet release to draw from, with the results that `folder` caches."""

    def __init__(self, base: CachedPipeline, framenet: Pathish, folder: Path | None) -> None:
        self.base = base
        self._framenet = Path(framenet)
        self.exemplars = Exemplars(stream(framenet, ReadOptions(part="exemplars")))
        corpus = digest(*(record.text for record in self.exemplars.texts()))
        self.results = ResultCache(folder and folder / "runs", base.fingerprint, corpus)

    @cached_property
    def definitions(self) -> Mapping[str, FrameDefinition]:
        """The release's frames, if it defines any."""
        return read_frames(self._framenet) if has_definitions(self._framenet) else {}

    def trial(self, number: int, word_class: str, lemmas: int, lemma_set: str) -> Trial:
        """Return the draw with the random seed `number`."""
        draw = self.exemplars.draw(
            number, word_class=word_class, lemmas=lemmas, lemma_set=lemma_set
        )
        bench = Bench(self.base, self.exemplars, draw, self.definitions)
        annotations = digest(*map(repr, (*draw.seeds(None), *draw.test)))
        results = self.results.within(annotations, len(self.definitions))
        return Trial(f"Draw {number} of {lemma_set} lemmas (.{word_class})", bench, results)
