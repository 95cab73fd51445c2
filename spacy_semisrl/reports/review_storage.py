"""The keys under which a browser keeps the work that was done on a page of `view`."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from hashlib import sha256
from itertools import pairwise, zip_longest

from ..data.records import Offsets, Record
from ..formats.tokens import sentences_of, without_space
from .review_records import LONGEST_PASSAGE, Json, is_predicted, record_data, verbatim

# The format version of what the page keeps in the browser's local storage
VERSION = 3

# The key of version 1 is a hash of all the page's data, which had these fields in this order.
_VERSION_1_FRAME = (
    "frame", "target", "roles", "lemma", "score", "status", "rest", "untouched", "seed", "error",
    "gold",
)  # fmt: skip
_VERSION_1_MISSED_FRAME = ("frame", "target", "roles", "status", "error", "rest")
_VERSION_1_PAIR = ("role", "seed", "own", "relations", "score")
# Where release 0.1.0 cut a long record, which its keys depend on
_RELEASED_SENTENCE_END = re.compile(
    r"\n|(?:(?<=[^\W\d_]{2}[^\W_]{2})\.|(?<=\b[a-z]{2})\.|(?<=\b[a-z]{3})\.|(?<=[\d)])\.|[!?])"
    r"[\"”»)]? +(?=[^\sa-z\d])|[。\uff01\uff1f]"
)


def storage_keys(records: Sequence[Record], data: Sequence[Json]) -> list[str]:
    """Return the keys that a page of these records has had in each version, the oldest first.

    Since version 2, a key depends on the texts and annotations, and not on how they are drawn.
    """

    def annotation(frame: Json) -> list[object]:
        roles = [(role["role"], role["spans"]) for role in frame["roles"]]
        return [frame["frame"], frame["target"], roles, frame["status"]]

    content = [(record["text"], list(map(annotation, record["frames"]))) for record in data]
    later = (_key(version, content) for version in range(2, VERSION + 1))
    return [*_version_1_keys(records, data), *later]


def _version_1_keys(records: Sequence[Record], data: Sequence[Json]) -> list[str]:
    """Return the keys that pages of the same records had with version 1, the oldest first."""
    as_released = [
        record_data(record, shown["frames"], _released_sentences)
        if len(record.text) > LONGEST_PASSAGE
        else shown
        for record, shown in zip(records, data, strict=True)
    ]
    variants = [data] if as_released == data else [as_released, data]
    return [_key(1, list(map(_as_version_1, records, variant))) for variant in variants]


def _key(version: int, content: object) -> str:
    as_json = json.dumps(content, separators=(",", ":")).replace("<", "\\u003c")
    return f"semisrl.v{version}.{sha256(as_json.encode()).hexdigest()[:16]}"


def _as_version_1(given: Record, record: Json) -> Json:
    starts, frames = [start for start, _ in record["passages"]], []
    # The missed frames come last, and are not the record's own.
    for shown, own in zip_longest(record["frames"], given.frames):
        frame = _only(_VERSION_1_FRAME if own else _VERSION_1_MISSED_FRAME, shown)
        status = {"status": own.status} if own and own.status and not is_predicted(own) else {}
        frame["rest"] = verbatim(status | own.keys if own else {})
        if (seed := frame.get("seed")) and "pairs" in seed:
            frame["seed"] = seed | {"pairs": [_only(_VERSION_1_PAIR, p) for p in seed["pairs"]]}
        frames.append(frame | {"passage": bisect_right(starts, min(frame["target"])[0]) - 1})
    return record | {"frames": frames}


def _only(names: Iterable[str], fields: Json) -> Json:
    return {name: fields[name] for name in names if name in fields}


def _released_sentences(record: Record) -> list[Offsets]:
    if record.details.get("tree"):
        return sentences_of(record)
    text = record.text
    ends = [0, *(found.end() for found in _RELEASED_SENTENCE_END.finditer(text)), len(text)]
    return [trimmed for pair in pairwise(ends) if (trimmed := without_space(text, pair))]
