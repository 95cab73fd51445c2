"""The student that `teach` trains as it goes, to choose sentences and to measure progress."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from logging import INFO

from spacy.tokens import Doc

from ..corpus.annotations import parse_annotations, training_set_under
from ..corpus.base_pipeline import BasePipeline
from ..data.definitions import OwnDefinitions
from ..data.frames import NO_FRAME
from ..data.records import Record, sentence_key
from ..formats.docbin import with_tree
from ..suggestion.choosing import chosen
from ..suggestion.guesses import seeds_labeler
from ..suggestion.pool import Candidate, Pool
from ..syntax.examples import TrainingSet
from ..syntax.scheme import DependencyScheme
from ..training.choice import LabelerSettings
from ..training.estimate import Sample
from ..training.trainers import LabelerTrainer
from ..util.diagnostics import Diagnostics, counted, logger

# Twice the labels are not worth their price for fewer points of F1 than this.
_WORTHWHILE_GAIN = 2.0
_HOW_TO_GO_ON = "To ask about more, run the same command with a higher --sentences"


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
        if any(example.frame.name != NO_FRAME for example in labelled.examples):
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

    def log_agreement(self, labelled: TrainingSet) -> None:
        """Say how well the student agrees with the teacher, and whether more labels would help."""
        if not logger.isEnabledFor(INFO):
            return
        sample, fit = Sample(labelled), partial(seeds_labeler, self.base.nlp.vocab, spans=None)
        pairs = sample.predictions(fit)
        if not (estimate := sample.estimate(pairs)):
            logger.info(
                f"With {counted(len(sample.trees), 'random sentence')} and an event in "
                f"{sample.with_event}, there are too few to tell how well the student agrees with "
                f"the teacher. {_HOW_TO_GO_ON}"
            )
            return
        logger.info(estimate.in_words())
        gain = sample.gain_of_doubling(fit, pairs)
        verdict = "so it is open whether more would help"
        if gain.low > 0:
            verdict = "so more sentences would probably still help"
        elif gain.high < _WORTHWHILE_GAIN:
            verdict = "so more sentences would probably gain little"
        logger.info(
            f"Going from half of the labels to all changed the F1 of {estimate.main_level} by "
            f"{gain.value:+.0f} points ({gain.low:+.0f} to {gain.high:+.0f}), {verdict}. "
            + _HOW_TO_GO_ON
        )
