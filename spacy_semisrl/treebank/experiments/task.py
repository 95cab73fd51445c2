"""Judging a parser by a task: the same role labeler on its constituents, with frames given."""

from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np
from spacy.language import Language
from spacy.util import minibatch

from ...corpus.annotations import parse_annotations, training_set_of, training_set_under
from ...corpus.base_pipeline import BasePipeline
from ...corpus.cache import digest
from ...data.constituents import set_trees
from ...data.records import Record, sentence_key
from ...evaluation.bootstrap import Bootstrap, Parts
from ...evaluation.matching import count_right_roles, count_roles
from ...evaluation.tally import Tally
from ...formats.docbin import annotation_of
from ...formats.registry import Source, read
from ...models.text import Target, TextBatch
from ...pipeline.constituent_parser import trees_for
from ...syntax.scheme import AUTO
from ...training.choice import LabelerSettings
from ...training.trainers import LabelerTrainer
from ...util.diagnostics import Diagnostics, counted, logger
from ...util.errors import SemisrlError
from ...util.progress import track

if TYPE_CHECKING:
    from ..benepar.parser import Benepar

# For each test record: right, predicted and gold roles, then oracle hits and all fillers.
Counts = list[list[int]]

_DOCS_AT_ONCE = 1_000


class Task:
    """Role labeling on annotations to train on and to test on, which share no sentence."""

    def __init__(self, nlp: Language, train: Source, test: Source) -> None:
        tested = _with_roles(test)
        known = {sentence_key(record.text) for record in tested}
        given = _with_roles(train)
        training = [record for record in given if sentence_key(record.text) not in known]
        if not (training and tested):
            raise SemisrlError("the task needs roles to train on, and other sentences to test on")
        if repeats := len(given) - len(training):
            logger.info(f"Left out of the task's training: {counted(repeats, 'test sentence')}")
        base = f"{nlp.meta['name']} {nlp.meta['version']}"
        self.identity = base, digest(*map(repr, training)), digest(*map(repr, tested))
        parser, self._vocab = BasePipeline(nlp), nlp.vocab
        self._train = training_set_of(
            parse_annotations(parser, training, Diagnostics()), parser, AUTO
        )
        self._test = parse_annotations(parser, tested, Diagnostics())
        self._gold = training_set_under(self._train.scheme, self._test)
        self.sizes = {
            "training_frames": len(self._train.examples),
            "test_frames": len(self._gold.examples),
            "test_sentences": len(self._test),
        }

    def counts(self, parser: "Benepar | None") -> Counts:
        """Train and test the role labeler on a parser's constituents, or on dependencies."""
        if parser:
            docs = [tree.doc for tree in (*self._train.trees(), *self._gold.trees())]
            for batch in minibatch(track(docs, "Parsing the task's sentences"), _DOCS_AT_ONCE):
                for doc, roots in zip(batch, trees_for(parser, batch), strict=True):
                    set_trees(doc, roots)
        syntax = "constituents" if parser else "dependencies"
        trainer = LabelerTrainer(LabelerSettings(find_frames=False, method="corpus", syntax=syntax))
        model = trainer.fit(self._vocab, self._train, Diagnostics()).role_model
        assert model
        examples, match = self._gold.examples, "head" if model.spans == "head" else "exact"
        targets = [Target(example.tree, example.target, example.frame.name) for example in examples]
        found = model.predict(TextBatch(self._gold.trees()), targets)
        guesses = (
            annotation_of(replace(example.frame, roles=roles or ())).roles or []
            for example, roles in zip(examples, found, strict=True)
        )
        hits, counts = model.oracle_hits(self._gold), []
        for record, _ in self._test:
            totals = np.zeros(5, np.int64)
            for frame in record.frames:
                gold, guess = frame.roles or [], next(guesses)
                reached = list(islice(hits, sum(bool(role.spans) for role in gold)))
                right = count_right_roles(record.text, gold, guess, match)
                sizes = count_roles(guess, match), count_roles(gold, match)
                totals += right, *sizes, sum(reached), len(reached)
            counts.append(totals.tolist())
        return counts

    @staticmethod
    def figures(counts: Counts, others: dict[str, Counts], resamples: int, seed: int) -> Any:
        """Return the scores of roles and the ceiling, and their changes from each of `others`."""
        bootstrap = Bootstrap(len(counts), resamples, seed)
        right, predicted, gold, reached, fillers = np.sum(counts, axis=0).tolist()
        f1, ceiling = _ratio_parts(counts)
        figures = Tally(right, predicted, gold).to_json() | {
            "f1_interval": bootstrap.interval(f1),
            "ceiling": round(100 * reached / max(fillers, 1), 4),
        }
        for name, other in others.items():
            other_f1, other_ceiling = _ratio_parts(other)
            figures[name] = {
                "f1": bootstrap.difference(f1, other_f1),
                "ceiling": bootstrap.difference(ceiling, other_ceiling),
            }
        return figures


def _ratio_parts(counts: Counts) -> tuple[Parts, Parts]:
    """Return each record's numerator and denominator of F1, and those of the ceiling."""
    right, predicted, gold, reached, fillers = np.array(counts).T
    return np.column_stack([2 * right, predicted + gold]), np.column_stack([reached, fillers])


def _with_roles(source: Source) -> list[Record]:
    records = (
        replace(record, frames=[f for f in record.frames if f.is_named and f.roles is not None])
        for record in read(source)
    )
    return [record for record in records if record.frames]
