"""A PDF without its values: the public copy of a guarded file, and a file protected by itself.

Both are new files, built from what the pages draw, harmless links, the bookmarks and a few
properties. A page that holds a value is drawn again as a picture, under a text layer that has
neutral words in the value's place. The public copy also paints the value out of the picture.
"""

import math
import re
import textwrap
from dataclasses import dataclass
from itertools import islice

from PIL import ImageChops
from PIL.ImageFilter import BoxBlur
from pypdfium2 import PdfMatrix

from falsetrail.document import Document
from falsetrail.documents.cutting import PUBLIC_COPY, SINGLE_PAGE, CannotCut, Cutter, Offer
from falsetrail.documents.pdf import contents, objects, pages
from falsetrail.documents.pdf.contents import MOST_PICTURED, SHORT, page_texts
from falsetrail.documents.pdf.lines import Run
from falsetrail.documents.pdf.pages import Link, Sheet, has_mark, sheet_of
from falsetrail.documents.pdf.writing import GROUND, Canvas, File, can_set, encoded
from falsetrail.reading import Check, ocr
from falsetrail.scan import Span

#: Pixels to the point. A file by itself is what people print, so it gets 300 dpi without loss.
_PRINT_SCALE = 300 / 72
#: A public copy's page gets the first scale and quality that fit in so many bytes.
_PUBLIC_SCALES, _MOST_BYTES = ((3, 70), (2.5, 70), (2, 65), (1.5, 50), (1, 30)), 250_000
_PROPERTIES = ("title", "author", "subject", "keywords")
# In points.
_A4, _MARGIN, _BAND, _LINE_SIZE = (595, 842), 72, 20, 10
# Of 255, in the mean of a square point. Resampling stays below this, and another digit is above.
_SAME_LOOK = 80
NOTICE = (
    "The PDF's pages with a contact are now pictures of 300 dpi, whose other text can still be "
    "selected. Its tags, form fields, comments and attached files are gone."
)


@dataclass(frozen=True)
class _Copy:
    document: Document
    cutter: Cutter
    offer: Offer
    #: False for a file by itself, in which people still see the values.
    is_public: bool
    prompt: str = ""

    def written(self) -> bytes:
        """Return the new file. Raises CannotCut if another reader still finds a value in it."""
        document, read = self.document, page_texts(self.document)
        holding = {index for index, (text, _) in enumerate(read) if self.cutter.cuts(text)}
        holding |= {i for i, t in contents.read_otherwise(document).items() if self.cutter.is_in(t)}
        prompted = (holding or {0}) if self.prompt else set()
        most_unread = MOST_PICTURED if self.is_public and not ocr.is_installed() else 0
        unread = {index for index, _ in islice(contents.graphics(document), most_unread)}
        # A font keeps its letters in the order of their first use, which is a trace of the values.
        redrawn = set(range(len(read)) if holding and len(read) <= SHORT else holding)
        redrawn |= {i for i, (_, is_annotated) in enumerate(read) if is_annotated}
        redrawn |= prompted | unread | ({0} if self._line else set())
        file = File(len(read))
        with objects.opened(document) as source, pages.opened(document.data) as pdf:
            for index, page in enumerate(source.pages):
                links = list(map(self._harmless, pages.links_of(pdf, index)))
                if index in redrawn or not (entries := file.copy_page(page)):
                    with sheet_of(pdf, index) as sheet:
                        sheet = sheet.without_text(has_mark)
                        canvas = Canvas(file, sheet.width, sheet.height)
                        gaps = self._write(canvas, sheet, has_line=not index)
                        self._draw(canvas, sheet, gaps, index in unread)
                        canvas.write_prompt(self.prompt if index in prompted else "")
                        entries = canvas.entries(sheet.to_content, sheet.rotation)
                        links += canvas.links(sheet.to_content)
                file.set_page(index, entries, links)
            marks = [(n, self._cleared(title), to) for n, title, to in pages.bookmarks_of(pdf)]
            language = re.fullmatch(r"[a-zA-Z-]{2,12}", str(source.root_object.get("/Lang", "")))
        known = objects.parts_of(document).metadata
        about = {k.title(): self._cleared(known[k]) for k in _PROPERTIES if k in known}
        about["Producer"] = PUBLIC_COPY if self.is_public else "falsetrail"
        copy = document.with_data(file.save(about, marks, language[0] if language else ""))
        self._check(copy)
        return copy.data

    @property
    def _line(self) -> str:
        line = self.offer.line if can_set(self.offer.line) else Offer(self.offer.url).line
        return f"{line} {self.offer.url}".strip() if self.is_public else ""

    def _cleared(self, text: str) -> str:
        return self.cutter.cleared(text, self.offer)

    def _harmless(self, link: Link) -> Link:
        """Point a link that holds a value at the original, or nowhere. Its frame stays."""
        is_script = link.url.lower().lstrip().startswith(("javascript:", "data:"))
        is_cut = is_script or (link.url and self.cutter.cuts(f'"{link.url}"'))
        return link._replace(url=self.offer.url) if is_cut else link

    def _write(self, canvas: Canvas, sheet: Sheet, has_line: bool) -> list[Run]:
        """Write a page's text in its order, with neutral words. Return the runs that were cut."""
        lines, done, gaps = sheet.lines, 0, []
        for span, kind in self.cutter.cuts(lines.text):
            canvas.write(lines.words(Span(done, span.start)))
            words, done = self.offer.neutral(kind), span.end
            words = words if can_set(words) or not self.is_public else Offer().neutral(kind)
            gaps += (runs := [r._replace(end=math.ceil(r.end)) for r in lines.runs(span)])
            for widest in sorted(runs, key=lambda run: run.start - run.end)[:1]:
                room = widest._replace(text=words + " " * lines.text[done : done + 1].isspace())
                if self.is_public:
                    canvas.show(room, self.offer.url)
                else:
                    canvas.write([room])
        canvas.write(lines.words(Span(done, len(lines.text))))
        if has_line and self._line:
            # In the top margin, or above a page that has none.
            if any(word.bounds()[3] > sheet.height - _BAND for word in lines.words()):
                canvas.height += _BAND
            band = Run(self._line, (1, 0), 0, sheet.width, canvas.height - 14, _LINE_SIZE)
            canvas.fill(band, GROUND, -0.6, 1.4)
            canvas.show(band._replace(start=12, end=sheet.width - 12), self.offer.url)
        return gaps

    def _draw(self, canvas: Canvas, sheet: Sheet, gaps: list[Run], is_unread: bool) -> None:
        sheet = sheet.without_graphics() if is_unread else sheet
        for scale, quality in _PUBLIC_SCALES if self.is_public else [(_PRINT_SCALE, None)]:
            picture = sheet.render(scale)
            if is_unread and gaps and picture.getcolors(1):
                raise CannotCut("its pages are pictures, which only OCR could read")
            sheet.paint_over(picture, gaps if self.is_public else ())
            if len((packed := encoded(picture, quality))[1]) < _MOST_BYTES:
                break
        canvas.lay_under(sheet.height, *packed)

    def _check(self, copy: Document) -> None:
        """Read the copy by another extractor, in every string and stream, and as it is drawn."""
        drawn = objects.parts_of(copy).ours
        texts = [contents.contents(copy).searchable_text(), *contents.pypdf_pages(copy, drawn)]
        if any(map(self.cutter.is_in, texts)):
            raise CannotCut("a value could not be told apart from the rest of its page")
        with objects.opened(copy) as pdf:
            items = (item for item in objects.dictionaries(pdf) if item.get("/Subtype") != "/Image")
            if any(map(self.cutter.is_in_bytes, [copy.data, *map(objects.data_of, items)])):
                raise CannotCut("a value is inside a font or a drawing")
        is_seen = self.is_public and ocr.is_installed()
        if is_seen and self.cutter.is_in(contents.read_by_eye(copy).text):
            raise CannotCut("a value is part of a picture")


