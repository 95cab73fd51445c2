"""Labeling records in shards, of which those that are done outlast a stop."""

import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from spacy.language import Language

from ..corpus.base_pipeline import batches, fingerprint
from ..corpus.cache import Cache, digest
from ..corpus.workers import Parallel
from ..diagnostics import Diagnostics
from ..files import Pathish
from ..formats import jsonl
from ..progress import track
from ..records import Record, check_record
from .prediction import labelled

# Fewer are done again sooner than they are kept.
_LEAST_KEPT = 5


@contextmanager
def resumable(output: Pathish | None) -> Iterator[Path | None]:
    """A folder beside the output, which goes once that is written."""
    folder = None if output is None else Path(f"{Path(output).resolve()}.semisrl-shards")
    yield folder
    if folder:
        shutil.rmtree(folder, ignore_errors=True)


def labelled_in_shards(
    nlp: Language,
    records: Iterable[Record],
    settings: tuple[str | None, float | None, bool],
    parallel: Parallel,
    folder: Path | None,
) -> Iterator[Record]:
    """`settings` are what is given, the threshold that the pipeline has, and whether trees stay."""
    given, _, keeps_trees = settings
    work, diagnostics = partial(_label, nlp, given, keeps_trees), Diagnostics()
    work([])  # This checks the pipeline, before any worker starts.
    shards = batches(track(records, "Labeling"))
    first = list(islice(shards, _LEAST_KEPT if folder else 0))
    kept = Cache(folder) if folder and len(first) == _LEAST_KEPT else None
    asked = f"{fingerprint(nlp, nlp.pipe_names)} {settings}" if kept else ""

    def jobs() -> Iterator[tuple[Any, list[Record] | None]]:
        for shard in chain(first, shards):
            origins = [record.origin for record in shard]
            key = digest(asked, *origins, *map(_line, shard)) if kept else ""
            done = kept.get(key) if kept else None
            yield (key, origins, done), None if done else shard

    for (key, origins, done), result in parallel.map(work, jobs()):
        if done:
            found = map(check_record, map(jsonl.from_json, map(json.loads, done[0]), origins))
            result = list(found), done[1]
        elif kept:
            kept.put(key, [list(map(_line, result[0])), result[1]])
        diagnostics.add_all(result[1])
        yield from result[0]
    diagnostics.report()


def _label(nlp: Language, given: str | None, keeps_trees: bool, shard: list[Record]) -> Any:
    diagnostics = Diagnostics()
    return list(
        labelled(nlp, shard, given, diagnostics, keeps_trees=keeps_trees)
    ), diagnostics.to_state()


def _line(record: Record) -> str:
    return json.dumps(jsonl.to_json(record), default=repr)
