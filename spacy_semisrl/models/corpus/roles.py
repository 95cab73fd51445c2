"""Role labeling by log-linear models that rank candidate spans."""

from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
from spacy.util import minibatch
from threadpoolctl import threadpool_limits

from ...syntax.examples import TrainingExample, TrainingSet
from ...util.errors import SemisrlError
from ..arrays import NONE, Ints, Mask, hashes
from ..batch import CandidateBatch, binary_batch, joined_batches
from ..ensemble import Ensemble, Predictor
from ..loglinear.candidates import FIRST, LAST, NODE, find_candidates
from ..loglinear.decoding import EnsembleRoleModel
from ..loglinear.features import CANDIDATE_FEATURES, candidate_features
from ..loglinear.fillers import CandidateIndex, Filler, candidate_indexes
from ..loglinear.inventory import ROLESET_FEATURES, RoleInventory
from ..loglinear.scorer import (
    AdaGradSettings,
    LogLinearScorer,
    ensemble_state,
    load_ensemble,
    loglinear_ensemble,
)
from ..loglinear.targets import epoch_of, target_arrays, targets_of, weights_of
from ..protocols import ModelContext
from ..text import Target, TextBatch
from .clusters import WordClusters
from .context_features import CONTEXT_FEATURES, context_features
from .feedforward import FeedForwardScorer
from .phrase_candidates import phrase_candidates
from .phrases import scheme_for
from .tagger import SpanTagger
from .weights import completed
from .wide_candidates import widened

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
_RICH_SHARED = (
    *(
        "kind types rank side",
        "kind last after_word",
        "kind before_word first",
        "kind next_label types",
    ),
    *("kind first_label types", "kind form side", "kind inner slot", "kind slot parent"),
    *("kind path governor", "kind slot subcat", "kind cut marker slot", "kind slot target_cluster"),
)
_RICH_LABELLED = (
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
# Exemplars are chosen for a word and are unlike running text, so that is seen more often.
_RUNNING_TEXT_REPEATS = 2
# Pruning keeps this many candidates of a target, if their logits are above the minimum.
_BEAM, _MIN_LOGIT = 12, -6.0
# Fewer fillers than this may all be single words by chance.
_MIN_FILLERS_FOR_HEADS = 30
_SCHEME_SAMPLE = 200


@dataclass
class LogLinearRoleModel(EnsembleRoleModel):
    """Prunes a target's candidate spans, and assigns the frame's roles to the rest jointly.

    Attributes:
        roles: The role names of each frame.
        heads_only: Whether a role is its head word alone.
        has_running_text: Whether it was trained mainly on complete records.
        clusters: The word clusters of its features.
        is_wide: Whether the candidates go beyond the subtrees of the parse and their parts.
        phrase_scheme: If the candidates are constituents, the treebank scheme that has their heads.
        pruner: The argument identifier, which scores candidates regardless of their role.
        classifier: The role classifier.
        tagger: A member of the classifier, whose spans are roles too where they are no candidates.
    """

    roles: RoleInventory
    heads_only: bool
    has_running_text: bool
    clusters: WordClusters
    is_wide: bool
    phrase_scheme: str | None
    pruner: LogLinearScorer
    classifier: Ensemble
    tagger: SpanTagger | None = None
    threshold: float = 0.33

    @property
    def spans(self) -> str:
        return "head" if self.heads_only else "phrase"

    @classmethod
    def fit(
        cls,
        training_set: TrainingSet,
        context: ModelContext,
        *,
        is_wide: bool,
        is_rich: bool,
        has_feedforward: bool,
        has_tagger: bool,
        is_damped: bool,
    ) -> Self:
        """Train on the examples that have roles. Frames that are only defined get roles too."""
        examples, vocab, trees = training_set.with_roles(), context.vocab, training_set.trees()
        roles = RoleInventory.fit(examples, training_set.definitions)
        shared, labelled, adjacent = [*_SHARED], [*_LABELLED], []
        if is_rich:
            shared += _RICH_SHARED
            labelled += _RICH_LABELLED
            counts = Counter(role.name for example in examples for role in example.frame.roles)
            adjacent = hashes(name for name, _ in counts.most_common()).tolist()
        if roles.classes:
            labelled += _BY_ROLESET
        classifier = LogLinearScorer(ROLE_FEATURES, shared, labelled, adjacent=adjacent)
        model = cls(
            roles,
            are_heads(examples, context.spans),
            training_set.has_running_text(),
            WordClusters.fit(vocab, trees),
            is_wide,
            scheme_for(trees[:_SCHEME_SAMPLE]) if context.syntax == "constituents" else None,
            LogLinearScorer(ROLE_FEATURES, shared, ()),
            loglinear_ensemble("roles", classifier),
        )
        if has_tagger:
            if model.heads_only:
                raise SemisrlError("span_tagger finds phrases, but these roles are head words")
            model.tagger = SpanTagger(roles, context.scorers["encoder"])
            model.classifier.add("span_tagger", model.tagger)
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
        train = partial(classifier.train, batch, epoch, _CLASSIFIER_TRAINING)
        if has_feedforward:
            # Both spend their time in code that releases the GIL, on matrices too small to share.
            with threadpool_limits(1), ThreadPoolExecutor(1) as pool:
                linear = pool.submit(train, "")
                network = FeedForwardScorer.fit(vocab, text, batch, epoch)
                model.classifier.add("feedforward", network)
                linear.result()
        else:
            train("Learning roles")
        completed(model.classifier, context, is_damped=is_damped)
        return model

    def _fit_pruner(self, batch: CandidateBatch) -> None:
        assert batch.gold is not None and batch.sample_weight is not None
        weights = batch.sample_weight.repeat(np.diff(batch.row_starts))
        rows = binary_batch("roles", batch.features, batch.positions, batch.gold != NONE, weights)
        self.pruner.train(rows, np.arange(len(weights)), _PRUNER_TRAINING, "Learning arguments")

    def gold_batches(
        self, text: TextBatch, annotations: TrainingSet, *, for_training: bool
    ) -> list[CandidateBatch]:
        examples = self._of_known_frames(annotations)
        targets = targets_of(annotations, examples, self.has_running_text and for_training)
        batch = self._with_gold(text, self._candidates(text, targets), annotations, examples)
        return [batch.with_rows(self._survivors(text, batch))]

    def encoder_batches(self, text: TextBatch, annotations: TrainingSet) -> list[CandidateBatch]:
        if not self.tagger:
            return [*super().encoder_batches(text, annotations)]
        if not (examples := self._of_known_frames(annotations)):
            return []
        targets = targets_of(annotations, examples, self.has_running_text)
        frames, weights = [e.frame for e in examples], weights_of(annotations, examples)
        return [self.tagger.gold_batch(text, targets, frames, weights)]

    def _fillers(
        self, text: TextBatch, targets: Sequence[Target], threshold: float
    ) -> Iterator[tuple[int, Filler]]:
        batch = self._pruned_candidates(text, targets)
        assert batch.spans is not None
        decisions, rows, names, scores = self._likely_cells(text, batch, threshold)
        ends, heads = batch.spans[rows].tolist(), batch.positions[rows, 1].tolist()
        fillers = map(Filler, names, ends, heads, scores.tolist())
        yield from zip(decisions.tolist(), fillers, strict=True)
        if self.tagger:
            yield from self.tagger.other_fillers(text, batch, threshold)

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
        if self.phrase_scheme:
            table, starts, features = phrase_candidates(
                text, words, targets, positions, given, self.phrase_scheme, self.heads_only
            )
        else:
            table, starts = self._spans(text, targets, positions)
            features = candidate_features(words, positions, given, table, starts)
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

    def _spans(
        self, text: TextBatch, targets: Sequence[Target], positions: Ints
    ) -> tuple[Ints, Ints]:
        """Return the table of candidates from dependencies, and the first row of each target."""
        table, starts = find_candidates(text.words, positions, self.heads_only)
        if self.is_wide and not self.heads_only:
            return widened(text.words, positions, table, starts)
        return table, starts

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
        """Return which rows pruning keeps: the best of each target."""
        logits = self.pruner.predict(text, binary_batch("roles", batch.features, batch.positions))
        decisions = np.arange(len(batch.row_starts) - 1).repeat(np.diff(batch.row_starts))
        ranks = np.empty(len(logits), np.int64)
        ranks[np.lexsort((-logits, decisions))] = (
            np.arange(len(logits)) - batch.row_starts[decisions]
        )
        return (ranks < _BEAM) & (logits > _MIN_LOGIT)

    def to_state(self) -> dict[str, Any]:
        classifier = ensemble_state(self.classifier)
        if network := self.classifier.scorers.get("feedforward"):
            classifier["feedforward"] = network.to_state()
        return {
            "kind": "loglinear_roles",
            "inventory": self.roles.roles,
            "repeated": self.roles.repeated,
            "classes": self.roles.classes,
            "spans": self.spans,
            "has_running_text": self.has_running_text,
            "clusters": self.clusters.centres,
            "pruner": self.pruner.to_state(),
            "classifier": classifier,
            "is_wide": self.is_wide,
            "phrase_scheme": self.phrase_scheme,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any], context: ModelContext) -> Self:
        roles = RoleInventory(state["inventory"], state["repeated"], state["classes"])
        classifier, tagger = state["classifier"], None
        members: dict[str, Predictor] = dict(context.scorers)
        if "feedforward" in classifier["weights"]:
            network = FeedForwardScorer.from_state(classifier["feedforward"], context.vocab)
            members["feedforward"] = network
        if "span_tagger" in classifier["weights"]:
            members["span_tagger"] = tagger = SpanTagger(roles, members["encoder"])
        return cls(
            roles,
            state["spans"] == "head",
            state["has_running_text"],
            WordClusters(context.vocab, state["clusters"]),
            state["is_wide"],
            state["phrase_scheme"],
            LogLinearScorer(ROLE_FEATURES, **state["pruner"]),
            load_ensemble(classifier, ROLE_FEATURES, members),
            tagger,
        )


def are_heads(examples: Sequence[TrainingExample], spans: str | None) -> bool:
    """Return whether roles are head words: as `spans` says, or else as nearly all fillers are."""
    if spans:
        return spans == "head"
    # Not all, as another tokenizer cuts some words in two.
    sizes = [len(span) for e in examples for role in e.frame.roles for span in role.spans]
    return len(sizes) >= _MIN_FILLERS_FOR_HEADS and sizes.count(1) > 0.95 * len(sizes)


def _sample(targets: Sequence[Target], size: int) -> list[int]:
    """Return the indexes of `size` random targets, with running text before exemplars."""
    order = np.random.default_rng(0).permutation(len(targets)).tolist()
    return sorted(sorted(order, key=lambda at: targets[at].is_exemplar)[:size])
