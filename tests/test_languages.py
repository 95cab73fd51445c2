"""Other languages than English: a real Latvian corpus, and German's separable verbs."""

import gzip
import logging
from dataclasses import replace

import spacy

from spacy_semisrl import Record, evaluate, expand, label, read, suggest, train, write

from support import marked, records, summary


def test_latvian_from_its_trees_alone(data, tmp_path, caplog):
    """The Latvian FrameNet of the FullStack corpus."""
    caplog.set_level(logging.INFO, "spacy_semisrl")
    annotated = read(sorted((data / "roles" / "latvian").glob("*.conll2009")))
    seeds, rest = annotated[::2], annotated[1::2]
    write(seeds, tmp_path / "seeds.conll2009")
    write([replace(record, frames=[]) for record in rest[::2]], tmp_path / "raw.conllu")
    raw = tmp_path / "raw.conllu.gz"
    raw.write_bytes(gzip.compress((tmp_path / "raw.conllu").read_bytes()))
    train(tmp_path / "seeds.conll2009", tmp_path / "lv", text=raw, base="blank:lv")
    assert "Counted a word space" in caplog.text
    assert expand(seeds, text=raw, base="blank:lv")
    assert suggest(text=raw, lemma="aiziet.v", base="blank:lv")

    write(rest[1::2], test := tmp_path / "test.conll2009")
    label(tmp_path / "lv", test, tmp_path / "found.conll2009", given="frames")
    found = label(tmp_path / "lv", test, given="frames")
    fillers = [
        r.text[slice(*role.spans[0])] for r in found for f in r.frames for role in f.roles or ()
    ]
    assert fillers and not any(" " in filler for filler in fillers)
    scores = evaluate(test, tmp_path / "found.conll2009")
    assert scores["match"] == "head" and scores["roles"]["f1"] > 50


def test_german_with_separable_verbs(german, tmp_path):
    seeds = records(
        "[Anna](Caller) [ruft](@Call) [den Arzt](Called) [an](@Call).",
        "[Anna](Buyer) [kauft](@Buy) [ein Haus](Goods).",
    )
    raw = [Record("Der Mann hat die Polizei angerufen."), Record("Die Mutter ruft das Kind.")]
    train(seeds, tmp_path / "de", text=raw, base="de_core_news_sm")
    nlp = spacy.load(tmp_path / "de")
    assert summary(nlp("Der Lehrer hat ein Auto gekauft.")) == [
        ("Buy", [("Buyer", "Der Lehrer"), ("Goods", "ein Auto")])
    ]
    for text in "Der Lehrer ruft den Vater an.", "Der Lehrer hat den Vater angerufen.":
        assert summary(nlp(text)) == [("Call", [("Caller", "Der Lehrer"), ("Called", "den Vater")])]
    assert summary(nlp("Der Lehrer ruft den Vater.")) == []
    text = [Record("Der Lehrer ruft den Vater an."), raw[1]]
    (found,) = suggest(text=text, lemma="anrufen.v", base=german)
    assert marked(found) == ["? Der Lehrer [ruft](@?) den Vater [an](@?)."]
