"""The details that a page names as such: in JSON-LD, microdata, h-cards, tables and <address>."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from html import unescape
from typing import Literal, NamedTuple
from urllib.parse import unquote_plus

from falsetrail.document import Document, once_per_document
from falsetrail.html.page import Page
from falsetrail.html.places import marked_texts
from falsetrail.scan import Category
from falsetrail.scan.addresses import is_address_heading, may_be_street, one_line, streets
from falsetrail.scan.hits import sight
from falsetrail.scan.phones import is_phone_heading
from falsetrail.scan.spelling import visible

#: Whose a detail is, as far as structured data says.
Owner = Literal["person", "organisation", ""]

_SCHEMA: dict[str, Category] = {
    "name": "name",
    "email": "email",
    "telephone": "phone",
    "faxNumber": "phone",
    "address": "address",
    "hasOccupation": "work",
    "alumniOf": "education",
    "worksFor": "affiliation",
    "affiliation": "affiliation",
    "jobTitle": "occupation",
}
#: These count wherever they stand; the rest only on a Person.
_ANYONES = ("email", "telephone", "faxNumber", "address")
_ADDRESS_PARTS = ("streetAddress", "addressLocality", "addressRegion", "postalCode")
#: Organization and its subtypes in schema.org, most by their last word. Those that may well be
#: one person, such as Physician, Attorney and Notary, are not among them.
_ORGANISATION = re.compile(
    r"(?:Organi[sz]ation|Business|Corporation|Store|Shop|Service|Agency|Clinic|Salon|Contractor|"
    r"School|Center|Station|Club|Office|Establishment|Restaurant|Hotel|Dealer|Rental|Repair|"
    r"Company|Group|Team|Library|Gallery|Parlor|Location|University|Theater|Pub|Union|Lab)\Z"
    r"|\A(?:Airline|AnimalShelter|AutoWash|Bakery|BedAndBreakfast|BowlingAlley|Brewery|Campground|"
    r"Casino|ChildCare|Consortium|Cooperative|DaySpa|Dentist|Distillery|DryCleaningOrLaundry|"
    r"Electrician|ExerciseGym|Florist|GolfCourse|Hospital|Hostel|HousePainter|InternetCafe|"
    r"Locksmith|Motel|Museum|NGO|Optician|Pharmacy|PoliticalParty|Plumber|Preschool|"
    r"RealEstateAgent|Resort|SelfStorage|VeterinaryCare|Winery)\Z"
)
#: These are parts of whatever holds them.
_PARTS = {"", "ContactPoint", "PostalAddress", "Place"}
_H_CARD: dict[str, Category] = {
    **dict.fromkeys(("p-name", "fn"), "name"),
    **dict.fromkeys(("p-tel", "u-tel", "tel"), "phone"),
    **dict.fromkeys(("p-adr", "h-adr", "adr", "p-street-address", "street-address"), "address"),
    **dict.fromkeys(("p-org", "org"), "affiliation"),
    **dict.fromkeys(("p-job-title", "p-role"), "occupation"),
}
_META: dict[str, Category] = {
    "author": "name",
    "og:phone_number": "phone",
    "telephone": "phone",
    "phone": "phone",
    "og:street-address": "address",
    "business:contact_data:phone_number": "phone",
    "business:contact_data:street_address": "address",
}
_ICON_CLASS = re.compile(
    r"""class=["']?[^"'>]*?\b(?:(?P<phone>(?:tele)?phone|tel|fa-mobile)|"""
    r"map-marker|location-dot|map-pin|geo-alt)\b"
)
_NAME = re.compile(r"(?:[^\W\d_a-z][\w'’.-]* )(?:[^\W\d_][\w'’.-]* ){0,2}[^\W\d_a-z][\w'’-]+")
_NOT_A_NAME = re.compile(
    r"(?i)\b(?:home|page|welcome|about|contact|curriculum|vitae|resume|blog|the|our|my|not|site)\b"
)
_LONGEST_TAG, _WIDEST_CELL = 300, 100


