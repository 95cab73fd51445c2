import os
import re
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from spacy_semisrl import SemisrlError
from spacy_semisrl.treebank import Node, Tree, convert, read, score, stats, write
from spacy_semisrl.treebank.validation import MAX_DEPTH, MAX_WORDS

from trees import NEGRA, PENN, TUEBA, content, random_trees, shown, tree_of, trees_of

reusing_files = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])

EXPORT = """\
#FORMAT 4
#BOT ORIGIN
0\tnews.txt
#EOT ORIGIN
%% checked twice
#BOS 7 2 899651130 0 %% a title
Äpfel\t\tApfel\tNN\tAcc.Pl\tOA\t500
hat\t\thaben\tVAFIN\t3.Sg\tHD\t501
#7\t\t--\tNE\t--\tSB\t501\tSB\t500\t%% a shirt's number
gekauft\t\tkaufen\tVVPP\t--\tHD\t500
.\t\t--\t$.\t--\t--\t0
#500\t\t--\tVP\t--\tOC\t501
#501\t\t--\tS\t--\t--\t0
#EOS 7
"""
TIGER = """\
<?xml version="1.0" encoding="UTF-8"?>
<corpus id="c"><head><meta><name>Ours</name></meta></head><body>
<s id="s7"><graph root="n1">
<terminals>
<t id="t1" word="Äpfel" lemma="Apfel" pos="NN" morph="Acc.Pl"/>
<t id="t2" word="hat" lemma="haben" pos="VAFIN" morph="3.Sg"/>
<t id="t3" word="#7" lemma="--" pos="NE" morph="--" case="Nom"><secedge label="SB" idref="n0"/></t>
<t id="t4" word="gekauft" lemma="kaufen" pos="VVPP" morph="--"/>
<t id="t5" word="." lemma="--" pos="$." morph="--"/>
</terminals>
<nonterminals>
<nt id="n1" cat="S"><edge label="HD" idref="t2"/><edge label="SB" idref="t3"/>
<edge label="OC" idref="n0"/></nt>
<nt id="n0" cat="VP"><edge label="HD" idref="t4"/><edge label="OA" idref="t1"/></nt>
</nonterminals>
</graph></s>
</body></corpus>
"""
APPLES = "( (S (VP-OC (NN-OA 0=Äpfel) (VVPP-HD 3=gekauft)) (VAFIN-HD 1=hat) (NE-SB 2=#7)) ($. 4=.))"
ALPINO = """\
<?xml version="1.0" encoding="UTF-8"?>
<alpino_ds version="1.3">
<node cat="top" rel="top"><node cat="smain" rel="--">
<node begin="0" word="Zij" lemma="zij" pt="vnw" postag="VNW(pers)" rel="su" index="1"/>
<node begin="1" word="wil" root="wil" pos="verb" rel="hd"/>
<node cat="inf" rel="vc"><node index="1" rel="su"/>
<node begin="2" word="zingen" pt="ww" rel="hd"/></node>
</node></node>
<sentence sentid="a1">Zij wil zingen</sentence>
</alpino_ds>
"""
BRACKETS = "( (S (NP-SBJ-2 (NN Rain))\n  (VP (VBD fell) (NP=2 (-NONE- *-2)))) )\n(NN Yes)\n"
SAMPLES = [EXPORT, TIGER, ALPINO, BRACKETS, APPLES + "\n"]


@pytest.mark.parametrize("text", [EXPORT, EXPORT.partition("\n")[2], TIGER])
def test_crossing_branches_lemmas_morphology_and_secondary_edges_are_read(text):
    tree = tree_of(text)
    apples, _, subject, _, _ = tree.words()
    assert shown(tree) == APPLES
    assert (apples.lemma, apples.morph, subject.lemma) == ("Apfel", "Acc.Pl", "")
    assert [(function, parent.label) for function, parent in subject.secondary] == [("SB", "VP")]


def test_version_3_is_told_from_its_columns():
    tree = tree_of("#BOS 1\nJa  ITJ  --  --  0\n#EOS 1\n")
    assert shown(tree) == "(ITJ Ja)" and tree.root.is_word


def test_between_tabs_a_word_may_hold_a_space():
    tree = tree_of("#BOS 1\nNew York\tNE\t--\t--\t0\nruft VVFIN\t-- -- 0\n#EOS 1\n")
    assert [(word.word, word.lemma) for word in tree.words()] == [("New York", ""), ("ruft", "")]


def test_export_keeps_its_tables_comments_and_details(tmp_path):
    write(trees_of(EXPORT), tmp_path / "a.export")
    assert (tmp_path / "a.export").read_text("utf-8") == EXPORT.replace("\t\t", "\t")


