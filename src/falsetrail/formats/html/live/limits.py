"""What scrapers still get from a page that scripts draw."""

from collections.abc import Iterator

from falsetrail.details import Details, contacts_of
from falsetrail.document import Document
from falsetrail.finding import Finding
from falsetrail.formats.html import versions
from falsetrail.formats.html.protecting.hydration import hydration_of


def hydration_limits(original: Document, details: Details) -> Iterator[Finding]:
    original = versions.plain(original)
    if (hydration := hydration_of(original)) is None or hydration.is_followed:
        return
    text = (
        "A framework hydrates the page, and falsetrail cannot tell when it has finished. So "
        "scrapers that run scripts get the value; those that read the HTML do not."
    )
    remedy = "Move the contact outside the application, or onto a page without it."
    for values in contacts_of(details).values():
        yield from (
            Finding("limit", "hydration", text, remedy, original.name, value=v) for v in values
        )
