"""Protect one whole reply that is a page, with the code of `protect`."""

import hashlib
import json
import math
import re
import time
from codecs import BOM_UTF8

from w3lib.encoding import http_content_type_encoding, read_bom

from falsetrail.document import Document
from falsetrail.engine.protector import Protector
from falsetrail.errors import FalsetrailError
from falsetrail.formats.html import policy
from falsetrail.formats.html.references import is_remote
from falsetrail.formats.html.v2.values import digest
from falsetrail.formats.registry import load_document
from falsetrail.limits import MAX_MARKUP_BYTES, MB
from falsetrail.markup.decoding import Decoded, decode
from falsetrail.serving import caching, compression, log
from falsetrail.serving.memo import Memo, Protected
from falsetrail.serving.messages import Headers, Reply, Request
from falsetrail.serving.store import FOLDER, Tokens, runtime_version
from falsetrail.serving.tokens import Sealer
from falsetrail.version import current_version

PAGE_TYPES = ("text/html", "application/xhtml+xml", "text/vnd.turbo-stream.html")
TOO_LARGE = f"larger than {MAX_MARKUP_BYTES // MB} MB, which is the limit"

_REMEMBERED_BYTES = 16 * MB
#: Tokens are renewed this often within their lifetime. In between, a page keeps its ETag.
_RENEWALS = 7
#: These describe the original's bytes. A digest of them would let a guess be tested.
_OF_THE_ORIGINAL = (
    *("accept-ranges", "last-modified", "transfer-encoding"),
    *("content-md5", "content-digest", "repr-digest", "digest"),
)
_POLICY = "content-security-policy"
_HASH = re.compile(r"'sha(?:256|384|512)-")
_SAMPLE = b'<body><p><a href="mailto:a@example.org">a@example.org</a>, phone +1 202 555 0100</p>'


class Pages:
    def __init__(
        self, protector: Protector, sealer: Sealer, lifetime: float, longest_url: int
    ) -> None:
        self._protector = protector
        self._sealer, self._lifetime, self._longest_url = sealer, lifetime, longest_url
        #: What bears on a result beside the reply itself, and so on its ETag.
        self._setup = digest(
            ascii((current_version(), protector, longest_url, runtime_version())), 32
        )
        self._memo = Memo(_REMEMBERED_BYTES)
        # A broken install must stop the server's start, not let each page pass unprotected.
        html = Headers([("content-type", "text/html")])
        self._protected(Request("GET", "", "/", "", Headers()), html, _SAMPLE, expires=0, salt=b"")

    def protect(self, request: Request, reply: Reply) -> Reply:
        """A FalsetrailError says why it cannot be done, and holds no true value."""
        if reply.status == 206:
            raise FalsetrailError("the application sends only a part of it")
        if not reply.body:
            return reply
        headers, coding = reply.headers, compression.coding_of(reply.headers)
        page = compression.unpack(reply.body, coding, MAX_MARKUP_BYTES + 1)
        if len(page) > MAX_MARKUP_BYTES:
            raise FalsetrailError(TOO_LARGE)
        expires = self._expiry(headers)
        named = ("content-type", _POLICY, f"{_POLICY}-report-only")
        context = self._setup, request.host, request.mount, request.path, expires, coding
        salt = hashlib.sha256(page).digest()
        key = hashlib.sha256(salt + ascii((context, *map(headers.get, named))).encode()).digest()
        if (done := self._memo.get(key)) is None:
            body = self._protected(request, headers, page, expires, salt)
            etag = f'W/"ft-{self._sealer.fingerprint(key)[:16].hex()}"'
            done = Protected(compression.pack(body, coding), etag) if body else Protected()
            self._memo.put(key, done)
        if not done.body:
            return reply
        body = compression.with_padding_of(reply.body, done.body, coding)
        ours = {"content-length": str(len(body)), "etag": done.etag}
        return Reply(reply.status, headers.without(*_OF_THE_ORIGINAL).having(ours), body)

    def _expiry(self, headers: Headers) -> int:
        """The lifetime counts from when no cache may show the page any more."""
        now, step = time.time(), self._lifetime / _RENEWALS
        last_shown = now + caching.seconds_in_caches(headers, now)
        return math.ceil(math.ceil((last_shown + self._lifetime) / step) * step)

    def _protected(
        self, request: Request, headers: Headers, page: bytes, expires: int, salt: bytes
    ) -> bytes:
        """Empty where nothing is to change."""
        decoded, name = _decoded(page, headers), _file_name(request.path)
        if _is_json(decoded.text):
            return b""
        try:
            # The mark outranks a <meta>, as the Content-Type does.
            document = load_document(name, BOM_UTF8 + decoded.text.encode(), kind="html")
            result = self._edited(request, headers, document, expires, salt)
        except FalsetrailError as error:
            raise FalsetrailError(str(error).replace(f"{name}: ", "")) from None
        if result is None or result.data == document.data:
            return b""
        if decoded.encoding == "utf-8":
            return decoded.byte_order_mark + result.data.removeprefix(BOM_UTF8)
        return decoded.encode(result.data.decode("utf-8-sig"))

    def _edited(
        self, request: Request, headers: Headers, document: Document, expires: int, salt: bytes
    ) -> Document | None:
        site_url = self._protector.settings.site_url or f"//{request.host}/"
        enforced = policy.permission(_policies(headers, _POLICY), site_url)
        nonces = policy.permission(_policies(headers, f"{_POLICY}-report-only")).nonces
        nonces |= policy.page_permission(document, site_url).nonces | enforced.nonces
        folder, origin = request.root + FOLDER, _origin_in_body(request, document)
        store = Tokens(self._sealer, expires, salt, folder, origin, nonces, self._longest_url)
        if not (details := self._protector.find(document)):
            return (
                None
                if enforced.remedies
                else self._protector.beside_served(document, site_url, store)
            )
        if enforced.remedies:
            remedies = " and ".join(enforced.remedies)
            raise FalsetrailError(f"its Content-Security-Policy blocks our files; {remedies}")
        is_pinned = any(map(_HASH.search, (headers.get(_POLICY), document.text)))
        defended = self._protector.protect_served(
            document, details, store, may_edit_scripts=not is_pinned
        )
        for left in defended.left:
            log.warn_once(log.where(request), f"a true {left.category} is left in {left.place}")
        return defended.document


def _decoded(page: bytes, headers: Headers) -> Decoded:
    """Bad bytes become what a browser shows, or one echoed in a page would lift its protection."""
    marked, mark = read_bom(page)
    stated = http_content_type_encoding(headers.all("content-type")[-1])
    encoding = marked or stated or decode(page).encoding
    return Decoded(page[len(mark or b"") :].decode(encoding, "replace"), encoding, mark or b"")


def _is_json(text: str) -> bool:
    """PHP calls everything HTML unless it is told otherwise."""
    try:
        return text.lstrip().startswith(("{", "[")) and json.loads(text) is not None
    except (ValueError, RecursionError):
        return False


def _file_name(path: str) -> str:
    """The page's name in a static copy of the site, which is what the settings' patterns match."""
    name = path.lstrip("/")
    return name if name and not name.endswith("/") else f"{name}index.html"


def _policies(headers: Headers, name: str) -> list[str]:
    return headers.get(name).split(",")


def _origin_in_body(request: Request, document: Document) -> str:
    bases = (document.page.attribute(token, "href") or "" for token in document.page.find("base"))
    return f"//{request.host}" if request.host and any(map(is_remote, bases)) else ""
