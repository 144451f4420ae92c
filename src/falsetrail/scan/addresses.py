"""Find street addresses that we were not told. A city alone is not one.

A street is sought around each number, so that prose without one costs nothing. It then grows in
both directions over a flat, a building, a postcode and a town. A street's shape is sure only with a
locality or a label, since "Lecture 2 Random Walk" has it too.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from falsetrail.scan import Regions, Sighting, Span
from falsetrail.scan.context import line_before, stands_alone
from falsetrail.scan.spelling import beyond_ascii

UNKNOWN_FORM = "where a street would be, in a form that falsetrail does not know"
NO_LOCALITY = "shaped like a street, with no town"

_GAP = r"[^\S\n]{1,3}"
#: A word with a capital, or of a script that has none.
_CAPITAL = r"[^\W\da-z_ß-öø-ÿа-яα-ωđșțşłśżčšž]"
_NAME = rf"(?:{_CAPITAL}[\w'’.\u0900-\u0e7f-]{{0,60}}(?![\w'’.-])|\d{{1,3}}(?:st|nd|rd|th))"
_LINK = (
    r"(?:de[lnr]?|dell[aoe]|degli|dei|di|d[aoue]s?|l[aeo]s?|van|am|im|an|upon|on|sur|nad|y|e|św\.)"
)
_PLACE = rf"(?:(?:{_LINK}{_GAP}){{0,2}}(?:(?:[dl]|dell|all)['’])?{_NAME})"
_NAMES = rf"{_PLACE}(?:{_GAP}{_PLACE}){{0,3}}"
_NUMBER_SIGN = r"(?:(?i:n[º°o.]{1,2}|n\.º|nr\.?|núm\.|no ?:|#|№|д\.|дом|буд\.|č\.|số) ?)"
_HOUSE = (
    r"\d{1,5}(?: ?[a-h]\b(?=,|\s{0,9}\n|\s+\d)|[a-zA-Zа-я]\b| [A-H]\b(?=[,\n]| \d))?"
    r"(?:[-–/]\d{1,4}[a-zA-Z]?){0,2}(?![\w–]|-\w|[.,]\d{3}\b|\.\d)"
)
_PLAINLY_STREETS = "Street|St|Road|Rd|Avenue|Ave|Boulevard|Blvd|Lane|Ln|Parkway|Pkwy|Crescent|Mews"
_TYPES_AFTER = (
    f"{_PLAINLY_STREETS}|Drive|Dr|Way|Court|Ct|Place|Pl|Terrace|Tce|Ter|Cres|Square|Sq|Highway|Hwy|Circle|"
    "Close|Gardens|Row|Plaza|Trail|Walk|Parade|Pde|Grove|Rise|Quay|Esplanade|Circuit|Loop|Alley|"
    "Marg|Cross|Main|Nagar"
)
_HOUSES = "House|Court|Building|Towers?|Apartments|Mansions|Lodge|Cottage"
_ENDINGS = (
    r"stra(?:ß|ss)e|str\.|weg|platz|allee|gasse|damm|ufer|ring|straat|laan|gracht|plein|kade|"
    "singel|dreef|gatan|vägen|gränd|veien|vegen|gata|gate|vei|vej|gade|allé|katu|tie|kuja|polku"
)
#: These follow the street's name as a word of their own, and the number comes last.
_TYPES_BETWEEN = (
    rf"{_ENDINGS}|utca|u\.|út|útja|tér|körút|krt\.|caddesi|cad\.|cd\.|sokak|sokağı|sok\.|sk\.|"
    r"bulvarı|blv\.|ulica|cesta|iela|g\.|tn|улица|ул\.|проспект|пер\.|переулок|шоссе|třída|"
    r"náměstí|väg|plads|plass|street|road|st\.|rd\."
)
_TYPES_BEFORE = (
    r"Calle|C/|Cl\.|Carrera|Cra\.?|Avenida|Avda?\.?|Av\.?|Paseo|Pasaje|Ps?je\.|Plaza|Camino|"
    r"Calzada|Jirón|Jr\.|"
    r"Carrer|Passeig|Rua|R\.(?= \w)|Praça|"
    r"Travessa|Alameda|Estrada|Largo|[Vv]ia|[Vv]iale|[Pp]iazza|Corso|"
    r"Vicolo|Strada|Str\.|Bd\.|Bulevardul|Calea|[Uu]l\.|[Uu]lica|[Aa]l\.|Aleja|[Pp]l\.|[Oo]s\.|"
    r"[Nn]ám\.|Trg|Jalan|Jln?\.?|Lorong|[Đđ]ường|[Pp]hố|[Уу]л\.|[Уу]лица|[Вв]ул\.|[Вв]улиця|"
    r"[Пп]роспект|просп\.|пр-к?т\.?|пер\.|наб\.|бул\.|Οδός|Λεωφ(?:όρος|\.)|ب?شارع|ב?רחוב|ב?רח['׳]|"
    r"ถนน|ซอย|[Rr]ue|[Aa]venue|[Bb]oulevard|bd|av\.|[Cc]hemin|[Aa]llée|[Ii]mpasse|[Qq]uai|[Rr]oute"
)
_UNIT_WORD = (
    r"(?i:suite|ste|apt|apto|apartment|apartamento|appt|app|unit|flat|floor|fl|level|room|rm|"
    r"block|blk|blok|bloco|bl|plot|sector|phase|piso|planta|sala|conj|depto|dpto|of|oficina|int|"
    r"interno|scala|sc|et|ap|bât|bâtiment|étage|stiege|top|wohnung|bus|lgh|lok|m|kat|daire|d|k|rt|"
    r"rw|kav|lt|tầng|кв|оф|офис|корп|к|стр|пом|דירה|شقة)"
)
_UNIT = (
    rf"(?:{_UNIT_WORD}(?:[.:] ?| )(?:No\.? ?|#)?(?:[A-Z]?-?\d{{1,4}}[A-Za-z]?(?:[/-]\w{{1,4}})?|"
    rf"[A-Z])"
    r"|# ?\d{1,4}(?:-\d{1,4})?|[IVX]{1,4}[./] ?(?:em\. ?)?\d{1,3}"
    r"|\d{1,2}(?:\.?[º°ª]|\.|st|nd|rd|th|er|ème|e)? ?(?:(?i:floor|andar|piso|étage|og|stock|sal|"
    r"emelet|em|tv|th|mf|izq(?:da)?|izda|dr?cha|esq|dto)\b(?:\.(?=,))?|\d[ªa]|(?<=[º°ª.] )[A-H]|"
    r"(?<=[º°ª])[A-H]?)"
    r"|\d{1,2}/F)(?![\w/-])"
)
_POSTCODE = (
    r"(?:(?:CEP|C\.? ?P\.?|PIN|邮编|郵遞區號|Τ\.?Κ\.?)[:：]? ?|[A-Z]{1,2}-)?(?:\d{5}(?:-\d{3,4})?|"
    r"\d{4}-\d{3}|\d{3}-\d{4}|"
    r"\d\d-\d{3}|\d{3} \d{2,3}|\d{6,7}|\d{4}(?: ?[A-Z]{2}\b)?|[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]\w|"
    r"[A-Z]\d[\dW] [A-Z\d]{4}|[A-Z]\d{4}(?:[A-Z]{3})?)(?![\w/-]|[ .]\d)"
)
#: The postcodes that are unmistakable: of Britain, Ireland and the United States.
_PLAIN_CODE = (
    r"(?:[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}|[A-Z]\d\d [A-Z][A-Z\d]{3}|[A-Z]{2} \d{5}(?:-\d{4})?)\b"
)
_NO_TOWN = r"(?!(?i:tel|phone|fax|mob|e-?mail|mail|call|web|open|hours|тел)\w*\b)"
#: A full stop after a town is the sentence's, unless the word is as short as "St." or "D.C.".
_TOWN_WORD = (
    rf"{_NO_TOWN}(?:St[aeo]?\.|[MF]t\.|Col?\.|(?:[A-Z]\. ?){{1,2}}[A-Z]\.|\d{{1,3}}(?:st|nd|rd|th)"
    rf"|{_CAPITAL}(?:[\w'’\u0900-\u0e7f-]|\.(?=\w|,)){{0,60}}(?![\w'’-]|\.\w))"
)
_TOWN = (
    rf"(?:(?:г|м|с|д|обл)\. ?)?{_TOWN_WORD}"
    rf"(?:(?:{_GAP}|/)(?:{_LINK}{_GAP}){{0,2}}(?:(?:[dl]|dell|all)['’])?{_TOWN_WORD}){{0,3}}"
)
_DISTRICT = r"(?: \d\d?\b(?![.:,]?\d))?(?: \([A-Z]{2}\))?"
_BREAK = r"(?:\.?(?:\s{0,200}[,·،]\s{0,200}|\s{1,200}(?:[-–] )?))"
_ENDS_A_PART = r"(?=[^\S\n]{0,9}(?:[,.;·|•)\n]|[-–] |\Z))"

_NUMBER_FIRST = re.compile(
    rf"(?<![\w.,/:–-])(?:[A-Z]-?)?\d{{1,5}}[A-Za-z]?(?:[-–/]\d{{1,4}}[A-Za-z]?){{0,2}}"
    rf"(?: bis| ter)?,?{_GAP}(?:(?:{_NAME}{_GAP}){{1,4}}?(?i:{_TYPES_AFTER})(?<=[A-Za-z])\b"
    rf"(?:\.?{_GAP}(?:[NS][EW]?|[EW]|North|South|East|West|\d\d?(?=,| #))\b)?"
    rf"|(?:{_TYPES_BEFORE}|place|cours) ?{_NAMES}(?: \d\d?(?:/\d\d?\w?)?(?=,))?"
    rf"|(?:[a-z]+ ){{1,3}}(?i:{_TYPES_AFTER})\b[a-z ,.\n]{{1,60}}?\b(?i:{_PLAIN_CODE})"
    r"|(?:[A-Z][a-z]{2,12}(?:way|gate|side))\b(?=[^\S\n]{0,9}(?:[,·|\n]|\Z|[A-Z])))"
)
_NAME_FIRST = re.compile(
    rf"(?<!\w)(?:(?:{_NAME}{_GAP}){{1,3}}?(?i:{_TYPES_BETWEEN})|"
    rf"[A-ZÄÖÜÅØ][\w-]{{2,30}}?(?i:{_ENDINGS})"
    rf"|(?:Stra(?:ß|ss)e|Platz|Allee) de[rs] (?:\d\d?\. )?{_NAMES}"
    rf"|(?:{_TYPES_BEFORE}) ?(?:\d\d?[A-Z]? ?(?:de )?)?(?:{_NAMES})?"
    rf"|(?:P\.? ?O\.?|(?:RR|HC) \d+,?) Box|Postfach|Postbus|Private Bag|Apartado)"
    rf",?[^\S\n]{{1,3}}{_NUMBER_SIGN}?\Z"
)
_A_STREET_WORD = re.compile(
    rf"(?i:\b(?:{_PLAINLY_STREETS}|{_TYPES_BETWEEN})(?!\w)|\w(?:{_ENDINGS})(?!\w))"
    rf"|(?<!\w)(?:{_TYPES_BEFORE})(?![a-z])|Box|Post(?:fach|bus)|Bag\b|Apartado"
)
#: Any name will do beside a postcode and a town: "Am Weidengrund 7, 79104 Freiburg".
_ANY_NAME_FIRST = re.compile(
    rf"(?:\b(?:Am|An|Im|In|Auf|Zu[mr]|Bei|Hinter|Unter|Vor)(?: de[rmn])? |(?:\A|(?<=[:,·|"
    rf"]))[^\S\n]*)"
    rf"{_NAMES}(?: [^\W\dA-Z]{{2,12}})?,? {_NUMBER_SIGN}?\Z"
)
_ANY_NUMBER_FIRST = re.compile(rf"(?<![\w.,/:–-]){_HOUSE},?{_GAP}{_NAMES}(?=[,\n])")
_HOUSE_NUMBER = re.compile(rf"{_HOUSE}|\d{{5,6}}\b")
_POSTCODE_FIRST = re.compile(rf"{_BREAK}(?!(?:1[89]|20)\d\d\b){_POSTCODE}{_GAP}{_NAME}")
#: Years and figures follow a name and a number too, so these are the codes that cannot be those.
_TOWN_AND_CODE = re.compile(
    rf"(?:[,\n]\s{{0,80}}{_TOWN}){{1,3}}?(?:,?\s{{1,80}}[A-Z]{{1,2}}\d[A-Z\d]? \d[A-Z]\w|"
    rf",? [A-Z]{{2,3}},?{_GAP}\d{{4,5}}|(?: [-–])? \d{{3}}(?: ?\d{{2,3}}|-\d{{4}}))\b(?![ .,]?\d)"
)
#: A house with a name has no number.
_CODE_ALONE = re.compile(rf"(?<![\w-]){_PLAIN_CODE}")
_NAMED_HOUSE = re.compile(
    rf"(?<!\w)(?:{_NAME} ){{1,3}}(?:{_TYPES_AFTER}|{_HOUSES}|Farm|Hall|Rectory|Manor|Barn|Mill)"
    rf"(?:[,\n]\s{{0,80}}{_TOWN}){{1,3}},?\s{{1,80}}\Z"
)
#: Each step after a street. A town alone counts only if it ends its part of the line.
_NEXT_PART = re.compile(
    rf"(?:{_GAP}[|•]{_GAP}|{_BREAK})"
    rf"(?:(?P<unit>{_UNIT})|(?P<first>{_POSTCODE})(?:{_GAP}{_TOWN}{_DISTRICT})?"
    rf"|{_TOWN}(?:(?:{_GAP}|{_GAP}[-–] ?|-)(?P<last>{_POSTCODE})|{_DISTRICT}{_ENDS_A_PART}))"
)
#: A town with no postcode: in the same sentence, or on the next line with its region.
_LONE_TOWN = re.compile(
    rf",? (?:in|à|en|em|a|i|te|w|в) {_TOWN}"
    rf"|,?[^\S\n]{{0,9}}\n\s{{0,80}}{_TOWN}(?:, {_TOWN}){{1,2}}(?=[^\S\n]{{0,9}}(?:\n|\Z))"
)
_EARLIER_PART = re.compile(
    rf"(?<![\w.,/-])(?:(?:{_UNIT_WORD} ?\w{{1,4}}/|(?:{_UNIT}|Unit|Flat|Blk|Block|No\.|Số)"
    rf"(?:,?\s{{1,80}})"
    rf"|(?:{_NAME} ){{1,3}}(?:{_HOUSES}|Mah\.|Mahallesi)[,\s]\s{{0,80}})"
    rf"|(?P<place>(?!(?:1[89]|20)\d\d\b){_POSTCODE},? (?:{_TOWN},? ){{1,3}}"
    rf"|[гм]\. ?{_TOWN}, ))\Z"
)
_CJK_STREET = re.compile(
    r"(?:〒 ?\d{3}[-－]\d{4}\s{0,80}[\u3040-\u30ff\u4e00-\u9fff]{2,30} ?\d{1,3}"
    r"(?:(?:丁目|番地?|[-－ー])\d{1,3}){0,3}号?"
    r"|(?:\d{3,6} ?)?[\u4e00-\u9fff]{2,20}(?:(?<=[路街道巷弄段]) ?"
    r"(?:\d{1,4} ?[段巷弄] ?){0,3}\d{1,5} ?[号號]"
    r"|[\u3040-\u30ff]{0,6} ?\d{1,2}(?:丁目|[-－])\d{1,3}(?:番地?|[-－])\d{1,3}号?)"
    r"|(?:\(?\d{5}\)? )?(?:[가-힣]{2,9} ){0,4}[가-힣\d]{1,12}(?:로|길) ?\d{1,4}(?:번?길 ?\d{1,4})?"
    r"(?:-\d+)?"
    r"(?![\d년월일]))"
    r"(?:[, ]{0,2}[\u3040-\u30ff\u4e00-\u9fff가-힣A-Z]{0,12} ?\d{1,5} ?"
    r"(?:号楼|号室|单元|[室楼樓层栋階号F동호층])){0,3}"
)
_CJK_SIGN = re.compile(r"[号號〒丁番]|[\u3040-\u9fff] ?\d{1,2}[-－]|[로길] ?\d")
_CJK_LOCALITY = re.compile("[〒市区區县縣県町村]|[시구군] ")
#: A number with a word before or after it.
_DIGITS = re.compile(
    r"[0-9](?<![0-9]{2})(?:(?<=[^\s\d][ \xa0].)|(?<=[º°.:#№].)|"
    r"(?=\d{0,4}[A-Za-z]?(?:[-–/]\d{1,4}\w?){0,2},?[^\S\n]{1,3}(?:[^\W\d_]|\d+[a-zA-Z])))"
)
_LETTERED = re.compile(r"[A-Z]-?\Z")
_YEAR = re.compile(r"(?:1[5-9]|20)\d\d\b")
_COUNTED = re.compile(
    r"(?i)\b(?:lecture|chapter|part|section|week|day|lesson|step|episode|level|top|page|issue|"
    r"volume|version|round|season) \Z"
)
_ADDRESS_WORD = (
    r"(?:address|adresse|anschrift|direcci[oó]n|endereço|indirizzo|адрес|地址|住址|住所|所在地|"
    r"(?:post|bezoek|besöks)?adres[saăi]?|osoite|cím|alamat|morada|domicilio|địa chỉ|адреса|"
    r"διεύθυνση|주소|ที่อยู่|पता|العنوان|כתובת)"
)
_LABEL = re.compile(
    rf"(?i)(?:{_ADDRESS_WORD}|\b(?:office|visit us|located)(?: at)?|[📍🏠])[^\w=]*\Z"
)
_ANY_ADDRESS_WORD = re.compile(_ADDRESS_WORD)
_LABELLED = re.compile(
    rf"(?i)(?:\A|[|·•])\W*(?!.*\b(?:e?-?mail|ip\w*|web|mac|url|électronique)\b)"
    rf"(?:[^\W\d_]+ ?)??{_ADDRESS_WORD}(?:(?: \w\w\w?)? ?[^\W\d_]+)?\s*\Z"
)
#: These may be followed by a room, opening hours or a town, as well as by a street.
_WEAKLY_LABELLED = re.compile(
    r"(?i)(?:\A|[|·•])\W*(?:office|location|visit(?: us)?|find us|post|büro|bureau|sede)\s*\Z"
)
_INDOORS = re.compile(
    r"(?i)\b(?:room|rm|office|floor|level|raum|zimmer|salle|building|bldg|hall|desk)\b[.# ]*\S*"
    rf"|\b\d\d?(?:[:.]\d\d| ?[ap]m\b)|\bstreet[ -]{_ADDRESS_WORD}"
)
#: Unlike `_POSTCODE`, it must stand out by itself, so it has a town on one side.
_CODE_BY_TOWN = re.compile(
    rf"(?:(?<![\w.,/:+(-])|(?<=[a-z]{{3}}-)|(?=（))(?:（|(?<=\n)\((?=\w+\) [A-Z])|(?!\(?(?:1[5-9]|"
    rf"20)\d\d\b)\(?)"
    rf"{_POSTCODE}[)）]?"
    rf"(?P<town>(?:(?:,| [-–])?{_GAP}{_TOWN}){{0,2}}){_DISTRICT}{_ENDS_A_PART}"
)
_ENDS_WITH_TOWN = re.compile(rf"(?:{_TOWN}[,\s–-]{{1,9}}|[室号號楼])\Z")
#: A line's end, a separator, a label, or the words of a sentence that lead up to a name.
_BEFORE_A_STREET = re.compile(
    r"[\n|·•:：]|,(?=[^,]*[^\W\d]{3})|\b(?!de l[ao]s? )(?:[a-z]{2,} ){2,}(?![a-z])"
)
_CODE_DIGITS = re.compile(r"[0-9](?<![0-9]{2})(?=\d{3}|\d\d? \d\d|\d-\d{3}|[A-Z\d]? \d[A-Z])")
#: A number, or what France and Spain write for a place without one.
_A_HOUSE = re.compile(
    r"(?<![\w.:])(?:(?!(?:1[5-9]|20)\d\d\b)\d{1,5}[^\W\d]?(?![\w:]|\.\d)"
    r"|(?i:s/n|lieu-dit|ctra|carretera)\b)"
)
_PROSE = re.compile(r"\b(?:[a-z]{2,} ){3}[a-z]|\[")
#: Code, prose, citations, labels, phone numbers, and the gap before another text.
_NO_ADDRESS = re.compile(
    rf"[@=_<>{{}}$%^]|://|{_PROSE.pattern}|\d[–:]\d|\d\(|\b(?:pp?|[Vv]ol)\. ?\d"
    r"|\(['\"]|\);|\b(?:ISBN|RFC|ISO)\b|[ (](?:1[5-9]|20)\d\d[).;]"
    r"|\||\n;|[^\W\d]{4}:|\d{3}[ .)-]{1,2}\d{3}|[a-z]{6}\. [A-Z]"
)
_AFTER_LABEL = re.compile(
    r":\s{0,200}(?!\s)(?=[\d +()./-]{0,30}[^\W\d])([^\n|•@]{7,159}[^\s|•@.])(?=\.?[^\S\n]{0,9}(?:$|"
    r"[|•]))",
    re.MULTILINE,
)
_NOT_POSTAL = re.compile(r"[=/_<>{}\\:]|\d\.\d+\.\d|0x|\A[a-z]")
_STAMP = re.compile(
    r"(?i)\b(?:updated|modified|generated|copyright|port|version|revised|created)\b|©"
    r"|\b\d\d?(?: [a-z]+|,) (?:19|20)\d\d\b"
    r"|\b(?:19|20)\d\d(?:[-.]\d\d?){2}|\b(?:\d\d?[-.]){2}(?:19|20)\d\d|\A\D*\b(?:19|20)\d\d\W*\Z"
)
_WORDS_ON_A_LATER_LINE = re.compile(r"\n.{0,200}[^\W\d]{2}")
_MOST_PARTS, _MOST_LINES = 8, 3


def sight_addresses(text: str) -> Iterator[Sighting]:
    found: list[Sighting] = []
    for street, following in pairwise([*streets(text), Span(len(text), len(text))]):
        end = found[-1].span.end if found else 0
        # The next street is somebody else's after other words, and its number is no postcode.
        is_parted = _WORDS_ON_A_LATER_LINE.search(text, street.end, following.start)
        is_parted = is_parted or re.match(r"\s\d{4}", text[following.start - 1 : following.end])
        room = Span(end, following.start if is_parted else len(text))
        if street.start >= end and (sighting := _sighting(text, street, room)):
            found.append(sighting)
    yield from (*found, *_after_labels(text))
    yield from _before_postcodes(text, Regions(each.span for each in found))


def stated_address(text: str, span: Span) -> Iterator[Sighting]:
    """Yield the address in a text that markup calls one, unless it is a page's signature."""
    if is_street_address(text) and (not _is_technical(text) or any(streets(text))):
        yield Sighting("address", one_line(text), span)
    elif may_be_street(text):
        yield Sighting("address", one_line(text), span, UNKNOWN_FORM)


