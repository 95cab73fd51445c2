"""Trainers: what a component is handed to make its annotator, from a training set or from disk."""

from collections.abc import Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from spacy.language import Language
from spacy.vocab import Vocab

from ..corpus.raw_text import RawText
from ..corpus.vectors import WordVectors
from ..data.definitions import FrameDefinition, OwnDefinitions
from ..models.corpus.encoder.thinc_scorer import ThincScorer
from ..models.ensemble import Scorer
from ..models.labeler import Labeler
from ..models.neural.reader import Reader
from ..models.protocols import (
    Annotator,
    ContextualEncoder,
    ModelContext,
    ModelTrainer,
    gold_batches,
)
from ..models.stored.loading import load_model
from ..models.stored.migration import RetiredSettings
from ..models.text import TextBatch
from ..projection.settings import ProjectionSettings
from ..syntax.examples import TrainingSet
from ..util.diagnostics import Diagnostics
from ..util.errors import SemisrlError
from ..util.extras import require_extra
from .builtin import CorpusFrames, CorpusRoles, ProbedFrames, QuestionRoles
from .checkpoint import Checkpoint
from .choice import LabelerSettings, Models, choose_models, method_of
from .weights import LOGLINEAR_WEIGHTS


class Trainer(Protocol):
    """Holds a component's settings for learning."""

    retired: RetiredSettings = RetiredSettings()

    def fit(self, vocab: Vocab, training_set: TrainingSet, diagnostics: Diagnostics) -> Annotator:
        """Return an annotator that has learned from the training set."""

    def load(self, vocab: Vocab, state: dict[str, Any]) -> Annotator:
        """Restore an annotator from what its `to_state` returned."""

    def chosen_blocks(self) -> dict[str, Any]:
        """Return the blocks of a config for the models that `fit` chose."""
        return {}

    def role_descriptions(self, frames: Mapping[str, FrameDefinition]) -> dict[str, dict[str, str]]:
        """Return what the roles that its annotator finds mean, by frame and by role."""
        return {name: frame.descriptions for name, frame in frames.items()}


