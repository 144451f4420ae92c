"""Reduce a Word file to what its pages draw, harmless links and a few named properties."""

import base64
import posixpath
import re
from dataclasses import dataclass

from falsetrail.documents.cutting import Cutter, Offer
from falsetrail.documents.pictures import JPEG, bare
from falsetrail.documents.safe_xml import Element, local_name, parse_xml
from falsetrail.documents.word import runs
from falsetrail.documents.word.contents import OUR_PICTURE, may_be_writing, wordy_attributes
from falsetrail.documents.word.package import CORE, RELATED, SCHEMAS, Link, Package, W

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


@dataclass
class Cleaner:
    package: Package
    cutter: Cutter
    offer: Offer
    #: Whether to keep fonts and vector pictures, in which only known values can be sought.
    keeps_the_look: bool = False
    #: Whether to leave out each picture that could be writing.
    drops_pictures: bool = False

    def clean_markup(self) -> None:
        """Afterwards only the runs of paragraphs can hold a value."""
        for name, root in self.package.trees.items():
            if root.tag == f"{W}settings":
                root[:] = [each for each in root if local_name(each.tag) in _SETTINGS]
            if name in self.package.types and name != CORE:
                self._drop_undrawn(root)
                self._clean_attributes(root)
                self._clean_texts(root)

    def packed(self, producer: str) -> bytes:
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
        new.describe(about | {"lastModifiedBy": producer})
        return new.save()

    def _target(self, link: Link, new: Package) -> str:
        """Return where a link may lead in the new file, which gets its picture or font; or ""."""
        if link.is_external:
            return self._harmless(link.target) if link.kind == "hyperlink" else ""
        data, suffix = self.package.parts.get(link.target, b""), posixpath.splitext(link.target)[1]
        is_image, stem = (
            link.kind == "image",
            OUR_PICTURE if OUR_PICTURE in link.target else link.kind,
        )
        keeps_its_kind = self.keeps_the_look and link.kind in ("image", "font")
        if (
            is_image
            and not (self.drops_pictures and may_be_writing(data))
            and (pixels := bare(data))
        ):
            data, suffix = pixels, ".jpeg" if pixels.startswith(JPEG) else ".png"
            kind = f"image/{suffix[1:]}"
        elif keeps_its_kind and data and not self.cutter.is_in_bytes(data):
            kind = self.package.types.get(link.target, "")
        elif is_image and suffix.lower() != ".svg":
            data, suffix, kind = _BLANK, ".gif", "image/gif"
        else:
            return ""
        # Its own name may tell something.
        same = (name for name, each in new.parts.items() if each == data)
        name = next(same, f"word/media/{stem}{len(new.parts)}{suffix[:6]}")
        new.parts[name], new.types[name] = data, kind
        return name

    def _cleared(self, text: str) -> str:
        return self.cutter.cleared(text, self.offer)

    def _harmless(self, url: str) -> str:
        """A link that held a value leads to the original, or nowhere."""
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
        """Most are sizes and ids, which can look like a number."""
        return bool(_MAY_BE_A_VALUE.search(setting)) and self.cutter.is_in(setting)

    def _clean_texts(self, root: Element) -> None:
        """Charts, diagrams and equations lose a value here, since nothing else can stand there."""
        in_runs = {piece.element for piece in runs.pieces(root, fallbacks=True)}
        groups: dict[Element, list[Element]] = {}
        for element in root.iter():
            name, element.tail = local_name(element.tag), None
            if name in _WORDS and element.text and element not in in_runs:
                holder = next(element.iterancestors("{*}p", "{*}oMath"), runs.holder_of(element))
                groups.setdefault(element if holder is None else holder, []).append(element)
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
