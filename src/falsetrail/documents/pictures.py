"""Pictures in and of documents: their blocks of metadata, and a copy that has only their pixels."""

import io
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from PIL import ExifTags, Image, ImageDraw

from falsetrail.browser.server import BLANK_SVG

JPEG, PNG = b"\xff\xd8", b"\x89PNG\r\n\x1a\n"
RASTERS = ("JPEG", "PNG", "GIF", "TIFF", "BMP")
#: Pillow raises these for a file that it cannot read.
UNREADABLE = (OSError, ValueError, SyntaxError, Image.DecompressionBombError)
_MARKER = re.compile(rb"\xff[^\0\x01\xff\xd0-\xd8]")
_START_OF_SCAN, _END, _COMMENT, _APPLICATIONS = 0xDA, 0xD9, 0xFE, range(0xE0, 0xF0)
_DRAWING_CHUNKS = (b"IHDR", b"PLTE", b"tRNS", b"gAMA", b"cHRM", b"sRGB", b"IDAT", b"IEND")
# In pixels. An icon is too narrow to spell a contact.
_NARROWEST_PICTURE = 100
_MARK_COLOUR = (225, 20, 40)


def jpeg_segments(data: bytes) -> Iterator[tuple[bool, bytes]]:
    """Yield each segment, a scan with its data, and whether it is a note and draws nothing."""
    found = _MARKER.search(data, 2)
    while found and (kind := found[0][1]) != _END:
        start = found.start()
        end = found.end() + max(2, int.from_bytes(data[found.end() : found.end() + 2]))
        found = _MARKER.search(data, end)
        if kind == _START_OF_SCAN:
            end = found.start() if found else len(data)
        # Adobe's segment says how the colours are coded.
        is_note = kind == _COMMENT or kind in _APPLICATIONS
        yield is_note and not (end - start == 16 and b"Adobe" in data[start:end]), data[start:end]


def png_chunks(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Yield each chunk's kind and content."""
    position = len(PNG)
    while position + 8 < len(data):
        end = position + 8 + int.from_bytes(data[position : position + 4])
        yield data[position + 4 : position + 8], data[position + 8 : end]
        position = end + 4


def png_of(chunks: Iterable[tuple[bytes, bytes]]) -> bytes:
    return PNG + b"".join(
        len(body).to_bytes(4) + kind + body + zlib.crc32(kind + body).to_bytes(4)
        for kind, body in chunks
    )


def bare_jpeg(data: bytes, exif: bytes = b"") -> bytes:
    """Return the same pixels with no metadata but `exif`, and nothing after them."""
    own = b"\xff\xe1" + (len(exif) + 2).to_bytes(2) + exif if exif else b""
    kept = (segment for is_note, segment in jpeg_segments(data) if not is_note)
    return b"".join([JPEG, own, *kept, b"\xff\xd9"])


def bare(data: bytes) -> bytes | None:
    """Return a JPEG or PNG file of the pixels alone, turned as they were. None for other files."""
    try:
        picture = Image.open(io.BytesIO(data), formats=RASTERS)
        if data.startswith(JPEG):
            exif, turn = Image.Exif(), ExifTags.Base.Orientation
            exif[turn] = picture.getexif().get(turn, 1)
            return bare_jpeg(data, exif.tobytes())
        data = data if data.startswith(PNG) else png(picture.convert("RGBA"))
    except UNREADABLE:
        return None
    return png_of(chunk for chunk in png_chunks(data) if chunk[0] in _DRAWING_CHUNKS)


def may_be_writing(data: bytes) -> bool:
    """Return whether a file is a picture that is wide enough to spell a contact."""
    with suppress(*UNREADABLE):
        return Image.open(io.BytesIO(data), formats=RASTERS).width >= _NARROWEST_PICTURE
    return False


def png(picture: Image.Image, effort: int = 6) -> bytes:
    file = io.BytesIO()
    picture.save(file, "PNG", compress_level=effort)
    return file.getvalue()


def marked(picture: bytes, boxes: Iterable[Sequence[float]]) -> Image.Image:
    """Return the picture with a red frame around each box, for a report."""
    image = Image.open(io.BytesIO(picture)).convert("RGB")
    for left, top, right, bottom in boxes:
        outline = (left - 5, top - 4, right + 5, bottom + 4)
        ImageDraw.Draw(image).rounded_rectangle(outline, 4, outline=_MARK_COLOUR, width=3)
    return image


def blank_picture(name: str) -> bytes:
    """Return a clear picture of one pixel, which a browser shows under this file name."""
    return BLANK_SVG if name.lower().endswith(".svg") else png(Image.new("RGBA", (1, 1)))
