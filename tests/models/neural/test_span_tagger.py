"""The span tagger that preset `accurate` has for a large corpus, here on a small one."""

from dataclasses import replace

import numpy as np
import pytest
import spacy

from spacy_semisrl import Record, evaluate, label, read
from spacy_semisrl.corpus.annotations import parse_annotations, training_set_under
from spacy_semisrl.corpus.base_pipeline import BasePipeline
from spacy_semisrl.models.corpus import tagger
from spacy_semisrl.models.text import TextBatch
from spacy_semisrl.util.diagnostics import Diagnostics

from large_corpus import train_as_large
from propbank_release import write_propbank
from support import ODD_TEXTS, check_frames, records, summary

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return write_propbank(tmp_path_factory.mktemp("propbank"))


@pytest.fixture(scope="module")
def tagging(release, encoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained") / "propbank"
    train_as_large(read(release, part="train"), release, encoder, steps=80).to_disk(folder)
    return spacy.load(folder)


@pytest.fixture
def role_model(tagging):
    return tagging.get_pipe("role_labeler").annotator.role_model


def test_the_tagger_alone_scores_the_candidates_well(tagging, role_model, release, monkeypatch):
    monkeypatch.setattr(role_model.classifier, "weights", {"span_tagger": 1})
    heads = tagging.get_pipe("role_labeler").model.shims[0].network.heads
    assert "tags" in heads and "roles" not in heads
    test = read(release, part="test")
    assert evaluate(test, label(tagging, test, given="frames"))["roles"]["f1"] > 90


def test_roles_are_found_where_the_parse_has_no_candidate(tagging, role_model, monkeypatch):
    def none(text, batch):
        return np.zeros(len(batch.features), bool)

    monkeypatch.setattr(role_model, "_survivors", none)
    (frame,) = [f for f in tagging("Eve will sell the farm to Bo soon.")._.frames if f.roles]
    assert [(role.name, role.span.text, role.head.text) for role in frame.roles] == [
        *(("ARG0", "Eve", "Eve"), ("ARGM-MOD", "will", "will"), ("ARG1", "the farm", "farm")),
        *(("ARG2", "to Bo", "Bo"), ("ARGM-TMP", "soon", "soon")),
    ]


def test_gold_tags_have_pieces_apart_and_end_with_the_window(tagging, role_model, monkeypatch):
    monkeypatch.setattr(tagger, "_REACH", 4)
    line = (
        "It rained. [The old red farm](ARG1), we [sold](@sell.01) [to Bo](ARG2) and his two sons."
    )
    (record,) = records(line)
    (frame,), start = record.frames, record.text.index("his")
    frame.roles[1] = replace(frame.roles[1], spans=[*frame.roles[1].spans, (start, start + 12)])
    parsed = parse_annotations(BasePipeline(tagging), [record], Diagnostics())
    annotations = training_set_under(tagging.get_pipe("role_labeler").scheme, parsed)
    (batch,) = role_model.encoder_batches(text := TextBatch(annotations.trees()), annotations)
    names, tags = role_model.roles.of("sell.01"), []
    for word, (begin, inside) in zip(
        batch.positions[::2, 1], batch.gold.reshape(-1, 2), strict=True
    ):
        tag = f"B-{names[begin]}" if begin >= 0 else f"I-{names[inside]}" if inside >= 0 else "O"
        tags.append(f"{text.column('forms')[word]}/{tag}")
    assert " ".join(tags) == (
        "red/B-ARG1 farm/I-ARG1 ,/O we/O sold/O to/B-ARG2 bo/I-ARG2 and/O his/B-ARG2"
    )


def test_odd_text_gives_sound_frames_that_do_not_depend_on_the_batch(tagging, monkeypatch):
    texts = [*ODD_TEXTS, "Ann sold " + "a farm and " * 60 + "a mill to Bo."]
    docs = list(tagging.pipe(texts))
    for doc in docs:
        check_frames(doc)
    monkeypatch.setattr(tagger, "_TARGETS_AT_ONCE", 1)
    assert list(map(summary, docs)) == [summary(tagging(text)) for text in texts]
    assert label(tagging, [Record("The sky.")])[0].frames == []
