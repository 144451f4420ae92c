"""Other published text as a format: feeds, sitemaps, search indexes, tables, SVG and scripts.

People read these as they are, so neutral words take a value's place, and no decoy does. A file
that they download is guarded, and gets a public copy.
"""

import html
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import PurePosixPath

from falsetrail.document import Document
from falsetrail.documents.cutting import CannotCut, Cutter, Offer
from falsetrail.documents.text import segments as kinds
from falsetrail.formats import FileFormat, check_is_text, data_urls, scan_of
from falsetrail.html.scripts import files as scripts
from falsetrail.html.scripts.segments import JSON_STRING, escapes_of
from falsetrail.plan import Defended, Hiding, Plan, left_by
from falsetrail.reading import Check, first_difference
from falsetrail.scan import CONTACT_CATEGORIES, LABELS, Category
from falsetrail.scan.edits import Edit, clearings, remove_passages, splice
from falsetrail.scan.hits import Hit
from falsetrail.scan.segments import Place, Segment

_REMEDY = "It is needed there. Use another contact in that place, or accept this in the settings."
_XML_TEXT = re.compile(r"<!\[CDATA\[(.*?)\]\]>|(?<=>)[^<]+", re.DOTALL)


class Text(FileFormat):
    suffixes = tuple(
        ".xml .rss .atom .json .jsonld .webmanifest .svg .txt .vcf .ics .csv .tsv .bib .tex .rst "
        ".js .mjs .cjs .css .map .yml .yaml .toml .asc".split()
    )
    is_supporting = True

    def check(self, document: Document) -> None:
        check_is_text(document)

    def segments(self, document: Document) -> Iterable[Segment]:
        return kinds.text_segments(document)

    def attachments(self, document: Document) -> Iterable[tuple[str, bytes]]:
        return data_urls(scripts.without_inline_map(document.text))

    def protect(self, document: Document, plan: Plan) -> Defended:
        if document.is_loaded:
            text = scripts.with_texts_as_json(document.text, plan.hide)
        else:
            text = without_passages(document, plan.rules._hiding, plan.words)
        document = document if text == document.text else document.with_text(text)
        hits = scan_of(document).hits(plan.hide, certainty=plan.rules._certainty)
        after = cleared(document, [hit for hit in hits if hit.action == "clear"], plan.words)
        if after is None:
            broken = Place("needed", kinds.STRUCTURE)
            hits = [hit._replace(spot=replace(hit.spot, place=broken)) for hit in hits]
        elif document.is_loaded and not kinds.is_fixed(document):
            after = scripts.with_true_map(text, splice(text, escapes_of(hits)), plan.hide)
        left = {(each.value, each.place): each for each in reversed(left_by(document, hits))}
        return Defended(
            document if after in (None, text) else document.with_text(after or ""),
            left=tuple(replace(each, remedy=_REMEDY) for each in reversed(left.values())),
        )


TEXT = Text()


def cleared(document: Document, hits: list[Hit], words: Mapping[str, str]) -> str | None:
    """Return the file's text without these hits; None if its JSON or XML would no longer parse."""

    def stand_in(category: Category) -> str:
        return _as_text_in(document, f"[{words.get(category, LABELS[category])}]")

    before, suffix = document.text, _suffix(document)
    after = splice(before, clearings(before, hits, stand_in))
    return None if hits and not _parses(after, suffix) and _parses(before, suffix) else after


def without_passages(document: Document, hiding: Hiding, words: Mapping[str, str]) -> str:
    """Return the file's text without the names and the quotations that the site's pages hide."""
    text, suffix = document.text, _suffix(document)
    if not hiding.mentions or document.is_loaded or kinds.needed_whole(document):
        return text
    if suffix in kinds.JSON:
        spans = [each.span(1) for each in JSON_STRING.finditer(text) if not each[2]]
    elif suffix in kinds.XML and suffix != ".svg":
        spans = [each.span(each.lastindex or 0) for each in _XML_TEXT.finditer(text)]
    else:
        spans = [(0, len(text))] if suffix == ".txt" else []
    phrase = _as_text_in(document, f"[{words.get('passage', 'hidden text')}]")
    edits = (Edit(a, b, remove_passages(text[a:b], hiding.mentioned_in, phrase)) for a, b in spans)
    return splice(text, edits)


def unchanged(original: Document, copy: Document, plan: Plan) -> Check:
    """Check that the copy differs from the file only as `protect` would make it."""
    is_same = scripts.is_same_but_for_escapes(original, copy, plan.hide)
    if is_same or (written := TEXT.protect(original, plan).document).data == copy.data:
        return Check.of("unchanged", "source", "")
    at, reason = first_difference(written.text, copy.text)
    return Check("unchanged", "source", "failed", reason, copy.line(at))


def cut_out(document: Document, cutter: Cutter, offer: Offer) -> bytes:
    """A last line leads to the original. JSON and XML have no room for one, so their words do."""
    hide, suffix = cutter.hide, _suffix(document)
    is_data = suffix in kinds.JSON + kinds.XML
    way = f": {offer.url}" * is_data
    words = {str(each): offer.neutral(each)[1:-1] + way for each in CONTACT_CATEGORIES}
    hits = (hit for hit in scan_of(document).hits(hide) if hit.spot.parts)
    # A cell that is left empty would not tell a reader that anything is missing.
    text = cleared(document, [h._replace(spot=replace(h.spot, field=None)) for h in hits], words)
    if text is None or scan_of(document.with_text(text)).hits(hide):
        raise CannotCut("a value is a part of its structure")
    if not is_data:
        end = "\r\n" if "\r\n" in text else "\n"
        text += f"{'' if text.endswith(end) else end}{offer.sentence} {offer.url}{end}"
    return document.decoded.encode(text)


def single_page(name: str, title: str, offer: Offer) -> bytes:
    return f"{offer.sentence} {offer.url}\n".encode()


def compare(original: Document, copy: Document, cutter: Cutter) -> list[Check]:
    if scan_of(copy).hits(hide := cutter.hide):
        return [Check.of("text", "source", "a value is still in it")]
    spans = [part for hit in scan_of(original).hits(hide) for part in hit.spot.parts]
    edited = {n for a, b in spans for n in range(original.line(a), original.line(b) + 1)}
    kept = set(copy.text.splitlines())
    lines = enumerate(original.text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), start=1)
    gone = next((n for n, line in lines if line and n not in edited and line not in kept), None)
    is_single_page = len(kept) == 1
    fault = f"its line {gone} is gone or changed" if gone and not is_single_page else ""
    return [Check.of("text", "source", fault)]


def _suffix(document: Document) -> str:
    return PurePosixPath(document.name.lower()).suffix


def _as_text_in(document: Document, words: str) -> str:
    """Return the owner's words as this kind of file must spell them."""
    if (suffix := _suffix(document)) in kinds.JSON:
        return json.dumps(words, ensure_ascii=False)[1:-1]
    if suffix in kinds.TABLES:
        return re.sub(r'[",;\t]', " ", words)
    return html.escape(words) if suffix in kinds.XML else words


def _parses(text: str, suffix: str) -> bool:
    from lxml import etree

    try:
        if suffix in kinds.JSON:
            json.loads(text)
        elif suffix in kinds.XML:
            parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, no_network=True)
            etree.fromstring(text.encode(), parser)
    except (ValueError, RecursionError, SyntaxError):
        return False
    return True
