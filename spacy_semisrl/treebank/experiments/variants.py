"""Parsing one treebank in several variants of its annotation scheme, as in Kübler (2005)."""

from collections import defaultdict
from dataclasses import replace
from math import inf
from typing import Any

from ...corpus.workers import Parallel
from ...evaluation.bootstrap import Bootstrap
from ...util.diagnostics import logger
from ..parseval import SentenceCounts
from ..reports.tables import file_names
from ..rules import count_rules
from ..tree import Tree
from .variants_folder import PCFG_RUN, ComparisonFolder
from .variants_runs import CONDITIONS, VariantRunner
from .variants_scores import ParserRun, common_results, run_results

_EXAMPLE_LENGTHS = range(6, 15)


def treebank_figures(
    runner: VariantRunner, parallel: Parallel, folder: ComparisonFolder | None, place: str
) -> dict[str, Any]:
    """Run all variants on the same folds, and return the treebank's entry in results.json.

    The split and the parses are written to `place` in the folder, if there is one.
    """
    treebank, baseline = runner.treebank, None
    variants: dict[str, list[dict[str, Any]]] = {}
    places = {name: f"{place}/{file}" for name, file in file_names(treebank.variants).items()}
    if folder:
        folder.write_split(place, runner.trees, runner.folds)
    # By parser and condition, and then by variant
    counts: dict[tuple[str, str], dict[str, list[SentenceCounts]]] = defaultdict(dict)
    jobs = ((name, name) for name in treebank.variants)
    for name, outcome in parallel.map(runner.run, jobs):
        if folder:
            folder.write_variant(places[name], outcome.texts)
        baseline = baseline or outcome.runs
        for parser, runs in outcome.runs.items():
            figures = _run_figures(runner, runs, baseline[parser])
            for condition, its in runs.items():
                # Only the gold brackets and those found are needed, and all variants are kept.
                counts[parser, condition][name] = [replace(s, parsed=[]) for s in its.sentences]
            variants.setdefault(parser, []).append(
                {
                    "name": name,
                    "transforms": treebank.chains[name].names,
                    "folder": places[name],
                    "dropped": len(runner.dropped[name]),
                    "nodes_per_word": outcome.nodes_per_word,
                    **figures,
                }
            )
            run = name if parser == PCFG_RUN else f"{name}, benepar on {parser}"
            logger.info(
                f"{treebank.name}, {run}: F1 {figures['labelled']['f1']:.2f}, "
                f"with functions {figures['with_functions']['f1']:.2f}"
            )
    bootstrap = Bootstrap(len(runner.tested), treebank.resamples, treebank.seed)
    for (parser, condition), sentences in counts.items():
        common = common_results(sentences, condition == "with_functions", bootstrap)
        for variant in variants[parser] if common else ():
            variant[condition]["common_recall"] = common[variant["name"]]
    settings = ("parser", "max_words", "folds", "seed", "resamples", "fallback")
    return {
        "name": treebank.name,
        "note": treebank.note,
        "scheme": runner.scheme.name,
        **{key: getattr(treebank, key) for key in settings},
        "sentences": len(runner.trees),
        "too_long": runner.too_long,
        "test_sentences": len(runner.tested),
        "folder": place,
        "variants": variants[PCFG_RUN],
        **_benepar_results(runner, variants),
    }


def _run_figures(
    runner: VariantRunner, runs: dict[str, ParserRun], baseline: dict[str, ParserRun]
) -> dict[str, dict[str, Any]]:
    """Return the figures of one parser on one variant, without and with functions."""
    resamples, seed = runner.treebank.resamples, runner.treebank.seed
    bootstrap = Bootstrap(len(runner.tested), resamples, seed)
    figures = {key: run_results(runs[key], baseline[key], bootstrap) for key in CONDITIONS}
    for condition, run in runs.items():
        if runner.task and run.task:
            references = {"change": baseline[condition], "functions": runs["labelled"]}
            others = {k: other.task or [] for k, other in references.items() if other is not run}
            figures[condition]["task"] = runner.task.figures(run.task, others, resamples, seed)
    return figures


def _benepar_results(
    runner: VariantRunner, variants: dict[str, list[dict[str, Any]]]
) -> dict[str, Any]:
    """Return the keys "benepar" and "task" of results.json, for those that were run."""
    treebank = runner.treebank
    parsers = [
        {
            "input": settings.input,
            "encoder": settings.encoder or None,
            "minutes": None if settings.minutes == inf else settings.minutes,
            "steps": None if settings.steps == inf else settings.steps,
            "variants": variants[settings.input],
        }
        for settings in treebank.benepar
    ]
    results: dict[str, Any] = {"benepar": parsers} if parsers else {}
    if task := runner.task:
        counts = runner.cache.step("dependencies", lambda: task.counts(None), task.identity)
        baseline = task.figures(counts, {}, treebank.resamples, treebank.seed)
        results["task"] = task.sizes | {"dependencies": baseline}
    return results


def example_sentence(runner: VariantRunner) -> dict[str, Tree]:
    """Return one short test sentence in each variant, chosen to differ in the most variants."""
    scheme, trees = runner.scheme, [runner.trees[index] for index in runner.tested]

    def versions(tree: Tree) -> dict[str, Tree]:
        """Return the tree in each variant, and also as read if its branches cross."""
        drawn = {
            name: changed
            for name, transforms in runner.treebank.chains.items()
            if (changed := transforms(tree.copy(), scheme))
        }
        return {"as read": tree} | drawn if tree.crosses(scheme.is_content) else drawn

    def count_distinct(drawn: dict[str, Tree]) -> int:
        return len({frozenset(count_rules([tree])) for tree in drawn.values()})

    short = [tree for tree in trees if len(tree.words()) in _EXAMPLE_LENGTHS][:300]
    candidates = short or [min(trees, key=lambda tree: len(tree.words()))]
    return max(map(versions, candidates), key=count_distinct)
