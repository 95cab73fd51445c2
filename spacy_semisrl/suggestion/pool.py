"""The sentences that `teach` and `suggest` choose from: a bounded sample of the raw text."""

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from ..corpus.base_pipeline import BasePipeline
from ..corpus.clean_view import CleanView
from ..corpus.raw_text import RawText, processed_shards
from ..corpus.shards import Passage, Shard, ShardReader, sampling_hash, shards_of
from ..corpus.word_filter import word_filter
from ..corpus.workers import Parallel
from ..data.records import Record, sentence_key
from ..formats.trees import doc_from_tree, unpacked_tree
from ..syntax.lexicon import Lexicon, PredicateType
from ..syntax.scheme import DependencyScheme
from ..syntax.tree import DependencyTree
from ..training.word_space import count_word_space
from ..util.diagnostics import counted, logger
from ..util.progress import track

# About 400,000 words, which take two minutes to parse on one core
POOL_SIZE = 20_000
# A longer sentence is mostly a list or a table. It is not chosen, nor shown as an example.
MAX_CHARACTERS = 1_000


class Candidate(NamedTuple):
    """A sentence, with its place in a fixed random order and the text of the sentence before."""

    rank: int
    record: Record
    before: str


class _Sample:
    """Keeps the `size` different candidates of the lowest ranks, which are a random sample."""

    def __init__(self, size: int) -> None:
        self.by_rank: dict[int, Candidate] = {}
        self._size = size
        self._heap: list[int] = []

    def wants(self, rank: int) -> bool:
        is_low = len(self._heap) < self._size or rank < -self._heap[0]
        return is_low and rank not in self.by_rank

    def add(self, candidate: Candidate) -> None:
        self.by_rank[candidate.rank] = candidate
        heapq.heappush(self._heap, -candidate.rank)
        if len(self._heap) > self._size:
            del self.by_rank[-heapq.heappop(self._heap)]


class Pool:
    """A random sample of the text's sentences, and a sample of those with each wanted word.

    The second keeps rare events within reach in a large text. Nothing is parsed until it is needed.

    Args:
        base: The pipeline that parses.
        scheme: What its labels mean.
        text: The raw text.
        words: The predicates of the definitions and of the seeds.
        excluded: The `sentence_key` of each sentence to leave out.
        size: The most sentences of either kind.
        parallel: The workers that parse.

    Attributes:
        base: As given.
        random: The random sample, in its random order.
        candidates: All the sentences by their text, those of `random` first.
    """

    def __init__(
        self,
        base: BasePipeline,
        scheme: DependencyScheme,
        text: RawText,
        words: Lexicon,
        excluded: Collection[str],
        size: int,
        parallel: Parallel,
    ) -> None:
        self.base, self._scheme, self._text, self._parallel = base, scheme, text, parallel
        wanted = word_filter(base, scheme, words) if words.predicates else None
        random = _Sample(size)
        by_word = defaultdict[PredicateType, _Sample](
            lambda: _Sample(max(size // len(words.predicates), 1))
        )
        for shard, passage, sentence, before in self._sentences():
            key = sentence_key(sentence)
            if key in excluded or not any(map(str.isalpha, key)):
                continue
            rank = sampling_hash(key)
            found = wanted.predicates_in(sentence) if wanted else ()
            if samples := [s for s in (random, *map(by_word.__getitem__, found)) if s.wants(rank)]:
                candidate = Candidate(rank, shard.passage(*passage), before)
                for sample in samples:
                    sample.add(candidate)
        self.random = [random.by_rank[rank] for rank in sorted(random.by_rank)]
        by_rank = {
            r: c for sample in (*by_word.values(), random) for r, c in sample.by_rank.items()
        }
        self.candidates = {by_rank[rank].record.text: by_rank[rank] for rank in sorted(by_rank)}

    def _sentences(self) -> Iterator[tuple[Shard, Passage, str, str]]:
        """Yield each sentence that is not too long, with its place and the sentence before."""
        reader, too_long = ShardReader(self.base, self._scheme, None, None, {}, None), 0
        for shard in track(shards_of(self._text.read(again=True)), "Reading the raw text"):
            before, part = "", -1
            for passage, _, _ in reader.candidates(shard):
                sentence = shard.parts[passage.number].text[passage.start : passage.end]
                if len(sentence) > MAX_CHARACTERS:
                    too_long, sentence = too_long + 1, ""
                else:
                    yield shard, passage, sentence, before if passage.number == part else ""
                before, part = sentence, passage.number
        if too_long:
            logger.info(
                f"Left out {counted(too_long, 'sentence')} of over {MAX_CHARACTERS:,} characters"
            )

    @cached_property
    def trees(self) -> dict[str, DependencyTree]:
        """The tree of each candidate, by its text. They share the cache of `train --text`."""
        hashes = frozenset(map(sampling_hash, self.candidates))
        reader = _PoolReader(self.base, self._scheme, None, None, {}, None, hashes)
        packed = {
            shard.parts[number].text[start:end]: tree
            for shard, results in processed_shards(
                self.base, self._text.read(again=True), reader, self._parallel
            )
            for number, start, end, tree, _ in results
        }
        trees = {}
        for text, (_, record, _) in self.candidates.items():
            parsed = replace(record, details={"tree": unpacked_tree(packed[text])})
            doc = doc_from_tree(self.base.nlp.vocab, parsed)
            assert doc is not None
            trees[text] = DependencyTree(CleanView(doc).doc, self._scheme, doc)
        return trees

    @cached_property
    def word_space(self) -> Any:
        """The word vectors of the pool's own text, as `train --text` counts them."""
        return count_word_space(self.trees.values())


@dataclass
class _PoolReader(ShardReader):
    """Parses only the sentences whose sampling hashes are `wanted`."""

    wanted: frozenset[int]

    def candidates(self, shard: Shard) -> Iterator[tuple[Passage, int, set[PredicateType]]]:
        seen: set[int] = set()
        for passage, rank, predicates in super().candidates(shard):
            if rank in self.wanted and rank not in seen:
                seen.add(rank)
                yield passage, rank, predicates
