"""Results kept in the user's cache folder. They hold true details, and are safe to delete.

An entry that is damaged, or that other code wrote, is a miss.
"""

import hashlib
import os
import sysconfig
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

import msgspec
from platformdirs import user_cache_path

T = TypeVar("T")


def cache_folder() -> Path:
    return Path(os.environ.get("FALSETRAIL_CACHE") or user_cache_path("falsetrail"))


def recall(kind: str, key: str, result: type[T]) -> T | None:
    with suppress(OSError, msgspec.DecodeError):
        data = (cache_folder() / kind / key).read_bytes()
        if data[:32] == _checksum(data[32:]):
            return msgspec.msgpack.decode(data[32:], type=result)
    return None


def remember(kind: str, key: str, result: object, most: int | None = None) -> None:
    """Keep a result, and of its kind the `most` latest. A folder that is read-only is no error."""
    folder = cache_folder() / kind
    with suppress(OSError, UnicodeError):
        data = msgspec.msgpack.encode(result)
        folder.mkdir(0o700, parents=True, exist_ok=True)
        (folder / key).write_bytes(_checksum(data) + data)
        for path in sorted(folder.iterdir(), key=os.path.getmtime)[:-most] if most else ():
            path.unlink()


def _checksum(data: bytes) -> bytes:
    return hashlib.sha256(_code_digest() + data).digest()


@cache
def _code_digest() -> bytes:
    """Return a digest of falsetrail's own code, and of when a library was last installed."""
    digest = hashlib.sha256()
    for folder, folders, files in os.walk(Path(__file__).parent):
        folders[:] = sorted(set(folders) - {"__pycache__"})
        for name in sorted(files):
            digest.update(Path(folder, name).read_bytes())
    with suppress(OSError):
        digest.update(str(Path(sysconfig.get_path("purelib")).stat().st_mtime_ns).encode())
    return digest.digest()
