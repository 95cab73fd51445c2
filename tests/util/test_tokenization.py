import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from spacy_semisrl import Record, label
from spacy_semisrl.util.tokenization import MAX_SIGNS, MAX_UNSPACED, tokenized

TOKENIZER = spacy.blank("en").tokenizer
PIECES = ["don't", " ", "  ", "\n", "(", "a" * 300, "=" * 60, "😀" * 101, "_" * 101, "'s" * 60]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_the_tokens_spell_the_text_and_spacy_gets_no_long_stretch(text):
    doc = tokenized(TOKENIZER, text)
    assert doc.text == text
    assert all(len(token) <= MAX_UNSPACED or "a" not in token.text for token in doc)
    if all(len(stretch) <= MAX_SIGNS for stretch in text.split()):
        assert [token.text for token in doc] == [token.text for token in TOKENIZER(text)]


def test_the_words_around_a_run_are_tokenized_as_ever():
    doc = tokenized(TOKENIZER, f"Don't{'=' * 200} go, Bo")
    assert [token.norm_ for token in doc] == ["do", "not", "=" * 200, "go", ",", "bo"]
    assert not any(token.is_sent_start for token in doc[1:])


@pytest.mark.parametrize(("sign", "filter"), [("=", False), ("👩‍👧", False), ("😀", True)])
def test_label_finds_the_frames_beside_a_long_run(deals, sign, filter):
    text = f"Ann sold a boat {sign * 9000} today. The farm was sold to a neighbour."
    (record,) = label(deals, [Record(text)], filter=filter)
    assert record.text == text
    assert [text[slice(*frame.target[0])] for frame in record.frames] == ["sold", "sold"]
