"""All that a PDF says, for the scan, and the readers that take it as scrapers do."""

import io
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice

from falsetrail.browser import Browser
from falsetrail.document import Document
from falsetrail.documents.contents import Contents, by_content, listing
from falsetrail.documents.pdf import pages
from falsetrail.documents.pdf.lines import MAY_BE_A_CONTACT
from falsetrail.documents.pdf.objects import opened, parts_of
from falsetrail.documents.pdf.pages import Sheet, each_sheet, has_mark
from falsetrail.documents.pictures import png
from falsetrail.limits import MAX_RENDER_SECONDS
from falsetrail.reading import FunctionReader, View, ocr
from falsetrail.scan import Match
from falsetrail.scan.segments import Place, Segment

#: A file of up to this many pages may be a CV, and is read in every way. Of a longer one, pypdf
#: reads only the pages with a stray "@", and OCR only stamps, and scans among the first pages.
SHORT = 4
#: OCR takes seconds a page. To check a longer file, it reads the pictures of this many.
MOST_PICTURED = 12
#: A page with fewer characters is a scan, or has its text as outlines.
_BARE = 200
_STRAY_AT = re.compile(r"@(?:(?<![\w}\])]@)|(?![\w-]+[.\n-]))")
_NOTICE = re.compile(
    r"(?i)request\s+permissions?|permissions?\s+(?:to\s+(?:make|copy|repro)|requests?|dep)"
    r"|for\s+(?:permissions?|reprints)|creative\s*commons|public\s+licen[cs]e|licen[cs]ed\s+under"
    r"|free\s+software\s+foundation|published\s+by|publisher['’]s|\bpublisher:|font\s+licen[cs]e"
)
_OWN_AGAIN = re.compile(
    r"(?i)correspond|authors?['’]?s?['’]?\s+(?:address|contact|e-?mail)|\n\s*\n"
)
_PUBLISHERS_BOX = re.compile(r"(?i)(?:[\w.-]*[.-])?(?:permissions?|reprints?|copyright|rights)@")
_IN_A_NOTICE = "in a licence or a publisher's notice"
#: How many characters after its telling words a notice gives its address.
_NOTICE_LENGTH = 320
check = pages.check_pdf


@by_content
def page_texts(document: Document) -> list[tuple[str, bool]]:
    """Return each page's text as a person reads it, and whether the page has annotations."""
    has_prompt = bool(parts_of(document).ours)

    def read(sheet: Sheet) -> tuple[str, bool]:
        shown = sheet.without_text(has_mark) if has_prompt else sheet
        return shown.lines.text, sheet.is_annotated

    return each_sheet(document.data, read)


@by_content
def _prompt(document: Document) -> str:
    def read(sheet: Sheet) -> str:
        return sheet.without_text(lambda drawn: not has_mark(drawn)).text_layer()

    return "\n".join(each_sheet(document.data, read, parts_of(document).ours)).strip()


def contents(document: Document) -> Contents:
    parts, texts = parts_of(document), tuple(text for text, _ in page_texts(document))
    notes = parts.notes | parts.metadata
    return Contents("\n".join(texts), parts.links, notes, _prompt(document), parts.is_signed, texts)


@by_content
def read_otherwise(document: Document) -> dict[int, str]:
    """Return some pages as pypdf reads them: in the order of drawing, and not by place."""
    texts, read = [text for text, _ in page_texts(document)], {}
    doubtful = [i for i, text in enumerate(texts) if len(texts) <= SHORT or _STRAY_AT.search(text)]
    # It fails on odd files in many ways. `verify` then reports that reader as unknown.
    with suppress(Exception):
        for index, text in zip(doubtful[:SHORT], pypdf_pages(document, doubtful), strict=False):
            read[index] = text
    return read


def searched_pictures(document: Document) -> list[bytes]:
    """Return the pictures and outlines in which contacts are sought, a PNG for each page."""
    texts, ours = page_texts(document), parts_of(document).ours
    first = [i for i, (t, _) in enumerate(texts[:SHORT]) if len(texts) <= SHORT or len(t) < _BARE]
    stamped = [index for index, (_, is_annotated) in enumerate(texts) if is_annotated]
    indexes = sorted({*first, *stamped[:SHORT], *ours[:SHORT]})
    return list(filter(None, each_sheet(document.data, Sheet.graphics, indexes) if indexes else ()))


@by_content
def pictured_text(document: Document) -> str:
    return "\n".join(map(ocr.recognise, searched_pictures(document) if ocr.is_installed() else ()))


def graphics(document: Document) -> Iterator[tuple[int, bytes]]:
    """Yield each page's pictures and outlines that could be writing, with its index."""
    count = len(parts_of(document).sizes)
    for start in range(0, count, MOST_PICTURED):
        indexes = range(count)[start : start + MOST_PICTURED]
        drawn = each_sheet(document.data, Sheet.graphics, indexes)
        yield from ((index, each) for index, each in zip(indexes, drawn, strict=True) if each)


