"""Choosing whole sentences by what a model doubts in them: uncertainty sampling with variety."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from spacy.util import minibatch

from ..corpus.shards import sampling_hash
from ..data.frames import NO_FRAME, Role
from ..data.records import sentence_key
from ..models.labeler import Labeler
from ..models.protocols import FrameModel
from ..models.text import Target, TextBatch
from ..syntax.examples import TrainingSet
from ..syntax.lexicon import PredicateInstance, predicate_at
from ..syntax.tree import DependencyTree

# The constants were tuned on the dev parts of the corpora of configs/active-learning.cfg.
# Below these probabilities a word is no candidate target, its roles are not looked for, and a role
# is no candidate. From the last on, a target is guessed.
_MIN_TARGET, _MIN_FOR_ROLES, _MIN_ROLE, _GUESSED = 0.04, 0.08, 0.06, 0.3
_ROLE_WEIGHT = 0.5
# What a target's lemma, and a role in one relation, are still worth after each sentence with them
_TARGET_DISCOUNT, _ROLE_DISCOUNT, _LONE_TARGET_DISCOUNT = 0.5, 0.9, 0.85
# The share of sentences that are chosen because the model finds no frame in them
_SHARE_WITHOUT_FRAME = 0.1
# The share that is chosen by all its doubts is this many times the share of complete records
# that have no event or several, and at least the second number. Fewer records show no such share.
_SHARE_PER_VARIED, _LEAST_SHARE, _MIN_COMPLETE = 2.5, 0.1, 10
# Longer sentences come last: they would win by their length, and they are mostly lists or tables.
_MAX_TOKENS = 70
_AT_ONCE, _SPARE = 2_000, 300


class _Feature(NamedTuple):
    """Something that a sentence shows, and the factor of its worth for each that has shown it."""

    name: str | tuple[str, ...]
    discount: float


_Gains = Mapping[_Feature, float]


class _LikelyTarget(NamedTuple):
    """A word that may evoke a frame, with its probability and the roles that it may have."""

    lemma: str
    frame: str
    probability: float
    roles: Sequence[Role]


class _ScoredSentence(NamedTuple):
    """A sentence with its likely targets, the likeliest first."""

    tree: DependencyTree
    targets: list[_LikelyTarget]


class SentenceChooser:
    """Chooses sentences by three criteria, which take turns.

    - All that is doubted in a sentence: its targets, their senses and their roles.
    - A lone target, where the seeds seldom have two events in a sentence. Several likely targets
      are then rivals, and sentences that are full of them would teach mostly what is no target.
    - Likely targets in a sentence where none is guessed, which may be a missed event.
    """

    def __init__(self, labeler: Labeler, seeds: TrainingSet) -> None:
        self._labeler = labeler
        assert labeler.frame_model
        try_every_word(labeler.frame_model)
        named = [seed for seed in seeds.seeds() if seed.frame.name != NO_FRAME]
        self._annotated = Counter(predicate_at(seed.tree, seed.target).lemma for seed in named)
        self._in_text: Counter[str] = Counter()
        events = Counter(seed.tree for seed in named)
        is_varied = [events[tree] != 1 for tree in seeds.complete]
        varied = sum(is_varied) / len(is_varied) if len(is_varied) >= _MIN_COMPLETE else 1
        by_doubts = min(max(_SHARE_PER_VARIED * varied, _LEAST_SHARE), 1 - _SHARE_WITHOUT_FRAME)
        self._shares = {
            self._all_doubts: by_doubts,
            self._lone_target: 1 - _SHARE_WITHOUT_FRAME - by_doubts,
            self._missed_targets: _SHARE_WITHOUT_FRAME,
        }

    def choose(self, trees: Iterable[DependencyTree], count: int) -> list[DependencyTree]:
        """Return up to `count` different sentences, the most useful first, in bounded memory."""
        kept: dict[str, _ScoredSentence] = {}
        for batch in minibatch(trees, _AT_ONCE):
            if len(kept) > _AT_ONCE + 2 * count:
                best = islice(self._ranked(list(kept.values())), count + _SPARE)
                kept = {sentence_key(sentence.tree.doc.text): sentence for sentence in best}
            for sentence in self._scored(batch):
                kept.setdefault(sentence_key(sentence.tree.doc.text), sentence)
            kept.pop("", None)  # It has no letter or digit.
        return [sentence.tree for sentence in islice(self._ranked(list(kept.values())), count)]

    def likeliest_target(self, tree: DependencyTree) -> PredicateInstance:
        """Return the word of a sentence that is likeliest to evoke a frame, or else its root."""
        if found := self._targets(TextBatch([tree])):
            return found[0][0]
        words = [token.i for token in tree.doc if sentence_key(token.text)]
        root = (tree.top(words),)
        return PredicateInstance(tree, predicate_at(tree, root), root)

    def _targets(self, text: TextBatch) -> list[tuple[PredicateInstance, str, float]]:
        """Return the candidate targets with their frames and probabilities, the likeliest first."""
        model = self._labeler.frame_model
        assert model
        instances = [instance for tree in text.trees for instance in model.lexicon.find(tree)]
        if not instances:
            return []
        predicted = model.predict(text, instances, [False] * len(instances), _MIN_TARGET)
        return sorted((p for p in predicted if p[1] != NO_FRAME), key=lambda p: -p[2])

    def _scored(self, trees: Sequence[DependencyTree]) -> list[_ScoredSentence]:
        text = TextBatch(tree for tree in trees if len(tree) <= _MAX_TOKENS)
        found, roles = self._targets(text), []
        likely = [Target(i.tree, i.target, frame) for i, frame, p in found if p >= _MIN_FOR_ROLES]
        if self._labeler.role_model:
            roles = self._labeler.role_model.predict(text, likely, _MIN_ROLE)
        sentences = {tree: _ScoredSentence(tree, []) for tree in trees}
        for at, (instance, frame, probability) in enumerate(found):
            own = (roles[at] if at < len(roles) else None) or ()
            target = _LikelyTarget(instance.predicate.lemma, frame, probability, own)
            sentences[instance.tree].targets.append(target)
            self._in_text[target.lemma] += 1
        return list(sentences.values())

    def _ranked(self, sentences: Sequence[_ScoredSentence]) -> Iterator[_ScoredSentence]:
        """Yield each time the best sentence by the criterion that is furthest below its share."""
        taken: set[int] = set()
        shares = list(self._shares.values())
        rankings = [_greedy(list(map(gains, sentences)), taken) for gains in self._shares]
        turns = [(0.5 / share, at) for at, share in enumerate(shares) if share > 0]
        while turns:
            turn, at = min(turns)
            turns.remove((turn, at))
            if (number := next(rankings[at], None)) is not None:
                taken.add(number)
                turns.append((turn + 1 / shares[at], at))
                yield sentences[number]
        rest = (sentence for number, sentence in enumerate(sentences) if number not in taken)
        yield from sorted(rest, key=lambda sentence: len(sentence.tree))

    def _novelty(self, lemma: str) -> float:
        return 1 / math.sqrt(1 + self._annotated[lemma])

    def _worth(self, lemma: str) -> float:
        """Return more for a word that is common in the text, and rare in the seeds."""
        return self._novelty(lemma) * math.sqrt(self._in_text[lemma])

    def _all_doubts(self, sentence: _ScoredSentence) -> _Gains:
        """Return the doubt of each target and role. Two close senses halve a word's probability."""
        gains: defaultdict[_Feature, float] = defaultdict(float)
        for lemma, frame, probability, roles in sentence.targets:
            gains[_Feature(lemma, _TARGET_DISCOUNT)] += _doubt(probability) * self._novelty(lemma)
            for role in roles:
                relation = sentence.tree.labels[role.head.i] if role.head else ""
                weight = _ROLE_WEIGHT * probability * _doubt(role.score or 0)
                gains[_Feature((frame, role.name, relation), _ROLE_DISCOUNT)] += weight
        return gains

    def _lone_target(self, sentence: _ScoredSentence) -> _Gains:
        """Return the worth of the likeliest target: high if it has no rival and many roles."""
        if not sentence.targets:
            return {}
        (lemma, _, probability, roles), *rivals = sentence.targets
        margin = probability - (rivals[0].probability if rivals else 0)
        worth = self._worth(lemma) * max(len(roles), 1)
        return {_Feature(lemma, _LONE_TARGET_DISCOUNT): margin * (1.2 - probability) * worth}

    def _missed_targets(self, sentence: _ScoredSentence) -> _Gains:
        """Return the worth of each likely target, if none is likely enough to be guessed."""
        if not sentence.targets and len(sentence.tree) <= _MAX_TOKENS:
            # A model of a few seeds sees only the words that are like theirs, so the others
            # come last, in a fixed random order.
            return {_Feature("", 1): 1e-30 * sampling_hash(sentence.tree.doc.text)}
        if sentence.targets and sentence.targets[0].probability >= _GUESSED:
            return {}
        return {
            _Feature(lemma, _TARGET_DISCOUNT): probability * self._worth(lemma)
            for lemma, _, probability, _ in reversed(sentence.targets)
        }


def try_every_word(model: FrameModel) -> None:
    """Make a model score also the words that it rules out for speed. They may be new targets."""
    from ..models.seeds.lexicon import ExpandedLexicon  # This loads Numba.

    if isinstance(model.lexicon, ExpandedLexicon):
        model.lexicon.screen = None


def _doubt(probability: float) -> float:
    """Return the variance of a decision, scaled to be 1 at even odds."""
    return 4 * probability * (1 - probability)


def _greedy(gains: Sequence[_Gains], taken: set[int]) -> Iterator[int]:
    """Yield the indexes outside `taken` that gain something, each time the one that gains most."""
    shown: Counter[_Feature] = Counter()

    def priority(number: int) -> tuple[float, int]:
        pairs = gains[number].items()
        return -sum(gain * feature.discount ** shown[feature] for feature, gain in pairs), number

    heap = sorted(priority(number) for number in range(len(gains)) if gains[number])
    while heap:
        # Gains only fall, so an updated priority that beats all the stale ones is the best.
        updated = priority(heapq.heappop(heap)[1])
        if updated[1] in taken:
            continue
        if heap and updated > heap[0]:
            heapq.heappush(heap, updated)
        else:
            shown.update(gains[updated[1]].keys())
            yield updated[1]
