"""A Word file without its values: the public copy of a guarded file, and one protected by itself.

Both are reduced to what their pages draw. In a value's place the public copy has neutral words. A
file by itself has a picture of it, and the neutral words as hidden text.
"""

import base64
import posixpath
import re
from collections.abc import Iterator
from copy import deepcopy
from itertools import groupby

from docx.opc.constants import CONTENT_TYPE
from docx.oxml.shape import CT_Inline
from docx.shared import Pt
from lxml import etree
from PIL import ImageStat

from falsetrail.document import Document
from falsetrail.documents.contents import Element, local_name, parse_xml
from falsetrail.documents.cutting import PUBLIC_COPY, SINGLE_PAGE, CannotCut, Cutter, Offer
from falsetrail.documents.pdf.pages import Sheet, each_sheet
from falsetrail.documents.pictures import JPEG, bare, may_be_writing, png
from falsetrail.documents.word import office, runs
from falsetrail.documents.word.contents import OUR_PICTURE, contents, wordy_attributes
from falsetrail.documents.word.package import CORE, RELATED, SCHEMAS, Link, Package, W, open_package
from falsetrail.documents.word.runs import content_of, detach, new_element, set_text
from falsetrail.errors import FalsetrailError, UnavailableError
from falsetrail.reading import Check, ocr

_GROUND = '<w:shd w:val="clear" w:color="auto" w:fill="EBF2FF"/>'
_LINK_LOOK = f'<w:color w:val="0033CC"/><w:u w:val="single"/>{_GROUND}'
#: Word refuses a run whose properties are out of this order.
_LOOK_ORDER = ("rFonts", "b", "i", "vanish", "color", "sz", "szCs", "u", "shd")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
NOTICE = (
    "The Word file's comments, tracked changes, hidden text, controls and embedded files are gone. "
    "A contact in a chart, WordArt or an equation gave way to words such as [email address]."
)
# As a part of the values' ink. Shrinking a picture darkens it a little.
_SAME_INK = 0.4
#: Above the ids that Word gives its own drawings in a session, and below its limit.
_FIRST_ID = 2_100_000_000
#: The parts of markup that pages draw from, by the kind of their relationship.
_DRAWN_PARTS = frozenset(
    "styles numbering settings fontTable theme themeOverride header footer footnotes endnotes "
    "chart chartStyle chartColorStyle chartUserShapes diagramData diagramLayout diagramQuickStyle "
    "diagramColors diagramDrawing".split()
)
_SETTINGS = frozenset(
    "compat evenAndOddHeaders defaultTabStop characterSpacingControl footnotePr endnotePr mathPr "
    "mirrorMargins themeFontLang clrSchemeMapping autoHyphenation hyphenationZone decimalSymbol "
    "displayBackgroundShape embedTrueTypeFonts listSeparator".split()
)
#: The elements that may have text: words, and places or numbers.
_WORDS = ("t", "v", "f", "formatCode", "separator")
_MEASURES = re.compile("instrText|posOffset|align|pct[A-Za-z]+|tableStyleId")
_STANDARD = re.compile(
    rf"[^{{]|\{{(?:{SCHEMAS}/|http://schemas.microsoft.com/office/|urn:schemas-microsoft-com:"
    r"|http://www.w3.org/XML/)"
)
#: Revisions, comments, controls and forms keep what no page shows.
_UNDRAWN = re.compile(
    r"del|moveFrom|[^c]\w+Change|\w+Range(?:Start|End)|commentReference|perm(?:Start|End)"
    r"|cell(?:Ins|Del)|(?:sdt|sdtEnd|customXml|smartTag)Pr|ffData|fldData|binData|ink|signatureline"
)
_WRAPPERS = tuple(f"{W}{name}" for name in "ins moveTo sdt sdtContent customXml smartTag".split())
#: Word fills any other field in again, from a property or another file.
_LASTING_FIELD = re.compile(
    r"(?i)\s*(?:HYPERLINK|TOC|PAGEREF|PAGE|NUMPAGES|SECTIONPAGES|SEQ|NOTEREF)\b"
)
#: A packed twin of a shape or of an equation.
_PACKED = re.compile(r"[A-Za-z\d+/]{60}|\AUEsD|<\?xml")
_MAY_BE_A_VALUE = re.compile(r"@|\d[ ().-]+\d.*\d\d|\d [^\W\d]|[^\W\d] \d")
_PROPERTIES = ("title", "creator", "subject", "language", "keywords")
_BLANK = base64.b64decode("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7")


