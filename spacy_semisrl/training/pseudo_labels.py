"""Pseudo-labelling raw text with another pipeline, for a faster one to learn from."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from spacy.language import Language
from spacy.tokens import Doc

from ..corpus.annotations import ParsedRecords
from ..corpus.base_pipeline import BasePipeline
from ..corpus.raw_text import RawText
from ..corpus.sentences import passage_of
from ..data.records import Record, sentence_key
from ..formats.docbin import with_tree
from ..labeling.prediction import LabelingOptions, labelled
from ..syntax.examples import TrainingSet
from ..util.diagnostics import Diagnostics, counted, logger

# The teacher's name in the records that a pipeline labels
TEACHER = "--teacher"
# Training holds all its sentences in memory.
MAX_SENTENCES = 50_000


def labelled_by_teacher(
    base: BasePipeline, teacher: Language, seeds: TrainingSet, text: RawText
) -> ParsedRecords:
    """Return the raw sentences that the seeds lack as complete records, with the seeds' frames."""
    known, wanted = seeds.sentence_keys(), {seed.frame.name for seed in seeds.examples}

    def new_sentences() -> Iterator[Doc]:
        for tree in text.trees(base, seeds.scheme, None):
            if (key := sentence_key(tree.doc.text)) not in known:
                known.add(key)
                yield tree.doc

    docs = list(islice(new_sentences(), MAX_SENTENCES))
    records = (with_tree(Record(doc.text, origin=passage_of(doc).origin), doc) for doc in docs)
    parsed = []
    for record, doc in zip(
        labelled(teacher, records, LabelingOptions(), Diagnostics()), docs, strict=True
    ):
        frames = [replace(f, origin=record.origin) for f in record.frames if f.frame in wanted]
        for frame in frames:
            frame.details.pop("seed", None)  # A teacher that projects names its own seeds.
        details = {"teacher": TEACHER, "random": True}
        parsed.append((replace(record, frames=frames, complete=True, details=details), doc))
    found = counted(sum(len(record.frames) for record, _ in parsed), "frame")
    logger.info(f"The teacher found {found} in {counted(len(parsed), 'new sentence')}")
    if len(parsed) == MAX_SENTENCES:
        logger.info(f"A teacher labels only the first {MAX_SENTENCES:,} sentences of the raw text")
    return parsed
