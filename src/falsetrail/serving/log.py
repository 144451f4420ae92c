"""The log, which never holds a true value."""

import logging
import re
import traceback
from functools import lru_cache
from pathlib import Path

from falsetrail.errors import FalsetrailError
from falsetrail.serving.messages import Request

logger = logging.getLogger("falsetrail")
# A part of a path can be an address or a number. So can the query, which is left out.
_PLAIN_PART = re.compile(r"(?!(?:\D*\d){6})[\w.~-]{0,80}")


def where(request: Request) -> str:
    parts = (request.mount + request.path).split("/")[:12]
    return "/".join(part if _PLAIN_PART.fullmatch(part) else "*" for part in parts) or "/"


def failure(request: Request, outcome: str, error: Exception) -> None:
    """The caller sees to it that a FalsetrailError holds no value. Any other's text may."""
    cause = str(error) if isinstance(error, FalsetrailError) else fault(error)
    logger.error("%s: %s: %s", where(request), outcome, cause)


def fault(error: Exception) -> str:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}"


@lru_cache(maxsize=1024)
def warn_once(path: str, sentence: str) -> None:
    logger.warning("%s: %s", path, sentence)
