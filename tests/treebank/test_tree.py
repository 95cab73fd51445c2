import dataclasses
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from spacy_semisrl import SemisrlError
from spacy_semisrl.treebank import Node, Tree, parse, read, transform, write

from trees import TREES, content, random_trees, tree_of

SVG = "{http://www.w3.org/2000/svg}"


def has_right_parents(tree):
    nodes = tree.root.walk()
    return tree.root.parent is None and all(c.parent is n for n in nodes for c in n.children)


@given(
    random_trees(), st.sampled_from(["markovize", "remove_unary", "insert_fields", "virtual_root"])
)
def test_a_node_knows_its_parent_after_any_change(tree, name):
    changed = [*transform(tree, name, scheme="negra"), pickle.loads(pickle.dumps(tree))]
    assert all(map(has_right_parents, [tree, tree.copy(), *changed]))


@pytest.mark.parametrize("name", ["a.export", "a.xml", "a.dbr", "a.mrg"])
def test_a_node_knows_its_parent_as_it_is_read_and_parsed(name, tmp_path):
    write(TREES / "negra-style.dbr", tmp_path / name)
    trees = list(read(tmp_path / name))
    parses = parse(trees[:5], trees, fallback=True)
    assert all(map(has_right_parents, trees + [result.tree for result in parses]))


def test_the_parent_is_no_field():
    assert dataclasses.asdict(tree_of("(NP (NN a))").root)["children"][0]["word"] == "a"


@given(random_trees())
def test_a_tree_prints_as_brackets_that_read_back(tree):
    assert content(tree_of(str(tree))) == content(tree)


def test_words_are_numbered_only_where_there_is_a_gap():
    tree = tree_of("(S (VP-OC (NN 0=a) (VVPP 3=d)) (NP (ART 1=b) (NN 2=c)))")
    assert list(map(str, tree.root.children)) == [
        "(VP-OC (NN 0=a) (VVPP 3=d))",
        "(NP (ART b) (NN c))",
    ]


@given(random_trees())
def test_jupyter_gets_an_image_with_the_words_in_order(tree):
    texts = list(etree.fromstring(tree._repr_svg_()).iter(f"{SVG}text"))
    baseline = max(float(text.get("y")) for text in texts)
    words = sorted((float(t.get("x")), t.text) for t in texts if float(t.get("y")) == baseline)
    assert [text for _, text in words] == [word.word for word in tree.words()]
    assert {phrase.label for phrase in tree.phrases()} <= {text.text for text in texts}


def test_a_control_character_does_not_break_the_image():
    etree.fromstring(Tree(Node("NN", word='a\x1b"<', position=0))._repr_svg_())


def test_deleting_words_removes_their_phrases_and_numbers_the_rest():
    tree = tree_of("(S (INTJ (UH Oh)) (NP (NN a)) (PRN (NN b) (NN c)) (VB d))")
    tree.delete(lambda node: node.label in ("UH", "PRN"))
    assert str(tree) == "(S (NP (NN a)) (VB d))"
    assert [word.position for word in tree.words()] == [0, 1]
    with pytest.raises(SemisrlError, match="no word"):
        tree.delete(lambda node: node.is_word)
    assert len(tree.words()) == 2
