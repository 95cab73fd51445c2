"""spaCy's ``.spacy`` files, and conversion between Records and Docs.

Frames are stored in ``doc.spans``. For what spans cannot hold (the user's keys, offsets inside a
token), the whole record is also stored in ``doc.user_data``. That copy is used as long as the spans
agree with it.
"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import spacy
from spacy.tokens import Doc, DocBin, Span
from spacy.vocab import Vocab
from srsly import is_json_serializable

from ..data.frames import NO_FRAME, SPANS_KEY, Frame, Role, set_frames, stored_frames
from ..data.marks import keys_holding
from ..data.records import FrameAnnotation, Offsets, Record, RoleAnnotation
from ..files import opened, replacing
from ..util.diagnostics import Diagnostics
from ..util.errors import SemisrlError, located
from ..util.tokenization import tokenized
from . import jsonl
from .options import ReadOptions
from .trees import doc_from_tree, tree_of

_USER_DATA_KEY = "semisrl"
_RESERVED = (_USER_DATA_KEY, "frames", "complete")


def read(path: Path, options: ReadOptions) -> Iterator[Record]:
    """Yield a record for each Doc of a DocBin, with its tree if it is parsed."""
    with opened(path) as file:
        content = file.read()
    try:
        docs = DocBin().from_bytes(content).get_docs(Vocab())
    except (ValueError, KeyError, TypeError, AttributeError):
        raise SemisrlError(f"{path}: not a DocBin of spaCy, or a damaged one") from None
    for number, doc in enumerate(docs, 1):
        origin = f"{path}, document {number}"
        loses_entities = doc.ents and not doc.has_annotation("DEP")
        other_spans = doc.spans.keys() - {SPANS_KEY, *keys_holding(doc, "frame")}
        if loses_entities or doc.cats or other_spans:
            options.diagnostics.add(
                "Documents whose entities, categories or other spans are not read",
                origin,
                ", ".join(f"spans[{key!r}]" for key in sorted(other_spans)),
            )
        with options.skippable():
            yield with_tree(record_of(doc, origin), doc)


def write(records: Iterable[Record], path: Path, diagnostics: Diagnostics) -> None:
    """Write records as a DocBin, tokenized by their trees or by a language-neutral tokenizer."""
    blank = spacy.blank("xx")
    docs = DocBin(store_user_data=True)
    for record in records:
        doc = doc_from_tree(blank.vocab, record)
        docs.add(annotate(tokenized(blank.tokenizer, record.text) if doc is None else doc, record))
    with replacing(path) as scratch:
        docs.to_disk(scratch)


def with_tree(record: Record, doc: Doc) -> Record:
    """Return the record with the Doc's dependency tree, or unchanged if the Doc is not parsed."""
    if not len(doc) or not doc.has_annotation("DEP"):
        return record
    return replace(record, details=record.details | {"tree": tree_of(doc)})


def annotate(doc: Doc, record: Record) -> Doc:
    """Store a record's annotations on a Doc of the same text, and return the Doc."""
    set_frames(doc, [frame_on(doc, frame) for frame in record.frames])
    data = jsonl.to_json(record)
    del data["text"]
    data["semisrl"].pop("tree", None)
    doc.user_data[_USER_DATA_KEY] = json.dumps(data)
    return doc


def record_of(doc: Doc, origin: str, spans_key: str | None = None) -> Record:
    """Return a Doc as a record, with the frames under `spans_key` if it exists, or else all."""
    keys = [spans_key] if spans_key and spans_key in doc.spans else keys_holding(doc, "frame")
    with located(origin):
        frames = [annotation_of(f) for key in keys or [SPANS_KEY] for f in stored_frames(doc, key)]
    user_keys = {
        name: value
        for name, value in doc.user_data.items()
        if isinstance(name, str)
        and name.partition(".")[0] not in _RESERVED
        and is_json_serializable(value)
    }
    stored = json.loads(doc.user_data.get(_USER_DATA_KEY, "{}"))
    record = jsonl.from_json(user_keys | stored | {"text": doc.text}, origin)
    try:
        if frames == [annotation_of(frame_on(doc, frame)) for frame in record.frames]:
            return record
    except SemisrlError:
        pass  # The record is of another text, as after Span.as_doc(copy_user_data=True).
    return replace(record, frames=frames)


def frame_on(doc: Doc, annotation: FrameAnnotation) -> Frame:
    """Convert an annotation to a Frame on a Doc, widening its offsets to whole tokens."""

    def span_at(offsets: Offsets) -> Span:
        span = doc.char_span(*offsets, alignment_mode="expand")
        if not span:
            raise SemisrlError(f"{annotation.origin}: no token lies at {list(offsets)}")
        return span

    roles = [
        Role(
            role.role,
            tuple(map(span_at, role.spans)),
            role.score,
            span_at(role.head)[0] if role.head and role.spans else None,
            span_at(role.referent) if role.referent and role.spans else None,
            value=role.value if role.spans else None,
            unit=role.unit if role.spans else None,
        )
        for role in annotation.roles or ()
    ]
    seed = annotation.details.get("seed")
    return Frame(
        annotation.frame or NO_FRAME,
        tuple(map(span_at, annotation.target)),
        tuple(roles),
        score=annotation.details.get("score"),
        lemma=annotation.lemma or None,
        seed=str(seed) if seed else None,
        roles_known=annotation.roles is not None,
        status=annotation.details.get("status"),
        cue=span_at(annotation.cue) if annotation.cue else None,
        attributes=annotation.attributes,
        event=annotation.details.get("event"),
    )


def annotation_of(frame: Frame) -> FrameAnnotation:
    """Convert a Frame on a Doc to an annotation at character offsets."""

    def offsets(spans: Iterable[Span]) -> list[Offsets]:
        return [(span.start_char, span.end_char) for span in spans]

    roles = [
        RoleAnnotation(
            role.name,
            offsets(role.spans),
            None if role.head is None else (role.head.idx, role.head.idx + len(role.head)),
            None if role.score is None or not role.spans else round(role.score, 3),
            referent=offsets([role.referent])[0] if role.referent else None,
            value=role.value,
            unit=role.unit,
        )
        for role in frame.roles
    ]
    details = {
        "score": None if frame.score is None else round(frame.score, 3),
        "seed": frame.seed,
        "status": frame.status,
        "cue": [frame.cue.start_char, frame.cue.end_char] if frame.cue else None,
        "attributes": dict(frame.attributes) or None,
        "event": frame.event,
    }
    return FrameAnnotation(
        None if frame.name == NO_FRAME else frame.name,
        offsets(frame.targets),
        roles if frame.roles_known or roles else None,
        frame.lemma,
        details={name: value for name, value in details.items() if value is not None},
    )
