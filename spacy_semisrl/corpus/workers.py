"""One function over many items, in this process, in several, or on a Dask cluster."""

import multiprocessing
import os
import pickle
import signal
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, contextmanager
from contextvars import Context
from dataclasses import dataclass
from importlib.util import find_spec
from logging.handlers import BufferingHandler
from typing import Any
from uuid import uuid4

from ..diagnostics import each_said_once, logger
from ..errors import SemisrlError

MAX_WORKERS = 1024

_AHEAD = 3
_CONNECT_SECONDS = 20

Work = Callable[[Any], Any]
# What starts the work on an item and gives its future, and how many can be at work
_Pool = tuple[Callable[[Any], Any], int]

# In a worker: the work that it was sent, and its name
_own = threading.local()


@dataclass(frozen=True)
class Parallel:
    workers: int = 1
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if not 1 <= self.workers <= MAX_WORKERS:
            raise SemisrlError(f"workers is {self.workers}, but must be from 1 to {MAX_WORKERS:,}")
        if self.scheduler and self.workers > 1:
            raise SemisrlError("give --workers or --scheduler: a cluster has its own workers")
        if self.scheduler and not find_spec("distributed"):
            raise SemisrlError("--scheduler needs Dask: pip install 'spacy-semisrl[dask]'")

    def map(self, work: Work, pairs: Iterable[tuple[Any, Any]]) -> Iterator[tuple[Any, Any]]:
        """For each note and item, the note and what `work` makes of the item, in order.

        Notes stay in this process, and an item that is None is passed over. Only a few are taken
        ahead, and no worker is started before there is work for it.
        """
        if self.workers == 1 and not self.scheduler:
            yield from ((note, None if item is None else work(item)) for note, item in pairs)
            return
        waiting: deque[tuple[Any, Any]] = deque()
        with ExitStack() as stack, each_said_once():
            submit, size = None, 0
            for note, item in pairs:
                if item is not None and submit is None:
                    submit, size = stack.enter_context(self._pool(work))
                waiting.append((note, submit(item) if submit and item is not None else None))
                while len(waiting) > _AHEAD * size:
                    yield _finished(*waiting.popleft())
            while waiting:
                yield _finished(*waiting.popleft())

    def _pool(self, work: Work) -> Any:
        return _cluster(work, self.scheduler) if self.scheduler else _processes(work, self.workers)


def _finished(note: Any, future: Any) -> tuple[Any, Any]:
    result, messages = (None, []) if future is None else future.result()
    for level, message in messages:
        logger.log(level, message)
    return note, result


@contextmanager
def _processes(work: Work, count: int) -> Iterator[_Pool]:
    pool = ProcessPoolExecutor(count, initializer=_start, initargs=(work,))
    try:
        yield (lambda item: pool.submit(_run, item)), count
    except BrokenProcessPool:
        raise SemisrlError(
            "a worker was lost, perhaps for lack of memory; the same command goes on from here"
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start(work: Work) -> None:
    from threadpoolctl import threadpool_limits

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    _own.work = work
    threadpool_limits(1)
    # Ctrl-C reaches the whole group, and the parent alone answers it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
    logger.handlers, logger.filters, logger.propagate = [], [], False


def _run(item: Any) -> tuple[Any, list[tuple[int, str]]]:
    """The result, and the messages for the user, who does not see a worker's."""
    handler = BufferingHandler(capacity=10**9)
    logger.addHandler(handler)
    try:
        # In a context of its own, it draws no progress bar.
        result = Context().run(_own.work, item)
    finally:
        logger.removeHandler(handler)
    own = (its for its in handler.buffer if its.thread == threading.get_ident())
    return result, [(its.levelno, its.getMessage()) for its in own]


@contextmanager
def _cluster(work: Work, address: str) -> Iterator[_Pool]:
    import cloudpickle
    from distributed import Client, KilledWorker
    from distributed.client import FutureCancelledError

    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SemisrlError(f"--scheduler {address}: {error}") from None
    with client, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        # As a task and not scattered, so that the scheduler can make it again for a lost worker.
        name = f"semisrl-{uuid4().hex}"
        sent = client.submit(bytes, cloudpickle.dumps(work), key=name)

        def submit(item: Any) -> Any:
            return client.submit(_run_sent, name + "-work", sent, pickle.dumps(item), pure=False)

        if not (threads := sum(client.nthreads().values())):
            logger.warning(f"{address} has no worker yet, so this waits for one")
        try:
            yield submit, max(threads, 2)
        except (KilledWorker, FutureCancelledError) as error:
            raise SemisrlError(f"{address}: {error}; the same command goes on from here") from None


def _run_sent(name: str, work: bytes, item: bytes) -> Any:
    if getattr(_own, "name", None) != name:
        _own.work, _own.name = pickle.loads(work), name
    return _run(pickle.loads(item))
