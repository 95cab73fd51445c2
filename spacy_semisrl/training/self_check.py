"""Refusing a model that cannot label the very annotations that it was trained on."""

import random
from collections.abc import Sequence
from dataclasses import replace

from spacy.tokens import Span

from ..data.frames import NO_FRAME, Frame
from ..models.labeler import Labeler
from ..syntax.examples import TrainingSet
from ..syntax.tree import DependencyTree
from ..util.errors import SemisrlError

_SAMPLED_WORDS = 5_000
# Fewer labels may all be ones that a sound model cannot reach, or rightly doubts.
_MIN_LABELS_FOR_A_HIT, _MIN_LABELS_FOR_A_SHARE = 5, 20
# The method "seeds" gets over 80% of its own labels back, even noisy ones. Others do not fit theirs
# so closely: "corpus" may get only a tenth of a few seeds' roles.
_MIN_SHARE_FOR_SEEDS, _MIN_SHARE = 0.3, 0.02

_Seeds = dict[DependencyTree, list[Frame]]


def check_labels_own_seeds(labeler: Labeler, training_set: TrainingSet) -> None:
    """Raise an error if a labeler finds few of the frames, or of the roles, of a sample of seeds.

    A label counts as found if one of its name shares a word with it, so odd edges are no cause.
    """
    seeds = _sample(training_set)
    share = _MIN_SHARE_FOR_SEEDS if labeler.method == "seeds" else _MIN_SHARE
    if labeler.frame_model:
        finder = replace(labeler, role_model=None, find_targets=True, excluded=frozenset())
        found = finder.annotate(dict.fromkeys(seeds, ()), None)
        hits = [
            any(f.name == seed.name and _overlap(f.targets, seed.targets) for f in found[tree])
            for tree, frames in seeds.items()
            for seed in frames
        ]
        _check("frames", hits, share)
    if labeler.role_model:
        bare = {
            tree: [replace(seed, roles=(), roles_known=False) for seed in frames]
            for tree, frames in seeds.items()
        }
        found = replace(labeler, frame_model=None).annotate(bare, None)
        hits = [
            any(own.name == role.name and _overlap(own.spans, role.spans) for own in frame.roles)
            for tree, frames in seeds.items()
            for seed, frame in zip(frames, found[tree], strict=True)
            for role in seed.roles
            if role.spans
        ]
        _check("roles", hits, share)


def _sample(training_set: TrainingSet) -> _Seeds:
    """Return the seeds of random records, up to about _SAMPLED_WORDS words."""
    seeds: _Seeds = {}
    for seed in training_set.seeds():
        if seed.frame.name != NO_FRAME:
            seeds.setdefault(seed.tree, []).append(seed.frame)
    sample, words = {}, 0
    for tree in random.Random(0).sample(list(seeds), len(seeds)):
        sample[tree] = seeds[tree]
        if (words := words + len(tree)) >= _SAMPLED_WORDS:
            break
    return sample


def _overlap(some: Sequence[Span], others: Sequence[Span]) -> bool:
    return any(one.start < other.end and other.start < one.end for one in some for other in others)


def _check(kind: str, hits: list[bool], share: float) -> None:
    least = share * len(hits) if len(hits) >= _MIN_LABELS_FOR_A_SHARE else 1
    if len(hits) >= _MIN_LABELS_FOR_A_HIT and sum(hits) < least:
        raise SemisrlError(
            f"training failed, and no pipeline is saved: the model finds only {sum(hits)} of "
            f"{len(hits)} {kind} of its own seeds. Check that the seeds do not contradict each "
            "other and that each role lies in its target's sentence, or try another --method"
        )
