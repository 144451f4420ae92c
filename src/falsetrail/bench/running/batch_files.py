"""Requests out and answers in, as files in OpenAI's batch format. Nothing is sent.

A request's `custom_id` is its query's key, so the same grid finds its answers in any order.
"""

import json
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from falsetrail.bench.files import lines_of, naming, read_as
from falsetrail.bench.grids.grid import ModelSpec
from falsetrail.bench.models import Completion, Model, Prompt, chat, with_complete
from falsetrail.bench.running.progress import tell
from falsetrail.bench.store import Query, Store
from falsetrail.document import decode
from falsetrail.errors import FalsetrailError

#: OpenAI's limits on one file.
MOST_REQUESTS, MOST_BYTES = 50_000, 200_000_000
_UNANSWERED = Completion("", "error", "not answered yet; --batch-out writes the request")


class Batch:
    """Answers from `sources`. The requests that those lack go to `target`."""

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
            with naming(target), tempfile.TemporaryDirectory(dir=target.parent) as folder:
                Path(folder, "requests").write_bytes("".join(self._requests).encode())
                Path(folder, "requests").replace(target)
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
