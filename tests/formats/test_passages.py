import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_semisrl.formats.passages import MAX_PASSAGE, passages, sentences

parts = st.sampled_from(["It rains. ", "word " * 900, "x" * 6000, "\n", "\n \n", "\r\n\r\n", " "])


@given(st.lists(parts, max_size=12).map("".join))
def test_passages_are_short_and_lose_only_space(text):
    found = list(passages(text))
    assert all(text[at : at + len(part)] == part for at, part in found)
    assert all(len(" ".join(part.split())) <= MAX_PASSAGE for _, part in found)
    assert "".join("".join(part for _, part in found).split()) == "".join(text.split())


def test_cuts_fall_between_paragraphs_and_then_sentences():
    assert [part for _, part in passages("One\nline.\n\nTwo.")] == ["One\nline.", "Two."]
    assert all(part.rstrip().endswith("home.") for _, part in passages("We all went home. " * 2000))


@pytest.mark.parametrize(
    "cut",
    [
        "ACME BUYS BOLT\n  |Acme Corp said it bought the\n  maker of locks.",
        "ACME BUYS BOLT\n|Acme Corp said it bought the maker of locks.",
        "ACME AGREES TO BUY BOLT |Acme Corp said so on Monday.",
        "Acme buys Bolt\n|Halden Group sold its ships to Acme on Monday.",
        "Acme Agrees to Buy Bolt for Cash\n|Halden Group sold its ships.",
        "Acme bought Bolt\n|Halden sold a ship\n|Orlan hired Ann",
        "The deals:\n- |Acme bought Bolt\n- |Halden sold a ship",
        "Norvale acquired the small\nbrewery for $4 million.",
        "The owners of the mill sold it last week to\nNorvale Holdings for cash.",
        "After a long fight in court, Norvale acquired\nBrightwell Foods for $4 million in cash.",
        "Norvale Corp. bought it from Dr.\nLee of the U.S. Navy. |It paid $1.5 million.",
        "It went to Acme Inc. |The price was low.",
        "He led the orchestra.\u200b |She sold it.&quot; |Nobody knew.",
        "A line with no stop\n\u200b\n|and another",
        "Am 3. Mai kaufte er z.B. ein Haus. |Es war klein.",
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_sentences_end_at_stops_and_headlines_but_not_at_wraps(cut, line_end):
    parts = cut.replace("\n", line_end).split("|")
    found = [sentence for _, sentence in sentences("".join(parts))]
    assert found == [part.strip(" -\u200b\r\n") for part in parts]


def test_an_annotation_keeps_its_lines_together():
    text = "Norvale\nHoldings bought the mill from its owners."
    assert len(list(sentences(text))) == 2
    assert list(sentences(text, [(0, 23)])) == [(0, text)]


@given(st.lists(st.sampled_from([*"aA.\n -*\u200b\r", "&nbsp;", "THE ", "The "])).map("".join))
def test_sentences_lie_in_order_in_the_text_and_lose_no_word(text):
    found = list(sentences(text))
    assert all(text.startswith(sentence, at) for at, sentence in found)
    assert "".join(sentence for _, sentence in found).lower().count("a") == text.lower().count("a")
