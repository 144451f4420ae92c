"""Clear the values from a page's markup: attributes, comments, its title and its JSON-LD."""

import html
import re

from falsetrail.details import LABELS, Details, Span, locate_all
from falsetrail.editing.spans import find_in_source, remove_from_json, remove_values
from falsetrail.formats.html.protecting.changes import Changes, HeldAttribute
from falsetrail.markup.decoding import Edit
from falsetrail.markup.escapes import undo_escapes
from falsetrail.markup.page import RAW_TEXT, Attribute, Page

#: Elements whose content the page needs as it is.
_NEEDED_CONTENT = {
    "script": "an inline script",
    "style": "a stylesheet",
    "textarea": "a text field",
    "xmp": "preformatted text",
}
#: Attributes without whose exact value something would stop working.
_NEEDED_ATTRIBUTE = re.compile(
    r"on\w+|src\w*|(?:form)?action|data|poster|style|value|id|name|for|class|(?:xlink:)?href"
)
#: People are shown or told these, so a word stands in for the value.
_SPOKEN = ("alt", "title", "aria-label", "aria-description", "placeholder", "label")
#: These are for machines, so what is cleared from them does not come back at the touch.
_HEAD_ELEMENTS = ("meta", "link")
_CONTACT_URL = re.compile(r"\s*(?:mailto|tel|sms):", re.IGNORECASE)
_SEPARATOR = "\U0010fffd"


def clear_markup(changes: Changes, hide: Details) -> None:
    page = changes.document.page
    for token in _suspect_tokens(page, hide):
        name = page.names[token]
        if page.tokens[token].startswith("<!--"):
            _clear_span(changes, hide, page.span(token))
            continue
        attributes = [
            each
            for each in page.attributes(token)
            if find_in_source(each.value, hide) and not find_in_source(each.name, hide)
        ]
        for attribute in attributes:
            _clear_attribute(changes, hide, token, attribute)
        if name in RAW_TEXT:
            _clear_content(changes, hide, token)
        # In a broken tag, a value can stand where an attribute's name would.
        end = page.content(token).start if name in RAW_TEXT else page.starts[token + 1]
        edges = [page.starts[token], *(edge for each in attributes for edge in each.span), end]
        for between in zip(edges[::2], edges[1::2], strict=True):
            _leave(changes, hide, Span(*between), "a tag")


def _suspect_tokens(page: Page, hide: Details) -> list[int]:
    """The markup tokens that hold a value: one search of them all, and not one search each."""
    joined = undo_escapes(_SEPARATOR.join(page.tokens[1::2]))
    tokens, index, position = set(), 0, 0
    for match in locate_all(joined, hide):
        index += joined.count(_SEPARATOR, position, match.span.start)
        position = match.span.start
        tokens.add(min(2 * index + 1, len(page.tokens) - 2))
    return sorted(tokens)


def _clear_attribute(changes: Changes, hide: Details, token: int, attribute: Attribute) -> None:
    page = changes.document.page
    name, element = attribute.name, page.names[token]
    is_contact_url = _CONTACT_URL.match(attribute.value)
    if name == "href" and element in ("a", "area") and not _is_script_url(attribute.value):
        changes.hold(token, HeldAttribute(attribute, None))
    elif name == "href" and is_contact_url:
        changes.edits.append(Edit(*attribute.span, ""))
    elif name == "aria-label" and token in changes.holders:
        # Without the label, a screen reader speaks the content, which has the true value.
        changes.hold(token, HeldAttribute(attribute, ""))
    elif _NEEDED_ATTRIBUTE.fullmatch(name) and (name, element) != ("value", "data"):
        _leave(changes, hide, attribute.span, f"the {name} attribute of <{element}>")
    else:
        spoken = name in _SPOKEN
        cleared = remove_values(attribute.value, hide, lambda kind: LABELS[kind] if spoken else "")
        if element in _HEAD_ELEMENTS or not (spoken or name.startswith("data-")):
            changes.edits.append(Edit(*attribute.span, f'{name}="{html.escape(cleared)}"'))
        else:
            changes.hold(token, HeldAttribute(attribute, cleared))


def _is_script_url(url: str) -> bool:
    return url.strip().lower().startswith(("javascript:", "data:"))


def _clear_content(changes: Changes, hide: Details, token: int) -> None:
    page = changes.document.page
    content = page.content(token)
    if "ld+json" in (page.attribute(token, "type") or "").lower():
        cleared = remove_from_json(page.source[content.start : content.end], hide)
        changes.edits.append(Edit(*content, cleared))
        for hit in find_in_source(cleared, hide):
            changes.leave(hit.category, hit.value, "JSON-LD", content.start)
    elif place := _NEEDED_CONTENT.get(page.names[token]):
        _leave(changes, hide, content, place)
    else:
        _clear_span(changes, hide, content)


def _clear_span(changes: Changes, hide: Details, span: Span) -> None:
    source = changes.document.text[span.start : span.end]
    # A space, so that what stood on either side cannot join into the comment's end.
    changes.edits.append(Edit(*span, remove_values(source, hide, lambda _: " ")))


def _leave(changes: Changes, hide: Details, span: Span, place: str) -> None:
    for hit in find_in_source(changes.document.text[span.start : span.end], hide):
        changes.leave(hit.category, hit.value, place, span.start + hit.parts[0].start)
