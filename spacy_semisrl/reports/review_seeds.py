"""The seed that a projected frame is shown beside, and how their arguments align."""

from collections.abc import Iterable
from typing import Any

from spacy.glossary import GLOSSARY

from ..data.records import FrameAnnotation, Record, seed_name
from .review_records import LONGEST_PASSAGE, Json, drawn_parts, extent, finite

SeedsByName = dict[str, tuple[str, FrameAnnotation]]


def seeds_by_name(records: Iterable[Record]) -> SeedsByName:
    """Return each annotation that may have been projected from, with its text."""
    return {
        seed_name(record, frame): (record.text, frame)
        for record in records
        for frame in record.frames
        if frame.is_named and not frame.is_projected
    }


def seed_data(frame: FrameAnnotation, seeds: SeedsByName) -> Json:
    """Return the seed of a projected frame, with the pairs of aligned arguments.

    They come from the alignment that `expand` recorded. Without one, the seed is looked up by name,
    and fillers of the same role are paired.
    """
    name = str(frame.details["seed"])
    try:
        alignment = frame.details["alignment"]
        seed_text, pairs = str(alignment["text"]), list(map(_pair, alignment["pairs"]))
        shown: Json = {"frame": frame.frame, "target": list(map(_offsets, alignment["target"]))}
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
    start, end = extent(shown := drawn_parts(seed))
    whole = (0, len(seed_text)) if len(seed_text) <= LONGEST_PASSAGE else (start, end)
    return {"name": name, "text": seed_text, "pairs": pairs, "passage": whole, **shown}


def _pair(pair: Json) -> Json:
    """Return a pair of aligned arguments with its values in the types that the script expects."""
    relations = [str(relation or "") for relation in pair.get("relations", ("", ""))]
    return {
        "role": str(pair["role"] or ""),
        "seed": _offsets(pair["seed"]),
        "own": pair["own"] and _offsets(pair["own"]),
        "relations": relations,
        "score": finite(pair["score"]),
        "inWords": list(map(_in_words, relations)),
        "syn": finite(pair.get("syn")),
        "sem": finite(pair.get("sem")),
    }


def _in_words(relation: str) -> str:
    """Return a relation such as "nsubj" or "prep_from" as a grammar would call it."""
    label, _, preposition = relation.partition("_")
    if preposition:
        return f"phrase with “{preposition.replace('_', ' ')}”"
    return GLOSSARY.get(label, label)


def _offsets(pair: Any) -> tuple[int, int]:
    start, end = map(int, pair)
    return start, end
