"""Fetch one deployed page with its own assets, and the documents that it links to on its site.

This is no crawler: it follows no link to another page, and asks nothing of another host.
"""

import http.client
import time
import urllib.request
from dataclasses import replace
from typing import Any
from urllib.parse import quote, unquote, urldefrag, urljoin, urlsplit

from falsetrail.document import Document, Format
from falsetrail.errors import FalsetrailError
from falsetrail.formats.html.references import asset_urls, link_urls, local_assets, urls_in_asset
from falsetrail.formats.opening import format_named_by, load_document
from falsetrail.limits import MAX_FILE_BYTES, MAX_UNPACKED_BYTES, MB

_SECONDS = 30
_MOST_ASSETS, _MOST_DOCUMENTS = 200, 20
_LINKED = (".pdf", ".docx", ".md", ".vcf")
_MEDIA = (".mp4", ".webm", ".mov", ".mp3", ".ogg", ".wav")
_CONTENT_TYPES: dict[str, Format] = {"text/html": "html", "application/pdf": "pdf"}


class _SameSiteRedirects(urllib.request.HTTPRedirectHandler):
    """A redirect may add https or www, and nothing else about the host."""

    def redirect_request(self, req: urllib.request.Request, *rest: Any) -> Any:
        if _site(rest[-1]) != _site(req.full_url):
            raise OSError(f"it redirects to another site; to check that one, name {rest[-1]}")
        return super().redirect_request(req, *rest)


def is_url(target: str) -> bool:
    return target.lower().startswith(("http://", "https://"))


def fetch_page(url: str) -> tuple[dict[str, Document], list[str]]:
    """The documents by URL, the named one first, and a message for each that could not be read."""
    final, content_type, data = _get(url)
    page = _document(final, data, _CONTENT_TYPES.get(content_type))
    if page.format != "html":
        return {url: page}, []
    origin = "{}://{}/".format(*urlsplit(final))
    # The browser shows the page from loopback, where only relative URLs find its assets.
    page = page.with_data(page.data.replace(origin.encode(), b"/"))
    documents, errors = {url: replace(page, assets=_assets(page, final))}, []
    for name, data in local_assets(documents[url]).items():
        if name.endswith((".js", ".xml")):
            documents[f"{url} ({name})"] = Document(name, "text", data)
    targets = (_same_site(link, final) for link in link_urls(page))
    linked = sorted({link for link in targets if urlsplit(link).path.lower().endswith(_LINKED)})
    for link in linked[:_MOST_DOCUMENTS]:
        try:
            documents[link] = _document(link, _get(link)[2])
        except FalsetrailError as error:
            errors.append(str(error))
    if len(linked) > _MOST_DOCUMENTS:
        errors.append(f"{url}: links to over {_MOST_DOCUMENTS} documents; audit the site's folder")
    return documents, errors


def _document(url: str, data: bytes, kind: Format | None = None) -> Document:
    name = _name(url)
    if kind == "html" and format_named_by(name) != "html":
        name += ".html"
    return load_document(name, data, kind=kind)


def _assets(page: Document, url: str) -> dict[str, bytes]:
    pending = [_same_site(each, url) for each in asset_urls(page)]
    seen, assets = {"", url}, dict[str, bytes]()
    while (
        pending and len(seen) < _MOST_ASSETS and sum(map(len, assets.values())) < MAX_UNPACKED_BYTES
    ):
        if (asset := pending.pop(0)) in seen or _name(asset).lower().endswith(_MEDIA):
            continue
        seen.add(asset)
        try:
            data = assets[_name(asset)] = _get(asset)[2]
        except FalsetrailError:
            continue  # A visitor's browser does without it too.
        pending += (_same_site(each, asset) for each in urls_in_asset(_name(asset), data))
    return assets


def _name(url: str) -> str:
    path = unquote(urlsplit(url).path).lstrip("/")
    return path + "index.html" if path.endswith("/") or not path else path


def _site(url: str) -> str:
    return urlsplit(url).netloc.lower().removeprefix("www.")


def _same_site(link: str, base: str) -> str:
    """The absolute URL, or "" where it is on another site."""
    try:
        url = urldefrag(urljoin(base, link.strip())).url
        return url if is_url(url) and _site(url) == _site(base) else ""
    except ValueError:
        return ""


def _get(url: str) -> tuple[str, str, bytes]:
    deadline = time.monotonic() + _SECONDS
    try:
        request = urllib.request.Request(
            quote(url, safe="%/:?&=#+@[];,"), headers={"User-Agent": "falsetrail"}
        )
        with urllib.request.build_opener(_SameSiteRedirects).open(
            request, timeout=_SECONDS
        ) as reply:
            data = bytearray()
            while chunk := reply.read1(MB):
                data += chunk
                if len(data) > MAX_FILE_BYTES or time.monotonic() > deadline:
                    raise OSError(f"over {MAX_FILE_BYTES // MB} MB or {_SECONDS} seconds")
            return reply.url, reply.headers.get_content_type(), bytes(data)
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise FalsetrailError(f"{url}: cannot fetch: {getattr(error, 'reason', error)}") from error
