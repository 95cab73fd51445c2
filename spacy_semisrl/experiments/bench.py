"""Training a labeler on one draw by some method, and scoring it with target and frame given."""

import random
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import Any

from thinc.api import fix_random_seed

from ..corpus.annotations import ParsedRecords, parse_annotations, scheme_of, training_set_under
from ..corpus.base_pipeline import BasePipeline
from ..corpus.raw_text import RawText, passage_trees
from ..corpus.sentences import cut_out
from ..corpus.shards import shards_of
from ..corpus.vectors import WordVectors
from ..diagnostics import Diagnostics
from ..evaluation.scores import LEVELS, score
from ..formats.docbin import frame_on, with_tree
from ..formats.framenet import FrameDefinition
from ..labeling.guesser import Guesser
from ..labeling.prediction import labelled
from ..pipeline.role_labeler import RoleLabeler
from ..progress import track
from ..projection.expansion import expansion
from ..projection.mining import ProfiledInstance, profiled_instances
from ..projection.projector import Projector
from ..projection.settings import ProjectionSettings
from ..projection.similarity import Similarity
from ..records import Record, sentence_key
from ..suggestion.coverage import Shortlist
from ..syntax.examples import TrainingSet, target_of
from ..syntax.lexicon import Lexicon, PredicateInstance, predicate_at
from ..syntax.scheme import AUTO, DependencyScheme
from ..syntax.tree import DependencyTree
from ..training.background.source import Background
from ..training.encoder import train_encoder
from ..training.presets import preset_classifier, preset_config
from ..training.pseudo_labels import taught
from .draws import Draw, Exemplars
from .methods import METHODS, Method, Setting

# As FrameNet marks its roles.
SPANS = "phrase"


class _KeptText(RawText):
    """Its trees are made once, for all the runs of a draw."""

    _trees: list[DependencyTree] | None = None

    def trees(
        self, parser: BasePipeline, scheme: DependencyScheme, lexicon: Lexicon | None
    ) -> Iterable[DependencyTree]:
        if self._trees is None:
            records = (record for shard in shards_of(self.read()) for record in shard.records)
            self._trees = list(passage_trees(parser, records, scheme))
        return self._trees

    def sightings(
        self, parser: BasePipeline, scheme: DependencyScheme, projector: Projector
    ) -> Iterable[ProfiledInstance]:
        return profiled_instances(self.trees(parser, scheme, None), projector)


