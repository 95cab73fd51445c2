"""Trainers: what a component is handed to make its annotator, from a training set or from disk."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from spacy.language import Language
from spacy.vocab import Vocab
from thinc.api import Model

from ..corpus.raw_text import RawText
from ..corpus.vectors import WordVectors
from ..defaults import IDENTIFIER_C
from ..diagnostics import Diagnostics, logger
from ..errors import SemisrlError, check_choice
from ..labeling.ensemble import Scorer
from ..labeling.labeler import Labeler
from ..labeling.models import Annotator, FrameModel, RoleModel, gold_batches
from ..labeling.stored import LoadContext, load_labeler
from ..labeling.svm.classifier import RoleClassifier
from ..labeling.svm.frames import SVMFrameModel
from ..labeling.svm.roles import SVMRoleModel
from ..labeling.text import TextBatch
from ..labeling.thinc_scorer import ThincScorer
from ..projection.settings import ProjectionSettings
from ..syntax.examples import ENOUGH_RUNNING_TEXT, TrainingSet
from ..syntax.phrases import check_spans
from .weights import LOGLINEAR_WEIGHTS, SVM_FRAME_WEIGHTS, SampleWeights, default_ensemble_weights

METHODS = ("auto", "seeds", "corpus")
# From this many annotations on, or ENOUGH_RUNNING_TEXT in complete records, "auto" is "corpus".
_MANY = 5_000
_RESERVED_SCORERS = ("loglinear", "encoder", "svm", "bias")
_SCHEME_SAMPLE = 200


class Trainer(Protocol):
    """Holds a component's settings for learning."""

    def fit(self, vocab: Vocab, training_set: TrainingSet, diagnostics: Diagnostics) -> Annotator:
        """Return an annotator that has learned from the training set."""

    def load(self, vocab: Vocab, state: dict[str, Any]) -> Annotator:
        """Restore an annotator from what its `to_state` returned."""


