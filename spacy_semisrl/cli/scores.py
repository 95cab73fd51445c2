"""The tables of `semisrl evaluate`."""

from typing import Any

from .console import print_line, print_table

_LEVELS = ("targets", "frames", "events", "roles", "rows")
_SEPARATELY = {
    "frames": "frames, of right targets",
    "roles": "roles, in right frames",
    "core_weighted": "the same, core-weighted",
}


def print_scores(scores: dict[str, Any], per: str | None, against: object) -> None:
    """Print the result of `evaluate` as tables. `per` adds one by "frame" or by "role"."""
    rows = {level: scores[level] for level in _LEVELS}
    if scores["coreference"]:
        rows["coreference, B³"] = {"right": ""} | scores["coreference"]
    if scores["core_weighted"]:
        rows["roles, core-weighted"] = scores["core_weighted"]
    for name, tally in scores.get("by_peers", {}).items():
        rows[f"roles, as {name} scores"] = tally
    if scores["given"] != "frames":
        rows |= {_SEPARATELY[level]: tally for level, tally in scores["separately"].items()}
    _print_tallies(rows)
    print_line(
        f"Match: {scores['match']}. Given as gold: {scores['given'] or 'nothing'}. "
        f"Predicted frames ignored, as the gold does not annotate them: {scores['ignored']:,}."
    )
    if "ceiling" in scores:
        print_line(f"The candidates reach {scores['ceiling']:.1f}% of the gold fillers.")
    if per == "role":
        print_line()
        _print_tallies(scores["per_role"])
    elif per == "frame":
        print_line()
        print_table(
            ["", "targets", "frames f1", "roles f1"],
            (
                [name, levels["frames"]["gold"], levels["frames"]["f1"], levels["roles"]["f1"]]
                for name, levels in scores["per_frame"].items()
            ),
        )
    if other := scores.get("against"):
        print_line(f"\nAgainst {against} (given as gold: {other['given'] or 'nothing'}):")
        print_table(
            ["", "other f1", "our gain", "p"],
            (
                [level, result["f1"], f"{result['difference']:+.1f}", f"{result['p']:.4f}"]
                for level, result in ((level, other[level]) for level in _LEVELS)
            ),
        )


def _print_tallies(rows: dict[str, dict[str, float]]) -> None:
    """Print a table with precision, recall, F1 and the counts for each row."""
    columns = ["precision", "recall", "f1", "right", "predicted", "gold"]
    print_table(["", *columns], ([name, *map(tally.get, columns)] for name, tally in rows.items()))
