import math
from collections import Counter
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_semisrl.treebank import parse, read, score
from spacy_semisrl.treebank.pcfg.parser import MAX_WORDS
from spacy_semisrl.treebank.rules import rules_of

from trees import TREES, content, random_trees, shown, tree_of, trees_of

FEW = {"categories": ["A", "B", "x"], "tags": ["x", "y"], "functions": ["", "", "F"]}
few_trees = random_trees(FEW, crossing=False, most=6)


def all_rules(tree):
    return [*rules_of(tree), ("start", (tree.root.label, tree.root.function, tree.root.is_word))]


def logprobs_of(trees):
    counts = Counter(rule for tree in trees for rule in all_rules(tree))
    totals = Counter(rule[0] for rule in counts.elements())
    return {rule: math.log(count / totals[rule[0]]) for rule, count in counts.items()}


def best_by_search(rules, tags):
    """Return the best log-probability by exhaustive top-down search, skipping unary cycles."""

    @cache
    def best(symbols, start, end, above=frozenset()):
        first, rest = symbols[0], symbols[1:]
        if rest:
            splits = range(start + 1, end)
            sums = (best((first,), start, split) + best(rest, split, end) for split in splits)
            return max(sums, default=-math.inf)
        if first != "start" and first[2]:
            return 0.0 if tags[start:end] == [first[0]] else -math.inf
        expansions = [] if first in above else [rule for rule in rules if rule[0] == first]
        sums = (rules[rule] + best(rule[1:], start, end, above | {first}) for rule in expansions)
        return max(sums, default=-math.inf)

    return best(("start",), 0, len(tags))


@given(st.lists(few_trees, min_size=1, max_size=6), st.lists(few_trees, max_size=3))
def test_the_parse_is_the_best_of_all_and_has_the_probability_of_its_rules(train, others):
    rules, test = logprobs_of(train), train + others
    for tree, result in zip(test, parse(train, test, scheme="penn"), strict=True):
        tags = [word.label for word in tree.words()]
        assert result.logprob == pytest.approx(best_by_search(rules, tags))
        assert [(w.word, w.label) for w in result.tree.words()] == [
            (w.word, w.label) for w in tree.words()
        ]
        if not result.is_failed:
            assert sum(rules[rule] for rule in all_rules(result.tree)) == pytest.approx(
                result.logprob
            )


def test_long_rules_and_unary_chains():
    train = trees_of("(A (B (C" + " (x a)" * 60 + ")))\n(A (B (A (y b))))")
    long, short = parse(train, train)
    assert content(long.tree) == content(train[0]) and long.logprob == pytest.approx(
        math.log(1 / 3)
    )
    assert shown(short.tree) == "(A (y b))"


def test_the_functions_of_test_words_are_not_given_away():
    train = trees_of("(S (NN-SB a) (VVFIN-HD b))\n" * 2 + "(S (NN-OA a) (VVFIN-HD b))")
    (result,) = parse(train, train[-1])
    assert shown(result.tree) == "(S (NN-SB a) (VVFIN-HD b))"


def test_a_failed_parse_is_flat_and_counted(tmp_path, caplog):
    train = trees_of("(TOP (NP (DT a) (NN b)))")
    test = trees_of(
        "(TOP (NP (NN b) (DT a)))\n(TOP (NP (JJ c)))\n(TOP (NP (DT a) (NN b)))\n"
        f"(TOP (NP{' (NN b)' * (MAX_WORDS + 1)}))"
    )
    parse(train, test, tmp_path / "out", logprobs=tmp_path / "logprobs")
    assert (tmp_path / "logprobs").read_text().split() == ["-inf", "-inf", "0.0", "-inf"]
    assert (tmp_path / "out").read_text().startswith("(TOP (NN b) (DT a))\n")
    assert "unseen in training" in caplog.text and "more than 500 words" in caplog.text
    scores = score(test, tmp_path / "out")
    assert (scores["not_parsed"], scores["recall"], scores["parsed_only"]["recall"]) == (3, 25, 100)


def test_empty_elements_are_hidden_from_the_parser():
    tree = tree_of("(S (NP-SBJ-1 (-NONE- *)) (VP (VB Go)))")
    (result,) = parse(tree, tree)
    assert shown(result.tree) == "(S (VP (VB Go)))" and score(tree, result.tree)["f1"] == 100


def test_crossing_branches_are_resolved_and_annotation_is_undone(caplog):
    path = TREES / "negra-style.dbr"
    parsed = [result.tree for result in parse(path, path, apply="annotate_parents,markovize:9")]
    assert "resolve_crossing was applied" in caplog.text
    assert score(path, parsed, apply="resolve_crossing")["f1"] == 100 > score(path, parsed)["f1"]


def test_the_reference_probabilities_on_any_number_of_cores(data):
    folder = data / "treebanks" / "reference"
    train, test = list(read(folder / "train.mrg")), list(read(folder / "test.mrg"))
    expected = list(map(float, (folder / "logprobs.txt").read_text().split()))
    alone, together = parse(train, test, workers=1), parse(train[::-1], test, workers=3)
    assert [result.logprob for result in alone] == pytest.approx(expected, rel=0, abs=1e-6)
    assert [shown(result.tree) for result in alone] == [shown(result.tree) for result in together]


def test_the_fallback_finds_phrases_in_a_sentence_that_has_no_parse():
    train = trees_of("(TOP (S (NP (DT a) (NN b)) (VP (VB c) (NP (DT a) (NN b)))))")
    test = trees_of("(TOP (DT a) (NN b) (DT a) (NN b) (JJ new) (VB c) (DT a) (NN b) (DT a))")
    partial, whole = parse(train, test + train, fallback=True, apply="markovize")
    noun_phrase = "(NP (DT a) (NN b))"
    assert shown(partial.tree) == (
        f"(TOP {noun_phrase} {noun_phrase} (JJ new) (VP (VB c) {noun_phrase}) (DT a))"
    )
    assert partial.is_failed and not whole.is_failed


@given(st.lists(few_trees, min_size=1, max_size=4), few_trees)
def test_a_partial_parse_has_the_words_and_only_rules_of_the_grammar(train, tree):
    (plain,), (result,) = (parse(train, tree, scheme="penn", fallback=on) for on in (False, True))
    assert result.logprob == plain.logprob
    assert [w.word for w in result.tree.words()] == [w.word for w in tree.words()]
    if result.is_failed:
        assert set(rules_of(result.tree)[:-1]) <= set(logprobs_of(train))
    else:
        assert content(result.tree) == content(plain.tree)
