"""Fetch one deployed page with its assets, and the documents and feeds that it names on its site.

This is no crawler: it follows no link to another page, and asks nothing of another host.
"""

import http.client
import re
import threading
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple
from urllib.parse import quote, unquote, urldefrag, urljoin, urlsplit

from falsetrail.document import Document, Format
from falsetrail.errors import FalsetrailError
from falsetrail.formats import all_formats, format_named_by, load_document
from falsetrail.html.references import asset_urls, link_urls, urls_in_asset
from falsetrail.html.versions import is_our_file
from falsetrail.limits import MAX_FILE_BYTES, MAX_UNPACKED_BYTES, MB

_SECONDS = 30
MOST_REQUESTS = 300
#: A visitor would be told the same. Any other error may be meant for us alone.
_ABSENT = (404, 410)

#: The rest of `MOST_REQUESTS` is for what the page asks for as it runs.
_MOST_ASSETS, _MOST_DOCUMENTS, _MOST_DECLARED = 200, 20, 10
_LINKED = (".pdf", ".docx", ".md", ".vcf", ".ics")
_MEDIA = (".mp4", ".webm", ".mov", ".mp3", ".ogg", ".wav")
_CONTENT_TYPES: dict[str, Format] = {"text/html": "html", "application/pdf": "pdf"}
_DATA_TYPE = re.compile(r"script|json|/xml|/(?:rss|atom)\+xml|text/(?:plain|csv|x-component)")


class Fetched(NamedTuple):
    #: After redirects.
    url: str
    content_type: str
    data: bytes


class _SameSiteRedirects(urllib.request.HTTPRedirectHandler):
    """A redirect may add https or www, and nothing else about the host."""

    def redirect_request(self, req: urllib.request.Request, *rest: Any) -> Any:
        if not same_site(rest[-1], req.full_url):
            raise OSError(f"it redirects to another site; to check that one, name {rest[-1]}")
        return super().redirect_request(req, *rest)


class SiteOrigin:
    """Fetches each URL of a deployed site once, so that every reader meets the same page."""

    def __init__(self, url: str) -> None:
        self.url = url
        self.blocked: dict[str, str] = {}
        #: By the URL that was asked for; for a failure, why, or "" where there is no such file.
        self.answers: dict[str, Fetched | str] = {}
        self._asking = threading.Lock()

    def owns(self, url: str) -> bool:
        return bool(same_site(url, self.url))

    def answer(self, url: str, accept: str = "*/*") -> tuple[str, bytes] | str:
        with self._asking:
            if url not in self.answers:
                self.answers[url] = self._ask(url, accept)
        found = self.answers[url]
        return found if isinstance(found, str) else (found.content_type, found.data)

    def _ask(self, url: str, accept: str) -> Fetched | str:
        if not self.owns(url):
            return "it is on another site"
        size = sum(len(each.data) for each in self.answers.values() if isinstance(each, Fetched))
        if len(self.answers) >= MOST_REQUESTS or size > MAX_UNPACKED_BYTES:
            return f"the limit is {MOST_REQUESTS} files and {MAX_UNPACKED_BYTES // MB} MB"
        try:
            return get(url, accept)
        except FalsetrailError as error:
            cause = error.__cause__
            is_absent = isinstance(cause, urllib.error.HTTPError) and cause.code in _ABSENT
            return "" if is_absent else str(getattr(cause, "reason", cause))


def is_url(target: str) -> bool:
    return target.lower().startswith(("http://", "https://"))


def same_site(link: str, base: str) -> str:
    """The absolute URL, or "" where it is on another site."""
    try:
        url = urldefrag(urljoin(base, link.strip())).url
        return url if is_url(url) and _site(url) == _site(base) else ""
    except ValueError:
        return ""


def get(url: str, accept: str = "*/*") -> Fetched:
    deadline = time.monotonic() + _SECONDS
    try:
        request = urllib.request.Request(
            quote(url, safe="%/:?&=#+@[];,"), headers={"User-Agent": "falsetrail", "Accept": accept}
        )
        opener = urllib.request.build_opener(_SameSiteRedirects)
        with opener.open(request, timeout=_SECONDS) as reply:
            data = bytearray()
            while chunk := reply.read1(MB):
                data += chunk
                if len(data) > MAX_FILE_BYTES or time.monotonic() > deadline:
                    raise OSError(f"over {MAX_FILE_BYTES // MB} MB or {_SECONDS} seconds")
            return Fetched(reply.url, reply.headers.get("Content-Type", ""), bytes(data))
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise FalsetrailError(f"{url}: cannot fetch: {getattr(error, 'reason', error)}") from error


