"""Cut a page into segments: its text, its tags, and each comment, script and other raw text."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, compress, count

from falsetrail.document import Document
from falsetrail.formats import scan_of
from falsetrail.html.page import RAW_TEXT, Attribute, Page, Piece, unescape
from falsetrail.html.placement import UNCLOAKABLE
from falsetrail.html.places import PUBLIC, Places, places_in
from falsetrail.html.scripts import segments as scripts
from falsetrail.html.scripts.segments import attribute_syntax, script_syntax
from falsetrail.html.statements import labelled_details, structured_details
from falsetrail.plan import Rules
from falsetrail.scan import Details, Match, Regions, Span, context
from falsetrail.scan.context import CREDIT, IDENTIFIER, has_usual_ending
from falsetrail.scan.hits import Hit
from falsetrail.scan.layers import Unescaped
from falsetrail.scan.segments import GAP, TEXT, Field, Place, Segment, Spot, Statements, link_fields
from falsetrail.scan.sources import everywhere, label_of, moved, source_segments
from falsetrail.scan.spelling import ZERO_WIDTH, visible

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

#: A link inside one of these would be invalid, or would take its clicks.
CONTROLS = {"a", "button", "summary"}
_MONOSPACE = ("pre", "code", "tt", "kbd", "samp", "var")
_CODE = set(_MONOSPACE) - {"pre", "tt"}
#: What highlighters and documentation tools call a block of code.
_SAMPLE_CLASS = re.compile(
    r"""class=["']?[^"'>]*?(?:lang(?:uage)?-|highlight|hljs|chroma|shiki|prettyprint|sourceCode|"""
    r"listing|screen\b|synopsis|literal-?block|codeblock|doctest)"
)
_STARTS_WITH_EMAIL = re.compile(r"\w[\w.+-]{0,64}@[\w-]{1,64}\.")
_ENDS_WITH_EMAIL = re.compile(r"@(?<=\w@)((?:[\w-]{1,64}\.){1,8}[a-z]+)\Z")
_STARTS_WITH_DOMAIN = re.compile(r" ?((?:[a-z\d-]{1,63}\.){1,8}[a-z]{2,24})(?![\w@/-]|\.\w)")
_ENDS_WITH_NAME = re.compile(r"(?<![\w.@-])[\w.-]{2,64} ?\Z")
_NAMES_AN_AT = re.compile(r"(?i)[\"'/\[(_-](?:@|at|arroba|arobase)[\"'\]). _-]|&#0*64;|&commat")
_NAMES_A_DOT = re.compile(r"(?i)[\"'/\[(_-](?:dot|period|punkt|point)[\"'\]). _-]|alt=.\.[\"']")
#: What an icon holds: nothing, or the word that an icon font draws as "@".
_IN_AN_ICON = ("", "alternate_email")
_GLUED = re.compile(r"\w(?:\w<[A-Z]\w|[^\W\d]<\d\w* ?\w)[^@]*\Z")
#: Chromium would break the line between one of these and our markup, so they go with the value.
BREAKING = "/|!}"
#: It ends a word for what is found by its form. A known value is found across it.
_SOFT_GAP = "\u200b"
_SOLID = re.compile(rf"[^\s{ZERO_WIDTH}]")


@dataclass(slots=True)
class TextSpot(Spot):
    """A value in the text that people read."""

    pieces: list[Piece] = field(default_factory=list)
    #: Where it is in `Page.text`.
    shown: Span = field(default=Span(0, 0))
    #: All of it, as it reads.
    text: str = ""
    #: The start tags around its pieces, innermost first.
    around: list[int] = field(default_factory=list)


@dataclass(slots=True)
class AttributeSpot(Spot):
    """A value in an attribute of a start tag."""

    token: int = -1
    attribute: Attribute = field(default=Attribute("", "", Span(0, 0)))


def page_segments(document: Document) -> Iterator[Segment]:
    page = document.page
    yield Statements(each[:2] for each in structured_details(document))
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


