"""What the components that write frames share: learning from seeds, and keeping what is there."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from .. import __version__
from ..errors import SemisrlError
from ..formats.table import stream
from ..frames import NO_FRAME, UNNAMED, Frame, set_frames, stored_frames
from ..labeling.identifier import Identifier
from ..notes import Notes, logger
from ..syntax.lexicon import Lexicon, Use
from ..syntax.seeds import Seeds, target_of
from ..syntax.tree import Tree, labels_in
from .background import background_of
from .base_model import Parser
from .component import Component
from .seeds import parse_seeds, seeds_in, seeds_on


@dataclass(slots=True)
class Slot:
    """A target in a batch of Docs. `use` is set if the lexicon has its predicate."""

    tree: Tree
    frame: Frame
    use: Use | None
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
    ) -> None:
        """Learn from `seeds` or else from the Examples. `read` says what a corpus may be."""
        if nlp is None or (seeds is None and get_examples is None):
            raise SemisrlError(f"{self.name} needs both: initialize(nlp=nlp, seeds=...)")
        parser, notes = Parser(nlp), Notes()
        general = background_of(background)
        try:
            if seeds is None and get_examples is not None:
                found = seeds_in(get_examples(), parser, self.spans_key, self.scheme_name, notes)
            else:
                parsed = parse_seeds(parser, stream(seeds), notes)
                found = seeds_on(parsed, parser, self.scheme_name)
            if general:
                found.background = general.seeds(parser, found, notes)
            self.fit(found, notes)
        finally:
            notes.report()
        _require_library(nlp)

    def fit(self, seeds: Seeds, notes: Notes) -> None:
        self._fit(seeds, notes)
        self.scheme = seeds.scheme
        if self._lexicon().predicates and "LEMMA" not in self._lexicon().needs:
            logger.warning("Some seeds have no lemmas, so only their very word forms are found")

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
        tree = Tree(doc, self.scheme)
        slots = [
            Slot(tree, frame, lexicon.look_up(tree, target_of(tree, frame), frame.lemma), False)
            for frame in kept
        ]
        taken = {token.i for frame in kept for piece in frame.targets for token in piece}
        for use in lexicon.find(tree):
            if taken.isdisjoint(use.target):
                frame = Frame(UNNAMED, use.pieces, lemma=str(use.predicate), roles_known=False)
                slots.append(Slot(tree, frame, use, True))
        return slots

    def _kept(self, doc: Doc) -> list[Frame]:
        return [] if self.overwrite else stored_frames(doc, self.spans_key)

    def _fit(self, seeds: Seeds, notes: Notes) -> None:
        raise NotImplementedError

    def _lexicon(self) -> Lexicon:
        """The predicates that this component looks for."""
        raise NotImplementedError

    def _fill(self, slots: list[Slot]) -> None:
        """Give each slot a frame that adds what this component knows."""
        raise NotImplementedError


def _require_library(nlp: Language) -> None:
    """Or else `spacy package` caps our version, though every later release opens the pipeline."""
    requirements = nlp.meta.setdefault("requirements", [])
    if not any(requirement.startswith("spacy-semisrl") for requirement in requirements):
        requirements.append(f"spacy-semisrl>={__version__}")


def name_frames(identifier: Identifier, slots: list[Slot]) -> None:
    unnamed = [(slot, slot.use) for slot in slots if slot.use and slot.frame.name == UNNAMED]
    given = [not slot.is_new for slot, _ in unnamed]
    answers = identifier.identify([use for _, use in unnamed], given)
    for (slot, _), (name, score) in zip(unnamed, answers, strict=True):
        if name != UNNAMED:
            slot.frame = replace(slot.frame, name=name, score=score)
