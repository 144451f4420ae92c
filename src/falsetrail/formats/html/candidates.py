"""What may be a detail in a page."""

import re
from collections.abc import Collection

from falsetrail.details import Category
from falsetrail.details.addresses import find_addresses, one_line
from falsetrail.document import Document
from falsetrail.formats.candidates import Found, as_name, in_links, in_text
from falsetrail.formats.html.references import link_urls
from falsetrail.formats.html.structured import structured_details
from falsetrail.markup.escapes import undo_escapes
from falsetrail.markup.page import Page

_PHONE_CLASS = re.compile(r"""class=["']?[^"'>]*?\b(?:(?:tele)?phone|tel|fa-mobile)\b""")
_PLACEHOLDER = re.compile(r"""placeholder\s*+=\s*+(?:"[^"]*+"|'[^']*+'|\S++)""", re.IGNORECASE)

_LONGEST_TAG = 300


def in_page(document: Document, categories: Collection[Category]) -> Found:
    page = document.page
    yield from structured_details(page)
    yield from in_text(page.text, categories)
    if "email" in categories or "phone" in categories:
        yield from in_links(link_urls(document))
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
        yield from as_name(page.text_inside(token).strip().partition(",")[0])


def _after_phone_icons(page: Page) -> Found:
    """An icon or a class name is the only label that many pages give a number."""
    for token in range(1, len(page.tokens), 2):
        if _PHONE_CLASS.search(page.tokens[token], 0, _LONGEST_TAG):
            line = page.line_after(token)
            if not any(map(str.isalpha, line)):
                yield "phone", line