def is_address_heading(text: str) -> bool:
    has_word = len(text) < 40 and _ANY_ADDRESS_WORD.search(text.lower())
    return bool(has_word and _LABELLED.search(text))


def is_street_address(text: str) -> bool:
    """Return whether what is said to be an address has a house number, and not only a place."""
    if any(streets(text)):
        return True
    if re.fullmatch(_UNIT, text.strip()):
        return False
    without_postcodes = re.sub(r"\b[A-Z]{2},? \d{5}(?:-\d{4})?\b|\b\d{4,6}\W+\w+\W*\Z", "", text)
    has_number = re.search(r"(?<![\da-zA-Z])\d{1,6}[a-zA-Z]?(?![\da-zA-Z])", without_postcodes)
    return bool(has_number) and sum(map(str.isalpha, text)) >= 4


def one_line(text: str) -> str:
    lines = (" ".join(line.split()).strip(",· ") for line in text.splitlines())
    return ", ".join(filter(None, lines))


def streets(text: str) -> list[Span]:
    """Return each street with its house number, in order."""
    found = list(filter(None, (_street_at(text, each.start()) for each in _DIGITS.finditer(text))))
    if any("〒" <= char <= "\ud7af" for char in beyond_ascii(text)) and _CJK_SIGN.search(text):
        found += (Span(*match.span()) for match in _CJK_STREET.finditer(text))
    return sorted(found)


