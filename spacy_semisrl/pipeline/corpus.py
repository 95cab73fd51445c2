"""The reader `semisrl.Corpus.v1`: annotations in any format, grown from raw text, as Examples."""

from collections.abc import Iterator
from weakref import WeakKeyDictionary

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..errors import SemisrlError
from ..files import Pathish
from ..formats.options import ReadOptions
from ..formats.table import Source, stream
from ..notes import Notes
from ..syntax.seeds import Seed
from .background import Background
from .base_model import Parser, load
from .projecting import Projecting
from .raw_text import Mining, RawText
from .seeds import Parsed, background_references, parse_seeds, reference_of, seeds_on
from .teaching import taught


class Corpus:
    """It parses, as `initialize` runs no frozen component, and does so once for a pipeline."""

    def __init__(
        self,
        seeds: Source | None,
        *,
        text: Source,
        projecting: Projecting,
        scheme: str,
        background: Background | None = None,
        options: ReadOptions | None = None,
        teacher: Pathish | Language | None = None,
        mining: Mining | None = None,
    ) -> None:
        if teacher is not None and not text:
            raise SemisrlError("--teacher labels raw text: give it with --text")
        self.teacher = teacher
        self.mining = mining
        self.seeds = seeds
        self.text = text
        self.projecting = projecting
        self.scheme = scheme
        self.background = background
        self.options = options
        self._references: WeakKeyDictionary[Language, list[Doc]] = WeakKeyDictionary()

    def __call__(self, nlp: Language) -> Iterator[Example]:
        parser = Parser(nlp)
        if nlp not in self._references:
            self._references[nlp] = self.references(parser)
        for reference in self._references[nlp]:
            if parser.labels:
                yield Example(nlp.make_doc(reference.text), reference)
            else:  # With no parser, the prediction starts from the tree that the file brought.
                bare = reference.to_bytes(exclude=["spans", "user_data"])
                yield Example(Doc(nlp.vocab).from_bytes(bare), reference)

    def references(self, parser: Parser) -> list[Doc]:
        given, projected, background = self.read(parser)
        own = [reference_of(*pair) for pair in (*given, *projected)]
        references = own + background_references(background)
        parser.add_constituents(references)
        return references

    def read(self, parser: Parser) -> tuple[Parsed, Parsed, list[Seed]]:
        """The seeds, what they project onto the raw text, and what they take of the background."""
        if self.seeds is None:
            raise SemisrlError("the corpus has no path: give --paths.train and --paths.dev")
        notes = Notes()
        try:
            raw = RawText(self.text, self.options, self.mining)
            parsed = parse_seeds(parser, stream(self.seeds, self.options), notes)
            if not (self.text or self.background):
                return parsed, [], []
            seeds = seeds_on(parsed, parser, self.scheme)
            background = self.background.seeds(parser, seeds, notes) if self.background else []
            if not self.text:
                return parsed, [], background
            if self.teacher is not None:
                return parsed, taught(parser, load(self.teacher), seeds, raw), background
            from .expansion import expansion  # Numba is loaded only if it is needed.

            return parsed, expansion(parser, seeds, raw, notes, self.projecting), background
        finally:
            notes.report()
