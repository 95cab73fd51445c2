"""The method "corpus", through the components and the commands."""

import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
import spacy

from spacy_semisrl import Record, SemisrlError, __version__, evaluate, label, read, train
from spacy_semisrl.training.calibration import calibrated
from spacy_semisrl.training.encoder import are_exemplars

from release import FRAMES, lines_of, verbs_of, write_release
from support import ODD_TEXTS, check_frames, on_tree, records, summary

RUNNING = [
    line
    for frame in FRAMES
    for past in list(verbs_of(frame).values())[:2]
    for line in lines_of(frame, past, 110)
]


def add(nlp, seeds, **settings):
    labeler = nlp.add_pipe("role_labeler", config={"method": "corpus"})
    labeler.initialize(nlp=nlp, seeds=seeds, **settings)
    return labeler


@pytest.fixture(scope="module")
def folder(tmp_path_factory, small_framenet):
    """Over 1,000 complete records. A third verb is only defined."""
    seeds = [replace(record, complete=True) for record in records(*RUNNING)]
    seeds += [Record(f"The {thing} sold well.", complete=True) for thing in ("book", "car", "toy")]
    dev = records(*lines_of("Buying", "bought", 150, seed=1))
    folder = tmp_path_factory.mktemp("corpus") / "pipeline"
    train(seeds, folder, definitions=small_framenet, dev=dev, method="corpus", folds=0)
    return folder


@pytest.fixture(scope="module")
def large(folder):
    return spacy.load(folder)


def test_frames_and_roles_are_found_after_saving_in_two_processes_and_after_pickling(large):
    texts = ["A teacher bought the house from Ann.", "", "Nothing here."] * 2
    roles = [("Buyer", "A teacher"), ("Goods", "the house"), ("Seller", "from Ann")]
    expected = [[("Buying", roles)], [], []] * 2
    assert [summary(doc) for doc in large.pipe(texts, n_process=2, batch_size=2)] == expected
    copy = pickle.loads(pickle.dumps(large))
    assert label(copy, list(map(Record, texts))) == label(large, list(map(Record, texts)))


def test_the_lexicon_has_words_that_nobody_annotated(large):
    assert summary(large("My aunt rented a boat."))[0] == (
        "Buying",
        [("Buyer", "My aunt"), ("Goods", "a boat")],
    )


def test_a_given_target_that_no_lexicon_has_backs_off_to_its_likes(large):
    asked = records("He [developed](@?) a lamp.", "He [xqzzed](@?) it.", "Go[!](@?)")
    names = [record.frames[0].frame for record in label(large, asked, given="targets")]
    assert names == ["Making", "?", "?"]


@pytest.mark.parametrize("text", ODD_TEXTS)
def test_odd_text_gives_sound_frames_or_none(large, text):
    check_frames(large(text))


def test_a_word_that_occurs_twice_has_its_own_roles_each_time(large):
    doc = large("Ann sold a cart, and Bo sold a lamp.")
    assert [frame.target.start_char for frame in doc._.frames] == [4, 24]
    assert [frame.roles[0].span.text for frame in doc._.frames] == ["Ann", "Bo"]


def test_a_threshold_trades_recall_for_precision(large, deals):
    for nlp in large, deals:
        asked = [
            Record("Yesterday the old firm was sold, with all its boats, to a rival in Paris.")
        ]
        low, high = (
            {r.role: r.score for r in label(nlp, asked, threshold=t)[0].frames[0].roles}
            for t in (0.001, 0.7)
        )
        assert high == {key: score for key, score in low.items() if score >= 0.7} != low
        assert nlp.get_pipe("role_labeler").threshold is None
    with pytest.raises(SemisrlError, match="between 0 and 1"):
        label(large, asked, threshold=70)


def test_threads_do_not_get_each_others_thresholds(deals):
    asked = [Record("Yesterday the old firm was sold, with all its boats, to a rival in Paris.")]
    thresholds = [0.001, 0.7] * 10

    def count(threshold):
        return len(label(deals, asked, threshold=threshold)[0].frames[0].roles)

    expected = list(map(count, thresholds))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(count, thresholds)) == expected and expected[0] > expected[1]
    doc = deals(asked[0].text, component_cfg={"role_labeler": {"threshold": 0.001}})
    assert len(doc._.frames[0].roles) == expected[0]


def test_the_ceiling_credits_each_filler_by_itself_and_with_all_its_pieces(large, deals):
    twice = records("[The farmer](Seller) [sold](@Selling) [a boat](Goods) to [old](Goods) Ann.")
    pieces = records("[The farmer](Seller) [sold](@Selling) [a boat](Goods) to old Ann.")
    pieces[0].frames[0].roles[1].spans.append((26, 29))
    # Under the method "seeds" any word can be a filler, but none has a second piece.
    for nlp, expected in (large, [66.67, 50]), (deals, [100, 50]):
        ceilings = [evaluate(gold, gold, ceiling=nlp)["ceiling"] for gold in (twice, pieces)]
        assert ceilings == expected


