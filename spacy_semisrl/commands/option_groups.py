"""The options that several commands share. util/options.py says how they are declared."""

from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypedDict

from ..files import Pathish
from ..util.defaults import BACKGROUND_SIZE, DEFAULT_BASE, NEIGHBOURS
from ..util.options import Option, Panel

if TYPE_CHECKING:
    from spacy.language import Language

    from ..formats.registry import Source

RawTextSource = Annotated[
    "Source",
    Option(
        "Unannotated text: a file or a folder. It can be repeated.",
        (),
        Panel.RAW_TEXT,
        doc="Unannotated text: paths, Records, Docs or JSON objects.",
        takes=list[Path],
    ),
]
Definitions = Annotated[
    Pathish | None,
    Option(
        "A TOML file that defines your frames, a FrameNet release, or PropBank's frame files.",
        panel=Panel.DATA,
        takes=Path,
        metavar="PATH",
    ),
]
Spans = Annotated[
    str | None,
    Option(
        "How much of a phrase a role covers. By default it is learned from the seeds.",
        panel=Panel.MODEL,
        metavar="phrase|mention|head",
    ),
]
GpuId = Annotated[int, Option("The GPU to use, as in spaCy; -1 is the CPU.", -1, Panel.MODEL)]
_BASE = Option(
    "The spaCy pipeline that parses. blank:LANG uses the trees in the input files.",
    DEFAULT_BASE,
    Panel.PARSING,
    takes=str,
    metavar="PIPELINE",
)
Base = Annotated["Pathish | Language", _BASE]
# For a command that writes the base's name or path into a config
NamedBase = Annotated[Pathish, _BASE]
Scheme = Annotated[
    Pathish,
    Option(
        "The dependency label scheme: english, ud, ud1, tiger or a .toml file.",
        "auto",
        Panel.PARSING,
        takes=str,
        metavar="NAME|FILE",
    ),
]
# The table of formats imports spaCy, which --help must not wait for. A test keeps these in step.
FromFormat = Annotated[
    str | None,
    Option(
        "jsonl, roles, spacy, propbank, framenet, salsa, conllu, conll, conll2009, latvian, "
        "conll2012, conll2005, brat, bionlp, webanno, jsonlist, oneie, labelstudio, prodigy, "
        "doccano, table, articles, text, or one from --code.",
        doc="The input's format. By default its suffix or content decides.",
        flag="--from",
        metavar="FORMAT",
    ),
]
ToFormat = Annotated[
    str | None,
    Option(
        "jsonl, roles, spacy, salsa, conllu, conll, conll2009, latvian, conll2012, conll2005, "
        "brat, webanno, labelstudio, prodigy, doccano, csv, table, or one from --code.",
        doc="The output's format. By default its suffix decides.",
        flag="--to",
        metavar="FORMAT",
    ),
]
Merge = Annotated[
    bool, Option("Merge the mentions of one event in a record into one frame.", False)
]
AliasFile = Annotated[
    Pathish | None,
    Option(
        "A table of names, each with the aliases that are to give way to it.",
        takes=Path,
        metavar="FILE",
    ),
]
Encoding = Annotated[str, Option("The encoding of text files.", "utf-8", Panel.INPUT)]
Lines = Annotated[bool, Option("Read each line of a .txt file as a record.", False, Panel.INPUT)]
Layer = Annotated[
    str | None,
    Option(
        "For WebAnno: the layer that holds the frames, and the feature that names them.",
        panel=Panel.INPUT,
        metavar="LAYER[:FEATURE]",
    ),
]
FrameLabels = Annotated[
    Collection[str],
    Option(
        "For spans joined by relations: a label that is a frame. It can be repeated.",
        (),
        Panel.INPUT,
        doc="For spans joined by relations, the labels that are frames.",
        flag="--frame-label",
        takes=list[str],
        metavar="LABEL",
    ),
]
SkipInvalid = Annotated[
    bool,
    Option(
        "Leave out each flawed record or tree, and list it, where it would stop the command.",
        False,
        Panel.INPUT,
    ),
]
Workers = Annotated[int, Option("The number of worker processes.", 1, Panel.SCALE, min=1)]


class _AnyReading(TypedDict, total=False):
    encoding: Encoding
    text_key: Annotated[
        str,
        Option(
            "The key of the text in JSON Lines, or its column in a CSV or TSV of articles.",
            "text",
            Panel.INPUT,
        ),
    ]
    skip_invalid: SkipInvalid


class TextReading(_AnyReading, total=False):
    """How raw text is read."""

    lines: Lines


class AnnotationReading(_AnyReading, total=False):
    """How annotations are read."""

    layer: Layer
    frame_labels: FrameLabels
    complete: Annotated[
        bool,
        Option(
            "All targets are annotated, so an unmarked word evokes no frame.", False, Panel.INPUT
        ),
    ]


class Reading(TextReading, AnnotationReading):
    """How raw text and annotations are read."""


class Processes(TypedDict, total=False):
    """Where the work is done."""

    workers: Workers
    scheduler: Annotated[
        str | None,
        Option("The scheduler of a Dask cluster to run on.", panel=Panel.SCALE, metavar="ADDRESS"),
    ]


class Mining(Processes, total=False):
    """How much of the raw text is parsed, and where."""

    cap: Annotated[
        int | None,
        Option(
            "The maximum number of sentences to parse for each lemma.", panel=Panel.SCALE, min=1
        ),
    ]
    parse_all: Annotated[
        bool,
        Option(
            "Parse every sentence, not only those with a form of a wanted lemma.",
            False,
            Panel.SCALE,
        ),
    ]


class Projection(TypedDict, total=False):
    """How the seeds' roles are projected onto raw text."""

    k: Annotated[
        int,
        Option(
            "How many sentences to project each seed onto.",
            NEIGHBOURS,
            Panel.RAW_TEXT,
            flag="-k",
            min=1,
        ),
    ]
    words: Annotated[
        str,
        Option(
            "Compare words by the base pipeline's vectors, or by a word space of the raw text.",
            "model",
            Panel.RAW_TEXT,
            metavar="model|ratio|pmi",
        ),
    ]
    spans: Spans


class Background(TypedDict, total=False):
    """What is known of frames apart from the seeds."""

    background: Annotated[
        "Source",
        Option(
            "A general corpus to learn from too, such as FrameNet. It can be repeated.",
            (),
            Panel.DATA,
            takes=list[Path],
            metavar="ANNOTATIONS",
        ),
    ]
    definitions: Definitions
    background_size: Annotated[
        int,
        Option(
            "The maximum number of background annotations to use.",
            BACKGROUND_SIZE,
            Panel.DATA,
            min=1,
        ),
    ]
