"""Training and running the parsers on one variant of a treebank. This is what a worker does."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ...corpus.cache import code_digest, digest
from ...experiments.result_cache import ResultCache
from ...util.errors import SemisrlError, located
from ...util.progress import track
from ..analysis.error_types import errors_of
from ..benepar.settings import Settings
from ..corpus import TreebankReader
from ..parameters import default_parameters
from ..parses import Parse, PreorderNode, node_from_preorder, to_preorder
from ..parseval import count_brackets
from ..parsing import without_crossing_branches, without_empty_elements
from ..pcfg.grammar import grammar_rules, without_start
from ..pcfg.parser import PCFG
from ..rules import Rule, count_rules, rules_per_category, unseen_counts
from ..splits import held_out_folds
from ..transforms import TransformChain
from ..transforms.crossing import virtual_root
from ..transforms.restoring import restore_crossing
from ..transforms.shape import drop_functions
from ..tree import Tree
from .variants_config import TreebankConfig
from .variants_folder import GOLD, PCFG_RUN, as_brackets, run_name
from .variants_scores import ParserRun

if TYPE_CHECKING:
    from .task import Task

CONDITIONS = ("labelled", "with_functions")
# Built-in transforms drop no tree, and what they refuse they refuse in nearly every tree.
_TREES_TO_CHECK = 200
# The parses of a variant that has only these can be scored against the trees as they were read.
_RESOLVING = {"resolve_crossing", "resolve_crossing_with_traces"}

# Trees by their index in the treebank
_Trees = dict[int, Tree]
# Parses as the cache keeps them: the nodes of each, and whether it failed
_ParseData = list[tuple[list[PreorderNode], bool]]


class VariantOutcome(NamedTuple):
    """A variant's runs by parser and condition, and the text of each of its files by its stem."""

    runs: dict[str, dict[str, ParserRun]]
    texts: dict[str, str]
    nodes_per_word: float


