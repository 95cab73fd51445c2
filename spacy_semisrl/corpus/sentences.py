"""Turning frames on parsed raw text into records of one sentence each."""

from collections.abc import Iterable

from spacy.tokens import Doc, Span

from ..data.frames import Frame
from ..data.records import Record, shifted
from ..formats.docbin import annotation_of
from ..formats.trees import doc_from_tree, tree_of
from ..syntax.lexicon import PredicateInstance
from .annotations import ParsedRecords

_PASSAGE = "semisrl.passage"


def with_passage(doc: Doc, passage: Record) -> Doc:
    """Store on a Doc the passage that it was parsed from, and return the Doc."""
    doc.user_data[_PASSAGE] = passage
    return doc


def passage_of(doc: Doc) -> Record:
    """Return the passage that a Doc was parsed from, which takes far less memory to keep."""
    return doc.user_data[_PASSAGE]


def sentence_records(frames: Iterable[tuple[PredicateInstance, Frame]]) -> ParsedRecords:
    """Return a record and a Doc for each sentence with a frame. The trees must be `RawText`'s."""
    found: dict[tuple[Doc, int], tuple[Span, list[Frame]]] = {}
    for instance, frame in frames:
        sentence = instance.sentence
        found.setdefault((sentence.doc, sentence.start), (sentence, []))[1].append(frame)
    return [_sentence_record(*pair) for pair in found.values()]


def without_spaces(sentence: Span) -> Span:
    """Return a span without the whitespace and the markup at its ends."""
    words = [token.i for token in sentence if not token.is_space and token.pos_ != "SPACE"]
    return sentence.doc[words[0] : words[-1] + 1]


def _sentence_record(sentence: Span, frames: list[Frame]) -> tuple[Record, Doc]:
    """Return a sentence's record, with its frames and its offset in the source, and its Doc."""
    passage = passage_of(sentence.doc)
    sentence = without_spaces(sentence)
    tree = tree_of(sentence.as_doc())
    tree["spaces"][-1] = False
    shift = sentence.start_char
    source = passage.details["source"]
    record = Record(
        sentence.text,
        sorted((shifted(annotation_of(f), -shift) for f in frames), key=lambda f: f.target),
        keys=dict(passage.keys),
        details={"source": source | {"offset": source["offset"] + shift}, "tree": tree},
        origin=passage.origin,
    )
    doc = doc_from_tree(sentence.vocab, record)
    assert doc
    if "tree" not in passage.details:
        del record.details["tree"]
    return record, doc