def attachments(document: Document) -> list[tuple[str, bytes]]:
    return [("an attached file", data) for data in parts_of(document).attached]


def printed(document: Document) -> Document:
    return document


def segments(document: Document) -> list[Segment]:
    """Return the segments. Text that only pypdf gets is searched for known values alone."""
    text, *others = contents(document).segments(pictured_text(document))
    for reading in read_otherwise(document).values():
        others.append(Segment(reading))
        others[-1].is_foreign = True
    return [_Text(text.text), *others]


class _Text(Segment):
    def place_of(self, match: Match, place: Place) -> Place:
        before = self.text[max(match.span.start - _NOTICE_LENGTH, 0) : match.span.start]
        notice = [*_NOTICE.finditer(before)][-1:]
        is_noticed = notice and not _OWN_AGAIN.search(before, notice[0].end())
        if is_noticed or _PUBLISHERS_BOX.match(match.value):
            return Place("code", _IN_A_NOTICE[3:], _IN_A_NOTICE)
        return super().place_of(match, place)


def pypdf_pages(document: Document, indexes: Sequence[int]) -> Iterator[str]:
    with opened(document) as pdf:
        yield from (pdf.pages[index].extract_text() for index in indexes)


def _pdfminer_pages(document: Document, indexes: Sequence[int]) -> Iterator[str]:
    from pdfminer.converter import TextConverter
    from pdfminer.layout import LAParams
    from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
    from pdfminer.pdfpage import PDFPage

    resources = PDFResourceManager()
    for page in PDFPage.get_pages(io.BytesIO(document.data), set(indexes)):
        text = io.StringIO()
        converter = TextConverter(resources, text, laparams=LAParams(detect_vertical=True))
        PDFPageInterpreter(resources, converter).process_page(page)
        yield text.getvalue().rstrip("\f")


def worth_reading(document: Document) -> list[int]:
    """Return the pages that slow extractors read: all, but in a long copy that we wrote.

    There it is those that we drew, and those on which pdfium sees any sign of a contact.
    """
    parts = parts_of(document)
    if len(parts.sizes) <= SHORT or not parts.metadata.get("producer", "").startswith("falsetrail"):
        return list(range(len(parts.sizes)))
    texts = enumerate(page_texts(document))
    return sorted({0, *parts.ours, *(i for i, (t, _) in texts if MAY_BE_A_CONTACT.search(t))})


def _in_time(
    extract: Callable[[Document, Sequence[int]], Iterator[str]], document: Document, _: Browser
) -> View:
    """Return the text of as many pages as a slow library gets through."""
    deadline, indexes, read = time.thread_time() + MAX_RENDER_SECONDS, worth_reading(document), {}
    for index, text in zip(indexes, extract(document, indexes), strict=False):
        read[index] = text
        if time.thread_time() > deadline:
            break
    others = page_texts(document) if len(indexes) < len(parts_of(document).sizes) else ()
    texts = {index: text for index, (text, _) in enumerate(others)} | read
    return View("\n".join(texts.values()), complete=len(read) == len(indexes))


@by_content
def read_by_eye(document: Document) -> View:
    """OCR reads a short file whole. Of a longer one it reads the pictures, beside the text."""
    if len(parts_of(document).sizes) <= SHORT:
        drawn = each_sheet(document.data, lambda sheet: png(sheet.render(), effort=1))
        return View("\n".join(map(ocr.recognise, drawn)))
    pictured = graphics(document)
    seen = [ocr.recognise(each) for _, each in islice(pictured, MOST_PICTURED)]
    texts = (text for text, _ in page_texts(document))
    return View("\n".join([*texts, *seen]), complete=next(pictured, None) is None)


def _annotations(document: Document, _: Browser) -> View:
    """Read links, bookmarks, alt text, comments, form fields and attached files."""
    return View(f"{contents(document).link_text()}\n{listing(parts_of(document).notes)}")


def _drop_hidden(document: Document, _: Browser) -> View:
    shown = each_sheet(document.data, lambda s: s.without_text(pages.is_invisible).text_layer())
    return View("\n".join(shown))


_PDF = ("pdf",)
PYPDF = FunctionReader("document", _PDF, partial(_in_time, pypdf_pages))
PDFMINER = FunctionReader("document", _PDF, partial(_in_time, _pdfminer_pages))
PDFIUM = FunctionReader("document", _PDF, lambda pdf, _: View(pages.pdf_text(pdf.data)))
ANNOTATIONS = FunctionReader("document", _PDF, _annotations)
METADATA = FunctionReader("document", _PDF, lambda pdf, _: View(listing(parts_of(pdf).metadata)))
OCR = FunctionReader("human-like", _PDF, lambda pdf, _: read_by_eye(pdf), is_slow=True)
DROP_HIDDEN = FunctionReader("informed", _PDF, _drop_hidden)
