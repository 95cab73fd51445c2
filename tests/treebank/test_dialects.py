"""Files in the layouts of real treebanks, and flawed ones. Those in cases/ are model-written."""

import re
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from spacy_semisrl import SemisrlError
from spacy_semisrl.treebank import convert, parse, read, score, stats, write

from support import ROOT
from trees import content, shown, tree_of, trees_of

CASES = ROOT / "tests" / "treebank" / "cases"


def words_of(trees):
    return [" ".join(word.word for word in tree.words()) for tree in trees]


def test_corpussearch_has_no_ids_comments_or_traces_among_its_words(tmp_path, caplog):
    shutil.copy(CASES / "corpussearch.psd", tmp_path)
    counts = stats(tmp_path)
    assert (counts["sentences"], counts["tokens"], counts["empty_elements"]) == (1, 7, 3)
    assert (counts["scheme"], counts["not_in_scheme"]) == ("corpussearch", {})
    assert re.search(r"CODE nodes skipped.*\n.*corpussearch.psd:1", caplog.text)
    (tree,) = read(tmp_path)
    assert tree.id == "DEMO,1.1" and "(WNP-1 (-NONE- 0))" in str(tree)
    (result,) = parse(tmp_path, tmp_path)
    assert words_of([result.tree]) == ["and saw the ship that sank ."]
    assert score(tmp_path, result.tree)["f1"] == 100


def test_corpussearch_is_written_as_it_was_read(tmp_path):
    convert(CASES / "corpussearch.psd", tmp_path / "again.psd")
    original = (CASES / "corpussearch.psd").read_text().partition("\n\n")[2]
    assert (tmp_path / "again.psd").read_text().split() == original.split()


def test_a_zero_is_a_word_as_a_number_and_in_other_schemes():
    assert stats(tree_of("(IP-MAT (NP (NUM 0)) (C 0) (VBD fell))"))["tokens"] == 2
    assert stats(tree_of("(S (NP (N 0)) (VP (V *)))"))["tokens"] == 2


def test_a_scheme_declares_empty_elements_ignored_nodes_and_lemmas(tmp_path):
    (tmp_path / "mine.toml").write_text(
        "empty_words = ['\\*0\\*']\nempty_tags = ['GAP']\nignored = ['NOTE']\n"
        "id_tags = ['REF']\nlemma_separator = '-'"
    )
    text = "(S (NOTE (X x)) (sn *0*) (GAP e) (V saw-see) (N X-rays-X-ray) (. .-.) (REF 7))"
    (tree,) = trees_of(text, scheme=tmp_path / "mine.toml")
    assert str(tree) == "(S (sn (-NONE- *0*)) (GAP (-NONE- e)) (V saw) (N X-rays) (. .))"
    assert tree.id == "7" and [word.lemma for word in tree.words()[2:]] == ["see", "X-ray", "."]


def test_spmrl_has_lemmas_and_morphology_in_its_tags():
    first, second = read(CASES / "spmrl.ptb")
    for tree in first, second:
        subject = tree.phrases()[0]
        assert (subject.label, subject.function) == ("NP", "SB")
    assert [(w.label, w.function, w.lemma, w.morph) for w in second.words()[2:]] == [
        ("VVFIN", "HD", "enden", "tense=pres"),
        ("CARD", "MO", "2:1", ""),
        ("$.", "", "", ""),
    ]


def test_a_leaf_may_have_a_lemma():
    (tree,) = read(CASES / "lemma-leaf.tbf")
    assert words_of([tree]) == ["El perro ladró ."]
    assert [word.lemma for word in tree.words()] == ["el", "perro", "ladrar", "."]
    with pytest.raises(SemisrlError, match="'dog' has no tag"):
        trees_of("(S (NP the dog) (VP ran off))")


def test_a_leaf_may_have_its_lemma_as_a_child(tmp_path):
    shutil.copy(CASES / "lemma-child.gld", tmp_path)
    (tree,) = read(tmp_path)
    assert tree.id == "demo.1" and "META" not in str(tree)
    expected = [("Hundurinn", "hundur"), ("geltir", "gelta"), (".", "")]
    assert [(word.word, word.lemma) for word in tree.words()] == expected


