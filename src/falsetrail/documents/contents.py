"""What a PDF, Word or Markdown file says, and what the first two share as formats."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from importlib import import_module
from threading import Lock
from typing import Any, TypeVar, cast
from urllib.parse import unquote

from cachetools import LRUCache, cached

from falsetrail.browser import Browser
from falsetrail.document import Document
from falsetrail.documents.cutting import SINGLE_PAGE, CannotCut, Cutter, Offer
from falsetrail.errors import FalsetrailError, UnavailableError
from falsetrail.formats import FileFormat, format_of
from falsetrail.html.statements import as_name
from falsetrail.limits import MB
from falsetrail.plan import Defended, Plan
from falsetrail.reading import Check
from falsetrail.scan import CATEGORIES, Category, Details
from falsetrail.scan.context import unwrapped
from falsetrail.scan.decoys import stated_decoys
from falsetrail.scan.edits import Edit, splice
from falsetrail.scan.hits import Scan, find_contacts
from falsetrail.scan.known import contains, locate_all, merge
from falsetrail.scan.layers import undo_escapes
from falsetrail.scan.segments import GAP, Segment, Statements
from falsetrail.scan.spelling import visible

T = TypeVar("T")
_PICTURES = (
    "In a document by itself the contacts are now pictures. People and OCR read them; screen "
    "readers, copy, find and recruiters' software do not. Send the original with applications."
)
_PROMPT = (
    "Recruiters' software reads a document's hidden false details, and so may select-all, find "
    "and a screen reader."
)
_PROPERTIES: dict[str, Category] = {"author": "name", **{name: name for name in CATEGORIES}}


@dataclass(frozen=True)
class Contents:
    #: What people see: one line for each line, paragraph or cell, without our hidden additions.
    text: str
    #: Link targets, as they are written.
    links: tuple[str, ...]
    #: Metadata ("author", "title"), and what else the file holds off the page: alt text, comments.
    properties: Mapping[str, str]
    #: Our own hidden additions, which hold the decoys.
    hidden: str = ""
    is_signed: bool = False

    def searchable_text(self) -> str:
        return "\n".join([self.text, *map(undo_escapes, self.links), *self.properties.values()])

    @property
    def producer(self) -> str:
        return self.properties.get("producer") or self.properties.get("lastmodifiedby", "")

    def link_text(self) -> str:
        return "\n".join(map(unquote, dict.fromkeys(self.links)))

    def segments(self, pictured: str = "") -> list[Segment]:
        """`pictured` is what OCR reads in its pictures."""
        text = f"{self.text}\n{pictured}"
        stated = (
            (category, value)
            for key, value in self.properties.items()
            if (category := _PROPERTIES.get(key))
            if category != "name" or contains(text, "name", value)
        )
        return [
            Segment(unwrapped(visible(text))),
            Segment(GAP.join(f'"{undo_escapes(link.strip())}"' for link in self.links)),
            Segment(GAP.join(map(visible, self.properties.values()))),
            Statements([*stated, *as_name(text.strip().partition("\n")[0])]),
        ]

    def decoys(self) -> Details:
        """A PDF or Word file states them only in its words."""
        leads: Details = {c: find_contacts(self.hidden, c) for c in ("email", "phone")}
        return merge(stated_decoys(self.hidden), leads)


class PagedFormat(FileFormat):
    """PDF or Word. The modules `contents` and `copies` of its package are imported on use."""

    def __init__(self, package: str, suffix: str, main_reader: str, signature: bytes = b"") -> None:
        self._package, self._signature = package, signature
        self.suffixes, self.main_readers = (suffix,), (main_reader,)

    @property
    def reading(self) -> Any:
        return import_module(f"{self._package}.contents")

    @property
    def copying(self) -> Any:
        return import_module(f"{self._package}.copies")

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
        cutter, offer = Cutter(plan.hide), Offer(words=plan.words)
        try:
            if self.contents(document).is_signed:
                raise CannotCut("it is signed, and any change would break the signature")
            copy = document.with_data(self.copying.pictured(document, cutter, offer, plan.prompt))
        except (CannotCut, UnavailableError) as error:
            remedy = "Give --documents redacted, for a copy without the contacts"
            raise FalsetrailError(
                f"{document.name}: not protected, since {error}. {remedy}"
            ) from None
        notices = (_PICTURES, self.copying.NOTICE, *[_PROMPT] * bool(plan.prompt))
        return Defended(copy, plan.decoys if plan.prompt else {}, notices=notices)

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
        texts = (_text_change(a, b, cutter, decoys) for a, b in self.copying.texts(original, copy))
        web = re.findall(r"(?im)^(?:https?|mailto):.*", before.link_text())
        gone = (url for url in web if url not in after.link_text() and not cutter.cuts(f'"{url}"'))
        return [
            self.copying.same_look(original, copy, cutter),
            Check.of("text", "source", next(filter(None, texts), "")),
            Check.of("links", "source", next((f"the link to {url} is gone" for url in gone), "")),
        ]

    def picture(
        self, document: Document, contacts: Details, leaks: Details, browser: Browser
    ) -> bytes:
        from falsetrail.documents.pdf.pages import marked_first_page

        return marked_first_page(self.reading.printed(document).data, leaks)


def _text_change(before: str, after: str, cutter: Cutter, decoys: Details) -> str:
    """By letters, because taking a value out can change the order in which a line is read."""
    for category, decoy, _ in locate_all(after, decoys):
        if not locate_all(before, {category: [decoy]}):
            return f"the decoy {decoy} is part of the text that people get"
    rest = splice(before, (Edit(*cut.span, "") for cut in cutter.cuts(before)))
    is_kept = Counter(filter(str.isalnum, rest)) <= Counter(after)
    return "" if is_kept else "other text can no longer be selected or spoken"


def refuse(document: Document, subject: str, faults: Mapping[str, object]) -> None:
    """Raise FalsetrailError with the first of these causes that holds."""
    for cause in (cause for cause, holds in faults.items() if holds):
        raise FalsetrailError(f"{document.name}: {subject} {cause}")


def by_content(read: Callable[[Document], T]) -> Callable[[Document], T]:
    """Remember results by the file's bytes: finding, protecting and verifying all ask for them."""
    # Of text, that is several hundred papers.
    results = LRUCache[bytes, T](30 * MB, getsizeof=lambda result: len(repr(result)) + 1000)
    return cached(results, lambda document: hashlib.sha256(document.data).digest(), Lock())(read)


@by_content
def _scanned(document: Document) -> tuple[Scan, list[str]]:
    """A paper is long, and each stage opens it anew. The texts tell the cache the scan's size."""
    scan = Scan(format_of(document).segments(document))
    return scan, [segment.text for segment in scan.segments]


def gather(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Properties by lower-case name; the values of a repeated name get a line each."""
    values: dict[str, dict[str, None]] = {}
    for name, value in pairs:
        if value.strip():
            values.setdefault(name.lower(), {})[value.strip()] = None
    return {name: "\n".join(found) for name, found in values.items()}


def listing(properties: Mapping[str, str]) -> str:
    return "\n".join(f"{name}: {value}" for name, value in properties.items())
