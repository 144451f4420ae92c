"""Work out whose details a document holds, without a model."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from falsetrail.document import Document, once_per_document
from falsetrail.formats import format_of, scan_of
from falsetrail.html.places import selected_parts
from falsetrail.html.statements import structured_details
from falsetrail.html.versions import plain
from falsetrail.scan import CATEGORIES, Category, Details, Sought, contacts_of, contains, merge
from falsetrail.scan.hits import Scan
from falsetrail.scan.known import Key, key_of, values_of
from falsetrail.scan.segments import Statements
from falsetrail.scan.spelling import Sighting, identity


class Doubt(NamedTuple):
    category: Category
    value: str
    #: Why it may be no contact, to follow "It is": "in a command".
    why: str


@dataclass(frozen=True)
class Detection:
    #: The main value of a category comes first. Our own decoys are never among them.
    sure: Details
    #: Each once, and none that is sure in another place of the document.
    doubtful: tuple[Doubt, ...] = ()
    #: The contacts that a page's structured data gives for an organisation, and for a person.
    of_organisations: Details = field(default_factory=dict)
    of_people: Details = field(default_factory=dict)

    def doubting(self, doubts: Mapping[Key, str]) -> "Detection":
        """Return it with these values no longer sure."""
        values = [(category, value) for category, each in self.sure.items() for value in each]
        doubted = (
            Doubt(*each, doubts[key_of(*each)]) for each in values if key_of(*each) in doubts
        )
        sure = values_of(each for each in values if key_of(*each) not in doubts)
        return replace(self, sure=sure, doubtful=(*self.doubtful, *doubted))


def detect(document: Document, categories: Collection[Category] = CATEGORIES) -> Details:
    return survey(document, categories).sure


@once_per_document
def survey(
    document: Document, categories: Collection[Category], only: Collection[str] = ()
) -> Detection:
    """Return a document's sure and doubtful details; with `only`, those in such elements."""
    if not categories or (only and not document.is_page):
        return Detection({})
    source = plain(document) if document.is_page else document
    parts = selected_parts(source, only) if only else [source]
    found = (each for part in parts for _, each in scan_of(part).sighted)
    wanted = (each for each in found if each.category in categories)
    detection = _sorted_out(wanted, format_of(document).decoys(document))
    stated = [each for each in structured_details(source) if each.owner] if source.is_page else []
    if not stated:
        return detection
    by_owner = ([e[:2] for e in stated if e.owner == owner] for owner in ("organisation", "person"))
    organisations, people = (contacts_of(true_details(each, {})) for each in by_owner)
    return replace(detection, of_organisations=organisations, of_people=people)


def true_details(stated: Iterable[tuple[Category, str]], decoys: Details) -> Details:
    """Return those that have their category's form, each once, less the decoys."""
    return _sorted_out((each for _, each in Scan([Statements(stated)]).sighted), decoys).sure


def _sorted_out(sightings: Iterable[Sighting], decoys: Details) -> Detection:
    false = Sought(decoys)
    found: dict[Category, list[str]] = {}
    doubted: dict[Key, Doubt] = {}
    for category, value, _, doubt in sightings:
        if decoys and any(match.category == category for match in false.matches(value)):
            continue
        if doubt:
            doubted.setdefault(key_of(category, value), Doubt(category, value, doubt))
        else:
            found.setdefault(category, []).append(value)
    for category, values in found.items() if doubted else ():
        for value in values:
            doubted.pop(key_of(category, value), None)
    sure = merge(found)
    if "address" in sure:
        sure["address"] = _distinct_addresses(sure["address"])
    return Detection(sure, tuple(doubted.values()))


def _distinct_addresses(addresses: list[str]) -> list[str]:
    """A street line alone adds nothing to the whole address that starts with it."""
    kept: list[tuple[str, set[str]]] = []
    for address in addresses:
        words = set(identity("address", address).split())
        alike = (earlier for earlier, others in kept[-20:] if words <= others)
        if not any(contains(address, "address", earlier) for earlier in alike):
            kept.append((address, words))
    return [address for address, _ in kept]
