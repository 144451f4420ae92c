"""Work out where a site is served, from its canonical links, its sitemap or its stylesheets."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from urllib.parse import unquote, urlsplit

from falsetrail.document import Document
from falsetrail.formats import format_named_by
from falsetrail.html.originals import own_roots
from falsetrail.html.references import root_on_host, stylesheet_urls
from falsetrail.settings import Settings
from falsetrail.site.files import Site

_LOCATION = re.compile(rb"<loc>\s*((?:https?://[\w.:-]+)?/[^\s<?#]*)")
#: The pages nearest to the root, and the first entries of a sitemap, are enough.
_MOST_TRIED = 8


def with_own_url(settings: Settings, site: Site) -> Settings:
    """Return the settings with the address that the site gives itself, unless they have one."""
    if settings.site_url or not site.is_folder:
        return settings
    names = (name for name in site.names if format_named_by(name) == "html")
    nearest = sorted(names, key=lambda name: (name.count("/"), "index." not in name, name))
    pages = list(filter(None, map(site.open_if_good, nearest[:_MOST_TRIED])))
    roots = (root for page in pages for root in own_roots(page, ""))
    # A home page that only leads to another page gives that one's address as its own.
    own = (
        r for r in roots if not _is_page(site, unquote(urlsplit(r).path).rsplit("/", 2)[-2] or "/")
    )
    url = next(own, "") or _in_sitemap(site)
    # What the pages load outranks what they say: a theme's example may still name its demo.
    if (path := next(_paths_loaded_from(pages), "")) and path != urlsplit(url).path:
        url = path
    if url in ("", "/"):
        return settings
    return replace(settings.with_site_url(url), is_site_url_given=False)


def _paths_loaded_from(pages: list[Document]) -> Iterator[str]:
    return filter(None, (root_on_host(page, stylesheet_urls(page)) for page in pages))


def _in_sitemap(site: Site) -> str:
    """Return the longest start of its entries after which each names a page of the site."""
    entries = islice(_LOCATION.finditer(site.assets.read("sitemap.xml") or b""), 50 * _MOST_TRIED)
    urls = [each[1].decode(errors="replace") for each in entries]
    shortest = min(urls, key=len, default="")
    host = len(shortest) - len(urlsplit(shortest).path)
    roots = [shortest[: host + each.end()] for each in re.finditer("/", shortest[host:])]
    counts = [
        sum(_is_page(site, unquote(url.removeprefix(root))) for url in urls) for root in roots
    ]
    return roots[counts.index(max(counts))] if roots and 2 * max(counts) > len(urls) else ""


def _is_page(site: Site, path: str) -> bool:
    names = (path, f"{path}index.html", f"{path}/index.html", f"{path}.html")
    return any((site.root / name.lstrip("/")).is_file() for name in names if path != "/")
