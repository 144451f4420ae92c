"""Known street addresses, however they are punctuated, shortened or accented.

An address is found by its street line alone, and the span then covers as much of the rest as
follows. Words are compared in a normal form and joined without spaces, so that "14b" is "14 b" and
"Dünenstraße" is "Duenen Str.". The time grows with the text, and not with the number of addresses.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate, islice

from falsetrail.scan.addresses import streets
from falsetrail.scan.spelling import (
    ADDRESS_WORD,
    CJK,
    MAYBE_DIGIT,
    STREET_TYPES,
    SYNONYMS,
    Match,
    Span,
    address_word,
    address_words,
    numbers,
)

_NUMBER = re.compile(rf"[{MAYBE_DIGIT}](?<=\d)\d*")
_UNIT = re.compile(r"(?i)\W*(?:room|suite|apt|flat|floor|office|unit)\W+\w+\W*$")
#: How far from its house number the start of an address may stand, and its end.
_NEAR, _FAR, _MOST_WORDS = 200, 1500, 48
#: A shorter address needs a word's edges.
_SHORT = 12


@dataclass
class _Rest:
    """The addresses that share a street line and some words after it, as a tree of those words."""

    #: By the words before the street line: the first such address that was given.
    values: dict[str, str] = field(default_factory=dict)
    by_word: dict[str, "_Rest"] = field(default_factory=dict)


class AddressIndex:
    """Finds known addresses around each number of a text. Each must have a digit."""

    def __init__(self, values: Iterable[str]) -> None:
        self.keys = set[str]()
        self._lines: dict[str, _Rest] = {}
        #: For each house number, how many letters its street lines have before and after its start.
        self._sizes: dict[str, set[tuple[int, int]]] = {}
        for value in values:
            words, line = _street_line(value)
            at = next(index for index in range(line.start, line.stop) if words[index].isdecimal())
            left, right = "".join(words[line.start : at]), "".join(words[at : line.stop])
            self._sizes.setdefault(words[at], set()).add((len(left), len(right)))
            before = "".join(words[: line.start])
            rest = self._lines.setdefault(left + right, _Rest())
            for word in (*words[line.stop :], ""):
                rest.values.setdefault(before, value)
                rest = rest.by_word.setdefault(word, _Rest()) if word else rest
            names = (word for word in words[line] if word not in SYNONYMS and word.isalpha())
            stems = (stem for name in names for stem in re.split("(?<=[aou])|ss|stra", name))
            self.keys.add(max(stems, key=len, default=""))

    def find(self, text: str) -> Iterator[Match]:
        for number in numbers(_NUMBER, text):
            if sizes := self._sizes.get(number[0]):
                words = _Words(text, number.start())
                lines = (Span(words.number - left, words.number + right) for left, right in sizes)
                yield from filter(None, (self._match(words, line) for line in lines))

    def _match(self, words: "_Words", line: Span) -> Match | None:
        joined, (start, end) = words.joined, line
        if start < 0 or end > len(joined) or not (rest := self._lines.get(joined[start:end])):
            return None
        is_short = len(next(iter(rest.values.values()))) < _SHORT
        for at, char in (start, joined[start]), (end, joined[end - 1]):
            if at not in words.edges and (is_short or char.isdecimal()):
                return None
        at, last = end, rest
        # A word may have been typed as several, or as a part of one. The longest counts.
        while size := next((n for n in range(40, 0, -1) if joined[at : at + n] in rest.by_word), 0):
            at, rest = min(at + size, len(joined)), rest.by_word[joined[at : at + size]]
            end, last = (at, rest) if at in words.edges else (end, last)
        first = next((at for at in range(start + 1) if joined[at:start] in last.values), start)
        value = last.values.get(joined[first:start]) or next(iter(last.values.values()))
        return Match("address", value, words.span(first, end))


class _Words:
    """The words around a number of a text, in their normal forms and joined."""

    def __init__(self, text: str, number: int) -> None:
        before = list(ADDRESS_WORD.finditer(text, max(number - _NEAR, 0), number))
        after = islice(ADDRESS_WORD.finditer(text, number, number + _FAR), _MOST_WORDS)
        self._found = [*before, *after]
        forms = [address_word(each[0]) for each in self._found]
        self.joined, self._starts = "".join(forms), list(accumulate(map(len, forms), initial=0))
        self.number, self.edges = self._starts[len(before)], set(self._starts)

    def span(self, start: int, end: int) -> Span:
        """Return where these letters are in the text. Another word may be glued to either end."""
        first, last = bisect_right(self._starts, start) - 1, bisect_left(self._starts, end) - 1
        return Span(
            self._found[first].start() + start - self._starts[first],
            self._found[last].end() - (self._starts[last + 1] - end),
        )


def _street_line(address: str) -> tuple[list[str], slice]:
    """Return all the words, and which of them are the street with its number."""
    every = address_words(address)
    for start, end in streets(address)[:1] if not re.search(f"[{CJK}]", address) else ():
        first = len(address_words(address[:start]))
        return every, slice(first, first + len(address_words(address[start:end])))
    position = 0
    for part in re.split(r"[,，;·|\n]", address):
        words, has_name = address_words(part), sum(map(str.isalpha, part)) >= 4
        if any(map(str.isdecimal, words)) and has_name and not _UNIT.match(part):
            size = len(words) if re.search(f"[{CJK}]", part) else _street_size(words)
            return every, slice(position, position + size)
        position += len(words)
    return every, slice(0, len(every))


def _street_size(words: list[str]) -> int:
    """Return where the street ends, in an address that was typed without commas."""
    first = next(index for index, word in enumerate(words) if word.isdecimal())
    if sum(map(len, words[:first])) >= 5 and not STREET_TYPES.intersection(words[first:]):
        has_letter = len("".join(words[first + 1 : first + 2])) == 1
        return first + 1 + has_letter
    ends = (index + 1 for index in range(first + 2, len(words)) if words[index] in STREET_TYPES)
    return next(ends, len(words))
