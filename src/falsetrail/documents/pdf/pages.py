"""Read and draw a PDF's pages, with their annotations made a part of them.

pdfium is not thread-safe, even across documents, so every use of it goes through `opened`.
"""

import ctypes
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import pypdfium2 as pdfium
import pypdfium2.raw as raw
from PIL import Image, ImageChops, ImageDraw, ImageOps
from pypdfium2 import PdfMatrix

from falsetrail.document import Document
from falsetrail.documents.contents import by_content, refuse
from falsetrail.documents.pdf.lines import Lines, Run, tidied
from falsetrail.documents.pdf.objects import MAX_FORM_DEPTH, OUR_TAG, parts_of
from falsetrail.documents.pictures import marked, png
from falsetrail.errors import FalsetrailError
from falsetrail.scan import Details
from falsetrail.scan.known import locate_all

T = TypeVar("T")
#: A dense page of a dictionary has 15,000.
MAX_PAGE_CHARACTERS = 100_000
#: Pixels to the point: 144 dpi, at which OCR reads a footer's small print.
SCALE = 2.0
#: The marked-content tag around the picture of a page that we drew again.
OUR_PICTURE = f"{OUR_TAG}Page"
# In points. A poster is drawn smaller, so that no page size can exhaust the memory.
_LONGEST_SIDE = 1200
# The outlines of a short phone number have more segments than this, and a row of it more edges.
_SEGMENTS, _EDGES = 120, 14
_TURNS = {0: (1, 0, 0, 1), 90: (0, 1, -1, 0), 180: (-1, 0, 0, -1), 270: (0, -1, 1, 0)}
_LOCK = threading.RLock()

#: A page's index, and how far up on it; None for its top.
Target = tuple[int, float | None]


class Link(NamedTuple):
    #: In the coordinates of the page's content.
    bounds: tuple[float, ...]
    url: str
    target: Target | None = None
    #: The width of its frame, then the frame's colour.
    frame: tuple[float, ...] = (0,)


