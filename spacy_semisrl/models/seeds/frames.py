"""Finding targets from few annotations, also on words that no seed has."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from ...corpus.vectors import SIMILAR_WORDS
from ...data.frames import NO_FRAME
from ...syntax.clauses import particles
from ...syntax.examples import TrainingExample, TrainingSet, is_drawn_at_random, teacher_of
from ...syntax.lexicon import Lexicon, PredicateInstance, PredicateType, predicate_at, predicates_at
from ...syntax.phrases import runs
from ...syntax.tree import DependencyTree
from ..arrays import NONE, Floats, Hashes, Ints, Mask, hashes
from ..background_targets import from_background
from ..batch import CandidateBatch, DenseFeatures
from ..ensemble import Ensemble
from ..loglinear.features import GIVEN, TARGET_FEATURES, target_features
from ..loglinear.scorer import (
    AdaGradSettings,
    LogLinearScorer,
    ensemble_state,
    load_ensemble,
    loglinear_ensemble,
)
from ..loglinear.targets import target_arrays
from ..propbank import is_numbered
from ..protocols import FrameModel, ModelContext
from ..text import Target, TextBatch
from ..word_arrays import OBJECT, PREDICATIVE, SUBJECT
from .edges import EdgeModel, HeadedSpan
from .embeddings import Embeddings
from .features import sentence_bounds
from .lexicon import STEM, ExpandedLexicon, Expansion
from .negatives import (
    Labelled,
    has_sparse_events,
    labelled_instances,
    marked_examples,
    show_any_word,
)
from .screen import WordScreen
from .senses import Senses
from .similarity import SeedPredicates

_FEATURES = (*TARGET_FEATURES, "predicate", "stem")
_SHARED = (
    *("", "class", "tag", "label", "tag label", "class core", "before_tag", "after_tag"),
    *("marker", "determiner", "label parent_tag", "class voice"),
)
_LABELLED = (
    *("", "lemma", "predicate class", "stem", "form", "class", "label", "tag", "parent"),
    *("governor", "subject", "object", "modifier", "marker", "marked", "before", "after"),
    *(name for name in TARGET_FEATURES if name[:-1] == "near"),
    *("lemma object", "lemma label", "lemma marker", "lemma modifier", "lemma after"),
    *("predicate object", "predicate object voice", "stem object", "lemma marker marked"),
)
_OF_COMPLEMENTS = [
    at for at, name in enumerate(_FEATURES) if name.startswith(("object", "marked", "near", "modi"))
]
_TRAINING = AdaGradSettings(epochs=10, rate=0.1, damping=0.3, dropout=0.25, vector_rate=15.0)
# Where any word is tried, it takes about this many steps, within a range of epochs. More would
# only learn each label by heart, the wrong ones too.
_STEPS, _MIN_EPOCHS, _MAX_EPOCHS = 40_000, 5, 15
_TRAINING_IF_OPEN = _TRAINING._replace(dropout=0.1, vector_rate=10.0, averaged=True)
# The length of a sentence's vector, against 1 for each kind of a word's
_SENTENCE_SCALE = 2.0
# The weights of the bias and of similarity.SIMILARITIES before training
_PRIORS = (-4.0, 2.0, 1.0, 1.0, 2.0, 1.0, 1.0)
# A word is scored for this many frames: those whose seeds it resembles most.
_MAX_FRAMES = 6
_OWN_FRAMES_FIRST = 100
# The weight of the positive that contrasts with a rare negative
_CONTRAST_WEIGHT = 1.0
# Where only related words are candidates, being one says much. So its logit is raised.
_NEW_WORD_BONUS = 3.0
# The best threshold is about half the F1, so where any word is tried it rises with the examples
# of a frame. It starts lower if they come with much text that has none, which makes a model shy.
_FEW_AND_MANY, _THRESHOLD_IF_SPARSE, _THRESHOLD, _THRESHOLD_IF_MANY = (15, 100), 0.2, 0.3, 0.4
# Sentences that were chosen for a teacher are the doubtful ones, and it overlooks some events.
# Both make a model shy, so its threshold is at most this.
_THRESHOLD_IF_CHOSEN = 0.24
# The screen's floor stays this far below the threshold, as its context may speak for a word.
_FLOOR_MARGIN = 0.08


@dataclass
class WordFrameModel(FrameModel):
    """Chooses, for each word of an expanded lexicon, among a few frames and none.

    Attributes:
        expanded: The words that may be targets.
        seeds: The seeds' predicates with their frames.
        embeddings: The word vectors.
        classifier: Scores each word for each frame.
        edges: Chooses the edges of a target, if some seed's target is a phrase.
        reads_sentence: Whether the mean vector of a word's sentence is a feature.
        threshold: The lowest score of a frame, by default.
        senses: Rules out uses that are like a negative seed, where there are few of those.
    """

    expanded: ExpandedLexicon
    seeds: SeedPredicates
    embeddings: Embeddings
    classifier: Ensemble
    edges: EdgeModel | None = None
    reads_sentence: bool = False
    threshold: float = _THRESHOLD
    senses: Senses | None = None

    @property
    def lexicon(self) -> ExpandedLexicon:
        return self.expanded

    @cached_property
    def frames(self) -> Mapping[PredicateType, Sequence[str]]:
        frames: dict[PredicateType, list[str]] = {p: [] for p in self.expanded.seeds.predicates}
        for frame, predicate in self.seeds.counts:
            frames.setdefault(predicate, []).append(frame)
        return {predicate: names or [NO_FRAME] for predicate, names in sorted(frames.items())}

    @property
    def ensembles(self) -> list[Ensemble]:
        return [self.classifier]

    @classmethod
    def fit(cls, embeddings: Embeddings, training_set: TrainingSet) -> Self:
        """Train on the seeds, and on the background's other predicates for their frames."""
        examples = [*marked_examples(training_set), *from_background(training_set)[0]]
        targets = [example for example in examples if example.frame.name != NO_FRAME]
        counts = Counter(
            (example.frame.name, predicate)
            for example in targets
            for predicate in predicates_at(example.tree, example.target, example.frame.lemma)
        )
        seeds, text = SeedPredicates(counts, embeddings), TextBatch(training_set.trees())
        with_particles = [
            set(found) <= set(example.target)
            for example in targets
            if (found := particles(example.tree, example.tree.top(example.target)))
        ]
        is_open = show_any_word(training_set)
        # A sense of PropBank belongs to one lemma.
        words = "none" if is_numbered(seeds.frames) else "all" if is_open else "related"
        marks_particles = 2 * sum(with_particles) >= len(with_particles)
        expansion = Expansion(words, marks_particles, trusts_pruned=False)
        expanded = ExpandedLexicon(Lexicon.of(examples), seeds.predicates, expansion, embeddings)
        scorer = LogLinearScorer(_FEATURES, _SHARED, _LABELLED)
        model = cls(expanded, seeds, embeddings, loglinear_ensemble("targets", scorer))
        if words == "all":
            model._admit_any_word(training_set, len(targets) / len(seeds.frames))
        [batch] = model.gold_batches(text, training_set, for_training=True)
        schedule = _TRAINING.for_examples(len(targets))
        if words == "all":
            epochs = min(max(_STEPS // len(batch.features), _MIN_EPOCHS), _MAX_EPOCHS)
            schedule = _TRAINING_IF_OPEN._replace(epochs=epochs)
        scorer.train(batch, np.arange(len(batch.features)), schedule, "Learning frames", _PRIORS)
        if not is_open and scorer.dense:
            # The first value is 1 for every word, and the second for the seeds' own.
            scorer.dense.value_weights[:2] += _NEW_WORD_BONUS, -_NEW_WORD_BONUS
        model.senses = None if is_open else Senses.fit(embeddings, text, training_set.seeds())
        model.edges = model._fit_edges(text, [example for example in targets if example.is_seed])
        return model

    def _admit_any_word(self, training_set: TrainingSet, examples_per_frame: float) -> None:
        """Set up what it takes to try any word: the sentence's vector, a threshold and a screen."""
        is_sparse, self.reads_sentence = has_sparse_events(training_set), True
        ends = _THRESHOLD_IF_SPARSE if is_sparse else _THRESHOLD, _THRESHOLD_IF_MANY
        self.threshold = round(float(np.interp(examples_per_frame, _FEW_AND_MANY, ends)), 2)
        if any(teacher_of(tree) and not is_drawn_at_random(tree) for tree in training_set.complete):
            self.threshold = min(self.threshold, _THRESHOLD_IF_CHOSEN)
        labelled = list(labelled_instances(training_set, self.expanded, for_training=True))
        uses = [(instance.predicate, frame) for instance, frame, _ in labelled]
        # A high floor costs a little recall, and saves parsing only where events are sparse.
        max_floor = self.threshold - _FLOOR_MARGIN if is_sparse else 0
        weights = [weight for *_, weight in labelled]
        self.expanded.screen = WordScreen.fit(self.seeds, uses, weights, max_floor)

    def _fit_edges(self, text: TextBatch, seeds: Sequence[TrainingExample]) -> EdgeModel | None:
        """Learn how far a target extends, unless each seed's is a word with its particles."""
        spans, gold = [], []
        for seed in seeds:
            tree, start = seed.tree, text.starts[seed.tree]
            head = tree.top(seed.target)
            marked = tuple(token.i for piece in seed.frame.targets for token in piece)
            piece = next(words for words in runs(tuple(sorted(marked))) if head in words)
            plain = tuple(sorted({head, *particles(tree, head)}.intersection(marked)))
            spans.append(_headed(text, PredicateInstance(tree, predicate_at(tree, plain), plain)))
            gold.append((start + piece[0], start + piece[-1]))
        if gold == [(span.first, span.last) for span in spans]:
            return None
        return EdgeModel.fit(self.embeddings, text, spans, gold, [1.0] * len(spans))

    def gold_batches(
        self, text: TextBatch, annotations: TrainingSet, *, for_training: bool
    ) -> list[CandidateBatch]:
        labelled = list(labelled_instances(annotations, self.expanded, for_training=for_training))
        contrasts = list(self._contrasts(labelled)) if for_training else []
        first_contrast, labelled = len(labelled), labelled + contrasts
        instances = [instance for instance, _, _ in labelled]
        names = [name for _, name, _ in labelled]
        batch, options = self._batch(text, instances, names if for_training else None)
        assert batch.dense
        batch.features[first_contrast:, _OF_COMPLEMENTS] = 0
        batch.dense.words[first_contrast:, 1] = len(batch.dense.vectors) - 1
        is_gold = np.array(self.seeds.frames, object)[options] == np.array(names, object)[:, None]
        return [
            replace(
                batch,
                gold=np.where(is_gold.any(axis=1), is_gold.argmax(axis=1), NONE),
                sample_weight=np.array([weight for _, _, weight in labelled], np.float32),
            )
        ]

    def _contrasts(self, labelled: Sequence[Labelled]) -> Iterator[Labelled]:
        """Yield each negative of a seed's predicate once more as a positive, to be used bare.

        Without the features of its complements, it puts the blame for "acquired a taste" on these.
        Seeds with enough negatives need no such help.
        """
        for instance, name, weight in labelled if self.expanded.expansion.words != "all" else ():
            frames = self.frames.get(instance.predicate, [NO_FRAME])
            if name == NO_FRAME and frames[0] != NO_FRAME and weight > 1:
                yield from ((instance, frame, _CONTRAST_WEIGHT / len(frames)) for frame in frames)

    def look_up(
        self, tree: DependencyTree, target: tuple[int, ...], lemma: str | None
    ) -> PredicateInstance | None:
        """Return a target as an instance if it is a seed's predicate, or resembles one."""
        if instance := self.expanded.seeds.look_up(tree, target, lemma):
            return instance
        predicate = predicate_at(tree, target)
        values = self.seeds.similarities([predicate], [None])[0, :, :-1]
        is_similar = self.expanded.expansion.words != "none" and values.max() >= SIMILAR_WORDS
        return PredicateInstance(tree, predicate, target) if is_similar else None

    def predict(
        self,
        text: TextBatch,
        instances: Sequence[PredicateInstance],
        is_given: Sequence[bool],
        threshold: float | None = None,
    ) -> list[tuple[PredicateInstance, str, float]]:
        table, options = self._probabilities(text, instances)
        table *= self._allowed(instances, is_given, options)
        for at in self.senses.ruled_out(self.embeddings, text, instances) if self.senses else ():
            table[at] *= is_given[at]
        table /= np.where(is_given, table.sum(axis=1).clip(1e-30), 1)[:, None]
        best, scores = options[np.arange(len(table)), table.argmax(axis=1)], table.max(axis=1)
        predicted = [(i, NO_FRAME, p) for i, p in zip(instances, scores.tolist(), strict=True)]
        kept = np.flatnonzero(
            np.where(is_given, scores > 0, scores >= (threshold or self.threshold))
        )
        kept = kept[np.argsort(-scores[kept], kind="stable")].tolist()
        taken: set[tuple[DependencyTree, int]] = set()
        for at, instance in zip(
            kept, self._widened(text, [instances[at] for at in kept]), strict=True
        ):
            words = {(instance.tree, word) for word in instance.target}
            if is_given[at] or taken.isdisjoint(words):
                taken |= words
                predicted[at] = instance, self.seeds.frames[best[at]], float(scores[at])
        return predicted

    def _probabilities(
        self, text: TextBatch, instances: Sequence[PredicateInstance]
    ) -> tuple[Floats, Ints]:
        """Return a row of probabilities for each instance, and the indexes of their frames."""
        batch, options = self._batch(text, instances, None)
        return self.classifier.probabilities(text, batch).reshape(options.shape), options

    def _allowed(
        self, instances: Sequence[PredicateInstance], is_given: Sequence[bool], options: Ints
    ) -> Mask:
        """Return which of its options each instance may take.

        A seed's predicate keeps to its own frames, unless the seeds showed enough negatives to
        learn otherwise. One that is only marked as no target takes none.
        """
        allowed, is_open = np.ones(options.shape, np.bool_), self.expanded.expansion.words == "all"
        for at, instance in enumerate(instances):
            own = self.frames.get(instance.predicate)
            if own and (is_given[at] or not is_open or NO_FRAME in own):
                allowed[at] = [self.seeds.frames[option] in own for option in options[at]]
        return allowed

    def _widened(
        self, text: TextBatch, instances: Sequence[PredicateInstance]
    ) -> Sequence[PredicateInstance]:
        """Return the instances with the words around their heads that belong to the target."""
        if not (self.edges and instances):
            return instances
        edges, _ = self.edges.predict(text, [_headed(text, instance) for instance in instances])
        widened = []
        for instance, (first, last) in zip(instances, edges.tolist(), strict=True):
            start = text.starts[instance.tree]
            words = {*instance.target, *range(first - start, last + 1 - start)}
            widened.append(instance._replace(target=tuple(sorted(words))))
        return widened

    def _batch(
        self, text: TextBatch, instances: Sequence[PredicateInstance], gold: Sequence[str] | None
    ) -> tuple[CandidateBatch, Ints]:
        """Return a decision for each instance, and the indexes of its frames in `seeds.frames`."""
        predicates = [instance.predicate for instance in instances]
        queries = list(zip(predicates, gold or [NO_FRAME] * len(instances), strict=True))
        row_of = {query: row for row, query in enumerate(dict.fromkeys(queries))}
        rows = np.fromiter(map(row_of.__getitem__, queries), np.int64)
        values = self.seeds.similarities([p for p, _ in row_of], [frame for _, frame in row_of])
        is_own = np.array([frame for _, frame in row_of], object)[:, None] == self.seeds.frames
        ranking = np.where(is_own, np.inf, values @ _PRIORS[1:])
        width = max(_MAX_FRAMES, *map(len, self.frames.values()))
        ranking[values[:, :, 0] > 0] += _OWN_FRAMES_FIRST
        options = np.argsort(-ranking, axis=1, kind="stable")[:, :width]
        values = np.take_along_axis(values, options[:, :, None], axis=1)[rows]
        values = np.insert(values, 0, 1, axis=2).reshape(-1, len(_PRIORS))
        options = options[rows]

        heads = [Target(i.tree, (i.tree.top(i.target),)) for i in instances]
        positions, given = target_arrays(text, heads)
        positions[:, 3], positions[:, 4] = sentence_bounds(text, positions[:, 0])
        features = np.column_stack(
            [
                target_features(text.words, positions, given),
                hashes(str(predicate) for predicate, _ in row_of)[rows],
                hashes(predicate.lemma[:STEM] for predicate, _ in row_of)[rows],
            ]
        )
        decisions = np.arange(len(instances) + 1)
        batch = CandidateBatch(
            "targets",
            features,
            positions[:, [0, 0, 1, 2]],
            decisions,
            hashes(self.seeds.frames)[options.ravel()],
            np.stack([decisions[:-1], decisions[1:]], axis=1) * options.shape[1],
            dense=DenseFeatures(*self._vectors(text, positions[:, 0], given), values),
        )
        return batch, options

    def _vectors(self, text: TextBatch, heads: Ints, given: Hashes) -> tuple[Floats, Ints]:
        """Return a table of vectors, with the rows of each head, its object and its sentence.

        It is the object that tells "raised money" from "raised doubts". A passive's subject counts
        as one, and a head with none gets zeros.
        """
        words, objects = text.words, np.full((2, text.size), NONE)
        for row, types in zip(objects, ([OBJECT, PREDICATIVE], [SUBJECT]), strict=True):
            dependents = np.flatnonzero(np.isin(words.types, types))
            row[words.heads[dependents]] = words.contents[dependents]
        own = objects[given[:, GIVEN.index("voice")], heads]
        pairs = np.stack([heads, np.where(own == NONE, heads, own)], axis=1)
        table, rows = self.embeddings.of_words(text, pairs)
        if self.reads_sentence:
            means, sentences = self.embeddings.of_sentences(text, heads)
            rows = np.column_stack([rows, len(table) + sentences])
            table = np.vstack([table, _SENTENCE_SCALE * means])
        rows[own == NONE, 1] = len(table)
        return np.vstack([table, np.zeros((1, table.shape[1]), np.float32)]), rows

    def to_state(self) -> dict[str, Any]:
        return {
            "kind": "word_frames",
            "lexicon": self.expanded.seeds.to_state(),
            "expansion": asdict(self.expanded.expansion),
            "seeds": [(*entry, count) for entry, count in self.seeds.counts.items()],
            "word_space": self.embeddings.to_state(),
            "classifier": ensemble_state(self.classifier),
            "edges": self.edges and self.edges.to_state(),
            "reads_sentence": self.reads_sentence,
            "threshold": self.threshold,
            "senses": self.senses and self.senses.to_state(),
            "screen": self.expanded.screen and self.expanded.screen.to_state(),
        }

    @classmethod
    def from_state(cls, state: dict[str, Any], context: ModelContext) -> Self:
        embeddings = Embeddings.from_state(state["word_space"], context.vocab, context.vectors)
        lexicon = Lexicon.from_state(state["lexicon"])
        counts = {(frame, PredicateType.from_state(p)): n for frame, p, n in state["seeds"]}
        seeds = SeedPredicates(Counter(counts), embeddings)
        expansion = Expansion(**state["expansion"])
        expanded = ExpandedLexicon(lexicon, seeds.predicates, expansion, embeddings)
        expanded.screen = state["screen"] and WordScreen.from_state(state["screen"], seeds)
        return cls(
            expanded,
            seeds,
            embeddings,
            load_ensemble(state["classifier"], _FEATURES, context.scorers),
            state["edges"] and EdgeModel.from_state(state["edges"], embeddings),
            state["reads_sentence"],
            state["threshold"],
            Senses(state.get("senses") or {}),
        )


def _headed(text: TextBatch, instance: PredicateInstance) -> HeadedSpan:
    """Return the piece of a target that has its head."""
    start, head = text.starts[instance.tree], instance.tree.top(instance.target)
    piece = next(words for words in runs(instance.target) if head in words)
    return HeadedSpan(start + head, start + head, start + piece[0], start + piece[-1])
