"""What the method "corpus" adds for a large corpus, here on small ones with the same settings."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
import spacy

from spacy_semisrl import Record, evaluate, label, read, to_allennlp
from spacy_semisrl.models.corpus.wide_candidates import widened
from spacy_semisrl.models.loglinear.candidates import MAX_CANDIDATES, find_candidates
from spacy_semisrl.models.loglinear.targets import target_arrays
from spacy_semisrl.models.text import Target, TextBatch
from spacy_semisrl.syntax.scheme import choose_scheme
from spacy_semisrl.syntax.tree import DependencyTree
from spacy_semisrl.training.calibration import calibrated

from large_corpus import train_as_large
from propbank_release import write_propbank
from release import write_release
from support import ODD_TEXTS, check_frames, records, summary

pytestmark = pytest.mark.slow

PEOPLE = ["Ann", "He", "The clerk", "They", "My aunt"]


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return write_propbank(tmp_path_factory.mktemp("propbank"))


@pytest.fixture(scope="module")
def propbank(release, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained") / "propbank"
    seeds, dev = read(release, part="train"), read(release, part="dev")
    calibrated(train_as_large(seeds, release), dev).to_disk(folder)
    return folder


@pytest.fixture(scope="module")
def framenet(tmp_path_factory):
    """Running text with "put" and "put on", and exemplars in which the tagger errs once."""
    things, places = ["cup", "key", "box", "plate"], ["shelf", "desk", "table"]
    lines = [
        f"[{who}](Agent) [put](@Placing) [the {thing}](Theme) [on the {place}](Goal)."
        for who, thing, place in product(PEOPLE, things, places)
    ]
    for who, thing in product(PEOPLE, ["coat", "hat", "suit", "scarf", "shirt"]):
        lines += [
            f"[{who}](Wearer) [put on](@Dressing) [a {thing}](Garment).",
            f"{who} wore a [{thing}](@Clothing).",
        ]
    seeds = [replace(record, complete=True) for record in records(*lines)]
    exemplars = records(*(f"[{who}](Agent) [pined](@Desiring) for it." for who in PEOPLE))
    exemplars += records("[The tall](Agent) [pines](@Desiring) grew.")
    for record in exemplars:
        record.frames[0].lemma = "pine.v"
    frames = {
        "Trial": (["Agent", "Theme"], ["suit.n"]),
        "Filling": (["Agent"], ["load.v", "get free.v"]),
    }
    definitions = write_release(tmp_path_factory.mktemp("framenet"), {}, frames)
    seeds += [Record(f"It rained on day {day}.", complete=True) for day in range(5)]
    return train_as_large(seeds + exemplars, definitions)


def test_roles_have_their_descriptions_after_saving_and_in_other_processes(propbank):
    nlp = spacy.load(propbank)
    for doc in nlp.pipe(["Eve will sell the farm to Bo soon."] * 2, n_process=2):
        assert [(role.name, role.description) for role in doc._.frames[0].roles] == [
            *(("ARG0", "seller"), ("ARGM-MOD", "modal verb"), ("ARG1", "thing sold")),
            *(("ARG2", "buyer"), ("ARGM-TMP", "time")),
        ]
    (record,) = label(nlp, [Record("We will buy the mill.")])
    assert record.frames[0].details["descriptions"]["ARG1"] == "thing bought"
    description = "[ARG0: We] [ARGM-MOD: will] [V: buy] [ARG1: the mill] ."
    assert to_allennlp(nlp(record.text))["verbs"][0]["description"] == description
    for text in ODD_TEXTS:
        assert all(frame.roles_known for frame in nlp(text)._.frames)


def test_every_verb_is_found_and_the_test_part_is_scored_both_ways(propbank, release):
    nlp, test = spacy.load(propbank), read(release, part="test")
    assert [name for name, _ in summary(nlp("Bo will paint the boat."))] == ["paint.01"]
    scores = evaluate(test, label(nlp, test, given="frames"))
    assert scores["roles"]["f1"] > 90 and scores["by_peers"]["CoNLL-2005"]["f1"] > 90


def test_a_verb_of_two_words_does_not_displace_the_plain_one(framenet):
    roles = [("Agent", "Bo"), ("Theme", "the jar"), ("Goal", "on the stove")]
    assert summary(framenet("Bo put the jar on the stove.")) == [("Placing", roles)]
    frame = framenet("Bo put on a jacket.")._.frames[0]
    assert (frame.name, frame.target.text) == ("Dressing", "put on")
    lexicon = framenet.get_pipe("frame_identifier").annotator.lexicon
    scheme = choose_scheme("english", (), "en")
    trees = (
        DependencyTree(framenet(text), scheme) for text in ("We got free.", "We got free tea.")
    )
    assert [len(lexicon.rivals(tree, 1)) for tree in trees] == [1, 0]


def test_a_mistake_of_the_tagger_gives_no_frame_to_another_word_class(framenet):
    assert summary(framenet("The storm broke two pines.")) == []
    (given,) = label(framenet, records("The storm broke two [pines](@?)."), given="words")
    assert given.frames[0].frame == "Desiring"


def test_a_frame_with_no_example_has_roles(framenet):
    (record,) = label(framenet, records("Bo [loaded](@?) the van."), given="targets")
    assert [record.frames[0].frame, record.frames[0].roles[0].role] == ["Filling", "Agent"]


def test_five_seeds_correct_a_word_on_top_of_the_built_pipeline(framenet):
    def names(text):
        return [frame.name for frame in framenet(text)._.frames]

    lawsuit = "The bank filed a suit against its auditor."
    assert names(lawsuit) == ["Clothing"]
    seeds = records(
        "Acme filed a [suit](@Trial) against Norvale.",
        "The court dismissed the [suit](@Trial).",
        "The [suit](@Trial) alleges fraud.",
        "He wore a grey [suit](@Clothing).",
        "She bought a woollen [suit](@Clothing) and a tie.",
    )
    config = {"new_words": False}
    mine = framenet.add_pipe("frame_identifier", "mine", before="frame_identifier", config=config)
    try:
        mine.initialize(nlp=framenet, seeds=seeds)
        assert names(lawsuit) == ["Trial"] and names("Bo wore a dark suit.") == ["Clothing"]
        assert names("Bo put the jar on the stove.") == ["Placing"]
        assert framenet(lawsuit)._.frames[0].roles_known
        check_frames(framenet(lawsuit))
    finally:
        framenet.remove_pipe("mine")


def test_wide_candidates_are_distinct_spans_of_the_targets_own_text(base):
    texts = [*ODD_TEXTS, "It seems to work.", "I got the job that I applied for."]
    scheme = choose_scheme("english", (), "en")
    text = TextBatch(DependencyTree(doc, scheme) for doc in base.pipe(texts) if len(doc))
    targets = [Target(tree, (word,)) for tree in text.trees for word in range(min(len(tree), 40))]
    positions, _ = target_arrays(text, targets)
    narrow = find_candidates(text.words, positions, False)
    table, starts = widened(text.words, positions, *narrow)
    assert len(table) > len(narrow[0]) and np.diff(starts).max() <= MAX_CANDIDATES
    for (*_, low, high), start, stop in zip(positions, starts, starts[1:], strict=False):
        rows = table[start:stop].tolist()
        assert len({tuple(row[:3]) for row in rows}) == len(rows)
        assert all(low <= row[0] <= row[1] < high and row[3] < high for row in rows)
    words = text.column("forms")
    pieces = {(words[row[1]], words[row[3]]) for row in table.tolist() if row[2] >= 0}
    assert {("it", "work"), ("job", "for")} <= pieces
