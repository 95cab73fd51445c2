import json

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin, Span
from spacy.vocab import Vocab

from spacy_semisrl import Frame, Role, SemisrlError, get_frames, set_frames
from spacy_semisrl.data.frames import stored_frames
from spacy_semisrl.formats import jsonl
from spacy_semisrl.formats.docbin import annotation_of, frame_on, record_of

from support import summary, tree_doc

BLANK = spacy.blank("en")
TEXT = "Lee beat poor old John up 😀 in the park"

names = st.text("aB_ ?&=é", min_size=1, max_size=5).filter(lambda name: name != "-")
scores = st.none() | st.integers(0, 1000).map(lambda n: n / 1000)


@st.composite
def docs_with_frames(draw):
    doc = BLANK(TEXT)
    starts = st.integers(0, len(doc) - 1)
    spans = starts.flatmap(lambda s: st.integers(s + 1, len(doc)).map(lambda end: doc[s:end]))
    roles = st.builds(Role, names, st.lists(spans, max_size=3).map(tuple))
    frames = st.builds(
        Frame,
        names,
        st.lists(spans, min_size=1, max_size=2).map(tuple),
        st.lists(roles, max_size=4).map(tuple),
        scores,
        st.none() | names,
        st.none() | names,
    )
    made = draw(st.lists(frames, max_size=3))
    set_frames(doc, made)
    return doc, list(map(annotation_of, made))


def through_docbin(doc):
    content = DocBin(docs=[doc]).to_bytes()
    return next(DocBin().from_bytes(content).get_docs(spacy.Vocab()))


@pytest.mark.parametrize(
    "copy",
    [
        lambda doc: doc,
        through_docbin,
        lambda doc: Doc(spacy.Vocab()).from_bytes(doc.to_bytes()),
        lambda doc: Doc(spacy.Vocab()).from_json(doc.to_json()),
        lambda doc: Doc.from_docs([doc, BLANK("More text")]),
    ],
)
@given(docs_with_frames())
def test_frames_survive(copy, made):
    doc, expected = made
    assert list(map(annotation_of, get_frames(copy(doc)))) == expected


def beating():
    doc = BLANK("Lee beat poor old John up")
    roles = (Role("Agent", (doc[0:1],)), Role("Victim", (doc[2:5],), 0.5, doc[4]))
    set_frames(doc, [Frame("Harm", (doc[1:2], doc[5:6]), roles)])
    return doc


def test_joined_docs_keep_their_frames_apart():
    joined = Doc.from_docs([beating(), beating()])
    assert summary(joined) == summary(beating()) * 2
    assert [frame.roles[1].head.i for frame in joined._.frames] == [4, 10]


@pytest.mark.parametrize("more", ["", "and left"])
def test_frames_follow_retokenizing(more):
    doc = Doc.from_docs([beating(), BLANK(more)])
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[2:4])
    assert summary(doc) == [("Harm", [("Agent", "Lee"), ("Victim", "poor old John")])]
    assert [piece.text for piece in doc._.frames[0].targets] == ["beat", "up"]
    set_frames(doc, doc._.frames)
    assert summary(through_docbin(doc)) == summary(doc)


def test_a_frame_needs_a_tuple_of_targets():
    doc = BLANK("Lee left")
    for targets in ((), doc[1:2]):
        with pytest.raises(SemisrlError, match="tuples of Spans"):
            set_frames(doc, [Frame("Go", targets)])


def test_target_and_span_are_the_head_pieces():
    doc = tree_doc("Up/up/ADP/2/prt he/he/PRON/2/nsubj got/get/VERB/2/ROOT")
    role = Role("Theme", (doc[0:1], doc[1:2]), head=doc[1])
    assert Frame("Rise", (doc[0:1], doc[2:3]), (role,)).target.text == "got"
    assert role.span.text == "he"


def test_a_target_with_no_frame_is_stored_but_not_listed():
    doc = BLANK("She acquired a taste")
    set_frames(doc, [Frame("-", (doc[1:2],))])
    assert doc._.frames == []
    assert len(stored_frames(doc, "frames")) == 1


def test_other_span_groups_are_no_frames():
    doc = beating()
    doc.spans["sc"] = [Span(doc, 0, 1, "PERSON")]
    assert len(doc._.frames) == 1
    with pytest.raises(SemisrlError, match="another spans_key"):
        get_frames(doc, "sc")


def test_a_later_layout_is_refused():
    doc = BLANK("Lee left")
    doc.spans["frames"] = [Span(doc, 1, 2, "Leave", kb_id="frame.v2")]
    with pytest.raises(SemisrlError, match="upgrade"):
        get_frames(doc)


def trades(vocab):
    text = "Chile bought 5 tonnes and 6-7.5 tonnes in one purchase"
    doc = Doc(vocab, words=text.split())
    buyer = Role("Buyer", (doc[0:1],), value="Chile & Co?")
    first = Role("Quantity", (doc[2:4],), value=5, unit="tonne")
    second = Role("Quantity", (doc[5:7],), value=(6, 7.5), unit="tonne")
    frames = [
        Frame("Trade", (doc[1:2],), (buyer, first), attributes={"scope": "a=b"}, event=2),
        Frame("Trade", (doc[1:2],), (buyer, second), event=1),
        Frame("Trade", (doc[9:10],), event=2),
    ]
    set_frames(doc, frames)
    return doc, frames


def test_values_attributes_and_events_survive_docbin_and_json_lines():
    doc, frames = trades(Vocab())
    (copy,) = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(Vocab())
    record = record_of(copy, "copy")
    read = jsonl.from_json(json.loads(json.dumps(jsonl.to_json(record))), "line")
    assert read.frames == list(map(annotation_of, frames))
    first, second, _ = (frame_on(doc, frame) for frame in read.frames)
    assert (first.attributes, first.event, second.event) == ({"scope": "a=b"}, 2, 1)
    assert [(r.value, r.unit) for r in second.roles] == [("Chile & Co?", None), ((6, 7.5), "tonne")]


def test_the_events_of_joined_docs_stay_apart():
    vocab = Vocab()
    joined = Doc.from_docs([trades(vocab)[0], trades(vocab)[0]])
    assert [frame.event for frame in get_frames(joined)] == [2, 1, 2, 3, 4, 3]
