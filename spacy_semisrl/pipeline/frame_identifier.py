"""The component `frame_identifier`."""

from typing import TYPE_CHECKING, Any

from spacy.vocab import Vocab

from ..diagnostics import Diagnostics
from ..errors import SemisrlError
from ..frames import NO_FRAME
from ..labeling.svm.frames import Identifier
from ..syntax.examples import TrainingSet
from ..syntax.lexicon import Lexicon
from .frame_writer import FrameWriter, Slot, name_frames
from .methods import check_method, fit_identifier, identifier_from

if TYPE_CHECKING:
    from ..labeling.loglinear.frames import FrameFinder


class FrameIdentifier(FrameWriter):
    """Finds the seeds' predicates and names their frames. It leaves the roles unknown."""

    def __init__(
        self,
        vocab: Vocab,
        name: str,
        *,
        C: float,
        method: str,
        threshold: float | None,
        **shared: Any,
    ) -> None:
        super().__init__(vocab, name, **shared)
        if C <= 0:
            raise SemisrlError(f"C is {C}, but must be above 0")
        check_method(method, threshold)
        self.C = C
        self.method = method
        self.threshold = threshold
        self.identifier: Identifier | FrameFinder | None = None

    @property
    def labels(self) -> tuple[str, ...]:
        outcomes = self.identifier.frames.values() if self.identifier else ()
        return tuple(sorted({frame for frames in outcomes for frame in frames} - {NO_FRAME}))

    def _fit(self, seeds: TrainingSet, diagnostics: Diagnostics) -> None:
        self.identifier = fit_identifier(
            self.vocab, seeds, self.method, C=self.C, inherited=self.inherited
        )

    def _parts(self) -> tuple[object, ...]:
        return (self.identifier,)

    def _lexicon(self) -> Lexicon:
        assert self.identifier
        return self.identifier.lexicon

    def _fill(self, slots: list[Slot]) -> None:
        assert self.identifier
        name_frames(self.identifier, slots, self._text_of(slots), self.threshold)

    def _to_state(self) -> dict[str, Any]:
        return super()._to_state() | {"identifier": self.identifier and self.identifier.to_state()}

    def _from_state(self, state: dict[str, Any]) -> None:
        super()._from_state(state)
        self.identifier = identifier_from(self.vocab, state["identifier"])
