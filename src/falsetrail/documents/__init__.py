"""Files that are no web pages, and guarding one: publishing a public copy beside the original."""

import posixpath
from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple, Protocol, cast

from falsetrail.document import Document
from falsetrail.documents.contents import PagedFormat
from falsetrail.documents.cutting import PUBLIC_COPY, SINGLE_PAGE, CannotCut, Cutter, Offer
from falsetrail.errors import FalsetrailError
from falsetrail.formats import format_of
from falsetrail.reading import Check, ocr

#: By suffix. Each is imported on use, with its libraries.
_MODULES = {"pdf": "pdf.copies", "docx": "word.copies", "vcf": "text.cards", "ics": "text.cards"}
SUFFIXES = (*(f".{each}" for each in _MODULES), ".csv", ".tsv")


class Guard(Protocol):
    """The module that writes one format's public copies."""

    #: Gives the document with neutral words for each value, and no trace of one. Raises CannotCut.
    cut_out: Callable[[Document, Cutter, Offer], bytes]
    #: Gives, for a file's name and a title, a file of this kind that only leads to the original.
    single_page: Callable[[str, str, Offer], bytes]


class PublicCopy(NamedTuple):
    data: bytes
    #: Why it is a single page, to follow "since": "it is a CV". "" where the values were cut out.
    cause: str = ""


def can_guard(name: str) -> bool:
    return name.lower().endswith(SUFFIXES)


def is_document(name: str) -> bool:
    """Return whether no edit can be made in it without a loss. A page must then link to it."""
    return posixpath.splitext(name)[1][1:].lower() in _MODULES


def guard_of(name: str) -> Guard:
    module = _MODULES.get(name.lower().rpartition(".")[2], "text")
    return cast(Guard, import_module(f"falsetrail.documents.{module}"))


def public_copy(document: Document, cutter: Cutter, offer: Offer, cause: str = "") -> PublicCopy:
    """Return what stands at the document's own address. A `cause` asks for the single page."""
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
    return list(cast(Any, guard_of(original.name)).compare(original, copy, cutter))


def is_public_copy(document: Document) -> bool:
    """Return whether a PDF or Word file says that we wrote it as one."""
    kind, ours = format_of(document), (PUBLIC_COPY, SINGLE_PAGE)
    return isinstance(kind, PagedFormat) and kind.contents(document).producer in ours


def has_unread_pictures(document: Document) -> bool:
    """Return whether OCR, which is not installed, would have sought contacts in its pictures."""
    if ocr.is_installed() or not isinstance(kind := format_of(document), PagedFormat):
        return False
    return not is_public_copy(document) and bool(kind.reading.searched_pictures(document))
