"""How the words, links and pictures that a person meets differ between two pages."""

import io
import re
from collections.abc import Collection, Iterator, Mapping
from itertools import groupby
from urllib.parse import unquote, urlsplit

from PIL import Image, ImageChops, ImageFilter, ImageStat

from falsetrail.browser.assistive import Node, spoken_text
from falsetrail.browser.tab import Picture, Tab
from falsetrail.document import Document
from falsetrail.formats import scan_of
from falsetrail.html.output.markup import readable
from falsetrail.html.page import unescape
from falsetrail.html.references import resolve
from falsetrail.html.versions import plain
from falsetrail.reading import first_difference
from falsetrail.scan import Details, Edit, splice
from falsetrail.scan.known import contains, locate_all

#: The invisible character before a drawn value.
_GUARD = "\u206a"
_TEXT = ("StaticText", "LineBreak")
_UNNAMED = (*_TEXT, "generic", "none", "InlineTextBox")

_TARGETS = """() => [...document.querySelectorAll("a, area")]
  .filter((link) => !link.closest("ft-v"))
  .map((link) => link.href.baseVal ?? link.href)"""

#: Levels out of 255 by which two renderings of the same thing can differ.
_NOISE = 6
#: A shift of under a pixel moves ink to the next pixel and adds none. So, averaged along the line
#: over these radii, the pictures differ by at most these levels. Another letter, a lost underline
#: or another colour each exceed one of them.
_SHIFT_TOLERANCE = ((1, 90), (8, 22))
#: An underline's gaps around descenders snap to whole pixels. So one row alone may differ by more:
#: by up to three pixels in a stretch of seventeen.
_ONE_ROW_TOLERANCE = (8, 45)
#: Over all the area that differs, the mean colour stays within this. A faint tint does not.
_SAME_INK = 3
_MARGIN = 9


def decoy_in(text: str, original: str, decoys: Details) -> str:
    for category, values in decoys.items():
        for value in values:
            if contains(text, category, value) and not contains(original, category, value):
                return f"people get the decoy {value}"
    return ""


def text_difference(before: str, after: str, decoys: Details, *, exact: bool = False) -> str:
    """Unless `exact`, spaces do not count. Their number and kind never do."""
    old, new = ((" " if exact else "").join(text.split()) for text in (before, after))
    return "" if old == new else decoy_in(after, before, decoys) or first_difference(old, new)[1]


def without_values(text: str, page: Document, details: Details) -> str:
    """Return text that was copied from a page, less the values, in all the page's spellings."""
    text, found = text.replace(_GUARD, ""), scan_of(page).hits(details)
    spellings = {tuple(unescape(page.text[a:b]) for a, b in hit.spot.parts) for hit in found}
    # The longest first, since a street is also a part of its whole address.
    for pieces in sorted(spellings, key=lambda each: (-len("".join(each)), each)):
        # What stands between the pieces, such as a picture of an "@", is copied all the same.
        pattern = "(.{0,30}?)".join(r"\s*".join(map(re.escape, each.split())) for each in pieces)
        text = re.sub(f"(?is){pattern}", lambda spelling: "".join(spelling.groups()), text)
    return splice(text, [Edit(*match.span, "") for match in locate_all(text, details)])


def all_speech(tree: list[Node]) -> str:
    return "\n".join([spoken_text(tree), *(node.text for node in tree)])


def speech_difference(
    before: list[Node],
    after: list[Node],
    details: Details,
    decoys: Details,
    unspoken: Collection[str] = (),
) -> str:
    """`unspoken` are the attributes that have neutral words in their place, by design."""
    # Case is not heard, and `text-transform` does not reach a drawn value's spoken text.
    reason = decoy_in(all_speech(after), all_speech(before), decoys) or text_difference(
        spoken_text(before).casefold(), spoken_text(after).casefold(), decoys
    )
    # A node's name, or with `unspoken` its role, says that it is to be compared.
    skipped = _UNNAMED if unspoken else _TEXT
    old, new = (
        [n for n in tree if n.role not in skipped and (n.text or unspoken)]
        for tree in (before, after)
    )
    if not reason and len(old) != len(new):
        return f"a screen reader was told of {len(old)} named elements and is told of {len(new)}"
    for first, second in zip(old, new, strict=False):
        was, now = (node.text.replace(_GUARD, "").casefold() for node in (first, second))
        is_unspoken = any(each.casefold() in " ".join(was.split()) for each in unspoken)
        # A title or alt text that held a value has a word in its place, by design.
        if not (reason or was == now or is_unspoken or locate_all(first.text, details)):
            reason = text_difference(was, now, decoys)
    return reason


def added_text(before: str, after: str) -> str:
    """Drawn text is not copied. Return a reason if more than neutral words is, in its place."""
    rest, words = iter(before), re.sub(r"\[[^][]*\]", " ", after).split()
    added = next((word for word in words if not all(char in rest for char in word)), "")
    return added and f"people get “{added}”, which the original does not have there"


def find_difference(
    old: Mapping[str, str | None], new: Mapping[str, str | None], false_values: list[str]
) -> str:
    for phrase, selected in old.items():
        if selected is None and new.get(phrase) is not None:
            return f"find-in-page now finds {'the decoy ' * (phrase in false_values)}{phrase}"
        if selected is not None and new.get(phrase) is None:
            return f"find-in-page no longer finds {phrase}"
        if selected != new.get(phrase):
            return f"finding “{phrase}” selects “{new.get(phrase)}”"
    return ""


