"""Training a labeler on one draw by some method, and scoring it with target and frame given."""

import random
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import Any

from spacy.language import Language

from ..corpus.annotations import ParsedRecords, parse_annotations, scheme_of, training_set_under
from ..corpus.base_pipeline import BasePipeline
from ..corpus.raw_text import DescribedInstance, RawText, described_instances, passage_trees
from ..corpus.sentences import sentence_records
from ..corpus.shards import Describe, shards_of
from ..corpus.vectors import WordVectors
from ..data.definitions import FrameDefinition
from ..data.records import Record, sentence_key
from ..evaluation.scores import LEVELS, score
from ..formats.docbin import frame_on
from ..labeling.prediction import LabelingOptions, labelled
from ..projection.settings import ProjectionSettings
from ..projection.similarity import Similarity
from ..suggestion.coverage import Shortlist
from ..suggestion.guesses import frames_at, seeds_labeler
from ..syntax.examples import TrainingSet, target_of
from ..syntax.lexicon import Lexicon, PredicateInstance, predicate_at
from ..syntax.scheme import AUTO, DependencyScheme
from ..syntax.tree import DependencyTree
from ..training.background.source import Background
from ..training.fit import fit
from ..training.presets import preset_config
from ..training.sources import TrainingSources
from ..util.diagnostics import Diagnostics
from .cached_pipeline import CachedPipeline
from .draws import Draw, Exemplars
from .methods import METHODS, Method, Setting

# As FrameNet marks its roles.
SPANS = "phrase"


class _ParsedText(RawText):
    """Raw text whose trees are built once, for all the runs of a draw."""

    _trees: list[DependencyTree] | None = None

    def trees(
        self, base: BasePipeline, scheme: DependencyScheme, lexicon: Lexicon | None
    ) -> Iterable[DependencyTree]:
        if self._trees is None:
            records = (record for shard in shards_of(self.read()) for record in shard.records)
            self._trees = list(passage_trees(base, records, scheme))
        return self._trees

    def instances(
        self, base: BasePipeline, scheme: DependencyScheme, lexicon: Lexicon, describe: Describe
    ) -> Iterable[DescribedInstance]:
        return described_instances(self.trees(base, scheme, None), lexicon, describe)