class Bench:
    """It parses nothing until a run needs it."""

    def __init__(
        self,
        parser: BasePipeline,
        exemplars: Exemplars,
        draw: Draw,
        definitions: Mapping[str, FrameDefinition],
    ) -> None:
        self.parser = parser
        self.exemplars = exemplars
        self.draw = draw
        self.definitions = definitions

    def run(self, setting: Setting, tuned: Similarity | None = None) -> dict[str, Any]:
        """The sizes of what was trained on, the scores of roles, and their counts by target."""
        method, test = METHODS[setting.method], self._test
        count = None if setting.seeds == "all" else setting.seeds
        records = self._suggested(count) if method.suggested and count else self.draw.seeds(count)
        if method.own_names:
            records, test = _renamed(records), _renamed(test)
        parsed = parse_annotations(self.parser, records, Diagnostics())
        seeds = given = self.training_set_of(parsed)
        if method.text == "teacher":
            with self._trained("accurate", given):
                added = taught(self.parser, self.parser.nlp, given, self._pool)
            seeds = self.training_set_of(parsed + added)
        elif method.text:
            projection = self.projection(method, setting.k, tuned)
            added = expansion(self.parser, given, self._pool, Diagnostics(), projection)
            if method.text == "self-training":
                added = self._self_labelled(method, given, sum(len(r.frames) for r, _ in added))
            seeds = self.training_set_of(parsed + added)
        if method.background:
            background = Background(self.exemplars.background(self.draw), self.definitions)
            seeds.background = background.seeds(self.parser, given, Diagnostics())
        scores = score(zip(test, self._predict(method, seeds, test), strict=True), "exact")
        return {
            "annotated_frames": len(given.examples),
            "annotated_roles": sum(bool(r.spans) for s in given.examples for r in s.frame.roles),
            "training_frames": len(seeds.examples),
            "test_frames": len(test),
            "roles": scores.roles.to_json(),
            "by_target": [[*at[LEVELS.index("roles")]] for at in scores.by_target.values()],
        }

    def training_set_of(self, parsed: ParsedRecords) -> TrainingSet:
        return training_set_under(self.scheme, parsed)

    def projection(
        self, method: Method, k: int, tuned: Similarity | None = None
    ) -> ProjectionSettings:
        similarity = tuned if method.tuned else None
        words = self._word_space if method.word_space else "model"
        return ProjectionSettings(k, SPANS, similarity, words, method.diathesis, method.inherited)

    def with_trees(self, records: list[Record]) -> list[Record]:
        """Commands would cut raw text into passages, and so parse a known sentence again."""
        return [with_tree(*pair) for pair in self.parser.parse(track(records, "Parsing"))]

    @cached_property
    def scheme(self) -> DependencyScheme:
        return scheme_of([], self.parser, AUTO)

    @cached_property
    def _test(self) -> list[Record]:
        return self.with_trees(self.draw.test)

    @cached_property
    def _pool(self) -> RawText:
        return _KeptText(self.with_trees(self.draw.pool))

    @cached_property
    def _word_space(self) -> WordVectors:
        text = RawText(self.exemplars.texts(self.draw))
        # Not the space itself, which would be counted again from the pool.
        return ProjectionSettings(words="ratio").vectors(self.parser.nlp, text).__call__

    def _predict(self, method: Method, seeds: TrainingSet, test: list[Record]) -> list[Record]:
        with self._trained(method.preset, seeds):
            return list(labelled(self.parser.nlp, test, "frames", Diagnostics()))

    @contextmanager
    def _trained(self, preset: str, seeds: TrainingSet) -> Iterator[RoleLabeler]:
        config = preset_config(preset)
        settings = dict(config.interpolate()["components"]["role_labeler"])
        labeler = self.parser.nlp.add_pipe(settings.pop("factory"), config=settings)
        assert isinstance(labeler, RoleLabeler)
        try:
            fix_random_seed(config["training"]["seed"])
            labeler.fit(seeds, Diagnostics())
            if labeler.is_trainable:
                train_encoder(config, labeler, seeds)
            yield labeler
        finally:
            self.parser.nlp.remove_pipe(labeler.name)

    def _self_labelled(self, method: Method, seeds: TrainingSet, count: int) -> ParsedRecords:
        """Random uses of the seeds' predicates, as a labeler trained on the seeds sees them."""
        guesser = Guesser(self.parser.nlp.vocab, preset_classifier(method.preset), seeds, SPANS)
        lexicon, own = guesser.identifier.lexicon, seeds.sentence_keys()
        instances = [
            instance
            for tree in self._pool.trees(self.parser, seeds.scheme, lexicon)
            for instance in lexicon.find(tree)
            if sentence_key(instance.sentence.text) not in own
        ]
        instances = random.Random(0).sample(instances, min(count, len(instances)))
        frames = (
            replace(f, seed="self") for f in guesser.frames(instances, [None] * len(instances))
        )
        return cut_out(zip(instances, frames, strict=True))

    def _suggested(self, count: int) -> list[Record]:
        """FrameNet stands in for the annotator, so the choice is among the uses that it labels."""
        chosen = []
        for records in self.draw.training.values():
            shortlist, record_at = Shortlist(count), {}
            for record, doc in self.parser.parse(records):
                tree = DependencyTree(doc, self.scheme)
                target = target_of(tree, frame_on(doc, record.frames[0]))
                shortlist.add(PredicateInstance(tree, predicate_at(tree, target), target))
                record_at[tree] = record
            chosen += [record_at[instance.tree] for instance in shortlist.best()]
        return chosen


def _renamed(records: list[Record]) -> list[Record]:
    """With names for frames and roles that the background does not have."""
    renamed = []
    for record in records:
        (frame,) = record.frames
        roles = [replace(role, role=f"own {role.role}") for role in frame.roles or ()]
        own = replace(frame, frame=f"own {frame.frame}", roles=roles)
        renamed.append(replace(record, frames=[own]))
    return renamed
