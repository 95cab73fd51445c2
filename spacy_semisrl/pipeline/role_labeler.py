"""The component `role_labeler`."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any
from warnings import warn

from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Optimizer

from ..data.frames import Frame, stored_frames
from ..models.labeler import Labeler
from ..models.neural.reader import Reader
from ..training.encoder import backprop
from ..training.references import batch_in
from ..training.trainers import LabelerTrainer
from .frame_writer import FrameWriter


class RoleLabeler(FrameWriter):
    """Gives roles to the frames whose roles are unknown. With `find_frames` it finds frames too.

    The arguments are those of FrameWriter. `update` trains the trainer's Thinc model, if any.
    """

    def __init__(self, vocab: Vocab, name: str, trainer: LabelerTrainer, **settings: Any) -> None:
        super().__init__(vocab, name, trainer, **settings)
        self.find_frames = trainer.settings.find_frames
        self.model = trainer.settings.model

    @property
    def is_trainable(self) -> bool:
        """Whether spaCy's training loop should call `update`."""
        is_frozen = isinstance(self.annotator, Labeler) and "encoder" not in self.annotator.scorers
        return self.model is not None and not is_frozen

    @property
    def semisrl_extras(self) -> tuple[str, ...]:
        """The extras of this library that a packaged pipeline needs."""
        encoder = getattr(self.annotator, "encoder", None)
        if isinstance(encoder, Reader):
            return ("onnx",)
        return ("transformers",) if encoder or self.is_trainable else ()

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Learn from a batch. Unless an encoder is being fine-tuned, this does nothing.

        Args:
            examples: Examples whose references have trees and frames.
            drop: Not used, as the model has its own dropout.
            sgd: The optimizer. Without one, the gradients are only accumulated.
            losses: Takes the loss, under the component's name.

        Returns:
            The losses.
        """
        losses = {} if losses is None else losses
        if self.model is not None and self.is_trainable and self.annotator and self.scheme:
            batch = batch_in([e.reference for e in examples], self.scheme, self.spans_key)
            loss = backprop(self.model, self.annotator, batch)
            losses[self.name] = losses.get(self.name, 0.0) + loss
            if sgd:
                self.finish_update(sgd)
        return losses

    def finish_update(self, sgd: Optimizer) -> None:
        """Apply the accumulated gradients with the optimizer `sgd`."""
        if self.model is not None and self.is_trainable:
            self.model.finish_update(sgd)

    def _given_frames(self, doc: Doc) -> list[Frame]:
        if self.find_frames:
            return super()._given_frames(doc)
        if self.spans_key not in doc.spans:
            warn(
                f"{self.name} has find_frames = false, and nothing before it sets frames",
                stacklevel=2,
            )
        frames = stored_frames(doc, self.spans_key)
        if self.overwrite:
            return [replace(frame, roles=(), roles_known=False) for frame in frames]
        return frames
