"""Finished steps of an experiment, kept on disk so that it can go on where it was stopped."""

import hashlib
import json
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from .. import __version__
from ..diagnostics import logger
from ..files import replacing

_VERSION = 1


class Ledger:
    """A file in `folder` for each step. `context` is all else that a step's result depends on."""

    def __init__(self, folder: Path | None, *context: object) -> None:
        self._folder = folder
        self._context = context

    def within(self, *context: object) -> "Ledger":
        return Ledger(self._folder, *self._context, *context)

    def step(self, name: str, work: Callable[[], Any], *inputs: object) -> Any:
        """What `work` returns, now or in an earlier run with this name and these inputs."""
        identity = json.dumps([_VERSION, __version__, self._context, name, inputs])
        digest = hashlib.sha256(identity.encode()).hexdigest()[:12]
        path = self._folder and self._folder / f"{name}-{digest}.json"
        if path:
            # A file that is damaged is as good as none.
            with suppress(FileNotFoundError, ValueError):
                return json.loads(path.read_bytes())
        with _quiet():
            result = json.dumps(work())
        if path:
            with replacing(path) as scratch:
                scratch.write_text(result, encoding="utf-8")
        return json.loads(result)


def checksum(texts: Iterator[str]) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()


@contextmanager
def _quiet() -> Iterator[None]:
    """What training tells its user is noise when it is told hundreds of times."""
    level = logger.level
    if not logger.isEnabledFor(logging.DEBUG):
        logger.setLevel(max(logging.WARNING, level))
    try:
        yield
    finally:
        logger.setLevel(level)
