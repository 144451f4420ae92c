"""The details of a whole site, so that a value found in one file is sought in every other."""

import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from falsetrail.document import Document, once_per_document
from falsetrail.errors import FalsetrailError
from falsetrail.formats import format_of, scan_of
from falsetrail.html import passage_review
from falsetrail.html.passage_review import Stated
from falsetrail.html.scripts.of_page import PageScripts, scripts_of
from falsetrail.html.segments import page_hits
from falsetrail.html.versions import is_our_file, plain
from falsetrail.plan import Rules
from falsetrail.scan import (
    CONTACT_CATEGORIES,
    Category,
    Details,
    Sought,
    contacts_of,
    locate_all,
    merge,
)
from falsetrail.scan.career.mentions import Mentions
from falsetrail.scan.hits import Hit, Scan, Sighted
from falsetrail.scan.known import Key, indexed, is_among, key_of, values_of
from falsetrail.scan.segments import Place
from falsetrail.settings import Public, Settings, matches_path, names_value
from falsetrail.site.detection import Detection, survey
from falsetrail.site.files import Site, as_published
from falsetrail.site.hidden_text import HiddenText, has_passages
from falsetrail.site.memory import Memory, Step


class _Surveyed(NamedTuple):
    name: str
    digest: int = 0
    #: None for a file that is no document, or a bad one.
    found: Detection | None = None
    is_supporting: bool = False
    scripts: PageScripts | None = None
    stated: Stated | None = None
    #: The file is parsed again to be protected, but need not be searched again.
    sighted: tuple[Sighted, ...] = ()


