"""Reading and parsing a background corpus, for some seeds."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from ...corpus.base_pipeline import BasePipeline
from ...defaults import BACKGROUND_SIZE
from ...diagnostics import Diagnostics, counted, logger
from ...errors import SemisrlError, located
from ...files import Pathish, existing
from ...formats.docbin import frame_on
from ...formats.framenet import FrameDefinition, has_definitions, read_frames
from ...formats.options import ReadOptions
from ...formats.registry import Source, stream
from ...progress import track
from ...syntax.examples import TrainingExample, TrainingSet
from ...syntax.lexicon import predicate_at
from ...syntax.tree import DependencyTree
from .plan import Plan
from .selection import Sample, samples_by_frame


@dataclass(frozen=True)
class Background:
    """`definitions` is a FrameNet release, and by default the one among `source`, if any."""

    source: Source
    definitions: Pathish | Mapping[str, FrameDefinition] | None = None
    size: int = BACKGROUND_SIZE
    options: ReadOptions | None = None

    def __post_init__(self) -> None:
        stream(self.source, self.options)  # This checks the paths, before any long work.
        if self.size < 1:
            raise SemisrlError(f"--background-size is {self.size}, but must be at least 1")

    def seeds(
        self, parser: BasePipeline, seeds: TrainingSet, diagnostics: Diagnostics
    ) -> list[TrainingExample]:
        definitions = self._definitions()
        samples = self.samples(parser, seeds)
        plan = Plan(parser.nlp.vocab, seeds, samples, definitions, diagnostics)
        chosen = plan.choose(self.size)
        logger.info(
            f"Learning from {len(chosen):,} of the background's "
            f"{counted(sum(map(len, samples.values())), 'annotation')}"
        )
        return plan.apply(_parsed(parser, chosen, seeds))

    def samples(self, parser: BasePipeline, seeds: TrainingSet) -> dict[str, list[Sample]]:
        # Where the seeds and the background have one sentence, the seeds have the last word.
        samples = samples_by_frame(stream(self.source, self.options), seeds.sentence_keys())
        if not samples:
            raise SemisrlError(
                "the background has no annotated roles beyond the seeds' own sentences; "
                "raw text goes under --text"
            )
        return _with_lemmas(parser, samples, seeds)

    def _definitions(self) -> Mapping[str, FrameDefinition]:
        if isinstance(self.definitions, Mapping):
            return self.definitions
        return definitions_of(self.definitions, self.source)


def definitions_of(release: Pathish | None, source: Source = ()) -> Mapping[str, FrameDefinition]:
    """Those of the release that is named, or else of one that is among `source`."""
    if release is not None:
        if not (found := read_frames(existing(release))):
            raise SemisrlError(f"{release}: this release has no frame/ to define any")
        return found
    for item in source if isinstance(source, list | tuple) else [source]:
        if isinstance(item, str | PathLike) and has_definitions(Path(item)):
            return read_frames(item)
    return {}


def units_of(release: Pathish | None, source: Source = ()) -> dict[str, list[str]]:
    return {name: frame.lemmas for name, frame in definitions_of(release, source).items()}


def background_of(
    source: Source | None,
    definitions: Pathish | None = None,
    size: int = BACKGROUND_SIZE,
    options: ReadOptions | None = None,
) -> Background | None:
    return Background(source, definitions, size, options) if source else None


def _with_lemmas(
    parser: BasePipeline, by_frame: dict[str, list[Sample]], seeds: TrainingSet
) -> dict[str, list[Sample]]:
    """Where the corpus gives no lemma, one sample of each word form is parsed for it."""
    forms = {s.lemma: s for samples in by_frame.values() for s in samples if not s.frame.lemma}
    parsed = _parsed(parser, list(forms.values()), seeds)
    lemma_of = {f: str(predicate_at(s.tree, s.target)) for f, s in zip(forms, parsed, strict=True)}
    return {
        name: [
            s if s.frame.lemma else Sample(s.record, replace(s.frame, lemma=lemma_of[s.lemma]))
            for s in samples
        ]
        for name, samples in by_frame.items()
    }


def _parsed(
    parser: BasePipeline, samples: list[Sample], seeds: TrainingSet
) -> list[TrainingExample]:
    records = {sample.record.text: replace(sample.record, frames=[]) for sample in samples}
    trees = {}
    for record, doc in parser.parse(track(records.values(), "Parsing the background")):
        with located(record.origin):
            trees[record.text] = DependencyTree(doc, seeds.scheme)
    on_trees = ((trees[record.text], frame) for record, frame in samples)
    return [
        TrainingExample(tree, frame_on(tree.doc, f), f.origin, "", True) for tree, f in on_trees
    ]
