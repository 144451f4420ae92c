"""The segments of a feed, a search index, a table, a script or plain text, by its kind."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import PurePosixPath

from falsetrail.catalogue import NOT_A_STRING, NOT_JSON, SHOWN
from falsetrail.document import Document
from falsetrail.documents.text.cards import card_text, lines_of
from falsetrail.formats import format_named_by
from falsetrail.html.scripts import segments as scripts
from falsetrail.html.scripts.files import syntax_of, with_texts_as_json
from falsetrail.scan import Category, Regions, Span
from falsetrail.scan.context import wraps
from falsetrail.scan.layers import Layer, Unescaped
from falsetrail.scan.segments import (
    METADATA,
    Field,
    Place,
    Segment,
    Source,
    Spot,
    Statements,
    Zones,
    by_field,
    everywhere,
    label_of,
    source_segments,
)

JSON = (".json", ".jsonld", ".webmanifest")
XML = (".xml", ".rss", ".atom", ".svg")
SCRIPTS = (".js", ".mjs", ".cjs")
TABLES = (".csv", ".tsv")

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

STRUCTURE = "the file's structure"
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


def text_segments(document: Document) -> list[Segment]:
    segments = _segments(document)
    for segment in segments:
        segment.is_foreign = is_third_party(document.name) or document.name.endswith(".map")
    return segments


def _segments(document: Document) -> list[Segment]:
    text, suffix = document.text, PurePosixPath(document.name.lower()).suffix
    if document.is_loaded and not is_fixed(document):
        return _loaded(document)
    if suffix == ".css":
        return scripts.stylesheet_segments(text)
    if needed := needed_whole(document):
        return _needed(document, needed)
    if suffix in JSON:
        return scripts.json_segments(text, STRUCTURE)
    if suffix in XML:
        phones = (Field(Span(*each.span(1)), "phone") for each in _PHONE_ELEMENT.finditer(text))
        return source_segments(text, _xml_zones(text, suffix), [Field(Span(0, len(text))), *phones])
    return _table(text, METADATA) if suffix in TABLES else [_prose(text, METADATA)]


def _loaded(document: Document) -> list[Segment]:
    text, syntax = document.text, syntax_of(document)
    if syntax is None:
        place = Place("needed", SHOWN if document._is_shown else NOT_JSON)
        is_table = document.name.lower().endswith(TABLES)
        return _table(text, place) if is_table else [_prose(text, place)]
    segments = scripts.script_segments(text, syntax, Place("needed", NOT_A_STRING))
    if (rows := with_texts_as_json(text)) != text:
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
    """Cell by cell. A number that no heading calls a phone's is data."""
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


def is_third_party(name: str) -> bool:
    """Licences and libraries name their own authors."""
    return bool(_LICENCE.search(name) or _LIBRARY.search(name))


def needed_whole(document: Document) -> str:
    """What the file is, if it may not be edited; else ""."""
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
    name = document.name.lower()
    is_for_programs = (
        name.endswith((*SCRIPTS, ".css", ".map", "security.txt")) or document.is_loaded
    )
    return not (is_for_programs or is_fixed(document) or _FEED.search(document.text[:2000]))


def is_fixed(document: Document) -> bool:
    """Whether even an escape, which changes no meaning, would spoil it for others."""
    return ".well-known/" in document.name or _is_signed(document)


def _is_signed(document: Document) -> bool:
    if any(document.asset(document.name + each) is not None for each in _SIGNATURE_FILES):
        return True
    return document.name.lower().endswith(JSON + XML) and bool(_SIGNATURE.search(document.text))
