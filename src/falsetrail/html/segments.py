"""Cut a page into segments: its text, its tags, and each comment, script and other raw text."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from falsetrail.document import Document
from falsetrail.formats import scan_of
from falsetrail.html.page import RAW_TEXT, Attribute, Page, unescape
from falsetrail.html.places import PUBLIC, Places, places_in
from falsetrail.html.scripts import segments as scripts
from falsetrail.html.scripts.segments import attribute_syntax, script_syntax
from falsetrail.html.statements import labelled_details, structured_details
from falsetrail.html.text_segment import PageText, TextSpot
from falsetrail.plan import Rules
from falsetrail.scan import Category, Details, Match, Span
from falsetrail.scan.context import CREDIT, IDENTIFIER
from falsetrail.scan.hits import Hit
from falsetrail.scan.layers import Unescaped
from falsetrail.scan.segments import (
    GAP,
    TEXT,
    Field,
    Place,
    Segment,
    Spot,
    Statements,
    everywhere,
    label_of,
    link_fields,
    moved,
    source_segments,
)

#: People are shown or told these, so a word stands in for the value.
SPOKEN = ("alt", "title", "aria-label", "aria-description", "placeholder", "label")
_CONTACT_URL = re.compile(
    r"(?i)\s*(?:(?:mailto|tel|sms|callto|fax):|https://(?:wa\.me|api\.whats))"
)
#: Attributes without whose exact value something would stop working.
_NEEDED_ATTRIBUTE = re.compile(
    r"on\w+|src\w*|(?:form)?action|data|poster|style|value|id|name|for|class|(?:xlink:)?href|"
    r"pattern|itemid|cite|ping"
)
#: These hold words. Others hold names, sizes and paths, whose digits are nobody's number.
_WORDY = re.compile(
    r"""\s(content|srcdoc|alt|title|aria-label|aria-description|label|data-[\w-]+|on[a-z]+)\s*=\s*"""
    r"""(?:"([^"]{7,})"|'([^']{7,})'|([^\s>"']{7,}))""",
    re.IGNORECASE,
)
#: These say what to type.
_PROMPTS = re.compile(r"pattern|.*(?:placeholder|mask|example)")
_MAY_HOLD = re.compile(r"[@＠#\[(]|%40|&commat|\d[\d ().-]{5}|\d,? \w|\w \d|\Wat\W", re.IGNORECASE)
_MAY_HOLD_AN_AT = re.compile("[@＠]|%40|&(?:amp;)*(?:#|commat)")
_VALUE_START = re.compile(r"""[^=]*=\s*(["']?)""")
_IN_A_FORM = "in a form or a tag's attribute"
_IN_A_FIELD = "in a stylesheet or a text field"
_NEEDED_CONTENT = {
    "script": Place("needed", "an inline script"),
    "style": Place("needed", "a stylesheet", _IN_A_FIELD),
    "textarea": Place("needed", "a text field", _IN_A_FIELD),
    "xmp": Place("needed", "preformatted text", _IN_A_FIELD),
}
_SHORTEST_VALUE = 6


@dataclass(slots=True)
class AttributeSpot(Spot):
    """A value in an attribute of a start tag."""

    token: int = -1
    attribute: Attribute = field(default=Attribute("", "", Span(0, 0)))


def page_segments(document: Document) -> Iterator[Segment]:
    page = document.page
    yield Statements(_for_machines(document))
    yield PageText(page)
    yield _Tags(page)
    for token in page.find(*RAW_TEXT, ""):
        yield from _raw_text(page, token)
    yield Statements(labelled_details(page))


def hits_of(document: Document, rules: Rules, *sought: Details) -> list[Hit]:
    """Return the hits of a file without our markup, under the owner's marks and selectors."""
    hits = scan_of(document).hits(*sought, certainty=rules._certainty)
    if not (hits and document.is_page and (places := places_in(document, rules))):
        return hits
    return [_as_marked(document.page, places, hit) for hit in hits]


def value_span(page: Page, attribute: Attribute) -> Span:
    """Return where an attribute's value is in the source, without its quotes."""
    if not (start := _VALUE_START.match(page.source, *attribute.span)):
        return Span(attribute.span.end, attribute.span.end)
    is_closed = bool(start[1]) and page.source.endswith(start[1], start.end(), attribute.span.end)
    return Span(start.end(), attribute.span.end - is_closed)


def _for_machines(document: Document) -> Iterator[tuple[Category, str]]:
    yield from (each[:2] for each in structured_details(document))


def _as_marked(page: Page, places: Places, hit: Hit) -> Hit:
    tokens = (page.token_at(part.start) for part in hit.spot.parts)
    marks = {places.decision(token, hit[:2]) for token in tokens}
    if marks == {PUBLIC}:
        return hit.placed(Place("public"))
    is_marked = isinstance(hit.spot, TextSpot) and marks - {"", PUBLIC}
    return hit.placed(TEXT) if is_marked and hit.spot.place.kind != "needed" else hit


