"""Choosing the instances of a lemma that best cover its common grammatical slots."""

import heapq
import math
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from ..data.records import sentence_key
from ..projection.similarity import profile_of
from ..syntax.extraction import extract
from ..syntax.lexicon import PredicateInstance

# Arguments of these types fill no role.
EMPTY_TYPES = ("auxiliary", "conjunct")

# The weights are about how often a slot holds a role. `scripts/fit_constants.py` scores others.
_CORE_TYPES = ("subject", "object", "oblique", "complement", "predicative")
_OTHER_WEIGHT = 0.3
_INHERITED_WEIGHT = 0.7
# A slot's value is multiplied by this for each annotated or chosen instance that has it.
_REPEAT_DISCOUNT = 0.3
_COST_OF_A_WORD = 0.01

# How many extra instances are kept, since the slot counts that rank them still change
_SPARE = 30


def _slots_of(instance: PredicateInstance) -> dict[str, float]:
    """Return the weight of each of an instance's relations, with diathesis undone."""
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


class _RankedInstance(NamedTuple):
    """An instance with its weighted slots, and the length and key of its sentence."""

    instance: PredicateInstance
    slots: Mapping[str, float]
    length: int
    sentence: str


class Shortlist:
    """Selects the `size` most useful of a stream of one lemma's instances, in bounded memory."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._instance_count = 0
        self._slot_counts: Counter[str] = Counter()
        self._annotated: Counter[str] = Counter()
        self._candidates: list[_RankedInstance] = []

    def add_annotated(self, instance: PredicateInstance) -> None:
        """Count an instance that is annotated already, which lowers the value of its slots."""
        self._annotated.update(_slots_of(instance).keys())

    def add(self, instance: PredicateInstance) -> None:
        """Count an unannotated instance, and consider it for selection."""
        slots, sentence = _slots_of(instance), instance.sentence
        self._instance_count += 1
        self._slot_counts.update(slots.keys())
        self._candidates.append(
            _RankedInstance(instance, slots, len(sentence), sentence_key(sentence.text))
        )
        if len(self._candidates) > 2 * (self._size + _SPARE):
            self._candidates = self._best(self._size + _SPARE)

    def best(self) -> list[PredicateInstance]:
        """Return the selected instances, the most useful first, and no two from one sentence."""
        return [candidate.instance for candidate in self._best(self._size)]

    def _best(self, count: int) -> list[_RankedInstance]:
        """Greedily select up to `count` candidates by slot value minus a length penalty."""
        value = {
            slot: math.sqrt(times / self._instance_count)
            * _REPEAT_DISCOUNT ** self._annotated[slot]
            for slot, times in self._slot_counts.items()
        }

        def priority(number: int) -> tuple[float, int]:
            """Return a candidate's heap entry: its negated gain, and its index."""
            _, slots, length, _ = self._candidates[number]
            gain = sum(value[slot] * weight for slot, weight in slots.items())
            return _COST_OF_A_WORD * length - gain, number

        heap = sorted(map(priority, range(len(self._candidates))))
        chosen: dict[str, _RankedInstance] = {}
        while heap and len(chosen) < count:
            # Gains only fall, so an updated priority that beats all the stale ones is the best.
            updated = priority(heapq.heappop(heap)[1])
            candidate = self._candidates[updated[1]]
            if heap and updated > heap[0]:
                heapq.heappush(heap, updated)
            elif chosen.setdefault(candidate.sentence, candidate) is candidate:
                for slot in candidate.slots:
                    value[slot] *= _REPEAT_DISCOUNT
        return list(chosen.values())
