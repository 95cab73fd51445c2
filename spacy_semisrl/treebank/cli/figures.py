"""Printing named figures."""

from typing import Any

from ...cli.console import print_table


def print_figures(figures: dict[str, Any]) -> None:
    """Print names and values as a table of two columns."""
    print_table((), ([key.replace("_", " "), value] for key, value in figures.items()), digits=2)
