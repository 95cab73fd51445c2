"""Raw text as a stream of parsed sentences: shard by shard, from the cache or from workers."""

import heapq
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import astuple, dataclass, field, replace
from functools import cache, cached_property, partial
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from spacy.vocab import Vocab

from ..data.records import Record
from ..files import is_rereadable, is_stream
from ..formats.options import ReadOptions
from ..formats.registry import Source, stream
from ..formats.trees import doc_from_tree, unpacked_tree
from ..syntax.lexicon import Lexicon, PredicateInstance, PredicateType
from ..syntax.scheme import DependencyScheme
from ..syntax.tree import DependencyTree
from ..util.diagnostics import counted, logger
from ..util.errors import SemisrlError, located
from ..util.progress import track
from .base_pipeline import BasePipeline, fingerprint
from .cache import PARSING_CODE, Cache, code_digest, default_folder, digest
from .sentences import with_passage
from .shards import Describe, PackedTrees, Shard, ShardReader, shards_of
from .word_filter import word_filter
from .workers import Parallel

# Less text than this is parsed in less time than it takes to hash the pipeline.
_MIN_CACHED_CHARACTERS = 20_000


@dataclass(frozen=True)
class MiningSettings:
    """How much of the raw text is parsed, and where.

    Attributes:
        parallel: The workers.
        cap: The most sentences to parse for one lemma.
        parse_all: Whether to parse even the sentences that the word filter would leave out.
    """

    parallel: Parallel = field(default_factory=Parallel)
    cap: int | None = None
    parse_all: bool = False

    def __post_init__(self) -> None:
        if self.cap is not None and (self.cap < 1 or self.parse_all):
            raise SemisrlError("--cap must be at least 1, and does not go with --parse-all")


class DescribedInstance(NamedTuple):
    """A predicate instance's description, and a function that builds the instance itself."""

    predicate: PredicateType
    description: list[Any]
    instance: Callable[[], PredicateInstance]


def described_instances(
    trees: Iterable[DependencyTree], lexicon: Lexicon, describe: Describe
) -> Iterator[DescribedInstance]:
    """Yield what `RawText.instances` does, for trees that are in memory."""
    for instance in (instance for tree in trees for instance in lexicon.find(tree)):
        yield DescribedInstance(instance.predicate, describe(instance), instance._replace)


class RawText:
    """Unannotated text from files or records, which is parsed only as far as it is needed."""

    def __init__(
        self,
        source: Source,
        options: ReadOptions | None = None,
        mining: MiningSettings | None = None,
    ) -> None:
        stream(source, options)  # This checks the paths, before any long work.
        self._source = source
        self._options = options or ReadOptions()
        self._mining = mining or MiningSettings()

    def read(self, *, again: bool = False) -> Iterator[Record]:
        """Yield the records. With `again`, an iterator or a pipe is kept for a second reading."""
        if again and isinstance(self._source, Iterator):
            self._source = list(self._source)
        records = stream(self._source, replace(self._options, in_parts=True))
        if again and _has_pipe(self._source):
            self._source = kept = list(records)
            records = iter(kept)
        yield from records
        self._options = replace(self._options, is_repeated=True)

    def beginning(self, characters: int) -> "RawText":
        """Return the first shards, up to about this many characters, with no cap on a lemma."""
        records: list[Record] = []
        for shard in shards_of(self.read(again=True)):
            records += shard.records
            if (characters := characters - shard.size) <= 0:
                break
        return RawText(records, self._options, replace(self._mining, cap=None))

    def trees(
        self, base: BasePipeline, scheme: DependencyScheme, lexicon: Lexicon | None
    ) -> Iterable[DependencyTree]:
        """Yield the sentences that have a predicate of `lexicon`, or all if that is None."""
        for passage, packed, _ in self._passages(base, scheme, lexicon, None):
            yield _LazyTree(base.nlp.vocab, scheme, passage, packed).tree

    def instances(
        self, base: BasePipeline, scheme: DependencyScheme, lexicon: Lexicon, describe: Describe
    ) -> Iterable[DescribedInstance]:
        """Yield each instance of the lexicon's predicates, with what `describe` returns for it.

        Descriptions are made by the workers and cached, so `describe` must be a dataclass of its
        settings. A tree is rebuilt only if its instance is asked for.
        """
        for passage, packed, instances in self._passages(base, scheme, lexicon, describe):
            tree = _LazyTree(base.nlp.vocab, scheme, passage, packed)
            for target, stored, *description in instances:
                predicate = PredicateType.from_state(stored)
                instance = partial(tree.instance, predicate, tuple(target))
                yield DescribedInstance(predicate, description, instance)

    def _passages(
        self,
        base: BasePipeline,
        scheme: DependencyScheme,
        lexicon: Lexicon | None,
        describe: Any,
    ) -> Iterator[tuple[Record, bytes, list[Any]]]:
        """Yield each wanted passage with its packed tree and its instances."""
        mining = self._mining
        words = word_filter(base, scheme, lexicon) if lexicon and not mining.parse_all else None
        reader = ShardReader(base, scheme, lexicon, words, {}, describe)
        if mining.cap:
            reader.caps = self._caps(reader, mining.cap)
        settings = [scheme.data, lexicon and lexicon.to_state(), sorted(reader.caps.items())]
        query = digest(json.dumps([*settings, bool(words), describe and astuple(describe)]))
        for shard, results in processed_shards(base, self.read(), reader, mining.parallel, query):
            yield from (
                (shard.passage(*place), tree, instances) for *place, tree, instances in results
            )

    def _caps(self, reader: ShardReader, most: int) -> dict[PredicateType, int]:
        """Return, for each predicate over the cap, the highest sampling hash that is still kept."""
        if reader.words is None:
            raise SemisrlError(
                "--cap needs the word filter, which --new-verbs or this base rules out"
            )
        heaps: dict[PredicateType, list[int]] = {}
        shards: Iterator[tuple[None, Shard]] = (
            (None, shard) for shard in shards_of(self.read(again=True))
        )
        for _, sampling_hashes in track(
            self._mining.parallel.map(reader.sampling_hashes, shards), "Drawing a sample"
        ):
            for sampling_hash, predicates in sampling_hashes:
                for heap in (heaps.setdefault(predicate, []) for predicate in predicates):
                    (heapq.heappush if len(heap) < most else heapq.heappushpop)(
                        heap, -sampling_hash
                    )
        return {predicate: -heap[0] for predicate, heap in heaps.items() if len(heap) == most}


