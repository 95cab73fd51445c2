"""The method "seeds". All sentences and labels are model-written."""

import logging
import pickle
import random
import re
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
import spacy

from spacy_semisrl import SemisrlError, label, read, train
from spacy_semisrl.data.records import Record
from spacy_semisrl.models.batch import marginals
from spacy_semisrl.models.seeds.embeddings import Embeddings
from spacy_semisrl.models.seeds.lexicon import ExpandedLexicon, Expansion
from spacy_semisrl.syntax.lexicon import Lexicon, PredicateType
from spacy_semisrl.syntax.scheme import choose_scheme
from spacy_semisrl.syntax.tree import DependencyTree
from spacy_semisrl.training.word_space import count_word_space

from support import EXAMPLE, ODD_TEXTS, check_frames, on_tree, records, run, summary, tree_doc

FIVE = (
    "[Norvale](Buyer) [acquired](@Deal) [Brightwell](Asset).",
    "[The fund](Buyer) [bought](@Deal) [the airport](Asset).",
    "[A rival](Buyer) [acquired](@Deal) [the brewery](Asset).",
    "[The mill](Asset) was [bought](@Deal) [by a bank](Buyer).",
    "[Acme](Buyer) [bought](@Deal) [a farm](Asset).",
)
UNRELATED = ["visited", "painted", "closed", "built", "left", "sued", "gained", "raised", "paid"]
# en_core_web_md gives these the vector of "purchase", or of "paying".
ALIKE_IF_PRUNED = ["selected", "stored", "owed", "spent"]


def learn(nlp, *lines, **config):
    nlp.add_pipe("role_labeler", config=config).initialize(nlp=nlp, seeds=records(*lines))
    return nlp


def targets(nlp, text):
    return [" ".join(piece.text for piece in frame.targets) for frame in nlp(text)._.frames]


def test_five_typed_seeds_find_related_words_and_no_others(nlp):
    learn(nlp, *FIVE)
    assert targets(nlp, "The acquisition of the airport failed.") == ["acquisition"]
    assert targets(nlp, "The company bought up the shares.") == ["bought up"]
    for verb in UNRELATED + ALIKE_IF_PRUNED:
        assert targets(nlp, f"The company {verb} the airport.") == []


def test_no_word_is_taken_on_a_shared_vector_alone(nlp, deals):
    learn(nlp, *FIVE, "[The city](Payer) [paid](@Payment) [the fee](Money).")
    for verb, pipeline in product(ALIKE_IF_PRUNED, (nlp, deals)):
        assert targets(pipeline, f"The company {verb} $5 million.") == []


def test_a_synonym_is_taken_if_the_word_space_agrees(base):
    alike, other = np.eye(2, dtype=np.float32)
    embeddings = Embeddings(base.vocab, {"buy": alike, "purchase": alike, "store": other}, None)
    buy = [PredicateType("buy", "v")]
    for trusts_pruned, expected in (False, [["v"], (), ()]), (True, [["v"]] * 3):
        expansion = Expansion("related", True, trusts_pruned)
        lexicon = ExpandedLexicon(Lexicon(buy), buy, expansion, embeddings)
        assert lexicon.new_word_classes(["purchase", "store", "select"]) == expected


def test_no_frame_is_certain(nlp):
    learn(nlp, *FIVE)
    for text in "Bolt bought a ship.", "The acquisition of a ship failed.":
        assert 0.3 < nlp(text)._.frames[0].score < 1


@pytest.mark.parametrize(
    ("config", "found"),
    [
        ({}, ["acquisition", "bought", "acquired"]),
        ({"exclude": ["Acquisition", "acquired"]}, ["bought"]),
        ({"new_words": False}, ["bought", "acquired"]),
    ],
)
def test_words_can_be_ruled_out(nlp, config, found):
    text = "The acquisition of a ship failed. Acme bought a mill. A bank acquired the port."
    assert targets(learn(nlp, *FIVE, **config), text) == found


