import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_semisrl import SemisrlError, treebank
from spacy_semisrl.treebank import DROP, Node, Tree, read, register_transform, score, transform
from spacy_semisrl.treebank.validation import check_tree

from trees import (
    ENGLISH,
    NEGRA,
    PENN,
    TREES,
    TUEBA,
    content,
    random_trees,
    shown,
    tree_of,
    trees_of,
)

EVERYWHERE = [
    *("virtual_root", "attach_parentheticals", "attach_punctuation", "resolve_crossing"),
    *("resolve_crossing_with_traces", "remove_unary", "flatten", "remove_fields", "remove_empty"),
    "restore_crossing",
    *("drop_functions", "annotate_parents", "annotate_parents:2", "markovize", "markovize:0"),
]
FIELDS = ["insert_fields", "insert_fields_splitting"]
LABELS = {"negra": NEGRA, "tueba": TUEBA, "penn": PENN}


def applied(tree, names, scheme="auto"):
    (result,) = transform(tree_of(tree) if isinstance(tree, str) else tree, names, scheme=scheme)
    return result


def example(name, line):
    return list(read(TREES / name))[line - 1]


def outline(tree):
    """Return the tree in square brackets, without tags and functions."""
    texts = {word: word.word for word in tree.words()}
    for phrase in tree.root.phrases():
        texts[phrase] = f"[{phrase.label} {' '.join(texts[child] for child in phrase.children)}]"
    return texts[tree.root]


@pytest.mark.parametrize("name", EVERYWHERE + FIELDS)
@settings(max_examples=60)
@given(data=st.data())
def test_words_and_tags_stay_and_a_second_time_changes_nothing(name, data):
    scheme = "negra" if name in FIELDS else data.draw(st.sampled_from(list(LABELS)))
    tree = data.draw(random_trees(LABELS[scheme], crossing=data.draw(st.booleans())))
    before = content(tree)
    once = applied(tree, name, scheme)
    check_tree(once)
    assert content(tree) == before
    assert [(w.word, w.label) for w in once.words()] == [(w.word, w.label) for w in tree.words()]
    assert content(applied(once, name, scheme)) == content(once)
    if name.startswith(("resolve", "insert")) or not tree.crosses():
        assert not once.crosses()


@given(random_trees())
def test_resolving_keeps_every_phrase_and_traces_change_only_functions(tree):
    plain, traced = (
        applied(tree, f"resolve_crossing{end}", "negra") for end in ("", "_with_traces")
    )
    assert sorted(p.label for p in plain.phrases()) == sorted(p.label for p in tree.phrases())
    assert outline(plain) == outline(traced)


@given(random_trees(PENN))
def test_annotation_for_the_grammar_is_undone(tree):
    annotated = applied(tree, "annotate_parents,markovize:2", "penn")
    assert all(len(phrase.children) <= 2 for phrase in annotated.root.phrases())
    assert content(applied(annotated, "remove_annotation", "penn")) == content(tree)


@given(random_trees(TUEBA))
def test_no_unary_phrase_is_left(tree):
    assert all(len(p.children) > 1 for p in applied(tree, "remove_unary", "tueba").phrases())


def test_the_virtual_root():
    for text in "(S (NN a))", "( (S (NN a)))", "(VROOT (S (NN a)))":
        assert shown(applied(text, "virtual_root")) == "(VROOT (S (NN a)))"
    assert shown(applied("(NN a)", "virtual_root")) == "(VROOT (NN a))"


def test_parentheticals_and_punctuation_go_to_the_lowest_phrase_around_them():
    text = "( (S (NP (ART 0=a) (NN 5=b)) (VVFIN 6=c)) ($, 1=,) (S (NE 2=d) (NE 4=e))"
    text += "($, 3=,) ($. 7=.))"
    assert outline(applied(text, "attach_parentheticals")) == "[ [S [NP a [S d e] b] c] , , .]"
    for names in (
        "attach_parentheticals,attach_punctuation",
        "attach_punctuation,attach_parentheticals",
    ):
        assert outline(applied(text, names)) == "[ [S [NP a , [S d , e] b] c] .]"


