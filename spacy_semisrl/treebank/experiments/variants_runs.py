"""Training and running the parsers on one variant of a treebank. This is what a worker does."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

from ...corpus.cache import digest
from ...experiments.result_cache import ResultCache
from ...util.errors import SemisrlError
from ...util.progress import track
from ..analysis.error_types import errors_of
from ..benepar.settings import Settings
from ..parameters import default_parameters
from ..parses import node_from_preorder, to_preorder
from ..parseval import count_brackets
from ..parsing import without_crossing_branches
from ..pcfg.grammar import grammar_rules, without_start
from ..pcfg.parser import PCFG
from ..rules import Rule, count_rules, rules_per_category, unseen_counts
from ..scheme import Scheme
from ..transforms import TransformChain
from ..transforms.restoring import restore_crossing
from ..transforms.shape import drop_functions
from ..tree import Tree
from .neural_runs import NeuralRuns
from .variants_config import TreebankConfig
from .variants_folder import GOLD, PCFG_RUN, as_brackets, run_name
from .variants_scores import ParserRun

if TYPE_CHECKING:
    from .task import Task

CONDITIONS = ("labelled", "with_functions")
# The parses of a variant that has only these can be scored against the trees as they were read.
_RESOLVING = {"resolve_crossing", "resolve_crossing_with_traces"}

# Trees by their index in the treebank
_Trees = dict[int, Tree]


class VariantOutcome(NamedTuple):
    """A variant's runs by parser and condition, and the text of each of its files by its stem."""

    runs: dict[str, dict[str, ParserRun]]
    texts: dict[str, str]
    nodes_per_word: float


@dataclass
class VariantRunner:
    """All that is needed to parse any variant of one treebank.

    `dropped` has the indices of the trees that each variant drops. A fold trains on the variant's
    trees outside `held_out`, and tests on `folds`: those of them that every variant keeps.
    """

    treebank: TreebankConfig
    scheme: Scheme
    trees: list[Tree]
    dropped: dict[str, set[int]]
    held_out: list[list[int]]
    folds: list[list[int]]
    threads: int | None
    cache: ResultCache
    neural: NeuralRuns
    task: "Task | None"

    def run(self, name: str) -> VariantOutcome:
        """Parse one variant with each parser, with and without functions."""
        scheme_changes, grammar_annotations, undo = self.treebank.chains[name].split()
        kept = {i: tree for i, tree in enumerate(self.trees) if i not in self.dropped[name]}
        changed = self._transformed(kept, scheme_changes, name).values()
        gold = dict(zip(kept, without_crossing_branches(changed, self.scheme), strict=True))
        tested = [index for fold in self.folds for index in fold]
        is_scored_as_read = _RESOLVING.issuperset(scheme_changes.names) and any(
            self.trees[index].crosses(self.scheme.is_content) for index in tested
        )
        runs: dict[str, dict[str, ParserRun]] = {}
        texts = {GOLD: as_brackets(gold[index] for index in tested)}
        # The functions are dropped in place, so the runs that have them come first.
        for condition in reversed(CONDITIONS):
            has_functions = condition == "with_functions"
            for tree in () if has_functions else gold.values():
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
                for index, (tree, is_failed) in zip(
                    tested, track(results, description, len(tested)), strict=True
                ):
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
            parses, counts = self.neural.run(training, test, settings, self.scheme, task)
            run.task = run.task or counts
            yield from ((tree, False) for tree in parses)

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
            for tree, (nodes, is_failed) in zip(test, self._parse_fold(rules, test), strict=True):
                yield replace(tree, root=node_from_preorder(nodes, tree.words())), is_failed

    def _parse_fold(self, rules: Counter[Rule], test: list[Tree]) -> Any:
        """Return the nodes of each parse and whether it failed, from the cache if possible."""
        fallback = self.treebank.fallback

        def work() -> list[tuple[object, bool]]:
            parses = PCFG(rules, workers=self.threads, fallback=fallback).parse(test)
            return [
                (to_preorder(parse.tree), parse.is_failed)
                for parse in track(parses, "Sentences of the fold", len(test))
            ]

        sentences = [[tree.root.label, *(word.label for word in tree.words())] for tree in test]
        inputs = digest(repr(sorted(rules.items())), repr(sentences))
        return self.cache.step("pcfg", work, inputs, fallback)
