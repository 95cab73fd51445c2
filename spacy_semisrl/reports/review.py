"""The page of `semisrl view`: the data for its script, which draws one page of rows at a time."""

import html
import json
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from math import isfinite
from typing import Any

from ..errors import SemisrlError
from ..evaluation.matching import count_right_fillers, paired
from ..evaluation.scores import score
from ..formats import jsonl
from ..formats.tokens import joined_over, sentences_of
from ..frames import NO_FRAME
from ..records import FrameAnnotation, Record, seed_name, target_characters
from .pages import rendered

# The format version of what the page keeps in the browser's local storage
VERSION = 1
MAX_CHARACTERS = 30_000_000

# A record of more characters is shown sentence by sentence.
_LONGEST_PASSAGE = 300

_Json = dict[str, Any]


@dataclass(frozen=True)
class Page:
    """A review page, which Jupyter displays as a cell's output.

    Attributes:
        html: The whole HTML document.
    """

    html: str

    def _repr_html_(self) -> str:
        # An iframe keeps the page's keyboard shortcuts and style apart from the notebook's.
        style = "width: 100%; height: 36rem; border: 1px solid #ccc"
        return f'<iframe title="Roles" style="{style}" srcdoc="{html.escape(self.html)}"></iframe>'

    def __repr__(self) -> str:
        return f"<Page of {len(self.html):,} characters>"


def review_page(
    records: Sequence[Record],
    with_gold: Sequence[tuple[Record, Record]] | None,
    seeds: Sequence[Record],
) -> Page:
    """Build the page for some records.

    `with_gold` has the gold and the predicted version of each, to mark errors. Projected frames are
    shown beside their seeds, which are looked up in `records` and `seeds`.
    """
    if sum(len(record.text) for record in records) > MAX_CHARACTERS:
        raise SemisrlError(f"a page holds at most {MAX_CHARACTERS:,} characters of text")
    scores = None if with_gold is None else score(with_gold)
    known = {
        seed_name(record, frame): (record.text, frame)
        for record in (*records, *seeds)
        for frame in record.frames
        if frame.is_named and not frame.is_projected
    }
    data = []
    for number, record in enumerate(records):
        frames = [_frame_data(frame, record.text, known) for frame in record.frames]
        if with_gold and scores:
            frames += _mark_errors(frames, *with_gold[number], scores.match)
        data.append(_record_data(record, frames))
    # With "<" escaped, no text can close the script element.
    content = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    key = f"semisrl.v{VERSION}.{sha256(content.encode()).hexdigest()[:16]}"
    summary = scores and scores.to_json()
    return Page(rendered("review.html", data=content, key=key, scores=summary))


def _record_data(record: Record, frames: list[_Json]) -> _Json:
    """Return a record as the script reads it, and set the number of each frame's passage."""
    passages = [(0, len(record.text))] if record.text.strip() else []
    if len(record.text) > _LONGEST_PASSAGE:
        shown = [*frames, *(frame["gold"] for frame in frames if frame.get("gold"))]
        passages = joined_over(sentences_of(record), map(_extent, shown))
    for frame in frames:
        start = min(frame["target"])[0]
        frame["passage"] = bisect_right(passages, start, key=lambda passage: passage[0]) - 1
    rest = jsonl.to_json(replace(record, frames=[], complete=False))
    del rest["text"], rest["frames"]
    return {
        "text": record.text,
        "complete": record.complete,
        "rest": _verbatim(rest),
        "passages": passages,
        "frames": frames,
    }


def _extent(frame: _Json) -> tuple[int, int]:
    """Return the offsets of the stretch that covers a frame's target and all its roles."""
    pieces = [*frame["target"], *(span for role in frame["roles"] for span in role["spans"])]
    return min(pieces)[0], max(end for _, end in pieces)


def _verbatim(data: object) -> str:
    """Serialize users' own values to a string, so that JavaScript cannot round long numbers."""
    return json.dumps(data, ensure_ascii=False, separators=(",", ":"), default=str)


