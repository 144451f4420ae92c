"""Which other files a page needs or links to."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from urllib.parse import unquote

from falsetrail.document import Document, decode, once_per_document
from falsetrail.html import css

_ASSET_TAGS = "link script img source video audio track embed object iframe input image use body"
_ASSET_ATTRIBUTES = ("src", "href", "xlink:href", "poster", "data", "data-src", "background")
# Any quoted file name: it counts only if the file is there.
_IN_SCRIPTS = re.compile(
    r"""["'`]([\w./@~-]{1,200}\.(?:m?js|css|json|svg|png|jpe?g|webp|wasm))["'`]"""
)
_SCRIPTS = (".js", ".mjs")
_LONGEST_REMEMBERED = 300
_REMOTE = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:|//")
#: In the `_redirects` of Netlify and Cloudflare Pages.
_REWRITE = re.compile(r"(?m)^\s*/\S*[*:]\S*\s+/(\S*)\s+200")


def is_remote(url: str) -> bool:
    """Whether the URL names a scheme or a host."""
    return bool(_REMOTE.match(url.strip()))


@lru_cache(maxsize=4096)
def _joined(folder: str, url: str) -> str | None:
    path = unquote(re.split("[?#]", url.strip())[0])
    if not path or is_remote(url):
        return None
    return posixpath.normpath(posixpath.join(folder, path)).lstrip("/")


def resolve(url: str, referrer: str) -> str | None:
    """The path from the site's root that `url` means in the file `referrer`, if it is local."""
    joined = _joined if len(url) < _LONGEST_REMEMBERED else _joined.__wrapped__
    return joined(posixpath.dirname(referrer), url)


def to_root(name: str) -> str:
    """The relative URL of the site's root, so that the site works under any sub-path."""
    return "../" * name.count("/")


@once_per_document
def host_root(document: Document) -> str:
    """Return the site's path on its host, if the page may be served at other paths; else "".

    A single-page app is, so it names its scripts from the host's root, or has a rewrite rule.
    """
    page = document.page
    scripts = page.find("script")
    urls = [page.attribute(token, "src") or "" for token in scripts]
    for token in page.find("base")[:1] if scripts else ():
        base = page.attribute(token, "href") or ""
        urls += [posixpath.join(posixpath.dirname(base), url) for url in urls if url]
    if root := root_on_host(document, urls):
        return root
    rules = _REWRITE.findall(text_of_asset(document.asset("_redirects") or b"")) if scripts else ()
    return "/" if {document.name, document.name.removesuffix("index.html")} & set(rules) else ""


def root_on_host(document: Document, urls: Iterable[str]) -> str:
    """Return the site's path on its host, if one of these URLs names its file from there."""
    for url in (each for each in urls if re.match("/(?!/)", each)):
        for slash in re.finditer("/", url):
            if document.asset(unquote(url[slash.end() :].partition("?")[0])) is not None:
                return url[: slash.end()]
    return ""


def base_of(document: Document) -> str:
    """The file that the page's relative URLs count from."""
    for token in document.page.find("base"):
        href = document.page.attribute(token, "href") or ""
        if is_remote(href) or href.startswith("/"):
            return f"{_folder_at(document, href)}index.html"
        if href:
            return resolve(href + "index.html" * href.endswith(("/", ".")), document.name) or ""
    return document.name


def has_other_base(document: Document, site_url: str) -> bool:
    """Whether a <base> sends the page's relative URLs to a host that may not be the site's."""
    hrefs = (document.page.attribute(token, "href") for token in document.page.find("base"))
    href = next((each.strip() for each in hrefs if each is not None), "")
    hosts = {re.sub(r"^[^/]*//([^/?#]*).*", r"\1", url).lower() for url in (href, site_url)}
    return is_remote(href) and len(hosts) > 1


def _folder_at(document: Document, url: str) -> str:
    """The site may be served under a sub-path, so its folder is the longest tail that it has."""
    path = unquote(re.sub(r"^(?:[^/]*//[^/]*)?/?|[?#].*", "", url.strip()))
    folders = [each for each in path.split("/")[:-1] if each not in ("", ".", "..")]
    for start in range(len(folders)):
        tail = "/".join(folders[start:]) + "/"
        if document.name.startswith(tail) or document.asset(f"{tail}index.html") is not None:
            return tail
    return ""


