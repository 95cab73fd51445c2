"""A user's own components, tokenizer and trees work beside our components as they do without."""

import pytest
import spacy
from spacy.language import Language
from spacy.matcher import Matcher, PhraseMatcher
from spacy.tokens import Doc, Span, Token

from spacy_semisrl import Record, SemisrlError, label
from spacy_semisrl.corpus.base_pipeline import BasePipeline
from spacy_semisrl.formats.trees import tree_of

from support import records

TWO_PARAGRAPHS = "Acme sold widgets.\n\nIt paid cash."


@pytest.fixture
def ours(nlp, deals):
    for name in "frame_identifier", "role_labeler":
        nlp.add_pipe(name, source=deals)
    return nlp


@Language.component("test_flags")
def flag_widgets(doc):
    for token in doc:
        token._.is_flagged = token.text == "widgets"
    return doc


@Language.component("test_amends_tree", assigns=["token.dep"])
def amend_tree(doc):
    doc.user_data["calls"] = doc.user_data.get("calls", 0) + 1
    doc.spans["mine"] = [doc[:1]]
    return doc


@pytest.mark.parametrize(
    ("text", "pattern", "words"),
    [
        ("IBM BUYS SOFTWARE MAKER FOR CASH", "IBM", "IBM"),
        ("Acme bought McDonald\u2019s last year.", "McDonald\u2019s", "McDonald\u2019s"),
        (TWO_PARAGRAPHS, [{"_": {"is_flagged": True}}], "widgets"),
    ],
)
def test_rulers_match_the_users_own_text(ours, text, pattern, words):
    Token.set_extension("is_flagged", default=False, force=True)
    ours.add_pipe("test_flags", first=True)
    ours.add_pipe("entity_ruler", before="ner").add_patterns([{"label": "OWN", "pattern": pattern}])
    tokens = [{"ORTH": token.text} for token in ours.tokenizer(words)]
    ours.add_pipe("attribute_ruler", "own", after="lemmatizer").add([tokens], {"LEMMA": "own"})
    doc = ours(text)
    (entity,) = (entity for entity in doc.ents if entity.label_ == "OWN")
    assert (entity.text, entity[0].lemma_) == (words, "own")
    entity[0].lemma_ = "other"
    assert ours(doc)[entity.start].lemma_ == "own"


def test_a_ruler_matches_the_text_of_a_record_that_brings_a_tree(ours):
    doc = ours("IBM BUYS SOFTWARE MAKER FOR CASH")
    tree = {name: column for name, column in tree_of(doc).items() if name != "ents"}
    ours.add_pipe("entity_ruler", before="ner").add_patterns([{"label": "OWN", "pattern": "IBM"}])
    ((_, parsed),) = BasePipeline(ours).parse([Record(doc.text, details={"tree": tree})])
    assert parsed[0].ent_type_ == "OWN"


@pytest.mark.parametrize("place", [{"before": "parser"}, {"after": "parser"}, {"after": "ner"}])
def test_a_component_that_amends_the_tree_gets_the_doc_once(ours, place):
    ours.add_pipe("test_amends_tree", **place)
    ours.add_pipe("merge_entities", after="lemmatizer")
    doc = ours(TWO_PARAGRAPHS)
    assert doc.user_data["calls"] == 1 and doc.spans["mine"][0].text == "Acme"
    assert doc._.frames[0].name == "Sale"


def test_a_complete_tree_is_never_replaced_but_a_part_of_one_is(deals):
    tree = tree_of(deals("Acme sold the firm"))
    tree["deps"][3] = "unheard_of"
    doc = Doc(deals.vocab, **tree)
    with pytest.raises(SemisrlError, match="does not know the dependency labels unheard_of"):
        deals(doc)
    assert tree_of(doc) == tree
    doc = deals.make_doc(TWO_PARAGRAPHS)
    doc[0].dep_, doc[0].head = "nsubj", doc[1]
    assert tree_of(deals(doc)) == tree_of(deals(TWO_PARAGRAPHS))


def test_text_is_cleaned_for_a_tokenizer_that_parses(base, deals):
    nlp = spacy.blank("en", vocab=base.vocab)
    nlp.tokenizer = lambda text: base(text)
    for name in "frame_identifier", "role_labeler":
        nlp.add_pipe(name, source=deals)
    text = "<p>Halden did **not** sell its mill.</p>"
    (record,), doc = label(nlp, [Record(text)]), nlp(text)
    assert doc.text == text and doc._.frames[0].status == record.frames[0].status == "negated"
    assert not nlp("<p></p>")._.frames and not label(nlp, [Record("<p></p>")])[0].frames


@Language.factory("test_lazy_rules")
def make_lazy_rules(nlp, name):
    matchers, labels = {}, []

    def find(doc):
        if not matchers:
            labels.append(doc.vocab.strings.add("AT_FIRST_CALL"))
            matchers["phrases"], matchers["tokens"] = PhraseMatcher(doc.vocab), Matcher(doc.vocab)
        if "Voxmoor" in doc.text and not len(matchers["tokens"]):
            matchers["phrases"].add("LATE_PHRASE", [nlp.tokenizer("Bolt")])
            matchers["tokens"].add("LATE_TOKEN", [[{"ORTH": "Bolt"}]])
        found = (span for matcher in matchers.values() for span in matcher(doc, as_spans=True))
        doc.spans["found"] = [Span(doc, 0, 1, labels[0]), *found]
        return doc

    return find


@pytest.mark.filterwarnings("ignore:.*W036")
def test_training_frees_no_string_that_a_component_still_needs():
    nlp = spacy.load("en_core_web_sm")
    nlp.add_pipe("test_lazy_rules")
    seeds = records("[Voxmoor](Buyer) [bought](@Purchase) [a mill](Goods).")
    nlp.add_pipe("role_labeler").initialize(nlp=nlp, seeds=seeds)
    assert "Voxmoor" not in nlp.vocab.strings
    doc = nlp("Acme bought Bolt.")
    labels = [span.label_ for span in doc.spans["found"]]
    assert labels == ["AT_FIRST_CALL", "LATE_PHRASE", "LATE_TOKEN"]
