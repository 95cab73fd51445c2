"""The library's own blocks `frame_model` and `role_model`. docs/python.md has their settings.

spaCy imports this module in every program, so each trainer imports its model when it needs it.
"""

from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

from spacy.util import registry

from ..data.frames import NO_FRAME
from ..util.diagnostics import Diagnostics
from ..util.errors import SemisrlError

if TYPE_CHECKING:
    from ..models.labeler import Labeler
    from ..models.protocols import FrameModel, ModelContext, RoleModel
    from ..models.seeds.roles import HeadRoleModel
    from ..syntax.examples import TrainingSet


@dataclass(frozen=True)
class BuiltInTrainer:
    """A ModelTrainer whose fields are the settings of its block.

    Attributes:
        name: The name under which it is registered.
        method: The method that stands for it.
    """

    name: ClassVar[str]
    method: ClassVar[str]

    def __init_subclass__(cls) -> None:
        registry.misc.register(cls.name, func=cls)

    def block(self) -> dict[str, Any]:
        """Return the block of a config that resolves to this trainer."""
        return {"@misc": self.name, **asdict(self)}

    def load(self, state: dict[str, Any], context: "ModelContext") -> Any:
        from ..models.stored.loading import load_model

        return load_model(state, context)


@dataclass(frozen=True)
class SeedsFrames(BuiltInTrainer):
    """Finds frames on the seeds' words, and on words that are like them."""

    name, method = "semisrl.SeedsFrameModel.v1", "seeds"

    def fit(self, training_set: "TrainingSet", context: "ModelContext") -> "FrameModel":
        from ..models.seeds.embeddings import Embeddings
        from ..models.seeds.frames import WordFrameModel

        # Seeds that are all marked as no target leave only their words to learn.
        if all(e.frame.name == NO_FRAME for e in training_set.seeds() or training_set.examples):
            return SVMFrames().fit(training_set, context)
        embeddings = Embeddings(context.vocab, training_set.word_space, None)
        return WordFrameModel.fit(embeddings, training_set)


@dataclass(frozen=True)
class ProbedFrames(SeedsFrames):
    """Joins that with a linear probe on the vectors of the component's reader."""

    name = "semisrl.ProbedFrameModel.v1"

    def fit(self, training_set: "TrainingSet", context: "ModelContext") -> "FrameModel":
        from ..models.seeds.probe import with_probe

        return with_probe(super().fit(training_set, context), context.reader, training_set)


@dataclass(frozen=True)
class SeedsRoles(BuiltInTrainer):
    """Lets any word of the sentence head a filler."""

    name, method = "semisrl.SeedsRoleModel.v1", "seeds"

    def fit(self, training_set: "TrainingSet", context: "ModelContext") -> "RoleModel":
        return self._loglinear(training_set, context)

    def _loglinear(self, training_set: "TrainingSet", context: "ModelContext") -> "HeadRoleModel":
        from ..models.seeds.embeddings import Embeddings
        from ..models.seeds.roles import HeadRoleModel

        return HeadRoleModel.fit(
            Embeddings(context.vocab, training_set.word_space, None),
            training_set,
            context.diagnostics,
            spans=context.spans,
            inherited=context.inherited,
        )


@dataclass(frozen=True)
class QuestionRoles(SeedsRoles):
    """Joins that with the answers of the component's reader, which is asked for each role."""

    name = "semisrl.QuestionRoleModel.v1"

    def fit(self, training_set: "TrainingSet", context: "ModelContext") -> "RoleModel":
        from ..models.seeds.questions import with_questions

        return with_questions(super().fit(training_set, context), context.reader, training_set)

    def adapt(
        self, labeler: "Labeler", training_set: "TrainingSet", context: "ModelContext"
    ) -> None:
        """Adapt a labeler's role model to the raw text, and let its roles weigh the targets."""
        from ..models.seeds.adaptation import adapted
        from ..models.seeds.probe import ProbedFrameModel
        from ..models.seeds.questions import QuestionRoleModel

        if isinstance(labeler.role_model, QuestionRoleModel) and labeler.frame_model:
            # What is wrong with the seeds has been reported once.
            fit = partial(self._loglinear, context=replace(context, diagnostics=Diagnostics()))
            labeler.role_model = adapted(labeler.role_model, labeler.frame_model, training_set, fit)
            if isinstance(labeler.frame_model, ProbedFrameModel):
                labeler.frame_model.weigh_by_roles(labeler.role_model, training_set.raw_sample)