def _site(url: str) -> str:
    return urlsplit(url).netloc.lower().removeprefix("www.")


def fetch_page(url: str, errors: list[str]) -> Iterator[tuple[str, Document]]:
    """The documents by URL. The named one is first; read it before asking for what it loads."""
    fetched = get(url)
    kind = _CONTENT_TYPES.get(fetched.content_type.partition(";")[0].strip().lower())
    page = _document(fetched, kind)
    if not page.is_page:
        yield url, page
        return
    origin = SiteOrigin(fetched.url)
    # The browser shows the page from loopback, where relative URLs are of its own origin.
    page = page.with_data(
        page.data.replace("{}://{}/".format(*urlsplit(origin.url)).encode(), b"/")
    )
    links = sorted({same_site(link, origin.url) for link in link_urls(page)})
    ours = [link for link in links if is_our_file(_name(link))]
    yield url, replace(page, assets=_assets(page, origin, ours), origin=origin)

    for asked, answer in list(origin.answers.items()):
        if isinstance(answer, Fetched) and _is_data(asked, answer):
            name = _name(asked)
            yield f"{url} ({name})", Document(name, "text", answer.data, is_loaded=True)
    declared = dict.fromkeys(same_site(each, origin.url) for each in _declared_urls(page))
    feeds = [each for each in declared if each and each not in origin.answers][:_MOST_DECLARED]
    linked = [link for link in links if urlsplit(link).path.lower().endswith(_LINKED)]
    for link in (*feeds, *linked[:_MOST_DOCUMENTS]):
        try:
            yield link, (_feed if link in feeds else _document)(get(link)._replace(url=link))
        except FalsetrailError as error:
            errors.append(str(error))
    if len(linked) > _MOST_DOCUMENTS:
        errors.append(f"{url}: links to over {_MOST_DOCUMENTS} documents; audit the site's folder")


def _feed(fetched: Fetched) -> Document:
    suffix = ".json" if "json" in fetched.content_type else ".xml"
    name = _name(fetched.url).removesuffix(".html").removesuffix(suffix)
    return Document(name + suffix, "text", fetched.data)


def _declared_urls(document: Document) -> list[str]:
    """The URLs of its feeds, its sitemap, and the API that gives its content."""
    page, urls = document.page, []
    for token in page.find("link"):
        said = {name: value for name, value, _ in page.attributes(token)}
        relations, kind = said.get("rel", "").lower().split(), said.get("type", "").lower()
        is_data = "alternate" in relations and re.search(r"json|(?<!xhtml\+)xml", kind)
        if is_data or {"sitemap", "https://api.w.org/"}.intersection(relations):
            urls.append(said.get("href", ""))
    return urls


def _document(fetched: Fetched, kind: Format | None = None) -> Document:
    name = _name(fetched.url)
    if kind and format_named_by(name) != kind:
        name += all_formats()[kind].suffixes[0]
    return load_document(name, fetched.data, kind=kind)


def _assets(page: Document, origin: SiteOrigin, ours: list[str]) -> dict[str, bytes]:
    declared = (same_site(each, origin.url) for each in _declared_urls(page))
    pending = [*ours, *(same_site(each, origin.url) for each in asset_urls(page))]
    seen, assets = {"", origin.url, *declared}, dict[str, bytes]()
    while pending and len(seen) < _MOST_ASSETS:
        if (asset := pending.pop(0)) in seen or _name(asset).lower().endswith(_MEDIA):
            continue
        seen.add(asset)
        # A visitor's browser does without a missing one too.
        if not isinstance(answer := origin.answer(asset), str):
            data = assets[_name(asset)] = answer[1]
            pending += (same_site(each, asset) for each in urls_in_asset(_name(asset), data))
    return assets


def _is_data(url: str, answer: Fetched) -> bool:
    if is_our_file(_name(url)) or b"\0" in answer.data[:4096]:
        return False
    return bool(_DATA_TYPE.search(answer.content_type)) or answer.data.startswith((b'{"', b"[{"))


def _name(url: str) -> str:
    path = unquote(urlsplit(url).path).lstrip("/")
    return path + "index.html" if path.endswith("/") or not path else path
