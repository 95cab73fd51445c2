"""The page of `semisrl view` and `semisrl annotate`: one document, with its script and style."""

import html
import json
from collections.abc import Sequence
from dataclasses import dataclass

from ..data.records import Record
from ..evaluation.scores import score
from ..util.errors import SemisrlError
from .pages import rendered
from .review_errors import mark_errors
from .review_records import for_review, frame_data, record_data
from .review_seeds import seed_data, seeds_by_name
from .review_storage import storage_key, version_1_keys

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
) -> Page:
    """Build the page for some records.

    `with_gold` has the gold and the predicted version of each, to mark errors. Projected frames are
    shown beside their seeds, which are looked up in `records` and `seeds`.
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
    content = {"key": storage_key(data), "olderKeys": version_1_keys(records, data)}
    summary = scores and scores.to_json()
    return Page(_rendered(content | {"records": data}, scores=summary, is_live=False))


def live_page(name: str, key: str, token: str) -> str:
    """Return the HTML of the same page for `annotate`, which fetches its records from the server.

    Args:
        name: The name of the annotations' file, for the title.
        key: The prefix of what the page keeps in the browser.
        token: What the server asks of each request.
    """
    return _rendered({"key": key, "token": token}, scores=None, is_live=True, name=name)


def _rendered(content: object, **values: object) -> str:
    # With "<" escaped, no text can close the script element.
    data = json.dumps(content, separators=(",", ":")).replace("<", "\\u003c")
    return rendered("review.html", data=data, **values)
