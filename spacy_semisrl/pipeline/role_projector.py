"""The component `role_projector`."""

from collections.abc import Callable, Iterable
from typing import Any

from spacy.language import Language
from spacy.training import Example

from ..corpus.raw_text import RawText
from ..training.trainers import ProjectorTrainer
from .frame_writer import FrameWriter


class RoleProjector(FrameWriter):
    """Labels each instance of a seed's predicate from its nearest seed, with no training."""

    trainer: ProjectorTrainer

    def initialize(  # type: ignore[override]
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
        seeds: Any = None,
        text: Any = None,
    ) -> None:
        """Read the seeds.

        Args:
            get_examples: Returns spaCy's Examples, which are used if there are no `seeds`.
            nlp: The pipeline, whose earlier components parse the annotations.
            seeds: Annotations, as `spacy_semisrl.read` takes them.
            text: Raw text to count a word space from, where one is configured or needed.
        """
        if nlp is not None:
            self.trainer.count_vectors(nlp, RawText(text) if text else None)
        super().initialize(get_examples, nlp=nlp, seeds=seeds)