class KnownDetails:
    """A site's details. Only `add` and `learn` change them, so threads may share them."""

    def __init__(self, settings: Settings, categories: Collection[Category]) -> None:
        self.settings = settings
        self.categories = categories
        #: Of a category under [details], what is detected is listed and not protected.
        self.undetermined = [each for each in categories if each not in settings.details]
        #: What the owner named.
        self.given = _filtered(merge(settings.details, settings.also), lambda c, _: c in categories)
        #: Of each page that has some. They are read with its contacts, to parse it only once.
        self.scripts: dict[str, PageScripts] = {}
        self.passages = HiddenText(settings)
        self._given_keys = frozenset(Sought(self.given).by_key)
        self._contacts: dict[Key, str] = {}
        self._sought: Sought | None = None
        self._learnt: dict[str, tuple[int, Detection]] = {}
        self._sighted: dict[str, tuple[Sighted, ...]] = {}
        self._drawn: dict[str, Details] = {}
        #: The contacts of the site's organisations, which maps and search engines must still get.
        self.business = Sought()
        self._people = Sought(contacts_of(self.given))
        self.add(self.given)

    def add(self, details: Details) -> None:
        for category in (each for each in CONTACT_CATEGORIES if each in self.categories):
            for value in details.get(category, ()):
                key = key_of(category, value)
                if key not in self._contacts and not self._is_kept(category, value):
                    self._contacts[key], self._sought = value, None

    def add_drawn(self, page: str, details: Details) -> None:
        """Add the contacts that a page's scripts show, which count as the page's own."""
        self._drawn[page] = _filtered(details, lambda category, _: category in self.categories)

    @property
    def sought(self) -> Sought:
        """Every contact that is sure or given, and is to be protected."""
        if self._sought is None:
            self._sought = Sought(values_of((c, value) for (c, _), value in self._contacts.items()))
        return self._sought

    def learn(self, site: Site, processes: int = 1, memory: Memory | None = None) -> None:
        """Detect the contacts of every file."""
        settings = self.settings
        hiding = settings.hide, settings.hide_elements, settings.public, self.passages.given
        options = (self.categories, settings.only, hiding)
        work, facts = partial(_survey_file, site, self), partial(site.facts, options)
        step = Step("survey", work, _Surveyed, [site.assets], facts)
        names = readable_names(site, self.settings)
        surveys = list((memory or Memory()).run(step, names, processes))
        detections = [each.found for each in surveys if each.found]
        self._people = Sought(merge(self._people, *(each.of_people for each in detections)))
        self.business = self._business(merge(*(each.of_organisations for each in detections)), {})
        supporting, doubted = list[str](), dict[Key, str]()
        for name, digest, found, is_supporting, scripts, stated, sighted in surveys:
            if found is None:
                continue
            self._learnt[name], self._sighted[name] = (digest, found), sighted
            if stated:
                self.passages.add(stated)
            if scripts:
                self.scripts[name] = scripts
            if is_supporting:
                supporting.append(name)
            else:
                self.add(self._undetermined_of(found.sure))
                doubted |= {key_of(c, value): why for c, value, why in found.doubtful}
        # A feed or a search index repeats a page's text without what showed it to be a sample.
        doubted = {key: why for key, why in doubted.items() if key not in self._contacts}
        for name in supporting:
            digest, found = self._learnt[name]
            self._learnt[name] = (digest, found := found.doubting(doubted))
            self.add(self._undetermined_of(found.sure))

    def facts(self, name: str) -> str:
        """Return all that was learnt and bears on this file, as text for a cache's key."""
        own = self._learnt.get(name), self._drawn.get(name), self.passages.facts
        return ascii((self.sought.digest, self.business.digest, *own))

    def detection(self, document: Document) -> Detection:
        digest, found = self._learnt.get(document.name, (None, None))
        if found and digest == _digest_of(document):
            if not self.settings.only:
                _scan(document).recall(self._sighted[document.name])
            return found
        return survey(document, self.categories, self.settings.only)

    def rules(self, document: Document) -> Rules:
        """Return the owner's rules for the document, and which of its values are doubtful."""
        name, found = document.name, self.detection(document)
        doubted = (key_of(category, value) for category, value, _ in found.doubtful)
        doubtful = frozenset(key for key in doubted if key not in self._contacts)
        return Rules(self._given_keys, self._elements(name), self.passages.hiding(name), doubtful)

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
        if doubts := self.detection(document).doubtful:
            held = indexed(values_of(hit for hit in private if hit.action == "hold"))
            wider = (e for e in doubts if e.category == "address" and locate_all(e.value, held))
            taken = merge(taken, self._undetermined_of(values_of(wider)))
        public = {hit.value for hit in hits} - {hit.value for hit in private}
        # A name, or a value that only a script shows, has no hit.
        stated = self._own(document, extra, with_doubts=False)
        if phrases := _filtered(self.given, lambda c, _: c not in CONTACT_CATEGORIES):
            stated = merge(stated, values_of(_scan(document).hits(phrases)))
        stated = _filtered(self.unless_public(document.name, stated), lambda _, v: v not in public)
        business = self.business_of(document)
        return indexed(merge(_filtered(stated, lambda *each: not is_among(business, *each)), taken))

    def promised(self, document: Document, details: Details) -> Details:
        """Return those of its details that no scraper may get: not those that stay on purpose."""
        stay = _scan(document).inside_others(contacts_of(details))
        for hit in self.hits(document):
            if hit.stays_on_doubt or hit.is_public:
                stay.update((hit.value, *(each.value for each in locate_all(hit.value, details))))
        return _filtered(details, lambda _, value: value not in stay)

    def marked_public(self, document: Document, details: Details) -> set[str]:
        """Return those of these values that the document keeps public in any of its places."""
        hits = _hits(document, self, self.sought, details) if details else []
        return {hit.value for hit in hits if hit.is_public}

    def stated_in(self, document: Document) -> Stated | None:
        """Return what a page's own passages teach, whatever was learnt from other pages."""
        if not document.is_page:
            return None
        hiding = self.passages.before_learning(document.name)
        rules = Rules(self._given_keys, self._elements(document.name), hiding)
        return passage_review.stated_in(document, rules, Mentions(self.passages.given))

    def has_passages(self, document: Document) -> bool:
        """Return whether protecting the document would take a passage out of it."""
        return has_passages(document, self.rules(document))

    def is_public(self, name: str, category: Category, value: str) -> bool:
        """Return whether the settings keep the value public everywhere, or in all of this file."""
        whole = (e for e in self.settings.public if not e.elements and matches_path(name, e.pages))
        is_named = any(not e.values or names_value(e.values, category, value) for e in whole)
        return is_named or self._is_kept(category, value)

    def hides_places(self, name: str) -> bool:
        """Return whether a picture's GPS position, which is an address, is to be taken out."""
        return "address" in self.categories and not self.is_public(name, "address", "GPS position")

    def unless_public(self, name: str, details: Details) -> Details:
        return _filtered(details, lambda category, value: not self.is_public(name, category, value))

    def _own(
        self, document: Document, extra: Collection[Details], with_doubts: bool = True
    ) -> Details:
        found = self.detection(document)
        doubted = values_of(found.doubtful)
        # What a script or a model gives has lost the surroundings that made it doubtful.
        keys = Sought(doubted).by_key if extra else {}
        others = _filtered(merge(*extra), lambda c, v: self._is_wanted(key_of(c, v), keys))
        detected = (found.sure, doubted) if with_doubts else (found.sure,)
        drawn = self._drawn.get(document.name, {})
        return merge(*map(self._undetermined_of, detected), drawn, others)

    def _elements(self, name: str) -> tuple[Public, ...]:
        """Return the entries of the settings that keep some elements of this file public."""
        entries = (each for each in self.settings.public if each.elements)
        return tuple(each for each in entries if not each.pages or matches_path(name, each.pages))

    def _undetermined_of(self, details: Details) -> Details:
        return {c: values for c, values in details.items() if c in self.undetermined}

    def _is_wanted(self, key: Key, doubted: Collection[Key]) -> bool:
        is_outside = bool(self.settings.only) and key[0] in CONTACT_CATEGORIES
        return key in self._contacts or not (is_outside or key in doubted)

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

        return Sought(_filtered(organisations, is_public))


