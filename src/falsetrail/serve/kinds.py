"""Tell what a reply is, by its headers, its path and its first bytes, and what is left alone."""

import json
import mimetypes
import posixpath
import re
from codecs import BOM_UTF8
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Literal, NamedTuple
from urllib.parse import unquote

from werkzeug.http import parse_options_header

from falsetrail.documents import can_guard
from falsetrail.limits import MAX_MARKUP_BYTES, MB
from falsetrail.serve import wordpress
from falsetrail.serve.messages import Headers, Request
from falsetrail.serve.setup import Setup
from falsetrail.settings import matches_path

#: The header in which an application says `off` for an editor's reply, or `on` for a public one.
SWITCH = "falsetrail"
#: With one of these, the server in front sends a file in the reply's place.
FILE_SENDING = ("x-accel-redirect", "x-sendfile", "x-lighttpd-send-file", "x-litespeed-location")
#: So much of a reply's start is enough to know its kind, and is searched if the reply passes.
START_BYTES = 65_536

_PAGE_TYPES = ("text/html", "application/xhtml+xml", "text/vnd.turbo-stream.html")
DOCUMENT_TYPES = {
    **dict.fromkeys(("application/pdf", "application/x-pdf"), ".pdf"),
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": ".docx",
    **dict.fromkeys(("text/vcard", "text/x-vcard", "text/directory"), ".vcf"),
    **dict.fromkeys(("text/csv", "application/csv", "text/comma-separated-values"), ".csv"),
    **{"text/calendar": ".ics", "text/tab-separated-values": ".tsv"},
}
_SIGNATURES = {b"%PDF-": ".pdf", b"BEGIN:VCARD": ".vcf", b"BEGIN:VCALENDAR": ".ics"}
_OFFICE = re.compile(rb"(?s)PK\x03\x04.{26}(?:\[Content_Types|_rels/|docProps/|word/|customXml/)")
_WORD = re.compile(rb"(?s)PK\x03\x04.{26}word/")
_ROOT = re.compile(
    rb"(?s)(?:\s|<\?[^>]*>|<!--(?:(?!-->).)*-->|<![A-Z][^>]*>)*<(?:\w+:)?([\w.-]+)[\s/>]"
)
_FEED_ROOTS = (b"rss", b"feed", b"urlset", b"sitemapindex")
_JSON = re.compile(r"(?:text|application)/(?:[\w.-]+\+)?json")
#: Scripts and styles name their libraries' authors, and are the same for each request.
MEDIA = re.compile(r"(?:image/(?!svg)|audio/|video/|font/)|.*(?:script|css|wasm|font|woff)")
# A server may read /admin/../people as /people, and some do so with "\" or "..;" too.
_LEADS_ELSEWHERE = re.compile(r"\.\.|\\|%")


class Kind(NamedTuple):
    #: People open a "document", so it is guarded. "data" is read by programs, and loses its values.
    treatment: Literal["page", "data", "document", "preview"]
    #: The suffix of such a file in a static site.
    suffix: str

    @property
    def most_bytes(self) -> int:
        if self == FEED:
            return 50 * MB  # What the standard allows a sitemap.
        return 20 * MB if self.treatment == "document" else MAX_MARKUP_BYTES

    def name_at(self, path: str) -> str:
        """Return the reply's name in a static copy of the site, which the settings match."""
        name = path.lstrip("/")
        return name if name and not name.endswith("/") else f"{name}index{self.suffix}"


PAGE, PDF = Kind("page", ".html"), Kind("document", ".pdf")
FEED, JSON, TEXT = Kind("data", ".xml"), Kind("data", ".json"), Kind("data", ".txt")


