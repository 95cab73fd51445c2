"""What a stored span is, kept in its ``kb_id``: ``role?score=0.9``.

``label``, ``kb_id`` and the order of a group are all that survives ``DocBin``, ``Doc.from_docs``
and ``to_json`` alike. Marks hold no ids, so they cannot collide when Docs are joined, and the
strings that they add to the vocabulary are few.
"""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl, urlencode

from .errors import SemisrlError, check_version

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span, Token

VERSION = 1

Marked = tuple["Span", str, Mapping[str, str]]


@lru_cache(maxsize=8192)
def mark(kind: str, **fields: object) -> str:
    query = urlencode({name: value for name, value in fields.items() if value is not None})
    return f"{kind}?{query}" if query else kind


@lru_cache(maxsize=8192)
def _parse(kb_id: str) -> tuple[str, Mapping[str, str]]:
    kind, _, query = kb_id.partition("?")
    return kind, dict(parse_qsl(query))


def keys_holding(doc: "Doc", opener: str) -> list[str]:
    """The names of the span groups that begin with a span of the kind `opener`."""
    return [
        key
        for key, group in doc.spans.items()
        if len(group) and _parse(group[0].kb_id_)[0].startswith(f"{opener}.v")
    ]


def read_runs(doc: "Doc", key: str, opener: str) -> Iterator[list[Marked]]:
    """The spans of a group, cut before each span of the kind `opener`."""
    run: list[Marked] = []
    for span in doc.spans.get(key, ()):
        kind, fields = _parse(span.kb_id_)
        name, _, version = kind.partition(".v")
        if name == opener and version.isdecimal():
            check_version(f"doc.spans[{key!r}]", int(version), VERSION)
            if run:
                yield run
            run = []
        elif not run or not kind:
            raise SemisrlError(
                f"doc.spans[{key!r}] holds spans that are not laid out as {opener}s: "
                "choose another spans_key"
            )
        run.append((_refreshed(doc, span), name, fields))
    if run:
        yield run


def word_at(span: "Span", distance: int) -> "Token":
    """The token that lies `distance` characters from the start of a span."""
    start = span.start_char + distance
    word = span.doc.char_span(start, start + 1, alignment_mode="expand")
    return word[0] if word else span.root


def _refreshed(doc: "Doc", span: "Span") -> "Span":
    # Retokenizing leaves the token numbers of a stored span stale, and its characters right.
    if span.end <= len(doc):
        last = doc[span.end - 1]
        if doc[span.start].idx == span.start_char and last.idx + len(last) == span.end_char:
            return span
    found = doc.char_span(span.start_char, span.end_char, span.label, alignment_mode="expand")
    return span if found is None else found
