"""Choosing the sentences whose labels will teach a model most, for a teacher or a person.

Each sentence is expected to show some things: words as targets, and events of frames. A thing is
worth more the commoner it is in the text, and less the more often it has been labelled. Sentences
are taken greedily by their worth, as in feature-based submodular selection.
"""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple, TypeVar

from spacy.util import minibatch

from ..corpus.cache import digest
from ..data.definitions import FrameDefinition
from ..data.frames import NO_FRAME
from ..models.protocols import FrameModel
from ..models.text import TextBatch
from ..syntax.examples import TrainingSet, is_drawn_at_random
from ..syntax.lexicon import Lexicon, PredicateInstance, PredicateType
from ..syntax.tree import DependencyTree

# The chance that a word evokes a frame before any labelled sentence has it: if the definition lists
# it, if it is in the frame's name, and if it is in the description.
_LISTED, _IN_NAME, _IN_DESCRIPTION = 0.6, 0.3, 0.1
# Words that share this many first letters count as one, such as "acquire" and "acquisition".
_STEM = 5
# Below this probability a word is no likely target.
_MIN_PROBABILITY = 0.04
# Words are labelled in proportion to their doubtful uses. Frames are evened out: one that is 16
# times as common as another gets 8 times the labels. Both are tuned on the corpora's dev parts.
_WORD_WEIGHT, _FRAME_EXPONENT = 2.0, 0.75
_NEARLY = 0.95
_AT_ONCE = 2_000
# Of a person's sentences, one in this many is drawn at random. With fewer, the estimate of the
# model's quality would stay too vague to act on for many hundreds of sentences.
_RANDOM_ONE_IN = 3
# The next random sentences are set aside: this many, but at most this share of a small text.
_RESERVED, _RESERVED_SHARE = 200, 0.1

_Sentence = TypeVar("_Sentence")


class _Thing(NamedTuple):
    """Something that a sentence can show: a "word" as a target, or an event of a "frame"."""

    kind: str
    name: str


class _Hint(NamedTuple):
    """Words of a definition, as stems, with the chance that they evoke its frame."""

    stems: tuple[str, ...]
    frame: str
    probability: float


# How many of each thing a sentence is expected to show
_Expected = defaultdict[_Thing, float]


def chosen(
    trees: Sequence[DependencyTree],
    count: int,
    definitions: Mapping[str, FrameDefinition],
    labelled: TrainingSet,
    student: FrameModel | None,
) -> list[DependencyTree]:
    """Return up to `count` of the sentences, the most useful first.

    Args:
        trees: The sentences to choose from. Of equally useful ones, the earlier is taken.
        count: How many to choose.
        definitions: Their words suggest targets that the student does not know yet.
        labelled: The seeds, and all that has been labelled since.
        student: A model of `labelled`, or None if that has no event yet.
    """
    shown = _things_in(labelled)
    expected: dict[DependencyTree, _Expected] = {tree: defaultdict(float) for tree in trees}
    if student:
        for batch in minibatch(trees, _AT_ONCE):
            # An event counts by its probability, and its word by the student's doubt about it.
            for instance, frame, probability in likely_targets(student, batch):
                things = expected[instance.tree]
                things[_Thing("word", instance.predicate.lemma)] += probability * (1 - probability)
                things[_Thing("frame", frame)] += probability
    hints = _hints_by_stem(trees, definitions)
    for tree in trees:
        _add_hints(tree, hints, shown, expected[tree])
    # Where most sentences have an event, those of the highest worth are the odd ones, with many
    # likely words of which few are targets. A student of these finds too little. So the denser the
    # events, the nearer the choice is to a draw in proportion to worth (Efraimidis and Spirakis).
    # A sentence keeps its luck, or else ranking the best again and again would undo the draw.
    randomness = _share_with_event(labelled) ** 2
    luck = [_exponential_of(tree) ** -randomness for tree in trees]
    return [trees[at] for at in islice(_greedy(list(expected.values()), luck, shown), count)]


def likely_targets(
    model: FrameModel, trees: Sequence[DependencyTree]
) -> list[tuple[PredicateInstance, str, float]]:
    """Return each word that may evoke a frame, with that frame and its probability.

    From then on the model scores also the words that it ruled out for speed, as they may be new.
    """
    from ..models.seeds.lexicon import ExpandedLexicon  # This loads Numba.

    if isinstance(model.lexicon, ExpandedLexicon):
        model.lexicon.screen = None
    instances = [
        instance
        for tree in trees
        for instance in model.lexicon.find(tree)
        # Function words and numbers are over a third of the work, and are no new targets.
        if instance.predicate.word_class != "x" or instance.predicate in model.frames
    ]
    if not instances:
        return []
    is_given = [False] * len(instances)
    predicted = model.predict(TextBatch(trees), instances, is_given, _MIN_PROBABILITY)
    return [target for target in predicted if target[1] != NO_FRAME]


