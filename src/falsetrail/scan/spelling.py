"""The ways in which one value is spelled, and what all its spellings share."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache

from phonenumbers import COUNTRY_CODE_TO_REGION_CODE

from falsetrail.scan import Category

ZERO_WIDTH = "\u00ad\u200b-\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff"
DASHES = "\\-\u2010-\u2015\u2212\uff0d"
#: The word for "@" and for "." in languages whose speakers spell their addresses out.
AT_WORDS = (
    "atsign at-sign ät arroba arobase chiocciola apenstaartje małpa zavináč kukac snabel-a "
    "собака παπάκι 골뱅이"
).split()
DOT_WORDS = "dot|punkt|punto|point|ponto|punt|piste|kropka|tečka|pont|nokta|titik|точка|ドット|点"
_OPEN, _CLOSE = r"\[({<（【_*\-", r"\])}>）】_*\-"
_MARKS = r"""|/\\~=+#"'“”‘’«»"""
#: A word between spaces, or between any marks, which may be doubled; or the sign in brackets.
_SET_OFF = (
    rf"(?<=\s)(?:WORD)(?=\s)|[{_OPEN}{_MARKS}]{{1,2}}\s?(?:WORD)\s?[{_CLOSE}{_MARKS}]{{1,2}}"
    rf"|[{_OPEN}]\s?SIGN\s?[{_CLOSE}]"
)
_AT = _SET_OFF.replace("WORD", "|".join(["at", *AT_WORDS])).replace("SIGN", "@")
AT_SIGN = rf"(?:@@|[@＠]|%40|\\u0040|(?<=\w)\(a\)(?=\w)|{_AT})"
DOT_SIGN = f"(?:[.．。]|{_SET_OFF.replace('WORD', DOT_WORDS).replace('SIGN', '[.]')})"
CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
#: Raised and lowered digits, which mark footnotes.
RAISED = "²³¹\u2070-\u209f"
#: A pattern that starts with these ranges is sought far faster than one that starts with \d.
MAYBE_DIGIT = "0-9\u0660-\U0001ffff"
SHORTEST_PHONE = 7
#: What follows a number, as a text or a "tel:" link writes it.
EXTENSION = re.compile(
    r"(?i)(?<=\d)[,; ]{0,2}(?P<open>\()?(?:x|ext(?:ension|n)?|int(?:erno?)?|ramal|poste|anexo|dw|"
    r"durchwahl|app|wewn?|dahili|доб|вн|εσωτ|内線|내선|分机|分機|转|轉|ต่อ|שלוחה|داخلي|#)"
    r"\.?[:=]? ?\d{1,6}(?(open)\))(?![\w.,]?\d)"
)

_NOT_DIGITS = bytes(code for code in range(128) if not chr(code).isdecimal())
_NOT_ALPHANUMERIC = bytes(code for code in range(128) if not chr(code).isalnum())
_ASCII, _LOWER_CASE = bytes(range(128)), bytes(range(256)).lower()
#: Up to this many, replacing each letter in turn is quicker than looking up every character.
_FEW_LETTERS = 40
_UMLAUT = re.compile("(?<=[aou])e")
_ZERO_WIDTH = re.compile(f"[{ZERO_WIDTH}]")

_WORDS = bytes(code if bytes([code]).isalnum() else ord(" ") for code in range(256)).lower()

WORD = re.compile(rf"[{CJK}]|[^\W_{CJK}]+")
ADDRESS_WORD = re.compile(rf"[{CJK}]|\d+|[^\W\d_{CJK}]+")
_STREET_TYPES = (
    *("street st", "road rd", "avenue ave av", "boulevard blvd bd", "drive dr", "lane ln"),
    *("court ct", "place pl", "square sq", "terrace terr", "parkway pkwy", "highway hwy"),
    *("crescent cres", "gardens gdns", "circle cir", "strasse str", "way", "close", "walk"),
)
_OTHER_SHORT_FORMS = ("suite ste", "apartment apt", "north n", "south s", "east e", "west w")
STREET_TYPES = frozenset(" ".join(_STREET_TYPES).split())
#: Each word of an address that has a short form, with all its forms, the longest first.
SYNONYMS = {
    word: group.split() for group in _STREET_TYPES + _OTHER_SHORT_FORMS for word in group.split()
}


