"""`nlp(text)` and `label` give the frames of the clean text, however it is laid out."""

import json
import pickle
from functools import partial
from pathlib import Path
from random import Random

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from layouts import LAYOUTS, PIECES
from spacy.language import Language
from spacy.tokens import Doc, Span, Token

from spacy_semisrl import Frame, Record, expand, label, read, set_frames, table, train
from spacy_semisrl.corpus.base_pipeline import BasePipeline
from spacy_semisrl.corpus.clean_view import CleanView, clean_tree
from spacy_semisrl.corpus.parsing import run
from spacy_semisrl.formats.docbin import annotation_of, record_of, with_tree
from spacy_semisrl.formats.normalization import NormalizedText
from spacy_semisrl.formats.trees import tree_of
from spacy_semisrl.projection.settings import _passages
from spacy_semisrl.syntax.scheme import choose_scheme
from spacy_semisrl.syntax.tree import DependencyTree

from support import EXAMPLE, ROOT, SEEDS, records

CASES = Path(__file__).with_name("cases")
DENIAL = "## NORVALE BUYS MILL\n<p>Halden did **not** sell its ship-\nping unit.[1]</p>\n"
DENIED = [
    ("Acquisition", "actual", "BUYS", {"Buyer": "NORVALE", "Acquired": "MILL"}),
    ("Sale", "negated", "sell", {"Seller": "Halden", "Asset": "its shipping unit"}),
]


def case(name):
    return (CASES / name).read_bytes().decode()


def events(record):
    """Each frame with its status, and the words of its target and roles."""
    normalized = NormalizedText.of_record(record)

    def words(pieces):
        return " ".join(normalized.words_at(*piece) for piece in pieces).replace("\u2019", "'")

    return [
        (f.frame, f.status, words(f.target), {role.role: words(role.spans) for role in f.roles})
        for f in record.frames
    ]


def events_on(doc):
    return events(with_tree(record_of(doc, ""), doc))


def both_ways(nlp, texts):
    """The events of each text, once `nlp.pipe` and `label` agree in all offsets and scores."""
    docs, labelled = list(nlp.pipe(texts)), label(nlp, map(Record, texts))
    for text, doc, record in zip(texts, docs, labelled, strict=True):
        assert doc.text == record.text == text
        assert list(map(annotation_of, doc._.frames)) == record.frames
    return list(map(events, labelled))


@pytest.mark.parametrize(
    ("name", "count"),
    [("markdown", 5), ("pdf", 3), ("footnotes", 5), ("fullwidth", 2), ("apostrophes", 2)],
)
def test_a_file_gives_the_events_of_its_clean_text(deals, name, count):
    found, clean = both_ways(deals, [case(f"{name}.txt"), case(f"{name}.clean.txt")])
    assert found == clean == events_on(deals(case(f"{name}.txt"))) and len(found) == count


def test_a_web_page_a_mail_and_tables(deals):
    names = "page.html", "mail.txt", "table-rows.txt", "figures.txt"
    page, mail, rows, figures = both_ways(deals, list(map(case, names)))
    assert page[0][3]["Acquired"] == "Brightwell Foods" and page[1][:2] == ("Sale", "negated")
    assert [event[1] for event in mail] == ["negated", "actual"]
    assert mail[0][3]["Seller"] == "the Halden Group" and mail[1][3]["Buyer"] == "the pension fund"
    cells = [cell.strip() for cell in case(names[2]).replace("\t", "|").split("|")]
    assert len(rows) == 5 and not figures
    for _, _, target, roles in rows:
        assert any(all(words in cell for words in (target, *roles.values())) for cell in cells)


def test_the_tables_cells_hold_no_markup_and_its_offsets_point_into_the_text(deals):
    text = "> Norvale acquired the [small](/s)\n> <b>brewery</b> of Smith &amp; Sons.[2]"
    (row,) = table(label(deals, [Record(text)]))
    assert row["sentence"] == "Norvale acquired the small brewery of Smith & Sons."
    assert row["Acquired"] == "the small brewery of Smith & Sons"
    assert row["Acquired_offsets"] == [[text.index("the"), text.index(".[2]")]]


def test_a_hyphen_at_a_lines_end_stays_only_where_the_word_has_it(deals):
    text = "Norvale acquired the state-\nowned ship-\nyard and a malware-\ninfected thresh-\nold."
    expected = "Norvale acquired the state-owned shipyard and a malware-infected threshold."
    for labelled in label(deals, [Record(text)]), [deals(text)]:
        assert table(labelled)[0]["sentence"] == expected


def share_as_clean(events_in, paragraphs, layout, clean):
    """The events that a layout leaves as they were, as a share of all in either version."""
    random = Random(0)
    laid_out = events_in([layout(paragraph, random) for paragraph in paragraphs])
    same = total = 0
    for expected, found in zip(clean, laid_out, strict=True):
        same += sum(event in found for event in expected)
        total += max(len(expected), len(found))
    return same / total


def in_threes(sentences):
    return [
        " ".join(" ".join(sentences[at : at + 3]).split()) for at in range(0, len(sentences), 3)
    ]


