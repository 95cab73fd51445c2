"""Checking a teacher's reply, so that no bad answer becomes a label."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from spacy.tokens import Doc

from ..data.definitions import OwnDefinitions
from ..data.records import FrameAnnotation, Offsets, Record, check_record
from ..formats import jsonl
from ..formats.string_spans import OccurrenceChooser, occurrences_of
from ..util.diagnostics import Diagnostics, quote
from ..util.errors import SemisrlError
from .sentences import Sentence

_JSON_START = re.compile(r'\{\s*"')
_FINISH_PROBLEMS = {
    "length": "the reply was cut off (see --max-tokens)",
    "content_filter": "the model refused",
}


@dataclass(frozen=True)
class Reply:
    """What a teacher answered to one request, before any check.

    Attributes:
        ids: The sentences that it was asked about.
        teacher: The name of the model or the function.
        content: The text of a model's reply, or a function's record for each sentence.
        problem: Why none of it can be used, if the server has said so.
        tokens: The tokens of the request and of the reply, if the server has counted them.
    """

    ids: list[str]
    teacher: str
    content: str | list[Any]
    problem: str = ""
    tokens: tuple[int, int] | None = None


def completion_reply(completion: Mapping[str, Any], ids: list[str], teacher: str) -> Reply:
    """Return the reply in a response of the chat completions API."""
    tokens = None
    match completion.get("usage"):
        case {"prompt_tokens": int(sent), "completion_tokens": int(received)}:
            tokens = sent, received
    match completion.get("choices"):
        case [{"message": dict(message)} as choice, *_]:
            content = message.get("content")
            if isinstance(content, list):  # Some servers send parts, with the reasoning apart.
                content = "".join(str(p.get("text", "")) for p in content if isinstance(p, dict))
            problem = _FINISH_PROBLEMS.get(str(choice.get("finish_reason")), "")
            if message.get("refusal"):
                problem = "the model refused"
            return Reply(ids, teacher, str(content or ""), problem, tokens)
    return Reply(ids, teacher, "", "the response has no message", tokens)


def json_objects(text: str) -> Iterator[dict[str, Any]]:
    """Yield the outermost whole JSON objects of a text, whatever prose or fences surround them."""
    decoder, at = json.JSONDecoder(strict=False), 0
    while start := _JSON_START.search(text, at):
        try:
            value, at = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            # A reply that is cut off inside a string runs on to the first quote of the next.
            at = max(text.rfind("{", start.end(), error.pos + 1), start.end())
        except (RecursionError, ValueError):
            return
        else:
            yield value


def answers_in(content: str) -> dict[str, list[Any]]:
    """Return the answers in a model's reply, by the id that each claims.

    Only a whole object counts, as a broken bracket can make an answer look like "no event".
    """
    by_id: dict[str, list[Any]] = {}
    # A reasoning model drafts its answer first. Some servers leave out the opening tag.
    for value in json_objects(content.rpartition("</think>")[2]):
        for answer in value["answers"] if isinstance(value.get("answers"), list) else ():
            if isinstance(answer, dict):
                known = by_id.setdefault(str(answer.get("id")).strip(), [])
                if answer not in known:
                    known.append(answer)
    return by_id


class ReplyChecker:
    """Turns replies into frames, with every name defined and every quotation placed.

    Args:
        definitions: The names that a reply may use.
        parse: Parses a sentence, to choose between the occurrences of a quotation.
    """

    def __init__(self, definitions: OwnDefinitions, parse: Callable[[Record], Doc] | None) -> None:
        self._definitions = definitions
        # A guess between equal words is no mistake of the user's, so it is not reported.
        self._chooser = OccurrenceChooser(Diagnostics(), parse)

    def outcomes(
        self, reply: Reply, sentences: Iterable[Sentence]
    ) -> Iterator[tuple[Sentence, list[FrameAnnotation] | str]]:
        """Yield each sentence with its frames, or with what is wrong with its answer."""
        if reply.problem:
            yield from ((sentence, reply.problem) for sentence in sentences)
            return
        if isinstance(reply.content, str):
            answers, frames_of = answers_in(reply.content), self._quoted_frames
        else:
            answers = {id_: [one] for id_, one in zip(reply.ids, reply.content, strict=True)}
            frames_of = self._record_frames
        for sentence in sentences:
            match answers.get(sentence.id):
                case [answer]:
                    try:
                        yield sentence, frames_of(sentence, answer)
                    except SemisrlError as error:
                        yield sentence, str(error).removeprefix(": ")
                case None if answers:
                    yield sentence, "the reply skipped this sentence"
                case None:
                    yield sentence, "the reply is not JSON in the layout that was asked for"
                case _:
                    yield sentence, "the reply has several answers for this sentence"

    def _quoted_frames(self, sentence: Sentence, answer: dict[str, Any]) -> list[FrameAnnotation]:
        """Return the frames of a model's answer, which quotes the sentence as it was shown."""
        if not isinstance(answer.get("events"), list):
            raise SemisrlError('the answer has no list "events"')
        data = {"text": sentence.shown.text, "frames": list(map(self._frame, answer["events"]))}
        record = self._checked(data)
        _check_repeated_targets(record, [event["target"] for event in answer["events"]])

        def in_original(pieces: list[Offsets]) -> list[Offsets]:
            return [sentence.shown.original_offsets(*piece) for piece in pieces]

        return [
            replace(
                frame,
                target=in_original(frame.target),
                roles=[replace(role, spans=in_original(role.spans)) for role in frame.roles or ()],
            )
            for frame in record.frames
        ]

    def _frame(self, event: object) -> dict[str, Any]:
        """Return an event in the layout of JSON Lines. A model's offsets are never trusted."""
        match event:
            case {"frame": str(name), "target": str(target), "roles": list(roles), **rest}:
                others = {str(key): value for key, value in rest.items()}
                self._definitions.check(name, (), others)
                attributes = self._definitions[name].attributes
                frame = {key: others[key] for key in attributes if others.get(key)}
                if others.get("status") is not None:
                    frame["semisrl"] = {"status": str(others["status"])}
                fillers = list(dict.fromkeys(map(_filler, roles)))
                roles = [{"role": role, "text": words} for role, words in fillers if words]
                return frame | {"frame": name, "target": target, "roles": roles}
        raise SemisrlError('an event needs a "frame", a "target" in words, and a list "roles"')

    def _record_frames(self, sentence: Sentence, answer: object) -> list[FrameAnnotation]:
        """Return the frames of a function's answer, which is a record in JSON Lines' layout."""
        data = {"text": sentence.record.text} | jsonl.json_object(answer, "an answer")
        if data["text"] != sentence.record.text:
            raise SemisrlError(f"the answer is for another text, {quote(str(data['text']))}")
        frames = data.get("frames", [] if data.get("complete") else None)
        if data.get("complete") is False or frames is None:
            raise SemisrlError('the answer is not complete; for no event, give "frames": []')
        return [
            replace(
                frame,
                details={"status": frame.status} if frame.status else {},
                keys=frame.keys | frame.attributes,
            )
            for frame in self._checked(data).frames
        ]

    def _checked(self, data: dict[str, Any]) -> Record:
        record = check_record(jsonl.from_json(data, "", chooser=self._chooser))
        for frame in record.frames:
            if frame.frame is not None:
                roles = (role.role for role in frame.roles or ())
                self._definitions.check(frame.frame, roles, frame.keys)
        return record


def _check_repeated_targets(record: Record, quotations: list[str]) -> None:
    """Refuse two events on one occurrence of a word that has several, as one may be the other's."""
    targets = Counter((frame.frame, *frame.target) for frame in record.frames)
    for frame, words in zip(record.frames, quotations, strict=True):
        is_shared = targets[frame.frame, *frame.target] > 1
        if is_shared and len(occurrences_of(words, record.text).places) > 1:
            raise SemisrlError(f'{quote(words)} occurs more than once; number it, as in "it#2"')


def _filler(role: object) -> tuple[str, str]:
    """Return a role's name and its words, which are empty where a model lists an unfilled role."""
    match role:
        case {"role": str(name), "text": str() | None as words}:
            return name, (words or "").strip()
    raise SemisrlError('a role needs its name under "role", and its words under "text"')
