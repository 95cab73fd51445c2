"""Parsing one treebank in several variants of its annotation: the method of Kübler (2005)."""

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
from ..treebank.corpus import Corpus, covered
from ..treebank.parameters import default_parameters
from ..treebank.parses import Parse
from ..treebank.parseval import Bracket, Sentence, compare_trees, summary
from ..treebank.parsing import context_free
from ..treebank.pcfg.parser import PCFG
from ..treebank.rules import count_rules, rules_per_category, unseen_counts
from ..treebank.splits import held_out_folds
from ..treebank.transforms import Chain
from ..treebank.tree import Tree
from .neural_runs import NeuralRuns
from .variants_config import Treebank

if TYPE_CHECKING:
    from .task import Counts, Task

CONDITIONS = ("labelled", "with_functions")
_PCFG = "pcfg"
_EXAMPLE_LENGTHS = range(6, 15)


@dataclass
class _Run:
    """One variant in one condition, over all folds. The rules are those of the first fold."""

    has_functions: bool
    sentences: list[Sentence] = field(default_factory=list)
    test_rules: Counter[str] = field(default_factory=Counter)
    rules: dict[str, dict[str, int]] = field(default_factory=dict)
    task: "Counts | None" = None

    def right(self) -> list[list[Bracket]]:
        return [s.right_with_functions if self.has_functions else s.right for s in self.sentences]