@dataclass
class LabelerTrainer(Trainer):
    """Chooses a frame model and a role model, and trains them as a Labeler.

    Attributes:
        settings: The component's settings.
        retired: Those that only the config of an earlier release has.
        models: The models of the last `fit`.
        checkpoint: Where the training of a reader resumes from, after a stop.
    """

    settings: LabelerSettings
    retired: RetiredSettings = field(default_factory=RetiredSettings)
    models: Models = field(default_factory=Models, init=False)
    checkpoint: Checkpoint = field(default_factory=Checkpoint, init=False)

    def __post_init__(self) -> None:
        # An earlier release ignored what conflicts, and its pipelines must still load.
        if not self.retired:
            self.settings.possible_methods()

    def choose(self, vocab: Vocab, training_set: TrainingSet) -> None:
        """Set `models` to those that suit the settings and the training set."""
        self.retired.check(self.settings.method)

        # Either method gains about as much from its encoder, so they are compared without.
        def fit(models: Models, rest: TrainingSet) -> Labeler:
            return self._fitted(models, rest, self._context(vocab, {}, None), {})

        self.models = choose_models(self.settings, _for_models(training_set), fit)

    def fit(self, vocab: Vocab, training_set: TrainingSet, diagnostics: Diagnostics) -> Labeler:
        self.choose(vocab, training_set)
        frames, roles = self.models
        own, tuned, reader = self.settings.scorers, self.settings.model, None
        if self.settings.reader and self.models.read():
            require_extra("transformers", "torch", "transformers", "onnx")
            from .reader import trained_reader  # This loads torch.

            reader = trained_reader(
                self.settings.reader,
                training_set,
                self.checkpoint,
                for_targets=isinstance(frames, ProbedFrames),
                for_roles=isinstance(roles, QuestionRoles),
            )
        is_tuned = tuned is not None and isinstance(roles, CorpusRoles)
        context = self._context(vocab, self._all_scorers() if is_tuned else own, reader)
        context = replace(context, diagnostics=diagnostics)
        labeler = self._fitted(self.models, training_set, context, own)
        if tuned is not None and isinstance(roles, CorpusRoles):
            has_glosses = isinstance(frames, CorpusFrames) and frames.glosses
            ensembles = [ensemble for model in labeler.models for ensemble in model.ensembles]
            tasks = [ensemble.task for ensemble in ensembles if "encoder" in ensemble.scorers]
            setup: Any = {
                "tasks": [*tasks, "tags"] if roles.span_tagger else tasks,
                "rich_features": roles.rich_features,
                "bfloat16": roles.bfloat16,
                "definitions": _for_models(training_set).definitions if has_glosses else {},
            }
            tuned.initialize(X=setup)
        return labeler

    def fit_again(self, labeler: Labeler, vocab: Vocab, training_set: TrainingSet) -> Labeler:
        """Train as `labeler` was on other data, leaving it as it is. No encoder is fine-tuned."""
        scorers, models = deepcopy(self.settings.scorers), self.models.without_reader()
        if isinstance(models.role_model, CorpusRoles):
            models = models._replace(role_model=replace(models.role_model, span_tagger=False))
        context = self._context(vocab, scorers, None)
        return self._fitted(models, training_set, context, scorers)

    def chosen_blocks(self) -> dict[str, Any]:
        chosen: Iterable[Any] = zip(Models._fields, self.models, self.settings.given, strict=True)
        return {key: model.block() for key, model, given in chosen if model and not given}

    def role_descriptions(self, frames: Mapping[str, FrameDefinition]) -> dict[str, dict[str, str]]:
        return super().role_descriptions(frames) if self.settings.find_roles else {}

    def load(self, vocab: Vocab, state: dict[str, Any]) -> Labeler:
        # States before version 5 do not name their component.
        if (state["role_model"] is not None) != self.settings.find_roles:
            raise SemisrlError("the stored state is that of another kind of component")
        # Preset accurate names two encoders, of which training took one.
        scorers = {name: self._all_scorers()[name] for name in state["scorers"]}
        for name, scorer in scorers.items():
            scorer.from_state(state["scorers"][name])
        encoder: Any = None
        if state["encoder"] and self.settings.reader:
            encoder = self.settings.reader.with_state(state["encoder"])
        elif state["encoder"]:
            if not (encoder := self.retired.vectors):
                raise KeyError("reader")
            encoder.from_state(state["encoder"])
        context = self._context(vocab, scorers, encoder)

        def restored(key: str, trainer: ModelTrainer[Any] | None) -> Any:
            load = trainer.load if trainer else load_model
            return None if state[key] is None else load(state[key], context)

        frame_model, role_model = map(restored, Models._fields, self.settings.given)
        if getattr(frame_model, "typical_role", None) is not None:
            frame_model.role_model = role_model
        return self._configured(Labeler(frame_model, role_model, scorers, encoder=encoder))

    def _fitted(
        self,
        models: Models,
        training_set: TrainingSet,
        context: ModelContext,
        own_scorers: Mapping[str, Scorer],
    ) -> Labeler:
        """Train the models, and then the user's own scorers, which join all their ensembles."""
        training_set = replace(_for_models(training_set), sample_weight=LOGLINEAR_WEIGHTS)
        frames, roles = models
        labeler = Labeler(None, None, dict(context.scorers), encoder=context.encoder)
        labeler.method = method_of(roles or frames) or ""
        labeler.role_model = roles.fit(training_set, context) if roles else None
        labeler.frame_model = frames.fit(training_set, context) if frames else None
        if isinstance(roles, QuestionRoles):
            roles.adapt(labeler, training_set, context)
        if own_scorers:
            text = TextBatch(training_set.trees())
            for _, batch in gold_batches(labeler.models, text, training_set, for_training=True):
                for scorer in own_scorers.values():
                    scorer.fit(text, batch)
        for ensemble in (ensemble for model in labeler.models for ensemble in model.ensembles):
            for name, scorer in own_scorers.items():
                ensemble.add(name, scorer)
        return self._configured(labeler)

    def _context(
        self,
        vocab: Vocab,
        scorers: Mapping[str, Scorer],
        encoder: ContextualEncoder | Reader | None,
    ) -> ModelContext:
        own = self.settings
        return ModelContext(vocab, scorers, encoder, own.spans, own.inherited, own.syntax)

    def _all_scorers(self) -> Mapping[str, Scorer]:
        if self.settings.model is None:
            return self.settings.scorers
        return {"encoder": ThincScorer(self.settings.model), **self.settings.scorers}

    def _configured(self, labeler: Labeler) -> Labeler:
        """Return the labeler with the settings that may change after training."""
        return replace(
            labeler,
            find_targets=self.settings.find_frames,
            new_words=self.settings.new_words,
            excluded=frozenset(word.lower() for word in self.settings.exclude),
        )


def _for_models(training_set: TrainingSet) -> TrainingSet:
    """Return the training set without a user's own definitions, which are no lexicon."""
    is_own = isinstance(training_set.definitions, OwnDefinitions)
    return replace(training_set, definitions={}) if is_own else training_set


@dataclass(kw_only=True)
class ProjectorTrainer(Trainer):
    """Prepares the seeds for `role_projector`. `partial` is as in NearestSeedAnnotator."""

    settings: ProjectionSettings
    partial: bool
    _vectors: WordVectors | None = None

    def count_vectors(self, nlp: Language, text: RawText | None) -> None:
        """Choose the word vectors, counting a word space from `text` where one is needed."""
        self._vectors = self.settings.vectors(nlp, text)

    def fit(self, vocab: Vocab, training_set: TrainingSet, diagnostics: Diagnostics) -> Annotator:
        from ..models.nearest_seed import NearestSeedAnnotator  # This loads Numba.

        vectors: Any = self._vectors or self.settings.words
        projector = self.settings.fit(vocab, vectors, training_set, diagnostics)
        return NearestSeedAnnotator(projector, self.partial)

    def load(self, vocab: Vocab, state: dict[str, Any]) -> Annotator:
        from ..models.nearest_seed import NearestSeedAnnotator
        from ..projection.projector import Projector

        similarity, words = self.settings.similarity, self.settings.words
        assert similarity and not isinstance(words, str)
        projector = Projector.from_state(vocab, similarity, words, state)
        return NearestSeedAnnotator(projector, self.partial)
