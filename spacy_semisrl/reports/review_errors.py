"""Marking the errors of predictions against gold annotations, for the page of `view`."""

from collections.abc import Iterator

from ..data.records import FrameAnnotation, Record, target_characters
from ..evaluation.matching import count_right_fillers, judged_pairs
from .review_records import Json, drawn_parts, lasting_keys, verbatim


def mark_errors(frames: list[Json], gold: Record, predicted: Record, match: str) -> Iterator[Json]:
    """Mark the errors in `frames` as `evaluate` counts them, and yield the missed gold frames.

    Each prediction that the gold says something about gets `isJudged`.
    """
    shown_of = dict(zip(map(id, predicted.frames), frames, strict=True))
    for expected, found in judged_pairs(gold, predicted):
        if found and expected:
            shown = shown_of[id(found)]
            shown |= _error_fields(shown, gold.text, expected, found, match) | {
                "isJudged": True,
                "goldLemma": expected.lemma,
                "goldLacksRoles": bool(expected.frame) and expected.roles is None,
            }
        elif found:
            shown_of[id(found)] |= {"error": "no target", "isJudged": True}
        elif expected and expected.frame:
            yield drawn_parts(expected) | {
                "status": "missed",
                "error": "missed",
                "rest": verbatim(lasting_keys(expected)),
                "lemma": expected.lemma,
                "hasNoRoles": expected.roles == [],
            }


def _error_fields(
    shown: Json, text: str, gold: FrameAnnotation, predicted: FrameAnnotation, match: str
) -> Json:
    """Return the error and the gold frame to show with a prediction, and flag its wrong roles."""
    shown_gold = drawn_parts(gold)
    if gold.frame != predicted.frame and gold.frame != "?":
        return {"error": "wrong frame" if gold.frame else "no frame", "gold": shown_gold}
    sides = (
        ((shown, predicted, gold), (shown_gold, gold, predicted)) if gold.roles is not None else ()
    )
    for side, frame, other in sides:
        for shown_role, role in zip(side["roles"], frame.roles or (), strict=True):
            if role.spans and not count_right_fillers(text, other.roles or (), [role], match):
                shown_role["wrong"] = True
    if any("wrong" in role for role in (*shown["roles"], *shown_gold["roles"])):
        return {"error": "wrong roles", "gold": shown_gold}
    if match == "exact" and target_characters(text, gold) != target_characters(text, predicted):
        return {"error": "wrong target", "gold": shown_gold}
    return {}
