"""One run of `semisrl annotate`: the file, the model and their background threads."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from threading import Lock, Thread

from ..data.records import Record
from ..reports.review_records import Json
from ..util.diagnostics import counted, logger
from ..util.errors import SemisrlError
from .learner import Learner
from .pool import SentencePool, Stopped
from .store import AnnotationFile, RecordChange


class Session:
    """What the page's requests act on.

    Args:
        file: The annotations.
        pool: The raw text.
        learner: The model of both.
        output: The folder that the pipeline is saved to.
        train: Trains on some records, and saves the pipeline there.
    """

    def __init__(
        self,
        file: AnnotationFile,
        pool: SentencePool,
        learner: Learner,
        output: Path,
        train: Callable[[list[Record]], object],
    ) -> None:
        self.file, self.learner = file, learner
        self._pool, self._output, self._train = pool, output, train
        self._pipeline_status: Json = {}
        self._saving = Lock()
        self._threads = [Thread(target=work, daemon=True) for work in (learner.run, self._parse)]

    def start(self) -> None:
        """Start to parse and to train in the background."""
        self.learner.wake()
        for thread in self._threads:
            thread.start()

    def close(self) -> None:
        """End the background work, wait for a pipeline that is being saved, and free the file."""
        self.file.close()
        self._pool.stop()
        self.learner.stop()
        if self._saving.locked():
            logger.info("Waiting for the pipeline to be saved; Ctrl+C gives that up")
        with self._saving:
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
        return self.learner.status() | text | self._pipeline_status

    def save_pipeline(self) -> None:
        """Start to train and save a pipeline on what the file holds, unless that is under way."""
        records = [r for r in self.file.records().values() if r.frames or r.complete]
        count = sum(f.is_named and not f.is_unchecked for r in records for f in r.frames)
        if not count:
            raise SemisrlError("There is nothing to train on yet: accept a sentence with a frame.")
        if self._saving.acquire(blocking=False):
            self._tell("saving", f"Training a pipeline on {counted(count, 'annotation')}…")
            Thread(target=self._save, args=(records, count), daemon=True).start()

    def _save(self, records: list[Record], count: int) -> None:
        try:
            with self._pool.parsing_paused():
                self._train(records)
            message = f"Saved the pipeline of {counted(count, 'annotation')} to {self._output}"
            self._tell("saved", f"{message}. Use it with `semisrl label` or `spacy.load`.")
            logger.info(message)
        except Exception as error:  # The page must say so, whatever the cause.
            self._tell("failed", message := f"The pipeline was not saved: {error}")
            logger.warning(message, exc_info=not isinstance(error, SemisrlError | OSError))
        finally:
            self._saving.release()

    def _tell(self, state: str, message: str) -> None:
        self._pipeline_status = {"pipeline": state, "pipelineMessage": message}

    def _parse(self) -> None:
        try:
            with suppress(Stopped):
                self._pool.parse_all()
        except (SemisrlError, OSError) as error:
            logger.warning(f"{error}\n  The rest of the text is parsed only as it is needed.")
        self.learner.wake()