class Bench:
    """Trains and scores on one draw. It parses nothing until a run needs it."""

    def __init__(
        self,
        base: CachedPipeline,
        exemplars: Exemplars,
        draw: Draw,
        definitions: Mapping[str, FrameDefinition],
    ) -> None:
        self.base = base
        self.exemplars = exemplars
        self.draw = draw
        self.definitions = definitions

    def run(self, setting: Setting, tuned: Similarity | None = None) -> dict[str, Any]:
        """Return the sizes of the training data, and the scores and counts of roles."""
        method, test = METHODS[setting.method], self._test
        count = None if setting.seeds == "all" else setting.seeds
        records = self._suggested(count) if method.suggested and count else self.draw.seeds(count)
        if method.own_names:
            records, test = _renamed(records), _renamed(test)
        seeds = self.training_set(records)
        given = list(seeds.examples)
        training_set = self._extended(seeds, method, setting.k, tuned)
        with preset_on(self.base.nlp, method.preset, training_set, "role_labeler") as nlp:
            predicted = list(labelled(nlp, test, LabelingOptions("frames"), Diagnostics()))
        scores = score(zip(test, predicted, strict=True), "exact")
        return {
            "annotated_frames": len(given),
            "annotated_roles": sum(bool(r.spans) for s in given for r in s.frame.roles),
            "training_frames": len(training_set.examples),
            "test_frames": len(test),
            "roles": scores.roles.to_json(),
            "by_target": [[*at[LEVELS.index("roles")]] for at in scores.by_target.values()],
        }

    def training_set(self, records: list[Record]) -> TrainingSet:
        """Return annotated records as a training set, which may be empty."""
        return training_set_under(self.scheme, parse_annotations(self.base, records, Diagnostics()))

    def _extended(
        self, seeds: TrainingSet, method: Method, k: int, tuned: Similarity | None
    ) -> TrainingSet:
        """Add to the seeds what the method takes from the raw text and the background."""
        sources = TrainingSources(seeds=(), projection=self.projection(method, k, tuned))
        if method.text:
            sources = replace(sources, text=self._pool)
        if method.background:
            records = self.exemplars.background(self.draw)
            sources = replace(sources, background=Background(records, self.definitions))
        if method.text == "teacher":
            with preset_on(self.base.nlp, "accurate", seeds, "role_labeler") as teacher:
                return replace(sources, teacher=teacher).extend(self.base, seeds, Diagnostics())
        if method.text == "self-training":
            projected = sources.pseudo_labelled(self.base, seeds, Diagnostics())
            added = self._self_labelled(seeds, sum(len(r.frames) for r, _ in projected))
            seeds.examples += training_set_under(self.scheme, added).examples
            return seeds
        return sources.extend(self.base, seeds, Diagnostics())

    def projection(
        self, method: Method, k: int, tuned: Similarity | None = None
    ) -> ProjectionSettings:
        """Return a method's settings of projection."""
        similarity = tuned if method.tuned else None
        words = self._word_space if method.word_space else "model"
        return ProjectionSettings(
            k or 1, SPANS, similarity, words, method.diathesis, method.inherited
        )

    @cached_property
    def scheme(self) -> DependencyScheme:
        return scheme_of([], self.base, AUTO)

    @cached_property
    def _test(self) -> list[Record]:
        return self.base.with_trees(self.draw.test)

    @cached_property
    def _pool(self) -> RawText:
        return _ParsedText(self.base.with_trees(self.draw.pool))

    @cached_property
    def _word_space(self) -> WordVectors:
        text = RawText(self.exemplars.texts(self.draw))
        # Not the space itself, which would be counted again from the pool.
        return ProjectionSettings(words="ratio").vectors(self.base.nlp, text).__call__

    def _self_labelled(self, seeds: TrainingSet, count: int) -> ParsedRecords:
        """Return `count` random instances of the seeds' predicates, labelled by their SVMs."""
        labeler = seeds_labeler(self.base.nlp.vocab, seeds, SPANS, "svm")
        lexicon, own = labeler.lexicon, seeds.sentence_keys()
        instances = [
            instance
            for tree in self._pool.trees(self.base, seeds.scheme, lexicon)
            for instance in lexicon.find(tree)
            if sentence_key(instance.sentence.text) not in own
        ]
        instances = random.Random(0).sample(instances, min(count, len(instances)))
        frames = (
            replace(f, seed="self") for f in frames_at(labeler, instances, [None] * len(instances))
        )
        return sentence_records(zip(instances, frames, strict=True))

    def _suggested(self, count: int) -> list[Record]:
        """Return the suggested seeds. They are chosen among the instances that FrameNet labels."""
        chosen = []
        for records in self.draw.training.values():
            shortlist, record_at = Shortlist(count), {}
            for record, doc in self.base.parse(records):
                tree = DependencyTree(doc, self.scheme)
                target = target_of(tree, frame_on(doc, record.frames[0]))
                shortlist.add(PredicateInstance(tree, predicate_at(tree, target), target))
                record_at[tree] = record
            chosen += [record_at[instance.tree] for instance in shortlist.best()]
        return chosen


@contextmanager
def preset_on(
    nlp: Language, preset: str, training_set: TrainingSet, *names: str
) -> Iterator[Language]:
    """Yield the base pipeline with a preset's components trained on it, or only those named.

    They are removed again afterwards, so that the base is loaded once for all runs.
    """
    config = preset_config(preset)
    blocks = config.interpolate()["components"]
    added = [name for name in names or config["nlp"]["pipeline"] if "factory" in blocks[name]]
    try:
        for name in added:
            settings = dict(blocks[name])
            nlp.add_pipe(settings.pop("factory"), name, config=settings)
        fit(nlp, training_set, Diagnostics(), config)
        yield nlp
    finally:
        for name in set(added) & set(nlp.pipe_names):
            nlp.remove_pipe(name)


def _renamed(records: list[Record]) -> list[Record]:
    """Return the records with frame and role names that the background does not have."""
    renamed = []
    for record in records:
        (frame,) = record.frames
        roles = [replace(role, role=f"own {role.role}") for role in frame.roles or ()]
        own = replace(frame, frame=f"own {frame.frame}", roles=roles)
        renamed.append(replace(record, frames=[own]))
    return renamed
