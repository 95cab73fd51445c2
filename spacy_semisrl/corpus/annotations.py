"""From annotations, or from spaCy's Examples, to seeds on parsed Docs."""

from collections.abc import Iterable, Iterator, Sequence

from spacy.tokens import Doc
from spacy.training import Example

from ..diagnostics import Diagnostics, quote
from ..errors import SemisrlError, located
from ..evaluation.matching import trimmed
from ..formats.docbin import annotate, frame_on, record_of, with_tree
from ..frames import SPANS_KEY, Frame, set_frames, stored_frames
from ..progress import track
from ..records import FrameAnnotation, Record, check_record, seed_name
from ..syntax.examples import TrainingExample, TrainingSet, is_running_text
from ..syntax.scheme import DependencyScheme, choose_scheme
from ..syntax.tree import DependencyTree, labels_in
from .base_pipeline import BasePipeline
from .merging import merged

ParsedRecords = list[tuple[Record, Doc]]

# In doc.user_data: the file and line of a record, then of each of its frames.
_ORIGINS = "semisrl.origins"
# In doc.user_data, of a Doc whose frames are the background's.
_BACKGROUND = "semisrl.background"
# In doc.user_data: how many annotations are no projections, and whether the record is complete.
_COUNTS = "semisrl.counts"


def parse_annotations(
    parser: BasePipeline, records: Iterable[Record], diagnostics: Diagnostics
) -> ParsedRecords:
    annotated = []
    for record in merged(records, diagnostics):
        if record.frames or record.complete:
            annotated.append(record)
        else:
            diagnostics.add("Records skipped, as they have no frame to learn from", record.origin)
    parsed = list(parser.parse(track(annotated, "Parsing the annotations")))
    for record, doc in parsed:
        record.details = {}  # The Doc has the tree now.
        for annotation in record.frames:
            for marked, widened in _widened(record.text, annotation, frame_on(doc, annotation)):
                detail = f"{quote(marked)} to {quote(widened)}"
                diagnostics.add("Spans widened to whole tokens", annotation.origin, detail)
    return parsed


def reference_of(record: Record, doc: Doc) -> Doc:
    """The Doc with its record on it, for an Example."""
    doc.user_data[_ORIGINS] = [record.origin, *(frame.origin for frame in record.frames)]
    doc.user_data[_COUNTS] = sum(not frame.is_projected for frame in record.frames), record.complete
    return annotate(doc, record)


def background_references(background: Iterable[TrainingExample]) -> list[Doc]:
    frames_on: dict[Doc, list[Frame]] = {}
    for seed in background:
        frames_on.setdefault(seed.tree.doc, []).append(seed.frame)
    for doc, frames in frames_on.items():
        set_frames(doc, frames)
        doc.user_data[_BACKGROUND] = True
    return list(frames_on)


def seeds_in(
    examples: Iterable[Example],
    parser: BasePipeline,
    spans_key: str,
    scheme_name: str,
    diagnostics: Diagnostics,
) -> TrainingSet:
    own: list[Doc] = []
    background: list[Doc] = []
    for example in examples:
        doc = example.reference
        (background if _BACKGROUND in doc.user_data else own).append(doc)
    seeds = training_set_of(
        _parse_references(parser, own, spans_key, diagnostics), parser, scheme_name
    )
    seeds.background = _background_on(background, seeds.scheme)
    return seeds


def seeds_of_references(
    docs: Sequence[Doc], scheme: DependencyScheme, spans_key: str
) -> TrainingSet:
    """The seeds of a batch, whose references have their trees."""
    own = [
        (record_of(doc, "example", spans_key), doc)
        for doc in docs
        if _BACKGROUND not in doc.user_data
    ]
    seeds = training_set_under(scheme, own)
    seeds.background = _background_on([doc for doc in docs if _BACKGROUND in doc.user_data], scheme)
    return seeds


def is_sampled(examples: Sequence[Example]) -> list[bool]:
    """Which are not the user's own, or are not complete where enough others are."""
    kinds = [example.reference.user_data.get(_COUNTS, (1, False)) for example in examples]
    return sampled_among(
        [
            (0, False) if _BACKGROUND in e.reference.user_data else k
            for e, k in zip(examples, kinds, strict=True)
        ]
    )


def sampled_among(counts: Sequence[tuple[int, bool]]) -> list[bool]:
    """For each sentence, `counts` has its own annotations and whether it is complete."""
    in_complete = sum(count for count, is_complete in counts if is_complete)
    has_running_text = is_running_text(in_complete, sum(count for count, _ in counts))
    return [not is_complete and (has_running_text or not count) for count, is_complete in counts]


def _background_on(docs: list[Doc], scheme: DependencyScheme) -> list[TrainingExample]:
    trees = (DependencyTree(doc, scheme) for doc in docs)
    return [
        TrainingExample(t, frame, "", "", True)
        for t in trees
        for frame in stored_frames(t.doc, SPANS_KEY)
    ]


def _parse_references(
    parser: BasePipeline, docs: list[Doc], spans_key: str, diagnostics: Diagnostics
) -> ParsedRecords:
    """The references of any reader. Those of `reference_of` are merged and parsed already."""
    ready: ParsedRecords = []
    others: list[Record] = []
    for number, doc in enumerate(docs, 1):
        origin, *origins = doc.user_data.get(_ORIGINS, [f"example {number}"])
        record = record_of(doc, origin, spans_key)
        for frame, frame_origin in zip(record.frames, origins, strict=False):
            frame.origin = frame_origin
        if _ORIGINS in doc.user_data:
            ready.append((check_record(record), doc))
        else:
            others.append(check_record(with_tree(record, doc)))
    return ready + parse_annotations(parser, others, diagnostics)


def training_set_of(parsed: ParsedRecords, parser: BasePipeline, scheme_name: str) -> TrainingSet:
    if not any(frame.is_named for record, _ in parsed for frame in record.frames):
        source = f"{parsed[0][0].origin}: " if parsed else ""
        raise SemisrlError(
            f"{source}the seeds have no frame to learn from; "
            "mark one like this: [Lee](Agent) [hit](@Cause_harm) [John](Victim). "
            "To accept a suggestion, delete the ? before it"
        )
    return training_set_under(scheme_of(parsed, parser, scheme_name), parsed)


def training_set_under(scheme: DependencyScheme, parsed: ParsedRecords) -> TrainingSet:
    seeds = TrainingSet(scheme, [], [])
    for record, doc in parsed:
        tree = DependencyTree(doc, seeds.scheme)
        if record.complete:
            seeds.complete.append(tree)
        for annotation in record.frames:
            frame = frame_on(doc, annotation)
            seeds.examples.append(
                TrainingExample(tree, frame, annotation.origin, seed_name(record, annotation))
            )
    return seeds


def scheme_of(parsed: ParsedRecords, parser: BasePipeline, name: str) -> DependencyScheme:
    labels, language = set(parser.labels), parser.nlp.lang or ""
    scheme = choose_scheme(name, labels, language)
    for record, doc in parsed:
        if new := labels_in(doc) - labels:
            labels |= new
            with located(record.origin):
                scheme = choose_scheme(name, labels, language)
    return scheme


def _widened(text: str, annotation: FrameAnnotation, frame: Frame) -> Iterator[tuple[str, str]]:
    marked = [*annotation.target, *(s for role in annotation.roles or () for s in role.spans)]
    spans = [*frame.targets, *(span for role in frame.roles for span in role.spans)]
    for (start, end), span in zip(marked, spans, strict=True):
        if trimmed(text, (start, end)) != trimmed(text, (span.start_char, span.end_char)):
            yield text[start:end], span.text
