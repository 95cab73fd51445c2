import pytest
import spacy

from spacy_semisrl import (
    Record,
    SemisrlError,
    __version__,
    label,
    read,
    train,
    write,
)

from support import marked, on_tree, records


def test_the_pipeline_keeps_the_base_and_says_what_it_needs(deals, base):
    text = "Google bought a Dutch firm in May."
    doc, plain = deals(text), base(text)
    assert doc.to_json()["tokens"] == plain.to_json()["tokens"]
    assert doc.to_json()["ents"] == plain.to_json()["ents"] != []
    assert (deals.meta["name"], deals.config["vars"]["spans"]) == ("deals", None)
    assert deals.meta["requirements"] == [f"spacy-semisrl>={__version__}"]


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
