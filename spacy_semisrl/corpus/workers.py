"""Mapping a function over many items: in this process, in several, or on a Dask cluster."""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, contextmanager
from contextvars import Context
from dataclasses import dataclass
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any
from uuid import uuid4

from ..util.diagnostics import deduplicated_logging, logger
from ..util.errors import SemisrlError
from ..util.extras import require_extra
from ..util.user_code import code_module, import_code

MAX_WORKERS = 1024

# How many items are submitted ahead for each worker
_AHEAD = 3
_CONNECT_SECONDS = 20

Work = Callable[[Any], Any]
# A function that submits an item and returns its future, and the number of workers
_Pool = tuple[Callable[[Any], Any], int]

# In a worker: the function that it runs and, under Dask, that function's name
_worker_state = threading.local()


@dataclass(frozen=True)
class Parallel:
    """Where work runs: in `workers` local processes, or on the Dask cluster at `scheduler`."""

    workers: int = 1
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if not 1 <= self.workers <= MAX_WORKERS:
            raise SemisrlError(f"workers is {self.workers}, but must be from 1 to {MAX_WORKERS:,}")
        if self.scheduler and self.workers > 1:
            raise SemisrlError("give --workers or --scheduler: a cluster has its own workers")
        if self.scheduler:
            require_extra("dask", "distributed")

    def map(self, work: Work, pairs: Iterable[tuple[Any, Any]]) -> Iterator[tuple[Any, Any]]:
        """For each (context, item) pair, yield (context, work(item)), in order.

        Contexts are not sent to the workers, and an item that is None has the result None. Only a
        few pairs are read ahead, and no worker is started before there is work for it.
        """
        if self == Parallel() or _is_on_gpu():
            if self != Parallel():
                logger.warning("No workers are used, as they cannot share spaCy's GPU")
            yield from ((context, None if item is None else work(item)) for context, item in pairs)
            return
        waiting: deque[tuple[Any, Any]] = deque()
        with ExitStack() as stack, deduplicated_logging():
            submit, size = None, 0
            for context, item in pairs:
                if item is not None and submit is None:
                    submit, size = stack.enter_context(self._pool(work))
                waiting.append((context, submit(item) if submit and item is not None else None))
                while len(waiting) > _AHEAD * size:
                    yield _collect(*waiting.popleft())
            while waiting:
                yield _collect(*waiting.popleft())

    def _pool(self, work: Work) -> Any:
        """Return a context manager for the pool of workers."""
        return _cluster(work, self.scheduler) if self.scheduler else _processes(work, self.workers)


def _is_on_gpu() -> bool:
    """Return whether spaCy was told to use a GPU, whose state is of no use to another process."""
    # Thinc is slow to import, and has no GPU if nothing has imported it.
    backends = sys.modules.get("thinc.backends")
    return backends is not None and backends.get_current_ops().device_type != "cpu"


def _collect(context: Any, future: Any) -> tuple[Any, Any]:
    """Wait for a future, log its worker's messages, and return the context with the result."""
    result, messages = (None, []) if future is None else future.result()
    for level, message in messages:
        logger.log(level, message)
    return context, result


@dataclass
class _Handover:
    """The work for a new process. A forked one inherits it, and any other gets it pickled.

    That process starts afresh, as on macOS and Windows, so it needs the user's code first.
    """

    work: Work

    def __reduce__(self) -> tuple[Any, ...]:
        from srsly import pickle_dumps  # Unlike pickle, this takes lambdas and closures.

        code = getattr(code_module(), "__file__", None)
        return _handed_over, (code, logger.getEffectiveLevel(), pickle_dumps(self.work))


def _handed_over(code: str | None, log_level: int, work: bytes) -> _Handover:
    logger.setLevel(log_level)
    if code:
        import_code(Path(code))
    return _Handover(pickle.loads(work))


@contextmanager
def _processes(work: Work, count: int) -> Iterator[_Pool]:
    """Start a pool of local processes that run `work`."""
    pool = ProcessPoolExecutor(count, initializer=_init_worker, initargs=(_Handover(work),))
    try:
        yield (lambda item: pool.submit(_run, item)), count
    except BrokenProcessPool:
        raise SemisrlError(
            "a worker was lost, perhaps for lack of memory; run the same command again to resume"
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _init_worker(handover: _Handover) -> None:
    """Set up a worker process: one thread, no log output, and an exit when its parent dies."""
    from threadpoolctl import threadpool_limits

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    _worker_state.work = handover.work
    threadpool_limits(1)
    # Ctrl-C reaches the whole group, and the parent alone handles it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
    logger.handlers, logger.filters, logger.propagate = [], [], False


def _run(item: Any) -> tuple[Any, list[tuple[int, str]]]:
    """Run the work on an item. Return the result, and the log messages for the parent to show."""
    handler = BufferingHandler(capacity=10**9)
    logger.addHandler(handler)
    try:
        # An empty Context has no progress display, so the worker draws no bar.
        result = Context().run(_worker_state.work, item)
    finally:
        logger.removeHandler(handler)
    of_this_thread = (record for record in handler.buffer if record.thread == threading.get_ident())
    return result, [(record.levelno, record.getMessage()) for record in of_this_thread]


@contextmanager
def _cluster(work: Work, address: str) -> Iterator[_Pool]:
    """Connect to a Dask cluster, and send it `work`."""
    import cloudpickle
    from distributed import Client, KilledWorker
    from distributed.client import FutureCancelledError
    from distributed.comm import CommClosedError

    if code := code_module():  # A cluster's workers do not have it under this name.
        cloudpickle.register_pickle_by_value(code)
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SemisrlError(f"--scheduler {address}: {error}") from None
    with client, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        name = f"semisrl-{uuid4().hex}"

        def submit(item: Any) -> Any:
            return client.submit(_run_sent, name + "-work", sent, pickle.dumps(item), pure=False)

        try:
            # As a task and not scattered, so that the scheduler can redo it for a lost worker.
            sent = client.submit(bytes, cloudpickle.dumps(work), key=name)
            if not (threads := sum(client.nthreads().values())):
                logger.warning(f"{address} has no worker yet, so this waits for one")
            yield submit, max(threads, 2)
        except (KilledWorker, FutureCancelledError) as error:
            raise SemisrlError(
                f"{address}: {str(error).rstrip('.')}; run the same command again to resume"
            ) from None
        except Exception as error:
            # A closed client raises ClosedClientError or, before Dask 2025.5, a plain Exception.
            if client.status == "running" and not isinstance(error, CommClosedError):
                raise
            raise SemisrlError(
                f"{address}: the connection to the scheduler was lost; "
                "run the same command again to resume"
            ) from None


def _run_sent(name: str, work: bytes, item: bytes) -> Any:
    """Run pickled work on a pickled item in a Dask worker, unpickling the work once a thread."""
    if getattr(_worker_state, "name", None) != name:
        _worker_state.work, _worker_state.name = pickle.loads(work), name
    return _run(pickle.loads(item))