def readable_names(site: Site, settings: Settings) -> list[str]:
    return [n for n in site.names if not is_our_file(n) and not matches_path(n, settings.exclude)]


def good_documents(site: Site, settings: Settings) -> Iterator[Document]:
    """Yield the site's documents. A bad file is passed over, and reported when it is copied."""
    return filter(None, map(site.open_if_good, readable_names(site, settings)))


@once_per_document
def _hits(document: Document, known: KnownDetails, sought: Sought, own: Details) -> list[Hit]:
    rules, own = known.rules(document), contacts_of(own)
    if document.is_page:
        hits = page_hits(plain(document), rules, sought, own)
    else:
        hits = scan_of(document).hits(sought, own, certainty=rules._certainty)
    business = known.business_of(document)
    values = {hit[:2] for hit in hits}
    public = {v for v in values if known.is_public(document.name, *v) or is_among(business, *v)}
    return [hit.placed(Place("public")) if hit[:2] in public else hit for hit in hits]


def _scan(document: Document) -> Scan:
    return scan_of(plain(document) if document.is_page else document)


@once_per_document
def _digest_of(document: Document) -> int:
    """The format counts: Markdown is surveyed as plain text, and audited as Markdown."""
    return zlib.crc32(document.data, zlib.crc32(document.format.encode()))


def _survey_file(site: Site, known: KnownDetails, name: str) -> _Surveyed:
    with suppress(FalsetrailError):
        if document := site.open(name):
            document = as_published(document)
            found = survey(document, known.categories, known.settings.only)
            scripts = scripts_of(document) if name in site.loading.by_page else None
            is_supporting, stated = format_of(document).is_supporting, known.stated_in(document)
            sighted = () if known.settings.only else tuple(_scan(document).sighted)
            digest = _digest_of(document)
            return _Surveyed(name, digest, found, is_supporting, scripts, stated, sighted)
    return _Surveyed(name)


def _filtered(details: Details, is_wanted: Callable[[Category, str], bool]) -> Details:
    kept = {c: [value for value in values if is_wanted(c, value)] for c, values in details.items()}
    return {category: values for category, values in kept.items() if values}
