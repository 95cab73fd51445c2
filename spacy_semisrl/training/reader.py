"""Fine-tuning a reader on the seeds' roles, in a loop that can be resumed."""

from collections.abc import Mapping, Sequence
from io import BytesIO
from itertools import islice
from typing import Any

import torch
from thinc.api import get_torch_default_device

from ..data.definitions import FrameDefinition
from ..models.neural.answering import AnsweringNetwork, Lesson, licence_of
from ..models.neural.passages import pieces_of, tokenizer_from
from ..models.neural.reader import Reader, about, question_for
from ..syntax.examples import TrainingSet
from ..util.diagnostics import counted, logger
from ..util.progress import track
from .checkpoint import Checkpoint
from .questions import Question, planned_batches, questions_in

_QUESTION_WORDS = "What", "Who", "When", "Where"
# Another word than "What" is taken if it makes the answers of this many short examples so much
# likelier, in nats each. It is tried for so many of the commonest roles.
_TRIED_EXAMPLES, _MIN_GAIN, _TRIED_ROLES = 4, 0.5, 20
# A new head for answers needs this many to beat the log-linear model.
_ANSWERS_FOR_A_NEW_HEAD = 1_000
_WARMUP, _LARGEST_NORM = 0.1, 1.0
# An encoder that knows a language has one piece for nearly each of its function words.
_MIN_STOP_WORDS, _MAX_STOP_WORDS, _MIN_KNOWN = 30, 2_000, 0.8


def trained_reader(
    reader: Reader, training_set: TrainingSet, asks: bool, checkpoint: Checkpoint
) -> Reader:
    """Return a reader with the same settings, trained and exported. It may be asked if `asks`."""
    network = AnsweringNetwork(reader.name, reader.window).to(get_torch_default_device())
    tokenizer = tokenizer_from(network.tokenizer.to_str())
    source = {"name": reader.name, "license": licence_of(reader.name)}
    _check_language(reader.name, tokenizer, training_set)
    questions = questions_in(training_set) if asks else []
    answers = sum(len(question.answers) for question in questions)
    if questions and not network.has_trained_head and answers < _ANSWERS_FOR_A_NEW_HEAD:
        logger.warning(
            f"{reader.name} was not trained to answer questions, and {counted(answers, 'role')} "
            "cannot teach it that, so it helps only to find targets. For roles too, give "
            "--encoder a model for extractive question answering"
        )
        questions = []
    wordings = _wordings(network, tokenizer, questions, training_set.definitions)
    if batches := planned_batches(questions, reader.steps):
        _fine_tune(network, tokenizer, batches, wordings, reader.learn_rate, checkpoint)
    logger.debug("Converting the encoder to int8")
    learned = {"graph": network.to_onnx(), "tokenizer": network.tokenizer.to_str()}
    return reader.with_state(learned | {"questions": wordings, "source": source})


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


def _lesson(tokenizer: Any, question: Question, wording: str) -> Lesson:
    pieces = pieces_of(tokenizer, question.passage, about(wording, question.target))
    answers = [span for span in question.answers if pieces.is_read[list(span)].all()]
    return Lesson(pieces, answers, [*question.answers, *question.ignored], question.weight)


def _wordings(
    network: AnsweringNetwork,
    tokenizer: Any,
    questions: Sequence[Question],
    definitions: Mapping[str, FrameDefinition],
) -> dict[str, dict[str, str]]:
    """Return the question for each role of each frame, with the word that gets the best answers."""

    def worded(word: str, question: Question) -> str:
        frame = definitions.get(question.target.frame)
        description = frame.descriptions.get(question.role, "") if frame else ""
        return question_for(word, question.role, description)

    examples: dict[str, list[Question]] = {}
    for question in sorted((q for q in questions if q.answers), key=lambda q: q.size):
        examples.setdefault(question.role, []).append(question)
    commonest = sorted(examples, key=lambda role: -len(examples[role]))[:_TRIED_ROLES]
    words = {}
    for role in track(commonest if network.has_trained_head else [], "Wording the questions"):
        tried, losses = examples[role][:_TRIED_EXAMPLES], {}
        for word in _QUESTION_WORDS:
            with torch.inference_mode():
                lessons = [_lesson(tokenizer, q, worded(word, q)) for q in tried]
                losses[word] = float(network.losses(lessons).sum())
        losses[_QUESTION_WORDS[0]] -= _MIN_GAIN * _TRIED_EXAMPLES
        words[role] = min(losses, key=losses.__getitem__)
    wordings: dict[str, dict[str, str]] = {}
    for question in {(q.target.frame, q.role): q for q in questions}.values():
        wording = worded(words.get(question.role, _QUESTION_WORDS[0]), question)
        wordings.setdefault(question.target.frame, {})[question.role] = wording
    return wordings


def _fine_tune(
    network: AnsweringNetwork,
    tokenizer: Any,
    batches: Sequence[Sequence[Question]],
    wordings: Mapping[str, Mapping[str, str]],
    learn_rate: float,
    checkpoint: Checkpoint,
) -> None:
    """Train on the batches, at a rate that rises and then falls to zero."""
    trained = {key: w for key, w in network.named_parameters() if w.requires_grad}
    adam, done = torch.optim.AdamW(trained.values(), fused=True), 0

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
    for step in track(range(done, len(batches)), "Training the encoder"):
        rising, falling = (step + 1) / len(batches) / _WARMUP, 1 - step / len(batches)
        adam.param_groups[0]["lr"] = learn_rate * min(rising, falling / (1 - _WARMUP), 1)
        lessons = [_lesson(tokenizer, q, wordings[q.target.frame][q.role]) for q in batches[step]]
        network.losses(lessons).mean().backward()
        torch.nn.utils.clip_grad_norm_(trained.values(), _LARGEST_NORM)
        adam.step()
        adam.zero_grad()
        if checkpoint.is_due():
            checkpoint.save(step + 1, reader=progress)
