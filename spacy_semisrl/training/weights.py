"""How much each kind of training example counts."""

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
