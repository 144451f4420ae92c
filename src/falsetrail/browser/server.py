"""The only server that the browser can reach.

It is the browser's proxy for every address, loopback included. It answers for the documents on
show and refuses all else, so a page reaches neither the network nor another local service.
"""

import mimetypes
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import unquote, urlsplit

from falsetrail.document import Document

# Python's own table: Windows lets any program change the system's types for scripts and styles.
_TYPES = mimetypes.MimeTypes()


@dataclass
class Showing:
    """One document at one host name, under a content security policy."""

    document: Document
    policy: str = ""

    def file(self, path: str) -> tuple[str, bytes] | None:
        """The name and content for a URL's path."""
        parts = (path + "index.html" if path.endswith("/") else path).strip("/").split("/")
        # A site that was built for example.org/blog/ asks for /blog/style.css.
        for skipped in range(min(len(parts), 3)):
            name = "/".join(parts[skipped:])
            if (data := self.document.asset(name)) is not None:
                return name, data
        return None


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.showings: dict[str, Showing] = {}
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def handle_error(self, *_: Any) -> None:
        """A browser that leaves a page drops its connections; that is no fault."""

    def stop(self) -> None:
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        showing = self.server.showings.get(self.headers.get("Host", ""))
        if showing is None:
            return self._send(403, b"", {})
        path = unquote(urlsplit(self.path).path)
        found = showing.file(path)
        if found is None:
            return self._send(404, b"", {})
        name, data = found
        headers = {"Content-Type": _TYPES.guess_type(name)[0] or "application/octet-stream"}
        if name == showing.document.name:
            headers["Content-Type"] = f"text/html; charset={showing.document.decoded.encoding}"
        if showing.policy:
            headers["Content-Security-Policy"] = showing.policy
        return self._send(200, data, headers)

    def _send(self, status: int, body: bytes, headers: dict[str, str]) -> None:
        self.send_response(status)
        always = {"Content-Length": str(len(body)), "Cache-Control": "no-store"}
        for name, value in (headers | always).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        """Requests are not worth a line each."""
