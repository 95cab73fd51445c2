"""Shards of raw text, and what a worker does with one: split, filter, parse, find instances."""

import json
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from typing import Any, NamedTuple

from spacy.tokens import Doc

from ..data.records import Record
from ..formats.passages import passages, sentences
from ..formats.trees import packed_tree, unpacked_tree
from ..syntax.lexicon import Lexicon, PredicateInstance, PredicateType
from ..syntax.scheme import DependencyScheme
from ..syntax.tree import DependencyTree
from ..util.errors import located
from .base_pipeline import BasePipeline
from .cache import digest
from .word_filter import WordFilter

# Returns plain data about an instance.
Describe = Callable[[PredicateInstance], list[Any]]
# The packed trees of a shard, by the names of their passages
PackedTrees = dict[str, bytes]

# The sizes of shards, in characters.
_SMALLEST, _USUAL, _LARGEST = 100_000, 150_000, 1_000_000


class Shard:
    """Some records of raw text, or parts of long ones, which are processed and cached together."""

    def __init__(self, parts: list[Record]) -> None:
        self.parts = parts

    @property
    def size(self) -> int:
        """The number of its characters."""
        return sum(len(part.text) for part in self.parts)

    @property
    def records(self) -> list[Record]:
        """Its parts, as records that know their source."""
        return [self.passage(number, 0, len(part.text)) for number, part in enumerate(self.parts)]

    @cached_property
    def key(self) -> str:
        """A hash of its content alone, so that moving the files changes nothing."""
        texts = [part.text for part in self.parts]
        trees = [part.details.get("tree") for part in self.parts]
        return digest("".join(texts), json.dumps([list(map(len, texts)), trees]))

    def passage(self, number: int, start: int, end: int) -> Record:
        """Return a stretch of one part as a record that knows its source."""
        part = self.parts[number]
        # The text under a key of the user's own must not be copied to each of its sentences.
        keys = {name: value for name, value in part.keys.items() if value != part.text}
        name = part.keys["id"] if "id" in part.keys else PurePath(part.origin).name
        details = {"source": {"id": name, "offset": _offset_of(part) + start}}
        if tree := part.details.get("tree"):
            details["tree"] = tree
        return Record(part.text[start:end], keys=keys, details=details, origin=part.origin)


def shards_of(records: Iterable[Record]) -> Iterator[Shard]:
    """Group records into shards by content-defined chunking.

    A shard's end depends on the text there, so adding text before it changes few of the shards.
    """
    waiting, size = [], 0
    for record in records:
        for _, part in parts_of(record):
            waiting.append(part)
            size += len(part.text)
            if size >= _LARGEST or (
                size >= _SMALLEST and zlib.crc32(part.text.encode()) % _USUAL < len(part.text)
            ):
                yield Shard(waiting)
                waiting, size = [], 0
    if waiting:
        yield Shard(waiting)


def parts_of(record: Record) -> list[tuple[int, Record]]:
    """Return a record or, if it is too large for one shard, its passages, each with its offset."""
    if len(record.text) <= _LARGEST or record.details.get("tree"):
        return [(0, record)]
    keys = {name: value for name, value in record.keys.items() if value != record.text}
    start, origin = _offset_of(record), record.origin
    return [
        (offset, Record(text, keys=keys, details={"offset": start + offset}, origin=origin))
        for offset, text in passages(record.text)
    ]


def _offset_of(part: Record) -> int:
    """Return where a part of a file or of a record begins in it."""
    return int(given) if isinstance(given := part.details.get("offset"), int) else 0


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
        for number, record in enumerate(shard.parts):
            tree = record.details.get("tree")
            lemmas = tree.get("lemmas") if isinstance(tree, dict) else None
            lemma_text = f" {lemmas}" if lemmas else ""
            # A record with no tree and no parser goes through, so that parsing reports it.
            words = self.words if tree or self.base.labels else None
            # Most records have none of the words, and need not even be cut into sentences.
            if words and not words.predicates_in(record.text + lemma_text):
                continue
            for start, text in [(0, record.text)] if tree else sentences(record.text):
                found = words.predicates_in(text + lemma_text) if words else set()
                if found or not words:
                    yield Passage(number, start, start + len(text)), sampling_hash(text), found

    def sampling_hashes(self, shard: Shard) -> list[tuple[int, set[PredicateType]]]:
        """Return the sampling hash and the likely predicates of each candidate passage."""
        return [(rank, found) for _, rank, found in self.candidates(shard)]

    def parsed(
        self, shard: Shard, cached_trees: PackedTrees, new_trees: PackedTrees
    ) -> Iterator[tuple[Passage, int, Doc]]:
        """Yield each wanted passage with its sampling hash and its Doc.

        A passage is parsed only if `cached_trees` lacks it, and is then added to `new_trees`.
        """
        wanted = [
            (passage, rank)
            for passage, rank, found in self.candidates(shard)
            if not (self.caps and found) or any(rank <= self.caps.get(p, rank) for p in found)
        ]
        records = (self._to_parse(shard, passage, cached_trees) for passage, _ in wanted)
        parsed = self.base.parse(records, as_sentences=True)
        for (passage, rank), (record, doc) in zip(wanted, parsed, strict=True):
            if "tree" not in record.details:
                new_trees[passage.name] = packed_tree(doc)
            yield passage, rank, doc

    def __call__(self, job: tuple[Shard, PackedTrees]) -> tuple[PackedTrees, list[Any]]:
        """Process a shard, given the packed trees that the cache has of it.

        Returns:
            The newly parsed trees, and the position, tree and instances of each wanted passage.
        """
        shard, cached_trees = job
        new: PackedTrees = {}
        kept = []
        for passage, rank, doc in self.parsed(shard, cached_trees, new):
            packed = cached_trees.get(passage.name) or new.get(passage.name) or packed_tree(doc)
            with located(shard.parts[passage.number].origin):
                if self.lexicon:
                    self.lexicon.check(doc)
                if not self.lexicon or self.lexicon.may_occur_in(doc, self.scheme):
                    instances = self._instances(DependencyTree(doc, self.scheme), rank)
                    kept += [[*passage, packed, instances]] if instances or not self.lexicon else []
        return new, kept

    def _to_parse(self, shard: Shard, passage: Passage, cached_trees: PackedTrees) -> Record:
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
