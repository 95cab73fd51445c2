"""Wrapped lines, headlines, capitals, markup and other languages. All text is model-written."""

import textwrap

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_semisrl import Record, expand, label, read, train
from spacy_semisrl.corpus import base_pipeline
from spacy_semisrl.corpus.base_pipeline import BasePipeline
from spacy_semisrl.corpus.language import LanguageCheck
from spacy_semisrl.formats.normalization import NormalizedText
from spacy_semisrl.formats.tokens import sentences_of
from spacy_semisrl.formats.trees import tree_of

from support import EXAMPLE, SEEDS, records

WIRE = """NORVALE &lt;NVL> BUYS BRIGHTWELL UNIT
  Norvale Corp said it agreed to acquire the frozen
  foods unit of Brightwell Inc for 40 mln dlrs.
      The company denied buying Corvane &lt;CVN>. It
  said it would not sell its mills.
"""
CLEAN = "The bank acquired a small firm from Smith & Sons. Last week the city sold the orchestra."
GERMAN = "Die Stadt war klein, und man hat dort wenig gebaut."
WARNING = "not to be in the pipeline's language (en)"


def words_of(record):
    """Each frame with the words of its target and roles, as a reader sees them."""

    def seen(pieces):
        return " ".join(NormalizedText.of(record.text).words_at(*piece) for piece in pieces)

    return [
        (frame.frame, seen(frame.target), {role.role: seen(role.spans) for role in frame.roles})
        for frame in record.frames
    ]


def test_a_headline_is_a_sentence_with_its_own_frame(deals):
    (record,) = label(deals, [Record(WIRE)])
    assert record.text == WIRE and len(sentences_of(record)) == 4
    assert sentences_of(record)[0] == (0, WIRE.index("\n"))
    headline, body, *_ = words_of(record)
    assert headline[:2] == ("Acquisition", "BUYS") and headline[2]["Acquired"] == "BRIGHTWELL UNIT"
    assert body[2]["Acquired"] == "the frozen foods unit of Brightwell Inc"


@pytest.mark.parametrize(
    "text",
    [
        textwrap.fill(CLEAN, 30),
        textwrap.fill(CLEAN, 40, subsequent_indent="  ").replace("\n", "\r\n"),
        CLEAN.replace("&", "&amp;").replace(" a ", "&nbsp;a\xa0"),
        CLEAN.replace(".", ".\u200b").replace("acquired", "ac\xadquired"),
        "\ufeff" + CLEAN.replace("fi", "\ufb01").replace("acquired", "ac-\nquired"),
    ],
)
def test_layout_and_markup_change_no_frame(deals, text):
    clean, found = label(deals, [Record(CLEAN), Record(text)])
    assert found.text == text and len(clean.frames) == 2
    assert words_of(found) == words_of(clean)
    assert found.words_at(found.frames[1].roles[-1].spans) == "the orchestra"


@pytest.mark.parametrize("recase", [str.upper, str.title])
def test_capitals_hide_no_verb(deals, recase):
    (record,) = label(deals, [Record(recase("Norvale sells shipping unit"))])
    roles = {"Seller": recase("Norvale"), "Asset": recase("shipping unit")}
    assert words_of(record) == [("Sale", recase("sells"), roles)]


def test_clean_text_is_parsed_as_spacy_parses_it(base):
    texts = [CLEAN, *(record.text for record in read(EXAMPLE / "test.roles"))]
    for record, doc in BasePipeline(base).parse(map(Record, texts)):
        assert tree_of(doc) == tree_of(base(record.text))


@settings(max_examples=60)
@given(
    st.lists(
        st.sampled_from(
            [*" \n\t.\u200b\xad\ufb01<>", "&lt;", "&#10;", "&#1;", "ACME BUYS ", "sold-\nit", "Ann"]
        ),
        max_size=15,
    ).map("".join)
)
def test_a_doc_always_has_the_users_own_text(base, text):
    ((_, doc),) = BasePipeline(base).parse([Record(text)])
    assert doc.text == text and (not text or doc.has_annotation("DEP", require_complete=True))


def test_mining_keeps_a_wrapped_sentence_whole_and_sees_through_markup(base):
    text = (
        "It rained all day long in the city. Norvale\nHoldings ac\xadquired a brewery in the north."
    )
    (found,) = expand(records(SEEDS[3]), text=[Record(text)], base=base)
    assert text.startswith(found.text, found.details["source"]["offset"])
    assert words_of(found)[0][2]["Buyer"] == "Norvale Holdings"


def test_offsets_count_the_indentation_of_a_line(deals, base, tmp_path):
    (path := tmp_path / "a.txt").write_text("\n \tNorvale acquired a brewery.\n")
    (labelled,) = label(deals, path, lines=True)
    assert labelled.details["source"] == {"id": f"{path}:2", "offset": 2}
    (mined,) = expand(records(SEEDS[3]), text=path, lines=True, base=base)
    assert mined.details["source"] == {"id": "a.txt:2", "offset": 2}


def test_a_role_may_run_over_a_wrapped_line(tmp_path, caplog):
    (tmp_path / "a.txt").write_text("Norvale acquired the small\nbrewery for $4 million.\n")
    (tmp_path / "a.ann").write_text(
        "T1\tAcquisition 8 16\tacquired\nT2\tParty 17 26;27 34\tthe small brewery\n"
        "E1\tAcquisition:T1 Acquired:T2\n"
    )
    assert train(tmp_path).get_pipe("role_labeler").labels == ("Acquired",)
    assert "sentence" not in caplog.text and "not learned" not in caplog.text


def test_files_with_no_suffix_are_text(tmp_path, caplog):
    for name in ("news/1", "news/2.txt", "news/README", "seeds/notes"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    (tmp_path / "seeds/a.roles").write_text("[Go](@Motion)")
    assert [record.text for record in read(tmp_path)] == ["news/1", "news/2.txt", "Go"]
    assert "README" in caplog.text and "notes" in caplog.text
    assert read(tmp_path / "seeds/notes")[0].text == "seeds/notes"


@pytest.mark.parametrize("workers", [1, 2])
def test_label_warns_once_of_another_language(deals, caplog, monkeypatch, workers):
    monkeypatch.setattr(base_pipeline, "_RECORDS_AT_ONCE", 1)
    label(deals, map(Record, [CLEAN, GERMAN, GERMAN]), workers=workers)
    assert caplog.text.count(WARNING) == 1 and "record 2: this text" in caplog.text


@pytest.mark.parametrize("seed", [SEEDS[3], GERMAN.replace("gebaut", "[gebaut](@Building)")])
def test_seeds_and_raw_text_in_another_language_get_one_warning(base, caplog, seed):
    expand(records(seed), text=[Record(GERMAN)], base=base)
    assert caplog.text.count(WARNING) == 1


@pytest.mark.parametrize(
    ("text", "foreign_to"),
    [
        ("The town was small, and they have built very little there.", {"de"}),
        (GERMAN, {"en"}),
        ("Le chat de la voisine dort sur le pain, et il ne bouge pas.", {"en", "de"}),
        ("Город был маленьким, и там мало строили.", {"en", "de"}),
        ("Shr 12 cts vs 10 cts Net 1,200,000 vs 900,000 Revs 12.1 mln vs 9.8 mln", set()),
        ("", set()),
    ],
)
def test_languages_are_told_apart_and_a_table_is_in_none(text, foreign_to):
    checks = {code: LanguageCheck(spacy.blank(code)) for code in ("en", "de")}
    assert {code for code, check in checks.items() if check.is_foreign(text)} == foreign_to