class VariantRunner:
    """One treebank, read and split, with all that is needed to parse any of its variants.

    Making one tries each variant, so a mistake shows before any parse. The folder `runs` keeps the
    finished folds and benepar's checkpoints.

    `dropped` has the indices of the trees that each variant drops. A fold trains on the variant's
    trees outside `held_out`, and tests on `folds`: those of them that every variant keeps.
    """

    def __init__(
        self, treebank: TreebankConfig, workers: int | None, runs: Path | None, task: "Task | None"
    ) -> None:
        self.treebank, self.task = treebank, task if treebank.task else None
        self._workers, self._runs, self.cache = workers, runs, ResultCache(runs)
        corpus = TreebankReader(
            treebank.paths,
            scheme=treebank.scheme,
            encoding=treebank.encoding,
            skip_invalid=treebank.skip_invalid,
        )
        corpus.report_unknown_labels()
        self.scheme, self.too_long = corpus.scheme, 0
        self.trees: list[Tree] = []
        for tree in filter(None, without_empty_elements(corpus, self.scheme)):
            if len(tree.words()) > treebank.max_words:
                self.too_long += 1
            else:
                virtual_root(tree, self.scheme)
                self.trees.append(tree)
        self.dropped = {name: self._check_variant(name) for name in treebank.variants}
        untested = set[int]().union(*self.dropped.values())
        self.held_out = held_out_folds(self.trees, treebank.folds, treebank.seed)
        self.folds = [[index for index in fold if index not in untested] for fold in self.held_out]
        if not all(0 < len(fold) < len(self.trees) - len(untested) for fold in self.folds):
            kept = " that no variant drops" if untested else ""
            raise SemisrlError(
                f"{treebank.name}: too few different sentences of at most {treebank.max_words} "
                f"words{kept} to split into training and test sentences"
            )
        self.tested = [index for fold in self.folds for index in fold]

    def _check_variant(self, name: str) -> set[int]:
        """Try a variant's transforms, and return the indices of the trees that they drop."""
        scheme_changes, grammar_annotations, undo = self.treebank.chains[name].split()
        chain = TransformChain(
            [*scheme_changes.names, "resolve_crossing", *grammar_annotations.names]
        )
        is_built_in = chain.is_built_in and undo.is_built_in
        trees = self.trees[:_TREES_TO_CHECK] if is_built_in else self.trees
        skip_invalid = self.treebank.skip_invalid and not is_built_in
        with located(f"{self.treebank.name}, variant {name}"):
            copies = (tree.copy() for tree in track(trees, f"Checking {name}"))
            annotated = chain.apply_to_all(copies, self.scheme, skip_invalid)
            undone = (tree and undo.undo_in(tree, self.scheme) for tree in annotated)
            return {index for index, tree in enumerate(undone) if tree is None}

    def run(self, name: str) -> VariantOutcome:
        """Parse one variant with each parser, with and without functions."""
        scheme_changes, grammar_annotations, undo = self.treebank.chains[name].split()
        kept = {i: tree for i, tree in enumerate(self.trees) if i not in self.dropped[name]}
        changed = self._transformed(kept, scheme_changes, name).values()
        gold = dict(zip(kept, without_crossing_branches(changed, self.scheme), strict=True))
        is_scored_as_read = _RESOLVING.issuperset(scheme_changes.names) and any(
            self.trees[index].crosses(self.scheme.is_content) for index in self.tested
        )
        runs: dict[str, dict[str, ParserRun]] = {}
        texts = {GOLD: as_brackets(gold[index] for index in self.tested)}
        # The functions are dropped in place, so the runs that have them come first.
        for condition in reversed(CONDITIONS):
            has_functions = condition == "with_functions"
            if not has_functions:
                for tree in gold.values():
                    drop_functions(tree, self.scheme)
            annotated = gold
            if grammar_annotations.names:
                annotated = self._transformed(gold, grammar_annotations, name)
            for settings in (None, *self.treebank.benepar):
                parser, run = settings.input if settings else PCFG_RUN, ParserRun(has_functions)
                results = (
                    self._benepar_parses(run, gold, annotated, settings)
                    if settings
                    else self._pcfg_parses(run, gold, annotated)
                )
                description = f"Parsing {name}, {condition.replace('_', ' ')}"
                lines = []
                results = track(results, description, len(self.tested))
                for index, (tree, is_failed) in zip(self.tested, results, strict=True):
                    parsed = undo.undo_in(tree, self.scheme)
                    lines.append(as_brackets([parsed]))
                    as_read = self.trees[index] if is_scored_as_read and has_functions else None
                    self._score(run, gold[index], parsed, is_failed, as_read)
                runs.setdefault(parser, {})[condition] = run
                texts[run_name(parser, has_functions)] = "".join(lines)
        phrases = sum(len(tree.phrases()) for tree in gold.values())
        words = sum(len(tree.words()) for tree in gold.values())
        return VariantOutcome(runs, texts, round(phrases / words, 4))

    def _transformed(self, trees: _Trees, transforms: TransformChain, name: str) -> _Trees:
        """Return transformed copies of trees that the check of the variant has kept."""
        changed = {}
        for index, tree in track(trees.items(), f"Making {name}"):
            if not (result := transforms(tree.copy(), self.scheme)):
                raise SemisrlError(
                    f"{tree.origin}: the variant {name} drops this tree only sometimes"
                )
            changed[index] = result
        return changed

    def _score(
        self, run: ParserRun, gold: Tree, parsed: Tree, is_failed: bool, as_read: Tree | None
    ) -> None:
        """Add the counts of a parse to a run. With `as_read`, the parse's traces are undone."""
        parameters = default_parameters(self.scheme)
        run.sentences.append(counts := count_brackets(gold, parsed, parameters, is_failed))
        if not run.has_functions:
            run.errors.append(errors_of(counts, self.scheme, parameters))
        if as_read:
            restore_crossing(parsed, self.scheme)
            run.against_crossing.append(count_brackets(as_read, parsed, parameters, is_failed))

    def _benepar_parses(
        self, run: ParserRun, gold: _Trees, annotated: _Trees, settings: Settings
    ) -> Iterator[tuple[Tree, bool]]:
        """Yield each test sentence's parse by benepar, which never fails, and run the task."""
        for number, (held_out, fold) in enumerate(zip(self.held_out, self.folds, strict=True)):
            excluded = set(held_out)
            training = [tree for index, tree in annotated.items() if index not in excluded]
            task = self.task if settings is self.treebank.benepar[-1] and not number else None
            test = [gold[index] for index in fold]
            done = self._benepar_fold(training, test, settings, task)
            run.task = run.task or done["task"]
            yield from _rebuilt(test, done["parses"])

    def _benepar_fold(
        self, training: list[Tree], test: list[Tree], settings: Settings, task: "Task | None"
    ) -> Any:
        """Return a fold's "parses" and the counts of the "task", from the cache if possible."""
        trees = [digest(*(repr(tree.root.walk()) for tree in part)) for part in (training, test)]
        inputs = trees, repr(settings), self.scheme.name, task and task.identity
        name = digest(code_digest(), *map(repr, inputs))[:12]
        checkpoint = self._runs and self._runs / f"benepar-{name}.checkpoint"

        def work() -> dict[str, Any]:
            from ..benepar.training import train

            threads = self._workers and 1
            model = train(training, settings, self.scheme, checkpoint=checkpoint, workers=threads)
            return {"parses": _as_data(model.parse(test)), "task": task and task.counts(model)}

        done = self.cache.step("benepar", work, *inputs)
        if checkpoint:
            checkpoint.unlink(missing_ok=True)
        return done

    def _pcfg_parses(
        self, run: ParserRun, gold: _Trees, annotated: _Trees
    ) -> Iterator[tuple[Tree, bool]]:
        """Yield each test sentence's parse by the PCFG and whether it failed, and count rules."""
        all_rules = grammar_rules(annotated.values())
        for held_out, fold in zip(self.held_out, self.folds, strict=True):
            rules = all_rules - grammar_rules(annotated[i] for i in held_out if i in annotated)
            run.test_rules.update(unseen_counts(rules, count_rules(annotated[i] for i in fold)))
            run.rules = run.rules or rules_per_category(without_start(rules))
            test = [gold[index] for index in fold]
            yield from _rebuilt(test, self._pcfg_fold(rules, test))

    def _pcfg_fold(self, rules: Counter[Rule], test: list[Tree]) -> Any:
        """Return a fold's parses, from the cache if possible."""
        fallback = self.treebank.fallback
        # Each variant runs in its own process, and spare workers become threads of the PCFG.
        threads = self._workers and max(1, self._workers // len(self.treebank.variants))

        def work() -> _ParseData:
            parses = PCFG(rules, workers=threads, fallback=fallback).parse(test)
            return _as_data(track(parses, "Sentences of the fold", len(test)))

        sentences = [[tree.root.label, *(word.label for word in tree.words())] for tree in test]
        inputs = digest(repr(sorted(rules.items())), repr(sentences))
        return self.cache.step("pcfg", work, inputs, fallback)


def _as_data(parses: Iterable[Parse]) -> _ParseData:
    return [(to_preorder(parse.tree), parse.is_failed) for parse in parses]


def _rebuilt(test: list[Tree], parses: _ParseData) -> Iterator[tuple[Tree, bool]]:
    """Yield each parse over the words of its test tree, and whether it failed."""
    for tree, (nodes, is_failed) in zip(test, parses, strict=True):
        yield replace(tree, root=node_from_preorder(nodes, tree.words())), is_failed
