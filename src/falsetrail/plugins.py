"""Formats, defences, readers, extractors, models and scorers, found by name through entry points.

The built-in ones are declared in pyproject.toml, in the same groups that a plugin uses.
"""

from functools import cache
from importlib.metadata import EntryPoint, entry_points
from types import SimpleNamespace
from typing import Any, Literal

from falsetrail.errors import one_of

Kind = Literal["format", "defense", "reader", "extractor", "model", "scorer"]


@cache
def _entries(kind: Kind) -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in entry_points(group=f"falsetrail.{kind}s")}


def names(kind: Kind) -> list[str]:
    return sorted(_entries(kind))


def load(kind: Kind, name: str) -> Any:
    """The object registered under `name`; its module is imported only now."""
    return as_part(kind, _entries(kind)[one_of(names(kind), kind, name)].load())


def as_part(kind: Kind, given: Any) -> Any:
    """Return a defence or a reader, also where a plain function or a class stands for it."""
    method = {"defense": "apply", "reader": "read"}.get(kind)
    if method and isinstance(given, type):
        return given()
    if method is None or hasattr(given, method) or not callable(given):
        return given
    facts = {"tier": "static", "formats": ("html",), "kind": "text"} if kind == "reader" else {}
    facts = {name: getattr(given, name, usual) for name, usual in facts.items()}
    return SimpleNamespace(**facts, **{method: given})
