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

_INPUT_PANEL = "Reading input"
_OUTPUT_PANEL = "Output"
_TRANSFORMS_PANEL = "Transforms and scheme"
_PARSING_PANEL = "Parsing"
_BENEPAR_PANEL = "Training benepar"
_SCORING_PANEL = "Scoring"
_HARDWARE_PANEL = "Hardware"

InputTrees = Annotated[Path, Argument(metavar="INPUT", help="A file or a folder of trees.")]
OutputFile = Annotated[
    Path,
    Option(
        "--output",
        "-o",
        help="The file to write, such as trees.mrg, trees.export or trees.xml.",
        rich_help_panel=_OUTPUT_PANEL,
    ),
]
FromFormat = Annotated[
    str | None,
    Option(
        "--from",
        metavar="FORMAT",
        help="The input format: export, tiger, alpino, brackets or discbracket. "
        "By default it is detected from the content.",
        rich_help_panel=_INPUT_PANEL,
    ),
]
ToFormat = Annotated[
    str | None,
    Option(
        metavar="FORMAT",
        help="The output format: export, export3, tiger, brackets or discbracket. "
        "By default it follows from the file's suffix.",
        rich_help_panel=_OUTPUT_PANEL,
    ),
]
Apply = Annotated[
    list[str] | None,
    Option(
        metavar="NAME,NAME",
        help="The transforms to apply, in order, such as resolve_crossing,drop_functions.",
        rich_help_panel=_TRANSFORMS_PANEL,
    ),
]
SchemeName = Annotated[
    str,
    Option(
        metavar="NAME|FILE",
        help="The annotation scheme: negra, tueba, penn, alpino or a .toml file. "
        "auto detects it from the labels.",
        rich_help_panel=_TRANSFORMS_PANEL,
    ),
]
Dev = Annotated[
    Path | None,
    Option(
        help="The trees for early stopping. By default, some training trees are held out.",
        rich_help_panel=_BENEPAR_PANEL,
    ),
]
BeneparInput = Annotated[
    str | None,
    Option(
        metavar="tags|characters|encoder",
        help="What the model reads. By default characters, or encoder if --encoder is given.",
        rich_help_panel=_BENEPAR_PANEL,
    ),
]
Encoder = Annotated[
    str | None,
    Option(
        help="The name or folder of a pretrained Hugging Face encoder.",
        rich_help_panel=_BENEPAR_PANEL,
    ),
]
Minutes = Annotated[
    float | None,
    Option(
        help="The time limit of training. By default 15, unless --steps is given.",
        rich_help_panel=_BENEPAR_PANEL,
    ),
]
Steps = Annotated[
    int | None,
    Option(min=1, help="The maximum number of training batches.", rich_help_panel=_BENEPAR_PANEL),
]
RandomSeed = Annotated[int, Option(min=0, help="The random seed.", rich_help_panel=_BENEPAR_PANEL)]
Gpu = Annotated[
    int | None,
    Option(
        help="The GPU for benepar, or -1 for the CPU. By default the first GPU, if there is one.",
        rich_help_panel=_HARDWARE_PANEL,
    ),
]
Workers = Annotated[
    int | None,
    Option(
        min=1, help="The number of cores to use. By default, all.", rich_help_panel=_HARDWARE_PANEL
    ),
]


@app.command()
def convert(
    source: InputTrees,
    output: OutputFile,
    from_format: FromFormat = None,
    to: ToFormat = None,
    apply: Apply = None,
    scheme: SchemeName = "auto",
    encoding: options.Encoding = "utf-8",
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
        )


