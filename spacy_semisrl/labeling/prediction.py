"""Running a pipeline over records."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..corpus.base_pipeline import FRAME_FACTORIES, BasePipeline, batches, run
from ..diagnostics import Diagnostics, quote
from ..errors import SemisrlError, check_choice, located
from ..formats.docbin import annotation_of, frame_on, with_tree
from ..frames import UNNAMED, Frame, set_frames, stored_frames
from ..records import FrameAnnotation, Record

GIVEN = ("targets", "frames")


@dataclass(frozen=True)
class LabelingOptions:
    """What one call of `label` asks for.

    Attributes:
        given: What is kept of the input's frames: "targets", "frames", or None for nothing.
        threshold: The lowest probability of a role, or None for the pipeline's own.
        keeps_trees: Whether the records that are returned hold their parses.
    """

    given: str | None = None
    threshold: float | None = None
    keeps_trees: bool = False

    def __post_init__(self) -> None:
        check_threshold(self.threshold)
        if self.given is not None:
            check_choice("--given", self.given, GIVEN)


def check_threshold(threshold: float | None) -> None:
    """Raise an error unless a threshold is None or a probability."""
    if threshold is not None and not 0 < threshold < 1:
        raise SemisrlError(f"threshold is {threshold}, but must be a probability between 0 and 1")


def frame_writers(nlp: Language, *factories: str) -> list[Any]:
    """Return the enabled components that write frames, or only those of some factories."""
    wanted = factories or FRAME_FACTORIES
    return [pipe for name, pipe in nlp.pipeline if nlp.get_pipe_meta(name).factory in wanted]


def labelled(
    nlp: Language, records: Iterable[Record], options: LabelingOptions, diagnostics: Diagnostics
) -> Iterator[Record]:
    """Yield each record with the pipeline's frames in place of all but those that are given."""
    writers, given = frame_writers(nlp), options.given
    if not writers:
        raise SemisrlError(
            f"the pipeline has no component that writes frames (it has: "
            f"{', '.join(nlp.pipe_names) or 'none'}); make one with `semisrl train`"
        )
    if given and any(writer.overwrite for writer in writers):
        raise SemisrlError("--given needs a pipeline whose components have overwrite = false")
    labelers = frame_writers(nlp, "role_labeler")
    if options.threshold is not None and not labelers:
        raise SemisrlError("--threshold needs a pipeline with a role_labeler")
    keywords = {labeler.name: {"threshold": options.threshold} for labeler in labelers}
    base, spans_key = BasePipeline(nlp), writers[-1].spans_key
    for batch in batches(records):
        # Annotations keep lines together, and what is to be predicted must not help the parser.
        docs = [doc for _, doc in base.parse(replace(record, frames=[]) for record in batch)]
        for record, doc in zip(batch, docs, strict=True):
            with located(record.origin):
                for writer in writers:
                    writer.check(doc)
            if given:
                original = (frame_on(doc, _given_part(frame, given)) for frame in record.frames)
                set_frames(doc, original, spans_key)
        for record, doc in zip(batch, run(nlp, base.rest, docs, keywords), strict=True):
            found = stored_frames(doc, spans_key)
            frames = (
                _at_given_targets(record, doc, found, given, diagnostics)
                if given
                else map(annotation_of, found)
            )
            if options.keeps_trees and not record.details.keys() & {"tree", "conll"}:
                record = with_tree(record, doc)
            source = {} if "id" in record.keys else {"source": {"id": record.origin, "offset": 0}}
            yield replace(
                record,
                frames=list(frames),
                complete=record.complete and bool(given),
                details=source | record.details,
            )


def _given_part(frame: FrameAnnotation, given: str) -> FrameAnnotation:
    """Return a frame without its roles and, unless frames are given, without its name."""
    name = frame.frame if given == "frames" or frame.frame is None else UNNAMED
    return FrameAnnotation(name, frame.target, lemma=frame.lemma, origin=frame.origin)


def _at_given_targets(
    record: Record, doc: Doc, found: list[Frame], given: str, diagnostics: Diagnostics
) -> Iterator[FrameAnnotation]:
    """Yield the frames at the given targets, which keep their order, offsets and keys."""

    def words(frame: Frame) -> tuple[tuple[int, int], ...]:
        return tuple((piece.start_char, piece.end_char) for piece in frame.targets)

    at: defaultdict[object, deque[Frame]] = defaultdict(deque)
    for frame in found:
        at[words(frame)].append(frame)
    for original in record.frames:
        given_frame = frame_on(doc, _given_part(original, given))
        waiting = at[words(given_frame)]
        frame = waiting.popleft() if waiting else given_frame
        if frame.name == UNNAMED:
            detail = quote(record.words_at(original.target))
            diagnostics.add(
                "Targets left unnamed, as no seed has their predicate", original.origin, detail
            )
        elif frame.awaits_roles:
            diagnostics.add(
                "Frames left with unknown roles, as no seed fits", original.origin, frame.name
            )
        predicted = annotation_of(frame)
        details = predicted.details | {"given": given}
        if original.is_unchecked:
            details["unchecked"] = True
        yield replace(
            predicted,
            target=original.target,
            keys=original.keys,
            details=details,
            origin=original.origin,
        )
