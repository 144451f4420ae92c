"""A page's source cut into text and markup, with every position kept.

A tree parser would normalise the bytes that we promise to leave alone. These are tokens with
just enough of a tree to tell what a piece of text is inside of.
"""

import html
from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Container, Iterable, Iterator
from functools import cached_property
from itertools import accumulate, chain, count, repeat
from operator import itemgetter
from typing import NamedTuple

from falsetrail.errors import FalsetrailError
from falsetrail.html import tokenizer
from falsetrail.html.tokenizer import ENTITY, FOREIGN, HOLDS_HTML, START_TAG, attributes_in
from falsetrail.html.tokenizer import RAW_TEXT as RAW_TEXT
from falsetrail.html.tokenizer import unescape as unescape
from falsetrail.limits import MAX_DEPTH, MAX_TAGS
from falsetrail.scan import Span, stripped
from falsetrail.scan.layers import Layer

_LONGEST_REMEMBERED = 1000


def _names(words: str) -> frozenset[str]:
    return frozenset(words.split())


_VOID = _names(
    "area base basefont bgsound br col embed frame hr img input keygen link meta param source "
    "track wbr"
)
_CHILDLESS = _VOID.union(RAW_TEXT)
BLOCK_ELEMENTS = _names(
    "address article aside blockquote body br button caption center dd details dialog div dl dt "
    "fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hr legend li main menu "
    "nav ol option p pre section select summary svg table tbody td text tfoot th thead tr ul"
)
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
#: What a tag is in the text that people read.
BREAKS = {f"{slash}{name}": "\n" for name in BLOCK_ELEMENTS for slash in ("", "/")}
_BLOCK_ENDS = frozenset(f"/{name}" for name in BLOCK_ELEMENTS | {"template", "object", "html"})
_ITEM_SCOPE = _BLOCK_ENDS - _names("/address /div /p")
_TABLE_SCOPE = _names("/table /template /tbody /thead /tfoot")
#: For a start tag: the open elements that it closes, and those past which it does not look.
_IMPLIED_ENDS = {
    **dict.fromkeys(
        BLOCK_ELEMENTS - {"br", "button", "select", "svg", "text"}, (_names("/p"), _BLOCK_ENDS)
    ),
    "li": (_names("/p /li"), _ITEM_SCOPE),
    "option": (_names("/option"), _BLOCK_ENDS),
    "a": (_names("/a"), _BLOCK_ENDS),
    "tr": (_names("/p /td /th /tr"), _TABLE_SCOPE),
    **dict.fromkeys(("dd", "dt"), (_names("/p /dd /dt"), _ITEM_SCOPE)),
    **dict.fromkeys(("td", "th"), (_names("/p /td /th"), _TABLE_SCOPE | {"/tr"})),
}
#: Our elements whose text is for scrapers alone.
DECOY_ELEMENTS = _names("ft-x ft-note")


class Attribute(NamedTuple):
    """One attribute of a start tag, with its entities undone.

    Example:
        >>> falsetrail.Page('<a href="/?a&amp;b">').attributes(1)[0].value
        '/?a&b'
    """

    name: str
    value: str
    #: The whole attribute in the source, from its name to its closing quote.
    span: Span


class Piece(NamedTuple):
    """The part of some shown text that lies in one text token.

    Example:
        >>> page = falsetrail.Page("jo@<b>example</b>.org")
        >>> [piece.text for piece in page.pieces(falsetrail.Span(0, 14))]
        ['jo@', 'example', '.org']
    """

    token: int
    text: str
    #: Where it is in the source.
    span: Span


