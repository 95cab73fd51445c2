"""A guess stays a guess, whichever format it is written in."""

import pytest

from spacy_semisrl import convert, read, write
from spacy_semisrl.formats.catalog import FORMATS

from support import on_tree

NAMES = [name for name, entry in FORMATS.items() if entry.read and entry.is_writable]


def sentence(subject):
    tree = f"{subject}/{subject}/PROPN/1/nsubj left/leave/VERB/1/root"
    return on_tree(f"[{subject}](ARG0) [left](@leave.01)", tree)


def is_seed(record, frame):
    return not (frame.is_unchecked or frame.is_projected or record.teacher)


@pytest.mark.parametrize("name", NAMES)
def test_only_a_persons_frames_come_back_as_seeds(tmp_path, name):
    own, projected, taught, unchecked = map(sentence, ("Ann", "Bo", "Cy", "Di"))
    projected.frames[0].details["seed"] = "seeds.roles:1"
    taught.details["teacher"] = "some model"
    unchecked.frames[0].details["unchecked"] = True
    write([own, projected, taught, unchecked], source := tmp_path / "all.jsonl")
    path = tmp_path / f"out{(*FORMATS[name].suffixes, '.conll')[0]}"
    convert(source, path, to_format=name)
    found = [(record, frame) for record in read(path) for frame in record.frames]
    assert [frame.frame for _, frame in found] == ["leave.01"] * 4
    assert [r.words_at(f.roles[0].spans) for r, f in found if is_seed(r, f)] == ["Ann"]
    assert not projected.frames[0].is_unchecked


@pytest.mark.parametrize("name", ["conllu", "labelstudio", "prodigy", "doccano", "salsa"])
def test_a_teachers_word_that_there_is_no_frame_does_not_become_a_persons(tmp_path, name):
    taught = sentence("Ann")
    taught.frames, taught.complete, taught.details["teacher"] = [], True, "some model"
    write([taught], path := tmp_path / f"out{FORMATS[name].suffixes[0]}", format=name)
    assert [record.complete for record in read(path, format=name)] == [False]
