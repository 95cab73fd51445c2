"""Parsing one treebank in several variants of its annotation scheme, as in Kübler (2005)."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from math import inf
from typing import TYPE_CHECKING, Any

import numpy as np

from ..corpus.workers import Parallel
from ..diagnostics import logger
from ..errors import SemisrlError
from ..evaluation.bootstrap import Bootstrap
from ..progress import track
from ..treebank.benepar.settings import Settings
from ..treebank.corpus import TreebankReader, report_unknown_labels
from ..treebank.parameters import default_parameters
from ..treebank.parses import Parse
from ..treebank.parseval import Bracket, SentenceCounts, count_brackets, detailed_scores
from ..treebank.parsing import without_crossing_branches
from ..treebank.pcfg.parser import PCFG
from ..treebank.rules import count_rules, rules_per_category, unseen_counts
from ..treebank.splits import held_out_folds
from ..treebank.transforms import TransformChain
from ..treebank.tree import Tree
from .neural_runs import NeuralRuns
from .variants_config import TreebankConfig

if TYPE_CHECKING:
    from .task import Counts, Task

CONDITIONS = ("labelled", "with_functions")
_PCFG = "pcfg"
_EXAMPLE_LENGTHS = range(6, 15)


@dataclass
class _ParserRun:
    """The results of one parser on one variant, with or without functions, over all folds.

    `rules` counts the grammar of the first fold only.
    """

    has_functions: bool
    sentences: list[SentenceCounts] = field(default_factory=list)
    test_rules: Counter[str] = field(default_factory=Counter)
    rules: dict[str, dict[str, int]] = field(default_factory=dict)
    task: "Counts | None" = None

    def matched(self) -> list[list[Bracket]]:
        """Return each sentence's matched brackets. Functions must match if the run has them."""
        return [
            sentence.matched_with_functions if self.has_functions else sentence.matched
            for sentence in self.sentences
        ]


