"""One request's way through the middleware. It decides; WSGI and ASGI only carry the bytes.

The application is asked `asked`. If the start of its answer `needs_asking_again`, it is dropped.
Otherwise it goes to `start`, its body to `hold` and `end`, until one of them returns the reply.
"""

import mimetypes
from dataclasses import replace

from falsetrail.errors import FalsetrailError
from falsetrail.limits import MAX_MARKUP_BYTES
from falsetrail.serving import caching, compression, log
from falsetrail.serving.exemptions import SWITCH, Exemptions
from falsetrail.serving.messages import Headers, Reply, Request, error_reply
from falsetrail.serving.pages import PAGE_TYPES, TOO_LARGE, Pages

_SAFE_METHODS = ("GET", "HEAD")
_WITHOUT_BODY = (204, 205, 304)
_OF_THE_BODY = ("content-type", "content-length", "content-encoding", "content-range")


class Exchange:
    def __init__(self, request: Request, pages: Pages, exempt: Exemptions, refuses: bool) -> None:
        self.request = self.asked = request
        self._pages, self._exempt, self._refuses = pages, exempt, refuses
        self._is_admin = exempt.is_admin(request)
        self._may_ask_again = request.method in _SAFE_METHODS
        self._status, self._headers, self._held = 0, Headers(), bytearray()
        #: Whether the application was spared the visitor's conditions, and we judge them.
        self._judges = self._may_ask_again and not self._is_admin and _may_be_for_a_page(request)
        if self._judges or not (self._may_ask_again or self._is_admin):
            self.asked = replace(request, headers=compression.asking_for_readable(request.headers))
        if self._judges:
            # Its 304 would keep alive a copy from before the protection, or with expired tokens.
            self.asked = replace(request, headers=self.asked.headers.without(*caching.CONDITIONS))

    def needs_asking_again(self, status: int, headers: Headers) -> bool:
        """Whether this is a page, or may be of one, that does not come whole and readable."""
        if not self._may_ask_again or self._is_left_alone(status, headers):
            return False
        if headers.media_type in PAGE_TYPES and status not in _WITHOUT_BODY:
            again = status == 206 or self.asked.method == "HEAD"
            again = again or not compression.is_readable(headers)
        else:
            again = status == 206 and headers.media_type in ("", "multipart/byteranges")
        # A refused range tells the length of the original, and so of its values.
        if again := again or (status == 416 and self._judges):
            whole = self.asked.headers.without("range", "if-range", "content-length")
            self.asked = replace(
                self.asked, method="GET", headers=compression.asking_for_readable(whole)
            )
            self._may_ask_again = False
        return again

    def start(self, status: int, headers: Headers) -> Reply | None:
        self._status, self._headers, self._held = status, headers.without(SWITCH), bytearray()
        if self._is_left_alone(status, headers):
            return Reply(status, self._headers, goes_on=True)
        is_download = headers.get("content-disposition").lower().startswith("attachment")
        if headers.media_type not in PAGE_TYPES or status in _WITHOUT_BODY or is_download:
            return self._for_visitor(Reply(status, self._headers, goes_on=True))
        if self._exempt.is_for_editor(self.request, headers):
            private = caching.uncached(self._headers, "private, no-store")
            return self._for_visitor(Reply(status, private, goes_on=True))
        if self._exempt.editor_cookies and "cookie" not in headers.words("vary"):
            self._headers = Headers([*self._headers, ("vary", "Cookie")])
        return None

    def hold(self, chunk: bytes) -> Reply | None:
        self._held += chunk
        if len(self._held) > MAX_MARKUP_BYTES:
            return self._give_up(FalsetrailError(TOO_LARGE), goes_on=True)
        return None

    def end(self) -> Reply:
        page = Reply(self._status, self._headers, bytes(self._held))
        try:
            return self._for_visitor(self._pages.protect(self.request, page))
        except Exception as error:  # A fault of ours must not take the site down.
            return self._give_up(error, goes_on=False)

    def _is_left_alone(self, status: int, headers: Headers) -> bool:
        # Under an admin path that a site lacks stands its public 404 page, footer and all.
        return self._is_admin and status != 404 and "on" not in headers.words(SWITCH)

    def _give_up(self, error: Exception, goes_on: bool) -> Reply:
        outcome = "refused with 503" if self._refuses else "sent unprotected"
        log.failure(self.request, outcome, error)
        if self._refuses:
            return self._for_visitor(error_reply(503, "This page cannot be shown just now."))
        headers = caching.uncached(self._headers, "no-store")
        return self._for_visitor(Reply(self._status, headers, bytes(self._held), goes_on))

    def _for_visitor(self, reply: Reply) -> Reply:
        """The reply to the method and the conditions that the visitor really sent."""
        is_found = reply.status in (200, 206) and self.request.method in _SAFE_METHODS
        is_ours_to_judge = self._judges or not reply.goes_on
        if (
            is_found
            and is_ours_to_judge
            and caching.is_unmodified(self.request.headers, reply.headers)
        ):
            return Reply(304, reply.headers.without(*_OF_THE_BODY))
        is_for_head = self.request.method != self.asked.method
        return Reply(reply.status, reply.headers) if is_for_head else reply


def _may_be_for_a_page(request: Request) -> bool:
    accepted = request.headers.get("accept").lower()
    if "html" in accepted:
        return True
    by_suffix = mimetypes.types_map.get("." + request.path.rpartition(".")[2].lower(), "")
    return accepted in ("", "*/*") and (not by_suffix or "html" in by_suffix or "php" in by_suffix)