def kind_of(setup: Setup, request: Request, reply: Headers, start: bytes = b"") -> Kind | None:
    """Return None for a reply that passes as it is. `start` is of its unpacked body."""
    disposition, options = parse_options_header(reply.get("content-disposition"))
    is_download = disposition.lower() == "attachment"
    media_type, name = reply.media_type, options.get("filename") or request.path
    if sent := file_sent(reply):
        # Such a reply often keeps its framework's default type.
        vague = "" if media_type in _PAGE_TYPES else media_type
        name = sent if posixpath.splitext(sent)[1] else name
        media_type = _type_by_suffix(name) or vague
    suffix = posixpath.splitext(name)[1].lower()
    document = _document_suffix(start) or DOCUMENT_TYPES.get(media_type)
    if not document and media_type not in _PAGE_TYPES and not _JSON.fullmatch(media_type):
        document = suffix if suffix in DOCUMENT_TYPES.values() else ""
    if document or (is_download and media_type == "text/plain"):
        return Kind("document", document or ".txt") if setup.guards else None
    if media_type.startswith("image/") and wordpress.pdf_shown_at(request.path):
        return Kind("preview", suffix) if setup.guards else None
    if media_type in _PAGE_TYPES:
        return None if is_download else PAGE
    if setup.feeds and (feed := _feed_kind(media_type, start)):
        return feed
    # JSONP is the same data, as a script.
    is_data = _JSON.fullmatch(media_type) or ("javascript" in media_type and suffix != ".js")
    return JSON if is_data and clears_json(setup, request, reply) else None


def clears_json(setup: Setup, request: Request, reply: Headers) -> bool:
    paths = {request.path, request.mount + request.path, *wordpress.api_paths(request)}
    cleaned = (posixpath.normpath(f"/{path}").strip("/").lower() for path in paths)
    patterns = [pattern.lower() for pattern in setup.json]
    is_marked = "on" in reply.words(SWITCH)
    return bool(patterns) and (is_marked or any(matches_path(p, patterns) for p in cleaned))


def may_be_asked_for(setup: Setup, request: Request) -> bool:
    """Whether the reply to this request is likely to be one that we may change."""
    accepted = request.headers.get("accept").lower().replace("svg+xml", "")
    if "html" in accepted or "xml" in accepted or wordpress.pdf_shown_at(request.path):
        return True
    by_suffix = _type_by_suffix(request.path)
    if can_guard(request.path) or re.search("html|xml$|plain|csv|php", by_suffix):
        return "svg" not in by_suffix
    return clears_json(setup, request, Headers()) or (accepted in ("", "*/*") and not by_suffix)


def is_under(request: Request, patterns: Sequence[str]) -> bool:
    paths = {request.path.strip("/"), (request.mount + request.path).strip("/")}
    return any(matches_path(path, patterns) and not _LEADS_ELSEWHERE.search(path) for path in paths)


def is_for_editor(setup: Setup, request: Request, reply: Headers) -> bool:
    cookies = (each.strip() for each in ";".join(request.headers.all("cookie")).split(";"))
    return "off" in reply.words(SWITCH) or any(
        fnmatchcase(cookie if "=" in pattern else cookie.partition("=")[0], pattern)
        for cookie in cookies
        for pattern in setup.editor_cookies
    )


def file_sent(reply: Headers) -> str:
    """Return the name of the file that the server in front is told to send, or ""."""
    return unquote("".join(map(reply.get, FILE_SENDING)).partition("?")[0])


def is_json(body: bytes) -> bool:
    try:
        return json.loads(body.decode(errors="replace")) is not None
    except (ValueError, RecursionError):
        return False


def is_too_short(start: bytes, reply: Headers) -> bool:
    """Whether more of the body is needed to know its kind."""
    if start[:2] in (b"P", b"PK"):
        return not _WORD.search(start)
    start = _trimmed(start)
    if any(each.startswith(start[:20].upper()) for each in _SIGNATURES):
        return True
    return reply.media_type.endswith("xml") and not _ROOT.match(start)


def _document_suffix(start: bytes) -> str:
    if _OFFICE.match(start) and _WORD.search(start):
        return ".docx"
    start = _trimmed(start)[:20].upper()
    return next((suffix for each, suffix in _SIGNATURES.items() if start.startswith(each)), "")


def _feed_kind(media_type: str, start: bytes) -> Kind | None:
    if root := media_type.endswith("xml") and _ROOT.match(_trimmed(start)):
        is_feed = root[1] in _FEED_ROOTS or (root[1] == b"RDF" and b"purl.org/rss/" in start)
        return FEED if is_feed else None
    return {"text/plain": TEXT, "application/feed+json": JSON}.get(media_type)


def _type_by_suffix(name: str) -> str:
    return mimetypes.guess_type(f"a{posixpath.splitext(name)[1]}")[0] or ""


def _trimmed(start: bytes) -> bytes:
    """Drop a byte order mark and white space, and the zeros of UTF-16."""
    return start.replace(b"\0", b"").lstrip(BOM_UTF8 + b"\xff\xfe \t\r\n")
