"""What a background corpus says about the targets of the seeds' frames."""

from ..syntax.examples import TrainingExample, TrainingSet
from ..syntax.lexicon import Lexicon, PredicateInstance, PredicateType, predicate_at, predicates_at


def from_background(
    training_set: TrainingSet,
) -> tuple[list[TrainingExample], list[PredicateInstance]]:
    """Return the background examples of the seeds' frames, and negatives for their predicates.

    Background examples add new predicates of the same word class; they never override a seed's
    predicate.
    """
    seed_predicates = (
        Lexicon.of(training_set.examples).predicates if training_set.background else frozenset()
    )
    wanted = {
        (s.frame.name, predicate_at(s.tree, s.target).word_class) for s in training_set.examples
    }
    evoking, others = [], []
    added: set[PredicateType] = set()
    for example in training_set.background:
        predicates = predicates_at(example.tree, example.target, example.frame.lemma)
        if example.is_projected or not seed_predicates.isdisjoint(predicates):
            continue
        if all((example.frame.name, predicate.word_class) in wanted for predicate in predicates):
            evoking.append(example)
            added.update(predicates)
        elif (example.frame.name, predicates[-1].word_class) not in wanted:
            others += [
                PredicateInstance(example.tree, predicate, example.target)
                for predicate in predicates
            ]
    return evoking, [instance for instance in others if instance.predicate in added]
