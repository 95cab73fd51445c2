"""Putting a role's question in the words that a pretrained reader answers best."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch

from ..data.definitions import FrameDefinition
from ..models.neural.answering import Answer, AnsweringNetwork, RoleLesson
from ..models.neural.passages import pieces_of
from ..models.neural.reader import question_for
from ..util.progress import track
from .exercises import Question

_QUESTION_WORDS = "What", "Who", "When", "Where"
# Another word than "What", or a description, is taken if it makes the answers of this many short
# examples so much likelier, in nats each. They are tried for so many of the commonest roles.
_TRIED_EXAMPLES, _MIN_GAIN, _TRIED_ROLES = 4, 0.5, 20


def lesson_of(
    tokenizer: Any, question: Question, wording: str, columns: Mapping[str, int]
) -> RoleLesson:
    """Return a question as the network takes it. `columns` is as in Reader."""
    pieces = pieces_of(tokenizer, question.passage, wording, question.target.words)
    start = question.passage.words.start
    read = {start + word for word in pieces.is_read.nonzero()[0].tolist()}

    def in_passage(spans: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
        return [(first - start, last - start) for first, last in spans]

    answers = []
    for role in question.roles:
        whole = [span for span in question.fillers.get(role, ()) if read.issuperset(span)]
        ignored = question.spans_of(role)
        answers.append(Answer(columns.get(role, 0), in_passage(whole), in_passage(ignored)))
    return RoleLesson(pieces, answers, question.weight)


def worded_questions(
    network: AnsweringNetwork,
    tokenizer: Any,
    questions: Sequence[Question],
    definitions: Mapping[str, FrameDefinition],
) -> dict[str, dict[str, str]]:
    """Return the question for each role of each frame, worded so as to get the best answers.

    Beside a telling name, a description only distracts the reader and costs time.
    """

    def worded(question: Question, word: str, is_described: bool) -> str:
        frame = definitions.get(question.target.frame) if is_described else None
        description = frame.descriptions.get(question.roles[0], "") if frame else ""
        return question_for(word, question.roles[0], description)

    def best_style(tried: Sequence[Question]) -> tuple[str, bool]:
        def loss(word: str, is_described: bool) -> float:
            with torch.inference_mode():
                lessons = [
                    lesson_of(tokenizer, q, worded(q, word, is_described), {}) for q in tried
                ]
                changes = (word != _QUESTION_WORDS[0]) + is_described
                return float(network.losses(lessons).sum()) + changes * _MIN_GAIN * _TRIED_EXAMPLES

        losses = {(word, False): loss(word, False) for word in _QUESTION_WORDS}
        word, _ = min(losses, key=losses.__getitem__)
        if definitions:
            losses[word, True] = loss(word, True)
        return min(losses, key=losses.__getitem__)

    examples: dict[str, list[Question]] = {}
    for question in sorted((q for q in questions if q.answers), key=lambda q: q.size):
        examples.setdefault(question.roles[0], []).append(question)
    commonest = sorted(examples, key=lambda role: -len(examples[role]))[:_TRIED_ROLES]
    styles = {
        role: best_style(examples[role][:_TRIED_EXAMPLES])
        for role in track(commonest, "Wording the questions")
    }
    wordings: dict[str, dict[str, str]] = {}
    for question in {(q.target.frame, q.roles[0]): q for q in questions}.values():
        wording = worded(question, *styles.get(question.roles[0], (_QUESTION_WORDS[0], False)))
        wordings.setdefault(question.target.frame, {})[question.roles[0]] = wording
    return wordings
