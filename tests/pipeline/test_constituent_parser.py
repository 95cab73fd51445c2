import pickle
import shutil
import subprocess
import sys
import zipfile

import pytest
import spacy
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from spacy_semisrl import SemisrlError, evaluate, label, train, treebank
from spacy_semisrl.data.constituents import set_trees
from spacy_semisrl.models.corpus.phrase_candidates import phrase_candidates
from spacy_semisrl.models.loglinear.targets import target_arrays
from spacy_semisrl.models.text import Target, TextBatch
from spacy_semisrl.syntax.scheme import choose_scheme
from spacy_semisrl.syntax.tree import DependencyTree

from support import ODD_TEXTS, SEEDS, records, summary
from trees import ENGLISH, shown, tree_of

TEXT = "Google acquired a small company. Sell it now!"
TREES = [
    "(S (NP-SBJ (NNP Google)) (VP (VBD acquired) (NP (DT a) (JJ small) (NN company))) (. .))",
    "(S (VP (VB Sell) (NP (PRP it)) (ADVP-TMP (RB now))) (. !))",
]


def blank_with(model):
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("constituent_parser", config={"model": model and str(model)})
    return nlp


@pytest.fixture(scope="module")
def parsing(benepar_model):
    return blank_with(benepar_model)


def brackets(doc):
    return [tree.parse_string for tree in doc._.trees]


def test_constituents_have_spans_labels_children_and_brackets(parsing):
    doc = parsing(TEXT)
    assert brackets(doc) == TREES
    subject, predicate, stop = doc._.trees[0].children
    assert (subject.label, subject.function, subject.span.text) == ("NP", "SBJ", "Google")
    assert predicate.parent.label == "S" and stop.is_word and not predicate.is_word
    assert [span.text for span in doc.spans["constituents"] if span.label_ == "VP"] == [
        *("acquired a small company", "Sell it now")
    ]
    assert [sentence._.constituent.parse_string for sentence in doc.sents] == TREES
    assert doc[7:8]._.constituent.label == "NP" and doc[7:8]._.constituent.parent.label == "VP"
    assert doc[1:3]._.constituent is None and doc[0:0]._.constituent is None
    assert not doc.has_annotation("TAG")


def test_spaces_empty_docs_and_long_sentences(parsing):
    spaced = parsing("\n  Google acquired\n\na  small company. \t Sell it now!  \n")
    assert (
        brackets(spaced)
        == TREES
        == [its._.constituent.parse_string for its in list(spaced.sents)[:2]]
    )
    for doc in parsing.pipe([*ODD_TEXTS, "Sell (it) now, " * 100]):
        words = [its.span.text for tree in doc._.trees for its in tree.walk() if its.is_word]
        assert words == [token.text for token in doc if not token.is_space]
        assert [[its.word for its in tree_of(text).words()] for text in brackets(doc)] == [
            [its.span.text for its in tree.walk() if its.is_word] for tree in doc._.trees
        ]
    assert [tree.label for tree in doc._.trees] == ["TOP"]


def test_trees_survive_docbin_joining_json_merging_and_processes(parsing):
    doc = parsing(TEXT)
    stored = DocBin(docs=[doc], store_user_data=True).to_bytes()
    assert brackets(next(DocBin().from_bytes(stored).get_docs(Vocab()))) == TREES
    assert brackets(Doc.from_docs([doc, doc])) == TREES * 2
    assert brackets(Doc(Vocab()).from_json(doc.to_json())) == TREES
    assert list(map(brackets, parsing.pipe([TEXT] * 4, n_process=2, batch_size=1))) == [TREES] * 4
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[3:5])
    assert brackets(doc)[1] == TREES[1] == list(doc.sents)[1]._.constituent.parse_string


def test_the_weights_are_saved_with_the_pipeline(benepar_model, tmp_path):
    model = shutil.copytree(benepar_model, tmp_path / "model")
    nlp = blank_with(model)
    nlp.to_disk(tmp_path / "pipeline")
    shutil.rmtree(model)
    assert brackets(blank_with(None).from_bytes(nlp.to_bytes())(TEXT)) == TREES
    assert brackets(pickle.loads(pickle.dumps(nlp))(TEXT)) == TREES
    assert brackets(spacy.load(tmp_path / "pipeline")(TEXT)) == TREES


