import pytest
from hypothesis import given

from spacy_semisrl import SemisrlError
from spacy_semisrl.treebank import score

from trees import random_trees, tree_of, trees_of

GOLD = "(TOP (S (NP-SBJ (DT The) (NN dog)) (VP (VBD ran) (PRT (RP off))) (. .)))"
PARSED = "(TOP (S (DT The) (NP (NN dog) (VBD ran)) (ADVP (RB off) (. .))))"


def counts(scores):
    return scores["matched"], scores["gold"], scores["parsed"]


def with_parameters(tmp_path, text, gold=GOLD, parsed=PARSED):
    (tmp_path / "a.prm").write_text(text)
    return score(trees_of(gold), trees_of(parsed), params=tmp_path / "a.prm")


def test_by_default_the_root_and_punctuation_do_not_count():
    scores = score(tree_of(GOLD), tree_of(PARSED))
    assert counts(scores) == (1, 4, 3) and counts(scores["unlabelled"]) == (2, 4, 3)
    assert scores["f1"] == pytest.approx(200 / 7, abs=1e-4)
    assert (scores["crossing_brackets"], scores["tagging_accuracy"]) == (1, 75)
    assert scores["nodes_per_word"] == {"gold": 0.8, "parsed": 0.6}
    assert counts(scores["categories"]["NP"]) == (0, 1, 1)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# nothing\n", (2, 5, 4)),
        ("DELETE_LABEL TOP\nEQ_LABEL ADVP PRT", (1, 4, 3)),
        ("DELETE_LABEL TOP\r\n\r\nDELETE_LABEL .  \nEQ_LABEL ADVP PRT", (2, 4, 3)),
        ("LABELED 0\nDELETE_LABEL .", (3, 5, 4)),
        ("DELETE_LABEL PRT\nEQ_LABEL ADVP PRT", (2, 4, 3)),
    ],
)
def test_parameter_files(tmp_path, text, expected):
    assert counts(with_parameters(tmp_path, text)) == expected


def test_equal_words_and_the_cutoff(tmp_path):
    gold, parsed = "(S (NN colour))\n(S (NN a) (NN b))", "(S (NN color))\n(X (NN a) (NN b))"
    scores = with_parameters(tmp_path, "EQ_WORD color colour\nCUTOFF_LEN 1", gold, parsed)
    assert (scores["f1"], scores["cutoff"]["f1"]) == (50, 100)


@pytest.mark.parametrize("line", ["CUTOFF_LEN many", "EQ_LABEL ADVP", "DELETE_LABEL"])
def test_a_mistake_in_the_parameters_has_its_line(tmp_path, line):
    with pytest.raises(SemisrlError, match=r"a\.prm:2: "):
        with_parameters(tmp_path, f"DEBUG 0\n{line}")


def test_a_repeated_bracket_is_matched_once_and_functions_count_apart():
    scores = score(tree_of("(NP-SBJ (NP (NNS a)))"), tree_of("(NP-TMP (NP-LOC (NP (NNS a))))"))
    assert counts(scores) == (2, 2, 3) and counts(scores["with_functions"]) == (1, 2, 3)


def test_a_phrase_with_a_gap_matches_only_the_same_words():
    gold = tree_of("(S (VP (NN 0=a) (VVPP 2=c)) (VAFIN 1=b))")
    assert counts(score(gold, tree_of("(S (VP (NN a) (VAFIN b) (VVPP c)))"))) == (1, 2, 2)


def test_another_parsers_empty_tree_is_a_failure(tmp_path):
    (tmp_path / "parsed.mrg").write_text(f"(())\n{GOLD}")
    scores = score(trees_of(f"{GOLD}\n{GOLD}"), tmp_path / "parsed.mrg")
    assert (scores["not_parsed"], scores["recall"], scores["precision"]) == (1, 50, 100)


def test_rules_that_training_lacks():
    gold = trees_of("(S (NP (NNS a)) (NP (NNS b)))")
    assert score(gold, gold, train=tree_of("(S (NP (NNS a)))"))["test_rules"] == {
        "rules": 2,
        "unseen_rules": 1,
        "uses": 3,
        "unseen_uses": 1,
    }


@pytest.mark.parametrize(
    ("parsed", "message"),
    [
        (
            PARSED.replace("dog", "cat"),
            ":1: the words differ from those of .*'cat' instead of 'dog'",
        ),
        (f"{PARSED}\n{PARSED}", ":2: .*the gold trees end after 1 tree"),
    ],
)
def test_other_sentences_are_refused(parsed, message):
    with pytest.raises(SemisrlError, match=message):
        score(tree_of(GOLD), trees_of(parsed))


@given(random_trees())
def test_a_tree_is_its_own_perfect_parse(tree):
    scores = score(tree, tree, scheme="negra")
    assert scores["with_functions"]["matched"] == scores["gold"] == scores["parsed"]
    assert (scores["crossing_brackets"], scores["complete_match"], scores["not_parsed"]) == (
        0,
        100,
        0,
    )


def test_evalbs_own_output_sentence_by_sentence(data):
    folder = data / "treebanks" / "reference"
    scores = score(folder / "test.mrg", folder / "parsed.mrg", params=folder / "collins.prm")
    _, table, summary = (folder / "evalb.txt").read_text().split("=" * 76)
    keys = [
        "length",
        "recall",
        "precision",
        "matched",
        "gold",
        "parsed",
        "crossing_brackets",
        "words",
        "right_tags",
    ]
    for sentence, line in zip(scores["per_sentence"], table.strip().split("\n"), strict=True):
        _, length, _, *evalb_values, _ = map(float, line.split())
        assert [sentence[key] for key in keys] == pytest.approx(
            [length, *evalb_values], abs=0.00501
        )
    keys = "recall precision f1 complete_match crossing_brackets no_crossing two_or_less_crossing"
    lines = summary.partition("Bracketing")[2].split("\n")
    for key, line in zip(keys.split(), lines, strict=False):
        assert scores[key] == pytest.approx(float(line.partition("=")[2]), abs=0.00501)


def test_an_unknown_parameter_is_a_warning_as_in_evalb(tmp_path, caplog):
    assert counts(with_parameters(tmp_path, "DEBUG 0\nLABELLED 0")) == (2, 5, 4)
    assert "a.prm:2: 'LABELLED'; is it LABELED?" in caplog.text
    with pytest.raises(SemisrlError, match=r"a\.prm: no line starts with one of"):
        with_parameters(tmp_path, GOLD)


def test_the_keywords_that_disco_dop_adds(tmp_path, caplog):
    gold = "(S (VP (NN 0=a) (VVPP 2=c)) (VAFIN 1=b) (NP (NN 3=d) (XY 4=&)))"
    parsed = "(S (VP (NN 0=a) (VVPP 2=c)) (VAFIN 1=b) (NP (NN 3=d)) (XY 4=&))"
    assert counts(with_parameters(tmp_path, "DISC_ONLY 0", gold, parsed)) == (2, 3, 3)
    assert counts(with_parameters(tmp_path, "DELETE_WORD &", gold, parsed)) == (3, 3, 3)
    assert counts(with_parameters(tmp_path, "DISC_ONLY 1", gold, parsed)) == (1, 1, 1)
    assert not caplog.text
