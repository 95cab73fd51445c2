"""The folder that `treebank compare` writes: its split, its parses, and the pages made of them.

parses/TREEBANK/split.json            the file and line of each sentence, and the folds
parses/TREEBANK/test.dbr              the test trees before any variant's transforms
parses/TREEBANK/VARIANT/gold.mrg      the same in the variant
parses/TREEBANK/VARIANT/RUN.mrg       their parses, in a run such as pcfg or pcfg-functions
parses/TREEBANK/VARIANT/changes.html  the sentences that the variant wins and loses most
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ...files import existing, read_text, replacing, write_json
from ...util.errors import SemisrlError, check_choice, check_version
from ..formats.brackets import bracketed
from ..formats.losses import Losses
from ..pairing import ParsedTreebank
from ..reports.tree_pages import Selection, write_changes_page
from ..scheme import AUTO, SchemeChoice
from ..tree import Tree

VERSION = 1
RESULTS, PARSES, GOLD, CHANGES_PAGE = "results.json", "parses", "gold", "changes.html"
PCFG_RUN = "pcfg"

_SPLIT_VERSION = 1
_FUNCTIONS = "-functions"


def run_name(parser: str, has_functions: bool) -> str:
    """Return the name of the parses of the PCFG or of benepar on an input, such as "tags"."""
    name = parser if parser == PCFG_RUN else f"benepar-{parser}"
    return name + _FUNCTIONS if has_functions else name


def as_brackets(trees: Iterable[Tree], *, positioned: bool = False) -> str:
    """Return the text of a file with one tree on each line."""
    losses = Losses("brackets")
    return "".join(f"{bracketed(tree, losses, positioned=positioned)}\n" for tree in trees)


def is_comparison(path: Path) -> bool:
    """Return whether a path is a folder that `compare` wrote."""
    return (path / RESULTS).is_file() and (path / "report.html").is_file()


class ComparisonFolder:
    """Writes and reads the trees of a comparison. Places are given relative to `path`."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def write_split(self, place: str, trees: Sequence[Tree], folds: list[list[int]]) -> None:
        """Write a treebank's split, in which `folds` has the indices of the test trees."""
        sentences = [{"origin": tree.origin, "id": tree.id} for tree in trees]
        split = {"version": _SPLIT_VERSION, "folds": folds, "sentences": sentences}
        write_json(self.path / place / "split.json", split)
        test_trees = (trees[index] for fold in folds for index in fold)
        self._write_text(f"{place}/test.dbr", as_brackets(test_trees, positioned=True))

    def write_variant(self, place: str, texts: Mapping[str, str]) -> None:
        """Write a variant's gold trees and parses, given as the text of each file by its stem."""
        for stem, text in texts.items():
            self._write_text(f"{place}/{stem}.mrg", text)

    def _write_text(self, place: str, text: str) -> None:
        with replacing(self.path / place) as scratch:
            scratch.write_text(text, encoding="utf-8", newline="\n")

    def tree_files(self) -> list[Path]:
        """Return the files that `write_changes` may read."""
        return [self.path / RESULTS, *(self.path / PARSES).rglob("*.mrg")]

    def write_changes(
        self,
        output: Path,
        selection: Selection,
        variant: str | None,
        treebank: str | None,
        run: str | None = None,
        scheme: SchemeChoice = AUTO,
        report: str = "",
    ) -> None:
        """Draw the sentences that a variant wins and loses most.

        The arguments are `view`'s, and the address of the report to link back to, if any.
        """
        figures, chosen = self._find_variant(variant, treebank)
        parsers = [PCFG_RUN, *(parser["input"] for parser in figures.get("benepar", ()))]
        runs = [
            run_name(parser, has_functions) for parser in parsers for has_functions in (False, True)
        ]
        check_choice("the run", run := run or PCFG_RUN, runs)
        has_functions, baseline = run.endswith(_FUNCTIONS), figures["variants"][0]
        treebanks = [
            ParsedTreebank(
                existing(self.path / side["folder"] / f"{GOLD}.mrg"),
                existing(self.path / side["folder"] / f"{run}.mrg"),
                apply=() if has_functions else "drop_functions",
                scheme=figures["scheme"] if scheme == AUTO else scheme,
                reports_labels=False,
            )
            for side in (chosen, baseline)
        ]
        names = chosen["name"], baseline["name"]
        write_changes_page(
            output, treebanks, names, selection, with_functions=has_functions, report=report
        )

    def _find_variant(self, variant: str | None, treebank: str | None) -> tuple[Any, Any]:
        """Return the entries of results.json for a variant's treebank and for the variant."""
        path = existing(self.path / RESULTS, "; --variant needs the folder that compare wrote")
        try:
            results = json.loads(read_text(path))
            check_version(str(path), results["version"], VERSION)
            treebanks = {figures["name"]: figures for figures in results["treebanks"]}
            variants = [(t, entry) for t in treebanks.values() for entry in t["variants"][1:]]
            names = {entry["name"]: entry["folder"] for _, entry in variants}
        except (KeyError, TypeError, json.JSONDecodeError):
            raise SemisrlError(f"{path}: this names no parses; run compare again") from None
        if treebank is not None:
            check_choice("the treebank", treebank, treebanks)
            variants = [pair for pair in variants if pair[0]["name"] == treebank]
            names = {entry["name"]: entry["folder"] for _, entry in variants}
        if not variants:
            raise SemisrlError(f"{path}: there is only one variant, and so no change to draw")
        if variant is None and len(names) > 1:
            raise SemisrlError(f"{self.path}: give --variant with one of: {', '.join(names)}")
        if variant is not None:
            check_choice("the variant", variant, names)
        found = [pair for pair in variants if variant in (None, pair[1]["name"])]
        if len(found) > 1:
            having = ", ".join(figures["name"] for figures, _ in found)
            raise SemisrlError(f"{self.path}: give --treebank with one of: {having}")
        return found[0]
