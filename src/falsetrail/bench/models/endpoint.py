"""Any model behind the OpenAI chat protocol: send several prompts at once, and adapt to it."""

import hashlib
import json
import math
import os
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from email.utils import mktime_tz, parsedate_tz
from typing import Any
from urllib.parse import urlsplit

import openai

from falsetrail.bench import models
from falsetrail.bench.models import OPENAI_URL, Completion, ModelOptions, Prompt, chat
from falsetrail.bench.models.chat import Reply
from falsetrail.errors import FalsetrailError, UnavailableError

# The protocol cannot tell a context's length. A server of one's own (plain HTTP) is taken to have
# Ollama's default, since Ollama cuts longer prompts without a word.
_CONTEXT = {"http": 4096, "https": 32768}
# Some servers read only the first and others refuse it, so all are sent until one is refused.
_LIMITS = ("max_tokens", "max_completion_tokens")
_OPTIONAL_PARAMETERS = (*_LIMITS, "temperature", "seed", "response_format")
_OUR_OWN_FIELDS = ("model", "messages", "stream")
# The chat template, and the words that a request adds to its prompt.
_FRAME_TOKENS = 128
_IMAGE_TOKENS = 1200
#: Any answer overruns a smaller limit, so that is no reason to pay for a long second try.
_TELLING_TOKENS = 16
_REASONING_TOKENS = 8192
_RETRIES = 3
_RATE_LIMIT_RETRIES = 8
_FIRST_PAUSE = 0.5
_LONGEST_PAUSE = 60.0
_SHORTEST_SECRET = 12
_POLL_SECONDS = 0.05


