"""The interfaces that every model implements, a user's own too."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from spacy.vocab import Vocab

from ..data.frames import Frame, Role
from ..syntax.examples import TrainingSet
from ..syntax.lexicon import Lexicon, PredicateInstance, PredicateType
from ..syntax.tree import DependencyTree
from ..util.diagnostics import Diagnostics
from ..util.errors import SemisrlError
from .arrays import Floats, Ints
from .neural.reader import Reader
from .text import Target, TextBatch

if TYPE_CHECKING:
    from .batch import CandidateBatch
    from .ensemble import Ensemble, Scorer


class ContextualEncoder(Protocol):
    """Gives each word a vector that depends on its sentence. Only stored pipelines have one."""

    def encode(self, text: TextBatch, words: Ints) -> Floats:
        """Return a unit vector for each of some words, whose indexes ascend."""

    def embed(self, words: Sequence[str]) -> Floats:
        """Return a unit vector for each word out of context."""

    def to_state(self) -> Any:
        """Return its weights, as data that msgpack can store."""

    def from_state(self, state: Any) -> None:
        """Restore what `to_state` returned."""


class TrainedModel(Protocol):
    """What frame models and role models have in common."""

    @property
    def ensembles(self) -> Sequence["Ensemble"]:
        """The ensembles that make its decisions. A model with none cannot be calibrated."""
        return ()

    def gold_batches(
        self, text: TextBatch, annotations: TrainingSet, *, for_training: bool
    ) -> Sequence["CandidateBatch"]:
        """Return, for each of `ensembles`, its candidates on annotated text with their gold labels.

        Args:
            text: The trees of `annotations`.
            annotations: The gold frames and roles.
            for_training: Whether a scorer is to learn from them, rather than be calibrated.
        """
        return ()

    def encoder_batches(
        self, text: TextBatch, annotations: TrainingSet
    ) -> Sequence["CandidateBatch"]:
        """Return the gold batches that an encoder is fine-tuned on."""
        if not any("encoder" in ensemble.scorers for ensemble in self.ensembles):
            return ()
        return self.gold_batches(text, annotations, for_training=True)

    def to_state(self) -> dict[str, Any]:
        """Return data that msgpack can store, from which its trainer's `load` restores it."""


class FrameModel(TrainedModel, Protocol):
    """Finds targets, and names the frames that they evoke."""

    @property
    def lexicon(self) -> Lexicon:
        """The predicates that may be targets."""

    @property
    def frames(self) -> Mapping[PredicateType, Sequence[str]]:
        """The frames of each predicate that it was trained on."""

    def look_up(
        self, tree: DependencyTree, target: tuple[int, ...], lemma: str | None
    ) -> PredicateInstance | None:
        """Return a given target as an instance that `predict` can name, if there is one."""
        return self.lexicon.look_up(tree, target, lemma)

    def predict(
        self,
        text: TextBatch,
        instances: Sequence[PredicateInstance],
        is_given: Sequence[bool],
        threshold: float | None = None,
    ) -> list[tuple[PredicateInstance, str, float]]:
        """Return each instance with its frame and its score.

        Args:
            text: The trees of the instances.
            instances: What `lexicon.find` or `look_up` returned.
            is_given: For each instance, whether it is known to evoke some frame.
            threshold: The lowest score of a target that is not given, or None for the default.

        Returns:
            Each instance, whose target may have gained words, with a name and a score. The name is
            NO_FRAME for an instance that evokes none, and UNNAMED for a given target that the
            model cannot name.
        """


class RoleModel(TrainedModel, Protocol):
    """Finds the roles of targets whose frames are known."""

    @property
    def inventory(self) -> Mapping[str, Iterable[str]]:
        """The role names of each frame."""

    @property
    def spans(self) -> str:
        """The extent of its roles: "phrase", "mention" or "head"."""
        return "phrase"

    def predict(
        self, text: TextBatch, targets: Sequence[Target], threshold: float | None = None
    ) -> list[tuple[Role, ...] | None]:
        """Return the roles of each target, or None if it was not trained on the target's frame.

        Args:
            text: The trees of the targets.
            targets: The targets, with their frames.
            threshold: The lowest probability of a role, or None for the default.
        """

    def oracle_hits(self, annotations: TrainingSet) -> Iterator[bool]:
        """Yield, for each gold filler, whether the candidates have all its pieces exactly."""
        raise SemisrlError("this role model has no candidates, and so no ceiling")


@dataclass(frozen=True)
class ModelContext:
    """What a model gets from its pipeline and its component, to be trained or to be loaded.

    Attributes:
        vocab: The pipeline's vocabulary, with its word vectors.
        scorers: The members that the component's ensembles share, by name. "encoder" is the one
            that is fine-tuned.
        encoder: The frozen encoder of a stored pipeline, or the component's fine-tuned reader.
        spans, inherited, syntax: The component's settings of those names.
        diagnostics: Takes what is found wrong with the seeds.
    """

    vocab: Vocab
    scorers: Mapping[str, "Scorer"] = field(default_factory=dict)
    encoder: ContextualEncoder | Reader | None = None
    spans: str | None = None
    inherited: bool = True
    syntax: str = "dependencies"
    diagnostics: Diagnostics = field(default_factory=Diagnostics)

    @property
    def vectors(self) -> ContextualEncoder | None:
        """The encoder, if its word vectors replace the pipeline's."""
        return None if isinstance(self.encoder, Reader) else self.encoder

    @property
    def reader(self) -> Reader:
        """The reader. It is an error if the component has none."""
        if not isinstance(self.encoder, Reader):
            raise SemisrlError("this model needs a role_labeler with the setting `reader`")
        return self.encoder


Trained = TypeVar("Trained", bound=TrainedModel, covariant=True)


class ModelTrainer(Protocol[Trained]):
    """What a block `frame_model` or `role_model` resolves to. It holds settings, and no weights."""

    def fit(self, training_set: TrainingSet, context: ModelContext) -> Trained:
        """Return a new model that has learned from the training set."""

    def load(self, state: dict[str, Any], context: ModelContext) -> Trained:
        """Restore a model from what its `to_state` returned."""


class Annotator(Protocol):
    """What a component holds once it is trained: `Labeler`, or `NearestSeedAnnotator`."""

    @property
    def lexicon(self) -> Lexicon:
        """The predicates that it looks for."""

    @property
    def labels(self) -> tuple[str, ...]:
        """Its role names or, if it finds no roles, its frame names."""

    @property
    def models(self) -> Sequence[TrainedModel]:
        """Its frame model and role model, where it has them."""

    def annotate(
        self, given: Mapping[DependencyTree, Sequence[Frame]], threshold: float | None
    ) -> dict[DependencyTree, list[Frame]]:
        """Return all the frames of each tree: those given, completed, and those that it finds.

        Args:
            given: For each tree, the frames that it has already. Only an unknown name or unknown
                roles are filled in.
            threshold: The lowest probability of a role or, if it finds no roles, of a frame.
        """

    def to_state(self) -> dict[str, Any]:
        """Return plain data from which its trainer's `load` restores it."""


def gold_batches(
    models: Iterable[TrainedModel], text: TextBatch, annotations: TrainingSet, *, for_training: bool
) -> Iterator[tuple["Ensemble", "CandidateBatch"]]:
    """Yield each ensemble of the models with its gold batch, unless that is empty."""
    for model in models:
        batches = model.gold_batches(text, annotations, for_training=for_training)
        for ensemble, batch in zip(model.ensembles, batches, strict=True):
            if batch.cell_starts[-1]:
                yield ensemble, batch
