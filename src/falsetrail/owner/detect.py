"""Work out whose details a document holds, without a model."""

import re
from collections.abc import Collection, Iterable, Iterator
from urllib.parse import unquote

from falsetrail.defenses.html.markup import decoys_in
from falsetrail.defenses.html.page import plain
from falsetrail.defenses.prompt import stated_decoys
from falsetrail.details import CATEGORIES, CONTACT_CATEGORIES, Category, Details, contains, merge
from falsetrail.details.addresses import find_addresses, is_street_address, one_line
from falsetrail.details.emails import find_emails
from falsetrail.details.phones import find_phones
from falsetrail.documents import Document
from falsetrail.documents.contents import Contents
from falsetrail.documents.escapes import undo_escapes
from falsetrail.documents.html import Page
from falsetrail.documents.references import link_urls
from falsetrail.owner.structured import Found, structured_details

_FINDERS = {"email": find_emails, "phone": find_phones, "address": find_addresses}
#: The text files that speak of the owner. Scripts and licences name their own authors.
_OWNERS_FILES = (".xml", ".rss", ".atom", ".vcf", "humans.txt")
_PHONE_LINK = re.compile(
    r"(?:tel|sms|callto|fax):/*([^?;]+)|https?://(?:wa\.me/|api\.whatsapp\.com/send/?\?phone=)(\d+)",
    re.IGNORECASE,
)
_PHONE_CLASS = re.compile(r"""class=["']?[^"'>]*?\b(?:(?:tele)?phone|tel|fa-mobile)\b""")
_PLACEHOLDER = re.compile(r"""placeholder\s*+=\s*+(?:"[^"]*+"|'[^']*+'|\S++)""", re.IGNORECASE)
_NAME = re.compile(r"(?:[^\W\d_a-z][\w'’.-]*+ )(?:[^\W\d_][\w'’.-]*+ ){0,2}[^\W\d_a-z][\w'’-]++")
_NOT_A_NAME = re.compile(
    r"(?i)\b(?:home|page|welcome|about|contact|curriculum|vitae|resume|blog|the|our|my|not|site)\b"
)
_PROPERTIES: dict[str, Category] = {"author": "name", **{name: name for name in CATEGORIES}}
_LONGEST_VALUE = 300
_OCR_PAGES = 4


def detect(document: Document, categories: Collection[Category] = CATEGORIES) -> Details:
    """The true details, the main one of a category first. Our own decoys are never among them."""
    if not categories:
        return {}
    if document.format == "html":
        found = _in_page(plain(document), categories)
    elif document.format == "text":
        is_owners = document.name.lower().endswith(_OWNERS_FILES)
        is_wanted = is_owners and "email" in categories
        found = in_text(undo_escapes(document.text), ["email"]) if is_wanted else iter(())
    else:
        found = _in_contents(document, categories)
    return true_details((each for each in found if each[0] in categories), decoys_of(document))


def true_details(candidates: Iterable[tuple[Category, str]], decoys: Details) -> Details:
    """The candidates that have their category's form, each once, less the decoys."""
    found: dict[Category, list[str]] = {}
    for category, candidate in candidates:
        for value in _well_formed(category, candidate):
            if not any(contains(value, category, decoy) for decoy in decoys.get(category, ())):
                found.setdefault(category, []).append(value)
    details = merge(found)
    if "address" in details:
        # A street line alone adds nothing to the whole address that starts with it.
        addresses = details["address"]
        details["address"] = [
            address
            for index, address in enumerate(addresses)
            if not any(contains(address, "address", earlier) for earlier in addresses[:index][-20:])
        ]
    return details


def decoys_of(document: Document) -> Details:
    """The false values that our protection put into the document."""
    if document.format == "html":
        return merge(decoys_in(document.text), stated_decoys(document.page.text))
    if document.format in ("pdf", "docx"):
        hidden = contents_of(document).hidden
        leads: Details = {"email": find_emails(hidden), "phone": find_phones(hidden)}
        return merge(stated_decoys(hidden), leads)
    return {}


def contents_of(document: Document) -> Contents:
    if document.format == "pdf":
        from falsetrail.documents.pdf import contents
    elif document.format == "docx":
        from falsetrail.documents.word import contents
    else:
        from falsetrail.documents.markdown import contents
    return contents(document)


def in_text(text: str, categories: Collection[Category] = CONTACT_CATEGORIES) -> Found:
    for category in CONTACT_CATEGORIES:
        if category in categories:
            yield from ((category, value) for value in _FINDERS[category](text))


def _well_formed(category: Category, candidate: str) -> list[str]:
    text = " ".join(candidate.split())
    if category == "email":
        return find_emails(f"Email: {text}")
    if category == "phone":
        return find_phones(f"Phone: {text.removeprefix('tel:')}")
    if not 0 < len(text) <= _LONGEST_VALUE or (
        category == "address" and not is_street_address(text)
    ):
        return []
    return [text]


def _after_phone_icons(page: Page) -> Found:
    """An icon or a class name is the only label that many pages give a number."""
    for token in range(1, len(page.tokens), 2):
        if _PHONE_CLASS.search(page.tokens[token], 0, _LONGEST_VALUE):
            line = page.line_after(token)
            if not any(map(str.isalpha, line)):
                yield "phone", line


def _in_page(document: Document, categories: Collection[Category]) -> Found:
    page = document.page
    yield from structured_details(page)
    yield from in_text(page.text, categories)
    if "email" in categories or "phone" in categories:
        yield from _in_links(link_urls(document))
    if "phone" in categories:
        yield from _after_phone_icons(page)
    if "email" in categories:
        markup = _PLACEHOLDER.sub("", "\n".join(page.tokens[1::2]))
        yield from in_text(undo_escapes(markup), ["email"])
    for token in page.find("address"):
        lines = [line for line in page.text_inside(token).splitlines() if not any(in_text(line))]
        if not find_addresses(page.text_inside(token)):
            yield "address", one_line("\n".join(lines))
    for token in page.find("h1")[:1]:
        yield from _as_name(page.text_inside(token).strip().partition(",")[0])


def _in_contents(document: Document, categories: Collection[Category]) -> Found:
    contents = contents_of(document)
    text = contents.text
    if document.format == "pdf":
        from falsetrail.documents.pdf import has_pictured_values, pictures
        from falsetrail.readers.ocr import recognise

        # A scan, or a PDF whose contacts we took out of its text: only the picture has them.
        if not text.strip() or has_pictured_values(document):
            text = "\n".join([text, *map(recognise, pictures(document, limit=_OCR_PAGES))])
    yield from in_text(text, categories)
    yield from _in_links(contents.links)
    for key, value in contents.properties.items():
        yield from in_text(value, ["email"])
        if (category := _PROPERTIES.get(key)) and (
            category != "name" or contains(text, "name", value)
        ):
            yield category, value
    yield from _as_name(text.strip().partition("\n")[0])


def _in_links(urls: Iterable[str]) -> Found:
    for url in urls:
        target = unquote(url.strip())
        if number := _PHONE_LINK.match(target):
            yield "phone", number[1] or f"+{number[2]}"
        elif "@" in target:
            yield from in_text(target, ["email"])


def _as_name(heading: str) -> Iterator[tuple[Category, str]]:
    heading = " ".join(heading.split())
    if len(heading) < 60 and _NAME.fullmatch(heading) and not _NOT_A_NAME.search(heading):
        yield "name", heading