def test_train_lists_the_new_words_and_a_stored_pipeline_can_rule_one_out(tmp_path):
    (tmp_path / "seeds.roles").write_text("\n".join(FIVE))
    (tmp_path / "raw.txt").write_text(
        "The acquisition of a ship failed. The acquisition of the port failed. It rained."
    )
    paths = tmp_path / "seeds.roles", "--text", tmp_path / "raw.txt", "-o", tmp_path / "out"
    assert "Deal: acquisition (2)" in run("train", *paths, "--exclude", "acquire").output
    text = "The acquisition of a ship failed. A bank acquired the port."
    assert targets(spacy.load(tmp_path / "out"), text) == ["acquisition"]
    config = {"components.frame_identifier.exclude": ["acquisition"]}
    assert targets(spacy.load(tmp_path / "out", config=config), text) == ["acquired"]


def test_a_target_of_several_words_generalises(nlp):
    learn(
        nlp,
        "[The bank](Victim) suffered a [data breach](@Leak).",
        "A [security breach](@Leak) hit [the hospital](Victim).",
        "[The shop](Victim) reported a [network breach](@Leak) on Monday.",
    )
    assert targets(nlp, "The airline suffered a privacy breach.") == ["privacy breach"]


def test_a_predicates_own_seed_outweighs_its_frames(nlp):
    learn(
        nlp,
        *FIVE[:3],
        "[A rival](Buyer) [purchased](@Deal) [the brewery](Asset).",
        "[Calder Rail](Seller) [sold](@Deal) [its freight business](Asset) to [a fund](Buyer).",
    )
    for subject, thing in product(["Acme", "The fund", "A rival"], ["the plant", "two ships"]):
        for verb, role in ("sold", "Seller"), ("bought", "Buyer"):
            expected = [("Deal", [(role, subject), ("Asset", thing)])]
            assert summary(nlp(f"{subject} {verb} {thing}.")) == expected


@pytest.mark.parametrize(
    ("seed", "text", "roles"),
    [
        (
            "[The union](Plaintiff) filed a [suit](@Suing) against [the mill](Defendant).",
            "The city filed a suit against the bank.",
            [("Plaintiff", "The city"), ("Defendant", "the bank")],
        ),
        (
            "[Acme](Buyer) said it signed an agreement to [acquire](@Deal) [the mill](Asset).",
            "Bolt said it signed an agreement to acquire the port.",
            [("Buyer", "Bolt"), ("Asset", "the port")],
        ),
        (
            "[The board](Voter) [elected](@Vote) [Smith](Person) [president](Office).",
            "The members elected Jones chairman.",
            [("Voter", "The members"), ("Person", "Jones"), ("Office", "chairman")],
        ),
    ],
)
def test_a_filler_may_lie_anywhere_in_the_sentence(nlp, seed, text, roles):
    assert summary(learn(nlp, seed)(text))[0][1] == roles


def test_each_role_has_its_own_edges_unless_a_style_is_named(nlp):
    seeds = [
        f"The [{buyer}](Buyer) [bought](@Deal) [the {thing}](Asset) for [${price}](Price)."
        for buyer, thing, price in [("bank", "mill", 5), ("fund", "port", 9), ("firm", "farm", 7)]
    ]
    text = "The club bought the boat for $3."
    learned = [("Buyer", "club"), ("Asset", "the boat"), ("Price", "$3")]
    assert summary(learn(nlp, *seeds)(text))[0][1] == learned
    nlp.remove_pipe("role_labeler")
    phrases = [("Buyer", "The club"), ("Asset", "the boat"), ("Price", "for $3")]
    assert summary(learn(nlp, *seeds, spans="phrase")(text))[0][1] == phrases


@pytest.mark.parametrize("method", ["seeds", "corpus"])
def test_a_role_may_have_several_fillers(nlp, method):
    days, names = ["Monday", "Friday", "Sunday"], ["Ann", "Bo", "Eve", "Max", "Sue"]
    seeds = [
        f"[{name}](Agent) [left](@Go) [on {day}](Time) [at noon](Time)."
        for name, day in product(names, days)
    ]
    roles = summary(learn(nlp, *seeds, method=method)("Tom left on Tuesday at noon."))[0][1]
    assert roles == [("Agent", "Tom"), ("Time", "on Tuesday"), ("Time", "at noon")]