def test_no_layout_changes_the_events_of_the_example(deals):
    paragraphs = in_threes([record.text for record in read(EXAMPLE / "test.roles")])
    clean = both_ways(deals, paragraphs)
    events_in = partial(both_ways, deals)
    shares = {way.__name__: share_as_clean(events_in, paragraphs, way, clean) for way in LAYOUTS}
    assert sum(map(len, clean)) > 10 and set(shares.values()) == {1}, shares


def test_no_layout_changes_the_events_of_real_news(data):
    nlp = train(data / "taught/casie/seeds.jsonl")
    lines = (data / "events/casie/test.jsonl").read_text(encoding="utf-8").splitlines()
    paragraphs = Random(0).sample(in_threes([json.loads(line)["text"] for line in lines]), 167)
    clean = both_ways(nlp, paragraphs)

    def events_in(texts):
        return map(events_on, nlp.pipe(texts))

    shares = {way.__name__: share_as_clean(events_in, paragraphs, way, clean) for way in LAYOUTS}
    print(sum(map(len, clean)), "events;", shares)
    assert sum(map(len, clean)) > 100 and min(shares.values()) >= 0.98, shares


def test_processes_contexts_and_copies_change_nothing(deals):
    pairs = [(DENIAL, 1), (deals.make_doc(DENIAL), 2)]
    found = deals.pipe(pairs, as_tuples=True, n_process=2, batch_size=1)
    assert [(events_on(doc), context) for doc, context in found] == [(DENIED, 1), (DENIED, 2)]
    stored = Doc(deals.vocab).from_bytes(deals(DENIAL).to_bytes(exclude=["spans"]))
    assert events_on(run(deals, deals.pipe_names[-2:], [stored])[0]) == DENIED


@pytest.mark.slow
def test_a_pipeline_from_bytes_or_a_pickle_cleans_too(deals):
    restored = type(deals).from_config(deals.config).from_bytes(deals.to_bytes())
    assert events_on(restored(DENIAL)) == DENIED
    assert events_on(pickle.loads(pickle.dumps(deals))(DENIAL)) == DENIED


def test_a_component_from_another_pipeline_cleans_unless_it_is_disabled(nlp, deals):
    tokens = [token.text for token in nlp(DENIAL)]
    for name in "frame_identifier", "role_labeler":
        nlp.add_pipe(name, source=deals)
    assert events_on(nlp(DENIAL)) == DENIED
    assert [t.text for t in nlp(DENIAL, disable=nlp.pipe_names[-2:])] == tokens
    assert tokens == [token.text for token in nlp.tokenizer(DENIAL)]


@pytest.mark.filterwarnings("ignore:.*W113")
def test_components_of_an_earlier_release_clean(nlp):
    stored = spacy.load(ROOT / "tests/stored/example/pipeline")
    for name in stored.pipe_names:
        nlp.add_pipe(name, source=stored)
    assert both_ways(nlp, [DENIAL]) == [DENIED[1:]]


@settings(max_examples=60)
@given(st.lists(st.sampled_from([*PIECES, "Acme sold it", "didn\xb4t"]), max_size=20).map("".join))
def test_any_text_keeps_its_words_in_another_process(deals, text):
    doc = deals.make_doc(text)
    copy = deals(Doc(deals.vocab).from_bytes(doc.to_bytes()))
    assert deals(doc).text == text and (
        not text or doc.has_annotation("DEP", require_complete=True)
    )
    assert tree_of(copy) == tree_of(doc)
    assert CleanView(copy).doc.text == CleanView(doc).doc.text


def test_the_argument_extractor_cleans(nlp):
    nlp.add_pipe("argument_extractor")
    predicate, *_ = nlp("<p>**Ann** [sold](/s) the <i>old</i> car.</p>")._.predicates
    assert predicate.head.text == "sold"
    assert [argument.span.text for argument in predicate.arguments] == ["Ann", "the <i>old</i> car"]


def test_frames_can_be_given_on_a_doc_of_the_pipeline(deals):
    doc = deals.make_doc(text := "Acme **swallowed** Bolt. <!-- sold -->")
    marked, hidden = doc.char_span(5, 18), doc.char_span(text.index("sold"), len(text) - 4)
    set_frames(doc, [Frame("Acquisition", (span,), roles_known=False) for span in (marked, hidden)])
    assert deals(doc) is doc
    first, second = doc._.frames
    assert (first.target.text, second.target.text) == ("**swallowed**", "sold")
    assert [role.span.text for role in first.roles] == ["Acme", "Bolt"]


def test_a_doc_keeps_its_own_tokens_and_its_own_tree(deals):
    words = ["Acme", "Corp", "did", "**not**", "\n", "sell", "Bolt."]
    doc = deals(Doc(deals.vocab, words))
    assert [token.text for token in doc] == words and doc._.frames[0].status == "negated"
    tree = tree_of(deals("Acme sold\nBolt."))
    tree["deps"][0], tree["deps"][3] = "dobj", "nsubj"
    doc = deals(Doc(deals.vocab, **tree))
    assert tree_of(doc) == tree
    assert {role.name: role.span.text for role in doc._.frames[0].roles}["Seller"] == "Bolt"


