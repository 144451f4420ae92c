"""Whether each of a page's ways to a guarded file reaches its original after the touch."""

from urllib.parse import unquote, urlsplit

from falsetrail.browser import Browser, LostPageError
from falsetrail.browser.tab import Tab
from falsetrail.document import Document
from falsetrail.html.originals import TARGETS, WAY, Table, digest_of, own_roots
from falsetrail.reading import Check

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


def reach_check(page: Document, table: Table, browser: Browser) -> Check:
    roots = own_roots(page, browser.site_url)
    hosts = {urlsplit(root).netloc.removeprefix("www.") for root in roots}

    async def fault(tab: Tab) -> str:
        def guarded(url: str) -> str:
            host = urlsplit(url).netloc.removeprefix("www.")
            return _guarded(url, page, table) if url.startswith(tab.origin) or host in hosts else ""

        tab.spoil(stay=True)
        before = await tab.page.evaluate(_GATHER, TARGETS)
        if table.waits:
            await tab.page.evaluate(_FOCUS_A_WAY, [url for url in before if guarded(url)])
        await tab.page.keyboard.press("Enter" if table.waits else "Shift")
        after = await tab.page.evaluate(_GATHER, TARGETS)
        for old, new in dict.fromkeys(zip(before, after, strict=True)):
            if not (name := guarded(old)):
                continue
            address = table.second_address(name)
            if not unquote(urlsplit(new).path).endswith(f"/{address}"):
                return f"a link to {name} still leads to its public address after a key press"
            is_whole = digest_of(page.asset(address) or b"") == table.digests[name]
            if not is_whole or not await tab.page.evaluate(_ANSWERS, new):
                return f"a link to {name} does not get its original"
        return ""

    try:
        return Check.of(NAME, "desktop", browser.visit(page, fault))
    except LostPageError as error:
        return Check(NAME, "desktop", "unknown", str(error))


def _guarded(url: str, page: Document, table: Table) -> str:
    """The guarded file that a URL of the site means, under whatever path the site is served."""
    path = unquote(urlsplit(url).path)
    if way := WAY.search(path):
        return next((name for name in table.moved if table.way(name) == way[0]), "")
    parts = path.strip("/").split("/")
    names = ("/".join(parts[skipped:]) for skipped in range(min(len(parts), 3)))
    name = next((n for n in names if n in table.digests or page.asset(n) is not None), "")
    return name if name in table.digests else ""