def cut_out(document: Document, cutter: Cutter, offer: Offer) -> bytes:
    return _Copy(document, cutter, offer, is_public=True).written()


def pictured(document: Document, cutter: Cutter, offer: Offer, prompt: str) -> bytes:
    return _Copy(document, cutter, offer, False, prompt).written()


def single_page(name: str, title: str, offer: Offer) -> bytes:
    """Write one page that leads to the original. It takes nothing from that but its name."""
    sentence = offer.sentence if can_set(offer.sentence) else Offer(offer.url).sentence
    rows = [
        *((line, 24, "") for line in textwrap.wrap(title * can_set(title), 30)),
        *((line, 18, "") for line in textwrap.wrap(sentence, 50)),
        *((line, 18, offer.url) for line in textwrap.wrap(offer.url, 46, break_on_hyphens=False)),
    ]
    canvas, (width, top) = Canvas(file := File(1), *_A4), _A4
    for line, size, url in rows:
        top -= 2 * size
        canvas.show(Run(line, (1, 0), _MARGIN, width - _MARGIN, top - _MARGIN, size), url)
    file.set_page(0, canvas.entries(PdfMatrix()), canvas.links(PdfMatrix()))
    return file.save({"Title": title, "Producer": SINGLE_PAGE})


def same_look(original: Document, copy: Document, cutter: Cutter) -> Check:
    is_public = contents.contents(copy).producer == PUBLIC_COPY
    drawn, fault = objects.parts_of(copy).ours, ""
    with pages.opened(original.data) as before, pages.opened(copy.data) as after:
        if len(before) != len(after):
            fault = f"the number of pages went from {len(before)} to {len(after)}"
        for index in range(0 if fault else len(before)):
            with sheet_of(before, index) as old, sheet_of(after, index) as new:
                # Most pages are as they were, which a small picture shows as well.
                is_same = index not in drawn and old.render(0.3) == new.render(0.3)
                if not is_same and _differ(old, new, cutter if is_public else None):
                    return Check.of("picture", "PDF", f"page {index + 1} looks different")
    return Check.of("picture", "PDF", fault)


def _differ(old: Sheet, new: Sheet, cutter: Cutter | None) -> bool:
    """Compare two pages. With a `cutter`, skip a public copy's cuts, top line and pictures."""
    if abs(old.width - new.width) > 0.1 or not -0.1 < new.height - old.height < _BAND + 0.1:
        return True
    line = Run("", (1, 0), 0, old.width, old.height - _BAND, 1.2 * _BAND)
    runs = [*old.lines.cut_by(cutter), line] if cutter else []
    runs = [r._replace(start=r.start - 2, end=r.end + 2, size=1.2 * r.size + 3) for r in runs]
    scale, blur = (2, 1) if cutter else (_PRINT_SCALE, 0)
    shown = new.render(scale, old.height).convert("L").reduce(2 if cutter else 5)

    def is_changed(sheet: Sheet) -> bool:
        own = sheet.render(scale).convert("L").reduce(2 if cutter else 5)
        changed = ImageChops.difference(*(each.filter(BoxBlur(blur)) for each in (own, shown)))
        sheet.paint_over(changed, runs, 0)
        return bool(changed.point(lambda level: level > _SAME_LOOK).getbbox())

    # Without OCR, a public copy leaves the pictures out.
    return is_changed(old) and (not cutter or is_changed(old.without_graphics()))
