"""Find known values in a text, however they are spelled there, all in one pass."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from hashlib import sha256
from typing import Protocol, TypeVar

from falsetrail.scan import CATEGORIES, Category, Details, Key, Match, Span, contacts_of, each_value
from falsetrail.scan.indexes import Index, indexes_of
from falsetrail.scan.spelling import CJK, RAISED, WORD, digits_of, identity, is_number, skeleton

#: Looking for an index's keys first pays only in a longer text, and with few keys.
_SHORT_TEXT, _FEW_KEYS = 200, 24
#: How much of a value a summary may have kept: in characters, and in letters and digits.
_LONGEST_CUT, _SHORTEST_CUT = 80, 6
_ELLIPSIS, _MAY_BE_CUT = re.compile(r"…|\.\.\."), re.compile(r"[@\d]")
_WORD_START = re.compile(r"(?<![\w.+(-])[\w+(]")

# Chinese and Japanese put no space around an address.
_LETTER = rf"[^\W\d_{CJK}{RAISED}]"
_CHAR = rf"[^\W_{CJK}{RAISED}]"
#: For each category, the text before a match and after it that makes it part of another value.
#: A capital after a small letter starts a new word: indexers join the cells of a table so.
_NEW_WORD = "(?!(?<=[a-z])[A-Z])"
#: A footnote's number or a suffix is no part of a domain, unless more of one follows.
_NO_MARK = rf"(?!(?:\d{{1,2}}|-{_LETTER}{{1,8}})(?![\w@]|[.-]\w))"
_GOES_ON = {
    "email": (rf"{_CHAR}[._+'’-]?\Z", rf"{_NO_MARK}(?:{_NEW_WORD}{_CHAR}|-{_CHAR}|\.[a-z\d])"),
    "phone": (r"\d[.-]?\Z", r"[.-]?\d"),
    "address": (rf"{_LETTER}\Z", rf"{_NEW_WORD}{_LETTER}"),
}
_PATTERNS = {category: tuple(map(re.compile, pair)) for category, pair in _GOES_ON.items()}
_IS_LETTER = re.compile(_LETTER)
_PHONE_WORD = re.compile(r"(?i)(?:phone|tel|fax|mobile|cell)\Z")
_DECIMAL = re.compile(r"\d+\.\d+")


class _Located(Protocol):
    @property
    def span(self) -> Span: ...


T = TypeVar("T", bound=_Located)


class Sought(dict[Category, Sequence[str]]):
    """Details that keep their index, for many searches. Never changed once made."""

    def matches(self, text: str) -> Iterator[Match]:
        """Yield each place of a value in the text, in no order and perhaps overlapping."""
        bare = ""
        for index, keys in self._keyed_indexes:
            if keys and len(text) > _SHORT_TEXT:
                bare = bare or skeleton(text)
                if not any(key in bare for key in keys):
                    continue
            yield from index.find(text)

    def cut_short(self, text: str, ends: Iterable[int]) -> Iterator[Match]:
        """Yield each value of which a summary kept the first half or more, or half the street.

        It is cut at an ellipsis, or at one of the `ends`.
        """
        ellipses = (each.start() for each in _ELLIPSIS.finditer(text))
        for end in (*ends, *ellipses) if "…" in text or "..." in text else ends:
            low = max(end - _LONGEST_CUT, 0)
            high = low + len(text[low:end].rstrip(" .[…]"))
            if not _MAY_BE_CUT.search(text, max(high - 40, low), high):
                continue
            for start in (word.start() for word in _WORD_START.finditer(text, low, high)):
                kept = skeleton(text[start:high])
                for whole, category, value in self._by_start.get(kept[:_SHORTEST_CUT], ())[:50]:
                    has_sign = category != "email" or "@" in text[start:high]
                    size = len(skeleton(value.partition(",")[0]))
                    if has_sign and whole.startswith(kept) and size <= 2 * len(kept) + 2:
                        yield Match(category, value, Span(start, high))

    @cached_property
    def _by_start(self) -> dict[str, list[tuple[str, Category, str]]]:
        found: dict[str, list[tuple[str, Category, str]]] = {}
        for category, value in each_value(contacts_of(self)):
            # Of an address in another script, only the house number may be left.
            if len(whole := skeleton(value)) >= _SHORTEST_CUT:
                found.setdefault(whole[:_SHORTEST_CUT], []).append((whole, category, value))
        return found

    @cached_property
    def by_key(self) -> dict[Key, str]:
        """Each value, in the first of its spellings."""
        return {key_of(c, value): value for c, values in self.items() for value in reversed(values)}

    @cached_property
    def digest(self) -> str:
        return sha256(ascii(self).encode()).hexdigest()

    @cached_property
    def _keyed_indexes(self) -> list[tuple[Index, list[str]]]:
        indexes = indexes_of(self)
        return [(i, [*map(skeleton, i.keys)] if len(i.keys) <= _FEW_KEYS else []) for i in indexes]


def key_of(category: Category, value: str) -> Key:
    return category, identity(category, value)


def merge(*sources: Details) -> dict[Category, list[str]]:
    """Return all the values of `sources`, each in the first of its spellings."""
    kept: dict[Category, dict[str, str]] = {category: {} for category in CATEGORIES}
    for source in sources:
        for category, value in each_value(source):
            kept[category].setdefault(identity(category, value), value)
    return {category: list(values.values()) for category, values in kept.items() if values}


def indexed(details: Details) -> Sought:
    """Return the details with an index, which pages with the same few values share."""
    if isinstance(details, Sought):
        return details
    if sum(map(len, details.values())) > _FEW_KEYS:
        return Sought(details)
    return _shared(*((category, tuple(values)) for category, values in details.items()))


@lru_cache(maxsize=1024)
def _shared(*items: tuple[Category, tuple[str, ...]]) -> Sought:
    return Sought({category: list(values) for category, values in items})


def narrowed(details: Details, categories: Iterable[Category]) -> Sought:
    """The values of these categories. The index is kept where they are all of them."""
    values = {category: details[category] for category in categories if details.get(category)}
    return indexed(details if len(values) == len(details) else values)


def locate_all(text: str, details: Details, *, whole: bool = False) -> list[Match]:
    """Return every value of `details` in `text`, in order. Of those that overlap, the first.

    What is to be edited must be `whole`: no part of a longer address or number.
    """
    found = (each for each in indexed(details).matches(text) if not whole or is_whole(text, each))
    return [group[0]._replace(span=span) for span, group in overlapping(found)]


def overlapping(found: Iterable[T]) -> list[tuple[Span, list[T]]]:
    """Group the matches that overlap, in order, each group with the span that covers it."""
    groups: list[tuple[Span, list[T]]] = []
    for each in sorted(found, key=lambda each: (each.span.start, -each.span.end)):
        is_apart = not groups or each.span.start >= groups[-1][0].end
        (start, end), group = (each.span, []) if is_apart else groups.pop()
        group.append(each)
        groups.append((Span(start, max(end, each.span.end)), group))
    return groups


def locate(text: str, category: Category, value: str) -> list[Span]:
    return [match.span for match in locate_all(text, {category: [value]})]


def contains(text: str, category: Category, value: str) -> bool:
    is_same = text == value and WORD.search(value)
    return bool(is_same) or any(_shared((category, (value,))).matches(text))


def is_among(details: Details, category: Category, value: str) -> bool:
    """Return whether the value is one of these, or holds one whole, as an address its street."""
    found = locate_all(value, details, whole=True) if details.get(category) else ()
    return any(match.category == category for match in found)


def same_value(category: Category, first: str, second: str) -> bool:
    if category == "email":
        return identity(category, first) == identity(category, second)
    if is_number(category, first) and digits_of(first)[-4:] not in digits_of(second):
        return identity(category, first) == identity(category, second)
    return contains(first, category, second) and contains(second, category, first)


def is_whole(text: str, match: Match, edges: Container[int] = ()) -> bool:
    """Return whether it is no part of a longer value. A word also ends at the `edges`."""
    if match.category not in _PATTERNS:
        return True
    start, end = match.span
    before, after = _PATTERNS[match.category]
    left = bool(before.search(text, max(start - 2, 0), start)) and start not in edges
    right = bool(after.match(text, end)) and end not in edges
    if match.category == "phone":
        return _is_whole_number(text, match, left, right, edges)
    if match.category == "address":
        # "Office14 Elm Road" and "Ulmenweg 14Quillbach" lost a space; "Neuulmenweg 14b" did not.
        left = left and text[start].islower()
        right = right and not (text[end - 1].isdecimal() and text[end : end + 2].isalpha())
    return not left and not right


def _is_whole_number(
    text: str, match: Match, left: bool, right: bool, edges: Container[int]
) -> bool:
    start, end = match.span
    written = text[start:end]
    if _DECIMAL.fullmatch(written) and written != match.value:
        return False
    if not written.isdecimal():
        # Its own separators show that it is this number, and only a digit can make it another.
        is_marked = written[0] in "+＋(（"
        return not (left and not is_marked) and not (right and text[end].isdecimal())
    # An index joins a table's cells, as in "Tel5550142Email". Any other letter makes it a token.
    before = "" if start in edges else text[max(start - 6, 0) : start]
    after = "" if end in edges else text[end : end + 2]
    in_word = (_IS_LETTER.match(before[-1:]) and not _PHONE_WORD.search(before)) or (
        _IS_LETTER.match(after) and not (after.istitle() and after.isalpha()) and after[0] != "x"
    )
    return not left and not right and not in_word
