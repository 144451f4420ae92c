"""A Word file without its values: the public copy of a guarded file, and one protected by itself.

Both are reduced to what their pages draw. In a value's place the public copy has neutral words. A
file by itself has a picture of it, and the neutral words as hidden text.
"""

import re
from collections.abc import Iterator
from copy import deepcopy
from itertools import groupby
from xml.sax.saxutils import escape

from lxml import etree
from PIL import ImageStat

from falsetrail.document import Document
from falsetrail.documents.cutting import PUBLIC_COPY, SINGLE_PAGE, CannotCut, Cutter, Offer
from falsetrail.documents.pdf.pages import Sheet, each_sheet
from falsetrail.documents.pictures import png
from falsetrail.documents.safe_xml import Element, local_name, parse_xml
from falsetrail.documents.word import office, runs
from falsetrail.documents.word.cleaning import Cleaner
from falsetrail.documents.word.contents import OUR_PICTURE, contents
from falsetrail.documents.word.package import RELATED, Package, W, open_package
from falsetrail.documents.word.runs import content_of, detach, new_element, set_text
from falsetrail.errors import FalsetrailError, UnavailableError
from falsetrail.reading import Check, ocr

_MAIN_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"
_GROUND = '<w:shd w:val="clear" w:color="auto" w:fill="EBF2FF"/>'
_LINK_LOOK = f'<w:color w:val="0033CC"/><w:u w:val="single"/>{_GROUND}'
#: Word refuses a run whose properties are out of this order.
_LOOK_ORDER = ("rFonts", "b", "i", "color", "sz", "szCs", "u", "shd")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
NOTICE = (
    "The Word file's comments, tracked changes, hidden text, controls and embedded files are gone. "
    "A contact in a chart, WordArt or an equation gave way to words such as [email address]."
)
# As a part of the values' ink. Shrinking a picture darkens it a little.
_SAME_INK = 0.4
_EMU = 12_700
_DRAWINGS = "http://schemas.openxmlformats.org/drawingml/2006"
_PICTURE = (
    f'<w:drawing xmlns:w="{W[1:-1]}" xmlns:r="{RELATED}" xmlns:a="{_DRAWINGS}/main" '
    f'xmlns:wp="{_DRAWINGS}/wordprocessingDrawing" xmlns:pic="{_DRAWINGS}/picture">'
    '<wp:inline distT="0" distB="0" distL="0" distR="0"><wp:extent cx="{width}" cy="{height}"/>'
    '<wp:docPr id="{id}" name="Picture" descr="{words}"/>'
    f'<a:graphic><a:graphicData uri="{_DRAWINGS}/picture"><pic:pic><pic:nvPicPr>'
    '<pic:cNvPr id="0" name="Picture"/><pic:cNvPicPr/></pic:nvPicPr><pic:blipFill>'
    '<a:blip r:embed="{link}"/><a:stretch><a:fillRect/></a:stretch></pic:blipFill><pic:spPr>'
    '<a:xfrm><a:off x="0" y="0"/><a:ext cx="{width}" cy="{height}"/></a:xfrm>'
    '<a:prstGeom prst="rect"><a:avLst/></a:prstGeom></pic:spPr></pic:pic></a:graphicData>'
    "</a:graphic></wp:inline></w:drawing>"
)
#: Above the ids that Word gives its own drawings in a session, and below its limit.
_FIRST_ID = 2_100_000_000


def cut_out(document: Document, cutter: Cutter, offer: Offer) -> bytes:
    package = open_package(document)
    cleaner = Cleaner(package, cutter, offer, drops_pictures=not ocr.is_installed())
    cleaner.clean_markup()
    for part, kind, own in _values(package, cutter):
        first = next((run for run in own if content_of(run).tag == f"{W}t"), own[0])
        is_linked = [*first.iterancestors(f"{W}hyperlink")]
        words = _run(offer.neutral(kind), _LINK_LOOK if offer.url else "", first)
        first.addprevious(words if is_linked else _link(package, part, words, offer))
        for run in own:
            if content_of(run).tag not in (f"{W}br", f"{W}cr"):
                detach(run)
    if offer.line:
        size = '<w:sz w:val="20"/>'
        line = _run(f"{offer.line} {offer.url}".strip(), _LINK_LOOK + size if offer.url else size)
        package.body.insert(0, _paragraph(_link(package, package.main, line, offer)))
    return _checked(document.with_data(cleaner.packed(PUBLIC_COPY)), cutter)


def pictured(document: Document, cutter: Cutter, offer: Offer, prompt: str) -> bytes:
    cleaner = Cleaner(package := open_package(document), cutter, offer, keeps_the_look=True)
    cleaner.clean_markup()
    _picture_values(document, package, cutter, offer)
    if prompt:
        # Its mark is hidden too, so that it takes no room.
        last = _paragraph(_run(prompt, "<w:vanish/>"), "<w:rPr><w:vanish/></w:rPr>")
        for element in (last, last[-1]):
            element.set(*runs.OUR_MARK)
        package.body.insert(len(package.body) - len(package.body.findall(f"{W}sectPr")), last)
    return _checked(document.with_data(cleaner.packed("falsetrail")), cutter)


def single_page(name: str, title: str, offer: Offer) -> bytes:
    """It depends on nothing of the original but its name."""
    package = Package()
    package.trees[package.main] = new_element("document", "<w:body/>")
    package.types[package.main] = _MAIN_TYPE
    way = _link(package, package.main, _run(offer.url, _LINK_LOOK), offer)
    rows = _run(title, '<w:b/><w:sz w:val="36"/>'), _run(offer.sentence), way
    package.body.extend(_paragraph(row, '<w:spacing w:after="200"/>') for row in rows)
    package.describe({"lastModifiedBy": SINGLE_PAGE})
    return package.save()


