"""What a PDF, Word or Markdown file says, and the helpers that their readers share."""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from threading import Lock
from typing import TypeVar
from urllib.parse import unquote

from cachetools import LRUCache, cached
from lxml import etree

from falsetrail.document import Document
from falsetrail.errors import FalsetrailError
from falsetrail.html.statements import as_name
from falsetrail.limits import MB
from falsetrail.scan import CATEGORIES, Category, Details
from falsetrail.scan.context import unwrapped
from falsetrail.scan.decoys import stated_decoys
from falsetrail.scan.hits import find_contacts
from falsetrail.scan.known import contains, merge
from falsetrail.scan.layers import undo_escapes
from falsetrail.scan.segments import GAP, Segment, Statements
from falsetrail.scan.spelling import visible

T = TypeVar("T")
Element = etree._Element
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
    #: The text of each page, in a format that has fixed pages.
    pages: tuple[str, ...] = ()

    def searchable_text(self) -> str:
        return "\n".join([self.text, *map(undo_escapes, self.links), *self.properties.values()])

    @property
    def producer(self) -> str:
        return self.properties.get("producer") or self.properties.get("lastmodifiedby", "")

    def link_text(self) -> str:
        return "\n".join(map(unquote, dict.fromkeys(self.links)))

    def segments(self, pictured: str = "") -> list[Segment]:
        """Return its text, links and properties for the scan, with the `pictured` text of OCR."""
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
        """Return the false values that the words of our hidden prompt state."""
        leads: Details = {c: find_contacts(self.hidden, c) for c in ("email", "phone")}
        return merge(stated_decoys(self.hidden), leads)


def refuse(document: Document, subject: str, faults: Mapping[str, object]) -> None:
    """Raise FalsetrailError with the first of these causes that holds."""
    for cause in (cause for cause, holds in faults.items() if holds):
        raise FalsetrailError(f"{document.name}: {subject} {cause}")


def by_content(read: Callable[[Document], T]) -> Callable[[Document], T]:
    """Remember results by the file's bytes: finding, protecting and verifying all ask for them."""
    # Of text, that is several hundred papers.
    results = LRUCache[bytes, T](30 * MB, getsizeof=lambda result: len(repr(result)) + 1000)
    return cached(results, lambda document: hashlib.sha256(document.data).digest(), Lock())(read)


def gather(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Return properties by lower-case name. The values of a repeated name get a line each."""
    values: dict[str, dict[str, None]] = {}
    for name, value in pairs:
        if value.strip():
            values.setdefault(name.lower(), {})[value.strip()] = None
    return {name: "\n".join(found) for name, found in values.items()}


def listing(properties: Mapping[str, str]) -> str:
    return "\n".join(f"{name}: {value}" for name, value in properties.items())


def parse_xml(data: bytes) -> Element:
    """Return the root element, and fetch nothing. Raises ValueError for bad XML or a DTD."""
    parser = etree.XMLParser(resolve_entities=False, no_network=True, load_dtd=False)
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        cause = "it is nested deeper than 256 elements" if "depth" in error.msg else error.msg
        raise ValueError(cause) from error
    if root.getroottree().docinfo.doctype:
        raise ValueError("it declares a DTD, whose entities falsetrail does not expand")
    return root


def local_name(name: object) -> str:
    """Return a tag or an attribute's name without its namespace."""
    return str(name).rpartition("}")[2]