class Sheet:
    """One open page."""

    def __init__(self, page: Any, is_annotated: bool) -> None:
        self._page, self.is_annotated = page, is_annotated
        self.width, self.height = page.get_size()
        left, bottom, right, top = page.get_bbox()
        self.rotation = page.get_rotation()
        corner = ((left, bottom), (right, bottom), (right, top), (left, top))[self.rotation // 90]
        #: From the page as it is shown, with its origin at the lower left, to its content.
        self.to_content = PdfMatrix(*_TURNS[self.rotation], *corner)

    @cached_property
    def lines(self) -> Lines:
        a, b, c, d, e, f = self.to_content.get()
        return Lines(self._page, PdfMatrix(a, c, b, d, -e * a - f * b, -e * c - f * d))

    def text_layer(self) -> str:
        return tidied(self._page.get_textpage().get_text_range())

    def without_text(self, is_dropped: Callable[[Any], bool]) -> "Sheet":
        for each in self._objects(raw.FPDF_PAGEOBJ_TEXT):
            if is_dropped(each):
                raw.FPDFPageObj_SetIsActive(each, False)
        return self

    def without_graphics(self) -> "Sheet":
        """Leave out the pictures, and the outlines if they are enough to spell a contact."""
        outlines = self._outlines()
        for each in (*self._objects(raw.FPDF_PAGEOBJ_IMAGE), *outlines):
            raw.FPDFPageObj_SetIsActive(each, False)
        return self

    def render(self, scale: float = SCALE, height: float = 0) -> Image.Image:
        """Draw the page, or this much of it from the bottom."""
        height = min(height or self.height, self.height)
        scale *= min(1, _LONGEST_SIDE / max(self.width, height))
        crop = (0, 0, 0, self.height - height)
        with closing(self._page.render(scale=scale, crop=crop)) as bitmap:
            picture: Image.Image = bitmap.to_pil().convert("RGB")
            return picture

    def paint_over(
        self, picture: Image.Image, runs: Iterable[Run], colour: int | None = None
    ) -> None:
        """Cover these runs on a picture of the page, by default in the colour behind them."""
        across, up = picture.width / self.width, picture.height / self.height
        for run in runs:
            corners = [(x * across, (self.height - y) * up) for x, y in run.corners()]
            xs, ys = zip(*corners, strict=True)
            box = min(xs), min(ys), max(xs) + 1, max(ys) + 1
            if box[2] - box[0] < 2 * picture.width and box[3] - box[1] < 2 * picture.height:
                patch = picture.crop(box)
                behind: Any = max(patch.getcolors(patch.width * patch.height) or [(0, 0)])[1]
                ImageDraw.Draw(picture).polygon(corners, behind if colour is None else colour)

    def graphics(self) -> bytes | None:
        """Return a PNG of the page without its text, if a picture or outline could be writing."""
        pictures = list(self._objects(raw.FPDF_PAGEOBJ_IMAGE))
        if not pictures and not self._outlines():
            return None
        # On a page that we drew, the text layer says which ink is text. Neutral words do not.
        is_ours = any(has_mark(each, OUR_PICTURE) for each in pictures)
        words = [
            # Our words share their length with the space after them.
            w._replace(end=w.end + (w.end - w.start) / len(w.text.strip()), size=1.2 * w.size)
            for w in (self.lines.words() if is_ours else ())
            if "[" not in w.text and "]" not in w.text
        ]
        self.paint_over(picture := self.without_text(lambda _: True).render(), words)
        grey = picture.convert("L")
        steps = ImageChops.difference(grey, ImageChops.offset(grey, 1, 0))
        edges = steps.point(lambda step: 255 * (step > 24)).convert("F")
        rows = edges.resize((1, edges.height), Image.Resampling.BOX)
        # A rule, a frame or a plain ground has few edges in any row.
        if sorted(memoryview(rows.tobytes()).cast("f"))[-6:][0] * edges.width < 255 * _EDGES:
            return None
        return png(ImageOps.expand(picture.crop(edges.getbbox()), 16, "white"), effort=1)

    def lone_line(self, scale: float) -> tuple[Image.Image, float] | None:
        """Return the page's one line on a clear ground, and its depth below the baseline."""
        text = self._page.get_textpage()
        shown = [at for at in range(text.count_chars()) if text.get_text_range(at, 1).strip()]
        if not shown:
            return None
        x, y = ctypes.c_double(), ctypes.c_double()
        raw.FPDFText_GetCharOrigin(text, shown[0], x, y)
        right = max(text.get_charbox(at, loose=True)[2] for at in shown)
        inks = [text.get_charbox(at) for at in shown]
        bottom, top = min(y.value, *(ink[1] for ink in inks)), max(ink[3] for ink in inks)
        for path in self._objects(raw.FPDF_PAGEOBJ_PATH):
            left, low, end, high = path.get_bounds()
            # A paragraph's shading or border is the line's length. An underline is the word's.
            if end - left > right - x.value + 4:
                raw.FPDFPageObj_SetIsActive(path, False)
            else:
                bottom, top = min(bottom, low), max(top, high)
        crop = (x.value, bottom - 2 / scale, self.width - right, self.height - top - 2 / scale)
        with closing(self._page.render(scale=scale, crop=crop, fill_color=(0, 0, 0, 0))) as bitmap:
            return bitmap.to_pil().copy(), y.value - crop[1]

    def _objects(self, kind: int) -> Iterator[Any]:
        yield from self._page.get_objects([kind], max_depth=MAX_FORM_DEPTH + 1)

    def _outlines(self) -> list[Any]:
        paths = [(p, raw.FPDFPath_CountSegments(p)) for p in self._objects(raw.FPDF_PAGEOBJ_PATH)]
        curves = [(path, count) for path, count in paths if count > 8]
        return [path for path, _ in curves] if sum(n for _, n in curves) >= _SEGMENTS else []


@contextmanager
def opened(data: bytes) -> Iterator[Any]:
    with _LOCK, closing(pdfium.PdfDocument(data)) as pdf:
        pdf.init_forms()
        yield pdf


@contextmanager
def sheet_of(pdf: Any, index: int) -> Iterator[Sheet]:
    """Give one page. Its stamps, comments and form fields are then no longer annotations."""
    page, kinds = pdf[index], set()
    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        kinds.add(raw.FPDFAnnot_GetSubtype(annotation := raw.FPDFPage_GetAnnot(page, number)))
        raw.FPDFPage_CloseAnnot(annotation)
    if is_annotated := bool(kinds - {raw.FPDF_ANNOT_LINK}):
        # Drawing makes up the looks of those that bring none.
        Sheet(page, is_annotated).render(0.01)
        raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
        page.close()
        page = pdf[index]
    with closing(page):
        yield Sheet(page, is_annotated)


def each_sheet(
    data: bytes, read: Callable[[Sheet], T], indexes: Iterable[int] | None = None
) -> list[T]:
    """Return what `read` makes of each of these pages, by default of all."""
    results = []
    with opened(data) as pdf:
        for index in range(len(pdf)) if indexes is None else indexes:
            with sheet_of(pdf, index) as sheet:
                results.append(read(sheet))
    return results


@by_content
def check_pdf(document: Document) -> None:
    """Refuse a file that is misnamed, truncated, locked or past the limits."""
    sizes = parts_of(document).sizes
    cause = f"more than the limit of {MAX_PAGE_CHARACTERS:,} characters"
    try:
        with opened(document.data) as pdf:
            refuse(document, "the PDF", {"is damaged (its pages)": len(pdf) != len(sizes)})
            # A character takes at least a byte, so only large pages need counting.
            for index in (index for index, size in enumerate(sizes) if size > MAX_PAGE_CHARACTERS):
                with sheet_of(pdf, index) as sheet:
                    is_long = len(sheet.text_layer()) > MAX_PAGE_CHARACTERS
                refuse(document, f"page {index + 1} has", {cause: is_long})
    except pdfium.PdfiumError as error:
        raise FalsetrailError(f"{document.name}: the PDF is damaged ({error})") from error


def pdf_text(data: bytes) -> str:
    """Return the whole text layer, as Chrome's PDF viewer selects it."""
    return "\n".join(each_sheet(data, Sheet.text_layer))


def has_mark(drawn: Any, tag: str = OUR_TAG) -> bool:
    wanted = f"{tag}\0".encode("utf-16-le")
    name, size = (ctypes.c_ushort * (len(wanted) // 2))(), ctypes.c_ulong()
    for index in range(raw.FPDFPageObj_CountMarks(drawn)):
        mark = raw.FPDFPageObj_GetMark(drawn, index)
        if raw.FPDFPageObjMark_GetName(mark, name, len(wanted), size) and bytes(name) == wanted:
            return True
    return False


def is_invisible(drawn: Any) -> bool:
    return bool(raw.FPDFTextObj_GetTextRenderMode(drawn) == raw.FPDF_TEXTRENDERMODE_INVISIBLE)


def links_of(pdf: Any, index: int) -> list[Link]:
    links, position, link = [], ctypes.c_int(), raw.FPDF_LINK()
    with closing(pdf[index]) as page:
        while raw.FPDFLink_Enumerate(page, position, link):
            box, url = raw.FS_RECTF(), ctypes.create_string_buffer(4096)
            raw.FPDFLink_GetAnnotRect(link, box)
            raw.FPDFAction_GetURIPath(pdf, raw.FPDFLink_GetAction(link), url, len(url))
            annotation, width = raw.FPDFLink_GetAnnot(page, link), ctypes.c_float()
            raw.FPDFAnnot_GetBorder(annotation, ctypes.c_float(), ctypes.c_float(), width)
            colour = [ctypes.c_uint() for _ in range(4)]
            raw.FPDFAnnot_GetColor(annotation, raw.FPDFANNOT_COLORTYPE_Color, *colour)
            raw.FPDFPage_CloseAnnot(annotation)
            frame = (width.value, *(each.value / 255 for each in colour[:3]))
            bounds = (box.left, box.bottom, box.right, box.top)
            target = _target(pdf, raw.FPDFLink_GetDest(pdf, link))
            links.append(Link(bounds, url.value.decode(errors="replace"), target, frame))
    return links


def bookmarks_of(pdf: Any) -> list[tuple[int, str, Target | None]]:
    """Return each bookmark's depth, title and target."""
    return [
        (each.level, each.get_title(), _target(pdf, raw.FPDFBookmark_GetDest(pdf, each)))
        for each in pdf.get_toc()
    ]


def marked_first_page(data: bytes, leaks: Details) -> bytes:
    """Return a PNG for a report, with a frame around each of these values."""
    with opened(data) as pdf, sheet_of(pdf, 0) as sheet:
        picture, lines, high = sheet.render(), sheet.lines, sheet.height
        runs = [run for *_, span in locate_all(lines.text, leaks) for run in lines.runs(span)]
    boxes = ((a, high - d, c, high - b) for a, b, c, d in map(Run.bounds, runs))
    return png(marked(png(picture, 1), ([e * picture.height / high for e in box] for box in boxes)))


def _target(pdf: Any, destination: Any) -> Target | None:
    if not destination or (index := raw.FPDFDest_GetDestPageIndex(pdf, destination)) < 0:
        return None
    mode, place = pdfium.PdfDest(destination, pdf).get_view()
    at = {raw.PDFDEST_VIEW_XYZ: 1, raw.PDFDEST_VIEW_FITH: 0}.get(mode, len(place))
    return (index, (place[at] or None) if at < len(place) else None) if index < len(pdf) else None
