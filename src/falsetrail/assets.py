"""One view of a site's folder, through which all its pages read the files that they load."""

from pathlib import Path

from falsetrail.limits import MB

#: Nearly every page asks for the same few stylesheets and scripts. Pictures are not kept.
_KEPT_SUFFIXES = (".css", ".js", ".mjs", "_headers")
_MOST_KEPT_BYTES = 64 * MB


class Assets:
    """It assumes that the folder does not change while it is in use."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._real_root = root.resolve()
        self._kept: dict[str, bytes | None] = {}
        self._room = _MOST_KEPT_BYTES

    def read(self, name: str) -> bytes | None:
        """Return the file at this path from the root; None if it is absent or leads outside."""
        if name in self._kept:
            return self._kept[name]
        data = self._from_disk(name)
        if self._room > 0 and (data is None or name.endswith(_KEPT_SUFFIXES)):
            self._kept[name] = data
            self._room -= len(name) + len(data or b"")
        return data

    def _from_disk(self, name: str) -> bytes | None:
        try:
            path = (self._real_root / name).resolve()
            inside = path.is_relative_to(self._real_root)
            return path.read_bytes() if inside and path.is_file() else None
        except (OSError, ValueError, RuntimeError):
            return None