@app.command()
def stats(
    source: InputTrees,
    as_json: options.Json = False,
    from_format: FromFormat = None,
    apply: Apply = None,
    scheme: SchemeName = "auto",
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
    source: Annotated[Path, Argument(metavar="TRAIN", help="The training trees.")],
    output: Annotated[
        Path,
        Option("--output", "-o", help="The folder for the model.", rich_help_panel=_OUTPUT_PANEL),
    ],
    dev: Dev = None,
    input: BeneparInput = None,
    encoder: Encoder = None,
    minutes: Minutes = None,
    steps: Steps = None,
    seed: RandomSeed = 0,
    gpu_id: Gpu = None,
    apply: Apply = None,
    workers: Workers = None,
    scheme: SchemeName = "auto",
    encoding: options.Encoding = "utf-8",
    code: options.Code = None,
    verbose: options.Verbose = False,
) -> None:
    """Train a benepar model. Run the same command again to resume after an interruption."""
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
    train: Annotated[Path, Argument(help="The training trees, or a benepar model's folder.")],
    test: Annotated[Path, Argument(help="The trees whose sentences are parsed.")],
    output: OutputFile,
    parser: Annotated[
        str,
        Option(metavar="pcfg|benepar", help="The parser to train.", rich_help_panel=_PARSING_PANEL),
    ] = "pcfg",
    logprobs: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="A file to write each parse's natural-log probability to.",
            rich_help_panel=_OUTPUT_PANEL,
        ),
    ] = None,
    apply: Apply = None,
    to: ToFormat = None,
    dev: Dev = None,
    input: BeneparInput = None,
    encoder: Encoder = None,
    minutes: Minutes = None,
    steps: Steps = None,
    seed: RandomSeed = 0,
    gpu_id: Gpu = None,
    workers: Workers = None,
    scheme: SchemeName = "auto",
    encoding: options.Encoding = "utf-8",
    code: options.Code = None,
    verbose: options.Verbose = False,
) -> None:
    """Train or load a parser, and parse the test sentences. The PCFG reads their gold tags."""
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
    gold: Annotated[Path, Argument(help="The gold trees.")],
    parsed: Annotated[Path, Argument(help="The parses of the same sentences, in the same order.")],
    params: Annotated[
        Path | None,
        Option(metavar="FILE", help="An EVALB parameter file.", rich_help_panel=_SCORING_PANEL),
    ] = None,
    train: Annotated[
        Path | None,
        Option(
            help="The training trees, to count the gold rules that are unseen in them.",
            rich_help_panel=_SCORING_PANEL,
        ),
    ] = None,
    as_json: options.Json = False,
    apply: Apply = None,
    scheme: SchemeName = "auto",
    encoding: options.Encoding = "utf-8",
    parsed_encoding: Annotated[
        str | None,
        Option(
            help="The encoding of PARSED, if it differs from --encoding.",
            rich_help_panel=_INPUT_PANEL,
        ),
    ] = None,
    code: options.Code = None,
    verbose: options.Verbose = False,
) -> None:
    """Score parses against gold trees with PARSEVAL. --apply transforms the gold trees."""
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
    print_table(["", *columns], ([name, *map(row.get, columns)] for name, row in listed), digits=2)
    print()
    others = {k: v for k, v in scores.items() if isinstance(v, int | float) and k not in columns}
    nodes = {f"nodes per word, {side}": value for side, value in scores["nodes_per_word"].items()}
    _print_figures(
        others | nodes | {f"test: {k}": v for k, v in scores.get("test_rules", {}).items()}
    )


@app.command()
def compare(
    config: Annotated[
        Path,
        Argument(help="A config of treebanks and variants, such as examples/trees/compare.cfg."),
    ],
    output: Annotated[
        Path,
        Option(
            "--output",
            "-o",
            help="The folder for report.html and results.json.",
            rich_help_panel=_OUTPUT_PANEL,
        ),
    ],
    data: Annotated[
        Path | None,
        Option(
            metavar="FOLDER",
            help="The folder that the config's paths are relative to. By default, the config's.",
            rich_help_panel=_INPUT_PANEL,
        ),
    ] = None,
    parser: Annotated[
        str | None,
        Option(
            metavar="pcfg|benepar",
            help="Overrides the config's parser. benepar runs in addition to the PCFG.",
            rich_help_panel=_PARSING_PANEL,
        ),
    ] = None,
    task: Annotated[
        tuple[Path, Path] | None,
        Option(
            metavar="TRAIN TEST",
            help="Role annotations, to train and score a role labeler on each variant's parses.",
            rich_help_panel=_SCORING_PANEL,
        ),
    ] = None,
    base: options.Base = DEFAULT_BASE,
    gpu_id: Gpu = None,
    workers: Workers = None,
    scheduler: Annotated[
        str | None,
        Option(
            metavar="ADDRESS",
            help="A Dask cluster to run the variants on.",
            rich_help_panel=_HARDWARE_PANEL,
        ),
    ] = None,
    code: options.Code = None,
    verbose: options.Verbose = False,
) -> None:
    """Measure how each variant of a treebank's annotation scheme affects parsing."""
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
    """Return a variant's PARSEVAL F1 without and with functions, then any role F1 likewise."""
    runs = variant["labelled"], variant["with_functions"]
    return [run["f1"] for run in runs] + [run["task"]["f1"] for run in runs if "task" in run]


def _print_figures(figures: dict[str, Any]) -> None:
    """Print names and values as a table of two columns."""
    print_table((), ([key.replace("_", " "), value] for key, value in figures.items()), digits=2)
