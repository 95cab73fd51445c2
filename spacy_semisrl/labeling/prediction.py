"""Running a pipeline over records."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..corpus.base_pipeline import BasePipeline, batches, joined
from ..corpus.normalized_docs import CHARACTERS_AT_ONCE
from ..corpus.parsing import FRAME_FACTORIES, run
from ..data.frames import UNNAMED, Frame, set_frames, stored_frames
from ..data.records import FrameAnnotation, Record, joined_by_target, shifted
from ..formats.capabilities import AnnotationFormat
from ..formats.docbin import annotation_of, frame_on, with_tree
from ..util.diagnostics import Diagnostics, quote
from ..util.errors import SemisrlError, check_choice, located
from .dates import reads_dates, set_date

GIVEN = ("words", "targets", "frames")
# The details of a record that say where its frames came from, which is untrue of the new ones
_OF_FRAMES = ("teacher", "review", "guess")
# A pronoun looks back two sentences, and may find another pronoun there.
_CONTEXT_SENTENCES = 6


@dataclass(frozen=True)
class LabelingOptions:
    """What one call of `label` asks for.

    Attributes:
        given: What is kept of the input's frames: the "words" of their targets, "targets" with
            their lexical units, "frames" with their names too, or None for nothing.
        threshold: The lowest probability of a role, or None for the pipeline's own.
        keeps_trees: Whether the records that are returned hold their parses.
        filters: Whether to parse only the sentences that may hold a frame.
    """

    given: str | None = None
    threshold: float | None = None
    keeps_trees: bool = False
    filters: bool = False

    def __post_init__(self) -> None:
        check_threshold(self.threshold)
        if self.given is not None:
            check_choice("--given", self.given, GIVEN)
        if self.given and self.filters:
            raise SemisrlError("--filter looks for new targets, so it does not go with --given")

    @classmethod
    def for_output(
        cls,
        written: AnnotationFormat | None,
        given: str | None,
        threshold: float | None,
        filters: bool,
    ) -> "LabelingOptions":
        """Return the options for records that are to be written in a format, or in none."""
        if filters and written and written.needs_trees:
            raise SemisrlError(
                "this output format has a tree for every sentence, and --filter parses only some; "
                "leave it out, or write another format"
            )
        return cls(given, threshold, bool(written and written.uses_trees), filters)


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
    return RecordLabeler(nlp, options).label(records, diagnostics)


class RecordLabeler:
    """A pipeline that has been checked against the options of one call of `label`.

    Attributes:
        base: The components that parse.
        writers: The components that write frames.
    """

    def __init__(self, nlp: Language, options: LabelingOptions) -> None:
        self.writers = frame_writers(nlp)
        if not self.writers:
            raise SemisrlError(
                f"the pipeline has no component that writes frames (it has: "
                f"{', '.join(nlp.pipe_names) or 'none'}); make one with `semisrl train`"
            )
        if options.given and any(writer.overwrite for writer in self.writers):
            raise SemisrlError("--given needs a pipeline whose components have overwrite = false")
        labelers = frame_writers(nlp, "role_labeler")
        if options.threshold is not None and not labelers:
            raise SemisrlError("--threshold needs a pipeline with a role_labeler")
        self.base = BasePipeline(nlp)
        self._options = options
        self._keywords = {labeler.name: {"threshold": options.threshold} for labeler in labelers}
        self._spans_key = self.writers[-1].spans_key
        self._reads_dates = reads_dates(nlp)

    def label(self, records: Iterable[Record], diagnostics: Diagnostics) -> Iterator[Record]:
        """Yield the labelled records in order, working on CHARACTERS_AT_ONCE or so at a time."""
        for is_long, group in groupby(map(self.base.with_spellings, records), self._is_long):
            if is_long:
                yield from map(self._label_in_parts, group)
            else:
                for batch in batches(group):
                    yield from self._label_batch(batch, diagnostics)

    def frames_in(self, docs: list[Doc], records: Iterable[Record]) -> list[list[Frame]]:
        """Run the components after the parser on the Docs of records, and return their frames."""
        for doc, record in zip(docs, records, strict=True):
            if self._reads_dates:
                set_date(doc, record)
            with located(record.origin):
                for writer in self.writers:
                    writer.check(doc)
        done = run(self.base.nlp, self.base.rest, docs, self._keywords)
        return [stored_frames(doc, self._spans_key) for doc in done]

    def _is_long(self, record: Record) -> bool:
        """Return whether a record is to be labelled in parts."""
        is_raw = not self._options.given and "tree" not in record.details
        return is_raw and len(record.text) > CHARACTERS_AT_ONCE

    def _label_batch(self, batch: list[Record], diagnostics: Diagnostics) -> Iterator[Record]:
        given = self._options.given
        # Annotations keep lines together, and what is to be predicted must not help the parser.
        docs = [doc for _, doc in self.base.parse(replace(record, frames=[]) for record in batch)]
        for record, doc in zip(batch, docs, strict=True):
            if given:
                original = (frame_on(doc, _given_part(frame, given)) for frame in record.frames)
                set_frames(doc, original, self._spans_key)
        frames_of = self.frames_in(docs, batch)
        for record, doc, found in zip(batch, docs, frames_of, strict=True):
            frames = (
                _at_given_targets(record, doc, found, given, diagnostics)
                if given
                else map(predicted_annotation, found)
            )
            if self._keeps_tree(record):
                record = with_tree(record, doc)
            yield with_frames(record, frames, is_complete=record.complete and bool(given))

    def _label_in_parts(self, record: Record) -> Record:
        frames: list[FrameAnnotation] = []
        docs, offset = [], 0
        # The end of the part before, which has what the first pronouns of this one stand for
        context: list[Doc] = []
        for doc in self.base.parse_in_parts(replace(record, frames=[])):
            before = sum(len(part.text) for part in context)
            extended, context = joined([*context, doc]), _last_sentences(doc)
            (found,) = self.frames_in([extended], [record])
            own = (frame for frame in found if frame.targets[0].start_char >= before)
            frames += (shifted(predicted_annotation(frame), offset - before) for frame in own)
            offset += len(doc.text)
            if self._keeps_tree(record):
                docs.append(doc)
        return self.relinked(
            with_frames(with_tree(record, joined(docs)) if docs else record, frames)
        )

    def relinked(self, record: Record) -> Record:
        """Return a record whose frames were found in several Docs, with its events linked anew."""
        if all(frame.event is None for frame in record.frames):
            return record
        frames = [
            replace(frame, details=frame.details | {"event": None}) for frame in record.frames
        ]
        return self.writers[-1].linker.with_events(replace(record, frames=frames))

    def _keeps_tree(self, record: Record) -> bool:
        return self._options.keeps_trees and not record.details.keys() & {"tree", "conll"}


def _last_sentences(doc: Doc) -> list[Doc]:
    """Return a Doc of the last few sentences of another, or nothing if that is empty."""
    sentences = deque(doc.sents, maxlen=_CONTEXT_SENTENCES) if len(doc) else ()
    return [doc[sentences[0].start :].as_doc()] if sentences else []


def predicted_annotation(frame: Frame) -> FrameAnnotation:
    """Convert a predicted Frame to an annotation, with the descriptions that its roles have."""
    annotation = annotation_of(frame)
    if descriptions := {role.name: role.description for role in frame.roles if role.description}:
        annotation.details["descriptions"] = descriptions
    return annotation


def with_frames(
    record: Record, frames: Iterable[FrameAnnotation], *, is_complete: bool = False
) -> Record:
    """Return a record with predicted frames and, if it has no id, with its source."""
    source = {} if "id" in record.keys else {"source": {"id": record.origin, "offset": 0}}
    details = {name: value for name, value in record.details.items() if name not in _OF_FRAMES}
    return replace(record, frames=list(frames), complete=is_complete, details=source | details)


def _given_part(frame: FrameAnnotation, given: str) -> FrameAnnotation:
    """Return a frame without its roles and, unless they are given, its name and its lemma."""
    name = frame.frame if given == "frames" or frame.frame is None else UNNAMED
    lemma = None if given == "words" else frame.lemma
    return FrameAnnotation(name, frame.target, lemma=lemma, origin=frame.origin)


def _at_given_targets(
    record: Record, doc: Doc, found: list[Frame], given: str, diagnostics: Diagnostics
) -> Iterator[FrameAnnotation]:
    """Yield the frames at the given targets, which keep their order, offsets and keys."""

    def words(frame: Frame) -> tuple[tuple[int, int], ...]:
        return tuple((piece.start_char, piece.end_char) for piece in frame.targets)

    at: defaultdict[object, deque[Frame]] = defaultdict(deque)
    for frame in found:
        at[words(frame)].append(frame)
    given_frames = [frame_on(doc, _given_part(original, given)) for original in record.frames]
    left = Counter(map(words, given_frames))
    for original, given_frame in zip(record.frames, given_frames, strict=True):
        waiting = at[place := words(given_frame)] or deque([given_frame])
        left[place] -= 1
        frame = waiting.popleft() if len(waiting) > 1 else waiting[0]
        # The last frame that is given on a target has the fillers of all further events there.
        further = [] if left[place] else [f for f in waiting if f is not frame]
        if frame.name == UNNAMED:
            detail = quote(record.words_at(original.target))
            diagnostics.add(
                "Targets left unnamed, as no seed has their predicate", original.origin, detail
            )
        elif frame.awaits_roles:
            diagnostics.add(
                "Frames left with unknown roles, as no seed fits", original.origin, frame.name
            )
        predicted = joined_by_target(map(predicted_annotation, [frame, *further]))[0]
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
