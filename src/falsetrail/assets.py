"""One view of a site's folder, through which all its pages read the files that they load."""

import hashlib
import os
from pathlib import Path
from typing import BinaryIO

from falsetrail.limits import MB

#: Nearly every page asks for the same few stylesheets and scripts. Pictures are not kept.
_KEPT_SUFFIXES = (".css", ".js", ".mjs", "_headers")
_MOST_KEPT_BYTES = 64 * MB


class Assets:
    """It assumes that the folder does not change while it is in use."""

    def __init__(self, root: Path) -> None:
        self.root = root
        #: The names that were read, or looked for. A result depends on just these files.
        self.asked: set[str] = set()
        self._real_root = root.resolve()
        self._kept: dict[str, bytes | None] = {}
        self._room = _MOST_KEPT_BYTES
        self._digests: dict[str, bytes] = {}

    def read(self, name: str) -> bytes | None:
        """Return the file at this path from the root; None if it is absent or leads outside."""
        self.asked.add(name)
        if name in self._kept:
            return self._kept[name]
        data = None
        if file := self._open(name):
            with file:
                data = file.read()
        if self._room > 0 and (data is None or name.endswith(_KEPT_SUFFIXES)):
            self._kept[name] = data
            self._room -= len(name) + len(data or b"")
        return data

    def digest(self, name: str) -> bytes:
        """Return a digest of what `read` would; b"" for None."""
        if name not in self._digests:
            digest = hashlib.sha256()
            if file := self._open(name):
                with file:
                    while chunk := file.read(MB):
                        digest.update(chunk)
            self._digests[name] = digest.digest() if file else b""
        return self._digests[name]

    def _open(self, name: str) -> BinaryIO | None:
        try:
            path = Path(os.path.realpath(self._real_root / name))
            inside = path.parts[: len(self._real_root.parts)] == self._real_root.parts
            return path.open("rb", buffering=0) if inside and path.is_file() else None
        except (OSError, ValueError):
            return None