async def links(tab: Tab, site_url: str) -> list[str]:
    """The targets as the browser resolves them, less the origin where that is the site's own."""
    host = urlsplit(site_url).netloc
    # Without the site's address, a <base> is taken to name its host. A finding says so.
    own = rf"\w+://{re.escape(host)}(?=/)" if host else r"\w+://[^/]*(?=(?:/.*)?/falsetrail/)"
    pattern = re.compile(rf"\A(?:{re.escape(tab.origin)}|{own})", re.IGNORECASE)
    return [pattern.sub("", url) for url in await tab.page.evaluate(_TARGETS)]


def link_difference(
    before: list[str],
    after: list[str],
    page: Document | None,
    details: Details,
    passages: Collection[str] = (),
) -> str:
    """With `page`, a link may lead to a file of its site that shows the value in its place."""
    if len(before) != len(after):
        return f"the page had {len(before)} links and has {len(after)}"
    shown: dict[str, str] = {}
    for old, new in zip(before, after, strict=True):
        if old == new:
            continue
        change = f"the link to {unquote(old)} now leads to {unquote(new) or 'nowhere'}"
        if page is None:
            return change
        if (file := new.partition("#")[0]) not in shown:
            shown[file] = _text_at(file, page)
        if any(_is_target(old, line) for line in shown[file].splitlines() if passages):
            continue
        values = locate_all(unquote(old), details)
        if not values or not all(contains(shown[file], kind, value) for kind, value, _ in values):
            return f"{change}, which does not show that value"
    return ""


def _is_target(url: str, written: str) -> bool:
    """Whether a browser makes this URL of a target as a page writes it."""
    end = written.strip().lower().lstrip("./").rstrip("/")
    return bool(written.strip()) and readable(url).lower().rstrip("/").endswith(end)


def _text_at(url: str, page: Document) -> str:
    parts = (resolve(url, page.name) or "").split("/")
    # The site may be served under a path of its own.
    for name in ("/".join(parts[skipped:]) for skipped in range(len(parts))):
        if data := page.asset(name):
            return plain(Document(name, "html", data, page.root, page.assets)).page.text
    return ""


def picture_difference(old: Picture, new: Picture) -> str:
    """What differs, or "" where nothing does but sideways shifts of up to a pixel."""
    if (old.width, old.height) != (new.width, new.height):
        return f"the page was {old.width}x{old.height} pixels and is {new.width}x{new.height}"
    if change := first_change(old, new):
        (left, top, _, _), count = change
        return f"{count:,} pixels differ, near x={left}, y={top}"
    return ""


def first_change(old: Picture, new: Picture) -> tuple[tuple[int, int, int, int], int] | None:
    """Return the topmost box in which the pictures differ, and in how many pixels."""
    top = 0
    for old_tile, new_tile in zip(old.tiles, new.tiles, strict=False):
        first: Image.Image = Image.open(io.BytesIO(old_tile))
        if old_tile != new_tile:
            first = first.convert("RGB")
            second = Image.open(io.BytesIO(new_tile)).convert("RGB").crop((0, 0, *first.size))
            changed = _exceeding(first, second, _NOISE)
            for band in _bands(changed):
                if not _is_shifted(first.crop(band), second.crop(band)):
                    box = band[0], top + band[1], band[2], top + band[3]
                    return box, changed.crop(band).histogram()[255]
        top += first.height
    return None


def _bands(changed: Image.Image) -> Iterator[tuple[int, int, int, int]]:
    """A box around each run of rows that differ."""
    top = 0
    for differs, rows in groupby(changed.getprojection()[1]):
        bottom = top + len(list(rows))
        if differs and (box := changed.crop((0, top, changed.width, bottom)).getbbox()):
            left, right = max(box[0] - _MARGIN, 0), min(box[2] + _MARGIN, changed.width)
            yield left, max(top - 2, 0), right, min(bottom + 2, changed.height)
        top = bottom


def _is_shifted(first: Image.Image, second: Image.Image) -> bool:
    def beyond(radius: int, tolerance: int) -> Image.Image:
        blur = ImageFilter.BoxBlur((radius, 0))
        return _exceeding(first.filter(blur), second.filter(blur), tolerance)

    masks = (beyond(*tolerance) for tolerance in _SHIFT_TOLERANCE)
    in_two_rows = (ImageChops.darker(mask, ImageChops.offset(mask, 0, 1)) for mask in masks)
    if any(mask.getbbox() for mask in (beyond(*_ONE_ROW_TOLERANCE), *in_two_rows)):
        return False
    inks = zip(ImageStat.Stat(first).mean, ImageStat.Stat(second).mean, strict=True)
    # One edge that moves changes a narrow band's mean by a column of pixels.
    return all(abs(old - new) <= _SAME_INK + 255 / first.width for old, new in inks)


def _exceeding(first: Image.Image, second: Image.Image, level: int) -> Image.Image:
    """Return a mask of the pixels in which any of the three colours differs by more than this."""
    steps = [255 * (each > level) for each in range(256)] * 3
    return ImageChops.difference(first, second).point(steps).convert("L").point([0] + [255] * 255)
