"""The text inside what is no document: archives, compressed files, pictures' metadata."""

import bz2
import gzip
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from falsetrail import catalogue, formats
from falsetrail.document import decode
from falsetrail.errors import FalsetrailError
from falsetrail.limits import MAX_FILE_BYTES, MAX_UNPACKED_BYTES

#: An attachment of a PDF in a .tar.gz is at the fourth.
MAX_NESTING = 4
MAX_MEMBERS = 5000

_PICTURE = re.compile(
    rb"\xff\xd8\xff|\x89PNG|GIF8|RIFF....WEBP|II\*\0|MM\0\*|BM....\0\0\0\0|\0\0\x01\0"
    rb"|....ftyp(?:avi[fs]|hei[cx]|mif1)",
    re.DOTALL,
)
PICTURES = "pictures, of which only the metadata was read"
FONTS = "fonts"
MEDIA = "sound and video, of which only the tags were read"
BINARY = "binary files, which were only searched for known values"
TOO_LARGE = "files past a limit of size or nesting"
DAMAGED = "damaged or encrypted archives"
COMPRESSED = "files compressed with Brotli, Zstandard, 7-Zip or RAR"

_KINDS = (
    (FONTS, re.compile(rb"wOF[F2]|OTTO|\0\x01\0\0\0|ttcf|.{34}LP", re.DOTALL)),
    (PICTURES, _PICTURE),
    (MEDIA, re.compile(rb"ID3|OggS|fLaC|RIFF|\x1aE\xdf\xa3|\xff[\xe0-\xfb]|....ftyp", re.DOTALL)),
    (COMPRESSED, re.compile(rb"\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!")),
)
_STREAMS: dict[bytes, Callable[[IO[bytes]], io.BufferedIOBase]] = {
    b"\x1f\x8b": lambda file: gzip.GzipFile(fileobj=file),
    **{b"BZh%d" % level: bz2.BZ2File for level in range(1, 10)},
    b"\xfd7zXZ": lzma.LZMAFile,
    b"# Sphinx inventory version 2": lambda file: io.BytesIO(
        b"".join(islice(file, 1, 4))
        + zlib.decompressobj().decompress(file.read(), MAX_FILE_BYTES + 1)
    ),
}
_DAMAGE = (OSError, EOFError, ValueError, RuntimeError, zlib.error, lzma.LZMAError)
_NOT_ASCII = rb"[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}"
_STRINGS = re.compile(rb"(?:[ -~]|%b){7}[ -~]*(?:(?:%b)[ -~]*)*" % (_NOT_ASCII, _NOT_ASCII))
_WIDE_STRINGS = re.compile(rb"(?:[ -~\xa0-\xff]\0){6,}[ -~]?")
_OFFICE = ".odt .ods .odp .odg .pptx .ppsx .xlsx .epub .doc .ppt .xls .pages .key".split()
_IF_ATTACHED = "Take it out of the file that is attached or inlined there, or drop that file."
_IF_INDEXED = "Take Pagefind out of the build, and run it on the protected folder afterwards."
_IF_IN_A_PICTURE = (
    "Strip the metadata, as exiftool -all= FILE does. "
    "If pages only link to the picture, list it under guard."
)
#: Tags stand at either end of a sound or a video.
ENDS = 100_000


class Part(NamedTuple):
    #: The names that lead to it; () for the file itself.
    path: tuple[str, ...]
    text: str
    #: The kind of file that it is, if it was not read whole. `text` then has its odd strings.
    unread: str = ""


def kind_of(start: bytes) -> str:
    """What a file is that cannot be read whole, by its first bytes; else ""."""
    return next((kind for kind, signature in _KINDS if signature.match(start)), "")


def parts_of(name: str, data: bytes) -> Iterator[Part]:
    return _Unpacking().parts(name, data, ())