def asset_urls(document: Document) -> Iterator[str]:
    """The URLs, as written, of what the page itself loads."""
    page = document.page
    for token in page.find(*_ASSET_TAGS.split()):
        attributes = {name: value for name, value, _ in page.attributes(token)}
        if attributes.get("rel", "").lower() not in ("canonical", "next", "prev", "me", "author"):
            yield from (attributes[name] for name in _ASSET_ATTRIBUTES if name in attributes)
    yield from srcset_urls(document)
    yield from (url for token in page.find("style") for url in css.urls(page.raw_text(token)))
    for token in page.tags_with("url("):
        yield from css.urls(page.attribute(token, "style") or "")
    for token in page.find("script"):
        yield from _IN_SCRIPTS.findall(page.source, *page.content(token))


def srcset_urls(document: Document) -> list[str]:
    """Return the URLs among which a browser chooses, in place of a picture's `src`."""
    sets = (document.page.attribute(t, "srcset") or "" for t in document.page.find("img", "source"))
    return [each.split()[0] for each in ",".join(sets).split(",") if each.strip()]


def link_urls(document: Document) -> list[str]:
    page = document.page
    return [page.attribute(token, "href") or "" for token in page.find("a", "area")]


def files_shown_with(document: Document) -> dict[str, bytes]:
    """Return the other files that showing a document needs. Only a page has any."""
    return local_assets(document, asset_urls(document)) if document.is_page else {}


def linked_files(document: Document) -> list[str]:
    """Return the paths from the root that a page's links lead to."""
    urls = link_urls(document) if document.is_page else []
    names = {resolve(url, base_of(document)) for url in urls}
    return sorted(name for name in names if name and name != document.name)


@lru_cache(maxsize=32)
def text_of_asset(data: bytes) -> str:
    """Decode a stylesheet or a script. Remembered, since a site's pages load the same few."""
    return decode(data).text


@lru_cache(maxsize=32)
def urls_in_asset(name: str, data: bytes) -> list[str]:
    """The URLs that a stylesheet or a script may load in turn."""
    if name.lower().endswith(_SCRIPTS):
        return _IN_SCRIPTS.findall(text_of_asset(data))
    return css.urls(text_of_asset(data)) if name.lower().endswith(".css") else []


def local_assets(
    document: Document,
    urls: Iterable[str],
    suffixes: tuple[str, ...] = ("",),
    urls_in: Callable[[str, bytes], Iterable[str]] = urls_in_asset,
) -> dict[str, bytes]:
    """Return the files with these suffixes at a page's `urls`, and those that they load."""
    base, seen, found = base_of(document), {document.name}, {}
    pending = [resolve(url, base) for url in urls]
    while pending:
        if (name := pending.pop()) and name not in seen and name.endswith(suffixes):
            seen.add(name)
            if (data := document.asset(name)) is not None:
                found[name] = data
                # A script's own requests count from the page, and its imports from the script.
                pending += (resolve(url, at) for url in urls_in(name, data) for at in (name, base))
    return found


@once_per_document
def local_scripts(document: Document) -> dict[str, bytes]:
    """The scripts that the page loads, and theirs, even if it was built for example.org/app/."""
    page = document.page
    urls = [page.attribute(token, "src") or "" for token in page.find("script")]
    urls += ["/" + url.split("/", 2)[2] for url in urls if re.match(r"/[^/]+/", url)]
    return local_assets(document, urls, _SCRIPTS)


@once_per_document
def local_stylesheets(document: Document) -> dict[str, bytes]:
    """The page's own stylesheets and those that they import, without their fonts and pictures."""
    urls = stylesheet_urls(document)
    return local_assets(document, urls, (".css",), lambda _, data: _imports(text_of_asset(data)))


def _imports(stylesheet: str) -> list[str]:
    return [url for _, url in css.hooks(stylesheet).imports]


def stylesheet_urls(document: Document) -> list[str]:
    page = document.page
    links = (t for t in page.find("link") if "stylesheet" in str(page.attribute(t, "rel")).lower())
    imported = (url for t in page.find("style") for url in _imports(page.raw_text(t)))
    return [*(page.attribute(token, "href") or "" for token in links), *imported]
