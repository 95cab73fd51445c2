from dataclasses import replace

from spacy_semisrl import evaluate
from spacy_semisrl.data.definitions import FrameDefinition
from spacy_semisrl.evaluation.peers import conll2005_score, open_sesame_score

from support import records


def counts(tally):
    return tally.right, tally.predicted, tally.gold


def test_conll2005_needs_punctuation_and_all_pieces_but_not_the_sense():
    gold, predicted = records(
        '[Ann](ARG0) [said](@say.01) ["yes"](ARG1) [then](ARGM-TMP) [too](ARG2)',
        '[Ann](ARG0) [said](@say.02) "[yes](ARG1)" [then](ARGM-TMP) too',
    )
    time, other = gold.frames[0].roles[2:]
    gold.frames[0].roles[2:] = [replace(time, spans=time.spans + other.spans)]
    assert counts(conll2005_score([(gold, predicted)])) == (1, 3, 3)


def test_conll2005_is_reported_only_with_predicates_given():
    (gold,) = records("[Ann Lee](ARG0) [left](@leave.01)")
    assert evaluate([gold], [gold])["by_peers"] == {}
    given = replace(gold, frames=[replace(gold.frames[0], details={"given": "frames"})])
    assert evaluate([gold], [given])["by_peers"]["CoNLL-2005"]["f1"] == 100


def test_open_sesame_halves_all_but_core_roles_and_takes_unknown_roles_for_none():
    types = {"Agent": "Core", "Act": "Core-Unexpressed", "Time": "Peripheral"}
    definitions = {"Do": FrameDefinition("Do", "", types, [])}
    (full,) = records("[Ann](Agent) [did](@Do) [it](Act) [then](Time)")
    unknown = replace(full, frames=[replace(full.frames[0], roles=None)])
    assert counts(open_sesame_score([(full, full)], definitions)) == (2, 2, 2)
    assert counts(open_sesame_score([(unknown, full)], definitions)) == (0, 2, 0)
