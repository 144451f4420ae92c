"""Cut HTML into text and markup where the HTML standard does, and keep every character.

An element whose content is not markup, such as a script, is one token with its end tag.
`tests/html_pages/markup/test_conformance.py` compares the result with a conforming parser's.
"""

import html
import re
from functools import cache, lru_cache
from html.entities import html5

RAW_TEXT = ("script", "style", "textarea", "title", "xmp", "iframe", "noembed", "noframes")
#: Inside these, a tag that ends in "/>" has no content, and a script is not raw text.
FOREIGN = frozenset({"svg", "math"})
#: Inside a foreign element, these hold HTML again.
HOLDS_HTML = frozenset("foreignobject desc mi mo mn ms mtext annotation-xml".split())
#: Tags of HTML that end the foreign elements around them.
ENDS_FOREIGN = frozenset(
    "b big blockquote body br center code dd div dl dt em embed h1 h2 h3 h4 h5 h6 head hr i img li "
    "listing menu meta nobr ol p pre ruby s small span strong strike sub sup table tt u ul "
    "var".split()
)

_SPACE = r" \t\n\f\r"
_ENDS_NAME = f"(?=[{_SPACE}/>])"
_ATTRIBUTE_NAME = f"[^{_SPACE}/>][^{_SPACE}/>=]*"
_EQUALS = f"[{_SPACE}]*=[{_SPACE}]*"
# No part of a tag can fail to match, since the file may end anywhere. So nothing backtracks.
_ATTRIBUTES = (
    f"""(?:[{_SPACE}/]*{_ATTRIBUTE_NAME}(?:{_EQUALS}(?:"[^"]*"?|'[^']*'?|[^{_SPACE}>]*))?)*"""
)
_TAG_REST = f"{_ATTRIBUTES}[{_SPACE}/]*>?"
_END_TAG = f"(?:</[^{_SPACE}/>]*{_TAG_REST})?"
_OTHER = (
    f"/?[a-zA-Z][^{_SPACE}/>]*(?:>|{_TAG_REST})"
    r"|!--(?:-?>|.*?(?:--!?>|\Z))|[!?][^>]*>?|/[^>]+>?|/>"
)
_FLAGS = re.DOTALL | re.ASCII


def _until(stop: str) -> str:
    return f"[^<]*(?:<(?!{stop})[^<]*)*"


def _escaped_until(stop: str) -> str:
    return f"(?:[^<-]+|-(?!->)|<(?!{stop}))*"


# After "<!--" in a script, "<script>" makes the next "</script>" a part of its text.
_SCRIPT_TEXT = (
    f"[^<]*(?:(?:<!(?=--){_escaped_until(f'/?script{_ENDS_NAME}')}"
    f"(?:<script{_ENDS_NAME}{_escaped_until(f'/script{_ENDS_NAME}')}"
    f"(?:</script{_escaped_until(f'/?script{_ENDS_NAME}')})?)*"
    f"|<(?!/script{_ENDS_NAME}))[^<]*)*"
)
_RAW_ELEMENTS = "|".join(
    f"{name}{_ENDS_NAME}{_TAG_REST}"
    f"{_SCRIPT_TEXT if name == 'script' else _until(f'/{name}{_ENDS_NAME}')}{_END_TAG}"
    for name in RAW_TEXT
)
# The commonest form first, and a quick look at two letters before the rare ones.
_MARKUP = re.compile(
    f"(<(?:/[a-z]+>|(?=[sStTxXiInN][cCtTeEiImMfFoO])(?i:{_RAW_ELEMENTS})|{_OTHER}))", _FLAGS
)
_CDATA = r"!\[CDATA\[.*?(?:\]\]>|\Z)"
_PLAIN_MARKUP = re.compile(f"<(?:{_CDATA}|{_OTHER})", _FLAGS)
START_TAG = re.compile(f"<[^{_SPACE}/>]+({_ATTRIBUTES})([{_SPACE}/]*>?)", _FLAGS)
_NAME = re.compile(f"<(/?[a-zA-Z][^{_SPACE}/>]*)")
_ATTRIBUTE = re.compile(
    f"""({_ATTRIBUTE_NAME})(?:{_EQUALS}(?:"([^"]*)"?|'([^']*)'?|([^{_SPACE}>]*)))?"""
)
ENTITY = re.compile(r"&(?:#[0-9]{1,32};?|#[xX][0-9a-fA-F]{1,32};?|[a-zA-Z0-9]{1,32};?)")