def _street_at(text: str, number: int) -> Span | None:
    lettered = _LETTERED.search(text, max(number - 2, 0), number)
    if first := _NUMBER_FIRST.match(text, lettered.start() if lettered else number):
        return Span(*first.span())
    if (code := _CODE_ALONE.search(text, max(number - 5, 0), number + 11)) and (
        named := _NAMED_HOUSE.search(text, max(code.start() - 200, 0), code.start())
    ):
        return Span(named.start(), code.end())
    if not (house := _HOUSE_NUMBER.match(text, number)):
        return None
    before = line_before(text, number)[-80:]
    name = _A_STREET_WORD.search(before, max(len(before) - 60, 0)) and _NAME_FIRST.search(before)
    first = None if name else _ANY_NUMBER_FIRST.match(text, number)
    if first and _TOWN_AND_CODE.match(text, first.end()):
        return Span(*first.span())
    if not name and _POSTCODE_FIRST.match(text, house.end()) and not _COUNTED.search(before):
        name = _ANY_NAME_FIRST.search(before)
    return Span(number - len(name[0].lstrip()), house.end()) if name else None


def _sighting(text: str, street: Span, room: Span) -> Sighting | None:
    line, before = text[street.start : street.end], text[max(street.start - 60, 0) : street.start]
    if not line.isascii() and _CJK_STREET.fullmatch(line):
        is_sure = bool(_LABEL.search(before) or _CJK_LOCALITY.search(before[-12:] + line))
        span = Span(street.start, _through_postcode(text, street.end))
        return Sighting("address", one_line(text[slice(*span)]), span, NO_LOCALITY * (not is_sure))
    start, has_place = _grown_backwards(text, street.start, room.start)
    is_labelled = bool(_LABEL.search(text, max(start - 60, 0), start))
    end, has_code, has_town = _grown_forwards(text, street.end, room.end, is_labelled)
    has_code = has_code or bool(_CODE_ALONE.search(line.upper()))
    further = end if has_code or has_place else _through_postcode(text, street.end)
    if end < further <= room.end:
        end, has_code = further, True
    elif not has_code and (town := _LONE_TOWN.match(text, end)):
        end = town.end()
    is_sure = is_labelled or has_place or has_code
    if not is_sure and line[0].isdigit():
        # As in "Lecture 2 Random Walk", "In 1859 Fleet Street was busy" and "2 Ways to walk".
        is_dated = _YEAR.match(line) and re.search(r"[a-z] \Z", before)
        if line.split()[-1].islower() or _COUNTED.search(before) or is_dated:
            return None
    is_beside_email = stands_alone(text, street) and "@" in text[street.end : street.end + 120]
    is_sure = is_sure or is_beside_email or bool(has_town and _A_STREET_WORD.search(line))
    # The last full stop is the sentence's.
    span = Span(start, street.end + len(text[street.end : end].rstrip(".")))
    return Sighting("address", one_line(text[slice(*span)]), span, "" if is_sure else NO_LOCALITY)


