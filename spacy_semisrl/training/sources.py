"""Building a training set from seeds, raw text, a background corpus and frame definitions."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice
from logging import DEBUG

from spacy.language import Language

from ..corpus.annotations import (
    ParsedRecords,
    parse_annotations,
    stream_annotations,
    training_set_of,
    training_set_under,
)
from ..corpus.base_pipeline import BasePipeline, load
from ..corpus.raw_text import RawText
from ..data.definitions import FrameDefinition, attribute_values
from ..files import Pathish
from ..formats.definitions import definitions_of
from ..formats.options import ReadOptions
from ..formats.registry import Source
from ..projection.settings import ProjectionSettings
from ..syntax.examples import TrainingSet
from ..syntax.scheme import AUTO
from ..util.diagnostics import Diagnostics, logger
from ..util.errors import SemisrlError
from .background.source import Background
from .names import check_examples, with_defined_names
from .pseudo_labels import labelled_by_teacher
from .word_space import count_word_space

# This much of the raw text, some 400,000 words, is parsed in full for the word space.
_SAMPLED_CHARACTERS = 2_500_000
_KEPT_SENTENCES = 3_000


@dataclass(frozen=True, kw_only=True)
class TrainingSources:
    """Everything that a training set is made from.

    Attributes:
        seeds: The user's annotations.
        scheme: The name of a dependency scheme, or its file.
        options: How to read the seeds.
        text: Raw text to pseudo-label.
        projection: How the seeds' roles are projected onto it.
        teacher: A pipeline that labels it instead.
        counts_word_space: Whether to count word vectors from it, for the method "seeds".
        background: A general corpus to learn from too.
        definitions: A definitions file, a FrameNet release or PropBank's frame files. By default
            they are those among the seeds, if there are any.
    """

    seeds: Source
    scheme: str = AUTO
    options: ReadOptions | None = None
    text: RawText | None = None
    projection: ProjectionSettings = field(default_factory=ProjectionSettings)
    teacher: Pathish | Language | None = None
    counts_word_space: bool = False
    background: Background | None = None
    definitions: Pathish | None = None

    def __post_init__(self) -> None:
        if self.teacher is not None and not self.text:
            raise SemisrlError("--teacher labels raw text: give it with --text")

    @cached_property
    def defined_frames(self) -> dict[str, FrameDefinition]:
        """The frames that `definitions` or a release among the seeds defines."""
        return definitions_of(self.definitions, self.seeds)

    def read(self, base: BasePipeline, diagnostics: Diagnostics) -> TrainingSet:
        """Parse the seeds, and return them with all that the other sources add."""
        attributes = attribute_values(self.defined_frames)
        options = replace(self.options or ReadOptions(), attributes=attributes)
        seeds = stream_annotations(base, self.seeds, options)
        parsed = parse_annotations(
            base, with_defined_names(seeds, self.defined_frames), diagnostics
        )
        return self.extend(base, training_set_of(parsed, base, self.scheme), diagnostics)

    def extend(
        self, base: BasePipeline, training_set: TrainingSet, diagnostics: Diagnostics
    ) -> TrainingSet:
        """Add the other sources to a training set of parsed seeds, and return it."""
        training_set.definitions = self.defined_frames or training_set.definitions
        if self.background:
            training_set.background = self.background.examples(base, training_set, diagnostics)
        if self.text and self.counts_word_space:
            sample = self.text.beginning(_SAMPLED_CHARACTERS)
            trees = iter(sample.trees(base, training_set.scheme, None))
            training_set.raw_sample = list(islice(trees, _KEPT_SENTENCES))
            training_set.word_space = count_word_space(chain(training_set.raw_sample, trees))
        pseudo_labelled = self.pseudo_labelled(base, training_set, diagnostics)
        training_set.add(training_set_under(training_set.scheme, pseudo_labelled))
        check_examples(training_set.examples, training_set.definitions, diagnostics)
        base.add_constituents(tree.doc for tree in training_set.trees())
        return training_set

    def pseudo_labelled(
        self, base: BasePipeline, seeds: TrainingSet, diagnostics: Diagnostics
    ) -> ParsedRecords:
        """Return the sentences of the raw text that projection or the teacher labels."""
        if not self.text:
            return []
        if self.teacher is not None:
            return labelled_by_teacher(base, load(self.teacher), seeds, self.text)
        from ..projection.expansion import expansion  # This loads Numba.

        if not logger.isEnabledFor(DEBUG):
            # A seed that cannot be projected is learned all the same, so nothing is lost.
            diagnostics = Diagnostics()
        return expansion(base, seeds, self.text, diagnostics, self.projection)
