"""Labeling only the sentences that pass the word filter, with their parses kept in the cache."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import tee

from spacy.language import Language
from spacy.tokens import Doc

from ..corpus.base_pipeline import joined
from ..corpus.normalized_docs import CHARACTERS_AT_ONCE, moved_onto
from ..corpus.raw_text import processed_shards
from ..corpus.shards import PackedTrees, Passage, Shard, ShardReader, parts_of
from ..corpus.workers import Parallel
from ..data.records import FrameAnnotation, Record, shifted
from ..util.errors import SemisrlError
from .open_filter import OpenWordFilter, filter_for
from .prediction import LabelingOptions, RecordLabeler, predicted_annotation, with_frames

_ParsedPassage = tuple[Passage, Doc]


def labelled_with_filter(
    nlp: Language, records: Iterable[Record], options: LabelingOptions, parallel: Parallel
) -> Iterator[Record]:
    """Yield each record with the frames of its sentences that have a word that may be a target."""
    labeler = RecordLabeler(nlp, options)
    base, writers = labeler.base, labeler.writers
    lexicons = [lexicon for writer in writers if (lexicon := writer.trained().lexicon).predicates]
    if not lexicons:
        raise SemisrlError("--filter needs a pipeline that finds its own targets")
    scheme = writers[-1].scheme
    reader = ShardReader(base, scheme, None, filter_for(base, scheme, lexicons), {}, None)
    originals, to_label = tee(base.language.each(records))
    shards = processed_shards(base, to_label, partial(_label, labeler, reader), parallel)
    frames_by_part = (frames for _, results in shards for frames in results)
    for record in originals:
        found = zip(parts_of(record), frames_by_part, strict=False)
        in_record = [shifted(f, at) for (at, _), frames in found for f in frames]
        yield labeler.relinked(with_frames(base.with_spellings(record), in_record))
    next(frames_by_part, None)  # This ends the workers and the progress bar.


def _label(
    labeler: RecordLabeler, reader: ShardReader, job: tuple[Shard, PackedTrees]
) -> tuple[PackedTrees, list[list[FrameAnnotation]]]:
    """Return a shard's newly parsed trees, and the frames of each of its parts."""
    shard, cached_trees = job
    if isinstance(reader.words, OpenWordFilter):
        reader.words.prepare(part.text for part in shard.parts)
    new_trees: PackedTrees = {}
    frames: list[list[FrameAnnotation]] = [[] for _ in shard.parts]
    parsed = ((passage, doc) for passage, _, doc in reader.parsed(shard, cached_trees, new_trees))
    for batch in _batches(parsed):
        runs = list(_adjacent(shard, batch))
        parts = (shard.parts[run[0][0].number] for run in runs)
        found = labeler.frames_in([_doc_of(shard, run) for run in runs], parts)
        for ((first, _), *_), run_frames in zip(runs, found, strict=True):
            frames[first.number] += (
                shifted(predicted_annotation(f), first.start) for f in run_frames
            )
    return new_trees, frames


def _batches(parsed: Iterable[_ParsedPassage]) -> Iterator[list[_ParsedPassage]]:
    """Group passages in order, and end a group with a part unless that makes it too large."""
    batch: list[_ParsedPassage] = []
    size = 0
    for passage, doc in parsed:
        is_new_part = batch and batch[-1][0].number != passage.number
        if size >= CHARACTERS_AT_ONCE * (1 if is_new_part else 2):
            yield batch
            batch, size = [], 0
        batch.append((passage, doc))
        size += passage.end - passage.start
    yield batch


def _adjacent(shard: Shard, parsed: list[_ParsedPassage]) -> Iterator[list[_ParsedPassage]]:
    """Group sentences that follow each other, so that a pronoun can refer to the one before."""
    run: list[_ParsedPassage] = []
    for passage, doc in parsed:
        if run:
            last, text = run[-1][0], shard.parts[passage.number].text
            if last.number != passage.number or text[last.end : passage.start].strip():
                yield run
                run = []
        run.append((passage, doc))
    if run:
        yield run


def _doc_of(shard: Shard, run: list[_ParsedPassage]) -> Doc:
    """Return one Doc of adjacent sentences, with the space between them."""
    (first, doc), (last, _) = run[0], run[-1]
    if len(run) == 1:
        return doc
    offsets = [
        (at := passage.start - first.start + token.idx, at + len(token))
        for passage, doc in run
        for token in doc
    ]
    text = shard.parts[first.number].text[first.start : last.end]
    return moved_onto(joined([doc for _, doc in run]), text, offsets)
