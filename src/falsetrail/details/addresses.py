"""Find street addresses that we were not told. A city alone is not one.

These are the common shapes of several languages, and no more: an owner checks the result.
"""

import re

from falsetrail.details.spelling import identity

_GAP = r"[^\S\n]{1,3}"
_NAME = r"(?:[^\W\da-z_][\w'’.-]{0,24}+|\d{1,3}(?:st|nd|rd|th))"
_NUMBER = r"(?<![\w.,/:–-])(?:[A-Z]-?)?\d{1,5}[A-Za-z]?(?:[-–/]\d{1,4})?"
_HOUSE = r"\d{1,4}[a-zA-Z]?(?:[-–/]\d{1,4})?(?![\w–-])"
_ENGLISH_TYPES = (
    "Street|St|Road|Rd|Avenue|Ave|Boulevard|Blvd|Drive|Dr|Lane|Ln|Way|Court|Ct|Place|Pl|Terrace|"
    "Square|Sq|Parkway|Pkwy|Highway|Hwy|Circle|Crescent|Close|Gardens|Row|Mews|Plaza|Trail|Walk"
)
_GERMANIC_ENDINGS = (
    r"stra(?:ß|ss)e|str\.|weg|platz|allee|gasse|damm|ufer|straat|laan|gracht|plein|gatan|vägen|"
    "veien|vej|gade|katu"
)
_ROMANCE_TYPES = (
    r"Calle|C/|Avenida|Av\.|Avda\.|Paseo|Plaza|Carrer|Rua|Praça|Travessa|Via|Viale|Piazza|Corso|"
    r"ul\.|ул\.|улица|проспект"
)
_LINK = r"(?:de|del|della|dei|di|da|do|dos|das|du|des|la|le|las|los|d['’]\w+|l['’]\w+)"
_PLACE = rf"(?:(?:{_LINK}{_GAP}){{0,2}}{_NAME})"
_STREET = re.compile(
    "|".join(
        (
            rf"{_NUMBER},?{_GAP}(?:{_NAME}{_GAP}){{1,4}}?(?i:{_ENGLISH_TYPES})(?<=[A-Za-z])\b"
            rf"(?:\.?{_GAP}[NS][EW]?\b)?",
            rf"{_NUMBER}{_GAP}(?:[A-Z][a-z]{{2,12}}(?:way|gate|side)|(?:El )?Camino {_NAME})\b"
            r"(?=[^\S\n]*+(?:[,·|\n]|\Z|[A-Z]))|\bP\.? ?O\.? Box \d{1,6}",
            # Any street's name will do before a town, a state and a ZIP code.
            rf"{_NUMBER}(?:{_GAP}{_NAME}){{1,4}}+"
            rf"(?=[,\n]\s{{0,80}}+{_NAME}(?:{_GAP}{_NAME}){{0,2}},{_GAP}[A-Z]{{2}} \d{{5}}\b)",
            rf"{_NUMBER}(?: bis)?,?{_GAP}(?i:rue|avenue|boulevard|chemin|allée|impasse|quai)"
            rf"(?:{_GAP}{_PLACE}){{1,4}}",
            rf"\b(?:{_NAME}{_GAP}(?:Stra(?:ß|ss)e|Str\.|Weg|Platz|Allee)"
            rf"|[A-ZÄÖÜÅØ][\w-]{{2,30}}?(?i:{_GERMANIC_ENDINGS})){_GAP}{_HOUSE}",
            rf"(?<!\w)(?:{_ROMANCE_TYPES})(?:{_GAP}{_PLACE}){{1,4}}?,?{_GAP}"
            rf"(?:n[º°o.]{{1,2}} ?)?{_HOUSE}",
            r"〒 ?\d{3}[-－]\d{4}\s{0,3}[\u3040-\u30ff\u4e00-\u9fff]{2,30}+ ?\d{1,3}"
            r"(?:(?:丁目|番地?|[-－])\d{1,3}){0,3}号?",
            r"[\u4e00-\u9fff]{2,20}+(?<=[路街道巷弄]) ?\d{1,5} ?[号號]",
            r"[\u4e00-\u9fff]{2,20}+ ?\d{1,2}(?:丁目|-)\d{1,3}(?:番地?|-)\d{1,3}号?",
        )
    )
)
_UNIT = r"(?:Suite|Ste|Apt|Apartment|Unit|Floor|Room|Flat|#)\.? ?\w{1,5}"
_POSTCODE = (
    r"(?:\d{5}(?:-\d{3,4})?|\d{4}(?: ?[A-Z]{2}\b)?|[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]\w)(?![\w-])"
)
_TOWN = rf"{_NAME}(?:{_GAP}{_NAME}){{0,2}}"
_BREAK = r"\.?(?:\s{0,200}[,·]\s{0,200}|\s{1,200})"
# The rest counts only where a postcode shows that it is the rest of an address.
_REST = re.compile(
    rf"(?:{_BREAK}{_UNIT})?(?:(?:{_BREAK}{_TOWN}){{1,3}}?{_BREAK}{_POSTCODE}"
    rf"|{_BREAK}{_POSTCODE}{_GAP}{_TOWN})"
)
_IS_YEAR = re.compile(r"(?:1[5-9]|20)\d\d\b")
_LABELLED = re.compile(
    r"(?im)(?:^|[|·•])[^\w\n]{0,200}+(?:(?:postal|mailing|home|office|street) )?"
    r"(?:address|adresse|anschrift|direcci[oó]n|endereço|indirizzo|адрес|地址|住址|住所)"
    r"[^\S\n]{0,8}+[:：]\s{0,200}+([^\n|•@]{8,120}+)(?=$|[|•])"
)


def find_addresses(text: str) -> list[str]:
    """Each address once, on one line."""
    candidates = []
    for street in _STREET.finditer(text):
        rest = _REST.match(text, street.end())
        # "In 1859 Fleet Street was..." needs a postcode to be an address.
        in_prose = re.search(r"[a-z] \Z", text[max(street.start() - 2, 0) : street.start()])
        if street[0].split()[-1].islower() and street[0][0].isdigit() and not rest:
            continue
        if rest or not (in_prose and _IS_YEAR.match(street[0])):
            candidates.append(text[street.start() : rest.end() if rest else street.end()])
    for labelled in _LABELLED.finditer(text):
        if is_street_address(labelled[1]) and not _STREET.search(labelled[1]):
            candidates.append(labelled[1])
    found: dict[str, str] = {}
    for candidate in candidates:
        line = one_line(candidate)
        found.setdefault(identity("address", line), line)
    return list(found.values())


def is_street_address(text: str) -> bool:
    """For text that is said to be an address: does it have a house number, or only a place?"""
    if _STREET.search(text):
        return True
    without_postcodes = re.sub(r"\b[A-Z]{2},? \d{5}(?:-\d{4})?\b|\b\d{4,6}\W+\w+\W*\Z", "", text)
    return bool(re.search(r"\d", without_postcodes)) and sum(map(str.isalpha, text)) >= 4


def one_line(text: str) -> str:
    lines = (" ".join(line.split()).strip(",· ") for line in text.splitlines())
    return ", ".join(filter(None, lines))
