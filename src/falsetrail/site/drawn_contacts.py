"""Find what a site's scripts draw, and give the pages that may show it the live shield."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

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
from falsetrail.scan import Category, Details, category_of, contacts_of, locate_all, merge
from falsetrail.scan.hits import hits_in
from falsetrail.scan.layers import undo_escapes
from falsetrail.settings import Settings, matches_path
from falsetrail.site.contacts import KnownDetails
from falsetrail.site.files import Site
from falsetrail.site.memory import Memory, Step

#: Of pages that load the same files, one is rendered, and of all pages this many.
MOST_RENDERED = 12
_LONGEST_SPELLING = 200


@dataclass(frozen=True)
class Drawn:
    drawing: Drawing = field(default_factory=Drawing)
    #: The pages that need the live shield.
    pages: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()

    def shielded(
        self, stage: Path, level: Level, settings: Settings
    ) -> Iterator[tuple[str, bytes]]:
        """The staged pages with the shield, and then its files."""
        site_url = settings.site_url * settings.is_site_url_given
        drawing = replace(self.drawing, level=level, site_url=site_url, words=settings.words)
        copy, assets = Site(stage, self.pages, is_folder=True), dict[str, bytes]()
        for page in filter(None, map(copy.open_if_good, self.pages)):
            with suppress(FalsetrailError):
                page = with_live_shield(page, drawing)
                assets |= page.assets
                yield page.name, page.data
        yield from assets.items()


class _Rendered(NamedTuple):
    #: The page once its scripts have run.
    markup: bytes
    error: str = ""


def find_drawn(
    site: Site, known: KnownDetails, settings: Settings, memory: Memory | None = None
) -> Drawn:
    """Return the contacts that the site's scripts draw, and tell `known` those of each page."""
    if not (known.scripts or settings.values):
        return Drawn()
    return _Search(site, known, settings, known.scripts, memory or Memory()).run()


