"""Several events on one word. The sentences and labels are model-written.

Each case of split.txt has the roles that some model found, and below them the rows of its events.
"""

from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc

from spacy_semisrl import Frame, Role
from spacy_semisrl.events.lists.splitting import with_lists_split
from spacy_semisrl.formats.docbin import frame_on
from spacy_semisrl.syntax.scheme import choose_scheme
from spacy_semisrl.syntax.tree import DependencyTree

from support import records

CASES = Path(__file__).parent / "cases"
SPLIT = (CASES / "split.txt").read_text("utf-8")
WHOLE = (CASES / "whole.roles").read_text("utf-8").splitlines()


def cases():
    found = []
    for line in SPLIT.strip().splitlines():
        if line.startswith(" "):
            found[-1][1].append(line.strip())
        else:
            found.append((line, []))
    return found


def split(nlp, line, scheme="english"):
    (record,) = records(line)
    tree = DependencyTree(nlp(record.text), choose_scheme(scheme, (), ""))
    frame = frame_on(tree.doc, record.frames[0])
    return frame, with_lists_split(tree, [frame])


def row(frame):
    return " | ".join(" … ".join(span.text for span in role.spans) for role in frame.roles)


@pytest.mark.parametrize(("line", "rows"), cases())
def test_each_item_becomes_an_event(base, line, rows):
    assert list(map(row, split(base, line)[1])) == rows


@pytest.mark.parametrize("line", WHOLE)
def test_what_is_one_event_stays_whole(base, line):
    frame, found = split(base, line)
    assert list(map(row, found)) == [row(frame)]


def test_german(german):
    line = "[Chile](A) [kaufte](@E) [500 Tonnen](Q) [Weizen](C) und 200 Tonnen Mais."
    rows = ["Chile | 500 Tonnen | Weizen", "Chile | 200 Tonnen | Mais"]
    assert list(map(row, split(german, line, "tiger")[1])) == rows


def test_annotated_roles_stay_and_frames_given_twice_are_split_once(base):
    frame, events = split(base, cases()[1][0])
    tree = DependencyTree(frame.target.doc, choose_scheme("english", (), ""))
    assert with_lists_split(tree, [frame], [frame]) == [frame]
    waiting = replace(frame, roles=(), roles_known=False)
    assert with_lists_split(tree, [frame, frame], [waiting, waiting]) == events


WORDS = [
    "5/NUM/nummod", "tonnes/NOUN/dobj", "of/ADP/prep", "to/ADP/prep", "and/CCONJ/cc",
    ",/PUNCT/punct", "-/PUNCT/punct", "Peru/PROPN/nsubj", "between/ADP/quantmod", "sold/VERB/acl",
    "respectively/ADV/advmod", "each/DET/appos", "$/SYM/nmod", "mln/NOUN/compound", "and/CCONJ/cc",
]  # fmt: skip


@given(st.data())
@settings(max_examples=300)
def test_any_words_and_fillers_give_events_with_whole_fillers(base, data):
    tokens = data.draw(st.lists(st.sampled_from(WORDS), min_size=2, max_size=14))
    words, pos, deps = map(list, zip(*(token.split("/") for token in tokens), strict=True))
    places = st.integers(0, len(words) - 1)
    deps[root := data.draw(places)] = "ROOT"
    doc = Doc(base.vocab, words, pos=pos, deps=deps, heads=[root] * len(words))
    edges = sorted(data.draw(st.sets(st.integers(0, len(words)), min_size=2, max_size=6)))
    roles = [Role("ABC"[a % 3], (doc[a:b],)) for a, b in pairwise(edges)]
    frame = Frame("E", (doc[(at := data.draw(places)) : at + 1],), tuple(roles))
    events = with_lists_split(DependencyTree(doc, choose_scheme("english", (), "")), [frame])
    assert events and all(event.targets == frame.targets for event in events)
    assert all(len(span) for event in events for role in event.roles for span in role.spans)