def test_the_marginals_of_a_repeatable_label_are_exact():
    generator = np.random.default_rng(0)
    for factor in 0.0, 0.05, 0.5, 1.0:
        logits = generator.normal(0, 2, 5).astype(np.float32)
        states = np.array(list(product([0, 1], repeat=5)))
        weights = np.exp(states @ logits) * factor ** (states.sum(axis=1) - 1).clip(0)
        marginals(logits, np.array([factor], np.float32), False)
        assert logits == pytest.approx(weights @ states / weights.sum(), abs=1e-5)


@pytest.mark.parametrize("component", ["role_labeler", "role_projector"])
def test_a_date_is_no_price(nlp, component):
    seeds = records("[Acme](Buyer) [bought](@Deal) [the mill](Asset) [for $40 million](Price).")
    nlp.add_pipe(component).initialize(nlp=nlp, seeds=seeds)
    assert "Price" not in dict(summary(nlp("Bolt bought the port in August."))[0][1])
    assert dict(summary(nlp("Bolt bought the port for $2 million."))[0][1])["Price"]


def test_projection_gives_an_amount_no_role_of_another_preposition(nlp):
    seeds = records("[Acme](Buyer) [bought](@Deal) [it](Asset) [from a utility](Seller).")
    nlp.add_pipe("role_projector").initialize(nlp=nlp, seeds=seeds)
    assert summary(nlp("Bolt bought it for $9 million."))[0][1] == [
        ("Buyer", "Bolt"),
        ("Asset", "it"),
    ]


def test_a_role_of_nominals_is_left_empty_rather_than_given_to_an_adverb(deals):
    for adverb in "not", "never", "also", "quickly":
        ((_, roles),) = summary(deals(f"It said it would {adverb} sell its mills."))
        assert roles == [("Seller", "it"), ("Asset", "its mills")]


def test_the_one_who_signs_an_agreement_to_buy_is_the_buyer(deals):
    for words in "signed an agreement", "has signed a letter of intent", "is in talks":
        roles = summary(deals(f"Acme {words} to buy the mill."))[0][1]
        assert roles == [("Buyer", "Acme"), ("Acquired", "the mill")]


def test_a_negative_seed_does_not_spread_to_its_predicate(deals):
    for text in "Google bought YouTube.", "Acme acquired Bolt.", "The bank dismissed four clerks.":
        assert deals(text)._.frames[0].score > 0.4


def test_a_role_may_be_a_preposition_alone(nlp):
    line = "[{}](A0) [sold](@Sale) [it](A1) [to](A2) {} [for](A3) cash."
    learn(nlp, line.format("Ann", "Bo"), line.format("Eve", "Max"), line.format("Sue", "Tom"))
    roles = [("A0", "Joe"), ("A1", "it"), ("A2", "to"), ("A3", "for")]
    assert summary(nlp("Joe sold it to Kim for gold.")) == [("Sale", roles)]


def test_each_piece_of_a_split_role_is_learned_and_a_shared_head_is_reported(nlp, caplog):
    learn(
        nlp,
        "[Prices](Message), [Ann](Speaker) [said](@Say), [will rise](+Message).",
        "[[Bo](Agent)](Victim) [shaved](@Groom).",
    )
    (frame,) = nlp("Prices, Ann said, will rise.")._.frames
    roles = [(role.name, [span.text for span in role.spans]) for role in frame.roles]
    assert roles == [("Message", ["Prices", "will rise"]), ("Speaker", ["Ann"])]
    assert "another role has their head (1)" in caplog.text


