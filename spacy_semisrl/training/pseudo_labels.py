"""Pseudo-labelling raw text with another pipeline, for a faster one to learn from."""

from collections.abc import Iterator
from dataclasses import replace

from spacy.language import Language

from ..corpus.annotations import ParsedRecords
from ..corpus.base_pipeline import BasePipeline
from ..corpus.raw_text import RawText
from ..corpus.sentences import sentence_records
from ..data.frames import Frame
from ..data.records import Record, sentence_key
from ..formats.docbin import frame_on, with_tree
from ..labeling.prediction import LabelingOptions, labelled
from ..syntax.examples import TrainingSet, target_of
from ..syntax.lexicon import Lexicon, PredicateInstance, predicate_at
from ..syntax.tree import DependencyTree
from ..util.diagnostics import Diagnostics, counted, logger

# The `seed` of a frame that a teacher found
TEACHER = "teacher"


def labelled_by_teacher(
    base: BasePipeline, teacher: Language, seeds: TrainingSet, text: RawText
) -> ParsedRecords:
    """Return the raw sentences in which the teacher finds one of the seeds' frames."""
    trees = list(text.trees(base, seeds.scheme, Lexicon.of(seeds.examples)))
    records = (with_tree(Record(tree.doc.text), tree.doc) for tree in trees)
    wanted, seed_sentences = {seed.frame.name for seed in seeds.examples}, seeds.sentence_keys()

    def frames() -> Iterator[tuple[PredicateInstance, Frame]]:
        for tree, record in zip(
            trees, labelled(teacher, records, LabelingOptions(), Diagnostics()), strict=True
        ):
            for frame in (frame_on(tree.doc, f) for f in record.frames if f.frame in wanted):
                instance = _instance_of(tree, frame)
                if sentence_key(instance.sentence.text) not in seed_sentences and _lies_in_sentence(
                    frame, instance
                ):
                    yield instance, replace(frame, seed=TEACHER)

    parsed = sentence_records(frames())
    logger.info(
        f"The teacher found {counted(sum(len(record.frames) for record, _ in parsed), 'frame')} "
        f"in {counted(len(parsed), 'new sentence')}"
    )
    return parsed


def _instance_of(tree: DependencyTree, frame: Frame) -> PredicateInstance:
    target = target_of(tree, frame)
    return PredicateInstance(tree, predicate_at(tree, target), target)


def _lies_in_sentence(frame: Frame, instance: PredicateInstance) -> bool:
    """Return whether all roles lie in our sentence. The teacher may split sentences elsewhere."""
    sentence = instance.sentence
    spans = (span for role in frame.roles for span in role.spans)
    return all(sentence.start <= span.start and span.end <= sentence.end for span in spans)
