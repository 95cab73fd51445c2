"""The settings of projection, and the word vectors that they ask for."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.tokenizer import Tokenizer  # type: ignore[import-not-found]
from spacy.vocab import Vocab

from ..corpus.base_pipeline import BasePipeline
from ..corpus.raw_text import RawText
from ..corpus.vectors import WordVectors, model_vectors
from ..corpus.vocabulary import forgetting_words
from ..data.records import Record
from ..formats.normalization import NormalizedText
from ..formats.passages import MAX_PASSAGE, paragraph_offsets
from ..formats.trees import doc_from_tree
from ..syntax.examples import TrainingSet
from ..syntax.phrases import check_spans
from ..util.defaults import NEIGHBOURS, SIMILARITY, WORD_SPACE_DIMENSIONS, WORD_SPACE_WINDOW
from ..util.diagnostics import Diagnostics, counted, logger
from ..util.errors import SemisrlError, check_choice
from ..util.progress import track
from ..util.tokenization import tokenized
from .word_space import WEIGHTINGS, WordSpace

if TYPE_CHECKING:
    from .projector import Projector
    from .similarity import Similarity


@dataclass(frozen=True)
class ProjectionSettings:
    """How roles are projected from seeds onto raw text.

    Attributes:
        k: The number of neighbours of each seed.
        spans: The extent of projected roles, or None to infer it from the seeds.
        similarity: The weights of the alignment, or None for the paper's.
        words: Word vectors, or their name: "model", or the weighting of a word space.
        diathesis: Whether to project across the passive and the dative alternation.
        inherited: Whether predicates inherit arguments, as through control verbs.
        explains: Whether each projection records its alignment with its seed.
    """

    k: int = NEIGHBOURS
    spans: str | None = None
    similarity: "Similarity | None" = None
    words: WordVectors | str = "model"
    diathesis: bool = True
    inherited: bool = True
    explains: bool = False

    def __post_init__(self) -> None:
        check_spans(self.spans)
        if self.k < 1:
            raise SemisrlError(f"k is {self.k}, but must be at least 1")
        if isinstance(self.words, str):
            check_choice("--words", self.words, ("model", *WEIGHTINGS))

    def projector(
        self, nlp: Language, seeds: TrainingSet, text: RawText | None, diagnostics: Diagnostics
    ) -> "Projector":
        """Return a projector of the seeds, with the word vectors that `vectors` chooses."""
        return self.fit(nlp.vocab, self.vectors(nlp, text), seeds, diagnostics)

    def fit(
        self, vocab: Vocab, vectors: WordVectors, seeds: TrainingSet, diagnostics: Diagnostics
    ) -> "Projector":
        """Return a projector of the seeds, with these word vectors."""
        from .projector import Projector  # These load Numba.
        from .similarity import Similarity

        return Projector.fit(
            vocab,
            self.similarity or Similarity(*SIMILARITY),
            vectors,
            seeds,
            diagnostics,
            spans=self.spans,
            inherited=self.inherited,
            diathesis=self.diathesis,
        )

    def vectors(self, nlp: Language, text: RawText | None) -> WordVectors:
        """Return the word vectors. A word space of `text` stands in for any that `nlp` lacks."""
        words = self.words
        if isinstance(words, str):
            words = model_vectors if words == "model" else _word_space(words)
        if words is model_vectors and text and not nlp.vocab.vectors.size:
            words = _word_space("ratio")
        if isinstance(words, WordSpace) and text:
            with forgetting_words(nlp):
                words.fit(lambda: _passages(nlp, text.read(again=True)), nlp.Defaults.stop_words)
            logger.info(f"Counted a word space of {counted(words.size, 'word')} from the raw text")
        elif isinstance(words, WordSpace) and not words.size:
            raise SemisrlError("a word space is counted from raw text: initialize(..., text=...)")
        assert not isinstance(words, str)
        return words


def _word_space(weighting: str) -> WordSpace:
    return WordSpace(
        window=WORD_SPACE_WINDOW, dimensions=WORD_SPACE_DIMENSIONS, weighting=weighting
    )


def _passages(nlp: Language, records: Iterable[Record]) -> Iterator[list[str]]:
    """Yield the words of each passage, for counting a word space."""
    is_blank = not BasePipeline(nlp).labels
    tokenizer = _caching_copy(nlp.tokenizer)
    for record in track(records, "Counting words"):
        # Words are looked up by lemma, which in an inflecting language is seldom the form.
        if is_blank and (doc := doc_from_tree(nlp.vocab, record)):
            yield [token.lemma_.lower() or token.lower_ for token in doc if token.is_alpha]
            continue
        normalized = NormalizedText.of(record.text)
        for start, end in paragraph_offsets(normalized, MAX_PASSAGE):
            tokens = tokenized(tokenizer, normalized.text[start:end])
            yield [token.lower_ for token in tokens if token.is_alpha]


def _caching_copy(tokenizer: Any) -> Any:
    """Copy spaCy's tokenizer out of a memory zone, where it has no cache and is half as fast."""
    if type(tokenizer) is not Tokenizer:
        return tokenizer
    rules = tokenizer.to_bytes(exclude=["vocab"])
    return Tokenizer(Vocab(tokenizer.vocab.lex_attr_getters)).from_bytes(rules, exclude=["vocab"])