def test_a_role_that_is_seldom_split_is_learned_with_all_its_pieces(nlp):
    names, things = ["Ann", "Bo", "Eve", "Max"], ["Prices", "Wages", "Rents"]
    times = "[on Monday](Time) [at noon](Time)"
    seeds = [
        f"[{name}](Speaker) [said](@Say) [{thing.lower()} will rise](Message) {times}."
        for name, thing in product(names, things)
    ]
    seeds += [
        f"[{thing}](Message), [{name}](Speaker) [said](@Say), [will rise](+Message)."
        for name, thing in zip(names, things, strict=False)
    ]
    seeds += [
        f"[On Monday](Time) [{name}](Speaker) [said](@Say) [so](Message), "
        "[at noon](+Time), [in May](+Time)."
        for name in names[:3]
    ]
    labeler = learn(nlp, *seeds).get_pipe("role_labeler")
    assert labeler.labels == ("Message", "Speaker", "Time")

    def pieces(text, name):
        (frame,) = nlp(text)._.frames
        return [[span.text for span in role.spans] for role in frame.roles if role.name == name]

    assert pieces("Costs, Tom said, will rise.", "Message") == [["Costs", "will rise"]]
    text = "Tom said costs will rise on Monday at noon."
    assert pieces(text, "Message") == [["costs will rise"]]
    assert pieces(text, "Time") == [["on Monday"], ["at noon"]]
    text = "On Monday Tom said so, at noon, in May."
    assert pieces(text, "Time") == [["On Monday", "at noon", "in May"]]


def test_a_predicate_may_have_many_frames(nlp):
    things = ["train", "pill", "photo", "test", "risk", "bath", "seat", "bribe"]
    learn(nlp, *(f"[She](Agent) [took](@{thing}) a {thing}." for thing in things))
    asked = records(*(f"She [took](@?) a {thing}." for thing in things))
    assert [record.frames[0].frame for record in label(nlp, asked, given="targets")] == things


def test_scores_do_not_depend_on_the_place_in_a_batch(deals):
    texts = ["They said it had sold and bought mills.", "Sell the mill to a bank."]
    assert (
        label(deals, list(map(Record, texts)))[1].frames
        == label(deals, [Record(texts[1])])[0].frames
    )


def random_seeds():
    seeds = read(EXAMPLE / "seeds.roles", complete=True)
    return [replace(seed, details={"random": True}) for seed in seeds]


def test_a_teachers_labels_stay_out_of_the_folds(deals, caplog):
    caplog.set_level(logging.INFO)
    train(random_seeds(), text=EXAMPLE / "raw.txt", teacher=deals, folds=2)
    train(random_seeds(), folds=2)
    taught, alone = re.findall(r"\n  events .*\n  roles .*", caplog.text)
    assert taught == alone and "measured with no teacher" in caplog.text


def test_it_survives_odd_text_pickling_and_two_processes(deals):
    expected = [summary(deals(text)) for text in ODD_TEXTS]
    docs = list(deals.pipe(ODD_TEXTS, n_process=2, batch_size=3))
    assert list(map(summary, docs)) == expected and any(expected)
    for doc in docs:
        check_frames(doc)
    assert list(map(summary, pickle.loads(pickle.dumps(deals)).pipe(ODD_TEXTS))) == expected


def test_it_needs_no_vectors_and_no_parser():
    tree = "{0}/{0}/NOUN/1/nsubj nahm/nehmen/VERB/1/root {1}/{1}/NOUN/1/obj"
    seeds = [
        on_tree(f"[{who}](Agent) [nahm](@Taking) [{what}](Theme)", tree.format(who, what))
        for who, what in [("Anna", "Geld"), ("Otto", "Brot")]
    ]
    nlp = train(seeds, base="blank:de", method="seeds")
    doc = nlp(tree_doc(tree.format("Eva", "Obst"), nlp.vocab))
    assert summary(doc) == [("Taking", [("Agent", "Eva"), ("Theme", "Obst")])]


