"""The student that `teach` trains as it goes, to choose sentences and to measure progress."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from spacy.tokens import Doc

from ..corpus.annotations import parse_annotations, training_set_under
from ..corpus.base_pipeline import BasePipeline
from ..corpus.clean_view import CleanView
from ..data.definitions import OwnDefinitions
from ..data.frames import NO_FRAME
from ..data.records import Record, sentence_key
from ..evaluation.bootstrap import Bootstrap, Parts
from ..evaluation.events import score_events
from ..formats.docbin import annotation_of, with_tree
from ..suggestion.guesses import seeds_labeler
from ..syntax.examples import TrainingSet
from ..syntax.scheme import DependencyScheme
from ..syntax.tree import DependencyTree
from ..training.choice import LabelerSettings
from ..training.trainers import LabelerTrainer
from ..util.diagnostics import Diagnostics, counted, logger
from ..util.progress import track
from .choosing import chosen
from .pool import Candidate, Pool

_FOLDS = 2
# With fewer events in the random part, the interval would be too narrow to be true.
_MIN_EVENTS = 10
_RESAMPLES = 2_000
# Twice the labels are not worth their price for fewer points of F1 than this.
_WORTHWHILE_GAIN = 2.0


@dataclass
class Student:
    """Trains the models of preset "fast" on the seeds and a teacher's records."""

    base: BasePipeline
    scheme: DependencyScheme
    pool: Pool
    seeds: Sequence[Record]

    def parse(self, record: Record) -> Doc:
        """Return the parse of one sentence."""
        return next(self.base.parse([record], as_sentences=True))[1]

    def choose(
        self, count: int, definitions: OwnDefinitions, records: Sequence[Record], asked: set[str]
    ) -> list[Candidate]:
        """Return the sentences to ask about next, outside those whose keys are in `asked`."""
        trees = [tree for text, tree in self.pool.trees.items() if sentence_key(text) not in asked]
        labelled = self.training_set(records)
        frame_model = None
        if _has_event(labelled):
            trainer = LabelerTrainer(LabelerSettings(find_roles=False, method="seeds"))
            frame_model = trainer.fit(self.base.nlp.vocab, labelled, Diagnostics()).frame_model
        best = chosen(trees, count, definitions, labelled, frame_model)
        return [self.pool.candidates[tree.source.text] for tree in best]

    def training_set(self, records: Sequence[Record]) -> TrainingSet:
        """Return the seeds and the records, parsed. `train` says what is wrong with them."""
        trees = self.pool.trees
        known = (with_tree(r, trees[r.text].source) if r.text in trees else r for r in records)
        parsed = parse_annotations(self.base, [*self.seeds, *known], Diagnostics())
        return replace(training_set_under(self.scheme, parsed), word_space=self.pool.word_space)

    def log_agreement(self, records: Sequence[Record]) -> None:
        """Say how well the student agrees with the teacher, and whether more labels would help."""
        random = [r for r in records if r.is_random and r.text in self.pool.trees]
        events = sum(frame.is_named for record in random for frame in record.frames)
        sample = f"{counted(len(random), 'random sentence')} with {counted(events, 'event')}"
        if events < _MIN_EVENTS:
            logger.info(
                f"The {sample} are too few to tell how well the student agrees with the teacher. "
                "To ask about more, run the same command with a higher --sentences"
            )
            return
        targets, roles = self._held_out(records, random, 1)
        _, roles_of_half = self._held_out(records, random, 2)
        bootstrap = Bootstrap(len(random), _RESAMPLES, seed=0)

        def f1(parts: Parts) -> str:
            low, high = bootstrap.interval(parts)
            numerator, denominator = parts.sum(axis=0)
            return f"{100 * numerator / max(denominator, 1):.0f} ({low:.0f} to {high:.0f})"

        logger.info(
            f"On {sample}, each held out in turn, the student agrees with the teacher to an F1 of "
            f"{f1(targets)} for targets and {f1(roles)} for roles, with 95% intervals. "
            "This does not count the teacher's own mistakes."
        )
        gain = bootstrap.difference(roles, roles_of_half)
        low, high = np.array(gain["interval"])
        verdict = "so it is open whether more would help"
        if low > 0:
            verdict = "so more sentences would probably still help"
        elif high < _WORTHWHILE_GAIN:
            verdict = "so more sentences would probably gain little"
        logger.info(
            f"Going from half of the labels to all changed role F1 by {gain['value']:+.0f} points "
            f"({low:+.0f} to {high:+.0f}), {verdict}. To ask about more, run the same command with "
            "a higher --sentences"
        )

    def _held_out(
        self, records: Sequence[Record], random: Sequence[Record], step: int
    ) -> tuple[Parts, Parts]:
        """Cross-validate on the random records, training on every `step`th of the other records.

        Returns:
            For targets and for roles, the numerator and the denominator of F1 in each sentence.
        """
        parts = np.zeros((2, len(random), 2), np.int64)
        for fold in track(range(_FOLDS), "Testing the student"):
            held_out = {r.text: (at, r) for at, r in enumerate(random) if at % _FOLDS == fold}
            rest = [record for record in records if record.text not in held_out]
            labelled = self.training_set(rest[fold % step :: step])
            views = {text: CleanView(self.pool.trees[text].source) for text in held_out}
            trees = {text: DependencyTree(view.doc, self.scheme) for text, view in views.items()}
            found = {}
            if _has_event(labelled):
                student = seeds_labeler(self.base.nlp.vocab, labelled, None)
                found = student.annotate(dict.fromkeys(trees.values(), ()), None)
            for text, (at, record) in held_out.items():
                frames = map(views[text].outward, found.get(trees[text], ()))
                predicted = Record(text, list(map(annotation_of, frames)))
                for level, tally in enumerate(score_events([(record, predicted)])):
                    parts[level, at] = 2 * tally.right, tally.predicted + tally.gold
        return parts[0], parts[1]


def _has_event(labelled: TrainingSet) -> bool:
    return any(example.frame.name != NO_FRAME for example in labelled.examples)
