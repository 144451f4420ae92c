"""Open a PDF's objects within the limits, and read its links, metadata, notes and attachments."""

import io
import logging
import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from pypdf import PdfReader
from pypdf.errors import FileNotDecryptedError, LimitReachedError, PyPdfError
from pypdf.generic import IndirectObject, NameObject, StreamObject, TextStringObject

from falsetrail.document import Document
from falsetrail.documents.contents import by_content, gather, local_name, parse_xml, refuse
from falsetrail.errors import FalsetrailError
from falsetrail.limits import MAX_PAGES, MAX_UNPACKED_BYTES, MB

#: The instructions of one page, with each form as often as it is drawn. A CV's take 0.1 MB.
MAX_PAGE_BYTES = 5 * MB
#: An A4 sheet scanned at 600 dpi has 35 million.
MAX_PICTURE_PIXELS = 100_000_000
#: Drawings inside drawings. Viewers stop at about this depth.
MAX_FORM_DEPTH = 30
#: The marked-content tag around the hidden prompt.
OUR_TAG = "Falsetrail"
#: pypdf meets damage in all these ways.
DAMAGE = (
    PyPdfError,
    ValueError,
    TypeError,
    LookupError,
    AttributeError,
    AssertionError,
    RuntimeError,
)
NAME = rb"/[^\s/\[\]()<>{}%]*"

#: The keys whose strings are for people to read, with what each is called in a report.
_NOTES = {
    "/Title": "bookmark",
    "/Alt": "alt text",
    **dict.fromkeys(("/ActualText", "/E"), "replacement text"),
    **dict.fromkeys(("/Contents", "/RC", "/Subj"), "comment"),
    **dict.fromkeys(("/T", "/TU"), "label"),
    **dict.fromkeys(("/V", "/DV", "/XFA"), "form field"),
    **dict.fromkeys(("/Desc", "/UF"), "attachment"),
    "/JS": "script",
}
_DRAW = re.compile(rb"(%b)\s+Do\b" % NAME)
# Viewers look this far for the marks that start and end the file.
_MARGIN = 2048
_TOO_DEEP = f"has drawings that are nested deeper than the limit of {MAX_FORM_DEPTH}"
_TOO_WIDE = f"has a picture of more than the limit of {MAX_PICTURE_PIXELS // MB} megapixels"
_UNPACKED = f"unpacks to more than the limit of {MAX_UNPACKED_BYTES // MB} MB"

# Both log every oddity of a font, which is nothing that the owner can act on.
for _library in ("pypdf", "pdfminer"):
    logging.getLogger(_library).setLevel(logging.CRITICAL)


class Parts(NamedTuple):
    """What a PDF holds beside its pages' text."""

    links: tuple[str, ...]
    metadata: dict[str, str]
    notes: dict[str, str]
    attached: list[bytes]
    #: For each page, how many bytes of instructions it has.
    sizes: list[int]
    #: The pages on which we added a prompt or a picture.
    ours: list[int]
    is_signed: bool


@contextmanager
def opened(document: Document) -> Iterator[PdfReader]:
    """Give the file's objects. Damage that is met meanwhile is reported by the file's name."""
    # Readers would repair a file without its end, and silently miss what was cut off.
    _, mark, rest = (data := document.data).rstrip(b"\0 \t\r\n")[-_MARGIN:].rpartition(b"%%EOF")
    faults = {
        "is empty": not data,
        "is named as a PDF, but is not one": b"%PDF-" not in data[:_MARGIN],
        "is truncated: its end is missing": not mark or b" obj" in rest,
    }
    refuse(document, "the file", faults)
    try:
        # It opens a file whose encryption only forbids editing.
        yield PdfReader(io.BytesIO(data))
    except FileNotDecryptedError as error:
        cause = "the PDF is encrypted. Export a copy without a password"
        raise FalsetrailError(f"{document.name}: {cause}") from error
    except LimitReachedError as error:
        cause = "a part of the PDF unpacks to more than the limit"
        raise FalsetrailError(f"{document.name}: {cause}") from error
    except DAMAGE as error:
        raise FalsetrailError(f"{document.name}: the PDF is damaged ({error})") from error


@by_content
def parts_of(document: Document) -> Parts:
    """Raises FalsetrailError for a file that is misnamed, damaged, locked or past a limit."""
    with opened(document) as pdf:
        cause = f"has {len(pdf.pages)} pages; the limit is 1 to {MAX_PAGES}"
        refuse(document, "the PDF", {cause: not 0 < len(pdf.pages) <= MAX_PAGES})
        items, information = list(dictionaries(pdf)), entry(pdf.trailer, "/Info")
        _check_streams(document, items)
        files = (resolved(each) for item in items for each in entry(item, "/EF").values())
        attached = list(dict.fromkeys(map(data_of, files)))
        notes = [
            (_NOTES[key], _text(item[key], key))
            for item in items
            if item is not information and "/ByteRange" not in item
            for key in item
            if key in _NOTES
        ]
        notes += (("attachment", d.decode(errors="replace")) for d in attached if b"\0" not in d)
        metadata = [(key[1:], _text(information[key])) for key in information]
        packets = (data_of(item["/Metadata"]) for item in items if "/Metadata" in item)
        targets = (_text(item[key]) for item in items for key in ("/URI", "/F") if key in item)
        return Parts(
            tuple(filter(None, targets)),
            gather([*metadata, *(pair for packet in packets for pair in _xmp(packet))]),
            gather(notes),
            attached,
            _drawing_sizes(document, pdf),
            [i for i, page in enumerate(pdf.pages) if f"/{OUR_TAG}".encode() in instructions(page)],
            any("/ByteRange" in item and "/Contents" in item for item in items),
        )