def texts(original: Document, copy: Document) -> list[tuple[str, str]]:
    return [(contents(original).text, contents(copy).text)]


def same_look(original: Document, copy: Document, cutter: Cutter) -> Check:
    """In a public copy, words of another length move the text after them: it must only open."""
    try:
        printed, is_public = office.as_pdf(copy), contents(copy).producer == PUBLIC_COPY
        fault = "" if is_public else _ink_change(office.as_pdf(original), printed, cutter)
    except UnavailableError as error:
        return Check("picture", "LibreOffice", "unknown", str(error))
    except FalsetrailError as error:
        fault = str(error)
    return Check.of("picture", "LibreOffice", fault)


def _checked(copy: Document, cutter: Cutter) -> bytes:
    """Read the copy as we read the original, as bare XML, and byte by byte."""
    package = open_package(copy)
    stripped = (re.sub("<[^>]*>", "", package.parts[name].decode()) for name in package.stories())
    read = [contents(copy).searchable_text(), *stripped, *package.parts]
    if any(map(cutter.is_in, read)) or any(map(cutter.is_in_bytes, package.parts.values())):
        raise CannotCut("a value could not be told apart from the rest of it")
    return copy.data


def _values(package: Package, cutter: Cutter) -> Iterator[tuple[str, str, list[Element]]]:
    """Yield the part, the kind and the runs of each stretch that goes."""
    for name, root in package.stories().items():
        found = list(runs.pieces(root, fallbacks=True))
        cuts = cutter.cuts("".join(piece.text for piece in found))
        every = runs.isolated(found, [cut.span for cut in cuts])
        yield from ((name, cut.kind, own) for cut, own in zip(cuts, every, strict=True) if own)


def _picture_values(document: Document, package: Package, cutter: Cutter, offer: Offer) -> None:
    """A picture for each word. Spaces stay text, so that lines break where they did."""
    words: list[tuple[str, Element, str]] = []
    for part, kind, own in _values(package, cutter):
        own[0].addprevious(_run(spoken := offer.neutral(kind), "<w:vanish/>"))
        # Neighbours that look the same are drawn as one, so that their letters keep their kerning.
        for first, *rest in [list(same) for look, same in groupby(own, _look) if look]:
            text = "".join(content_of(run).text or "" for run in (first, *rest))
            for word in re.findall(r"\S+|\s+", text):
                first.addprevious(new := runs.run_like(first, set_text(new_element("t"), word)))
                if word.strip():
                    words.append((part, new, spoken))
                    spoken = ""
            for run in (first, *rest):
                detach(run)
    pictures = office.pictures_of(document, [run for _, run, _ in words]) if words else []
    for (part, run, spoken), drawn in zip(words, pictures, strict=True):
        if drawn is None:
            detach(run)
            continue
        (picture, descent), number = drawn, len(package.parts)
        package.parts[name := f"word/media/{OUR_PICTURE}new{number}.png"] = png(picture)
        drawing = _PICTURE.format(
            width=round(picture.width / office.WORD_SCALE * _EMU),
            height=round(picture.height / office.WORD_SCALE * _EMU),
            id=_FIRST_ID + number,
            words=escape(spoken, {'"': "&quot;"}),
            link=package.relate(part, "image", name),
        )
        # A picture stands on the baseline, so it is lowered by its descent, in half points.
        look = new_element("rPr", f'<w:position w:val="{-round(2 * descent)}"/>')
        run[:] = [look, parse_xml(drawing.encode())]


def _look(run: Element) -> object:
    """Return what runs of text share if they can be joined. None for a tab, a break or the like."""
    look = [etree.tostring(each) for each in run.findall(f"{W}rPr/*")]
    return (run.getparent(), look) if content_of(run).tag == f"{W}t" else None


def _ink_change(before: Document, after: Document, cutter: Cutter) -> str:
    """Pictures move the lines a little. The pages must still have the ink that the values had."""

    def inks(sheet: Sheet) -> tuple[float, float]:
        whole = ImageStat.Stat(picture := sheet.render(4).convert("L")).sum[0]
        sheet.paint_over(picture, sheet.lines.cut_by(cutter))
        return whole, abs(ImageStat.Stat(picture).sum[0] - whole)

    old, new = each_sheet(before.data, inks), each_sheet(after.data, inks)
    if len(old) != len(new):
        return f"the number of pages went from {len(old)} to {len(new)}"
    change = abs(sum(ink for ink, _ in old) - sum(ink for ink, _ in new))
    values = sum(ink for _, ink in old)
    is_same = not values or change <= _SAME_INK * values
    return "" if is_same else "a value's picture is missing, or does not look like its text"


def _run(text: str, look: str = "", like: Element | None = None) -> Element:
    """Return a run with this look, over the font of the run `like`."""
    run = new_element("r", f"<w:rPr>{look}</w:rPr><w:t/>")
    set_text(run[1], _NOT_IN_XML.sub(" ", text))
    given = [*(() if like is None else like.iterfind(f"{W}rPr/*")), *run[0]]
    by_name = {local_name(each.tag): deepcopy(each) for each in given}
    names = _LOOK_ORDER if like is not None or len(given) > 1 else by_name
    run[0][:] = [by_name[name] for name in names if name in by_name]
    return run


def _paragraph(content: Element, settings: str = "") -> Element:
    (paragraph := new_element("p", f"<w:pPr>{settings}</w:pPr>")).append(content)
    return paragraph


def _link(package: Package, part: str, run: Element, offer: Offer) -> Element:
    if not offer.url:
        return run
    (link := new_element("hyperlink")).append(run)
    link.set(f"{{{RELATED}}}id", package.relate(part, "hyperlink", offer.url))
    return link