def _grown_backwards(text: str, start: int, earliest: int) -> tuple[int, bool]:
    """Return where the address starts, and whether its town comes before its street."""
    has_place = False
    for _ in range(_MOST_PARTS):
        if not (part := _EARLIER_PART.search(text, max(start - 100, earliest), start)):
            break
        start, has_place = part.start(), has_place or bool(part["place"])
    return start, has_place


def _grown_forwards(text: str, end: int, limit: int, is_labelled: bool) -> tuple[int, bool, bool]:
    """Return where the address ends, whether it has a postcode, and whether it has a town."""
    at, has_code, towns, is_new_line = end, False, 0, False
    for _ in range(_MOST_PARTS):
        if not (part := _NEXT_PART.match(text, at)) or part.end() > limit:
            break
        code, at = part["first"] or part["last"], part.end()
        is_new_line = is_new_line or "\n" in part[0]
        # A year is no postcode in "12 Fleet Street, London, 1859", but is one after a state.
        is_year = code and _YEAR.fullmatch(code) and not re.search(r"[A-Z]{2} \d|\d\d \w", part[0])
        if code and (has_code or (is_year and not is_labelled)):
            break
        if code or (part["unit"] and not has_code):
            end, has_code, is_new_line = at, bool(code), False
        elif not is_new_line and towns < 4 and re.match(r"\.?\s?[,،–-]", part[0]):
            end, towns = at, towns + 1
        elif has_code:
            break
        if text[at - 1] == "." and text[at : at + 1] != ",":
            break
    return end, has_code, towns > 0


