"""Choosing the uses of a lemma that show the most of its common grammatical slots."""

import heapq
import math
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from ..projection.similarity import profile_of
from ..records import sentence_key
from ..syntax.extraction import extract
from ..syntax.lexicon import PredicateInstance

# These hold no role.
EMPTY_TYPES = ("auxiliary", "conjunct")

# All are tuned on the dev lemmas. The weights are about how often a slot holds a role.
_CORE_TYPES = ("subject", "object", "oblique", "complement", "predicative")
_OTHER_WEIGHT = 0.3
_INHERITED_WEIGHT = 0.7
# What a slot is still worth each time that it has been shown.
_REPEAT = 0.3
_COST_OF_A_WORD = 0.01

# Uses kept beyond those asked for, as the counts that rank them still change.
_SPARE = 30


def _slots_of(instance: PredicateInstance) -> dict[str, float]:
    """The relations of a use, as they would be in the active voice, each with its weight."""
    structure = extract(instance.tree, instance.target)
    profile = profile_of(structure, diathesis=True)
    slots: dict[str, float] = {}
    for argument, slot, kind in zip(
        structure.arguments, profile.relations, profile.types, strict=True
    ):
        if kind not in EMPTY_TYPES:
            weight = 1 if kind in _CORE_TYPES else _OTHER_WEIGHT
            weight *= 1 if argument.via == "direct" else _INHERITED_WEIGHT
            slots[slot] = max(weight, slots.get(slot, 0))
    # Their combination counts as a slot too, which favours the usual constructions.
    core = sorted(slot for slot, weight in slots.items() if weight > _OTHER_WEIGHT)
    return slots | {f"only {core}": 1}


class _Candidate(NamedTuple):
    instance: PredicateInstance
    slots: Mapping[str, float]
    length: int
    sentence: str


class Shortlist:
    """Sees any number of uses of one lemma, and keeps a few more than the `size` best."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._uses = 0
        self._slot_counts: Counter[str] = Counter()
        self._annotated: Counter[str] = Counter()
        self._candidates: list[_Candidate] = []

    def add_annotated(self, instance: PredicateInstance) -> None:
        self._annotated.update(_slots_of(instance).keys())

    def add(self, instance: PredicateInstance) -> None:
        slots, sentence = _slots_of(instance), instance.sentence
        self._uses += 1
        self._slot_counts.update(slots.keys())
        self._candidates.append(
            _Candidate(instance, slots, len(sentence), sentence_key(sentence.text))
        )
        if len(self._candidates) > 2 * (self._size + _SPARE):
            self._candidates = self._best(self._size + _SPARE)

    def best(self) -> list[PredicateInstance]:
        """The most useful first, and no two from one sentence."""
        return [candidate.instance for candidate in self._best(self._size)]

    def _best(self, count: int) -> list[_Candidate]:
        worth = {
            slot: math.sqrt(times / self._uses) * _REPEAT ** self._annotated[slot]
            for slot, times in self._slot_counts.items()
        }

        def bid(number: int) -> tuple[float, int]:
            _, slots, length, _ = self._candidates[number]
            gain = sum(worth[slot] * weight for slot, weight in slots.items())
            return _COST_OF_A_WORD * length - gain, number

        bids = sorted(map(bid, range(len(self._candidates))))
        chosen: dict[str, _Candidate] = {}
        while bids and len(chosen) < count:
            # Gains only fall, so a fresh bid that beats all the stale ones is the best.
            fresh = bid(heapq.heappop(bids)[1])
            candidate = self._candidates[fresh[1]]
            if bids and fresh > bids[0]:
                heapq.heappush(bids, fresh)
            elif chosen.setdefault(candidate.sentence, candidate) is candidate:
                for slot in candidate.slots:
                    worth[slot] *= _REPEAT
        return list(chosen.values())
