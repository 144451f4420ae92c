"""Which details a document holds, and those of its whole site, to be sought in every file."""

import zlib
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from falsetrail.document import Document, once_per_document
from falsetrail.documents.text import without_passages
from falsetrail.errors import FalsetrailError
from falsetrail.formats import format_of, scan_of
from falsetrail.html.places import selected_parts
from falsetrail.html.protecting.steps import passage_changes
from falsetrail.html.scripts.of_page import PageScripts, scripts_of
from falsetrail.html.segments import hits_of
from falsetrail.html.statements import structured_details
from falsetrail.html.versions import plain
from falsetrail.plan import Rules
from falsetrail.scan import (
    CATEGORIES,
    CONTACT_CATEGORIES,
    Category,
    Details,
    Key,
    Sighting,
    contacts_of,
    each_value,
    filtered,
    values_of,
)
from falsetrail.scan.hits import Hit, Scan
from falsetrail.scan.known import Sought, contains, indexed, is_among, key_of, locate_all, merge
from falsetrail.scan.segments import Place, Statements
from falsetrail.scan.spelling import identity
from falsetrail.settings import Settings, names_value
from falsetrail.site.files import Site, as_published
from falsetrail.site.hidden_text import HiddenText, Stated
from falsetrail.site.memory import Memory, Step


class Detection(NamedTuple):
    #: The main value of a category comes first. Our own decoys are never among them.
    sure: Details
    #: None of these is sure in another place of the document.
    doubtful: dict[Key, Sighting]
    #: The contacts that a page's structured data gives for an organisation, and for a person.
    of_organisations: Details
    of_people: Details

    def doubting(self, doubts: Mapping[Key, Sighting]) -> "Detection":
        """Return it with these values no longer sure."""
        own = Sought(self.sure).by_key
        doubted = {key: doubts[key]._replace(value=own[key]) for key in own if key in doubts}
        sure = filtered(self.sure, lambda *each: key_of(*each) not in doubts)
        return self._replace(sure=sure, doubtful=self.doubtful | doubted)


_NOTHING = Detection({}, {}, {}, {})


class _Surveyed(NamedTuple):
    """The defaults stand for a file that is no document, or a bad one."""

    digest: int = -1
    found: Detection = _NOTHING
    is_supporting: bool = False
    scripts: PageScripts | None = None
    stated: Stated | None = None
    #: The file is parsed again to be protected, but need not be searched again.
    sighted: tuple[Sighting, ...] = ()


