"""Role labeling by SVMs over a predicate's arguments."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from spacy.util import minibatch

from ...data.frames import Role
from ...syntax.examples import TrainingExample, TrainingSet
from ...syntax.phrases import (
    SpanStyle,
    exclude_nested_fillers,
    role_at,
    without_overlap,
    without_punctuation,
    words_of,
)
from ...syntax.role_candidates import candidates_of
from ...syntax.role_matching import Match, as_marked, infer_style, match_roles
from ...util.diagnostics import Diagnostics, quote
from ...util.progress import track
from ..protocols import ModelContext, RoleModel
from ..text import Target, TextBatch
from .classifier import RoleClassifier
from .features import features_of
from .training_data import Inventory, table_of

_BATCH_SIZE = 256


@dataclass
class SVMRoleModel(RoleModel):
    """Classifies the candidates of a target, and turns those with a role into spans.

    Attributes:
        classifier: The SVMs.
        roles: The role names of each frame.
        style: How far a role's span extends.
        inherited: Whether inherited arguments are candidates.
    """

    classifier_type: ClassVar = RoleClassifier

    classifier: RoleClassifier
    roles: Inventory
    style: SpanStyle
    inherited: bool

    @property
    def inventory(self) -> Inventory:
        return self.roles

    @property
    def spans(self) -> str:
        return self.style.spans

    @classmethod
    def fit(cls, training_set: TrainingSet, context: ModelContext, *, C: float) -> Self:
        """Train on the examples that have roles. Unless `spans` is set, they decide the style."""
        inherited = context.inherited
        examples = training_set.with_roles()
        matches = [
            match_roles(candidates_of(e.tree, e.target, inherited=inherited), e.frame)
            for e in track(examples, "Mapping roles onto trees")
        ]
        seeds = [(e, match) for e, match in zip(examples, matches, strict=True) if e.is_seed]
        style = infer_style([match for _, match in seeds if match.roles] or matches, context.spans)
        for seed, match in seeds:
            _report_mismatches(seed, match, style, context.diagnostics)
        table = table_of(examples, matches, training_set.sample_weight)
        return cls(RoleClassifier.fit(table, C), table.inventory, style, inherited)

    def predict(
        self, text: TextBatch, targets: Sequence[Target], threshold: float | None = None
    ) -> list[tuple[Role, ...] | None]:
        predicted: list[tuple[Role, ...] | None] = [None] * len(targets)
        indexes_of: dict[str, list[int]] = {}
        for index, target in enumerate(targets):
            if target.frame in self.roles:
                indexes_of.setdefault(target.frame, []).append(index)
        for frame, indexes in indexes_of.items():
            for batch in minibatch(indexes, _BATCH_SIZE):
                labelled = self._predict_frame(frame, [targets[at] for at in batch], threshold)
                for index, roles in zip(batch, labelled, strict=True):
                    predicted[index] = roles
        return predicted

    def _predict_frame(
        self, frame: str, targets: Sequence[Target], threshold: float | None
    ) -> Iterator[tuple[Role, ...]]:
        if not self.roles[frame]:
            yield from [()] * len(targets)
            return
        structures = [candidates_of(t.tree, t.words, inherited=self.inherited) for t in targets]
        features = features_of(structures, [frame] * len(structures))
        sizes = [len(structure.arguments) for structure in structures]
        predicted = self.classifier.predict(features, sizes, self.roles[frame], threshold)
        for structure, assignments in zip(structures, predicted, strict=True):
            exclude_nested_fillers(structure, (assignment.candidate for assignment in assignments))
            yield without_overlap(
                role_at(structure, structure.arguments[candidate], name, score, self.style)
                for candidate, name, score in assignments
            )

    def oracle_hits(self, annotations: TrainingSet) -> Iterator[bool]:
        for example in annotations.with_known_roles():
            tree = example.tree
            structure = candidates_of(tree, example.target, inherited=self.inherited)
            match_roles(structure, example.frame)  # This cuts a phrase short of a role inside it.
            candidates = [
                {
                    without_punctuation(tree, words)
                    for words in words_of(structure, node, self.style)
                }
                for node in structure.arguments
            ]
            for role in example.frame.roles:
                if pieces := {without_punctuation(tree, range(s.start, s.end)) for s in role.spans}:
                    yield pieces in candidates

    def to_state(self) -> dict[str, Any]:
        return {
            "kind": "svm_roles",
            "classifier": self.classifier.to_state(),
            "inventory": self.roles,
            "style": self.style.to_state(),
            "inherited": self.inherited,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any], context: ModelContext) -> Self:
        classifier = cls.classifier_type.from_state(state["classifier"])
        return cls(classifier, state["inventory"], SpanStyle(**state["style"]), state["inherited"])


def _report_mismatches(
    seed: TrainingExample, match: Match, style: SpanStyle, diagnostics: Diagnostics
) -> None:
    """Report the roles of a seed that no candidate has, or has only with other edges."""
    for name, words in match.missed:
        diagnostics.add_loss(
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
