"""The component `role_projector`."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from spacy.language import Language
from spacy.training import Example
from spacy.vocab import Vocab

from ..corpus.raw_text import RawText
from ..corpus.vectors import WordVectors
from ..diagnostics import Diagnostics
from ..frames import UNNAMED
from ..projection.projector import Projector
from ..projection.settings import ProjectionSettings
from ..projection.similarity import Similarity
from ..syntax.examples import TrainingSet, target_of
from ..syntax.lexicon import Lexicon, PredicateInstance, predicate_at
from ..syntax.phrases import check_spans
from .frame_writer import FrameWriter, Slot


class RoleProjector(FrameWriter):
    """Labels each use of a seed's predicate from its nearest seed, with no training."""

    def __init__(
        self,
        vocab: Vocab,
        name: str,
        *,
        spans: str | None,
        partial: bool,
        diathesis: bool,
        similarity: Similarity,
        words: WordVectors,
        **shared: Any,
    ) -> None:
        super().__init__(vocab, name, **shared)
        check_spans(spans)
        self.spans = spans
        self.partial = partial
        self.diathesis = diathesis
        self.similarity = similarity
        self.words = self._vectors = words
        self.projector: Projector | None = None

    @property
    def labels(self) -> tuple[str, ...]:
        patterns = self.projector.patterns if self.projector else ()
        return tuple(sorted({role for pattern in patterns for role in pattern.roles if role}))

    def initialize(  # type: ignore[override]
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
        seeds: Any = None,
        text: Any = None,
    ) -> None:
        """`text` is raw text to count a word space from, where one is asked for or needed."""
        if nlp is not None:
            raw = RawText(text) if text else None
            self._vectors = ProjectionSettings(words=self.words).vectors(nlp, raw)
        super().initialize(get_examples, nlp=nlp, seeds=seeds)

    def _fit(self, seeds: TrainingSet, diagnostics: Diagnostics) -> None:
        self.projector = Projector.fit(
            self.vocab,
            self.similarity,
            self._vectors,
            seeds,
            diagnostics,
            spans=self.spans,
            inherited=self.inherited,
            diathesis=self.diathesis,
        )

    def _lexicon(self) -> Lexicon:
        assert self.projector
        return self.projector.lexicon

    def _fill(self, slots: list[Slot]) -> None:
        assert self.projector
        todo = [
            (slot, slot.instance or _use_at(slot))
            for slot in slots
            if slot.frame.awaits_roles and (slot.instance or slot.frame.name != UNNAMED)
        ]
        names = [None if slot.is_new else slot.frame.name for slot, _ in todo]
        found = self.projector.nearest(
            [instance for _, instance in todo], names, partial=self.partial
        )
        for (slot, _), frame in zip(todo, found, strict=True):
            if frame is not None:
                given = slot.frame
                score = frame.score if given.name == UNNAMED else given.score
                slot.frame = replace(frame, targets=given.targets, lemma=given.lemma, score=score)

    def _to_state(self) -> dict[str, Any]:
        return super()._to_state() | {"projector": self.projector and self.projector.to_state()}

    def _from_state(self, state: dict[str, Any]) -> None:
        super()._from_state(state)
        self.projector = state["projector"] and Projector.from_state(
            self.vocab, self.similarity, self.words, state["projector"]
        )


def _use_at(slot: Slot) -> PredicateInstance:
    target = target_of(slot.tree, slot.frame)
    return PredicateInstance(slot.tree, predicate_at(slot.tree, target), target)
