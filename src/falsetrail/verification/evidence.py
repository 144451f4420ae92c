"""What a report shows of a document: each reader's text, and a picture with the leaks marked."""

import io
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from PIL import Image, ImageChops

from falsetrail.browser import Browser, LostPageError
from falsetrail.browser.tab import NORMAL, Look, Picture, Tab
from falsetrail.document import Document
from falsetrail.documents import PagedFormat
from falsetrail.documents.pictures import marked, png
from falsetrail.errors import UnavailableError
from falsetrail.formats import format_of
from falsetrail.html.versions import plain
from falsetrail.scan import Details, contacts_of
from falsetrail.scan.hits import hits_in
from falsetrail.verification.comparing import differences, observing, pages
from falsetrail.verification.readers.static import parse, plain_text
from falsetrail.verification.results import Evidence
from falsetrail.verification.scrape import Scrape, held_in

_HEIGHT, _MARGIN = 800, 40
# Find-in-page selects each place in turn. A link that shows its value gets one frame.
_BOXES = """([phrases, links]) => {
  const boxes = [], anchors = links.map((index) => document.links[index]);
  const add = (part) => boxes.push(...[...part.getClientRects()].map(
    (box) => [box.left + scrollX, box.top + scrollY, box.right + scrollX, box.bottom + scrollY]));
  anchors.forEach(add);
  for (const phrase of phrases) {
    for (let count = 0; count < 50 && find(phrase) && getSelection().rangeCount; count++) {
      const range = getSelection().getRangeAt(0);
      if (!anchors.some((link) => link.contains(range.startContainer))) add(range);
    }
    getSelection().removeAllRanges();
  }
  return boxes.filter(([left, , right]) => right > left);
}"""
# The smallest element that holds the middle of a box.
_ELEMENT_AT = """([left, top, right, bottom]) => {
  const x = (left + right) / 2 - scrollX, y = (top + bottom) / 2 - scrollY;
  let found = document.documentElement, least = Infinity;
  for (const each of document.querySelectorAll("body, body *")) {
    const box = each.getBoundingClientRect(), area = box.width * box.height;
    if (box.left <= x && x <= box.right && box.top <= y && y <= box.bottom && area <= least)
      [found, least] = [each, area];
  }
  const name = found.id ? `#${found.id}` : [...found.classList].map((c) => `.${c}`).join("");
  return [found.localName + name, (found.innerText ?? "").trim().split("\\n")[0].slice(0, 40)];
}"""


def evidence_of(scrape: Scrape, details: Details) -> Evidence:
    document, contacts, picture = scrape.document, contacts_of(details), None
    leaks = held_in(scrape.texts(), contacts)
    with suppress(UnavailableError):
        if document.is_page:
            picture = page_picture(document, contacts, leaks, scrape.browser)
        elif isinstance(kind := format_of(document), PagedFormat):
            picture = kind.picture(document, leaks)
    return Evidence({n: scrape.views[n].text for n in scrape.readers if n in scrape.views}, picture)


def page_picture(document: Document, contacts: Details, leaks: Details, browser: Browser) -> bytes:
    """Return the screenful around the first contact, which is the same one before and after."""

    async def look(tab: Tab) -> tuple[bytes, list[Sequence[float]]]:
        return (await tab.picture(most_tiles=1)).tiles[0], await _boxes(leaks, tab)

    places = browser.visit(plain(document), partial(_boxes, contacts))
    image = marked(*browser.visit(document, look))
    # Without the page's blank sides and end, it is legible in a report's narrow column.
    blank = Image.new("RGB", image.size, image.getpixel((0, 0)))
    left, _, right, bottom = ImageChops.difference(image, blank).getbbox() or (0, 0, *image.size)
    right, bottom = min(right + _MARGIN, image.width), min(bottom + _MARGIN, image.height)
    first = int(min((box[1] for box in places), default=0))
    top = max(min(first - _HEIGHT // 2, bottom - _HEIGHT), 0) if first > _HEIGHT - 100 else 0
    return png(image.crop((max(left - _MARGIN, 0), top, right, min(top + _HEIGHT, bottom))))


def picture_fault(
    original: Document, copy: Document, state: str, browser: Browser
) -> tuple[str, list[bytes]]:
    """Name the element at which two pages differ in a state such as "dark", and picture both."""
    conditions = pages.CONDITIONS.get(state, NORMAL)

    async def look(other: Picture | None, tab: Tab) -> tuple[Picture, Sequence[int], str]:
        tab.spoil(stay=True)
        if conditions.scripts:
            await observing.press_reveal_button(tab)
        await tab.display((pages.LOOKS | pages.PRINT).get(state, Look()))
        picture, box, words = await tab.picture(), list[int](), ""
        if other and (change := differences.first_change(picture, other)):
            name, text = await tab.page.evaluate(_ELEMENT_AT, box := list(change[0]))
            words = f", in {name}" + f" “{text}”" * bool(text)
        await tab.display(Look())
        return picture, box, words

    def around(picture: Picture) -> bytes:
        index, top = divmod(box[1], Image.open(io.BytesIO(picture.tiles[0])).height)
        frame = box[0], top, box[2], top + box[3] - box[1]
        image = marked(picture.tiles[min(index, len(picture.tiles) - 1)], [frame])
        start = max(top - _HEIGHT // 4, 0)
        return png(image.crop((0, start, image.width, start + _HEIGHT // 2)))

    with suppress(LostPageError):
        new = browser.visit(copy, partial(look, None), conditions)[0]
        old, box, words = browser.visit(plain(original), partial(look, new), conditions)
        return words, [around(old), around(new)] if box else []
    return "", []


def scraped_text(page: Document) -> str:
    """Return a page's text, then the descriptions and alternative texts in its attributes."""
    soup, lines = parse(page.text), []
    for element in soup.find_all(True):
        for name in ("alt", "title", "aria-label", "placeholder", "content"):
            label = element.get("name") or element.get("property") if name == "content" else name
            if label and label != "viewport" and element.get(name):
                lines.append(f"{label}: {element[name]}")
    return "\n".join([plain_text(soup), *dict.fromkeys(lines)])


async def _boxes(details: Details, tab: Tab) -> list[Sequence[float]]:
    """Return where the values are written, and the links whose targets hold one."""
    tab.spoil(stay=True)
    text, targets = await tab.text(), await tab.targets()
    links = [index for index, url in enumerate(targets) if hits_in(url, details)]
    return list(await tab.page.evaluate(_BOXES, [observing.phrases_in(text, details), links]))
