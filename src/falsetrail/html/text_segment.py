"""A page's text as it flows in a browser, as one segment."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, compress, count

from falsetrail.html.page import Page, Piece
from falsetrail.html.placement import UNCLOAKABLE
from falsetrail.scan import Match, Span, context
from falsetrail.scan.context import Regions, has_usual_ending
from falsetrail.scan.segments import TEXT, Field, Place, Segment, Spot
from falsetrail.scan.spelling import ZERO_WIDTH, visible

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
        shown = Span(self._shown_at(match.span.start), self._shown_at(match.span.end - 1) + 1)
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
