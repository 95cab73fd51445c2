import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk import ParentedTree, tgrep

from spacy_semisrl import SemisrlError
from spacy_semisrl.treebank import read, search

from trees import random_trees, tree_of

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")

LETTERS = {"categories": ["A", "B", "C"], "tags": ["X", "Y"], "functions": [""]}
# The operators that mean the same to NLTK. Its <<' is Tregex's <<-.
OPERATORS = (
    "< > << >> <, >, <- >- <: >: <2 >2 <-2 >-2 <<, >>, <<- >>- <<: >>: . , .. ,, $ $. $, $.. $,,"
)
DESCRIPTIONS = st.sampled_from(["A", "B", "X", "A|Y", "/[AB]/", "/^[A-Z]/"])
SENTENCE = (
    "(S (NP-SBJ-1 (PRP$ My) (NN dog)) (VP (VBD was) (PP-LOC-PRD (IN in) (NP (NNP Rome))))"
    " (: ;) (. .))"
)


def patterns():
    def with_conditions(operands):
        relation = st.builds(
            "{}{} ({})".format,
            st.sampled_from(["", "", "!"]),
            st.sampled_from(OPERATORS.split()),
            operands,
        )
        conditions = st.one_of(
            relation,
            st.builds("{} {}".format, relation, relation),
            st.builds("[{} | {}]".format, relation, relation),
        )
        return st.builds("{} {}".format, DESCRIPTIONS, conditions)

    return with_conditions(st.recursive(DESCRIPTIONS, with_conditions, max_leaves=3))


def found_by_nltk(pattern, trees):
    compiled = tgrep.tgrep_compile(pattern.replace("<<-", "<<'").replace(">>-", ">>'"))
    parented = [ParentedTree.fromstring(str(tree)) for tree in trees]
    # NLTK's leaves are strings, which have no parent or sisters, so only nodes are compared.
    return [
        ParentedTree.pformat(node, margin=10**6)
        for tree in parented
        for node in tree.subtrees(compiled)
    ]


def found(pattern, source):
    return [str(match.node) for match in search(pattern, source)]


@settings(max_examples=150)
@given(patterns(), st.lists(random_trees(LETTERS, crossing=False), min_size=2, max_size=3))
def test_nltk_finds_the_same(pattern, trees):
    for tree in trees:
        tree.root.label = tree.root.label or "C"
        # NLTK takes equal subtrees for the same one, so each word is made different.
        for word in tree.words():
            word.word = f"w{word.position}"
    assert found(pattern, trees) == found_by_nltk(pattern, trees)


@pytest.mark.parametrize(
    "pattern",
    [
        "NP < PP",
        "VP << (NN < /^cells?$/)",
        "NP $. VP !< DT",
        "PP >> (NP $,, /^VB[DZ]$/) [< IN | < TO]",
        "JJ . NN",
        "SBAR .. (VP <, MD)",
    ],
)
def test_nltk_finds_the_same_in_real_trees(data, pattern):
    trees = list(read(data / "treebanks" / "reference" / "test.mrg"))
    assert found(pattern, trees) == found_by_nltk(pattern, trees) != []


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("NP", ["My dog", "Rome"]),
        ("@NP !> S", ["Rome"]),
        ("NP:SBJ", ["My dog"]),
        ("NP-SBJ", ["My dog"]),
        (":PRD", ["in Rome"]),
        ("PP-LOC", ["in Rome"]),
        ("/P$/:/^LOC/", ["in Rome"]),
        ("/-SBJ$/", ["My dog"]),
        ("__:__", ["My dog", "in Rome"]),
        ("NP:SB", []),
        ("__ < PRP$", ["My dog"]),
        ("PRP$ $+ NN", ["My"]),
        ("NN < /^DOG/i", ["dog"]),
        ("dog . was", ["dog"]),
        ("\":\"|'.' > S", [";", "."]),
        ('!NP|VP|":" > S', ["."]),
        ("__ <# VBD", ["was in Rome"]),
        ("NP < NNP | < NN & < VBD", ["Rome"]),
        ("(NP < NN) $++ VP", ["My dog"]),
        ("NP ![< NN | < JJ]", ["Rome"]),
        ("/^N/ == NNP", ["Rome"]),
    ],
)
def test_functions_words_heads_and_the_rest_of_the_syntax(pattern, expected):
    matches = search(pattern, tree_of(SENTENCE), scheme="penn")
    assert [" ".join(word.word for word in match.node.words()) for match in matches] == expected


def test_a_phrase_with_a_gap_precedes_what_follows_its_last_word():
    tree = tree_of("(S (VP (NN 0=a) (VVPP 2=c)) (VAFIN 1=b) (ADV 3=d))")
    assert found("VP . ADV", tree) and found("NN . VAFIN", tree) and not found("VP .. VAFIN", tree)


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("", "character 1: expected a label"),
        ("NP <", "character 5: expected a label"),
        ("NP VP", "character 4: expected a relation"),
        ("NP < (VP", r"expected \) or a relation"),
        ("$, . NN", "in quotes"),
        ("/(/", "no regular expression"),
        ("NP=a < NP", "names for nodes"),
        ("S <+(VP) NP", "paths"),
        ("(" * 60 + "NP", "at most 50 deep"),
    ],
)
def test_a_mistake_in_a_pattern_is_shown(pattern, message):
    with pytest.raises(SemisrlError, match=message):
        search(pattern, tree_of(SENTENCE))


@given(st.text('NP_<>!()[]|&$.,:/"\\ -2#@=', max_size=12))
def test_any_text_is_a_pattern_or_our_own_error(text):
    try:
        matches = list(search(text, tree_of(SENTENCE)))
    except SemisrlError as error:
        assert "the pattern" in str(error)
    else:
        assert all(match.node in match.tree.root.walk() for match in matches)
