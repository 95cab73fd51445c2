import random

import numpy as np
import pytest

from spacy_semisrl import read
from spacy_semisrl.corpus.annotations import parse_annotations, training_set_of
from spacy_semisrl.corpus.base_pipeline import BasePipeline
from spacy_semisrl.pipeline.factories import make_model_vectors, make_similarity
from spacy_semisrl.projection import mining
from spacy_semisrl.projection.projector import Projector
from spacy_semisrl.syntax.tree import DependencyTree
from spacy_semisrl.util.diagnostics import Diagnostics

from support import EXAMPLE


@pytest.mark.parametrize(("k", "batch"), [(1, 1), (2, 7), (5, 1000), (100, 16)])
def test_streaming_equals_taking_the_best_pairs_first(base, monkeypatch, k, batch):
    monkeypatch.setattr(mining, "_CHUNK_SIZE", batch)
    parser = BasePipeline(base)
    sales = [r for r in read(EXAMPLE / "seeds.roles") if r.frames[0].frame == "Sale"]
    seeds = training_set_of(parse_annotations(parser, sales, Diagnostics()), parser, "auto")
    strategies = make_similarity(), make_model_vectors()
    projector = Projector.fit(
        base.vocab, *strategies, seeds, Diagnostics(), spans=None, inherited=True
    )
    choose = random.Random(k).choice
    nouns = ["bank", "farmer", "house", "horse", "city", "ship", "lawyer", "painting", "school"]
    templates = ["The {} sold the {} to a {} in May.", "The {} was sold to a {} by the {} for $5."]
    texts = {choose(templates).format(*(choose(nouns) for _ in range(3))) for _ in range(80)}
    trees = [DependencyTree(doc, seeds.scheme) for doc in base.pipe(sorted(texts))]

    uses = [use for tree in trees for use in projector.lexicon.find(tree)]
    (comparison,) = projector.compare(uses[0].predicate, uses)
    scores = comparison.alignments.scores * comparison.complete
    expected, used = [[] for _ in sales], set()
    for row, seed in sorted(np.argwhere(scores > 0).tolist(), key=lambda at: -scores[*at]):
        if row not in used and len(expected[seed]) < k:
            used.add(row)
            expected[seed].append(scores[row, seed])

    miner = mining.Miner(projector, k, set())
    miner.read(trees + trees)
    found = list(miner.projections())
    assert len({use.tree for use, _ in found}) == len(found) >= min(2 * k, 20)
    assert [frame.score for _, frame in found] == pytest.approx(np.concatenate(expected), abs=1e-4)
