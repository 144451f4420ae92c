"""An index for each kind of known value, which finds them all in one pass over a text.

It looks only where a value must have its anchor (an "@", a run of digits, a house number), so the
time does not grow with the number of values. It errs toward finding: a scraper still gets an
address that is glued to the word before it. Its `keys` hold, for each value, some letters or digits
that stand together in all its spellings.
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import accumulate, islice

from falsetrail.scan import Category, Details, Match, Span, each_value, filtered, spelling
from falsetrail.scan.addresses import streets
from falsetrail.scan.emails import at_signs
from falsetrail.scan.spelling import CJK, STREET_TYPES, SYNONYMS, is_number, letter_pattern, visible

_UNSEEN = f"[{spelling.ZERO_WIDTH}]*"

# Email addresses
_NOT_SHARED = re.compile(rf"(?<![^\W_])(?:{spelling.DOT_WORDS})(?![^\W_])|[\W_]+")
_WRAP = rf"{_UNSEEN}(?:-?[^\S\n]*\n\s*(?!\s))?"
_SIGNS = {
    "@": rf"\s*{spelling.AT_SIGN}\s*(?!\s)",
    ".": rf"\s*{spelling.DOT_SIGN}\s*(?!\s)",
    # Markdown converters put a backslash before an underscore.
    "_": r"\\?_",
    **dict.fromkeys("'’", "['’]"),
}
#: How much longer than the value a spelling of either half may be.
_SLACK = 200
#: Values by their domain, and then by the name before the "@".
_ByHalves = dict[str, dict[str, list[str]]]

# Phone numbers
_SEPARATORS = rf"(?:[().（）/·{spelling.DASHES}{spelling.ZERO_WIDTH}]|\s+(?!\s)){{0,4}}"
_GROUP = re.compile(r"\d+")
_DIGIT = re.compile(r"\d")
#: From this length on, a match inside a longer run of digits is no coincidence.
_UNMISTAKABLE = 9
_LONGEST_PREFIX = 16

# Street addresses
_NUMBER = re.compile(rf"[{spelling.MAYBE_DIGIT}](?<=\d)\d*")
_UNIT = re.compile(r"(?i)\W*(?:room|suite|apt|flat|floor|office|unit)\W+\w+\W*$")
#: How far from its house number the start of an address may stand, and its end.
_NEAR, _FAR, _MOST_WORDS = 200, 1500, 48
#: A shorter address needs a word's edges.
_SHORT = 12


class EmailIndex:
    """Finds known email addresses at each at sign: plain, spelled out or wrapped over two lines."""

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
                for match in _email_pattern(value).finditer(text, low, high):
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
def _email_pattern(value: str) -> re.Pattern[str]:
    chars = unicodedata.normalize("NFC", value.strip())
    return re.compile(_WRAP.join(_SIGNS.get(c) or letter_pattern(c) for c in chars), re.IGNORECASE)


class PhoneIndex:
    """Finds known phone numbers, with any separators, and with or without the country."""

    def __init__(self, values: Iterable[str]) -> None:
        known = [(*reading, value) for value in values for reading in _readings(value)]
        sizes = (len(digits) for _, digits, _ in known)
        self._key_size = max(1, min(spelling.SHORTEST_PHONE, *sizes))
        self._by_ending: dict[str, list[tuple[str, str, str]]] = {}
        for number in known:
            self._by_ending.setdefault(number[1][-self._key_size :], []).append(number)
        self.keys = set(self._by_ending)
        self._as_written = {value for *_, value in known if value[0] == "+"}
        more = rf"(?:{_SEPARATORS}\d){{{self._key_size - 1},}}"
        self._run = re.compile(rf"[{spelling.MAYBE_DIGIT}](?<=\d){more}")

    def find(self, text: str) -> Iterator[Match]:
        for run in self._run.finditer(text):
            if (start := run.start() - 1) >= 0 and text[start : run.end()] in self._as_written:
                yield Match("phone", text[start : run.end()], Span(start, run.end()))
                continue
            digits, places = spelling.digits_of(run[0]), list[int]()
            for end in range(self._key_size, len(digits) + 1):
                for code, own, value in self._by_ending.get(digits[end - self._key_size : end], ()):
                    if digits.endswith(own, 0, end):
                        places = places or [d.start() for d in _DIGIT.finditer(text, *run.span())]
                        span = Span(places[end - len(own)], places[end - 1] + 1)
                        yield from _with_prefix(text, span, code, own, value)


def _readings(value: str) -> Iterator[tuple[str, str]]:
    """People also type a country's code without its "+", or after America's 011."""
    code, digits = spelling.split_phone(value)
    yield code, digits
    typed = spelling.digits_of(value).removeprefix("011")
    if not code and len(typed) >= 11 and typed[0] != "0":
        yield spelling.split_phone(f"+{typed}")


def _with_prefix(text: str, span: Span, code: str, own: str, value: str) -> Iterator[Match]:
    lead = _prefix(code).search(text, max(span.start - _LONGEST_PREFIX, 0), span.start)
    start, end = lead.start() if lead else span.start, span.end
    # Whatever a number's grammar makes of it, the value as it is written is the value.
    if end >= len(value) > end - start and text.startswith(value, end - len(value)):
        start = end - len(value)
    is_glued = text[max(start - 1, 0) : start].isdecimal() or text[end : end + 1].isdecimal()
    if len(own) >= _UNMISTAKABLE or not (is_glued or _is_other_numbers(text, start, span, value)):
        yield Match("phone", value, Span(start, end))


def _is_other_numbers(text: str, start: int, own: Span, value: str) -> bool:
    """A short number's digits also turn up in a row of scores, or in the path of an SVG."""
    prefix, groups = text[start : own.start], _GROUP.findall(visible(text[own.start : own.end]))
    if prefix.startswith(("+", "＋", "(", "（")) or text.endswith(value, 0, own.end):
        return False
    if len(groups) == 1:
        return False
    gaps = {gap.strip() or " " for gap in _GROUP.split(visible(text[own.start : own.end]))[1:-1]}
    is_as_given = groups[1:] == _GROUP.findall(value)[1 - len(groups) :]
    if is_as_given and "." not in gaps:
        return False
    is_in_a_row = re.search(r"\d[ ,]\Z", text[max(start - 2, 0) : start]) or re.match(
        r"[ ,]-?\d", text[own.end : own.end + 3]
    )
    has_lone_digit = min(map(len, groups[1:])) < 2 and not prefix
    return bool(is_in_a_row) or has_lone_digit or ("." in gaps and len(gaps) > 1)


