"""Undo a source's escapes and tags, and keep the way back to each character.

This is the only decoder of escapes. The safety net has a simpler one of its own, on purpose.
"""

import html
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import accumulate
from urllib.parse import unquote

from falsetrail.scan import Span
from falsetrail.scan.spelling import ZERO_WIDTH

_ESCAPE = re.compile(
    r"(&#?\w{1,32};|&#\d{1,7}|%[0-7][0-9a-fA-F]|%[c-fC-F][0-9a-fA-F](?:%[89abAB][0-9a-fA-F]){1,3}"
    r"|\\(?:u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|[\\/nt]))"
)
#: The characters of a value that we write as `\\uXXXX` in a script or in its data.
OURS_TO_ESCAPE = r"@|(?![\U00010000-\U0010ffff])[^\W_]"
_FOUR_DIGIT_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|\\)")
# One escape alone may be the site's own, as in "ana\u0040example.org", which hides nothing.
_RUN_OF_ESCAPES = re.compile(r"(?:\\u[0-9a-f]{4}){2,}")
_UNSEEN = re.compile(f"([{ZERO_WIDTH}]+)")
#: A feed holds a page's HTML, entities and all, escaped once more. A frame's source adds a third.
_MOST_ESCAPED = 3
#: "Jo <jo@example.org>" is no tag.
TAG = re.compile(
    r"(</?[a-zA-Z][\w:.-]*(?:[\s/][^<>]*)?>|<!--[^<>]*>|<!\[CDATA\[|\]\]>)",
)
_INLINE_TAG = re.compile(
    r"</?(?:[abius]|em|strong|(?:text:)?span|wbr|font|code|kbd|var|small|mark)[\s/>]|<!--",
    re.IGNORECASE,
)


class Layer:
    """A text made from a source by replacing some of its pieces.

    `old` and `new` are the pieces before and after. Those at even indices are the same in both.
    """

    def __init__(self, old: list[str], new: list[str]) -> None:
        self._old, self._new = old, new
        self.text = "".join(new)

    @classmethod
    def replacing(cls, source: str, pattern: re.Pattern[str], new: Callable[[str], str]) -> "Layer":
        """Replace each match of a pattern, which has one group around all of it."""
        old = pattern.split(source)
        pieces = old[:]
        pieces[1::2] = map(new, old[1::2])
        return cls(old, pieces)

    @classmethod
    def without(cls, source: str, gaps: Iterable[tuple[Span, str]]) -> "Layer":
        """Each gap is replaced by the text beside it. Of two that overlap, the first counts."""
        old, new, done = list[str](), list[str](), 0
        for (start, end), text in sorted(gaps, key=lambda gap: (gap[0].start, -gap[0].end)):
            if start >= done:
                old += (source[done:start], source[start:end])
                new += (source[done:start], text)
                done = end
        return cls([*old, source[done:]], [*new, source[done:]])

    def __bool__(self) -> bool:
        return len(self._old) > 1

    def source_of(self, span: Span) -> Span:
        return Span(self._character(span.start).start, self._character(span.end - 1).end)

    def parts_of(self, span: Span) -> Iterator[Span]:
        """Yield the source of each stretch between the replaced pieces."""
        old, new = self._old_starts, self._new_starts
        first = bisect_right(new, span.start) - 1
        for index in range(first + first % 2, len(self._new), 2):
            if new[index] >= span.end:
                break
            start, end = max(span.start, new[index]), min(span.end, new[index + 1])
            if start < end:
                yield Span(start + old[index] - new[index], end + old[index] - new[index])

    def position_of(self, source: int) -> int:
        """Return where a position of the source is in the text."""
        index = min(bisect_right(self._old_starts, source), len(self._old)) - 1
        return self._new_starts[index] + (0 if index % 2 else source - self._old_starts[index])

    def __contains__(self, position: object) -> bool:
        """Whether a replaced piece stands at this position of the text."""
        return position in self._edges

    def _character(self, position: int) -> Span:
        index = bisect_right(self._new_starts, position) - 1
        if index % 2:
            return Span(self._old_starts[index], self._old_starts[index + 1])
        start = self._old_starts[index] + position - self._new_starts[index]
        return Span(start, start + 1)

    @cached_property
    def _old_starts(self) -> list[int]:
        return list(accumulate(map(len, self._old), initial=0))

    @cached_property
    def _new_starts(self) -> list[int]:
        return list(accumulate(map(len, self._new), initial=0))

    @cached_property
    def _edges(self) -> set[int]:
        return set(self._new_starts[1:-1:2])


class Unescaped:
    """A source with its entities, percent-escapes and the escapes of scripts undone."""

    def __init__(self, source: str) -> None:
        self.text, self._layers = source, list[Layer]()
        for _ in range(_MOST_ESCAPED):
            may_have_one = "&" in self.text or "%" in self.text or "\\" in self.text
            if not may_have_one or not self._add(_ESCAPE, _undo):
                break
        if not self.text.isascii():
            self._add(_UNSEEN, lambda _: "")

    def source_of(self, span: Span) -> Span:
        for layer in reversed(self._layers):
            span = layer.source_of(span)
        return span

    def span_of(self, source: Span) -> Span:
        """Return where a span of the source is in the text."""
        for layer in self._layers:
            source = Span(layer.position_of(source.start), layer.position_of(source.end))
        return source

    def _add(self, pattern: re.Pattern[str], undo: Callable[[str], str]) -> bool:
        layer = Layer.replacing(self.text, pattern, undo)
        if is_changed := layer.text != self.text:
            self.text = layer.text
            self._layers.append(layer)
        return is_changed


def undo_escapes(source: str) -> str:
    return Unescaped(source).text


def spell_out(source: str) -> str:
    """A script or its data without our escapes. It means the same, and so did the original."""

    def spelt(match: re.Match[str]) -> str:
        char = chr(int(match[1] or "0", 16))
        return char if re.match(OURS_TO_ESCAPE, char) else match[0]

    return _FOUR_DIGIT_ESCAPE.sub(spelt, source) if "\\u" in source else source


def without_our_escapes(source: str) -> str:
    """Return the text without the escaped values that scripts need."""
    return _RUN_OF_ESCAPES.sub(lambda run: run[0] if spell_out(run[0]) == run[0] else "x", source)


def without_tags(text: str) -> Layer:
    """Return the text that people read: an inline tag is nothing, and any other a line's end."""
    return Layer.replacing(text, TAG, lambda tag: "" if _INLINE_TAG.match(tag) else "\n")


def tags_alone(text: str) -> Layer:
    old = ["", *TAG.split(text)]
    new = old[:]
    new[1::2] = ["\n;\n"] * len(new[1::2])
    return Layer([*old, ""], [*new, ""])


@lru_cache(maxsize=1024)
def _undo(escape: str) -> str:
    if escape[0] != "\\":
        return html.unescape(escape) if escape[0] == "&" else unquote(escape)
    if len(escape) == 2:
        return {"n": "\n", "t": " "}.get(escape[1], escape[1])
    code = int(escape[2:], 16)
    return " " if 0xD800 <= code <= 0xDFFF else chr(code)
