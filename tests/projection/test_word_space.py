import math
from collections import Counter

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from spacy_semisrl import Record, SemisrlError, expand
from spacy_semisrl.projection import word_space
from spacy_semisrl.projection.word_space import WordSpace

from support import records, summary

WORDS = ["a", "b", "c", "d", "e", "the"]
TEXT = [
    Record(text)
    for text in (
        "The dog barks and eats meat.",
        "The hound barks and eats meat.",
        "The wall stands between gardens.",
        "Lee kicked the wall.",
        "Lee kicked the hound.",
    )
]
SEED = "[Lee](Agent) [kicked](@Harm) [the dog](Victim)."


def by_definition(passages, word, window, dimensions, weighting):
    frequency = Counter(word for passage in passages for word in passage)
    contexts = [word for word, _ in frequency.most_common() if word != "the"][:dimensions]
    near = Counter(
        passage[other]
        for passage in passages
        for at in range(len(passage))
        for other in range(max(0, at - window), min(len(passage), at + window + 1))
        if passage[at] == word and other != at
    )
    places = 2 * window * max(frequency[word], 1)
    values = [near[c] / places / (frequency[c] / frequency.total()) for c in contexts]
    if weighting == "pmi":
        values = [math.log(max(value, 1)) for value in values]
    return np.array(values) / max(math.hypot(*values), 1e-12)


@given(
    st.lists(st.lists(st.sampled_from(WORDS), max_size=12), max_size=8),
    st.integers(1, 5),
    st.integers(1, 6),
    st.sampled_from(["ratio", "pmi"]),
)
def test_the_counts_are_those_of_the_definition(passages, window, dimensions, weighting):
    space = WordSpace(window=window, dimensions=dimensions, weighting=weighting)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(word_space, "_WORDS_AT_ONCE", 20)
        space.fit(lambda: passages, {"the"})
    for word, vector in zip(WORDS, space(None, WORDS), strict=True):
        expected = by_definition(passages, word, window, dimensions, weighting)
        assert vector == pytest.approx(expected, abs=1e-5)


def test_it_is_the_default_where_there_are_no_vectors():
    (nearest,) = expand(records(SEED), text=iter(TEXT), k=1, base="en_core_web_sm")
    assert nearest.text == "Lee kicked the hound."


def test_it_is_stored_with_the_projector(tmp_path):
    nlp = spacy.load("en_core_web_sm")
    nlp.add_pipe("role_projector").initialize(nlp=nlp, seeds=records(SEED), text=TEXT)
    nlp.to_disk(tmp_path)
    stored = spacy.load(tmp_path)
    hound, wall = (stored(f"Lee kicked the {word}.")._.frames[0] for word in ("hound", "wall"))
    assert hound.score == nlp("Lee kicked the hound.")._.frames[0].score > wall.score


def test_it_is_registered_and_needs_text(nlp):
    words = {"@misc": "semisrl.WordSpace.v1", "weighting": "pmi"}
    projector = nlp.add_pipe("role_projector", config={"words": words})
    with pytest.raises(SemisrlError, match="counted from raw text"):
        projector.initialize(nlp=nlp, seeds=records(SEED))
    projector.initialize(nlp=nlp, seeds=records(SEED), text=TEXT)
    assert summary(nlp("Bo kicked a cat.")) == [("Harm", [("Agent", "Bo"), ("Victim", "a cat")])]
