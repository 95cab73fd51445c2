"""Running a pipeline over records."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import replace

from spacy.language import Language
from spacy.tokens import Doc

from ..corpus.base_pipeline import BasePipeline, batches, run
from ..diagnostics import Diagnostics, quote
from ..errors import SemisrlError, check_choice, located
from ..formats.docbin import annotation_of, frame_on, with_tree
from ..frames import UNNAMED, Frame, set_frames, stored_frames
from ..pipeline.frame_writer import FrameWriter
from ..records import FrameAnnotation, Record

GIVEN = ("targets", "frames")


def labelled(
    nlp: Language,
    records: Iterable[Record],
    given: str | None,
    diagnostics: Diagnostics,
    *,
    keeps_trees: bool = False,
) -> Iterator[Record]:
    """A record for each one read, with the pipeline's frames in the place of all but `given`."""
    if given is not None:
        check_choice("--given", given, GIVEN)
    writers = {name: pipe for name, pipe in nlp.pipeline if isinstance(pipe, FrameWriter)}
    if not writers:
        raise SemisrlError(
            f"the pipeline has no component that writes frames (it has: "
            f"{', '.join(nlp.pipe_names) or 'none'}); make one with `semisrl train`"
        )
    spans_key = list(writers.values())[-1].spans_key
    if given and any(writer.overwrite for writer in writers.values()):
        raise SemisrlError("--given needs a pipeline whose components have overwrite = false")
    parser = BasePipeline(nlp)
    for batch in batches(records):
        docs = [doc for _, doc in parser.parse(batch)]
        for record, doc in zip(batch, docs, strict=True):
            with located(record.origin):
                for writer in writers.values():
                    writer.check(doc)
            if given:
                asked = (frame_on(doc, _question(frame, given)) for frame in record.frames)
                set_frames(doc, asked, spans_key)
        for record, doc in zip(batch, run(nlp, parser.rest, docs), strict=True):
            found = stored_frames(doc, spans_key)
            frames = (
                _answers(record, doc, found, given, diagnostics)
                if given
                else map(annotation_of, found)
            )
            if keeps_trees and not record.details.keys() & {"tree", "conll"}:
                record = with_tree(record, doc)
            source = {} if "id" in record.keys else {"source": {"id": record.origin, "offset": 0}}
            yield replace(
                record,
                frames=list(frames),
                complete=record.complete and bool(given),
                details=source | record.details,
            )


def _question(frame: FrameAnnotation, given: str) -> FrameAnnotation:
    name = frame.frame if given == "frames" or frame.frame is None else UNNAMED
    return FrameAnnotation(name, frame.target, lemma=frame.lemma, origin=frame.origin)


def _answers(
    record: Record, doc: Doc, found: list[Frame], given: str, diagnostics: Diagnostics
) -> Iterator[FrameAnnotation]:
    """The frames at the given targets, which keep their order, offsets and keys."""

    def words(frame: Frame) -> tuple[tuple[int, int], ...]:
        return tuple((piece.start_char, piece.end_char) for piece in frame.targets)

    at: defaultdict[object, deque[Frame]] = defaultdict(deque)
    for frame in found:
        at[words(frame)].append(frame)
    for asked in record.frames:
        question = frame_on(doc, _question(asked, given))
        waiting = at[words(question)]
        frame = waiting.popleft() if waiting else question
        if frame.name == UNNAMED:
            detail = quote(record.words_at(asked.target))
            diagnostics.add(
                "Targets left unnamed, as no seed has their predicate", asked.origin, detail
            )
        elif frame.awaits_roles:
            diagnostics.add(
                "Frames left with unknown roles, as no seed fits", asked.origin, frame.name
            )
        answer = annotation_of(frame)
        details = answer.details | {"given": given}
        if asked.is_unchecked:
            details["unchecked"] = True
        yield replace(
            answer, target=asked.target, keys=asked.keys, details=details, origin=asked.origin
        )
