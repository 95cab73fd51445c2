"""The model behind the live page: it learns from the file, and chooses and guesses sentences."""

import random
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, starmap
from threading import Event

from spacy.tokens import Doc

from ..corpus.annotations import training_set_under
from ..corpus.merging import merged
from ..corpus.misspellings import report_misspellings
from ..data.definitions import FrameDefinition, OwnDefinitions
from ..data.frames import UNNAMED, Frame
from ..data.records import FrameAnnotation, Record, RoleAnnotation, sentence_key
from ..events.lists.splitting import with_lists_split
from ..formats.docbin import annotation_of, frame_on
from ..models.labeler import Labeler, add_roles
from ..models.text import TextBatch
from ..reports.review_records import Json
from ..suggestion.choosing import chosen, reserved, with_random_part
from ..suggestion.guesses import seeds_labeler
from ..syntax.examples import TrainingSet, note_provenance
from ..syntax.scheme import DependencyScheme
from ..syntax.tree import DependencyTree
from ..util.diagnostics import Diagnostics, logger
from ..util.errors import SemisrlError
from .curve import Curve
from .pool import SentencePool, SharedPipeline
from .search import Hit, WordSearch, in_turns
from .store import AnnotationFile, id_of, page_data, review_of

# The page has this many guesses in hand, so that it never waits for the next sentence.
_QUEUE = 25
_SEARCH_HITS = 30
# Each round ranks this many sentences: the best of the last round, and a new random sample.
_KEPT, _SAMPLE = 300, 1_500
# While little of the text is parsed, the sample is filled up to this size.
_SMALLEST_SAMPLE = 200
# The model chooses no sentence until each word to start with is in this many stored ones.
_SENTENCES_PER_WORD = 5
# A search gives words to start with, while there are fewer annotations than this.
_BEGINNING = 10


