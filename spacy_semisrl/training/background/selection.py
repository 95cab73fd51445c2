"""Choosing the part of a background corpus that is worth parsing."""

import heapq
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import zip_longest
from typing import NamedTuple

from ...data.records import FrameAnnotation, Record, sentence_key, target_characters

# A frame that the seeds need gets this many samples for each sample of another frame.
_NEEDED_FRAME_RATIO = 20


class Sample(NamedTuple):
    """One frame annotation of the background corpus, with its record."""

    record: Record
    frame: FrameAnnotation

    @property
    def lemma(self) -> str:
        """Return the corpus's lemma, such as "sue.v", or else the target's words, in lower case."""
        return (self.frame.lemma or self.record.words_at(self.frame.target)).lower()


def samples_by_frame(
    records: Iterable[Record], excluded: Collection[str] = ()
) -> dict[str, list[Sample]]:
    """Group the checked annotations with known roles by frame, skipping `excluded` sentence keys.

    Each frame's list alternates between its lemmas, so that any prefix of it is as varied as
    possible.
    """
    found: dict[str, dict[str, dict[object, Sample]]] = {}
    for record in records:
        if record.frames and sentence_key(record.text) not in excluded:
            for frame in record.frames:
                is_checked = not (frame.is_unchecked or frame.is_projected)
                if frame.is_named and frame.roles is not None and is_checked:
                    sample = Sample(record, frame)
                    samples = found.setdefault(str(frame.frame), {}).setdefault(sample.lemma, {})
                    samples.setdefault((record.text, target_characters(record.text, frame)), sample)
    return {name: list(_round_robin(lemmas.values())) for name, lemmas in sorted(found.items())}


def _round_robin(lemmas: Iterable[Mapping[object, Sample]]) -> Iterator[Sample]:
    """Yield one sample of each lemma in turn, in a fixed pseudo-random order."""
    # Files list similar sentences together, and a checksum shuffles them the same way each time.
    shuffled = (sorted(samples.values(), key=_checksum) for samples in lemmas)
    for turn in zip_longest(*shuffled):
        yield from sorted(filter(None, turn), key=_checksum)


def _checksum(sample: Sample) -> int:
    return zlib.crc32(sample.record.text.encode())


def chosen(
    by_frame: Mapping[str, list[Sample]],
    frames: Collection[str],
    lemmas: Collection[str],
    size: int,
) -> list[Sample]:
    """Select at most `size` samples, round-robin over the frames.

    The `frames` are sampled more often than the others. Each sense that one of `lemmas` has in
    another frame is sampled as if it were a frame of its own.
    """
    queues: dict[tuple[bool, str, str], list[Sample]] = {}
    for name, samples in by_frame.items():
        for sample in samples:
            is_other_sense = name not in frames and sample.lemma in lemmas
            queue = name not in frames, name, sample.lemma if is_other_sense else ""
            queues.setdefault(queue, []).append(sample)
    ranked = (
        (rank if queue[0] else rank / _NEEDED_FRAME_RATIO, queue, rank)
        for queue, samples in queues.items()
        for rank in range(len(samples))
    )
    return [queues[queue][rank] for _, queue, rank in heapq.nsmallest(size, ranked)]
