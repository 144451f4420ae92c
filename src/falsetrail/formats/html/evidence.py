"""A picture of a page for a report, with the leaks marked."""

import io
from collections.abc import Sequence

from PIL import Image, ImageChops

from falsetrail.browser import Browser
from falsetrail.browser.tab import Tab
from falsetrail.details import Details
from falsetrail.document import Document
from falsetrail.formats.html.comparing.observing import sight, value_spans
from falsetrail.formats.html.versions import plain
from falsetrail.formats.marking import marked, png

_HEIGHT = 800
_MARGIN = 40


def page_picture(document: Document, contacts: Details, leaks: Details, browser: Browser) -> bytes:
    """The screenful around the first contact, which is the same one before and after."""

    async def look(tab: Tab, details: Details) -> tuple[bytes, Sequence[Sequence[float]]]:
        seen = await sight(tab, await value_spans(tab, details))
        return seen.picture.tiles[0], seen.boxes

    _, places = browser.visit(plain(document), lambda tab: look(tab, contacts))
    picture, boxes = browser.visit(document, lambda tab: look(tab, leaks))
    image = marked(picture, boxes)
    left, right = _used_columns(picture)
    first = int(min((box[1] for box in places), default=0))
    top = min(first - _HEIGHT // 2, image.height - _HEIGHT) if first > _HEIGHT - 100 else 0
    return png(image.crop((left, max(top, 0), right, min(max(top, 0) + _HEIGHT, image.height))))


def _used_columns(picture: bytes) -> tuple[int, int]:
    """Less the page's blank sides, so that its text is legible in a report's narrow column."""
    image = Image.open(io.BytesIO(picture)).convert("RGB")
    blank = Image.new("RGB", image.size, image.getpixel((0, 0)))
    left, _, right, _ = ImageChops.difference(image, blank).getbbox() or (0, 0, image.width, 0)
    return max(left - _MARGIN, 0), min(right + _MARGIN, image.width)
