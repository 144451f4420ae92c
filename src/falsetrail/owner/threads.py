"""Go through many files, several at a time."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from falsetrail.errors import FalsetrailError, UnavailableError

Item = TypeVar("Item")
T = TypeVar("T")
#: Each takes a browser tab. More than this only adds memory.
_MOST_THREADS = 8


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def for_each(
    items: Iterable[Item],
    work: Callable[[Item], T | None],
    errors: list[str] | None,
    *,
    parallel: bool,
) -> Iterator[T]:
    """The results in order. A bad file adds to `errors`; where that is None, it ends the run."""
    threads = min(cores() + 1, _MOST_THREADS) if parallel else 1

    def attempt(item: Item) -> T | None:
        try:
            return work(item)
        except FalsetrailError as error:
            if errors is None or isinstance(error, UnavailableError):
                raise
            errors.append(str(error))
            return None

    if threads <= 1:
        yield from filter(None, map(attempt, items))
        return
    with ThreadPoolExecutor(threads) as pool:
        # Few at a time, so that Ctrl-C or a fatal error does not wait for the whole site.
        pending: deque[Future[T | None]] = deque()
        for item in items:
            pending.append(pool.submit(attempt, item))
            if len(pending) > 2 * threads and (result := pending.popleft().result()):
                yield result
        yield from filter(None, (each.result() for each in pending))