@cache
def _base_letter(char: str) -> str:
    base, *marks = list(unicodedata.normalize("NFKD", char))
    return base if base.isascii() and all(map(unicodedata.combining, marks)) else char


def without_accents(text: str) -> str:
    """Return the text without accents, character for character, so that positions hold."""
    if text.isascii():
        return text
    bases = {char: base for char in beyond_ascii(text) if (base := _base_letter(char)) != char}
    if len(bases) > _FEW_LETTERS:
        return text.translate(str.maketrans(bases))
    for char, base in bases.items():
        text = text.replace(char, base)
    return text


def skeleton(text: str) -> str:
    """Return a text's ASCII letters in lower case and its digits, with nothing between."""
    if not text.isascii():
        text = without_accents(text).replace("ı", "i")
        for char in filter(str.isdecimal, beyond_ascii(text)):
            text = text.replace(char, str(int(char)))
    return text.encode("ascii", "ignore").translate(_LOWER_CASE, _NOT_ALPHANUMERIC).decode()


def beyond_ascii(text: str) -> set[str]:
    others = text.encode(errors="surrogatepass").translate(None, _ASCII)
    return set(others.decode(errors="surrogatepass"))


def address_words(text: str) -> list[str]:
    return list(map(address_word, ADDRESS_WORD.findall(unicodedata.normalize("NFC", text))))


@lru_cache(maxsize=8192)
def address_word(word: str) -> str:
    """Return it in full, in lower case and without accents, with "ue" for "ü" read as "u"."""
    word = without_accents(word).casefold()
    if word in SYNONYMS:
        return SYNONYMS[word][0]
    return _UMLAUT.sub("", word) + "asse" * word.endswith("str")


def is_number(category: Category, value: str) -> bool:
    """Whether the value is a phone number in digits, and not one such as 1-800-FLOWERS."""
    return category == "phone" and len(digits_of(value)) >= SHORTEST_PHONE


def visible(text: str) -> str:
    return text if text.isascii() else _ZERO_WIDTH.sub("", text)


@lru_cache(maxsize=4096)
def identity(category: Category, value: str) -> str:
    """Return a key that the common spellings of one value share."""
    if category == "email":
        return value.casefold().replace("’", "'")
    if is_number(category, value):
        return split_phone(value)[1]
    if category == "address":
        return " ".join(address_words(value)).replace(" strasse", "strasse")
    return " ".join(WORD.findall(unicodedata.normalize("NFKC", value).casefold()))


def digits_of(text: str) -> str:
    if text.isascii():
        return text.encode().translate(None, _NOT_DIGITS).decode()
    return "".join(str(int(char)) for char in text if char.isdecimal())


@lru_cache(maxsize=4096)
def split_phone(value: str) -> tuple[str, str]:
    """The country code ("" where none is written) and the digits that every spelling shares."""
    number = EXTENSION.split(value, 1)[0]
    digits = digits_of(number)
    # A shorter number that starts with two zeros is padded, as a catalogue's are.
    if re.match(r"\D*[+＋](?!\D)|\W*00[1-9](?:\D*\d){8}", number):
        international = digits.removeprefix("00")
        for length in (1, 2, 3):
            code = international[:length]
            if code and int(code) in COUNTRY_CODE_TO_REGION_CODE:
                return code, international[length:].removeprefix("0")
    if len(digits) == 11 and re.match(r"\W*1\D+\d{3}\D", number):
        return "1", digits[1:]
    return "", digits.removeprefix("0")


def words(text: str, wanted: bytes) -> Iterator[tuple[int, int]]:
    """Where a word stands, in any case, with no ASCII letter or digit beside it."""
    spaced = b" %b " % text.encode("ascii", "replace").translate(_WORDS)
    word, position = b" %b " % wanted, -1
    while (position := spaced.find(word, position + 1)) >= 0:
        yield position, position + len(wanted)


def letter_pattern(char: str) -> str:
    """The letter, whether its accents are composed, separate or left off."""
    base = unicodedata.normalize("NFD", char)
    if len(base) == 1:
        return re.escape(char)
    if not base[0].isascii():
        return f"(?:{char}|{base})"
    return f"(?:{char}|{base[0]}[\u0300-\u036f]*(?![\u0300-\u036f]))"
