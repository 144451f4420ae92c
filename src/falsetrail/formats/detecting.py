"""Work out whose details a document holds, without a model."""

from collections.abc import Collection, Iterable

from falsetrail.details import CATEGORIES, Category, Details, contains, merge
from falsetrail.details.addresses import is_street_address
from falsetrail.details.emails import find_emails
from falsetrail.details.phones import find_phones
from falsetrail.document import Document
from falsetrail.formats.opening import format_of

_LONGEST_VALUE = 300


def detect(document: Document, categories: Collection[Category] = CATEGORIES) -> Details:
    """The true details, the main one of a category first. Our own decoys are never among them."""
    if not categories:
        return {}
    found = format_of(document).candidates(document, categories)
    return true_details((each for each in found if each[0] in categories), decoys_of(document))


def decoys_of(document: Document) -> Details:
    return format_of(document).decoys(document)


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
