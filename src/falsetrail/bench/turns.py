"""A lock between processes. It is SQLite's, which works everywhere and dies with its holder."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from falsetrail.bench.queries import digest
from falsetrail.errors import FalsetrailError


@contextmanager
def turn(folder: Path, name: str, tell: Callable[[str], None]) -> Iterator[None]:
    """Waits until no other run in `folder` is using `name`."""
    path = folder / f".{digest(name)[:12]}.lock"
    try:
        lock = sqlite3.connect(path, timeout=1, isolation_level=None)
    except sqlite3.Error as error:
        raise FalsetrailError(f"{folder}: cannot write: {error}") from error
    with closing(lock):
        if not _take(lock, path):
            tell(f"Waiting for another run in {folder} to finish with {name}.")
            while not _take(lock, path):
                pass
        yield


def _take(lock: sqlite3.Connection, path: Path) -> bool:
    try:
        lock.execute("BEGIN EXCLUSIVE")
    except sqlite3.Error as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            return False
        raise FalsetrailError(f"{path}: {error}") from error
    return True
