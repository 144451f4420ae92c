"""What an earlier run worked out for each file, so that a second run redoes only what changed.

A result is used again only if the file, every file that was read for it, the facts that the caller
names and falsetrail's own code are all the same. A damaged entry is a miss. Entries hold true
details, and are safe to delete.
"""

import hashlib
import os
import sysconfig
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from multiprocessing import parent_process
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

import msgspec
from platformdirs import user_cache_path

from falsetrail.document import Assets
from falsetrail.errors import FalsetrailError
from falsetrail.formats import all_formats

#: Of this many output folders, the latest, a memory is kept.
_MOST_KEPT = 20

T = TypeVar("T")
#: Fewer files than this are done sooner than processes start.
_BATCH = 100
#: For each folder, the digest of each file that was asked for.
_Inputs = list[dict[str, bytes]]


def _whole(result: T) -> T:
    """No lambda, since a step is pickled for other processes."""
    return result


@dataclass(frozen=True)
class Step(Generic[T]):
    """Work that is done for each file by itself."""

    name: str
    work: Callable[[str], T]
    #: The type of its result: dataclasses, named tuples and plain values.
    result: type[T]
    #: Where it reads. It must read other files than its own through these alone.
    folders: Sequence[Assets]
    #: Returns all else that bears on a file's result, as text.
    facts: Callable[[str], str]
    #: Returns what is to be remembered of a result; None for nothing.
    for_storing: Callable[[T], T | None] = _whole
    #: Returns the result again; None if the work must be redone after all.
    from_storing: Callable[[T], T | None] = _whole


class _Entry(NamedTuple):
    facts: bytes
    inputs: _Inputs
    result: bytes


class Memory:
    """The results of the last run into one output folder. With no folder, none are kept."""

    def __init__(self, output: Path | None = None) -> None:
        self._key, self._steps = "", dict[str, dict[str, _Entry]]()
        # A plugin's code may change unseen.
        if output and all(f.__module__.startswith("falsetrail.") for f in all_formats().values()):
            self._key = _digest(os.fsencode(output.resolve())).hex()
            self._steps = recall("runs", self._key, dict[str, dict[str, _Entry]]) or {}

    def save(self) -> None:
        if self._key:
            remember("runs", self._key, self._steps, _MOST_KEPT)

    def run(self, step: Step[T], names: Sequence[str], processes: int = 1) -> Iterator[T]:
        """Yield each file's result in order, remembered or new."""
        if not self._key:
            yield from (result for result, _ in _in_turn(step, list(names), processes))
            return
        earlier, entries = self._steps.get(step.name, {}), dict[str, _Entry]()
        decode = msgspec.msgpack.Decoder(step.result).decode
        facts, recalled = dict[str, bytes](), dict[str, T]()
        for name in names:
            # Before the work, so that a file which is saved meanwhile counts as changed next time.
            own = [folder.digest(name) for folder in step.folders]
            facts[name] = _digest(b"".join(own) + step.facts(name).encode(errors="surrogatepass"))
            entry = earlier.get(name)
            if entry and entry.facts == facts[name] and _is_current(entry, step.folders):
                result = step.from_storing(decode(entry.result))
                if result is not None:
                    recalled[name], entries[name] = result, entry
        fresh = _in_turn(step, [name for name in names if name not in recalled], processes)
        for name in names:
            if name in recalled:
                yield recalled.pop(name)
                continue
            result, inputs = next(fresh)
            # A name that is not Unicode cannot be stored, and is done anew each time.
            with suppress(UnicodeError):
                if (stored := step.for_storing(result)) is not None:
                    msgspec.msgpack.encode([name, inputs])
                    entries[name] = _Entry(facts[name], inputs, msgspec.msgpack.encode(stored))
            yield result
        self._steps[step.name] = entries

    def attempt(self, step: Step[T], names: Sequence[str]) -> Iterator[T | str]:
        """Like `run`, for work that may fail. A failure gives its message, and is not kept."""

        def work(name: str) -> Any:
            try:
                return step.work(name)
            except FalsetrailError as error:
                return str(error)

        tried = replace(step, work=work, for_storing=lambda r: None if isinstance(r, str) else r)
        return self.run(tried, names)


def _in_turn(step: Step[T], names: list[str], processes: int) -> Iterator[tuple[T, _Inputs]]:
    """Yield each file's result, with the digests of what was read for it."""
    if processes == 1 or len(names) <= 2 * _BATCH:
        yield from (_with_inputs(step, name) for name in names)
        return
    with ProcessPoolExecutor(processes, initializer=_adopt, initargs=(step,)) as pool:
        yield from pool.map(_run_adopted, names, chunksize=_BATCH)


def _with_inputs(step: Step[T], name: str) -> tuple[T, _Inputs]:
    for folder in step.folders:
        folder.asked.clear()
    result = step.work(name)
    return result, [{n: folder.digest(n) for n in folder.asked.copy()} for folder in step.folders]


def _is_current(entry: _Entry, folders: Sequence[Assets]) -> bool:
    return all(
        folder.digest(name) == digest
        for folder, inputs in zip(folders, entry.inputs, strict=True)
        for name, digest in inputs.items()
    )


def _digest(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:16]


# A process is sent the work once, and not with every batch: it holds all the site's details.
_adopted: list[Step[Any]] = []


def _adopt(step: Step[Any]) -> None:
    _adopted.append(step)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """After kill -9, a worker would wait for its next batch for ever."""
    if parent := parent_process():
        parent.join()
        os._exit(1)


def _run_adopted(name: str) -> tuple[Any, _Inputs]:
    return _with_inputs(_adopted[0], name)


# Entries in the cache folder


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
    for folder, folders, files in os.walk(Path(__file__).parents[1]):
        folders[:] = sorted(set(folders) - {"__pycache__"})
        for name in sorted(files):
            digest.update(Path(folder, name).read_bytes())
    with suppress(OSError):
        digest.update(str(Path(sysconfig.get_path("purelib")).stat().st_mtime_ns).encode())
    return digest.digest()
