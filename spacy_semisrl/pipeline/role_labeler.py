"""The component `role_labeler`."""

from dataclasses import replace
from typing import Any
from warnings import warn

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..defaults import IDENTIFIER_C
from ..errors import SemisrlError
from ..frames import Frame, stored_frames
from ..labeling.classifier import RoleClassifier
from ..labeling.identifier import Identifier
from ..labeling.labeler import Labeler
from ..notes import Notes
from ..syntax.lexicon import Lexicon
from ..syntax.phrases import check_spans
from ..syntax.seeds import Seeds, target_of
from .frame_writer import FrameWriter, Slot, name_frames


class RoleLabeler(FrameWriter):
    """Gives roles to the frames whose roles are unknown. With `find_frames` it finds frames too."""

    def __init__(
        self,
        vocab: Vocab,
        name: str,
        *,
        spans: str | None,
        find_frames: bool,
        cross_validate: bool,
        classifier: RoleClassifier,
        **shared: Any,
    ) -> None:
        super().__init__(vocab, name, **shared)
        check_spans(spans)
        self.spans = spans
        self.find_frames = find_frames
        self.cross_validate = cross_validate
        self.classifier = classifier
        self.labeler: Labeler | None = None
        self.identifier: Identifier | None = None

    @property
    def labels(self) -> tuple[str, ...]:
        inventory = self.labeler.inventory.values() if self.labeler else ()
        return tuple(sorted({role for roles in inventory for role in roles}))

    def _fit(self, seeds: Seeds, notes: Notes) -> None:
        self.labeler = Labeler.fit(
            self.classifier,
            seeds.with_roles(),
            notes,
            spans=self.spans,
            inherited=self.inherited,
            cross_validate=self.cross_validate,
        )
        if self.find_frames:
            self.identifier = Identifier.fit(
                self.vocab, seeds, C=IDENTIFIER_C, inherited=self.inherited
            )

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
        if self.identifier:
            name_frames(self.identifier, slots)
        open_slots = [slot for slot in slots if slot.frame.awaits_roles]
        targets = [(s.tree, target_of(s.tree, s.frame), s.frame.name) for s in open_slots]
        for slot, roles in zip(open_slots, self.labeler.roles(targets), strict=True):
            if roles is not None:
                slot.frame = replace(slot.frame, roles=roles, roles_known=True)

    def _to_state(self) -> dict[str, Any]:
        return super()._to_state() | {
            "labeler": self.labeler and self.labeler.to_state(),
            "identifier": self.identifier and self.identifier.to_state(),
        }

    def _from_state(self, state: dict[str, Any]) -> None:
        super()._from_state(state)
        self.labeler = state["labeler"] and Labeler.from_state(self.classifier, state["labeler"])
        self.identifier = state["identifier"] and Identifier.from_state(
            self.vocab, state["identifier"]
        )