def split(source: str, most_tags: int) -> list[str]:
    """Text and markup in turn, on the assumption that all of it is HTML."""
    return _MARKUP.split(source, most_tags)


def split_with_foreign(source: str, most_tags: int, is_xml: bool) -> list[str]:
    """The same, more slowly, for XHTML and for SVG or MathML with a script, a style or a title."""
    tokens, position, around = list[str](), 0, list[str]()
    while len(tokens) < 2 * most_tags:
        is_foreign = is_xml or (bool(around) and around[-1] not in HOLDS_HTML)
        if not (match := (_PLAIN_MARKUP if is_foreign else _MARKUP).search(source, position)):
            break
        name, end = name_of(match[0]), match.end()
        if name not in RAW_TEXT:
            _follow(around, name, match[0])
        elif is_foreign and not closes_itself(match[0]):
            content = _foreign_content(name, is_xml).match(source, end)
            end = content.end() if content else end
        tokens += (source[position : match.start()], source[match.start() : end])
        position = end
    return [*tokens, source[position:]]


def _follow(around: list[str], name: str, tag: str) -> None:
    """Keep the open foreign elements, and those within them that hold HTML."""
    if name in FOREIGN or (around and name in HOLDS_HTML):
        around += [] if closes_itself(tag) else [name]
    elif name[:1] == "/" and name[1:] in around:
        while around.pop() != name[1:]:
            pass
    elif name in ENDS_FOREIGN:
        while around and around[-1] in FOREIGN:
            around.pop()


@cache
def _foreign_content(name: str, is_xml: bool) -> re.Pattern[str]:
    """It ends with its own end tag, or with the picture, and CDATA hides either."""
    stops = [f"/{name}"] if is_xml else [f"/{name}", "/svg", "/math"]
    stops += [] if is_xml or name == "title" else sorted(ENDS_FOREIGN)
    inner = f"{_CDATA}|(?!(?i:{'|'.join(stops)}){_ENDS_NAME})"
    return re.compile(f"[^<]*(?:<(?:{inner})[^<]*)*(?:(?=(?i:</{name})){_END_TAG})?", _FLAGS)


def name_of(tag: str) -> str:
    """The element that a tag opens, "/name" for an end tag, and "" for other markup."""
    match = _NAME.match(tag)
    return match[1].lower() if match else ""


def closes_itself(tag: str) -> bool:
    """The slash of <a href=/x/> is a part of the value."""
    match = START_TAG.match(tag)
    return match is not None and match[2].endswith("/>")


@lru_cache(maxsize=4096)
def attributes_in(tag: str) -> tuple[tuple[str, str, int, int], ...]:
    """Return each attribute's name, value, start and end. Remembered, since sites repeat tags."""
    start_tag = START_TAG.match(tag)
    found = _ATTRIBUTE.finditer(tag, *start_tag.span(1)) if start_tag else ()
    return tuple(
        (m[1].lower(), attribute_value(m[2] or m[3] or m[4] or ""), *m.span()) for m in found
    )


def unescape(text: str) -> str:
    return ENTITY.sub(lambda match: html.unescape(match[0]), text) if "&" in text else text


def attribute_value(source: str) -> str:
    def decoded(match: re.Match[str]) -> str:
        if match[0][1] == "#":
            return html.unescape(match[0])
        # "?a&copy=1" and "&copyleft" are no entities in an attribute, though "&copy 2024" is.
        is_parameter = match[0][-1] != ";" and source.startswith("=", match.end())
        return match[0] if is_parameter else html5.get(match[0][1:], match[0])

    return ENTITY.sub(decoded, source) if "&" in source else source
