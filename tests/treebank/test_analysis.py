from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_semisrl.treebank import Node, Tree, score
from spacy_semisrl.treebank.analysis.error_types import errors_of
from spacy_semisrl.treebank.analysis.shared import SharedBrackets
from spacy_semisrl.treebank.parameters import default_parameters
from spacy_semisrl.treebank.parseval import count_brackets
from spacy_semisrl.treebank.scheme import choose_scheme

from trees import NEGRA, random_trees, tree_of, trees_of

SAW = "(S (NP (PRP I)) (VP (VBD saw) {}))"
MAN, PARK = "(NP (DT a) (NN man))", "(NP (DT the) (NN park))"
GLASS, CLAUSE = "(PP (IN with) (NP (NN glass)))", "(SBAR (IN as) (S (VP (VBN told))))"


def in_park(inner="", outer=""):
    return SAW.format(
        f"(NP {MAN} (PP (IN in) {f'(NP {PARK} {inner})' if inner else PARK})) {outer}"
    )


@pytest.mark.parametrize(
    ("gold", "parsed", "kind", "brackets"),
    [
        (SAW.format(f"{MAN} {GLASS}"), SAW.format(f"(NP {MAN} {GLASS})"), "PP attachment", 1),
        (in_park(outer=GLASS), in_park(inner=GLASS), "PP attachment", 5),
        (in_park(inner=GLASS), in_park(outer=GLASS), "PP attachment", 5),
        (in_park(outer=CLAUSE), in_park(inner=CLAUSE), "clause attachment", 5),
        (
            "(S (NP (PRP I)) (ADVP (RB never)) (VP (VBD left)))",
            "(S (NP (PRP I)) (VP (ADVP (RB never)) (VBD left)))",
            "modifier attachment",
            2,
        ),
        (
            "(NP (NP (JJ old) (NNS men)) (CC and) (NP (NNS boys)))",
            "(NP (JJ old) (NP (NNS men)) (CC and) (NP (NNS boys)))",
            "coordination",
            2,
        ),
        (
            "(NP (NML (NN ice) (NN age)) (NN day))",
            "(NP (NN ice) (NN age) (NN day))",
            "NP structure",
            1,
        ),
        ("(S (VP (VB Go) (RB on)))", "(VP (VB Go) (RB on))", "unary node", 1),
        ("(ADJP (RB so) (RB far))", "(ADVP (RB so) (RB far))", "different label", 2),
        (SAW.format(MAN), "(TOP (PRP I) (VBD saw) (DT a) (NN man))", "no parse", 4),
        (
            "(S (NE Uwe) (VAFIN hat) (VP (NN Tee) (VVPP gekocht)))",
            "(S (NE Uwe) (VAFIN hat) (NN Tee) (VVPP gekocht))",
            "clause structure",
            1,
        ),
        (
            "(S (VF (NE Uwe)) (LK (VVFIN kommt)))",
            "(S (MF (NE Uwe)) (LK (VVFIN kommt)))",
            "topological field",
            2,
        ),
    ],
)
def test_one_mistake_is_one_error_of_its_type(gold, parsed, kind, brackets):
    scores = score(tree_of(gold), tree_of(parsed))
    assert scores["errors"] == {kind: {"errors": 1, "brackets": brackets}}
    assert scores["per_sentence"][0]["errors"] == [kind]


@st.composite
def pairs_of_trees(draw):
    """Two trees over the same words, with so few categories that many brackets nearly match."""
    labels = NEGRA | {"categories": ["NP", "PP", "S"], "tags": ["NN", "KON"], "functions": [""]}
    trees = [draw(random_trees(labels, crossing=draw(st.booleans()), most=14)) for _ in range(2)]
    length = max(len(tree.words()) for tree in trees)
    for number, tree in enumerate(trees):
        rest = [Node("NN", word="a", position=p) for p in range(len(tree.words()), length)]
        trees[number] = Tree(Node("VROOT", tree.parentless + rest))
        for word in trees[number].words():
            word.word = "a"
    return trees


@settings(max_examples=150)
@given(pairs_of_trees(), st.booleans())
def test_the_errors_account_for_each_wrong_bracket_once(trees, is_labelled):
    scheme = choose_scheme("negra")
    parameters = replace(default_parameters(scheme), is_labelled=is_labelled)
    counts = count_brackets(*trees, parameters)
    errors = errors_of(counts, scheme, parameters)
    assert sum(error.brackets for error in errors) == counts.wrong
    assert sum(len(error.missed) for error in errors) == len(counts.gold) - len(counts.matched)
    assert all(error.brackets > 0 for error in errors)


def test_scores_by_function_and_confusions():
    gold = tree_of("(S (NP-SB (NN a)) (VVFIN b) (NP-OA (NN c)) (PP-MO (NN d)) (AP-MO (ADJD e)))")
    parsed = tree_of("(S (NP-OA (NN a)) (VVFIN b) (NP-OA (NN c)) (PP-MO (NN d)) (AVP-MO (ADJD e)))")
    scores = score(gold, parsed)
    assert {f: (s["precision"], s["recall"]) for f, s in scores["functions"].items()} == {
        "MO": (50, 50),
        "OA": (50, 100),
        "SB": (0, 0),
    }
    assert scores["confusions"] == {
        "categories": [{"gold": "AP", "parsed": "AVP", "count": 1}],
        "functions": [{"gold": "SB", "parsed": "OA", "count": 1}],
    }


def test_two_parses_are_tested_against_each_other():
    right, wrong = "(S (NP (NN a)) (VB b))\n", "(S (X (NN a)) (VB b))\n"
    gold = trees_of(right * 20)
    against = score(gold, gold, against=trees_of(wrong * 6 + right * 14))["against"]
    assert (against["f1"], against["sentences_won"], against["sentences_lost"]) == (85, 6, 0)
    change = against["f1_change"]
    assert 0 < change["interval"][0] < change["value"] == 15 < change["interval"][1]
    # Only 2 of the 64 ways to swap six sentences give so large a difference.
    assert change["p"] == pytest.approx(2 / 64, abs=0.006)
    assert against["errors"] == {"different label": {"errors": 6, "brackets": 12}}
    assert score(gold, gold, against=gold)["against"]["f1_change"]["p"] == 1


def test_variants_are_compared_on_the_words_that_both_have():
    parameters = default_parameters(choose_scheme("penn"))
    whole = tree_of("(S (UH oh) (NP (DT a) (UH um) (NN b)) (VP (VB c)))")
    shorter = tree_of("(S (NP (DT a) (NN b)) (VP (VB c)))")
    shared = SharedBrackets(
        count_brackets(shorter, tree_of("(S (NP (DT a) (NN b)) (VB c))"), parameters),
        count_brackets(whole, whole, parameters),
    )
    assert (shared.count, shared.matched(0, False), shared.matched(1, False)) == (3, 2, 3)
