"""Write a new PDF. It holds only what is put in here, and the same input gives the same bytes."""

import io
import re
import textwrap
import zlib
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby, pairwise
from typing import Any
from urllib.parse import quote

from pdfminer.fontmetrics import FONT_METRICS
from PIL import Image
from pypdf.generic import StreamObject
from pypdfium2 import PdfMatrix

from falsetrail.documents.pdf import objects
from falsetrail.documents.pdf.lines import Run
from falsetrail.documents.pdf.objects import OUR_TAG, entry, listed, resolved
from falsetrail.documents.pdf.pages import OUR_PICTURE, Link, Target
from falsetrail.documents.pictures import bare_jpeg

Colour = tuple[float, float, float]
_INK, _LINK, GROUND = (0.2, 0.2, 0.2), (0, 0.2, 0.8), (0.92, 0.95, 1)

#: The fonts that every viewer has know the letters of western Europe only.
_ENCODING = "cp1252"
_HELVETICA = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>"
#: In thousandths of the font's size.
_, _HELVETICA_WIDTHS = FONT_METRICS["Helvetica"]
# Not one of the standard fonts, for which extractors know the widths of Latin letters only.
_UNSEEN_FONT = (
    "/Type/Font/Subtype/TrueType/BaseFont/CourierNewPSMT/Encoding/WinAnsiEncoding/FirstChar 0"
    f"/LastChar 255/Widths[{'600 ' * 256}]/FontDescriptor<</Type/FontDescriptor/Flags 33"
    "/FontName/CourierNewPSMT/FontBBox[0 -200 600 800]/ItalicAngle 0/Ascent 800/Descent -200"
    "/CapHeight 600/StemV 40>>"
)
_UNSEEN_WIDTH = 0.6
#: All that drawing needs of fonts, pictures, forms, colours, functions, patterns and states.
_DRAWING_KEYS = frozenset(
    f"/{key}"
    for key in """
    Type Subtype BaseFont FirstChar LastChar Widths FontDescriptor Encoding BaseEncoding
    Differences ToUnicode DescendantFonts CIDSystemInfo Registry Ordering Supplement DW W DW2 W2
    CIDToGIDMap CMapName WMode UseCMap FontName Flags FontBBox ItalicAngle Ascent Descent CapHeight
    XHeight StemV MissingWidth FontFile FontFile2 FontFile3 Length1 Length2 Length3 FontMatrix BBox
    Matrix Group S CS I K Width Height ColorSpace BitsPerComponent ImageMask Mask SMask Matte Decode
    Interpolate Intent Filter DecodeParms Predictor Colors Columns Rows BlackIs1 EncodedByteAlign
    EndOfLine EndOfBlock EarlyChange ColorTransform JBIG2Globals N Alternate Range WhitePoint
    BlackPoint Gamma FunctionType Domain C0 C1 Functions Bounds Encode Size BitsPerSample Order
    Function ShadingType Coords Extend Background AntiAlias BitsPerCoordinate BitsPerFlag
    VerticesPerRow PatternType PaintType TilingType XStep YStep Shading ExtGState LW LC LJ ML D RI
    OP op OPM SA BM CA ca AIS TK G BC TR Font""".split()
)
_PAGE_KEYS = ("/MediaBox", "/CropBox", "/Rotate", "/UserUnit", "/Group")
_RESOURCES = ("/Font", "/XObject", "/ExtGState", "/ColorSpace", "/Pattern", "/Shading")
_STRING = rb"\((?:[^()\\]|\\.|\((?:[^()\\]|\\.|\((?:[^()\\]|\\.)*\))*\))*\)"
#: What is drawn as it is; a comment; and the properties of marked content.
_UNDRAWN = re.compile(
    rb"(%b|\sID\s.*?\sEI\s)|%%[^\r\n]*|(?:<<(?:%b|[^(])*?>>|%b)\s*(?:(BDC)|(DP))\b"
    % (_STRING, _STRING, objects.NAME),
    re.DOTALL,
)
_PROMPT = re.compile(rb"/%b BMC [^%%]*? EMC" % OUR_TAG.encode())


