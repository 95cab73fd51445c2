"""Labeling records in shards, so that workers can share them and a stopped run can resume."""

import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import astuple
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from spacy.language import Language

from ..corpus.base_pipeline import batches, fingerprint
from ..corpus.cache import Cache, digest
from ..corpus.workers import Parallel
from ..data.records import Record, check_record
from ..files import Pathish, is_stream
from ..formats import jsonl
from ..util.diagnostics import Diagnostics
from ..util.progress import track
from .prediction import LabelingOptions, RecordLabeler

# Fewer shards are labelled again in less time than it takes to hash the pipeline.
_MIN_CACHED_SHARDS = 5


@contextmanager
def resumable(output: Pathish | None) -> Iterator[Path | None]:
    """Yield a cache folder beside the output, and remove it once the block has succeeded."""
    if output is None or is_stream(output):
        yield None
        return
    yield (folder := Path(f"{Path(output).resolve()}.semisrl-shards"))
    shutil.rmtree(folder, ignore_errors=True)


def labelled_in_shards(
    nlp: Language,
    records: Iterable[Record],
    options: LabelingOptions,
    parallel: Parallel,
    folder: Path | None,
) -> Iterator[Record]:
    """Yield the labelled records in order, caching finished shards in `folder` if it is given."""
    labeler, diagnostics = RecordLabeler(nlp, options), Diagnostics()
    shards = batches(track(labeler.base.language.each(records), "Labeling"))
    first = list(islice(shards, _MIN_CACHED_SHARDS if folder else 0))
    cache = None
    if folder and len(first) == _MIN_CACHED_SHARDS:
        # The shards hold all that the output will, and that may be a private file.
        folder.mkdir(0o700, parents=True, exist_ok=True)
        cache = Cache(folder)
    query = f"{fingerprint(nlp, nlp.pipe_names)} {astuple(options)}" if cache else ""

    def jobs() -> Iterator[tuple[Any, list[Record] | None]]:
        for shard in chain(first, shards):
            origins = [record.origin for record in shard]
            key = digest(query, *origins, *map(_line, shard)) if cache else ""
            done = cache.get(key) if cache else None
            yield (key, origins, done), None if done else shard

    for (key, origins, done), result in parallel.map(partial(_label, labeler), jobs()):
        if done:
            found = map(check_record, map(jsonl.from_json, map(json.loads, done[0]), origins))
            result = list(found), done[1]
        elif cache:
            cache.put(key, [list(map(_line, result[0])), result[1]])
        diagnostics.add_all(result[1])
        yield from result[0]
    diagnostics.report()


def _label(labeler: RecordLabeler, shard: list[Record]) -> Any:
    diagnostics = Diagnostics()
    return list(labeler.label(shard, diagnostics)), diagnostics.to_state()


def _line(record: Record) -> str:
    return json.dumps(jsonl.to_json(record), default=repr)
