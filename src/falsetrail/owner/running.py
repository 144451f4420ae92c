"""What audit, protect and verify share: their arguments, and going through many files."""

import os
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar, get_args

from falsetrail.defenses.protocol import Level
from falsetrail.details import CATEGORIES, CONTACT_CATEGORIES, Category, parse_category
from falsetrail.errors import FalsetrailError, UnavailableError
from falsetrail.models import Model, load_model
from falsetrail.settings import Settings, find_settings

T = TypeVar("T")
StrPath = str | os.PathLike[str]
GivenDetails = Mapping[str, str | Iterable[str]]
#: Told what is being worked on.
Progress = Callable[[str], None]

#: Each takes a browser tab. More than this only adds memory.
_MOST_THREADS = 8


def quiet(_: str) -> None:
    """Report no progress."""


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def settle(config: StrPath | None, near: Path | None, details: GivenDetails | None) -> Settings:
    return find_settings(Path(config) if config else None, near).with_details(details)


def as_model(model: str | Model | None) -> Model | None:
    if isinstance(model, str):
        return None if model == "none" else load_model(model)
    return model


def parse_fields(fields: str | Collection[str]) -> tuple[Category, ...]:
    groups = {"contact": CONTACT_CATEGORIES, "all": CATEGORIES}
    words = fields.replace(",", " ").split() if isinstance(fields, str) else fields
    chosen = {c for word in words for c in groups.get(word.lower()) or [parse_category(word)]}
    if not chosen:
        raise FalsetrailError("no fields given; choose contact, all, or a list such as email,phone")
    return tuple(category for category in CATEGORIES if category in chosen)


def parse_level(name: str) -> Level:
    levels: tuple[Level, ...] = get_args(Level)
    for level in levels:
        if level == name:
            return level
    raise FalsetrailError(f"unknown level {name!r}; choose {' or '.join(levels)}")


def for_each(
    names: Sequence[str],
    work: Callable[[str], T | None],
    errors: list[str] | None,
    *,
    parallel: bool,
) -> Iterator[T]:
    """The results in order. A bad file adds to `errors`; where that is None, it ends the run."""
    threads = min(cores() + 1, _MOST_THREADS, len(names)) if parallel else 1

    def attempt(name: str) -> T | None:
        try:
            return work(name)
        except FalsetrailError as error:
            if errors is None or isinstance(error, UnavailableError):
                raise
            errors.append(str(error))
            return None

    if threads <= 1:
        yield from filter(None, map(attempt, names))
        return
    with ThreadPoolExecutor(threads) as pool:
        # Few at a time, so that Ctrl-C or a fatal error does not wait for the whole site.
        pending: deque[Future[T | None]] = deque()
        for index, name in enumerate(names, start=1):
            pending.append(pool.submit(attempt, name))
            while pending and (len(pending) > 2 * threads or index == len(names)):
                if result := pending.popleft().result():
                    yield result
