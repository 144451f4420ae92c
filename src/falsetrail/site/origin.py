"""The server of a deployed page. The page may ask it for anything to read, and may ask no other."""

import http.client
import threading
import time
import urllib.error
import urllib.request
from typing import Any, NamedTuple
from urllib.parse import quote, urldefrag, urljoin, urlsplit

from falsetrail.errors import FalsetrailError
from falsetrail.limits import MAX_FILE_BYTES, MAX_UNPACKED_BYTES, MB

_SECONDS = 30
MOST_REQUESTS = 300
#: A visitor would be told the same. Any other error may be meant for us alone.
_ABSENT = (404, 410)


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
    """Each URL is asked for once, so that every reader meets the same page."""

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