class Comparison:
    """All of one treebank's variants are parsed on the same folds."""

    def __init__(
        self, treebank: Treebank, workers: int | None, neural: NeuralRuns, task: "Task | None"
    ) -> None:
        self.treebank, self.neural = treebank, neural
        # The workers take a variant each, and the PCFG's threads those that are left over.
        self.threads = workers and max(1, workers // len(treebank.variants))
        self.task = task if treebank.has_task else None
        corpus = Corpus(treebank.paths, scheme=treebank.scheme, encoding=treebank.encoding)
        self.scheme, prepare = corpus.scheme, Chain("remove_empty,virtual_root")
        prepared = (prepare(tree, self.scheme) for tree in covered(corpus, self.scheme))
        fits = [tree if len(tree.words()) <= treebank.max_words else None for tree in prepared]
        self.trees = [tree for tree in fits if tree]
        self.too_long = len(fits) - len(self.trees)
        self.folds = held_out_folds(self.trees, treebank.folds, treebank.seed)
        if not all(0 < len(fold) < len(self.trees) for fold in self.folds):
            raise SemisrlError(
                f"{treebank.name}: too few different sentences of at most {treebank.max_words} "
                "words to test on some and train on others"
            )
        self.tested = [self.trees[at] for fold in self.folds for at in fold]

    def figures(self, parallel: Parallel) -> dict[str, Any]:
        treebank, first = self.treebank, None
        bootstrap = Bootstrap(len(self.tested), treebank.resamples, treebank.seed)
        variants: dict[str, list[dict[str, Any]]] = {}
        jobs = ((variant, variant[0]) for variant in treebank.variants.items())
        for (name, chain), (runs, nodes) in parallel.map(self._runs, jobs):
            first = first or runs
            for parser, own in runs.items():
                figures = {k: _figures(own[k], first[parser][k], bootstrap) for k in CONDITIONS}
                for condition, run in own.items():
                    if run.task:
                        others = {"change": first[parser][condition], "functions": own["labelled"]}
                        figures[condition]["task"] = self._task_figures(
                            run.task,
                            {k: its.task or [] for k, its in others.items() if its is not run},
                        )
                variants.setdefault(parser, []).append(
                    {"name": name, "transforms": chain.names, "nodes_per_word": nodes, **figures}
                )
                logger.info(
                    f"{treebank.name}, {name}{f', benepar on {parser}' * (parser != _PCFG)}: "
                    f"F1 {figures['labelled']['f1']:.2f}, "
                    f"with functions {figures['with_functions']['f1']:.2f}"
                )
        return self._described() | {"variants": variants.pop(_PCFG)} | self._of_benepar(variants)

    def _described(self) -> dict[str, Any]:
        settings = ("parser", "max_words", "folds", "seed", "resamples")
        return {
            "name": self.treebank.name,
            "note": self.treebank.note,
            "scheme": self.scheme.name,
            **{key: getattr(self.treebank, key) for key in settings},
            "sentences": len(self.trees),
            "too_long": self.too_long,
            "test_sentences": len(self.tested),
        }

    def _of_benepar(self, variants: dict[str, list[dict[str, Any]]]) -> dict[str, Any]:
        parsers = [
            {
                "input": its.input,
                "encoder": its.encoder or None,
                "minutes": None if its.minutes == inf else its.minutes,
                "steps": None if its.steps == inf else its.steps,
                "variants": variants[its.input],
            }
            for its in self.treebank.benepar
        ]
        found: dict[str, Any] = {"benepar": parsers} if parsers else {}
        if self.task:
            baseline = self._task_figures(self.neural.on_dependencies(self.task), {})
            found["task"] = self.task.sizes | {"dependencies": baseline}
        return found

    def _task_figures(self, counts: "Counts", others: dict[str, "Counts"]) -> Any:
        from .task import task_figures

        return task_figures(counts, others, self.treebank.resamples, self.treebank.seed)

    def _runs(self, name: str) -> tuple[dict[str, dict[str, _Run]], float]:
        """Each parser's run in each condition, and the variant's nodes per word."""
        scheme, (changes, annotations, undo) = self.scheme, self.treebank.variants[name].split()
        changed = (changes(tree.copy(), scheme) for tree in track(self.trees, f"Making {name}"))
        gold = list(context_free(changed, scheme))
        runs: dict[str, dict[str, _Run]] = {}
        # The functions are dropped in place, so the runs that have them come first.
        for condition in reversed(CONDITIONS):
            if condition != "with_functions":
                drop = Chain("drop_functions")
                gold = [drop(tree, scheme) for tree in gold]
            learned = [annotations(t.copy(), scheme) for t in gold] if annotations.names else gold
            for settings in (None, *self.treebank.benepar):
                run = _Run(condition == "with_functions")
                runs.setdefault(settings.input if settings else _PCFG, {})[condition] = run
                for fold in track(self.folds, f"Parsing {name}, {condition.replace('_', ' ')}"):
                    self._run_fold(run, gold, learned, fold, undo, settings)
        nodes = sum(len(tree.phrases()) for tree in gold) / sum(len(tree.words()) for tree in gold)
        return runs, round(nodes, 4)

    def _run_fold(
        self,
        run: _Run,
        gold: list[Tree],
        learned: list[Tree],
        fold: list[int],
        undo: Chain,
        settings: Settings | None,
    ) -> None:
        held_out = set(fold)
        training = [tree for at, tree in enumerate(learned) if at not in held_out]
        test = [gold[at] for at in fold]
        if settings:
            does_task = settings is self.treebank.benepar[-1] and fold is self.folds[0]
            task = self.task if does_task else None
            trees, counts = self.neural.run(training, test, settings, self.scheme, task)
            parses: Iterable[Parse] = (Parse(tree, 0.0) for tree in trees)
            run.task = run.task or counts
        else:
            parses = PCFG(training, workers=self.threads).parse(test)
            known = count_rules(training)
            run.test_rules.update(unseen_counts(known, count_rules(learned[at] for at in fold)))
            run.rules = run.rules or rules_per_category(known)
        parameters = default_parameters(self.scheme)
        for tree, found in zip(test, track(parses, "Sentences", len(test)), strict=True):
            parsed = undo(found.tree, self.scheme)
            run.sentences.append(compare_trees(tree, parsed, parameters, found.is_failed))

    def example(self) -> dict[str, Tree]:
        """Of the short sentences, the first that looks different in the most variants."""
        scheme, trees = self.scheme, self.tested

        def versions(tree: Tree) -> dict[str, Tree]:
            drawn = {name: its(tree.copy(), scheme) for name, its in self.treebank.variants.items()}
            return {"as read": tree} | drawn if tree.crosses(scheme.is_content) else drawn

        def variety(drawn: dict[str, Tree]) -> int:
            return len({frozenset(count_rules([tree])) for tree in drawn.values()})

        short = [tree for tree in trees if len(tree.words()) in _EXAMPLE_LENGTHS][:300]
        return max(map(versions, short or [min(trees, key=lambda t: len(t.words()))]), key=variety)


def _figures(run: _Run, first: _Run, bootstrap: Bootstrap) -> dict[str, Any]:
    figures = summary(run.sentences)
    for scores in figures, figures["parsed_only"]:
        scores |= scores.pop("with_functions")
    if run.test_rules:
        figures |= {
            "rules": sum(counts["expanding"] for counts in run.rules.values()),
            "rules_per_category": run.rules,
            "test_rules": dict(run.test_rules),
        }
    figures["f1_interval"] = bootstrap.interval(_f1_parts(run))
    if run is not first:
        shared = np.array(list(_shared_counts(run, first)))
        figures["f1_change"] = bootstrap.difference(_f1_parts(run), _f1_parts(first))
        figures["shared_recall_change"] = bootstrap.difference(shared[:, [0, 2]], shared[:, [1, 2]])
        figures["shared_brackets"] = int(shared[:, 2].sum())
    return figures


def _f1_parts(run: _Run) -> Any:
    sizes = [len(sentence.gold) + len(sentence.parsed) for sentence in run.sentences]
    return np.array([[2 * len(right) for right in run.right()], sizes]).T


def _shared_counts(run: _Run, first: _Run) -> Iterator[tuple[int, int, int]]:
    """Of the gold brackets that both variants have: how many each finds, and how many there are."""
    for ours, theirs, our_right, their_right in zip(
        run.sentences, first.sentences, run.right(), first.right(), strict=True
    ):
        shared = Counter(ours.gold) & Counter(theirs.gold)
        found = [(shared & Counter(right)).total() for right in (our_right, their_right)]
        yield found[0], found[1], shared.total()