def test_tiger_keeps_its_head_and_further_features(tmp_path, caplog):
    write(trees_of(TIGER), tmp_path / "a.xml")
    (tree,) = read(tmp_path / "a.xml")
    assert "<name>Ours</name>" in tree.header[1] and tree.id == "s7" and not caplog.text
    assert tree.words()[2].attributes == {"case": "Nom"}


def test_alpinos_wordless_nodes_become_secondary_edges():
    tree = tree_of(ALPINO)
    assert shown(tree) == "(top-top (smain (vnw-su Zij) (verb-hd wil) (inf-vc (ww-hd zingen))))"
    she, wants, _ = tree.words()
    assert (tree.id, she.morph, wants.lemma) == ("a1", "VNW(pers)", "wil")
    assert [(function, parent.label) for function, parent in she.secondary] == [("su", "inf")]


@pytest.mark.parametrize(
    ("label", "parts"),
    [
        ("NP-SBJ-2", ("NP", "SBJ", "-2")),
        ("NP=2", ("NP", "", "=2")),
        ("PP-LOC-PRD-1=3", ("PP", "LOC-PRD", "-1=3")),
        ("S-TTL-1-FRM", ("S", "TTL-FRM", "-1")),
        ("NX=ORG:ON", ("NX", "ON", "=ORG")),
        ("EN-ADD:OA-MOD", ("EN-ADD", "OA-MOD", "")),
        ("EN-ADD", ("EN-ADD", "", "")),
        ("R-SIMPX-OA-MOD", ("R-SIMPX", "OA-MOD", "")),
        ("S:--", ("S", "", "")),
        ("VF:-", ("VF", "-", "")),
        ("PP-MO<VP", ("PP", "MO<VP", "")),
        ("NP-OA2", ("NP", "OA2", "")),
    ],
)
def test_labels_are_taken_apart(label, parts):
    root = tree_of(f"({label} (NN x))").root
    assert (root.label, root.function, root.mark) == parts


def test_brackets_in_words_and_tags():
    tree = tree_of('(S (-LRB- -LRB-) ($-LRB- -RRB-) ($( ") (: :) ($ $) (SYM f-LRB-x-RRB-) (# #))')
    assert [word.label for word in tree.words()] == ["-LRB-", "$(", "$(", ":", "$", "SYM", "#"]
    assert [word.word for word in tree.words()] == ["(", ")", '"', ":", "$", "f(x)", "#"]


def test_trees_need_no_line_of_their_own():
    trees = trees_of("%% Sent 1\n(S\n(NN\na)\n)(S:--(NN:HD b))\n(\nS (NN c))")
    assert list(map(shown, trees)) == ["(S (NN a))", "(S:-- (NN:HD b))", "(S (NN c))"]


@pytest.mark.parametrize("text", SAMPLES)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "latin-1", "utf-16"])
def test_a_file_as_it_is_really_saved(text, encoding, tmp_path):
    saved = text.replace("\n", "  \r\n\r\n").replace(
        "UTF-8", "UTF-16" if "16" in encoding else "UTF-8"
    )
    (tmp_path / "a").write_bytes(saved.encode(encoding))
    trees = read(tmp_path / "a", encoding=encoding.removesuffix("-sig"))
    assert [content(tree, "lemma") for tree in trees] == [
        content(t, "lemma") for t in trees_of(text)
    ]


@pytest.mark.parametrize("text", [EXPORT, TIGER, APPLES])
def test_another_encoding_names_the_option(text, tmp_path):
    (tmp_path / "a").write_bytes(text.encode("latin-1"))
    with pytest.raises(SemisrlError, match="--encoding"):
        list(read(tmp_path / "a"))


@reusing_files
@given(
    tree=st.sampled_from([NEGRA, TUEBA, PENN]).flatmap(random_trees),
    format=st.sampled_from(["export", "export3", "tiger", "discbracket"]),
    data=st.data(),
)
def test_a_round_trip_loses_nothing_that_the_format_holds(tree, format, data, tmp_path):
    for node in tree.root.walk():
        node.lemma, node.morph = data.draw(st.sampled_from([("", ""), ("%%", "Nom.Sg"), ("a", "")]))
        if tree.phrases():
            edges = st.tuples(st.just("SB"), st.sampled_from(tree.phrases()))
            node.secondary = tuple(data.draw(st.lists(edges, max_size=2)))
        if node.children:
            node.mark = data.draw(st.sampled_from(["", "-1", "=ORG"]))
    if not (tree.root.label or tree.root.is_word):
        tree.root = Node("", tree.root.children)
    if format == "tiger":
        for node in tree.parentless:
            node.function = ""
    held = {"export3": ["morph", "secondary"], "discbracket": []}
    fields = held.get(format, ["lemma", "morph", "secondary"])
    write(tree, tmp_path / "tree", format=format)
    assert [content(back, *fields) for back in read(tmp_path / "tree")] == [content(tree, *fields)]


