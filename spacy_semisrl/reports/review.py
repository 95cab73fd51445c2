"""The page of `semisrl view`. Its script draws only the rows that are in sight."""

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
from ..records import FrameAnnotation, Record, seed_name, target_words
from .pages import rendered

# Of what the page keeps in the browser
VERSION = 1
MAX_CHARACTERS = 30_000_000

# A shorter record is shown whole.
_LONGEST_PASSAGE = 300

_Json = dict[str, Any]


@dataclass(frozen=True)
class Page:
    """`html` is the whole document."""

    html: str

    def _repr_html_(self) -> str:
        # A frame keeps the page's keys and style apart from the notebook's.
        style = "width: 100%; height: 36rem; border: 1px solid #ccc"
        return f'<iframe title="Roles" style="{style}" srcdoc="{html.escape(self.html)}"></iframe>'

    def __repr__(self) -> str:
        return f"<Page of {len(self.html):,} characters>"


def review_page(
    records: Sequence[Record],
    with_gold: Sequence[tuple[Record, Record]] | None,
    seeds: Sequence[Record],
) -> Page:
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
        frames = [_frame(frame, record.text, known) for frame in record.frames]
        if with_gold and scores:
            frames += _judge(frames, *with_gold[number], scores.match)
        data.append(_record(record, frames))
    # Nothing in it can end the script element.
    content = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    key = f"semisrl.v{VERSION}.{sha256(content.encode()).hexdigest()[:16]}"
    summary = scores and scores.to_json()
    return Page(rendered("review.html", data=content, key=key, scores=summary))


def _record(record: Record, frames: list[_Json]) -> _Json:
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
    pieces = [*frame["target"], *(span for role in frame["roles"] for span in role["spans"])]
    return min(pieces)[0], max(end for _, end in pieces)


def _verbatim(data: object) -> str:
    """Users' own values pass through as text, or JavaScript would round their long numbers."""
    return json.dumps(data, ensure_ascii=False, separators=(",", ":"), default=str)


def _frame(
    frame: FrameAnnotation, text: str, seeds: dict[str, tuple[str, FrameAnnotation]]
) -> _Json:
    is_guess = frame.is_unchecked or frame.is_projected or frame.details.keys() & {"score", "given"}
    # A guess that nobody has looked at must not become a seed.
    untouched = frame
    if is_guess and not frame.is_projected:
        untouched = replace(frame, details=frame.details | {"unchecked": True})
    return _shown(frame) | {
        "lemma": frame.lemma,
        "score": _number(frame.details.get("score")),
        "status": "open" if is_guess or frame.frame == "?" else "given",
        "rest": _verbatim(frame.keys),
        "untouched": _verbatim(jsonl.frame_to_json(untouched)),
        "seed": _seed(frame, text, seeds) if frame.is_projected else None,
    }


def _shown(frame: FrameAnnotation) -> _Json:
    roles = [
        {"role": its.role, "spans": its.spans, "head": its.head, "score": _number(its.score)}
        | ({"rest": _verbatim(its.keys)} if its.keys else {})
        for its in frame.roles or ()
    ]
    return {"frame": frame.frame or NO_FRAME, "target": frame.target, "roles": roles}


def _number(value: object) -> float | None:
    return value if isinstance(value, int | float) and isfinite(value) else None


def _seed(
    frame: FrameAnnotation, text: str, seeds: dict[str, tuple[str, FrameAnnotation]]
) -> _Json:
    """As `expand` recorded it or, failing that, with the arguments that share a role."""
    name = str(frame.details["seed"])
    try:
        alignment = frame.details["alignment"]
        seed_text, pairs = str(alignment["text"]), list(map(_pair, alignment["pairs"]))
        shown: _Json = {"frame": frame.frame, "target": list(map(_offsets, alignment["target"]))}
        shown["roles"] = [
            {"role": its["role"], "spans": [its["seed"]]} for its in pairs if its["role"]
        ]
        return {"name": name, "text": seed_text, "pairs": pairs, **shown}
    except (LookupError, TypeError, ValueError):
        pass  # It is not there, or someone has edited it.
    if name not in seeds:
        return {"name": name}
    seed_text, seed = seeds[name]
    spans = {role.role: role.spans[0] for role in seed.roles or () if role.spans}
    pairs = [
        _pair({"role": its.role, "seed": spans[its.role], "own": its.spans[0], "score": its.score})
        for its in frame.roles or ()
        if its.spans and its.role in spans
    ]
    start, end = _extent(shown := _shown(seed))
    whole = (0, len(seed_text)) if len(seed_text) <= _LONGEST_PASSAGE else (start, end)
    return {"name": name, "text": seed_text, "pairs": pairs, "passage": whole, **shown}


def _pair(pair: _Json) -> _Json:
    return {
        "role": str(pair["role"] or ""),
        "seed": _offsets(pair["seed"]),
        "own": pair["own"] and _offsets(pair["own"]),
        "relations": [str(its or "") for its in pair.get("relations", ("", ""))],
        "score": _number(pair["score"]),
    }


def _offsets(pair: Any) -> tuple[int, int]:
    start, end = map(int, pair)
    return start, end


def _judge(frames: list[_Json], gold: Record, predicted: Record, match: str) -> Iterator[_Json]:
    """Mark what is wrong in `frames`, as `evaluate` counts it, and give those that are missing."""
    text, shown = gold.text, dict(zip(map(id, predicted.frames), frames, strict=True))
    marked = {at for frame in gold.frames for at in target_words(text, frame)}
    for truth, guess in paired(text, gold.frames, [f for f in predicted.frames if f.frame]):
        if guess is None and truth and truth.frame and not truth.is_unchecked:
            yield _shown(truth) | {"status": "missed", "error": "missed", "rest": "{}"}
        elif guess and truth is None:
            if gold.complete or not marked.isdisjoint(target_words(text, guess)):
                shown[id(guess)]["error"] = "no target"
        elif guess and truth and not truth.is_unchecked:
            shown[id(guess)] |= _compared(shown[id(guess)], text, truth, guess, match)


def _compared(
    shown: _Json, text: str, truth: FrameAnnotation, guess: FrameAnnotation, match: str
) -> _Json:
    gold = _shown(truth)
    if truth.frame != guess.frame and truth.frame != "?":
        return {"error": "wrong frame" if truth.frame else "no frame", "gold": gold}
    sides = ((shown, guess, truth), (gold, truth, guess)) if truth.roles is not None else ()
    for own, frame, other in sides:
        for its, role in zip(own["roles"], frame.roles or (), strict=True):
            if role.spans and not count_right_fillers(text, other.roles or (), [role], match):
                its["wrong"] = True
    if any("wrong" in role for role in (*shown["roles"], *gold["roles"])):
        return {"error": "wrong roles", "gold": gold}
    if match == "exact" and target_words(text, truth) != target_words(text, guess):
        return {"error": "wrong target", "gold": gold}
    return {}