class Learner:
    """Keeps a model, and a queue of its guesses, up to date with the file.

    `run` does that in a thread of its own. The other methods may be called meanwhile, and use the
    last model that was finished.

    Attributes:
        queue: The next sentences with their guesses, as the page reads them.
    """

    def __init__(
        self,
        file: AnnotationFile,
        pool: SentencePool,
        base: SharedPipeline,
        scheme: DependencyScheme,
        spans: str | None,
        definitions: Mapping[str, FrameDefinition] | None = None,
    ) -> None:
        self._file, self._pool, self._base = file, pool, base
        self._scheme, self._spans = scheme, spans
        # FrameNet's and PropBank's frames are mostly not the user's.
        self._definitions = definitions if isinstance(definitions, OwnDefinitions) else {}
        self._curve = Curve(file.path)
        self._search = WordSearch(pool.sentences, base, scheme)
        self.queue: list[Json] = []
        self._labeler: Labeler | None = None
        self._seeds = TrainingSet(scheme, [], [])
        self._learned: list[Record] = []
        self._docs: dict[str, Doc] = {}
        self._start_hits: dict[str, list[Hit]] = {}
        self._ranked: list[str] = []
        self._random = random.Random(0)
        self._is_due, self._is_busy, self._is_stopped = Event(), False, False
        self._is_training = bool(checked := self._checked())
        self._problem, self._models = "", 0
        report_misspellings(checked, base.nlp, diagnostics := Diagnostics())
        diagnostics.report()

    def start_with(self, terms: Sequence[str]) -> list[str]:
        """Put sentences with these words first. Return those that the text does not have."""
        hits = {term: self._search.hits(term) for term in terms}
        self._start_hits = self._start_hits | hits
        self.wake()
        return [term for term in terms if not hits[term]]

    def wake(self) -> None:
        """Have `run` look at the file and the pool again."""
        self._is_due.set()

    def stop(self) -> None:
        """Make `run` return after the round that is under way."""
        self._is_stopped = True
        self.wake()

    def run(self) -> None:
        """Do a round each time that `wake` is called, until `stop` is."""
        while self._is_due.wait() and not self._is_stopped:
            self._is_busy = True
            self._is_due.clear()
            try:
                self._round()
            except Exception as error:  # Annotating can go on without a new model.
                self._problem = str(error)
                logger.warning(
                    f"Training failed: {error}", exc_info=not isinstance(error, SemisrlError)
                )
                with suppress(SemisrlError):
                    self._fill_queue()
            self._is_training = self._is_busy = False

    def status(self) -> Json:
        """Return the state of the model, for the page."""
        state = "training" if self._is_training else "ready" if self._labeler else "none"
        count = sum(frame.is_named for record in self._learned for frame in record.frames)
        return {
            "model": state,
            "models": self._models,
            "isBusy": self._is_busy or self._is_due.is_set(),
            "trainedOn": count,
            "modelProblem": self._problem,
            "quality": self._curve.shown,
        }

    def search(self, query: str) -> Json:
        """Return guesses for some new sentences with these words, and the ids of stored ones."""
        terms = self._search.terms_of(query)
        done, stored = self._file.sentence_keys(), self._file.records()
        hits = {term: self._search.hits(term) for term in terms}
        new = {hit.key: hit for hit in in_turns(hits.values()) if hit.key not in done}
        if len(self._seeds.examples) < _BEGINNING:
            self._start_hits = self._start_hits | hits
            self.wake()
        found_by = {term: {hit.key for hit in self._search.find(term, stored)} for term in terms}
        found = set().union(*found_by.values())
        return {
            "count": len(new),
            "missing": [term for term in terms if not hits[term] and not found_by[term]],
            "guesses": self._guesses(list(new)[:_SEARCH_HITS], new),
            "stored": [key for key in reversed(stored) if key in found],
        }

    def roles_of(self, record: Record) -> list[RoleAnnotation]:
        """Return the roles that the model finds for a record's only frame."""
        labeler = self._labeler
        if not (labeler and labeler.role_model):
            return []
        known = self._pool.sentences.get(key := sentence_key(record.text))
        if known and known.text == record.text:
            (tree,) = self._pool.trees([key])
        else:
            tree = DependencyTree(next(self._base.parse([record]))[1], self._scheme)
        frames = {tree: [frame_on(tree.doc, record.frames[0])]}
        add_roles(labeler.role_model, TextBatch(frames), frames, None)
        return annotation_of(frames[tree][0]).roles or []

    def _checked(self) -> list[Record]:
        """Return what `train` would learn from, or nothing if no frame is named yet."""
        records = merged(self._file.records().values(), Diagnostics())
        has_frame = any(frame.is_named for record in records for frame in record.frames)
        return [record for record in records if has_frame and (record.frames or record.complete)]

    def _round(self) -> None:
        """Train if there is something new, renew the guesses at once, choose anew, and measure."""
        records, word_space = self._checked(), self._pool.word_space
        is_new = records != self._learned or (
            bool(records) and word_space is not self._seeds.word_space
        )
        if is_new:
            self._is_training = bool(records)
            with self._pool.parsing_paused():
                self._seeds = replace(self._training_set(records), word_space=word_space)
                self._labeler = self._fit(self._seeds) if records else None
                self._fill_queue()
            self._learned, self._is_training = records, False
            self._problem, self._models = "", self._models + 1
        done = self._file.sentence_keys()
        self._ranked = [key for key in self._ranked if key not in done]
        if self._labeler and not self._is_stopped and (is_new or len(self._ranked) < _QUEUE):
            self._rank(self._labeler, done)
        self._fill_queue()
        if is_new and not self._is_stopped:
            self._curve.update(self._seeds, self._file.records(), self._fit)

    def _fit(self, training_set: TrainingSet) -> Labeler:
        return seeds_labeler(self._base.nlp.vocab, training_set, self._spans)

    def _training_set(self, records: list[Record]) -> TrainingSet:
        new = (record for record in records if record.text not in self._docs)
        self._docs |= {record.text: doc for record, doc in self._base.parse(new)}
        for record in records:  # A teacher's record may have become the person's.
            note_provenance(self._docs[record.text], record.details)
        return training_set_under(self._scheme, [(r, self._docs[r.text]) for r in records])

    def _rank(self, labeler: Labeler, done: set[str]) -> None:
        """Rank a bounded part of the pool, so that a round takes no longer with more text."""
        keys = [key for key in self._pool.in_random_order if key not in done]
        keys, parsed = keys[len(reserved(keys, _QUEUE)) :], set(self._pool.parsed_keys())
        ready = [key for key in keys if key in parsed]
        sample = self._random.sample(ready, min(len(ready), _SAMPLE))
        if len(sample) < _SMALLEST_SAMPLE:
            sample += self._random.sample(keys, min(len(keys), _SMALLEST_SAMPLE))
        keys = list(dict.fromkeys([*self._ranked, *sample]))
        key_of = dict(zip(self._pool.trees(keys), keys, strict=True))
        best = chosen(list(key_of), _KEPT, self._definitions, self._seeds, labeler.frame_model)
        self._ranked = [key_of[tree] for tree in best]

    def _fill_queue(self) -> None:
        done, lists = self._file.sentence_keys(), []
        for hits in self._start_hits.values():
            new = [hit for hit in hits if hit.key not in done]
            wanted = _SENTENCES_PER_WORD - (len(hits) - len(new)) if self._labeler else _QUEUE
            lists.append(new[: max(wanted, 0)])
        first = {hit.key: hit for hit in in_turns(lists)}
        is_random = dict.fromkeys(first, False)
        if self._labeler:
            is_random |= self._chosen_and_drawn(done, first)
        keys = list(is_random)[:_QUEUE]
        self.queue = self._guesses(keys, first, {key for key in keys if is_random[key]})

    def _chosen_and_drawn(self, done: set[str], first: Collection[str]) -> dict[str, bool]:
        """Return the sentences that follow `first`, each with whether it is drawn at random."""
        drawn = reserved([key for key in self._pool.in_random_order if key not in done], _QUEUE)
        taken = {*done, *first, *drawn}
        ranked = [key for key in self._ranked if key not in taken]
        if not ranked and not taken.issuperset(self._pool.in_random_order):
            return {}  # The first ranking is still to come.
        stored = self._file.records().values()
        were_random = [record.is_random for record in stored if review_of(record)]
        were_random += [False] * len(first)
        drawn = [key for key in drawn if key not in first]
        return dict(islice(with_random_part(ranked, drawn, were_random), _QUEUE))

    def _guesses(
        self, keys: Sequence[str], hit_in: Mapping[str, Hit], random: Collection[str] = ()
    ) -> list[Json]:
        """Return some sentences with the frames that are guessed, also at the hit in each."""
        hits = list(map(hit_in.get, keys))
        if labeler := self._labeler:
            pairs = zip(self._pool.trees(keys), hits, strict=True)
            given = {tree: _new_target(labeler, tree, hit) if hit else [] for tree, hit in pairs}
            labelled = starmap(with_lists_split, labeler.annotate(given, None).items())
            found = [list(map(annotation_of, frames)) for frames in labelled]
        else:
            found = [[_annotation_at(hit)] if hit else [] for hit in hits]
        guesses = []
        for key, frames in zip(keys, found, strict=True):
            for frame in frames:
                frame.details["unchecked"] = True
            sentence = self._pool.sentences[key]
            review = {"review": "guess"} | ({"random": True} if key in random else {})
            frames.sort(key=lambda frame: frame.target)
            record = replace(sentence, frames=frames, details=sentence.details | review)
            guesses.append(page_data(record, id_of(record.text)))
        return guesses


def _annotation_at(hit: Hit) -> FrameAnnotation:
    return FrameAnnotation(hit.frame or UNNAMED, hit.words)


def _new_target(labeler: Labeler, tree: DependencyTree, hit: Hit) -> list[Frame]:
    """Return a hit's words as a target, unless the model knows them or they are a name."""
    assert labeler.frame_model
    frame = frame_on(tree.doc, _annotation_at(hit))
    head = tree.top(token.i for token in frame.targets[0])
    is_known = any(predicate.lemma == tree.lemmas[head] for predicate in labeler.frame_model.frames)
    return [] if is_known or tree.pos[head] == "PROPN" else [frame]
