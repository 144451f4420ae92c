"""Read the text in a picture."""

import hashlib
import threading
from functools import cache
from importlib.util import find_spec
from typing import Any

from cachetools import LRUCache, cached

from falsetrail.errors import require

# The engine is not safe to share between threads.
_LOCK = threading.Lock()
# One line at a time, because a batch is padded to its longest; and no enlarging of small pictures.
_SETTINGS = {
    "Global.log_level": "critical",
    "Global.use_cls": False,
    "Det.limit_type": "max",
    "Rec.rec_batch_num": 1,
    "EngineConfig.onnxruntime.intra_op_num_threads": 1,
    "EngineConfig.onnxruntime.inter_op_num_threads": 1,
}


def is_installed() -> bool:
    return all(map(find_spec, ("rapidocr", "onnxruntime")))


@cache
def _engine() -> Any:
    require("onnxruntime", "ocr")
    return require("rapidocr", "ocr").RapidOCR(params=_SETTINGS)


# A protected page has the picture of its original, so each picture is met twice.
@cached(LRUCache(64), lambda picture: hashlib.sha256(picture).digest(), threading.Lock())
def recognise(picture: bytes) -> str:
    """Return the lines of text in a PNG or JPEG file of about one screen or one sheet."""
    with _LOCK:
        return "\n".join(getattr(_engine()(picture), "txts", None) or ())
