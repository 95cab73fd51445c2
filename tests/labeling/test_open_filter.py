"""`label --filter` on words that no seed has. All sentences and labels are model-written."""

import logging
from dataclasses import replace
from itertools import product

import pytest

from spacy_semisrl import label
from spacy_semisrl.corpus.base_pipeline import BasePipeline
from spacy_semisrl.data.records import Record
from spacy_semisrl.labeling.open_filter import filter_for
from spacy_semisrl.syntax.lexicon import Lexicon, PredicateType
from spacy_semisrl.syntax.scheme import choose_scheme

from support import records

NAMES = ["Rebels", "Troops", "Planes", "Gunmen"]
ATTACKS = ["attacked", "bombed", "stormed", "raided", "shelled", "assaulted"]
OTHERS = ["liked", "painted", "visited", "described", "cleaned", "measured", "saw", "praised"]
NEW = ["Gunmen ambushed the town.", "Troops are attacking the town.", "Planes invaded the town."]
QUIET = ["We liked the garden.", "She saw the door.", "It is a fine day."]


@pytest.fixture
def student(nlp):
    lines = [f"[{n}](Attacker) [{v}](@Attack) the town." for n, v in product(NAMES, ATTACKS)]
    lines += [f"{name} {verb} the town." for name, verb in product(NAMES, OTHERS)]
    seeds = [replace(record, complete=True) for record in records(*lines)]
    nlp.add_pipe("role_labeler").initialize(nlp=nlp, seeds=seeds)
    return nlp


def passing(nlp, texts):
    labeler = nlp.get_pipe("role_labeler")
    words = filter_for(BasePipeline(nlp), labeler.scheme, [labeler.annotator.lexicon])
    words.prepare(texts)
    return [text for text in texts if words.predicates_in(text)]


def test_it_skips_sentences_and_loses_no_frame_on_a_new_word(student, caplog):
    asked = list(map(Record, NEW + QUIET))
    found = label(student, asked)
    assert label(student, asked, filter=True) == found and found[0].frames and not caplog.text
    assert passing(student, NEW[:2] + QUIET) == NEW[:2]


def test_a_pipeline_with_no_screen_is_not_filtered(student, caplog):
    caplog.set_level(logging.INFO)
    student.get_pipe("role_labeler").annotator.lexicon.screen = None
    asked = list(map(Record, NEW + QUIET))
    assert label(student, asked, filter=True) == label(student, asked)
    assert "All of the text is parsed" in caplog.text


def test_typed_seeds_pass_the_forms_of_related_words(nlp):
    seeds = records("[Acme](Buyer) [acquired](@Deal) [a farm](Asset).")
    nlp.add_pipe("role_labeler").initialize(nlp=nlp, seeds=seeds)
    related = ["Two acquisitions failed.", "It is acquiring a mill."]
    assert passing(nlp, [*related, "It stored the grain."]) == related


def test_a_trained_lemmatizer_gives_the_lemmas_of_new_forms(german):
    class Houses(Lexicon):
        has_new_words = True

        def new_word_classes(self, lemmas):
            return [["n"] if lemma == "haus" else [] for lemma in lemmas]

    lexicon = Houses([PredicateType("kaufen", "v")])
    words = filter_for(BasePipeline(german), choose_scheme("ud", (), ""), [lexicon])
    texts = "Die Tür des Hauses", "Sie kauft es.", "Es regnet."
    words.prepare(texts)
    assert [bool(words.predicates_in(text)) for text in texts] == [True, True, False]
