"""Fine-tuning a reader on the seeds' roles and targets, in a loop that can be resumed."""

from collections.abc import Callable, Sequence
from io import BytesIO
from itertools import islice
from typing import Any

import torch
from thinc.api import get_torch_default_device

from ..models.neural.answering import AnsweringNetwork, RoleLesson, TargetLesson, licence_of
from ..models.neural.export import exported
from ..models.neural.passages import pieces_of, tokenizer_from
from ..models.neural.reader import Reader, in_words
from ..models.seeds.negatives import show_any_word
from ..syntax.examples import TrainingSet
from ..util.diagnostics import counted, logger
from ..util.progress import track
from .checkpoint import Checkpoint
from .exercises import Exercise, MarkedPassage, Question, passages_in, questions_in
from .schedule import planned_batches
from .wording import lesson_of, worded_questions

# From this many events for each frame on, a new head that finds all roles in one pass beats the
# pretrained head, which is asked for one role at a time.
_EVENTS_FOR_ONE_PASS = 25
# With fewer fillers than this, a new head learns nothing of use.
_FILLERS_FOR_A_NEW_HEAD = 100
# With fewer events than this, fine-tuning on targets makes a probe for them worse.
_EVENTS_FOR_TARGETS = 350
_WARMUP, _LARGEST_NORM = 0.1, 1.0
# The new heads learn this many times as fast as the rest.
_HEAD_RATE = 15
# The ranges for int8 are measured on this many questions, and as many passages.
_MEASURED = 32
# An encoder that knows a language has one piece for nearly each of its function words.
_MIN_STOP_WORDS, _MAX_STOP_WORDS, _MIN_KNOWN = 30, 2_000, 0.8


def trained_reader(
    reader: Reader,
    training_set: TrainingSet,
    checkpoint: Checkpoint,
    *,
    for_targets: bool,
    for_roles: bool,
) -> Reader:
    """Return a reader with the same settings, fine-tuned and exported."""
    frames, passages = passages_in(training_set)
    network = AnsweringNetwork(reader.name, reader.window, len(frames))
    network.to(get_torch_default_device())
    tokenizer = tokenizer_from(network.tokenizer.to_str())
    source = {"name": reader.name, "license": licence_of(reader.name)}
    _check_language(reader.name, tokenizer, training_set)
    questions = _teachable(questions_in(training_set), network) if for_roles else []
    roles = {question.target.frame: question.roles for question in questions}
    columns: dict[str, int] = {}
    if network.has_trained_head and len(questions) < _EVENTS_FOR_ONE_PASS * len(roles):
        questions = [single for question in questions for single in question.for_each_role()]
        wordings = worded_questions(network, tokenizer, questions, training_set.definitions)
    else:
        wordings = {frame: dict.fromkeys(own, in_words(frame)) for frame, own in roles.items()}
        columns = {role: at for at, role in enumerate(sorted(set().union(*roles.values())))}
        if columns:
            network.add_role_head(len(columns))

    def lesson(exercise: Exercise) -> RoleLesson | TargetLesson:
        if isinstance(exercise, MarkedPassage):
            pieces = pieces_of(tokenizer, exercise.passage)
            return TargetLesson(pieces, exercise.frames, exercise.weights)
        wording = wordings[exercise.target.frame][exercise.roles[0]]
        return lesson_of(tokenizer, exercise, wording, columns)

    has_enough = len(training_set.seeds()) >= _EVENTS_FOR_TARGETS and show_any_word(training_set)
    taught = passages if for_targets and has_enough else []
    if batches := planned_batches(questions, taught, reader.steps, is_by_role=not columns):
        _fine_tune(network, batches, lesson, reader.learn_rate, checkpoint)
    logger.debug("Converting the encoder to int8")
    sample = [lesson(exercise).pieces for exercise in (*_spread(questions), *_spread(passages))]
    learned = {"graphs": exported(network, sample), "tokenizer": network.tokenizer.to_str()}
    return reader.with_state(
        learned | {"questions": wordings, "columns": columns, "source": source}
    )


