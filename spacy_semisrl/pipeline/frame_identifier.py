"""The component `frame_identifier`."""

from typing import Any

from spacy.vocab import Vocab

from ..errors import SemisrlError
from ..frames import NO_FRAME
from ..labeling.identifier import Identifier
from ..notes import Notes
from ..syntax.lexicon import Lexicon
from ..syntax.seeds import Seeds
from .frame_writer import FrameWriter, Slot, name_frames


class FrameIdentifier(FrameWriter):
    """Finds the seeds' predicates and names their frames. It leaves the roles unknown."""

    def __init__(self, vocab: Vocab, name: str, *, C: float, **shared: Any) -> None:
        super().__init__(vocab, name, **shared)
        if C <= 0:
            raise SemisrlError(f"C is {C}, but must be above 0")
        self.C = C
        self.identifier: Identifier | None = None

    @property
    def labels(self) -> tuple[str, ...]:
        outcomes = self.identifier.frames.values() if self.identifier else ()
        return tuple(sorted({frame for frames in outcomes for frame in frames} - {NO_FRAME}))

    def _fit(self, seeds: Seeds, notes: Notes) -> None:
        self.identifier = Identifier.fit(self.vocab, seeds, C=self.C, inherited=self.inherited)

    def _lexicon(self) -> Lexicon:
        assert self.identifier
        return self.identifier.lexicon

    def _fill(self, slots: list[Slot]) -> None:
        assert self.identifier
        name_frames(self.identifier, slots)

    def _to_state(self) -> dict[str, Any]:
        return super()._to_state() | {"identifier": self.identifier and self.identifier.to_state()}

    def _from_state(self, state: dict[str, Any]) -> None:
        super()._from_state(state)
        self.identifier = state["identifier"] and Identifier.from_state(
            self.vocab, state["identifier"]
        )
