"""The commands that read trees and show them: convert, stats, search and view."""

import json
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import Annotated, Unpack

from typer import Argument, Option

from ... import treebank as library
from ...cli.console import print_table, reporting
from ...cli.flags import Code, Json, Verbose, output_flag, with_flags
from ...files import STANDARD_STREAM, check_not_read, escaped
from ...util.diagnostics import counted, logger
from ...util.options import Panel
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
def convert(
    source: InputTrees,
    output: OutputFile,
    code: Code = None,
    verbose: Verbose = False,
    **options: Unpack[ConvertOptions],
) -> None:
    """Convert trees to another format, and optionally transform them."""
    with reporting(verbose=verbose, code=code):
        library.convert(source, output, **options)


@with_flags
def stats(
    source: InputTrees,
    as_json: Json = False,
    code: Code = None,
    verbose: Verbose = False,
    **options: Unpack[InspectOptions],
) -> None:
    """Count sentences, nodes, crossing branches, labels and rules."""
    with reporting(verbose=verbose, code=code):
        counts = library.stats(source, **options)
    if as_json:
        print(json.dumps(counts, indent=1))
        return
    print_figures({key: value for key, value in counts.items() if not isinstance(value, dict)})
    print()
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
    code: Code = None,
    verbose: Verbose = False,
    **options: Unpack[InspectOptions],
) -> None:
    """Find the nodes that match a pattern, and print each with its file and line."""
    labels: Counter[tuple[str, str]] = Counter()
    sentences, last_tree = 0, None
    with reporting(verbose=verbose, code=code, bars=count):
        check_not_read(STANDARD_STREAM, source)
        matches = library.search(pattern, source, **options)
        for tree, node, label in islice(matches, limit):
            labels[label, node.function] += 1
            sentences, last_tree = sentences + (tree is not last_tree), tree
            if as_json and not count:
                words = [word.position for word in node.words()]
                found = {"origin": tree.origin, "id": tree.id, "words": words, "tree": str(node)}
                print(json.dumps(found))
            elif not count:
                print(escaped(f"{tree.origin}\t{node}"))
        if not count:
            total = f"{labels.total():,} match{'es' * (labels.total() != 1)}"
            logger.info(f"{total} in {counted(sentences, 'sentence')}.")
            return
    totals = {"matches": labels.total(), "sentences": sentences}
    rows = [[label, function, number] for (label, function), number in labels.most_common()]
    header = ["label", "function", "matches"]
    if as_json:
        by_label = [dict(zip(header, row, strict=True)) for row in rows]
        print(json.dumps(totals | {"labels": by_label}, indent=1))
        return
    print_figures(totals)
    if rows:
        print()
        print_table(header, rows)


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
    code: Code = None,
    verbose: Verbose = False,
    **options: Unpack[ViewOptions],
) -> None:
    """Draw trees on an offline page, or parses beside gold trees with the wrong brackets marked."""
    with reporting(verbose=verbose, code=code):
        library.view(source, output, parsed=parsed, **options)