class Statement(NamedTuple):
    category: Category
    text: str
    owner: Owner = ""


@once_per_document
def structured_details(document: Document) -> list[Statement]:
    """Return what a page states for machines, the most reliable first."""
    page, found = document.page, list[Statement]()
    for token in page.find("script"):
        if "ld+json" in (page.attribute(token, "type") or "").lower():
            # The contacts of bad JSON are still found by their form.
            with suppress(ValueError, RecursionError):
                found += list(_json_ld(json.loads(page.raw_text(token), strict=False), ""))
    if any(word in page.source for word in ("itemprop", "itemProp", "ITEMPROP")):
        found += _microdata(page)
    if "h-card" in page.source or "vcard" in page.source:
        found += _h_card(page)
    for token in page.find("meta"):
        key = page.attribute(token, "name") or page.attribute(token, "property") or ""
        if category := _META.get(key.lower()):
            found.append(Statement(category, page.attribute(token, "content") or ""))
    return found


def labelled_details(page: Page) -> Iterator[tuple[Category, str]]:
    """Yield what a column's header, an icon, an element, a map's link or a mark labels."""
    yield from _labelled_cells(page)
    yield from _after_icons(page)
    for text in (visible(page.text_inside(token)) for token in page.find("address")):
        found = sight(text)
        if not any(each.category == "address" and not each.doubt for each in found):
            others = {text.count("\n", 0, e.span.start) for e in found if e.category != "address"}
            lines = (line for index, line in enumerate(text.split("\n")) if index not in others)
            yield "address", one_line("\n".join(lines))
    for token in (t for t in page.find("a") if "map" in page.tokens[t]):
        found = sight(unquote_plus(re.sub("[/?=&]", "\n", page.attribute(token, "href") or "")))
        yield from (each[:2] for each in found if each.category == "address" and not each.doubt)
    for text in marked_texts(page):
        category: Category = "address" if any(map(str.isalpha, text)) else "phone"
        yield from [each[:2] for each in sight(text)] or [(category, one_line(text))]
    for token in page.find("h1")[:1]:
        yield from as_name(page.text_inside(token).strip().partition(",")[0])


def as_name(heading: str) -> Iterator[tuple[Category, str]]:
    """Yield a first heading, if it has the form of a person's name."""
    heading = " ".join(heading.split())
    if len(heading) < 60 and _NAME.fullmatch(heading) and not _NOT_A_NAME.search(heading):
        yield "name", heading


@lru_cache(maxsize=256)
def _owner(types: str, outer: Owner) -> Owner:
    """A site that calls itself both a person and an organisation is a person's."""
    names = {re.sub(r".*[/:]", "", each) for each in re.findall(r"[\w/:.]+", types)} or {""}
    if any(name.endswith("Person") for name in names):
        return "person"
    if any(map(_ORGANISATION.search, names)):
        return "organisation"
    return outer if names <= _PARTS else ""


def _json_ld(node: object, outer: Owner) -> Iterator[Statement]:
    if isinstance(node, list):
        for item in node:
            yield from _json_ld(item, outer)
    elif isinstance(node, dict):
        types = str(node.get("@type", ""))
        # With no type, an organisation's founder or employee is a person all the same.
        owner = _owner(types, outer if types or "name" not in node else "")
        for key, category in _SCHEMA.items():
            if "Person" in types or key in _ANYONES:
                texts = _json_texts(node.get(key))
                yield from (Statement(category, unescape(text), owner) for text in texts)
        for value in node.values():
            yield from _json_ld(value, owner)


def _json_texts(value: object) -> Iterator[str]:
    if isinstance(value, str | int):
        yield str(value).removeprefix("mailto:").removeprefix("tel:")
    elif isinstance(value, list):
        for item in value:
            yield from _json_texts(item)
    elif isinstance(value, dict) and value.get("streetAddress"):
        yield ", ".join(text for key in _ADDRESS_PARTS for text in _json_texts(value.get(key)))
    elif isinstance(value, dict):
        yield from _json_texts(value.get("name"))


