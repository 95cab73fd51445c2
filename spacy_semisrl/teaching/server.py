"""Asking a server of the chat completions API, such as OpenAI's, Ollama, vLLM or llama.cpp."""

import json
import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from ..data.records import Record
from ..util.diagnostics import quote
from ..util.errors import SemisrlError
from ..util.extras import require_extra
from .prompts import Prompter, estimated_tokens
from .replies import Reply, completion_reply
from .sentences import Sentence

KEY_VARIABLE = "OPENAI_API_KEY"

# The client waits between them as the server asks, or else for up to 8 seconds.
_RETRIES = 6
# A request that times out is sent again and paid twice, so even a slow model must not.
_TIMEOUT_SECONDS = 1_800
# Without a limit, a model may write spaces for as long as its context allows. Reasoning counts
# towards it, and the models that refuse `max_tokens` are those that reason at length.
_MAX_TOKENS, _MAX_TOKENS_WITH_REASONING = 4_000, 16_000
# A server that refuses a parameter has one of these in its message.
_NAMED_AS = {
    "max_tokens": ("max_tokens",),
    "max_completion_tokens": ("max_completion_tokens",),
    "temperature": ("temperature",),
    "response_format": ("response_format", "schema", "grammar"),
}
# A server that refuses the sentences, and would take fewer or others, has one of these.
_ABOUT_THE_TEXT = ("context", "too long", "too large", "content_filter", "invalid_prompt")


