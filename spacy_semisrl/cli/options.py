"""The options that several commands have."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

_INPUT = "Reading input"
_SCALE = "Much text"

Seeds = Annotated[
    list[Path], Argument(metavar="SEEDS...", help="Annotations: files or folders, in any format.")
]
Text = Annotated[
    list[Path] | None,
    Option("--text", help="Raw text: a file or a folder. It can be repeated."),
]
Background = Annotated[
    list[Path] | None,
    Option(
        metavar="ANNOTATIONS",
        help="A general corpus to learn from too, such as FrameNet. It can be repeated.",
    ),
]
BackgroundSize = Annotated[
    int, Option(min=1, help="The most annotations to take of the background.")
]
Definitions = Annotated[
    Path | None,
    Option(
        metavar="FRAMENET", help="A release that defines the frames, their words and their roles."
    ),
]
Neighbours = Annotated[int, Option("-k", min=1, help="Sentences to project from each seed.")]
Words = Annotated[
    str,
    Option(
        metavar="model|ratio|pmi",
        help="Compare words by the base pipeline's vectors, or by a word space of the raw text.",
    ),
]
Spans = Annotated[
    str | None,
    Option(
        metavar="phrase|mention|head",
        help="How much a role covers. By default it is inferred from the seeds.",
    ),
]
Base = Annotated[
    str,
    Option(
        metavar="PIPELINE",
        help="The spaCy pipeline that parses. blank:LANG uses the trees that the files bring.",
    ),
]
Scheme = Annotated[
    str,
    Option(metavar="NAME|FILE", help="What dependency labels mean: english, ud, tiger or a .toml."),
]
Encoding = Annotated[str, Option(help="The encoding of text files.", rich_help_panel=_INPUT)]
Lines = Annotated[
    bool, Option("--lines", help="Each line of a .txt file is a record.", rich_help_panel=_INPUT)
]
TextKey = Annotated[str, Option(help="The key of the text in JSON Lines.", rich_help_panel=_INPUT)]
Layer = Annotated[
    str | None,
    Option(
        metavar="LAYER[:FEATURE]",
        help="Of WebAnno: the layer of frames, and the feature that names them.",
        rich_help_panel=_INPUT,
    ),
]
Complete = Annotated[
    bool,
    Option("--complete", help="All targets are marked in the annotations.", rich_help_panel=_INPUT),
]
Cap = Annotated[
    int | None,
    Option(min=1, help="The most sentences to parse for a lemma.", rich_help_panel=_SCALE),
]
ParseAll = Annotated[
    bool,
    Option("--parse-all", help="Even sentences with no wanted word.", rich_help_panel=_SCALE),
]
Workers = Annotated[int, Option(min=1, help="Processes to work in.", rich_help_panel=_SCALE)]
Scheduler = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="A Dask cluster to work on.", rich_help_panel=_SCALE),
]
Code = Annotated[
    Path | None,
    Option("--code", metavar="FILE.py", help="Python code to import first, as in spaCy."),
]
GpuId = Annotated[int, Option(help="The GPU to use, as in spaCy; -1 is the CPU.")]
Json = Annotated[bool, Option("--json", help="Print JSON, not a table.")]
Verbose = Annotated[
    bool, Option("--verbose", "-v", help="List every finding, not the first 10 of each kind.")
]
