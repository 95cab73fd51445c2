"""The options that several commands share, and the headings under which --help lists options."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

DATA_PANEL = "Data"
MODEL_PANEL = "Model"
RAW_TEXT_PANEL = "Raw text"
PARSING_PANEL = "Parsing"
INPUT_PANEL = "Reading input"
SCALE_PANEL = "Much text"
OTHER_PANEL = "Other"

Seeds = Annotated[
    list[Path], Argument(metavar="SEEDS...", help="Annotations: files or folders, in any format.")
]
Text = Annotated[
    list[Path] | None,
    Option(
        "--text",
        help="Unannotated text: a file or a folder. It can be repeated.",
        rich_help_panel=RAW_TEXT_PANEL,
    ),
]
Background = Annotated[
    list[Path] | None,
    Option(
        metavar="ANNOTATIONS",
        help="A general corpus to learn from too, such as FrameNet. It can be repeated.",
        rich_help_panel=DATA_PANEL,
    ),
]
BackgroundSize = Annotated[
    int,
    Option(
        min=1,
        help="The maximum number of background annotations to use.",
        rich_help_panel=DATA_PANEL,
    ),
]
Definitions = Annotated[
    Path | None,
    Option(
        metavar="PATH",
        help="A FrameNet release or PropBank's frame files, which define frames and roles.",
        rich_help_panel=DATA_PANEL,
    ),
]
Neighbours = Annotated[
    int,
    Option(
        "-k",
        min=1,
        help="How many sentences to project each seed onto.",
        rich_help_panel=RAW_TEXT_PANEL,
    ),
]
Words = Annotated[
    str,
    Option(
        metavar="model|ratio|pmi",
        help="Compare words by the base pipeline's vectors, or by a word space of the raw text.",
        rich_help_panel=RAW_TEXT_PANEL,
    ),
]
Spans = Annotated[
    str | None,
    Option(
        metavar="phrase|mention|head",
        help="How much of a phrase a role covers. By default it is learned from the seeds.",
        rich_help_panel=MODEL_PANEL,
    ),
]
Base = Annotated[
    str,
    Option(
        metavar="PIPELINE",
        help="The spaCy pipeline that parses. blank:LANG uses the trees in the input files.",
        rich_help_panel=PARSING_PANEL,
    ),
]
Scheme = Annotated[
    str,
    Option(
        metavar="NAME|FILE",
        help="The dependency label scheme: english, ud, ud1, tiger or a .toml file.",
        rich_help_panel=PARSING_PANEL,
    ),
]
# The table of formats imports spaCy, which --help must not wait for. A test keeps these in step.
FromFormat = Annotated[
    str | None,
    Option(
        "--from",
        metavar="FORMAT",
        help="jsonl, roles, spacy, propbank, framenet, salsa, conllu, conll, conll2009, "
        "latvian, conll2012, conll2005, brat, bionlp, webanno, labelstudio, "
        "prodigy, doccano, table, text, or one from --code.",
    ),
]
ToFormat = Annotated[
    str | None,
    Option(
        "--to",
        metavar="FORMAT",
        help="jsonl, roles, spacy, salsa, conllu, conll, conll2009, latvian, conll2012, "
        "conll2005, brat, webanno, labelstudio, prodigy, doccano, csv, table, or "
        "one from --code.",
    ),
]
Encoding = Annotated[str, Option(help="The encoding of text files.", rich_help_panel=INPUT_PANEL)]
Lines = Annotated[
    bool,
    Option(
        "--lines", help="Read each line of a .txt file as a record.", rich_help_panel=INPUT_PANEL
    ),
]
TextKey = Annotated[
    str, Option(help="The key of the text in JSON Lines.", rich_help_panel=INPUT_PANEL)
]
Layer = Annotated[
    str | None,
    Option(
        metavar="LAYER[:FEATURE]",
        help="For WebAnno: the layer that holds the frames, and the feature that names them.",
        rich_help_panel=INPUT_PANEL,
    ),
]
Complete = Annotated[
    bool,
    Option(
        "--complete",
        help="All targets are annotated, so an unmarked word evokes no frame.",
        rich_help_panel=INPUT_PANEL,
    ),
]
SkipInvalid = Annotated[
    bool,
    Option(
        "--skip-invalid",
        help="Leave out each flawed record or tree, and list it, where it would stop the command.",
        rich_help_panel=INPUT_PANEL,
    ),
]
Merge = Annotated[
    bool, Option("--merge", help="Merge the mentions of one event in a record into one frame.")
]
Cap = Annotated[
    int | None,
    Option(
        min=1,
        help="The maximum number of sentences to parse for each lemma.",
        rich_help_panel=SCALE_PANEL,
    ),
]
ParseAll = Annotated[
    bool,
    Option(
        "--parse-all",
        help="Parse every sentence, not only those with a form of a wanted lemma.",
        rich_help_panel=SCALE_PANEL,
    ),
]
Workers = Annotated[
    int, Option(min=1, help="The number of worker processes.", rich_help_panel=SCALE_PANEL)
]
Scheduler = Annotated[
    str | None,
    Option(
        metavar="ADDRESS",
        help="The scheduler of a Dask cluster to run on.",
        rich_help_panel=SCALE_PANEL,
    ),
]
Code = Annotated[
    Path | None,
    Option(
        "--code",
        metavar="FILE.py",
        help="Python code to import first, for your own components, formats or transforms.",
        rich_help_panel=OTHER_PANEL,
    ),
]
GpuId = Annotated[
    int, Option(help="The GPU to use, as in spaCy; -1 is the CPU.", rich_help_panel=MODEL_PANEL)
]
Json = Annotated[
    bool, Option("--json", help="Print JSON, not a table.", rich_help_panel=OTHER_PANEL)
]
Verbose = Annotated[
    bool,
    Option(
        "--verbose",
        "-v",
        help="List every warning, not only the first 10 of each kind.",
        rich_help_panel=OTHER_PANEL,
    ),
]
