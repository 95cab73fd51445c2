"""`semisrl suggest`."""

import codecs
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from ..corpus.annotations import parse_annotations, stream_annotations, training_set_of
from ..corpus.base_pipeline import BasePipeline, collection_paused, load
from ..corpus.sentences import sentence_records
from ..corpus.workers import Parallel
from ..data.definitions import OwnDefinitions, attribute_values
from ..data.records import Record, sentence_key
from ..files import Pathish, check_not_read
from ..formats import jsonl
from ..formats.definitions import definitions_of
from ..formats.docbin import with_tree
from ..formats.options import ReadOptions
from ..formats.registry import Source, format_for, stream, write
from ..suggestion.choosing import predicates_of
from ..suggestion.guesses import guesses
from ..suggestion.lemmas import Lemma, lemmas_of
from ..suggestion.pool import POOL_SIZE, Pool
from ..suggestion.suggester import Suggester, scheme_of_text
from ..suggestion.whole_sentences import sentences_to_annotate
from ..syntax.examples import TrainingSet
from ..syntax.lexicon import Lexicon
from ..syntax.phrases import check_spans
from ..syntax.scheme import check_scheme_name
from ..training.names import with_defined_names
from ..util.defaults import SUGGESTIONS
from ..util.diagnostics import Diagnostics, counted, logger
from ..util.errors import SemisrlError
from ..util.options import with_options
from .inputs import background, raw_text, read_options
from .options import SuggestOptions


@with_options
def suggest(output: Pathish | None = None, **options: Unpack[SuggestOptions]) -> list[Record]:
    """Choose the sentences that are most worth annotating, and fill in unchecked guesses.

    Args:
        output: A file to write the records to.

    Returns:
        A record for each sentence, the most useful first, or first for each lemma.
    """
    text, seeds, lemma = options["text"], options["seeds"] or (), options["lemma"]
    n, sentences, new_verbs = options["n"], options["sentences"], options["new_verbs"]
    definitions, to_format = options["definitions"], options["to_format"]
    base, scheme, spans = options["base"], str(options["scheme"]), options["spans"]
    typed = [lemma] if isinstance(lemma, str) else lemma or ()
    asked = list(dict.fromkeys(map(Lemma.parse, typed)))
    check_spans(spans)
    check_scheme_name(scheme)
    if n < 1 or new_verbs < 0:
        raise SemisrlError(f"-n is {n} and --new-verbs {new_verbs}, but the least are 1 and 0")
    if not text:
        raise SemisrlError("there is no raw text to choose from: give it with --text")
    if sentences is not None:
        others = {
            "--lemma": asked,
            "-n": n != SUGGESTIONS,
            "--new-verbs": new_verbs,
            "--cap": options["cap"],
        }
        _check_sentences(sentences, seeds, [name for name, given in others.items() if given])
    if not (seeds or (asked and not new_verbs)):
        needs = "--new-verbs needs --seeds" if asked else "give --seeds, or a --lemma such as sue.v"
        raise SemisrlError(f"there is nothing to look for: {needs}")
    reading = read_options(options)
    raw = raw_text(text, options)
    general = background(options)
    if output is not None:
        written = format_for(output, to_format)
        check_not_read(output, seeds, text, options["background"], definitions, base, scheme)
        if Path(output).is_file() and written.read:
            _check_unedited(Path(output), to_format)
    stream(seeds, reading)  # This checks the paths, before any long work.

    parser, diagnostics = BasePipeline(load(base)), Diagnostics()
    defined = definitions_of(definitions)
    reading = replace(reading, attributes=attribute_values(defined))
    done = list(with_defined_names(stream_annotations(parser, seeds, reading), defined))
    try:
        parsed = parse_annotations(parser, done, diagnostics)
        if parsed or new_verbs or not asked:
            known = training_set_of(parsed, parser, scheme)
        else:
            known = TrainingSet(scheme_of_text(parser, raw, scheme), [], [])
        # A suggestion that was left unchecked is not offered twice.
        excluded = known.sentence_keys() | {sentence_key(record.text) for record in done}
        if sentences is not None:
            if general:
                known.background = general.examples(parser, known, diagnostics)
            # FrameNet's and PropBank's frames are mostly not the user's.
            own = defined if isinstance(defined, OwnDefinitions) else {}
            pool = Pool(
                parser,
                known.scheme,
                raw,
                words=predicates_of(own, known),
                excluded=excluded,
                size=max(POOL_SIZE, 2 * sentences),
                parallel=Parallel(options["workers"], options["scheduler"]),
            )
            with collection_paused():
                suggested = sentences_to_annotate(pool, known, own, sentences, spans)
        else:
            predicates = Lexicon.of(known.examples).predicates
            lemmas = [lemma.resolved_against(predicates) for lemma in asked]
            suggester = Suggester(parser, known, n, excluded)
            chosen = suggester.choose(
                lemmas or lemmas_of(known.examples), raw, new_verbs, diagnostics
            )
            frames = guesses(parser, known, general, chosen, spans, diagnostics) if chosen else []
            suggested = sentence_records(frames)
    finally:
        diagnostics.report()
    records = [record for record, _ in suggested]
    for record in records:
        for frame in record.frames:
            frame.details["unchecked"] = True
    uses = sum(frame.frame is not None for record in records for frame in record.frames)
    logger.info(f"Suggested {counted(uses, 'use')} in {counted(len(records), 'sentence')}")
    if output is not None:
        if written.uses_trees:
            write((with_tree(*pair) for pair in suggested), output, format=to_format)
        else:
            plain = map(_for_people, records) if written.is_edited_by_people else records
            write(plain, output, format=to_format)
        is_utf_8 = codecs.lookup(options["encoding"]).name.startswith("utf-8")
        if not is_utf_8 and written.read not in (None, jsonl.read):
            logger.warning(
                f"{output} is UTF-8, and --encoding applies to seeds too. Write .jsonl, or "
                f"save this file as {options['encoding']} once you have corrected it"
            )
    return records


