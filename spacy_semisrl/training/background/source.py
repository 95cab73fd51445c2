"""Reading and parsing the part of a background corpus that the seeds need."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from ...corpus.base_pipeline import BasePipeline
from ...data.definitions import FrameDefinition, OwnDefinitions
from ...files import Pathish
from ...formats.definitions import definitions_of
from ...formats.docbin import frame_on
from ...formats.options import ReadOptions
from ...formats.registry import Source, stream
from ...syntax.examples import TrainingExample, TrainingSet
from ...syntax.lexicon import predicate_at
from ...syntax.tree import DependencyTree
from ...util.defaults import BACKGROUND_SIZE
from ...util.diagnostics import Diagnostics, counted, logger
from ...util.errors import SemisrlError, located
from ...util.progress import track
from .plan import BackgroundPlan
from .selection import Sample, samples_by_frame


@dataclass(frozen=True)
class Background:
    """A general corpus with roles.

    Attributes:
        source: Its annotations.
        definitions: A FrameNet release or its frames. By default it is the one among `source`.
        size: The most annotations to parse.
        options: How to read it.
    """

    source: Source
    definitions: Pathish | Mapping[str, FrameDefinition] | None = None
    size: int = BACKGROUND_SIZE
    options: ReadOptions | None = None

    def __post_init__(self) -> None:
        stream(self.source, self.options)  # This checks the paths, before any long work.
        if self.size < 1:
            raise SemisrlError(f"--background-size is {self.size}, but must be at least 1")

    def examples(
        self, base: BasePipeline, seeds: TrainingSet, diagnostics: Diagnostics
    ) -> list[TrainingExample]:
        """Return the annotations that suit the seeds, with renamed copies for frames to borrow."""
        definitions = self._definitions()
        samples = self.samples(base, seeds)
        plan = BackgroundPlan(base.nlp.vocab, seeds, samples, definitions, diagnostics)
        chosen = plan.choose(self.size)
        logger.info(
            f"Learning from {len(chosen):,} of the background's "
            f"{counted(sum(map(len, samples.values())), 'annotation')}"
        )
        return plan.apply(_parsed(base, chosen, seeds))

    def samples(self, base: BasePipeline, seeds: TrainingSet) -> dict[str, list[Sample]]:
        """Return the unparsed annotations by frame, outside the seeds' sentences."""
        # A sentence that the seeds have is left out of the background.
        samples = samples_by_frame(stream(self.source, self.options), seeds.sentence_keys())
        if not samples:
            raise SemisrlError(
                "the background has no annotated roles beyond the seeds' own sentences; "
                "raw text goes under --text"
            )
        return _with_lemmas(base, samples, seeds)

    def _definitions(self) -> Mapping[str, FrameDefinition]:
        if isinstance(self.definitions, Mapping):
            return self.definitions
        definitions = definitions_of(self.definitions, self.source)
        # A user's own file does not say how the background's frames are related.
        is_own = isinstance(definitions, OwnDefinitions)
        return definitions_of(None, self.source) if is_own else definitions


def background_of(
    source: Source | None,
    definitions: Pathish | None = None,
    size: int = BACKGROUND_SIZE,
    options: ReadOptions | None = None,
) -> Background | None:
    """Return a Background, or None if there is no source."""
    return Background(source, definitions, size, options) if source else None


def _with_lemmas(
    base: BasePipeline, by_frame: dict[str, list[Sample]], seeds: TrainingSet
) -> dict[str, list[Sample]]:
    """Give a lemma to each sample that lacks one, parsing one sample of each word form."""
    forms = {s.lemma: s for samples in by_frame.values() for s in samples if not s.frame.lemma}
    parsed = _parsed(base, list(forms.values()), seeds)
    lemma_of = {f: str(predicate_at(s.tree, s.target)) for f, s in zip(forms, parsed, strict=True)}
    return {
        name: [
            s if s.frame.lemma else Sample(s.record, replace(s.frame, lemma=lemma_of[s.lemma]))
            for s in samples
        ]
        for name, samples in by_frame.items()
    }


def _parsed(base: BasePipeline, samples: list[Sample], seeds: TrainingSet) -> list[TrainingExample]:
    records = {sample.record.text: replace(sample.record, frames=[]) for sample in samples}
    trees = {}
    for record, doc in base.parse(track(records.values(), "Parsing the background")):
        with located(record.origin):
            trees[record.text] = DependencyTree(doc, seeds.scheme)
    on_trees = ((trees[record.text], frame) for record, frame in samples)
    return [
        TrainingExample(tree, frame_on(tree.doc, f), f.origin, "", True) for tree, f in on_trees
    ]
