"""The settings of projection, and the word vectors that they ask for."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from spacy.language import Language

from ..corpus.base_pipeline import BasePipeline
from ..corpus.raw_text import RawText
from ..corpus.vectors import WordVectors, model_vectors
from ..defaults import NEIGHBOURS
from ..diagnostics import Diagnostics, counted, logger
from ..errors import SemisrlError, check_choice
from ..formats.passages import passages
from ..formats.trees import doc_from_tree
from ..pipeline.factories import make_similarity, make_word_space
from ..progress import track
from ..records import Record
from ..syntax.examples import TrainingSet
from ..syntax.phrases import check_spans
from .word_space import WEIGHTINGS, WordSpace

if TYPE_CHECKING:
    from .projector import Projector
    from .similarity import Similarity


@dataclass(frozen=True)
class ProjectionSettings:
    """`words` may be named: "model", or the weighting of a word space.

    If it `explains`, each projection says how it is aligned with its seed.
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
        from .projector import Projector  # Numba is loaded only if it is needed.

        return Projector.fit(
            nlp.vocab,
            self.similarity or make_similarity(),
            self.vectors(nlp, text),
            seeds,
            diagnostics,
            spans=self.spans,
            inherited=self.inherited,
            diathesis=self.diathesis,
        )

    def vectors(self, nlp: Language, text: RawText | None) -> WordVectors:
        """A word space is counted from `text`, and stands in for vectors that a pipeline lacks."""
        words = self.words
        if isinstance(words, str):
            words = model_vectors if words == "model" else make_word_space(weighting=words)
        if words is model_vectors and text and not nlp.vocab.vectors.size:
            words = make_word_space()
        if isinstance(words, WordSpace) and text:
            words.fit(lambda: _passages(nlp, text.read(again=True)), nlp.Defaults.stop_words)
            logger.info(f"Counted a word space of {counted(words.size, 'word')} from the raw text")
        elif isinstance(words, WordSpace) and not words.size:
            raise SemisrlError("a word space is counted from raw text: initialize(..., text=...)")
        assert not isinstance(words, str)
        return words


def _passages(nlp: Language, records: Iterable[Record]) -> Iterator[list[str]]:
    is_blank = not BasePipeline(nlp).labels
    for record in track(records, "Counting words"):
        # Words are looked up by lemma, which in an inflecting language is seldom the form.
        if is_blank and (doc := doc_from_tree(nlp.vocab, record)):
            yield [token.lemma_.lower() or token.lower_ for token in doc if token.is_alpha]
            continue
        for _, passage in passages(record.text):
            yield [token.lower_ for token in nlp.tokenizer(passage) if token.is_alpha]
