"""Formats, defences, readers, extractors, models and scorers, found by name through entry points.

The built-in ones are declared in pyproject.toml, in the same groups that a plugin uses.
"""

from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any, Literal

from falsetrail.errors import FalsetrailError

Kind = Literal["format", "defense", "reader", "extractor", "model", "scorer"]


@cache
def _entries(kind: Kind) -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in entry_points(group=f"falsetrail.{kind}s")}


def names(kind: Kind) -> list[str]:
    return sorted(_entries(kind))


def load(kind: Kind, name: str) -> Any:
    """The object registered under `name`; its module is imported only now."""
    if name not in _entries(kind):
        raise FalsetrailError(f"unknown {kind} {name!r}; choose from {', '.join(names(kind))}")
    return _entries(kind)[name].load()
