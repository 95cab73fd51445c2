"""`semisrl annotate`."""

import webbrowser
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from spacy.language import Language

from ..corpus.annotations import stream_annotations
from ..corpus.base_pipeline import load
from ..corpus.raw_text import RawText
from ..files import Pathish, check_not_read, check_output_folder, is_pipeline, is_stream
from ..formats.catalog import FORMATS
from ..formats.detection import format_of
from ..formats.options import ReadOptions
from ..formats.registry import Source
from ..suggestion.suggester import scheme_of_text
from ..syntax.phrases import check_spans
from ..syntax.scheme import AUTO, check_scheme_name
from ..util.defaults import DEFAULT_BASE
from ..util.diagnostics import counted, logger
from ..util.errors import SemisrlError
from .train import train

if TYPE_CHECKING:
    from ..annotation.server import AnnotationServer


def annotate(
    annotations: Pathish,
    output: Pathish | None = None,
    *,
    text: Source,
    lemma: str | Iterable[str] = (),
    port: int | None = None,
    browser: bool = True,
    wait: bool = True,
    spans: str | None = None,
    base: Pathish = DEFAULT_BASE,
    scheme: Pathish = AUTO,
    encoding: str = "utf-8",
    lines: bool = False,
    text_key: str = "text",
    skip_invalid: bool = False,
) -> "AnnotationServer":
    """Serve a page on which to annotate raw text, with a model that chooses, guesses and learns.

    Args:
        annotations: The .jsonl file that each decision is written to. It may be new.
        output: The folder that the page saves the pipeline to. By default it lies beside
            `annotations`, as ``seeds_pipeline`` for ``seeds.jsonl``.
        text: The raw text to annotate.
        lemma: One or more words to start with, such as "acquire" or "sell.v=Sale".
        port: The port on 127.0.0.1, or 0 for any free one. By default it is 8737 if that is free.
        browser: Whether to open the page in the default browser.
        wait: Whether to serve until Ctrl+C. Otherwise the server runs in the background.
        spans: The extent of a role: "phrase", "mention" or "head". By default it is learned.
        base: The name or the path of the pipeline that parses.
        scheme: The name or the file of a dependency scheme.
        encoding: The encoding of the raw text's files. The annotations are UTF-8.
        lines: Whether each line of a text file is a record.
        text_key: The key of the text in the raw text's JSON Lines.
        skip_invalid: Whether to leave out each flawed record, and list it. A flawed line of
            `annotations` stays in the file.

    Returns:
        The server, with the page's `url` and a method `close`. With `wait`, it is closed already.
    """
    if not all(map(find_spec, ("flask", "filelock"))):
        raise SemisrlError("annotate needs its extra: pip install '.[annotate]' in the checkout")
    from ..annotation.learner import Learner
    from ..annotation.pool import SentencePool, SharedPipeline
    from ..annotation.server import AnnotationServer, listen
    from ..annotation.session import Session
    from ..annotation.store import AnnotationFile

    check_spans(spans)
    check_scheme_name(scheme := str(scheme))
    if not text:
        raise SemisrlError("there is no raw text to annotate: give it with --text")
    if isinstance(base, Language):
        raise SemisrlError("base must be the name or the path of a pipeline, as a config names it")
    text = list(text) if isinstance(text, Iterator) else text
    path = Path(annotations)
    _check_annotations(path)
    folder = path.with_name(f"{path.stem}_pipeline") if output is None else Path(output)
    check_not_read(path, text, base, scheme)
    check_output_folder(folder, text, base, path.parent)
    _check_outside(text, path, folder)
    if folder.is_dir() and any(folder.iterdir()) and not is_pipeline(folder):
        raise SemisrlError(f"{folder}: exists and is no spaCy pipeline; name another with -o")
    options = ReadOptions(
        encoding=encoding, lines=lines, text_key=text_key, skip_invalid=skip_invalid
    )
    raw = RawText(text, options)
    save = partial(
        train,
        output=folder,
        text=text,
        folds=0,
        spans=spans,
        base=base,
        scheme=scheme,
        encoding=encoding,
        lines=lines,
        text_key=text_key,
        skip_invalid=skip_invalid,
    )

    with ExitStack() as on_failure:
        parser = SharedPipeline(load(base))
        read = partial(stream_annotations, parser, options=ReadOptions(skip_invalid=skip_invalid))
        on_failure.callback((file := AnnotationFile(path, read)).close)
        with listen(port) as listener:
            known_scheme = scheme_of_text(parser, raw, scheme)
            pool = SentencePool(raw, parser, known_scheme)
            learner = Learner(file, pool, parser, known_scheme, spans)
            if missing := learner.start_with([lemma] if isinstance(lemma, str) else list(lemma)):
                logger.warning(f"No sentence of the text has: {', '.join(missing)}")
            server = AnnotationServer(Session(file, pool, learner, folder, save), listener)
        on_failure.pop_all()
    logger.info(
        f"{path} has {counted(len(file.records()), 'record')}, and the text "
        f"{counted(len(pool.sentences), 'sentence')}. Annotate at\n\n  {server.url}\n"
        + "\nEach decision is saved at once. Ctrl+C stops."
        * wait
    )
    if browser:
        webbrowser.open(server.url)
    if wait:
        server.wait()
    return server


def _check_annotations(path: Path) -> None:
    if is_stream(path) or path.is_dir():
        raise SemisrlError(f"{path}: the annotations must be a .jsonl file, which may be new")
    if path.suffix.lower() != ".jsonl":
        hint = f"; `semisrl convert {path} -o {path.with_suffix('.jsonl')}` makes one of this"
        raise SemisrlError(
            f"{path}: the page keeps its annotations in a .jsonl file{hint * path.exists()}"
        )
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
