"""What annotations say of the words that are no targets."""

from collections import Counter
from collections.abc import Iterator

from ...data.frames import NO_FRAME
from ...syntax.examples import (
    TAUGHT_WEIGHT,
    TrainingExample,
    TrainingSet,
    is_drawn_at_random,
    teacher_of,
)
from ...syntax.lexicon import PredicateInstance, predicate_at
from ...syntax.tree import DependencyTree
from ..background_targets import from_background
from .lexicon import ExpandedLexicon

# The weight of an unmarked use of a seed's predicate, in a record that is not complete and in one
# that is. Even there it is below 1, since it is these that an annotator or a teacher overlooks.
UNMARKED_WEIGHT, _UNMARKED_IN_COMPLETE_WEIGHT = 0.3, 0.75
# The weight of one that is marked as no target
_NEGATIVE_WEIGHT = 1.5
# The weight of either sure negative, where the seeds have few
_RARE_NEGATIVE_WEIGHT = 3.0
_MIN_SEEDS, _MIN_UNMARKED_VERBS = 10, 15
# Seeds of broad frames have this many predicates for each frame. This share of them has another
# predicate of its frame in its sentence, and this share of the content words is in no role.
_MIN_PREDICATES, _MIN_BESIDE_ANOTHER, _MIN_OUTSIDE = 5, 0.15, 0.2

Labelled = tuple[PredicateInstance, str, float]


def marked_examples(annotations: TrainingSet) -> list[TrainingExample]:
    """Return the examples that show what is a target.

    A projection has only a seed's own word, so it counts only if no seed has its frame.
    """
    seeded = {seed.frame.name for seed in annotations.seeds()}
    return [e for e in annotations.examples if e.is_seed or e.frame.name not in seeded]


def show_any_word(annotations: TrainingSet) -> bool:
    """Return whether the seeds can teach which words are targets, as typed sentences cannot.

    They can if they are complete, or have many verbs that are no targets. Real sentences with few
    of those teach that most verbs are targets.
    """
    seeds = marked_examples(annotations)
    marked = {(seed.tree, word) for seed in seeds for word in seed.target}
    unmarked = sum(
        pos == "VERB" and (tree, word) not in marked
        for tree in {seed.tree for seed in seeds}
        for word, pos in enumerate(tree.pos)
    )
    return (
        annotations.count_in_complete() >= _MIN_SEEDS
        or unmarked >= max(_MIN_UNMARKED_VERBS, len(seeds) / 2)
        or _have_broad_frames([seed for seed in seeds if seed.frame.name != NO_FRAME])
    )


def has_sparse_events(annotations: TrainingSet) -> bool:
    """Return whether most complete records have no frame: of the random ones, if there are any."""
    trees = list(filter(is_drawn_at_random, annotations.complete)) or annotations.complete
    with_frame = {seed.tree for seed in annotations.seeds() if seed.frame.name != NO_FRAME}
    return 2 * sum(tree not in with_frame for tree in trees) > len(trees)


def _have_broad_frames(seeds: list[TrainingExample]) -> bool:
    """Return whether seeds are real sentences, in which a frame lies on one verb after another.

    A typed list of synonyms has as many predicates, but one to a sentence, and little besides
    their roles.
    """
    lemmas = [predicate_at(seed.tree, seed.target).lemma for seed in seeds]
    frames = [seed.frame.name for seed in seeds]
    sentences = [(seed.tree, seed.tree.doc[seed.target[0]].sent.start) for seed in seeds]
    together = Counter(use[:2] for use in set(zip(sentences, frames, lemmas, strict=True)))
    covered = {
        (seed.tree, token.i)
        for seed in seeds
        for span in (*seed.frame.targets, *(s for role in seed.frame.roles for s in role.spans))
        for token in span
    }
    is_outside = [
        (tree, token.i) not in covered
        for tree, start in set(sentences)
        for token in tree.doc[start].sent
        if tree.word_class(token.i) != "x"
    ]
    return (
        len(seeds) >= _MIN_SEEDS
        and len(set(zip(frames, lemmas, strict=True))) >= _MIN_PREDICATES * len(set(frames))
        and sum(n for n in together.values() if n > 1) >= _MIN_BESIDE_ANOTHER * len(seeds)
        and sum(is_outside) >= _MIN_OUTSIDE * len(is_outside)
    )


def labelled_instances(
    annotations: TrainingSet, lexicon: ExpandedLexicon, *, for_training: bool
) -> Iterator[Labelled]:
    """Yield instances with their frames and sample weights.

    In training, the unmarked words of any record are negatives, as most words are no target.
    """
    evoking, others = from_background(annotations)
    on_tree: dict[DependencyTree, list[TrainingExample]] = {t: [] for t in annotations.complete}
    complete, marked = set(on_tree), marked_examples(annotations)
    for example in marked:
        on_tree.setdefault(example.tree, []).append(example)
    negative_weight, in_complete_weight = _NEGATIVE_WEIGHT, _UNMARKED_IN_COMPLETE_WEIGHT
    if lexicon.expansion.words != "all":
        negative_weight = in_complete_weight = _RARE_NEGATIVE_WEIGHT
    for example in (*marked, *evoking):
        predicate = predicate_at(example.tree, example.target)
        instance = PredicateInstance(example.tree, predicate, example.target)
        factor = negative_weight if example.frame.name == NO_FRAME else 1
        yield instance, example.frame.name, factor * annotations.sample_weight(example)
    yield from ((instance, NO_FRAME, 1.0) for instance in others)
    for tree, examples in on_tree.items():
        taken = {token.i for e in examples for piece in e.frame.targets for token in piece}
        known_weight = in_complete_weight if tree in complete else UNMARKED_WEIGHT
        trust = TAUGHT_WEIGHT if teacher_of(tree) else 1.0
        every_word = lexicon.instances(tree, range(len(tree)))
        for instance in every_word if for_training else lexicon.find(tree):
            if taken.isdisjoint(instance.target) and (for_training or tree in complete):
                weight = known_weight if instance.predicate in lexicon.predicates else 1.0
                yield instance, NO_FRAME, weight * trust