def _frame_data(
    frame: FrameAnnotation, text: str, seeds: dict[str, tuple[str, FrameAnnotation]]
) -> _Json:
    """Return a frame as the script reads it, with its review status and any seed."""
    is_predicted = (
        frame.is_unchecked or frame.is_projected or frame.details.keys() & {"score", "given"}
    )
    # A prediction that nobody reviews is downloaded as unchecked, so that it is not trained on.
    untouched = frame
    if is_predicted and not frame.is_projected:
        untouched = replace(frame, details=frame.details | {"unchecked": True})
    # The page rebuilds a reviewed frame without its details, and a seed's status must outlast that.
    status = {"status": frame.status} if frame.status and not is_predicted else {}
    return _drawn_parts(frame) | {
        "lemma": frame.lemma,
        "score": _number(frame.details.get("score")),
        "status": "open" if is_predicted or frame.frame == "?" else "given",
        "rest": _verbatim(status | frame.keys),
        "untouched": _verbatim(jsonl.frame_to_json(untouched)),
        "seed": _seed_data(frame, text, seeds) if frame.is_projected else None,
    }


def _drawn_parts(frame: FrameAnnotation) -> _Json:
    """Return the parts of a frame that are drawn: its name, target and roles."""
    roles = [
        {"role": role.role, "spans": role.spans, "head": role.head, "score": _number(role.score)}
        | ({"rest": _verbatim(role.keys)} if role.keys else {})
        for role in frame.roles or ()
    ]
    return {"frame": frame.frame or NO_FRAME, "target": frame.target, "roles": roles}


def _number(value: object) -> float | None:
    """Return a value if it is a finite number, and otherwise None."""
    return value if isinstance(value, int | float) and isfinite(value) else None


def _seed_data(
    frame: FrameAnnotation, text: str, seeds: dict[str, tuple[str, FrameAnnotation]]
) -> _Json:
    """Return the seed of a projected frame, with the pairs of aligned arguments.

    They come from the alignment that `expand` recorded. Without one, the seed is looked up by name,
    and fillers of the same role are paired.
    """
    name = str(frame.details["seed"])
    try:
        alignment = frame.details["alignment"]
        seed_text, pairs = str(alignment["text"]), list(map(_pair, alignment["pairs"]))
        shown: _Json = {"frame": frame.frame, "target": list(map(_offsets, alignment["target"]))}
        shown["roles"] = [
            {"role": pair["role"], "spans": [pair["seed"]]} for pair in pairs if pair["role"]
        ]
        return {"name": name, "text": seed_text, "pairs": pairs, **shown}
    except (LookupError, TypeError, ValueError):
        pass  # The alignment is missing, or was edited into something invalid.
    if name not in seeds:
        return {"name": name}
    seed_text, seed = seeds[name]
    spans = {role.role: role.spans[0] for role in seed.roles or () if role.spans}
    pairs = [
        _pair(
            {"role": role.role, "seed": spans[role.role], "own": role.spans[0], "score": role.score}
        )
        for role in frame.roles or ()
        if role.spans and role.role in spans
    ]
    start, end = _extent(shown := _drawn_parts(seed))
    whole = (0, len(seed_text)) if len(seed_text) <= _LONGEST_PASSAGE else (start, end)
    return {"name": name, "text": seed_text, "pairs": pairs, "passage": whole, **shown}


def _pair(pair: _Json) -> _Json:
    """Return a pair of aligned arguments with its values in the types that the script expects."""
    return {
        "role": str(pair["role"] or ""),
        "seed": _offsets(pair["seed"]),
        "own": pair["own"] and _offsets(pair["own"]),
        "relations": [str(relation or "") for relation in pair.get("relations", ("", ""))],
        "score": _number(pair["score"]),
    }


def _offsets(pair: Any) -> tuple[int, int]:
    start, end = map(int, pair)
    return start, end


def _mark_errors(
    frames: list[_Json], gold: Record, predicted: Record, match: str
) -> Iterator[_Json]:
    """Mark the errors in `frames` as `evaluate` counts them, and yield the missed gold frames."""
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
            yield _drawn_parts(gold_frame) | {"status": "missed", "error": "missed", "rest": "{}"}
        elif predicted_frame and gold_frame is None:
            if gold.complete or not marked.isdisjoint(target_characters(text, predicted_frame)):
                shown[id(predicted_frame)]["error"] = "no target"
        elif predicted_frame and gold_frame and not gold_frame.is_unchecked:
            shown[id(predicted_frame)] |= _error_fields(
                shown[id(predicted_frame)], text, gold_frame, predicted_frame, match
            )


def _error_fields(
    shown: _Json, text: str, gold: FrameAnnotation, predicted: FrameAnnotation, match: str
) -> _Json:
    """Return the error and the gold frame to show with a prediction, and flag its wrong roles."""
    shown_gold = _drawn_parts(gold)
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
