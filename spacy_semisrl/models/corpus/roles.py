"""Role labeling by log-linear models that rank candidate spans."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from spacy.util import minibatch
from spacy.vocab import Vocab
from threadpoolctl import threadpool_limits

from ...data.frames import Role
from ...syntax.examples import TrainingExample, TrainingSet
from ..arrays import NONE, Mask, hashes
from ..batch import CandidateBatch, binary_batch, joined_batches
from ..ensemble import Ensemble, Predictor
from ..loglinear.candidates import FIRST, LAST, NODE
from ..loglinear.features import CANDIDATE_FEATURES
from ..loglinear.fillers import CandidateIndex, Filler, best_disjoint, candidate_indexes
from ..loglinear.inventory import ROLESET_FEATURES, RoleInventory
from ..loglinear.scorer import (
    AdaGradSettings,
    LogLinearScorer,
    ensemble_state,
    load_ensemble,
    loglinear_ensemble,
)
from ..loglinear.targets import epoch_of, target_arrays, targets_of, weights_of
from ..protocols import RoleModel
from ..stored.loading import LoadContext
from ..text import Target, TextBatch
from .clusters import WordClusters
from .context_features import CONTEXT_FEATURES, context_features
from .feedforward import FeedForwardScorer
from .generators import CandidateGenerator, ConstituentCandidates, DependencyCandidates
from .stacking import StackedSVM
from .tagger import SpanTagger

ROLE_FEATURES = (*CANDIDATE_FEATURES, *CONTEXT_FEATURES, *ROLESET_FEATURES)

_SHARED = (
    *("kind", "kind path", "kind path class", "kind types side class", "kind path marker"),
    *("kind path voice blocked", "kind path anchor", "kind slot class", "kind slot frame"),
    *("kind types frame", "kind path lemma", "kind slot lemma", "kind types tag side"),
    *("kind label word", "kind first before", "kind last_tag after", "kind first_tag before side"),
    *("kind types length", "kind types distance side", "kind cut types", "kind cut after"),
    *("kind slot core class", "kind types target_label target_tag", "kind types domain class"),
    *("kind marker frame", "kind types anchor lemma", "kind types cluster", "kind cut frame"),
)
_LABELLED = (
    *("", "slot", "kind side class", "marker", "word", "cluster", "tag slot", "first", "slot core"),
    *("marker cluster", "kind path", "frame", "frame domain", "frame slot class", "frame word"),
    *("frame cluster", "frame marker", "frame kind side class", "frame lemma slot"),
    *("frame lemma kind side", "frame slot core", "frame kind types", "frame tag label"),
    *("frame slot cluster", "frame lemma", "frame slot domain", "frame anchor slot"),
)
_SHARED_IF_LARGE = (
    *(
        "kind types rank side",
        "kind last after_word",
        "kind before_word first",
        "kind next_label types",
    ),
    *("kind first_label types", "kind form side", "kind inner slot", "kind slot parent"),
    *("kind path governor", "kind slot subcat", "kind cut marker slot", "kind slot target_cluster"),
)
_LABELLED_IF_LARGE = (
    *("form", "last", "slot subcat", "slot rank", "slot target_cluster", "slot target_tag"),
    *("marker word", "slot inner", "slot lemma", "first side", "types form"),
)
_BY_ROLESET = (
    *("roleset", "roleset slot", "roleset slot core", "arg_zero_tag slot", "arg_one_tag slot"),
    *("arg_two_tag slot", "arg_three_tag slot", "arg_four_tag slot", "arg_two_tag cluster"),
)
_MAX_FOR_PRUNER, _AT_ONCE = 60_000, 5_000
_PRUNER_TRAINING = AdaGradSettings(epochs=1, rate=0.1, damping=0.3, dropout=0.0)
_CLASSIFIER_TRAINING = AdaGradSettings(epochs=3, rate=0.08, damping=0.3, dropout=0.2)
_RUNNING_TEXT_REPEATS = 2
# Pruning keeps this many candidates of a target, if their logits are above the minimum.
_BEAM, _MIN_LOGIT = 12, -6.0
# Fewer fillers than this may all be single words by chance.
_MIN_FILLERS_FOR_HEADS = 30
THRESHOLD = 0.33


@dataclass
class LogLinearRoleModel(RoleModel):
    """Prunes a target's candidate spans, and assigns the frame's roles to the rest jointly.

    Attributes:
        roles: The role names of each frame.
        heads_only: Whether a role is its head word alone.
        has_running_text: Whether it was trained mainly on complete records.
        clusters: The word clusters of its features.
        generator: Makes the candidates.
        pruner: The argument identifier, which scores candidates regardless of their role.
        classifier: The role classifier.
        tagger: A member of the classifier, whose spans are roles too where they are no candidates.
    """

    roles: RoleInventory
    heads_only: bool
    has_running_text: bool
    clusters: WordClusters
    generator: CandidateGenerator
    pruner: LogLinearScorer
    classifier: Ensemble
    tagger: SpanTagger | None = None

    @property
    def inventory(self) -> Mapping[str, Sequence[str]]:
        return self.roles.roles

    @property
    def spans(self) -> str:
        return "head" if self.heads_only else "phrase"

    @property
    def ensembles(self) -> list[Ensemble]:
        return [self.classifier]

    @classmethod
    def fit(
        cls,
        vocab: Vocab,
        training_set: TrainingSet,
        spans: str | None,
        generator: CandidateGenerator,
    ) -> "LogLinearRoleModel":
        """Train on the examples that have roles. `spans` is inferred from them if it is None."""
        examples = training_set.with_roles()
        is_large = training_set.is_corpus()
        roles = RoleInventory.fit(examples, training_set.definitions if is_large else {})
        shared = (*_SHARED, *_SHARED_IF_LARGE * is_large)
        labelled = (*_LABELLED, *_LABELLED_IF_LARGE * is_large, *_BY_ROLESET * bool(roles.classes))
        counts = Counter(role.name for example in examples for role in example.frame.roles)
        commonest = hashes(name for name, _ in counts.most_common()).tolist()
        classifier = LogLinearScorer(ROLE_FEATURES, shared, labelled, adjacent=commonest * is_large)
        model = cls(
            roles,
            spans == "head" if spans else _are_heads(examples),
            training_set.has_running_text(),
            WordClusters.fit(vocab, training_set.trees()),
            generator,
            LogLinearScorer(ROLE_FEATURES, shared, ()),
            loglinear_ensemble("roles", classifier),
        )
        text = TextBatch(example.tree for example in examples)
        targets = targets_of(training_set, examples, model.has_running_text)

        def candidates(chosen: Sequence[int]) -> tuple[TextBatch, CandidateBatch]:
            part = TextBatch(targets[at].tree for at in chosen)
            batch = model._candidates(part, [targets[at] for at in chosen])
            return part, model._with_gold(
                part, batch, training_set, [examples[at] for at in chosen]
            )

        def pruned(chosen: Sequence[int]) -> CandidateBatch:
            part, batch = candidates(chosen)
            batch = batch.with_rows(model._survivors(part, batch) | (batch.gold != NONE))
            shifts = [text.starts[t.tree] - part.starts[t.tree] for t in batch.targets]
            positions = batch.positions + np.repeat(shifts, np.diff(batch.row_starts))[:, None]
            return replace(batch, positions=positions, spans=None)

        model._fit_pruner(candidates(_sample(targets, _MAX_FOR_PRUNER))[1])
        # In parts, as all the candidates would take many times the memory of those that stay.
        batch = joined_batches(list(map(pruned, minibatch(range(len(targets)), _AT_ONCE))))
        epoch = epoch_of(targets, _RUNNING_TEXT_REPEATS)
        if not is_large:
            classifier.train(batch, epoch, _CLASSIFIER_TRAINING, "Learning roles")
            return model
        # Both spend their time in code that releases the GIL, on matrices too small to share out.
        with threadpool_limits(1), ThreadPoolExecutor(1) as pool:
            linear = pool.submit(classifier.train, batch, epoch, _CLASSIFIER_TRAINING, "")
            model.classifier.add("feedforward", FeedForwardScorer.fit(vocab, text, batch, epoch))
            linear.result()
        return model

    def _fit_pruner(self, batch: CandidateBatch) -> None:
        assert batch.gold is not None and batch.sample_weight is not None
        weights = batch.sample_weight.repeat(np.diff(batch.row_starts))
        rows = binary_batch("roles", batch.features, batch.positions, batch.gold != NONE, weights)
        self.pruner.train(rows, np.arange(len(weights)), _PRUNER_TRAINING, "Learning arguments")

    def stack(self, svm: RoleModel) -> None:
        """Add another model's roles to the candidates, and its probabilities to the ensemble."""
        self.generator = stacked = StackedSVM(svm, self.heads_only)
        self.classifier.add("svm", stacked)

    def add_tagger(self, encoder: Predictor) -> None:
        """Let an encoder find spans of its own, and add its probabilities to the ensemble."""
        self.tagger = SpanTagger(self.roles, encoder)
        self.classifier.add("span_tagger", self.tagger)

    def gold_batches(
        self, text: TextBatch, annotations: TrainingSet, *, for_training: bool
    ) -> list[CandidateBatch]:
        examples = self._of_known_frames(annotations)
        targets = targets_of(annotations, examples, self.has_running_text and for_training)
        batch = self._with_gold(text, self._candidates(text, targets), annotations, examples)
        return [batch.with_rows(self._survivors(text, batch))]

    def encoder_batches(self, text: TextBatch, annotations: TrainingSet) -> list[CandidateBatch]:
        if not self.tagger:
            return self.gold_batches(text, annotations, for_training=True)
        if not (examples := self._of_known_frames(annotations)):
            return []
        targets = targets_of(annotations, examples, self.has_running_text)
        frames, weights = [e.frame for e in examples], weights_of(annotations, examples)
        return [self.tagger.gold_batch(text, targets, frames, weights)]

    def _of_known_frames(self, annotations: TrainingSet) -> list[TrainingExample]:
        examples = [*annotations.with_known_roles(), *annotations.background]
        return [example for example in examples if self.roles.knows(example.frame.name)]

    def predict(
        self, text: TextBatch, targets: Sequence[Target], threshold: float | None = None
    ) -> list[tuple[Role, ...] | None]:
        known = [target for target in targets if self.roles.knows(target.frame)]
        roles = iter(self._predict(text, known, threshold or THRESHOLD) if known else ())
        return [next(roles) if self.roles.knows(target.frame) else None for target in targets]

    def _predict(
        self, text: TextBatch, targets: Sequence[Target], threshold: float
    ) -> list[tuple[Role, ...]]:
        batch = self._pruned_candidates(text, targets)
        assert batch.spans is not None
        probabilities = self.classifier.probabilities(text, batch)
        decisions, rows, labels = batch.cells()
        cells = np.flatnonzero(probabilities >= threshold)
        decisions, rows = decisions[cells], rows[cells]
        fillers: list[list[Filler]] = [[] for _ in targets]
        for decision, label, *rest in zip(
            decisions.tolist(),
            (labels[cells] + batch.label_ranges[decisions, 0]).tolist(),
            batch.spans[rows].tolist(),
            batch.positions[rows, 1].tolist(),
            probabilities[cells].tolist(),
            strict=True,
        ):
            fillers[decision].append(Filler(self.roles.names[label], *rest))
        if self.tagger:
            for decision, filler in self.tagger.other_fillers(text, batch, threshold):
                fillers[decision].append(filler)
        return [
            best_disjoint(
                target.tree, text.starts[target.tree], target_fillers, self.roles.repeated
            )
            for target, target_fillers in zip(targets, fillers, strict=True)
        ]

    def oracle_hits(self, annotations: TrainingSet) -> Iterator[bool]:
        examples, text = annotations.with_known_roles(), TextBatch(annotations.trees())
        batch = self._pruned_candidates(text, targets_of(annotations, examples, False))
        for example, index in zip(examples, self._indexes(text, batch), strict=True):
            fillers = (role for role in example.frame.roles if role.spans)
            yield from (index.has_exactly(role) for role in fillers)

    def _indexes(self, text: TextBatch, batch: CandidateBatch) -> Iterator[CandidateIndex]:
        assert batch.spans is not None
        return candidate_indexes(
            text, batch.targets, batch.spans, batch.row_starts, self.heads_only
        )

    def _candidates(self, text: TextBatch, targets: Sequence[Target]) -> CandidateBatch:
        """Return a decision for each target, over all its candidates."""
        words, (positions, given) = self.clusters.added_to(text), target_arrays(text, targets)
        table, starts, features = self.generator(
            text, words, targets, positions, given, self.heads_only
        )
        firsts, lasts = table[:, FIRST], table[:, LAST]
        heads = words.contents[table[:, NODE]].clip(firsts, lasts)
        rows = np.stack([positions[:, 0].repeat(np.diff(starts)), heads, firsts, lasts], axis=1)
        context = context_features(words, positions, rows, starts)
        rolesets = self.roles.features(targets).repeat(np.diff(starts), axis=0)
        features = np.hstack([features, context, rolesets])
        batch = CandidateBatch(
            "roles", features, rows, starts, self.roles.labels, self.roles.ranges(targets)
        )
        return replace(
            batch, targets=targets, spans=table[:, :NODE].copy(), repeats=self.roles.repeats
        )

    def _pruned_candidates(self, text: TextBatch, targets: Sequence[Target]) -> CandidateBatch:
        batch = self._candidates(text, targets)
        return batch.with_rows(self._survivors(text, batch))

    def _with_gold(
        self,
        text: TextBatch,
        batch: CandidateBatch,
        annotations: TrainingSet,
        examples: Sequence[TrainingExample],
    ) -> CandidateBatch:
        """Return the batch with the gold role of each candidate, and its sample weights."""
        gold, kept = np.full(len(batch.features), NONE), np.ones(len(batch.features), np.bool_)
        for example, index in zip(examples, self._indexes(text, batch), strict=True):
            names = self.roles.of(example.frame.name)
            filled = set()
            for role in example.frame.roles:
                row = index.row_of(role)
                if row is not None and role.name in names and gold[row] == NONE:
                    # The second filler of a role that has one is neither positive nor negative.
                    gold[row], kept[row] = names.index(role.name), role.name not in filled
                    if role.name not in self.roles.repeated:
                        filled.add(role.name)
        weights = weights_of(annotations, examples)
        return replace(batch, gold=gold, sample_weight=weights).with_rows(kept)

    def _survivors(self, text: TextBatch, batch: CandidateBatch) -> Mask:
        """Return which rows pruning keeps: the best of each target, and those that must stay."""
        logits = self.pruner.predict(text, binary_batch("roles", batch.features, batch.positions))
        decisions = np.arange(len(batch.row_starts) - 1).repeat(np.diff(batch.row_starts))
        ranks = np.empty(len(logits), np.int64)
        ranks[np.lexsort((-logits, decisions))] = (
            np.arange(len(logits)) - batch.row_starts[decisions]
        )
        return (ranks < _BEAM) & (logits > _MIN_LOGIT) | self.generator.protected(text, batch)

    def to_state(self) -> dict[str, Any]:
        return {
            "kind": "loglinear_roles",
            "inventory": self.roles.roles,
            "repeated": self.roles.repeated,
            "classes": self.roles.classes,
            "spans": self.spans,
            "has_running_text": self.has_running_text,
            "clusters": self.clusters.centres,
            "pruner": self.pruner.to_state(),
            "classifier": ensemble_state(self.classifier),
            **self.generator.to_state(),
        }

    @classmethod
    def from_state(cls, state: dict[str, Any], context: LoadContext) -> "LogLinearRoleModel":
        heads_only = state["spans"] == "head"
        generator: CandidateGenerator = DependencyCandidates(state.get("is_wide", False))
        members: dict[str, Any] = dict(context.scorers)
        if state.get("phrase_scheme"):
            generator = ConstituentCandidates(state["phrase_scheme"])
        elif state.get("svm"):
            generator = members["svm"] = StackedSVM.from_state(state["svm"], context, heads_only)
        roles = RoleInventory(state["inventory"], state.get("repeated", {}), state.get("classes"))
        if "span_tagger" in state["classifier"]["weights"]:
            members["span_tagger"] = SpanTagger(roles, members["encoder"])
        return cls(
            roles,
            heads_only,
            state["has_running_text"],
            WordClusters(context.vocab, state["clusters"]),
            generator,
            LogLinearScorer(ROLE_FEATURES, **state["pruner"]),
            load_ensemble(state["classifier"], ROLE_FEATURES, members, context.vocab),
            members.get("span_tagger"),
        )


def _are_heads(examples: Sequence[TrainingExample]) -> bool:
    """Return whether nearly all fillers are one token. Another tokenizer cuts some words in two."""
    sizes = [len(span) for e in examples for role in e.frame.roles for span in role.spans]
    return len(sizes) >= _MIN_FILLERS_FOR_HEADS and sizes.count(1) > 0.95 * len(sizes)


def _sample(targets: Sequence[Target], size: int) -> list[int]:
    """Return the indexes of `size` random targets, with running text before exemplars."""
    order = np.random.default_rng(0).permutation(len(targets)).tolist()
    return sorted(sorted(order, key=lambda at: targets[at].is_exemplar)[:size])