@reusing_files
@given(
    tree=st.sampled_from([NEGRA, TUEBA, PENN]).flatmap(
        lambda labels: random_trees(labels, crossing=False)
    ),
    notation=st.sampled_from(["-", ":", ":--"]),
)
def test_brackets_read_back_in_each_notation(tree, notation, tmp_path):
    write(replace(tree, notation=notation), tmp_path / "tree.mrg")
    assert [content(back) for back in read(tmp_path / "tree.mrg")] == [content(tree)]


def test_a_conversion_says_what_it_dropped(tmp_path, caplog):
    write(trees_of(EXPORT), tmp_path / "a.mrg")
    assert (tmp_path / "a.mrg").read_text("utf-8") == (
        "( (S (NN-OA Äpfel) (VAFIN-HD hat) (NE-SB #7) (VP-OC (VVPP-HD gekauft))) ($. .))\n"
    )
    for lost in "crossing", "lemmas", "morphology", "secondary", "comment", "ids", "header":
        assert re.search(f"Dropped.*{lost}.*\n.*trees.txt:6", caplog.text)


def test_spaces_in_words_and_repeated_ids_are_mended_and_reported(tmp_path, caplog):
    tree = Tree(Node("NE", word="New York", position=0), id="s1")
    write([tree, tree], tmp_path / "a.export")
    assert [(t.id, t.root.word) for t in read(tmp_path / "a.export")] == [
        ("1", "New_York"),
        ("2", "New_York"),
    ]
    assert "'New York'" in caplog.text and "'s1'" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(S (NN a))\n(S (NN b)\n(S (NN c))\n", ":2: .*lacks a closing bracket"),
        ("( (S (NN b) )\n( (S (NN c)) )\n( (S (NN d)) )\n", ":1: .*lacks a closing bracket"),
        ("(S (NN a))\n(S (NN b)))\n", ":2: unmatched closing bracket"),
        ("(S (NN a))\nstray (S (NN b))", ":2: 'stray' is outside any tree"),
        ("(S\n(NP the dog))", ":2: the word 'dog' has no tag"),
        ("(S (NN a))\n(S (NP ) (NN a))", ":2: the phrase NP has no words"),
        ("(S (NN 0=a) (NN 2=b))", ":1: the positions"),
        (EXPORT.replace("OC\t501", "OC\t502"), ":12: the sentence has no phrase #502"),
        (EXPORT.replace("S\t--\t--\t0", "S\t--\t--\t500"), ":6: the phrases form a cycle"),
        (EXPORT.replace("3.Sg\t", ""), ":8: a row needs 6 columns"),
        (EXPORT.replace("3.Sg\t", "").replace("#FORMAT 4", ""), ":8: a row needs 6 columns"),
        ("#BOS 1\nin APPR -- -- 0\nNew York NE -- -- 0\n#EOS 1\n", ":3: a row needs 5 columns"),
        (EXPORT.replace("#EOS 7", "#BOS 8 2 899651130 0"), ":6: .* has no #EOS"),
        (EXPORT.replace("#EOS 7", "#EOS 8"), ":14: #EOS 8 ends #BOS 7"),
        (EXPORT.replace("#EOS", "#502\t--\tNP\t--\tSB\t501\n#EOS"), ":14: the phrase #502 has no"),
        (EXPORT.replace("#EOT ORIGIN", ""), ":2: the table .* no #EOT"),
        (TIGER.replace('idref="t2"', 'idref="t9"'), ":12: the sentence has no node t9"),
        (TIGER.replace('idref="t2"', 'idref="t1"'), ":3: Äpfel has two parents"),
        (TIGER.replace(' pos="NN"', ""), ":5: <t> lacks the attribute pos"),
        (TIGER.replace("</terminals>", ""), ":16: broken XML"),
        (TIGER.replace("<corpus", '<!DOCTYPE corpus [<!ENTITY a "b">]><corpus'), ": .*entities"),
        (ALPINO.replace('begin="2"', 'begin="1"'), ":2: the positions"),
        ("<html/>", ": there is no tree in it"),
        ("Plain words.", ": unknown format"),
    ],
)
def test_a_broken_tree_is_named_by_file_and_line(text, message):
    with pytest.raises(SemisrlError, match=rf"trees\.txt{message}"):
        trees_of(text)


