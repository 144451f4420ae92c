"""The blocks in which a picture keeps words: EXIF, XMP, IPTC, comments and PNG's text."""

import re
import zlib
from collections.abc import Iterator
from contextlib import suppress

from falsetrail.limits import MB

SIGNATURE = re.compile(
    rb"\xff\xd8\xff|\x89PNG|GIF8|RIFF....WEBP|II\*\0|MM\0\*|BM....\0\0\0\0|\0\0\x01\0"
    rb"|....ftyp(?:avi[fs]|hei[cx]|mif1)",
    re.DOTALL,
)
_START_OF_SCAN = 0xDA


def metadata(data: bytes) -> list[bytes] | None:
    """None for a format that keeps it at either end, uncompressed."""
    if data.startswith(b"\xff\xd8"):
        return list(_jpeg_segments(data))
    return list(_png_chunks(data)) if data.startswith(b"\x89PNG") else None


def _jpeg_segments(data: bytes) -> Iterator[bytes]:
    position = 2
    while data[position : position + 1] == b"\xff" and len(data) > position + 4:
        if data[position + 1] == _START_OF_SCAN:
            return
        end = position + 2 + int.from_bytes(data[position + 2 : position + 4])
        yield data[position + 4 : end]
        position = end


def _png_chunks(data: bytes) -> Iterator[bytes]:
    position = 8
    while position + 8 < len(data):
        kind = data[position + 4 : position + 8]
        end = position + 8 + int.from_bytes(data[position : position + 4])
        if kind in (b"tEXt", b"zTXt", b"iTXt", b"eXIf"):
            yield (body := data[position + 8 : end])
            # The packed text follows a keyword and, in iTXt, a language and its translation.
            if packed := re.match(rb"[^\0]*\0(?:\0|\x01\0[^\0]*\0[^\0]*\0)", body):
                with suppress(zlib.error):
                    yield zlib.decompressobj().decompress(body[packed.end() :], MB)
        position = end + 4
