"""`semisrl suggest`."""

import codecs
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from pathlib import Path

from spacy.language import Language

from ..corpus.annotations import parse_annotations, scheme_of, training_set_of
from ..corpus.base_pipeline import BasePipeline, load
from ..corpus.raw_text import MiningSettings, RawText
from ..corpus.sentences import cut_out
from ..corpus.workers import Parallel
from ..defaults import BACKGROUND_SIZE, DEFAULT_BASE, SUGGESTIONS
from ..diagnostics import Diagnostics, counted, logger
from ..errors import SemisrlError
from ..files import Pathish, check_not_read
from ..formats.docbin import with_tree
from ..formats.options import ReadOptions
from ..formats.registry import Source, format_for, stream, write
from ..records import Record, sentence_key
from ..suggestion.guesses import guesses
from ..suggestion.lemmas import Lemma, lemmas_of
from ..suggestion.suggester import Suggester
from ..syntax.examples import TrainingSet
from ..syntax.lexicon import Lexicon
from ..syntax.phrases import check_spans
from ..syntax.scheme import AUTO, check_scheme_name
from ..training.background.source import background_of

_TREES_FOR_THE_SCHEME = 200


def suggest(
    output: Pathish | None = None,
    *,
    text: Source,
    seeds: Source | None = None,
    lemma: str | Iterable[str] | None = None,
    n: int = SUGGESTIONS,
    new_verbs: int = 0,
    background: Source = (),
    definitions: Pathish | None = None,
    background_size: int = BACKGROUND_SIZE,
    spans: str | None = None,
    base: Pathish | Language = DEFAULT_BASE,
    scheme: Pathish = AUTO,
    encoding: str = "utf-8",
    lines: bool = False,
    text_key: str = "text",
    layer: str | None = None,
    complete: bool = False,
    cap: int | None = None,
    parse_all: bool = False,
    workers: int = 1,
    scheduler: str | None = None,
) -> list[Record]:
    """For each lemma the `n` sentences of `text` most worth annotating, with unchecked guesses."""
    seeds, typed = seeds or (), [lemma] if isinstance(lemma, str) else lemma or ()
    asked = list(dict.fromkeys(map(Lemma.parse, typed)))
    check_spans(spans)
    check_scheme_name(scheme := str(scheme))
    if n < 1 or new_verbs < 0:
        raise SemisrlError(f"-n is {n} and --new-verbs {new_verbs}, but the least are 1 and 0")
    if not text:
        raise SemisrlError("there is no raw text to choose from: give it with --text")
    if not (seeds or (asked and not new_verbs)):
        needs = "--new-verbs needs --seeds" if asked else "give --seeds, or a --lemma such as sue.v"
        raise SemisrlError(f"there is nothing to look for: {needs}")
    options = ReadOptions(
        encoding=encoding, lines=lines, text_key=text_key, layer=layer, complete=complete
    )
    raw = RawText(text, options, MiningSettings(Parallel(workers, scheduler), cap, parse_all))
    general = background_of(background, definitions, background_size, options)
    if output is not None:
        format_for(output)
        check_not_read(output, seeds, text, background)
        if Path(output).exists() and format_for(output).read:
            _check_unedited(Path(output))
    done = list(stream(seeds, options))

    parser, diagnostics = BasePipeline(load(base)), Diagnostics()
    try:
        parsed = parse_annotations(parser, done, diagnostics)
        if parsed or new_verbs or not asked:
            known = training_set_of(parsed, parser, scheme)
        else:
            known = _no_seeds(parser, raw, scheme)
        predicates = Lexicon.of(known.examples).predicates
        lemmas = [lemma.as_in(predicates) for lemma in asked] or lemmas_of(known.examples)
        # A suggestion that was left unchecked is not offered twice.
        excluded = known.sentence_keys() | {sentence_key(record.text) for record in done}
        chosen = Suggester(parser, known, n, excluded).choose(lemmas, raw, new_verbs, diagnostics)
        frames = guesses(parser, known, general, chosen, spans, diagnostics) if chosen else []
    finally:
        diagnostics.report()
    suggested = cut_out(frames)
    records = [record for record, _ in suggested]
    for record in records:
        for frame in record.frames:
            frame.details["unchecked"] = True
    logger.info(f"Suggested {counted(len(chosen), 'use')} in {counted(len(records), 'sentence')}")
    if output is not None:
        if format_for(output).uses_trees:
            write((with_tree(*pair) for pair in suggested), output)
        else:
            is_for_people = Path(output).suffix.lower() in (".roles", ".ann", ".tsv")
            write(map(_for_people, records) if is_for_people else records, output)
        if not codecs.lookup(encoding).name.startswith("utf-8"):
            logger.warning(
                f"{output} is UTF-8, and --encoding applies to seeds too. Before the next round, "
                "turn the raw text into .jsonl with `semisrl convert --encoding`"
            )
    return records


def _check_unedited(output: Path) -> None:
    """Suggestions are corrected in place, and a second run must not undo that work."""
    try:
        frames = (frame for record in stream(output) for frame in record.frames)
        checked = next((frame for frame in frames if not frame.is_unchecked), None)
    except SemisrlError as error:
        raise SemisrlError(f"{error}; the file may hold your work, so it is not replaced") from None
    if checked:
        raise SemisrlError(
            f"{checked.origin}: this annotation is checked, so the file is not replaced; "
            "give it with --seeds, and write to another"
        )


def _no_seeds(parser: BasePipeline, text: RawText, scheme: str) -> TrainingSet:
    """With no parser either, the first trees of the text tell the scheme."""
    first = () if parser.labels else islice(text.read(again=True), _TREES_FOR_THE_SCHEME)
    return TrainingSet(scheme_of(list(parser.parse(first)), parser, scheme), [], [])


def _for_people(record: Record) -> Record:
    """Less what their formats cannot hold and nobody will miss, so that no loss is reported."""
    frames = []
    for frame in record.frames:
        roles = frame.roles and [replace(role, head=None, score=None) for role in frame.roles]
        frames.append(replace(frame, roles=roles, lemma=None, details={"unchecked": True}))
    return replace(record, text=record.text.replace("\n", " "), frames=frames, details={})
