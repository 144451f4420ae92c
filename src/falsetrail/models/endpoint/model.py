"""Send prompts to an endpoint, several at a time, and adapt to what it accepts."""

import base64
import json
import math
import os
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

import openai

from falsetrail.errors import FalsetrailError, UnavailableError
from falsetrail.models.endpoint import replies, tokens
from falsetrail.models.endpoint.throttle import Throttle
from falsetrail.models.loading import ModelOptions
from falsetrail.models.protocol import Completion, Prompt

_OPENAI_URL = "https://api.openai.com/v1"
# The protocol cannot tell a context's length. A server of one's own (plain HTTP) is taken to have
# Ollama's default, since Ollama cuts longer prompts without a word.
_CONTEXT = {"http": 4096, "https": 32768}
# Some servers read only the first and others refuse it, so all are sent until one is refused.
_OPTIONAL_PARAMETERS = ("max_tokens", "max_completion_tokens", "temperature", "seed")
_BEGUN_TOKENS = 48
_REASONING_TOKENS = 8192
_RETRIES = 3
_RATE_LIMIT_RETRIES = 8
_FIRST_PAUSE = 0.5
_LONGEST_PAUSE = 60.0
_SHORTEST_SECRET = 12


class EndpointModel:
    #: The protocol does not say. A server that cannot take images answers with an error.
    sees_images = True

    def __init__(self, name: str, options: ModelOptions) -> None:
        url = options.base_url or os.environ.get("OPENAI_BASE_URL") or _OPENAI_URL
        self.name = f"openai:{name}"
        # Without any password or query, because it is stored with the results.
        self.revision = _public_address(url)
        self.context_length = options.context_length or _CONTEXT[urlsplit(url).scheme]
        self._model = name
        self._key = os.environ.get("OPENAI_API_KEY", "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise FalsetrailError("OPENAI_API_KEY holds characters that no key has")
        # Retries are ours, so that one request's 429 slows all the others.
        self._client = openai.OpenAI(
            base_url=url, api_key=self._key or "none", timeout=options.timeout, max_retries=0
        )
        self._concurrency = options.concurrency
        self._throttle = Throttle(options.concurrency)
        self._refused_parameters: set[str] = set()
        self._reasoning_tokens = 0
        self._has_answered = False

    def count_tokens(self, text: str) -> int:
        return tokens.estimate(text)

    def complete(self, prompts: Sequence[Prompt]) -> list[Completion]:
        if prompts and not self._key and self.revision == _OPENAI_URL:
            raise UnavailableError(f"{self.name} needs a key: set OPENAI_API_KEY, or --base-url")
        stopped = threading.Event()
        with ThreadPoolExecutor(self._concurrency) as pool:
            try:
                done = list(pool.map(lambda prompt: self._ask(prompt, stopped), prompts))
            finally:
                stopped.set()
        return [replace(c, text=self._redact(c.text), detail=self._tell(c.detail)) for c in done]

    def _ask(self, prompt: Prompt, stopped: threading.Event) -> Completion:
        failures = limits = 0
        while True:
            try:
                with self._throttle.slot(stopped):
                    if stopped.is_set():
                        break
                    reasoning_tokens = self._reasoning_tokens
                    request = self._request(prompt, reasoning_tokens)
                    reply = self._send(request, limits + 1)
                completion = replies.read_reply(reply, prompt.text, prompt.begun)
            except openai.RateLimitError as error:
                limits += 1
                if limits > _RATE_LIMIT_RETRIES or error.code == "insufficient_quota":
                    return self._give_up(error)
            except (openai.APIError, ValueError) as error:
                if self._drop_refused_parameter(error, request):
                    continue
                failures += 1
                if failures > _RETRIES or not _may_pass(error):
                    return self._give_up(error)
                stopped.wait(_pause(error, failures))
            else:
                self._has_answered = True
                if reasoning_tokens or not replies.ran_out_while_reasoning(reply):
                    return completion
                self._reasoning_tokens = _REASONING_TOKENS
        return Completion("", "error", "interrupted")

    def _send(self, request: dict[str, Any], attempt: int) -> Any:
        try:
            raw = self._client.chat.completions.with_raw_response.create(**request)
        except openai.RateLimitError as error:
            self._throttle.slow_down(_pause(error, attempt))
            raise
        self._throttle.speed_up()
        return json.loads(raw.http_response.content)

    def _request(self, prompt: Prompt, reasoning_tokens: int) -> dict[str, Any]:
        text = prompt.text
        if prompt.choices:
            text += f"\nChoose one of: {'; '.join(prompt.choices)}"
        if prompt.begun:
            # Few endpoints can continue an answer, but all can be asked to begin it so.
            text += f"\nAnswer in one sentence that begins: {prompt.begun}"
        images = [{"type": "image_url", "image_url": {"url": _data_url(i)}} for i in prompt.images]
        content = [*images, {"type": "text", "text": text}] if images else text
        system = [{"role": "system", "content": prompt.system}] if prompt.system else []
        limit = prompt.max_tokens + (_BEGUN_TOKENS if prompt.begun else 0) + reasoning_tokens
        request = {
            "model": self._model,
            "messages": [*system, {"role": "user", "content": content}],
            "max_tokens": limit,
            "max_completion_tokens": limit,
            "temperature": prompt.temperature,
            **({"seed": prompt.seed} if prompt.temperature else {}),
        }
        return {key: value for key, value in request.items() if key not in self._refused_parameters}

    def _drop_refused_parameter(self, error: Exception, request: dict[str, Any]) -> bool:
        if not isinstance(error, openai.APIStatusError) or error.status_code not in (400, 422):
            return False
        if replies.read_error(error).stop_reason != "error":
            return False
        said = error.param if error.param in _OPTIONAL_PARAMETERS else replies.message_of(error)
        has_both_limits = "max_tokens" in request and "max_completion_tokens" in request
        for name in _OPTIONAL_PARAMETERS:
            # One limit always stays, or an answer could cost any amount.
            if name in request and name in said and (has_both_limits or "max" not in name):
                self._refused_parameters.add(name)
                return True
        return False

    def _give_up(self, error: Exception) -> Completion:
        """The failure as a completion; raised instead where no query has worked, or can."""
        if isinstance(error, openai.AuthenticationError):
            # The server's own message quotes part of the key.
            detail, is_fatal = "the key was rejected; check OPENAI_API_KEY", True
        elif isinstance(error, openai.APIStatusError):
            completion = replies.read_error(error)
            if completion.stop_reason != "error":
                return completion
            detail = completion.detail
            is_fatal = error.status_code in (403, 404) or error.code == "insufficient_quota"
        elif isinstance(error, openai.APITimeoutError):
            detail, is_fatal = "no answer in time; raise --timeout", False
        elif isinstance(error, openai.APIConnectionError):
            detail, is_fatal = "no connection; start the server, or check --base-url", True
        else:
            detail, is_fatal = "the reply is no chat completion; check --base-url", False
        if is_fatal and not self._has_answered:
            raise UnavailableError(self._tell(f"{self.name} at {self.revision}: {detail}"))
        return Completion("", "error", detail)

    def _tell(self, detail: str) -> str:
        return replies.shorten(self._redact(detail))

    def _redact(self, text: str) -> str:
        # Local servers take any word for a key, and "none" or "x" must not be cut out of answers.
        return text.replace(self._key, "[key]") if len(self._key) >= _SHORTEST_SECRET else text


def _public_address(url: str) -> str:
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in _CONTEXT and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid:
        raise FalsetrailError("--base-url must be an address like http://localhost:11434/v1")
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"


def _data_url(image: bytes) -> str:
    kind = "png" if image.startswith(b"\x89PNG") else "jpeg"
    return f"data:image/{kind};base64,{base64.b64encode(image).decode()}"


def _may_pass(error: Exception) -> bool:
    if isinstance(error, openai.APIStatusError):
        return error.status_code in (408, 409) or error.status_code >= 500
    return isinstance(error, openai.APIConnectionError)


def _pause(error: Exception, attempt: int) -> float:
    """What the server asks for, or else twice as long at each attempt."""
    headers = error.response.headers if isinstance(error, openai.APIStatusError) else {}
    try:
        seconds = float(headers["retry-after"])
    except (KeyError, ValueError):
        seconds = math.nan
    return min(seconds if seconds > 0 else _FIRST_PAUSE * 2 ** (attempt - 1), _LONGEST_PAUSE)
