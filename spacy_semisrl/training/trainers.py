"""Trainers: what a component is handed to make its annotator, from a training set or from disk."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Protocol

from spacy.language import Language
from spacy.vocab import Vocab
from thinc.api import Model

from ..corpus.raw_text import RawText
from ..corpus.vectors import WordVectors
from ..data.frames import NO_FRAME
from ..evaluation.events import totals
from ..formats.frame_definition import FrameDefinition
from ..models.ensemble import Scorer
from ..models.labeler import Labeler
from ..models.neural.thinc_scorer import ThincScorer
from ..models.paper.classifier import RoleClassifier
from ..models.paper.frames import SVMFrameModel
from ..models.paper.roles import SVMRoleModel
from ..models.protocols import Annotator, ContextualEncoder, FrameModel, RoleModel, gold_batches
from ..models.seeds.embeddings import Embeddings
from ..models.stored.loading import LoadContext, load_labeler
from ..models.text import TextBatch
from ..projection.settings import ProjectionSettings
from ..syntax.examples import CORPUS_SIZE, ENOUGH_RUNNING_TEXT, TrainingSet
from ..syntax.phrases import check_spans
from ..util.defaults import IDENTIFIER_C
from ..util.diagnostics import Diagnostics, logger
from ..util.errors import SemisrlError, check_choice
from .cross_validation import cross_validate
from .weights import LOGLINEAR_WEIGHTS, SVM_FRAME_WEIGHTS, SampleWeights, default_ensemble_weights

METHODS = ("auto", "seeds", "corpus", "svm")
# Between these numbers of seeds, "auto" tries "seeds" and "corpus". Outside, the winner is known.
_FEW, _MANY = 300, CORPUS_SIZE
# From this many annotations on, or ENOUGH_RUNNING_TEXT in complete records, data is large.
_LARGE = 5_000
_RESERVED_SCORERS = (
    *("loglinear", "feedforward", "encoder", "span_tagger"),
    *("svm", "linking", "preferences", "bias"),
)
_SCHEME_SAMPLE = 200


class Trainer(Protocol):
    """Holds a component's settings for learning."""

    def fit(self, vocab: Vocab, training_set: TrainingSet, diagnostics: Diagnostics) -> Annotator:
        """Return an annotator that has learned from the training set."""

    def load(self, vocab: Vocab, state: dict[str, Any]) -> Annotator:
        """Restore an annotator from what its `to_state` returned."""

    def role_descriptions(self, training_set: TrainingSet) -> dict[str, dict[str, str]]:
        """Return what the roles that its annotator finds mean, by frame and by role."""
        return {}


