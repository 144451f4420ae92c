"""Decompress and decode a reply's body, and put an edited one back the same way.

What we do not edit goes back to the very same bytes. Python's codecs refuse some sequences that
browsers read, and read others as one character, so each byte of those becomes a private character.
"""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from w3lib.encoding import html_body_declared_encoding, http_content_type_encoding, read_bom
from werkzeug.http import parse_accept_header

from falsetrail.document import Decoded
from falsetrail.errors import FalsetrailError
from falsetrail.limits import MB
from falsetrail.serve.messages import Reply, Request

READABLE_CODINGS = ("", "gzip", "x-gzip", "deflate")
_FLAGS, _HEADER_END, _HAS_NAME = 3, 10, b"\x08"

_FIRST_PRIVATE = 0x10FE00
#: With the characters above those, which we use as separators and a visitor could send.
_PRIVATE = re.compile("([\U0010fe00-\U0010ffff]+)")
#: In these, a byte from 0x81 up starts a pair, whose second byte is at least this.
_SECOND_BYTE = {"cp932": 0x40, "big5hkscs": 0x40, "gb18030": 0x40, "cp949": 0x41, "euc_jp": 0xA1}
_SHIFTED = re.compile(rb"(\x1b\$[@B][^\x1b]*|\x1b\(I[^\x1b]*|\x1b\([BJ]|[\x1b\x80-\xff])")
_ASCII = re.compile(rb"[\0-\x7f]+")


def asking_for_readable(request: Request) -> Request:
    """Offer the application no compression but gzip."""
    if not (offers := request.headers.get("accept-encoding")):
        return request
    coding = "gzip" if parse_accept_header(offers)["gzip"] else "identity"
    return replace(request, headers=request.headers.having({"accept-encoding": coding}))


def unpack(reply: Reply, most: int) -> bytes:
    """Return the whole body, decompressed, or raise a FalsetrailError with the cause."""
    body, coding = reply.body, reply.headers.coding
    if reply.status == 206:
        raise FalsetrailError("the application sends only a part of it")
    if coding not in READABLE_CODINGS:
        raise FalsetrailError("it is compressed with neither gzip nor deflate")
    try:
        if coding == "deflate" and not reply.goes_on:
            body = (stream := zlib.decompressobj()).decompress(body, most + 1)
            if not stream.eof and len(body) <= most:
                raise EOFError
        elif coding and not reply.goes_on:
            body = gzip.GzipFile(fileobj=io.BytesIO(body)).read(most + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise FalsetrailError(f"its {coding} data is damaged") from error
    if reply.goes_on or len(body) > most:
        raise FalsetrailError(f"larger than {most // MB} MB, which is the limit")
    return body


def start_of(body: bytes | bytearray, coding: str, most: int) -> bytes:
    """Return what can be read of the start of a body that may be incomplete."""
    with suppress(zlib.error):
        stream = zlib.decompressobj(zlib.MAX_WBITS | 32) if coding else None
        return stream.decompress(body, most) if stream else bytes(body[:most])
    return b""


def pack(body: bytes, coding: str) -> bytes:
    if coding == "deflate":
        return zlib.compress(body)
    return gzip.compress(body, compresslevel=6, mtime=0) if coding else body


def with_padding_of(original: bytes, packed: bytes, coding: str) -> bytes:
    """Keep the gzip file name of random length, with which Django defends against BREACH."""
    if "gzip" not in coding or original[_FLAGS : _FLAGS + 1] != _HAS_NAME:
        return packed
    return original[: original.index(0, _HEADER_END) + 1] + packed[_HEADER_END:]


class Source(Decoded):
    def encode(self, text: str) -> bytes:
        """Return an edited `text` as this reply stores it."""
        parts = [text] if text.isascii() else _PRIVATE.split(text)
        return self.byte_order_mark + b"".join(
            bytes(ord(char) & 0xFF for char in part)
            if at % 2
            else part.encode(self.encoding, "xmlcharrefreplace")
            for at, part in enumerate(parts)
        )


def source_of(body: bytes, content_type: str) -> Source:
    """Decode by the byte order mark, then the header, then the text itself, as browsers do."""
    encoding, mark = read_bom(body)
    # A text that names its encoding in ASCII cannot be in a wide one.
    declared = re.sub("^utf-(16|32).*", "", html_body_declared_encoding(body) or "")
    # No guess, which one bad byte from a visitor would sway.
    encoding = encoding or http_content_type_encoding(content_type) or declared or "utf-8"
    data = body[len(mark or b"") :]
    source = Source(text := data.decode(encoding, "replace"), encoding, mark or b"")
    if source.encode(text) == body and (text.isascii() or not _PRIVATE.search(text)):
        return source
    return source._replace(text="".join(_pieces(data, encoding)))


def _pieces(data: bytes, encoding: str) -> Iterator[str]:
    if "2022" in encoding:  # ISO-2022-JP has several ways to shift, so only its ASCII is read.
        yield from (_kept(p) if n % 2 else p.decode() for n, p in enumerate(_SHIFTED.split(data)))
        return
    at, is_wide = 0, encoding.startswith(("utf-16", "utf-32"))
    while at < len(data):
        run = None if is_wide else _ASCII.match(data, at)
        text, size = (run[0].decode(), len(run[0])) if run else _first(data[at : at + 4], encoding)
        yield text
        at += size


def _first(data: bytes, encoding: str) -> tuple[str, int]:
    """Return the first character of these bytes, and how many of them it takes."""
    for size in range(1, len(data) + 1):
        with suppress(UnicodeDecodeError):
            text = data[:size].decode(encoding)
            is_same = text.encode(encoding, "ignore") == data[:size] and not _PRIVATE.search(text)
            return text if is_same else _kept(data[:size]), size
    is_pair = encoding in _SECOND_BYTE and data[1:2] >= bytes([_SECOND_BYTE[encoding]])
    size = {"utf-16": 2, "utf-32": 4}.get(encoding[:6], 1 + is_pair)
    return _kept(data[:size]), size


def _kept(data: bytes) -> str:
    return "".join(chr(_FIRST_PRIVATE + byte) for byte in data)