class KnownDetails:
    """A site's details. Only `add` and `learn` change them, so threads may share them."""

    def __init__(self, settings: Settings, categories: Collection[Category]) -> None:
        self.settings = settings
        self.categories = categories
        #: Of a category under [details], what is detected is listed and not protected.
        self.undetermined = [each for each in categories if each not in settings.details]
        #: What the owner named.
        self.given = filtered(merge(settings.details, settings.also), lambda c, _: c in categories)
        #: Of each page that has some. They are read with its contacts, to parse it only once.
        self.scripts: dict[str, PageScripts] = {}
        self.passages = HiddenText(settings)
        self._given_keys = frozenset(Sought(self.given).by_key)
        self._contacts: dict[Key, str] = {}
        self._sought: Sought | None = None
        self._surveys: dict[str, _Surveyed] = {}
        self._drawn: dict[str, Details] = {}
        #: The contacts of the site's organisations, which maps and search engines must still get.
        self.business = Sought()
        self._people = Sought(contacts_of(self.given))
        self.add(self.given)

    def add(self, details: Details) -> None:
        for category, value in each_value(contacts_of(details)):
            is_new = (key := key_of(category, value)) not in self._contacts
            if is_new and category in self.categories and not self._is_kept(category, value):
                self._contacts[key], self._sought = value, None

    def add_drawn(self, page: str, details: Details) -> None:
        """Add the contacts that a page's scripts show, which count as the page's own."""
        self._drawn[page] = filtered(details, lambda category, _: category in self.categories)

    @property
    def sought(self) -> Sought:
        """Every contact that is sure or given, and is to be protected."""
        if self._sought is None:
            self._sought = Sought(values_of((c, value) for (c, _), value in self._contacts.items()))
        return self._sought

    def learn(self, site: Site, processes: int = 1, memory: Memory | None = None) -> None:
        """Detect the contacts of every file."""
        settings, names = self.settings, site.readable(self.settings)
        hiding = settings.hide, settings.hide_elements, settings.public, self.passages.given
        facts = partial(site.facts, (self.categories, settings.only, hiding))
        step = Step("survey", partial(self._survey, site), _Surveyed, [site.assets], facts)
        surveys = dict(zip(names, (memory or Memory()).run(step, names, processes), strict=True))
        detections = [each.found for each in surveys.values()]
        self._people = Sought(merge(self._people, *(each.of_people for each in detections)))
        self.business = self._business(merge(*(each.of_organisations for each in detections)), {})
        self.scripts |= {name: each.scripts for name, each in surveys.items() if each.scripts}
        doubted: dict[Key, Sighting] = {}
        for each in surveys.values():
            self.passages.add(each.stated)
            if not each.is_supporting:
                self.add(self._undetermined_of(each.found.sure))
                doubted |= each.found.doubtful
        # A feed or a search index repeats a page's text without what showed it to be a sample.
        doubted = {key: each for key, each in doubted.items() if key not in self._contacts}
        for name, each in surveys.items():
            if each.is_supporting:
                surveys[name] = each._replace(found=each.found.doubting(doubted))
                self.add(self._undetermined_of(surveys[name].found.sure))
        self._surveys = surveys

    def _survey(self, site: Site, name: str) -> _Surveyed:
        with suppress(FalsetrailError):
            if document := site.open(name):
                document = as_published(document)
                return _Surveyed(
                    _digest_of(document),
                    survey(document, self.categories, self.settings.only),
                    format_of(document).is_supporting,
                    scripts_of(document) if name in site.loading.by_page else None,
                    self.passages.stated_in(document),
                    () if self.settings.only else tuple(scan_of(plain(document)).sighted),
                )
        return _Surveyed()

    def facts(self, name: str) -> str:
        """Return all that was learnt and bears on this file, as text for a cache's key."""
        own = self._surveys.get(name, ())[:2], self._drawn.get(name), self.passages.facts
        return ascii((self.sought.digest, self.business.digest, *own))

    def detection(self, document: Document) -> Detection:
        earlier = self._surveys.get(document.name)
        if not earlier or earlier.digest != _digest_of(document):
            return survey(document, self.categories, self.settings.only)
        if not self.settings.only:
            scan_of(plain(document)).recall(earlier.sighted)
        return earlier.found

    def rules(self, document: Document) -> Rules:
        """Return the owner's rules for the document, and which of its values are doubtful."""
        name, doubted = document.name, self.detection(document).doubtful
        doubtful = frozenset(key for key in doubted if key not in self._contacts)
        public = self.settings.public_elements(name)
        return Rules(self._given_keys, public, self.passages.hiding(name), doubtful)

    def hits(self, document: Document, *extra: Details) -> list[Hit]:
        """Return each place of the site's contacts, and of the document's own, in the document."""
        return _hits(document, self, self.sought, self._own(document, extra))

    def of(self, document: Document, *extra: Details, is_guarded: bool = False) -> Details:
        """Return the details that are to be taken from this document.

        `extra` are those that a model or a script gave. A guarded file loses every doubtful one.
        """
        hits = self.hits(document, *extra)
        private = [hit for hit in hits if not hit.is_public]
        taken = values_of(hit for hit in private if is_guarded or not hit.stays_on_doubt)
        # A sure street may be a part of a longer, doubtful address, which then has no hit.
        if doubts := self.detection(document).doubtful.values():
            held = indexed(values_of(hit for hit in private if hit.action == "hold"))
            wider = (e for e in doubts if e.category == "address" and locate_all(e.value, held))
            taken = merge(taken, self._undetermined_of(values_of(wider)))
        public = {hit.value for hit in hits} - {hit.value for hit in private}
        # A name, or a value that only a script shows, has no hit.
        stated = self._own(document, extra, doubts=False)
        if phrases := filtered(self.given, lambda c, _: c not in CONTACT_CATEGORIES):
            stated = merge(stated, values_of(scan_of(plain(document)).hits(phrases)))
        stated = filtered(self.unless_public(document.name, stated), lambda _, v: v not in public)
        if business := self.business_of(document):
            stated = filtered(stated, lambda *each: not is_among(business, *each))
        return indexed(merge(stated, taken))

    def promised(self, document: Document, details: Details) -> Details:
        """Return those of its details that no scraper may get: not those that stay on purpose."""
        stay = scan_of(plain(document)).inside_others(contacts_of(details))
        for hit in self.hits(document):
            if hit.stays_on_doubt or hit.is_public:
                stay.update((hit.value, *(each.value for each in locate_all(hit.value, details))))
        return filtered(details, lambda _, value: value not in stay)

    def marked_public(self, document: Document, details: Details) -> set[str]:
        """Return those of these values that the document keeps public in any of its places."""
        hits = _hits(document, self, self.sought, details) if details else []
        return {hit.value for hit in hits if hit.is_public}

    def has_passages(self, document: Document) -> bool:
        """Return whether protecting the document would take a passage out of it."""
        rules = self.rules(document)
        if document.format == "text":
            return without_passages(document, rules._hiding, {}) != document.text
        return document.is_page and bool(passage_changes(document, rules).twin)

    def is_public(self, name: str, category: Category, value: str) -> bool:
        """Return whether the settings keep the value public everywhere, or in all of this file."""
        whole = self.settings.public_in_all_of(name) if self.settings.public else ()
        is_named = any(not e.values or names_value(e.values, category, value) for e in whole)
        return is_named or self._is_kept(category, value)

    def hides_places(self, name: str) -> bool:
        """Return whether a picture's GPS position, which is an address, is to be taken out."""
        return "address" in self.categories and not self.is_public(name, "address", "GPS position")

    def unless_public(self, name: str, details: Details) -> Details:
        return filtered(details, lambda category, value: not self.is_public(name, category, value))

    def _own(self, document: Document, extra: Iterable[Details], doubts: bool = True) -> Details:
        """Return the document's own details, with the doubtful ones unless `doubts` is False."""
        found = self.detection(document)

        def is_wanted(category: Category, value: str) -> bool:
            # What a script or a model gives has lost the surroundings that made it doubtful.
            is_outside = self.settings.only and category in CONTACT_CATEGORIES
            key = key_of(category, value)
            return key in self._contacts or not (is_outside or key in found.doubtful)

        detected = found.sure, values_of(found.doubtful.values() if doubts else ())
        others = self._drawn.get(document.name, {}), *(filtered(e, is_wanted) for e in extra)
        return merge(*map(self._undetermined_of, detected), *others)

    def _undetermined_of(self, details: Details) -> Details:
        return {c: values for c, values in details.items() if c in self.undetermined}

    def _is_kept(self, category: Category, value: str) -> bool:
        is_listed = self.settings.keep and names_value(self.settings.keep, category, value)
        return bool(is_listed) or is_among(self.business, category, value)

    def business_of(self, document: Document) -> Sought:
        """Return the contacts of a page's own organisations. A server knows no other page."""
        found = self.detection(document)
        return self._business(found.of_organisations, found.of_people)

    def _business(self, organisations: Details, people: Details) -> Sought:
        """Return those contacts that are no person's, and that the owner did not name."""

        def is_public(category: Category, value: str) -> bool:
            is_personal = any(is_among(each, category, value) for each in (self._people, people))
            return category in self.undetermined and not is_personal

        return Sought(filtered(organisations, is_public))


