"""Whether two pictures of a page are the same to the eye."""

import io
import math

from PIL import Image, ImageChops, ImageDraw, ImageFilter

from falsetrail.formats.html.comparing.observing import Box, Sight

#: Levels out of 255 by which two renderings of the same thing can differ.
_NOISE = 6
#: Glyphs reach a little past their line's box.
_LINE_MARGIN = 3
#: A shift of under a pixel moves ink to the next pixel and adds none. So, averaged along the line
#: over these radii, the pictures differ by at most these levels. Another letter, a lost underline
#: or another colour each exceed one of them.
_SHIFT_TOLERANCE = ((1, 90), (8, 22))
#: An underline's gaps around descenders snap to whole pixels. So one row alone may differ by more:
#: by up to three pixels in a stretch of seventeen.
_ONE_ROW_TOLERANCE = (8, 45)


def picture_difference(before: Sight, after: Sight) -> str:
    """What differs, or "" where nothing does but sub-pixel shifts within a value's own line."""
    old, new = before.picture, after.picture
    if (old.width, old.height) != (new.width, new.height):
        return f"the page was {old.width}x{old.height} pixels and is {new.width}x{new.height}"
    top = 0
    for old_tile, new_tile in zip(old.tiles, new.tiles, strict=True):
        first = Image.open(io.BytesIO(old_tile))
        if old_tile != new_tile:
            second = Image.open(io.BytesIO(new_tile))
            if found := _tile_difference(
                first.convert("RGB"), second.convert("RGB"), before.boxes, top
            ):
                return found
        top += first.height
    return ""


def _tile_difference(first: Image.Image, second: Image.Image, boxes: list[Box], top: int) -> str:
    changed = _exceeding(first, second, _NOISE)
    for box in boxes:
        upper = max(math.floor(box.top) - top - _LINE_MARGIN, 0)
        lower = min(math.ceil(box.bottom) - top + _LINE_MARGIN, first.height)
        line = (0, upper, first.width, lower)
        if upper < lower and _is_shifted(first.crop(line), second.crop(line)):
            ImageDraw.Draw(changed).rectangle(line, fill=0)
    if area := changed.getbbox():
        count = changed.histogram()[255]
        return f"{count:,} pixels differ, from x={area[0]}, y={top + area[1]}"
    return ""


def _is_shifted(first: Image.Image, second: Image.Image) -> bool:
    def beyond(radius: int, tolerance: int) -> Image.Image:
        blur = ImageFilter.BoxBlur((radius, 0))
        return _exceeding(first.filter(blur), second.filter(blur), tolerance)

    masks = (beyond(*tolerance) for tolerance in _SHIFT_TOLERANCE)
    in_two_rows = (ImageChops.darker(mask, ImageChops.offset(mask, 0, 1)) for mask in masks)
    return not any(mask.getbbox() for mask in (beyond(*_ONE_ROW_TOLERANCE), *in_two_rows))


def _exceeding(first: Image.Image, second: Image.Image, level: int) -> Image.Image:
    red, green, blue = ImageChops.difference(first, second).split()
    largest = ImageChops.lighter(ImageChops.lighter(red, green), blue)
    return largest.point([255 * (value > level) for value in range(256)])
