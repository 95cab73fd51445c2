"""Learning the roles of frames from seeds, and giving targets their roles."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from spacy.util import minibatch

from ...diagnostics import Diagnostics, quote
from ...frames import Role
from ...progress import track
from ...syntax.examples import (
    Match,
    TrainingExample,
    TrainingSet,
    as_marked,
    infer_style,
    match_roles,
)
from ...syntax.phrases import SpanStyle, keep_apart, role_at, without_overlap
from ...syntax.tree import DependencyTree
from .candidates import candidates_of
from .classifier import Inventory, RoleClassifier
from .features import facts_of
from .projection_weight import trusted
from .training_data import lessons_of, table_of

_TARGETS_AT_ONCE = 256


@dataclass
class Labeler:
    classifier: RoleClassifier
    inventory: Inventory
    style: SpanStyle
    inherited: bool

    @classmethod
    def fit(
        cls,
        classifier: RoleClassifier,
        seeds: Sequence[TrainingExample],
        diagnostics: Diagnostics,
        *,
        spans: str | None,
        inherited: bool,
        cross_validate: bool,
    ) -> "Labeler":
        """`seeds` must have roles, and `spans` is inferred from them if it is None."""
        matches = [
            match_roles(candidates_of(seed.tree, seed.target, inherited=inherited), seed.frame)
            for seed in track(seeds, "Mapping roles onto trees")
        ]
        pairs = zip(seeds, matches, strict=True)
        given = [(seed, m) for seed, m in pairs if not (seed.is_projected or seed.is_background)]
        style = infer_style([match for _, match in given if match.roles] or matches, spans)
        for seed, match in given:
            _explain(seed, match, style, diagnostics)
        lessons = lessons_of(seeds, matches)
        candidates = table_of(trusted(classifier, lessons) if cross_validate else lessons)
        classifier.fit(candidates)
        return cls(classifier, candidates.inventory, style, inherited)

    def roles(
        self,
        targets: Sequence[tuple[DependencyTree, tuple[int, ...], str]],
        threshold: float | None = None,
    ) -> list[tuple[Role, ...] | None]:
        """The roles of each target in the frame named, or None if no seed gives that frame's."""
        found: list[tuple[Role, ...] | None] = [None] * len(targets)
        numbers_of: dict[str, list[int]] = {}
        for number, (_, _, frame) in enumerate(targets):
            if frame in self.inventory:
                numbers_of.setdefault(frame, []).append(number)
        for frame, numbers in numbers_of.items():
            for batch in minibatch(numbers, _TARGETS_AT_ONCE):
                labelled = self._roles_in(
                    frame, [targets[number][:2] for number in batch], threshold
                )
                for number, roles in zip(batch, labelled, strict=True):
                    found[number] = roles
        return found

    def _roles_in(
        self,
        frame: str,
        targets: Sequence[tuple[DependencyTree, tuple[int, ...]]],
        threshold: float | None,
    ) -> Iterator[tuple[Role, ...]]:
        if not self.inventory[frame]:
            yield from [()] * len(targets)
            return
        structures = [candidates_of(*target, inherited=self.inherited) for target in targets]
        facts = facts_of(structures, [frame] * len(structures))
        sizes = [len(structure.arguments) for structure in structures]
        chosen = self.classifier.choose(
            facts, sizes, self.inventory[frame], *filter(None, [threshold])
        )
        for structure, choices in zip(structures, chosen, strict=True):
            keep_apart(structure, (choice.candidate for choice in choices))
            roles = (
                role_at(structure, structure.arguments[candidate], name, score, self.style)
                for candidate, name, score in choices
            )
            yield without_overlap(roles)

    @property
    def spans(self) -> str:
        return self.style.spans

    def reachable(self, seeds: TrainingSet) -> Iterator[bool]:
        """For each filler, whether some candidate has just its words."""
        for seed in seeds.with_known_roles():
            structure = candidates_of(seed.tree, seed.target, inherited=self.inherited)
            match = match_roles(structure, seed.frame)
            exact = [name for at, name in match.roles.items() if as_marked(match, at, self.style)]
            yield from (role.name in exact for role in seed.frame.roles if role.spans)

    def to_state(self) -> dict[str, Any]:
        return {
            "classifier": self.classifier.to_state(),
            "inventory": self.inventory,
            "style": self.style.to_state(),
            "inherited": self.inherited,
        }

    @classmethod
    def from_state(cls, classifier: RoleClassifier, state: dict[str, Any]) -> "Labeler":
        classifier.from_state(state["classifier"])
        return cls(classifier, state["inventory"], SpanStyle(**state["style"]), state["inherited"])


def _explain(
    seed: TrainingExample, match: Match, style: SpanStyle, diagnostics: Diagnostics
) -> None:
    for name, words in match.missed:
        diagnostics.add(
            "Roles not learned, as the parse does not attach them to their target",
            seed.origin,
            match.describe(name, words),
        )
    for number, name in match.roles.items():
        if not as_marked(match, number, style):
            structure = match.structure
            made = role_at(structure, structure.arguments[number], name, 1, style)
            diagnostics.add(
                "Roles learned from the nearest phrase of the parse",
                seed.origin,
                f"{match.describe(name, match.pieces[number][0])} as {quote(made.spans[0].text)}",
            )
