"""Shards of raw text, and what a worker does with one: split, filter, parse, find instances."""

import json
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import PurePath
from typing import Any, NamedTuple

from ..errors import located
from ..formats.passages import passages, sentences
from ..formats.trees import packed_tree, unpacked_tree
from ..records import Record
from ..syntax.lexicon import Lexicon, PredicateInstance, PredicateType
from ..syntax.scheme import DependencyScheme
from ..syntax.tree import DependencyTree
from .base_pipeline import BasePipeline
from .cache import digest
from .word_filter import WordFilter

# Returns plain data about an instance.
Describe = Callable[[PredicateInstance], list[Any]]

# The sizes of shards, in characters.
_SMALLEST, _USUAL, _LARGEST = 100_000, 150_000, 1_000_000


class Shard:
    """Some records of raw text, which are processed and cached together."""

    def __init__(self, records: list[Record]) -> None:
        self.records = records
        self.size = sum(len(record.text) for record in records)

    @cached_property
    def key(self) -> str:
        """A hash of its content alone, so that moving the files changes nothing."""
        trees = (json.dumps(record.details.get("tree")) for record in self.records)
        return digest(*(record.text for record in self.records), *trees)

    def passage(self, number: int, start: int, end: int) -> Record:
        """Return a stretch of one record as a record that knows its source."""
        record = self.records[number]
        source = record.details["source"]
        details = record.details | {"source": source | {"offset": source["offset"] + start}}
        return Record(
            record.text[start:end], keys=record.keys, details=details, origin=record.origin
        )


def shards_of(records: Iterable[Record]) -> Iterator[Shard]:
    """Group records into shards by content-defined chunking.

    A shard's end depends on the text there, so adding text before it changes few of the shards.
    """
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
    """Yield a record with its source, in several parts if it is too large for one shard."""
    tree, text = record.details.get("tree"), record.text
    # The text under a key of the user's own must not be copied to each of its sentences.
    keys = {name: value for name, value in record.keys.items() if value != text}
    name = record.keys["id"] if "id" in record.keys else PurePath(record.origin).name
    start = int(given) if isinstance(given := record.details.get("offset"), int) else 0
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
        return f"{self.number} {self.start} {self.end}"


def sampling_hash(text: str) -> int:
    """Return a sentence's rank in a pseudo-random order that does not depend on its position."""
    return int(digest(text)[:15], 16)


@dataclass
class ShardReader:
    """Parses the sentences of a shard that may hold a predicate of the lexicon.

    Attributes:
        base: The pipeline that parses.
        scheme: What its labels mean.
        lexicon: The wanted predicates, or None for every sentence.
        words: The word filter, or None to parse every sentence.
        caps: For some predicates, the highest sampling hash of a sentence that is still taken.
        describe: Describes each instance, if more than its target is wanted.
    """

    base: BasePipeline
    scheme: DependencyScheme
    lexicon: Lexicon | None
    words: WordFilter | None
    caps: Mapping[PredicateType, int]
    describe: Describe | None

    def candidates(self, shard: Shard) -> Iterator[tuple[Passage, int, set[PredicateType]]]:
        """Yield each passage that passes the filter, with its sampling hash and predicates."""
        for number, record in enumerate(shard.records):
            tree = record.details.get("tree")
            lemmas = tree.get("lemmas") if isinstance(tree, dict) else None
            lemma_text = f" {lemmas}" if lemmas else ""
            for start, text in [(0, record.text)] if tree else sentences(record.text):
                found = self.words.predicates_in(text + lemma_text) if self.words else set()
                # A record with no tree and no parser goes through, so that parsing reports it.
                if found or not (self.words and (tree or self.base.labels)):
                    yield Passage(number, start, start + len(text)), sampling_hash(text), found

    def sampling_hashes(self, shard: Shard) -> list[tuple[int, set[PredicateType]]]:
        """Return the sampling hash and the likely predicates of each candidate passage."""
        return [(rank, found) for _, rank, found in self.candidates(shard)]

    def __call__(self, job: tuple[Shard, dict[str, bytes]]) -> tuple[dict[str, bytes], list[Any]]:
        """Process a shard, given the packed trees that the cache has of it.

        Returns:
            The newly parsed trees, and the position, tree and instances of each wanted passage.
        """
        shard, cached_trees = job
        wanted = [
            (passage, rank)
            for passage, rank, found in self.candidates(shard)
            if not (self.caps and found) or any(rank <= self.caps.get(p, rank) for p in found)
        ]
        records = (self._to_parse(shard, passage, cached_trees) for passage, _ in wanted)
        parsed = self.base.parse(records, as_sentences=True)
        new, kept = {}, []
        for (passage, rank), (record, doc) in zip(wanted, parsed, strict=True):
            packed = cached_trees.get(passage.name) or packed_tree(doc)
            if passage.name not in cached_trees and "tree" not in record.details:
                new[passage.name] = packed
            with located(record.origin):
                if self.lexicon:
                    self.lexicon.check(doc)
                if not self.lexicon or self.lexicon.may_occur_in(doc, self.scheme):
                    instances = self._instances(DependencyTree(doc, self.scheme), rank)
                    kept += [[*passage, packed, instances]] if instances or not self.lexicon else []
        return new, kept

    def _to_parse(self, shard: Shard, passage: Passage, cached_trees: dict[str, bytes]) -> Record:
        record = shard.passage(*passage)
        if packed := cached_trees.get(passage.name):
            record.details = {"tree": unpacked_tree(packed)}
        return record

    def _instances(self, tree: DependencyTree, rank: int) -> list[Any]:
        found = self.lexicon.find(tree) if self.lexicon else ()
        instances = [
            instance for instance in found if rank <= self.caps.get(instance.predicate, rank)
        ]
        if self.describe is None:
            return [instance.target for instance in instances]
        return [[found.target, found.predicate, *self.describe(found)] for found in instances]