def _through_postcode(text: str, end: int) -> int:
    """Return where a postcode and its town end, if no prose stands before them. Else `end`."""
    code = _CODE_BY_TOWN.search(text, end, end + 160)
    return code.end() if code and _leads_to(text[end : code.start()], code) else end


def _leads_to(parts: str, code: re.Match[str]) -> bool:
    """Whether these are the parts of an address up to its postcode, whatever their words."""
    has_town = code["town"] or _ENDS_WITH_TOWN.search(parts[-60:])
    is_short = len(re.findall(r"\n\s*", parts)) <= _MOST_LINES
    return bool(
        has_town and is_short and not _NO_ADDRESS.search(parts) and not _STAMP.search(parts)
    )


def _before_postcodes(text: str, known: Regions) -> Iterator[Sighting]:
    """Yield what has a house number and ends as an address does, though we know no street in it."""
    for digit in _CODE_DIGITS.finditer(text):
        at = digit.start()
        code = None if known.around(at) else _CODE_BY_TOWN.search(text, max(at - 8, 0), at + 120)
        if not code or code.start() > at:
            continue
        for house in _A_HOUSE.finditer(text, max(at - 160, 0), code.start()):
            name = _BEFORE_A_STREET.split(text[max(house.start() - 60, 0) : house.start()])[-1]
            start = house.start() - len(name.lstrip())
            parts = text[start : code.start()]
            is_parted = (
                re.search(r"[,،\n]|[^\0-\u0dff]", parts) and sum(map(str.isalpha, parts)) > 7
            )
            if is_parted and not known.around(start) and _leads_to(parts, code):
                span = Span(start, code.end())
                yield Sighting("address", one_line(text[slice(*span)]), span, UNKNOWN_FORM)
                break


