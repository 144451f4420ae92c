"""A shortcut for OCR, which takes seconds a screen: read only where the values are drawn.

It can prove that OCR gets a value, never that it does not. So it counts only if it finds them all.
"""

import io
from contextlib import suppress

from PIL import Image

from falsetrail.browser import Browser
from falsetrail.browser.tab import Tab
from falsetrail.details import Details
from falsetrail.document import Document
from falsetrail.errors import UnavailableError
from falsetrail.formats.html.comparing.observing import Sight, sight, value_spans
from falsetrail.formats.html.versions import VALUE_SELECTOR
from falsetrail.reading import View
from falsetrail.reading.holding import holds
from falsetrail.reading.ocr import recognise

_MARGIN = 2
_MOST_BOXES = 24
# A cloaked value has no text of its own in the page, but its element has a box.
_CLOAKED_BOXES = """(values) => [...document.querySelectorAll(values)].flatMap((value) => {
  const range = new Range();
  range.selectNode(value);
  return [...range.getClientRects()].map((box) => [box.left, box.top, box.right, box.bottom]);
})"""


def read_where_values_are(document: Document, details: Details, browser: Browser) -> View | None:
    async def look(tab: Tab) -> Sight:
        seen = await sight(tab, await value_spans(tab, details))
        return seen._replace(
            boxes=[*seen.boxes, *await tab.page.evaluate(_CLOAKED_BOXES, VALUE_SELECTOR)]
        )

    seen = browser.visit(document, look)
    image = Image.open(io.BytesIO(seen.picture.tiles[0]))
    lines = []
    for left, top, right, bottom in seen.boxes[:_MOST_BOXES]:
        if 0 <= left < right - 1 < image.width and 0 <= top < bottom - 1 < image.height:
            buffer = io.BytesIO()
            image.crop((left - _MARGIN, top, right + _MARGIN, bottom)).save(buffer, "PNG")
            with suppress(UnavailableError):
                lines.append(recognise(buffer.getvalue(), is_one_line=True))
    text = "\n".join(lines)
    found_all = all(holds(text, category, values) for category, values in details.items())
    return View(text, complete=False) if found_all else None
