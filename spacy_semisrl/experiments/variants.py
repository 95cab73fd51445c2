"""Parsing one treebank in several variants of its annotation: the method of Kübler (2005)."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..errors import SemisrlError
from ..evaluation.bootstrap import Bootstrap
from ..notes import logger
from ..progress import track
from ..treebank.corpus import Corpus, covered
from ..treebank.parameters import default_parameters
from ..treebank.parseval import Bracket, Sentence, compare_trees, summary
from ..treebank.parsing import context_free, trainer
from ..treebank.rules import count_rules, rules_per_category, unseen_counts
from ..treebank.scheme import Scheme
from ..treebank.transforms import Chain
from ..treebank.tree import Tree
from .variants_config import Treebank

CONDITIONS = ("labelled", "with_functions")
_PARTS = 10
_EXAMPLE_LENGTHS = range(6, 15)


@dataclass
class _Run:
    """One variant in one condition, over all folds. The rules are those of the first fold."""

    has_functions: bool
    sentences: list[Sentence] = field(default_factory=list)
    test_rules: Counter[str] = field(default_factory=Counter)
    rules: dict[str, dict[str, int]] = field(default_factory=dict)

    def right(self) -> list[list[Bracket]]:
        return [s.right_with_functions if self.has_functions else s.right for s in self.sentences]


def compare_variants(
    treebank: Treebank, workers: int | None
) -> tuple[dict[str, Any], dict[str, Tree]]:
    """The figures, and one test sentence as each variant has it."""
    corpus = Corpus(treebank.paths, scheme=treebank.scheme, encoding=treebank.encoding)
    scheme, prepare = corpus.scheme, Chain("remove_empty,virtual_root")
    prepared = (prepare(tree, scheme) for tree in covered(corpus, scheme))
    fits = [tree if len(tree.words()) <= treebank.max_words else None for tree in prepared]
    trees = [tree for tree in fits if tree]
    folds = held_out_folds(trees, treebank.folds, treebank.seed)
    if not all(0 < len(fold) < len(trees) for fold in folds):
        raise SemisrlError(
            f"{treebank.name}: too few different sentences of at most {treebank.max_words} words "
            "to test on some and train on others"
        )
    tested = [at for fold in folds for at in fold]
    bootstrap = Bootstrap(len(tested), treebank.resamples, treebank.seed)
    variants, first = [], None
    for name, chain in treebank.variants.items():
        changes, annotations, undo = chain.split()
        changed = (changes(tree.copy(), scheme) for tree in track(trees, f"Making {name}"))
        gold = list(context_free(changed, scheme))
        runs = {}
        # The functions are dropped in place, so the run that has them comes first.
        for condition in reversed(CONDITIONS):
            run = runs[condition] = _Run(condition == "with_functions")
            if not run.has_functions:
                drop = Chain("drop_functions")
                gold = [drop(tree, scheme) for tree in gold]
            learned = [annotations(t.copy(), scheme) for t in gold] if annotations.names else gold
            for fold in track(folds, f"Parsing {name}, {condition.replace('_', ' ')}"):
                _run_fold(run, gold, learned, fold, undo, treebank, scheme, workers)
        first = first or runs
        figures = {key: _figures(runs[key], first[key], bootstrap) for key in CONDITIONS}
        nodes = sum(len(tree.phrases()) for tree in gold) / sum(len(tree.words()) for tree in gold)
        variants.append(
            {"name": name, "transforms": chain.names, "nodes_per_word": round(nodes, 4), **figures}
        )
        logger.info(
            f"{treebank.name}, {name}: F1 {figures['labelled']['f1']:.2f}, "
            f"with functions {figures['with_functions']['f1']:.2f}"
        )
    results = {
        "name": treebank.name,
        "note": treebank.note,
        "scheme": scheme.name,
        **{
            key: getattr(treebank, key)
            for key in ("parser", "max_words", "folds", "seed", "resamples")
        },
        "sentences": len(trees),
        "too_long": len(fits) - len(trees),
        "test_sentences": len(tested),
        "variants": variants,
    }
    return results, _example([trees[at] for at in tested], treebank, scheme)


def held_out_folds(trees: Sequence[Tree], folds: int, seed: int) -> list[list[int]]:
    """The test sentences of each fold, or a tenth of all for one. Repeats stay on one side."""
    places: dict[tuple[str | None, ...], list[int]] = {}
    for at, tree in enumerate(trees):
        places.setdefault(tuple(word.word for word in tree.words()), []).append(at)
    groups = list(places.values())
    random.Random(seed).shuffle(groups)
    step = folds if folds > 1 else _PARTS
    return [sorted(at for group in groups[fold::step] for at in group) for fold in range(folds)]


def _run_fold(
    run: _Run,
    gold: list[Tree],
    learned: list[Tree],
    fold: list[int],
    undo: Chain,
    treebank: Treebank,
    scheme: Scheme,
    workers: int | None,
) -> None:
    held_out = set(fold)
    training = [tree for at, tree in enumerate(learned) if at not in held_out]
    test = [gold[at] for at in fold]
    parses = trainer(treebank.parser)(training, workers=workers).parse(test)
    parameters = default_parameters(scheme)
    for tree, found in zip(test, track(parses, "Sentences", len(test)), strict=True):
        parsed = undo(found.tree, scheme)
        run.sentences.append(compare_trees(tree, parsed, parameters, found.is_failed))
    known = count_rules(training)
    run.test_rules.update(unseen_counts(known, count_rules(learned[at] for at in fold)))
    run.rules = run.rules or rules_per_category(known)


def _figures(run: _Run, first: _Run, bootstrap: Bootstrap) -> dict[str, Any]:
    figures = summary(run.sentences)
    for scores in figures, figures["parsed_only"]:
        scores |= scores.pop("with_functions")
    figures |= {
        "rules": sum(counts["expanding"] for counts in run.rules.values()),
        "rules_per_category": run.rules,
        "test_rules": dict(run.test_rules),
        "f1_interval": bootstrap.interval(_f1_parts(run)),
    }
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


def _example(trees: list[Tree], treebank: Treebank, scheme: Scheme) -> dict[str, Tree]:
    """Of the short sentences, the first that looks different in the most variants."""

    def versions(tree: Tree) -> dict[str, Tree]:
        drawn = {name: chain(tree.copy(), scheme) for name, chain in treebank.variants.items()}
        return {"as read": tree} | drawn if tree.crosses(scheme.is_content) else drawn

    def variety(drawn: dict[str, Tree]) -> int:
        return len({frozenset(count_rules([tree])) for tree in drawn.values()})

    short = [tree for tree in trees if len(tree.words()) in _EXAMPLE_LENGTHS][:300]
    return max(map(versions, short or [min(trees, key=lambda t: len(t.words()))]), key=variety)
