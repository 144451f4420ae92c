"""Open a file as a Document, or refuse it with the cause."""

from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from falsetrail.documents.document import Document, Format
from falsetrail.errors import FalsetrailError

FORMATS: Mapping[str, Format] = {
    ".html": "html",
    ".htm": "html",
    ".pdf": "pdf",
    ".docx": "docx",
    ".md": "markdown",
}


def open_document(path: Path, root: Path | None = None) -> Document:
    """The file at `path`, with the assets under `root` (by default, its own folder)."""
    root = root or path.parent
    return load_document(path.relative_to(root).as_posix(), path.read_bytes(), root)


def load_document(name: str, data: bytes, root: Path | None = None) -> Document:
    suffix = PurePosixPath(name).suffix.lower()
    if suffix not in FORMATS:
        raise FalsetrailError(f"{name}: not a kind of file that falsetrail reads")
    return Document(name, FORMATS[suffix], data, root)
