"""Find what a site's scripts draw, and give the pages that may show it the live shield."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import repeat
from pathlib import Path

from falsetrail import catalogue
from falsetrail.browser import Browser
from falsetrail.catalogue import Finding
from falsetrail.document import Document
from falsetrail.errors import FalsetrailError
from falsetrail.formats import text_of
from falsetrail.html.scripts.files import SCRIPT_SUFFIXES
from falsetrail.html.scripts.live_shield import Drawing, as_drawn, with_live_shield
from falsetrail.html.scripts.of_page import Habits, PageScripts, habits_of, held_in_scripts
from falsetrail.plan import Level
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
from falsetrail.settings import matches_path
from falsetrail.site.contacts import KnownDetails
from falsetrail.site.files import Site
from falsetrail.site.memory import Memory, Step

#: Of pages that load the same files, one is rendered, and of all pages this many.
MOST_RENDERED = 12
_LONGEST_SPELLING = 200


class DrawnContacts:
    """The contacts that a site's scripts draw. Making one tells `known` those of each page."""

    def __init__(self, site: Site, known: KnownDetails, memory: Memory | None = None) -> None:
        self._site, self._known, self._settings = site, known, known.settings
        self.findings: list[Finding] = []
        #: The values that may be drawn, in all their spellings.
        self.values: dict[Category, list[str]] = {}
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
        values = values_of(each_value(self.values))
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
        for category, each in values.items():
            self.values.setdefault(category, []).extend(each)
        for hit in hits_in(source, values) if source and values else ():
            spelt = undo_escapes(source[slice(*hit.spot.parts[0])])
            if len(hit.spot.parts) == 1 and len(spelt) < _LONGEST_SPELLING:
                self.values[hit.category].append(spelt)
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
    return merge(*({category_of(value): [value]} for value in contacts))
