"""Known email addresses, plain, spelled out or wrapped over two lines."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache

from falsetrail.scan.spelling import (
    AT_SIGN,
    AT_WORDS,
    DOT_SIGN,
    DOT_WORDS,
    ZERO_WIDTH,
    Match,
    Span,
    letter_pattern,
    words,
)

_AT = re.compile(AT_SIGN, re.IGNORECASE)
# The middle of every other at sign. Each pattern starts with a literal, which is sought fast.
_MIDDLES = {
    **{text: re.compile(re.escape(text)) for text in ("＠", "%40", "\\u0040", "(a)", "(A)")},
    **{
        word: re.compile(rf"{word}(?<![^\W_]{word})(?![^\W_])")
        for each in AT_WORDS
        for word in (each, each.upper())
    },
}
_PLAIN_AT, _WORD_AT = re.compile("@"), re.compile(r"(?<![^\W_])(?:at|At|AT)(?![^\W_])")
_NOT_SHARED = re.compile(rf"(?<![^\W_])(?:{DOT_WORDS})(?![^\W_])|[\W_]+")
_GAP = rf"[{ZERO_WIDTH}]*(?:-?[^\S\n]*\n\s*(?!\s))?"
_SIGNS = {
    "@": rf"\s*{AT_SIGN}\s*(?!\s)",
    ".": rf"\s*{DOT_SIGN}\s*(?!\s)",
    # Markdown converters put a backslash before an underscore.
    "_": r"\\?_",
    **dict.fromkeys("'’", "['’]"),
}
#: How much longer than the value a spelling of either half may be.
_SLACK = 200


def at_signs(text: str) -> Iterator[re.Match[str]]:
    """Yield each "@", "[at]" and the like."""
    middles = [each.span() for each in _PLAIN_AT.finditer(text)]
    middles += (span for span in words(text, b"at") if _WORD_AT.match(text, span[0]))
    for literal, pattern in _MIDDLES.items():
        # One character is sought far faster than several.
        if literal[0] in text and literal in text:
            middles += (each.span() for each in pattern.finditer(text))
    done = 0
    for start, end in sorted(middles):
        sign = _AT.search(text, max(start - 3, done), end + 3)
        if sign and sign.start() <= start < sign.end():
            done = sign.end()
            yield sign


#: Values by their domain, and then by the name before the "@".
_ByHalves = dict[str, dict[str, list[str]]]


class EmailIndex:
    """Finds known email addresses around each at sign of a text."""

    def __init__(self, values: Iterable[str]) -> None:
        self._parts = [(*value.strip().lower().rpartition("@")[::2], value) for value in values]
        self._plain = _by_halves(self._parts)
        self._longest = max(len(value) for *_, value in self._parts)
        self.keys = {local.partition(".")[0] for local, *_ in self._parts}

    def find(self, text: str) -> Iterator[Match]:
        for sign in at_signs(text):
            plain = list(self._as_written(text, *sign.span())) if sign[0] == "@" else []
            yield from plain or self._spelled(text, *sign.span())

    def _as_written(self, text: str, start: int, end: int) -> Iterator[Match]:
        before = text[max(start - self._longest, 0) : start].lower()
        for right, names in _starting(self._plain, text[end : end + self._longest].lower()):
            for left, value in _ending(names, before):
                yield Match("email", value, Span(start - left, end + right))

    def _spelled(self, text: str, start: int, end: int) -> Iterator[Match]:
        low, high = max(start - self._longest - _SLACK, 0), end + self._longest + _SLACK
        for _, names in _starting(self._folded, _fold(text[end:high])[: self._longest]):
            for _, value in _ending(names, _fold(text[low:start])[-self._longest :]):
                for match in _pattern(value).finditer(text, low, high):
                    if match.start() <= start < match.end():
                        yield Match("email", value, Span(*match.span()))

    @cached_property
    def _folded(self) -> _ByHalves:
        return _by_halves((_fold(name), _fold(domain), each) for name, domain, each in self._parts)


def _by_halves(entries: Iterable[tuple[str, str, str]]) -> _ByHalves:
    values: _ByHalves = {}
    for name, domain, value in entries:
        values.setdefault(domain, {}).setdefault(name, []).append(value)
    return values


def _starting(domains: _ByHalves, text: str) -> list[tuple[int, dict[str, list[str]]]]:
    """Return the length of each domain that the text starts with, and the names at it."""
    return [(n, domains[text[:n]]) for n in range(len(text) + 1) if text[:n] in domains]


def _ending(names: dict[str, list[str]], text: str) -> list[tuple[int, str]]:
    """Return the length of each name that the text ends with, and its value."""
    return [(len(text) - n, v) for n in range(len(text), -1, -1) for v in names.get(text[n:], ())]


def _fold(text: str) -> str:
    """The letters and digits that every spelling has."""
    return _NOT_SHARED.sub("", unicodedata.normalize("NFD", text).lower())


@lru_cache(maxsize=256)
def _pattern(value: str) -> re.Pattern[str]:
    chars = unicodedata.normalize("NFC", value.strip())
    return re.compile(_GAP.join(_SIGNS.get(c) or letter_pattern(c) for c in chars), re.IGNORECASE)
