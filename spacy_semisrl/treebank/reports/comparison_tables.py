"""The tables of the report of `treebank compare`, made from the contents of results.json."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from .tables import ResultTable, TableCell, with_best_marked

# The results of a treebank, of a variant under one parser, or of one of that variant's conditions
Figures = dict[str, Any]

CONDITION_NAMES = {"labelled": "categories alone", "with_functions": "with functions"}
_MAX_LABELS, _MAX_CONFUSIONS = 20, 10
# Table 2 of Kübler (2005): F1 without and with functions, and the per cent not parsed with them.
_PUBLISHED = {
    "NEGRA": (68.94, 52.30, 12.59),
    "NEGRA+traces": (None, 49.75, None),
    "NE_field": (76.18, 69.19, 2.17),
    "TüBa-D/Z": (86.00, 74.87, 1.03),
    "Tü_NU": (79.41, 63.73, 9.98),
    "Tü_flat": (85.93, 74.23, 3.55),
    "Tü_flat_NU": (76.93, 56.13, 18.87),
}


def published_table() -> ResultTable:
    """Return the figures of the paper."""
    headings = ["F1", "F1 with functions", "not parsed with functions, %"]
    columns = {
        heading: [TableCell(figures[index]) for figures in _PUBLISHED.values()]
        for index, heading in enumerate(headings)
    }
    return ResultTable("paper", "Kübler (2005), Tables 1 and 2", "variant", [*_PUBLISHED], columns)


def overview_table(treebanks: Sequence[Figures]) -> ResultTable:
    """Return the scores of each treebank in its first variant, as in the paper's Table 1."""
    firsts = [treebank["variants"][0] for treebank in treebanks]
    plain, functions = ([first[condition] for first in firsts] for condition in CONDITION_NAMES)
    columns = {
        "F1": list(map(_f1, plain)),
        "F1 with functions": list(map(_f1, functions)),
        "crossing brackets": _column(plain, "crossing_brackets"),
        "not parsed, %": _column(plain, "not_parsed_percent"),
        "not parsed with functions, %": _column(functions, "not_parsed_percent"),
        "nodes per word": _column(firsts, "nodes_per_word"),
    }
    names = [treebank["name"] for treebank in treebanks]
    caption = "Each treebank in its first variant, under the PCFG"
    return ResultTable("treebanks", caption, "treebank", names, columns)


