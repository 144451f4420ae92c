"""What only running a site's pages shows: the contacts that scripts draw, and those they need.

One page of each kind is run. Pages that may draw a value get the live shield, and those whose
scripts read one get "scripts first".
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import chain, repeat
from pathlib import Path
from urllib.parse import unquote, urlsplit

from falsetrail import catalogue
from falsetrail.browser import Browser
from falsetrail.catalogue import Finding
from falsetrail.document import Document
from falsetrail.errors import FalsetrailError
from falsetrail.formats import text_of
from falsetrail.html import scripts_first
from falsetrail.html.scripts.files import SCRIPT_SUFFIXES
from falsetrail.html.scripts.live_shield import Drawing, as_drawn, with_live_shield
from falsetrail.html.scripts.of_page import (
    Habits,
    PageScripts,
    habits_of,
    has_scripted_table,
    held_in_scripts,
)
from falsetrail.html.scripts_first import Need
from falsetrail.plan import Defended, Level
from falsetrail.scan import (
    Category,
    Details,
    category_of,
    contacts_of,
    each_value,
    filtered,
    values_of,
)
from falsetrail.scan.hits import hits_in
from falsetrail.scan.known import locate_all, merge
from falsetrail.scan.layers import undo_escapes
from falsetrail.settings import Settings, matches_path
from falsetrail.site.contacts import KnownDetails
from falsetrail.site.files import Site
from falsetrail.site.memory import Memory, Step
from falsetrail.site.protector import Protector

#: Of pages that load the same files, one is rendered, and of all pages this many.
MOST_RENDERED = 12
_LONGEST_SPELLING = 200

#: A run takes about half a second.
_MOST_RUNS = 100
_TOO_MANY = f"the site has more than {_MOST_RUNS} kinds of page with scripts"


class DrawnContacts:
    """The contacts that a site's scripts draw. Making one tells `known` those of each page."""

    def __init__(self, site: Site, known: KnownDetails, memory: Memory | None = None) -> None:
        self._site, self._known, self._settings = site, known, known.settings
        self.findings: list[Finding] = []
        #: The values that may be drawn, in all their spellings.
        self.values: list[tuple[Category, str]] = []
        self._without_values: set[str] = set()
        self._habits = {file.name: habits_of(file.text) for file in self._loaded_files()}
        shown = dict(self._rendered(memory or Memory())) if known.scripts else {}
        held = {
            file.name: values
            for file in self._loaded_files()
            if (values := self._note(contacts_of(known.of(file)), file.text))
        }
        self._named = self._asked_for_by_name()
        self._note(_as_details(self._named.values()))
        self._needy = tuple(self._needy_pages(shown, held))

    def shielded(self, stage: Path, level: Level) -> Iterator[tuple[str, bytes]]:
        """Yield the staged pages that need the live shield, with it, and then its files."""
        settings, assets = self._settings, dict[str, bytes]()
        values = values_of(self.values)
        drawing = Drawing(values, self._named, level, settings.given_url, settings.words)
        for page in Site(stage, (), is_folder=True).documents(self._needy if values else ()):
            with suppress(FalsetrailError):
                page = with_live_shield(page, drawing)
                assets |= page.assets
                yield page.name, page.data
        yield from assets.items()

    def _loaded_files(self) -> Iterator[Document]:
        files = self._site.loading.files if self._known.scripts or self._settings.values else ()
        names = (name for name in sorted(files) if not name.endswith(".map"))
        return self._site.documents(n for n in names if not matches_path(n, self._settings.exclude))

    def _needy_pages(self, shown: dict[str, Details], held: dict[str, Details]) -> Iterator[str]:
        by_page = self._site.loading.by_page
        in_files = {
            files: merge(*(held[name] for name in sorted(files & held.keys())))
            for files in set(by_page.values())
        }
        # No script spells its name, so any that fetches may be the one to ask for it.
        is_any_unreached = not frozenset().union(*in_files).issuperset(held)
        for name, scripts in self._known.scripts.items():
            habits = self._habits_of_page(name)
            # A router leads to every page's files, but shows only this page's at first.
            names = (scripts.habits if scripts.has_router else habits).names
            values = merge(
                {} if scripts.has_router else in_files[by_page[name]],
                shown.get(name, {}),
                _as_details(self._named[each] for each in sorted(names & self._named.keys())),
            )
            self._known.add_drawn(name, values)
            may_fetch_one = scripts.has_router or (is_any_unreached and habits.fetches)
            if self._own_values(name, scripts) or values or habits.names or may_fetch_one:
                yield name

    def _habits_of_page(self, name: str) -> Habits:
        files = (self._habits.get(each) for each in self._site.loading.by_page[name])
        return self._known.scripts[name].habits.joined(filter(None, files))

    def _own_values(self, name: str, scripts: PageScripts) -> Details:
        """Return the values of a page that is hydrated, or else those in its inline scripts."""
        is_settled = not scripts.has_router and scripts.source in self._without_values
        if is_settled or not (page := self._site.open_if_good(name)):
            return {}
        if not scripts.has_router and not held_in_scripts(page, self._known.sought):
            self._without_values.add(scripts.source)
            return {}
        own = contacts_of(self._known.of(page))
        return self._note(own if scripts.has_router else held_in_scripts(page, own), page.text)

    def _note(self, values: Details, source: str = "") -> Details:
        """Remember values that may be drawn, as they are spelt in `source` too."""
        self.values += each_value(values)
        for hit in hits_in(source, values) if source and values else ():
            spelt = undo_escapes(source[slice(*hit.spot.parts[0])])
            if len(hit.spot.parts) == 1 and len(spelt) < _LONGEST_SPELLING:
                self.values.append((hit.category, spelt))
        return values

    def _rendered(self, memory: Memory) -> Iterator[tuple[str, Details]]:
        """Yield the contacts that appear in a page only once its scripts have run."""
        site, pages, alike = self._site, self._known.scripts, dict[object, list[str]]()
        for name in sorted(pages, key=lambda name: (name.count("/"), "index." not in name)):
            page, habits = pages[name], self._habits_of_page(name)
            files = site.loading.by_page[name]
            if page.has_router:
                # Its data is in its markup too, so only its scripts can add to that.
                files = frozenset(each for each in files if each.endswith(SCRIPT_SUFFIXES))
            is_drawn = page.is_shell and (habits.fetches or habits.is_large)
            if is_drawn or page.has_router or habits.assembles:
                alike.setdefault((files, page.assembly), []).append(name)

        def render(name: str) -> bytes:
            browser.start()
            return as_drawn(page, browser).data if (page := site.open(name)) else b""

        kinds, url = list(alike.values())[:MOST_RENDERED], self._settings.site_url
        step = Step("render", render, bytes, [site.assets], lambda _: url)
        with Browser(site_url=url) as browser:
            results = list(memory.attempt(step, [names[0] for names in kinds]))
        for names, markup in zip(kinds, results, strict=True):
            if isinstance(markup, str):
                self.findings.append(catalogue.NOT_RENDERED.found(names[0], detail=markup))
            elif document := site.open_if_good(names[0]):
                same = names[:1] if pages[names[0]].has_router else names
                yield from zip(same, repeat(self._new_in(document.with_data(markup), document)))
        if len(alike) > MOST_RENDERED:
            self.findings.append(catalogue.FEW_RENDERED.found(count=MOST_RENDERED))

    def _new_in(self, drawn: Document, page: Document) -> Details:
        self._known.add(found := contacts_of(self._known.of(drawn)))
        after, before = (
            Counter(match.value for match in locate_all(text_of(each), found))
            for each in (drawn, page)
        )
        return self._note(filtered(found, lambda _, v: after[v] > before[v]), drawn.text)

    def _asked_for_by_name(self) -> Mapping[str, str]:
        """Return the named values, if the site asks for any: a script may compute which."""
        uses = {name: scripts.habits.names for name, scripts in self._known.scripts.items()}
        uses |= {name: habits.names for name, habits in self._habits.items()}
        self.findings += (
            catalogue.NAMED_VALUE.found(file, detail=f"the name is {name!r}")
            for file, names in uses.items()
            for name in sorted(names - self._settings.values.keys() - {""})
        )
        return self._settings.values if any(uses.values()) else {}


