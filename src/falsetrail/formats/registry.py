"""The registered formats. Open a file as a Document of one, or refuse it with the cause."""

import stat
from functools import cache
from pathlib import Path, PurePosixPath

from falsetrail import plugins
from falsetrail.assets import Assets
from falsetrail.document import Document, Format
from falsetrail.errors import FalsetrailError
from falsetrail.formats.protocol import FileFormat
from falsetrail.limits import MAX_FILE_BYTES, MB


@cache
def all_formats() -> dict[Format, FileFormat]:
    return {name: plugins.load("format", name) for name in plugins.names("format")}


def format_of(document: Document) -> FileFormat:
    if document.format not in all_formats():
        raise FalsetrailError(
            f"{document.name}: unknown format {document.format!r}; "
            f"choose from {', '.join(all_formats())}"
        )
    return all_formats()[document.format]


def format_named_by(name: str) -> Format | None:
    """The format that a file's suffix stands for."""
    suffix = PurePosixPath(name).suffix.lower()
    return next((kind for kind, each in all_formats().items() if suffix in each.suffixes), None)


def is_our_file(name: str) -> bool:
    return any(each.is_our_file(name) for each in all_formats().values())


def open_document(path: Path, root: Path | None = None, kind: Format | None = None) -> Document:
    """The file at `path`, with the assets under `root` (by default, its own folder)."""
    root = root or path.parent
    return open_in(Assets(root), path.relative_to(root).as_posix(), kind)


def open_in(folder: Assets, name: str, kind: Format | None = None) -> Document:
    """The file at this path from the folder's root."""
    path = folder.root / name
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise FalsetrailError(f"{path}: not an ordinary file")
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1) if status.st_size > MB else file.read()
    except OSError as error:
        raise FalsetrailError(f"{path}: {error.strerror}") from error
    return _checked(Document(name, kind or _named_format(name), data, folder.root, _folder=folder))


def load_document(
    name: str, data: bytes, root: Path | None = None, kind: Format | None = None
) -> Document:
    """`data` as a document of the `kind` given, or else of the one that its name says."""
    return _checked(Document(name, kind or _named_format(name), data, root))


def _named_format(name: str) -> Format:
    if (kind := format_named_by(name)) is None:
        raise FalsetrailError(
            f"{name}: not a kind of file that falsetrail reads ({', '.join(all_formats())})"
        )
    return kind


def _checked(document: Document) -> Document:
    kind = format_of(document)
    if len(document.data) > kind.max_bytes:
        raise FalsetrailError(
            f"{document.name}: larger than {kind.max_bytes // MB} MB, which is the limit"
        )
    kind.check(document)
    return document