def test_the_word_space_puts_words_of_like_contexts_together():
    generator, scheme = random.Random(0), choose_scheme("ud", (), "")
    vocab, trees = spacy.blank("xx").vocab, []
    for _ in range(6000):
        group = generator.randrange(45)
        noun, verb = (f"{kind}{group}x{generator.randrange(10)}" for kind in "nv")
        description = f"{noun}/{noun}/NOUN/1/nsubj {verb}/{verb}/VERB/1/root"
        trees.append(DependencyTree(tree_doc(description, vocab), scheme))
    assert count_word_space(trees[:100]) == {}
    space = count_word_space(trees)
    for word in "n0x0", "n7x3", "v21x5":
        others = (other for other in space if other != word)
        nearest = max(others, key=lambda other: space[other] @ space[word])
        assert nearest.split("x")[0] == word.split("x")[0]


def test_cross_validation_leaves_the_pipeline_as_it_is(caplog):
    caplog.set_level(logging.INFO)
    asked = [Record(line) for line in (EXAMPLE / "new.txt").read_text().splitlines()]
    for method in "seeds", "svm":
        pipelines = (train(random_seeds(), method=method, folds=n) for n in (0, 2))
        without, with_folds = (label(nlp, asked) for nlp in pipelines)
        assert without == with_folds
    assert caplog.text.count("each held out of training") == 2


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"method": "best"}, "auto, seeds, corpus"),
        ({"folds": 1}, "at least 2"),
        ({"preset": "accurate", "method": "svm"}, "would leave the encoder unused"),
    ],
)
def test_mistakes_are_named(settings, message):
    with pytest.raises(SemisrlError, match=message):
        train(records(*FIVE), base="blank:en", **settings)


def test_real_sentences_of_a_broad_frame_need_not_be_marked_complete(nlp):
    labeler = nlp.add_pipe("role_labeler")
    pairs = ["Add mix", "Heat pour", "Wash shake", "Cool remove", "Rinse cover", "Weigh discard"]
    first = "[{}](@Step) [the sample](Thing) very gently in a clean room, and {} it twice."
    second = "{} the sample very gently in a clean room, and [{}](@Step) [it](Thing) twice."
    real = records(*(line.format(*pair.split()) for pair in pairs for line in (first, second)))
    verbs = "bought acquired purchased obtained procured secured absorbed swallowed won annexed"
    typed = records(*(f"[Acme](Buyer) [{verb}](@Deal) [it](Asset)." for verb in verbs.split()))
    for seeds, found in (real, ["Label"]), (typed, []):
        labeler.initialize(nlp=nlp, seeds=seeds)
        assert targets(nlp, "Label the tube now.") == found


@pytest.mark.parametrize(
    "count", [1, 60, *(pytest.param(n, marks=pytest.mark.slow) for n in (7, 130, 300))]
)
def test_any_number_of_frames_may_have_role_names_of_their_own(nlp, count):
    generator, lines = random.Random(count), []
    verbs = [f"{''.join(letters)}ify" for letters in product("bdfglmnprst", "aeiou", "bdlmnr")]
    for number, verb in enumerate(verbs[:count]):
        doers = generator.sample(["The firm", "A bank", "The union", "A city", "The agency"], 3)
        things = generator.sample(["the plan", "its report", "the network", "the building"], 3)
        a, b, c = (f"[{doer}](Doer{number})" for doer in doers)
        x, y, z = (f"[{thing}](Thing{number})" for thing in things)
        past, base = (f"[{form}](@Event{number})" for form in (verb[:-1] + "ied", verb))
        lines += [
            f"{a} {past} {x} [in March](Time).",
            f"{y.capitalize().replace('(thing', '(Thing')} was {past} by {b}.",
            f"{c} will {base} {z} [for the union](Client{number}).",
        ]
    learn(nlp, *lines)
    asked = [f"The minister {verb[:-1]}ied the law." for verb in verbs[:count]]
    right = sum(
        summary(doc) == [(f"Event{n}", [(f"Doer{n}", "The minister"), (f"Thing{n}", "the law")])]
        for n, doc in enumerate(nlp.pipe(asked))
    )
    assert right >= 0.95 * count
