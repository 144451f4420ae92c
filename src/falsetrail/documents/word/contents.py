"""All that a Word file says, for the scan, and the readers that take it as scrapers do."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

from PIL import Image

from falsetrail.browser import Browser
from falsetrail.document import Document
from falsetrail.documents.contents import Contents, Element, by_content, gather, listing, local_name
from falsetrail.documents.pdf.contents import read_by_eye
from falsetrail.documents.pictures import UNREADABLE, may_be_writing, png
from falsetrail.documents.word import office, runs
from falsetrail.documents.word.package import Package, W, open_package
from falsetrail.errors import UnavailableError
from falsetrail.reading import FunctionReader, View, ocr
from falsetrail.scan.segments import Segment

#: How the names of the pictures that stand for values begin.
OUR_PICTURE = "falsetrail-value-"
# OCR takes up to seconds for each.
_MOST_PICTURES = 4
#: The attributes that hold words. The others hold sizes and ids, which can look like numbers.
_WORDY_ATTRIBUTES = {
    "descr": "alt text",
    "alt": "alt text",
    "title": "alt text",
    "tooltip": "tooltip",
    "author": "reviewer",
    "userId": "reviewer",
}
_WORDY_SETTINGS = ("docVar", "alias", "tag", "default", "listItem", "listEntry", "mailSubject")
_LINK_OR_SHOWN = ("Target", "href", "instr", "string")
_DRAWING = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_CHART = "{http://schemas.openxmlformats.org/drawingml/2006/chart}"
_MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_HYPERLINK = re.compile(r'HYPERLINK\s+(?:"([^"]*)"|(\S+))', re.IGNORECASE)


@by_content
def contents(document: Document) -> Contents:
    """Raises FalsetrailError for a file that is misnamed, truncated, locked or past the limits."""
    package = open_package(document)
    shown, ours, notes = list[str](), list[str](), list[tuple[str, str]]()
    for root in package.stories().values():
        text, concealed = list[str](), list[str]()
        for words, element in runs.pieces(root):
            run = None if element is None else element.getparent()
            if run is not None and runs.is_hidden(run):
                (ours if runs.is_ours(run) else concealed).append(words)
            else:
                text.append(words)
                concealed.append("\n")
        notes.append(("hidden text", re.sub("\n+", "\n", "".join(concealed))))
        if local_name(root.tag) in ("comments", "glossaryDocument"):
            notes.append((local_name(root.tag), "".join(text)))
        else:
            shown += "".join(text).split("\n")
    lines = "\n".join(filter(str.strip, [*shown, *_drawn_text(package)]))
    is_signed = any(name.startswith("_xmlsignatures/") for name in package.parts)
    about = gather([*_properties(package), *notes])
    return Contents(lines, tuple(_links(package)), about, "\n".join(ours), is_signed)


def searched_pictures(document: Document) -> list[bytes]:
    """Return the pictures in which contacts are sought: the largest that could be writing."""
    parts = (data for name, data in open_package(document).parts.items() if "thumbnail" not in name)
    return sorted(filter(may_be_writing, parts), key=len)[-_MOST_PICTURES:]


@by_content
def pictured_text(document: Document) -> str:
    """Return what OCR reads in its largest pictures; or on its pages, if we made pictures there."""
    seen = list[str]()
    if ocr.is_installed() and OUR_PICTURE.encode() in document.data:
        with suppress(UnavailableError):
            return read_by_eye(office.as_pdf(document)).text
    for data in searched_pictures(document) if ocr.is_installed() else ():
        with suppress(*UNREADABLE):
            (picture := Image.open(io.BytesIO(data))).thumbnail((2000, 2000))
            sheet = Image.new("RGBA", picture.size, "white")
            sheet.alpha_composite(picture.convert("RGBA"))
            seen.append(ocr.recognise(png(sheet.convert("RGB"), effort=1)))
    return "\n".join(seen)


def segments(document: Document) -> list[Segment]:
    return contents(document).segments(pictured_text(document))


def attachments(document: Document) -> Iterator[tuple[str, bytes]]:
    package = open_package(document)
    others = (name for name in package.parts if name not in package.trees)
    return ((f"the embedded file {name}", package.parts[name]) for name in others)


def _drawn_text(package: Package) -> Iterator[str]:
    """Yield the text of charts, SmartArt, WordArt and equations, which has no hidden form."""
    for root in package.trees.values():
        for holder in root.iter(f"{_DRAWING}p", f"{_MATH}oMath"):
            yield "".join(text.text or "" for text in holder.iter(f"{_DRAWING}t", f"{_MATH}t"))
        yield from (cell.text or "" for cell in root.iter(f"{_CHART}v"))
        yield from (art.get("string", "") for art in root.iter("{*}textpath"))


def wordy_attributes(root: Element) -> Iterator[tuple[Element, str, str]]:
    """Yield each element and attribute with words off the page, and what a report calls it."""
    for element in root.iter("{*}*"):
        is_setting = local_name(element.tag) in _WORDY_SETTINGS
        for key, value in element.items():
            label = "setting" if is_setting else _WORDY_ATTRIBUTES.get(local_name(key))
            # No size or id looks like an email address, so that is sought in every attribute.
            if label or ("@" in value and local_name(key) not in _LINK_OR_SHOWN):
                yield element, key, label or "setting"


def _links(package: Package) -> Iterator[str]:
    yield from (link.target for link in chain(*package.links.values()) if link.is_external)
    for root in package.stories().values():
        found = (_HYPERLINK.search(field.instruction) for field in runs.fields(root))
        yield from (match[1] or match[2] or "" for match in found if match)
        yield from (shape.get("href", "") for shape in root.iterfind(".//*[@href]"))


def _properties(package: Package) -> Iterator[tuple[str, str]]:
    for name, root in package.trees.items():
        # A template's controls are bound to such properties.
        if name.lower().startswith(("docprops/", "customxml/")) and not name.endswith(".rels"):
            for element in root.iter("{*}*"):
                parent = element.getparent()
                custom = parent.get("name") if parent is not None else None
                label = custom or local_name(element.tag)
                yield "author" if label == "creator" else label, element.text or ""
        for element, key, label in wordy_attributes(root):
            yield label, element.get(key, "")
        for deletion in root.iter(f"{W}del"):
            yield "deleted text", "".join(text.text or "" for text in deletion.iter(f"{W}delText"))
    # Word takes this HTML or plain text into the page only when it opens the file.
    for link in (each for each in chain(*package.links.values()) if each.kind == "aFChunk"):
        yield "imported text", package.parts.get(link.target, b"").decode(errors="replace")


def _python_docx(document: Document, _: Browser) -> View:
    """Read headers, paragraphs, tables and footers, as CV parsers ask for them."""
    import docx

    file = docx.Document(io.BytesIO(document.data))
    blocks = [*(s.header for s in file.sections), file, *(s.footer for s in file.sections)]
    own = (block for block in blocks if not getattr(block, "is_linked_to_previous", False))
    return View("\n".join(line for block in own for line in _lines(block) if line))


def _lines(block: Any) -> Iterator[str]:
    for item in block.iter_inner_content():
        if hasattr(item, "rows"):
            # A merged cell is listed once for each column that it covers.
            cells = (cell for row in item.rows for cell in dict.fromkeys(row.cells))
            yield from chain(*map(_lines, cells))
        else:
            yield item.text


def _mammoth(document: Document, _: Browser) -> View:
    """Convert to HTML and on to Markdown, as the converters that feed language models do."""
    import mammoth
    from markdownify import markdownify

    converted = mammoth.convert_to_html(io.BytesIO(document.data), convert_image=lambda _: [])
    return View(markdownify(converted.value))


def _xml(document: Document, _: Browser) -> View:
    """Read every text node of every part, as a scraper that unzips the file gets them."""
    package = open_package(document)
    text = "".join(piece.text for root in package.stories().values() for piece in runs.pieces(root))
    return View("\n".join(filter(None, [*text.split("\n"), *_drawn_text(package)])))


def _metadata(document: Document, _: Browser) -> View:
    return View(listing(gather(_properties(open_package(document)))))


check, printed, _WORD = contents, office.as_pdf, ("docx",)
PYTHON_DOCX = FunctionReader("document", _WORD, _python_docx)
MAMMOTH = FunctionReader("document", _WORD, _mammoth)
XML = FunctionReader("document", _WORD, _xml)
LINKS = FunctionReader("document", _WORD, lambda file, _: View(contents(file).link_text()))
METADATA = FunctionReader("document", _WORD, _metadata)
OCR = FunctionReader("human-like", _WORD, lambda f, _: read_by_eye(office.as_pdf(f)), is_slow=True)
DROP_HIDDEN = FunctionReader("informed", _WORD, lambda file, _: View(contents(file).text))
