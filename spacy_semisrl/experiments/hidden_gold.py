"""How often a projected role is right: projecting onto sentences whose gold labels are hidden."""

import math
from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from ..data.records import Record, target_characters
from ..evaluation.scores import score
from ..formats.docbin import annotation_of
from ..projection.mining import Miner
from ..syntax.tree import DependencyTree
from ..util.diagnostics import Diagnostics
from .bench import Bench
from .methods import Method

_SCORE_GROUPS = 5


def judged(bench: Bench, method: Method, seed_count: int, k: int) -> Iterator[dict[str, Any]]:
    """Yield the counts of each projection onto a target of the draw's other training sentences."""
    base = bench.base
    given = bench.training_set(bench.draw.seeds(seed_count))
    # Each seed needs a name of its own, by which its projections are ranked.
    given.examples = [replace(seed, name=str(n)) for n, seed in enumerate(given.examples)]
    hidden = [r for records in bench.draw.training.values() for r in records[seed_count:]]
    gold = {(r.text, target_characters(r.text, r.frames[0])): r for r in hidden}
    projector = bench.projection(method, k).projector(base.nlp, given, None, Diagnostics())
    miner = Miner(projector, k, given.sentence_keys())
    texts = map(Record, dict.fromkeys(record.text for record in hidden))
    miner.read(DependencyTree(doc, given.scheme) for _, doc in base.parse(texts))
    ranks: Counter[str | None] = Counter()
    for instance, frame in miner.projections():
        ranks[frame.seed] += 1
        text, guess = instance.tree.doc.text, annotation_of(frame)
        if truth := gold.get((text, target_characters(text, guess))):
            scores = score([(truth, Record(text, [guess]))], "exact")
            yield {
                "rank": ranks[frame.seed],
                "score": guess.details["score"],
                "right_frame": scores.frames.right,
                "right_roles": scores.roles.right,
                "roles": scores.roles.predicted,
            }


def precision_table(items: list[dict[str, Any]]) -> dict[str, list[dict[str, Any]]]:
    """Return precision by rank, and by score in equal groups named by their lowest score."""
    scores = sorted(item["score"] for item in items)
    floors = scores[:: math.ceil(len(scores) / _SCORE_GROUPS) or 1]
    return {
        "by_rank": _grouped(items, "rank", lambda rank: rank),
        "by_score": _grouped(items, "score", lambda found: floors[bisect(floors, found) - 1]),
    }


def _grouped(
    items: Iterable[dict[str, Any]], key: str, group_of: Callable[[float], float]
) -> list[dict[str, Any]]:
    sums: dict[float, Counter[str]] = {}
    for item in items:
        sums.setdefault(group_of(item[key]), Counter()).update(item | {"frames": 1})
    return [
        {
            key: group,
            "frames": total["frames"],
            "roles": total["roles"],
            "frame_precision": round(100 * total["right_frame"] / total["frames"], 2),
            "precision": round(100 * total["right_roles"] / max(total["roles"], 1), 2),
        }
        for group, total in sorted(sums.items())
    ]
