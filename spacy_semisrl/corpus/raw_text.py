"""Raw text as a stream of trees or of uses: shard by shard, from the cache or from workers."""

import heapq
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, Any

from spacy.vocab import Vocab

from ..diagnostics import counted, logger
from ..errors import SemisrlError, located
from ..formats.options import ReadOptions, Unreadable
from ..formats.registry import Source, stream
from ..formats.trees import doc_from_tree, unpacked_tree
from ..progress import track
from ..records import Record
from ..syntax.lexicon import Lexicon, PredicateInstance, PredicateType
from ..syntax.scheme import DependencyScheme
from ..syntax.tree import DependencyTree
from .base_pipeline import BasePipeline, fingerprint
from .cache import Cache, default_folder, digest
from .sentences import with_passage
from .shards import Shard, ShardReader, shards_of
from .word_filter import word_filter
from .workers import Parallel

if TYPE_CHECKING:
    from ..projection.mining import ProfiledInstance
    from ..projection.projector import Projector

# Less text is parsed sooner than the pipeline is hashed.
_LEAST_CACHED = 20_000


@dataclass(frozen=True)
class MiningSettings:
    """`cap` is the most sentences for a lemma. With `parse_all`, none is left out for its words."""

    parallel: Parallel = field(default_factory=Parallel)
    cap: int | None = None
    parse_all: bool = False

    def __post_init__(self) -> None:
        if self.cap is not None and (self.cap < 1 or self.parse_all):
            raise SemisrlError("--cap must be at least 1, and does not go with --parse-all")


class RawText:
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
        self._has_reported = False

    def read(self, *, again: bool = False) -> Iterator[Record]:
        """`again` says that it will be read once more, so that an iterator must be kept."""
        if again and isinstance(self._source, Iterator):
            self._source = list(self._source)
        unreadable = Unreadable()
        yield from stream(self._source, replace(self._options, in_parts=True, skipped=unreadable))
        if not self._has_reported:
            self._has_reported = True
            unreadable.report()

    def trees(
        self, parser: BasePipeline, scheme: DependencyScheme, lexicon: Lexicon | None
    ) -> Iterable[DependencyTree]:
        """The sentences that have a predicate of `lexicon`, or all."""
        for passage, packed, _ in self._passages(parser, scheme, lexicon, None):
            yield _LazyTree(parser.nlp.vocab, scheme, passage, packed).tree

    def sightings(
        self, parser: BasePipeline, scheme: DependencyScheme, projector: "Projector"
    ) -> Iterable["ProfiledInstance"]:
        """A tree is made only when it is asked for, as few uses become neighbours."""
        from ..projection.mining import ProfiledInstance
        from ..projection.similarity import Profile

        profiling = projector.inherited, projector.diathesis
        for passage, packed, instances in self._passages(
            parser, scheme, projector.lexicon, profiling
        ):
            tree = _LazyTree(parser.nlp.vocab, scheme, passage, packed)
            for target, stored, profile, *rest in instances:
                predicate = PredicateType.from_state(stored)
                instance = partial(tree.instance, predicate, tuple(target))
                yield ProfiledInstance(predicate, Profile(*profile), *rest, instance)  # type: ignore[call-arg]

    def _passages(
        self,
        parser: BasePipeline,
        scheme: DependencyScheme,
        lexicon: Lexicon | None,
        profiling: tuple[bool, bool] | None,
    ) -> Iterator[tuple[Record, bytes, list[Any]]]:
        mining, kept = self._mining, Cache(default_folder())
        words = word_filter(parser, scheme, lexicon) if lexicon and not mining.parse_all else None
        reader = ShardReader(parser, scheme, lexicon, words, {}, profiling)
        if mining.cap:
            reader.caps = self._caps(reader, mining.cap)
        pipeline = cache(partial(fingerprint, parser.nlp, parser.names))
        wanted = [scheme.data, lexicon and lexicon.to_state(), sorted(reader.caps.items())]
        asked = digest(json.dumps([*wanted, bool(words), profiling]))

        def jobs() -> Iterator[tuple[Any, Any]]:
            for number, shard in enumerate(shards_of(self.read())):
                key = (number or shard.size >= _LEAST_CACHED) and f"{pipeline()} {shard.key}"
                found = kept.get(f"{key} {asked}") if key else None
                known = (kept.get(key) if key and found is None else None) or {}
                yield (shard, key, known, found), (shard, known) if found is None else None

        parsed = 0
        done = track(mining.parallel.map(reader, jobs()), "Reading shards of the raw text")
        for (shard, key, known, found), result in done:
            if result:
                new, found = result
                parsed += len(new)
                if key and new:
                    kept.put(key, known | new)
                if key:
                    kept.put(f"{key} {asked}", found)
            yield from (
                (shard.passage(*place), tree, instances) for *place, tree, instances in found
            )
        logger.info(f"Parsed {counted(parsed, 'new sentence')} of the raw text")

    def _caps(self, reader: ShardReader, most: int) -> dict[PredicateType, int]:
        """For each predicate that has more sentences, the lot of the last that is taken."""
        if reader.words is None:
            raise SemisrlError(
                "--cap needs the word filter, which --new-verbs or this base rules out"
            )
        heaps: dict[PredicateType, list[int]] = {}
        shards: Iterator[tuple[None, Shard]] = (
            (None, its) for its in shards_of(self.read(again=True))
        )
        for _, lots in track(self._mining.parallel.map(reader.lots, shards), "Drawing a sample"):
            for lot, predicates in lots:
                for heap in (heaps.setdefault(predicate, []) for predicate in predicates):
                    (heapq.heappush if len(heap) < most else heapq.heappushpop)(heap, -lot)
        return {predicate: -heap[0] for predicate, heap in heaps.items() if len(heap) == most}


def passage_trees(
    parser: BasePipeline, cut: Iterable[Record], scheme: DependencyScheme
) -> Iterator[DependencyTree]:
    """For a few passages, which need no shards."""
    for passage, doc in parser.parse(track(cut, "Reading the raw text")):
        with located(passage.origin):
            yield DependencyTree(with_passage(doc, passage), scheme)


@dataclass
class _LazyTree:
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
