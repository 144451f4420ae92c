"""Read the text in a picture."""

import hashlib
import threading
from functools import cache
from typing import Any

from falsetrail.errors import UnavailableError

# The engine is not safe to share between threads, and uses every core by itself.
_LOCK = threading.Lock()
# A protected page has the picture of its original, so each picture is met twice.
_recent: dict[bytes, str] = {}
_REMEMBERED = 64


@cache
def _engine() -> Any:
    try:
        from rapidocr import RapidOCR

        return RapidOCR(params={"Global.log_level": "critical", "Global.use_cls": False})
    except ImportError as error:
        raise UnavailableError(
            f"the OCR engine did not load ({error}). Run: pip install rapidocr onnxruntime"
        ) from error


def recognise(picture: bytes) -> str:
    """The lines of text in a PNG or JPEG file of about one screen or one sheet."""
    key = hashlib.sha256(picture).digest()
    with _LOCK:
        if key not in _recent:
            if len(_recent) >= _REMEMBERED:
                del _recent[next(iter(_recent))]
            _recent[key] = "\n".join(getattr(_engine()(picture), "txts", None) or ())
        return _recent[key]
