"""Find phone numbers that we were not told.

Any number of a phone's length and grouping counts, unless it is plainly something else: a date, a
price, an ISBN, a DOI, a version or a cell among figures. It is sure only by a country code, a
label, the North American form, or an email address beside it.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice, pairwise, takewhile

import phonenumbers

from falsetrail.scan import Sighting, Span
from falsetrail.scan.spelling import DASHES, EXTENSION, MAYBE_DIGIT, SHORTEST_PHONE, digits_of

UNLABELLED = "a number with no label"
_SPELLED = "a number written in an unusual way"
_LONGEST = 15

_SPACE = r"[^\S\n]"
_SEPARATOR = rf"(?:{_SPACE}?[./{DASHES}]{_SPACE}?|[·・]|{_SPACE}{{1,2}})"
_GROUP = r"(?:\d{1,15}|[(（\[][+＋]?\d{1,5}(?:[ -]\d{1,4})?[)）\]])"
_RUN = re.compile(rf"(?:[+＋]{_SPACE}?)?{_GROUP}(?:{_SEPARATOR}?{_GROUP}){{0,11}}")
# Where a run may start: one class of characters, which is sought fast.
_START = re.compile(
    rf"[{MAYBE_DIGIT}+(](?<=[\d+＋(（])(?=[\d\s()（）\[\]+＋./·・{DASHES}]{{3}}[^a-z,:;]{{3}})"
)
_IN_LETTERS = re.compile(
    r"(?:1-)?8(?:00|33|44|55|66|77|88)-(?=[\d-]{0,9}[A-Z])(?:[A-Z\d]-?){6,9}[A-Z]\b"
)
#: What follows the first digits of "+1 415 555-HELP".
_REST_IN_LETTERS = re.compile(r"\)?[ .-]?[A-Z]{2,9}(?:[.-][A-Z\d]{1,9}){0,3}\b")
_DIGIT_WORD = "(?:zero|oh|one|two|three|four|five|six|seven|eight|nine|double)"
#: After a label: digits in words, or with marks between them that no number usually has.
_IN_WORDS = re.compile(
    rf"(?i):[\s(]{{0,9}}((?:\+|plus )?(?:\d{{1,4}}[ ,.)-]{{1,2}}){{0,3}}{_DIGIT_WORD}"
    rf"(?:[ ,.)-]{{1,3}}(?:{_DIGIT_WORD}|\d{{1,4}})\b){{2,14}}"
    r"|\+?\d{2,5}(?: ?[_|*•~] ?\d{2,8}){1,5}(?<=[\d _|*•~]{9}))"
)

# What makes a number sure.
_PHONE_WORD = (
    r"\b(?:(?:tele|cell|smart)?phones?|t[eé]l(?:[eéè](?:f|ph|p)oo?n[eo]?|e?fax|em[oó]vel)?|tlf|"
    r"mob(?:ile?|iel)?|cell?ulare?|m[oó]vil|handy|fax|whatsapp|puh(?:elin)?|gsm|"
    r"(?:telefoo?n|ruf|handy|mobil|fax)-?n(?:umme)?r|тел(?:ефон)?|τηλ(?:έφωνο)?|điện thoại)\b"
    r"|电话|電話|致电|手机|手機|携帯|전화|هاتف|טלפון|โทร|[☎☏✆📞📱]"
)
# These are also a journal, a page, a verb of programmers or any heading.
_WEAK_WORD = (
    r"\b(?:cell|ph|call|ring|dial|reach|text|signal|voice|portable|office|home|work|lab|desk|"
    r"direct|reception|hotline|contact|kontakt|büro|sekretariat|zentrale|durchwahl|unter|bureau|"
    r"appelez|[tmpf](?=\s?[:.]))\b|联系"
)
_TAIL = r"(?: ?\([^\d()]{1,16}\))?(?:\W+(?:number|no|nr|me|us|at|on|is|au|office|home|work)\b)*"
_LABEL = re.compile(rf"(?:{_PHONE_WORD}|(?P<weak>{_WEAK_WORD})){_TAIL}[^\w+]*\Z", re.IGNORECASE)
_COLUMN = re.compile(rf"(?i)\A\W*(?:\w+\W+)?(?:{_PHONE_WORD}|durchwahl)(?:\W+\w+)?\W*\Z")
_NEXT_IN_LIST = re.compile(r"\s*(?:[,;/]|,? ?(?:or|and|oder|und|ou|o))\s*")
_NORTH_AMERICAN = re.compile(
    rf"(?:1{_SEPARATOR})?(?:\(\d{{3}}\){_SEPARATOR}?\d{{3}}{_SEPARATOR}?|"
    rf"[2-9]\d\d(?:[{DASHES}]\d{{3}}[{DASHES}]|\.\d{{3}}\.|[ /]\d{{3}}[{DASHES}]))\d{{4}}"
)
#: A trunk zero or an area code in brackets, and then groups; or a Chinese mobile number.
_NATIONAL = re.compile(r"0[1-9]|00[1-9]\d{0,2}\D|[(（]\d{2,5}[)）]|1[3-9]\d[ -]?\d{4}[ -]?\d{4}\Z")
_CALLED_ELSE = re.compile(
    r"(?i)(?:\b(?:iban|vat|id|patent|grant|order|invoice|account|licen[cs]e|ein|abn|sku|sire[nt]|"
    r"konto|blz|serial|tracking|part|ref|code|no|nr|\w+nummer)\b\W{0,4}|#)\Z"
)

# What makes it something else.
_CATALOGUED = re.compile(
    r"(?i)(?:\b(?:isbn(?:-1[03])?|issn|doi|orcid|isni|viaf|oclc|pmid|pmc|arxiv|lccn|gnd|s2cid|"
    r"jstor|bibcode|rfc|cve|version|pp|vol|usd|eur|gbp|chf)\b\W{0,4}|[$€£¥₹=]\s?)\Z"
)
_AFTER_AN_AMOUNT = re.compile(r"\s?(?:[%€$£¥₽円元]|(?:USD|EUR|GBP|CHF|kr|zł|Kč|Ft|[kMG]B|bytes)\b)")
_YEAR = r"(?:1[5-9]|20)\d\d"
_DASH = rf"{_SPACE}?[{DASHES}]{_SPACE}?"
_DATE = (
    rf"(?:{_YEAR}(?:[./-] ?[01]?\d(?:[./-] ?[0-3]?\d)?|[01]\d[0-3]\d(?:[0-2]\d[0-5]\d){{0,2}})?"
    rf"|(?:[0-3]?\d[./ -]{_SPACE}?){{1,2}}{_YEAR}|[0-3]?\d([./-])[0-3]?\d[./-]\d\d)"
)
_DATES = re.compile(rf"{_DATE}(?:{_DASH}{_DATE})?")
_SOMETHING_ELSE = re.compile(
    rf"\(?{_DATE}\)?(?:(?:{_DASH}|{_SPACE}+|/)\(?{_DATE}\)?)*(?:(?:{_SPACE}|{_DASH})\d\d?)?"
    rf"|(?:[0-2]?\d\.[0-5]\d(?:{_DASH}|{_SPACE}|/)?){{2,4}}"  # opening hours
    r"|\d{4}(?:[ -]\d{4}){2}[ -]\d{3,4}"  # ORCID, ISNI
    r"|97[89][\d -]{10,14}|\d{1,5}-\d{2,7}-\d{1,7}-\d"  # ISBN
    r"|\d{1,3}(?:\.\d{1,3}){3}(?:/\d\d?)?|\d{5}-\d{4}"  # IP address, ZIP+4
    r"|\d\.[\d.-]+"  # version, decimal
    r"|(?:[ /–-]{0,3}(?!0\d)\d+\.\d+(?![\d.]))+(?: \d+)?"  # decimals
    r"|[1-9]\d{0,2}(?:[ .]\d{3})*[ .]000|\d{1,4}0{5,}"  # round amounts
)
#: A bracketed year, a whole date, years, a volume with its issue, or the end of a sentence.
_PART_OF_A_CITATION = re.compile(
    rf"\({_YEAR}\)|\b{_YEAR}-[01]\d-[0-3]\d\b|\b{_YEAR}{_DASH}{_YEAR}\b|\.{_SPACE}|\)\.|\["
    r"|\A[1-9]\d* ?\([1-9]\d?\)"
)
_RANGE = re.compile(rf"([1-9]\d*){_DASH}([1-9]\d*)")
_AMOUNT = re.compile(r"\+ \d+|\+\d{1,9}|\+ ?\d{1,3}(?:[ .]\d{3})*[ .]\d00")
_SIGNED_NUMBER = re.compile(r"\+\d+\.\d+(?: [-–]?\d+\.\d+)*|\+\d{1,3}([ .]000)+")
_CELL = re.compile(r"[^\s|](?:[^\s|]| (?! ))*")
_FIGURE = re.compile(r"[\d .,%-]+")
#: A person has a room, a fax and a mobile too. More figures in a row are a table of data.
_MOST_NEIGHBOURS = 2


def sight_phones(text: str) -> Iterator[Sighting]:
    return _Reading(text).sightings()


def is_phone_heading(text: str) -> bool:
    """Return whether a table's column under this header has phone numbers."""
    return len(text) < 40 and bool(_COLUMN.search(text))


