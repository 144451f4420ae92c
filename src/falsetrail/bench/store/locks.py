"""Two runs in one folder take turns. The lock dies with its holder."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from falsetrail.bench.store.queries import digest
from falsetrail.errors import FalsetrailError


@contextmanager
def exclusive_use(folder: Path, name: str, tell: Callable[[str], None]) -> Iterator[None]:
    """Waits until no other run in `folder` is using `name`."""
    lock = FileLock(folder / f".{digest(name)[:12]}.lock")
    try:
        try:
            lock.acquire(blocking=False)
        except Timeout:
            tell(f"Waiting for another run in {folder} to finish with {name}.")
            lock.acquire()
    except OSError as error:
        raise FalsetrailError(f"{folder}: cannot write: {error.strerror}") from error
    try:
        yield
    finally:
        lock.release()
