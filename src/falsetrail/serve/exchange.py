"""One request's way through the middleware. It decides; WSGI and ASGI only carry the bytes.

Pages are protected for everyone, since people lose nothing. Any other edit takes something away, so
it is made only where a stranger would get the same values. Credentials prove nothing, as a scraper
can send any: the application is asked once more without them, and the two replies are compared.
"""

import hashlib
import re
from collections.abc import Generator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Generic, TypeVar
from urllib.parse import unquote, urlsplit

from falsetrail.documents import can_guard
from falsetrail.limits import MB
from falsetrail.serve import bodies, kinds, own_files, wordpress
from falsetrail.serve.editor import Editor
from falsetrail.serve.kinds import JSON, PAGE, PDF, START_BYTES, SWITCH, TEXT, Kind
from falsetrail.serve.messages import CONDITIONS, Headers, Reply, Request, error_reply
from falsetrail.serve.setup import Edited, Setup
from falsetrail.serve.tokens import FOLDER

T = TypeVar("T")
#: Yields a request to get the head of its answer, or None to get more of the body.
Steps = Generator[Request | None, None, T]

_WITHOUT_BODY = (204, 205, 304)
_OF_THE_BODY = ("content-type", "content-length", "content-encoding", "content-range")
#: These describe the original's bytes. A digest of them would let a guess be tested.
_OF_THE_ORIGINAL = (
    *("accept-ranges", "etag", "last-modified", "transfer-encoding", "content-range"),
    *("content-md5", "content-digest", "repr-digest", "digest", *kinds.FILE_SENDING),
)
_IS_TEXT = re.compile(r"$|text/|multipart/|.*(?:json|xml|yaml|urlencoded)")
#: Of all the documents that one worker holds at once, waiting for their turn.
_MOST_HELD_BYTES = 200 * MB
_REFUSAL = error_reply(503, "This page cannot be shown just now.", **{"retry-after": "5"})


@dataclass(eq=False, repr=False)
class Middleware(Setup, Generic[T]):
    """What WSGI and ASGI share."""

    app: T

    def _exchange(self, request: Request) -> "Exchange | None":
        """Return None for an excluded path."""
        if root := unquote(urlsplit(self.settings.site_url).path).rstrip("/"):
            # A server in front may or may not have taken the site's path off.
            is_kept = not request.mount and f"{request.path}/".startswith(f"{root}/")
            path = request.path.removeprefix(root) if is_kept else request.path
            request = replace(request, mount=root, path=path)
        is_excluded = kinds.is_under(request, self.exclude) and not request.path.startswith(FOLDER)
        return None if is_excluded else Exchange(request, self)


class _BusyError(Exception):
    """The reply must be refused whatever `on_error` says, or a flood would lift the protection."""


