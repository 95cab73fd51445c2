"""Cutting a record into sentences with their frames, for formats that cannot hold a long text."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import replace

from ..data.records import FrameAnnotation, Offsets, Record, shifted
from .tokens import cut, extents_of, joined_over, sentences_of, without_space


def frames_by_sentence(
    record: Record, words: list[Offsets]
) -> Iterator[tuple[Offsets, list[FrameAnnotation]]]:
    """Yield the offsets and frames of each sentence. No frame or word crosses its end."""
    extents = [without_space(record.text, extent) or extent for extent in extents_of(record)]
    sentences = joined_over(sentences_of(record), [*extents, *words])
    frames: list[list[FrameAnnotation]] = [[] for _ in sentences]
    for frame, (start, _) in zip(record.frames, extents, strict=True):
        frames[bisect_right(sentences, start, key=lambda bounds: bounds[0]) - 1].append(frame)
    return zip(sentences, frames, strict=True)


def excerpts(record: Record) -> Iterator[Record]:
    """Yield a record for each run of sentences that a frame lies in, and for each other sentence.

    A long sentence is cut. Runs may overlap, so that a chain of frames that each
    reach into the next sentence does not become one long record.
    """
    parts = [part for bounds in sentences_of(record) for part in cut(record.text, bounds)]
    runs: dict[Offsets, list[FrameAnnotation]] = {}
    for frame, (start, end) in zip(record.frames, extents_of(record), strict=True):
        first = bisect_right(parts, start, key=lambda bounds: bounds[1])
        last = bisect_left(parts, end, key=lambda bounds: bounds[0]) - 1
        runs.setdefault((min(parts[first][0], start), max(parts[last][1], end)), []).append(frame)
    covered = joined_over([], runs)
    for part in parts:
        at = bisect_right(covered, part[0], key=lambda bounds: bounds[1])
        if at == len(covered) or part[1] <= covered[at][0]:
            runs[part] = []
    for (start, end), frames in sorted(runs.items()):
        inside = [shifted(frame, -start) for frame in frames]
        yield replace(record, text=record.text[start:end], frames=inside)