def reserved(in_random_order: Sequence[_Sentence], count: int) -> Sequence[_Sentence]:
    """Return the open sentences that are next to be drawn at random, enough for `count` in all.

    They must not be chosen, or the draw would be of the dull sentences that choosing has left.
    """
    total = len(in_random_order)
    ahead = min(_RESERVED, int(_RESERVED_SHARE * total))
    return in_random_order[: max(min(count, total) // _RANDOM_ONE_IN, ahead)]


def with_random_part(
    best: Iterable[_Sentence], random: Iterable[_Sentence], were_random: Sequence[bool]
) -> Iterator[tuple[_Sentence, bool]]:
    """Yield the sentences in the order for a person, each with whether it is a random one.

    Args:
        best: The chosen sentences.
        random: What `reserved` returned.
        were_random: For each earlier sentence, whether it was. If too few were, every second is.
    """
    random, total, drawn = iter(random), len(were_random), sum(were_random)
    was_last = any(were_random[-1:])
    for sentence in best:
        if not was_last and _RANDOM_ONE_IN * (drawn + 1) <= total + 1:
            yield from ((other, True) for other in islice(random, 1))
            total, drawn = total + 1, drawn + 1
        yield sentence, False
        total, was_last = total + 1, False
    yield from ((other, True) for other in random)


def predicates_of(definitions: Mapping[str, FrameDefinition], seeds: TrainingSet) -> Lexicon:
    """Return the predicates whose sentences must be among those to choose from."""
    phrases = [words.lower().split() for frame in definitions.values() for words in frame.words]
    phrases += [[word] for name in definitions for word in _words_in(name)]
    predicates = set(Lexicon.of(seeds.examples).predicates)
    for head, *others in phrases:
        predicates.update(PredicateType(head, kind, after=tuple(others)) for kind in ("v", "n"))
    return Lexicon(predicate for predicate in predicates if predicate.lemma.isalpha())


def _exponential_of(tree: DependencyTree) -> float:
    """Return an exponentially distributed number that depends on a sentence's words alone."""
    return -math.log((int(digest("luck", *tree.forms)[:8], 16) + 0.5) / 16**8)


def _things_in(labelled: TrainingSet) -> Counter[_Thing]:
    """Count what has been labelled. A word counts also where it is shown to be no target."""
    shown = Counter(_Thing("word", lemma) for tree in labelled.trees() for lemma in tree.lemmas)
    shown.update(_Thing("frame", seed.frame.name) for seed in labelled.seeds())
    return shown


def _share_with_event(labelled: TrainingSet) -> float:
    """Estimate the share of the text's sentences that have an event, by Laplace's rule."""
    sample = set(filter(is_drawn_at_random, labelled.complete))
    with_event = {seed.tree for seed in labelled.seeds() if seed.frame.name != NO_FRAME}
    return (len(sample & with_event) + 1) / (len(sample) + 2)


def _hints_by_stem(
    trees: Sequence[DependencyTree], definitions: Mapping[str, FrameDefinition]
) -> dict[str, list[_Hint]]:
    """Return the hints of the definitions by their first stems. The trees give the lemmas."""
    lemma_of = {
        form: tree.lemmas[word]
        for tree in trees
        for word, form in enumerate(tree.forms)
        if tree.word_class(word) in ("v", "n", "a") and not tree.doc[word].is_stop
    }
    hints = defaultdict(list)
    for name, frame in definitions.items():
        phrases = [(words.lower().split(), _LISTED) for words in frame.words]
        for text, probability in ((name, _IN_NAME), (frame.definition, _IN_DESCRIPTION)):
            words = dict.fromkeys(_words_in(text))
            phrases += [([word], probability) for word in words if word in lemma_of]
        for phrase, probability in phrases:
            stems = tuple(lemma_of.get(word, word)[:_STEM] for word in phrase)
            hints[stems[0]].append(_Hint(stems, name, probability))
    return hints


def _words_in(text: str) -> list[str]:
    """Return the words of a description or of a name such as "DataBreach", in lower case."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())


def _add_hints(
    tree: DependencyTree,
    hints: Mapping[str, Sequence[_Hint]],
    shown: Counter[_Thing],
    things: _Expected,
) -> None:
    """Add the events that the definitions' words suggest. These fade as the student sees them."""
    lemma_of = {lemma[:_STEM]: lemma for lemma in tree.lemmas}
    for stem, lemma in lemma_of.items():
        for stems, frame, probability in hints.get(stem, ()):
            if all(other in lemma_of for other in stems):
                word = _Thing("word", lemma)
                faded = probability / (1 + shown[word])
                things[word] += faded
                things[_Thing("frame", frame)] += faded


def _greedy(
    sentences: Sequence[_Expected], factors: Sequence[float], shown: Counter[_Thing]
) -> Iterator[int]:
    """Yield the index of each sentence, always of the one whose worth times factor is highest."""
    in_text: _Expected = defaultdict(float)
    for things in sentences:
        for thing, amount in things.items():
            in_text[thing] += amount
    weights = {
        thing: _WORD_WEIGHT * total if thing.kind == "word" else total**_FRAME_EXPONENT
        for thing, total in in_text.items()
    }
    counts = defaultdict[_Thing, float](float, shown)

    def priority(at: int) -> tuple[float, int]:
        worth = sum(
            amount * weights[thing] / (1 + counts[thing] + amount)
            for thing, amount in sentences[at].items()
        )
        return -worth * factors[at], at

    heap = sorted(map(priority, range(len(sentences))))
    while heap:
        # A worth only falls, so an updated one that beats all the stale ones is the highest.
        # Nearly is enough, or else all the sentences with one word would be updated each time.
        updated = priority(heapq.heappop(heap)[1])
        if heap and updated[0] > _NEARLY * heap[0][0]:
            heapq.heappush(heap, updated)
            continue
        for thing, amount in sentences[updated[1]].items():
            counts[thing] += 1 if thing.kind == "word" else amount
        yield updated[1]
