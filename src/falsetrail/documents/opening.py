"""Open a file as a Document, or refuse it with the cause."""

from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from falsetrail.documents.document import Document, Format
from falsetrail.documents.limits import MAX_FILE_BYTES, MAX_MARKUP_BYTES, MB
from falsetrail.errors import FalsetrailError

_SUFFIXES: Mapping[Format, str] = {
    "html": ".html .htm .xhtml .shtml",
    "pdf": ".pdf",
    "docx": ".docx",
    "markdown": ".md .markdown",
    "text": ".xml .rss .atom .json .jsonld .webmanifest .svg .txt .vcf .ics .csv .bib .tex .rst "
    ".js .mjs .css .map .yml .yaml .toml .asc",
}
FORMATS: Mapping[str, Format] = {
    suffix: name for name, suffixes in _SUFFIXES.items() for suffix in suffixes.split()
}
_SIGNATURES = {b"%PDF-": "a PDF", b"PK\x03\x04": "a Word file or a ZIP archive"}


def format_of(name: str) -> Format | None:
    return FORMATS.get(PurePosixPath(name).suffix.lower())


def open_document(path: Path, root: Path | None = None, kind: Format | None = None) -> Document:
    """The file at `path`, with the assets under `root` (by default, its own folder)."""
    root = root or path.parent
    name = path.relative_to(root).as_posix()
    try:
        if path.exists() and not path.is_file():
            raise FalsetrailError(f"{path}: not an ordinary file")
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1) if path.stat().st_size > MB else file.read()
    except OSError as error:
        raise FalsetrailError(f"{path}: {error.strerror}") from error
    return load_document(name, data, root, kind)


def load_document(
    name: str, data: bytes, root: Path | None = None, kind: Format | None = None
) -> Document:
    """`data` as a document of the `kind` given, or else of the one that its name says."""
    kind = kind or format_of(name)
    if kind is None:
        raise FalsetrailError(
            f"{name}: not a kind of file that falsetrail reads (HTML, PDF, .docx, Markdown, text)"
        )
    limit = MAX_MARKUP_BYTES if kind in ("html", "markdown") else MAX_FILE_BYTES
    if len(data) > limit:
        raise FalsetrailError(f"{name}: larger than {limit // MB} MB, which is the limit")
    document = Document(name, kind, data, root)
    if kind == "pdf":
        from falsetrail.documents.pdf import check_pdf

        check_pdf(document)
    elif kind == "docx":
        from falsetrail.documents.word import check_word

        check_word(document)
    else:
        _check_text(document)
    return document


def _check_text(document: Document) -> None:
    for signature, actual in _SIGNATURES.items():
        if document.data.startswith(signature):
            raise FalsetrailError(f"{document.name}: is {actual}, despite its name. Rename it")
    if "\0" in document.text[:4096]:
        raise FalsetrailError(
            f"{document.name}: holds binary data, not text (or is UTF-16 without a byte-order mark)"
        )
    if document.format == "html":
        _ = document.page  # Building it enforces the limits on tags and depth.
