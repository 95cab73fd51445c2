"""Storing frames, predicates and trees in span groups, with a mark in each span's ``kb_id``.

A mark gives the span's kind and its fields, as in ``role?score=0.9``. A run is the spans of one
frame, predicate or tree. Its first span, the opener, has a versioned kind such as ``frame.v1``.

``label``, ``kb_id`` and the order of a group are all that survives ``DocBin``, ``Doc.from_docs``
and ``to_json`` alike. Marks hold no ids, so they cannot collide when Docs are joined, and they add
few strings to the vocabulary.
"""

from bisect import bisect_right
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import islice
from struct import Struct
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, urlencode

from ..util.errors import SemisrlError, check_version

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span, Token

VERSION = 1

# The layout of a span in SpanGroup.to_bytes, skipping its id and its token indices
_SPAN = Struct(">8xQQ8xll")

# A span, its kind and its fields
Marked = tuple["Span", str, Mapping[str, str]]


@lru_cache(maxsize=8192)
def mark(kind: str, **fields: object) -> str:
    """Return the kb_id that encodes a span's kind and those of its fields that are not None."""
    query = urlencode({name: value for name, value in fields.items() if value is not None})
    return f"{kind}?{query}" if query else kind


@lru_cache(maxsize=8192)
def _parse(kb_id: str) -> tuple[str, Mapping[str, str]]:
    """Return the kind and the fields that a kb_id encodes."""
    kind, _, query = kb_id.partition("?")
    return kind, dict(parse_qsl(query))


def keys_holding(doc: "Doc", opener: str) -> list[str]:
    """Return the keys of the span groups that begin with a span of the kind `opener`."""
    strings: Any = doc.vocab.strings
    return [
        key
        for key in doc.spans
        for kb_id, *_ in stored_spans(doc, key, 1)
        if kb_id in strings and strings[kb_id].startswith(f"{opener}.v")
    ]


def read_runs(
    doc: "Doc", key: str, opener: str, around: int | None = None
) -> Iterator[list[Marked]]:
    """Yield the spans of a group in runs, each beginning with a span of the kind `opener`.

    With `around`, yield only the run whose opener covers that character offset. That requires runs
    that do not overlap.
    """
    run: list[Marked] = []
    stored = stored_spans(doc, key) if around is None else _run_around(doc, key, opener, around)
    for kb_id, label, start_char, end_char in stored:
        kind, fields = _parse(doc.vocab.strings[kb_id])
        name, _, version = kind.partition(".v")
        if name == opener and version.isdecimal():
            check_version(f"doc.spans[{key!r}]", int(version), VERSION)
            if run:
                yield run
            run = []
        elif not run or not kind:
            raise SemisrlError(
                f"doc.spans[{key!r}] holds spans that are not laid out as {opener}s: "
                f"{'lay them out with set_frames, or ' * (opener == 'frame')}"
                "choose another spans_key"
            )
        span = doc.char_span(start_char, end_char, label, alignment_mode="expand")
        if span is None:
            raise SemisrlError(f"doc.spans[{key!r}] has a span that is not in the text")
        run.append((span, name, fields))
    if run:
        yield run


def word_at(span: "Span", distance: int) -> "Token":
    """Return the token that lies `distance` characters from the start of a span."""
    start = span.start_char + distance
    word = span.doc.char_span(start, start + 1, alignment_mode="expand")
    return word[0] if word else span.root


def relative_offsets(span: "Span | None", anchor: "Span") -> str | None:
    """Return a span's offsets from the start of `anchor` as a field's value, such as "-7_-4"."""
    if span is None:
        return None
    return f"{span.start_char - anchor.start_char}_{span.end_char - anchor.start_char}"


def span_at(anchor: "Span", offsets: str | None) -> "Span | None":
    """Return the span that `relative_offsets` encoded, or None if it is not in the Doc."""
    if offsets is None:
        return None
    start, end = (anchor.start_char + int(distance) for distance in offsets.split("_"))
    return anchor.doc.char_span(start, end, alignment_mode="expand") if start >= 0 else None


def _run_around(doc: "Doc", key: str, opener: str, at: int) -> list[tuple[int, int, int, int]]:
    """Return what `stored_spans` does, but only for the run that covers the character offset `at`.

    It uses bisection, or looking up each sentence of a long Doc would take quadratic time.
    """
    group: Any = doc.spans[key]

    def opens(number: int) -> bool:
        return group[number].kb_id_.startswith(f"{opener}.v")

    try:
        first = last = bisect_right(group, at, key=lambda span: span.start_char) - 1
        while first > 0 and not opens(first):
            first -= 1
        while last + 1 < len(group) and not opens(last + 1):
            last += 1
        spans = [group[number] for number in range(max(first, 0), last + 1)]
    except IndexError:
        return stored_spans(doc, key)
    return [(span.kb_id, span.label, span.start_char, span.end_char) for span in spans]


def stored_spans(doc: "Doc", key: str, limit: int | None = None) -> list[tuple[int, int, int, int]]:
    """Return the kb_id, label, start and end character of each span, or of the first `limit`.

    Token indices are not used, because retokenizing leaves them stale.
    """
    spans = islice(doc.spans.get(key, ()), limit)
    try:
        return [(span.kb_id, span.label, span.start_char, span.end_char) for span in spans]
    except IndexError:
        from srsly import msgpack_loads

        # A stale token index is out of range. Serializing is slower, but does not check that.
        packed = msgpack_loads(doc.spans[key].to_bytes())["spans"]
        return [_SPAN.unpack(span) for span in packed[:limit]]