class _Reading:
    def __init__(self, text: str) -> None:
        self._text = text
        #: Where the last sure number ended: the next of a list shares its label.
        self._last = -1000

    def sightings(self) -> Iterator[Sighting]:
        text, position = self._text, 0
        while start := _START.search(text, position):
            run = _RUN.match(text, start.start())
            position = run.end() if run else start.end()
            if lettered := run and self._with_letters(run):
                position = lettered.span.end
                yield lettered
            elif run and len(run[0]) >= SHORTEST_PHONE:
                yield from self._in_run(Span(*run.span()))
        for words in _IN_WORDS.finditer(text):
            if self._label(words.start(1)) == "strong":
                yield Sighting("phone", words[1], Span(*words.span(1)), _SPELLED)

    def _with_letters(self, run: re.Match[str]) -> Sighting | None:
        if not (rest := _REST_IN_LETTERS.match(self._text, run.end())):
            return None
        if free := _IN_LETTERS.match(self._text, run.start()):
            doubt = "" if self._label(run.start()) else _SPELLED
            return Sighting("phone", free[0], Span(*free.span()), doubt)
        number, digits = run[0] + rest[0], len(digits_of(run[0]))
        is_whole = digits >= 10 or (digits >= SHORTEST_PHONE and rest[0][0] == " ")
        if is_whole or not SHORTEST_PHONE <= sum(map(str.isalnum, number)) <= _LONGEST:
            return None
        if self._label(run.start()) == "strong" or re.match(r"\+1[ -]\(?\d{3}|\(\d{3}\) ", number):
            return Sighting("phone", number, Span(run.start(), rest.end()), _SPELLED)
        return None

    def _in_run(self, run: Span) -> list[Sighting]:
        """Return the first way to divide the run that gives a sure number, or else any."""
        doubtful = list[Sighting]()
        for spans in self._divisions(run):
            found = [sighting for span in spans if (sighting := self._sighting(span))]
            if not all(each.doubt for each in found):
                return found
            doubtful = doubtful or found
        return doubtful

    def _divisions(self, run: Span) -> Iterator[list[Span]]:
        """The whole run first. But a postcode before a number, or two numbers, make one run too."""
        text, (start, end) = self._text, run
        written = text[start:end]
        second_line = "/" in written and re.search(r"/\d{1,4}\Z", written)
        if second_line and _NORTH_AMERICAN.fullmatch(text, start, end - len(second_line[0])):
            yield [Span(start, end - len(second_line[0]))]
        if written.count(". ") == 1 and (stop := written.index(". ")) > 10:
            yield [Span(start, start + stop)]
        yield [run]
        if len(written) < 14 or _SOMETHING_ELSE.fullmatch(written) or self._is_catalogued(run):
            return
        for gap in (
            rf"{_SPACE}[/{DASHES}]{_SPACE}|{_SPACE}{{2}}|\. ",
            r" ?/ ?|(?<=\d{3}) (?=\(\d{2,4}\)|0\d{1,3} \d{3,4} \d)",
        ):
            if cuts := [start + edge for each in re.finditer(gap, written) for edge in each.span()]:
                yield list(map(Span, [start, *cuts[1::2]], [*cuts[::2], end]))
        yield [
            Span(*match.span())
            for match in _NORTH_AMERICAN.finditer(text, start, end)
            if match.start() == start or text[match.start() - 1].isspace()
            if match.end() == end or text[match.end()].isspace()
        ]
        # A year or the opening hours may follow a number that starts with its country.
        spaces = [at for at in range(start, end) if text[start] == "+" and text[at] == " "]
        ends = (at for at in spaces[::-1] if _has_possible_length(digits_of(text[start:at]), 0))
        yield [Span(start, at) for at in islice(ends, 1)]

    def _sighting(self, span: Span) -> Sighting | None:
        number = self._text[span.start : span.end]
        digits = digits_of(number)
        if not SHORTEST_PHONE <= len(digits) <= _LONGEST or len(set(digits)) == 1:
            return None
        is_international = number.lstrip("(（[")[0] in "+＋"
        doubt = (self._international if is_international else self._national)(span, number, digits)
        if doubt == "":
            self._last = span.end
        if extension := EXTENSION.match(self._text, span.end):
            span = Span(span.start, extension.end())
        return None if doubt is None else Sighting("phone", " ".join(number.split()), span, doubt)

    def _international(self, span: Span, number: str, digits: str) -> str | None:
        """Return the doubt; "" for none, and None where it is no phone number at all."""
        is_sum = self._text[max(span.start - 1, 0) : span.start].isdecimal()
        if _SIGNED_NUMBER.fullmatch(number):
            return None
        is_possible = not is_sum and _has_possible_length(digits)
        # "+65536000" and "+32 768 000" are amounts as well.
        if (is_possible and not _AMOUNT.fullmatch(number)) or self._label(span.start):
            return ""
        is_grouped = not is_sum and re.search(r"\d[ (-]+\d+[ )-]+\d", number)
        return UNLABELLED if is_possible or is_grouped else None

    def _national(self, span: Span, number: str, digits: str) -> str | None:
        is_else = _SOMETHING_ELSE.fullmatch(number)
        if (label := self._label(span.start)) == "strong":
            # After a label, "2012 1987" is a Danish number, while "2012-2019" is still two years.
            is_date = _DATES.fullmatch(number) and not re.fullmatch(r"\d{4} ?\d{4}", number)
            is_cited = re.match(rf"{_YEAR}\.|\d+ ?\(\d+\)[^\d–]*\d+–", number)
            return None if is_date else UNLABELLED if is_cited else ""
        if is_else or self._is_inside_word(span, bool(label)) or self._is_catalogued(span):
            return None
        is_called_else = not label and _CALLED_ELSE.search(self._before(span.start, 32))
        if _NORTH_AMERICAN.fullmatch(number):
            return UNLABELLED if is_called_else else ""
        if _PART_OF_A_CITATION.search(number) or _is_a_count(number, digits):
            return None
        is_national = _NATIONAL.match(number) and 9 <= len(digits) <= 14
        if label and (is_national or (label != "weak" and (number != digits or len(digits) == 10))):
            return ""
        return UNLABELLED if label or is_called_else else self._by_company(span, number, digits)

    def _by_company(self, span: Span, number: str, digits: str) -> str | None:
        """A number is sure beside an email address, and is no phone among other figures."""
        text, (start, end) = self._text, span
        before = _CELL.findall(text, max(start - 100, 0), start)[::-1]
        after = _CELL.findall(text, end, end + 100)
        figures = [n for cells in (before, after) for n in takewhile(_FIGURE.fullmatch, cells)]
        is_national = bool(_NATIONAL.match(number))
        if len(figures) > _MOST_NEIGHBOURS:
            others = [each for each in figures if len(digits_of(each)) != len(digits)]
            return UNLABELLED if is_national or len(others) <= _MOST_NEIGHBOURS else None
        is_alone = not re.search(r"\w\W{0,2}\Z", text[max(start - 3, 0) : start].split("\n")[-1])
        is_beside_email = re.search(r"\w@\w", text[max(start - 80, 0) : end + 80])
        is_fitting = number != digits and 9 <= len(digits) <= 12 and (is_national or is_alone)
        is_called_else = re.search(r"\w ?: *\Z", self._before(start, 6))
        return "" if is_beside_email and is_fitting and not is_called_else else UNLABELLED

    def _label(self, start: int) -> str:
        if start - self._last < 8 and _NEXT_IN_LIST.fullmatch(self._text, self._last, start):
            return "weak, with a colon"
        before = self._before(start, 240)
        size = len(before.rstrip())
        if not size or before[size - 1].isdecimal():
            return ""
        if not (label := _LABEL.search(before[: size + 1], max(size - 40, 0))):
            return ""
        # In "10.1016/j.cell.2019" and "img/phone-2019" the word is a part of a name.
        is_joined = not re.search(r"[\s:：]", label[0])
        if is_joined and before[: label.start()].endswith(tuple("./-_")):
            return ""
        if not label["weak"]:
            return "strong"
        return "weak, with a colon" if re.search("[:：]", label[0]) else "weak"

    def _before(self, position: int, size: int) -> str:
        return self._text[max(position - size, 0) : position]

    def _is_catalogued(self, span: Span) -> bool:
        """Whether it is called a book's, a paper's or a release's number, or is a price."""
        is_named = _CATALOGUED.search(self._before(span.start, 16))
        return bool(is_named or _AFTER_AN_AMOUNT.match(self._text, span.end))

    def _is_inside_word(self, span: Span, is_labelled: bool) -> bool:
        before, after = self._before(span.start, 2), self._text[span.end : span.end + 2]
        return bool(
            (re.search(r"(?:[a-zA-Z_]|[a-zA-Z\d_][/.-]|\d[:,])\Z", before) and not is_labelled)
            or re.match(r"[_%@-]|/\D|[.,:]\d|[a-wyz]|[A-Z][A-Z\d]", after.rstrip("/ \n"))
        )


