"""One run of `semisrl annotate`: the file, the model and their background threads."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from threading import Event, Lock, Thread
from typing import NamedTuple

from ..data.definitions import FrameDefinition
from ..data.records import FrameAnnotation, Record
from ..files import is_pipeline
from ..reports.review_records import Json, drawn_parts
from ..util.diagnostics import counted, logger
from ..util.errors import SemisrlError
from .learner import Learner
from .pool import SentencePool, Stopped
from .store import AnnotationFile, RecordChange

# Takes the records and a test for having to stop, and returns what `teaching.disputes` does.
Compare = Callable[[list[Record], Callable[[], bool]], dict[str, list[FrameAnnotation]]]


class _Saving(NamedTuple):
    """One "Save pipeline": whether it is "saving", "saved" or "failed", and what it trains on."""

    state: str
    records: list[Record]
    error: str = ""

    @property
    def annotations(self) -> int:
        return sum(f.is_named and not f.is_unchecked for r in self.records for f in r.frames)

    @property
    def size(self) -> str:
        return counted(self.annotations, "annotation")


class Session:
    """What the page's requests act on.

    Args:
        file: The annotations.
        pool: The raw text.
        learner: The model of both.
        output: The folder that the pipeline is saved to.
        train: Trains on some records, and saves the pipeline there.
        compare: Compares a student with a teacher's records.
        definitions: The frames whose names the page offers.

    Attributes:
        student: "training" and then "ready", if the file had a teacher's records at the start.
        disputes: The id of each such record that the student disagrees with, and its own frames.
    """

    def __init__(
        self,
        file: AnnotationFile,
        pool: SentencePool,
        learner: Learner,
        output: Path,
        train: Callable[[list[Record]], object],
        compare: Compare,
        definitions: Mapping[str, FrameDefinition],
    ) -> None:
        self.file, self.learner, self.definitions = file, learner, definitions
        self._pool, self._output, self._train, self._compare = pool, output, train, compare
        self.student = "training" if any(r.teacher for r in file.records().values()) else None
        self.disputes: list[tuple[str, list[Json]]] = []
        self._saving: _Saving | None = None
        self._is_saving, self._is_closed = Lock(), Event()
        work = [learner.run, self._parse, *([self._find_disputes] if self.student else [])]
        self._threads = [Thread(target=target, daemon=True) for target in work]

    def start(self) -> None:
        """Start to parse and to train in the background."""
        self.learner.wake()
        for thread in self._threads:
            thread.start()

    def close(self) -> None:
        """End the background work, wait for a pipeline that is being saved, and free the file."""
        self.file.close()
        self._is_closed.set()
        self._pool.stop()
        self.learner.stop()
        if self._is_saving.locked():
            logger.info("Waiting for the pipeline to be saved; Ctrl+C gives that up")
        with self._is_saving:
            for thread in filter(Thread.is_alive, self._threads):
                thread.join()

    def synchronize(self, version: str | None, changes: Sequence[RecordChange]) -> Json:
        """Store a tab's changes, and return all that is new to it.

        Under "problem" it says why none of them could be stored, or is empty.
        """
        refused, problem = {}, ""
        try:
            refused = self.file.apply(changes)
        except OSError as error:
            problem = f"{self.file.path} cannot be written: {error.strerror or error}."
        except SemisrlError as error:
            problem = f"{error}."
        news = self.file.news(version)
        if news["version"] != version:
            self.learner.wake()
        # In this order, a learner that is said to be idle has filled the queue.
        status, queue = self.status(), self.learner.queue
        return news | {"refused": refused, "problem": problem, "queue": queue, "status": status}

    def status(self) -> Json:
        """Return the state of the model, of the raw text and of the saved pipeline."""
        text = {"sentences": len(self._pool.sentences), "parsed": self._pool.parsed_count()}
        return self.learner.status() | text | {"student": self.student} | self._pipeline_status()

    def save_pipeline(self) -> None:
        """Start to train and save a pipeline on what the file holds, unless that is under way."""
        saving = _Saving("saving", self._checked_records())
        if not saving.annotations:
            raise SemisrlError("There is nothing to train on yet: accept a sentence with a frame.")
        if self._is_saving.acquire(blocking=False):
            self._saving = saving
            Thread(target=self._save, args=(saving,), daemon=True).start()

    def _checked_records(self) -> list[Record]:
        """Return the records that training can learn from."""
        return [
            record
            for record in self.file.records().values()
            if any(not frame.is_unchecked for frame in record.frames)
            or (record.complete and not record.frames)
        ]

    def _save(self, saving: _Saving) -> None:
        try:
            with self._pool.parsing_paused():
                self._train(saving.records)
            self._saving = saving._replace(state="saved")
            logger.info(f"Saved the pipeline of {saving.size} to {self._output}")
        except Exception as error:  # The page must say so, whatever the cause.
            self._saving = saving._replace(state="failed", error=str(error))
            message = f"The pipeline was not saved: {error}"
            logger.warning(message, exc_info=not isinstance(error, SemisrlError | OSError))
        finally:
            self._is_saving.release()

    def _pipeline_status(self) -> Json:
        """Return what is true now of the last "Save pipeline"."""
        saving, output = self._saving, self._output
        if saving is None or (saving.state == "saved" and not is_pipeline(output)):
            return {}
        state, is_current = saving.state, saving.records == self._checked_records()
        if state == "saving":
            message = f"Training a pipeline on {saving.size}. You can go on meanwhile."
        elif state == "failed":
            lead = "The pipeline was not saved" if is_current else "An earlier try to save failed"
            message = f"{lead}: {saving.error}"
        elif is_current:
            message = f"Saved the pipeline of {saving.size} to {output}. "
            message += "Use it with `semisrl label` or `spacy.load`."
        else:
            state = "outdated"
            message = (
                f"The pipeline in {output} lacks your latest changes. Save it again for those."
            )
        return {"pipeline": state, "pipelineMessage": message}

    def _find_disputes(self) -> None:
        records = self.file.records()
        ids = {record.text: key for key, record in records.items() if record.teacher}
        try:
            with self._pool.parsing_paused():
                found = self._compare(list(records.values()), self._is_closed.is_set)
            self.disputes = [(ids[t], list(map(drawn_parts, own))) for t, own in found.items()]
        except Exception as error:  # The records can still be reviewed, in the order of the file.
            message = f"No student could be compared with the teacher: {error}"
            logger.warning(message, exc_info=not isinstance(error, SemisrlError))
        self.student = "ready"

    def _parse(self) -> None:
        try:
            with suppress(Stopped):
                self._pool.parse_all()
        except (SemisrlError, OSError) as error:
            logger.warning(f"{error}\n  The rest of the text is parsed only as it is needed.")
        self.learner.wake()
