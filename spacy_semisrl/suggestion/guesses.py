"""Guessing the frames and roles of suggested sentences, for the annotator to correct."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from spacy.vocab import Vocab

from ..corpus.annotations import parse_annotations, training_set_under
from ..corpus.base_pipeline import BasePipeline
from ..data.frames import UNNAMED, Frame
from ..data.records import Record
from ..models.labeler import Labeler, add_roles, frame_at
from ..models.text import TextBatch
from ..syntax.examples import TrainingSet
from ..syntax.lexicon import PredicateInstance, predicates_at
from ..syntax.tree import DependencyTree
from ..training.background.selection import Sample
from ..training.background.source import Background
from ..training.choice import LabelerSettings
from ..training.trainers import LabelerTrainer
from ..util.diagnostics import Diagnostics
from .lemmas import Lemma, name_of
from .likely_frame import likely_frame

_EXAMPLES_PER_FRAME = 100


def guesses(
    base: BasePipeline,
    seeds: TrainingSet,
    background: Background | None,
    chosen: Sequence[tuple[Lemma, PredicateInstance]],
    spans: str | None,
    diagnostics: Diagnostics,
) -> list[tuple[PredicateInstance, Frame]]:
    """Return each chosen instance with the frame that a model of the seeds gives it.

    With no seeds, the background's annotations of the lemmas stand in for them.
    """
    training_set = seeds
    if background and seeds.examples:
        training_set = replace(seeds, background=background.examples(base, seeds, diagnostics))
    elif background:
        records = _annotations_of({lemma for lemma, _ in chosen}, background.samples(base, seeds))
        training_set = training_set_under(
            seeds.scheme, parse_annotations(base, records, Diagnostics())
        )
    vocab = base.nlp.vocab
    labeler = seeds_labeler(vocab, training_set, spans)
    assert labeler.frame_model
    frames_of = labeler.frame_model.frames
    if labeler.role_model:
        named = {lemma.frame for lemma, _ in chosen if lemma.frame}
        for frame in sorted(named - labeler.role_model.inventory.keys()):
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
    return list(zip(instances, frames_at(labeler, instances, names), strict=True))


def seeds_labeler(
    vocab: Vocab, training_set: TrainingSet, spans: str | None, method: str = "seeds"
) -> Labeler:
    """Train a labeler that is in no pipeline. There is a role model only if some role is marked."""
    examples = (*training_set.examples, *training_set.background)
    has_roles = any(role.spans for example in examples for role in example.frame.roles)
    trainer = LabelerTrainer(LabelerSettings(find_roles=has_roles, method=method, spans=spans))
    # What is wrong with the seeds is for `train` to report.
    return trainer.fit(vocab, training_set, Diagnostics())


def frames_at(
    labeler: Labeler, instances: Sequence[PredicateInstance], names: Sequence[str | None]
) -> list[Frame]:
    """Return a frame with roles for each instance. An unnamed one's predicate must be known."""
    assert labeler.frame_model
    text = TextBatch(instance.tree for instance in instances)
    unnamed = [instance for instance, name in zip(instances, names, strict=True) if name is None]
    predicted = iter(labeler.frame_model.predict(text, unnamed, [False] * len(unnamed)))
    frames: dict[DependencyTree, list[Frame]] = {tree: [] for tree in text.trees}
    for instance, name in zip(instances, names, strict=True):
        frames[instance.tree].append(frame_at(instance, name or next(predicted)[1]))
    if labeler.role_model:
        add_roles(labeler.role_model, text, frames, None)
    return [frames[instance.tree].pop(0) for instance in instances]


def _annotations_of(lemmas: set[Lemma], by_frame: Mapping[str, list[Sample]]) -> Iterator[Record]:
    """Yield the background's annotations of these lemmas, or of the frames asked for them."""
    predicates = [predicate for lemma in lemmas for predicate in lemma.predicates]
    names = {*map(name_of, predicates), *map(str, predicates)}
    frames = {lemma.frame for lemma in lemmas}
    for frame, samples in by_frame.items():
        wanted = [sample for sample in samples if sample.lemma in names or frame in frames]
        for record, annotation in wanted[:_EXAMPLES_PER_FRAME]:
            yield replace(record, frames=[annotation], complete=False)
