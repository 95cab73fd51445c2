"""Choosing the part of a background corpus that is worth parsing."""

import heapq
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import zip_longest
from typing import NamedTuple

from ...records import FrameAnnotation, Record, sentence_key, target_words

# A frame that the seeds need takes this many turns for each turn of another frame.
_TURNS = 20


class Sample(NamedTuple):
    record: Record
    frame: FrameAnnotation

    @property
    def lemma(self) -> str:
        """As the corpus names it, such as "sue.v", or else the target's words."""
        return (self.frame.lemma or self.record.words_at(self.frame.target)).lower()


def samples_by_frame(
    records: Iterable[Record], excluded: Collection[str] = ()
) -> dict[str, list[Sample]]:
    """The annotations with roles, outside the sentences whose keys are `excluded`.

    The lemmas of a frame take turns, so that any first part of its list is as varied as can be.
    """
    found: dict[str, dict[str, dict[object, Sample]]] = {}
    for record in records:
        if record.frames and sentence_key(record.text) not in excluded:
            for frame in record.frames:
                is_checked = not (frame.is_unchecked or frame.is_projected)
                if frame.is_named and frame.roles is not None and is_checked:
                    sample = Sample(record, frame)
                    samples = found.setdefault(str(frame.frame), {}).setdefault(sample.lemma, {})
                    samples.setdefault((record.text, target_words(record.text, frame)), sample)
    return {name: list(_in_turns(lemmas.values())) for name, lemmas in sorted(found.items())}


def _in_turns(lemmas: Iterable[Mapping[object, Sample]]) -> Iterator[Sample]:
    # Files list like sentences together, and a checksum shuffles them the same way each time.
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
    """At most `size` samples, taken in turns.

    The `frames` have more turns than the others, and each other sense of `lemmas` has its own.
    """
    queues: dict[tuple[bool, str, str], list[Sample]] = {}
    for name, samples in by_frame.items():
        for sample in samples:
            apart = name not in frames and sample.lemma in lemmas
            queue = name not in frames, name, sample.lemma if apart else ""
            queues.setdefault(queue, []).append(sample)
    turns = (
        (rank if queue[0] else rank / _TURNS, queue, rank)
        for queue, samples in queues.items()
        for rank in range(len(samples))
    )
    return [queues[queue][rank] for _, queue, rank in heapq.nsmallest(size, turns)]
