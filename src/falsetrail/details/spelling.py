"""Find a known value in text, however it is spelled there.

Matching errs toward finding: an address glued to the word before it is still received by a
scraper. Every pattern starts with a literal and repeats possessively, so it takes linear time.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from falsetrail.details.categories import CATEGORIES, Category, Details


class Span(NamedTuple):
    start: int
    end: int


class Match(NamedTuple):
    category: Category
    value: str
    span: Span


ZERO_WIDTH = "\u00ad\u200b-\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff"
DASHES = "\\-\u2010-\u2015\u2212\uff0d"
_OPEN, _CLOSE = r"[\[({<（【_*-]", r"[\])}>）】_*-]"
AT_SIGN = (
    r"(?:[@＠]|%40|\\u0040|"
    rf"{_OPEN}\s?(?:at|ät|@|arroba)\s?{_CLOSE}|(?<=\w)\(a\)(?=\w)|(?<=\s)at(?=\s))"
)
DOT_SIGN = rf"(?:[.．。]|{_OPEN}\s?(?:dot|\.|punkt|punto|point)\s?{_CLOSE}|(?<=\s)dot(?=\s))"

_GAP = f"[{ZERO_WIDTH}]*+"
_DIGIT_GAP = rf"(?:[().（）/·{DASHES}{ZERO_WIDTH}]|\s++){{0,4}}+"
_WORD_GAP = r"[\W_]*+"
# The zeros of the ASCII, full-width, Arabic, Persian and Devanagari digits.
_ZEROS = (0x30, 0xFF10, 0x660, 0x6F0, 0x966)
_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"[{_CJK}]|[^\W_{_CJK}]+")
_SHORTEST_PHONE = 7
_SHORT_TEXT = 300
# From this length on, a match inside a longer run of digits is no coincidence.
_UNMISTAKABLE_PHONE = 9
_STREET_WORDS = (
    "street st",
    "road rd",
    "avenue ave av",
    "boulevard blvd",
    "drive dr",
    "lane ln",
    "suite ste",
    "apartment apt",
    "strasse straße str",
)
_SYNONYMS = {word: group.split() for group in _STREET_WORDS for word in group.split()}


def locate(text: str, category: Category, value: str) -> list[Span]:
    """Each place where `text` holds the value.

    An address is found by its street line alone, and the span then covers as much of the rest
    as follows. A career is found entry by entry, with ";" between the entries of `value`.
    """
    if category == "email" and "@" in value:
        return [Span(*match.span()) for match in _email_pattern(value).finditer(text)]
    if category == "phone" and len(digits_of(value)) >= _SHORTEST_PHONE:
        # Whatever a number's grammar makes of it, the value as it is written is the value.
        spans = list(_locate_phone(text, value))
        if not spans and value in text:
            written = rf"(?<!\d){value}(?!\d)" if value.isdecimal() else re.escape(value)
            spans = [Span(*match.span()) for match in re.finditer(written, text)]
        return spans
    entries = value.split(";") if category in ("work", "education") else [value]
    patterns = (_phrase_pattern(entry, category == "address") for entry in entries)
    return sorted(
        Span(*match.span()) for pattern in patterns if pattern for match in pattern.finditer(text)
    )


def locate_all(text: str, details: Details) -> list[Match]:
    """Every value of `details` in `text`, in order. Of two that overlap, one span covers both."""
    found = sorted(
        (
            Match(category, value, span)
            for category, values in details.items()
            for value in values
            for span in locate(text, category, value)
        ),
        key=lambda match: (match.span.start, -match.span.end),
    )
    matches: list[Match] = []
    for match in found:
        if not matches or match.span.start >= matches[-1].span.end:
            matches.append(match)
        elif match.span.end > matches[-1].span.end:
            matches[-1] = matches[-1]._replace(span=Span(matches[-1].span.start, match.span.end))
    return matches


def contains(text: str, category: Category, value: str) -> bool:
    # Compiling a value's pattern takes far longer than searching an answer with it.
    if category in ("email", "phone") and len(text) <= _SHORT_TEXT and (text + value).isascii():
        if text == value and _WORD.search(value):
            return True
        needed = ""
        if category == "email" and "@" in value:
            needed = "".join(filter(str.isalnum, value.lower()))
        elif category == "phone" and len(digits_of(value)) >= _SHORTEST_PHONE:
            needed = split_phone(value)[1]
        characters = iter(text.lower())
        if not all(char in characters for char in needed):
            return False
    return bool(locate(text, category, value))


def same_value(category: Category, first: str, second: str) -> bool:
    if category == "email":
        return first.casefold() == second.casefold()
    return contains(first, category, second) and contains(second, category, first)


def merge(*sources: Details) -> dict[Category, list[str]]:
    """All the values of `sources`, each in the first of its spellings."""
    merged: dict[Category, list[str]] = {}
    for category in CATEGORIES:
        kept: dict[str, str] = {}
        for source in sources:
            for value in source.get(category, ()):
                kept.setdefault(identity(category, value), value)
        if kept:
            merged[category] = list(kept.values())
    return merged


def identity(category: Category, value: str) -> str:
    """A key that the common spellings of one value share."""
    if category == "email":
        return value.casefold()
    if category == "phone" and len(digits_of(value)) >= _SHORTEST_PHONE:
        return split_phone(value)[1]
    words = _WORD.findall(unicodedata.normalize("NFKC", value).casefold())
    return " ".join(_SYNONYMS.get(word, [word])[0] for word in words)


def digits_of(text: str) -> str:
    return "".join(str(int(char)) for char in text if char.isdecimal())


@lru_cache(maxsize=256)
def split_phone(value: str) -> tuple[str, str]:
    """The country code ("" where none is written) and the digits that every spelling shares."""
    import phonenumbers

    number = re.split(r"(?i)(?<=\d)[\s,;]*+(?:ext|x|#)", value)[0]
    digits = digits_of(number)
    if re.match(r"\D*+(?<=[+＋])|\W*+00[1-9]", number):
        international = digits.removeprefix("00")
        for length in (1, 2, 3):
            code = international[:length]
            if code and int(code) in phonenumbers.COUNTRY_CODE_TO_REGION_CODE:
                return code, international[length:].removeprefix("0")
    if len(digits) == 11 and re.match(r"\W*+1\D++\d{3}\D", number):
        return "1", digits[1:]
    return "", digits.removeprefix("0")


def _locate_phone(text: str, value: str) -> Iterator[Span]:
    number, prefix, unmistakable = _phone_patterns(value)
    end = 0
    for match in number.finditer(text):
        lead = prefix.search(text, max(end, match.start() - 16), match.start())
        start = lead.start() if lead else match.start()
        glued = text[max(start - 1, 0) : start].isdecimal() or text[match.end() :][:1].isdecimal()
        if unmistakable or not glued:
            end = match.end()
            yield Span(start, end)


@lru_cache(maxsize=256)
def _phone_patterns(value: str) -> tuple[re.Pattern[str], re.Pattern[str], bool]:
    code, digits = split_phone(value)
    classes = ("".join(chr(zero + int(digit)) for zero in _ZEROS) for digit in digits)
    number = _DIGIT_GAP.join(f"[{digit}]" for digit in classes)
    known = _DIGIT_GAP.join(code or "1")
    country = rf"(?:\(?(?:[+＋]\s?|00)(?:{known}|\d{{1,3}})|(?<!\d){known}){_DIGIT_GAP}"
    trunk = rf"[(（]?0{_DIGIT_GAP}"
    prefix = rf"(?:{country}(?:{trunk})?|(?<!\d){trunk})?[(（]?\Z"
    return re.compile(number), re.compile(prefix), len(digits) >= _UNMISTAKABLE_PHONE


@lru_cache(maxsize=256)
def _email_pattern(value: str) -> re.Pattern[str]:
    signs = {"@": rf"\s*+{AT_SIGN}\s*+", ".": rf"\s*+{DOT_SIGN}\s*+"}
    # Markdown converters put a backslash before an underscore.
    signs["_"] = r"\\?_"
    chars = unicodedata.normalize("NFC", value.strip())
    return re.compile(_GAP.join(signs.get(char) or _letter(char) for char in chars), re.IGNORECASE)


def _letter(char: str) -> str:
    """The letter, whether its accents are composed, separate or left off."""
    base = unicodedata.normalize("NFD", char)
    if len(base) == 1:
        return re.escape(char)
    if not base[0].isascii():
        return f"(?:{char}|{base})"
    return f"(?:{char}|{base[0]}[\u0300-\u036f]*+)"


def _word(word: str) -> str:
    spellings = _SYNONYMS.get(word.lower(), [word])
    return "(?:" + "|".join(_GAP.join(map(_letter, spelling)) for spelling in spellings) + ")"


@lru_cache(maxsize=256)
def _phrase_pattern(value: str, is_address: bool) -> re.Pattern[str] | None:
    value = unicodedata.normalize("NFC", value)
    words = _WORD.findall(value)
    if not words:
        return None
    first, last = _street_line(value) if is_address else (0, len(words))
    patterns = [_word(word) for word in words]
    before = _WORD_GAP.join(patterns[:first])
    after = ""
    for pattern in reversed(patterns[last:]):
        after = f"(?:{_WORD_GAP}{pattern}(?![a-z]){after})?"
    core = _WORD_GAP.join(patterns[first:last])
    # A short value needs a word's edges: "Al" is not in "Also", nor "1 Elm St" in "21 Elm St".
    left = r"(?<!\d)" if words[first][0].isdigit() else ""
    right = r"(?!\d)" if words[last - 1][-1].isdigit() else ""
    if len(value) < 12:
        left, right = left or "(?<![a-z])", right or "(?![a-z])"
    lead = f"(?:{before}{_WORD_GAP})?" if before else ""
    return re.compile(lead + left + core + right + after, re.IGNORECASE)


def _street_line(address: str) -> tuple[int, int]:
    """The range of words in the first part that has a number and a name; else all the words."""
    position = 0
    for part in re.split(r"[,，;·|\n]", address):
        words = _WORD.findall(part)
        is_unit = re.match(r"(?i)\W*(?:room|suite|apt|flat|floor|office|unit)\W+\w+\W*$", part)
        has_name = sum(char.isalpha() for char in part) >= 4
        if len(words) >= 2 and digits_of(part) and has_name and not is_unit:
            return position, position + len(words)
        position += len(words)
    return 0, position
