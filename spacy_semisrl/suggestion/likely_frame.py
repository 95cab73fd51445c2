"""Which frame to guess for a lemma that no seed has."""

from collections.abc import Mapping, Sequence

from spacy.vocab import Vocab

from ..corpus.vectors import SIMILAR_WORDS, model_vectors
from ..data.frames import NO_FRAME, UNNAMED
from ..syntax.lexicon import PredicateType


def likely_frame(
    vocab: Vocab, predicate: PredicateType, frames_of: Mapping[PredicateType, Sequence[str]]
) -> str:
    """Guess the frame of a new predicate from the known predicates of its word class.

    Return their frame if they have only one. Otherwise return that of the most similar lemma, or
    "?" if none is similar enough.
    """
    senses = [
        (known.lemma, frame)
        for known, frames in frames_of.items()
        for frame in frames
        if known.word_class == predicate.word_class and frame != NO_FRAME
    ]
    if len({frame for _, frame in senses}) == 1:
        return senses[0][1]
    vectors = model_vectors(vocab, [predicate.lemma, *(lemma for lemma, _ in senses)])
    cosines = vectors[1:] @ vectors[0]
    return senses[cosines.argmax()][1] if cosines.max(initial=0) >= SIMILAR_WORDS else UNNAMED
