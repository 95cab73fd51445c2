"""The options that several commands of `semisrl treebank` share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ...cli.options import INPUT_PANEL, PARSING_PANEL

OUTPUT_PANEL = "Output"
TRANSFORMS_PANEL = "Transforms and scheme"
BENEPAR_PANEL = "Training benepar"
SCORING_PANEL = "Scoring"
HARDWARE_PANEL = "Hardware"

InputTrees = Annotated[
    Path, Argument(metavar="INPUT", help="A file or a folder of trees, or - for standard input.")
]
OutputFile = Annotated[
    Path,
    Option(
        "--output",
        "-o",
        help="The file to write, such as trees.mrg or trees.xml, or - for standard output.",
        rich_help_panel=OUTPUT_PANEL,
    ),
]
FromFormat = Annotated[
    str | None,
    Option(
        "--from",
        metavar="FORMAT",
        help="The input format: export, tiger, alpino, brackets or discbracket. "
        "By default it is detected from the content.",
        rich_help_panel=INPUT_PANEL,
    ),
]
ToFormat = Annotated[
    str | None,
    Option(
        metavar="FORMAT",
        help="The output format: export, export3, tiger, brackets, corpussearch or discbracket. "
        "By default it follows from the file's suffix.",
        rich_help_panel=OUTPUT_PANEL,
    ),
]
Apply = Annotated[
    list[str] | None,
    Option(
        metavar="NAME,NAME",
        help="The transforms to apply, in order, such as resolve_crossing,drop_functions.",
        rich_help_panel=TRANSFORMS_PANEL,
    ),
]
SchemeName = Annotated[
    str,
    Option(
        metavar="NAME|FILE",
        help="The annotation scheme: negra, tueba, penn, alpino, corpussearch or a .toml file. "
        "auto detects it from the labels.",
        rich_help_panel=TRANSFORMS_PANEL,
    ),
]
Dev = Annotated[
    Path | None,
    Option(
        help="The trees for early stopping. By default, some training trees are held out.",
        rich_help_panel=BENEPAR_PANEL,
    ),
]
BeneparInput = Annotated[
    str | None,
    Option(
        metavar="tags|characters|encoder",
        help="What the model reads. By default characters, or encoder if --encoder is given.",
        rich_help_panel=BENEPAR_PANEL,
    ),
]
Encoder = Annotated[
    str | None,
    Option(
        help="The name or folder of a pretrained Hugging Face encoder.",
        rich_help_panel=BENEPAR_PANEL,
    ),
]
Minutes = Annotated[
    float | None,
    Option(
        help="The time limit of training. By default 15, unless --steps is given.",
        rich_help_panel=BENEPAR_PANEL,
    ),
]
Steps = Annotated[
    int | None,
    Option(min=1, help="The maximum number of training batches.", rich_help_panel=BENEPAR_PANEL),
]
RandomSeed = Annotated[int, Option(min=0, help="The random seed.", rich_help_panel=BENEPAR_PANEL)]
Gpu = Annotated[
    int | None,
    Option(
        help="The GPU for benepar, or -1 for the CPU. By default the first GPU, if there is one.",
        rich_help_panel=HARDWARE_PANEL,
    ),
]
Workers = Annotated[
    int | None,
    Option(
        min=1, help="The number of cores to use. By default, all.", rich_help_panel=HARDWARE_PANEL
    ),
]


Fallback = Annotated[
    bool,
    Option(
        "--fallback",
        help="Give a sentence that the PCFG cannot parse its best partial parse.",
        rich_help_panel=PARSING_PANEL,
    ),
]
Params = Annotated[
    Path | None,
    Option(metavar="FILE", help="An EVALB parameter file.", rich_help_panel=SCORING_PANEL),
]
ParsedEncoding = Annotated[
    str | None,
    Option(
        help="The encoding of the parses, if it differs from --encoding.",
        rich_help_panel=INPUT_PANEL,
    ),
]
