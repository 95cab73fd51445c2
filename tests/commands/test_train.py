import pytest
import spacy

from spacy_semisrl import (
    FrameAnnotation,
    Record,
    RoleAnnotation,
    SemisrlError,
    evaluate,
    label,
    read,
    train,
    write,
)
from spacy_semisrl.formats.docbin import with_tree

from support import conllu_docs, marked, on_tree, records, summary


def test_the_pipeline_keeps_the_base_and_says_what_it_needs(deals, base):
    text = "Google bought a Dutch firm in May."
    doc, plain = deals(text), base(text)
    assert doc.to_json()["tokens"] == plain.to_json()["tokens"]
    assert doc.to_json()["ents"] == plain.to_json()["ents"] != []
    assert (deals.meta["name"], deals.config["vars"]["spans"]) == ("deals", "phrase")
    assert deals.meta["requirements"] == ["spacy-semisrl>=0.1.0"]


def test_german():
    seeds = records("[Anna](Buyer) [kauft](@Buy) [ein Haus](Goods).")
    nlp = train(seeds, base="de_core_news_sm")
    found = summary(nlp("Der Lehrer hat ein Auto gekauft."))
    assert found == [("Buy", [("Buyer", "Der Lehrer"), ("Goods", "ein Auto")])]


def test_a_blank_base_uses_the_trees_that_the_files_bring(tmp_path):
    def tree(subject):
        return f"{subject}/{subject}/PROPN/1/nsubj aiziet/aiziet/VERB/1/root"

    seeds = [on_tree("[Anna](Theme) [aiziet](@Go)", tree("Anna"))]
    raw = [on_tree("Alfs aiziet", tree("Alfs"))]
    train(seeds, tmp_path / "lv", text=raw, base="blank:lv")
    assert spacy.load(tmp_path / "lv").lang == "lv"
    assert marked(label(tmp_path / "lv", raw)[0]) == ["[Alfs](Theme) [aiziet](@Go)"]
    with pytest.raises(SemisrlError, match="brings no tree"):
        label(tmp_path / "lv", [Record("Alfs aiziet")])


def test_real_latvian_roles_on_head_words(data):
    """The Latvian FrameNet of the FullStack corpus."""
    seeds = []
    for path in sorted((data / "roles" / "latvian").glob("*.conll2009")):
        for rows, doc in conllu_docs(path, spacy.blank("lv").vocab):
            cells = [(r, [(t.idx, t.idx + len(t))]) for r, t in zip(rows, doc, strict=True)]
            roles = [RoleAnnotation(row[11], at) for row, at in cells if row[11] != "_"]
            frames = [FrameAnnotation(row[10], at, roles) for row, at in cells if row[9] == "Y"]
            seeds.append(with_tree(Record(doc.text, frames[:1]), doc))
    nlp = train(seeds, base="blank:lv")
    assert nlp.config["vars"]["spans"] == "head"
    scores = evaluate(seeds, label(nlp, seeds))
    assert scores["match"] == "head"
    assert scores["roles"]["f1"] > 75


def test_a_folder_that_is_no_pipeline_is_not_replaced(tmp_path):
    (tmp_path / "thesis.txt").write_text("years of work")
    with pytest.raises(SemisrlError, match="no spaCy pipeline"):
        train(records("[Lee](Theme) [left](@Go)."), tmp_path)


def test_training_again_keeps_the_users_files(tmp_path):
    seed = on_tree("[Anna](Theme) [aiziet](@Go)", "Anna/Anna/PROPN/1/nsubj aiziet/iet/VERB/1/root")
    train([seed], tmp_path, base="blank:lv")
    write([seed], tmp_path / "seeds.jsonl")
    train(tmp_path / "seeds.jsonl", tmp_path, base="blank:lv")
    assert read(tmp_path / "seeds.jsonl") == [seed]


def test_a_label_of_no_scheme_is_located():
    seed = on_tree("[Anna](Theme) [aiziet](@Go)", "Anna/Anna/PROPN/1/SUBJ aiziet/iet/VERB/1/root")
    with pytest.raises(SemisrlError, match=r"seeds\.roles:1: .*SUBJ"):
        train([seed], base="blank:lv")