def _as_marked(page: Page, places: Places, hit: Hit) -> Hit:
    tokens = (page.token_at(part.start) for part in hit.spot.parts)
    marks = {places.decision(token, hit[:2]) for token in tokens}
    if marks == {PUBLIC}:
        return hit.placed(Place("public"))
    is_marked = isinstance(hit.spot, TextSpot) and marks - {"", PUBLIC}
    return hit.placed(TEXT) if is_marked and hit.spot.place.kind != "needed" else hit


class PageText(Segment):
    """The text that people read, in which a line that only the source wraps is one line."""

    def __init__(self, page: Page) -> None:
        self._page, self._parts = page, page.shown[:]
        blocks = list(page.outermost(page.find(*_MONOSPACE)))
        self._reflow({t for t, end in blocks if page.names[t] == "pre" for t in range(t, end)})
        super().__init__("".join(self._parts))
        self.edges = self
        self._solid: dict[int, dict[int, int]] = {}
        if blocks:
            # A <var> is for the reader to fill in, whatever it is inside of.
            marked = [token for token, _ in blocks if _is_sample(page, token)] + page.find("var")
            self.monospace, self.samples = (
                Regions(Span(self._starts[token], self._starts[end]) for token, end in each)
                for each in (blocks, page.outermost(sorted(marked)))
            )

    def __contains__(self, position: object) -> bool:
        """Whether a tag stands between the two characters at this position."""
        assert isinstance(position, int)
        token = bisect_right(self._starts, position) - 1
        is_first = 0 < token < len(self._parts) and self._starts[token] == position
        return is_first and self._page.names[token - 1] != "wbr"

    def fields(self) -> Iterable[Field]:
        return [Field(Span(0, len(self.text)))]

    def spots(self, match: Match) -> Sequence[Spot]:
        page = self._page
        start = self._shown_at(match.span.start)
        before = "" if match.span.start in self.edges else page.text[max(start - 2, 0) : start]
        start -= len(before) - len(before.rstrip(BREAKING))
        shown = Span(start, self._shown_at(match.span.end - 1) + 1)
        if not (pieces := page.pieces(shown)):
            return ()
        around = list(dict.fromkeys(each for p in pieces for each in page.ancestors(p.token)))
        names = [page.names[each] for each in around]
        place = self.place_of(match, TEXT)
        if undrawable := next(filter(None, map(UNCLOAKABLE.get, names)), ""):
            place = Place("needed", undrawable, place.doubt)
        elif place.kind == "text" and not _CODE.isdisjoint(names):
            place = Place("code", context.SAMPLE, place.doubt)
        elif place.kind == "command" and "a" in names:
            place = place._replace(kind="text")
        text = visible(self.text[match.span.start : match.span.end])
        return [TextSpot(place, [each.span for each in pieces], None, pieces, shown, text, around)]

    @cached_property
    def _signed(self) -> Regions:
        """Two comments by visitors may hold the first and the last line of signed text."""
        return Regions(filter(self._is_one_block, context.signed_regions(self.text)))

    def _is_one_block(self, span: Span) -> bool:
        page = self._page
        ends = [bisect_right(self._starts, at) - 1 for at in (span.start, span.end - 1)]
        first, last = ({t for t in page.ancestors(end) if page.names[t] == "pre"} for end in ends)
        return ends[0] == ends[1] or bool(first & last)

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate(map(len, self._parts), initial=0))

    def _shown_at(self, position: int) -> int:
        """Return where a character is in `Page.text`. Reflowing changes only the space between."""
        token = bisect_right(self._starts, position) - 1
        part, shown = self._parts[token], self._page.shown[token]
        offset = position - self._starts[token]
        if part != shown:
            if token not in self._solid:
                places = ((each.start() for each in _SOLID.finditer(t)) for t in (part, shown))
                self._solid[token] = dict(zip(*places, strict=False))
            offset = self._solid[token].get(offset, 0)
        return self._page.shown_span(token, token).start + offset

    def _reflow(self, preformatted: set[int]) -> None:
        page, parts = self._page, self._parts
        # A footnote's mark is no digit of the number before it.
        for token in page.find("sup"):
            is_closed = page.names[token + 2 : token + 3] == ["/sup"]
            if is_closed and page.tokens[token + 1][:1].isdecimal():
                parts[token], parts[token + 2] = " ^", "^ "
        if visible(page.text) is not page.text:
            parts[::2] = map(visible, parts[::2])
        for token in compress(count(0, 2), map(str.strip, parts[::2])):
            if "\n" in (text := parts[token]) and token not in preformatted:
                parts[token] = _unwrapped(text)
            if "@" in text:
                self._set_apart(token)
        # A narrow column breaks an address at its "@".
        for token in page.find("br"):
            before, after = parts[token - 1].rstrip(), parts[token + 1].lstrip()
            if before.endswith("@") or after.startswith("@"):
                parts[token - 1 : token + 2] = before, " ", after
        # A style sheet parts <span>Dune Road</span><span>Quillby</span>.
        for token in (t for t in page.find("span") if t > 2 and not page.tokens[t - 1]):
            if _GLUED.match(f"{parts[token - 3][-2:]}<{parts[token + 1][:80]}"):
                parts[token] = "\n"
        empty = (t for t in page.find("/i", "/span") if page.tokens[t - 1] in _IN_AN_ICON and t > 2)
        icons = (t - 2 for t in empty if page.names[t - 2] == page.names[t][1:])
        for token in sorted((*page.find("img", "svg"), *icons), reverse=True):
            self._read_as_sign(token)

    def _read_as_sign(self, picture: int) -> None:
        """A picture or an icon between a name and a domain stands for the "@", or for a dot."""
        page, parts = self._page, self._parts
        end = picture + 1 if page.names[picture] == "img" else page.end_of(picture)
        in_word = parts[picture - 1][-1:].isalnum() and "".join(parts[end : end + 2])[:1].isalnum()
        if in_word and _NAMES_A_DOT.search(page.tokens[picture], 0, 500):
            parts[picture] = "."
            return
        if not (domain := _STARTS_WITH_DOMAIN.match("".join(t[:99] for t in parts[end : end + 9]))):
            return
        before = "".join(each[-70:] for each in parts[max(picture - 3, 0) : picture])
        if _ENDS_WITH_NAME.search(before) and has_usual_ending(domain[1]):
            is_at = _NAMES_AN_AT.search(page.tokens[picture], 0, 500)
            parts[picture:end] = ["@" if is_at else "◎", *[""] * (end - picture - 1)]

    def _set_apart(self, token: int) -> None:
        """A style sheet parts <b>Email</b> from the address beside it, though no space does."""
        names, parts = self._page.names, self._parts
        if token and names[token - 1] != "wbr" and _STARTS_WITH_EMAIL.match(parts[token]):
            before = "".join(each[-2:] for each in parts[max(token - 8, 0) : token])
            if (len(before) > 1 and before[-2:].isalnum()) or names[token - 1] == "/sup":
                parts[token - 1] += _SOFT_GAP
        after = "".join(each[:2] for each in parts[token + 1 : token + 9])
        is_word = after[:1].isdecimal() or (len(after) > 1 and after[:2].isalnum())
        if after and (names[token + 1] == "sup" or (is_word and names[token + 1] != "wbr")):
            domain = _ENDS_WITH_EMAIL.search(parts[token][-200:])
            if domain and has_usual_ending(domain[1]):
                parts[token + 1] = _SOFT_GAP + parts[token + 1]


def _unwrapped(text: str) -> str:
    """Return the text with a space for each line break between words."""
    if "\n" not in (inner := text.strip()):
        return text
    return text.replace(inner, " ".join(filter(None, map(str.strip, inner.split("\n")))), 1)


def _is_sample(page: Page, token: int) -> bool:
    if page.names[token] != "pre":
        return False
    around = [token, min(token + 2, len(page.tokens) - 1), *list(page.ancestors(token))[:2]]
    return any(_SAMPLE_CLASS.search(page.tokens[each], 0, 500) for each in around)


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
        # DocBook names a page's author so, with no "mailto:".
        if is_contact or (element == "link" and "/" not in value and "@" in value):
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
