"""Pay a model once for each prompt, whichever run asks it: within a budget, or through files.

The files are in OpenAI's batch format. A request's `custom_id` is its query's key, so the same grid
finds its answers in any order.
"""

import json
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from math import inf
from pathlib import Path
from typing import Any

from falsetrail.bench.files import lines_of, naming, read_as
from falsetrail.bench.grids import ModelSpec
from falsetrail.bench.models import Completion, Model, Prompt, chat, with_complete
from falsetrail.bench.running.progress import tell
from falsetrail.bench.store import Query, Store
from falsetrail.document import decode
from falsetrail.errors import FalsetrailError
from falsetrail.site.output import write_atomically

#: Enough for a local model to share its work, and few enough to lose little when stopped.
_BATCH = 32


class BudgetSpentError(FalsetrailError):
    """The run's tokens are used up."""


class Ledger(Store):
    """A run's store with the tokens that are left to spend, which all its workers share."""

    def __init__(self, folder: Path, tokens: int | None) -> None:
        super().__init__(folder)
        self._left, self._counting = tokens or inf, threading.Lock()

    def reserve(self, tokens: int) -> bool:
        """Return whether a query that is expected to take this many may be sent."""
        with self._counting:
            fits = tokens <= self._left
            self._left -= tokens * fits
            return fits

    def settle(self, reserved: int, spent: int) -> None:
        with self._counting:
            self._left += reserved - spent


@contextmanager
def paid_once(
    model: Model, spec: ModelSpec, ledger: Ledger, in_flight: int, count: Callable[[int], None]
) -> Iterator[Model]:
    """Yield a model that sends only the prompts that the ledger lacks, and reports their `count`.

    With `in_flight`, as for an endpoint, each completion is saved as it arrives. A local
    model's arrive in batches. A failed query is not kept, so the next run tries it again.
    """

    def complete(prompts: Sequence[Prompt]) -> list[Completion]:
        keys = [Query.of(model, prompt).key for prompt in prompts]
        known = ledger.completions(keys)
        new = {key: prompt for key, prompt in zip(keys, prompts, strict=True) if key not in known}
        size, asked = 1 if in_flight else _BATCH, list(new.values())
        batches = [asked[start : start + size] for start in range(0, len(asked), size)]
        sent = senders.map(send, batches) if in_flight else map(send, batches)
        known |= zip(new, (completion for batch in sent for completion in batch), strict=True)
        return [known[key] for key in keys]

    def send(prompts: Sequence[Prompt]) -> list[Completion]:
        sizes = [(model.count_tokens(p.whole), spec.answer_tokens or p.max_tokens) for p in prompts]
        if not ledger.reserve(reserved := sum(map(sum, sizes))):
            raise BudgetSpentError
        completions = model.complete(prompts)
        spent = sum(
            (done.prompt_tokens or read) + (done.answer_tokens or written)
            for done, (read, written) in zip(completions, sizes, strict=True)
            if done.stop_reason != "error" or done.prompt_tokens
        )
        ledger.settle(reserved, spent)
        answered = zip((Query.of(model, prompt) for prompt in prompts), completions, strict=True)
        ledger.save_completions([pair for pair in answered if pair[1].stop_reason != "error"])
        count(len(prompts))
        return completions

    senders = ThreadPoolExecutor(in_flight or 1)
    try:
        yield with_complete(model, complete)
    finally:
        # Drop what has not been sent, and wait for what has.
        senders.shutdown(cancel_futures=True)


#: OpenAI's limits on one file.
MOST_REQUESTS, MOST_BYTES = 50_000, 200_000_000
_UNANSWERED = Completion("", "error", "not answered yet; --batch-out writes the request")