class Page:
    """A page's source as tokens: text, perhaps empty, at even indices, and markup at odd ones.

    Args:
        source: The HTML.
        name: The file's name, for errors. One that ends in .xhtml is read as XML.

    Raises:
        FalsetrailError: For a page past the limit on tags.

    Example:
        >>> page = falsetrail.Page("<p>Jo <b>Bell</b></p>")
        >>> page.text_inside(page.find("b")[0])
        'Bell'
    """

    def __init__(self, source: str, name: str = "page") -> None:
        self.source = source
        self._is_xml = name.lower().endswith(".xhtml")
        if not self._is_xml:
            self._read(tokenizer.split(source, MAX_TAGS + 1), name)
        if self._is_xml or self._has_foreign_raw_text():
            self._read(tokenizer.split_with_foreign(source, MAX_TAGS + 1, self._is_xml), name)
        if "&" in source:
            self.shown[::2] = [unescape(t) if "&" in t else t for t in self.tokens[::2]]
        decoys = set(self.find(*DECOY_ELEMENTS))
        for token in range(0, len(self.tokens), 2) if decoys else ():
            self.shown[token] *= self.parents[token] not in decoys
        self._decoded: dict[int, Layer] = {}
        #: What people read: no markup and no decoys, with a line break between blocks.
        self.text = "".join(self.shown)

    def _read(self, tokens: list[str], name: str) -> None:
        self.tokens = tokens
        if len(self.tokens) > 2 * MAX_TAGS + 1:
            raise FalsetrailError(f"{name}: has more than {MAX_TAGS:,} tags, which is the limit")
        self.starts = list(accumulate(map(len, self.tokens), initial=0))
        #: The element that each token opens, "/name" for an end tag, and "" for the rest.
        self.names = [""] * len(self.tokens)
        #: For each token, the start tag that it is directly inside of; -1 at the top.
        self.parents = [-1] * len(self.tokens)
        #: Each distinct piece of markup, with its tokens. Pages repeat a few tags very often.
        self.tokens_by_tag: dict[str, list[int]] = defaultdict(list)
        self._tokens_by_name: dict[str, list[int]] = defaultdict(list)
        #: What each token adds to `text`.
        self.shown = self.tokens[:]
        self._name_tags()
        self._build_tree()

    def _has_foreign_raw_text(self) -> bool:
        """Whether a picture has a token that reading it as HTML may have cut at the wrong place."""
        if FOREIGN.isdisjoint(self._tokens_by_name):
            return False
        return any(
            self.is_foreign(self.parents[token - 1])
            for token in self.find(*RAW_TEXT, "")
            if (markup := self.tokens[token]).startswith("<![")
            or (self.names[token] and (markup.count("<") != 2 or "/>" in markup))
        )

    def is_foreign(self, token: int) -> bool:
        """Whether what is directly inside this element is SVG, MathML or XML, and not HTML."""
        while token >= 0 and (name := self.names[token]) not in HOLDS_HTML:
            if name in FOREIGN:
                return True
            token = self.parents[token]
        return self._is_xml

    def _name_tags(self) -> None:
        tags, name_of = self.tokens[1::2], dict[str, str]()
        # Maps, and not loops: a page has thousands of tags.
        deque(map(list.append, map(self.tokens_by_tag.__getitem__, tags), count(1, 2)), 0)
        for tag, tokens in self.tokens_by_tag.items():
            name_of[tag] = name = tokenizer.name_of(tag)
            self._tokens_by_name[name] += tokens
        self.names[1::2] = names = list(map(name_of.__getitem__, tags))
        self.shown[1::2] = map(BREAKS.get, names, repeat(""))

    def _build_tree(self) -> None:
        tokens, parents = self.tokens, self.parents
        # For each start tag's name: its end tag, and what it implies.
        opening = {
            name: ("" if name in _CHILDLESS else f"/{name}", *_IMPLIED_ENDS.get(name, ((), ())))
            for name in self._tokens_by_name
            if name[:1].isalpha()
        }
        # The innermost open element and its end tag, and those of the elements around it.
        parent, end, stack = -1, "?", list[tuple[int, str]]()
        for token, name in zip(count(1, 2), self.names[1::2]):
            if name == end:
                parent, end = stack.pop()
            elif name in opening:
                own_end, implied, scope = opening[name]
                if implied and (end in implied or end not in scope):
                    for _ in range(_closed_by(implied, scope, end, stack)):
                        parent, end = stack.pop()
                parents[token] = parent
                # Past its limit, a browser puts each further element beside the last.
                is_empty = tokens[token][-2:] == "/>" and self._is_empty(token)
                if own_end and not is_empty and len(stack) < MAX_DEPTH:
                    stack.append((parent, end))
                    parent, end = token, own_end
            elif name and name in map(itemgetter(1), stack):
                while end != name:
                    parent, end = stack.pop()
                parent, end = stack.pop()
            parents[token + 1] = parent

    def _is_empty(self, token: int) -> bool:
        """In HTML, <a name="top"/> opens a link all the same."""
        tag = self.tokens[token]
        is_foreign = self.is_foreign(token) or self.is_foreign(self.parents[token - 1])
        return is_foreign and (tag[-3] in "\"'" or tokenizer.closes_itself(tag))

    def find(self, *names: str) -> list[int]:
        found: list[int] = []
        for name in names:
            found += self._tokens_by_name.get(name, ())
        return sorted(found)

    def span(self, token: int) -> Span:
        return Span(self.starts[token], self.starts[token + 1])

    def ancestors(self, token: int) -> Iterator[int]:
        while (token := self.parents[token]) >= 0:
            yield token

    def names_around(self, token: int) -> set[str]:
        return {self.names[each] for each in self.ancestors(token)}

    def closest(self, token: int, names: Container[str]) -> int:
        """Return the innermost element around a token that has one of these names, or -1."""
        return next((each for each in self.ancestors(token) if self.names[each] in names), -1)

    def token_at(self, position: int) -> int:
        return bisect_right(self.starts, position) - 1

    def end_of(self, token: int) -> int:
        """Return the first token that is no longer inside this element."""
        for each in range(token + 1, len(self.tokens)):
            has_parent = each % 2 == 0 or self.names[each][:1].isalpha()
            if has_parent and self.parents[each] < token:
                return each
        return len(self.tokens)

    def outermost(self, tokens: Iterable[int]) -> Iterator[tuple[int, int]]:
        """Yield each of these elements that is inside none of the others, with its end."""
        end = 0
        for token in tokens:
            if token >= end:
                yield token, (end := self.end_of(token))

    def attributes(self, token: int) -> list[Attribute]:
        """Return a start tag's attributes, with the repeats that only browsers ignore."""
        offset = self.starts[token]
        return [
            Attribute(name, value, Span(offset + start, offset + end))
            for name, value, start, end in self._attributes(token)
        ]

    def attribute(self, token: int, name: str) -> str | None:
        for each in self._attributes(token):
            if each[0] == name:
                return each[1]
        return None

    def tags_with(self, word: str) -> list[int]:
        """Return the tags whose source has this word, in any case."""
        tags = (tokens for tag, tokens in self.tokens_by_tag.items() if word in tag.lower())
        return sorted(chain.from_iterable(tags))

    def _attributes(self, token: int) -> tuple[tuple[str, str, int, int], ...]:
        name, tag = self.names[token], self.tokens[token]
        if not name or name[0] == "/":
            return ()
        if name in RAW_TEXT:
            tag = tag[: self.content(token).start - self.starts[token]]
        read = attributes_in if len(tag) < _LONGEST_REMEMBERED else attributes_in.__wrapped__
        return read(tag)

    def content(self, token: int) -> Span:
        """Return where the body of a script, a title or a style is in the source."""
        source, offset = self.tokens[token], self.starts[token]
        start_tag = START_TAG.match(source)
        start = start_tag.end() if start_tag else 0
        end = source.rfind("</", start)
        is_closed = end >= 0 and source[end + 2 :].lower().startswith(self.names[token])
        return Span(offset + start, offset + (end if is_closed else len(source)))

    def raw_text(self, token: int) -> str:
        """Return the source of the token's `content`."""
        return self.source[slice(*self.content(token))]

    def text_inside(self, token: int, most_tokens: int = 200) -> str:
        """The shown text of a short element."""
        limit = min(token + most_tokens, len(self.tokens))
        texts = (each for each in range(token + 1, limit, 2) if token not in self.ancestors(each))
        return "".join(self.shown[token + 1 : next(texts, limit)])

    def shown_span(self, first: int, end: int) -> Span:
        """Where the tokens from `first` up to `end` are in `text`."""
        return Span(self._shown_starts[first], self._shown_starts[end])

    def line_after(self, token: int, reach: int = 400) -> str:
        """The first line of shown text from this token on."""
        start = self._shown_starts[token]
        return self.text[start : start + reach].strip().partition("\n")[0].strip()

    def pieces(self, span: Span) -> list[Piece]:
        """Return a span of `text` as one piece for each token, without outer spaces."""
        pieces = []
        first = bisect_right(self._shown_starts, span.start) - 1
        for token in range(first + first % 2, len(self.tokens), 2):
            offset, shown = self._shown_starts[token], self.shown[token]
            if offset >= span.end:
                break
            part = stripped(shown, max(span.start - offset, 0), min(span.end - offset, len(shown)))
            if text := shown[part.start : part.end]:
                pieces.append(Piece(token, text, self._source_span(token, part)))
        return pieces

    def _source_span(self, token: int, shown: Span) -> Span:
        source, offset = self.tokens[token], self.starts[token]
        if "&" in source and token not in self._decoded:
            self._decoded[token] = Layer.without(source, _entities(source))
        start, end = self._decoded[token].source_of(shown) if "&" in source else shown
        return Span(offset + start, offset + end)

    @cached_property
    def _shown_starts(self) -> list[int]:
        return list(accumulate(map(len, self.shown), initial=0))


def _closed_by(
    implied: Container[str], scope: Container[str], end: str, stack: list[tuple[int, str]]
) -> int:
    """Return how many open elements a start tag closes, with those left open inside them."""
    closed = 0
    for depth, each in enumerate(chain([end], map(itemgetter(1), reversed(stack))), start=1):
        if each in implied:
            closed = depth
        elif each in scope:
            break
    return closed


def _entities(source: str) -> Iterator[tuple[Span, str]]:
    for match in ENTITY.finditer(source):
        decoded = html.unescape(match[0])
        # "&ampx" decodes to "&x": the letters after the entity stay where they are.
        is_whole = match[0][1] == "#" or (len(decoded) <= 2 and match[0][-1] == ";")
        kept = 0 if is_whole else len(decoded) - 1
        yield Span(match.start(), match.end() - kept), decoded[: len(decoded) - kept]