def _microdata(page: Page) -> Iterator[Statement]:
    for token in page.tags_with("itemprop"):
        scopes = list(filter(None, (page.attribute(t, "itemtype") for t in page.ancestors(token))))
        owner: Owner = ""
        for scope in reversed(scopes):
            owner = _owner(scope, owner)
        is_person = bool(scopes) and scopes[0].endswith("Person")
        for key in (page.attribute(token, "itemprop") or "").split():
            category = "address" if key == "streetAddress" else _SCHEMA.get(key)
            if category and (is_person or key in (*_ANYONES, "streetAddress")):
                text = page.attribute(token, "content") or _text(page, token, category)
                yield Statement(category, text, owner)


def _h_card(page: Page) -> Iterator[Statement]:
    for token in page.tags_with("class"):
        for name in _H_CARD.keys() & (page.attribute(token, "class") or "").split():
            classes = (page.attribute(t, "class") or "" for t in (token, *page.ancestors(token)))
            if any({"h-card", "vcard"} & {*each.split()} for each in classes):
                yield Statement(_H_CARD[name], _text(page, token, _H_CARD[name]))


def _text(page: Page, token: int, category: Category) -> str:
    text = page.text_inside(token)
    return one_line(text) if category == "address" else " ".join(text.split())


def _after_icons(page: Page) -> Iterator[tuple[Category, str]]:
    """An icon or a class name is the only label that many pages give a number or a street."""
    tags = (tag for tag in page.tokens_by_tag if "class" in tag)
    for icon in filter(None, (_ICON_CLASS.search(tag, 0, _LONGEST_TAG) for tag in tags)):
        for line in map(page.line_after, page.tokens_by_tag[icon.string]):
            if icon["phone"] and not any(map(str.isalpha, line)):
                yield "phone", line
            elif not icon["phone"] and may_be_street(line) and not any(streets(line)):
                yield "address", line


def _labelled_cells(page: Page) -> Iterator[tuple[Category, str]]:
    """The header is the first row, or any row of <th> alone."""
    rows: dict[int, list[int]] = {}
    for cell in page.find("td", "th"):
        rows.setdefault(page.parents[cell], []).append(cell)
    labels: dict[int, dict[int, Category]] = {}
    #: For each table, the columns that a cell of an earlier row still fills, and for how long.
    filled: dict[int, dict[int, int]] = {}
    for row, cells in rows.items():
        table = next((each for each in page.ancestors(row) if page.names[each] == "table"), row)
        is_header = table not in labels or all(page.names[each] == "th" for each in cells)
        if is_header and (table not in labels or len(cells) > 1):
            headers = ((n, _label(page.text_inside(cell))) for n, cell in _columns(page, cells, {}))
            labels[table] = {column: label for column, label in headers if label}
        elif labels[table]:
            for column, cell in _columns(page, cells, filled.setdefault(table, {})):
                if label := labels[table].get(column):
                    yield label, one_line(page.text_inside(cell))


def _label(header: str) -> Category | None:
    if is_phone_heading(header := " ".join(header.split())):
        return "phone"
    return "address" if is_address_heading(header) else None


def _columns(page: Page, cells: list[int], filled: dict[int, int]) -> list[tuple[int, int]]:
    if not filled and not any("span" in page.tokens[cell].lower() for cell in cells):
        return list(enumerate(cells))
    found, column = [], 0
    for cell in cells:
        while filled.get(column):
            column += 1
        found.append((column, cell))
        width, height = _span(page, cell, "colspan"), _span(page, cell, "rowspan")
        filled |= dict.fromkeys(range(column, column + width), height)
    filled |= {column: max(rows - 1, 0) for column, rows in filled.items()}
    return found


def _span(page: Page, cell: int, name: str) -> int:
    value = (page.attribute(cell, name) or "").strip()[:3]
    return min(max(int(value), 1), _WIDEST_CELL) if value.isdecimal() else 1
