from hypothesis import given
from hypothesis import strategies as st

from spacy_semisrl.formats.passages import MAX_PASSAGE, paragraphs, passages

parts = st.sampled_from(["It rains. ", "word " * 900, "x" * 6000, "\n", "\n \n", "\r\n\r\n", " "])


@given(st.lists(parts, max_size=12).map("".join))
def test_passages_are_short_and_lose_only_space(text):
    assert "".join(paragraphs(text)) == text
    found = list(passages(text))
    assert all(text[at : at + len(part)] == part for at, part in found)
    assert all(len(part) <= MAX_PASSAGE for _, part in found)
    assert "".join("".join(part for _, part in found).split()) == "".join(text.split())


def test_cuts_fall_between_paragraphs_and_then_sentences():
    assert [part for _, part in passages("One\nline.\n\nTwo.")] == ["One\nline.", "Two."]
    assert all(part.rstrip().endswith("home.") for _, part in passages("We all went home. " * 2000))