class _Unusual(Exception):
    """A page draws something that cannot be copied safely, so it must be drawn again."""


def can_set(text: str) -> bool:
    return text.encode(_ENCODING, "ignore").decode(_ENCODING) == text


def numbers(values: Iterable[float]) -> str:
    return " ".join(f"{value:.3f}".rstrip("0").rstrip(".") for value in values)


class File:
    """A PDF that is being written. Adding an object returns its reference, such as "7 0 R"."""

    def __init__(self, count: int) -> None:
        # The pages come first, so that a link can name any of them.
        self._bodies, self._count = [b""] * (count + 1), count
        self._copied: dict[int, str] = {}

    def add(self, body: str, data: bytes | None = None, number: int = 0) -> str:
        """Add an object, or with `data` a stream, whose dictionary has the entries `body`."""
        if not number:
            self._bodies.append(b"")
        if data is not None:
            body = f"<<{body}/Length {len(data)}>>stream\n{data.decode('latin-1')}\nendstream"
        self._bodies[number - 1] = body.encode("latin-1")
        return f"{number or len(self._bodies)} 0 R"

    def packed(self, entries: str, data: bytes) -> str:
        return self.add(f"{entries}/Filter/FlateDecode", zlib.compress(data))

    def set_page(self, index: int, entries: str, links: Iterable[Link]) -> None:
        own = f"/Parent {self._count + 1} 0 R/Annots[{' '.join(map(self._link, links))}]"
        self.add(f"<</Type/Page{own}{entries}>>", number=index + 1)

    def copy_page(self, page: Any) -> str:
        """Return the entries of a page that draws what this one does; "" if that is not safe."""
        size, copied = len(self._bodies), dict(self._copied)
        try:
            data, resources = self._drawing(objects.instructions(page), entry(page, "/Resources"))
            own = "".join(f"{key} {self._copy(page[key])}" for key in _PAGE_KEYS if key in page)
        except (_Unusual, RecursionError):
            self._bodies, self._copied = self._bodies[:size], copied
            return ""
        return f"{own}{resources}/Contents {self.packed('', data)}"

    def save(
        self,
        information: Mapping[str, str],
        bookmarks: Sequence[tuple[int, str, Target | None]] = (),
        language: str = "",
    ) -> bytes:
        kids = " ".join(f"{number} 0 R" for number in range(1, self._count + 1))
        tree = self.add(f"<</Type/Pages/Count {self._count}/Kids[{kids}]>>", number=self._count + 1)
        own = self._outline(bookmarks) + f"/Lang({language})" * bool(language)
        root = self.add(f"<</Type/Catalog/Pages {tree}{own}>>")
        properties = "".join(f"/{key}{_string(text)}" for key, text in information.items())
        about = self.add(f"<<{properties}>>")
        file, offsets = bytearray(b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n"), ["0000000000 65535 f \n"]
        for number, body in enumerate(self._bodies, start=1):
            offsets.append(f"{len(file):010} 00000 n \n")
            file += b"%d 0 obj\n%b\nendobj\n" % (number, body)
        trailer = f"trailer\n<</Size {len(offsets)}/Root {root}/Info {about}>>\nstartxref\n"
        end = f"xref\n0 {len(offsets)}\n{''.join(offsets)}{trailer}{len(file)}\n%%EOF\n"
        return bytes(file) + end.encode()

    def _link(self, link: Link) -> str:
        address = quote(link.url, safe=":/?#[]@!$&'+,*;=%~")
        action = f"/A<</S/URI/URI({address})>>" if address else _destination(link.target)
        look = f"/Border[0 0 {numbers(link.frame[:1])}]/C[{numbers(link.frame[1:])}]/F 4"
        return self.add(f"<</Type/Annot/Subtype/Link/Rect[{numbers(link.bounds)}]{look}{action}>>")

    def _outline(self, bookmarks: Sequence[tuple[int, str, Target | None]]) -> str:
        if not bookmarks:
            return ""
        root, path = len(self._bodies) + 1, [len(self._bodies) + 1]
        entries, children = {root: ""}, dict[int, list[int]]()
        for number, (depth, title, target) in enumerate(bookmarks, start=root + 1):
            path[depth + 1 :] = [number]
            children.setdefault(path[-2], []).append(number)
            entries[number] = f"/Title{_string(title)}/Parent {path[-2]} 0 R{_destination(target)}"
        for parent, own in children.items():
            count = len(own) if parent == root else -len(own)
            entries[parent] += f"/First {own[0]} 0 R/Last {own[-1]} 0 R/Count {count}"
            for one, other in pairwise(own):
                entries[one] += f"/Next {other} 0 R"
                entries[other] += f"/Prev {one} 0 R"
        self._bodies += (f"<<{each}>>".encode() for each in entries.values())
        return f"/Outlines {root} 0 R"

    def _drawing(self, data: bytes, resources: Any) -> tuple[bytes, str]:
        """Return instructions without what they do not draw, and the resources that they use."""
        if re.search(rb"/OC[\s/]|/DCT", data):
            raise _Unusual
        if b"%" in data or b"BDC" in data or b"DP" in data:
            data = _UNDRAWN.sub(
                lambda m: m[1] or (b" BMC" if m[2] else b" MP" if m[3] else b""), data
            )
        data = _PROMPT.sub(b"", data)
        # Each keeps its spelling, since pypdf would write it in UTF-8.
        names = dict.fromkeys(re.findall(objects.NAME, data))
        used = {objects.name_of(name): name.decode("latin-1") for name in names}
        groups = ""
        for kind in _RESOURCES:
            items = ((name, item) for name, item in entry(resources, kind).items() if name in used)
            members = "".join(f"{used[n]} {self._copy(item, resources)}" for n, item in items)
            groups += f"{kind}<<{members}>>" * bool(members)
        return data, f"/Resources<<{groups}>>"

    def _copy(self, item: Any, resources: Any = None, is_glyph: bool = False) -> str:
        item = resolved(item)
        if isinstance(item, list):
            return f"[{' '.join(self._copy(each) for each in item)}]"
        if not isinstance(item, dict):
            return "null" if item is None else _written(item)
        if id(item) not in self._copied:
            self._copied[id(item)] = self._copy_dictionary(item, resources, is_glyph)
        return self._copied[id(item)]

    def _copy_dictionary(self, item: Any, resources: Any, is_glyph: bool) -> str:
        filters = listed(item.get("/Filter"))
        is_jpeg = filters == ["/DCTDecode"]
        if "/OC" in item or (not is_jpeg and {"/JPXDecode", "/DCTDecode", "/DCT"} & {*filters}):
            raise _Unusual
        is_drawing = is_glyph or item.get("/Subtype") == "/Form" or "/PaintType" in item
        keys = _DRAWING_KEYS - {"/Filter", "/DecodeParms"} if is_drawing else _DRAWING_KEYS
        entries = "".join(f"{key} {self._copy(item[key])}" for key in item if key in keys)
        if glyphs := entry(item, "/CharProcs").items():
            if any(entry(item, "/Resources", kind) for kind in _RESOURCES):
                raise _Unusual
            own = (f"{_written(name)} {self._copy(each, None, True)}" for name, each in glyphs)
            entries += f"/CharProcs<<{''.join(own)}>>"
        if not isinstance(item, StreamObject):
            return self.add(f"<<{entries}>>")
        if is_drawing:
            resources = entry(item, "/Resources") or resources
            data, used = self._drawing(objects.data_of(item), resources)
            return self.packed(entries + used * (not is_glyph), data)
        # The base class gives the bytes as they are packed.
        data = StreamObject.get_data(item)
        return self.add(entries, bare_jpeg(data) if is_jpeg else data)


class Canvas:
    """A page that we draw. Its coordinates are those of a `Run`."""

    def __init__(self, file: File, width: float, height: float) -> None:
        self._file, self.width, self.height = file, width, height
        self._steps, self._links, self._picture = list[str](), list[tuple[Run, str]](), ""
        #: For each font of unseen text, its letters' codes.
        self._fonts = [{chr(code): code for code in range(32, 127)}]

    def lay_under(self, height: float, entries: str, data: bytes) -> None:
        """Put a picture of the page under all else."""
        self._picture = f"/XObject<</P {self._file.add(entries, data)}>>"
        # A hair inside the page, or rounding makes a viewer stretch it by a pixel.
        place = numbers((self.width - 0.02, 0, 0, height - 0.02, 0.01, 0.01))
        self._steps.insert(0, f"/{OUR_PICTURE} BMC q {place} cm /P Do Q EMC")

    def fill(self, run: Run, colour: Colour, low: float, high: float) -> None:
        """Fill a run's length, between two heights that are parts of its size."""
        box = (0, low * run.size, run.end - run.start, (high - low) * run.size)
        self._steps.append(f"q {numbers(colour)} rg {_place(run)} cm {numbers(box)} re f Q")

    def show(self, room: Run, url: str) -> None:
        """Set words in the room that they have: smaller by up to a third, and then narrower."""
        length = max(room.end - room.start, 1)
        width = sum(_HELVETICA_WIDTHS.get(char, 600) for char in room.text.strip()) / 1000
        size = max(min(room.size, length / width), 0.66 * room.size)
        run = room._replace(size=size, end=room.start + min(length, size * width))
        self.fill(run, GROUND, -0.24, 0.84)
        stretch = 100 * (run.end - run.start) / (size * width)
        state = f"{numbers(_LINK if url else _INK)} rg 0 Tr /F {size:.2f} Tf {stretch:.1f} Tz"
        text = run.text.encode(_ENCODING, "replace").hex()
        self._steps.append(f"BT {state} {_place(run)} Tm <{text}> Tj ET")
        if url:
            self.fill(run, _LINK, -0.16, -0.1)
            self._links.append((run, url))

    def write(self, words: Iterable[Run]) -> None:
        """Add text that paints nothing, for selecting, searching and speech."""
        for run, following in pairwise([*words, None]):
            if not run or not (text := "".join(filter(str.isprintable, run.text))).strip():
                continue
            # A space reaches the next word, so that no extractor adds another.
            is_next = following and run.adjoins(following) and following.start > run.end
            room = following.start - run.end if following and is_next else 0.2 * run.size
            length = max(run.end - run.start, 0.1) + room * text.endswith(" ")
            stretch = 100 * length / (run.size * _UNSEEN_WIDTH * len(text))
            shown = (
                f"/U{font} {run.size:.2f} Tf <{bytes(code for _, code in codes).hex()}> Tj"
                for font, codes in groupby(map(self._code, text), key=lambda each: each[0])
            )
            self._steps.append(f"BT 3 Tr {stretch:.1f} Tz {_place(run)} Tm {' '.join(shown)} ET")

    def write_prompt(self, prompt: str) -> None:
        """Add the prompt at the page's foot, as an artifact, which screen readers skip."""
        columns = max(int((self.width - 8) / _UNSEEN_WIDTH), 40)
        lines = textwrap.wrap(prompt, columns, break_long_words=False, break_on_hyphens=False)
        # Table-aware extractors interleave lines that are within 3 points of each other.
        for number, line in enumerate(lines):
            self._steps.append(f"/Artifact BMC /{OUR_TAG} BMC")
            end, baseline = 4 + _UNSEEN_WIDTH * len(line), 4 * (len(lines) - number)
            self.write([Run(line, (1, 0), 4, end, baseline, 1)])
            self._steps.append("EMC EMC")

    def links(self, to_content: PdfMatrix) -> list[Link]:
        return [Link(to_content.on_rect(*run.bounds()), url) for run, url in self._links]

    def entries(self, to_content: PdfMatrix, rotation: int = 0) -> str:
        fonts = "".join(f"/U{n} {self._font(codes)}" for n, codes in enumerate(self._fonts))
        drawing = " ".join([f"{numbers(to_content.get())} cm", *self._steps]).encode()
        box = numbers(to_content.on_rect(0, 0, self.width, self.height))
        return (
            f"/MediaBox[{box}]/Rotate {rotation}/Contents {self._file.packed('', drawing)}"
            f"/Resources<</Font<</F{_HELVETICA}{fonts}>>{self._picture}>>"
        )

    def _code(self, char: str) -> tuple[int, int]:
        for number, codes in enumerate(self._fonts):
            if char in codes:
                return number, codes[char]
        if len(self._fonts[-1]) == 256 - 32:
            self._fonts.append({" ": 32})
        self._fonts[-1][char] = 32 + len(self._fonts[-1])
        return self._code(char)

    def _font(self, codes: Mapping[str, int]) -> str:
        pairs = "".join(
            f"1 beginbfchar\n<{code:02x}> <{char.encode('utf-16-be').hex()}>\nendbfchar\n"
            for char, code in codes.items()
        )
        table = (
            "/CIDInit /ProcSet findresource begin\n12 dict begin\nbegincmap\n"
            "/CMapName /Adobe-Identity-UCS def\n/CMapType 2 def\n"
            f"1 begincodespacerange\n<00> <ff>\nendcodespacerange\n{pairs}"
            "endcmap\nCMapName currentdict /CMap defineresource pop\nend\nend\n"
        )
        letters = self._file.packed("", table.encode())
        return self._file.add(f"<<{_UNSEEN_FONT}/ToUnicode {letters}>>")


def encoded(picture: Image.Image, quality: int | None = None) -> tuple[str, bytes]:
    """Return a picture's entries and data: exact, or with a `quality` in fewer bytes."""
    own = f"/Subtype/Image/Width {picture.width}/Height {picture.height}/BitsPerComponent 8"
    # Sixteen levels are enough for the edges of letters.
    coarse = picture.point(lambda level: (level + 8) // 17 * 17) if quality else picture
    colours: list[Any] = coarse.getcolors(256) or []
    table, space = bytes(level for _, colour in colours for level in colour), "/DeviceRGB"
    if table and table[::3] == table[1::3] == table[2::3]:
        coarse, space = coarse.getchannel(0), "/DeviceGray"
    elif table and quality:
        (palette := Image.new("P", (1, 1))).putpalette(table)
        coarse = coarse.quantize(palette=palette, dither=Image.Dither.NONE)
        space = f"[/Indexed/DeviceRGB {len(colours) - 1}<{table.hex()}>]"
    elif quality:
        picture.save(file := io.BytesIO(), "JPEG", quality=quality, optimize=True)
        return f"{own}/ColorSpace{space}/Filter/DCTDecode", file.getvalue()
    return f"{own}/ColorSpace{space}/Filter/FlateDecode", zlib.compress(coarse.tobytes())


def _place(run: Run) -> str:
    x, y = run.direction
    return numbers((x, y, -y, x, *run.point(run.start)))


def _destination(target: Target | None) -> str:
    if not target:
        return ""
    height = numbers([target[1]]) if target[1] else "null"
    return f"/Dest[{target[0] + 1} 0 R/XYZ null {height} null]"


def _string(text: str) -> str:
    return f"<feff{text.encode('utf-16-be', 'replace').hex()}>"


def _written(item: Any) -> str:
    item.write_to_stream(file := io.BytesIO())
    return file.getvalue().decode("latin-1")
