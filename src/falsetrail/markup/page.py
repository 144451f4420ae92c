"""A page's source cut into text and markup, with every position kept.

A tree parser would normalise the bytes that we promise to leave alone. This is a tokenizer with
just enough of a tree to tell what a piece of text is inside of.
"""

import html
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple

from falsetrail.details import Span
from falsetrail.errors import FalsetrailError
from falsetrail.limits import MAX_DEPTH, MAX_TAGS

#: Their content is not markup, so the whole element is one token.
RAW_TEXT = ("script", "style", "textarea", "title", "xmp", "iframe", "noembed", "noframes")
_TAG_REST = r"""(?:[^>=]++|=\s*+(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+))*+>?"""
_RAW_ELEMENTS = "|".join(
    rf"{name}(?=[\s/>]){_TAG_REST}(?:[^<]++|<(?!/{name}[\s/>]))*+(?:</[^>]*+>?)?"
    for name in RAW_TEXT
)


@cache
def _markup(is_xml: bool) -> re.Pattern[str]:
    # In SVG, <title/> and <style/> are empty elements, and in XHTML any of them may be.
    empty = rf"(?:{'|'.join(RAW_TEXT)})(?:\s[^<>]*)?" if is_xml else r"(?:title|style)\s*+"
    return re.compile(
        rf"(<(?:{empty}/>|{_RAW_ELEMENTS}|/?[a-z][^\s/>]*+{_TAG_REST}"
        r"|!--(?:-?>|.*?(?:--!?>|\Z))|[!?/][^>]*+>?))",
        re.IGNORECASE | re.DOTALL | re.ASCII,
    )


_START_TAG = re.compile(rf"<[^\s/>]++{_TAG_REST}", re.ASCII)
_NAME = re.compile(r"<(/?)([a-zA-Z][^\s/>]*+)", re.ASCII)
_ATTRIBUTE = re.compile(
    r"""([^\s/>=]++)(?:\s*+=\s*+(?:"([^"]*+)"?|'([^']*+)'?|([^\s>]*+)))?""", re.ASCII
)
_ENTITY = re.compile(r"&(?:#[0-9]{1,32}+;?|#[xX][0-9a-fA-F]{1,32}+;?|[a-zA-Z0-9]{1,32}+;?)")


def _names(words: str) -> frozenset[str]:
    return frozenset(words.split())


_VOID = _names("area base br col embed frame hr img input link meta param source track wbr")
BLOCK_ELEMENTS = _names(
    "address article aside blockquote body br button caption center dd details dialog div dl dt "
    "fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hr legend li main menu "
    "nav ol option p pre section select summary svg table tbody td text tfoot th thead tr ul"
)
#: A start tag, with the open elements that it ends.
_IMPLIED_ENDS = {
    **dict.fromkeys(BLOCK_ELEMENTS - {"br", "button", "select", "svg", "text"}, _names("p")),
    "li": _names("p li"),
    "option": _names("option"),
    "a": _names("a"),
    "tr": _names("p td th tr"),
    **dict.fromkeys(("dd", "dt"), _names("p dd dt")),
    **dict.fromkeys(("td", "th"), _names("p td th")),
}
#: Our elements whose text is for scrapers alone.
DECOY_ELEMENTS = _names("ft-x ft-note")


class Attribute(NamedTuple):
    name: str
    value: str
    #: The whole attribute in the source, from its name to its closing quote.
    span: Span


class Piece(NamedTuple):
    """The part of some shown text that lies in one text token."""

    token: int
    text: str
    #: The source position of each character of `text`, and of its end.
    positions: list[int]

    @property
    def span(self) -> Span:
        return Span(self.positions[0], self.positions[-1])


@lru_cache(maxsize=8192)
def _classify(start: str) -> tuple[str, bool]:
    match = _NAME.match(start)
    return (match[2].lower(), bool(match[1])) if match else ("", False)


def unescape(text: str) -> str:
    return _ENTITY.sub(lambda match: html.unescape(match[0]), text) if "&" in text else text


