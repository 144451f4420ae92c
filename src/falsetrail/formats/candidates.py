"""What may be a detail in a text, a link or a heading, whatever the format."""

import re
from collections.abc import Collection, Iterable, Iterator
from urllib.parse import unquote

from falsetrail.details import CONTACT_CATEGORIES, Category
from falsetrail.details.addresses import find_addresses
from falsetrail.details.emails import find_emails
from falsetrail.details.phones import find_phones

Found = Iterator[tuple[Category, str]]

_FINDERS = {"email": find_emails, "phone": find_phones, "address": find_addresses}
_PHONE_LINK = re.compile(
    r"(?:tel|sms|callto|fax):/*([^?;]+)|https?://(?:wa\.me/|api\.whatsapp\.com/send/?\?phone=)(\d+)",
    re.IGNORECASE,
)
_NAME = re.compile(r"(?:[^\W\d_a-z][\w'’.-]*+ )(?:[^\W\d_][\w'’.-]*+ ){0,2}[^\W\d_a-z][\w'’-]++")
_NOT_A_NAME = re.compile(
    r"(?i)\b(?:home|page|welcome|about|contact|curriculum|vitae|resume|blog|the|our|my|not|site)\b"
)


def in_text(text: str, categories: Collection[Category] = CONTACT_CATEGORIES) -> Found:
    for category in CONTACT_CATEGORIES:
        if category in categories:
            yield from ((category, value) for value in _FINDERS[category](text))


def in_links(urls: Iterable[str]) -> Found:
    for url in urls:
        target = unquote(url.strip())
        if number := _PHONE_LINK.match(target):
            yield "phone", number[1] or f"+{number[2]}"
        elif "@" in target:
            yield from in_text(target, ["email"])


def as_name(heading: str) -> Iterator[tuple[Category, str]]:
    heading = " ".join(heading.split())
    if len(heading) < 60 and _NAME.fullmatch(heading) and not _NOT_A_NAME.search(heading):
        yield "name", heading
