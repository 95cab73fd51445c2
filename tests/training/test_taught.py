"""Learning from a teacher's labels. All sentences and labels are model-written."""

from dataclasses import replace

import pytest

from spacy_semisrl import train
from spacy_semisrl.corpus.base_pipeline import BasePipeline
from spacy_semisrl.data.frames import SPANS_KEY
from spacy_semisrl.syntax.examples import is_drawn_at_random, teacher_of
from spacy_semisrl.training.references import references_of, training_set_in
from spacy_semisrl.training.sources import TrainingSources
from spacy_semisrl.training.weights import LOGLINEAR_WEIGHTS
from spacy_semisrl.util.diagnostics import Diagnostics

from support import records, summary

PERSON = "[Acme](Buyer) [bought](@Deal) [the mill](Asset) and fired Bo."


def taught(*lines, **details):
    details = {"teacher": "big-model", **details}
    return [replace(record, complete=True, details=details) for record in records(*lines)]


def read(base, seeds):
    diagnostics = Diagnostics()
    training_set = TrainingSources(seeds=seeds).read(BasePipeline(base), diagnostics)
    diagnostics.report()
    return training_set


def sources_of(training_set):
    return sorted((example.frame.name, example.teacher or "") for example in training_set.examples)


@pytest.mark.parametrize("order", [1, -1])
def test_a_teacher_fills_in_only_what_a_person_left_open(base, caplog, order):
    teachers = (
        "Acme [bought](@Hiring) the mill and fired Bo.",
        "Acme bought the mill and [fired](@Firing) Bo.",
    )
    first, second = taught(*teachers)
    teacher = replace(first, frames=first.frames + second.frames)
    training_set = read(base, [*records(PERSON), teacher][::order])
    assert sources_of(training_set) == [("Deal", ""), ("Firing", "big-model")]
    assert list(map(teacher_of, training_set.complete)) == ["big-model"]
    assert LOGLINEAR_WEIGHTS(training_set.examples[1]) < LOGLINEAR_WEIGHTS(training_set.examples[0])

    training_set = read(base, [replace(records(PERSON)[0], complete=True), teacher][::order])
    assert sources_of(training_set) == [("Deal", "")]
    assert list(map(teacher_of, training_set.complete)) == [None]
    assert not caplog.text


def test_a_person_outranks_a_teacher_in_a_longer_text_too(base):
    seeds = records("It rained. [Acme](Buyer) [bought](@Deal) the mill.")
    training_set = read(base, seeds + taught("Acme bought  the mill", "It [rained](@Rain)."))
    assert sources_of(training_set) == [("Deal", ""), ("Rain", "big-model")]
    assert [tree.doc.text for tree in training_set.complete] == ["It rained."]


def test_the_references_of_spacy_train_keep_who_labelled_what(base):
    seeds = records(PERSON) + taught("Acme bought the mill and [fired](@Firing) Bo.")
    references = references_of(read(base, seeds + taught("It rained.", random=True)))
    restored = training_set_in(references, BasePipeline(base), SPANS_KEY, "auto", Diagnostics())
    assert sources_of(restored) == [("Deal", ""), ("Firing", "big-model")]
    provenance = [(teacher_of(tree), is_drawn_at_random(tree)) for tree in restored.complete]
    assert provenance == [("big-model", False), ("big-model", True)]


def test_taught_records_alone_teach_targets_negatives_and_roles():
    names = ["Ann", "Bo", "Eve", "Max", "Sue", "Tom"]
    lines = [f"[{name}](Buyer) [acquired](@Deal) [a mill](Asset)." for name in names]
    lines += [f"[{name}](Buyer) [acquired](@Deal) [the bank](Asset)." for name in names]
    lines += [f"{name} acquired a taste for it." for name in names]
    nlp = train(taught(*lines), folds=0)
    found = summary(nlp("Joe acquired a farm."))
    assert found == [("Deal", [("Buyer", "Joe"), ("Asset", "a farm")])]
    assert summary(nlp("Joe acquired a taste for tea.")) == []


def test_sentences_that_were_chosen_for_a_teacher_lower_the_threshold():
    lines = [f"[Acme](Buyer) [bought](@Deal) {number} mills." for number in range(12)]

    def threshold(**details):
        nlp = train(taught(*lines, **details), base="en_core_web_sm", folds=0)
        return nlp.get_pipe("frame_identifier").annotator.frame_model.threshold

    assert threshold() == 0.24 < threshold(random=True)
