"""Sending requests side by side, such that a stop loses no reply that was paid for."""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.pool import ThreadPool
from threading import Event
from typing import Any, Protocol

from ..data.records import Record
from ..formats import jsonl
from ..util.diagnostics import logger
from ..util.progress import track
from .course import Course
from .prompts import Prompter
from .replies import Reply
from .sentences import Sentence

# After Ctrl+C, the seconds to wait for the replies that are on their way
_GRACE = 30


class Teacher(Protocol):
    """Answers a request at once: a server, or a function of the user's."""

    name: str

    def __call__(self, prompter: Prompter, sentences: Sequence[Sentence]) -> Reply:
        """Return the reply about some sentences, good or bad. Raise an error to stop teaching."""


class FunctionTeacher:
    """Calls a function from a list of texts to as many records."""

    def __init__(self, function: Callable[[list[str]], Any], name: str | None) -> None:
        self._function = function
        self.name = name or getattr(function, "__name__", type(function).__name__)

    def __call__(self, prompter: Prompter, sentences: Sequence[Sentence]) -> Reply:
        ids = [sentence.id for sentence in sentences]
        returned = self._function([sentence.record.text for sentence in sentences])
        if isinstance(returned, Iterator):  # A generator's own errors are to stop the run.
            returned = list(returned)
        try:
            records = [jsonl.to_json(r) if isinstance(r, Record) else r for r in returned]
            # NumPy's numbers and arrays have `tolist`.
            records = json.loads(json.dumps(records, default=lambda value: value.tolist()))
        except (TypeError, ValueError, AttributeError):
            return Reply(ids, self.name, [], "the function returned no list of JSON objects")
        if len(records) != len(ids):
            return Reply(ids, self.name, [], "the function did not return a record for each text")
        return Reply(ids, self.name, records)


def ask(
    course: Course,
    teacher: Teacher,
    prompter: Prompter,
    requests: Sequence[Sequence[Sentence]],
    concurrency: int,
) -> None:
    """Send the requests, and keep each reply in the course's journal as it arrives."""
    stopped = Event()

    def send(request: Sequence[Sentence]) -> None:
        try:
            if not stopped.is_set():
                course.keep(teacher(prompter, request))
        except BaseException:
            stopped.set()
            raise

    if isinstance(teacher, FunctionTeacher):  # It may not be safe to call from another thread.
        for request in track(requests, "Asking the teacher"):
            send(request)
        return
    # Unlike those of concurrent.futures, these threads do not hold up the program's exit.
    pool = ThreadPool(concurrency)
    results = [pool.apply_async(send, (request,)) for request in requests]
    pool.close()
    try:
        for result in track(results, "Asking the teacher"):
            result.get()
    except BaseException as error:
        stopped.set()
        if not all(result.ready() for result in results):
            logger.info("Waiting for the replies that are on their way; Ctrl+C gives them up")
        deadline = time.monotonic() + _GRACE
        for result in results:
            left = max(deadline - time.monotonic(), 0)
            result.wait(left if isinstance(error, KeyboardInterrupt) else None)
        raise
    pool.join()
