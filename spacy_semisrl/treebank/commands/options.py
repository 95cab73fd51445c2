"""The options of each command of `semisrl treebank`. util/options.py says how they are declared."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypedDict

from ...commands.option_groups import Encoding, NamedBase, SkipInvalid
from ...files import Pathish
from ...util.defaults import DRAWN_SENTENCES
from ...util.options import Option, Panel
from ..scheme import AUTO, SchemeChoice

if TYPE_CHECKING:
    from ..formats.registry import TreeSource

_ToFormat = Annotated[
    str | None,
    Option(
        "The output format: export, export3, tiger, brackets, corpussearch or discbracket. "
        "By default it follows from the file's suffix.",
        panel=Panel.OUTPUT,
        flag="--to",
        metavar="FORMAT",
    ),
]
_Fallback = Annotated[
    bool,
    Option(
        "Give a sentence that the PCFG cannot parse its best partial parse.", False, Panel.PARSING
    ),
]


class Checking(TypedDict, total=False):
    """What makes a tree valid, and what becomes of one that is not."""

    scheme: Annotated[
        SchemeChoice,
        Option(
            "The annotation scheme: negra, tueba, penn, alpino, corpussearch or a .toml file. "
            "auto detects it from the labels.",
            AUTO,
            Panel.TRANSFORMS,
            takes=str,
            metavar="NAME|FILE",
        ),
    ]
    skip_invalid: SkipInvalid


class Reading(Checking, total=False):
    """How trees are read."""

    encoding: Encoding


class Transforming(Reading, total=False):
    """How trees are read and transformed."""

    apply: Annotated[
        str | Iterable[str],
        Option(
            "The transforms to apply, in order, such as resolve_crossing,drop_functions.",
            (),
            Panel.TRANSFORMS,
            takes=list[str],
            metavar="NAME,NAME",
        ),
    ]


class Pairing(Transforming, total=False):
    """How gold trees and their parses are read and compared."""

    params: Annotated[
        Pathish | None,
        Option("An EVALB parameter file.", panel=Panel.SCORING, takes=Path, metavar="FILE"),
    ]
    parsed_encoding: Annotated[
        str | None,
        Option("The encoding of the parses, if it differs from --encoding.", panel=Panel.INPUT),
    ]


class Hardware(TypedDict, total=False):
    """Where parsers are trained and run."""

    gpu_id: Annotated[
        int | None,
        Option(
            "The GPU for benepar, or -1 for the CPU. By default the first GPU, if there is one.",
            panel=Panel.HARDWARE,
        ),
    ]
    workers: Annotated[
        int | None,
        Option("The number of cores to use. By default, all.", panel=Panel.HARDWARE, min=1),
    ]


class InspectOptions(Transforming, total=False):
    from_format: Annotated[
        str | None,
        Option(
            "The input format: export, tiger, alpino, brackets or discbracket. "
            "By default it is detected from the content.",
            panel=Panel.INPUT,
            flag="--from",
            metavar="FORMAT",
        ),
    ]


class ConvertOptions(InspectOptions, total=False):
    to_format: _ToFormat


class ViewOptions(Pairing, total=False):
    against: Annotated[
        "TreeSource | None",
        Option(
            "Draw the sentences that PARSED wins and loses most against these.",
            panel=Panel.SCORING,
            takes=Path,
            metavar="PARSES",
        ),
    ]
    variant: Annotated[
        str | None,
        Option(
            "Draw the sentences that this variant wins and loses most against the first.",
            panel=Panel.VARIANT,
            metavar="NAME",
        ),
    ]
    treebank: Annotated[
        str | None,
        Option(
            "The variant's treebank, if several have one of that name.",
            panel=Panel.VARIANT,
            metavar="NAME",
        ),
    ]
    run: Annotated[
        str | None,
        Option(
            "The parses: pcfg by default, or pcfg-functions, benepar-tags and so on.",
            panel=Panel.VARIANT,
            metavar="NAME",
        ),
    ]
    pattern: Annotated[
        str | None,
        Option(
            "Only those whose gold tree has a match of this pattern of search.",
            panel=Panel.SELECTION,
        ),
    ]
    error: Annotated[
        str | None,
        Option(
            "Only those with an error of this type, such as 'PP attachment'.",
            panel=Panel.SELECTION,
            metavar="TYPE",
        ),
    ]
    limit: Annotated[
        int, Option("The most sentences to draw.", DRAWN_SENTENCES, Panel.SELECTION, min=1)
    ]


class TrainOptions(Transforming, Hardware, total=False):
    dev: Annotated[
        "TreeSource | None",
        Option(
            "The trees for early stopping. By default, some training trees are held out.",
            panel=Panel.BENEPAR,
            takes=Path,
        ),
    ]
    input: Annotated[
        str | None,
        Option(
            "What the model reads. By default characters, or encoder if --encoder is given.",
            panel=Panel.BENEPAR,
            metavar="tags|characters|encoder",
        ),
    ]
    encoder: Annotated[
        Pathish | None,
        Option(
            "The name or folder of a pretrained Hugging Face encoder.",
            panel=Panel.BENEPAR,
            takes=str,
        ),
    ]
    minutes: Annotated[
        float | None,
        Option(
            "The time limit of training. By default 15, unless --steps is given.",
            panel=Panel.BENEPAR,
        ),
    ]
    steps: Annotated[
        int | None, Option("The maximum number of training batches.", panel=Panel.BENEPAR, min=1)
    ]
    seed: Annotated[int, Option("The random seed.", 0, Panel.BENEPAR, min=0)]


class ParseOptions(TrainOptions, total=False):
    parser: Annotated[
        str, Option("The parser to train.", "pcfg", Panel.PARSING, metavar="pcfg|benepar")
    ]
    logprobs: Annotated[
        Pathish | None,
        Option(
            "A file to write each parse's natural-log probability to.",
            panel=Panel.OUTPUT,
            takes=Path,
            metavar="FILE",
        ),
    ]
    to_format: _ToFormat
    fallback: _Fallback


class ScoreOptions(Pairing, total=False):
    against: Annotated[
        "TreeSource | None",
        Option(
            "Other parses of the same sentences, to test the difference from.",
            panel=Panel.SCORING,
            takes=Path,
            metavar="PARSES",
        ),
    ]
    train: Annotated[
        "TreeSource | None",
        Option(
            "The training trees, to count the gold rules that are unseen in them.",
            panel=Panel.SCORING,
            takes=Path,
        ),
    ]


class CompareOptions(Hardware, total=False):
    data: Annotated[
        Pathish | None,
        Option(
            "The folder that the config's paths are relative to. By default, the config's.",
            panel=Panel.INPUT,
            takes=Path,
            metavar="FOLDER",
        ),
    ]
    parser: Annotated[
        str | None,
        Option(
            "Overrides the config's parser. benepar runs in addition to the PCFG.",
            panel=Panel.PARSING,
            metavar="pcfg|benepar",
        ),
    ]
    task: Annotated[
        tuple[Any, Any] | None,
        Option(
            "Role annotations, to train and score a role labeler on each variant's parses.",
            panel=Panel.SCORING,
            takes=tuple[Path, Path],
            metavar="TRAIN TEST",
        ),
    ]
    fallback: _Fallback
    base: NamedBase
    scheduler: Annotated[
        str | None,
        Option("A Dask cluster to run the variants on.", panel=Panel.HARDWARE, metavar="ADDRESS"),
    ]
    skip_invalid: SkipInvalid
