"""The labels of a teacher that a person should see first: those that a student disagrees with."""

from collections.abc import Callable, Iterable, Iterator

from ..corpus.annotations import ParsedRecords, parse_annotations, scheme_of, training_set_under
from ..corpus.base_pipeline import BasePipeline
from ..corpus.clean_view import CleanView
from ..data.records import FrameAnnotation, Record
from ..evaluation.events import score_events
from ..events.lists.splitting import with_lists_split
from ..formats.docbin import annotation_of
from ..suggestion.guesses import seeds_labeler
from ..syntax.tree import DependencyTree
from ..util.diagnostics import Diagnostics
from ..util.progress import track

_FOLDS = 3


def disputes(
    base: BasePipeline,
    scheme: str,
    records: Iterable[Record],
    is_stopped: Callable[[], bool] = lambda: False,
) -> dict[str, list[FrameAnnotation]]:
    """Return a student's frames in each text where they differ from the teacher's, most first.

    A student agrees with what it was trained on, so each record is labelled by one that learned
    from the others, a person's included.
    """
    records = list(records)
    taught = {record.text: record for record in records if record.teacher}
    parsed = parse_annotations(base, records, Diagnostics()) if taught else []
    found: dict[str, list[FrameAnnotation]] = {}
    for fold in track(range(_FOLDS if taught else 0), "Comparing a student with the teacher"):
        if is_stopped():
            break
        found.update(_labelled_without(set(list(taught)[fold::_FOLDS]), base, parsed, scheme))
    counts = {t: differences(taught[t], Record(t, found[t])) for t in taught if t in found}
    ranked = sorted(counts, key=counts.__getitem__, reverse=True)
    return {text: found[text] for text in ranked if counts[text]}


def differences(one: Record, other: Record) -> int:
    """Return how many events and roles only one of two versions of a record has."""
    return round(sum(t.predicted + t.gold - 2 * t.right for t in score_events([(one, other)])))


def _labelled_without(
    texts: set[str], base: BasePipeline, parsed: ParsedRecords, scheme_name: str
) -> Iterator[tuple[str, list[FrameAnnotation]]]:
    """Yield some texts with the frames of a student of all others, if those have any frame."""
    rest = [(record, doc) for record, doc in parsed if record.text not in texts]
    if not texts or not any(frame.is_named for record, _ in rest for frame in record.frames):
        return
    scheme = scheme_of(parsed, base, scheme_name)
    student = seeds_labeler(base.nlp.vocab, training_set_under(scheme, rest), None)
    views = {record.text: CleanView(doc) for record, doc in parsed if record.text in texts}
    trees = {text: DependencyTree(view.doc, scheme) for text, view in views.items()}
    labelled = student.annotate(dict.fromkeys(trees.values(), ()), None)
    for text, view in views.items():
        events = with_lists_split(trees[text], labelled[trees[text]])
        frames = (annotation_of(view.outward(frame)) for frame in events)
        yield text, [frame for frame in frames if frame.is_named]
