"""The segments of a script, of JSON and of a stylesheet, and where an escape may stand in one."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING

import tinycss2

from falsetrail.html.page import Attribute, Page
from falsetrail.scan import Details, Edit, Regions, Span, splice
from falsetrail.scan.context import CREDIT, is_example
from falsetrail.scan.edits import StandIn, clearings
from falsetrail.scan.hits import Hit, Scan
from falsetrail.scan.layers import OURS_TO_ESCAPE
from falsetrail.scan.segments import Field, Place, Segment, Spot
from falsetrail.scan.sources import by_field, everywhere, label_of, moved, source_segments

if TYPE_CHECKING:
    from tree_sitter import Node

#: Given a source, tells of each span of it whether its characters may be escaped.
Syntax = Callable[[str], Callable[[Span], bool]]

# What is an escape already, at any depth, stays: one more layer would hide it from our own search.
_CHARACTERS = re.compile(
    r"\\+(?!\\)(?:u\{\w+\}|u\w{4}|x\w{2}|[0-7]{1,3}|.)|%[0-9a-fA-F]{2}|&#?\w+;"
    rf"|({OURS_TO_ESCAPE})",
    re.DOTALL,
)
_JAVASCRIPT = re.compile(r"|module|(?:text|application)/(?:x-)?(?:java|ecma)script")
_HANDLER = re.compile(r"on\w+|x-(?:data|init)|(?:x-on:|@)[\w.:-]+")
_JSON_VALUE = re.compile(r'\s*(?:\[\s*)*[\[{]\s*"')
_ONE_LINE_STRING = re.compile(r'"([^"\\\n]*(?:\\.[^"\\\n]*)*)"')
JSON_STRING = re.compile(r'"([^"\\]*(?:\\.[^"\\]*)*)"?(\s*:)?', re.DOTALL)
#: Strings under these keys name a record, which would break without them.
_IDENTIFIER = re.compile(r"(?i)@?id|.*[_-]id|guid|uid|key|slug|subject|username|login|acct")
#: Strings under these keys are made up, or name a record.
_NOT_CONTACTS = re.compile(r"(?i)placeholder|example|pattern|mask|format|\A@?id\Z|guid")
_MAY_HOLD = re.compile(r"[@＠\d]|\bat\b|&commat", re.IGNORECASE)
_JSON_TOKEN = re.compile(rf"(?s){JSON_STRING.pattern}|(?<![\w.+-])(\+?\d{{7,15}})(?![\w.])|}}")
#: A number under any other key, such as "mobile_views", is data.
_PHONE_KEY = re.compile(
    r"(?:(?i:phone|mobile|fax|msisdn|whatsapp)|(?<![a-z])(?i:tel|cell)|Tel|Cell)"
    r"(?i:s|efono?|[ _-]?(?:numbers?|num|no|nr|home|work|office)|_?\d)?\Z"
)
# Either side of a quote may be a string: only a parser could tell, and code has its own signs.
_LITERAL = re.compile(r"""["'`]([^"'`\n]{7,2000})(?=["'`])""")
_HAS_AT = re.compile(r"[@＠]|\\u0040|\\x40|%40|&#0*64|&commat|[\[(]at[\])]| at \S{1,40} dot ")
_DOMAIN = re.compile(r"@(?<=\w@)[\w-]{1,64}\.[\w.-]{2,99}")
_HAS_NUMBER = re.compile(r"(?=[^;={}\\]{7,200}\Z).*?(?:\d[ ,.-]|\d{7})")
_KEY = re.compile(r"""([\w$-]*)["']?\s*[:=]\s*\Z""")
_CREDIT = re.compile(
    r"(?i)author|maintainer|contributor|copyright|licen[cs]e|error|warn|support\W*\Z"
)
_COMMENT = re.compile(r"\s*(?:/[/*]|\*)")
_OFFERED = re.compile(r"(?i)\A\s*\S+\s*\Z|>\s*[^\s<>]+\s*<|mail|write|reach|contact|\Wat\W")
_CONTENT = re.compile(r"""content\s*:\s*(["'][^;{}]{8,400})""")
_STYLESHEET = Place("needed", "a stylesheet")


@dataclass(slots=True)
class ScriptSpot(Spot):
    """A value in a script's strings."""

    escapes: list[Edit] = field(default_factory=list)


def script_segments(source: str, syntax: Syntax, fixed: Place, offset: int = 0) -> list[Segment]:
    """`fixed` is the place of a value where no escape can stand: a number, a pattern."""
    parsed = cache(lambda: syntax(source))

    def zones(parts: list[Span]) -> list[Spot]:
        # A value may be written over several strings, as in ["27 Tanners Row", "Ludwick"].
        edits = [edit for part in parts for edit in escapes_for(source, part)]
        allowed = [Edit(a + offset, b + offset, t) for a, b, t in edits if parsed()(Span(a, b))]
        if edits and not allowed:
            return [Spot(fixed, moved(parts, offset))]
        return [ScriptSpot(Place("script", fixed.name), moved(parts, offset), None, allowed)]

    is_json = syntax is in_json
    fields = _json_fields(source, "a number in data") if is_json else _script_fields(source)
    return source_segments(source, zones, fields)


def json_segments(source: str, structure: str, offset: int = 0) -> list[Segment]:
    """Values are cleared one by one. Keys and ids are the `structure`, which stays."""
    values = (span for key, span, _ in _values(source) if not _IDENTIFIER.fullmatch(key))
    in_values = by_field(source, lambda: Regions(values), Place("needed", structure), offset)

    def zones(parts: list[Span]) -> list[Spot]:
        for spot in (spots := in_values(parts)):
            if spot.field and source[spot.field.start - offset - 1] != '"':
                spot.parts, spot.emptied = [spot.field], "null"
        return spots

    return source_segments(source, zones, _json_fields(source, ""))


def stylesheet_segments(source: str, offset: int = 0) -> list[Segment]:
    """Only what its rules show counts as a contact. Its comments name a theme's authors."""
    contents = map(tinycss2.parse_component_value_list, _CONTENT.findall(source))
    shown = "\n".join("".join(n.value for n in each if n.type == "string") for each in contents)
    rules = source_segments(source, everywhere(_STYLESHEET, offset), _credits(source))
    return [*rules, Segment(shown, _STYLESHEET)] if shown else rules


def escapes_of(hits: Iterable[Hit]) -> Iterator[Edit]:
    for hit in hits:
        if hit.action == "escape" and isinstance(hit.spot, ScriptSpot):
            yield from hit.spot.escapes


def remove_from_json(source: str, details: Details, stand_in: StandIn) -> str:
    """Return JSON without these values in its strings. `stand_in` gives words that are escaped."""
    hits = Scan(json_segments(source, "")).hits(details)
    return splice(source, clearings(source, (h for h in hits if h.action == "clear"), stand_in))


def _values(source: str) -> Iterator[tuple[str, Span, bool]]:
    """Yield each string and long number with its key or its list's, and whether it is a number."""
    key = ""
    for match in _JSON_TOKEN.finditer(source):
        if match[2] or match[0] == "}":
            key = match[1] or ""
        else:
            yield key, Span(*match.span(3 if match[3] else 1)), bool(match[3])


def _json_fields(source: str, doubt_of_numbers: str) -> Iterator[Field]:
    for key, span, is_number in _values(source):
        if is_number and _PHONE_KEY.search(key[-40:]):
            yield Field(span, "phone", doubt_of_numbers)
        elif not is_number and span.end - span.start > 5 and _MAY_HOLD.search(source, *span):
            yield from () if _NOT_CONTACTS.search(key) else [Field(span, label_of(key))]


def _script_fields(source: str) -> Iterator[Field]:
    """A whole string is sure. Libraries name their authors in comments and messages."""
    for match in _LITERAL.finditer(source):
        has_at = _HAS_AT.search(text := match[1])
        if not (has_at or _HAS_NUMBER.match(text)):
            continue
        before = source[max(match.start() - 60, 0) : match.start()].rpartition("\n")[2]
        key = named[1] if (named := _KEY.search(before[-32:])) else ""
        if has_at:
            lead = (before + text[: has_at.start()])[-40:]
            is_credit = _COMMENT.match(before) or _CREDIT.search(lead)
            is_sure = not is_credit and _OFFERED.search(text) and not is_example(text.strip())
            yield Field(Span(*match.span(1)), None, "" if is_sure else CREDIT)
        elif not _NOT_CONTACTS.search(key):
            yield Field(Span(*match.span(1)), label_of(key))
    yield from _credits(source)


def _credits(source: str) -> Iterator[Field]:
    for domain in _DOMAIN.finditer(source):
        yield Field(Span(max(domain.start() - 64, 0), domain.end()), None, CREDIT, "email")


# Escapes


def escapes_for(source: str, span: Span) -> Iterator[Edit]:
    start = span.start - (source[span.start - 1 : span.start] == "\\")
    for match in _CHARACTERS.finditer(source, start, span.end):
        if match[1]:
            yield Edit(*match.span(), f"\\u{ord(match[1]):04x}")


def script_syntax(page: Page, token: int) -> Syntax | None:
    """Return None for an element that is no script, or whose text no script parses."""
    if page.names[token] != "script":
        return None
    kind = (page.attribute(token, "type") or "").partition(";")[0].strip().lower()
    if _JAVASCRIPT.fullmatch(kind):
        return in_javascript
    return in_json if kind.endswith("json") and "ld+json" not in kind else None


def attribute_syntax(attribute: Attribute) -> Syntax | None:
    """Return None for an attribute that is neither a handler nor JSON."""
    if _HANDLER.fullmatch(attribute.name):
        return in_javascript
    is_data = attribute.name == "props" or attribute.name.startswith("data-")
    return in_json if is_data and _JSON_VALUE.match(attribute.value) else None


def in_json(source: str) -> Callable[[Span], bool]:
    """Also right for lines of JSON, since no string spans two."""
    strings = Regions(Span(*match.span(1)) for match in _ONE_LINE_STRING.finditer(source))
    return lambda span: bool((string := strings.around(span.start)) and span.end <= string.end)


def in_javascript(source: str) -> Callable[[Span], bool]:
    import tree_sitter_javascript
    from tree_sitter import Language, Parser

    parser = Parser(Language(tree_sitter_javascript.language()))
    # The parser counts bytes. In this copy they are characters, and the syntax is the same.
    root = parser.parse(re.sub(r"[^\0-\x7f]", "x", source).encode()).root_node

    def is_in_string(span: Span) -> bool:
        ends = [root.descendant_for_byte_range(at, at + 1) for at in (span.start, span.end - 1)]
        return all(node is not None and _is_text(node) for node in ends)

    return is_in_string


def _is_text(node: "Node") -> bool:
    if node.type == "comment":
        return True
    if node.type not in ("string_fragment", "escape_sequence") or node.parent is None:
        return False
    literal, call = node.parent, node.parent.parent
    if literal.type == "template_string" and call and call.type == "call_expression":
        tag = call.child_by_field_name("function")
        # String.raw hands the escapes on as they are written.
        return not (tag and tag.text and tag.text.endswith(b"raw"))
    return literal.type in ("string", "template_string")
