import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc

from spacy_semisrl.models.loglinear.candidates import MAX_CANDIDATES, find_candidates
from spacy_semisrl.models.loglinear.features import candidate_features, target_features
from spacy_semisrl.models.loglinear.targets import target_arrays
from spacy_semisrl.models.text import Target, TextBatch
from spacy_semisrl.syntax.scheme import choose_scheme
from spacy_semisrl.syntax.tree import DependencyTree

ENGLISH = choose_scheme("english", [], "en")
LABELS = ["nsubj", "dobj", "prep", "pobj", "relcl", "ccomp", "compound", "det", "cc", "punct"]


def found_for(docs, target, heads_only=False):
    """The candidates and facts of a target in the last Doc, counted in that Doc."""
    trees = [DependencyTree(doc, ENGLISH) for doc in docs]
    text = TextBatch(trees)
    positions, given = target_arrays(text, [Target(trees[-1], (target,))])
    candidates, starts = find_candidates(text.words, positions, heads_only)
    features = candidate_features(text.words, positions, given, candidates, starts)
    spans = np.maximum(candidates[:, :4] - text.starts[trees[-1]], -1)
    return spans.tolist(), features.tolist(), target_features(text.words, positions, given).tolist()


def texts_for(doc, word, heads_only=False):
    spans, _, _ = found_for([doc], [token.text for token in doc].index(word), heads_only)
    return [" + ".join(doc[a : b + 1].text for a, b in (s[:2], s[2:]) if a >= 0) for s in spans]


@pytest.mark.parametrize(
    ("text", "target", "wanted"),
    [
        ("The buyer of the firm is unknown.", "buyer", {"buyer", "of the firm"}),
        ("They built a new nuclear power plant.", "new", {"nuclear power plant", "plant"}),
        ("They found chemical weapons there.", "weapons", {"chemical", "chemical weapons"}),
        ("The board made a quick decision.", "decision", {"The board", "quick"}),
        ("I met the woman who bought the farm.", "bought", {"the woman + who", "the farm"}),
        ("The cat on the roof is asleep.", "on", {"The cat", "the roof"}),
        ("The soup is very hot.", "hot", {"The soup", "very"}),
        ("Ann tried to begin to sell it.", "sell", {"Ann", "it"}),
    ],
)
def test_candidates_go_beyond_subtrees(base, text, target, wanted):
    assert wanted <= set(texts_for(base(text), target))


def test_on_heads_a_candidate_is_a_content_word_or_a_first_name(base):
    found = texts_for(base("Mary Smith went to the old station."), "went", heads_only=True)
    assert {"Mary", "Smith", "station"} <= set(found) and not any(" " in its for its in found)


@given(data=st.data(), size=st.integers(1, 40), heads_only=st.booleans())
def test_on_any_tree_candidates_are_distinct_and_do_not_depend_on_the_batch(
    base, data, size, heads_only
):
    order = data.draw(st.permutations(range(size)))
    heads = {
        word: data.draw(st.sampled_from(order[:at] or [word])) for at, word in enumerate(order)
    }
    deps = ["ROOT" if heads[w] == w else data.draw(st.sampled_from(LABELS)) for w in range(size)]
    tags = data.draw(st.lists(st.sampled_from(["NN", "WDT"]), min_size=size, max_size=size))
    columns = {"heads": [heads[w] for w in range(size)], "deps": deps, "tags": tags}
    doc, other = (Doc(base.vocab, ["a"] * size, pos=["ADP"] * size, **columns) for _ in range(2))
    target = data.draw(st.integers(0, size - 1))
    alone = found_for([doc], target, heads_only)
    assert alone == found_for([other, doc], target, heads_only)
    assert all(0 <= first <= last < size and -1 <= end < size for first, last, _, end in alone[0])
    assert len(set(map(tuple, alone[0]))) == len(alone[0]) <= MAX_CANDIDATES
