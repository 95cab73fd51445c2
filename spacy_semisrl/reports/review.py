"""The page of `semisrl view` and `semisrl annotate`: one document, with its script and style."""

import html
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..data.definitions import FrameDefinition, OwnDefinitions
from ..data.records import FrameAnnotation, Record
from ..evaluation.scores import score
from ..util.errors import SemisrlError
from .pages import rendered
from .review_errors import mark_errors
from .review_lemmas import possible_lemmas
from .review_records import Json, definitions_data, drawn_parts, for_review, frame_data, record_data
from .review_seeds import seed_data, seeds_by_name
from .review_storage import storage_keys

MAX_CHARACTERS = 30_000_000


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
    definitions: Mapping[str, FrameDefinition],
    disputes: Mapping[str, list[FrameAnnotation]],
) -> Page:
    """Build the page for some records.

    `with_gold` has the gold and the predicted version of each, to mark errors. Projected frames are
    shown beside their seeds, which are looked up in `records` and `seeds`. `disputes` has a
    student's frames for some of a teacher's texts, which come first, in that order.
    """
    if not any(record.text.strip() for record in records):
        raise SemisrlError("there is no text to show, so no page is made")
    if sum(len(record.text) for record in records) > MAX_CHARACTERS:
        raise SemisrlError(f"a page holds at most {MAX_CHARACTERS:,} characters of text")
    scores = None if with_gold is None else score(with_gold)
    known, data = seeds_by_name((*records, *seeds)), []
    for number, record in enumerate(records):
        frames = [
            frame_data(frame) | {"seed": seed_data(frame, known) if frame.is_projected else None}
            for frame in for_review(record).frames
        ]
        if with_gold and scores:
            frames += mark_errors(frames, *with_gold[number], scores.match)
        data.append(record_data(record, frames))
    *older_keys, key = storage_keys(records, data)
    numbers = {record.text: number for number, record in enumerate(records) if record.teacher}
    content = {
        "key": key,
        "olderKeys": older_keys,
        "records": data,
        "lemmas": possible_lemmas([*records, *(gold for gold, _ in with_gold or ())]),
        "disputes": [(numbers[t], list(map(drawn_parts, own))) for t, own in disputes.items()],
    }
    values = {"scores": scores and scores.to_json(), "has_student": bool(disputes)}
    return Page(_rendered(content, definitions, is_live=False, **values))


def live_page(
    name: str, key: str, token: str, definitions: Mapping[str, FrameDefinition], has_student: bool
) -> str:
    """Return the HTML of the same page for `annotate`, which fetches its records from the server.

    Args:
        name: The name of the annotations' file, for the title.
        key: The prefix of what the page keeps in the browser.
        token: What the server asks of each request.
        definitions: The frames whose names the page offers.
        has_student: Whether a student is compared with a teacher's records.
    """
    values = {"scores": None, "has_student": has_student, "name": name}
    return _rendered({"key": key, "token": token}, definitions, is_live=True, **values)


def _rendered(content: Json, definitions: Mapping[str, FrameDefinition], **values: object) -> str:
    content = content | {"definitions": definitions_data(definitions)}
    # With "<" escaped, no text can close the script element.
    data = json.dumps(content, separators=(",", ":")).replace("<", "\\u003c")
    instructions = definitions.instructions if isinstance(definitions, OwnDefinitions) else ""
    return rendered("review.html", data=data, instructions=instructions, **values)
