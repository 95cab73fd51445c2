"""The options of `semisrl teach`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Required

from ..files import Pathish
from ..util.options import Option, Panel
from . import option_groups as shared

if TYPE_CHECKING:
    from ..formats.registry import Source

MAX_SENTENCES = 100_000


class TeachOptions(shared.Reading, shared.Processes, total=False):
    text: Required[shared.RawTextSource]
    seeds: Annotated[
        "Source | None",
        Option(
            "Your annotations, which the teacher is shown as examples. It can be repeated.",
            takes=list[Path],
        ),
    ]
    sentences: Annotated[
        int,
        Option(
            "How many sentences to ask about, counting those of earlier runs.",
            1_000,
            metavar="N",
            min=1,
            max=MAX_SENTENCES,
        ),
    ]
    url: Annotated[
        str | None,
        Option(
            "A server of the chat completions API, such as http://localhost:11434/v1. Its key is "
            "read from OPENAI_API_KEY.",
            panel=Panel.MODEL,
            metavar="URL",
        ),
    ]
    model: Annotated[
        str | None,
        Option("The model's name, which the records note.", panel=Panel.MODEL, metavar="NAME"),
    ]
    prompts: Annotated[
        Pathish | None,
        Option(
            "Write the requests to this file, and send nothing: as text for a chat window, or as "
            ".jsonl for a batch service.",
            panel=Panel.MODEL,
            takes=Path,
            metavar="FILE",
        ),
    ]
    answers: Annotated[
        Pathish | None,
        Option(
            "Read the replies to --prompts from this file.",
            panel=Panel.MODEL,
            takes=Path,
            metavar="FILE",
        ),
    ]
    dry_run: Annotated[
        bool, Option("Say what would be sent, show one prompt, and stop.", False, Panel.MODEL)
    ]
    retry: Annotated[
        bool,
        Option("Ask again about the sentences that earlier runs left out.", False, Panel.MODEL),
    ]
    batch_size: Annotated[int, Option("The sentences in one request.", 8, Panel.MODEL, min=1)]
    concurrency: Annotated[
        int, Option("The requests that run side by side.", 4, Panel.MODEL, min=1)
    ]
    max_tokens: Annotated[
        int | None,
        Option(
            "The longest reply, with any reasoning. By default 4,000, or 16,000 for OpenAI's "
            "reasoning models.",
            panel=Panel.MODEL,
            min=1,
        ),
    ]
    base: shared.Base
    scheme: shared.Scheme
