"""A base pipeline that parses each sentence of an experiment only once."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ..corpus.base_pipeline import BasePipeline, batches, fingerprint
from ..corpus.cache import PARSING_CODE, Cache, digest
from ..data.records import Record
from ..formats.docbin import with_tree
from ..formats.trees import packed_tree, unpacked_tree
from ..util.progress import track


class CachedPipeline(BasePipeline):
    """Keeps its trees in memory and, if there is a `folder`, in the disk cache there.

    Attributes:
        fingerprint: A hash of the components that parse.
    """

    def __init__(self, nlp: Language, folder: Path | None) -> None:
        super().__init__(nlp)
        self.fingerprint = fingerprint(nlp, self.names)
        self._cache = Cache(folder and folder / "trees" / self.fingerprint[:16], PARSING_CODE)
        self._trees: dict[str, bytes] = {}
        for trees in self._cache.values():
            self._trees |= trees

    def parse(
        self, records: Iterable[Record], *, as_sentences: bool = False
    ) -> Iterator[tuple[Record, Doc]]:
        for batch in batches(records):
            recalled = list(map(self._recalled, batch))
            docs = [doc for _, doc in super().parse(recalled, as_sentences=as_sentences)]
            pairs = zip(recalled, docs, strict=True)
            new = {r.text: packed_tree(doc) for r, doc in pairs if "tree" not in r.details and doc}
            if new:
                self._trees |= new
                self._cache.put(digest(*new), new)
            yield from zip(batch, docs, strict=True)

    def with_trees(self, records: Iterable[Record]) -> list[Record]:
        """Return the records with their trees, so that no command parses them again."""
        return [with_tree(*pair) for pair in self.parse(track(records, "Parsing"))]

    def _recalled(self, record: Record) -> Record:
        packed = self._trees.get(record.text)
        return replace(record, details={"tree": unpacked_tree(packed)}) if packed else record