@dataclass
class _Search:
    site: Site
    known: KnownDetails
    settings: Settings
    pages: Mapping[str, PageScripts]
    memory: Memory

    def __post_init__(self) -> None:
        self._findings: list[Finding] = []
        self._spellings: dict[Category, dict[str, None]] = {}
        self._without_values: set[str] = set()
        self._habits: dict[str, Habits] = {}

    def run(self) -> Drawn:
        self._habits = {file.name: habits_of(file.text) for file in self._loaded_files()}
        shown = dict(self._rendered())
        held = {
            file.name: values
            for file in self._loaded_files()
            if (values := self._note(contacts_of(self.known.of(file)), file.text))
        }
        named = self._named()
        self._note(_as_details(named.values()))
        needy = tuple(self._needy_pages(shown, held, named))
        drawing = Drawing({c: list(each) for c, each in self._spellings.items()}, named)
        return Drawn(drawing, needy if drawing.values else (), tuple(self._findings))

    def _loaded_files(self) -> Iterator[Document]:
        names = (name for name in sorted(self.site.loading.files) if not name.endswith(".map"))
        included = (name for name in names if not matches_path(name, self.settings.exclude))
        return filter(None, map(self.site.open_if_good, included))

    def _needy_pages(
        self, shown: Mapping[str, Details], held: Mapping[str, Details], named: Mapping[str, str]
    ) -> Iterator[str]:
        by_page = self.site.loading.by_page
        in_files = {
            files: merge(*(held[name] for name in sorted(files & held.keys())))
            for files in set(by_page.values())
        }
        # No script spells its name, so any that fetches may be the one to ask for it.
        is_any_unreached = not frozenset().union(*in_files).issuperset(held)
        for name, scripts in self.pages.items():
            habits = self._habits_of_page(name)
            # A router leads to every page's files, but shows only this page's at first.
            names = (scripts.habits if scripts.has_router else habits).names
            values = merge(
                {} if scripts.has_router else in_files[by_page[name]],
                shown.get(name, {}),
                _as_details(named[each] for each in sorted(names & named.keys())),
            )
            self.known.add_drawn(name, values)
            may_fetch_one = scripts.has_router or (is_any_unreached and habits.fetches)
            if self._own_values(name, scripts) or values or habits.names or may_fetch_one:
                yield name

    def _habits_of_page(self, name: str) -> Habits:
        files = (self._habits.get(each) for each in self.site.loading.by_page[name])
        return self.pages[name].habits.joined(filter(None, files))

    def _own_values(self, name: str, scripts: PageScripts) -> Details:
        """Those of a page that is hydrated, or else those in its inline scripts."""
        if not scripts.has_router and scripts.source in self._without_values:
            return {}
        if not (page := self.site.open_if_good(name)):
            return {}
        if not scripts.has_router and not held_in_scripts(page, self.known.sought):
            self._without_values.add(scripts.source)
            return {}
        details = contacts_of(self.known.of(page))
        inline = held_in_scripts(page, details)
        return self._note(details if scripts.has_router else inline, page.text)

    def _note(self, values: Details, source: str = "") -> Details:
        """Remember values that may be drawn, as they are spelt in `source` too."""
        for category, each in values.items():
            self._spellings.setdefault(category, {}).update(dict.fromkeys(each))
        for hit in hits_in(source, values) if source and values else ():
            spelt = undo_escapes(" ".join(source[a:b] for a, b in hit.spot.parts))
            if len(hit.spot.parts) == 1 and len(spelt) < _LONGEST_SPELLING:
                self._spellings[hit.category][spelt] = None
        return values

    def _rendered(self) -> Iterator[tuple[str, Details]]:
        """The contacts that appear in a page only once its scripts have run."""
        alike: dict[object, list[str]] = {}
        for name in sorted(self.pages, key=lambda name: (name.count("/"), "index." not in name)):
            page, habits = self.pages[name], self._habits_of_page(name)
            files = self.site.loading.by_page[name]
            if page.has_router:
                # Its data is in its markup too, so only its scripts can add to that.
                files = frozenset(each for each in files if each.endswith(SCRIPT_SUFFIXES))
            is_drawn = page.is_shell and (habits.fetches or habits.is_large)
            if is_drawn or page.has_router or habits.assembles:
                alike.setdefault((files, page.assembly), []).append(name)
        kinds = list(alike.values())[:MOST_RENDERED]
        with Browser(site_url=(url := self.settings.site_url)) as browser:
            step = Step(
                "render",
                partial(self._render, browser),
                _Rendered,
                [self.site.assets],
                lambda _: url,
                lambda result: None if result.error else result,
            )
            results = list(self.memory.run(step, [names[0] for names in kinds]))
        for names, result in zip(kinds, results, strict=True):
            if document := self.site.open_if_good(names[0]):
                found = self._shown_by(document, result)
                same = names[:1] if self.pages[names[0]].has_router else names
                yield from ((name, found) for name in same)
        if len(alike) > MOST_RENDERED:
            self._findings.append(catalogue.FEW_RENDERED.found(count=MOST_RENDERED))

    def _render(self, browser: Browser, name: str) -> _Rendered:
        try:
            browser.start()
            page = self.site.open(name)
            return _Rendered(as_drawn(page, browser).data if page else b"")
        except FalsetrailError as error:
            return _Rendered(b"", str(error))

    def _shown_by(self, page: Document, result: _Rendered) -> Details:
        if result.error:
            self._findings.append(catalogue.NOT_RENDERED.found(page.name, detail=result.error))
            return {}
        drawn = page.with_data(result.markup)
        after = contacts_of(self.known.of(drawn))
        self.known.add(after)
        counts = [
            Counter(match.value for match in locate_all(text_of(each), after))
            for each in (drawn, page)
        ]
        new = {c: [v for v in each if counts[0][v] > counts[1][v]] for c, each in after.items()}
        return self._note({c: each for c, each in new.items() if each}, drawn.text)

    def _named(self) -> Mapping[str, str]:
        """The named values, if the site asks for any: a script may compute which."""
        uses = {n: scripts.habits.names for n, scripts in self.pages.items()}
        uses |= {name: habits.names for name, habits in self._habits.items()}
        for file, names in uses.items():
            self._findings += (
                catalogue.NAMED_VALUE.found(file, detail=f"the name is {name!r}")
                for name in sorted(names - self.settings.values.keys() - {""})
            )
        return self.settings.values if any(uses.values()) else {}


def _as_details(contacts: Iterable[str]) -> Details:
    return merge(*({category_of(value): [value]} for value in contacts))
