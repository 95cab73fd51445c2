"""Our scores for `spacy train` and `spacy evaluate`."""

from collections.abc import Iterable
from typing import Any

from spacy.training import Example

from ..data.frames import get_frames
from ..data.records import Record
from ..evaluation.scores import score
from ..formats.docbin import annotation_of, record_of


def score_examples(
    examples: Iterable[Example], *, spans_key: str, match: str | None = None, **_: Any
) -> dict[str, float]:
    """Score end to end: a role is right only in a frame that was found and named correctly."""
    pairs = (
        (
            record_of(example.reference, f"example {number}", spans_key),
            Record(example.text, list(map(annotation_of, get_frames(example.x, spans_key)))),
        )
        for number, example in enumerate(examples, 1)
    )
    scores = score(pairs, match)
    return {
        f"spans_{spans_key}_p": scores.roles.precision / 100,
        f"spans_{spans_key}_r": scores.roles.recall / 100,
        f"spans_{spans_key}_f": scores.roles.f1 / 100,
        "frames_f": scores.frames.f1 / 100,
        "targets_f": scores.targets.f1 / 100,
    }
