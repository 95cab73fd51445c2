"""Saving the training of an encoder as it goes, so that a stopped run can resume."""

import time
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import Any

import srsly
from spacy.language import Language

from ..files import replacing
from ..formats.docbin import annotation_of
from ..syntax.examples import TrainingSet
from ..util.diagnostics import logger

_VERSION = 2
_SECONDS_BETWEEN_SAVES = 120


def training_fingerprint(nlp: Language, training_set: TrainingSet) -> str:
    """Return a hash of the config and the data that a run depends on."""
    digest = sha256(f"{nlp.config.to_str()} {training_set.definitions}".encode())
    if "constituent_parser" in nlp.pipe_names:
        weights = nlp.get_pipe("constituent_parser").parser.network.f_label[0].weight  # type: ignore[attr-defined]
        digest.update(weights.detach().cpu().numpy().tobytes())
    examples = (*training_set.examples, *training_set.background)
    items = [(example.tree.doc.text, annotation_of(example.frame)) for example in examples]
    for item in (*items, *(tree.doc.text for tree in training_set.complete)):
        digest.update(repr(item).encode(errors="backslashreplace"))
    return digest.hexdigest()


class Checkpoint:
    """A file with a network and its optimizer. With no `path`, nothing is saved.

    Attributes:
        state: What a stopped run with the same fingerprint saved, if anything.
    """

    def __init__(self, path: Path | None = None, fingerprint: str = "") -> None:
        self._last_saved = time.monotonic()
        self._path, self._fingerprint = path, fingerprint
        self.state: dict[str, Any] | None = None
        if not (path and path.is_file()):
            return
        try:
            state = srsly.read_msgpack(path)
            stored = state["version"], state["fingerprint"]
        except (ValueError, KeyError, TypeError):
            logger.warning(f"{path}: the checkpoint is damaged, so training starts anew")
            return
        if stored == (_VERSION, fingerprint):
            self.state = state
        else:
            logger.warning(f"{path}: it is of other data or settings, so training starts anew")

    def is_due(self) -> bool:
        """Return whether it is time to save again."""
        return time.monotonic() - self._last_saved > _SECONDS_BETWEEN_SAVES

    def save(self, step: int, **parts: Callable[[], bytes]) -> None:
        """Replace the file with the state after `step` steps, which `parts` return by name."""
        if self._path is None:
            return
        state = {"version": _VERSION, "fingerprint": self._fingerprint, "step": step}
        state |= {name: content() for name, content in parts.items()}
        with replacing(self._path, private=True) as scratch:
            srsly.write_msgpack(scratch, state)
        self._last_saved = time.monotonic()