class _Copy:
    """A Word file that is reduced to what its pages draw, harmless links and a few properties."""

    def __init__(self, document: Document, cutter: Cutter, offer: Offer, is_public: bool) -> None:
        """Clean the markup. Afterwards only the runs of paragraphs can hold a value."""
        self.document, self.package = document, open_package(document)
        self.cutter, self.offer, self.is_public = cutter, offer, is_public
        for name, root in self.package.trees.items():
            if root.tag == f"{W}settings":
                root[:] = [each for each in root if local_name(each.tag) in _SETTINGS]
            if name in self.package.types and name != CORE:
                self._drop_undrawn(root)
                self._clean_attributes(root)
                self._clean_texts(root)

    def values(self) -> Iterator[tuple[str, str, list[Element]]]:
        """Yield the part, the kind and the runs of each stretch that goes."""
        for name, root in self.package.stories().items():
            found = list(runs.pieces(root, fallbacks=True))
            cuts = self.cutter.cuts("".join(piece.text for piece in found))
            every = runs.isolated(found, [cut.span for cut in cuts])
            yield from ((name, cut.kind, own) for cut, own in zip(cuts, every, strict=True) if own)

    def written(self) -> bytes:
        """Return the new file. Raises CannotCut if its text, XML or bytes still hold a value."""
        new = open_package(copy := self.document.with_data(self._packed()))
        stripped = (re.sub("<[^>]*>", "", new.parts[name].decode()) for name in new.stories())
        read, cutter = [contents(copy).searchable_text(), *stripped, *new.parts], self.cutter
        if any(map(cutter.is_in, read)) or any(map(cutter.is_in_bytes, new.parts.values())):
            raise CannotCut("a value could not be told apart from the rest of it")
        return copy.data

    def _packed(self) -> bytes:
        """Return a new file of the parts that the main one leads to, and that are allowed."""
        old = self.package
        new, waiting = Package(old.main), [old.main]
        for source in waiting:
            root = new.trees[source] = old.trees[source]
            new.types[source] = old.types[source]
            uses = [(e, key) for e in root.iter() for key in e.attrib if _is_reference(key)]
            used, kept = {e.get(key) for e, key in uses}, new.links.setdefault(source, [])
            for link in old.links.get(source, ()):
                if link.kind in _DRAWN_PARTS and link.target in old.trees and not link.is_external:
                    waiting += [link.target] * (link.target not in waiting)
                    kept.append(link)
                elif link.id in used and (target := self._target(link, new)):
                    kept.append(link._replace(target=target))
            known = {"", *(link.id for link in kept)}
            for element, key in (use for use in uses if use[0].get(use[1]) not in known):
                if local_name(element.tag) in ("blip", "fill"):
                    del element.attrib[key]
                else:
                    (runs.unwrap if element.tag == f"{W}hyperlink" else runs.detach)(element)
        core = old.trees.get(CORE, parse_xml(b"<none/>"))
        about = {key: self._cleared(core.findtext(f"{{*}}{key}") or "") for key in _PROPERTIES}
        new.describe(about | {"lastModifiedBy": PUBLIC_COPY if self.is_public else "falsetrail"})
        return new.save()

    def _target(self, link: Link, new: Package) -> str:
        """Return where a link may lead in the new file, which gets its picture or font; or ""."""
        if link.is_external:
            return self._harmless(link.target) if link.kind == "hyperlink" else ""
        data, suffix = self.package.parts.get(link.target, b""), posixpath.splitext(link.target)[1]
        is_image = link.kind == "image"
        # Without OCR, a public copy leaves out each picture that could be writing.
        is_unread = is_image and self.is_public and not ocr.is_installed() and may_be_writing(data)
        # Only known values can be sought in fonts and vector pictures, so it leaves those out too.
        keeps_its_kind = not self.is_public and link.kind in ("image", "font")
        if is_image and not is_unread and (pixels := bare(data)):
            data, suffix = pixels, ".jpeg" if pixels.startswith(JPEG) else ".png"
            kind = f"image/{suffix[1:]}"
        elif keeps_its_kind and data and not self.cutter.is_in_bytes(data):
            kind = self.package.types.get(link.target, "")
        elif is_image and suffix.lower() != ".svg":
            data, suffix, kind = _BLANK, ".gif", "image/gif"
        else:
            return ""
        # Its own name may tell something.
        stem = OUR_PICTURE if OUR_PICTURE in link.target else link.kind
        same = (name for name, each in new.parts.items() if each == data)
        name = next(same, f"word/media/{stem}{len(new.parts)}{suffix[:6]}")
        new.parts[name], new.types[name] = data, kind
        return name

    def _cleared(self, text: str) -> str:
        return self.cutter.cleared(text, self.offer)

    def _harmless(self, url: str) -> str:
        """Return the URL, or if it holds a value, that of the original."""
        return self.offer.url if url != self.offer.url and self.cutter.cuts(f'"{url}"') else url

    def _drop_undrawn(self, root: Element) -> None:
        for element in list(root.iterdescendants()):
            is_standard = isinstance(element.tag, str) and _STANDARD.match(element.tag)
            # Our neutral words are hidden text too.
            is_unseen = element.tag == f"{W}r" and runs.is_hidden(element)
            is_unseen = is_unseen and not re.fullmatch(r"\[.*\]", element.findtext(f"{W}t") or "")
            is_trace = element.get(f"{W}subsetted") is not None
            is_undrawn = not is_standard or _UNDRAWN.fullmatch(local_name(element.tag))
            # The owner may have typed into the paragraph of our prompt.
            is_prompt = runs.is_ours(element) and all(map(runs.is_ours, element.iterfind(f"{W}r")))
            if is_undrawn or is_unseen or is_trace or is_prompt:
                runs.detach(element)
        for element in list(root.iter(*_WRAPPERS)):
            runs.unwrap(element)
        in_fields = set()
        for field in runs.fields(root):
            if _LASTING_FIELD.match(field.instruction) and not self.cutter.cuts(field.instruction):
                in_fields.update(field.markup)
            else:
                runs.unlink(field)
        for stray in set(root.iter(f"{W}instrText")) - in_fields:
            runs.detach(stray)

    def _clean_attributes(self, root: Element) -> None:
        wordy = {(element, key) for element, key, label in wordy_attributes(root)}
        for element in root.iter():
            for key, value in element.items():
                name = local_name(key)
                if len(value) < 7 and _STANDARD.match(key):
                    continue
                if not _STANDARD.match(key) or (_PACKED.search(value) and name != "string"):
                    del element.attrib[key]
                elif name == "href":
                    element.set(key, self._harmless(value))
                elif name in ("eqn", "path") and not re.search(r"@[^\W\d]", value):
                    continue  # In a shape's formulas, "@1" is the result of another.
                elif name in ("name", "string") or (element, key) in wordy or self._holds(value):
                    element.set(key, self._cleared(value))

    def _holds(self, setting: str) -> bool:
        """Return whether an attribute holds a known value. Sizes and ids only look like one."""
        return bool(_MAY_BE_A_VALUE.search(setting)) and self.cutter.is_in(setting)

    def _clean_texts(self, root: Element) -> None:
        """Put neutral words in charts, diagrams and equations, where no picture can stand."""
        in_runs = {piece.element for piece in runs.pieces(root, fallbacks=True)}
        groups: dict[Element, list[Element]] = {}
        for element in root.iter():
            name, element.tail = local_name(element.tag), None
            if name in _WORDS and element.text and element not in in_runs:
                holder = next(element.iterancestors("{*}p", "{*}oMath"), element)
                groups.setdefault(holder, []).append(element)
            elif name not in _WORDS and not _MEASURES.fullmatch(name):
                element.text = None
        for first, *rest in groups.values():
            text = "".join(each.text or "" for each in (first, *rest))
            is_data = re.fullmatch(r"[\d.E-]+", text) and not self.cutter.is_in(text)
            if not is_data and (cleared := self._cleared(text)) != text:
                for element in (first, *rest):
                    element.text = cleared if element is first else None


