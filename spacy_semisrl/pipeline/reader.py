"""The reader `semisrl.Corpus.v1`: a training set as spaCy's Examples."""

from collections.abc import Iterator
from weakref import WeakKeyDictionary

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..corpus.base_pipeline import BasePipeline
from ..corpus.vocabulary import note_own_strings
from ..training.references import references_of
from ..training.sources import TrainingSources
from ..util.diagnostics import Diagnostics
from ..util.errors import SemisrlError
from ..util.tokenization import tokenized
from .language import wrap_language


class CorpusReader:
    """Yields Examples with parsed references, since `initialize` runs no frozen component.

    The sources are read once for each pipeline. They are None if the config names no path.
    """

    def __init__(self, sources: TrainingSources | None) -> None:
        wrap_language()  # The pipeline may have none of our components.
        self.sources = sources
        self._references: WeakKeyDictionary[Language, list[Doc]] = WeakKeyDictionary()

    def __call__(self, nlp: Language) -> Iterator[Example]:
        if self.sources is None:
            raise SemisrlError("the corpus has no path: give --paths.train and --paths.dev")
        base, diagnostics = BasePipeline(nlp), Diagnostics()
        if nlp not in self._references:
            note_own_strings(nlp)
            try:
                self._references[nlp] = references_of(self.sources.read(base, diagnostics))
            finally:
                diagnostics.report()
        for reference in self._references[nlp]:
            if base.labels:
                yield Example(tokenized(nlp.tokenizer, reference.text), reference)
            else:  # With no parser, the prediction starts from the tree that the file brought.
                bare = reference.to_bytes(exclude=["spans", "user_data"])
                yield Example(Doc(nlp.vocab).from_bytes(bare), reference)