def _is_a_count(number: str, digits: str) -> bool:
    """Whether it is a range of pages, a row of small numbers, or a bare one of another length."""
    if number == digits:
        is_time = len(digits) == 10 and digits[0] == "1"
        return is_time or not 8 <= len(digits) <= 12
    if pages := _RANGE.fullmatch(number):
        return "–" in number or 0 < int(pages[2]) - int(pages[1]) < 200
    groups = re.findall(r"\d+", number)
    is_counting = all(int(b) - int(a) == 1 for a, b in pairwise(groups))
    return (len(groups) > 2 and is_counting) or sum(len(each) == 1 for each in groups) > 2


def _has_possible_length(international: str, slack: int = 1) -> bool:
    """Return whether it has a real country's code, and a length within `slack` of one it uses."""
    lengths = (size + length for size in (1, 2, 3) for length in _lengths(international[:size]))
    return any(abs(len(international) - each) <= slack for each in lengths)


@cache
def _lengths(code: str) -> tuple[int, ...]:
    if code[:1] in ("", "0") or int(code) not in phonenumbers.COUNTRY_CODE_TO_REGION_CODE:
        return ()
    region = phonenumbers.region_code_for_country_code(int(code))
    plan = phonenumbers.PhoneMetadata.metadata_for_region_or_calling_code(int(code), region)
    forms = plan and plan.general_desc
    return (*forms.possible_length, *forms.possible_length_local_only) if forms else ()
