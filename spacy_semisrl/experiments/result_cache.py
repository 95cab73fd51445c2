"""The finished steps of an experiment, cached so that it can resume after a stop."""

import json
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from ..corpus.cache import Cache, digest
from ..files.streams import imported_code
from ..util.diagnostics import logger

# Another release of one of these may give other figures.
_LIBRARIES = (
    "spacy",
    "thinc",
    "numpy",
    "scipy",
    "scikit-learn",
    "numba",
    "torch",
    "transformers",
    "benepar",
)


class ResultCache:
    """Results in `folder`. `context` is what all of them depend on, such as the corpus.

    They also depend on this package's code, on the file of ``--code`` and on the libraries.
    """

    def __init__(self, folder: Path | None, *context: object) -> None:
        self._folder, self._context, self._cache = folder, context, Cache(folder)

    def within(self, *context: object) -> "ResultCache":
        """Return the same cache, for results that depend on more."""
        return ResultCache(self._folder, *self._context, *context)

    def step(self, name: str, work: Callable[[], Any], *inputs: object) -> Any:
        """Return the JSON data that `work` returns, or returned in a run with the same inputs."""
        users_code = path.read_bytes() if (path := imported_code()) else b""
        key = digest(json.dumps([self._context, name, inputs, _library_versions()]), users_code)
        if (result := self._cache.get(key)) is None:
            with _quiet():
                result = json.dumps(work())
            self._cache.put(key, result)
        return json.loads(result)


@cache
def _library_versions() -> dict[str, str]:
    found = {}
    for name in _LIBRARIES:
        with suppress(PackageNotFoundError):
            found[name] = version(name)
    return found


@contextmanager
def _quiet() -> Iterator[None]:
    """Hide the messages of training, which an experiment would repeat hundreds of times."""
    level = logger.level
    if not logger.isEnabledFor(logging.DEBUG):
        logger.setLevel(max(logging.WARNING, level))
    try:
        yield
    finally:
        logger.setLevel(level)
