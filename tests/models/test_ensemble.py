import numpy as np
import pytest
import spacy

from spacy_semisrl import SemisrlError

from support import on_tree, summary, tree_doc


class LengthScorer:
    """Learns which lengths of a candidate's head word are ever right, and vetoes the others."""

    def __init__(self, veto):
        self.veto, self.lengths = veto, {}

    def _lengths(self, text, batch):
        forms = text.column("forms")
        return np.array([len(forms[word]) for word in batch.positions[batch.cells()[1], 1]])

    def fit(self, text, batch):
        self.lengths[batch.task] = sorted(set(self._lengths(text, batch)[batch.is_gold()].tolist()))

    def predict(self, text, batch):
        return np.where(np.isin(self._lengths(text, batch), self.lengths[batch.task]), 0, self.veto)

    def to_state(self):
        return self.lengths

    def from_state(self, state):
        self.lengths = state


@spacy.registry.misc("toy.LengthScorer.v1")
def make_length_scorer(veto: float):
    return LengthScorer(veto)


def tree(who, what):
    return f"{who}/{who}/NOUN/1/nsubj took/take/VERB/1/root {what}/{what}/NOUN/1/obj"


SEEDS = [
    on_tree(f"[{who}](Agent) [took](@Taking) [{what}](Theme)", tree(who, what))
    for who in ("Ann", "Bob", "Eve")
    for what in ("tea", "jam", "oil")
]


def roles(nlp):
    return summary(nlp(tree_doc(tree("Max", "sugar"), nlp.vocab)))[0][1]


def test_a_registered_scorer_is_trained_saved_and_loaded(tmp_path):
    plain, nlp = spacy.blank("xx"), spacy.blank("xx")
    plain.add_pipe("role_labeler", config={"method": "corpus"}).initialize(nlp=plain, seeds=SEEDS)
    assert roles(plain) == [("Agent", "Max"), ("Theme", "sugar")]
    scorers = {"length": {"@misc": "toy.LengthScorer.v1", "veto": -20.0}}
    nlp.add_pipe("role_labeler", config={"scorers": scorers}).initialize(nlp=nlp, seeds=SEEDS)
    nlp.to_disk(tmp_path)
    assert roles(nlp) == roles(spacy.load(tmp_path)) == [("Agent", "Max")]


def test_a_scorer_may_not_take_a_built_in_name():
    scorers = {"encoder": {"@misc": "toy.LengthScorer.v1", "veto": -1.0}}
    with pytest.raises(SemisrlError, match="built-in name"):
        spacy.blank("xx").add_pipe("role_labeler", config={"scorers": scorers})
