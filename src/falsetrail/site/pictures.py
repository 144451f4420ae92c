"""The words in a picture's metadata, and taking its GPS position and contacts out of it.

Nothing moves and nothing is coded again, so the pixels and the orientation stay as they are.
"""

import io
import re
import struct
import warnings
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import product

from PIL import ExifTags, Image

from falsetrail.documents.pictures import JPEG, PNG, UNREADABLE, jpeg_segments, png_chunks, png_of
from falsetrail.limits import MB

_XMP = re.compile(rb"<rdf:RDF.*?</rdf:RDF>", re.DOTALL)
_PLACE_IN_XMP = re.compile(
    rb"""(?s)\s[\w-]+:(?:(?i:gps)\w+|CiAdrExtadr)=(["']).*?\1"""
    rb"|<([\w-]+:(?:(?i:gps)\w+|CiAdrExtadr))>.*?</\2>"
)
#: Before a PNG's text stands its keyword and, in iTXt, a language and the keyword's translation.
_PACKED_TEXT = {
    b"zTXt": re.compile(rb"[^\0]*\0\0"),
    b"iTXt": re.compile(rb"[^\0]*\0\x01\0[^\0]*\0[^\0]*\0"),
}
_WORDY_CHUNKS = (b"tEXt", b"zTXt", b"iTXt", b"eXIf")
#: ImageMagick keeps EXIF, XMP and IPTC so in a PNG, in hexadecimal.
_RAW_PROFILE = b"Raw profile type "
#: The bytes of one value, by TIFF's number for its type.
_SIZES = {3: 2, 4: 4, 5: 8, 8: 2, 9: 4, 10: 8, 11: 4, 12: 8}


def metadata(data: bytes) -> list[bytes]:
    """Return the blocks in which a picture keeps words: EXIF, XMP, IPTC, comments, PNG's text."""
    if data.startswith(PNG):
        chunks = (chunk for chunk in png_chunks(data) if chunk[0] in _WORDY_CHUNKS)
        return [_unhexed(b"".join(_text_of(*chunk))) for chunk in chunks]
    blocks = _XMP.findall(data)
    blocks += (text for start in _exif_blocks(data) for text in _words(data, start))
    if data.startswith(JPEG):
        notes = (segment for is_note, segment in jpeg_segments(data) if is_note)
        return blocks + [each[4:] for each in notes if each[1] != 0xE1 or b"Exif" not in each[:8]]
    with suppress(*UNREADABLE):
        blocks.append(Image.open(io.BytesIO(data), formats=["GIF"]).info.get("comment", b""))
    return blocks


def has_position(data: bytes) -> bool:
    return cleared(data, (), without_position=True) != data


def cleared(data: bytes, spellings: Iterable[str], without_position: bool) -> bytes:
    """Return the picture without these texts in its metadata."""
    # A shorter one may be chance, in the binary notes of a camera's maker.
    texts = sorted((text for text in spellings if len(text) > 7), key=len, reverse=True)
    codings = ("utf-8", "latin-1", "utf-16-le", "utf-16-be")

    def blanked(block: bytes) -> bytes:
        for text, coding in product(texts, codings):
            spelling, space = text.encode(coding, "replace"), " ".encode(coding)
            block = block.replace(spelling, space * (len(spelling) // len(space)))
        return _without_position(block) if without_position else block

    if not data.startswith(PNG):
        return blanked(data)
    chunks = []
    for kind, body in (before := list(png_chunks(data))):
        head, text = _text_of(kind, body)
        plain = _unhexed(head + text) if body.startswith(_RAW_PROFILE) else text
        if kind not in _WORDY_CHUNKS or (rest := blanked(plain)) == plain:
            chunks.append((kind, body))
        elif not body.startswith(_RAW_PROFILE):
            chunks.append((kind, head + zlib.compress(rest) if head else rest))
    return data if chunks == before else png_of(chunks)


def _without_position(data: bytes) -> bytes:
    edited = bytearray(
        _XMP.sub(lambda x: _PLACE_IN_XMP.sub(lambda m: b" " * len(m[0]), x[0]), data)
    )
    for start in _exif_blocks(data):
        for low, high in _position(data, start):
            edited[low:high] = bytes(len(edited[low:high]))
    return bytes(edited)


def _exif_blocks(data: bytes) -> Iterator[int]:
    """Yield where each starts, in any kind of file. A phone's photo may have several."""
    for pattern, usual in ((rb"II\*\0", b"\x08\0\0\0"), (rb"MM\0\*", b"\0\0\0\x08")):
        for at in (found.start() for found in re.finditer(pattern, data)):
            if not at or data.startswith(usual, at + 4) or data.endswith(b"Exif\0\0", 0, at):
                yield at


def _tags(data: bytes, start: int) -> Image.Exif:
    tags = Image.Exif()
    with suppress(*UNREADABLE, struct.error), warnings.catch_warnings(action="ignore"):
        tags.load(data[start:])
    return tags


def _words(data: bytes, start: int) -> Iterator[bytes]:
    with suppress(*UNREADABLE, struct.error), warnings.catch_warnings(action="ignore"):
        tags = _tags(data, start)
        for value in (*tags.values(), *tags.get_ifd(ExifTags.IFD.Exif).values()):
            if isinstance(value, str | bytes):
                yield value if isinstance(value, bytes) else value.encode("latin-1", "replace")


def _position(data: bytes, start: int) -> list[tuple[int, int]]:
    """Return where an EXIF block has its table of GPS tags, and their values, if it has a place."""
    order = "<" if data[start] == ord("I") else ">"
    table = _tags(data, start).get(ExifTags.IFD.GPSInfo)
    with suppress(struct.error, TypeError):
        at = start + table  # type: ignore[operator]
        (count,) = struct.unpack_from(f"{order}H", data, at)
        rows = [struct.unpack_from(f"{order}HHII", data, at + 2 + 12 * n) for n in range(count)]
        if count < 40 and any(tag == ExifTags.GPS.GPSLatitude for tag, *_ in rows):
            values = ((start + to, _SIZES.get(kind, 1) * n) for _, kind, n, to in rows)
            return [(at, at + 2 + 12 * count), *((to, to + n) for to, n in values if 4 < n < 1024)]
    return []


def _text_of(kind: bytes, body: bytes) -> tuple[bytes, bytes]:
    """Return a chunk's start and its unpacked text; if none is packed, no start and all of it."""
    if kind in _PACKED_TEXT and (head := _PACKED_TEXT[kind].match(body)):
        with suppress(zlib.error):
            return head[0], zlib.decompressobj().decompress(body[head.end() :], 10 * MB)
    return b"", body


def _unhexed(text: bytes) -> bytes:
    if not text.startswith(_RAW_PROFILE):
        return text
    return bytes.fromhex(b"".join(re.findall(rb"(?m)^(?:[\da-f]{2})+$", text)).decode())
