"""Check that a protected copy has each guarded file's original, and that its pages lead there."""

import filecmp
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from falsetrail.browser import Browser
from falsetrail.errors import FalsetrailError
from falsetrail.html.originals import links
from falsetrail.html.originals.reach import NAME, reach_check
from falsetrail.html.originals.table import TAG, Table
from falsetrail.html.output.markup import FOLDER
from falsetrail.html.policy import can_run_scripts
from falsetrail.html.references import resolve
from falsetrail.reading.protocol import SOURCE, Check
from falsetrail.settings import Settings
from falsetrail.site.contacts import readable_names
from falsetrail.site.files import Site
from falsetrail.site.guarded_files import table_in
from falsetrail.site.memory import Memory, Step

_SOURCE = re.compile(r"""\ssrc=["']?([^\s"'>]+)""")


class _Page(NamedTuple):
    #: None for a page that leads to no guarded file.
    check: Check | None = None
    #: Pages with the same key have the same links and scripts. One of them is opened.
    key: str = ""


@dataclass(frozen=True)
class Originals:
    site: Site
    copy: Site
    settings: Settings
    table: Table

    @classmethod
    def of(cls, site: Site, copy: Path, settings: Settings) -> "Originals":
        ours = sorted(path.relative_to(copy).as_posix() for path in copy.glob(f"{FOLDER}/*.js"))
        published = Site(copy, ours, is_folder=True)
        return cls(site, published, settings, table_in(published))

    def checks(self, browser: Browser, memory: Memory) -> Iterator[tuple[str, Check]]:
        """Yield each check with the file that it is about."""
        if not self.table:
            return
        names, folders = (
            readable_names(self.site, self.settings),
            [self.site.assets, self.copy.assets],
        )
        yield from ((name, self._bytes(name)) for name in names if name in self.table.digests)
        facts = ascii((self.table.script_name, self.settings.site_url))
        pages = [n for n in names if links.may_be_a_page(n) and n not in self.table.moved]
        first: dict[str, str] = {}
        step = Step("ways", self._source, _Page, folders, lambda _: facts)
        for name, (check, key) in zip(pages, memory.run(step, pages), strict=True):
            if check:
                yield name, check
            if check and check.outcome == "passed":
                first.setdefault(key, name)

        def reach(name: str) -> Check:
            page = self.copy.open(name)
            assert page
            return reach_check(page, self.table, browser)

        opened = sorted(first.values())
        yield from zip(
            opened,
            memory.run(_Reach("reach", reach, Check, folders, lambda _: facts), opened),
            strict=True,
        )

    def _bytes(self, name: str) -> Check:
        address = self.table.second_address(name)
        # In a folder that was protected before, the original is at its second address already.
        own = address if address in self.site.names and table_in(self.site) else name
        with suppress(OSError):
            is_same = filecmp.cmp(self.site.root / own, self.copy.root / address, shallow=False)
            return Check.of(NAME, SOURCE, "" if is_same else "the copy has another version of it")
        return Check.of(NAME, SOURCE, "its original is missing from the copy")

    def _source(self, name: str) -> _Page:
        site_url, table = self.settings.site_url, self.table
        with suppress(FalsetrailError):
            original, page = self.site.open(name), self.copy.open(name)
            if not original or not page or not original.is_page:
                return _Page()
            own = TAG.findall(page.text)
            if not (own or links.may_lead(original, table)) or not can_run_scripts(
                original, site_url
            ):
                return _Page()
            linked = sorted(
                {(k.name, k.root) for k in links.links_to(original, table.digests, site_url)}
            )
            files = [resolve(url, "") or "" for tag in own for url in _SOURCE.findall(tag)]
            if (linked or own) and not any(file.endswith(table.script_name) for file in files):
                return _Page(Check.of(NAME, SOURCE, "the page lacks the script that leads there"))
            scripts = sorted(self.site.loading.by_page.get(name, ["none"]))
            key = ascii((linked, scripts, sorted(links.named_by_scripts(original, table.digests))))
            return _Page(Check.of(NAME, SOURCE, ""), key) if own else _Page()
        return _Page()


class _Reach(Step[Check]):
    def for_storing(self, result: Check) -> Check | None:
        return result if result.outcome == "passed" else None