def _check_unedited(output: Path, format: str | None) -> None:
    """Refuse to replace a file of suggestions in which the user has corrected some."""
    try:
        checked = next(
            _checked_in(stream(output, ReadOptions(format=format, allows_empty=True))), None
        )
    except SemisrlError as error:
        raise SemisrlError(f"{error}; the file may hold your work, so it is not replaced") from None
    if checked:
        raise SemisrlError(
            f"{checked}: this annotation is checked, so the file is not replaced; "
            "give it with --seeds, and write to another"
        )


def _checked_in(records: Iterable[Record]) -> Iterator[str]:
    """Yield the origin of each checked frame, and of each record that is decided to have none."""
    for record in records:
        yield from (frame.origin for frame in record.frames if not frame.is_unchecked)
        # The drafts of `annotate` are unchecked, but are work too.
        if (record.complete and not record.frames) or "review" in record.details:
            yield record.origin


def _check_sentences(count: int, seeds: Source, other_options: list[str]) -> None:
    if count < 1:
        raise SemisrlError(f"--sentences is {count}, but must be at least 1")
    if other_options:
        raise SemisrlError(f"--sentences looks for no lemma, so leave out {other_options[0]}")
    if not seeds:
        raise SemisrlError(
            "--sentences asks a model of your --seeds; with none yet, start with a --lemma such as "
            "sue.v, or with `semisrl annotate`"
        )


def _for_people(record: Record) -> Record:
    """Drop the details that editable formats cannot hold, so that no loss is reported."""
    frames = []
    for frame in record.frames:
        roles = frame.roles and [replace(role, head=None, score=None) for role in frame.roles]
        frames.append(replace(frame, roles=roles, lemma=None, details={"unchecked": True}))
    return replace(record, text=record.text.replace("\n", " "), frames=frames, details={})
