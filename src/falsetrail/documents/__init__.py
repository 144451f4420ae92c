"""PDF and Word as formats, and guarding a file: publishing a public copy beside the original."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable
from importlib import import_module
from typing import Any, NamedTuple, cast

from falsetrail.browser import Browser
from falsetrail.document import Document
from falsetrail.documents.contents import Contents, by_content
from falsetrail.documents.cutting import PUBLIC_COPY, SINGLE_PAGE, CannotCut, Cutter, Offer
from falsetrail.errors import FalsetrailError, UnavailableError
from falsetrail.formats import FileFormat, format_of
from falsetrail.plan import Defended, Plan
from falsetrail.reading import Check, ocr
from falsetrail.scan import Details, Edit, splice
from falsetrail.scan.hits import Scan
from falsetrail.scan.known import locate_all
from falsetrail.scan.segments import Segment

#: By suffix. Each is imported on use, with its libraries.
_MODULES = {"pdf": "pdf.copies", "docx": "word.copies", "vcf": "cards", "ics": "cards"}
SUFFIXES = (*(f".{each}" for each in _MODULES), ".csv", ".tsv")
_PICTURES = (
    "In a document by itself the contacts are now pictures. People and OCR read them; screen "
    "readers, copy, find and recruiters' software do not. Send the original with applications."
)
_PROMPT = (
    "Recruiters' software reads a document's hidden false details, and so may select-all, find "
    "and a screen reader."
)


class PagedFormat(FileFormat):
    """PDF or Word. Its package reads it in `contents`, which is imported on use."""

    def __init__(self, package: str, suffix: str, main_reader: str, signature: bytes = b"") -> None:
        self._package, self._signature = package, signature
        self.suffixes, self.main_readers = (suffix,), (main_reader,)

    @property
    def reading(self) -> Any:
        return import_module(f"{self._package}.contents")

    def recognises(self, start: bytes) -> bool:
        return bool(self._signature) and start.startswith(self._signature)

    def contents(self, document: Document) -> Contents:
        return cast(Contents, self.reading.contents(document))

    def check(self, document: Document) -> None:
        self.reading.check(document)

    def segments(self, document: Document) -> Iterable[Segment]:
        return list(self.reading.segments(document))

    def _scan(self, document: Document) -> Scan:
        return _scanned(document)[0]

    def attachments(self, document: Document) -> Iterable[tuple[str, bytes]]:
        return list(self.reading.attachments(document))

    def decoys(self, document: Document) -> Details:
        return self.contents(document).decoys()

    def protect(self, document: Document, plan: Plan) -> Defended:
        """Protect a file by itself: people get pictures of the values, and extractors words."""
        writer, cutter = guard_of(self.suffixes[0]), Cutter(plan.hide)
        try:
            if self.contents(document).is_signed:
                raise CannotCut("it is signed, and any change would break the signature")
            data = writer.pictured(document, cutter, Offer(words=plan.words), plan.prompt)
        except (CannotCut, UnavailableError) as error:
            remedy = "Give --documents redacted, for a copy without the contacts"
            cause = f"not protected, since {error}. {remedy}"
            raise FalsetrailError(f"{document.name}: {cause}") from None
        notices = (_PICTURES, writer.NOTICE, *[_PROMPT] * bool(plan.prompt))
        return Defended(
            document.with_data(data), plan.decoys if plan.prompt else {}, notices=notices
        )

    def compare(
        self,
        original: Document,
        protected: Document,
        details: Details,
        decoys: Details,
        browser: Browser,
    ) -> list[Check]:
        return self.compare_copy(original, protected, Cutter(details), decoys)

    def compare_copy(
        self, original: Document, copy: Document, cutter: Cutter, decoys: Details
    ) -> list[Check]:
        """Check that the copy looks, reads and links as the original does, but for what was cut."""
        before, after = self.contents(original), self.contents(copy)
        if after.producer == SINGLE_PAGE:
            return [Check.of("links", "source", "" if after.links else "the page leads nowhere")]
        pages = zip(before.pages or [before.text], after.pages or [after.text], strict=False)
        texts = (_text_change(old, new, cutter, decoys) for old, new in pages if old != new)
        web = re.findall(r"(?im)^(?:https?|mailto):.*", before.link_text())
        gone = (url for url in web if url not in after.link_text() and not cutter.cuts(f'"{url}"'))
        return [
            guard_of(self.suffixes[0]).same_look(original, copy, cutter),
            Check.of("text", "source", next(filter(None, texts), "")),
            Check.of("links", "source", next((f"the link to {url} is gone" for url in gone), "")),
        ]

    def picture(self, document: Document, leaks: Details) -> bytes:
        """Return a PNG of the first page, with the leaks marked."""
        from falsetrail.documents.pdf.pages import marked_first_page

        return marked_first_page(self.reading.printed(document).data, leaks)


def _text_change(before: str, after: str, cutter: Cutter, decoys: Details) -> str:
    """Say what a page's text lost or gained. A cut can reorder a line, so letters are counted."""
    for category, decoy, _ in locate_all(after, decoys):
        if not locate_all(before, {category: [decoy]}):
            return f"the decoy {decoy} is part of the text that people get"
    rest = splice(before, (Edit(*cut.span, "") for cut in cutter.cuts(before)))
    is_kept = Counter(filter(str.isalnum, rest)) <= Counter(after)
    return "" if is_kept else "other text can no longer be selected or spoken"


