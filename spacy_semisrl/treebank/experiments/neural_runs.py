"""Training benepar on one variant of a treebank, with the outcome kept for a later run."""

from collections.abc import Sequence
from dataclasses import astuple, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...corpus.cache import code_digest, digest
from ...experiments.result_cache import ResultCache
from ..benepar.labels import nodes_of, spans_of
from ..benepar.settings import Settings
from ..node import Node
from ..parses import bare
from ..scheme import Scheme
from ..tree import Tree

if TYPE_CHECKING:
    from .task import Counts, Task


class NeuralRuns:
    """Trains benepar models. Each takes minutes, so `folder` caches their parses."""

    def __init__(self, folder: Path | None, workers: int | None) -> None:
        self._folder, self._results, self._workers = folder, ResultCache(folder), workers

    def run(
        self,
        training: Sequence[Tree],
        test: Sequence[Tree],
        settings: Settings,
        scheme: Scheme,
        task: "Task | None",
    ) -> tuple[list[Tree], "Counts | None"]:
        """Return the parses of the test trees, and the task's counts with that parser."""
        trees = [digest(*(repr(tree.root.walk()) for tree in part)) for part in (training, test)]
        inputs = trees, repr(astuple(settings)), scheme.name, task and task.identity
        name = digest(code_digest(), *map(repr, inputs))[:12]
        checkpoint = self._folder and self._folder / f"benepar-{name}.checkpoint"

        def work() -> dict[str, Any]:
            from ..benepar.training import train

            model = train(training, settings, scheme, checkpoint=checkpoint, workers=self._workers)
            spans = [spans_of(found.tree) for found in model.parse(test)]
            return {"spans": spans, "task": task and task.counts(model)}

        done = self._results.step("benepar", work, *inputs)
        if checkpoint:
            checkpoint.unlink(missing_ok=True)
        parses = [
            replace(
                tree, root=Node(tree.root.label, nodes_of(list(map(bare, tree.words())), spans))
            )
            for tree, spans in zip(test, done["spans"], strict=True)
        ]
        return parses, done["task"]

    def on_dependencies(self, task: "Task") -> "Counts":
        """Return the task's counts with the base pipeline's dependencies."""
        return self._results.step("dependencies", lambda: task.counts(None), task.identity)
