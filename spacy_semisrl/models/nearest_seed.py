"""Labeling with no training: each predicate instance takes the frame of its nearest seed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..data.frames import NO_FRAME, UNNAMED, Frame
from ..projection.projector import Projector
from ..syntax.examples import target_of
from ..syntax.lexicon import Lexicon, PredicateInstance, predicate_at
from ..syntax.tree import DependencyTree
from .labeler import FramesByTree, outside_targets
from .protocols import Annotator, TrainedModel


@dataclass
class NearestSeedAnnotator(Annotator):
    """Projects a frame and its roles in one step. Its scores are similarities, with no threshold.

    Attributes:
        projector: The seeds, and how they are compared.
        partial: Whether a seed may be used though some of its roles find no argument.
    """

    projector: Projector
    partial: bool

    @property
    def lexicon(self) -> Lexicon:
        return self.projector.lexicon

    @property
    def models(self) -> Sequence[TrainedModel]:
        return ()

    @property
    def labels(self) -> tuple[str, ...]:
        patterns = self.projector.patterns
        return tuple(sorted({role for pattern in patterns for role in pattern.roles if role}))

    def annotate(
        self, given: Mapping[DependencyTree, Sequence[Frame]], threshold: float | None
    ) -> FramesByTree:
        frames = {tree: list(given_frames) for tree, given_frames in given.items()}
        # Each instance, with the index of its frame if it is given.
        queries: list[tuple[PredicateInstance, int | None]] = [
            (instance, index)
            for tree, tree_frames in frames.items()
            for index, frame in enumerate(tree_frames)
            if frame.awaits_roles and (instance := self._look_up(tree, frame))
        ]
        found = (instance for tree in frames for instance in self.lexicon.find(tree))
        queries += [(instance, None) for instance in outside_targets(found, frames)]
        names = [None if at is None else frames[instance.tree][at].name for instance, at in queries]
        instances = [instance for instance, _ in queries]
        projections = self.projector.nearest(instances, names, partial=self.partial)
        for (instance, at), frame in zip(queries, projections, strict=True):
            tree_frames = frames[instance.tree]
            if frame is not None and at is not None:
                old = tree_frames[at]
                score = frame.score if old.name == UNNAMED else old.score
                tree_frames[at] = replace(frame, targets=old.targets, lemma=old.lemma, score=score)
            elif frame is not None and frame.name != NO_FRAME:
                tree_frames.append(frame)
        return frames

    def _look_up(self, tree: DependencyTree, frame: Frame) -> PredicateInstance | None:
        """A named frame on an unknown predicate can still take roles from that frame's seeds."""
        target = target_of(tree, frame)
        instance = self.lexicon.look_up(tree, target, frame.lemma)
        if instance is None and frame.name != UNNAMED:
            return PredicateInstance(tree, predicate_at(tree, target), target)
        return instance

    def to_state(self) -> dict[str, Any]:
        return self.projector.to_state()
