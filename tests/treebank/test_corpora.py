"""Tests on the real treebanks."""

import pytest
from treebank.gold_fields import scores

from spacy_semisrl.treebank import read, score, stats, transform, write

from trees import content


@pytest.mark.parametrize(
    ("name", "sentences", "scheme", "crossing"),
    [
        ("pcc", 2193, "negra", 29.9),
        ("alpino", 7136, "alpino", 48.1),
        ("refup", 21389, "negra", 0),
        ("craft", 30830, "penn", 0),
        ("classig/tueba-style.penn", 4459, "tueba", 0),
    ],
)
def test_every_tree_is_read_and_every_label_known(data, name, sentences, scheme, crossing):
    counts = stats(data / "treebanks" / name)
    assert (counts["sentences"], counts["scheme"], counts["not_in_scheme"]) == (
        sentences,
        scheme,
        {},
    )
    assert round(counts["crossing_percent"], 1) == crossing


def test_pcc_survives_export_and_tiger_and_is_resolved(data, tmp_path):
    def contents(trees):
        return [(tree.id, content(tree, "secondary", "attributes")) for tree in trees]

    trees = list(read(data / "treebanks" / "pcc"))
    write(trees, tmp_path / "pcc.export")
    write(tmp_path / "pcc.export", tmp_path / "pcc.xml")
    assert contents(read(tmp_path / "pcc.xml")) == contents(trees)
    assert not any(tree.crosses() for tree in transform(trees, "insert_fields_splitting"))


def test_inserted_fields_agree_with_annotated_ones(data):
    assert scores(data / "treebanks" / "classig" / "fields" / "Modern")["all"][2] >= 80


def test_traces_restore_the_crossing_branches_of_pcc(data):
    trees = list(read(data / "treebanks" / "pcc"))
    restored = transform(trees, "resolve_crossing_with_traces,restore_crossing")
    assert score(trees, restored)["f1"] >= 99
