import pytest
import spacy
from spacy.tokens import DocBin, Span

from spacy_semisrl import SemisrlError, convert, label, read

from support import marked, on_tree

UD = "Acme/Acme/PROPN/1/nsubj sold/sell/VERB/1/root ships/ship/NOUN/1/obj"


def test_a_base_always_parses(base, tmp_path):
    stale = on_tree("Acme sold ships", UD.replace("root", "ROOT").replace("obj", "dep"))
    convert([stale], tmp_path / "out.jsonl", base=base)
    assert read(tmp_path / "out.jsonl")[0].details["tree"]["deps"] == ["nsubj", "ROOT", "dobj"]


def test_a_tree_of_another_scheme_is_replaced_with_a_warning(deals, caplog):
    (found,) = label(deals, [on_tree("Acme sold ships", UD)])
    assert marked(found) == ["[Acme](Seller) [sold](@Sale) [ships](Asset)"]
    assert "--base blank:LANG" in caplog.text


def test_the_spaces_of_a_tree_follow_from_the_text(tmp_path):
    tree = {"words": ["Go", "home", "!"], "heads": [0, 0, 0], "deps": ["root", "advmod", "punct"]}
    convert([{"text": "Go home!", "semisrl": {"tree": tree}}], tmp_path / "out.spacy")
    assert read(tmp_path / "out.spacy")[0].details["tree"]["spaces"] == [True, False, False]


def test_a_file_of_plain_spacy(tmp_path, caplog):
    doc = spacy.blank("en")("Acme sold ships")
    doc.ents, doc.user_data["id"] = [Span(doc, 0, 1, "ORG")], 7
    DocBin(docs=[doc], store_user_data=True).to_disk(tmp_path / "in.spacy")
    assert read(tmp_path / "in.spacy")[0].keys == {"id": 7}
    assert "entities, categories or other spans are not read" in caplog.text
    doc.spans["frames"] = [Span(doc, 1, 2, "Sale")]
    DocBin(docs=[doc]).to_disk(tmp_path / "in.spacy")
    with pytest.raises(SemisrlError, match=r"document 1: .*set_frames"):
        read(tmp_path / "in.spacy")
