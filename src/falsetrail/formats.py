"""What a kind of file does for the pass, and opening a file as a document of its kind.

A format subclasses `FileFormat`, and registers an instance in the entry-point group
"falsetrail.formats" under the name that `Document.format` then has. Its readers register as
readers, and name it in `Reader.formats`. Every format is imported to learn its suffixes, so it
imports its libraries inside its methods.
"""

import base64
import re
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from posixpath import splitext

from falsetrail import plugins
from falsetrail.browser import Browser
from falsetrail.document import Assets, Document, Format, once_per_document
from falsetrail.errors import FalsetrailError, one_of
from falsetrail.limits import MAX_FILE_BYTES, MB
from falsetrail.plan import Defended, NotApplicable, Plan
from falsetrail.reading import Check
from falsetrail.scan import CONTACT_CATEGORIES, Details
from falsetrail.scan.hits import Scan, hits_in
from falsetrail.scan.known import narrowed
from falsetrail.scan.layers import undo_escapes
from falsetrail.scan.segments import GAP, Segment

_SIGNATURES = {b"%PDF-": "a PDF", b"PK\x03\x04": "a Word file or a ZIP archive"}
_DATA_URL = re.compile(r"data:([\w/+.;=\\ -]{0,80}?);base64,((?:[A-Za-z0-9+/%\r\n]+|\\/)+)")


class FileFormat:
    """A kind of file. Subclass it: only `suffixes` and `protect` have no default.

    Example:
        >>> from falsetrail import Defended, FileFormat
        >>> class Notes(FileFormat):
        ...     suffixes = (".note",)
        ...
        ...     def protect(self, document, plan):
        ...         text = document.text
        ...         for email in plan.hide.get("email", ()):
        ...             text = text.replace(email, "[email address]")
        ...         return Defended(document.with_text(text))
    """

    #: In lower case, with the dot.
    suffixes: tuple[str, ...]
    max_bytes: int = MAX_FILE_BYTES
    #: True of files that serve others, as scripts do. They are listed only if they hold a value.
    is_supporting: bool = False
    #: The readers whose text LLM scrapers are most often fed. A model is asked about these.
    main_readers: tuple[str, ...] = ()
    #: Why such a file cannot be protected by itself, and what to do; "" where it can.
    refusal: str = ""

    def recognises(self, start: bytes) -> bool:
        """Return whether a file with an unknown suffix, which starts so, is of this format."""
        return False

    def check(self, document: Document) -> None:
        """Raise FalsetrailError for a file that is misnamed, damaged or past a limit."""

    def segments(self, document: Document) -> Iterable[Segment]:
        """Return all the text that it holds, with escapes and our own protection undone."""
        return [Segment(document.text)]

    def _scan(self, document: Document) -> Scan:
        return Scan(self.segments(document))

    def attachments(self, document: Document) -> Iterable[tuple[str, bytes]]:
        """Return the files inside it, each with its place, to follow "It is left in"."""
        return ()

    def protect(self, document: Document, plan: Plan) -> Defended | NotApplicable:
        """Write the decisions. The same arguments give the same bytes."""
        raise NotImplementedError

    def decoys(self, document: Document) -> Details:
        """Return the false values that our protection put into it."""
        return {}

    def compare(
        self,
        original: Document,
        protected: Document,
        details: Details,
        decoys: Details,
        browser: Browser,
    ) -> list[Check]:
        """Check whether a person would notice the protection."""
        return []


@cache
def all_formats() -> dict[Format, FileFormat]:
    return {name: plugins.load("format", name) for name in plugins.names("format")}


def format_of(document: Document) -> FileFormat:
    return all_formats()[one_of(all_formats(), "format", document.format)]


def format_named_by(name: str) -> Format | None:
    """Return the format that a file's suffix stands for."""
    suffix = splitext(name)[1].lower()
    return next((kind for kind, each in all_formats().items() if suffix in each.suffixes), None)


@once_per_document
def scan_of(document: Document) -> Scan:
    return format_of(document)._scan(document)


def text_of(document: Document) -> str:
    """Return all that the document holds, for people or not, as one text."""
    return GAP.join(segment.text for segment in scan_of(document).segments)


def lines_of(document: Document, details: Details) -> dict[str, list[int]]:
    """Return the lines of the file that spell each value. A packed file has no lines."""
    lines: dict[str, list[int]] = {}
    if document.data.startswith(tuple(_SIGNATURES)):
        return lines
    # The others one by one, since a name may be a part of an address.
    others = ({c: values} for c, values in details.items() if c not in CONTACT_CATEGORIES)
    for sought in filter(None, (narrowed(details, CONTACT_CATEGORIES), *others)):
        for hit in hits_in(document.text, sought):
            line = document.line(hit.spot.parts[0].start)
            if line not in lines.setdefault(hit.value, [])[-1:]:
                lines[hit.value].append(line)
    return lines


def open_document(path: Path, root: Path | None = None, kind: Format | None = None) -> Document:
    """Open the file at `path`, with the assets under `root` (by default, its own folder)."""
    root = root or path.parent
    return open_in(Assets(root), path.relative_to(root).as_posix(), kind)


def open_in(folder: Assets, name: str, kind: Format | None = None) -> Document:
    """Open the file at this path from the folder's root."""
    path = folder.root / name
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise FalsetrailError(f"{path}: not an ordinary file")
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1) if status.st_size > MB else file.read()
    except OSError as error:
        raise FalsetrailError(f"{path}: {error.strerror}") from error
    return load_document(name, data, folder, kind)


def load_document(
    name: str, data: bytes, folder: Assets | None = None, kind: Format | None = None
) -> Document:
    """Return `data` as a document of the `kind` given, or else of the one that it is."""
    if (kind := kind or format_named_by(name) or recognised(data[:4096])) is None:
        known = ", ".join(all_formats())
        raise FalsetrailError(f"{name}: not a kind of file that falsetrail reads ({known})")
    document = Document(name, kind, data, folder.root if folder else None, _folder=folder)
    if len(data) > (most := format_of(document).max_bytes):
        raise FalsetrailError(f"{name}: larger than {most // MB} MB, which is the limit")
    format_of(document).check(document)
    return document


def start_of(path: Path, size: int) -> bytes:
    """Return a file's first bytes. One that cannot be read is reported when it is copied."""
    with suppress(OSError), path.open("rb") as file:
        return file.read(size)
    return b"\0"


def recognised(start: bytes) -> Format | None:
    """Return the format of a file that starts with these bytes."""
    return next((kind for kind, each in all_formats().items() if each.recognises(start)), None)


def check_is_text(document: Document) -> None:
    for signature, actual in _SIGNATURES.items():
        if document.data.startswith(signature):
            raise FalsetrailError(f"{document.name}: is {actual}, despite its name. Rename it")
    if "\0" in document.text[:4096]:
        raise FalsetrailError(
            f"{document.name}: holds binary data, not text (or is UTF-16 without a byte-order mark)"
        )


def data_urls(source: str) -> Iterator[tuple[str, bytes]]:
    """Yield what the "data:" URLs hold in base64. Those in plain text are found as any text is."""
    for match in _DATA_URL.finditer(source) if ";base64," in source else ():
        if not match[1].startswith(("font/", "application/font", "application/x-font")):
            code = re.sub(r"[^A-Za-z0-9+/]+", "", undo_escapes(match[2]))
            yield "a data: URL", base64.b64decode(code[: len(code) - (len(code) % 4 == 1)] + "==")