def test_non_heads_are_raised_as_in_the_papers_figure_3():
    tree = example("negra-style.dbr", 7)
    assert outline(applied(tree, "resolve_crossing")) == (
        "[ [S [PP In der Nacht] hat [NP der Fluss] [VP [NP den Weg] überflutet]] .]"
    )
    clause = applied(tree, "resolve_crossing_with_traces").root.children[0]
    assert [child.function for child in clause.children] == ["MO<VP", "HD", "SB", "OC"]


def test_a_trace_names_the_phrase_that_was_left_first():
    text = (
        "(S (VP-OC (VP-OC (PDS-OA 0=Das) (VVINF-HD 2=tun)) (VMINF-HD 3=müssen)) (VAFIN-HD 1=wird))"
    )
    assert applied(text, "resolve_crossing_with_traces").words()[0].function == "OA<VP"


def test_the_variants_of_tueba():
    tree = example("tueba-style.penn", 4)
    assert outline(applied(tree, "flatten")) == (
        "[VROOT [SIMPX [VF [NX Er]] [LK [VXFIN sucht]] "
        "[MF [NX den Schlüssel [PX für den Keller]]]] .]"
    )
    both = applied(tree, "flatten,remove_unary")
    assert outline(both) == "[VROOT [SIMPX Er sucht [NX den Schlüssel [PX für den Keller]]] .]"
    assert [child.function for child in both.root.children[0].children] == ["ON", "HD", "OA"]
    assert outline(applied(tree, "remove_fields")).startswith(
        "[VROOT [SIMPX [NX Er] [VXFIN sucht] [NX"
    )


def test_a_modifier_does_not_become_a_head_when_its_phrase_goes():
    text = "(NX:ON (ADJX:- (ADJA:HD alte)) (NN:HD Häuser))"
    assert shown(applied(text, "remove_unary")) == "(NX:ON (ADJA:- alte) (NN:HD Häuser))"


def test_flattening_spares_coordinations_and_modifiers():
    joined = "(PP (IN of) (NP (NP (NN tea)) (CC and) (NP (NN jam))))"
    assert shown(applied(joined, "flatten")) == joined
    nested = "(PP (IN on) (NP (NP (NML (NN ice) (NN age)) (NN day)) (NP (NN one))))"
    assert outline(applied(nested, "flatten")) == "[PP on ice age day [NP one]]"


def test_empty_elements_go_with_their_phrases_and_indices():
    text = "(S (NP-SBJ-1 (NN Rain)) (VP (VBD began) (S (NP-SBJ (-NONE- *-1)) (VP (VB falling)))))"
    assert shown(applied(text, "remove_empty")) == (
        "(S (NP-SBJ (NN Rain)) (VP (VBD began) (S (VP (VB falling)))))"
    )
    with pytest.raises(SemisrlError, match=r"trees\.txt:1: remove_empty: .*only empty"):
        applied("(S (-NONE- *))", "remove_empty")


def test_parents_and_siblings_are_remembered():
    tree = applied("(S (NP (DT a) (JJ b) (JJ c) (NN d)))", "annotate_parents,markovize")
    assert outline(tree) == "[S [NP^S a [@NP^S|DT b [@NP^S|JJ c d]]]]"


