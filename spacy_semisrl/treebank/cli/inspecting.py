"""The commands that read trees and show them: convert, stats, search and view."""

import json
from collections import Counter
from contextlib import nullcontext
from itertools import islice
from pathlib import Path
from typing import Annotated, Unpack

from typer import Argument, Option

from ... import treebank as library
from ...cli.console import print_json, print_line, print_table
from ...cli.flags import Json, output_flag, with_flags
from ...files import STANDARD_STREAM, check_not_read, escaped
from ...util.diagnostics import counted, logger
from ...util.options import Panel
from ...util.progress import shown_on
from ..commands.options import ConvertOptions, InspectOptions, ViewOptions
from .figures import print_figures

InputTrees = Annotated[
    Path, Argument(metavar="INPUT", help="A file or a folder of trees, or - for standard input.")
]
OutputFile = Annotated[
    Path,
    output_flag(
        "The file to write, such as trees.mrg or trees.xml, or - for standard output.", Panel.OUTPUT
    ),
]


@with_flags
def convert(source: InputTrees, output: OutputFile, **options: Unpack[ConvertOptions]) -> None:
    """Convert trees to another format, and optionally transform them."""
    library.convert(source, output, **options)


@with_flags
def stats(source: InputTrees, as_json: Json = False, **options: Unpack[InspectOptions]) -> None:
    """Count sentences, nodes, crossing branches, labels and rules."""
    counts = library.stats(source, **options)
    if as_json:
        print_json(counts)
        return
    print_figures({key: value for key, value in counts.items() if not isinstance(value, dict)})
    print_line()
    rules = counts["rules_per_category"]
    print_table(
        ["category", "nodes", "rules"],
        (
            [label, count, rules[label]["expanding"]]
            for label, count in counts["categories"].items()
        ),
    )


@with_flags
def search(
    pattern: Annotated[str, Argument(help="A Tregex pattern, such as 'NP:SBJ < PP'.")],
    source: InputTrees,
    count: Annotated[
        bool,
        Option(
            "--count",
            help="Count the matches by label and function, instead of listing them.",
            rich_help_panel=Panel.OUTPUT,
        ),
    ] = False,
    limit: Annotated[
        int | None, Option(min=1, help="Stop after so many matches.", rich_help_panel=Panel.OUTPUT)
    ] = None,
    as_json: Json = False,
    **options: Unpack[InspectOptions],
) -> None:
    """Find the nodes that match a pattern, and print each with its file and line."""
    check_not_read(STANDARD_STREAM, source)
    labels: Counter[tuple[str, str]] = Counter()
    sentences, last_tree = 0, None
    # Progress bars would get between the matches that are listed.
    with nullcontext() if count else shown_on(None):
        for tree, node, label in islice(library.search(pattern, source, **options), limit):
            labels[label, node.function] += 1
            if tree is not last_tree:
                sentences, last_tree = sentences + 1, tree
            if not count:
                print(_as_json(tree, node) if as_json else escaped(f"{tree.origin}\t{node}"))
    if not count:
        total = "1 match" if labels.total() == 1 else f"{labels.total():,} matches"
        logger.info(f"{total} in {counted(sentences, 'sentence')}.")
        return
    totals = {"matches": labels.total(), "sentences": sentences}
    rows = [[label, function, number] for (label, function), number in labels.most_common()]
    header = ["label", "function", "matches"]
    if as_json:
        by_label = [dict(zip(header, row, strict=True)) for row in rows]
        print_json(totals | {"labels": by_label})
        return
    print_figures(totals)
    if rows:
        print_line()
        print_table(header, rows)


def _as_json(tree: library.Tree, node: library.Node) -> str:
    words = [word.position for word in node.words()]
    return json.dumps({"origin": tree.origin, "id": tree.id, "words": words, "tree": str(node)})


@with_flags
def view(
    source: Annotated[
        Path,
        Argument(metavar="TREES", help="Trees, gold trees, or the folder that compare wrote."),
    ],
    output: Annotated[Path, output_flag("The page to write.", Panel.OUTPUT)],
    parsed: Annotated[
        Path | None, Argument(help="Parses to draw beside the gold trees, the worst first.")
    ] = None,
    **options: Unpack[ViewOptions],
) -> None:
    """Draw trees on an offline page, or parses beside gold trees with the wrong brackets marked."""
    library.view(source, output, parsed=parsed, **options)