class ServerTeacher:
    """Sends requests to one model. After the first, it may be called from several threads.

    Args:
        url: The base address of the API, which mostly ends in /v1.
        name: The model's name on that server.
        max_tokens: The longest reply, or None for the default.
    """

    def __init__(self, url: str, name: str, max_tokens: int | None) -> None:
        require_extra("teach", "openai")
        import openai

        self.name, self._max_tokens = name, max_tokens
        self.address, host = _public_address(url)
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise SemisrlError(f"{KEY_VARIABLE} has a character that no key has")
        # The text goes to the named server alone: not where a redirect points, and not through a
        # proxy if the server is on this machine.
        is_local = host in ("localhost", "::1", "0.0.0.0") or host.startswith("127.")
        self._client = openai.OpenAI(
            base_url=url.rstrip("/").removesuffix("/chat/completions"),
            api_key=self._key or "none",  # Local servers need none, but the client does.
            max_retries=_RETRIES,
            timeout=openai.Timeout(_TIMEOUT_SECONDS, connect=10),
            http_client=openai.DefaultHttpxClient(follow_redirects=False, trust_env=not is_local),
        )
        self._refused: set[str] = set()
        self._is_reached = self._has_answered = False

    def __call__(self, prompter: Prompter, sentences: Sequence[Sentence]) -> Reply:
        """Return the model's reply. Raise an error if no request can succeed for now."""
        import openai

        messages: Any = prompter.messages(sentences)
        ids = [sentence.id for sentence in sentences]
        while True:
            parameters = self._parameters(prompter)
            # A wrong address or an empty account is not waited for.
            client = self._client if self._is_reached else self._client.with_options(max_retries=0)
            try:
                response = client.chat.completions.with_raw_response.create(
                    model=self.name,
                    messages=messages,
                    **parameters,
                )
            except openai.APIConnectionError as error:
                cause = self._quoted(str(error.__cause__ or error))
                raise SemisrlError(f"{self.address} does not answer ({cause})") from None
            except openai.APIStatusError as error:
                status, body = error.status_code, error.response.text
                if self._may_try_again(status, body, parameters):
                    continue
                if not self._is_about_the_text(status, body, prompter):
                    raise self._error(status, body) from None
                return Reply(ids, self.name, "", f"the server refused it: {self._quoted(body)}")
            else:
                reply = completion_reply(self._completion(response.text), ids, self.name)
                self._is_reached = self._has_answered = True
                if reply.tokens and _was_truncated(reply.tokens[0], estimated_tokens(messages)):
                    problem = "the server cut the prompt to fit its context, which is too small"
                    return replace(reply, problem=problem)
                return reply

    def _parameters(self, prompter: Prompter) -> dict[str, Any]:
        """Return the optional parameters that the server has not refused."""
        wanted: dict[str, Any] = {"temperature": 0, "response_format": prompter.response_format}
        if "max_tokens" in self._refused:
            wanted["max_completion_tokens"] = self._max_tokens or _MAX_TOKENS_WITH_REASONING
        else:
            wanted["max_tokens"] = self._max_tokens or _MAX_TOKENS
        return {name: value for name, value in wanted.items() if name not in self._refused}

    def _may_try_again(self, status: int, body: str, parameters: dict[str, Any]) -> bool:
        """Return whether to resend a request: without a parameter, or with the client's retries."""
        lowered = body.lower()
        if status in (400, 422, 500):
            for parameter in parameters:
                if any(name in lowered for name in _NAMED_AS[parameter]):
                    self._refused.add(parameter)
                    return True
        is_passing = status in (408, 409, 429) or status >= 500
        if is_passing and not self._is_reached and "insufficient_quota" not in lowered:
            self._is_reached = True
            return True
        return False

    def _is_about_the_text(self, status: int, body: str, prompter: Prompter) -> bool:
        """Return whether the server has refused these sentences, and would take others."""
        import openai

        is_refusal = status in (400, 422)
        if status == 413 or (is_refusal and any(n in body.lower() for n in _ABOUT_THE_TEXT)):
            return True
        if not (status == 500 or (is_refusal and self._has_answered)):
            return False
        # These may also mean a spending limit or a crash, which a harmless sentence will show.
        messages: Any = prompter.messages([Sentence("1", Record("It rained."))])
        try:
            self._client.with_options(max_retries=0).chat.completions.with_raw_response.create(
                model=self.name, messages=messages, **self._parameters(prompter)
            )
        except openai.APIError:
            return False
        return True

    def _error(self, status: int, body: str) -> SemisrlError:
        """Return the error for a response that stops the run."""
        if status == 401:
            # Servers quote parts of the key, so their message is not shown.
            what = f"refuses the key in {KEY_VARIABLE}" if self._key else f"needs {KEY_VARIABLE}"
            return SemisrlError(f"{self.address} {what} (status 401)")
        if "insufficient_quota" in body:
            return SemisrlError(f"{self.address} says that the account has no credit left")
        message = f"{self.address} answers with status {status}: {self._quoted(body)}"
        if status == 403:
            message += f"\nCheck that the key in {KEY_VARIABLE} may use --model {self.name}"
        elif status in (400, 404, 405) and not self._has_answered:
            message += f"\nCheck --model {self.name}, and --url, which mostly ends in /v1"
        return SemisrlError(message)

    def _completion(self, body: str) -> dict[str, Any]:
        try:
            completion = json.loads(self._without_key(body))
        except (ValueError, RecursionError):
            completion = None
        if not isinstance(completion, dict) or "choices" not in completion:
            hint = "" if self._has_answered else "\nCheck --url, which mostly ends in /v1"
            raise SemisrlError(
                f"{self.address} does not answer with a chat completion, but with "
                f"{self._quoted(body)}{hint}"
            )
        return completion

    def _without_key(self, text: str) -> str:
        # Local servers are given keys such as "ollama", which are words and no secrets.
        return text.replace(self._key, "[key]") if len(self._key) >= 12 else text

    def _quoted(self, body: str) -> str:
        """Return what a server says, shortened and without the key."""
        try:
            said = json.loads(body)["error"]
            body = str(said["message"] if isinstance(said, dict) else said)
        except (ValueError, KeyError, TypeError, RecursionError):
            pass
        body = body.replace(self._key, "[key]") if self._key else body
        return quote(" ".join(body.split()), 300)


def _public_address(url: str) -> tuple[str, str]:
    """Return a URL without any password or query, for messages, and its host."""
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.port != 0
    except ValueError:
        is_valid = False
    if not (is_valid and parts.hostname):
        raise SemisrlError("--url must be an address such as http://localhost:11434/v1")
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}", parts.hostname


def _was_truncated(counted: int, estimated: int) -> bool:
    """Return whether a server has cut a prompt in silence, as Ollama does.

    It then counts far too few tokens, and as many as its context or half of it: a power of two.
    """
    sizes = (2**power for power in range(11, 18))
    return estimated > 1.15 * counted and any(abs(counted - size) <= 8 for size in sizes)
