"""Take the values' glyphs out of a PDF, and paint what they showed back as pictures.

The pictures come from the difference between the page with the glyphs and without them. So they
are right for any font, colour and angle, and text that was covered or invisible stays so.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator

import numpy as np
from PIL import Image

from falsetrail.details import Details, locate_all
from falsetrail.document import Document
from falsetrail.formats.pdf.changes import PRINT_SCALE, changed_boxes
from falsetrail.formats.pdf.objects import open_pdf
from falsetrail.formats.pdf.pages import Box, Character, characters, display_matrix, render
from falsetrail.formats.pdf.protecting import overlay
from falsetrail.formats.pdf.protecting.glyphs import Glyph, Typesetting
from falsetrail.formats.pdf.protecting.serialising import save

# A gap of this much of the font's size is a space.
_SPACE = 0.15
# Replacement text with fewer other characters than this ("Email: ") stands for the value alone.
_LABEL = 20
# In points: how far apart two programs may place one glyph.
_SAME_PLACE = 0.5


def picture_values(document: Document, hide: Details, whole_pages: Collection[int] = ()) -> bytes:
    """The file without the values in its text; on `whole_pages`, without any text."""
    with open_pdf(document) as pdf:
        typesetting, used = Typesetting(), []
        for index, page in enumerate(pdf.pages):
            glyphs = typesetting.glyphs(page)
            used.append({glyph.drawing for glyph in glyphs})
            if index not in whole_pages:
                glyphs = [
                    *_in_drawing_order(glyphs, hide),
                    *_in_reading_order(glyphs, characters(document.data, index), hide),
                    *_behind_replacements(glyphs, hide),
                ]
            for glyph in glyphs:
                glyph.cut()
        for drawing in typesetting.drawings.values():
            drawing.clear_properties(hide)
            if drawing.is_changed:
                drawing.write(pdf)
        bare = save(pdf)
        for index, page in enumerate(pdf.pages):
            if any(drawing.is_changed for drawing in used[index]):
                boxes = changed_boxes(document.data, bare, index)
                pictures = [(box, _lost_ink(document.data, bare, index, box)) for box in boxes]
                overlay.add_pictures(pdf, page, pictures, display_matrix(bare, index))
        return save(pdf)


def _in_drawing_order(glyphs: list[Glyph], hide: Details) -> Iterator[Glyph]:
    """As pypdf reads a page."""
    letters: list[tuple[str, Glyph | None]] = []
    for previous, glyph in zip([None, *glyphs], glyphs, strict=False):
        if previous and math.dist(previous.end, glyph.start) > _SPACE * glyph.size:
            letters.append((" ", None))
        letters += ((char, glyph) for char in glyph.text or "\u200b")
    for *_, span in locate_all("".join(char for char, _ in letters), hide, whole=True):
        yield from (owner for _, owner in letters[span.start : span.end] if owner)


def _in_reading_order(glyphs: list[Glyph], read: list[Character], hide: Details) -> Iterator[Glyph]:
    """As pdfium reads it: sorted along each line, and with its own knowledge of fonts."""
    by_row = defaultdict(list)
    for glyph in glyphs:
        by_row[glyph.start[1] // 1].append(glyph)
    for *_, span in locate_all("".join(each.text for each in read), hide, whole=True):
        for origin in (each.origin for each in read[span.start : span.end] if each.text.strip()):
            near = (glyph for step in (-1, 0, 1) for glyph in by_row[origin[1] // 1 + step])
            yield from (glyph for glyph in near if math.dist(glyph.start, origin) < _SAME_PLACE)


def _behind_replacements(glyphs: list[Glyph], hide: Details) -> Iterator[Glyph]:
    marks = {mark for glyph in glyphs for mark in glyph.replacements}
    sizes = {
        mark: sum(end - start for *_, (start, end) in locate_all(mark.text, hide, whole=True))
        for mark in marks
    }
    values = {mark for mark, size in sizes.items() if size and len(mark.text) - size < _LABEL}
    return (glyph for glyph in glyphs if not values.isdisjoint(glyph.replacements))


def _lost_ink(before: bytes, after: bytes, index: int, box: Box) -> Image.Image:
    """The most transparent picture that turns the bare page back into the original."""
    wanted, bare = (
        np.asarray(render(data, index, PRINT_SCALE, box), dtype=np.float32)
        for data in (before, after)
    )
    change = wanted - bare
    room = np.where(change > 0, 255 - bare, bare)
    alpha = (np.abs(change) / np.maximum(room, 1)).max(axis=2, keepdims=True)
    colour = bare + change / np.maximum(alpha, 1e-6)
    # Viewers shrink the colours apart from the mask, so the clear pixels need the ink's colour.
    colour[alpha[..., 0] == 0] = colour.reshape(-1, 3)[alpha.argmax()]
    pixels = np.concatenate([colour, alpha * 255], axis=2)
    return Image.fromarray(pixels.round().clip(0, 255).astype(np.uint8))