class Page:
    """Tokens at even indices are text (perhaps empty), and those at odd indices are markup."""

    def __init__(self, source: str, name: str = "page") -> None:
        self.source = source
        self.tokens: list[str] = _markup(name.lower().endswith(".xhtml")).split(
            source, MAX_TAGS + 1
        )
        if len(self.tokens) > 2 * MAX_TAGS + 1:
            raise FalsetrailError(f"{name}: has more than {MAX_TAGS:,} tags, which is the limit")
        self.starts = list(accumulate(map(len, self.tokens), initial=0))
        #: The element that each token opens, "/name" for an end tag, and "" for the rest.
        self.names = [""] * len(self.tokens)
        #: For each token, the start tag that it is directly inside of; -1 at the top.
        self.parents = [-1] * len(self.tokens)
        self._shown = self.tokens[:]
        self._build_tree(name)
        #: What people read: no markup and no decoys, with a line break between blocks.
        self.text = "".join(self._shown)

    def _build_tree(self, file: str) -> None:
        tokens, names, parents, shown = self.tokens, self.names, self.parents, self._shown
        stack, open_names = [-1], [""]
        has_decoys = "<ft-" in self.source
        shown[0] = unescape(tokens[0])
        for index in range(1, len(tokens), 2):
            name, is_end = _classify(tokens[index][:24])
            if is_end:
                names[index] = "/" + name
                if name in open_names:
                    while open_names.pop() != name:
                        stack.pop()
                    stack.pop()
            elif name:
                names[index] = name
                while open_names[-1] in _IMPLIED_ENDS.get(name, ()):
                    del stack[-1], open_names[-1]
                parents[index] = stack[-1]
                if not (name in _VOID or name in RAW_TEXT or tokens[index].endswith("/>")):
                    stack.append(index)
                    open_names.append(name)
                    if len(stack) > MAX_DEPTH:
                        raise FalsetrailError(
                            f"{file}: elements are nested more than {MAX_DEPTH} deep, "
                            "which is the limit"
                        )
            parents[index + 1] = stack[-1]
            shown[index] = "\n" if name in BLOCK_ELEMENTS else ""
            if has_decoys and open_names[-1] in DECOY_ELEMENTS:
                shown[index + 1] = ""
            elif "&" in tokens[index + 1]:
                shown[index + 1] = unescape(tokens[index + 1])

    def find(self, *names: str) -> list[int]:
        return sorted(token for name in names for token in self._tokens_by_name.get(name, ()))

    def span(self, token: int) -> Span:
        return Span(self.starts[token], self.starts[token + 1])

    def line(self, position: int) -> int:
        return bisect_right(self._line_starts, position) + 1

    def ancestors(self, token: int) -> Iterator[int]:
        while (token := self.parents[token]) >= 0:
            yield token

    def attributes(self, token: int) -> list[Attribute]:
        """Those of a start tag, repeats included: a repeat is ignored by browsers alone."""
        name = self.names[token]
        if not name or name[0] == "/":
            return []
        start, end = self.starts[token], self.content(token).start
        return [
            Attribute(
                match[1].lower(), _attribute_text(match[2] or match[3] or match[4] or ""), span
            )
            for match in _ATTRIBUTE.finditer(self.source, start + 1 + len(name), end)
            for span in [Span(*match.span())]
        ]

    def attribute(self, token: int, name: str) -> str | None:
        return next((each.value for each in self.attributes(token) if each.name == name), None)

    def content(self, token: int) -> Span:
        """What follows the start tag within its token: the body of a script, a title, a style."""
        source, offset = self.tokens[token], self.starts[token]
        start_tag = _START_TAG.match(source)
        start = start_tag.end() if start_tag else 0
        end = source.rfind("</", start)
        is_closed = end >= 0 and source[end + 2 :].lower().startswith(self.names[token])
        return Span(offset + start, offset + (end if is_closed else len(source)))

    def text_inside(self, token: int, most_tokens: int = 200) -> str:
        """The shown text of a short element."""
        limit = min(token + most_tokens, len(self.tokens))
        texts = (each for each in range(token + 1, limit, 2) if token not in self.ancestors(each))
        return "".join(self._shown[token + 1 : next(texts, limit)])

    def line_after(self, token: int, reach: int = 400) -> str:
        """The first line of shown text from this token on."""
        start = self._shown_starts[token]
        return self.text[start : start + reach].strip().partition("\n")[0].strip()

    def pieces(self, span: Span) -> list[Piece]:
        """Where a span of `text` is in the source: a piece for each token, less outer spaces."""
        pieces = []
        first = bisect_right(self._shown_starts, span.start) - 1
        for token in range(first + first % 2, len(self.tokens), 2):
            offset = self._shown_starts[token]
            if offset >= span.end:
                break
            start = max(span.start - offset, 0)
            part = self._shown[token][start : span.end - offset]
            if text := part.strip():
                start += len(part) - len(part.lstrip())
                pieces.append(Piece(token, text, self._positions(token, start, len(text))))
        return pieces

    def _positions(self, token: int, start: int, length: int) -> list[int]:
        offset = self.starts[token]
        if "&" not in self.tokens[token]:
            return list(range(offset + start, offset + start + length + 1))
        if token not in self._entity_positions:
            self._entity_positions[token] = _decoded_positions(self.tokens[token])
        return [offset + at for at in self._entity_positions[token][start : start + length + 1]]

    @cached_property
    def _tokens_by_name(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for token in range(1, len(self.names), 2):
            found[self.names[token]].append(token)
        return found

    @cached_property
    def _entity_positions(self) -> dict[int, list[int]]:
        return {}

    @cached_property
    def _shown_starts(self) -> list[int]:
        return list(accumulate(map(len, self._shown), initial=0))

    @cached_property
    def _line_starts(self) -> list[int]:
        return [match.end() for match in re.finditer(r"\r\n?|\n", self.source)]


def _attribute_text(source: str) -> str:
    # In an attribute, "?a&copy=1" is no entity: one needs its semicolon, or a number.
    return _ENTITY.sub(
        lambda match: (
            html.unescape(match[0]) if match[0][-1] == ";" or match[0][1] == "#" else match[0]
        ),
        source,
    )


def _decoded_positions(source: str) -> list[int]:
    """The position in `source` of each character that it decodes to, and of its end."""
    positions: list[int] = []
    done = 0
    for match in _ENTITY.finditer(source):
        decoded = html.unescape(match[0])
        # "&ampx" decodes to "&x": the letters after the entity stay where they are.
        is_whole = match[0][1] == "#" or (len(decoded) <= 2 and match[0][-1] == ";")
        kept = 0 if is_whole else len(decoded) - 1
        positions += range(done, match.start())
        positions += [match.start()] * (len(decoded) - kept)
        done = match.end() - kept
    return [*positions, *range(done, len(source) + 1)]
