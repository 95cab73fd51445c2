"""From frames on the trees of raw text to records of one sentence."""

from collections.abc import Iterable

from spacy.tokens import Doc, Span

from ..formats.docbin import annotation_of
from ..formats.trees import doc_from_tree, tree_of
from ..frames import Frame
from ..records import Record, shifted
from ..syntax.lexicon import PredicateInstance
from .annotations import ParsedRecords

_PASSAGE = "semisrl.passage"


def with_passage(doc: Doc, passage: Record) -> Doc:
    doc.user_data[_PASSAGE] = passage
    return doc


def passage_of(doc: Doc) -> Record:
    """What a Doc of the raw text was parsed from. It is far smaller, so it can be kept."""
    return doc.user_data[_PASSAGE]


def cut_out(frames: Iterable[tuple[PredicateInstance, Frame]]) -> ParsedRecords:
    """A record for each sentence that has a frame. The uses are on trees of `RawText`."""
    found: dict[tuple[Doc, int], tuple[Span, list[Frame]]] = {}
    for instance, frame in frames:
        sentence = instance.sentence
        found.setdefault((sentence.doc, sentence.start), (sentence, []))[1].append(frame)
    return [_sentence_record(*pair) for pair in found.values()]


def without_spaces(sentence: Span) -> Span:
    words = [token.i for token in sentence if not token.is_space]
    return sentence.doc[words[0] : words[-1] + 1]


def _sentence_record(sentence: Span, frames: list[Frame]) -> tuple[Record, Doc]:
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
