"""The reader `semisrl.Corpus.v1`: annotations in any format, grown from raw text, as Examples."""

from collections.abc import Iterator
from weakref import WeakKeyDictionary

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..corpus.annotations import (
    ParsedRecords,
    background_references,
    parse_annotations,
    reference_of,
    training_set_of,
)
from ..corpus.base_pipeline import BasePipeline, load
from ..corpus.raw_text import MiningSettings, RawText
from ..diagnostics import Diagnostics
from ..errors import SemisrlError
from ..files import Pathish
from ..formats.options import ReadOptions
from ..formats.registry import Source, stream
from ..projection.settings import ProjectionSettings
from ..syntax.examples import TrainingExample
from ..training.background.source import Background
from ..training.pseudo_labels import taught


class Corpus:
    """It parses, as `initialize` runs no frozen component, and does so once for a pipeline."""

    def __init__(
        self,
        seeds: Source | None,
        *,
        text: Source,
        projection: ProjectionSettings,
        scheme: str,
        background: Background | None = None,
        options: ReadOptions | None = None,
        teacher: Pathish | Language | None = None,
        mining: MiningSettings | None = None,
    ) -> None:
        if teacher is not None and not text:
            raise SemisrlError("--teacher labels raw text: give it with --text")
        self.teacher = teacher
        self.mining = mining
        self.seeds = seeds
        self.text = text
        self.projection = projection
        self.scheme = scheme
        self.background = background
        self.options = options
        self._references: WeakKeyDictionary[Language, list[Doc]] = WeakKeyDictionary()

    def __call__(self, nlp: Language) -> Iterator[Example]:
        parser = BasePipeline(nlp)
        if nlp not in self._references:
            self._references[nlp] = self.references(parser)
        for reference in self._references[nlp]:
            if parser.labels:
                yield Example(nlp.make_doc(reference.text), reference)
            else:  # With no parser, the prediction starts from the tree that the file brought.
                bare = reference.to_bytes(exclude=["spans", "user_data"])
                yield Example(Doc(nlp.vocab).from_bytes(bare), reference)

    def references(self, parser: BasePipeline) -> list[Doc]:
        given, projected, background = self.read(parser)
        own = [reference_of(*pair) for pair in (*given, *projected)]
        references = own + background_references(background)
        parser.add_constituents(references)
        return references

    def read(
        self, parser: BasePipeline
    ) -> tuple[ParsedRecords, ParsedRecords, list[TrainingExample]]:
        """The seeds, what they project onto the raw text, and what they take of the background."""
        if self.seeds is None:
            raise SemisrlError("the corpus has no path: give --paths.train and --paths.dev")
        diagnostics = Diagnostics()
        try:
            raw = RawText(self.text, self.options, self.mining)
            parsed = parse_annotations(parser, stream(self.seeds, self.options), diagnostics)
            if not (self.text or self.background):
                return parsed, [], []
            seeds = training_set_of(parsed, parser, self.scheme)
            background = (
                self.background.seeds(parser, seeds, diagnostics) if self.background else []
            )
            if not self.text:
                return parsed, [], background
            if self.teacher is not None:
                return parsed, taught(parser, load(self.teacher), seeds, raw), background
            from ..projection.expansion import expansion  # Numba is loaded only if it is needed.

            return parsed, expansion(parser, seeds, raw, diagnostics, self.projection), background
        finally:
            diagnostics.report()