def test_such_leaves_have_spaces_escaped_brackets_and_other_children():
    (tree,) = trees_of(
        r"( (META (ID-LOCAL a,.1) (COMMENT two words)) (S (grm \() (ao í gær (lemma í gær))"
        r" (no sólúr (lemma sólúr) (exp_seg sól-úr)) (grm \) (lemma \)))))"
    )
    assert [word.word for word in tree.words()] == ["(", "í gær", "sólúr", ")"]
    assert [word.lemma for word in tree.words()] == ["", "í gær", "sólúr", ")"]
    assert tree.attributes == {"COMMENT": "two words"}
    assert tree.words()[2].attributes == {"exp_seg": "sól-úr"}
    assert words_of(trees_of(r"(NP (ART des\) (SYM \))")) == ["des\\ \\"]


def test_anything_between_two_stars_is_an_empty_element():
    counts = stats(CASES / "starred-empty.psd")
    assert (counts["tokens"], counts["empty_elements"]) == (5, 2)
    (tree,) = trees_of("(IP-MAT (NP-SBJ *speaker+pro*) (NP *ICH*-1) (NP (SYM *) (N *a)) (VB b))")
    assert [word.word for word in tree.words() if word.label != "-NONE-"] == ["*", "*a", "b"]


def test_punctuation_may_be_bare_and_comments_are_listed(caplog):
    (tree,) = read(CASES / "bare-punct.ptb")
    assert words_of([tree]) == ["O cão ladra ."] and tree.words()[-1].label == "."
    assert re.search(r"Comments between trees skipped \(1\).*\n.*ptb:1: '#1 O cão", caplog.text)
    assert words_of(trees_of("/*\n(a note\n*/\n(S (X a) (-LRB-))")) == ["a ("]


def test_a_secondary_edge_may_lead_to_a_word(tmp_path):
    (tree,) = read(CASES / "secondary-to-word.export")
    edges = [(n.words()[0].word, f, to.word) for n in tree.phrases() for f, to in n.secondary]
    assert edges == [("Neues", "refint", "viel")]
    write(tree, tmp_path / "a.export")
    assert content(*read(tmp_path / "a.export"), "secondary") == content(tree, "secondary")


def test_tiger_gets_one_root_over_loose_punctuation(tmp_path):
    convert(CASES / "loose-stop.export", tmp_path / "a.xml")
    graph = etree.parse(tmp_path / "a.xml").find(".//graph")
    root = graph.find(f".//nt[@id='{graph.get('root')}']")
    below = [graph.find(f".//*[@id='{edge.get('idref')}']") for edge in root]
    assert [node.get("cat") or node.get("word") for node in [root, *below]] == ["VROOT", "S", "."]
    assert shown(*read(tmp_path / "a.xml")) == shown(*read(CASES / "loose-stop.export"))


@pytest.mark.parametrize("skip_invalid", [False, True])
def test_an_empty_tiger_phrase_costs_only_its_sentence(skip_invalid, caplog):
    trees = read(CASES / "tiger-empty-nt.xml", skip_invalid=skip_invalid)
    assert [tree.id for tree in trees] == ["s1", "s3"]
    assert re.search(r"a phrase has no words \(1\):\n.*xml:14: CNP s2_502", caplog.text)


def export(word, parent=0, end="#EOS 1\n"):
    return f"#BOS 1\n{word} NN -- -- {parent}\n{end}"


def tiger(word, tag='pos="NN"'):
    return f'<s id="s"><graph><terminals><t id="t" word="{word}" {tag}/></terminals></graph></s>\n'


def alpino(word, begin=0):
    return f'<alpino_ds><node begin="{begin}" word="{word}" pt="n"/></alpino_ds>\n'


