"""Requests and replies, the same under WSGI and ASGI, the rules of caches, and the log."""

import logging
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from threading import Lock
from typing import Self
from urllib.parse import quote

from cachetools import LRUCache, cached
from werkzeug.http import parse_date, parse_dict_header
from werkzeug.sansio.http import is_resource_modified

CONDITIONS = ("if-none-match", "if-modified-since")
_HOST = re.compile(r"[\w.:\[\]-]{1,260}", re.ASCII)
#: The names of headers that may say who a visitor is. Each application invents its own.
_CREDENTIAL = re.compile(
    r"(?i)(?!sec-|user-agent).*(?:cookie|auth|token|key|nonce|sess|[cx]srf|user|jwt|cert|secret)"
)
#: Such as CDN-Cache-Control and X-Accel-Expires, which outrank Cache-Control where known.
_FOR_CACHES = ("cache-control", "surrogate-control", "edge-control", "expires")
#: A part of a path can be an address or a number. So can the query, which is never logged.
_PLAIN_PART = re.compile(r"(?!(?:\D*\d){6})[\w.~-]{0,80}")
_logger = logging.getLogger("falsetrail")


class Headers(tuple[tuple[str, str], ...]):
    """Headers in their order and spelling. Look names up in lower case."""

    @classmethod
    def from_bytes(cls, pairs: Iterable[tuple[bytes, bytes]]) -> Self:
        return cls((name.decode("latin-1"), value.decode("latin-1")) for name, value in pairs)

    def to_bytes(self) -> list[tuple[bytes, bytes]]:
        return [(name.lower().encode("latin-1"), value.encode("latin-1")) for name, value in self]

    def all(self, name: str) -> list[str]:
        return [value.strip() for each, value in self if each.lower() == name]

    def get(self, name: str) -> str:
        return ", ".join(self.all(name))

    def words(self, name: str) -> list[str]:
        """Return the items of a header that is a list."""
        return [word.strip() for word in self.get(name).lower().split(",") if word.strip()]

    def without(self, *names: str) -> "Headers":
        return Headers(pair for pair in self if pair[0].lower() not in names)

    def having(self, values: dict[str, str]) -> "Headers":
        return Headers([*self.without(*values), *values.items()])

    @property
    def content_type(self) -> str:
        # Of several, browsers take the last.
        return (self.all("content-type") or [""])[-1]

    @property
    def media_type(self) -> str:
        return self.content_type.partition(";")[0].strip().lower()

    @property
    def coding(self) -> str:
        return ",".join(word for word in self.words("content-encoding") if word != "identity")


@dataclass(frozen=True)
class Request:
    method: str
    #: Where the application is mounted, and the rest of the path. Both are percent-decoded.
    mount: str
    path: str
    query: str
    headers: Headers
    scheme: str = "http"
    #: Whether the server in front has checked a login, which a visitor cannot forge.
    is_logged_in: bool = False
    #: In a request of ours for a neighbour of the visitor's file: the path's new last part.
    file_name: str = ""

    @property
    def root(self) -> str:
        """The site's root as a URL, without its last slash. Two first ones would name a host."""
        return quote(f"/{self.mount.lstrip('/')}").rstrip("/")

    @property
    def host(self) -> str:
        """The host and port; "" where the visitor sent none, or something else."""
        return host if _HOST.fullmatch(host := self.headers.get("host")) else ""

    @property
    def credentials(self) -> dict[str, str]:
        return {name.lower(): value for name, value in self.headers if _CREDENTIAL.match(name)}

    def has_current(self, reply: Headers) -> bool:
        """Whether the visitor has this reply already (RFC 9110, 13.1.2 and 13.1.3)."""
        tags, since = map(self.headers.get, CONDITIONS)
        return bool(tags or since) and not is_resource_modified(
            http_if_none_match=tags,
            http_if_modified_since=None if tags else since,
            etag=reply.get("etag"),
            last_modified=reply.get("last-modified") or None,
        )

    def as_get(self, *dropped: str) -> "Request":
        """Return a GET for the whole of the same address, without the `dropped` headers."""
        of_the_body = ("content-length", "content-type", "transfer-encoding", "expect")
        headers = self.headers.without("range", "if-range", *CONDITIONS, *of_the_body, *dropped)
        return replace(self, method="GET", headers=headers)

    def beside(self, name: str, query: str = "") -> "Request":
        """Return this request for another file of the same folder."""
        path = f"{self.path.rpartition('/')[0]}/{name}"
        return replace(self, path=path, query=query, file_name=name)

    def log_error(self, sentence: str) -> None:
        _logger.error("%s: %s", self._without_values(), sentence)

    def log_once(self, sentence: str) -> None:
        warn_once(self._without_values(), sentence)

    def _without_values(self) -> str:
        parts = (self.mount + self.path).split("/")[:12]
        return "/".join(part if _PLAIN_PART.fullmatch(part) else "*" for part in parts) or "/"


@cached(LRUCache(10_000), lock=Lock())
def warn_once(path: str, sentence: str) -> None:
    _logger.warning("%s: %s", path, sentence)


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Headers
    body: bytes = b""
    #: Whether the rest of the application's body follows, as it comes.
    goes_on: bool = False

    def private(self, rule: str = "", more: dict[str, str] | None = None) -> "Reply":
        """Keep it out of shared caches, whatever the application told any of them."""
        no_store = "no-store" in self.headers.words("cache-control")
        rule = rule or ("private, no-store" if no_store else "private, no-cache")
        rest = Headers(pair for pair in self.headers if not pair[0].lower().endswith(_FOR_CACHES))
        return replace(self, headers=rest.having({"cache-control": rule, **(more or {})}))


def own_reply(status: int, body: bytes, kind: str, headers: dict[str, str]) -> Reply:
    of_the_body = {"content-type": f"{kind}; charset=utf-8", "content-length": str(len(body))}
    fixed = {"cache-control": "no-store", "x-content-type-options": "nosniff"}
    return Reply(status, Headers((fixed | of_the_body | headers).items()), body)


def error_reply(status: int, sentence: str, **headers: str) -> Reply:
    return own_reply(status, f"{sentence}\n".encode(), "text/plain", headers)


def seconds_in_caches(headers: Headers, now: float) -> float:
    """Return the longest that a browser or a CDN may show this reply, stale ones included."""
    rules = [parse_dict_header(v.lower()) for n, v in headers if n.lower().endswith(_FOR_CACHES)]

    def longest(*names: str) -> int:
        numbers = (re.match("[0-9]{1,10}", each.get(n) or "") for each in rules for n in names)
        return max((int(each[0]) for each in numbers if each), default=0)

    expires = parse_date(headers.get("expires"))
    fresh = [longest("max-age", "s-maxage"), expires.timestamp() - now if expires else 0]
    if for_nginx := re.fullmatch("(@?)([0-9]{1,10})", headers.get("x-accel-expires")):
        fresh.append(int(for_nginx[2]) - (now if for_nginx[1] else 0))
    return max(fresh) + longest("stale-while-revalidate", "stale-if-error")