@dataclass(kw_only=True)
class LabelerTrainer(Trainer):
    """Chooses a method, and trains a Labeler by it. docs/python.md explains the settings.

    Attributes:
        find_frames: Whether to train a frame model.
        classifier: The SVMs for roles under the method "svm", or None to train no role model.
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
    vectors: ContextualEncoder | None = None
    scorers: Mapping[str, Scorer] = field(default_factory=dict)
    new_words: bool = True
    exclude: Sequence[str] = ()

    def __post_init__(self) -> None:
        check_spans(self.spans)
        check_choice("method", self.method, METHODS)
        check_choice("syntax", self.syntax, ("dependencies", "constituents"))
        if self.C <= 0:
            raise SemisrlError(f"C is {self.C}, but must be above 0")
        if taken := [name for name in self.scorers if name in _RESERVED_SCORERS]:
            raise SemisrlError(f"a scorer is called {taken[0]!r}, which is a built-in name")
        if self.syntax == "constituents" or (self.model is not None and self.vectors is None):
            self.method = "corpus"
        if self.spans == "mention" and self.method == "corpus":
            raise SemisrlError(
                'a fine-tuned encoder, constituents or the method "corpus" learn spans as marked, '
                "or their heads; leave out --spans mention"
            )

    def fit(self, vocab: Vocab, training_set: TrainingSet, diagnostics: Diagnostics) -> Labeler:
        method = self._choose_method(vocab, training_set)
        if method == "seeds" and self.vectors:
            self.vectors.fit(TextBatch(training_set.trees()))
        if method == "corpus" and self.model is not None:
            self.model.initialize(X=training_set)
        self._report_ignored(method)
        return self._fit_by(method, vocab, training_set, diagnostics)

    def fit_again(self, labeler: Labeler, vocab: Vocab, training_set: TrainingSet) -> Labeler:
        """Train as `labeler` was on other data, leaving it as it is. No encoder is fine-tuned."""
        copy = replace(self, classifier=deepcopy(self.classifier), scorers=deepcopy(self.scorers))
        copy.model, copy.cross_validate = None, False
        return copy._fit_by(labeler.method, vocab, training_set, Diagnostics())

    def load(self, vocab: Vocab, state: dict[str, Any]) -> Labeler:
        context = LoadContext(vocab, self.classifier, self._scorers("corpus"), self.vectors)
        labeler = load_labeler(state, context)
        # States before version 5 do not name their component.
        if bool(labeler.role_model) != bool(self.classifier):
            raise SemisrlError("the stored state is that of another kind of component")
        return self._configured(labeler)

    def role_descriptions(self, training_set: TrainingSet) -> dict[str, dict[str, str]]:
        frames = _definitions_in_use(training_set) if self.classifier else {}
        return {name: frame.descriptions for name, frame in frames.items()}

    def _configured(self, labeler: Labeler) -> Labeler:
        """Return the labeler with the settings that may change after training."""
        excluded = frozenset(word.lower() for word in self.exclude)
        return replace(
            labeler, find_targets=self.find_frames, new_words=self.new_words, excluded=excluded
        )

    def _scorers(self, method: str) -> Mapping[str, Scorer]:
        if method == "corpus" and self.model is not None:
            return {"encoder": ThincScorer(self.model), **self.scorers}
        return {} if method == "svm" else self.scorers

    def _choose_method(self, vocab: Vocab, training_set: TrainingSet) -> str:
        """Return "seeds", "corpus" or "svm". For "auto", the better one on held-out seeds."""
        count = len(training_set.seeds())
        if self.method in ("corpus", "svm"):
            return self.method
        if self.method == "auto" and count >= _MANY and self.spans != "mention":
            return "corpus"
        if self._changed_svm_settings() and not (self.vectors or self.scorers):
            return "svm"
        if self.method == "seeds" or count < _FEW or self.spans == "mention":
            return "seeds"
        # Either method gains about as much from its encoder, so they are compared without.
        plain, f1 = replace(self, model=None, vectors=None, scorers={}), {}
        for method in ("seeds", "corpus"):
            fit = partial(plain._fit_by, method, vocab, diagnostics=Diagnostics())
            scores = cross_validate(fit, training_set)
            if not scores.tested:
                return "seeds"
            targets, roles = totals(scores.from_text if self.find_frames else scores.given)
            f1[method] = (roles if self.classifier else targets).f1
        best = max(f1, key=f1.__getitem__)
        logger.info(
            f"Chose the method {best} for {'roles' if self.classifier else 'frames'}: the F1 on "
            f"held-out seeds is {f1['seeds']:.1f} for seeds, and {f1['corpus']:.1f} for corpus"
        )
        return best

    def _fit_by(
        self, method: str, vocab: Vocab, training_set: TrainingSet, diagnostics: Diagnostics
    ) -> Labeler:
        encoder = self.vectors if method == "seeds" else None
        labeler = Labeler(None, None, self._scorers(method), encoder=encoder, method=method)
        weighted = replace(training_set, sample_weight=LOGLINEAR_WEIGHTS)
        embeddings = Embeddings(vocab, training_set.word_space, encoder)
        if self.classifier:
            labeler.role_model = self._fit_roles(method, embeddings, weighted, diagnostics)
        if self.find_frames:
            labeler.frame_model = self._fit_frames(method, embeddings, weighted)
        _fit_ensembles(labeler, weighted)
        return self._configured(labeler)

    def _fit_frames(
        self, method: str, embeddings: Embeddings, training_set: TrainingSet
    ) -> FrameModel:
        # With a background, the definitions only relate its frames to each other.
        defined = training_set.definitions
        if method == "corpus" or (
            self.method == "auto" and defined and not training_set.background
        ):
            from ..models.corpus.frames import LogLinearFrameModel  # This loads Numba.

            defined = _definitions_in_use(training_set)
            return LogLinearFrameModel.fit(
                embeddings.vocab, replace(training_set, definitions=defined)
            )
        # Seeds that are all marked as no target leave only their words to learn.
        marked = training_set.seeds() or training_set.examples
        if method == "svm" or all(example.frame.name == NO_FRAME for example in marked):
            weighted = replace(training_set, sample_weight=SVM_FRAME_WEIGHTS)
            return SVMFrameModel.fit(embeddings.vocab, weighted, C=self.C, inherited=self.inherited)
        from ..models.seeds.frames import WordFrameModel

        return WordFrameModel.fit(embeddings, training_set)

    def _fit_roles(
        self,
        method: str,
        embeddings: Embeddings,
        training_set: TrainingSet,
        diagnostics: Diagnostics,
    ) -> RoleModel:
        if method == "svm":
            return self._fit_svms(training_set, diagnostics)
        from ..models.corpus import generators, phrases, roles  # These load Numba.
        from ..models.seeds.roles import HeadRoleModel

        if method == "seeds":
            return HeadRoleModel.fit(
                embeddings, training_set, diagnostics, spans=self.spans, inherited=self.inherited
            )
        generator: generators.CandidateGenerator = generators.DependencyCandidates(
            training_set.is_corpus()
        )
        if self.syntax == "constituents":
            scheme = phrases.scheme_for(training_set.trees()[:_SCHEME_SAMPLE])
            generator = generators.ConstituentCandidates(scheme)
        model = roles.LogLinearRoleModel.fit(embeddings.vocab, training_set, self.spans, generator)
        # An encoder that is fine-tuned on so little does harm unless the SVMs outweigh it.
        is_small = not _is_large(training_set) and len(training_set.background) < _LARGE
        if self.model is not None and is_small and self.syntax == "dependencies":
            model.stack(self._fit_svms(training_set, diagnostics))
        can_tag = self.model is not None and self.model.attrs.get("can_tag")
        if can_tag and training_set.is_corpus() and not model.heads_only:
            model.add_tagger(self._scorers(method)["encoder"])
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

    def _changed_svm_settings(self) -> list[str]:
        """Return the settings of the SVMs that differ from their defaults."""
        is_changed = {
            "C": self.C != IDENTIFIER_C,
            "classifier": self.classifier and not self.classifier.is_default,
        }
        return [name for name, changed in is_changed.items() if changed]

    def _report_ignored(self, method: str) -> None:
        """Warn about the settings that differ from their defaults, but that a method lacks."""
        ignored = ["scorers"] * bool(self.scorers)
        if method != "svm":
            ignored = self._changed_svm_settings() + ["cross_validate"] * (not self.cross_validate)
            ignored += ["inherited"] * (method == "corpus" and not self.inherited)
        if ignored:
            logger.warning(f"The method {method} ignores these settings: {', '.join(ignored)}")


def _fit_ensembles(labeler: Labeler, training_set: TrainingSet) -> None:
    """Train the configured scorers, add them to each ensemble, and set its default weights."""
    if scorers := [scorer for name, scorer in labeler.scorers.items() if name != "encoder"]:
        text = TextBatch(training_set.trees())
        for _, batch in gold_batches(labeler.models, text, training_set, for_training=True):
            for scorer in scorers:
                scorer.fit(text, batch)
    for ensemble in (ensemble for model in labeler.models for ensemble in model.ensembles):
        for name, scorer in labeler.scorers.items():
            # Beside a span tagger, the encoder's scores of the candidates gain nothing.
            if name != "encoder" or "span_tagger" not in ensemble.scorers:
                ensemble.add(name, scorer)
        if labeler.method == "corpus":
            members = list(ensemble.scorers)
            ensemble.weights, ensemble.bias = default_ensemble_weights(ensemble.task, members)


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


def _definitions_in_use(training_set: TrainingSet) -> Mapping[str, FrameDefinition]:
    """Return all the definitions for a large training set, and else those of its own frames."""
    if _is_large(training_set):
        return training_set.definitions
    frames = {example.frame.name for example in training_set.examples}
    return {name: frame for name, frame in training_set.definitions.items() if name in frames}


def _is_large(training_set: TrainingSet) -> bool:
    in_complete = training_set.count_in_complete()
    return in_complete >= ENOUGH_RUNNING_TEXT or len(training_set.seeds()) >= _LARGE
