"""What the components that write frames share: learning from seeds, and keeping what is there."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from ..corpus.annotations import parse_annotations, seeds_in, training_set_of
from ..corpus.base_pipeline import BasePipeline
from ..diagnostics import Diagnostics, logger
from ..errors import SemisrlError
from ..formats.registry import stream
from ..frames import NO_FRAME, UNNAMED, Frame, set_frames, stored_frames
from ..labeling.svm.frames import Identifier
from ..syntax.examples import TrainingSet, target_of
from ..syntax.lexicon import Lexicon, PredicateInstance
from ..syntax.tree import DependencyTree, labels_in
from ..training.background.source import background_of, units_of
from .component import Component
from .requirements import require_library

if TYPE_CHECKING:
    from ..labeling.ensemble import Opinion
    from ..labeling.loglinear.frames import FrameFinder
    from ..labeling.loglinear.words import TextBatch


@dataclass(slots=True)
class Slot:
    """A target in a batch of Docs. `use` is set if the lexicon has its predicate."""

    tree: DependencyTree
    frame: Frame
    instance: PredicateInstance | None
    is_new: bool


class FrameWriter(Component):
    def __init__(
        self,
        vocab: Vocab,
        name: str,
        *,
        spans_key: str,
        overwrite: bool,
        scheme: str,
        inherited: bool,
        scorer: Callable[..., dict[str, Any]] | None,
    ) -> None:
        super().__init__(vocab, name, spans_key=spans_key, scheme=scheme)
        self.overwrite = overwrite
        self.inherited = inherited
        self.scorer = scorer

    @property
    def cfg(self) -> dict[str, Any]:
        """`Pipe.score` hands this to the scorer."""
        return {"spans_key": self.spans_key}

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
        seeds: Any = None,
        background: Any = None,
        definitions: Any = None,
    ) -> None:
        """Learn from `seeds` or else from the Examples. `read` says what a corpus may be."""
        if nlp is None or (seeds is None and get_examples is None):
            raise SemisrlError(f"{self.name} needs both: initialize(nlp=nlp, seeds=...)")
        parser, diagnostics = BasePipeline(nlp), Diagnostics()
        general = background_of(background, definitions)
        try:
            if seeds is None and get_examples is not None:
                found = seeds_in(
                    get_examples(), parser, self.spans_key, self.scheme_name, diagnostics
                )
            else:
                parsed = parse_annotations(parser, stream(seeds), diagnostics)
                found = training_set_of(parsed, parser, self.scheme_name)
            if general:
                found.background = general.seeds(parser, found, diagnostics)
            found.units = units_of(definitions)
            parser.add_constituents(tree.doc for tree in found.trees())
            self.fit(found, diagnostics)
        finally:
            diagnostics.report()
        require_library(nlp)

    def fit(self, seeds: TrainingSet, diagnostics: Diagnostics) -> None:
        self._fit(seeds, diagnostics)
        self.scheme = seeds.scheme
        if self._lexicon().predicates and "LEMMA" not in self._lexicon().needs:
            logger.warning("Some seeds have no lemmas, so only their very word forms are found")

    @property
    def can_calibrate(self) -> bool:
        return bool(self._judged())

    def calibrate(self, seeds: TrainingSet) -> None:
        """Fit the scores to annotations that it was not trained on, if its method can."""
        if self.can_calibrate:
            from ..labeling.opinions import calibrate

            calibrate(self._judged(), seeds, self._opinion())

    def predict(self, docs: Sequence[Doc]) -> list[list[Frame]]:
        """All the frames that each Doc is to have, in the order of their targets."""
        if self.scheme is None:
            raise SemisrlError(
                f"{self.name} has no seeds and is not trained: call "
                f"nlp.get_pipe({self.name!r}).initialize(nlp=nlp, seeds=...), or `semisrl train`"
            )
        slots = list(map(self._slots_in, docs))
        self._fill([slot for of_doc in slots for slot in of_doc])
        return [
            [
                slot.frame
                for slot in sorted(of_doc, key=lambda slot: slot.frame.targets[0].start)
                if not (slot.is_new and slot.frame.name in (NO_FRAME, UNNAMED))
            ]
            for of_doc in slots
        ]

    def set_annotations(self, docs: Sequence[Doc], predictions: list[list[Frame]]) -> None:
        for doc, frames in zip(docs, predictions, strict=True):
            set_frames(doc, frames, self.spans_key)

    def check(self, doc: Doc) -> None:
        """Raise what `predict` would raise of a Doc's parse, for a caller who knows its file."""
        if self.scheme is not None:
            self._lexicon().check(doc)
            self.scheme.check(labels_in(doc))

    def _slots_in(self, doc: Doc) -> list[Slot]:
        assert self.scheme
        lexicon, kept = self._lexicon(), self._kept(doc)
        lexicon.check(doc)
        if not kept and not lexicon.may_occur_in(doc, self.scheme):
            return []
        tree = DependencyTree(doc, self.scheme)
        slots = [
            Slot(tree, frame, lexicon.look_up(tree, target_of(tree, frame), frame.lemma), False)
            for frame in kept
        ]
        taken = {token.i for frame in kept for piece in frame.targets for token in piece}
        for instance in lexicon.find(tree):
            if taken.isdisjoint(instance.target):
                frame = Frame(
                    UNNAMED, instance.pieces, lemma=str(instance.predicate), roles_known=False
                )
                slots.append(Slot(tree, frame, instance, True))
        return slots

    def _parts(self) -> tuple[object, ...]:
        return ()

    def _judged(self) -> list[Any]:
        """The parts that are of the method "corpus"."""
        return [part for part in self._parts() if hasattr(part, "judges")]

    def _opinion(self) -> "Opinion | None":
        return None

    def _text_of(self, slots: list[Slot]) -> "TextBatch | None":
        if not (slots and self._judged()):
            return None
        from ..labeling.loglinear.words import TextBatch

        return TextBatch((slot.tree for slot in slots), self._judged()[0].clusters)

    def _kept(self, doc: Doc) -> list[Frame]:
        return [] if self.overwrite else stored_frames(doc, self.spans_key)

    def _fit(self, seeds: TrainingSet, diagnostics: Diagnostics) -> None:
        raise NotImplementedError

    def _lexicon(self) -> Lexicon:
        """The predicates that this component looks for."""
        raise NotImplementedError

    def _fill(self, slots: list[Slot]) -> None:
        """Give each slot a frame that adds what this component knows."""
        raise NotImplementedError


def name_frames(
    identifier: "Identifier | FrameFinder",
    slots: list[Slot],
    text: "TextBatch | None",
    threshold: float | None,
    opinion: "Opinion | None" = None,
) -> None:
    unnamed = [slot for slot in slots if slot.frame.name == UNNAMED]
    if isinstance(identifier, Identifier):
        for slot in unnamed:
            slot.instance = slot.instance or identifier.like(
                slot.tree, target_of(slot.tree, slot.frame)
            )
    asked = [(slot, slot.instance) for slot in unnamed if slot.instance]
    instances, given = [instance for _, instance in asked], [not slot.is_new for slot, _ in asked]
    if isinstance(identifier, Identifier):
        answers = identifier.identify(instances, given, threshold)
    else:
        answers = (
            identifier.identify(text, instances, given, threshold, opinion)
            if text and instances
            else []
        )
    for (slot, _), (name, score) in zip(asked, answers, strict=True):
        if name not in (UNNAMED, NO_FRAME):
            old = slot.frame
            slot.frame = Frame(
                name, old.targets, old.roles, score, old.lemma, old.seed, old.roles_known
            )
