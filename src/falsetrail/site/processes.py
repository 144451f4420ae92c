"""Share a site's files among processes, in batches."""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import parent_process
from typing import Any, TypeVar

T = TypeVar("T")
#: Fewer files than this are done sooner than processes start.
_BATCH = 100


def in_batches(work: Callable[[list[str]], T], names: list[str], processes: int) -> Iterator[T]:
    batches = [names[start : start + _BATCH] for start in range(0, len(names), _BATCH)]
    if processes == 1 or len(batches) < 3:
        yield from map(work, batches)
        return
    with ProcessPoolExecutor(processes, initializer=_adopt, initargs=(work,)) as pool:
        yield from pool.map(_run_adopted, batches)


# A process is sent the work once, and not with every batch: it holds all the site's details.
_adopted: list[Callable[[list[str]], Any]] = []


def _adopt(work: Callable[[list[str]], Any]) -> None:
    _adopted.append(work)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """After kill -9, a worker would wait for its next batch for ever."""
    if parent := parent_process():
        parent.join()
        os._exit(1)


def _run_adopted(names: list[str]) -> Any:
    return _adopted[0](names)