def dictionaries(pdf: PdfReader) -> Iterator[Any]:
    """Yield every dictionary and stream that the file still uses, each once."""
    seen, waiting = set[int](), list[Any]([pdf.trailer])
    while waiting:
        if isinstance(item := resolved(waiting.pop()), dict | list) and id(item) not in seen:
            seen.add(id(item))
            if isinstance(item, dict):
                yield item
            waiting += reversed(item.values() if isinstance(item, dict) else item)


def resolved(item: Any) -> Any:
    return item.get_object() if type(item) is IndirectObject else item


def entry(holder: Any, *keys: str) -> Any:
    """Return the dictionary at this path of keys; an empty one where there is none."""
    for key in keys:
        holder = resolved(holder.get(key)) if isinstance(holder, dict) else None
    return holder if isinstance(holder, dict) else {}


def listed(item: Any) -> list[Any]:
    """Return the members of an entry that may be an array, one object or absent."""
    if isinstance(item := resolved(item), list):
        return [resolved(each) for each in item]
    return [] if item is None else [item]


def data_of(stream: Any) -> bytes:
    """Return a stream's decoded bytes. One that cannot be decoded has none, as in a viewer."""
    try:
        return bytes(stream.get_data()) if isinstance(stream, StreamObject) else b""
    except LimitReachedError:
        raise
    except DAMAGE:
        return b""


def instructions(page: Any) -> bytes:
    return b"\n".join(map(data_of, listed(page.get("/Contents"))))


def name_of(written: bytes) -> str:
    """Return a name as pypdf has it in a dictionary. A longer one is an inline picture's data."""
    return NameObject.read_from_stream(io.BytesIO(written[:1000]), None)


def _text(item: Any, key: str = "") -> str:
    """Return the text of a string, or of the streams that a script, a form or a comment may be."""
    if key in ("/JS", "/XFA", "/RC") and isinstance(item, list | StreamObject):
        return b"".join(map(data_of, listed(item))).replace(b"\0", b"").decode(errors="replace")
    if isinstance(item, bytes):
        return item.replace(b"\0", b"").decode(errors="replace")
    return str(item) if isinstance(item, TextStringObject) else ""


def _xmp(packet: bytes) -> Iterator[tuple[str, str]]:
    with suppress(ValueError):
        for element in parse_xml(packet.strip(b"\0")).iter("{*}*"):
            names = (local_name(holder.tag) for holder in (element, *element.iterancestors()))
            name = next((name for name in names if name not in ("li", "Seq", "Bag", "Alt")), "")
            yield f"xmp:{name}", element.text or ""
            yield from ((f"xmp:{local_name(key)}", value) for key, value in element.items())
        return
    yield "xmp", packet.decode(errors="replace")


def _check_streams(document: Document, items: list[Any]) -> None:
    total = 0
    for item in (each for each in items if isinstance(each, StreamObject)):
        if is_picture := item.get("/Subtype") == "/Image":
            sides = (n for key in ("/Width", "/Height") for n in listed(item.get(key))[:1])
            refuse(document, "the PDF", {_TOO_WIDE: math.prod(sides) > MAX_PICTURE_PIXELS})
        # A viewer unpacks a picture's last filter row by row, but the others whole.
        if not is_picture or len(listed(item.get("/Filter"))) > 1:
            total += len(data_of(item))
            refuse(document, "the PDF", {_UNPACKED: total > MAX_UNPACKED_BYTES})


def _drawing_sizes(document: Document, pdf: PdfReader) -> list[int]:
    """Return each page's bytes of instructions, counting a form as often as it is drawn."""
    forms: dict[int, int] = {}

    def size_of(data: bytes, resources: Any, depth: int) -> int:
        refuse(document, "the PDF", {_TOO_DEEP: depth > MAX_FORM_DEPTH})
        size = len(data)
        for name, uses in Counter(_DRAW.findall(data[:MAX_PAGE_BYTES])).items():
            form = entry(resources, "/XObject", name_of(name))
            if form.get("/Subtype") == "/Form" and id(form) not in forms:
                own = entry(form, "/Resources") or resources
                forms[id(form)] = size_of(data_of(form), own, depth + 1)
            size += uses * forms.get(id(form), 0)
        return size

    sizes = [size_of(instructions(page), entry(page, "/Resources"), 0) for page in pdf.pages]
    cause = f"unpacks to more than the limit of {MAX_PAGE_BYTES // MB} MB of text and drawing"
    refuse(document, f"page {sizes.index(max(sizes)) + 1}", {cause: max(sizes) > MAX_PAGE_BYTES})
    refuse(document, "the PDF", {_UNPACKED: sum(sizes) > MAX_UNPACKED_BYTES})
    return sizes