class Exchange:
    """Ask the application `next` while that is a request, and send it once it is a reply.

    An answer goes to `start`. While `next` is None, its body goes to `feed`, and then to `end`.
    """

    def __init__(self, request: Request, setup: Setup) -> None:
        request, self._wants_original = own_files.without_token(request, setup.sealer)
        self._setup, self._request, self._first = setup, request, request
        is_admin = kinds.is_under(request, setup.admin_paths) and not wordpress.is_ajax(request)
        self._is_admin, self._is_safe = is_admin, request.method in ("GET", "HEAD")
        #: Whether the application is spared the visitor's conditions, and we judge them. Its 304
        #: would keep alive a copy from before the protection, or with expired tokens.
        self._judges = self._is_safe and not is_admin and kinds.may_be_asked_for(setup, request)
        if self._judges or not (self._is_safe or self._is_admin):
            # No method but GET has ranges, and we could not ask again for the whole.
            spared = request.headers.without(*CONDITIONS if self._is_safe else ["range"])
            self._first = bodies.asking_for_readable(replace(request, headers=spared))
        self._status, self._headers, self._held, self._has_ended = 0, Headers(), bytearray(), False
        #: Whether the latest request is a question of ours, whose failure is not the visitor's.
        self.is_probing = self.is_document = self._was_partial = False
        self.next: Request | Reply | None = None
        self._steps = self._run()
        self._advance()

    def start(self, status: int, headers: Headers) -> None:
        if self.next is None and not self.is_probing:  # WSGI may replace an answer by an error.
            self._steps = self._run()
            next(self._steps)
        self._status, self._headers, self._held = status, headers, bytearray()
        self._has_ended = False
        self._advance()

    def feed(self, chunk: bytes) -> None:
        self._held += chunk
        self._advance()

    def end(self) -> None:
        """Finish with a whole answer. This is the slow step."""
        self._has_ended = True
        self._advance()

    def close(self) -> None:
        self._setup.held.pop(self, None)

    def _advance(self) -> None:
        try:
            self.next = next(self._steps)
        except StopIteration as stop:
            self.next = self._for_visitor(stop.value)
        except _BusyError as error:
            self._request.log_once(f"refused with 503: {error}")
            self.next = self._for_visitor(_REFUSAL)

    def _run(self) -> Steps[Reply]:
        request, setup = self._request, self._setup
        if request.path.startswith(FOLDER):
            return own_files.answer(request, setup)
        yield self._first
        # Under an admin path that a site lacks stands its public 404 page, footer and all.
        if self._is_admin and self._status != 404 and "on" not in self._headers.words(SWITCH):
            return (yield from self._passed("it is under an admin path, and open to anyone"))
        if self._version() in setup.memo:
            return self._answer
        if self._is_safe and self._is_partial():
            self._was_partial = True
            yield bodies.asking_for_readable(request.as_get())
        if self._wants_original and (location := self._headers.get("location")):
            moved = own_files.redirected(request, location, setup.sealer)
            self._headers = self._answer.private("private", {"location": moved}).headers
        if (kind := (yield from self._kind())) is None:
            if self._was_partial and (version := self._version()):
                setup.once(version, Edited)
            return (yield from self._passed(_why_it_passes(self._headers)))
        if kinds.is_for_editor(setup, request, self._headers):
            return (yield from self._whole(self._answer)).private("private, no-store")
        if self._wants_original and _has_original(kind, self._headers):
            unlisted = {"x-robots-tag": "noindex, noarchive"}
            return (yield from self._whole(self._answer)).private(more=unlisted)
        if kind != PAGE and self._is_theirs(kind):
            return (yield from self._passed("it answers a request that is not a GET")).private()
        if setup.editor_cookies and "cookie" not in self._headers.words("vary"):
            self._headers = Headers([*self._headers, ("vary", "Cookie")])
        return (yield from self._protected(kind))

    def _protected(self, kind: Kind) -> Steps[Reply]:
        request, version = self._request, self._version()
        reply = yield from self._read(kind)
        if kind.treatment == "preview":
            done = yield from self._preview(reply, kind)
        else:
            done = Editor(self._setup, request, reply, kind).edit()
        if not done.body and not done.problem:
            if kind.treatment == "document" and version and reply.body:
                self._setup.once(version, Edited)
            return reply if kind == PAGE else (yield from self._whole(reply))
        if not (yield from self._is_public(reply, kind, done)):
            return (yield from self._whole(reply)).private()
        if not done.problem:
            return _with_body(reply, done.body, done.etag)
        if (on_error := self._setup.on_error) == "pass":
            request.log_error(f"sent unprotected: {done.problem}")
            return (yield from self._whole(reply)).private("no-store")
        masked = self._masked(reply, kind, done) if on_error == "mask" else None
        outcome = "sent with neutral words" if masked else "refused with 503"
        request.log_error(f"{outcome}: {done.problem}")
        return masked.private("no-store") if masked else _REFUSAL

    def _masked(self, reply: Reply, kind: Kind, done: Edited) -> Reply | None:
        if done.body:
            return _with_body(reply, done.body)
        if kind.treatment == "document" and can_guard(kind.suffix):
            media_type = next(t for t, each in kinds.DOCUMENT_TYPES.items() if each == kind.suffix)
            headers = reply.headers.without("content-encoding").having({"content-type": media_type})
            page = Editor(self._setup, self._request, reply, kind).single_page()
            return _with_body(Reply(200, headers), page)
        if _has_original(kind, reply.headers):
            return error_reply(303, "See the link.", location=own_files.way_url(self._request))
        return None

    # Whose reply it is

    def _is_theirs(self, kind: Kind) -> bool:
        """Whether a reply that is no page is the visitor's own, with no need to ask."""
        request = self._request
        if "on" in self._headers.words(SWITCH):
            return False
        # Servers give a stored file or a feed, which have a date, to any method.
        is_read = self._is_safe or self._headers.get("last-modified")
        if request.is_logged_in or is_read or wordpress.asks_to_read(request):
            return request.is_logged_in
        return bool(request.credentials) or kind != JSON

    def _is_public(self, reply: Reply, kind: Kind, done: Edited) -> Steps[bool]:
        """Whether the edit is to be made: it loses nothing, or a stranger gets the same values."""
        request, credentials = self._request, self._request.credentials
        is_a_strangers = not credentials and (self._is_safe or kind in (PAGE, JSON))
        if is_a_strangers or "on" in reply.headers.words(SWITCH) or kind.treatment == "preview":
            return True
        if reply.goes_on and not self._is_safe:  # It could not be asked for again.
            return kind == PAGE
        if kind == PAGE and wordpress.is_ajax(request):
            # WordPress's editors save what they get here, and a POST cannot be asked again.
            yield from self._probe(wordpress.login_check(request))
            return self._status != 200 or not request.path.endswith(".php")
        if kind == PAGE and not (done.problem and self._is_safe):
            return True
        yield from self._probe(request.as_get(*credentials))
        if self._status != reply.status or (yield from self._kind()) != kind:
            return False
        theirs = Editor(self._setup, request, (yield from self._read(kind)), kind).edit()
        if not done.values:
            return bool(theirs.problem if done.problem else theirs.body)
        # A value that a made-up cookie put into the reply does not show a login.
        sent = unquote(" ".join(credentials.values())).lower()
        own = {value for value in done.values if value.lower() not in sent}
        return own <= theirs.values and not done.values.isdisjoint(theirs.values)

    def _probe(self, request: Request) -> Steps[None]:
        self.is_probing = True
        yield bodies.asking_for_readable(request)
        if self._status in (429, 502, 503, 504):
            raise _BusyError("the application was too busy to say whether the reply is public")

    def _preview(self, reply: Reply, kind: Kind) -> Steps[Edited]:
        asked = self._request.as_get("accept-encoding", *self._request.credentials)
        yield from self._probe(asked := asked.beside(wordpress.pdf_shown_at(asked.path)))
        if self._status != 200:
            return Edited()
        pdf = Editor(self._setup, asked, (yield from self._read(PDF)), PDF)
        if not (copy := pdf.single_page() if (done := pdf.edit()).problem else done.body):
            return Edited()
        editor, digest = Editor(self._setup, self._request, reply, kind), hashlib.sha256(copy)
        with self._setup.turn:
            return editor.once(digest.digest(), lambda old: Edited(wordpress.redrawn(old, copy)))

    # Reading the answer

    @property
    def _answer(self) -> Reply:
        return Reply(self._status, self._headers, bytes(self._held), not self._has_ended)

    def _start(self, most: int = START_BYTES) -> bytes:
        return bodies.start_of(self._held, self._headers.coding, most)

    def _is_partial(self) -> bool:
        """Whether the answer may be of something that we edit, and is not whole and readable."""
        headers = self._headers
        kind = kinds.kind_of(self._setup, self._request, headers)
        if self._status in _WITHOUT_BODY or self._status == 416:
            # A refused range tells the length of the original, and so of its values.
            return self._status == 416 and self._judges
        is_stream = re.search("json|event-", headers.media_type)
        if not kind and (is_stream or kinds.MEDIA.match(headers.media_type)):
            return False
        is_head = self._request.method == "HEAD" and bool(kind or "xml" in headers.media_type)
        return self._status == 206 or is_head or headers.coding not in bodies.READABLE_CODINGS

    def _kind(self) -> Steps[Kind | None]:
        headers = self._headers
        if self._status in _WITHOUT_BODY or headers.media_type == "text/event-stream":
            return None
        while headers.coding in bodies.READABLE_CODINGS and not self._has_ended:
            if len(self._held) >= START_BYTES or not kinds.is_too_short(self._start(), headers):
                break
            yield None
        kind = kinds.kind_of(self._setup, self._request, headers, self._start())
        # PHP calls everything HTML unless it is told otherwise.
        if kind == PAGE and self._start().lstrip().startswith((b"{", b"[")):
            yield from self._read(kind)
            if kinds.is_json(self._start(kind.most_bytes)):
                return JSON if kinds.clears_json(self._setup, self._request, headers) else None
        return None if kind and kind.treatment == "document" and self._status >= 300 else kind

    def _read(self, kind: Kind) -> Steps[Reply]:
        """Hold the whole answer. One that is too large comes back unfinished."""
        self.is_document = kind.treatment in ("document", "preview")
        length, held = self._headers.get("content-length"), self._setup.held
        size = int(length[:18]) if length.isdecimal() else 0
        while not self._has_ended and max(size, len(self._held)) <= kind.most_bytes:
            if self.is_document:
                held[self] = len(self._held)
                if sum(held.values()) > _MOST_HELD_BYTES:
                    raise _BusyError("too many documents at once")
            yield None
        reply = self._answer
        if self._has_ended and kind != PAGE:
            self._held = bytearray()
        return reply

    def _version(self) -> tuple[object, ...] | None:
        """Name this version of a file, so that one without values can stream and keep ranges."""
        request, headers = self._request, self._headers
        length = headers.get("content-range").rpartition("/")[2] or headers.get("content-length")
        validators = headers.get("etag"), headers.get("last-modified")
        if not length or not any(validators) or "cookie" in headers.words("vary"):
            return None
        address = hashlib.sha256(ascii((request.host, request.path, request.query)).encode())
        return address.digest(), length, headers.coding, *validators

    # Sending the application's own reply

    def _whole(self, reply: Reply) -> Steps[Reply]:
        """Return it unedited. Ask again if its rest was dropped, or the visitor wants a range."""
        wants_range = self._was_partial and self._request.headers.get("range")
        if self._is_safe and (wants_range or (reply.goes_on and self.is_probing)):
            self.is_probing = False
            yield self._first
            return self._answer
        return _REFUSAL if reply.goes_on and self.is_probing else reply

    def _passed(self, cause: str) -> Steps[Reply]:
        """Return it unedited, and tell the log if a stranger gets a contact from it."""
        request, headers = self._request, self._headers
        is_own = request.is_logged_in or request.credentials or "off" in headers.words(SWITCH)
        if is_own or self._status in _WITHOUT_BODY or kinds.MEDIA.match(headers.media_type):
            return (yield from self._whole(self._answer))
        if headers.coding not in bodies.READABLE_CODINGS:
            request.log_once(f"passes unread, compressed with neither gzip nor deflate: {cause}")
        elif kinds.file_sent(headers) or not _IS_TEXT.match(headers.media_type):
            request.log_once(f"passes unread and may hold a contact: {cause}")
        else:
            # A stream, which has no length, must not be held up.
            has_length = headers.get("content-length")
            while has_length and not self._has_ended and len(self._held) < START_BYTES:
                yield None
            with suppress(Exception):  # No fault of ours may break off such a reply.
                editor = Editor(self._setup, request, self._answer, TEXT)
                if editor.holds_a_contact(self._start().decode(errors="replace")):
                    request.log_once(f"passes unprotected with a contact in it: {cause}")
        return (yield from self._whole(self._answer))

    def _for_visitor(self, reply: Reply) -> Reply:
        """Fit the reply to the method and the conditions that the visitor really sent."""
        self.close()
        headers = reply.headers.without(SWITCH)
        is_ours_to_judge = self._judges or self._was_partial or not reply.goes_on
        is_found = reply.status in (200, 206) and self._is_safe
        if is_found and is_ours_to_judge and self._request.has_current(headers):
            return Reply(304, headers.without(*_OF_THE_BODY, *kinds.FILE_SENDING))
        is_head = self._request.method == "HEAD"
        return Reply(reply.status, headers) if is_head else replace(reply, headers=headers)


def _has_original(kind: Kind, headers: Headers) -> bool:
    """Whether people open such a reply as a file, so that a token gets them its original."""
    return kind.treatment == "document" or kind == TEXT or bool(kinds.file_sent(headers))


def _with_body(reply: Reply, body: bytes, etag: str = "") -> Reply:
    body = bodies.with_padding_of(reply.body, body, reply.headers.coding)
    ours = {"content-length": str(len(body))} | ({"etag": etag} if etag else {})
    return Reply(reply.status, reply.headers.without(*_OF_THE_ORIGINAL).having(ours), body)


def _why_it_passes(headers: Headers) -> str:
    if headers.get("content-disposition").lower().startswith("attachment"):
        return "it is a download"
    if not re.fullmatch(r"[\w/+.-]{1,90}", headers.media_type):
        return "it has no Content-Type that we can read"
    if "json" in headers.media_type or headers.media_type == "text/html":
        return "it is JSON, and the setting json does not name its path"
    return f"its type is {headers.media_type}"
