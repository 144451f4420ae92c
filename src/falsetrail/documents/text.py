"""Other published text as a format: feeds, sitemaps, search indexes, tables, SVG and scripts.

People read these as they are, so neutral words take a value's place, and no decoy does. A file
that they download is guarded, and gets a public copy.
"""

import html
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from pathlib import PurePosixPath

from lxml import etree

from falsetrail.catalogue import NOT_A_STRING, NOT_JSON, SHOWN
from falsetrail.document import Document
from falsetrail.documents.cards import card_text, lines_of
from falsetrail.documents.cutting import CannotCut, Cutter, Offer
from falsetrail.formats import FileFormat, check_is_text, data_urls, format_named_by, scan_of
from falsetrail.html.scripts import files
from falsetrail.html.scripts import segments as scripts
from falsetrail.plan import Defended, Hiding, Plan, left_by
from falsetrail.reading import Check, first_difference
from falsetrail.scan import CONTACT_CATEGORIES, LABELS, Category, Edit, Regions, Span, splice
from falsetrail.scan.context import wraps
from falsetrail.scan.edits import clearings, remove_passages
from falsetrail.scan.hits import Hit
from falsetrail.scan.layers import Layer, Unescaped
from falsetrail.scan.segments import METADATA, Field, Place, Segment, Spot, Statements
from falsetrail.scan.sources import Source, Zones, by_field, everywhere, label_of, source_segments

JSON = (".json", ".jsonld", ".webmanifest")
XML = (".xml", ".rss", ".atom", ".svg")
SCRIPTS = (".js", ".mjs", ".cjs")
TABLES = (".csv", ".tsv")
_FOR_PROGRAMS = (*SCRIPTS, ".css", ".map", "security.txt")

#: Files that would break, or lose their purpose, without the value.
_NEEDED = {
    ".vcf": "a vCard",
    ".ics": "a calendar file",
    ".asc": "a signed or armoured file",
    ".css": "a stylesheet",
    ".map": "a source map",
    **dict.fromkeys(SCRIPTS, "a script bundle"),
    **dict.fromkeys((".yml", ".yaml", ".toml"), "a configuration file"),
}
_LICENCE = re.compile(
    r"(?i)(?:\A|[/._-])(?:licen[cs]es?|copying|copyright|notices?|ofl)(?:[._-][^/]*)?\Z"
)
_LIBRARY = re.compile(
    r"(?:\A|/)(?:node_modules|bower_components|vendors?|third[_-]party)/"
    r"|(?:\A|/)(?:package(?:-lock)?|bower|composer)\.json\Z"
)
_FEED = re.compile(
    r"\A(?:\s|<[?!][^>]*>)*<(?:rss|feed|rdf:RDF|urlset|sitemapindex|opml)\b|jsonfeed\.org\\?/version"
)
_SIGNATURE_FILES = (".sig", ".asc", ".minisig", ".p7s")
_SIGNATURE = re.compile(r'/xmldsig#|"(?:signatureValue|proofValue|jws)"\s*:')

_STRUCTURE = "the file's structure"
_CARD_FIELDS: dict[str, Category] = {"EMAIL": "email", "TEL": "phone", "ADR": "address"}
_PHONE_ELEMENT = re.compile(r"(?i)<(?:\w+:)?(?:(?:tele)?phone|tel|mobile|fax)\b[^<>]*>([^<]+)")
# Feeds require an address in these elements, but do not require the elements.
_ADDRESS_ELEMENT = re.compile(r"<(email|author|managingEditor|webMaster)>(?=[^<]*[@&])[^<]*</\1>")
_NEEDED_IN_XML = {
    "a feed's id": r"<((?:\w+:)?(?:id|guid))\b[^<>]*(?<!/)>[^<]*(?:<!\[[^<]*)?",
    "the owner of a podcast, whom directories write to": (
        r"<((?:itunes|googleplay):(?:email|owner))>.*?(?:</\1>|\Z)|<podcast:locked\b[^<>]*>"
    ),
    "an attribute that names or loads something": (
        r"""\s(?:id|src|(?:xlink:)?href|url|xmlns[\w:]*)=(["'])(?!mailto:|tel:|sms:)[^<>]*?\1"""
    ),
}
_SVG_TEXT = {"the text of a picture": r"<text\b[^<>]*(?<!/)>.*?(?:</text>|\Z)"}
#: Markdown's fences, and the literal blocks of reStructuredText and AsciiDoc.
_SAMPLES = re.compile(
    r"(?ms)^[ \t]*(```|~~~)[^\n`~]*\n.*?(?:^[ \t]*\1|\Z)|::[\w -]*\n\n(?:[ \t][^\n]*\n+)+"
)
_MONOSPACE = re.compile(rf"{_SAMPLES.pattern}|(?<=\n\n)(?:(?: {{3}}|\t)[^\n]*\n+)+|`[^`\n]+`")
_NOT_PROSE = re.compile(r"\r|</?(?:span|b|i|em|strong|wbr)\b[^<>@:]*>|<!--[^<>@\d]*>")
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
        segments = _segments(document)
        for segment in segments:
            segment.is_foreign = is_third_party(document.name) or document.name.endswith(".map")
        return segments

    def attachments(self, document: Document) -> Iterable[tuple[str, bytes]]:
        return data_urls(files.without_inline_map(document.text))

    def protect(self, document: Document, plan: Plan) -> Defended:
        if document.is_loaded:
            text = files.with_texts_as_json(document.text, plan.hide)
        else:
            text = without_passages(document, plan.rules._hiding, plan.words)
        document = document if text == document.text else document.with_text(text)
        hits = scan_of(document).hits(plan.hide, certainty=plan.rules._certainty)
        after = _cleared(document, [hit for hit in hits if hit.action == "clear"], plan.words)
        if after is None:
            broken = Place("needed", _STRUCTURE)
            hits = [hit._replace(spot=replace(hit.spot, place=broken)) for hit in hits]
        elif document.is_loaded and not _is_fixed(document):
            after = files.with_true_map(text, splice(text, scripts.escapes_of(hits)), plan.hide)
        left = {(each.value, each.place): each for each in reversed(left_by(document, hits))}
        return Defended(
            document if after in (None, text) else document.with_text(after or ""),
            left=tuple(replace(each, remedy=_REMEDY) for each in reversed(left.values())),
        )


