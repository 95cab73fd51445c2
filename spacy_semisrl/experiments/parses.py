"""The trees of an experiment, kept on disk so that each sentence is parsed once."""

import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import srsly
from spacy.language import Language
from spacy.tokens import Doc

from ..corpus.base_pipeline import BasePipeline, batches
from ..formats.trees import packed_tree, unpacked_tree
from ..records import Record

_FORMAT_VERSION = 1
_PATIENCE_SECONDS = 600


class RememberingParser(BasePipeline):
    """Keeps its trees in `folder`, in a file for each base pipeline, or else in memory."""

    def __init__(self, nlp: Language, folder: Path | None) -> None:
        super().__init__(nlp)
        name = f"trees-v{_FORMAT_VERSION}-{identity_of(nlp)}.sqlite"
        path = folder / name if folder else ":memory:"
        self._trees = sqlite3.connect(path, timeout=_PATIENCE_SECONDS)
        self._trees.execute("CREATE TABLE IF NOT EXISTS trees (text TEXT PRIMARY KEY, tree BLOB)")

    def parse(self, records: Iterable[Record]) -> Iterator[tuple[Record, Doc]]:
        for batch in batches(records):
            recalled = list(map(self._recalled, batch))
            docs = [doc for _, doc in super().parse(recalled)]
            new = [
                (record.text, zlib.compress(packed_tree(doc)))
                for record, doc in zip(recalled, docs, strict=True)
                if "tree" not in record.details and len(doc)
            ]
            with self._trees:
                self._trees.executemany("INSERT OR IGNORE INTO trees VALUES (?, ?)", new)
            yield from zip(batch, docs, strict=True)

    def close(self) -> None:
        self._trees.close()

    def _recalled(self, record: Record) -> Record:
        query = self._trees.execute("SELECT tree FROM trees WHERE text = ?", [record.text])
        for (stored,) in query.fetchall():
            return replace(record, details={"tree": unpacked_tree(zlib.decompress(stored))})
        return record


def identity_of(nlp: Language) -> str:
    """Pipelines that users train often share a name and a version, but not their scores."""
    return f"{zlib.crc32(srsly.json_dumps(nlp.meta, sort_keys=True).encode()):08x}"
