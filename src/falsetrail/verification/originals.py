"""Check that a protected copy has each guarded file's original, and that its pages lead there."""

import filecmp
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from urllib.parse import unquote, urlsplit

from falsetrail.browser import Browser, LostPageError
from falsetrail.browser.tab import Tab
from falsetrail.document import Document
from falsetrail.formats import open_in
from falsetrail.html import originals
from falsetrail.html.policy import can_run_scripts
from falsetrail.html.references import resolve
from falsetrail.reading import SOURCE, Check
from falsetrail.site.guarded_files import table_in
from falsetrail.site.memory import Memory, Step
from falsetrail.verification.pairs import Pairing

_SOURCE = re.compile(r"""\ssrc=["']?([^\s"'>]+)""")


def check_originals(both: Pairing, browser: Browser, memory: Memory) -> Iterator[tuple[str, Check]]:
    """Yield each check with the file that it is about."""
    table, names = both.table, both.site.readable(both.settings)
    for name in (each for each in names if each in table.digests):
        yield name, Check.of(NAME, SOURCE, _fault_of_original(both, name))
    folders, first = [both.site.assets, both.published.assets], dict[str, str]()
    facts = ascii((table.script_name, both.settings.site_url))
    pages = [name for name in names if originals.may_be_a_page(name) and name not in table.moved]
    ways = Step("ways", partial(_ways, both), tuple[str, str], folders, lambda _: facts)
    for name, (fault, key) in zip(pages, memory.run(ways, pages), strict=True):
        if fault or key:
            yield name, Check.of(NAME, SOURCE, fault)
        if key:
            first.setdefault(key, name)

    def reach(name: str) -> Check:
        return _reach_check(open_in(both.published.assets, name, "html"), table, browser)

    opened = sorted(first.values())
    step = Step("reach", reach, Check, folders, lambda _: facts, lambda c: None if c.reason else c)
    yield from zip(opened, memory.run(step, opened), strict=True)


def _fault_of_original(both: Pairing, name: str) -> str:
    site, address = both.site, both.table.second_address(name)
    # In a folder that was protected before, the original is at its second address already.
    own = address if address in site.names and table_in(site) else name
    with suppress(OSError):
        is_same = filecmp.cmp(site.root / own, both.root / address, shallow=False)
        return "" if is_same else "the copy has another version of it"
    return "its original is missing from the copy"


def _ways(both: Pairing, name: str) -> tuple[str, str]:
    """Return a page's fault; or, if it leads to a guarded file, a key of its links and scripts."""
    url, table = both.settings.site_url, both.table
    original, page = both.site.open_if_good(name), both.published.open_if_good(name)
    if not original or not page or not original.is_page:
        return "", ""
    own = originals.TAG.findall(page.text)
    if not (own or originals.may_lead(original, table)) or not can_run_scripts(original, url):
        return "", ""
    linked = sorted({(e.name, e.root) for e in originals.links_to(original, table.digests, url)})
    files = [resolve(source, "") or "" for tag in own for source in _SOURCE.findall(tag)]
    if (linked or own) and not any(file.endswith(table.script_name) for file in files):
        return "the page lacks the script that leads there", ""
    scripts = sorted(both.site.loading.by_page.get(name, ["none"]))
    named = sorted(originals.named_by_scripts(original, table.digests))
    return "", ascii((linked, scripts, named)) if own else ""


NAME = "original"
_GATHER = """(targets) => {
  self.falsetrailWays ??= [...document.querySelectorAll(Object.keys(targets).join())];
  return falsetrailWays.map((way) => {
    const url = way.getAttribute(targets[way.localName]);
    return url && URL.canParse(url, document.baseURI) ? new URL(url, document.baseURI).href : "";
  });
}"""
# The page's own links may all be folded away.
_FOCUS_A_WAY = """([href = "#"]) => {
  const link = Object.assign(document.createElement("a"), { href, onclick: () => false });
  document.documentElement.appendChild(link).focus();
}"""
_ANSWERS = "(url) => fetch(url, { method: 'HEAD' }).then((reply) => reply.ok, () => false)"


def _reach_check(page: Document, table: originals.Table, browser: Browser) -> Check:
    """Check that each of the page's links to a guarded file gets its original after a key press."""
    roots = originals.own_roots(page, browser.site_url)
    hosts = {urlsplit(root).netloc.removeprefix("www.") for root in roots}

    async def fault(tab: Tab) -> str:
        def guarded(url: str) -> str:
            host = urlsplit(url).netloc.removeprefix("www.")
            return _guarded(url, page, table) if url.startswith(tab.origin) or host in hosts else ""

        tab.spoil(stay=True)
        before = await tab.page.evaluate(_GATHER, originals.TARGETS)
        if table.waits:
            await tab.page.evaluate(_FOCUS_A_WAY, [url for url in before if guarded(url)])
        await tab.page.keyboard.press("Enter" if table.waits else "Shift")
        after = await tab.page.evaluate(_GATHER, originals.TARGETS)
        for old, new in dict.fromkeys(zip(before, after, strict=True)):
            if not (name := guarded(old)):
                continue
            address = table.second_address(name)
            if not unquote(urlsplit(new).path).endswith(f"/{address}"):
                return f"a link to {name} still leads to its public address after a key press"
            is_whole = originals.digest_of(page.asset(address) or b"") == table.digests[name]
            if not is_whole or not await tab.page.evaluate(_ANSWERS, new):
                return f"a link to {name} does not get its original"
        return ""

    try:
        return Check.of(NAME, "desktop", browser.visit(page, fault))
    except LostPageError as error:
        return Check(NAME, "desktop", "unknown", str(error))


def _guarded(url: str, page: Document, table: originals.Table) -> str:
    """The guarded file that a URL of the site means, under whatever path the site is served."""
    path = unquote(urlsplit(url).path)
    if way := originals.WAY.search(path):
        return next((name for name in table.moved if table.way(name) == way[0]), "")
    parts = path.strip("/").split("/")
    names = ("/".join(parts[skipped:]) for skipped in range(min(len(parts), 3)))
    name = next((n for n in names if n in table.digests or page.asset(n) is not None), "")
    return name if name in table.digests else ""