@by_content
def _scanned(document: Document) -> tuple[Scan, list[str]]:
    """Scan a file once, though each stage opens it anew. The texts tell the cache its size."""
    scan = Scan(format_of(document).segments(document))
    return scan, [segment.text for segment in scan.segments]


class PublicCopy(NamedTuple):
    data: bytes
    #: Why it is a single page, to follow "since": "it is a CV". "" where the values were cut out.
    cause: str = ""


def can_guard(name: str) -> bool:
    return name.lower().endswith(SUFFIXES)


def is_document(name: str) -> bool:
    """Return whether it is a PDF, Word file, card or calendar, which any edit would damage."""
    return posixpath.splitext(name)[1][1:].lower() in _MODULES


def guard_of(name: str) -> Any:
    """Return the module that writes the public copies of such a file.

    Its `cut_out` puts neutral words in each value's place, or raises CannotCut. Its `single_page`
    writes a file of the same kind that only leads to the original.
    """
    module = _MODULES.get(name.lower().rpartition(".")[2], "text")
    return import_module(f"falsetrail.documents.{module}")


def public_copy(document: Document, cutter: Cutter, offer: Offer, cause: str = "") -> PublicCopy:
    """Return the copy for the document's public address. A `cause` asks for the single page."""
    guard, kind = guard_of(document.name), format_of(document)
    if not cause:
        try:
            if isinstance(kind, PagedFormat) and cutter.is_in(kind.reading.pictured_text(document)):
                raise CannotCut("a value is part of a picture")
            return PublicCopy(guard.cut_out(document, cutter, offer))
        except CannotCut as error:
            cause = str(error)
        except FalsetrailError:
            cause = "a part of it is damaged"
    title = cutter.cleared(posixpath.basename(document.name), offer)
    return PublicCopy(guard.single_page(document.name, title, offer), cause)


def compare_public(original: Document, copy: Document, cutter: Cutter) -> list[Check]:
    """Check that a public copy looks and reads as its original, but for the values."""
    if isinstance(kind := format_of(original), PagedFormat):
        return kind.compare_copy(original, copy, cutter, {})
    return list(guard_of(original.name).compare(original, copy, cutter))


def is_public_copy(document: Document) -> bool:
    """Return whether a PDF or Word file says that we wrote it as one."""
    kind, ours = format_of(document), (PUBLIC_COPY, SINGLE_PAGE)
    return isinstance(kind, PagedFormat) and kind.contents(document).producer in ours


def has_unread_pictures(document: Document) -> bool:
    """Return whether OCR, which is not installed, would have sought contacts in its pictures."""
    if ocr.is_installed() or not isinstance(kind := format_of(document), PagedFormat):
        return False
    return not is_public_copy(document) and bool(kind.reading.searched_pictures(document))
