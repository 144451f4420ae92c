"""Known street addresses, however they are punctuated, shortened or accented.

An address is found by its street line alone, and the span then covers as much of the rest as
follows.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from falsetrail.details.spelling import (
    CJK,
    MAYBE_DIGIT,
    STREET_TYPES,
    SYNONYMS,
    ZERO_WIDTH,
    Match,
    Span,
    address_words,
    digits_of,
    without_accents,
)

_NUMBER = re.compile(rf"[{MAYBE_DIGIT}](?<=\d)\d*")
_UNIT = re.compile(r"(?i)\W*(?:room|suite|apt|flat|floor|office|unit)\W+\w+\W*$")
_UNSEEN = f"[{ZERO_WIDTH}\u0300-\u036f]"
_WORD_GAP = r"[\W_]*"
_LETTERS = {"a": "ae?", "o": "oe?", "u": "ue?", "ss": "(?:ss|ß)"}
#: How far from its house number the street's name may stand, and the rest of the address.
_NEAR, _FAR = 300, 1500


class AddressIndex:
    def __init__(self, values: Iterable[str]) -> None:
        #: By house number, each value with some letters that all its spellings have.
        self._by_number: dict[str, list[tuple[str, str]]] = {}
        for value in values:
            words, line = _street_line(value)
            number = next((word for word in words[line] if word.isdecimal()), "")
            names = (word for word in words[line] if word not in SYNONYMS and word != number)
            stems = (stem for name in names for stem in re.split("(?<=[aou])|ss", name))
            self._by_number.setdefault(number, []).append((max(stems, key=len, default=""), value))

    def find(self, text: str) -> Iterator[Match]:
        for _, value in self._by_number.get("", ()):
            for match in _pattern(value).finditer(without_accents(text)):
                yield Match("address", value, Span(*match.span()))
        for number in _NUMBER.finditer(text):
            if entries := self._by_number.get(without_accents(number[0])):
                yield from _around(text, number.start(), entries)


def _around(text: str, position: int, entries: list[tuple[str, str]]) -> Iterator[Match]:
    near = without_accents(text[max(position - _NEAR, 0) : position + _NEAR]).lower()
    near = near if near.isascii() else re.sub(_UNSEEN, "", near)
    low = max(position - _NEAR, 0)
    for stem, value in entries:
        if stem in near:
            for match in _pattern(value).finditer(without_accents(text[low : position + _FAR])):
                if match.start("line") <= position - low < match.end("line"):
                    yield Match("address", value, Span(low + match.start(), low + match.end()))


@lru_cache(maxsize=1024)
def _pattern(value: str) -> re.Pattern[str]:
    words, line = _street_line(value)
    patterns = [_word(word) for word in words]
    before, core = (_WORD_GAP.join(each) for each in (patterns[: line.start], patterns[line]))
    after = ""
    for word in reversed(words[line.stop :]):
        edge = r"(?!\d)" if word.isdecimal() else "(?![a-z])"
        # A postcode may have been typed without its space.
        pattern = " ?".join(word) if word.isdecimal() else _word(word)
        after = _WORD_GAP + pattern + (f"(?:{after}|{edge})" if after else edge)
    # "1 Elm St" is not in "21 Elm St", and a short value needs a word's edges.
    letter = "a-z" if len(value) < 12 else r"\0"
    left, right = (r"\d" if words[line][side].isdecimal() else letter for side in (0, -1))
    lead = f"(?:{before}{_WORD_GAP})?" if before else ""
    return re.compile(
        f"{lead}(?<![{left}])(?P<line>{core})(?![{right}])(?:{after})?", re.IGNORECASE
    )


def _word(word: str) -> str:
    forms = (
        f"{_UNSEEN}*".join(_LETTERS.get(each, each) for each in re.findall("ss|.", form))
        for form in SYNONYMS.get(word, [word])
    )
    return f"(?:{'|'.join(forms)})"


def _street_line(address: str) -> tuple[list[str], slice]:
    """All the words, and those of the first part with a number and a name; else all again."""
    parts = re.split(r"[,，;·|\n]", address)
    by_part = [address_words(part) for part in parts]
    every, position = [word for words in by_part for word in words], 0
    for part, words in zip(parts, by_part, strict=True):
        has_name = sum(char.isalpha() for char in part) >= 4
        if len(words) >= 2 and digits_of(part) and has_name and not _UNIT.match(part):
            size = len(words) if re.search(f"[{CJK}]", part) else _street_size(words)
            return every, slice(position, position + size)
        position += len(words)
    return every, slice(0, position)


def _street_size(words: list[str]) -> int:
    """Where the street ends, in an address that was typed without commas."""
    first = next(index for index, word in enumerate(words) if word.isdecimal())
    if sum(map(len, words[:first])) >= 5 and not STREET_TYPES.intersection(words[first:]):
        has_letter = len("".join(words[first + 1 : first + 2])) == 1
        return first + 1 + has_letter
    ends = (index + 1 for index in range(first + 2, len(words)) if words[index] in STREET_TYPES)
    return next(ends, len(words))