TEXT = Text()


def is_third_party(name: str) -> bool:
    """Return whether it is a licence or a library's file, which names other people."""
    return bool(_LICENCE.search(name) or _LIBRARY.search(name))


def _needed_whole(document: Document) -> str:
    """Return what kind of file it is, if it may not be edited; else an empty string."""
    path = PurePosixPath(document.name.lower())
    if path.name == "security.txt":
        return "a security.txt, which needs its contact"
    if ".well-known" in path.parts and path.name != "humans.txt":
        return "a file that other servers look up, as WebFinger does"
    if format_named_by(document.name) is None:
        return "a kind of file that falsetrail does not edit"
    if path.suffix in _NEEDED:
        return _NEEDED[path.suffix]
    if _LICENCE.search(document.name):
        return "a licence"
    return "a signed file" if _is_signed(document) else ""


def is_download(document: Document) -> bool:
    """Return whether people would open it. Programs fetch a feed, or a key, at its own address."""
    if document.is_loaded or document.name.lower().endswith(_FOR_PROGRAMS):
        return False
    return not (_is_fixed(document) or _FEED.search(document.text[:2000]))


def _is_fixed(document: Document) -> bool:
    """Return whether other programs need its exact bytes, so that not even an escape fits."""
    return ".well-known/" in document.name or _is_signed(document)


def _is_signed(document: Document) -> bool:
    if any(document.asset(document.name + each) is not None for each in _SIGNATURE_FILES):
        return True
    return document.name.lower().endswith(JSON + XML) and bool(_SIGNATURE.search(document.text))


def _segments(document: Document) -> list[Segment]:
    text, suffix = document.text, _suffix(document)
    if document.is_loaded and not _is_fixed(document):
        return _loaded(document)
    if suffix == ".css":
        return scripts.stylesheet_segments(text)
    if needed := _needed_whole(document):
        return _needed(document, needed)
    if suffix in JSON:
        return scripts.json_segments(text, _STRUCTURE)
    if suffix in XML:
        phones = (Field(Span(*each.span(1)), "phone") for each in _PHONE_ELEMENT.finditer(text))
        return source_segments(text, _xml_zones(text, suffix), [Field(Span(0, len(text))), *phones])
    return _table(text, METADATA) if suffix in TABLES else [_prose(text, METADATA)]


def _loaded(document: Document) -> list[Segment]:
    text, syntax = document.text, files.syntax_of(document)
    if syntax is None:
        place = Place("needed", SHOWN if document._is_shown else NOT_JSON)
        is_table = document.name.lower().endswith(TABLES)
        return _table(text, place) if is_table else [_prose(text, place)]
    segments = scripts.script_segments(text, syntax, Place("needed", NOT_A_STRING))
    if (rows := files.with_texts_as_json(text)) != text:
        # Next's raw texts become strings only when the file is written.
        segments += source_segments(rows, lambda _: [])
    return segments


def _needed(document: Document, needed: str) -> list[Segment]:
    text = document.text
    if document.name.lower().endswith((".vcf", ".ics")):
        is_calendar = document.name.lower().endswith(".ics")
        lines = (line for line in lines_of(text) if line.name in _CARD_FIELDS and not is_calendar)
        stated = Statements((_CARD_FIELDS[line.name], line.value) for line in lines)
        place = Place("needed", needed, f"in {needed}" * is_calendar)
        unfolded = Segment(card_text(text), place)
        return [stated, *source_segments(text, everywhere(place), ()), unfolded]
    if document.name.lower().endswith(SCRIPTS):
        return scripts.script_segments(text, lambda _: lambda _: False, Place("needed", needed))
    return source_segments(text, everywhere(Place("needed", needed, f"in {needed}")))


