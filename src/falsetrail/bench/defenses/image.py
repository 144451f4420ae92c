"""Text-to-image: each value that the page shows becomes a picture of itself."""

import io
import textwrap
from contextlib import suppress

from PIL import Image, ImageDraw, ImageFont

from falsetrail.bench.defenses import PageDefense
from falsetrail.bench.defenses.respelling import links_to
from falsetrail.document import Document
from falsetrail.html.output.values import digest
from falsetrail.html.references import to_root
from falsetrail.plan import Defended, NotApplicable
from falsetrail.scan import CATEGORIES, Category, Details
from falsetrail.scan.edits import Edit, splice
from falsetrail.scan.known import contains, locate_all

_FONT_SIZE = 18
_LINE_LENGTH = 60
#: Fonts with accents and other scripts. Pillow's own, the last resort, has ASCII alone.
_FONTS = ("DejaVuSans.ttf", "Arial Unicode.ttf", "arial.ttf")


class TextToImage(PageDefense):
    def defend(self, document: Document, details: Details, seed: int) -> Defended | NotApplicable:
        page, edits, assets = document.page, list[Edit](), {}
        wanted = {category: _phrases(page.text, category, details) for category in CATEGORIES}
        for match in locate_all(page.text, wanted):
            pieces = page.pieces(match.span)
            picture = _draw(" ".join(page.text[match.span.start : match.span.end].split()))
            name = f"text-images/{digest(picture, 8)}.png"
            assets[name] = picture
            tag = f'<img src="{to_root(document.name)}{name}" alt="" style="vertical-align:middle">'
            edits += (Edit(*piece.span, "" if index else tag) for index, piece in enumerate(pieces))
        if not edits:
            return NotApplicable("the page shows none of the values as text")
        links = links_to(page, {c: details.get(c, ()) for c in ("email", "phone")})
        edits += (Edit(*link.span, "") for link in links)
        covered = tuple(category for category in CATEGORIES if wanted[category])
        return Defended(document.with_text(splice(page.source, edits), assets), categories=covered)


def _phrases(text: str, category: Category, details: Details) -> list[str]:
    """The values as the page has them: a career's label joins phrases that stand apart there."""
    phrases = list(details.get(category, ()))
    if category not in ("name", "email", "phone"):
        phrases += [part for value in phrases for part in value.replace(";", ",").split(",")]
    return [phrase for phrase in phrases if len(phrase) > 3 and contains(text, category, phrase)]


def _draw(text: str) -> bytes:
    font = ImageFont.load_default(_FONT_SIZE)
    for name in _FONTS:
        with suppress(OSError):
            font = ImageFont.truetype(name, _FONT_SIZE)
            break
    lines = textwrap.fill(text, _LINE_LENGTH, break_long_words=False, break_on_hyphens=False)
    *_, right, bottom = ImageDraw.Draw(Image.new("L", (1, 1))).textbbox((4, 2), lines, font)
    image = Image.new("L", (int(right) + 4, int(bottom) + 4), "white")
    ImageDraw.Draw(image).text((4, 2), lines, "black", font)
    buffer = io.BytesIO()
    image.save(buffer, "PNG")
    return buffer.getvalue()


IMAGE = TextToImage()
