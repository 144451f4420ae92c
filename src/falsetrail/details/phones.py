"""Find phone numbers that we were not told, and no date, ISBN, DOI or ORCID among them.

Pages rarely say which country they are in, and almost any digits are a number somewhere. So a
run of digits needs a sign: a country code, a label, or the shape of a national number.
"""

import re
from functools import lru_cache

from falsetrail.details.spelling import DASHES, ZERO_WIDTH, digits_of, identity

_SPACE = r"[^\S\n]"
_SEPARATOR = rf"(?:{_SPACE}?[./{DASHES}]{_SPACE}?|{_SPACE}{{1,2}})"
_GROUP = r"(?:\d{1,15}+|[(（][+＋]?\d{1,5}(?:[ -]\d{1,4})?[)）])"
_RUN = re.compile(rf"(?:[+＋]{_SPACE}?)?{_GROUP}(?:{_SEPARATOR}?{_GROUP}){{0,11}}+")
_LABEL = re.compile(
    r"(?:\b(?:(?:tele|cell|smart)?phones?|t[eé]l(?:[eé](?:f|ph)on[eo]?|fax)?|tlf|ph|mob(?:ile?)?|"
    r"cell(?:ular)?|celular|m[oó]vil|handy|portable|fax|call|text|whatsapp|signal|voice|"
    r"тел(?:ефон)?)\b|电话|電話|手机|手機|携帯|전화|هاتف|טלפון|[☎☏✆📞📱]|\b[tmp]\s?[:.])"
    r"(?:\W++(?:number|no|nr|me|us|at|on|is|office|home|work)\b)*+[^\w+(]{0,200}+\Z",
    re.IGNORECASE,
)
_IDENTIFIER = re.compile(
    r"(?:\b(?:isbn(?:-1[03])?|issn|doi|orcid|isni|viaf|oclc|pmid|pmc|arxiv|lccn|gnd|s2cid|jstor|"
    r"bibcode|iban|vat|id|patent|grant|order|invoice|account|licen[cs]e|version|pp)\b\W{0,4}"
    r"(?:(?:no|number)\W{1,3})?|[$€£¥#=])\Z",
    re.IGNORECASE,
)
_YEAR = r"(?:1[5-9]|20)\d\d"
_DASH = rf"{_SPACE}?[{DASHES}]{_SPACE}?"
_DATE = (
    rf"(?:{_YEAR}(?:[./-][01]?\d(?:[./-][0-3]?\d)?)?"
    rf"|(?:[0-3]?\d[./ -]{_SPACE}?){{1,2}}{_YEAR}|[0-3]\d[./][01]\d[./]\d\d)"
)
_NOT_A_PHONE = re.compile(
    rf"\(?{_DATE}\)?(?:(?:{_DASH}|{_SPACE}+|/)\(?{_DATE}\)?)*(?:{_SPACE}\d\d)?"
    r"|\d{4}(?:[ -]\d{4}){2}[ -]\d{3,4}"  # ORCID, ISNI
    r"|97[89][\d -]{10,14}|\d{1,5}-\d{2,7}-\d{1,7}-\d"  # ISBN
    r"|\d{1,3}(?:\.\d{1,3}){3}|[+-]?\d+\.\d+|\d{5}-\d{4}"  # IP address, decimal, ZIP+4
)
# A bracketed year, a whole date, a range of years or the end of a sentence.
_PART_OF_A_CITATION = re.compile(
    rf"\({_YEAR}\)|\b{_YEAR}-[01]\d-[0-3]\d\b|\b{_YEAR}{_DASH}{_YEAR}\b|\.{_SPACE}|\)\."
)
_NORTH_AMERICAN = re.compile(
    rf"(?:1{_SEPARATOR})?(?:\(\d{{3}}\){_SEPARATOR}?\d{{3}}{_SEPARATOR}?|"
    rf"\d{{3}}{_SEPARATOR}\d{{3}}{_SEPARATOR})\d{{4}}"
)
_INVISIBLE = re.compile(f"[{ZERO_WIDTH}]")
_SHORTEST, _LONGEST = 7, 15