class VariantComparison:
    """Parses all variants of one treebank on the same folds, and compares their scores."""

    def __init__(
        self, treebank: TreebankConfig, workers: int | None, neural: NeuralRuns, task: "Task | None"
    ) -> None:
        self.treebank, self.neural = treebank, neural
        # Each variant runs in its own process, and spare workers become threads of the PCFG.
        self.threads = workers and max(1, workers // len(treebank.variants))
        self.task = task if treebank.has_task else None
        corpus = TreebankReader(treebank.paths, scheme=treebank.scheme, encoding=treebank.encoding)
        self.scheme, prepare = corpus.scheme, TransformChain("remove_empty,virtual_root")
        prepared = (
            prepare(tree, self.scheme) for tree in report_unknown_labels(corpus, self.scheme)
        )
        kept = [tree if len(tree.words()) <= treebank.max_words else None for tree in prepared]
        self.trees = [tree for tree in kept if tree]
        self.too_long = len(kept) - len(self.trees)
        self.folds = held_out_folds(self.trees, treebank.folds, treebank.seed)
        if not all(0 < len(fold) < len(self.trees) for fold in self.folds):
            raise SemisrlError(
                f"{treebank.name}: too few different sentences of at most {treebank.max_words} "
                "words to split into training and test sentences"
            )
        self.test_trees = [self.trees[index] for fold in self.folds for index in fold]

    def figures(self, parallel: Parallel) -> dict[str, Any]:
        """Run all variants, and return the treebank's entry in results.json."""
        treebank, baseline = self.treebank, None
        bootstrap = Bootstrap(len(self.test_trees), treebank.resamples, treebank.seed)
        variants: dict[str, list[dict[str, Any]]] = {}
        jobs = ((variant, variant[0]) for variant in treebank.variants.items())
        for (name, chain), (runs, nodes_per_word) in parallel.map(self._run_variant, jobs):
            baseline = baseline or runs
            for parser, parser_runs in runs.items():
                figures = {
                    key: _run_results(parser_runs[key], baseline[parser][key], bootstrap)
                    for key in CONDITIONS
                }
                for condition, run in parser_runs.items():
                    if run.task:
                        references = {
                            "change": baseline[parser][condition],
                            "functions": parser_runs["labelled"],
                        }
                        others = {
                            key: other.task or []
                            for key, other in references.items()
                            if other is not run
                        }
                        figures[condition]["task"] = self._task_figures(run.task, others)
                variants.setdefault(parser, []).append(
                    {
                        "name": name,
                        "transforms": chain.names,
                        "nodes_per_word": nodes_per_word,
                        **figures,
                    }
                )
                logger.info(
                    f"{treebank.name}, {name}{f', benepar on {parser}' * (parser != _PCFG)}: "
                    f"F1 {figures['labelled']['f1']:.2f}, "
                    f"with functions {figures['with_functions']['f1']:.2f}"
                )
        return (
            self._description()
            | {"variants": variants.pop(_PCFG)}
            | self._benepar_results(variants)
        )

    def _description(self) -> dict[str, Any]:
        """Return the treebank's settings and sentence counts for results.json."""
        settings = ("parser", "max_words", "folds", "seed", "resamples")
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

    def _run_variant(self, name: str) -> tuple[dict[str, dict[str, _ParserRun]], float]:
        """Parse one variant. Return its runs by parser and condition, and its nodes per word."""
        scheme = self.scheme
        scheme_changes, grammar_annotations, undo = self.treebank.variants[name].split()
        changed = (
            scheme_changes(tree.copy(), scheme) for tree in track(self.trees, f"Making {name}")
        )
        gold = list(without_crossing_branches(changed, scheme))
        runs: dict[str, dict[str, _ParserRun]] = {}
        # The functions are dropped in place, so the runs that have them come first.
        for condition in reversed(CONDITIONS):
            if condition != "with_functions":
                drop = TransformChain("drop_functions")
                gold = [drop(tree, scheme) for tree in gold]
            annotated = (
                [grammar_annotations(tree.copy(), scheme) for tree in gold]
                if grammar_annotations.names
                else gold
            )
            for settings in (None, *self.treebank.benepar):
                run = _ParserRun(condition == "with_functions")
                runs.setdefault(settings.input if settings else _PCFG, {})[condition] = run
                for fold in track(self.folds, f"Parsing {name}, {condition.replace('_', ' ')}"):
                    self._run_fold(run, gold, annotated, fold, undo, settings)
        nodes = sum(len(tree.phrases()) for tree in gold) / sum(len(tree.words()) for tree in gold)
        return runs, round(nodes, 4)

    def _run_fold(
        self,
        run: _ParserRun,
        gold: list[Tree],
        annotated: list[Tree],
        fold: list[int],
        undo: TransformChain,
        settings: Settings | None,
    ) -> None:
        """Train on the trees outside a fold, parse the fold, and add the counts to `run`.

        `annotated` is `gold` with the grammar annotations, which `undo` removes from the parses.
        The parser is benepar if `settings` is given, and otherwise the PCFG.
        """
        held_out = set(fold)
        training = [tree for index, tree in enumerate(annotated) if index not in held_out]
        test = [gold[index] for index in fold]
        if settings:
            runs_task = settings is self.treebank.benepar[-1] and fold is self.folds[0]
            task = self.task if runs_task else None
            trees, counts = self.neural.run(training, test, settings, self.scheme, task)
            parses: Iterable[Parse] = (Parse(tree, 0.0) for tree in trees)
            run.task = run.task or counts
        else:
            parses = PCFG(training, workers=self.threads).parse(test)
            training_rules = count_rules(training)
            run.test_rules.update(
                unseen_counts(training_rules, count_rules(annotated[index] for index in fold))
            )
            run.rules = run.rules or rules_per_category(training_rules)
        parameters = default_parameters(self.scheme)
        for tree, parse in zip(test, track(parses, "Sentences", len(test)), strict=True):
            parsed = undo(parse.tree, self.scheme)
            run.sentences.append(count_brackets(tree, parsed, parameters, parse.is_failed))

    def example(self) -> dict[str, Tree]:
        """Return one short test sentence in each variant, chosen to differ in the most variants."""
        scheme, trees = self.scheme, self.test_trees

        def versions(tree: Tree) -> dict[str, Tree]:
            """Return the tree in each variant, and also as read if its branches cross."""
            drawn = {
                name: transforms(tree.copy(), scheme)
                for name, transforms in self.treebank.variants.items()
            }
            return {"as read": tree} | drawn if tree.crosses(scheme.is_content) else drawn

        def count_distinct(drawn: dict[str, Tree]) -> int:
            return len({frozenset(count_rules([tree])) for tree in drawn.values()})

        short = [tree for tree in trees if len(tree.words()) in _EXAMPLE_LENGTHS][:300]
        return max(
            map(versions, short or [min(trees, key=lambda t: len(t.words()))]), key=count_distinct
        )


def _run_results(run: _ParserRun, baseline: _ParserRun, bootstrap: Bootstrap) -> dict[str, Any]:
    """Return a run's scores with bootstrap intervals, and its differences from the baseline."""
    figures = detailed_scores(run.sentences)
    for scores in figures, figures["parsed_only"]:
        scores |= scores.pop("with_functions")
    if run.test_rules:
        figures |= {
            "rules": sum(counts["expanding"] for counts in run.rules.values()),
            "rules_per_category": run.rules,
            "test_rules": dict(run.test_rules),
        }
    figures["f1_interval"] = bootstrap.interval(_f1_counts(run))
    if run is not baseline:
        shared = np.array(list(_shared_counts(run, baseline)))
        figures["f1_change"] = bootstrap.difference(_f1_counts(run), _f1_counts(baseline))
        figures["shared_recall_change"] = bootstrap.difference(shared[:, [0, 2]], shared[:, [1, 2]])
        figures["shared_brackets"] = int(shared[:, 2].sum())
    return figures


def _f1_counts(run: _ParserRun) -> Any:
    """Return the numerator and denominator of F1 for each sentence, for the bootstrap."""
    sizes = [len(sentence.gold) + len(sentence.parsed) for sentence in run.sentences]
    return np.array([[2 * len(matched) for matched in run.matched()], sizes]).T


def _shared_counts(run: _ParserRun, baseline: _ParserRun) -> Iterator[tuple[int, int, int]]:
    """Yield for each sentence the counts behind shared recall.

    These are the shared gold brackets that the run matched, those that the baseline matched, and
    the number of gold brackets that the two variants share.
    """
    for sentence, baseline_sentence, matched, baseline_matched in zip(
        run.sentences, baseline.sentences, run.matched(), baseline.matched(), strict=True
    ):
        shared = Counter(sentence.gold) & Counter(baseline_sentence.gold)
        counts = [(shared & Counter(brackets)).total() for brackets in (matched, baseline_matched)]
        yield counts[0], counts[1], shared.total()