class _Unpacking:
    def __init__(self) -> None:
        self._room, self._members = MAX_UNPACKED_BYTES, MAX_MEMBERS

    def parts(self, name: str, data: bytes, path: tuple[str, ...]) -> Iterator[Part]:
        self._room -= len(data)
        self._members -= 1
        if len(data) > MAX_FILE_BYTES or len(path) > MAX_NESTING:
            yield Part(path, "", TOO_LARGE)
        elif kind := COMPRESSED if name.endswith(".br") else kind_of(data[:64]):
            yield Part(path, tags(kind, data), kind)
        else:
            try:
                yield from self._opened(name, data, path)
            except (*_DAMAGE, zipfile.BadZipFile, tarfile.TarError, FalsetrailError):
                yield Part(path, strings(data), DAMAGED)

    def _opened(self, name: str, data: bytes, path: tuple[str, ...]) -> Iterator[Part]:
        members: Iterator[tuple[str, bytes]] = iter(())
        if kind := packed_format(name, data):
            document = formats.load_document(name, data, kind=kind)
            yield Part(path, formats.text_of(document))
            members = iter(formats.format_of(document).attachments(document))
        elif opener := next((o for start, o in _STREAMS.items() if data.startswith(start)), None):
            members = iter([("", opener(io.BytesIO(data)).read(MAX_FILE_BYTES + 1))])
        elif data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            members = _zipped(data)
        elif data[257:262] == b"ustar":
            members = _tarred(data)
        elif data.startswith(b"\xde\x12\x04\x95"):  # gettext: plain strings after a table.
            yield Part(path, data.decode(errors="replace").replace("\0", "\n"))
        elif b"\0" in data[:4096] and not data.startswith((b"\xff\xfe", b"\xfe\xff")):
            yield Part(path, strings(data), BINARY)
        else:
            yield Part(path, decode(data).text)
        for member, content in members:
            if self._room < 0 or self._members < 0:
                yield Part(path, "", TOO_LARGE)
                return
            yield Part((*path, member), member)
            yield from self.parts(member, content, (*path, member))


def packed_format(name: str, data: bytes) -> str | None:
    """The format that must open it, as that of a PDF or a Word file must."""
    kind = formats.format_named_by(name)
    if kind and data.startswith((b"%PDF", b"PK")):
        return kind
    return formats.recognised(data) if data.startswith(b"%PDF") else None


def is_picture(path: Path) -> bool:
    return kind_of(formats.start_of(path, 64)) == PICTURES


def read(path: Path) -> bytes:
    """Return a file's bytes; of a font, a sound or a video, only the ends that hold its tags."""
    with path.open("rb") as file:
        data = file.read(ENDS)
        if kind_of(data[:64]) in (MEDIA, FONTS):
            file.seek(max(len(data), path.stat().st_size - ENDS))
        return data + file.read(MAX_FILE_BYTES + 1 - ENDS)


def described(name: str, part: Part, place: str) -> tuple[str, str]:
    """Return where a value in this part is left, and what to do about it."""
    suffix = PurePosixPath(name.lower()).suffix
    if place:
        return place, _IF_ATTACHED
    if suffix.startswith(".pf_"):
        return "a Pagefind index", _IF_INDEXED
    if part.unread == PICTURES:
        return "a picture's metadata", _IF_IN_A_PICTURE
    where, other = "a kind of file that falsetrail does not edit", "take the contact out of it"
    if suffix in _OFFICE:
        where = "an office file or an e-book that falsetrail does not edit"
        other = "publish a PDF in its place"
    elif part.path:
        where, other = "an archive", "pack it from protected files"
    return where, f"{catalogue.GUARD_IT} Or {other}."


def _zipped(data: bytes) -> Iterator[tuple[str, bytes]]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for info in (each for each in archive.infolist() if not each.is_dir()):
            with archive.open(info) as member:
                yield info.filename, member.read(MAX_FILE_BYTES + 1)


def _tarred(data: bytes) -> Iterator[tuple[str, bytes]]:
    with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as archive:
        for info in archive:
            if info.isfile() and (member := archive.extractfile(info)):
                yield info.name, member.read(MAX_FILE_BYTES + 1)


def tags(kind: str, data: bytes) -> str:
    """Return the words in the metadata of a picture, a sound or a video."""
    if kind == PICTURES:
        # A server that protects only pages never loads Pillow.
        from falsetrail.site.pictures import metadata

        return strings(b"\n".join(metadata(data)))
    if kind == MEDIA:
        return strings(data[:ENDS] + data[max(ENDS, len(data) - ENDS) :])
    return ""


def strings(data: bytes) -> str:
    """The runs of text among binary data, in UTF-8 or UTF-16."""
    narrow = b"\n;\n".join(_STRINGS.findall(data)).decode(errors="replace")
    wide = b"\n;\n".join(_WIDE_STRINGS.findall(data)).replace(b"\0", b"").decode("latin-1")
    return f"{narrow}\n;\n{wide}"