@settings(max_examples=400)
@given(text=st.sampled_from(SAMPLES), data=st.data())
def test_damaged_input_is_read_or_ends_in_our_own_error(text, data):
    start = data.draw(st.integers(0, len(text)))
    end = start + data.draw(st.integers(0, 12))
    damaged = text[:start] + data.draw(st.text('()#<>"=-:\t\n 05²', max_size=3)) + text[end:]
    try:
        trees = trees_of(damaged)
    except SemisrlError as error:
        assert "trees.txt" in str(error)
    else:
        assert all(tree.words() for tree in trees)


def test_the_limits_of_depth_and_length(tmp_path):
    def deep(levels):
        return "(S " * levels + "(NN a)" + ")" * levels

    for name in "a.export", "a.xml", "a.mrg":
        write(trees_of(deep(MAX_DEPTH)), tmp_path / name)
        assert stats(tmp_path / name, apply="remove_unary")["phrases"] == 0
    with pytest.raises(SemisrlError, match="at most 1,000 levels"):
        trees_of(deep(MAX_DEPTH + 1))
    with pytest.raises(SemisrlError, match="at most 5,000 words"):
        trees_of("(S" + " (NN a)" * (MAX_WORDS + 1) + ")")


def test_a_folder_is_read_in_the_order_of_its_numbers(tmp_path):
    for number in 10, 9:
        (tmp_path / f"{number}.mrg").write_text(f"(CD {number})")
    (tmp_path / "README").write_text("Two trees.")
    assert [tree.root.word for tree in read(tmp_path)] == ["9", "10"]


def test_a_failed_conversion_leaves_the_output_as_it_was(tmp_path):
    (tmp_path / "in.mrg").write_text("(NN a)\n" * 300 + "(S")
    (tmp_path / "out.xml").write_text("kept")
    with pytest.raises(SemisrlError, match=r"in\.mrg:301"):
        convert(tmp_path / "in.mrg", tmp_path / "out.xml")
    with pytest.raises(SemisrlError, match="among the inputs"):
        convert(tmp_path / "in.mrg", tmp_path / "in.mrg")
    assert (tmp_path / "out.xml").read_text() == "kept"


def test_an_attribute_does_not_replace_the_tag_in_tiger(tmp_path, caplog):
    write(trees_of(ALPINO.replace('pt="ww"', 'pt="ww" pos="verb"')), tmp_path / "a.xml")
    (tree,) = read(tmp_path / "a.xml")
    assert (tree.words()[2].label, tree.words()[2].attributes) == ("ww", {"other_pos": "verb"})
    assert "pos became other_pos" in caplog.text


def test_what_a_sentence_holds_beside_its_graph_is_reported(caplog):
    assert shown(tree_of(TIGER.replace("</graph>", "</graph><!-- roles --><sem/>"))) == APPLES
    assert re.search(r"<sem> was skipped.*\n.*trees.txt:3", caplog.text)


def test_latin_1_gold_is_scored_against_our_output(tmp_path):
    gold, converted = tmp_path / "gold", tmp_path / "a.dbr"
    gold.write_bytes(EXPORT.encode("latin-1"))
    convert(gold, converted, encoding="latin-1")
    with pytest.raises(SemisrlError, match="--parsed-encoding"):
        score(gold, converted, encoding="latin-1")
    assert score(gold, converted, encoding="latin-1", parsed_encoding="utf-8")["f1"] == 100


def test_a_phrase_may_lack_the_lemma_that_words_have():
    text = EXPORT.replace("#FORMAT 4", "").replace("#500\t\t--", "#500\t")
    assert shown(tree_of(text)) == APPLES


def test_a_colon_in_a_function_does_not_change_the_tag(tmp_path, caplog):
    write(Tree(Node("NN", function="nmod:poss", word="a", position=0)), tmp_path / "a.mrg")
    (tree,) = read(tmp_path / "a.mrg")
    assert (tree.root.label, tree.root.function) == ("NN", "nmod_poss")
    assert "a colon in a function" in caplog.text


@pytest.mark.skipif(not Path("/dev/fd").is_dir(), reason="pipes have no paths here")
def test_a_pipe_loses_no_trees_to_the_search_for_its_format():
    reading, writing = os.pipe()
    os.write(writing, b"(NN a)\n(NN b)\n")
    os.close(writing)
    with os.fdopen(reading, "rb"):
        with pytest.raises(SemisrlError, match="--from"):
            list(read(f"/dev/fd/{reading}"))
        trees = read(f"/dev/fd/{reading}", format="brackets", encoding="latin-1")
        assert [tree.root.word for tree in trees] == ["a", "b"]
