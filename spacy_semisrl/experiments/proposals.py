"""How often a verb that is proposed for a frame is one that FrameNet lists there."""

import zlib
from collections import Counter
from collections.abc import Sequence
from typing import Any

from ..suggestion.lemmas import name_of
from ..suggestion.new_verbs import LexiconExpander
from ..syntax.tree import DependencyTree
from ..util.progress import track
from .bench import Bench

_SEEDS = 5
_RANKS = 3


def proposals_judged(bench: Bench, sentences: int) -> list[dict[str, Any]]:
    """Return the verbs proposed for each frame, and whether FrameNet lists each there."""
    base = bench.base
    seeds = bench.training_set(bench.draw.seeds(_SEEDS))
    texts = bench.exemplars.texts(bench.draw)
    # Ordered by a checksum, so that the draws have nearly one sample, and it is parsed once.
    texts.sort(key=lambda record: zlib.crc32(record.text.encode()))
    expander = LexiconExpander(base.nlp.vocab, seeds)
    for _, doc in base.parse(track(texts[:sentences], "Reading the raw text")):
        expander.count_verbs(DependencyTree(doc, seeds.scheme))
    ranks: Counter[str] = Counter()
    judged = []
    for verb, frame in expander.proposals(_RANKS).items():
        ranks[frame] += 1
        listed = frame in bench.definitions and name_of(verb) in bench.definitions[frame].lemmas
        judged.append({"frame": frame, "verb": str(verb), "rank": ranks[frame], "listed": listed})
    return judged


def proposal_precision(judged: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """Return the per cent of the proposals that FrameNet lists, by rank."""
    made = Counter(item["rank"] for item in judged)
    listed = Counter(item["rank"] for item in judged if item["listed"])
    return [
        {"rank": rank, "verbs": count, "precision": round(100 * listed[rank] / count, 2)}
        for rank, count in sorted(made.items())
    ]