class _Tags(Segment):
    """Each distinct tag once, since a page repeats a few very often."""

    def __init__(self, page: Page) -> None:
        self._page, self._tokens, self._tags = page, list[list[int]](), list[str]()
        for tag, tokens in page.tokens_by_tag.items():
            if (name := page.names[tokens[0]]) and len(tag) > _SHORTEST_VALUE:
                end = page.content(tokens[0]).start if name in RAW_TEXT else None
                self._tags.append(tag if end is None else page.source[page.starts[tokens[0]] : end])
                self._tokens.append(tokens)
        self._source = GAP.join(self._tags)
        self._starts = list(accumulate((len(tag) + len(GAP) for tag in self._tags), initial=0))
        self._plain = Unescaped(self._source)
        super().__init__(self._plain.text)

    def fields(self) -> Iterator[Field]:
        yield from link_fields(self.text)
        for match in _WORDY.finditer(self._source):
            name, value = match[1].lower(), match[match.lastindex or 0]
            if _MAY_HOLD.search(value) and not (_PROMPTS.fullmatch(name) or value[:5] == "data:"):
                span = self._plain.span_of(Span(*match.span(match.lastindex or 0)))
                yield Field(span, label_of(name) if name[:5] == "data-" else None)
        # An address stands out wherever it is, even as a tag's name: "Jo <jo@example.org>".
        for tag, start in zip(self._tags, self._starts, strict=False) if "@" in self.text else ():
            if _MAY_HOLD_AN_AT.search(tag) and not (tag.count("@") == 1 and "mailto:" in tag):
                yield Field(self._plain.span_of(Span(start, start + len(tag))), only="email")

    def ends(self) -> Iterable[int]:
        summaries = re.finditer(r"""<meta [^<>]*?content=(?:"[^"]*|'[^']*)""", self.text)
        return (match.end() for match in summaries)

    def spots(self, match: Match) -> Sequence[Spot]:
        start, end = self._plain.source_of(match.span)
        index = bisect_right(self._starts, start) - 1
        offset = self._starts[index]
        inside = Span(start - offset, min(end - offset, len(self._tags[index])))
        return [self._spot(match, token, inside) for token in self._tokens[index]]

    def _spot(self, match: Match, token: int, inside: Span) -> Spot:
        page = self._page
        (part,) = moved([inside], page.starts[token])
        attribute = next((a for a in page.attributes(token) if part.start < a.span.end), None)
        if not attribute or part.start < (value := value_span(page, attribute)).start:
            return Spot(Place("needed", "a tag"), [part])
        parts = [Span(part.start, min(part.end, value.end))]
        place = _place_of_attribute(page, token, attribute)
        if syntax := attribute_syntax(attribute):
            # The syntax is that of the value with its entities undone.
            at = len(unescape(page.source[value.start : part.start]))
            if syntax(attribute.value)(Span(at, at + 1)):
                place = Place("script", place.name)
        if attribute.name != "href" and place.kind != "needed":
            place = self.place_of(match, place)
        emptied = None if attribute.name in SPOKEN else value
        return AttributeSpot(place, parts, emptied, token, attribute)


def _place_of_attribute(page: Page, token: int, attribute: Attribute) -> Place:
    (name, value, _), element = attribute, page.names[token]
    where = f"the {name} attribute of <{element}>"
    if name == "href" and not value.strip().lower().startswith(("javascript:", "data:")):
        is_contact = _CONTACT_URL.match(value)
        if element in ("a", "area"):
            return Place("text", where, "" if is_contact else f"in {IDENTIFIER}")
        if is_contact:
            return Place("metadata", where)
    if (page.attribute(token, "http-equiv") or "").lower() == "refresh":
        # Without its target, the page would reload itself for ever.
        return Place("needed", "a redirect")
    if name.endswith("action") and not _CONTACT_URL.match(value):
        return Place("needed", IDENTIFIER, _IN_A_FORM)
    if _NEEDED_ATTRIBUTE.fullmatch(name) and (name, element) != ("value", "data"):
        is_link = name.endswith("href") and _CONTACT_URL.match(value)
        return Place("needed", where, "" if is_link or name[:2] == "on" else _IN_A_FORM)
    if element in ("meta", "link") or not (name in SPOKEN or name.startswith("data-")):
        return Place("metadata", where, "" if _WORDY.match(f' {name}="{"x" * 7}"') else _IN_A_FORM)
    if _PROMPTS.fullmatch(name):
        return Place("code", where, _IN_A_FORM)
    return Place("text" if name in SPOKEN else "code", where)


def _raw_text(page: Page, token: int) -> Iterable[Segment]:
    name = page.names[token]
    start, end = page.content(token) if name else page.span(token)
    if not name and page.tokens[token].startswith("<!--"):
        start, end = start + len("<!--"), end - len("-->") * page.tokens[token].endswith("-->")
    if len((source := page.source[start:end]).strip()) < _SHORTEST_VALUE:
        return ()
    if syntax := script_syntax(page, token):
        return scripts.script_segments(source, syntax, _NEEDED_CONTENT["script"], start)
    if "ld+json" in (page.attribute(token, "type") or "").lower():
        return scripts.json_segments(source, "JSON-LD", start)
    if name == "style":
        return scripts.stylesheet_segments(source, start)
    if name or page.tokens[token].startswith("<!--"):
        is_credit = not name and re.search(r"(?i)copyright|licen[cs]e", source)
        place = Place("metadata", "a comment or a title", CREDIT if is_credit else "")
    else:
        place = Place("needed", "a tag")
    return source_segments(source, everywhere(_NEEDED_CONTENT.get(name, place), start))
