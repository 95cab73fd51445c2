"""Role labeling from few annotations: any word may head a filler, whose edges are chosen next."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ...data.frames import Role
from ...syntax.examples import TrainingExample, TrainingSet
from ...syntax.phrases import SpanStyle, without_punctuation, words_of
from ...syntax.role_candidates import candidates_of
from ...syntax.role_matching import Match, as_marked, infer_style, match_roles
from ...syntax.structure import ArgumentNode, Structure, collapse, slot_of
from ...util.diagnostics import Diagnostics
from ..arrays import NONE, hashes
from ..batch import CandidateBatch, DenseFeatures
from ..ensemble import Ensemble
from ..loglinear.decoding import EnsembleRoleModel
from ..loglinear.fillers import Filler
from ..loglinear.inventory import RoleInventory
from ..loglinear.scorer import (
    AdaGradSettings,
    LogLinearScorer,
    ensemble_state,
    load_ensemble,
    loglinear_ensemble,
)
from ..loglinear.targets import target_arrays, weights_of
from ..protocols import ModelContext
from ..text import Target, TextBatch
from ..word_arrays import AUXILIARY, FUNCTION, PUNCTUATION
from .edges import EdgeModel, HeadedSpan
from .embeddings import Embeddings
from .features import PAIR_FEATURES, hashed_column, pair_features, ragged_ranges, sentence_bounds
from .gold import (
    CONTINUED,
    MAX_DISTANCE,
    GoldFiller,
    gold_fillers,
    inventory_of,
    joined_pieces,
    pieces_of,
    report_unreachable,
    rows_of,
)
from .linking import Linking
from .preferences import NOMINAL, SelectionalPreferences

_SHARED = (
    *("", "slot", "slot class", "via", "via label", "path", "path voice", "short_path", "steps"),
    *("short_path marker", "descent", "side distance", "verbs side", "label", "tag", "entity"),
    *("word", "marker", "frame slot", "lemma slot", "slot core", "slot tag", "short_path anchor"),
    *("label is_leaf", "path target_tag", "slot word", "via target_label", "frame via"),
)
_LABELLED = (
    *("", "slot", "slot class", "slot core", "path", "short_path voice", "descent", "steps"),
    *("side", "side voice", "side distance", "verbs", "marker", "label", "governor", "word"),
    *("tag", "entity", "shape", "suffix", "before", "after", "first", "marker entity", "frame"),
    *("governor label", "frame slot", "frame word", "frame marker", "frame side", "lemma slot"),
    *("lemma side voice", "lemma short_path", "slot entity"),
)
_TRAINING = AdaGradSettings(
    epochs=10, rate=0.05, damping=0.3, dropout=0.05, vector_rate=30.0, averaged=True
)
# The logits before training: of any word, of a syntactic argument, and of a nominal. A few short
# seeds have too few other words to teach that most words fill no role.
_PRIORS = -3.5, 1.5, 1.0
# The best threshold for F1 rises with the F1, which is high where this share of the seeds' fillers
# are just the parse's arguments.
_THRESHOLD, _THRESHOLD_IF_ARGUMENTS, _MOSTLY_ARGUMENTS = 0.27, 0.42, 0.7


@dataclass
class HeadRoleModel(EnsembleRoleModel):
    """Assigns a frame's roles jointly to the words of its sentence, and grows each into a span.

    Attributes:
        roles: The labels of each frame: its roles' names, and those of their later pieces.
        split_roles: The labels of the fillers that continue an earlier one.
        embeddings: The word vectors.
        style: The rule for a filler's extent that fits the seeds best, or that the user chose.
        inherited: Whether the features know the arguments that a target inherits.
        skipped_types: The types of relations whose dependents head no filler.
        has_prepositions: Whether a preposition may head a filler that lacks its object.
        threshold: The lowest score of a role, by default.
        classifier: Scores each word for each role.
        edges: Chooses a filler's edges. If it is None, `style` does.
    """

    roles: RoleInventory
    split_roles: Sequence[str]
    embeddings: Embeddings
    style: SpanStyle
    inherited: bool
    skipped_types: Sequence[int]
    has_prepositions: bool
    threshold: float
    classifier: Ensemble
    edges: EdgeModel | None = None

    @property
    def inventory(self) -> Mapping[str, Sequence[str]]:
        return {
            frame: [label for label in labels if not label.endswith(CONTINUED)]
            for frame, labels in self.roles.roles.items()
        }

    @property
    def spans(self) -> str:
        return self.style.spans

    @classmethod
    def fit(
        cls,
        embeddings: Embeddings,
        training_set: TrainingSet,
        diagnostics: Diagnostics,
        *,
        spans: str | None,
        inherited: bool,
    ) -> Self:
        """Train on the examples that have roles. Edges are learned unless `spans` names a style."""
        examples = training_set.with_roles()
        text, seeds = TextBatch(e.tree for e in examples), [e for e in examples if e.is_seed]
        matches = [
            match_roles(candidates_of(e.tree, e.target, inherited=inherited), e.frame)
            for e in seeds or examples
        ]
        style = infer_style(matches, spans)
        fillers = list(gold_fillers(text, examples))
        scorer = LogLinearScorer(PAIR_FEATURES, _SHARED, _LABELLED)
        model = cls(
            inventory_of(examples, fillers),
            sorted({filler.name for filler in fillers if filler.name.endswith(CONTINUED)}),
            embeddings,
            style,
            inherited,
            [PUNCTUATION],
            False,
            _threshold_for(matches, style),
            loglinear_ensemble("roles", scorer),
        )
        gold_heads = [filler.head for filler in fillers]
        gold_types = text.words.types[gold_heads]
        model.has_prepositions = bool((text.words.contents[gold_heads] != gold_heads).any())
        model.skipped_types = [PUNCTUATION, *{AUXILIARY, FUNCTION}.difference(gold_types.tolist())]
        batch = model._gold_batch(text, training_set, examples, fillers)
        schedule = _TRAINING.for_examples(len(examples))
        scorer.train(batch, np.arange(len(examples)), schedule, "Learning roles", _PRIORS)
        model.classifier.add("linking", Linking.fit(embeddings, matches, seeds or examples))
        heads = [
            (filler.name, filler.head) for filler in fillers if examples[filler.decision].is_seed
        ]
        model.classifier.add("preferences", SelectionalPreferences.fit(text, heads))
        if spans is None:
            # A projection's edges are only the rule's, whereas a teacher chose its own.
            is_marked = [example.teacher or not example.is_projected for example in examples]
            marked = [filler for filler in fillers if is_marked[filler.decision]] or fillers
            model.edges = EdgeModel.fit(
                embeddings,
                text,
                [model._expected(text, batch.targets[f.decision], f.head, f.name) for f in marked],
                [(filler.first, filler.last) for filler in marked],
                [training_set.sample_weight(examples[filler.decision]) for filler in marked],
            )
        report_unreachable(text, batch, examples, fillers, diagnostics)
        return model

    def gold_batches(
        self, text: TextBatch, annotations: TrainingSet, *, for_training: bool
    ) -> list[CandidateBatch]:
        examples = self._of_known_frames(annotations)
        fillers = [
            filler
            for filler in gold_fillers(text, examples)
            if filler.name in self.roles.of(examples[filler.decision].frame.name)
        ]
        return [self._gold_batch(text, annotations, examples, fillers)]

    def predict(
        self, text: TextBatch, targets: Sequence[Target], threshold: float | None = None
    ) -> list[tuple[Role, ...] | None]:
        found = super().predict(text, targets, threshold)
        return [roles and joined_pieces(roles, self.split_roles) for roles in found]

    def _fillers(
        self, text: TextBatch, targets: Sequence[Target], threshold: float
    ) -> Iterator[tuple[int, Filler]]:
        batch = self._candidates(text, targets)
        decisions, rows, names, scores = self._likely_cells(text, batch, threshold)
        owners = [targets[decision] for decision in decisions]
        heads = batch.positions[rows, 1].tolist()
        spans = [self._expected(text, *span) for span in zip(owners, heads, names, strict=True)]
        edges = [[span.first, span.last] for span in spans]
        if self.edges and spans:
            chosen, sureness = self.edges.predict(text, spans)
            # The two edges tend to be right or wrong together, so their product is too low.
            edges, scores = chosen.tolist(), scores * np.sqrt(sureness.prod(axis=1))
        for at in np.argsort(-scores, kind="stable")[: (scores >= threshold).sum()].tolist():
            ends = self._with_pronoun(text, owners[at], heads[at], edges[at])
            yield decisions[at], Filler(names[at], ends, heads[at], float(scores[at]))

    def oracle_hits(self, annotations: TrainingSet) -> Iterator[bool]:
        examples, text = annotations.with_known_roles(), TextBatch(annotations.trees())
        targets = _targets_of(examples)
        batch = self._candidates(text, targets)
        for number, (example, target) in enumerate(zip(examples, targets, strict=True)):
            candidates = batch.positions[slice(*batch.row_starts[number : number + 2]), 1]
            for role in (role for role in example.frame.roles if role.spans):
                head, first, last = (pieces := pieces_of(text, example, role))[0]
                span = self._expected(text, target, head, role.name)
                is_reached = (span.first, span.last) == (first, last)
                if self.edges:
                    [is_reached] = self.edges.can_reach(text, [span], [(first, last)])
                second = self._with_pronoun(text, target, head, [first, last])[2:]
                others = [edge for piece in pieces[1:] for edge in piece[1:]] or [NONE, NONE]
                is_continued = role.name + CONTINUED in self.split_roles and all(
                    piece[0] in candidates for piece in pieces[1:]
                )
                yield head in candidates and is_reached and (second == others or is_continued)

    def _arguments(
        self, text: TextBatch, target: Target
    ) -> tuple[Structure, dict[int, ArgumentNode]]:
        """Return a target's syntactic arguments by their heads, counted in the tree."""

        def find() -> tuple[Structure, dict[int, ArgumentNode]]:
            structure = candidates_of(target.tree, target.words, inherited=self.inherited)
            by_head = {argument.head: argument for argument in structure.arguments[::-1]}
            by_node = {a.node: replace(a, head=a.node) for a in by_head.values() if a.prepositions}
            return structure, by_node | by_head

        return text.cached((candidates_of, target.tree, target.words), find)

    def _candidates(self, text: TextBatch, targets: Sequence[Target]) -> CandidateBatch:
        """Return a decision for each target, over the words that may head its fillers."""
        words, (positions, given) = text.words, target_arrays(text, targets)
        centres = positions[:, 0]
        starts, stops = sentence_bounds(text, centres)
        decisions, heads = ragged_ranges(
            np.maximum(starts, centres - MAX_DISTANCE),
            np.minimum(stops, centres + MAX_DISTANCE + 1),
        )
        is_kept = ~np.isin(words.types[heads], self.skipped_types)
        is_kept &= self.has_prepositions | (words.contents[heads] == heads)
        is_kept |= heads == centres[decisions]
        decisions, heads = decisions[is_kept], heads[is_kept]
        row_starts = decisions.searchsorted(np.arange(len(targets) + 1))

        slots: list[str] = []
        vias: list[str] = []
        cores, listed = [], heads.tolist()
        for target, start, stop in zip(targets, row_starts, row_starts[1:], strict=False):
            structure, arguments = self._arguments(text, target)
            found = [arguments.get(head - text.starts[target.tree]) for head in listed[start:stop]]
            slots += (slot_of(structure, argument) if argument else "" for argument in found)
            vias += (argument.via if argument else "" for argument in found)
            cores.append(_core(structure))
        known = np.column_stack(
            [given[decisions], hashes(slots), hashes(vias), hashes(cores)[decisions]]
        )
        batch = CandidateBatch(
            "roles",
            pair_features(text, centres[decisions], heads, known),
            np.stack([centres[decisions], heads, heads, heads], axis=1),
            row_starts,
            self.roles.labels,
            self.roles.ranges(targets),
            targets=targets,
            repeats=self.roles.repeats,
        )
        is_argument = np.array([via not in ("", "sibling", "governor") for via in vias], np.bool_)
        is_nominal = np.isin(hashed_column(text, "pos")[heads], hashes(NOMINAL))
        values = np.column_stack([np.ones(len(heads), np.float32), is_argument, is_nominal])
        vectors = self.embeddings.of_words(text, heads[:, None])
        return replace(batch, dense=DenseFeatures(*vectors, values[batch.cells()[1]]))

    def _expected(self, text: TextBatch, target: Target, head: int, name: str) -> HeadedSpan:
        """Return the span that the rule `style` gives to a head."""
        tree, start = target.tree, text.starts[target.tree]
        structure, arguments = self._arguments(text, target)
        if not (argument := arguments.get(node := head - start)):
            argument = collapse(tree, tree.heads[node])
            if argument.head != node:
                argument = replace(collapse(tree, node), head=node)
        style = replace(self.style, relatives="antecedent")
        words = without_punctuation(tree, words_of(structure, argument, style)[0])
        first, last = min(words[0], node), max(words[-1], node)
        return HeadedSpan(head, start + structure.head, start + first, start + last, name)

    def _with_pronoun(
        self, text: TextBatch, target: Target, head: int, edges: list[int]
    ) -> list[int]:
        """Return a filler's edges, and those of its relative pronoun if the seeds mark these."""
        structure, arguments = self._arguments(text, target)
        argument = arguments.get(head - (start := text.starts[target.tree]))
        if argument and argument.pronoun is not None and self.style.relatives == "both":
            pronoun = words_of(structure, argument, self.style)[-1]
            if start + pronoun[0] > edges[1]:
                return [*edges, start + pronoun[0], start + pronoun[-1]]
        return [*edges, NONE, NONE]

    def _gold_batch(
        self,
        text: TextBatch,
        annotations: TrainingSet,
        examples: Sequence[TrainingExample],
        fillers: Sequence[GoldFiller],
    ) -> CandidateBatch:
        """Return the candidates of the examples with their gold roles and sample weights."""
        batch = self._candidates(text, _targets_of(examples))
        gold, kept = np.full(len(batch.features), NONE), np.ones(len(batch.features), np.bool_)
        filled = set()
        for filler, row in zip(fillers, rows_of(text, batch, fillers), strict=True):
            if row != NONE and gold[row] == NONE:
                gold[row] = self.roles.of(examples[filler.decision].frame.name).index(filler.name)
                # The second filler of a role that has one is neither positive nor negative.
                kept[row] = filler[:2] not in filled or filler.name in self.roles.repeated
                filled.add(filler[:2])
        weights = weights_of(annotations, examples)
        return replace(batch, gold=gold, sample_weight=weights).with_rows(kept)

    def to_state(self) -> dict[str, Any]:
        return {
            "kind": "head_roles",
            "inventory": self.roles.roles,
            "repeated": self.roles.repeated,
            "split_roles": self.split_roles,
            "word_space": self.embeddings.to_state(),
            "style": self.style.to_state(),
            "inherited": self.inherited,
            "skipped_types": self.skipped_types,
            "has_prepositions": self.has_prepositions,
            "threshold": self.threshold,
            "linking": self.classifier.scorers["linking"].to_state(),
            "preferences": self.classifier.scorers["preferences"].to_state(),
            "classifier": ensemble_state(self.classifier),
            "edges": self.edges and self.edges.to_state(),
        }

    @classmethod
    def from_state(cls, state: dict[str, Any], context: ModelContext) -> Self:
        embeddings = Embeddings.from_state(state["word_space"], context.vocab, context.vectors)
        members = {
            "linking": Linking(state["linking"], embeddings),
            "preferences": SelectionalPreferences(state["preferences"]),
            **context.scorers,
        }
        return cls(
            RoleInventory(state["inventory"], state["repeated"]),
            state["split_roles"],
            embeddings,
            SpanStyle(**state["style"]),
            state["inherited"],
            state["skipped_types"],
            state["has_prepositions"],
            state["threshold"],
            load_ensemble(state["classifier"], PAIR_FEATURES, members),
            state["edges"] and EdgeModel.from_state(state["edges"], embeddings),
        )


def _threshold_for(matches: Sequence[Match], style: SpanStyle) -> float:
    """Return the default threshold for seeds whose roles lie on their arguments as matched."""
    exact = sum(as_marked(match, number, style) for match in matches for number in match.roles)
    fillers = sum(len(match.roles) + len(match.missed) for match in matches)
    return _THRESHOLD_IF_ARGUMENTS if exact >= _MOSTLY_ARGUMENTS * fillers else _THRESHOLD


def _targets_of(examples: Sequence[TrainingExample]) -> list[Target]:
    return [Target(example.tree, example.target, example.frame.name) for example in examples]


def _core(structure: Structure) -> str:
    """Return the types of the core arguments that a target has."""
    types = {argument.type for argument in structure.arguments if argument.via != "sibling"}
    return " ".join(sorted(types & {"subject", "object", "complement", "predicative"}))