def _is_reference(attribute: str) -> bool:
    return attribute.startswith(f"{{{RELATED}}}") or local_name(attribute) == "relid"


def cut_out(document: Document, cutter: Cutter, offer: Offer) -> bytes:
    copy = _Copy(document, cutter, offer, is_public=True)
    for part, kind, own in copy.values():
        first = next((run for run in own if content_of(run).tag == f"{W}t"), own[0])
        is_linked = [*first.iterancestors(f"{W}hyperlink")]
        words = _run(offer.neutral(kind), _LINK_LOOK if offer.url else "", first)
        first.addprevious(words if is_linked else _link(copy.package, part, words, offer))
        for run in own:
            if content_of(run).tag not in (f"{W}br", f"{W}cr"):
                detach(run)
    if offer.line:
        size = '<w:sz w:val="20"/>'
        line = _run(f"{offer.line} {offer.url}".strip(), _LINK_LOOK + size if offer.url else size)
        copy.package.body.insert(0, _paragraph(_link(copy.package, copy.package.main, line, offer)))
    return copy.written()


def pictured(document: Document, cutter: Cutter, offer: Offer, prompt: str) -> bytes:
    _picture_values(copy := _Copy(document, cutter, offer, is_public=False))
    if prompt:
        # Its mark is hidden too, so that it takes no room.
        last = _paragraph(_run(prompt, "<w:vanish/>"), "<w:rPr><w:vanish/></w:rPr>")
        for element in (last, last[-1]):
            element.set(*runs.OUR_MARK)
        body = copy.package.body
        body.insert(len(body) - len(body.findall(f"{W}sectPr")), last)
    return copy.written()


