import json

import pytest

from spacy_semisrl import write
from spacy_semisrl.experiments import active_learning

from release import FRAMES, lines_of, verbs_of
from support import ROOT, records, run

CONFIG = (ROOT / "spacy_semisrl/configs" / "active-learning.cfg").read_text()


def sentences(count, seed):
    pasts = [(frame, past) for frame in FRAMES for past in list(verbs_of(frame).values())[:2]]
    return records(*(line for frame, past in pasts for line in lines_of(frame, past, count, seed)))


@pytest.mark.slow
def test_both_curves_grow_from_the_same_seeds_and_no_test_sentence_is_seen(tmp_path, monkeypatch):
    test = sentences(2, 1)
    write([*sentences(4, 0), *test], tmp_path / "toy" / "train.jsonl")
    write(test, tmp_path / "toy" / "test.jsonl")
    config = CONFIG.replace("events = 10", "events = 1").replace("rounds = 8", "rounds = 2")
    config = config.replace("scored_rounds = [1, 3, 8]", "")
    config = config.replace("sentences = 50", "sentences = 9").replace("[0, 1, 2]", "[0]")
    (tmp_path / "small.cfg").write_text(config)
    seen, fit = [], active_learning.seeds_labeler

    def watching(vocab, training_set, spans):
        seen.append([tree.doc.text for tree in training_set.trees()])
        return fit(vocab, training_set, spans)

    monkeypatch.setattr(active_learning, "seeds_labeler", watching)
    arguments = tmp_path / "small.cfg", "--corpora", tmp_path / "toy", "-o", tmp_path / "out"
    assert "chosen" in run("experiment", *arguments).stdout
    means = json.loads((tmp_path / "out" / "results.json").read_text())["means"]
    assert [(row["strategy"], row["sentences"]) for row in means] == [
        (strategy, count) for strategy in ("chosen", "random") for count in (0, 9, 18)
    ]
    assert means[0]["roles"] == means[3]["roles"] < means[2]["roles"]
    assert [len(texts) - len(FRAMES) for texts in seen] == [0, 9, 18, 15, 15, 0, 9, 18]
    assert [row["estimates"] for row in means] == [0, 0, 1, 0, 0, 0] and means[2]["held"] == 1
    assert {text for texts in seen for text in texts}.isdisjoint(record.text for record in test)
    assert "toy, random" in (tmp_path / "out" / "curves.svg").read_text()
