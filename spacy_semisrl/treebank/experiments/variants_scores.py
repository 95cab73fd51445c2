"""The scores of one parser on one variant of a treebank, and how it compares with the others."""

from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from ...evaluation.bootstrap import Bootstrap
from ..analysis.error_types import BracketError, count_confusions, count_errors
from ..analysis.shared import SharedBrackets
from ..parseval import SentenceCounts, detailed_scores, f1_parts, total_scores

if TYPE_CHECKING:
    from .task import Counts


@dataclass
class ParserRun:
    """The results of one parser on one variant, with or without functions, over all folds.

    `rules` counts the grammar of the first fold only. `errors` are those of each sentence, in a run
    without functions. `against_crossing` has the counts of a run with functions against the trees
    as read, where their branches cross and the variant has only resolved that.
    """

    has_functions: bool
    sentences: list[SentenceCounts] = field(default_factory=list)
    errors: list[list[BracketError]] = field(default_factory=list)
    against_crossing: list[SentenceCounts] = field(default_factory=list)
    test_rules: Counter[str] = field(default_factory=Counter)
    rules: dict[str, dict[str, int]] = field(default_factory=dict)
    task: "Counts | None" = None


def run_results(run: ParserRun, baseline: ParserRun, bootstrap: Bootstrap) -> dict[str, Any]:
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
    figures["confusions"] = count_confusions(run.sentences)
    if run.errors:
        figures["errors"] = count_errors(run.errors)
    if run.against_crossing:
        figures["against_crossing"] = total_scores(run.against_crossing)
    figures["f1_interval"] = bootstrap.interval(_f1_parts(run))
    if run is not baseline:
        figures["f1_change"] = bootstrap.difference(_f1_parts(run), _f1_parts(baseline))
        figures |= _shared_results(run, baseline, bootstrap)
    return figures


def _f1_parts(run: ParserRun) -> Any:
    return np.array([f1_parts(sentence, run.has_functions) for sentence in run.sentences])


def _shared_results(run: ParserRun, baseline: ParserRun, bootstrap: Bootstrap) -> dict[str, Any]:
    """Return the change of recall on the shared gold brackets, in all and by type of error."""
    shared = list(map(SharedBrackets, run.sentences, baseline.sentences))
    sizes = np.array([brackets.count for brackets in shared])

    def change(own: Any, other: Any) -> Any:
        return bootstrap.difference(np.stack([own, sizes], 1), np.stack([other, sizes], 1))

    found, found_before = (
        np.array([brackets.matched(side, run.has_functions) for brackets in shared])
        for side in (0, 1)
    )
    figures = {
        "shared_recall_change": change(found, found_before),
        "shared_brackets": int(sizes.sum()),
        "sentences_won": int((found > found_before).sum()),
        "sentences_lost": int((found < found_before).sum()),
    }
    if run.errors:
        missed, missed_before = (
            [brackets.missed_by_type(side, e) for brackets, e in zip(shared, errors, strict=True)]
            for side, errors in enumerate((run.errors, baseline.errors))
        )
        # Fewer misses are a gain, so the two change places.
        changes = {
            error_type: change(
                *([counts[error_type] for counts in m] for m in (missed_before, missed))
            )
            for error_type in sorted(set().union(*missed, *missed_before))
        }
        figures["shared_recall_change_by_error"] = dict(
            sorted(changes.items(), key=lambda item: -abs(item[1]["value"]))
        )
    return figures


def common_results(
    runs: dict[str, list[SentenceCounts]], has_functions: bool, bootstrap: Bootstrap
) -> dict[str, dict[str, Any]]:
    """Return each variant's recall of the gold brackets that all variants have, which ranks them.

    The best also gets its "lead" over the second best. If no bracket is common, nothing is ranked.
    """
    rows = []
    for sentences in zip(*runs.values(), strict=True):
        common = SharedBrackets(*sentences)
        rows.append(
            [(common.matched(side, has_functions), common.count) for side in range(len(runs))]
        )
    parts = {name: np.array([row[side] for row in rows]) for side, name in enumerate(runs)}
    count = sum(row[0][1] for row in rows)
    if len(runs) < 2 or not count:
        return {}
    found = {name: int(own[:, 0].sum()) for name, own in parts.items()}
    results: dict[str, dict[str, Any]] = {
        name: {
            "value": round(100 * found[name] / count, 4),
            "interval": bootstrap.interval(own),
            "brackets": count,
        }
        for name, own in parts.items()
    }
    best, second, *_ = sorted(runs, key=lambda name: -found[name])
    results[best]["lead"] = {"over": second, **bootstrap.difference(parts[best], parts[second])}
    return results