class Batch:
    """Sends nothing. Answers come from `sources`; the requests that they lack go to `target`."""

    def __init__(
        self, models: Iterable[ModelSpec | None], sources: Sequence[Path], target: Path | None
    ) -> None:
        asked = [spec for spec in models if spec]
        if not asked or not all(spec.is_endpoint for spec in asked):
            raise FalsetrailError("a batch needs --model openai:NAME, whatever will answer it")
        if target and len(asked) > 1:
            raise FalsetrailError("a file of requests holds one model; export each model by itself")
        if target and target.exists() and not all("body" in line for _, line in _lines(target)):
            raise FalsetrailError(f"{target}: holds something other than requests; name a new file")
        # Of a failure and the answer to its repetition, the answer counts, in either order.
        lines = [line for path in sources for line in _answers_in(path)]
        self._answers = {line["custom_id"]: line for line in sorted(lines, key=_has_worked)}
        self._target, self._requests, self._room = target, list[str](), MOST_BYTES
        #: The keys of the queries that the files answered, and of those that they did not.
        self.answered, self.unanswered = set[str](), set[str]()

    def standing_in_for(self, endpoint: Model) -> Model:
        return with_complete(endpoint, lambda asked: [self._answer(endpoint, p) for p in asked])

    def finish(self, store: Store) -> None:
        """Write the requests, whole or not at all, and say what is left to do."""
        unused = [key for key in self._answers if key not in self.answered]
        strays, target = len(unused) - len(store.completions(unused)), self._target
        if strays and not self.answered:
            raise FalsetrailError(
                f"none of the batch's {strays} answers is to a request of this grid; "
                "give the same options as with --batch-out"
            )
        if self.answered:
            tell(f"Took {len(self.answered)} answers from the batch.")
        if strays:
            tell(f"{strays} of its answers are to no request of this grid, and were left out.")
        if target:
            write_atomically(target, "".join(self._requests).encode())
            tell(f"Wrote {len(self._requests)} requests to {target}.")
            if rest := len(self.unanswered) - len(self._requests):
                tell(f"A provider takes no larger file, so {rest} more wait for the next one.")
        if self.unanswered:
            step = "Have them answered" if target else "Write what is left with --batch-out"
            tell(f"{step}, then run this again with --batch-in ANSWERS.")

    def _answer(self, endpoint: Any, prompt: Prompt) -> Completion:
        key, completion = Query.of(endpoint, prompt).key, _UNANSWERED
        if key in self._answers:
            self.answered.add(key)
            completion = _completion(self._answers[key], prompt)
        if completion.stop_reason == "error" and key not in self.unanswered:
            self.unanswered.add(key)
            line = {"custom_id": key, "method": "POST", "url": "/v1/chat/completions"}
            text = json.dumps({**line, "body": endpoint.batch_request(prompt)}) + "\n"
            if len(self._requests) < MOST_REQUESTS and len(text) <= self._room:
                self._room -= len(text)
                self._requests.append(text)
        return completion


def _answers_in(path: Path) -> Iterator[dict[str, Any]]:
    if not (lines := list(_lines(path))):
        raise FalsetrailError(f"{path}: holds no answers")
    for place, line in lines:
        if not isinstance(line.get("custom_id"), str) or not {"response", "error"} & set(line):
            hint = "; this is a request" if "body" in line else ""
            raise FalsetrailError(f"{path}: {place} needs a custom_id and a response{hint}")
        yield line


def _lines(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """Unlike labels, a batch may be of any size, and an answer may hold half a character."""
    with naming(path):
        for place, line in lines_of(decode(path.read_bytes()).text):
            with naming(place):
                yield place, read_as(dict[str, Any], json.loads(line))


def _has_worked(line: dict[str, Any]) -> bool:
    response = line.get("response")
    return isinstance(response, dict) and response.get("status_code", 200) in (200, "200")


def _completion(line: dict[str, Any], prompt: Prompt) -> Completion:
    if not isinstance(response := line.get("response"), dict):
        return Completion("", "error", chat.shorten(chat.message_of(line.get("error"))))
    body = response.get("body") or line.get("error")
    if not _has_worked(line):
        return chat.read_error(response["status_code"], body).completion
    try:
        return chat.read_reply(body, prompt).completion
    except ValueError:
        return Completion("", "error", "the batch's answer is no chat completion")
