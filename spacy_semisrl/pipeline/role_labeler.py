"""The component `role_labeler`."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any
from warnings import warn

from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer

from ..corpus.annotations import seeds_of_references
from ..defaults import IDENTIFIER_C
from ..diagnostics import Diagnostics
from ..errors import SemisrlError, check_choice
from ..frames import UNNAMED, Frame, stored_frames
from ..labeling.svm.classifier import RoleClassifier
from ..labeling.svm.frames import Identifier
from ..labeling.svm.roles import Labeler
from ..syntax.examples import TrainingSet, target_of
from ..syntax.lexicon import Lexicon
from ..syntax.phrases import check_spans
from .frame_writer import FrameWriter, Slot, name_frames
from .methods import are_few, check_method, fit_identifier, identifier_from, is_corpus

if TYPE_CHECKING:
    from ..labeling.ensemble import Opinion
    from ..labeling.loglinear.frames import FrameFinder
    from ..labeling.loglinear.roles import SpanLabeler


class RoleLabeler(FrameWriter):
    """Gives roles to the frames whose roles are unknown. With `find_frames` it finds frames too.

    With a `model` it is trained in steps, and that has a say in all that it decides.
    """

    def __init__(
        self,
        vocab: Vocab,
        name: str,
        *,
        spans: str | None,
        find_frames: bool,
        cross_validate: bool,
        classifier: RoleClassifier,
        method: str,
        threshold: float | None,
        model: Model[Any, Any] | None,
        syntax: str,
        **shared: Any,
    ) -> None:
        super().__init__(vocab, name, **shared)
        check_spans(spans)
        check_method(method, threshold)
        check_choice("syntax", syntax, ("dependencies", "constituents"))
        self.on_constituents = syntax == "constituents"
        self.method = "corpus" if model is not None or self.on_constituents else method
        if spans == "mention" and self.method == "corpus":
            raise SemisrlError(
                'an encoder, constituents or the method "corpus" learn spans as marked, or their '
                "heads; leave out --spans mention"
            )
        self.spans = spans
        self.find_frames = find_frames
        self.cross_validate = cross_validate
        self.classifier = classifier
        self.threshold = threshold
        self.model = model
        self.labeler: Labeler | SpanLabeler | None = None
        self.identifier: Identifier | FrameFinder | None = None

    @property
    def labels(self) -> tuple[str, ...]:
        inventory = self.labeler.inventory.values() if self.labeler else ()
        return tuple(sorted({role for roles in inventory for role in roles}))

    @property
    def is_trainable(self) -> bool:
        return self.model is not None

    @property
    def semisrl_extras(self) -> tuple[str, ...]:
        return ("transformers",) if self.model is not None else ()

    def _fit(self, seeds: TrainingSet, diagnostics: Diagnostics) -> None:
        if self.model is not None:
            self.model.initialize()
        # Only the method "seeds" can make mentions of roles that are marked as phrases.
        if is_corpus(self.method, seeds) and self.spans != "mention":
            from ..labeling.loglinear.roles import (
                SpanLabeler,  # Numba is loaded only if it is needed.
            )

            self.labeler = SpanLabeler.fit(
                self.vocab, seeds, self.spans, on_constituents=self.on_constituents
            )
            if self.model is not None and are_few(seeds) and not self.on_constituents:
                self.labeler.advisor = self._fit_svms(seeds, diagnostics)
        else:
            self.labeler = self._fit_svms(seeds, diagnostics)
        if self.find_frames:
            self.identifier = fit_identifier(
                self.vocab, seeds, self.method, C=IDENTIFIER_C, inherited=self.inherited
            )
        if self.model is not None:
            from ..labeling.opinions import heed

            heed(self._judged(), has_few_seeds=are_few(seeds))

    def _fit_svms(self, seeds: TrainingSet, diagnostics: Diagnostics) -> Labeler:
        return Labeler.fit(
            self.classifier,
            seeds.with_roles(),
            diagnostics,
            spans=self.spans,
            inherited=self.inherited,
            cross_validate=self.cross_validate,
        )

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """A step of the model, on trees of the references. Without a model it does nothing."""
        losses = {} if losses is None else losses
        if self.model is not None and self.scheme is not None:
            seeds = seeds_of_references(
                [its.reference for its in examples], self.scheme, self.spans_key
            )
            losses[self.name] = losses.get(self.name, 0.0) + self.learn(seeds)
            if sgd:
                self.finish_update(sgd)
        return losses

    def learn(self, seeds: TrainingSet) -> float:
        """Add to the model's gradients, and return the loss."""
        from ..labeling.opinions import learn

        assert self.model is not None
        return learn(self.model, self._judged(), seeds)

    def finish_update(self, sgd: Optimizer) -> None:
        if self.model is not None:
            self.model.finish_update(sgd)

    def _parts(self) -> tuple[object, ...]:
        return self.identifier, self.labeler

    def _opinion(self) -> "Opinion | None":
        model = self.model
        if model is None:
            return None
        return lambda text, task, choices: model.predict((text, [(task, choices)]))[0]

    def _kept(self, doc: Doc) -> list[Frame]:
        if not self.find_frames and self.spans_key not in doc.spans:
            warn(
                f"{self.name} has find_frames = false, and nothing before it sets frames",
                stacklevel=2,
            )
        if self.overwrite and not self.find_frames:
            frames = stored_frames(doc, self.spans_key)
            return [replace(frame, roles=(), roles_known=False) for frame in frames]
        return super()._kept(doc)

    def _lexicon(self) -> Lexicon:
        if not self.find_frames:
            return Lexicon(())
        if self.identifier is None:
            raise SemisrlError(f"{self.name} was trained without find_frames, so it cannot do so")
        return self.identifier.lexicon

    def _fill(self, slots: list[Slot]) -> None:
        assert self.labeler
        text = self._text_of(slots)
        if self.identifier:
            name_frames(self.identifier, slots, text, None, self._opinion())
        open_slots = [s for s in slots if s.frame.awaits_roles and s.frame.name != UNNAMED]
        targets = [(s.tree, target_of(s.tree, s.frame), s.frame.name) for s in open_slots]
        if isinstance(self.labeler, Labeler):
            answers = self.labeler.roles(targets, self.threshold)
        else:
            answers = self.labeler.roles(text, targets, self.threshold, self._opinion())
        for slot, roles in zip(open_slots, answers, strict=True):
            if roles is not None:
                slot.frame = replace(slot.frame, roles=roles, roles_known=True)

    def _to_state(self) -> dict[str, Any]:
        return super()._to_state() | {
            "labeler": self.labeler and self.labeler.to_state(),
            "identifier": self.identifier and self.identifier.to_state(),
            "model": self.model and self.model.to_bytes(),
        }

    def _from_state(self, state: dict[str, Any]) -> None:
        super()._from_state(state)
        stored = state["labeler"]
        if stored and "judge" in stored:
            from ..labeling.loglinear.roles import SpanLabeler

            self.labeler = SpanLabeler.from_state(self.vocab, self.classifier, stored)
        else:
            self.labeler = stored and Labeler.from_state(self.classifier, stored)
        self.identifier = identifier_from(self.vocab, state["identifier"])
        if self.model is not None:
            self.model.from_bytes(state["model"])
