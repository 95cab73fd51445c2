"""The options of each command. util/options.py says how they are declared."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Required, TypedDict

from ..files import Pathish
from ..util.defaults import FOLDS, SUGGESTIONS
from ..util.options import Option, Panel
from . import option_groups as shared

if TYPE_CHECKING:
    from spacy.language import Language

    from ..formats.registry import Source


class TrainOptions(
    shared.Background, shared.Projection, shared.Reading, shared.Mining, total=False
):
    text: shared.RawTextSource
    dev: Annotated[
        "Source",
        Option(
            "Held-out annotations, to calibrate the scores on.", (), Panel.DATA, takes=list[Path]
        ),
    ]
    preset: Annotated[
        str,
        Option("The kind of model to train.", "fast", Panel.MODEL, metavar="fast|paper|accurate"),
    ]
    method: Annotated[
        str | None,
        Option(
            "How to learn. For fast and accurate it is auto, which tries seeds and corpus.",
            panel=Panel.MODEL,
            metavar="auto|seeds|corpus|svm",
        ),
    ]
    new_words: Annotated[
        bool, Option("Find frames also on words that no seed has.", True, Panel.MODEL)
    ]
    exclude: Annotated[
        Sequence[str],
        Option(
            "A word on which no frame is ever found. It can be repeated.",
            (),
            Panel.MODEL,
            takes=list[str],
            metavar="WORD",
        ),
    ]
    folds: Annotated[
        int,
        Option(
            "The most folds of the cross-validation that estimates the quality, or 0.",
            FOLDS,
            Panel.MODEL,
        ),
    ]
    encoder: Annotated[
        Pathish | None,
        Option(
            "For accurate: a Hugging Face encoder's name or folder.", panel=Panel.MODEL, takes=str
        ),
    ]
    steps: Annotated[
        int | None,
        Option("For accurate: the batches to fine-tune the encoder on.", panel=Panel.MODEL, min=1),
    ]
    teacher: Annotated[
        "Pathish | Language | None",
        Option(
            "A trained pipeline that pseudo-labels --text, in place of projection.",
            panel=Panel.RAW_TEXT,
            takes=str,
            metavar="PIPELINE",
        ),
    ]
    constituents: Annotated[
        Pathish | None,
        Option(
            "Take candidate arguments from this benepar model's constituents.",
            panel=Panel.MODEL,
            takes=str,
            metavar="MODEL",
        ),
    ]
    gpu_id: shared.GpuId
    base: shared.NamedBase
    scheme: shared.Scheme
    name: Annotated[str, Option("The pipeline's name, for `spacy package`.", "roles", Panel.MODEL)]


class LabelOptions(shared.TextReading, shared.Processes, total=False):
    given: Annotated[
        str | None,
        Option(
            "Keep the input's target words, its targets with their lexical units, or its frames, "
            "and predict only the rest.",
            metavar="words|targets|frames",
        ),
    ]
    threshold: Annotated[
        float | None,
        Option(
            "The minimum probability of a role. Higher trades recall for precision.",
            panel=Panel.MODEL,
        ),
    ]
    filter: Annotated[
        bool,
        Option(
            "Parse only the sentences that may hold a frame, and cache their parses.",
            False,
            Panel.SCALE,
        ),
    ]
    gpu_id: shared.GpuId
    from_format: shared.FromFormat
    to_format: Annotated[
        str | None,
        Option(
            "A format, as for convert, or readable or readable-table. By default the suffix of -o "
            "decides; without -o, a terminal gets readable and a pipe gets jsonl.",
            doc="The output's format. By default its suffix decides.",
            flag="--to",
            metavar="FORMAT",
        ),
    ]
    merge: shared.Merge
    aliases: shared.AliasFile
    layer: shared.Layer
    frame_labels: shared.FrameLabels


class ViewOptions(shared.Reading, total=False):
    gold: Annotated["Source | None", Option("Gold annotations, to show the errors.", takes=Path)]
    seeds: Annotated[
        "Source | None", Option("The seeds that a role_projector projected from.", takes=list[Path])
    ]
    definitions: shared.Definitions
    base: Annotated[
        "Pathish | Language | None",
        Option(
            "Parse a teacher's records with this pipeline, train a student on them, and show first "
            "those that it disagrees with.",
            panel=Panel.PARSING,
            takes=str,
            metavar="PIPELINE",
        ),
    ]


class ExpandOptions(shared.Projection, shared.Reading, shared.Mining, total=False):
    text: Required[shared.RawTextSource]
    to_format: shared.ToFormat
    diathesis: Annotated[
        bool, Option("Project across the passive and the dative alternation.", True, Panel.RAW_TEXT)
    ]
    base: shared.Base
    scheme: shared.Scheme


class SuggestOptions(shared.Background, shared.Reading, shared.Mining, total=False):
    text: Required[shared.RawTextSource]
    seeds: Annotated[
        "Source | None", Option("Your existing annotations. It can be repeated.", takes=list[Path])
    ]
    lemma: Annotated[
        str | Iterable[str] | None,
        Option(
            "A predicate to look for; by default the seeds' own. It can be repeated.",
            takes=list[str],
            metavar="sue.v[=FRAME]",
        ),
    ]
    n: Annotated[
        int, Option("How many sentences to suggest for each lemma.", SUGGESTIONS, flag="-n", min=1)
    ]
    sentences: Annotated[
        int | None,
        Option(
            "Choose N whole sentences, whatever their lemmas, a third of them at random.",
            metavar="N",
            min=1,
        ),
    ]
    new_verbs: Annotated[
        int, Option("How many new verbs to propose for each frame of the seeds.", 0, min=0)
    ]
    to_format: shared.ToFormat
    spans: shared.Spans
    base: shared.Base
    scheme: shared.Scheme


class AnnotateOptions(shared.TextReading, total=False):
    text: Required[shared.RawTextSource]
    lemma: Annotated[
        str | Iterable[str],
        Option(
            "A word to start with. It can be repeated.", (), takes=list[str], metavar="WORD[=FRAME]"
        ),
    ]
    definitions: shared.Definitions
    port: Annotated[
        int | None,
        Option("The port on 127.0.0.1; by default 8737, or a free one.", min=0, max=65535),
    ]
    browser: Annotated[bool, Option("Open the page in a browser.", True)]
    spans: shared.Spans
    base: shared.NamedBase
    scheme: shared.Scheme


class EvaluateOptions(shared.AnnotationReading, total=False):
    match: Annotated[
        str | None,
        Option("By default exact, or head for gold on head words.", metavar="exact|head"),
    ]
    against: Annotated[
        "Source | None",
        Option(
            "Other predictions, to test the difference for significance.",
            takes=Path,
            metavar="OTHER",
        ),
    ]
    definitions: shared.Definitions
    ceiling: Annotated[
        "Pathish | Language | None",
        Option(
            "Report the oracle recall of this pipeline's candidates.", takes=str, metavar="PIPELINE"
        ),
    ]


class ConvertOptions(shared.Reading, total=False):
    from_format: shared.FromFormat
    to_format: shared.ToFormat
    part: Annotated[
        str | None,
        Option(
            "The split to read of FrameNet, PropBank or CoNLL-U: train, dev or test. "
            "The first two also have exemplars, fulltext and train-fulltext.",
            panel=Panel.INPUT,
        ),
    ]
    base: Annotated[
        "Pathish | Language | None",
        Option(
            "Parse with this pipeline, and keep the trees.",
            panel=Panel.PARSING,
            takes=str,
            metavar="PIPELINE",
        ),
    ]
    entities: Annotated[
        bool,
        Option(
            "With --base: find named entities too. That is a third of the parsing.",
            True,
            Panel.PARSING,
        ),
    ]
    workers: shared.Workers
    spans: Annotated[
        str | None,
        Option(
            "Widen or narrow each role along the tree.",
            panel=Panel.PARSING,
            metavar="phrase|mention|head",
        ),
    ]
    scheme: shared.Scheme
    merge: shared.Merge
    aliases: shared.AliasFile


class ExperimentOptions(TypedDict, total=False):
    framenet: Annotated[
        Pathish | None,
        Option(
            "A FrameNet release, folder or zip. By default the config's.",
            panel=Panel.DATA,
            takes=Path,
        ),
    ]
    wordsim: Annotated[
        Pathish | None,
        Option(
            "Word pairs rated for similarity, such as WordSim353.",
            panel=Panel.DATA,
            takes=Path,
            metavar="FILE",
        ),
    ]
    corpora: Annotated[
        Pathish | None,
        Option("For own-frames.cfg: a folder of corpora. By default the config's.", takes=Path),
    ]
    base: shared.NamedBase
