"""Targets in the form that the compiled code takes."""

from collections.abc import Sequence

import numpy as np

from ...syntax.clauses import is_passive, particle_lemmas
from ...syntax.examples import TrainingExample, TrainingSet
from ..arrays import Floats, Hashes, Ints, hashes
from ..text import Target, TextBatch


def target_arrays(text: TextBatch, targets: Sequence[Target]) -> tuple[Ints, Hashes]:
    """Return the positions of the targets, and their values of the features `features.GIVEN`.

    A row of positions has the target's head, the first and last word of the piece that holds the
    head, and the start and end of the target's tree.
    """
    positions, flags = [], []
    names: list[str] = []
    for tree, words, frame, is_exemplar in targets:
        first = last = head = words[0]
        lemma = tree.lemmas[head]
        if len(words) > 1:
            first = last = head = tree.top(words)
            while first - 1 in words:
                first -= 1
            while last + 1 in words:
                last += 1
            lemma = " ".join([tree.lemmas[word] for word in words])
        word_class = tree.word_class(head)
        if word_class == "v" and len(words) == 1:
            lemma = " ".join([lemma, *particle_lemmas(tree, head)])
        start = text.starts[tree]
        positions.append((start + head, start + first, start + last, start, start + len(tree)))
        names += frame, lemma, word_class
        flags.append((word_class == "v" and is_passive(tree, head), is_exemplar))
    given = np.hstack([hashes(names).reshape(-1, 3), np.array(flags, np.uint32).reshape(-1, 2)])
    return np.array(positions, np.int64).reshape(-1, 5), given


def targets_of(
    annotations: TrainingSet, examples: Sequence[TrainingExample], has_running_text: bool
) -> list[Target]:
    """Return the targets of some examples.

    Background and projected examples are exemplars. If the model `has_running_text`, so is every
    example outside a complete record.
    """
    complete = set(annotations.complete)
    return [
        Target(
            example.tree,
            example.target,
            example.frame.name,
            not example.is_seed or (has_running_text and example.tree not in complete),
        )
        for example in examples
    ]


def weights_of(annotations: TrainingSet, examples: Sequence[TrainingExample]) -> Floats:
    """Return the sample weight of each example."""
    return np.array(list(map(annotations.sample_weight, examples)), np.float32)


def epoch_of(targets: Sequence[Target], repeats: int) -> Ints:
    """Return the indexes of one epoch, in which running text is repeated and exemplars are not."""
    return np.arange(len(targets)).repeat([1 if t.is_exemplar else repeats for t in targets])