class EndpointModel:
    #: The protocol does not say. A server that cannot take images answers with an error.
    sees_images = True

    def __init__(self, name: str, options: ModelOptions) -> None:
        url = models.chosen_address(options.base_url)
        self.name = f"openai:{name}"
        self._address = self.revision = models.public_address(url)
        if options.extra:
            fields = json.dumps(options.extra, sort_keys=True).encode()
            self.revision += f"+{hashlib.sha256(fields).hexdigest()[:8]}"
        if taken := [field for field in _OUR_OWN_FIELDS if field in options.extra]:
            raise FalsetrailError(f"{self.name}: the extra fields cannot set {taken[0]}")
        self.context_length = options.context_length or _CONTEXT[urlsplit(url).scheme]
        self._model, self._options = name, options
        self._key = os.environ.get(options.key_variable, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise FalsetrailError(f"{options.key_variable} holds characters that no key has")
        # Retries are ours, so that one request's 429 slows all the others.
        self._client = openai.OpenAI(
            base_url=url, api_key=self._key or "none", timeout=options.timeout, max_retries=0
        )
        self._throttle = Throttle(options.concurrency)
        self._refused_parameters: set[str] = set()
        #: Whether answers need room for reasoning; None until one has run out.
        self._reasons: bool | None = None
        self._has_answered = False

    def count_tokens(self, text: str) -> int:
        return chat.estimate(text)

    def complete(self, prompts: Sequence[Prompt]) -> list[Completion]:
        if prompts and not self._key and self._address == OPENAI_URL:
            variable = self._options.key_variable or "key_variable"
            raise UnavailableError(f"{self.name} needs a key: set {variable}, or --base-url")
        stopped = threading.Event()
        with ThreadPoolExecutor(self._options.concurrency) as pool:
            try:
                done = list(pool.map(lambda prompt: self._ask(prompt, stopped), prompts))
            finally:
                stopped.set()
        return [replace(c, text=self._redact(c.text), detail=self._tell(c.detail)) for c in done]

    def batch_request(self, prompt: Prompt) -> dict[str, Any]:
        """Nothing can be learned from a batch's errors in time, so it has only the newer limit."""
        request = self._request(prompt, self._limit(prompt, reasons=False))
        if "max_completion_tokens" in request and "max_tokens" not in self._options.extra:
            request.pop("max_tokens", None)
        return request

    def _ask(self, prompt: Prompt, stopped: threading.Event) -> Completion:
        limit, raised = self._limit(prompt, bool(self._reasons)), self._limit(prompt, True)
        first = self._insist(prompt, limit, stopped)
        # Reasoning without its opening tag looks like a long answer, until it has room to end.
        is_long = limit >= _TELLING_TOKENS and chat.estimate(first.completion.text) > limit / 2
        is_suspect = self._reasons is None and is_long
        if not (first.ran_out and raised > limit and (first.reasoned or is_suspect)):
            return first.completion
        second = self._insist(prompt, raised, stopped)
        reasons = first.reasoned or second.reasoned
        if second.completion.stop_reason != "error":
            self._reasons = self._reasons or reasons
        both = first.completion, second.completion
        return replace(
            second.completion if reasons else first.completion,
            prompt_tokens=sum(each.prompt_tokens or 0 for each in both) or None,
            answer_tokens=sum(each.answer_tokens or 0 for each in both) or None,
        )

    def _limit(self, prompt: Prompt, reasons: bool) -> int:
        """A server such as vLLM refuses a limit that does not fit its context with the prompt."""
        usual = chat.usual_limit(prompt)
        if self._options.answer_tokens or not reasons:
            return self._options.answer_tokens or usual
        taken = chat.estimate(prompt.system + prompt.text) + len(prompt.images) * _IMAGE_TOKENS
        room = self.context_length - taken - _FRAME_TOKENS
        return max(usual, min(usual + _REASONING_TOKENS, room))

    def _insist(self, prompt: Prompt, limit: int, stopped: threading.Event) -> Reply:
        """Sends the prompt again after each fault that may pass."""
        failures = limits = 0
        while True:
            try:
                with self._throttle.slot(stopped):
                    if stopped.is_set():
                        return Reply(Completion("", "error", "interrupted"))
                    request = self._request(prompt, limit)
                    reply = chat.read_reply(self._send(request, limits + 1), prompt)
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
                return reply

    def _send(self, request: dict[str, Any], attempt: int) -> Any:
        create = self._client.chat.completions.with_raw_response.create
        try:
            raw = create(model=self._model, messages=request["messages"], extra_body=request)
        except openai.RateLimitError as error:
            self._throttle.slow_down(_pause(error, attempt))
            raise
        self._throttle.speed_up()
        return json.loads(raw.http_response.content)

    def _request(self, prompt: Prompt, limit: int) -> dict[str, Any]:
        ours = chat.chat_request(self._model, prompt, limit)
        kept = {key: value for key, value in ours.items() if key not in self._refused_parameters}
        return {k: v for k, v in {**kept, **self._options.extra}.items() if v is not None}

    def _drop_refused_parameter(self, error: Exception, request: dict[str, Any]) -> bool:
        if not isinstance(error, openai.APIStatusError) or error.status_code not in (400, 422):
            return False
        if chat.read_error(error.status_code, error.body).completion.stop_reason != "error":
            return False
        said = error.param if error.param in _OPTIONAL_PARAMETERS else chat.message_of(error.body)
        # One limit always stays, or an answer could cost any amount.
        kept = {*self._options.extra, *(() if request.keys() >= {*_LIMITS} else _LIMITS)}
        refused = [n for n in _OPTIONAL_PARAMETERS if n in request and n in said and n not in kept]
        self._refused_parameters.update(refused[:1])
        return bool(refused)

    def _give_up(self, error: Exception) -> Reply:
        """The failure as a reply; raised instead where no query has worked, or can."""
        if isinstance(error, openai.APIStatusError):
            reply = chat.read_error(error.status_code, error.body)
            if reply.completion.stop_reason != "error":
                return reply
            detail = reply.completion.detail
            is_fatal = error.status_code in (403, 404) or error.code == "insufficient_quota"
            if chat.rejects_key(error.status_code, error.body):
                # The server's own message quotes part of the key.
                variable = self._options.key_variable or "that this model has a key_variable"
                detail, is_fatal = f"the key was rejected; check {variable}", True
        elif isinstance(error, openai.APITimeoutError):
            detail, is_fatal = "no answer in time; raise --timeout", False
        elif isinstance(error, openai.APIConnectionError):
            detail, is_fatal = "no connection; start the server, or check --base-url", True
        else:
            detail, is_fatal = "the reply is no chat completion; check --base-url", False
        if is_fatal and not self._has_answered:
            raise UnavailableError(self._tell(f"{self.name} at {self._address}: {detail}"))
        return Reply(Completion("", "error", detail))

    def _tell(self, detail: str) -> str:
        return chat.shorten(self._redact(detail))

    def _redact(self, text: str) -> str:
        # Local servers take any word for a key, and "none" or "x" must not be cut out of answers.
        return text.replace(self._key, "[key]") if len(self._key) >= _SHORTEST_SECRET else text


def _may_pass(error: Exception) -> bool:
    if isinstance(error, openai.APIStatusError):
        return error.status_code in (408, 409) or error.status_code >= 500
    return isinstance(error, openai.APIConnectionError)


def _pause(error: Exception, attempt: int) -> float:
    """What the server asks for, or else twice as long at each attempt."""
    headers = error.response.headers if isinstance(error, openai.APIStatusError) else {}
    seconds = _asked_pause(headers)
    return min(seconds if seconds > 0 else _FIRST_PAUSE * 2 ** (attempt - 1), _LONGEST_PAUSE)


def _asked_pause(headers: Mapping[str, str]) -> float:
    """In seconds. OpenAI and Azure also give milliseconds, and HTTP allows a date."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            return float(headers[name]) * unit
    date = parsedate_tz(headers.get("retry-after", ""))
    return mktime_tz(date) - time.time() if date else math.nan


class Throttle:
    """How many requests may be in flight: halved at a rate limit, and regained step by step."""

    def __init__(self, most: int) -> None:
        self._most, self._allowed = most, float(most)
        self._in_flight, self._resume_at = 0, 0.0
        self._changed = threading.Condition()

    @contextmanager
    def slot(self, stopped: threading.Event) -> Iterator[None]:
        """Wait for a request's turn, or until `stopped` is set."""
        with self._changed:
            while self._is_closed() and not stopped.is_set():
                self._changed.wait(_POLL_SECONDS)
            self._in_flight += 1
        try:
            yield
        finally:
            with self._changed:
                self._in_flight -= 1
                self._changed.notify_all()

    def slow_down(self, seconds: float) -> None:
        """Hold back every request for `seconds`, and allow half as many after that."""
        with self._changed:
            now = time.monotonic()
            # Requests that were in flight together are turned down together: that counts once.
            if now >= self._resume_at:
                self._allowed = max(self._allowed / 2, 1)
            self._resume_at = max(self._resume_at, now + seconds)

    def speed_up(self) -> None:
        """One more request is allowed after each full round of answers."""
        with self._changed:
            self._allowed = min(self._allowed + 1 / self._allowed, self._most)

    def _is_closed(self) -> bool:
        return self._in_flight >= int(self._allowed) or time.monotonic() < self._resume_at
