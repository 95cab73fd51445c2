"""The command that scores parses, and its tables."""

from pathlib import Path
from typing import Annotated, Any, Unpack

from typer import Argument

from ... import treebank as library
from ...cli.console import print_json, print_line, print_table
from ...cli.flags import Json, with_flags
from ..commands.options import ScoreOptions
from .figures import print_figures

_COLUMNS = ["precision", "recall", "f1", "gold", "parsed"]
_MAX_CONFUSIONS = 5


@with_flags
def score(
    gold: Annotated[Path, Argument(help="The gold trees.")],
    parsed: Annotated[Path, Argument(help="The parses of the same sentences, in the same order.")],
    as_json: Json = False,
    **options: Unpack[ScoreOptions],
) -> None:
    """Score parses with PARSEVAL, and sort the errors. --apply transforms the gold trees."""
    scores = library.score(gold, parsed, **options)
    if as_json:
        print_json(scores)
        return
    _print_totals(scores)
    has_functions = any(figures["parsed"] for figures in scores["functions"].values())
    kinds = {"category": "categories"}
    if has_functions:
        kinds["function"] = "functions"
    for heading, key in kinds.items():
        print_line()
        _print_scores(heading, scores[key])
    _print_errors(scores, kinds)
    if "against" in scores:
        print_line()
        _print_difference(scores, has_functions)


def _print_scores(heading: str, rows: dict[str, dict[str, Any]]) -> None:
    cells = ([name, *map(row.get, _COLUMNS)] for name, row in rows.items())
    print_table([heading, *_COLUMNS], cells, digits=2)


def _print_totals(scores: dict[str, Any]) -> None:
    """Print the scores of all brackets, and the figures of all sentences."""
    rows = {
        "all": scores,
        "unlabelled": scores["unlabelled"],
        "with functions": scores["with_functions"],
        "parsed sentences": scores["parsed_only"],
        f"up to {scores['cutoff']['words']} words": scores["cutoff"],
    }
    if scores["discontinuous"]["gold"] or scores["discontinuous"]["parsed"]:
        rows["discontinuous"] = scores["discontinuous"]
    _print_scores("", rows)
    print_line()
    others = {k: v for k, v in scores.items() if isinstance(v, int | float) and k not in _COLUMNS}
    nodes = {f"nodes per word, {side}": value for side, value in scores["nodes_per_word"].items()}
    print_figures(
        others | nodes | {f"test: {k}": v for k, v in scores.get("test_rules", {}).items()}
    )


def _print_errors(scores: dict[str, Any], kinds: dict[str, str]) -> None:
    """Print the errors by type, beside those of the other parses, and the commonest confusions."""
    sides, header = [scores["errors"]], ["type", "errors", "wrong brackets"]
    if "against" in scores:
        sides.append(scores["against"]["errors"])
        header += ["against: errors", "wrong brackets"]
    counts = "errors", "brackets"
    rows = [
        [kind] + [side.get(kind, {}).get(key, 0) for side in sides for key in counts]
        for kind in sides[0] | sides[-1]
    ]
    if rows:
        print_line()
        print_table(header, rows)
    for heading, key in kinds.items():
        if pairs := scores["confusions"][key][:_MAX_CONFUSIONS]:
            print_line()
            print_table(
                [f"gold {heading}", "parsed as", "times"],
                (
                    [pair["gold"] or "none", pair["parsed"] or "none", pair["count"]]
                    for pair in pairs
                ),
            )


def _print_difference(scores: dict[str, Any], has_functions: bool) -> None:
    """Print the difference of F1 from the other parses, with its interval and p-value."""
    against = scores["against"]
    tests = [("f1", scores, against, against["f1_change"])]
    if has_functions:
        sides = scores["with_functions"], against["with_functions"]
        tests.append(("with functions", *sides, against["f1_change_with_functions"]))
    print_table(
        ["", "parsed", "against", "change", "95% interval", "p"],
        (
            [
                name,
                own["f1"],
                other["f1"],
                f"{change['value']:+.2f}",
                "{:+.2f} to {:+.2f}".format(*change["interval"]),
                f"{change['p']:.4f}",
            ]
            for name, own, other, change in tests
        ),
        digits=2,
    )
    print_figures({key: against[key] for key in ("sentences_won", "sentences_lost")})
