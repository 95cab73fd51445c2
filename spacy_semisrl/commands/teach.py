"""`semisrl teach`."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Unpack

from spacy.language import Language

from ..corpus.annotations import (
    parse_annotations,
    scheme_of,
    stream_annotations,
    training_set_under,
)
from ..corpus.base_pipeline import BasePipeline, collection_paused, load
from ..corpus.raw_text import RawText
from ..corpus.workers import Parallel
from ..data.definitions import OwnDefinitions, attribute_values
from ..data.records import Record
from ..files import Pathish, check_not_read, escaped, existing, is_stream
from ..formats.definitions import read_frames
from ..formats.registry import read, write
from ..suggestion.choosing import predicates_of
from ..suggestion.pool import POOL_SIZE, Pool
from ..suggestion.suggester import scheme_of_text
from ..teaching.asking import FunctionTeacher, Teacher
from ..teaching.course import Course
from ..teaching.exchange import read_answers, write_prompts
from ..teaching.journal import journal_of
from ..teaching.prompts import Prompter, as_text
from ..teaching.replies import ReplyChecker
from ..teaching.rounds import Rounds
from ..teaching.server import ServerTeacher
from ..teaching.student import Student
from ..training.names import check_examples, with_defined_names
from ..util.diagnostics import Diagnostics, counted, logger
from ..util.errors import SemisrlError
from ..util.options import with_options
from .inputs import read_options
from .teach_options import MAX_SENTENCES, TeachOptions

TeacherFunction = Callable[[list[str]], Iterable[Any]]


@with_options
def teach(
    definitions: Pathish,
    output: Pathish | None = None,
    *,
    teacher: TeacherFunction | None = None,
    **options: Unpack[TeachOptions],
) -> list[Record]:
    """Have a language model label chosen sentences of raw text, for `train` to learn from.

    Replies are kept in a journal beside the output, so the same call goes on after any stop.

    Args:
        definitions: A TOML file that defines the frames.
        output: A .jsonl file for the records. Only a `teacher` function can do without one.
        teacher: A function from a list of texts to as many records, as dicts in the layout of JSON
            Lines. It takes the place of `url`, `prompts` and `answers`.

    Returns:
        The labelled sentences as complete records, with those of earlier runs.
    """
    path = None if output is None else Path(output)
    _check_options(definitions, path, teacher, options)
    defined = read_frames(definitions)
    if not isinstance(defined, OwnDefinitions):
        raise SemisrlError(f"{definitions}: teach needs a TOML file that defines your frames")
    live = _live_teacher(teacher, options)
    raw = RawText(options["text"], read_options(options))
    with journal_of(path, is_writable=not options["dry_run"]) as journal, collection_paused():
        student = _student(defined, raw, options)
        checker = ReplyChecker(defined, student.parse if student.base.labels else None)
        course = Course(journal, defined, checker, _records_in(path, defined))
        prompter = Prompter(defined, student.seeds)
        rounds = Rounds(
            course, student, defined, prompter, options["sentences"], options["batch_size"]
        )
        if options["retry"]:
            course.retry()
        if options["dry_run"]:
            _show_first_prompt(rounds)
            return course.records()
        try:
            if live:
                _ask(rounds, live, options["concurrency"])
            else:
                _exchange_files(rounds, options)
        finally:
            course.report_given_up()
            # A person may have corrected the output while the teacher was asked.
            course.set_written(written := _records_in(path, defined))
            if path and course.records() != written:
                write(course.records(), path)
            if path and live and rounds.requests() and course.records():
                logger.warning("Stopped. The replies are kept, and the same command goes on")
        _summarise(rounds, path)
    return course.records()


def _records_in(output: Path | None, definitions: OwnDefinitions) -> list[Record]:
    records = read(output) if output and output.exists() else []
    # Only their names are checked. They are written again, and must stay as the user left them.
    list(with_defined_names(records, definitions))
    return records


def _check_options(
    definitions: Pathish, output: Path | None, teacher: object, options: TeachOptions
) -> None:
    """Refuse options that conflict, and outputs that would replace an input."""
    prompts, answers = options["prompts"], options["answers"]
    ways = {
        "--url": options["url"],
        "--prompts or --answers": prompts or answers,
        "a teacher function": teacher,
    }
    given = [name for name, value in ways.items() if value is not None]
    if len(given) > 1:
        raise SemisrlError(f"there can be only one teacher, but there is {' and '.join(given)}")
    if not (given or options["dry_run"]):
        raise SemisrlError(
            "there is no default teacher, so no text leaves this machine unasked: name a server "
            "with --url and --model, or write the requests to a file with --prompts"
        )
    if options["url"] is not None and not options["model"]:
        raise SemisrlError("--url needs --model, the model's name on that server")
    if prompts and Path(prompts).suffix.lower() == ".jsonl" and not options["model"]:
        logger.info('Without --model, the requests\' "model" is left empty for you to fill in')
    if teacher is not None and (isinstance(teacher, Language) or not callable(teacher)):
        raise SemisrlError(
            "teacher must be a function from a list of texts to as many records; "
            "a spaCy pipeline teaches through train(teacher=...)"
        )
    if not 1 <= options["sentences"] <= MAX_SENTENCES:
        raise SemisrlError(
            f"--sentences is {options['sentences']}, but must be from 1 to {MAX_SENTENCES:,}"
        )
    if min(options["batch_size"], options["concurrency"]) < 1:
        raise SemisrlError("--batch-size and --concurrency must be at least 1")
    if not options["text"]:
        raise SemisrlError("there is no raw text to choose from: give it with --text")
    if output is None and teacher is None and not options["dry_run"]:
        raise SemisrlError("the replies of a language model need an output, so that none is lost")
    if output and (output.suffix.lower() != ".jsonl" or is_stream(output)):
        raise SemisrlError(
            f"{output}: the output must be a .jsonl file, which notes who labelled each record; "
            "`semisrl convert` makes other formats of it"
        )
    if prompts and output and Path(prompts).resolve() == output.resolve():
        raise SemisrlError(f"{prompts}: --prompts must be another file than the output")
    inputs = [definitions, options["text"], options["seeds"], answers and existing(answers)]
    for written in (output, prompts):
        check_not_read(written, *inputs, options["base"], options["scheme"])


def _live_teacher(function: TeacherFunction | None, options: TeachOptions) -> Teacher | None:
    if function is not None:
        return FunctionTeacher(function, options["model"])
    if options["url"] is not None:
        return ServerTeacher(options["url"], str(options["model"]), options["max_tokens"])
    return None


def _student(definitions: OwnDefinitions, raw: RawText, options: TeachOptions) -> Student:
    """Read the seeds and sample the raw text."""
    base, diagnostics = BasePipeline(load(options["base"])), Diagnostics()
    reading = read_options(options, attributes=attribute_values(definitions))
    annotations = stream_annotations(base, options["seeds"] or (), reading)
    seeds = list(with_defined_names(annotations, definitions))
    try:
        parsed = parse_annotations(base, seeds, diagnostics)
    finally:
        diagnostics.report()
    name = str(options["scheme"])
    scheme = scheme_of(parsed, base, name) if parsed else scheme_of_text(base, raw, name)
    known = training_set_under(scheme, parsed)
    pool = Pool(
        base,
        scheme,
        raw,
        words=predicates_of(definitions, known),
        excluded=known.sentence_keys(),
        size=max(POOL_SIZE, 2 * options["sentences"]),
        parallel=Parallel(options["workers"], options["scheduler"]),
    )
    return Student(base, scheme, pool, seeds)


def _show_first_prompt(rounds: Rounds) -> None:
    rounds.choose_random_part()
    if cost := rounds.cost():
        logger.info(f"This would ask about {cost}. Nothing is sent. One request is:")
        prompt = as_text(rounds.prompter.messages(rounds.samples()[0]))
        print(escaped(prompt))
    else:
        logger.info("There is nothing left to ask")


def _ask(rounds: Rounds, teacher: Teacher, concurrency: int) -> None:
    rounds.course.begin()
    rounds.choose_random_part()
    if cost := rounds.cost():
        if isinstance(teacher, ServerTeacher):
            logger.info(f"Asking {teacher.name} at {teacher.address} about {cost}")
        rounds.run(teacher, concurrency)


def _exchange_files(rounds: Rounds, options: TeachOptions) -> None:
    """Read the replies of one file, and write what is still to ask to another."""
    course, prompts = rounds.course, options["prompts"]
    if options["answers"]:
        read_answers(Path(options["answers"]), course, options["model"])
    if prompts:
        course.begin()
        rounds.choose_random_part()
        rounds.choose(rounds.total)
        if cost := rounds.cost():
            write_prompts(
                Path(prompts), course, rounds.prompter, rounds.requests(), options["model"]
            )
            logger.info(f"{prompts} asks about {cost}. Give the replies with --answers")
        else:
            logger.info(f"There is nothing left to ask, so {prompts} is not written")
    elif waiting := course.waiting():
        diagnostics = Diagnostics()
        for sentence in waiting:
            kind = "Sentences with no usable answer yet; --prompts asks about them again"
            diagnostics.add(kind, sentence.record.origin, sentence.correction or "no reply")
        diagnostics.report()


def _summarise(rounds: Rounds, output: Path | None) -> None:
    """Say what was labelled, and how well the student has learned it."""
    course, student = rounds.course, rounds.student
    records = course.records()
    if not records:
        if rounds.requests():
            return
        raise SemisrlError("the teacher gave no usable answer, so there is no output")
    events = sum(frame.is_named for record in records for frame in record.frames)
    summary = f"{counted(len(records), 'labelled sentence')} with {counted(events, 'event')}"
    logger.info(f"{output} has {summary}" if output else f"There are {summary}")
    if any(course.tokens):
        sent, received = course.tokens
        logger.info(f"The server counted {sent:,} tokens in requests and {received:,} in replies")
    if not rounds.requests():
        diagnostics, labelled = Diagnostics(), student.training_set(records)
        check_examples(labelled.examples, rounds.definitions, diagnostics)
        diagnostics.report()
        student.log_agreement(labelled)