def _teachable(questions: list[Question], network: AnsweringNetwork) -> list[Question]:
    """Return the questions or, with a warning, none if the network cannot learn from so few."""
    fillers = sum(question.answers for question in questions)
    if network.has_trained_head or not 0 < fillers < _FILLERS_FOR_A_NEW_HEAD:
        return questions
    logger.warning(
        f"{network.model.name_or_path} was not trained to answer questions, and "
        f"{counted(fillers, 'role')} cannot teach it that, so it helps only to find targets. "
        f"For roles too, mark {_FILLERS_FOR_A_NEW_HEAD} of them, or give --encoder a model for "
        "extractive question answering"
    )
    return []


def _spread(exercises: Sequence[Exercise]) -> Sequence[Exercise]:
    return exercises[:: len(exercises) // _MEASURED + 1]


def _check_language(name: str, tokenizer: Any, training_set: TrainingSet) -> None:
    """Warn if an encoder does not know the commonest words of the seeds' language."""
    tokens = (token for tree in training_set.trees() for token in tree.doc)
    words = list(islice((t.lower_ for t in tokens if t.is_stop and t.is_alpha), _MAX_STOP_WORDS))
    encodings = tokenizer.encode_batch([" " + word for word in words], add_special_tokens=False)
    known = sum(
        tokenizer.decode(encoding.ids[-1:]).strip() == word
        for word, encoding in zip(words, encodings, strict=True)
    )
    if len(words) >= _MIN_STOP_WORDS and known < _MIN_KNOWN * len(words):
        logger.warning(
            f"{name} does not suit this language: it knows only {known / len(words):.0%} of the "
            "seeds' function words, so it will gain little. Give --encoder a question-answering "
            "model of this language or of many, such as deepset/xlm-roberta-base-squad2"
        )


def _fine_tune(
    network: AnsweringNetwork,
    batches: Sequence[Sequence[Exercise]],
    lesson: Callable[[Exercise], RoleLesson | TargetLesson],
    learn_rate: float,
    checkpoint: Checkpoint,
) -> None:
    """Train on the batches, at a rate that rises and then falls to zero."""
    trained = {key: w for key, w in network.named_parameters() if w.requires_grad}
    old, new = (
        [w for k, w in trained.items() if k.startswith("model.") == is_old]
        for is_old in (True, False)
    )
    groups = [{"params": old, "factor": 1}, {"params": new, "factor": _HEAD_RATE}]
    adam, done, seed = torch.optim.AdamW(groups, fused=True), 0, torch.initial_seed()

    def progress() -> bytes:
        torch.save({"weights": trained, "adam": adam.state_dict()}, buffer := BytesIO())
        return buffer.getvalue()

    logger.info(f"Training the encoder for {counted(len(batches), 'step')}")
    if checkpoint.state:
        saved = torch.load(BytesIO(checkpoint.state["reader"]), "cpu", weights_only=True)
        network.load_state_dict(saved["weights"], strict=False)
        adam.load_state_dict(saved["adam"])
        done, checkpoint.state = checkpoint.state["step"], None
        logger.info(f"An earlier run made {done:,} of them")
    network.train()
    for step in track(range(done, len(batches)), "Training the encoder"):
        torch.manual_seed(seed + step)  # So a resumed run has the same dropout.
        rising, falling = (step + 1) / len(batches) / _WARMUP, 1 - step / len(batches)
        for group in adam.param_groups:
            group["lr"] = group["factor"] * learn_rate * min(rising, falling / (1 - _WARMUP), 1)
        network.losses(list(map(lesson, batches[step]))).mean().backward()
        torch.nn.utils.clip_grad_norm_(trained.values(), _LARGEST_NORM)
        adam.step()
        adam.zero_grad()
        if checkpoint.is_due():
            checkpoint.save(step + 1, reader=progress)