def _xml_zones(source: str, suffix: str) -> Zones:
    @cache
    def regions(pattern: str) -> Regions:
        return Regions(Span(*match.span()) for match in re.finditer(pattern, source, re.DOTALL))

    def zones(parts: list[Span]) -> list[Spot]:
        for name, pattern in (_NEEDED_IN_XML | (_SVG_TEXT if suffix == ".svg" else {})).items():
            if regions(pattern).around(parts[0].start):
                return [Spot(Place("needed", name), parts)]
        element = regions(_ADDRESS_ELEMENT.pattern).around(parts[0].start)
        return [Spot(METADATA, [element] if element else parts, element)]

    return zones


def _table(text: str, place: Place) -> list[Segment]:
    """Search a table cell by cell. A number is a phone's only under a heading that says so."""
    cells = list(_cells(text))
    headings = {column: label_of(text[slice(*span)]) for row, column, span in cells if not row}
    fields = (
        Field(span, headings.get(column) if row else None)
        for row, column, span in cells
        if span.end - span.start > 5
    )
    zones = by_field(text, lambda: Regions(span for *_, span in cells), place)
    return source_segments(text, zones if place == METADATA else everywhere(place), fields)


def _cells(text: str) -> Iterator[tuple[int, int, Span]]:
    """Yield each cell's row, column and content."""
    sign = max(",;\t", key=re.sub('"[^"]*"', "", text[:2000]).count)
    row = column = 0
    for cell in re.finditer(rf'(?:"([^"]*(?:""[^"]*)*)"|([^{sign}\r\n]*))({sign}|[\r\n]*)', text):
        yield row, column, Span(*cell.span(1 if cell[2] is None else 2))
        row, column = (row, column + 1) if cell[3] == sign else (row + 1, 0)


def _prose(source: str, place: Place) -> Segment:
    plain = Unescaped(source)
    gaps = [*wraps(plain.text), *((Span(*m.span()), "") for m in _NOT_PROSE.finditer(plain.text))]
    segment = Source(plain, Layer.without(plain.text, gaps), everywhere(place), None)
    segment.monospace, segment.samples = (
        Regions(Span(*match.span()) for match in pattern.finditer(segment.text))
        for pattern in (_MONOSPACE, _SAMPLES)
    )
    return segment


def _cleared(document: Document, hits: list[Hit], words: Mapping[str, str]) -> str | None:
    """Return the file's text without these hits; None if its JSON or XML would no longer parse."""

    def stand_in(category: Category) -> str:
        return _as_text_in(document, f"[{words.get(category, LABELS[category])}]")

    before, suffix = document.text, _suffix(document)
    after = splice(before, clearings(before, hits, stand_in))
    return None if hits and not _parses(after, suffix) and _parses(before, suffix) else after


def without_passages(document: Document, hiding: Hiding, words: Mapping[str, str]) -> str:
    """Return the file's text without the names and the quotations that the site's pages hide."""
    text, suffix = document.text, _suffix(document)
    if not hiding.mentions or document.is_loaded or _needed_whole(document):
        return text
    if suffix in JSON:
        spans = [each.span(1) for each in scripts.JSON_STRING.finditer(text) if not each[2]]
    elif suffix in XML and suffix != ".svg":
        spans = [each.span(each.lastindex or 0) for each in _XML_TEXT.finditer(text)]
    else:
        spans = [(0, len(text))] if suffix == ".txt" else []
    phrase = _as_text_in(document, f"[{words.get('passage', 'hidden text')}]")
    edits = (Edit(a, b, remove_passages(text[a:b], hiding.mentioned_in, phrase)) for a, b in spans)
    return splice(text, edits)


def unchanged(original: Document, copy: Document, plan: Plan) -> Check:
    """Check that the copy differs from the file only as `protect` would make it."""
    is_same = files.is_same_but_for_escapes(original, copy, plan.hide)
    if is_same or (written := TEXT.protect(original, plan).document).data == copy.data:
        return Check.of("unchanged", "source", "")
    at, reason = first_difference(written.text, copy.text)
    return Check("unchanged", "source", "failed", reason, copy.line(at))


def cut_out(document: Document, cutter: Cutter, offer: Offer) -> bytes:
    """Clear the values, and add the original's URL: in JSON and XML at each, else at the end."""
    hide, suffix = cutter.hide, _suffix(document)
    is_data = suffix in JSON + XML
    way = f": {offer.url}" * is_data
    words = {str(each): offer.neutral(each)[1:-1] + way for each in CONTACT_CATEGORIES}
    hits = (hit for hit in scan_of(document).hits(hide) if hit.spot.parts)
    # A cell that is left empty would not tell a reader that anything is missing.
    text = _cleared(document, [h._replace(spot=replace(h.spot, field=None)) for h in hits], words)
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
    if (suffix := _suffix(document)) in JSON:
        return json.dumps(words, ensure_ascii=False)[1:-1]
    if suffix in TABLES:
        return re.sub(r'[",;\t]', " ", words)
    return html.escape(words) if suffix in XML else words


def _parses(text: str, suffix: str) -> bool:
    try:
        if suffix in JSON:
            json.loads(text)
        elif suffix in XML:
            parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, no_network=True)
            etree.fromstring(text.encode(), parser)
    except (ValueError, RecursionError, SyntaxError):
        return False
    return True
