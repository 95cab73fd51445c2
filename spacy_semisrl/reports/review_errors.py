"""Marking the errors of predictions against gold annotations, for the page of `view`."""

from collections.abc import Iterator

from ..data.records import FrameAnnotation, Record, target_characters
from ..evaluation.matching import count_right_fillers, paired
from .review_records import Json, drawn_parts


def mark_errors(frames: list[Json], gold: Record, predicted: Record, match: str) -> Iterator[Json]:
    """Mark the errors in `frames` as `evaluate` counts them, and yield the missed gold frames.

    Each prediction that the gold says something about gets `isJudged`.
    """
    text, shown = gold.text, dict(zip(map(id, predicted.frames), frames, strict=True))
    marked = {at for frame in gold.frames for at in target_characters(text, frame)}
    for gold_frame, predicted_frame in paired(
        text, gold.frames, [f for f in predicted.frames if f.frame]
    ):
        if (
            predicted_frame is None
            and gold_frame
            and gold_frame.frame
            and not gold_frame.is_unchecked
        ):
            yield drawn_parts(gold_frame) | {
                "status": "missed",
                "error": "missed",
                "rest": "{}",
                "lemma": gold_frame.lemma,
                "hasNoRoles": gold_frame.roles == [],
            }
        elif predicted_frame and gold_frame is None:
            if gold.complete or not marked.isdisjoint(target_characters(text, predicted_frame)):
                shown[id(predicted_frame)] |= {"error": "no target", "isJudged": True}
        elif predicted_frame and gold_frame and not gold_frame.is_unchecked:
            shown[id(predicted_frame)] |= _error_fields(
                shown[id(predicted_frame)], text, gold_frame, predicted_frame, match
            )
            shown[id(predicted_frame)] |= {
                "isJudged": True,
                "goldLemma": gold_frame.lemma,
                "goldLacksRoles": bool(gold_frame.frame) and gold_frame.roles is None,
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
