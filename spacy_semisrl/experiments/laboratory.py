"""What the protocols share: FrameNet, its trees, and the runs that are finished."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from spacy.language import Language

from ..diagnostics import logger
from ..files import Pathish
from ..formats.framenet import FrameDefinition, has_definitions, read_frames
from ..formats.options import ReadOptions
from ..formats.registry import stream
from ..projection.similarity import Similarity
from .bench import Bench
from .draws import Exemplars
from .ledger import Ledger, checksum
from .methods import METHODS, Setting
from .parses import RememberingParser, identity_of


@dataclass(frozen=True)
class Trial:
    """A draw, with the part of the ledger that belongs to it."""

    name: str
    bench: Bench
    ledger: Ledger

    def run(self, setting: Setting, tuned: Similarity | None = None) -> dict[str, Any]:
        tuned = tuned if METHODS[setting.method].tuned else None
        name = "-".join(map(str, setting))
        run = self.ledger.step(name, lambda: self.bench.run(setting, tuned), tuned and vars(tuned))
        details = [f"seeds {setting.seeds}", *[f"k {setting.k}"] * bool(setting.k)]
        details += [f"{name} {value}" for name, value in (vars(tuned) if tuned else {}).items()]
        logger.info(
            f"{self.name}, {setting.method}, {', '.join(details)}: F1 {run['roles']['f1']:.1f}"
        )
        return run


class Laboratory:
    def __init__(self, parser: RememberingParser, framenet: Pathish, folder: Path | None) -> None:
        self.parser = parser
        self._framenet = Path(framenet)
        self.exemplars = Exemplars(stream(framenet, ReadOptions(part="exemplars")))
        corpus = checksum(record.text for record in self.exemplars.texts())
        self.ledger = Ledger(folder and folder / "runs", identity_of(parser.nlp), corpus)

    @cached_property
    def definitions(self) -> Mapping[str, FrameDefinition]:
        return read_frames(self._framenet) if has_definitions(self._framenet) else {}

    def trial(self, number: int, word_class: str, lemmas: int, lemma_set: str) -> Trial:
        draw = self.exemplars.draw(
            number, word_class=word_class, lemmas=lemmas, lemma_set=lemma_set
        )
        bench = Bench(self.parser, self.exemplars, draw, self.definitions)
        annotations = checksum(map(repr, (*draw.seeds(None), *draw.test)))
        ledger = self.ledger.within(annotations, len(self.definitions))
        return Trial(f"Draw {number} of {lemma_set} lemmas (.{word_class})", bench, ledger)


@contextmanager
def laboratory(nlp: Language, framenet: Pathish, folder: Path | None) -> Iterator[Laboratory]:
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
    with closing(RememberingParser(nlp, folder)) as parser:
        yield Laboratory(parser, framenet, folder)