@dataclass(kw_only=True)
class LabelerTrainer(Trainer):
    """Chooses a method, and trains a Labeler by it. docs/python.md explains the settings.

    Attributes:
        find_frames: Whether to train a frame model.
        classifier: The SVMs for roles, or None to train no role model.
    """

    find_frames: bool = True
    classifier: RoleClassifier | None = None
    method: str = "seeds"
    inherited: bool = True
    C: float = IDENTIFIER_C
    spans: str | None = None
    cross_validate: bool = True
    syntax: str = "dependencies"
    model: Model[Any, Any] | None = None
    scorers: Mapping[str, Scorer] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_spans(self.spans)
        check_choice("method", self.method, METHODS)
        check_choice("syntax", self.syntax, ("dependencies", "constituents"))
        if self.C <= 0:
            raise SemisrlError(f"C is {self.C}, but must be above 0")
        if taken := [name for name in self.scorers if name in _RESERVED_SCORERS]:
            raise SemisrlError(f"a scorer is called {taken[0]!r}, which is a built-in name")
        if self.model is not None:
            self.scorers = {"encoder": ThincScorer(self.model), **self.scorers}
        if self.scorers or self.syntax == "constituents":
            self.method = "corpus"
        if self.spans == "mention" and self.method == "corpus":
            raise SemisrlError(
                'an encoder, constituents or the method "corpus" learn spans as marked, or their '
                "heads; leave out --spans mention"
            )

    def fit(self, vocab: Vocab, training_set: TrainingSet, diagnostics: Diagnostics) -> Labeler:
        if self.model is not None:
            self.model.initialize()
        is_corpus = self.method == "corpus" or (self.method == "auto" and _is_large(training_set))
        labeler = Labeler(None, None, self.scorers, self.find_frames)
        if self.classifier:
            labeler.role_model = self._fit_roles(vocab, training_set, diagnostics, is_corpus)
        if self.find_frames:
            labeler.frame_model = self._fit_frames(vocab, training_set, is_corpus)
        self._fit_ensembles(labeler, replace(training_set, sample_weight=LOGLINEAR_WEIGHTS))
        return labeler

    def load(self, vocab: Vocab, state: dict[str, Any]) -> Labeler:
        labeler = load_labeler(state, LoadContext(vocab, self.classifier, self.scorers))
        return replace(labeler, find_targets=self.find_frames)

    def _fit_frames(self, vocab: Vocab, training_set: TrainingSet, is_corpus: bool) -> FrameModel:
        # With a background, the definitions only relate its frames to each other.
        has_units = self.method == "auto" and training_set.units and not training_set.background
        if not (is_corpus or has_units):
            weighted = replace(training_set, sample_weight=SVM_FRAME_WEIGHTS)
            return SVMFrameModel.fit(vocab, weighted, C=self.C, inherited=self.inherited)
        from ..labeling.loglinear.frames import LogLinearFrameModel  # This loads Numba.

        self._report_ignored("C", "inherited")
        units = training_set.units
        if not _is_large(training_set):
            frames = {example.frame.name for example in training_set.examples}
            units = {frame: names for frame, names in units.items() if frame in frames}
        weighted = replace(training_set, units=units, sample_weight=LOGLINEAR_WEIGHTS)
        return LogLinearFrameModel.fit(vocab, weighted)

    def _fit_roles(
        self, vocab: Vocab, training_set: TrainingSet, diagnostics: Diagnostics, is_corpus: bool
    ) -> RoleModel:
        # Only the SVMs can make mentions of roles that are marked as phrases.
        if not is_corpus or self.spans == "mention":
            return self._fit_svms(training_set, diagnostics)
        from ..labeling.loglinear import generators, phrases, roles  # These load Numba.

        generator: generators.CandidateGenerator = generators.DependencyCandidates()
        if self.syntax == "constituents":
            scheme = phrases.scheme_for(training_set.trees()[:_SCHEME_SAMPLE])
            generator = generators.ConstituentCandidates(scheme)
        weighted = replace(training_set, sample_weight=LOGLINEAR_WEIGHTS)
        model = roles.LogLinearRoleModel.fit(vocab, weighted, self.spans, generator)
        is_small = not _is_large(training_set) and len(training_set.background) < _MANY
        if self.model is not None and is_small and self.syntax == "dependencies":
            model.stack(self._fit_svms(training_set, diagnostics))
        else:
            self._report_ignored("classifier", "cross_validate", "inherited")
        return model

    def _fit_svms(self, training_set: TrainingSet, diagnostics: Diagnostics) -> SVMRoleModel:
        assert self.classifier
        weights = SampleWeights(projected=self.classifier.projection_weight)
        return SVMRoleModel.fit(
            self.classifier,
            replace(training_set, sample_weight=weights),
            diagnostics,
            spans=self.spans,
            inherited=self.inherited,
            cross_validate=self.cross_validate,
        )

    def _fit_ensembles(self, labeler: Labeler, training_set: TrainingSet) -> None:
        """Train the configured scorers, add them to each ensemble, and set its default weights."""
        if scorers := [scorer for name, scorer in self.scorers.items() if name != "encoder"]:
            text = TextBatch(training_set.trees())
            for _, batch in gold_batches(labeler.models, text, training_set, for_training=True):
                for scorer in scorers:
                    scorer.fit(text, batch)
        for ensemble in (ensemble for model in labeler.models for ensemble in model.ensembles):
            for name, scorer in self.scorers.items():
                ensemble.add(name, scorer)
            members = list(ensemble.scorers)
            ensemble.weights, ensemble.bias = default_ensemble_weights(ensemble.task, members)

    def _report_ignored(self, *settings: str) -> None:
        """Warn about those of these settings that differ from their defaults."""
        is_changed = {
            "C": self.C != IDENTIFIER_C,
            "inherited": not self.inherited,
            "cross_validate": not self.cross_validate,
            "classifier": not (self.classifier and self.classifier.is_default),
        }
        if ignored := [name for name in settings if is_changed[name]]:
            logger.warning(f"The log-linear models ignore these settings: {', '.join(ignored)}")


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
        from ..labeling.nearest_seed import NearestSeedAnnotator  # This loads Numba.

        vectors: Any = self._vectors or self.settings.words
        projector = self.settings.fit(vocab, vectors, training_set, diagnostics)
        return NearestSeedAnnotator(projector, self.partial)

    def load(self, vocab: Vocab, state: dict[str, Any]) -> Annotator:
        from ..labeling.nearest_seed import NearestSeedAnnotator
        from ..projection.projector import Projector

        similarity, words = self.settings.similarity, self.settings.words
        assert similarity and not isinstance(words, str)
        projector = Projector.from_state(vocab, similarity, words, state)
        return NearestSeedAnnotator(projector, self.partial)


def _is_large(training_set: TrainingSet) -> bool:
    in_complete = training_set.count_in_complete()
    return in_complete >= ENOUGH_RUNNING_TEXT or len(training_set.seeds()) >= _MANY