def find_phones(text: str) -> list[str]:
    """Each number once, as it is first written."""
    text = _INVISIBLE.sub("", text)
    found: dict[str, str] = {}
    for run in _RUN.finditer(text):
        if run.end() - run.start() < _SHORTEST:
            continue
        before, after = text[max(run.start() - 240, 0) : run.start()], text[run.end() :][:12]
        for number in _numbers_in(run[0], before, after):
            found.setdefault(identity("phone", number), " ".join(number.split()))
    return list(found.values())


def _numbers_in(run: str, before: str, after: str) -> list[str]:
    if _is_phone(run, before, after):
        return [run]
    if _NOT_A_PHONE.fullmatch(run) or _IDENTIFIER.search(before[-24:]):
        return []
    # A postcode before a number, or two numbers in a row, make one run.
    parts = re.split(rf"{_SPACE}[/{DASHES}]{_SPACE}|{_SPACE}{{2}}", run)
    if len(parts) > 1 and (whole := [part for part in parts if _is_phone(part, before, after)]):
        return whole
    return [
        match[0]
        for match in _NORTH_AMERICAN.finditer(run)
        if run[: match.start()][-1:].isspace() or run[match.end() :][:1].isspace()
        if not match[0].replace(" ", "").isdecimal()
        if not run[: match.start()][-1:].isdecimal() and not run[match.end() :][:1].isdecimal()
    ]


def _is_phone(number: str, before: str, after: str) -> bool:
    digits = digits_of(number)
    if not _SHORTEST <= len(digits) <= _LONGEST or len(set(digits)) == 1:
        return False
    if re.match(r"[(（]?[+＋]", number):
        is_amount = re.fullmatch(r"\+\d+\.\d+|\+\d{1,3}([ .]000)+", number)
        return not is_amount and (_is_possible(digits) or bool(_LABEL.search(before)))
    if _LABEL.search(before):
        return not re.fullmatch(rf"{_DATE}(?:{_DASH}{_DATE})?", number) or _is_two_groups(number)
    is_inside_word = re.search(r"[a-zA-Z_/.-]\Z", before) or re.match(
        r"[/_%-]|[.,]\d|[a-wyz]", after
    )
    if is_inside_word or _NOT_A_PHONE.fullmatch(number) or _IDENTIFIER.search(before[-24:]):
        return False
    if _NORTH_AMERICAN.fullmatch(number):
        return True
    if _PART_OF_A_CITATION.search(number):
        return False
    is_grouped = number != digits
    if digits.startswith("00"):
        return is_grouped and len(digits) > 10 and _is_possible(digits[2:])
    stands_alone = re.search(r"(?:\A|[\n|·•])[^\w\n]*\Z", before[-40:] if before.strip() else "")
    stands_alone = stands_alone and re.match(r"\s*?(?:\Z|[\n|·•])", after)
    has_prefix = digits.startswith("0") or number.startswith(("(", "（"))
    is_chinese_mobile = re.fullmatch(r"1[3-9]\d{9}", digits)
    signs = sum(map(bool, (is_grouped, stands_alone, has_prefix or is_chinese_mobile)))
    return signs >= 2 and len(digits) >= 9 and _is_valid_somewhere(digits)


def _is_two_groups(number: str) -> bool:
    """After a label, "2012 1987" is a Danish number, while "2012-2019" is still two years."""
    return bool(re.fullmatch(r"\d{4} \d{4}", number))


def _is_possible(international: str) -> bool:
    """A real country's code, and at most a digit off a length that it uses."""
    import phonenumbers

    return any(
        phonenumbers.is_possible_number_string(f"+{digits}", "ZZ")
        for digits in (international, international + "0", international[:-1])
    )


@lru_cache(maxsize=1024)
def _is_valid_somewhere(national: str) -> bool:
    import phonenumbers

    for region in sorted(phonenumbers.SUPPORTED_REGIONS):
        try:
            if phonenumbers.is_valid_number(phonenumbers.parse(national, region)):
                return True
        except phonenumbers.NumberParseException:
            continue
    return False