@pytest.mark.parametrize("text", ["Acme sold Bolt.", "Acme sold Bolt.\n\nAnn left.\n", DENIAL])
def test_no_word_is_parsed_twice(deals, monkeypatch, text):
    seen, parser = [], deals.get_pipe("tok2vec")
    predict = parser.predict
    monkeypatch.setattr(parser, "predict", lambda docs: seen.extend(docs) or predict(docs))
    deals(text)
    assert " ".join(doc.text for doc in seen).lower() == NormalizedText.of(text).text.lower()


@Language.component("test_notes")
def take_notes(doc):
    """Note what is known so far, and start a sentence after each semicolon."""
    doc.user_data.setdefault("seen", []).append((doc.text, doc.has_annotation("TAG")))
    doc.spans["names"] = [Span(doc, t.i, t.i + 1, "NAME") for t in doc if t.text == "Halden"]
    for token in doc[1:] if not doc.has_annotation("DEP") else ():
        token._.note = token.text
        if token.nbor(-1).text == ";":
            token.is_sent_start = True
    return doc


def test_the_users_components_and_tokenizer_keep_working(deals):
    Token.set_extension("note", default=None, force=True)
    nlp = spacy.load("en_core_web_sm")
    nlp.tokenizer.add_special_case("Bolt&Nut", [{"ORTH": "Bolt"}, {"ORTH": "&Nut"}])
    nlp.add_pipe("test_notes", "first", first=True)
    nlp.add_pipe("test_notes", "middle", before="parser")
    ruler = nlp.add_pipe("entity_ruler", before="ner")
    ruler.add_patterns([{"label": "UNIT", "pattern": [{"TEXT": "old"}, {}, {"TEXT": "mill"}]}])
    nlp.add_pipe("merge_entities")
    nlp.add_pipe("role_projector").initialize(nlp=nlp, seeds=EXAMPLE / "seeds.roles")
    nlp.add_pipe("test_notes", "last")
    text = "# News\nIt rains; Halden did **not** sell the *old* mill.\n\nBolt&amp;Nut left."
    doc = nlp(text)
    assert doc.user_data["seen"] == [(text, False), (text, True), (text, True)]
    (name,) = doc.spans["names"]
    assert name[0]._.note == "Halden" and name[0].is_sent_start
    assert ("UNIT", "old* mill") in [(entity.label_, entity.text) for entity in doc.ents]
    assert "&amp;Nut" in "|".join(token.text for token in doc) and len(doc.tensor) == len(doc)
    assert both_ways(nlp, [text]) == [
        [("Sale", "negated", "sell", {"Seller": "Halden", "Asset": "the old mill"})]
    ]


def test_a_long_text_gives_the_same_both_ways(deals, monkeypatch):
    for module in "corpus.normalized_docs", "labeling.prediction":
        monkeypatch.setattr(f"spacy_semisrl.{module}.CHARACTERS_AT_ONCE", 60)
    assert both_ways(deals, [DENIAL * 4, "<br>" * 20, "", " "]) == [DENIED * 4, [], [], []]


def test_filtering_and_mining_see_through_markup(deals, base):
    text = "<p>It rains.</p><script>Ann sold it.</script><p>Norvale ac<b>quired</b> a mill.</p>"
    (found,), (filtered,) = (label(deals, [Record(text)], filter=on) for on in (False, True))
    assert filtered.frames == found.frames and len(found.frames) == 1
    (mined,) = expand(records(SEEDS[3]), text=[Record(text)], base=base)
    assert text.startswith(mined.text, mined.details["source"]["offset"])
    assert events(mined)[0][3] == {"Buyer": "Norvale", "Goods": "a mill"}


def test_seeds_with_markup_teach_what_clean_ones_do(nlp):
    clean = [
        "[Acme](Buyer) [acquired](@Acquisition) [the old mill](Acquired).",
        "[The farm](Acquired) was [bought](@Acquisition) by [a bank](Buyer).",
    ]
    marked = [
        "<p>**[Acme](Buyer)** [acquired](@Acquisition) [the <i>old</i> mill](Acquired).</p>",
        "[The  farm](Acquired)¹ was <b>[bought](@Acquisition)</b> by [a&nbsp;bank](Buyer).",
    ]
    labeler, found = nlp.add_pipe("role_labeler"), []
    for seeds in clean, marked:
        labeler.initialize(nlp=nlp, seeds=records(*seeds))
        found.append(list(map(annotation_of, nlp("Bolt bought a ship.")._.frames)))
    assert found[0] == found[1] and len(found[0][0].roles) == 2


def test_word_spaces_are_counted_from_the_words_alone(base):
    record = Record("Norvale <b>ac-\nquired</b> it")
    ((_, doc),) = BasePipeline(base).parse([record])
    tree = clean_tree(DependencyTree(doc, choose_scheme("english", (), "")))
    assert [tree.forms] == list(_passages(base, [record])) == [["norvale", "acquired", "it"]]
