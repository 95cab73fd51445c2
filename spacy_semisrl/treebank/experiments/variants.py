"""Parsing one treebank in several variants of its annotation scheme, as in Kübler (2005)."""

from math import inf
from typing import TYPE_CHECKING, Any

from ...corpus.workers import Parallel
from ...evaluation.bootstrap import Bootstrap
from ...experiments.result_cache import ResultCache
from ...util.diagnostics import logger
from ...util.errors import SemisrlError, located
from ...util.progress import track
from ..corpus import TreebankReader
from ..parsing import without_empty_elements
from ..reports.tables import file_names
from ..rules import count_rules
from ..splits import held_out_folds
from ..transforms.crossing import resolve_crossing, virtual_root
from ..tree import Tree
from .neural_runs import NeuralRuns
from .variants_config import TreebankConfig
from .variants_folder import PCFG_RUN, ComparisonFolder
from .variants_runs import CONDITIONS, VariantRunner
from .variants_scores import ParserRun, run_results

if TYPE_CHECKING:
    from .task import Counts, Task

_EXAMPLE_LENGTHS = range(6, 15)
# Built-in transforms drop no tree, and what they refuse they refuse in nearly every tree.
_TREES_TO_CHECK = 200


class VariantComparison:
    """Parses all variants of one treebank on the same folds, and compares their scores.

    Making one reads the treebank and tries each variant on it, so a mistake shows before any parse.
    """

    def __init__(
        self,
        treebank: TreebankConfig,
        workers: int | None,
        neural: NeuralRuns,
        cache: ResultCache,
        task: "Task | None",
    ) -> None:
        self.treebank, self.neural = treebank, neural
        self.task = task if treebank.task else None
        corpus = TreebankReader(
            treebank.paths,
            scheme=treebank.scheme,
            encoding=treebank.encoding,
            skip_invalid=treebank.skip_invalid,
        )
        self.scheme, self.too_long = corpus.scheme, 0
        self.trees: list[Tree] = []
        for tree in filter(
            None, without_empty_elements(corpus.report_unknown_labels(), self.scheme)
        ):
            if len(tree.words()) > treebank.max_words:
                self.too_long += 1
            else:
                virtual_root(tree, self.scheme)
                self.trees.append(tree)
        self.dropped = {name: self._check_variant(name) for name in treebank.variants}
        untested = set[int]().union(*self.dropped.values())
        held_out = held_out_folds(self.trees, treebank.folds, treebank.seed)
        self.folds = [[index for index in fold if index not in untested] for fold in held_out]
        if not all(0 < len(fold) < len(self.trees) - len(untested) for fold in self.folds):
            kept = " that no variant drops" if untested else ""
            raise SemisrlError(
                f"{treebank.name}: too few different sentences of at most {treebank.max_words} "
                f"words{kept} to split into training and test sentences"
            )
        self.test_trees = [self.trees[index] for fold in self.folds for index in fold]
        # Each variant runs in its own process, and spare workers become threads of the PCFG.
        threads = workers and max(1, workers // len(treebank.variants))
        self._runner = VariantRunner(
            treebank,
            self.scheme,
            self.trees,
            self.dropped,
            held_out,
            self.folds,
            threads,
            cache,
            neural,
            self.task,
        )

    def _check_variant(self, name: str) -> set[int]:
        """Try a variant's transforms, and return the indices of the trees that they drop."""
        chain = self.treebank.chains[name]
        scheme_changes, grammar_annotations, undo = chain.split()
        is_built_in = chain.is_built_in and undo.is_built_in
        trees = self.trees[:_TREES_TO_CHECK] if is_built_in else self.trees
        skip_invalid = self.treebank.skip_invalid and not is_built_in

        def made_continuous(tree: Tree | None) -> Tree | None:
            if tree and tree.crosses():
                resolve_crossing(tree, self.scheme)
            return tree

        with located(f"{self.treebank.name}, variant {name}"):
            copies = (tree.copy() for tree in track(trees, f"Checking {name}"))
            changed = scheme_changes.apply_to_all(copies, self.scheme, skip_invalid)
            annotated = grammar_annotations.apply_to_all(
                map(made_continuous, changed), self.scheme, skip_invalid
            )
            undone = (tree and undo.undo_in(tree, self.scheme) for tree in annotated)
            return {index for index, tree in enumerate(undone) if tree is None}

    def figures(
        self, parallel: Parallel, folder: ComparisonFolder | None, place: str
    ) -> dict[str, Any]:
        """Run all variants, and return the treebank's entry in results.json.

        The split and the parses are written to `place` in the folder, if there is one.
        """
        treebank, baseline = self.treebank, None
        bootstrap = Bootstrap(len(self.test_trees), treebank.resamples, treebank.seed)
        variants: dict[str, list[dict[str, Any]]] = {}
        places = {name: f"{place}/{file}" for name, file in file_names(treebank.variants).items()}
        if folder:
            folder.write_split(place, self.trees, self.folds)
        jobs = ((name, name) for name in treebank.variants)
        for name, outcome in parallel.map(self._runner.run, jobs):
            if folder:
                folder.write_variant(places[name], outcome.texts)
            baseline = baseline or outcome.runs
            for parser, runs in outcome.runs.items():
                figures = self._run_figures(runs, baseline[parser], bootstrap)
                variants.setdefault(parser, []).append(
                    {
                        "name": name,
                        "transforms": treebank.chains[name].names,
                        "folder": places[name],
                        "dropped": len(self.dropped[name]),
                        "nodes_per_word": outcome.nodes_per_word,
                        **figures,
                    }
                )
                run = name if parser == PCFG_RUN else f"{name}, benepar on {parser}"
                logger.info(
                    f"{treebank.name}, {run}: F1 {figures['labelled']['f1']:.2f}, "
                    f"with functions {figures['with_functions']['f1']:.2f}"
                )
        return (
            self._description()
            | {"folder": place, "variants": variants.pop(PCFG_RUN)}
            | self._benepar_results(variants)
        )

    def _run_figures(
        self, runs: dict[str, ParserRun], baseline: dict[str, ParserRun], bootstrap: Bootstrap
    ) -> dict[str, dict[str, Any]]:
        """Return the figures of one parser on one variant, without and with functions."""
        figures = {key: run_results(runs[key], baseline[key], bootstrap) for key in CONDITIONS}
        for condition, run in runs.items():
            if run.task:
                references = {"change": baseline[condition], "functions": runs["labelled"]}
                others = {
                    k: other.task or [] for k, other in references.items() if other is not run
                }
                figures[condition]["task"] = self._task_figures(run.task, others)
        return figures

    def _description(self) -> dict[str, Any]:
        """Return the treebank's settings and sentence counts for results.json."""
        settings = ("parser", "max_words", "folds", "seed", "resamples", "fallback")
        return {
            "name": self.treebank.name,
            "note": self.treebank.note,
            "scheme": self.scheme.name,
            **{key: getattr(self.treebank, key) for key in settings},
            "sentences": len(self.trees),
            "too_long": self.too_long,
            "test_sentences": len(self.test_trees),
        }

    def _benepar_results(self, variants: dict[str, list[dict[str, Any]]]) -> dict[str, Any]:
        """Return the keys "benepar" and "task" of results.json, for those that were run."""
        parsers = [
            {
                "input": settings.input,
                "encoder": settings.encoder or None,
                "minutes": None if settings.minutes == inf else settings.minutes,
                "steps": None if settings.steps == inf else settings.steps,
                "variants": variants[settings.input],
            }
            for settings in self.treebank.benepar
        ]
        results: dict[str, Any] = {"benepar": parsers} if parsers else {}
        if self.task:
            baseline = self._task_figures(self.neural.on_dependencies(self.task), {})
            results["task"] = self.task.sizes | {"dependencies": baseline}
        return results

    def _task_figures(self, counts: "Counts", others: dict[str, "Counts"]) -> Any:
        """Return the role labelling scores, with their differences from each of `others`."""
        from .task import task_figures

        return task_figures(counts, others, self.treebank.resamples, self.treebank.seed)

    def example(self) -> dict[str, Tree]:
        """Return one short test sentence in each variant, chosen to differ in the most variants."""
        scheme, trees = self.scheme, self.test_trees

        def versions(tree: Tree) -> dict[str, Tree]:
            """Return the tree in each variant, and also as read if its branches cross."""
            drawn = {
                name: changed
                for name, transforms in self.treebank.chains.items()
                if (changed := transforms(tree.copy(), scheme))
            }
            return {"as read": tree} | drawn if tree.crosses(scheme.is_content) else drawn

        def count_distinct(drawn: dict[str, Tree]) -> int:
            return len({frozenset(count_rules([tree])) for tree in drawn.values()})

        short = [tree for tree in trees if len(tree.words()) in _EXAMPLE_LENGTHS][:300]
        return max(
            map(versions, short or [min(trees, key=lambda t: len(t.words()))]), key=count_distinct
        )
