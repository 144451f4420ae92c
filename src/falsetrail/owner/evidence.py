"""What a report shows of a document: each reader's text, and a picture with the leaks marked."""

import io
from collections.abc import Iterable, Sequence

from PIL import Image, ImageChops, ImageDraw

from falsetrail.browser import Browser
from falsetrail.browser.tab import Tab
from falsetrail.defenses.html.page import plain
from falsetrail.details import Details, contacts_of, locate_all
from falsetrail.documents import Document
from falsetrail.errors import UnavailableError
from falsetrail.owner.reading import Views, holds, readers_for
from falsetrail.owner.results import SCRAPER_TIERS, Evidence
from falsetrail.people.observing import sight, value_spans
from falsetrail.readers import View

_MARK_COLOUR = (225, 20, 40)
_HEIGHT = 800
_MARGIN = 40


def gather(document: Document, views: Views, details: Details, browser: Browser) -> Evidence:
    received = {name: view.text for name, view in views.items() if isinstance(view, View)}
    readers = readers_for(document.format)
    scraped = "\n".join(
        text for name, text in received.items() if readers[name].tier in SCRAPER_TIERS
    )
    contacts = contacts_of(details)
    leaks: Details = {
        c: [v for v in values if holds(scraped, c, [v])] for c, values in contacts.items()
    }
    try:
        if document.format == "html":
            return Evidence(received, _page_picture(document, contacts, leaks, browser))
        if document.format in ("pdf", "docx"):
            return Evidence(received, _sheet_picture(document, leaks))
    except UnavailableError:
        pass
    return Evidence(received, None)


def _page_picture(document: Document, contacts: Details, leaks: Details, browser: Browser) -> bytes:
    """The screenful around the first contact, which is the same one before and after."""

    async def look(tab: Tab, details: Details) -> tuple[bytes, Sequence[Sequence[float]]]:
        seen = await sight(tab, await value_spans(tab, details))
        return seen.picture.tiles[0], seen.boxes

    _, places = browser.visit(plain(document), lambda tab: look(tab, contacts))
    picture, boxes = browser.visit(document, lambda tab: look(tab, leaks))
    image = _marked(picture, boxes)
    left, right = _used_columns(picture)
    first = int(min((box[1] for box in places), default=0))
    top = min(first - _HEIGHT // 2, image.height - _HEIGHT) if first > _HEIGHT - 100 else 0
    return _png(image.crop((left, max(top, 0), right, min(max(top, 0) + _HEIGHT, image.height))))


def _used_columns(picture: bytes) -> tuple[int, int]:
    """Less the page's blank sides, so that its text is legible in a report's narrow column."""
    image = Image.open(io.BytesIO(picture)).convert("RGB")
    blank = Image.new("RGB", image.size, image.getpixel((0, 0)))
    left, _, right, _ = ImageChops.difference(image, blank).getbbox() or (0, 0, image.width, 0)
    return max(left - _MARGIN, 0), min(right + _MARGIN, image.width)


def _sheet_picture(document: Document, leaks: Details) -> bytes:
    from falsetrail.documents import office, pdf

    sheet = document if document.format == "pdf" else office.as_pdf(document)
    characters = pdf.characters(sheet.data, 0)
    marks = []
    for *_, span in locate_all("".join(each.text for each in characters), leaks):
        boxes = (each.box for each in characters[span.start : span.end] if each.text.strip())
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        edges = (min(lefts), min(tops), max(rights), max(bottoms))
        marks.append([edge * pdf.SCALE for edge in edges])
    return _png(_marked(pdf.pictures(sheet, limit=1)[0], marks))


def _marked(picture: bytes, boxes: Iterable[Sequence[float]]) -> Image.Image:
    image = Image.open(io.BytesIO(picture)).convert("RGB")
    for left, top, right, bottom in boxes:
        outline = (left - 5, top - 4, right + 5, bottom + 4)
        ImageDraw.Draw(image).rounded_rectangle(outline, 4, outline=_MARK_COLOUR, width=3)
    return image


def _png(image: Image.Image) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "PNG")
    return buffer.getvalue()
