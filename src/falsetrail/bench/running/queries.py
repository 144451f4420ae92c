"""Pay a model once for each prompt, whichever run asks it, and within a budget."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from math import inf
from pathlib import Path

from falsetrail.bench.grids.grid import ModelSpec
from falsetrail.bench.models import Completion, Model, Prompt, with_complete
from falsetrail.bench.store import Query, Store
from falsetrail.errors import FalsetrailError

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
