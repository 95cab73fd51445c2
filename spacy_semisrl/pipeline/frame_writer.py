"""The component that all frame-writing factories make: it applies an annotator to Docs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from ..corpus.base_pipeline import BasePipeline, sourced_components_enabled
from ..corpus.clean_view import CleanView
from ..corpus.vocabulary import forgetting_words, note_own_strings
from ..data.definitions import OwnDefinitions
from ..data.frames import Frame, add_descriptions, set_frames, stored_frames
from ..data.records import Record
from ..events.annotation import with_status_and_referents
from ..events.attributes import (
    AttributeModel,
    AttributeModels,
    fit_attribute_models,
    fit_status_model,
    with_attributes,
)
from ..events.lists.splitting import with_lists_split, with_shared_units
from ..events.mentions.linking import EventLinker
from ..events.role_values import ValueReader
from ..formats.docbin import annotation_of
from ..labeling.prediction import check_threshold
from ..models.labeler import Labeler
from ..models.protocols import Annotator
from ..models.stored.migration import migrated
from ..syntax.examples import TrainingSet
from ..syntax.tree import DependencyTree, labels_in
from ..training.background.source import background_of
from ..training.fit import note_models
from ..training.references import training_set_in
from ..training.self_check import check_labels_own_seeds
from ..training.sources import TrainingSources
from ..training.trainers import Trainer
from ..util.diagnostics import Diagnostics, logger
from ..util.errors import SemisrlError
from .component import Component
from .requirements import require_library
from .storage import VERSION


class FrameWriter(Component):
    """Writes frames to ``doc.spans``. As it stands, this is the component `frame_identifier`.

    Args:
        vocab: The pipeline's vocabulary.
        name: The component's name in the pipeline.
        trainer: Makes the annotator, from a training set or from a stored state.
        spans_key: The key of ``doc.spans``.
        overwrite: Whether to replace the frames that a Doc has, rather than complete them.
        scheme: The name or the file of a dependency scheme.
        threshold: The default threshold of `predict`.
        scorer: The function behind `score`.
    """

    def __init__(
        self,
        vocab: Vocab,
        name: str,
        trainer: Trainer,
        *,
        spans_key: str,
        overwrite: bool,
        scheme: str,
        threshold: float | None = None,
        scorer: Callable[..., dict[str, Any]] | None,
    ) -> None:
        super().__init__(vocab, name, spans_key=spans_key, scheme=scheme)
        check_threshold(threshold)
        self.trainer = trainer
        self.overwrite = overwrite
        self.threshold = threshold
        self.scorer = scorer
        self.annotator: Annotator | None = None
        self.status_model: AttributeModel | None = None
        self.attribute_models: AttributeModels = {}
        self.linker = EventLinker()
        self.descriptions: dict[str, dict[str, str]] = {}
        self.definitions: OwnDefinitions | None = None
        self.values = ValueReader(None)
        # Not stored. Calibration leaves these sentences out of the dev data.
        self.training_sentences: set[str] = set()

    @property
    def cfg(self) -> dict[str, Any]:
        """The settings that `Pipe.score` hands to the scorer."""
        return {"spans_key": self.spans_key}

    @property
    def labels(self) -> tuple[str, ...]:
        """The role names that it has learned or, if it finds no roles, the frame names."""
        return self.annotator.labels if self.annotator else ()

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
        seeds: Any = None,
        background: Any = None,
        definitions: Any = None,
    ) -> None:
        """Train the component.

        Args:
            get_examples: Returns spaCy's Examples, which are used if there are no `seeds`.
            nlp: The pipeline, whose earlier components parse the annotations.
            seeds: Annotations, as `spacy_semisrl.read` takes them.
            background: A general corpus to learn from too.
            definitions: A FrameNet release.
        """
        if nlp is None or (seeds is None and get_examples is None):
            raise SemisrlError(f"{self.name} needs both: initialize(nlp=nlp, seeds=...)")
        diagnostics = Diagnostics()
        sources = TrainingSources(
            seeds=() if seeds is None else seeds,
            scheme=self.scheme_name,
            background=background_of(background, definitions),
            definitions=definitions,
        )

        def learn(training_set: TrainingSet) -> None:
            self.fit(training_set, diagnostics)
            # An encoder is still to be fine-tuned, so its scores say nothing yet.
            if isinstance(self.annotator, Labeler) and not self.is_trainable:
                check_labels_own_seeds(self.annotator, training_set)

        try:
            if seeds is None and get_examples is not None:
                note_own_strings(nlp)
                docs = [example.reference for example in get_examples()]
                # In place of examples, spaCy makes up this one.
                if [doc.text for doc in docs] == ["x y z "]:
                    raise SemisrlError(
                        f"{self.name} got no annotations, as `spacy assemble` and nlp.initialize() "
                        f"read no corpus: set seeds under [initialize.components.{self.name}] in "
                        "the config, or use `spacy train`"
                    )
                base = BasePipeline(nlp)
                given = training_set_in(docs, base, self.spans_key, self.scheme_name, diagnostics)
                learn(sources.extend(base, given, diagnostics))
            else:
                # Only spaCy's own `initialize` passes examples along with the seeds.
                enabled = sourced_components_enabled(nlp) if get_examples else nullcontext()
                with enabled, forgetting_words(nlp):
                    learn(sources.read(BasePipeline(nlp), diagnostics))
        finally:
            diagnostics.report()
        note_models(nlp, self)
        require_library(nlp)

    def fit(self, training_set: TrainingSet, diagnostics: Diagnostics) -> None:
        """Replace the annotator with one that has learned from a training set."""
        self.annotator = self.trainer.fit(self.vocab, training_set, diagnostics)
        self.scheme = training_set.scheme
        language = self.vocab.lang or ""
        self.status_model = fit_status_model(training_set, language)
        definitions = training_set.definitions
        self.definitions = definitions if isinstance(definitions, OwnDefinitions) else None
        self.values = ValueReader(self.definitions)
        self.values.check_seeds(training_set.seeds(), diagnostics)
        if self._finds_roles:
            self.attribute_models = fit_attribute_models(training_set, language, diagnostics)
            self.linker = EventLinker.fit(self._records_with_events(training_set))
        self.descriptions = self.trainer.role_descriptions(definitions)
        add_descriptions(self.vocab, self.descriptions)
        self.training_sentences = training_set.all_sentence_keys()
        lexicon = self.annotator.lexicon
        if lexicon.predicates and "LEMMA" not in lexicon.needs:
            logger.warning("Some seeds have no lemmas, so only their exact word forms are found")

    @property
    def _finds_roles(self) -> bool:
        """Whether its frames are finished, and so get their attributes and events from it."""
        return not isinstance(self.annotator, Labeler) or self.annotator.role_model is not None

    def _records_with_events(self, training_set: TrainingSet) -> Iterator[Record]:
        """Yield the seeds' records that number their events, with all that `predict` would add."""
        frames_on: dict[DependencyTree, list[Frame]] = {}
        for seed in training_set.seeds():
            if seed.frame.event is not None:
                frames_on.setdefault(seed.tree, []).extend(seed.events)
        for tree, frames in frames_on.items():
            if len(frames) > 1:
                frames = self.completed(tree, frames, frames)
                view = CleanView(tree.source)
                # The source has the line breaks that set a headline apart.
                if len(view.doc) == len(tree):
                    frames = list(map(view.outward, frames))
                yield Record(frames[0].target.doc.text, list(map(annotation_of, frames)))

    def trained(self) -> Annotator:
        """Return the annotator, or raise an error if the component is not trained."""
        if self.annotator is None:
            raise SemisrlError(
                f"{self.name} has no seeds and is not trained: call "
                f"nlp.get_pipe({self.name!r}).initialize(nlp=nlp, seeds=...), or `semisrl train`"
            )
        return self.annotator

    def predict(self, docs: Sequence[Doc], *, threshold: float | None = None) -> list[list[Frame]]:
        """Find frames, changing neither the Docs nor the component.

        Args:
            docs: Parsed Docs.
            threshold: Overrides the setting of that name for this call.

        Returns:
            All the frames that each Doc is to have, in the order of their targets.
        """
        check_threshold(threshold)
        annotator, scheme = self.trained(), self.scheme
        assert scheme
        given, views = {}, {}
        for doc in dict.fromkeys(docs):
            frames = self._given_frames(doc)
            annotator.lexicon.check(doc)
            if frames or annotator.lexicon.may_occur_in(doc, scheme):
                view = views[doc] = CleanView(doc, frames)
                given[DependencyTree(view.doc, scheme, doc)] = list(map(view.inward, frames))
        predicted = annotator.annotate(given, threshold or self.threshold)
        by_doc = {}
        for tree, frames in predicted.items():
            doc = tree.source
            found = map(views[doc].outward, self.completed(tree, frames, given[tree]))
            by_doc[doc] = sorted(found, key=lambda frame: frame.targets[0].start)
            if self._finds_roles:
                by_doc[doc] = self.linker.with_numbers(doc, by_doc[doc])
        return [list(by_doc.get(doc, ())) for doc in docs]

    def completed(
        self, tree: DependencyTree, frames: Sequence[Frame], given: Iterable[Frame] = ()
    ) -> list[Frame]:
        """Return what an annotator found with one frame for each event, and all that follows.

        That is the status, referents, values and attributes. Roles that were `given` are not split.
        """
        frames = with_lists_split(tree, frames, given)
        frames = with_status_and_referents(tree, frames, self.status_model)
        frames = with_shared_units(self.values.with_values(tree, frames))
        return with_attributes(tree, frames, self.attribute_models)

    def set_annotations(self, docs: Sequence[Doc], predictions: list[list[Frame]]) -> None:
        """Write what `predict` returned to ``doc.spans``."""
        for doc, frames in zip(docs, predictions, strict=True):
            set_frames(doc, frames, self.spans_key)

    def check(self, doc: Doc) -> None:
        """Raise the error that `predict` would raise for a Doc's parse, if there is one."""
        if self.annotator and self.scheme:
            self.annotator.lexicon.check(doc)
            self.scheme.check(labels_in(doc))

    def _given_frames(self, doc: Doc) -> list[Frame]:
        return [] if self.overwrite else stored_frames(doc, self.spans_key)

    def _to_state(self) -> dict[str, Any]:
        return super()._to_state() | {
            "annotator": self.annotator and self.annotator.to_state(),
            "descriptions": self.descriptions,
            "definitions": self.definitions and self.definitions.to_state(),
            "status_model": self.status_model and self.status_model.to_state(),
            "attribute_models": {
                frame: {name: model.to_state() for name, model in models.items()}
                for frame, models in self.attribute_models.items()
            },
            "linker": self.linker.to_state(),
        }

    def _from_state(self, state: dict[str, Any]) -> None:
        super()._from_state(state)
        if state["version"] < VERSION:
            state = migrated(state, self.trainer.retired)
        stored = state["annotator"]
        self.annotator = self.trainer.load(self.vocab, stored) if stored else None
        self.descriptions = state["descriptions"]
        self.definitions = state["definitions"] and OwnDefinitions.from_state(state["definitions"])
        self.values = ValueReader(self.definitions)
        add_descriptions(self.vocab, self.descriptions)
        status, linker = state["status_model"], state.get("linker")
        self.status_model = status and AttributeModel.from_state(status)
        self.attribute_models = {
            frame: {name: AttributeModel.from_state(model) for name, model in models.items()}
            for frame, models in state.get("attribute_models", {}).items()
        }
        self.linker = EventLinker.from_state(linker) if linker else EventLinker()
