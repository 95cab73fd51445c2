import logging
import re
from functools import partial

from spacy_semisrl import train as train_by_any_method

from release import FRAMES, lines_of, verbs_of
from support import records, summary

train = partial(train_by_any_method, method="svm", folds=0)


def seeds_for(count):
    pasts = [(frame, past) for frame in FRAMES for past in verbs_of(frame).values()]
    seeds = records(*(line for frame, past in pasts for line in lines_of(frame, past, count)))
    for number, seed in enumerate(seeds):
        seed.keys["id"] = number
    return seeds


def projected(lines):
    projections = records(*lines)
    for record in projections:
        record.frames[0].details["seed"] = "elsewhere"
    return projections


def test_projections_that_mislead_are_dropped(caplog):
    caplog.set_level(logging.INFO)
    swapped = (
        re.sub(r"(\(\w+\))(.*?)(\(\w+\))", r"\3\2\1", line, count=1)
        for past in verbs_of("Buying").values()
        for line in lines_of("Buying", past, 300, seed=1)
    )
    seeds = seeds_for(4)
    texts = {seed.text for seed in seeds}
    nlp = train(seeds + [record for record in projected(swapped) if record.text not in texts])
    assert re.search(r"Cross-validated on 60 seeds.*so they count not at all", caplog.text)
    assert summary(nlp("The farmer bought a cart."))[0][1][0] == ("Buyer", "The farmer")


def test_projections_that_teach_are_kept(caplog):
    caplog.set_level(logging.INFO)
    train(seeds_for(4) + projected(lines_of("Buying", "bought", 30, seed=1)))
    assert "so they count at" in caplog.text


def test_too_few_seeds_are_not_cross_validated(caplog):
    caplog.set_level(logging.INFO)
    train(seeds_for(1) + projected(lines_of("Buying", "bought", 3, seed=1)))
    assert "to cross-validate it takes 50 seeds" in caplog.text and "there are 15" in caplog.text
