"""The present best guess at the frames and roles of suggested uses."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ..corpus.annotations import parse_annotations, training_set_under
from ..corpus.base_pipeline import BasePipeline
from ..diagnostics import Diagnostics
from ..frames import UNNAMED, Frame
from ..labeling.guesser import Guesser
from ..records import Record
from ..syntax.examples import TrainingSet
from ..syntax.lexicon import PredicateInstance, predicates_at
from ..training.background.selection import Sample
from ..training.background.source import Background
from ..training.presets import preset_classifier
from .lemmas import Lemma, name_of
from .likely_frame import likely_frame

_FROM_EACH_SENSE = 100


def guesses(
    parser: BasePipeline,
    seeds: TrainingSet,
    background: Background | None,
    chosen: Sequence[tuple[Lemma, PredicateInstance]],
    spans: str | None,
    diagnostics: Diagnostics,
) -> list[tuple[PredicateInstance, Frame]]:
    """With no seeds, the background's annotations of the lemmas stand in for them."""
    teachers = seeds
    if background and seeds.examples:
        teachers = replace(seeds, background=background.seeds(parser, seeds, diagnostics))
    elif background:
        records = _annotations_of({lemma for lemma, _ in chosen}, background.samples(parser, seeds))
        teachers = training_set_under(
            seeds.scheme, parse_annotations(parser, records, Diagnostics())
        )
    vocab = parser.nlp.vocab
    guesser = Guesser(vocab, preset_classifier("fast"), teachers, spans)
    frames_of = guesser.identifier.frames
    if guesser.labeler:
        named = {lemma.frame for lemma, _ in chosen if lemma.frame}
        for frame in sorted(named - guesser.labeler.inventory.keys()):
            diagnostics.add("Frames with no guess at their roles, as no seed has them", frame)
    instances, names = [], []
    for lemma, instance in chosen:
        predicates = (instance.predicate, *predicates_at(instance.tree, instance.target, None))
        known = next((predicate for predicate in predicates if predicate in frames_of), None)
        name = lemma.frame
        if not (name or known):
            name = likely_frame(vocab, instance.predicate, frames_of) if seeds.examples else UNNAMED
        instances.append(instance._replace(predicate=known or instance.predicate))
        names.append(name)
    return list(zip(instances, guesser.frames(instances, names), strict=True))


def _annotations_of(lemmas: set[Lemma], by_frame: Mapping[str, list[Sample]]) -> Iterator[Record]:
    predicates = [predicate for lemma in lemmas for predicate in lemma.predicates]
    names = {*map(name_of, predicates), *map(str, predicates)}
    frames = {lemma.frame for lemma in lemmas}
    for frame, samples in by_frame.items():
        wanted = [sample for sample in samples if sample.lemma in names or frame in frames]
        for record, annotation in wanted[:_FROM_EACH_SENSE]:
            yield replace(record, frames=[annotation], complete=False)
