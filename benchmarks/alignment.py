"""Pairs aligned per second: our kernel, loops around SciPy's solver, and the paper's program.

All start from the same extracted arguments and compute the similarities themselves.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product

import numpy as np
import spacy
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment, linprog
from spacy.language import Language
from threadpoolctl import threadpool_limits

from spacy_semisrl.corpus.vectors import model_vectors
from spacy_semisrl.pipeline.factories import make_similarity
from spacy_semisrl.projection.similarity import Aligner, Profile, profile_of
from spacy_semisrl.syntax.extraction import predicates_in
from spacy_semisrl.syntax.scheme import choose_scheme
from spacy_semisrl.syntax.tree import DependencyTree

from workload import best_seconds, sentences

SIMILARITY = make_similarity()
A, B, a = SIMILARITY.A, SIMILARITY.B, SIMILARITY.a
# Seeds and uses of one predicate. The paper has 10 seeds, and the BNC thousands of uses.
SHAPES = ((10, 10_000), (10, 1000), (100, 1000), (5, 1000), (5, 30))
PAIRS_FOR_THE_PROGRAM = 300

Floats = NDArray[np.floating]
Vectors = Callable[[Sequence[str]], Floats]


def profiles(nlp: Language) -> list[Profile]:
    scheme = choose_scheme("english", (), "en")
    trees = (DependencyTree(doc, scheme) for doc in nlp.pipe(sentences(4500)))
    found = (s for tree in trees for s in predicates_in(tree, inherited=True, nouns=False))
    return [profile_of(structure) for structure in found if structure.arguments]


def by_kernel(seeds: list[Profile], instances: list[Profile], vectors: Vectors) -> Floats:
    return Aligner(seeds, SIMILARITY, vectors).align(instances).scores


def by_plain_loop(seeds: list[Profile], instances: list[Profile], vectors: Vectors) -> Floats:
    """The paper's formula as it is written, with each word looked up once."""
    words = list({word for profile in (*seeds, *instances) for word in profile.lemmas})
    vector_of = dict(zip(words, vectors(words), strict=True))
    scores = np.empty((len(instances), len(seeds)))
    for (row, instance), (column, seed) in product(enumerate(instances), enumerate(seeds)):
        gains = np.empty((len(seed.lemmas), len(instance.lemmas)))
        for (i, one), (j, other) in product(enumerate(seed.lemmas), enumerate(instance.lemmas)):
            same_type = seed.types[i] == instance.types[j]
            syn = 1 if seed.relations[i] == instance.relations[j] else a * same_type
            sem = 1 if one == other else vector_of[one] @ vector_of[other]
            gains[i, j] = A * syn * (seed.passive == instance.passive) + sem - B
        scores[row, column] = assignment(gains)
    return scores


def by_tuned_loop(
    solve: Callable[[Floats], float],
    seeds: list[Profile],
    instances: list[Profile],
    vectors: Vectors,
) -> Floats:
    """The quickest loop that we could write: one matrix product a pair, and lists for the rest."""
    words = list({word for profile in (*seeds, *instances) for word in profile.lemmas})
    vector_of = dict(zip(words, vectors(words), strict=True))
    of_seeds = [np.array([vector_of[word] for word in seed.lemmas]) for seed in seeds]
    scores = np.empty((len(instances), len(seeds)))
    for row, instance in enumerate(instances):
        of_use = np.array([vector_of[word] for word in instance.lemmas]).T
        for column, seed in enumerate(seeds):
            gains = (of_seeds[column] @ of_use).tolist()
            weight = A if seed.passive == instance.passive else 0
            for i, line in enumerate(gains):
                for j, sem in enumerate(line):
                    same_type = seed.types[i] == instance.types[j]
                    syn = 1 if seed.relations[i] == instance.relations[j] else a * same_type
                    line[j] = (
                        weight * syn + (1 if seed.lemmas[i] == instance.lemmas[j] else sem) - B
                    )
            scores[row, column] = solve(np.array(gains))
    return scores


def assignment(gains: Floats) -> float:
    gains = np.maximum(gains, 0)
    return gains[linear_sum_assignment(gains, maximize=True)].sum()


def linear_program(gains: Floats) -> float:
    m, n = gains.shape
    once_each = np.vstack([np.kron(np.eye(m), np.ones(n)), np.tile(np.eye(n), m)])
    return -linprog(-gains.ravel(), once_each, np.ones(m + n), method="highs-ds").fun


def main() -> None:
    nlp = spacy.load("en_core_web_md", exclude=["ner"])
    found, vectors = profiles(nlp), partial(model_vectors, nlp.vocab)
    print("seeds   uses     pairs/s  x plain loop  x tuned loop  x program  largest difference")
    for seed_count, use_count in SHAPES:
        seeds, instances = found[-seed_count:], found[:use_count]
        few = instances[: PAIRS_FOR_THE_PROGRAM // seed_count]
        runs = [
            partial(by_kernel, seeds, instances, vectors),
            partial(by_plain_loop, seeds, instances, vectors),
            partial(by_tuned_loop, assignment, seeds, instances, vectors),
            partial(by_tuned_loop, linear_program, seeds, few, vectors),
        ]
        scores = [run() for run in runs]
        difference = max(np.abs(other - scores[0][: len(other)]).max() for other in scores[1:])
        if difference > 1e-4:
            raise SystemExit(f"The scores differ by {difference}")
        ours, *peers = (s.size / time for s, time in zip(scores, best_seconds(runs), strict=True))
        plain, tuned, program = (ours / peer for peer in peers)
        print(
            f"{len(seeds):5} {len(instances):6} {ours:11,.0f} {plain:13.0f} {tuned:13.0f} "
            f"{program:10,.0f} {difference:19.0e}"
        )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