def single_page(name: str, title: str, offer: Offer) -> bytes:
    """Write one page that leads to the original. It takes nothing from that but its name."""
    package = Package()
    package.trees[package.main] = new_element("document", "<w:body/>")
    package.types[package.main] = CONTENT_TYPE.WML_DOCUMENT_MAIN
    way = _link(package, package.main, _run(offer.url, _LINK_LOOK), offer)
    rows = _run(title, '<w:b/><w:sz w:val="36"/>'), _run(offer.sentence), way
    package.body.extend(_paragraph(row, '<w:spacing w:after="200"/>') for row in rows)
    package.describe({"lastModifiedBy": SINGLE_PAGE})
    return package.save()


def same_look(original: Document, copy: Document, cutter: Cutter) -> Check:
    """Compare the ink. A public copy need only open, since its neutral words move the text."""
    try:
        printed, is_public = office.as_pdf(copy), contents(copy).producer == PUBLIC_COPY
        fault = "" if is_public else _ink_change(office.as_pdf(original), printed, cutter)
    except UnavailableError as error:
        return Check("picture", "LibreOffice", "unknown", str(error))
    except FalsetrailError as error:
        fault = str(error)
    return Check.of("picture", "LibreOffice", fault)


def _picture_values(copy: _Copy) -> None:
    """Replace each word of a value by a picture. Spaces stay text, so lines break as they did."""
    package, words = copy.package, list[tuple[str, Element, str]]()
    for part, kind, own in copy.values():
        own[0].addprevious(_run(spoken := copy.offer.neutral(kind), "<w:vanish/>"))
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
    pictures = office.pictures_of(copy.document, [run for _, run, _ in words]) if words else []
    for (part, run, spoken), drawn in zip(words, pictures, strict=True):
        if drawn is None:
            detach(run)
            continue
        (picture, descent), number = drawn, len(package.parts)
        package.parts[name := f"word/media/{OUR_PICTURE}new{number}.png"] = png(picture)
        link = package.relate(part, "image", name)
        width, height = (Pt(side / office.WORD_SCALE) for side in picture.size)
        inline = CT_Inline.new_pic_inline(_FIRST_ID + number, link, "Picture", width, height)
        inline.docPr.attrib.update({"name": "Picture", "descr": spoken})
        # LibreOffice would leave room around it.
        inline.attrib.update(dict.fromkeys(("distT", "distB", "distL", "distR"), "0"))
        # A picture stands on the baseline, so it is lowered by its descent, in half points.
        look = new_element("rPr", f'<w:position w:val="{-round(2 * descent)}"/>')
        run[:] = [look, drawing := new_element("drawing")]
        drawing.append(inline)


def _look(run: Element) -> object:
    """Return what runs of text share if they can be joined. None for a tab, a break or the like."""
    look = [etree.tostring(each) for each in run.findall(f"{W}rPr/*")]
    return (run.getparent(), look) if content_of(run).tag == f"{W}t" else None


def _ink_change(before: Document, after: Document, cutter: Cutter) -> str:
    """Say if pages or the values' ink were lost. Pixels differ, as pictures move the lines."""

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
    run[0][:] = [by_name[name] for name in _LOOK_ORDER if name in by_name]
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