@pytest.mark.slow
def test_a_package_has_the_weights_and_needs_the_extra(benepar_model, tmp_path):
    model = shutil.copytree(benepar_model, tmp_path / "model")
    blank_with(model).to_disk(tmp_path / "pipeline")
    shutil.rmtree(model)
    package = [sys.executable, "-m", "spacy", "package", "pipeline", ".", "--name", "trees"]
    subprocess.run([*package, "--build", "wheel"], cwd=tmp_path, check=True, capture_output=True)
    shutil.rmtree(tmp_path / "pipeline")
    (wheel,) = tmp_path.glob("*/dist/*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    (metadata,) = tmp_path.glob("site/*.dist-info/METADATA")
    assert "Requires-Dist: spacy-semisrl[benepar]>=" in metadata.read_text()
    code = f"import en_trees; print(en_trees.load()({TEXT!r})._.trees[1].parse_string)"
    printed = subprocess.check_output(
        [sys.executable, "-c", code], cwd=tmp_path / "site", text=True
    )
    assert printed.strip() == TREES[1]


def test_it_stands_beside_the_stock_component(benepar_model):
    import benepar  # noqa: F401

    nlp = blank_with(benepar_model)
    nlp.add_pipe("benepar", config={"model": str(benepar_model)})
    doc = nlp(TEXT)
    assert [sentence._.parse_string for sentence in doc.sents] == brackets(doc)


def test_what_is_missing_is_named(benepar_model, tmp_path, nlp):
    with pytest.raises(SemisrlError, match="has no model"):
        blank_with(None)(TEXT)
    unsplit = blank_with(benepar_model)
    with pytest.raises(SemisrlError, match="add a sentencizer"):
        unsplit(TEXT, disable=["sentencizer"])
    treebank.train(ENGLISH, tmp_path / "tags", input="tags", steps=1, workers=1)
    with pytest.raises(SemisrlError, match="add a tagger"):
        blank_with(tmp_path / "tags")(TEXT)
    labeler = nlp.add_pipe("role_labeler", config={"syntax": "constituents"})
    with pytest.raises(SemisrlError, match="needs a constituent_parser"):
        labeler.initialize(nlp=nlp, seeds=records(*SEEDS))
    nlp.add_pipe("constituent_parser", before="role_labeler").initialize(model=tmp_path / "tags")
    labeler.initialize(nlp=nlp, seeds=records(*SEEDS))
    words = [its.label for its in nlp(TEXT)._.trees[0].walk() if its.is_word]
    assert words == ["NNP", "VBD", "DT", "JJ", "NN", "."]


def test_a_role_labeler_learns_from_constituents_and_is_stored_with_them(benepar_model, tmp_path):
    seeds = records(*SEEDS)
    text = records("The museum acquired two tables.")
    train(seeds, tmp_path / "roles", text=text, constituents=benepar_model, base="en_core_web_sm")
    nlp = spacy.load(tmp_path / "roles")
    assert nlp.meta["requirements"][-1].startswith("spacy-semisrl[benepar]")
    assert summary(nlp(TEXT)) == [
        ("Acquisition", [("Buyer", "Google"), ("Goods", "a small company")])
    ]
    scores = evaluate(seeds, label(nlp, seeds, given="frames"), ceiling=nlp)
    assert scores["ceiling"] == 100 and scores["roles"]["f1"] > 90
    assert len(list(nlp.pipe(ODD_TEXTS))) == len(ODD_TEXTS)


def candidates(base, brackets, target):
    tree = tree_of(brackets)
    assert shown(tree) == brackets
    doc = base(Doc(base.vocab, words=[word.word for word in tree.words()]))
    set_trees(doc, [tree.root])
    parsed = DependencyTree(doc, choose_scheme("english", (), "en"))
    text = TextBatch([parsed])
    targets = [Target(parsed, (target,))]
    found, _, features = phrase_candidates(
        text, text.words, targets, *target_arrays(text, targets), "penn", False
    )
    return {
        " + ".join(doc[a : b + 1].text for a, b in (row[:2], row[2:4]) if a >= 0): (
            doc[row[4]].text,
            own,
        )
        for row, own in zip(found.tolist(), features.tolist(), strict=True)
    }


def test_candidates_and_their_facts_follow_the_tree(base):
    deep = "(S (NP-SBJ (NNP Ann)) (VP (VBD sat) (PP-LOC (IN on) (NP (DT the) (NN mat)))) (. .))"
    found = candidates(base, deep, 1)
    assert {"Ann", "on the mat", "the mat"} <= found.keys() and found["on the mat"][0] == "mat"
    flat = candidates(base, deep.replace("(NP (DT the) (NN mat))", "(DT the) (NN mat)"), 1)
    assert "the mat" not in flat and flat["on the mat"] == found["on the mat"]
    other = candidates(base, deep.replace("-LOC", "-TMP"), 1)
    assert other["on the mat"] != found["on the mat"]
    relative = "(NP (NP (DT the) (NN man)) (SBAR (WHNP (WP who)) (S (VP (VBD left)))))"
    assert candidates(base, relative, 3)["the man + who"][0] == "man"
