"""The estimates of the page's model over the annotations so far, kept beside the annotations."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from ..files import replacing
from ..reports.review_records import Json
from ..syntax.examples import TrainingSet, is_drawn_at_random, teacher_of
from ..training.estimate import MIN_WITH_EVENT, Estimate, Fit, Sample
from ..util.errors import SemisrlError
from .store import id_of

# A point costs two trainings, so the next is due after this many sentences and this much growth.
_STEP, _GROWTH = 10, 0.05


class _Point(BaseModel):
    """An estimate, with the sentences that were done by then and the id of the last random one."""

    sentences: int
    last_random: str
    estimate: Estimate


class _CurveFile(BaseModel):
    version: Literal[1]
    points: list[_Point]


class Curve:
    """A point is added as the annotations grow, and is never measured again.

    Attributes:
        shown: What the page's panel shows.
    """

    def __init__(self, annotations: Path) -> None:
        real = annotations.resolve()
        self._path = real.with_name(f".{real.name}.curve")
        self._points: list[_Point] = []
        self.shown: Json | None = None
        if self._path.exists():
            try:
                self._points = _CurveFile.model_validate_json(self._path.read_bytes()).points
            except ValidationError:
                raise SemisrlError(
                    f"{self._path}: this is damaged, or is of a later release. It holds only the "
                    "page's curve of the model's quality: delete it to start that anew"
                ) from None

    def update(self, training_set: TrainingSet, stored_ids: Collection[str], fit: Fit) -> None:
        """Add a point if one is due. Those of sentences that have left the file are not shown."""
        random = list(filter(is_drawn_at_random, training_set.complete))
        sample = Sample(training_set)
        done = sum(not teacher_of(tree) for tree in training_set.trees())
        points = [
            point
            for point in self._points
            if point.last_random in stored_ids and point.sentences < done + _STEP
        ]
        with_event = sample.with_event if random else 0
        self._show(points, training_set, len(random), with_event)
        last = points[-1].sentences if points else None
        is_due = last is None or done - last >= max(_STEP, _GROWTH * last)
        if random and is_due and (estimate := sample.estimate(sample.predictions(fit))):
            last_random = id_of(random[-1].source.text)
            points.append(_Point(sentences=done, last_random=last_random, estimate=estimate))
            self._points = points
            self._show(points, training_set, len(random), with_event)
            # The annotations lie in the same folder, and the page says if they cannot be written.
            with suppress(OSError), replacing(self._path) as scratch:
                scratch.write_text(_CurveFile(version=1, points=points).model_dump_json(), "utf-8")

    def _show(
        self, points: list[_Point], training_set: TrainingSet, random: int, with_event: int
    ) -> None:
        shown: Json = {"random": random, "withEvent": with_event, "needed": MIN_WITH_EVENT}
        if points:
            estimate = points[-1].estimate
            frames = [seed.frame for seed in training_set.seeds()]
            names = {(f.name, role) for f in frames for role in (None, *(r.name for r in f.roles))}
            # A name may have been changed since.
            lagging = [lag for lag in estimate.lagging if (lag.frame, lag.role) in names]
            shown["estimate"] = estimate.model_copy(update={"lagging": lagging}).model_dump()
            shown["level"] = level = estimate.main_level
            shown["curve"] = [
                (point.sentences, *rates.f1)
                for point in points
                if (rates := point.estimate.levels.get(level)) and rates.f1
            ]
        self.shown = shown
