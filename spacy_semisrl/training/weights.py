"""How much each kind of training example counts, and each member of an ensemble."""

from dataclasses import dataclass

from ..syntax.examples import TAUGHT_WEIGHT, TrainingExample


@dataclass(frozen=True)
class SampleWeights:
    """The weight of each kind of example, against 1 for a person's annotation.

    Attributes:
        projected: Of a pseudo-labelled sentence of the raw text.
        taught: Of a teacher's annotation.
        background: Of an annotation of the background corpus.
        borrowed: Of a background annotation that is renamed to one of the seeds' frames.
    """

    projected: float
    taught: float = TAUGHT_WEIGHT
    background: float = 0.3
    borrowed: float = 0.03

    def __call__(self, example: TrainingExample) -> float:
        if example.is_background:
            return self.borrowed if example.is_projected else self.background
        if example.is_projected:
            return self.projected
        return self.taught if example.teacher else 1.0


# The SVMs for roles take the weight of projections from their classifier's config.
# `python scripts/fit_constants.py FRAMENET` scores other weights of the background.
LOGLINEAR_WEIGHTS = SampleWeights(projected=0.1)
# A projected frame is a guess from one neighbour, and negative targets are never projected.
SVM_FRAME_WEIGHTS = SampleWeights(projected=0.01, background=1.0)

# The weights and the bias of each task's ensemble, until `--dev` fits them. The workflow
# `framenet` fits these for the method "corpus", and `train --dev --verbose` prints them.
_WITHOUT_ENCODER = {
    "targets": {"loglinear": 0.9, "bias": 0.18},
    "frames": {"loglinear": 0.75, "bias": 0.0},
    "roles": {"loglinear": 0.95, "bias": -0.05},
}
_WITH_ENCODER = {
    "targets": {"loglinear": 0.46, "encoder": 0.21, "bias": 0.35},
    "frames": {"loglinear": 0.37, "encoder": 0.28, "bias": 0.0},
    "roles": {"loglinear": 0.44, "encoder": 0.38, "bias": 0.09},
}
_WITH_TAGGER = {"loglinear": 0.25, "feedforward": 0.29, "span_tagger": 0.22, "bias": -0.04}
_WITH_SVM = {"loglinear": 0.5, "encoder": 0.03, "svm": 0.58, "bias": -1.3}


def default_ensemble_weights(task: str, members: list[str]) -> tuple[dict[str, float], float]:
    """Return the weight of each member of an ensemble, and its bias. A user's scorer gets 1."""
    table = (_WITH_ENCODER if "encoder" in members else _WITHOUT_ENCODER)[task]
    if "feedforward" in members:
        table = table | dict.fromkeys(("loglinear", "feedforward"), table["loglinear"] / 2)
    table = _WITH_TAGGER if "span_tagger" in members else table
    table = _WITH_SVM if "svm" in members else table
    return {name: table.get(name, 1.0) for name in members}, table["bias"]