@lru_cache(maxsize=256)
def _prefix(code: str) -> re.Pattern[str]:
    known = _SEPARATORS.join(code or "1")
    country = rf"(?:\(?(?:[+＋]\s?|00)(?:{known}|\d{{1,3}})|(?<!\d){known}){_SEPARATORS}"
    trunk = rf"[(（]?[0０٠۰०]{_SEPARATORS}"
    return re.compile(rf"(?:{country}(?:{trunk})?|(?<!\d){trunk})?[(（]?\Z")


@dataclass
class _Rest:
    """The addresses that share a street line and some words after it, as a tree of those words."""

    #: By the words before the street line: the first such address that was given.
    values: dict[str, str] = field(default_factory=dict)
    by_word: dict[str, "_Rest"] = field(default_factory=dict)


class AddressIndex:
    """Finds known addresses by their street line, and then as much of the rest as follows.

    Words are compared in a normal form and joined without spaces, so that "14b" is "14 b" and
    "Dünenstraße" is "Duenen Str.".
    """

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
        for number in _NUMBER.finditer(text):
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
        before = list(spelling.ADDRESS_WORD.finditer(text, max(number - _NEAR, 0), number))
        after = islice(spelling.ADDRESS_WORD.finditer(text, number, number + _FAR), _MOST_WORDS)
        self._found = [*before, *after]
        forms = [spelling.address_word(each[0]) for each in self._found]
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
    every = spelling.address_words(address)
    for start, end in streets(address)[:1] if not re.search(f"[{CJK}]", address) else ():
        first = len(spelling.address_words(address[:start]))
        return every, slice(first, first + len(spelling.address_words(address[start:end])))
    position = 0
    for part in re.split(r"[,，;·|\n]", address):
        words, has_name = spelling.address_words(part), sum(map(str.isalpha, part)) >= 4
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


class PhraseIndex:
    def __init__(self, values: Iterable[tuple[Category, str]]) -> None:
        self._values = list(values)
        self.keys = {""}

    def find(self, text: str) -> Iterator[Match]:
        """Yield each place of a name or a phrase. A career's entries are parted by ";"."""
        for category, value in self._values:
            entries = value.split(";") if category in ("work", "education") else [value]
            for pattern in filter(None, map(_phrase_pattern, entries)):
                yield from (Match(category, value, Span(*m.span())) for m in pattern.finditer(text))


@lru_cache(maxsize=256)
def _phrase_pattern(value: str) -> re.Pattern[str] | None:
    value = unicodedata.normalize("NFC", value)
    words = spelling.WORD.findall(value)
    if not words:
        return None
    core = r"[\W_]*".join(_UNSEEN.join(map(letter_pattern, word)) for word in words)
    # A short value needs a word's edges: "Al" is not in "Also".
    left = r"(?<!\d)" if words[0][0].isdigit() else ""
    right = r"(?!\d)" if words[-1][-1].isdigit() else ""
    if len(value) < 12:
        left, right = left or "(?<![a-z])", right or "(?![a-z])"
    return re.compile(left + core + right, re.IGNORECASE)


Index = EmailIndex | PhoneIndex | AddressIndex | PhraseIndex
_KINDS: dict[Category, Callable[[Iterable[str]], Index]]
_KINDS = {"email": EmailIndex, "phone": PhoneIndex, "address": AddressIndex}


def indexes_of(details: Details) -> Iterator[Index]:
    """Yield the indexes that these values need. One without an anchor is sought as a phrase."""
    phrases = [each for each in each_value(details) if not _has_anchor(*each)]
    anchored = filtered(details, _has_anchor) if phrases else details
    yield from (kind(anchored[c]) for c, kind in _KINDS.items() if anchored.get(c))
    if phrases:
        yield PhraseIndex(phrases)


def _has_anchor(category: Category, value: str) -> bool:
    is_address = category == "address" and any(map(str.isdecimal, value))
    return is_address or is_number(category, value) or (category == "email" and "@" in value)
