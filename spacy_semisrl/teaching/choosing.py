"""Choosing the sentences whose labels will teach the student most.

Each sentence is expected to show some things: words as targets, and events of frames. A thing is
worth more the commoner it is in the text, and less the more often it has been labelled. Sentences
are taken greedily by their worth, as in feature-based submodular selection.
"""

import heapq
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from spacy.util import minibatch

from ..data.definitions import FrameDefinition
from ..data.frames import NO_FRAME
from ..models.protocols import FrameModel
from ..models.text import TextBatch
from ..suggestion.doubt import try_every_word
from ..syntax.examples import TrainingSet, is_drawn_at_random
from ..syntax.lexicon import Lexicon, PredicateType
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
        labelled: The seeds, and what the teacher has labelled so far.
        student: A model of `labelled`, or None if that has no event yet.
    """
    shown = _things_in(labelled)
    expected: dict[DependencyTree, _Expected] = {tree: defaultdict(float) for tree in trees}
    if student:
        try_every_word(student)
        for batch in minibatch(trees, _AT_ONCE):
            _add_predictions(student, batch, expected)
    hints = _hints_by_stem(trees, definitions)
    for tree in trees:
        _add_hints(tree, hints, shown, expected[tree])
    # Where most sentences have an event, those of the highest worth are the odd ones, with many
    # likely words of which few are targets. A student of these finds too little. So the denser the
    # events, the nearer the choice is to a draw in proportion to worth (Efraimidis and Spirakis).
    generator, randomness = random.Random(len(trees)), _share_with_event(labelled) ** 2
    luck = [generator.expovariate(1) ** -randomness for _ in trees]
    return [trees[at] for at in islice(_greedy(list(expected.values()), luck, shown), count)]


def predicates_of(definitions: Mapping[str, FrameDefinition], seeds: TrainingSet) -> Lexicon:
    """Return the predicates whose sentences must be among those to choose from."""
    phrases = [words.lower().split() for frame in definitions.values() for words in frame.words]
    phrases += [[word] for name in definitions for word in _words_in(name)]
    predicates = set(Lexicon.of(seeds.examples).predicates)
    for head, *others in phrases:
        predicates.update(PredicateType(head, kind, after=tuple(others)) for kind in ("v", "n"))
    return Lexicon(predicate for predicate in predicates if predicate.lemma.isalpha())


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


def _add_predictions(
    student: FrameModel,
    trees: Sequence[DependencyTree],
    expected: Mapping[DependencyTree, _Expected],
) -> None:
    """Add the student's likely events. Their words count by the student's doubt about them."""
    instances = [instance for tree in trees for instance in student.lexicon.find(tree)]
    if not instances:
        return
    is_given = [False] * len(instances)
    predicted = student.predict(TextBatch(trees), instances, is_given, _MIN_PROBABILITY)
    for instance, frame, probability in predicted:
        if frame != NO_FRAME:
            things = expected[instance.tree]
            things[_Thing("word", instance.predicate.lemma)] += probability * (1 - probability)
            things[_Thing("frame", frame)] += probability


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
