"""`semisrl annotate`."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from spacy.language import Language

from ..corpus.annotations import stream_annotations
from ..corpus.base_pipeline import load
from ..corpus.raw_text import RawText
from ..data.definitions import FrameDefinition
from ..files import Pathish, check_not_read, check_output_folder, is_pipeline, is_stream
from ..formats.catalog import FORMATS
from ..formats.definitions import definitions_of
from ..formats.detection import format_of
from ..formats.options import ReadOptions
from ..formats.registry import Source
from ..suggestion.suggester import scheme_of_text
from ..syntax.phrases import check_spans
from ..syntax.scheme import check_scheme_name
from ..util.diagnostics import counted, logger
from ..util.errors import SemisrlError
from ..util.extras import require_extra
from ..util.options import those_of, with_options
from .inputs import read_options
from .options import AnnotateOptions, TrainOptions
from .train import train

if TYPE_CHECKING:
    from ..annotation.server import AnnotationServer


@with_options
def annotate(
    annotations: Pathish,
    output: Pathish | None = None,
    *,
    wait: bool = True,
    **options: Unpack[AnnotateOptions],
) -> "AnnotationServer":
    """Serve a page on which to annotate raw text, with a model that chooses, guesses and learns.

    Args:
        annotations: The .jsonl file that each decision is written to. It may be new.
        output: The folder that the page saves the pipeline to. By default it lies beside
            `annotations`, as ``seeds_pipeline`` for ``seeds.jsonl``.
        wait: Whether to serve until Ctrl+C. Otherwise the server runs in the background.

    Returns:
        The server, with the page's `url` and a method `close`. With `wait`, it is closed already.
    """
    require_extra("annotate", "flask")
    from ..annotation.learner import Learner
    from ..annotation.pool import SentencePool, SharedPipeline
    from ..annotation.server import AnnotationServer, listen
    from ..annotation.session import Session
    from ..annotation.store import AnnotationFile
    from ..teaching.disputes import disputes

    base, scheme, spans = options["base"], str(options["scheme"]), options["spans"]
    text, lemma = options["text"], options["lemma"]
    check_spans(spans)
    check_scheme_name(scheme)
    if not text:
        raise SemisrlError("there is no raw text to annotate: give it with --text")
    if isinstance(base, Language):
        raise SemisrlError("base must be the name or the path of a pipeline, as a config names it")
    if isinstance(text, Iterator):
        options["text"] = text = list(text)
    path = Path(annotations)
    _check_annotations(path)
    folder = path.with_name(f"{path.stem}_pipeline") if output is None else Path(output)
    check_not_read(path, text, base, scheme, options["definitions"])
    check_output_folder(folder, text, base, path.parent)
    _check_outside(text, path, folder)
    if folder.is_dir() and any(folder.iterdir()) and not is_pipeline(folder):
        raise SemisrlError(f"{folder}: exists and is no spaCy pipeline; name another with -o")
    raw, definitions = RawText(text, read_options(options)), definitions_of(options["definitions"])
    save = partial(train, output=folder, folds=0, **those_of(TrainOptions, options))

    with ExitStack() as on_failure:
        parser = SharedPipeline(load(base))
        # The other options of reading describe the raw text.
        own_file = ReadOptions(skip_invalid=options["skip_invalid"])
        read = partial(stream_annotations, parser, options=own_file)
        on_failure.callback((file := AnnotationFile(path, read)).close)
        with listen(options["port"]) as listener:
            known_scheme = scheme_of_text(parser, raw, scheme)
            pool = SentencePool(raw, parser, known_scheme)
            learner = Learner(file, pool, parser, known_scheme, spans, definitions)
            if missing := learner.start_with([lemma] if isinstance(lemma, str) else list(lemma)):
                logger.warning(f"No sentence of the text has: {', '.join(missing)}")
            if not lemma and not file.records():
                learner.start_with(_words_of(definitions))
            compare = partial(disputes, parser, scheme)
            session = Session(file, pool, learner, folder, save, compare, definitions)
            server = AnnotationServer(session, listener)
        on_failure.pop_all()
    how_to_stop = "\nEach decision is saved at once. Ctrl+C stops." if wait else ""
    logger.info(
        f"{path} has {counted(len(file.records()), 'record')}, and the text "
        f"{counted(len(pool.sentences), 'sentence')}. Annotate at\n\n  {server.url}\n{how_to_stop}"
    )
    if options["browser"]:
        server.open_in_browser()
    if wait:
        server.wait()
    return server


def _words_of(definitions: Mapping[str, FrameDefinition]) -> list[str]:
    """Return the definitions' words as terms to search, each with its frame if it has only one."""
    frames_of: dict[str, list[str]] = {}
    for name, frame in definitions.items():
        for word in frame.words:
            frames_of.setdefault(word, []).append(name)
    return [word if names[1:] else f"{word}={names[0]}" for word, names in frames_of.items()]


def _check_annotations(path: Path) -> None:
    if is_stream(path) or path.is_dir():
        raise SemisrlError(f"{path}: the annotations must be a .jsonl file, which may be new")
    if path.suffix.lower() != ".jsonl":
        message = f"{path}: the page keeps its annotations in a .jsonl file"
        if path.exists():
            message += (
                f"; `semisrl convert {path} -o {path.with_suffix('.jsonl')}` makes one of this"
            )
        raise SemisrlError(message)
    if path.exists() and format_of(path, ReadOptions()) is not FORMATS["jsonl"]:
        raise SemisrlError(
            f"{path}: this is another tool's JSON Lines, which the page would mix with its own; "
            f"annotate the output of `semisrl convert {path} -o seeds.jsonl`"
        )


def _check_outside(text: Source, *outputs: Path) -> None:
    """Refuse outputs in a folder of the text, since the next start would read them as text."""
    sources = text if isinstance(text, list | tuple) else [text]
    for source in (Path(source) for source in sources if isinstance(source, str | PathLike)):
        for output in outputs:
            if output.resolve().is_relative_to(source.resolve()):
                raise SemisrlError(
                    f"{output}: this would lie in the text {source}; put it elsewhere"
                )
