"""The two errors that falsetrail raises on purpose. Anything else is a bug."""

import importlib
from types import ModuleType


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


def require(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or fail with the command that installs it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise UnavailableError(f"{module} is not installed. {install_hint(extra)}") from error


def install_hint(extra: str) -> str:
    # By path, because the name on a package index is not ours.
    return f'In the falsetrail checkout, run: pip install ".[{extra}]"'