FLAWED = [
    "(NN a)\n(S (NN x)\n(NN b)\n",
    "(NN a)\n(S (NP (NN x)))) (NN y))\n(NN b)\n",
    "( (S\n  (NN a)))\n( (S (NP (NN x))))\n  (VP (VB y))))\n( (S\n  (NN b)))\n",
    "( (S\n  (NN a)))\n( (S\n  (NP (NN x)))\n%% next\n( (S\n  (NN b)))\n",
    "(NN a)\n(S (NP ) (NN x))\n(NN b)\n",
    "(NN a)\nstray\n(NN b)\n",
    "(NN a)\n" + "(S " * 1200 + "(NN x)\n(NN b)\n",
    export("a") + export("x", 500) + export("b"),
    export("a") + export("x", "none") + export("b"),
    export("a") + export("x", end="") + export("b"),
    export("a") + "x NN -- -- 0\ny NN -- -- 0\n#EOS 1\n" + export("b"),
    f"<corpus>{tiger('a')}{tiger('x', '')}{tiger('b')}</corpus>",
    f"<all>{alpino('a')}{alpino('x', 5)}{alpino('b')}</all>",
]


@pytest.mark.parametrize("text", FLAWED, ids=range(len(FLAWED)))
def test_a_flawed_tree_names_the_option_that_leaves_it_out(text, caplog):
    with pytest.raises(SemisrlError, match=r"trees\.txt:\d+: .*; --skip-invalid"):
        trees_of(text)
    assert words_of(trees_of(text, skip_invalid=True)) == ["a", "b"]
    assert re.search(r"Invalid trees left out \(1\):\n.*trees\.txt:\d", caplog.text)


@given(data=st.data())
def test_a_bracket_more_or_less_never_gives_a_part_of_a_tree(data):
    texts = [f"( (S (NP (DT a) (NN n{n}))\n  (VP (VB b)\n    (NP (NN c)))))\n" for n in range(4)]
    good = list(map(shown, trees_of("".join(texts))))
    flawed = data.draw(st.integers(0, 3))
    text = texts[flawed]
    at = data.draw(st.sampled_from([m.start() for m in re.finditer(r"\)", text)]))
    texts[flawed] = text[:at] + data.draw(st.sampled_from(["", "))"])) + text[at + 1 :]
    kept = list(map(shown, trees_of("".join(texts), skip_invalid=True)))
    assert kept == good[:flawed] + good[flawed + 1 :]


def test_findings_are_summed_up_over_a_folder(tmp_path, caplog):
    for number in range(30):
        text = alpino("a").replace("</alpino_ds>", "<metadata/></alpino_ds>")
        (tmp_path / f"{number}.xml").write_text(text)
    (tmp_path / "broken.xml").write_text("<alpino_ds><node")
    (tmp_path / "other.xml").write_text('<corpus><subcorpus external="file:a.xml"/></corpus>')
    with pytest.raises(SemisrlError, match=r"broken\.xml:1: broken XML.*--skip-invalid"):
        list(read(tmp_path))
    assert len(list(read(tmp_path, skip_invalid=True))) == 30
    assert [message.partition(":")[0] for message in caplog.messages] == [
        "Sentences whose <metadata> was skipped (30)",
        "Files left out from a flaw to their end (1)",
        "Links to subcorpora not followed; give their files (1)",
        "Files without any tree (1)",
    ]


@pytest.mark.parametrize(
    "parsed_text", ["(X (NN a))\n(Y (NN b))", "(X (NN a))\n(NN x)\n(Y (NN b))"]
)
def test_parses_stay_paired_whether_or_not_an_invalid_tree_has_one(parsed_text, tmp_path):
    (tmp_path / "gold.mrg").write_text("(X (NN a))\n(S (NP ) (NN x))\n(Y (NN b))")
    scores = score(tmp_path / "gold.mrg", trees_of(parsed_text), skip_invalid=True)
    assert (scores["sentences"], scores["left_out"], scores["f1"]) == (2, 1, 100)


def test_a_flawed_parse_or_other_words_leave_out_the_sentence(tmp_path):
    gold = trees_of("(X (NN a))\n(X (NN b))\n(X (NN c))")
    (tmp_path / "parsed.mrg").write_text("(X (NN z))\n(X (NN b)\n(X (NN c))")
    scores = score(gold, tmp_path / "parsed.mrg", skip_invalid=True)
    assert (scores["sentences"], scores["left_out"], scores["f1"]) == (1, 2, 100)
    with pytest.raises(SemisrlError, match="no gold tree has a parse"):
        score(gold[0], gold[1], skip_invalid=True)
