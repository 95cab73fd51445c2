"""Asking through files, for a batch service or a chat window."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..files import read_text, replacing
from ..util.diagnostics import counted, logger, quote
from ..util.errors import SemisrlError
from .course import Course
from .prompts import Prompter, as_text
from .replies import Reply, answers_in, completion_reply, json_objects
from .sentences import Sentence

_UNNAMED = "unnamed model"
# A reasoning model drafts its answer first.
_REASONING = re.compile(r"(?s)<think>(?:(?!<think>).)*?</think>")
# A batch service cannot be asked whether it takes a schema. OpenAI's refuses a very large one.
_MAX_SCHEMA_TOKENS = 5_000
_HEADER = """\
This file has {requests}. Each stands by itself, and can be given to a language model alone.
Save all the replies in one text file, in any order, and read it with `semisrl teach --answers`.
"""


def write_prompts(
    path: Path,
    course: Course,
    prompter: Prompter,
    requests: Sequence[Sequence[Sentence]],
    model: str | None,
) -> None:
    """Write requests as text or, to a .jsonl file, in the layout of OpenAI's batch API."""
    ids = {f"{request[0].id}-{len(request)}": [s.id for s in request] for request in requests}
    course.journal.append({"requests": ids, "model": model})
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8") as file:
        is_batch = path.suffix.lower() == ".jsonl"
        if not is_batch:
            file.write(_HEADER.format(requests=counted(len(requests), "request")))
        for number, (name, request) in enumerate(zip(ids, requests, strict=True), 1):
            messages = prompter.messages(request)
            if is_batch:
                body: dict[str, Any] = {"model": model or "", "messages": messages}
                if prompter.schema_tokens <= _MAX_SCHEMA_TOKENS:
                    body["response_format"] = prompter.response_format
                line = {"custom_id": name, "method": "POST", "url": "/v1/chat/completions"}
                file.write(json.dumps(line | {"body": body}) + "\n")
            else:
                file.write(f"\n===== Request {number} of {len(requests)} =====\n\n")
                file.write(f"{as_text(messages)}\n")


def read_answers(path: Path, course: Course, model: str | None) -> None:
    """Keep the replies of a file that are new: a batch service's output, or any text with them."""
    requests: dict[str, list[str]] = {}
    for entry in course.journal.entries:
        if "requests" in entry:
            # A name that is used again moves to the end, where a sentence's latest request is.
            requests = {n: r for n, r in requests.items() if n not in entry["requests"]}
            requests |= entry["requests"]
    if not requests:
        raise SemisrlError(
            f"{path}: no requests were written for this output; run the same command with "
            "--prompts first"
        )
    course.check_definitions()
    asked_of = [e["model"] for e in course.journal.entries if e.get("model")][-1:]
    latest = {id_: ids for ids in requests.values() for id_ in ids}
    kept = {_identity(Reply(**e["reply"])) for e in course.journal.entries if "reply" in e}
    found = new = 0
    for value in json_objects(_REASONING.sub("", read_text(path))):
        named = requests.get(str(value.get("custom_id")))
        replies = list(_replies_in(value, named or []))
        if named and not replies:
            said = quote(json.dumps(value.get("error") or value.get("response")), 200)
            replies = [Reply(named, "", said, f"the service gave no reply, but {said}")]
        for reply in replies:
            answered = answers_in(str(reply.content))
            ids = named or list(dict.fromkeys(i for a in answered for i in latest.get(a, ())))
            teacher = model or reply.teacher or "".join(asked_of) or _UNNAMED
            reply = replace(reply, ids=ids, teacher=teacher)
            found += bool(ids)
            if ids and _identity(reply) not in kept:
                kept.add(_identity(reply))
                course.keep(reply)
                new += 1
    if not found:
        raise SemisrlError(
            f"{path}: there is no whole reply to this output's requests here; a reply begins with "
            '{"answers": [{"id": "' + next(iter(latest)) + '"'
        )
    logger.info(f"Read {new:,} new of the {found:,} replies in {path}")
    course.update()


def _identity(reply: Reply) -> str:
    """Return what is equal for a reply that is read twice."""
    return str(reply.content) if answers_in(str(reply.content)) else f"{reply.ids} {reply.content}"


def _replies_in(value: Any, ids: list[str], depth: int = 0) -> Iterator[Reply]:
    """Yield the replies in a JSON value, in whatever a batch service has wrapped them."""
    if isinstance(value, dict) and "choices" in value:
        yield completion_reply(value, ids, str(value.get("model") or ""))
    elif isinstance(value, dict) and "answers" in value:
        yield Reply(ids, "", json.dumps(value))
    elif isinstance(value, str) and '"answers"' in value:
        yield Reply(ids, "", value)
    elif isinstance(value, dict | list) and depth < 10:
        for part in value.values() if isinstance(value, dict) else value:
            yield from _replies_in(part, ids, depth + 1)