class VariantTables:
    """The tables of one parser on the variants of one treebank. Files' names begin with `stem`."""

    def __init__(self, stem: str, treebank: str, parser: str, variants: list[Figures]) -> None:
        self._stem, self._title, self._variants = stem, f"{treebank}, {parser}", variants
        self._names = [variant["name"] for variant in variants]

    def _runs(self, condition: str) -> list[Figures]:
        return [variant[condition] for variant in self._variants]

    def _by_variant(self, name: str, what: str, columns: dict[str, list[TableCell]]) -> ResultTable:
        """Return a table with a row for each variant, without empty columns and rows."""
        filled = {
            k: cells for k, cells in columns.items() if any(c.value is not None for c in cells)
        }
        rows = [
            row
            for row in range(len(self._names))
            if any(cells[row].value is not None for cells in filled.values())
        ]
        return ResultTable(
            f"{self._stem}.{name}",
            f"{self._title}: {what}",
            "variant",
            [self._names[row] for row in rows],
            {heading: [cells[row] for row in rows] for heading, cells in filled.items()},
        )

    def _by_label(
        self,
        name: str,
        what: str,
        corner: str,
        labels: list[str],
        cell: Callable[[Figures, str], TableCell],
        variants: list[Figures] | None = None,
    ) -> list[ResultTable]:
        """Return a table with a column for each variant, or none if it would have no row."""
        columns = {
            variant["name"]: [cell(variant, label) for label in labels]
            for variant in variants or self._variants
        }
        table = ResultTable(
            f"{self._stem}.{name}", f"{self._title}: {what}", corner, labels, columns
        )
        return [table] if labels else []

    def scores(self) -> list[ResultTable]:
        """Return the variants' scores without and with functions, as in the paper's Table 2."""
        tables = []
        for condition, what in CONDITION_NAMES.items():
            runs = self._runs(condition)
            common = [run.get("common_recall", {}) for run in runs]
            columns = {
                "common recall": with_best_marked(
                    [TableCell(c.get("value"), interval=c.get("interval")) for c in common]
                ),
                "lead over the second": [_change(recall.get("lead")) for recall in common],
                # Each of the next three is of other brackets in each variant, so none is the best.
                "F1": list(map(_f1, runs)),
                "change of shared recall": [_change(r.get("shared_recall_change")) for r in runs],
                "change of F1": [_change(run.get("f1_change")) for run in runs],
                "recall": _column(runs, "recall"),
                "precision": _column(runs, "precision"),
                "crossing brackets": _column(runs, "crossing_brackets"),
                "not parsed, %": _column(runs, "not_parsed_percent"),
                "nodes per word": _column(self._variants, "nodes_per_word"),
            }
            tables.append(self._by_variant(condition, what, columns))
        return tables

    def against_crossing(self) -> list[ResultTable]:
        """Return the scores against the trees as read, if their branches cross."""
        scores = [run.get("against_crossing", {}) for run in self._runs("with_functions")]
        if not any(scores):
            return []
        discontinuous = [figures.get("discontinuous", {}) for figures in scores]
        columns = {
            "F1": with_best_marked(_column(scores, "f1")),
            "discontinuous F1": with_best_marked(_column(discontinuous, "f1")),
            "their recall": _column(discontinuous, "recall"),
            "their precision": _column(discontinuous, "precision"),
        }
        what = "the categories of the parses with functions, against the crossing trees"
        return [self._by_variant("crossing", what, columns)]

    def changes_by_error(self) -> list[ResultTable]:
        """Return how each type of error adds to each variant's change of shared recall."""
        key = "shared_recall_change_by_error"
        # The winner comes first, where a narrow screen shows it.
        others = sorted(
            self._variants[1:],
            key=lambda v: -v["labelled"].get("common_recall", {}).get("value", 0),
        )
        sizes: Counter[str] = Counter()
        for variant in others:
            sizes |= {kind: abs(c["value"]) for kind, c in variant["labelled"][key].items()}

        def cell(variant: Figures, kind: str) -> TableCell:
            return _change(variant["labelled"][key].get(kind))

        what = "points of shared recall gained, by type of error"
        return self._by_label("gains", what, "error", _most_common(sizes), cell, others)

    def errors(self) -> list[ResultTable]:
        """Return the wrong brackets of each variant by type of error, and the confused labels."""

        def per_hundred(variant: Figures, kind: str) -> TableCell:
            run = variant["labelled"]
            brackets = run["errors"].get(kind, {}).get("brackets", 0)
            return TableCell(round(100 * brackets / run["sentences"], 4), ".1f")

        kinds = self._labels("labelled", "errors", "brackets")
        what = "wrong brackets in 100 sentences, by type of error"
        return [
            *self._by_label("errors", what, "error", kinds, per_hundred),
            *self._confusions("labelled", "categories"),
            *self._confusions("with_functions", "functions"),
        ]

    def _confusions(self, condition: str, key: str) -> list[ResultTable]:
        counts = {
            variant["name"]: Counter(
                {
                    f"{pair['gold'] or 'none'} as {pair['parsed'] or 'none'}": pair["count"]
                    for pair in variant[condition]["confusions"][key]
                }
            )
            for variant in self._variants
        }
        labels = _most_common(sum(counts.values(), Counter()))[:_MAX_CONFUSIONS]
        return self._by_label(
            f"confused_{key}",
            f"the {key} that are most often confused",
            "gold as parsed",
            labels,
            lambda variant, label: TableCell(counts[variant["name"]][label], ","),
        )

    def details(self) -> list[ResultTable]:
        """Return the scores of each category and function, and further scores and counts."""

        def f1_by_label(condition: str, key: str, corner: str) -> list[ResultTable]:
            def cell(variant: Figures, label: str) -> TableCell:
                return TableCell(variant[condition][key].get(label, {}).get("f1"), ".1f")

            labels = self._labels(condition, key, "gold")
            return self._by_label(key, f"F1 by {corner}", corner, labels, cell)

        def rules_of(variant: Figures, label: str) -> TableCell:
            counts = variant["labelled"]["rules_per_category"].get(label, {})
            return TableCell(counts.get("expanding"), ",")

        tables = f1_by_label("labelled", "categories", "category")
        tables += f1_by_label("with_functions", "functions", "function")
        if "rules" in self._variants[0]["labelled"]:
            categories = self._labels("labelled", "categories", "gold")
            what = "the rules that expand each category"
            tables += self._by_label("rules", what, "category", categories, rules_of)
        return tables + [self._further_scores(condition) for condition in CONDITION_NAMES]

    def _further_scores(self, condition: str) -> ResultTable:
        runs = self._runs(condition)

        def unseen(part: str, whole: str) -> list[TableCell]:
            counts = [run.get("test_rules") for run in runs]
            return [
                TableCell(c and round(100 * c[part] / (c[whole] or 1), 4), ".1f") for c in counts
            ]

        columns = {
            "unlabelled F1": _column([run["unlabelled"] for run in runs], "f1"),
            "F1 of parsed sentences": _column([run["parsed_only"] for run in runs], "f1"),
            "their recall": _column([run["parsed_only"] for run in runs], "recall"),
            "nodes per word, gold": _column([run["nodes_per_word"] for run in runs], "gold"),
            "nodes per word, parsed": _column([run["nodes_per_word"] for run in runs], "parsed"),
            "rules": _column(runs, "rules", ","),
            "test rules unseen, %": unseen("unseen_rules", "rules"),
            "their occurrences, %": unseen("unseen_uses", "uses"),
        }
        what = f"further figures, {CONDITION_NAMES[condition]}"
        return self._by_variant(f"further_{condition}", what, columns)

    def task(self) -> list[ResultTable]:
        """Return the scores of the role labeler on each variant's parses."""
        tables = []
        for condition, what in CONDITION_NAMES.items():
            runs = self._runs(condition)
            tasks = [run["task"] for run in runs]
            columns = {
                "role F1": with_best_marked(list(map(_f1, tasks))),
                "change of role F1": _changes([task.get("change", {}) for task in tasks], "f1"),
                "gain from functions": [_change(t.get("functions", {}).get("f1")) for t in tasks],
                "ceiling": _column(tasks, "ceiling"),
                "PARSEVAL F1": _column(runs, "f1"),
            }
            tables.append(self._by_variant(f"roles_{condition}", f"roles, {what}", columns))
        return tables

    def _labels(self, condition: str, key: str, count: str) -> list[str]:
        """Return the labels with the highest count in any variant, the highest first."""
        counts: Counter[str] = Counter()
        for run in self._runs(condition):
            counts |= {label: figures[count] for label, figures in run[key].items()}
        return _most_common(counts)[:_MAX_LABELS]


def _most_common(counts: Counter[str]) -> list[str]:
    return [label for label, _ in counts.most_common()]


def _column(rows: Sequence[Figures], key: str, spec: str = ".2f") -> list[TableCell]:
    return [TableCell(row.get(key), spec) for row in rows]


def _f1(run: Figures) -> TableCell:
    return TableCell(run["f1"], interval=run["f1_interval"])


def _change(change: Figures | None) -> TableCell:
    return TableCell(change["value"], "+.2f", change["interval"]) if change else TableCell()


def _changes(runs: Sequence[Figures], key: str) -> list[TableCell]:
    return with_best_marked([_change(run.get(key)) for run in runs])
