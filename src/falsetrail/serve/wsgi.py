"""The middleware for WSGI applications, such as Django's and Flask's."""

from collections.abc import Callable, Iterable
from contextlib import closing
from http.client import responses
from io import BytesIO
from itertools import chain
from typing import Any, cast
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.wsgi import ClosingIterator

from falsetrail.serve.exchange import Exchange, Middleware
from falsetrail.serve.kinds import START_BYTES
from falsetrail.serve.messages import Headers, Reply, Request


class wsgi(Middleware[WSGIApplication]):
    """A WSGI application, such as Django's or Flask's, with its replies protected.

    Args:
        app: The application to protect.
        secret: Seals the values into URLs. Give every server the same. Of several, the first seals
            and all open.
        details: The true details by category, as in `{"email": "jo@example.org"}`. A category that
            is given is not detected.
        also: More true details, in the same form. They add to those that are detected.
        config: The settings file. By default, the falsetrail.toml of the current folder.
        fields: The categories that get a decoy: "contact", "all", or a list. The contact details
            among them are hidden.
        level: "invisible" changes nothing for people. "reveal" shows a button in each value's
            place.
        prompt: Whether to add the hidden prompt with false details. By default, only if decoys, or
            `fields` beyond the contact details, ask for it.
        site_url: Where the site is served, such as "https://example.org/blog/".
        exclude: Patterns of paths whose replies are passed untouched.
        admin_paths: Patterns of the editors' pages, which are passed untouched.
        editor_cookies: Patterns of the names of cookies that mark an editor, who gets the pages
            untouched.
        lifetime: How long a value's URL works after the last cache must drop its page.
        on_error: What to do with a public reply that cannot be protected: "mask" puts neutral words
            in each value's place, "refuse" sends an error, and "pass" sends it as it is.
        longest_url: The most characters in a URL of ours.
        documents: "guarded" sends a public PDF, Word, CSV, vCard or calendar file without its
            values, and leads visitors to the original. "in-place" passes it untouched.
        feeds: Whether feeds, sitemaps and plain text lose the values.
        json: Patterns of the paths on which public JSON loses the values.

    Raises:
        FalsetrailError: For bad settings or a secret that is too short.

    Example:
        >>> def app(environ, start_response):
        ...     start_response("200 OK", [("Content-Type", "text/html")])
        ...     return [b"<p>Email: jo@example.org</p>"]
        >>> protected = falsetrail.wsgi(app, secret=secrets.token_hex(32))
        >>> reply = protected({"REQUEST_METHOD": "GET", "PATH_INFO": "/"}, lambda *_: None)
        >>> b"jo@example.org" in b"".join(reply)
        False
    """

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if (exchange := self._exchange(_request(environ))) is None:
            return self.app(environ, start_response)
        if isinstance(reply := exchange.next, Reply):
            start_response(_status_line(reply.status), list(reply.headers))
            return [reply.body]
        with closing(exchange):
            while isinstance(asked := exchange.next, Request):
                body = _Call(exchange, start_response).run(self.app, _environ(environ, asked))
                environ = environ | {"CONTENT_LENGTH": "", "wsgi.input": BytesIO()}
        return body


class _Call:
    """One call of the application."""

    def __init__(self, exchange: Exchange, start_response: StartResponse) -> None:
        self._exchange, self._start_response = exchange, start_response
        self._status, self._has_begun = "", False
        #: The server's own, once the reply has begun.
        self._write: Callable[[bytes], object]

    def run(self, app: WSGIApplication, environ: WSGIEnvironment) -> Iterable[bytes]:
        """Return the reply's body, unless the exchange has another request to ask."""
        exchange, body, due = self._exchange, cast(Iterable[bytes], ()), b""
        rest = iter(body)
        try:
            body = app(environ, self._start)
            self._peek(getattr(body, "filelike", None))
            if self._has_begun:
                return body  # As it is, so that the server can still send a file by itself.
            rest = iter(body)
            # A generator calls start_response only on the way to its first chunk.
            while not (self._status and exchange.next) and (chunk := next(rest, None)) is not None:
                due = self._take(chunk)
            if exchange.next is None:
                exchange.end()
        except BaseException as error:
            if self._status or not exchange.is_probing or not isinstance(error, Exception):
                _close(body)
                raise
            self._start("500 Internal Server Error", [])
        if not isinstance(reply := exchange.next, Reply):
            _close(body)
            return ()
        if not self._has_begun:
            self._begin(reply)
        # An application may put off its slow work until it is closed.
        chunks = chain([due], rest) if reply.goes_on else [reply.body]
        return ClosingIterator(chunks, lambda: _close(body))

    def _peek(self, file: Any) -> None:
        """Show the exchange the start of a file, and go back to there if the file passes."""
        if self._exchange.next is None and hasattr(file, "seekable") and file.seekable():
            at = file.tell()
            if self._take(file.read(START_BYTES)):
                file.seek(at)

    def _start(
        self, status: str, headers: list[tuple[str, str]], exc_info: Any = None
    ) -> Callable[[bytes], object]:
        if self._has_begun:
            return self._start_response(status, headers, exc_info)
        if not (self._status and self._exchange.next):
            self._status = status
            self._exchange.start(int(status[:3]), Headers(headers))
            self._take(b"")
        return lambda chunk: (due := self._take(chunk)) and self._write(due)

    def _take(self, chunk: bytes) -> bytes:
        """Return what is now due to the visitor of a reply that goes on."""
        if self._has_begun:
            return chunk
        if chunk and self._exchange.next is None:
            self._exchange.feed(chunk)
        if isinstance(reply := self._exchange.next, Reply) and reply.goes_on:
            self._begin(reply)
            return reply.body
        return b""

    def _begin(self, reply: Reply) -> None:
        is_same = self._status.startswith(str(reply.status))
        status = self._status if is_same else _status_line(reply.status)
        self._write = self._start_response(status, list(reply.headers))
        self._has_begun = True


def _close(body: Iterable[bytes]) -> None:
    if hasattr(body, "close"):
        body.close()


def _status_line(status: int) -> str:
    return f"{status} {responses.get(status, 'Unknown')}"


def _request(environ: WSGIEnvironment) -> Request:
    parts = (environ.get(key, "").encode("latin-1") for key in ("SCRIPT_NAME", "PATH_INFO"))
    mount, path = (each.decode(errors="replace") for each in parts)
    keys = (key for key in environ if key.startswith("HTTP_"))
    headers = Headers((key[5:].replace("_", "-"), environ[key]) for key in keys)
    method, query = environ["REQUEST_METHOD"], environ.get("QUERY_STRING", "")
    scheme, user = environ.get("wsgi.url_scheme", "http"), environ.get("REMOTE_USER")
    return Request(method, mount.rstrip("/"), path, query, headers, scheme, bool(user))


def _environ(environ: WSGIEnvironment, asked: Request) -> WSGIEnvironment:
    headers = {f"HTTP_{name.upper().replace('-', '_')}": value for name, value in asked.headers}
    rest = {key: value for key, value in environ.items() if not key.startswith("HTTP_")}
    if asked.file_name:
        name = asked.file_name.encode().decode("latin-1")
        rest["PATH_INFO"] = f"{rest['PATH_INFO'].rpartition('/')[0]}/{name}"
    return rest | headers | {"REQUEST_METHOD": asked.method, "QUERY_STRING": asked.query}
