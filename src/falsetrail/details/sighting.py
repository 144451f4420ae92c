"""The contacts of a text that nobody told us about, each as sure or as possible."""

from collections.abc import Collection, Iterator

from falsetrail.details.addresses import sight_addresses
from falsetrail.details.categories import CONTACT_CATEGORIES, Category
from falsetrail.details.emails import is_example, sight_emails
from falsetrail.details.phones import sight_phones
from falsetrail.details.spelling import Sighting
from falsetrail.details.surroundings import SAMPLE, SIGNED, Regions, is_in_sample, signed_regions

_SIGHTERS = {"email": sight_emails, "phone": sight_phones, "address": sight_addresses}
_NOWHERE = Regions()


def sight(
    text: str,
    categories: Collection[Category] = CONTACT_CATEGORIES,
    monospace: Regions = _NOWHERE,
    samples: Regions = _NOWHERE,
) -> Iterator[Sighting]:
    """`monospace` may be code or a typeface; `samples` are marked as code."""
    signed = signed_regions(text)
    for category in (each for each in CONTACT_CATEGORIES if each in categories):
        for found in _SIGHTERS[category](text):
            if not found.doubt and signed.around(found.span.start):
                found = found._replace(doubt=f"in {SIGNED}")
            elif not found.doubt and _is_code(text, found, monospace, samples):
                found = found._replace(doubt=f"in {SAMPLE}")
            yield found


def _is_code(text: str, found: Sighting, monospace: Regions, samples: Regions) -> bool:
    if not (block := monospace.around(found.span.start)):
        return False
    if found.category == "email" and is_example(found.value):
        return True
    is_marked = samples.around(found.span.start)
    if is_marked and text[slice(*is_marked)].strip() != text[slice(*found.span)]:
        return True
    return is_in_sample(text, found.span, block)
