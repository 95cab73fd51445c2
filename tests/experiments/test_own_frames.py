import json
from collections import Counter
from dataclasses import replace

import pytest

from spacy_semisrl import SemisrlError, write
from spacy_semisrl.evaluation.events import score_events
from spacy_semisrl.experiments import own_frames
from spacy_semisrl.experiments.own_frames import draw_seeds

from release import FRAMES, lines_of, verbs_of
from support import ROOT, records, run

CONFIG = (ROOT / "spacy_semisrl/configs" / "own-frames.cfg").read_text()


def sentences(count, seed):
    pasts = [(frame, next(iter(verbs_of(frame).values()))) for frame in FRAMES]
    return records(*(line for frame, past in pasts for line in lines_of(frame, past, count, seed)))


def test_a_draw_has_just_enough_events_of_each_frame():
    corpus = [*sentences(20, 0), *records("Nothing happens here.")]
    seeds = draw_seeds(corpus, 3, 0)
    assert Counter(f.frame for seed in seeds for f in seed.frames) == dict.fromkeys(FRAMES, 3)
    assert seeds == draw_seeds(corpus, 3, 0) != draw_seeds(corpus, 3, 1)


@pytest.mark.parametrize(
    ("predicted", "targets", "roles"),
    [
        ("[Ann](A) has [sold](@Sale) [(the boat)](B).", (1, 1, 1), (2, 2, 2)),
        ("[Ann](A) has [sold](@Sale) (the [boat](B)).", (1, 1, 1), (1, 2, 2)),
        ("[Ann](A) has [sold](@Other) ([the boat](B)).", (0, 1, 1), (0, 2, 2)),
        ("Ann has sold (the [boat](@Sale)).", (0, 1, 1), (0, 0, 2)),
    ],
)
def test_targets_may_overlap_and_roles_need_just_their_words(predicted, targets, roles):
    gold, guess = records("[Ann](A) [has sold](@Sale) ([the boat](B)).", predicted)
    assert [tuple(vars(tally).values()) for tally in score_events([(gold, guess)])] == [
        targets,
        roles,
    ]
    twice = replace(gold, frames=gold.frames * 2)
    assert score_events([(gold, twice)])[0].right == 1


def test_the_command_runs_on_a_folder_and_trains_on_no_test_sentence(tmp_path, monkeypatch):
    test = sentences(4, 1)
    write([*sentences(8, 0), *test], tmp_path / "corpora" / "toy" / "train.jsonl")
    write(test, tmp_path / "corpora" / "toy" / "test.roles")
    config = tmp_path / "small.cfg"
    config.write_text(CONFIG.replace("10, 50", "3").replace("[0, 1, 2]", "[0]"))
    seen, preset_on = set(), own_frames.preset_on

    def watching(nlp, preset, training_set):
        seen.update(tree.doc.text for tree in training_set.trees())
        return preset_on(nlp, preset, training_set)

    monkeypatch.setattr(own_frames, "preset_on", watching)
    result = run("experiment", config, "--corpora", tmp_path / "corpora", "-o", tmp_path / "out")
    assert "roles_given" in result.stdout
    means = json.loads((tmp_path / "out" / "results.json").read_text())["means"]
    assert [(row["corpus"], row["events"]) for row in means if not row["text"]][-1] == (
        "toy",
        "all",
    )
    assert min(row["roles"] for row in means) > 60
    assert seen and seen.isdisjoint(record.text for record in test)


def test_a_folder_without_corpora_is_named(tmp_path, base):
    with pytest.raises(SemisrlError, match=r"each is a folder with train\.\* and test\.\*"):
        list(own_frames.corpora_in(tmp_path, "test", base))
