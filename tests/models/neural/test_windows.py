from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from spacy_semisrl.models.neural.windows import windows_of

OPENING, CLOSING = 2, 3
TOKENIZER = Tokenizer(models.WordPiece({"a": 0, "##a": 1, "[CLS]": 2, "[SEP]": 3, "[UNK]": 4}))
TOKENIZER.pre_tokenizer = pre_tokenizers.Whitespace()
TOKENIZER.post_processor = processors.BertProcessing(("[SEP]", CLOSING), ("[CLS]", OPENING))

words = st.integers(0, 20).map(lambda length: "a" * length or " ")


@given(st.lists(st.lists(words, max_size=40), max_size=3), st.integers(16, 60))
def test_every_piece_counts_in_just_one_window_and_no_window_is_too_long(sentences, size):
    windows = list(windows_of(TOKENIZER, sentences, size))
    flat = [word.strip() for sentence in sentences for word in sentence]
    counted = [word for window in windows for word in window.words if word >= 0]
    assert counted == [at for at, word in enumerate(flat) for _ in word[:12]]
    for pieces, owners in ((window.pieces, window.words) for window in windows):
        assert len(pieces) == len(owners) <= size and (pieces[0], pieces[-1]) == (OPENING, CLOSING)
