"""The estimate of a model's quality, and what `train` says at its end."""

import logging
import re
from dataclasses import replace

import numpy as np
import pytest
import spacy

from spacy_semisrl import Frame, Role, train
from spacy_semisrl.corpus.annotations import training_set_under
from spacy_semisrl.evaluation.bootstrap import credible_range
from spacy_semisrl.syntax.scheme import choose_scheme
from spacy_semisrl.training.estimate import Sample

from release import lines_of
from support import EXAMPLE, records, tree_doc

VOCAB, RANDOM = spacy.blank("xx").vocab, {"random": True}


def sentences(verb, frame, count, details=RANDOM):
    """Parsed records such as "w3 buys it", whose frame has the roles Who and What."""
    parsed = []
    for who in (f"w{number}" for number in range(count)):
        line = f"[{who}](Who) [{verb}](@{frame}) [it](What)" if frame else f"{who} {verb} it"
        record = replace(records(line)[0], complete=True, details=details)
        tree = f"{who}/{who}/NOUN/1/nsubj {verb}/{verb}/VERB/1/root it/it/PRON/1/obj"
        parsed.append((record, tree_doc(tree, VOCAB)))
    return parsed


def sample_of(*parts, folds=5):
    parsed = [pair for part in parts for pair in part]
    return Sample(training_set_under(choose_scheme("ud", (), ""), parsed), folds)


class Rules:
    """Finds Buy on "buys" and "rains", with the right Who and no What, and nothing that it saw."""

    def __init__(self, training_set):
        self.seen = set(training_set.trees())

    def annotate(self, given, threshold):
        assert self.seen.isdisjoint(given)
        return {
            tree: [Frame("Buy", (tree.doc[1:2],), (Role("Who", (tree.doc[:1],)),))]
            * (tree.forms[1] in ("buys", "rains"))
            for tree in given
        }


def test_only_random_sentences_count_and_false_alarms_and_misses_both_do():
    sample = sample_of(
        sentences("buys", "Buy", 30),
        sentences("sells", "Sell", 10),
        sentences("rains", None, 20),
        sentences("snows", None, 100),
        sentences("takes", "Buy", 50, {}),
    )
    estimate = sample.estimate(sample.predictions(Rules))
    values = {
        level: [rate.value for rate in (rates.precision, rates.recall, rates.f1)]
        for level, rates in estimate.levels.items()
    }
    assert values == {"events": [60, 75, 66.7], "roles": [60, 37.5, 46.2], "rows": [0, 0, 0]}
    assert (estimate.records, estimate.events) == (160, 40)
    assert estimate.levels["rows"].f1.low == 0 and 3 < estimate.levels["rows"].f1.high < 10
    assert [(lag.frame, lag.role) for lag in estimate.lagging] == [("Sell", None), ("Buy", "What")]
    assert "Frames that lag: Sell (0 of 10 found, 0 wrong)\n" in estimate.in_words()


@pytest.mark.parametrize(
    ("events", "others", "details", "tested"),
    [
        (4, 50, RANDOM, 0),
        (5, 0, RANDOM, 5),
        (50, 0, {}, 0),  # Seeds that were picked for their events hide the false alarms.
        (20, 20, {}, 40),
        (20, 20, {"review": "done"}, 0),  # The page chose these.
        (20, 20, RANDOM | {"teacher": "--teacher"}, 0),
    ],
)
def test_there_is_no_figure_from_too_little_or_from_picked_sentences(
    events, others, details, tested
):
    parts = sentences("buys", "Buy", events, details), sentences("snows", None, others, details)
    sample = sample_of(*parts)
    pairs = sample.predictions(Rules)
    assert len(pairs) == tested and (sample.estimate(pairs) is None) == (not tested)
    if tested:
        assert ("not marked as random" in sample.estimate(pairs).in_words()) == (not details)


@pytest.mark.parametrize(("chosen", "trained_on"), [(0, [16] * 5), (60, [70] * 2)])
def test_no_model_lacks_more_than_a_fifth_of_the_records(chosen, trained_on):
    sizes = []
    sample = sample_of(sentences("buys", "Buy", 20), sentences("takes", "Buy", chosen, {}))
    sample.predictions(lambda rest: sizes.append(len(rest.complete)) or Rules(rest))
    assert sizes == trained_on


@pytest.mark.parametrize(("count", "truth"), [(5, 0.1), (5, 0.5), (15, 0.9), (60, 0.3)])
def test_the_interval_holds_the_truth_even_if_a_sentences_items_fail_together(count, truth):
    generator, held = np.random.default_rng(0), 0
    for _ in range(100):
        sizes = generator.integers(1, 6, count)
        right = generator.binomial(sizes, generator.beta(truth, 1 - truth, count))
        low, high = credible_range(np.column_stack([right, sizes]), 0.025, 0.975)
        held += low <= 100 * truth <= high
    assert held >= 90 and high - low < 180 / count**0.5


def test_train_tells_good_labels_from_bad_and_names_the_weak_role(caplog):
    caplog.set_level(logging.INFO)
    lines = lines_of("Buying", "bought", 40)
    noisy = [line.replace("(Goods)", f"(Thing{at % 7})") for at, line in enumerate(lines)]
    f1 = []
    for seeds in lines, noisy:
        caplog.clear()
        marked = [replace(record, complete=True, details=RANDOM) for record in records(*seeds)]
        train(marked, base="en_core_web_sm", folds=2)
        f1.append(int(re.findall(r"(\d+) \(", re.search(r"\n  roles .*", caplog.text)[0])[2]))
    assert f1[0] > 90 and f1[1] < 80
    assert "Roles that lag: Buying.Thing" in caplog.text and "Frames that lag" not in caplog.text


def test_train_puts_losses_first_and_gives_typed_seeds_no_figure(caplog):
    caplog.set_level(logging.INFO)
    lines = lines_of("Buying", "bought", 12)
    seeds = records(*lines, lines[0], "It [rained](@-).", "? [Al](Buyer) [got](@Buying) it.")
    train(seeds, text=EXAMPLE / "new.txt", base="en_core_web_sm")
    warnings = [r.message.split(" (")[0] for r in caplog.records if r.levelno == logging.WARNING]
    assert [line for line in warnings if "vectors" not in line] == [
        "Unchecked suggestions skipped",
        "Duplicates dropped",
    ]
    assert "for the predicates: buy\n" in caplog.text
    assert "quality on your text is unknown" in caplog.text and "F1" not in caplog.text