def test_fields_remove_or_split_the_phrases_that_cross_them():
    tree = example("negra-style.dbr", 14)
    relative = "[S [C der] [MF [NP den Hof]] [VC bewacht]]"
    assert outline(applied(tree, "insert_fields")) == (
        f"[ [S [VF Wir] [LK haben] [MF [NP einen Hund]] [VC gefunden] , [NF {relative}]] .]"
    )
    assert outline(applied(tree, "insert_fields_splitting")) == (
        f"[ [S [VF Wir] [LK haben] [MF [VP [NP einen Hund]]] "
        f"[VC [VP gefunden]] , [NF [VP {relative}]]] .]"
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "(S (KON Aber) (PWS wer) (VVFIN ruft) (ADV da) (PTKVZ an))",
            "[S [KOORD Aber] [VF wer] [LK ruft] [MF da] [VC an]]",
        ),
        ("(S (VVFIN Kommst) (PPER du))", "[S [LK Kommst] [MF du]]"),
        (
            "(S (PP (APPR mit) (PRELS dem)) (PPER er) (VP (VVPP gespielt)) (VAFIN hat))",
            "[S [C [PP mit dem]] [MF er] [VC gespielt hat]]",
        ),
        (
            "(S (S (KOUS Wenn) (VVFIN geht)) ($, ,) (ADV dann) (VVFIN komm))",
            "[S [LV [S [C Wenn] [VC geht]]] , [VF dann] [LK komm]]",
        ),
        (
            "(S (PPER Er) (VVFIN hofft) ($, ,) (VP (PPER sie) (VZ (PTKZU zu) (VVINF sehen))))",
            "[S [VF Er] [LK hofft] , [NF [VP [MF sie] [VC [VZ zu sehen]]]]]",
        ),
        (
            "(CS (S (KOUS weil) (PPER er) (VVFIN kam)) (KON und) (S (NN Tee) (VVFIN trank)))",
            "[CS [S [C weil] [MF er] [VC kam]] [KOORD und] [S [MF Tee] [VC trank]]]",
        ),
        (
            "(S (PPER Er) (VVFIN hofft) ($, ,) (CVP (VP (PPER sie) (VZ (PTKZU zu) (VVINF sehen)))"
            " (KON und) (VP (PPER ihr) (VVIZU zuzuhören))))",
            "[S [VF Er] [LK hofft] , [NF [CVP [VP [MF sie] [VC [VZ zu sehen]]] [KOORD und] "
            "[VP [MF ihr] [VC zuzuhören]]]]]",
        ),
        (
            "(CVP (VZ (PTKZU zu) (VVINF lesen)) (KON und) (VP (NN Tee) (VVIZU aufzugießen)))",
            "[CVP [VC [VZ zu lesen]] [KOORD und] [VP [MF Tee] [VC aufzugießen]]]",
        ),
        (
            "(S (PP (S (KOUS Dass) (PPER es) (VVFIN geht)) ($, ,) (PROAV dafür))"
            " (VVFIN sorgt) (PPER er))",
            "[S [LV [S [C Dass] [MF es] [VC geht]]] , [VF dafür] [LK sorgt] [MF er]]",
        ),
        (
            "(S (VP (VP-HD (PDS 0=Das) (VVPP-HD 3=getan)) (VAPP 4=worden)) (VAFIN 1=ist)"
            " (ADV 2=oft))",
            "[S [VF Das] [LK ist] [MF oft] [VC getan worden]]",
        ),
        ("(NP (ART Ein) (NN Titel))", "[NP Ein Titel]"),
    ],
)
def test_the_fields_of_each_kind_of_clause(text, expected):
    assert outline(applied(text, "insert_fields")) == expected


def test_a_users_transform_is_composed_and_checked():
    @register_transform("rename_clauses")
    def rename(tree, scheme, number=0):
        for phrase in tree.phrases():
            phrase.label = f"{phrase.label}{number}"

    @register_transform("behead")
    def behead(tree, scheme):
        tree.root.children.clear()

    assert (
        shown(applied("(S (NN a))", ["rename_clauses:7", "virtual_root"])) == "(VROOT (S7 (NN a)))"
    )
    with pytest.raises(SemisrlError, match=r"trees\.txt:1: behead: the phrase S has no words"):
        applied("(S (NN a))", "behead")
    with pytest.raises(SemisrlError, match="built in"):
        register_transform("flatten")(behead)


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ("flaten", "'flaten', but must be one of: .*flatten"),
        ("flatten:2", "takes no number"),
        ("markovize:x", "a whole number"),
        ("insert_fields", "the scheme penn has no .topology."),
        ("markovize,annotate_parents", "before markovize"),
    ],
)
def test_mistakes_in_a_chain_are_named(names, message):
    with pytest.raises(SemisrlError, match=message):
        applied("(NP (DT a) (JJ b) (NNS c))", names)


