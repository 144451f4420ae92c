"""Decide which of a site's files are guarded, and which page offers each one's original."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial

from falsetrail import catalogue
from falsetrail.catalogue import Finding
from falsetrail.document import Document
from falsetrail.documents import is_document
from falsetrail.documents.cutting import Offer
from falsetrail.documents.text import is_download
from falsetrail.errors import FalsetrailError
from falsetrail.formats import format_named_by
from falsetrail.html import originals
from falsetrail.html.originals import SCRIPT, Table, as_it_was, digest_of, may_be_a_page
from falsetrail.html.placement import is_fragment
from falsetrail.html.policy import can_run_scripts
from falsetrail.html.scripts.of_page import loads_html
from falsetrail.plan import Leftover
from falsetrail.scan import Details, each_value
from falsetrail.scan.known import key_of
from falsetrail.settings import Settings, matches_path
from falsetrail.site.files import Site, as_published, nearest_first
from falsetrail.site.memory import Memory, Step
from falsetrail.site.protector import Protector

#: A service worker lists files to keep, which is no way for people to reach them.
_WORKER = re.compile(rb"""precache|skipWaiting|addEventListener\(\s*["'](?:install|fetch)""", re.I)


@dataclass(frozen=True)
class GuardedFiles:
    table: Table
    #: For each file that gets a public copy now, what that copy says.
    offers: Mapping[str, Offer]
    #: The documents that hold a value and are left, since no page links to them.
    unlinked: frozenset[str]
    #: Whether a script may draw a link that no page has, so that each page with one needs ours.
    is_drawn: bool
    findings: Sequence[Finding]
    site_url: str

    def facts(self, name: str) -> str:
        """Return all of this that bears on one file's copy, as text for a cache's key."""
        way = (self.table.script_name, self.is_drawn) if self.table and may_be_a_page(name) else ""
        return ascii((way, name in self.table.moved, self.offers.get(name), name in self.unlinked))

    def leading(self, original: Document, protected: Document) -> Document:
        """Return the protected page, with a way to the originals if it needs one."""
        if not original.is_page or not self.table:
            return protected
        has_scripts = self.is_drawn and original.page.find("script")
        if has_scripts or originals.may_lead(original, self.table):
            return originals.with_way(original, protected, self.table, self.site_url)
        return protected

    def files(self, site: Site) -> Iterator[tuple[str, bytes]]:
        """Yield the originals and our own files, by their path from the root."""
        for name in self.table.digests:
            address = self.table.second_address(name)
            is_new = name in self.offers or (name in self.table.moved and name in site.names)
            yield address, site.assets.read(name if is_new else address) or b""
        yield from self.table.files().items() if self.table else ()


def table_in(site: Site) -> Table:
    """Return what an earlier run guarded in this folder."""
    return Table.read(site.assets.read(n) or b"" for n in site.names if SCRIPT.fullmatch(n))


def without_way(document: Document) -> Document:
    """Return a page without what leads to the originals. Any other document is returned as is."""
    text = as_it_was(document.text) if document.is_page else None
    return document if text is None or text == document.text else document.with_text(text)


def find_guarded(protector: Protector, site: Site, memory: Memory) -> GuardedFiles:
    """Return the files to guard, by the details that the protector has learnt."""
    settings = protector.settings
    names = site.readable(settings)[0 if site.is_folder else 1 :]
    named = [n for n in names if matches_path(n, settings.guard)] if settings.guard else []
    named = [n for n in named if not _is_page(site, n) and not n.endswith((".css", ".js", ".mjs"))]
    others = (n for n in names if format_named_by(n) != "html" and settings.documents == "guarded")
    documents = [name for name in others if is_document(name) or site.is_folder]
    work, facts = partial(_holds, protector, site), partial(protector.facts, site)
    step = Step("guard", work, bool, [site.assets], facts)
    holding = [n for n, holds in zip(documents, memory.run(step, documents), strict=True) if holds]
    finder = _Finder(site, settings)
    downloads = finder.downloads([n for n in holding if not is_document(n) and n not in named])
    holding = [name for name in holding if is_document(name) or name in downloads]
    # A file of which we can make no public copy moves, unless a page shows it.
    opaque = [name for name in named if not (is_document(name) and site.open_if_good(name))]
    moved = set(opaque) - (shown := finder.shown(opaque))
    copied = [name for name in dict.fromkeys([*holding, *named]) if name not in opaque]
    offers = finder.offers([name for name in copied if name not in downloads]) | downloads
    if home := finder.home():
        unoffered = (name for name in named if name in copied and name not in offers)
        offers |= {name: originals.offer_of(home, name, settings) for name in unoffered}
    unlinked = frozenset(copied) - offers.keys()
    earlier = table_in(site)
    # A folder that was protected before keeps its originals, unless a new file has come.
    kept = {
        name: digest
        for name, digest in earlier.digests.items()
        if name not in holding and earlier.second_address(name) in site.names
        if (name in site.names) != (name in earlier.moved)
    }
    offers = {name: offer for name, offer in offers.items() if name not in kept}
    digests = {name: digest_of(site.assets.read(name) or b"") for name in [*offers, *moved]}
    gone = earlier.moved.intersection(kept) | moved
    table = Table(kept | digests, gone, protector.level == "reveal")
    idle = (p for p in settings.guard if not any(matches_path(n, [p]) for n in [*named, *kept]))
    findings = [
        *(catalogue.MOVED.found(name) for name in sorted(moved)),
        *(catalogue.GUARD_SHOWN.found(name) for name in sorted(shown)),
        *(catalogue.GUARD_UNMATCHED.found(detail=each) for each in idle if site.is_folder),
    ]
    is_drawn = bool(named) or (bool(table) and any(finder.named_in_loaded({*table.digests})))
    return GuardedFiles(table, offers, unlinked, is_drawn, findings, settings.site_url)


def unlinked_in(site: Site, settings: Settings, table: Table) -> set[str]:
    """Return the documents that no page links to, less those that a copy's `table` guards."""
    if not site.is_folder or settings.documents != "guarded":
        return set()
    documents = sorted(set(filter(is_document, site.readable(settings))) - {*table.digests})
    return set(documents) - _Finder(site, settings).offers(documents).keys()


def left_unlinked(protector: Protector, document: Document, details: Details) -> Iterator[Leftover]:
    rules, doubts = protector.known.rules(document), protector.known.detection(document).doubtful
    for category, value in each_value(protector.hidden(details)):
        each = Leftover(document.name, category, value, catalogue.UNLINKED, None, catalogue.LINK_IT)
        is_sure = rules._certainty(key := key_of(category, value)) != "doubtful"
        yield each if is_sure else replace(each, place=doubts[key].doubt, cause="possible")


def _holds(protector: Protector, site: Site, name: str) -> bool:
    with suppress(FalsetrailError):
        document = site.open(name)
        if document and is_document(name):
            return protector.needs_public_copy(document)
        # Programs read a table at its own address too, so doubt alone does not guard one.
        if document and (document := as_published(document)).format == "text":
            hits = protector.known.hits(document) if is_download(document) else []
            return any(h.certainty != "doubtful" and not h.is_public for h in hits)
    return False


def _is_page(site: Site, name: str) -> bool:
    document = site.open_if_good(name) if may_be_a_page(name) else None
    return format_named_by(name) == "html" or bool(document and document.is_page)


@dataclass(frozen=True)
class _Finder:
    """Only the pages that spell a file's name are parsed, and only until each file has one."""

    site: Site
    settings: Settings

    @cached_property
    def _pages(self) -> list[str]:
        return nearest_first(filter(may_be_a_page, self.site.readable(self.settings)))

    def _host(self, pages: Iterable[Document | None]) -> Document | None:
        """Return the first page that can run our script."""
        return next((p for p in pages if p and can_run_scripts(p, self.settings.site_url)), None)

    def home(self) -> Document | None:
        return self._host(map(self._open, self._pages if self.settings.guard else ()))

    def offers(self, names: Sequence[str]) -> dict[str, Offer]:
        """Return an offer for each of these files that a page leads to, by link or by script."""
        linked, drawn = self._leading_to(names)
        for name, page in self._loading(set(names) - linked.keys() - drawn.keys()):
            drawn.setdefault(name, page)
        return {n: originals.offer_of(page, n, self.settings) for n, page in drawn.items()} | linked

    def downloads(self, names: Sequence[str]) -> dict[str, Offer]:
        """Return an offer for each of these text files that a page links to and none shows."""
        linked, _ = self._leading_to(names, rb"<(?i:a|area)\s[^<>]*?")
        shown = self.shown([name for name in linked if name.lower().endswith(".svg")])
        return {name: offer for name, offer in linked.items() if name not in shown}

    def _leading_to(
        self, names: Sequence[str], lead: bytes = b""
    ) -> tuple[dict[str, Offer], dict[str, Document]]:
        """Return the offers of the files with a link; and the pages that may draw other links."""
        site_url, linked, drawn = self.settings.site_url, dict[str, Offer](), dict[str, Document]()
        for page in self._mentioning(names, lead):
            targets = [each.name for each in originals.links_to(page, set(names), site_url)]
            if can_run_scripts(page, site_url):
                new = (name for name in targets if name not in linked)
                linked |= {name: originals.offer_of(page, name, self.settings) for name in new}
                drawn = dict.fromkeys(originals.named_by_scripts(page, names), page) | drawn
            elif targets and is_fragment(page.page):
                host = self._host(
                    each for each in self._mentioning([page.name]) if loads_html(each)
                )
                drawn = dict.fromkeys(targets, host) | drawn if host else drawn
            if len(linked) == len(names):
                return linked, {}
        return linked, drawn

    def shown(self, names: Sequence[str]) -> set[str]:
        """Return the files that a page or a stylesheet loads, which must keep their address."""
        found = {name for page in self._mentioning(names) for name in originals.shown_files(page)}
        for sheet in (name for name in self.site.names if names and name.endswith(".css")):
            found |= originals.named_in(self.site.assets.read(sheet) or b"", names)
        return found.intersection(names)

    def _open(self, name: str) -> Document | None:
        page = self.site.open_if_good(name)
        return without_way(page) if page and page.is_page else None

    def _mentioning(self, names: Sequence[str], lead: bytes = b"") -> Iterator[Document]:
        mention = re.compile(lead + originals.mention_of(frozenset(names)).pattern)
        for name in self._pages if names else ():
            data = self.site.assets.read(name) or b""
            # A page in another encoding may spell a name in other bytes.
            is_plain = all(map(str.isascii, names)) and b"\0" not in data[:4]
            if (not is_plain or mention.search(data)) and (page := self._open(name)):
                yield page

    def named_in_loaded(self, names: set[str]) -> Iterator[tuple[str, set[str]]]:
        """Yield each script or file of data that names some of these files, with those."""
        for file in sorted(self.site.loading.files) if names else ():
            code = b"" if file.endswith(".map") else self.site.assets.read(file) or b""
            if (named := originals.named_in(code, names)) and not _WORKER.search(code):
                yield file, named

    def _loading(self, names: set[str]) -> Iterator[tuple[str, Document]]:
        """Each file that a script or its data names, with a page that loads that."""
        by_page = self.site.loading.by_page
        scripted = [name for name in self._pages if name in by_page] if names else []
        for file, named in self.named_in_loaded(names):
            pages = map(self._open, sorted(scripted, key=lambda name: file not in by_page[name]))
            if page := self._host(pages):
                yield from ((name, page) for name in sorted(named))
