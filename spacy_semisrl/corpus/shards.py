"""What a worker does with a shard of raw text: cut it, filter it, parse it, and find the uses."""

import json
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import PurePath
from typing import Any, NamedTuple

from ..errors import located
from ..formats.passages import passages, sentences
from ..formats.trees import packed_tree, unpacked_tree
from ..records import Record
from ..syntax.lexicon import Lexicon, PredicateType
from ..syntax.scheme import DependencyScheme
from ..syntax.tree import DependencyTree
from .base_pipeline import BasePipeline
from .cache import digest
from .word_filter import WordFilter

# In characters
_SMALLEST, _USUAL, _LARGEST = 100_000, 150_000, 1_000_000


class Shard:
    def __init__(self, records: list[Record]) -> None:
        self.records = records
        self.size = sum(len(record.text) for record in records)

    @cached_property
    def key(self) -> str:
        """Of its content alone, wherever its files lie."""
        trees = (json.dumps(its.details.get("tree")) for its in self.records)
        return digest(*(record.text for record in self.records), *trees)

    def passage(self, number: int, start: int, end: int) -> Record:
        record = self.records[number]
        source = record.details["source"]
        details = record.details | {"source": source | {"offset": source["offset"] + start}}
        return Record(
            record.text[start:end], keys=record.keys, details=details, origin=record.origin
        )


def shards_of(records: Iterable[Record]) -> Iterator[Shard]:
    """Where one ends depends on the text there, so more text before it leaves most as they were."""
    waiting, size = [], 0
    for record in chain.from_iterable(map(_parts, records)):
        waiting.append(record)
        size += len(record.text)
        chance = zlib.crc32(record.text.encode()) % _USUAL < len(record.text)
        if size >= _LARGEST or (size >= _SMALLEST and chance):
            yield Shard(waiting)
            waiting, size = [], 0
    if waiting:
        yield Shard(waiting)


def _parts(record: Record) -> Iterator[Record]:
    tree, text = record.details.get("tree"), record.text
    # The text under a key of the user's own must not be copied to each of its sentences.
    keys = {name: value for name, value in record.keys.items() if value != text}
    name = record.keys["id"] if "id" in record.keys else PurePath(record.origin).name
    start = int(its) if isinstance(its := record.details.get("offset"), int) else 0
    for offset, part in [(0, text)] if tree or len(text) <= _LARGEST else passages(text):
        source = {"id": name, "offset": start + offset}
        details = {"source": source} | ({"tree": tree} if tree else {})
        yield Record(part, keys=keys, details=details, origin=record.origin)


class Passage(NamedTuple):
    """A sentence, or a record that brings its tree, by its place in a shard."""

    number: int
    start: int
    end: int

    @property
    def name(self) -> str:
        return f"{self.number} {self.start}"


def sampling_hash(text: str) -> int:
    """A sentence's place in a fair order, which does not depend on where it stands."""
    return int(digest(text)[:15], 16)


@dataclass
class ShardReader:
    """With `caps`, a predicate's uses count only in sentences whose lot is at most its cap.

    With `profiling`, the arguments to `sighting_of`, it gives each use as a miner needs it.
    """

    parser: BasePipeline
    scheme: DependencyScheme
    lexicon: Lexicon | None
    words: WordFilter | None
    caps: Mapping[PredicateType, int]
    profiling: tuple[bool, bool] | None

    def candidates(self, shard: Shard) -> Iterator[tuple[Passage, int, set[PredicateType]]]:
        """The passages that pass the filter, each with its lot and the predicates it may have."""
        for number, record in enumerate(shard.records):
            tree = record.details.get("tree")
            lemmas = tree.get("lemmas") if isinstance(tree, dict) else None
            beside = f" {lemmas}" if lemmas else ""
            for start, text in [(0, record.text)] if tree else sentences(record.text):
                found = self.words.predicates_in(text + beside) if self.words else set()
                # Without a parser and a tree, it is for parsing to say so.
                if found or not (self.words and (tree or self.parser.labels)):
                    yield Passage(number, start, start + len(text)), sampling_hash(text), found

    def lots(self, shard: Shard) -> list[tuple[int, set[PredicateType]]]:
        return [(lot, found) for _, lot, found in self.candidates(shard)]

    def __call__(self, job: tuple[Shard, dict[str, bytes]]) -> tuple[dict[str, bytes], list[Any]]:
        """The trees that were not known, and each passage with a use: its place, tree and uses."""
        shard, known = job
        wanted = [
            (passage, lot)
            for passage, lot, found in self.candidates(shard)
            if not (self.caps and found) or any(lot <= self.caps.get(its, lot) for its in found)
        ]
        records = (self._to_parse(shard, passage, known) for passage, _ in wanted)
        new, kept = {}, []
        for (passage, lot), (record, doc) in zip(wanted, self.parser.parse(records), strict=True):
            packed = known.get(passage.name) or packed_tree(doc)
            if passage.name not in known and "tree" not in record.details:
                new[passage.name] = packed
            with located(record.origin):
                if self.lexicon:
                    self.lexicon.check(doc)
                if not self.lexicon or self.lexicon.may_occur_in(doc, self.scheme):
                    instances = self._uses(DependencyTree(doc, self.scheme), lot)
                    kept += [[*passage, packed, instances]] if instances or not self.lexicon else []
        return new, kept

    def _to_parse(self, shard: Shard, passage: Passage, known: dict[str, bytes]) -> Record:
        record = shard.passage(*passage)
        if packed := known.get(passage.name):
            record.details = {"tree": unpacked_tree(packed)}
        return record

    def _uses(self, tree: DependencyTree, lot: int) -> list[Any]:
        found = self.lexicon.find(tree) if self.lexicon else ()
        instances = [
            instance for instance in found if lot <= self.caps.get(instance.predicate, lot)
        ]
        if self.profiling is None:
            return [instance.target for instance in instances]
        from ..projection.mining import profiled

        return [
            [instance.target, *profiled(instance, *self.profiling)[:-1]] for instance in instances
        ]