def _after_labels(text: str) -> Iterator[Sighting]:
    """Yield what a label calls an address, whatever its form."""
    for rest in _AFTER_LABEL.finditer(re.sub("[：📍🏠]", ":", text)):
        label, span = line_before(text, rest.start())[-40:], Span(*rest.span(1))
        is_labelled = text[rest.start()] in "📍🏠" or _LABELLED.search(label)
        if not (is_labelled or _WEAKLY_LABELLED.search(label)):
            continue
        if found := streets(rest[1]):
            # What has no other label in it is all the address's, though we know only its street.
            whole = _sighting(rest[1], found[0], Span(0, len(rest[1])))
            is_short = not whole or whole.span.end - whole.span.start < len(rest[1]) - 2
            has_other_words = re.search(r"[a-z]: |\b[a-z]{2,} [a-z]{2,}\b", rest[1])
            if is_labelled and is_short and not has_other_words:
                yield Sighting("address", one_line(rest[1]), span, UNKNOWN_FORM)
        elif is_labelled and is_street_address(rest[1]):
            doubt = "called an address, but is not written like one" * _is_technical(rest[1])
            yield Sighting("address", one_line(rest[1]), span, doubt)
        elif may_be_street(rest[1]):
            yield Sighting("address", one_line(rest[1]), span, UNKNOWN_FORM)
    for above, under in pairwise(re.finditer(r"\S.*", text)):
        line = under[0].rstrip()
        is_under = 7 < len(line) < 160 and "@" not in line and is_address_heading(above[0])
        if is_under and may_be_street(line) and not _PROSE.search(line) and not any(streets(line)):
            span = Span(under.start(), under.start() + len(line))
            yield Sighting("address", one_line(line), span, UNKNOWN_FORM)


def may_be_street(text: str) -> bool:
    """Return whether a text has a street's word, or a number and a town."""
    outdoors = _INDOORS.sub("", text)
    if _is_technical(text) or sum(map(str.isalpha, outdoors)) < 6:
        return False
    has_town = re.search(r"\w.*, ?\w|\b\d{4,6}\b|[^\0-\u0dff]", outdoors)
    return bool(_A_STREET_WORD.search(outdoors) or (is_street_address(outdoors) and has_town))


def _is_technical(text: str) -> bool:
    """Whether an "address" is a server's, a place in memory or a line about a page's last edit."""
    return bool(_STAMP.search(text) or _NOT_POSTAL.search(re.sub(r"(?i)\bc/o\b|\d/\d", "", text)))