def test_dev_makes_the_scores_match_it_and_its_training_sentences_are_left_out(nlp, caplog):
    seeds = records(*lines_of("Buying", "bought", 30))
    dev = records(*lines_of("Buying", "bought", 60, seed=1))
    for record in dev[::2]:
        record.frames[0].roles.clear()
    add(nlp, seeds)

    def score():
        return nlp("A teacher bought the house.")._.frames[0].roles[0].score

    before = score()
    calibrated(nlp, [replace(seed, frames=[replace(seed.frames[0], roles=[])]) for seed in seeds])
    assert score() == before > 0.85 and "all their sentences were trained on" in caplog.text
    # Half of the dev records have no roles, so a role is right half of the time.
    calibrated(nlp, dev)
    assert 0.4 < score() < 0.7


def test_the_ceiling_counts_the_fillers_that_a_candidate_has(large, deals):
    gold = records("[The farmer](Seller) [sold](@Selling) an [old boat to](Goods) Ann.")
    assert [evaluate(gold, gold, ceiling=nlp)["ceiling"] for nlp in (large, deals)] == [50, 100]


def test_an_unmarked_word_is_a_negative_only_in_a_complete_record(nlp):
    marked = records(*lines_of("Selling", "sold", 8))
    others = records(*(f"[{name}](@Name) sold well." for name in ["Ann", "Bo", "Eve", "Max"] * 2))
    others = [replace(record, text=record.text + " " * at) for at, record in enumerate(others)]
    for complete, frames in (False, ["Name", "Selling"]), (True, ["Name"]):
        add(nlp, [replace(record, complete=complete) for record in marked + others])
        assert [frame.name for frame in nlp("Ann sold well.")._.frames] == frames
        nlp.remove_pipe("role_labeler")


def test_one_word_has_several_frames_and_targets_are_of_any_kind(nlp, tmp_path):
    lines = [
        *(
            f"[{who}](Agent) [ran](@Operating) [the {it}](System)."
            for who in ("He", "Ann", "We")
            for it in ("firm", "shop")
        ),
        *(
            f"[{who}](Mover) [ran](@Motion) [to the {it}](Goal)."
            for who in ("He", "Ann", "We")
            for it in ("door", "car")
        ),
        *(
            f"[{who}](Agent) [gave](@Quitting) [the {it}](Thing) [up](@Quitting)."
            for who in ("He", "Ann", "We")
            for it in ("job", "plan")
        ),
        *(
            f"[The {it}](Entity) is [{how}](Degree) [hot](@Heat)."
            for it in ("soup", "tea", "day")
            for how in ("very", "too")
        ),
        *(
            f"We saw [the {it}](Figure) [under](@Place) [a {other}](Ground)."
            for it in ("cat", "dog", "boy")
            for other in ("tree", "bed")
        ),
    ]
    units = {"Motion": (["Mover"], ["dash.v", "take off.v"]), "Other": ([], ["jump.v"])}
    add(nlp, records(*lines), definitions=write_release(tmp_path, {}, units))
    assert [nlp(text)._.frames[0].name for text in ("Bo ran the bank.", "Bo ran to the bank.")] == [
        "Operating",
        "Motion",
    ]
    assert [piece.text for piece in nlp("Bo gave the idea up.")._.frames[0].targets] == [
        "gave",
        "up",
    ]
    assert summary(nlp("The milk is very hot.")) == [
        ("Heat", [("Entity", "The milk"), ("Degree", "very")])
    ]
    assert [frame.name for frame in nlp("He took off and jumped under a bus.")._.frames] == [
        "Motion",
        "Place",
    ]


def test_propbank_gives_an_unseen_verb_its_first_sense_and_the_shared_roles():
    def tree(who, verb, what):
        return f"{who}/{who}/NOUN/1/nsubj {verb}/{verb}/VERB/1/root {what}/{what}/NOUN/1/obj"

    seeds = [
        on_tree(f"[{who}](ARG0) [{verb}](@{verb}.02) [{what}](ARG1)", tree(who, verb, what))
        for who in ("we", "cats", "they")
        for verb in ("see", "like", "want")
        for what in ("fish", "milk")
    ]
    nlp = spacy.blank("en")
    assert add(nlp, seeds).annotator.role_model.spans == "head"
    (found,) = label(
        nlp, [on_tree("[dogs](ARG0) [chase](@?) [cars](ARG1)", tree("dogs", "chase", "cars"))]
    )
    assert (found.frames[0].frame, [r.role for r in found.frames[0].roles]) == (
        "chase.01",
        ["ARG0", "ARG1"],
    )


def test_propbank_on_real_documents(data):
    path = data / "roles" / "up-english" / "en_ewt-up-dev.conllu"
    nlp, test = train(read(path, part="train"), base="blank:en"), read(path, part="test")
    scores = evaluate(test, label(nlp, test, given="frames"))
    assert scores["match"] == "head" and scores["roles"]["f1"] > 72


def test_dev_records_that_are_not_complete_leave_the_detector_as_it_is(large):
    detector = large.get_pipe("frame_identifier").annotator.frame_model.detector
    before = detector.to_state()
    calibrated(large, records(*(f"Lot {number} [sold](@-) well." for number in range(30))))
    assert detector.to_state() == before


def test_the_meta_is_the_pipelines_own(folder):
    meta = json.loads((folder / "meta.json").read_text())
    assert meta["requirements"] == [f"spacy-semisrl>={__version__}"] and not meta.get("performance")


def test_a_few_complete_records_do_not_make_the_other_seeds_samples():
    assert are_exemplars([(1, True), (1, False), (1, False), (0, False)]) == [False] * 3 + [True]
    assert are_exemplars([(1000, True), (9000, False)]) == [False, True]