def test_each_of_very_many_commas_finds_its_phrase():
    words = [
        Node("$," if index % 3 == 1 else "NN", word="a", position=index) for index in range(4998)
    ]
    phrases = [Node("NP", [words[index], words[index + 2]]) for index in range(0, len(words), 3)]
    tree = applied(Tree(Node("VROOT", phrases + words[1::3])), "attach_punctuation", "negra")
    assert {outline(Tree(phrase)) for phrase in tree.root.children} == {"[NP a a a]"}


def test_a_users_transform_calls_others_deletes_words_and_drops_trees(caplog):
    @register_transform("tidy_speech")
    def tidy_speech(tree, scheme):
        if tree.root.label == "FRAG":
            return DROP
        tree.root.children = [child for child in tree.root.children if child.label != "EDITED"]
        tree.delete(lambda node: node.label == "UH")
        assert all(word.parent for word in tree.words())
        return transform(tree, "remove_unary", scheme=scheme)

    trees = trees_of(
        "(S (EDITED (NN a)) (INTJ (UH oh)) (NP (ZZ b)) (VB c))\n(FRAG (NN d))\n(INTJ (UH oh))"
    )
    (tree,) = transform(trees, "tidy_speech", scheme="penn")
    assert str(tree) == "(S (ZZ b) (VB c))" and [w.position for w in tree.words()] == [0, 1]
    assert caplog.text.count("Unknown tag") == 1 and "has dropped (2)" in caplog.text


def test_skip_invalid_leaves_out_a_tree_that_a_transform_refuses_but_hides_no_wrong_scheme():
    trees = trees_of("(S (-NONE- *))\n(S (NNS a))")
    assert len(list(transform(trees, "remove_empty", skip_invalid=True))) == 1
    with pytest.raises(SemisrlError, match=r"no \[topology\], which is needed to find fields$"):
        list(transform(trees, "insert_fields", skip_invalid=True))


def test_traces_lead_back_to_the_crossing_trees():
    trees = list(read(TREES / "negra-style.dbr"))
    restored = list(transform(trees, "resolve_crossing_with_traces,restore_crossing"))
    scores = score(trees, restored)
    assert scores["with_functions"]["f1"] == scores["discontinuous"]["f1"] == 100
    assert scores["discontinuous"]["gold"] >= 7


@given(random_trees())
def test_restoring_gives_a_tree_with_the_same_nodes_and_no_trace(tree):
    def labels(of):
        return sorted((node.label, node.function) for node in of.root.walk())

    restored = applied(tree, "resolve_crossing_with_traces,restore_crossing", "negra")
    check_tree(restored)
    assert labels(restored) == labels(tree)


def test_a_trace_that_a_parser_made_up_is_only_removed():
    text = "(S (NP-OA<VP (NN a)) (VP (PP-MO<VP (NN b))))"
    assert shown(applied(text, "restore_crossing")) == "(S (VP (NP-OA (NN a)) (PP-MO (NN b))))"
    assert shown(applied("(S (NN-MO<AP a) (NN b))", "restore_crossing")) == "(S (NN-MO a) (NN b))"


def test_an_output_stays_if_the_transforms_leave_no_tree(tmp_path):
    treebank.register_transform("drop_all")(lambda tree, scheme: treebank.DROP)
    (output := tmp_path / "out.mrg").write_text("(S (NN old))")
    with pytest.raises(SemisrlError, match="no tree is left"):
        treebank.convert(ENGLISH, output, apply="drop_all")
    assert output.read_text() == "(S (NN old))"