@once_per_document
def _hits(document: Document, known: KnownDetails, sought: Sought, own: Details) -> list[Hit]:
    hits = hits_of(plain(document), known.rules(document), sought, contacts_of(own))
    business = known.business_of(document)
    values = {hit[:2] for hit in hits}
    public = {v for v in values if known.is_public(document.name, *v) or is_among(business, *v)}
    return [hit.placed(Place("public")) if hit[:2] in public else hit for hit in hits]


@once_per_document
def _digest_of(document: Document) -> int:
    """The format counts: Markdown is surveyed as plain text, and audited as Markdown."""
    return zlib.crc32(document.data, zlib.crc32(document.format.encode()))


def detect(document: Document, categories: Collection[Category] = CATEGORIES) -> Details:
    return survey(document, categories).sure


@once_per_document
def survey(
    document: Document, categories: Collection[Category], only: Collection[str] = ()
) -> Detection:
    """Return a document's sure and doubtful details; with `only`, those in such elements."""
    if not categories or (only and not document.is_page):
        return _NOTHING
    source = plain(document)
    parts = selected_parts(source, only) if only else [source]
    found = (e for part in parts for e in scan_of(part).sighted if e.category in categories)
    stated = structured_details(source) if source.is_page else []
    by_owner = ([e[:2] for e in stated if e.owner == owner] for owner in ("organisation", "person"))
    contacts = (contacts_of(true_details(each, {})) if each else {} for each in by_owner)
    return Detection(*_sorted_out(found, format_of(document).decoys(document)), *contacts)


def true_details(stated: Iterable[tuple[Category, str]], decoys: Details) -> Details:
    """Return those that have their category's form, each once, less the decoys."""
    return _sorted_out(Scan([Statements(stated)]).sighted, decoys)[0]


def _sorted_out(found: Iterable[Sighting], decoys: Details) -> tuple[Details, dict[Key, Sighting]]:
    """Return the sure values and the doubtful ones, each once, less the decoys."""
    false, first = Sought(decoys), dict[Key, Sighting]()
    for each in sorted(found, key=lambda each: bool(each.doubt)):
        if not (decoys and any(m.category == each.category for m in false.matches(each.value))):
            first.setdefault(key_of(each.category, each.value), each)
    sure = merge(values_of(each for each in first.values() if not each.doubt))
    if "address" in sure:
        sure["address"] = _distinct_addresses(sure["address"])
    return sure, {key: each for key, each in first.items() if each.doubt}


def _distinct_addresses(addresses: list[str]) -> list[str]:
    """A street line alone adds nothing to the whole address that starts with it."""
    kept: list[tuple[str, set[str]]] = []
    for address in addresses:
        words = set(identity("address", address).split())
        alike = (earlier for earlier, others in kept[-20:] if words <= others)
        if not any(contains(address, "address", earlier) for earlier in alike):
            kept.append((address, words))
    return [address for address, _ in kept]
