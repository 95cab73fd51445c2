"""Parsing annotated records, and turning them into a training set."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from spacy.tokens import Doc

from ..data.frames import Frame
from ..data.records import FrameAnnotation, Record, seed_name, sentence_key
from ..evaluation.matching import trimmed
from ..formats.docbin import frame_on
from ..formats.options import ReadOptions
from ..formats.registry import Source, stream
from ..formats.trees import with_shared_strings
from ..syntax.examples import (
    BY_PERSON,
    TrainingExample,
    TrainingSet,
    note_provenance,
    provenance_of,
    teacher_of,
)
from ..syntax.scheme import DependencyScheme, choose_scheme
from ..syntax.tree import DependencyTree, labels_in
from ..util.diagnostics import Diagnostics, quote
from ..util.errors import SemisrlError, located
from ..util.progress import track
from .base_pipeline import BasePipeline
from .clean_view import CleanView
from .merging import merged
from .misspellings import report_misspellings

ParsedRecords = list[tuple[Record, Doc]]


def stream_annotations(
    base: BasePipeline, source: Source, options: ReadOptions | None
) -> Iterator[Record]:
    """Like `stream`, but the parse decides where words lie that occur more than once."""

    def parse(record: Record) -> Doc:
        return next(base.parse([replace(record, frames=[])]))[1]

    options = replace(options or ReadOptions(), expects_frames=True)
    return stream(source, replace(options, parse=parse if base.labels else None))


def parse_annotations(
    base: BasePipeline, records: Iterable[Record], diagnostics: Diagnostics
) -> ParsedRecords:
    """Merge the records, skip those that teach nothing, and parse the others."""
    annotated = []
    for record in merged(map(with_shared_strings, records), diagnostics):
        if record.frames or record.complete:
            annotated.append(record)
        else:
            diagnostics.add_loss(
                "Records skipped, as they have no frame to learn from", record.origin
            )
    report_misspellings(annotated, base.nlp, diagnostics)
    base.language.together(annotated)
    parsed = []
    for record, doc in base.parse(track(annotated, "Parsing the annotations")):
        parsed.append((record, doc))
        note_provenance(doc, record.details)
        record.details = {}  # The Doc has the tree and the provenance now.
        for annotation in record.frames:
            for marked, widened in _widened(record.text, annotation, frame_on(doc, annotation)):
                detail = f"{quote(marked)} to {quote(widened)}"
                diagnostics.add("Spans widened to whole tokens", annotation.origin, detail)
    return parsed


def training_set_of(parsed: ParsedRecords, base: BasePipeline, scheme_name: str) -> TrainingSet:
    """Return the training set of parsed records, of which some must have a named frame."""
    if not any(frame.is_named for record, _ in parsed for frame in record.frames):
        source = f"{parsed[0][0].origin}: " if parsed else ""
        raise SemisrlError(
            f"{source}the seeds have no frame to learn from; "
            "mark one like this: [Lee](Agent) [hit](@Cause_harm) [John](Victim). "
            "To accept a suggestion, delete the ? before it"
        )
    return training_set_under(scheme_of(parsed, base, scheme_name), parsed)


def training_set_under(scheme: DependencyScheme, parsed: ParsedRecords) -> TrainingSet:
    """Return the annotations of parsed records as a training set with a known scheme."""
    training_set = TrainingSet(scheme, [], [])
    for record, doc in parsed:
        numbers = _event_numbers(record)
        frames = [
            replace(frame_on(doc, frame), status=frame.status, event=numbers.get(frame.event))
            for frame in record.frames
        ]
        view = CleanView(doc, frames)
        provenance = provenance_of(doc) or record.details
        note_provenance(view.doc, provenance)
        tree = DependencyTree(view.doc, training_set.scheme, doc)
        if record.complete:
            training_set.complete.append(tree)
        on_target: dict[object, TrainingExample] = {}
        for number, (annotation, frame) in enumerate(zip(record.frames, frames, strict=True)):
            if first := on_target.get(key := (annotation.frame, *annotation.target)):
                first.add_event(view.inward(frame))
                continue
            teacher = teacher_of(tree) if number >= provenance.get(BY_PERSON, 0) else None
            origin, name = annotation.origin, seed_name(record, annotation)
            example = TrainingExample(tree, view.inward(frame), origin, name, teacher=teacher)
            training_set.examples.append(on_target.setdefault(key, example))
    return _without_outranked(training_set)


def _event_numbers(record: Record) -> dict[int | str | None, int]:
    """Return a number for each event that a record's frames name."""
    names = dict.fromkeys(frame.event for frame in record.frames if frame.event is not None)
    return {name: number for number, name in enumerate(names, 1)}


def _without_outranked(training_set: TrainingSet) -> TrainingSet:
    """Drop each taught record with a sentence that a person has annotated in another text.

    That is a longer record, or one that is spaced or capitalized otherwise. `merged` has joined
    the records of equal texts.
    """
    taught = [tree for tree in training_set.trees() if teacher_of(tree)]
    if not taught:
        return training_set
    sentences = [
        example.tree.doc[example.target[0]].sent
        for example in training_set.seeds()
        if not teacher_of(example.tree)
    ]
    for tree in training_set.complete:
        if not teacher_of(tree):
            sentences += tree.doc.sents
    keys = {sentence_key(text) for span in sentences for text in (span.text, span.doc.text)}
    outranked = {
        tree
        for tree in taught
        if any(sentence_key(part.text) in keys for part in (tree.doc[:], *tree.doc.sents))
    }
    return replace(
        training_set,
        examples=[e for e in training_set.examples if not (e.teacher and e.tree in outranked)],
        complete=[tree for tree in training_set.complete if tree not in outranked],
    )


def scheme_of(parsed: ParsedRecords, base: BasePipeline, name: str) -> DependencyScheme:
    """Return the named scheme or, for "auto", the one that fits the parser and the trees."""
    labels, language = set(base.labels), base.nlp.lang or ""
    scheme = choose_scheme(name, labels, language)
    for record, doc in parsed:
        if new := labels_in(doc) - labels:
            labels |= new
            with located(record.origin):
                scheme = choose_scheme(name, labels, language)
    return scheme


def _widened(text: str, annotation: FrameAnnotation, frame: Frame) -> Iterator[tuple[str, str]]:
    """Yield the annotated and the final text of each span that was widened to whole tokens."""
    marked = [*annotation.target, *(s for role in annotation.roles or () for s in role.spans)]
    spans = [*frame.targets, *(span for role in frame.roles for span in role.spans)]
    for (start, end), span in zip(marked, spans, strict=True):
        if trimmed(text, (start, end)) != trimmed(text, (span.start_char, span.end_char)):
            yield text[start:end], span.text
