"""The commands that read trees and show them: convert, stats, search and view."""

import json
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ... import treebank as library
from ...cli import options
from ...cli.console import print_table, reporting
from ...files import STANDARD_STREAM, check_not_read, escaped
from ...util.diagnostics import counted, logger
from .figures import print_figures
from .options import (
    OUTPUT_PANEL,
    SCORING_PANEL,
    Apply,
    FromFormat,
    InputTrees,
    OutputFile,
    Params,
    ParsedEncoding,
    SchemeName,
    ToFormat,
)

_SELECTION_PANEL = "Which sentences"
_VARIANT_PANEL = "A variant of compare"


def convert(
    source: InputTrees,
    output: OutputFile,
    from_format: FromFormat = None,
    to: ToFormat = None,
    apply: Apply = None,
    scheme: SchemeName = "auto",
    encoding: options.Encoding = "utf-8",
    skip_invalid: options.SkipInvalid = False,
    code: options.Code = None,
    verbose: options.Verbose = False,
) -> None:
    """Convert trees to another format, and optionally transform them."""
    with reporting(verbose=verbose, code=code):
        library.convert(
            source,
            output,
            from_format=from_format,
            to_format=to,
            apply=apply or (),
            scheme=scheme,
            encoding=encoding,
            skip_invalid=skip_invalid,
        )


def stats(
    source: InputTrees,
    as_json: options.Json = False,
    from_format: FromFormat = None,
    apply: Apply = None,
    scheme: SchemeName = "auto",
    encoding: options.Encoding = "utf-8",
    skip_invalid: options.SkipInvalid = False,
    code: options.Code = None,
    verbose: options.Verbose = False,
) -> None:
    """Count sentences, nodes, crossing branches, labels and rules."""
    with reporting(verbose=verbose, code=code):
        counts = library.stats(
            source,
            apply=apply or (),
            scheme=scheme,
            from_format=from_format,
            encoding=encoding,
            skip_invalid=skip_invalid,
        )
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


def search(
    pattern: Annotated[str, Argument(help="A Tregex pattern, such as 'NP:SBJ < PP'.")],
    source: InputTrees,
    count: Annotated[
        bool,
        Option(
            "--count",
            help="Count the matches by label and function, instead of listing them.",
            rich_help_panel=OUTPUT_PANEL,
        ),
    ] = False,
    limit: Annotated[
        int | None, Option(min=1, help="Stop after so many matches.", rich_help_panel=OUTPUT_PANEL)
    ] = None,
    as_json: options.Json = False,
    from_format: FromFormat = None,
    apply: Apply = None,
    scheme: SchemeName = "auto",
    encoding: options.Encoding = "utf-8",
    skip_invalid: options.SkipInvalid = False,
    code: options.Code = None,
    verbose: options.Verbose = False,
) -> None:
    """Find the nodes that match a pattern, and print each with its file and line."""
    labels: Counter[tuple[str, str]] = Counter()
    sentences, last_tree = 0, None
    with reporting(verbose=verbose, code=code, bars=count):
        check_not_read(STANDARD_STREAM, source)
        matches = library.search(
            pattern,
            source,
            apply=apply or (),
            scheme=scheme,
            from_format=from_format,
            encoding=encoding,
            skip_invalid=skip_invalid,
        )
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


def view(
    source: Annotated[
        Path,
        Argument(metavar="TREES", help="Trees, gold trees, or the folder that compare wrote."),
    ],
    output: Annotated[
        Path, Option("--output", "-o", help="The page to write.", rich_help_panel=OUTPUT_PANEL)
    ],
    parsed: Annotated[
        Path | None, Argument(help="Parses to draw beside the gold trees, the worst first.")
    ] = None,
    against: Annotated[
        Path | None,
        Option(
            metavar="PARSES",
            help="Draw the sentences that PARSED wins and loses most against these.",
            rich_help_panel=SCORING_PANEL,
        ),
    ] = None,
    variant: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="Draw the sentences that this variant wins and loses most against the first.",
            rich_help_panel=_VARIANT_PANEL,
        ),
    ] = None,
    treebank: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="The variant's treebank, if several have one of that name.",
            rich_help_panel=_VARIANT_PANEL,
        ),
    ] = None,
    run: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="The parses: pcfg by default, or pcfg-functions, benepar-tags and so on.",
            rich_help_panel=_VARIANT_PANEL,
        ),
    ] = None,
    pattern: Annotated[
        str | None,
        Option(
            help="Only those whose gold tree has a match of this pattern of search.",
            rich_help_panel=_SELECTION_PANEL,
        ),
    ] = None,
    error: Annotated[
        str | None,
        Option(
            metavar="TYPE",
            help="Only those with an error of this type, such as 'PP attachment'.",
            rich_help_panel=_SELECTION_PANEL,
        ),
    ] = None,
    limit: Annotated[
        int, Option(min=1, help="The most sentences to draw.", rich_help_panel=_SELECTION_PANEL)
    ] = 50,
    params: Params = None,
    apply: Apply = None,
    scheme: SchemeName = "auto",
    encoding: options.Encoding = "utf-8",
    parsed_encoding: ParsedEncoding = None,
    skip_invalid: options.SkipInvalid = False,
    code: options.Code = None,
    verbose: options.Verbose = False,
) -> None:
    """Draw trees on an offline page, or parses beside gold trees with the wrong brackets marked."""
    with reporting(verbose=verbose, code=code):
        library.view(
            source,
            output,
            parsed=parsed,
            against=against,
            variant=variant,
            treebank=treebank,
            run=run,
            pattern=pattern,
            error=error,
            limit=limit,
            params=params,
            apply=apply or (),
            scheme=scheme,
            encoding=encoding,
            parsed_encoding=parsed_encoding,
            skip_invalid=skip_invalid,
        )