def _has_pipe(source: Source) -> bool:
    """Return whether a source has a path that can be read only once."""
    items = source if isinstance(source, list | tuple) else [source]
    paths = (Path(item) for item in items if isinstance(item, str | PathLike))
    return any(is_stream(path) and not is_rereadable(path) for path in paths)


def processed_shards(
    base: BasePipeline,
    records: Iterable[Record],
    work: Callable[[tuple[Shard, PackedTrees]], tuple[PackedTrees, Any]],
    parallel: Parallel,
    query: str | None = None,
) -> Iterator[tuple[Shard, Any]]:
    """Yield each shard of the records with its results, and keep its trees in the disk cache.

    Args:
        base: The pipeline that `work` parses with.
        records: The raw text.
        work: Takes a shard and its cached trees, and returns its new trees and its results.
        parallel: The workers.
        query: A hash of all else that the results depend on, if they are to be cached too.
    """
    disk_cache = Cache(default_folder(), PARSING_CODE)
    pipeline = cache(partial(fingerprint, base.nlp, base.names))

    def jobs() -> Iterator[tuple[Any, Any]]:
        for number, shard in enumerate(shards_of(records)):
            base.language.together(shard.parts)
            is_cached = number or shard.size >= _MIN_CACHED_CHARACTERS
            key = f"{pipeline()} {shard.key}" if is_cached else None
            results = disk_cache.get(f"{key} {query} {code_digest()}") if key and query else None
            cached_trees = (disk_cache.get(key) if key and results is None else None) or {}
            yield (
                (shard, key, cached_trees, results),
                (shard, cached_trees) if results is None else None,
            )

    parsed = 0
    done = track(parallel.map(work, jobs()), "Reading shards of the raw text")
    for (shard, key, cached_trees, results), result in done:
        if result:
            new, results = result
            parsed += len(new)
            if key and new:
                disk_cache.put(key, cached_trees | new)
            if key and query:
                disk_cache.put(f"{key} {query} {code_digest()}", results)
        yield shard, results
    logger.info(f"Parsed {counted(parsed, 'new sentence')} of the raw text")


def passage_trees(
    base: BasePipeline, cut: Iterable[Record], scheme: DependencyScheme
) -> Iterator[DependencyTree]:
    """Parse a few passages directly, without shards or the cache."""
    for passage, doc in base.parse(track(cut, "Reading the raw text"), as_sentences=True):
        with located(passage.origin):
            yield DependencyTree(with_passage(doc, passage), scheme)


@dataclass
class _LazyTree:
    """A packed tree that is unpacked on first use."""

    vocab: Vocab
    scheme: DependencyScheme
    passage: Record
    packed: bytes

    @cached_property
    def tree(self) -> DependencyTree:
        parsed = replace(self.passage, details={"tree": unpacked_tree(self.packed)})
        doc = doc_from_tree(self.vocab, parsed)
        assert doc is not None
        return DependencyTree(with_passage(doc, self.passage), self.scheme)

    def instance(self, predicate: PredicateType, target: tuple[int, ...]) -> PredicateInstance:
        return PredicateInstance(self.tree, predicate, target)
