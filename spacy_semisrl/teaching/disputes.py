"""The labels of a teacher that a person should see first: those that a student disagrees with."""

from collections.abc import Callable, Iterable, Iterator

from ..corpus.annotations import ParsedRecords, parse_annotations, scheme_of, training_set_under
from ..corpus.base_pipeline import BasePipeline
from ..corpus.clean_view import CleanView
from ..data.records import FrameAnnotation, Record
from ..evaluation.matching import count_right_fillers, fillers_of, paired
from ..formats.docbin import annotation_of
from ..suggestion.guesses import seeds_labeler
from ..syntax.tree import DependencyTree
from ..util.diagnostics import Diagnostics
from ..util.progress import track

_FOLDS = 3
# The student misses much that is right, so its silence says less than what it finds.
_WEIGHT_OF_SILENCE = 0.2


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
    strengths = {text: _strength(taught[text], found[text]) for text in taught if text in found}
    ranked = sorted(strengths, key=strengths.__getitem__, reverse=True)
    return {text: found[text] for text in ranked if strengths[text]}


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
        frames = (annotation_of(view.outward(frame)) for frame in labelled[trees[text]])
        yield text, [frame for frame in frames if frame.is_named]


def _strength(taught: Record, found: list[FrameAnnotation]) -> float:
    """Return the sum of the student's scores for what the teacher lacks, and of its silences."""
    strength = 0.0
    named = [frame for frame in taught.frames if frame.is_named]
    for given, own in paired(taught.text, named, found):
        is_same = bool(given and own and given.frame == own.frame)
        given_roles, own_roles = fillers_of(given), fillers_of(own)
        if own:
            strength += 0 if is_same else own.details.get("score", 1)
            for role in own_roles:
                if not (is_same and count_right_fillers(taught.text, given_roles, [role], "exact")):
                    strength += role.score or 0
        if given:
            shared = count_right_fillers(taught.text, given_roles, own_roles, "exact") + 1
            strength += _WEIGHT_OF_SILENCE * (len(given_roles) + 1 - (shared if is_same else 0))
    return strength