@dataclass(frozen=True)
class CorpusFrames(BuiltInTrainer):
    """Finds frames on the words of a lexicon.

    Attributes:
        defined_frames: Whether the lexicon also has the defined frames that no seed has.
        rivals: Whether targets that share a word compete.
        glosses: Whether a fine-tuned encoder compares each target with the frames' definitions.
    """

    name, method = "semisrl.CorpusFrameModel.v1", "corpus"

    defined_frames: bool = False
    rivals: bool = False
    glosses: bool = False

    def fit(self, training_set: "TrainingSet", context: "ModelContext") -> "FrameModel":
        from ..models.corpus.frames import LogLinearFrameModel

        if not self.defined_frames:
            used = {example.frame.name for example in training_set.examples}
            defined = {name: f for name, f in training_set.definitions.items() if name in used}
            training_set = replace(training_set, definitions=defined)
        return LogLinearFrameModel.fit(training_set, context, has_rivals=self.rivals)


@dataclass(frozen=True)
class CorpusRoles(BuiltInTrainer):
    """Ranks the phrases of the parse as fillers.

    Attributes:
        defined_frames: Whether to learn from the roles' definitions, also of unseen frames.
        wide_candidates: Whether the candidates go beyond subtrees and their parts.
        rich_features: Whether to use the features that pay only with many annotations.
        feedforward: Whether a small neural network joins the ensemble.
        span_tagger: Whether a fine-tuned encoder tags spans, in place of scoring the candidates.
        damped_encoder: Whether its scores of the candidates count little, as suits few seeds.
        bfloat16: Whether that encoder computes in bfloat16 where the hardware can.
    """

    name, method = "semisrl.CorpusRoleModel.v1", "corpus"

    defined_frames: bool = False
    wide_candidates: bool = False
    rich_features: bool = False
    feedforward: bool = False
    span_tagger: bool = False
    damped_encoder: bool = False
    bfloat16: bool = False

    def fit(self, training_set: "TrainingSet", context: "ModelContext") -> "RoleModel":
        from ..models.corpus.roles import LogLinearRoleModel

        return LogLinearRoleModel.fit(
            training_set if self.defined_frames else replace(training_set, definitions={}),
            context,
            is_wide=self.wide_candidates,
            is_rich=self.rich_features,
            has_feedforward=self.feedforward,
            has_tagger=self.span_tagger,
            is_damped=self.damped_encoder,
        )


@dataclass(frozen=True)
class SVMFrames(BuiltInTrainer):
    """Tells the frames of each predicate apart by SVMs."""

    name, method = "semisrl.SVMFrameModel.v1", "svm"

    C: float = 0.1

    def __post_init__(self) -> None:
        _check_positive(C=self.C)

    def fit(self, training_set: "TrainingSet", context: "ModelContext") -> "FrameModel":
        from ..models.paper.frames import SVMFrameModel
        from .weights import SVM_FRAME_WEIGHTS

        weighted = replace(training_set, sample_weight=SVM_FRAME_WEIGHTS)
        return SVMFrameModel.fit(context.vocab, weighted, C=self.C, inherited=context.inherited)


@dataclass(frozen=True)
class SVMRoles(BuiltInTrainer):
    """The SVMs of Fürstenau and Lapata (2009). A seed counts 1, and a projection as is set here."""

    name, method = "semisrl.SVMRoleModel.v1", "svm"

    C: float = 0.1
    projection_weight: float = 1.0

    def __post_init__(self) -> None:
        _check_positive(C=self.C, projection_weight=self.projection_weight)

    def fit(self, training_set: "TrainingSet", context: "ModelContext") -> "RoleModel":
        from ..models.paper.roles import SVMRoleModel
        from .weights import SampleWeights

        weights = SampleWeights(projected=self.projection_weight)
        return SVMRoleModel.fit(replace(training_set, sample_weight=weights), context, C=self.C)


def _check_positive(**settings: float) -> None:
    for name, value in settings.items():
        if value <= 0:
            raise SemisrlError(f"{name} is {value}, but must be above 0")
