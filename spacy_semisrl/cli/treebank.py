"""The commands of `semisrl treebank`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from .. import treebank as library
from ..defaults import DEFAULT_BASE
from . import options
from .console import print_table, reporting

app = typer.Typer(help="Convert, transform, parse and score treebanks.", no_args_is_help=True)

Input = Annotated[Path, Argument(metavar="INPUT", help="A file or a folder of trees.")]
Output = Annotated[Path, Option("--output", "-o", help="A file, such as .mrg, .export or .xml.")]
From = Annotated[
    str | None,
    Option(
        "--from",
        metavar="FORMAT",
        help="export, tiger, alpino, brackets or discbracket. By default by content.",
    ),
]
To = Annotated[
    str | None,
    Option(
        metavar="FORMAT",
        help="export, export3, tiger, brackets or discbracket. By default by name.",
    ),
]
Apply = Annotated[
    list[str] | None,
    Option(
        metavar="NAME,NAME", help="Transforms, in order, such as resolve_crossing,drop_functions."
    ),
]
Scheme = Annotated[
    str,
    Option(
        metavar="NAME|FILE", help="What the labels mean: negra, tueba, penn, alpino or a .toml."
    ),
]
Workers = Annotated[int | None, Option(min=1, help="Cores to parse on. By default, all.")]

_BENEPAR = "Training benepar"
Dev = Annotated[
    Path | None,
    Option(
        help="Trees that say when to stop. By default, a few of TRAIN.", rich_help_panel=_BENEPAR
    ),
]
Reads = Annotated[
    str | None,
    Option(
        metavar="tags|characters|encoder",
        help="What it reads. By default characters, unless an encoder is named.",
        rich_help_panel=_BENEPAR,
    ),
]
Encoder = Annotated[
    str | None, Option(help="A Hugging Face encoder's name or folder.", rich_help_panel=_BENEPAR)
]
Minutes = Annotated[
    float | None,
    Option(help="The most time to take. With no --steps, 15.", rich_help_panel=_BENEPAR),
]
Steps = Annotated[
    int | None, Option(min=1, help="The most batches to learn from.", rich_help_panel=_BENEPAR)
]
Seed = Annotated[int, Option(min=0, help="Of all random choices.", rich_help_panel=_BENEPAR)]
Gpu = Annotated[
    int | None,
    Option(help="The GPU; -1 is the CPU. By default the first, if any.", rich_help_panel=_BENEPAR),
]


@app.command()
def convert(
    source: Input,
    output: Output,
    from_format: From = None,
    to: To = None,
    apply: Apply = None,
    scheme: Scheme = "auto",
    encoding: options.Encoding = "utf-8",
    code: options.Code = None,
    verbose: options.Verbose = False,
) -> None:
    """Write trees in another format, transformed or as they are."""
    with reporting(verbose=verbose, code=code):
        library.convert(
            source,
            output,
            from_format=from_format,
            to_format=to,
            apply=apply or (),
            scheme=scheme,
            encoding=encoding,
        )


@app.command()
def stats(
    source: Input,
    as_json: options.Json = False,
    from_format: From = None,
    apply: Apply = None,
    scheme: Scheme = "auto",
    encoding: options.Encoding = "utf-8",
    code: options.Code = None,
    verbose: options.Verbose = False,
) -> None:
    """Count sentences, nodes, crossing branches, labels and rules."""
    with reporting(verbose=verbose, code=code):
        counts = library.stats(
            source, apply=apply or (), scheme=scheme, from_format=from_format, encoding=encoding
        )
    if as_json:
        print(json.dumps(counts, indent=1))
        return
    _print_figures({key: value for key, value in counts.items() if not isinstance(value, dict)})
    print()
    rules = counts["rules_per_category"]
    print_table(
        ["category", "nodes", "rules"],
        (
            [label, count, rules[label]["expanding"]]
            for label, count in counts["categories"].items()
        ),
    )


@app.command()
def train(
    source: Annotated[Path, Argument(metavar="TRAIN", help="The trees to learn from.")],
    output: Annotated[Path, Option("--output", "-o", help="The folder for the model.")],
    dev: Dev = None,
    input: Reads = None,
    encoder: Encoder = None,
    minutes: Minutes = None,
    steps: Steps = None,
    seed: Seed = 0,
    gpu_id: Gpu = None,
    apply: Apply = None,
    workers: Workers = None,
    scheme: Scheme = "auto",
    encoding: options.Encoding = "utf-8",
    code: options.Code = None,
    verbose: options.Verbose = False,
) -> None:
    """Train a benepar model. If it is stopped, the same command goes on."""
    with reporting(verbose=verbose, code=code):
        library.train(
            source,
            output,
            dev=dev,
            input=input,
            encoder=encoder,
            minutes=minutes,
            steps=steps,
            seed=seed,
            gpu_id=gpu_id,
            apply=apply or (),
            scheme=scheme,
            encoding=encoding,
            workers=workers,
        )


@app.command()
def parse(
    train: Annotated[Path, Argument(help="The trees to learn from, or a benepar model's folder.")],
    test: Annotated[Path, Argument(help="The trees whose words and tags are parsed.")],
    output: Output,
    parser: Annotated[str, Option(metavar="pcfg|benepar", help="The parser.")] = "pcfg",
    logprobs: Annotated[
        Path | None, Option(metavar="FILE", help="For each parse's natural-log probability.")
    ] = None,
    apply: Apply = None,
    to: To = None,
    dev: Dev = None,
    input: Reads = None,
    encoder: Encoder = None,
    minutes: Minutes = None,
    steps: Steps = None,
    seed: Seed = 0,
    gpu_id: Gpu = None,
    workers: Workers = None,
    scheme: Scheme = "auto",
    encoding: options.Encoding = "utf-8",
    code: options.Code = None,
    verbose: options.Verbose = False,
) -> None:
    """Find the most probable tree for each sentence: the PCFG reads its gold tags."""
    with reporting(verbose=verbose, code=code):
        library.parse(
            train,
            test,
            output,
            parser=parser,
            logprobs=logprobs,
            apply=apply or (),
            scheme=scheme,
            to_format=to,
            encoding=encoding,
            workers=workers,
            dev=dev,
            input=input,
            encoder=encoder,
            minutes=minutes,
            steps=steps,
            seed=seed,
            gpu_id=gpu_id,
        )


@app.command()
def score(
    gold: Annotated[Path, Argument(help="The right trees.")],
    parsed: Annotated[Path, Argument(help="The same sentences, in the same order.")],
    params: Annotated[Path | None, Option(metavar="FILE", help="An EVALB parameter file.")] = None,
    train: Annotated[
        Path | None, Option(help="The training trees, to count the gold rules that they lack.")
    ] = None,
    as_json: options.Json = False,
    apply: Apply = None,
    scheme: Scheme = "auto",
    encoding: options.Encoding = "utf-8",
    parsed_encoding: Annotated[str | None, Option(help="Of PARSED, if it is another.")] = None,
    code: options.Code = None,
    verbose: options.Verbose = False,
) -> None:
    """PARSEVAL scores in per cent. --apply transforms the gold trees."""
    with reporting(verbose=verbose, code=code):
        scores = library.score(
            gold,
            parsed,
            params=params,
            apply=apply or (),
            train=train,
            scheme=scheme,
            encoding=encoding,
            parsed_encoding=parsed_encoding,
        )
    if as_json:
        print(json.dumps(scores, indent=1))
        return
    rows = {
        "all": scores,
        "unlabelled": scores["unlabelled"],
        "with functions": scores["with_functions"],
        "parsed sentences": scores["parsed_only"],
        f"up to {scores['cutoff']['words']} words": scores["cutoff"],
    }
    columns = ["precision", "recall", "f1", "gold", "parsed"]
    listed = [*rows.items(), *scores["categories"].items()]
    print_table(["", *columns], ([name, *map(its.get, columns)] for name, its in listed), digits=2)
    print()
    others = {k: v for k, v in scores.items() if isinstance(v, int | float) and k not in columns}
    nodes = {f"nodes per word, {side}": value for side, value in scores["nodes_per_word"].items()}
    _print_figures(
        others | nodes | {f"test: {k}": v for k, v in scores.get("test_rules", {}).items()}
    )


@app.command()
def compare(
    config: Annotated[
        Path, Argument(help="Treebanks and variants, as in examples/trees/compare.cfg.")
    ],
    output: Annotated[Path, Option("--output", "-o", help="The folder for the report.")],
    data: Annotated[
        Path | None,
        Option(
            metavar="FOLDER", help="Where the config's paths start. By default, its own folder."
        ),
    ] = None,
    parser: Annotated[
        str | None,
        Option(metavar="pcfg|benepar", help="benepar runs beside the PCFG. By default by config."),
    ] = None,
    task: Annotated[
        tuple[Path, Path] | None,
        Option(metavar="TRAIN TEST", help="Annotations, to judge each parser by a role labeler."),
    ] = None,
    base: options.Base = DEFAULT_BASE,
    gpu_id: Gpu = None,
    workers: Workers = None,
    scheduler: options.Scheduler = None,
    code: options.Code = None,
    verbose: options.Verbose = False,
) -> None:
    """Measure what each variant of a treebank's annotation does to parsing."""
    with reporting(verbose=verbose, code=code):
        results = library.compare(
            config,
            output,
            data=data,
            workers=workers,
            parser=parser,
            task=task,
            scheduler=scheduler,
            base=base,
            gpu_id=gpu_id,
        )
    print_table(
        ["treebank", "variant", "f1", "with functions", "nodes per word"],
        (
            [
                treebank["name"],
                variant["name"],
                variant["labelled"]["f1"],
                variant["with_functions"]["f1"],
                variant["nodes_per_word"],
            ]
            for treebank in results["treebanks"]
            for variant in treebank["variants"]
        ),
        digits=2,
    )
    rows = [
        [treebank["name"], parser["input"], variant["name"], *_neural_scores(variant)]
        for treebank in results["treebanks"]
        for parser in treebank.get("benepar", ())
        for variant in parser["variants"]
    ]
    if rows:
        print()
        header = ["treebank", "benepar on", "variant", "f1", "with functions"]
        print_table(header + ["roles", "with functions"] * bool(task), rows, digits=2)


def _neural_scores(variant: dict[str, Any]) -> list[float]:
    runs = variant["labelled"], variant["with_functions"]
    return [run["f1"] for run in runs] + [run["task"]["f1"] for run in runs if "task" in run]


def _print_figures(figures: dict[str, Any]) -> None:
    print_table((), ([key.replace("_", " "), value] for key, value in figures.items()), digits=2)