def _as_details(contacts: Iterable[str]) -> Details:
    return merge(values_of((category_of(value), value) for value in contacts))


def put_scripts_first(
    protector: Protector,
    site: Site,
    stage: Path,
    keys: Mapping[str, str],
    memory: Memory,
    remote_assets: bool,
) -> Iterator[Finding]:
    """Edit the staged pages that need it, and yield what the owner should know.

    `keys` has the pages whose scripts may read a value. Those with the same key would fare alike.
    """
    settings, alike = protector.settings, dict[str, list[str]]()
    for name in (name for name in sorted(keys) if not matches_path(name, settings.scripts_first)):
        alike.setdefault(keys[name], []).append(name)
    copy, assets = Site(stage, tuple(keys), is_folder=True), dict[str, bytes]()

    def work(name: str) -> Need:
        original, protected = site.open(name), copy.open(name)
        assert original and protected
        browser.start()
        return scripts_first.need_of(original, protected, protector.find(original), browser)

    def facts(name: str) -> str:
        return f"{protector.facts(site, name)}{remote_assets}"

    step = Step("scripts first", work, Need, [site.assets, copy.assets], facts)
    with Browser(remote_assets=remote_assets, site_url=settings.site_url) as browser:
        needs = list(memory.attempt(step, [names[0] for names in alike.values()][:_MOST_RUNS]))
    for names, need in zip(alike.values(), chain(needs, repeat(_TOO_MANY)), strict=False):
        if isinstance(need, str):
            # People come first, so a page that could not be run gets "scripts first".
            yield from (catalogue.SCRIPTS_NOT_RUN.found(name, detail=need) for name in names)
            need = Need(0)
        if need.is_guess:
            yield catalogue.REMOTE_SCRIPT.found()
        for name in names if need.delay is not None else ():
            # One tag changes, so the page need not be parsed again.
            page = Document(name, "html", (stage / name).read_bytes())
            page = scripts_first.with_scripts_first(page, need.delay or 0)
            (stage / name).write_bytes(page.data)
            assets |= page.assets
            late = site.open(name) if need.delay else None
            yield from scripts_first.limits(page, protector.find(late) if late else {})
    for name, data in assets.items():
        (stage / name).write_bytes(data)


def need_when_served(
    page: Document, details: Details, settings: Settings, browser: Browser
) -> Iterator[Finding]:
    """Yield a finding if a deployed page needs "scripts first" and does not have it."""
    if not details or scripts_first.delay_of(page) is not None:
        return
    # Whatever else is wrong with the page, the audit's readers report it.
    with suppress(FalsetrailError):
        copy = Protector(replace(settings, scripts_first=(), site_url="")).protect(page, details)
        if isinstance(copy, Defended) and copy._script_key:
            if has_scripted_table(page.page, copy.document.text):
                return  # The middleware sees to such a page by itself.
            need = scripts_first.need_of(page, copy.document, details, browser)
            if need.delay is not None:
                yield catalogue.NEEDS_SCRIPTS_FIRST.found(page=_as_the_server_names(page))
            elif need.is_guess:
                yield catalogue.REMOTE_SCRIPT.found()


def _as_the_server_names(page: Document) -> str:
    path = unquote(urlsplit(page.origin.url).path).lstrip("/") if page.origin else page.name
    return path if path and not path.endswith("/") else f"{path}index.html"
