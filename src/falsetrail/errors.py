"""The two errors that falsetrail raises on purpose. Anything else is a bug."""

import importlib
import json
from collections.abc import Collection
from importlib.metadata import distribution
from types import ModuleType
from typing import TypeVar, cast

T = TypeVar("T", bound=str)


class FalsetrailError(Exception):
    """Bad usage or input. The message names the file and the cause.

    Example:
        >>> try:
        ...     falsetrail.audit("absent.md")
        ... except falsetrail.FalsetrailError as error:
        ...     print(error)
        absent.md: No such file or directory
    """


class UnavailableError(FalsetrailError):
    """A browser, model or optional package is missing. The message gives the fix.

    Example:
        >>> issubclass(falsetrail.UnavailableError, falsetrail.FalsetrailError)
        True
    """


def one_of(choices: Collection[T], what: str, name: str) -> T:
    """Return the name if it is among the choices, or fail with them."""
    if name not in choices:
        raise FalsetrailError(f"unknown {what} {name!r}; choose from {', '.join(choices)}")
    return cast(T, name)


def require(module: str, extra: str = "") -> ModuleType:
    """Import an optional dependency, or fail with the command that installs it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise UnavailableError(f"{module} is not installed. {install_hint(extra)}") from error


def install_hint(extra: str = "") -> str:
    """Return the command that installs an extra from where this falsetrail came."""
    # Never by name alone, because the name on a package index is not ours.
    origin = json.loads(distribution("falsetrail").read_text("direct_url.json") or "{}")
    url = origin.get("url", "URL")
    if vcs := origin.get("vcs_info"):
        url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    wanted = f"falsetrail[{extra}]" if extra else "falsetrail"
    return f'Run: pip install "{wanted} @ {url}" (or give that to uvx --from, or pipx install -f)'
