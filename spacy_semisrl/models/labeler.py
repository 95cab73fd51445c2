"""Labeling in two steps: a frame model names the targets, and a role model finds their roles."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ..data.frames import NO_FRAME, UNNAMED, Frame
from ..syntax.examples import target_of
from ..syntax.lexicon import Lexicon, PredicateInstance
from ..syntax.tree import DependencyTree
from ..util.errors import SemisrlError
from .neural.reader import Reader
from .protocols import Annotator, ContextualEncoder, FrameModel, RoleModel, TrainedModel
from .text import Target, TextBatch

if TYPE_CHECKING:
    from .ensemble import Scorer

FramesByTree = dict[DependencyTree, list[Frame]]


@dataclass
class Labeler(Annotator):
    """A frame model, a role model, or both.

    Attributes:
        frame_model: Finds and names targets. Without one, frames must be given.
        role_model: Finds roles. Without one, they are left unknown.
        scorers: The scorers that the models' ensembles share, by name.
        find_targets: Whether to look for targets, besides completing the given ones.
        encoder: The reader or the frozen encoder that the models share, if they use one.
        new_words: Whether to find targets on predicates that it was not trained on.
        excluded: Lemmas that are never found as targets.
        method: The method that trained it, unless it was loaded.
    """

    frame_model: FrameModel | None
    role_model: RoleModel | None
    scorers: Mapping[str, "Scorer"] = field(default_factory=dict)
    find_targets: bool = True
    encoder: ContextualEncoder | Reader | None = None
    new_words: bool = True
    excluded: frozenset[str] = frozenset()
    method: str = ""

    @property
    def lexicon(self) -> Lexicon:
        if not self.find_targets:
            return Lexicon(())
        if self.frame_model is None:
            raise SemisrlError(
                "the role_labeler was trained without find_frames, so it cannot do so"
            )
        return self.frame_model.lexicon if self.new_words else self._trained_lexicon

    @cached_property
    def _trained_lexicon(self) -> Lexicon:
        assert self.frame_model
        lexicon = self.frame_model.lexicon
        return Lexicon(self.frame_model.frames, lexicon.bare, lexicon.needs)

    @property
    def models(self) -> list[TrainedModel]:
        return [model for model in (self.frame_model, self.role_model) if model]

    @property
    def labels(self) -> tuple[str, ...]:
        groups: Iterable[Iterable[str]] = ()
        if self.role_model:
            groups = self.role_model.inventory.values()
        elif self.frame_model:
            groups = self.frame_model.frames.values()
        return tuple(sorted({name for names in groups for name in names} - {NO_FRAME}))

    def annotate(
        self, given: Mapping[DependencyTree, Sequence[Frame]], threshold: float | None
    ) -> FramesByTree:
        frames = {tree: list(given_frames) for tree, given_frames in given.items()}
        text = TextBatch(frames)
        if frames and self.frame_model:
            if not self.lexicon.admits_all:
                # The lexicon judges its new words far faster together than tree by tree.
                self.lexicon.new_word_classes(text.column("lemmas"))
            candidates = [instance for tree in frames for instance in self.lexicon.find(tree)]
            if self.excluded:
                candidates = [i for i in candidates if self.excluded.isdisjoint(_names_of(i))]
            frame_threshold = None if self.role_model else threshold
            _add_frames(self.frame_model, text, frames, candidates, frame_threshold)
        if frames and self.role_model:
            add_roles(self.role_model, text, frames, threshold)
        return frames

    def to_state(self) -> dict[str, Any]:
        return {
            "frame_model": self.frame_model and self.frame_model.to_state(),
            "role_model": self.role_model and self.role_model.to_state(),
            "scorers": {name: scorer.to_state() for name, scorer in self.scorers.items()},
            "encoder": self.encoder and self.encoder.to_state(),
        }


def _names_of(instance: PredicateInstance) -> tuple[str, ...]:
    """Return what a user may call an instance: its lemma, its whole predicate, or its form."""
    forms = " ".join(instance.tree.forms[word] for word in instance.target)
    return instance.predicate.lemma, str(instance.predicate), forms


def outside_targets(
    instances: Iterable[PredicateInstance], frames: Mapping[DependencyTree, Sequence[Frame]]
) -> Iterator[PredicateInstance]:
    """Yield the instances that share no word with a target of `frames`."""
    taken = {
        tree: {token.i for frame in tree_frames for piece in frame.targets for token in piece}
        for tree, tree_frames in frames.items()
    }
    return (instance for instance in instances if taken[instance.tree].isdisjoint(instance.target))


def frame_at(instance: PredicateInstance, name: str, score: float | None = None) -> Frame:
    """Return a frame on an instance's words, with its roles unknown."""
    return Frame(name, instance.pieces, (), score, str(instance.predicate), roles_known=False)


def add_roles(
    model: RoleModel, text: TextBatch, frames: FramesByTree, threshold: float | None
) -> None:
    """Replace each named frame whose roles are unknown with one that has the model's roles."""
    waiting = [
        (tree, index, frame)
        for tree, tree_frames in frames.items()
        for index, frame in enumerate(tree_frames)
        if frame.awaits_roles and frame.name != UNNAMED
    ]
    targets = [Target(tree, target_of(tree, frame), frame.name) for tree, _, frame in waiting]
    predicted = model.predict(text, targets, threshold)
    for (tree, index, frame), roles in zip(waiting, predicted, strict=True):
        if roles is not None:
            frames[tree][index] = replace(frame, roles=roles, roles_known=True)


def _add_frames(
    model: FrameModel,
    text: TextBatch,
    frames: FramesByTree,
    candidates: Iterable[PredicateInstance],
    threshold: float | None,
) -> None:
    """Name the given targets that are unnamed, and append the candidates that evoke a frame."""
    # Each instance, with the index of its frame if it is given.
    queries: list[tuple[PredicateInstance, int | None]] = [
        (instance, index)
        for tree, tree_frames in frames.items()
        for index, frame in enumerate(tree_frames)
        if frame.name == UNNAMED
        and (instance := model.look_up(tree, target_of(tree, frame), frame.lemma))
    ]
    queries += [(instance, None) for instance in outside_targets(candidates, frames)]
    if not queries:
        return
    instances = [instance for instance, _ in queries]
    predicted = model.predict(text, instances, [at is not None for _, at in queries], threshold)
    for (_, at), (instance, name, score) in zip(queries, predicted, strict=True):
        tree_frames = frames[instance.tree]
        if name in (UNNAMED, NO_FRAME):
            continue
        if at is None:
            tree_frames.append(frame_at(instance, name, score))
        else:
            tree_frames[at] = replace(tree_frames[at], name=name, score=score)
