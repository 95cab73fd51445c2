"""What the shared groups of options mean to the library."""

from collections.abc import Mapping
from typing import Any

from ..corpus.raw_text import MiningSettings, RawText
from ..corpus.workers import Parallel
from ..formats.options import ReadOptions
from ..formats.registry import Source
from ..training.background import source
from ..util.options import those_of
from .option_groups import Background, Mining, Reading


def read_options(options: Mapping[str, Any], **others: Any) -> ReadOptions:
    """Return how to read the inputs, from a command's options and other fields of ReadOptions."""
    return ReadOptions(**those_of(Reading, options), **others)


def raw_text(text: Source, options: Mining) -> RawText:
    """Return raw text that is read and parsed as a command's options say."""
    parallel = Parallel(options["workers"], options["scheduler"])
    mining = MiningSettings(parallel, options["cap"], options["parse_all"])
    return RawText(text, read_options(options), mining)


def background(options: Background) -> source.Background | None:
    """Return the general corpus that a command's options name, if they name one."""
    corpus, size = options["background"], options["background_size"]
    return source.background_of(corpus, options["definitions"], size, read_options(options))
