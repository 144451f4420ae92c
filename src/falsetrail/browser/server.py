"""What answers a page's requests.

The server is the browser's proxy for every address, loopback included. It answers for the
documents on show and refuses all else, so a page reaches neither the network nor a local service.
"""

import mimetypes
import secrets
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from falsetrail.document import Document, Origin

# Python's own table: Windows lets any program change the system's types for scripts and styles.
_TYPES = mimetypes.MimeTypes()
_TYPES.types_map[True].update({".js": "text/javascript", ".mjs": "text/javascript"})
_TYPES.types_map[True].update({".xhtml": "application/xhtml+xml", ".webp": "image/webp"})
#: What DevTools calls the requests whose answer could put a contact on the page.
_DRAWING = ("Script", "XHR", "Fetch", "EventSource", "Document")
BLANK_SVG = b'<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>'


class Reply(NamedTuple):
    status: int
    headers: dict[str, str]
    body: bytes = b""


class Host:
    """The site that one tab sees: the document on show, with its files."""

    document: Document
    #: The content security policy that it is served under.
    policy = ""

    def __init__(self, site_url: str = "", allows_remote: bool = False) -> None:
        # A site of its own, so that a stuck page does not share another tab's process.
        self.origin = f"http://falsetrail-{secrets.token_hex(8)}.localhost"
        self.site, self._allows_remote = urlsplit(site_url), allows_remote

    def reply(self, url: str) -> Reply:
        """Answer as a static host does."""
        path, prefix = unquote(urlsplit(url).path), unquote(self.site.path)
        # A site that was built for example.org/blog/ asks for /blog/style.css.
        parts = path.strip("/").split("/")
        stems = ["/".join(parts[skipped:]) for skipped in range(min(len(parts), 3))]
        if prefix:
            stems = [path[len(prefix) :].strip("/")] if f"{path}/".startswith(prefix) else []
        for stem in stems:
            index = f"{stem}/index.html".lstrip("/")
            for name in [index] if path.endswith("/") else [stem, f"{stem}.html"]:
                if self.document.asset(name) is not None:
                    return self.file(name)
            if self.document.asset(index) is not None:
                return Reply(301, {"Location": f"{urlsplit(url).path}/"})
        return Reply(404, {})

    def file(self, name: str) -> Reply:
        kind, is_page = _TYPES.guess_type(name)[0], name == self.document.name
        if is_page:
            markup = kind if kind == "application/xhtml+xml" else "text/html"
            kind = f"{markup}; charset={self.document.decoded.encoding}"
        headers = {"Content-Type": kind or "application/octet-stream"}
        headers |= {"Content-Security-Policy": self.policy} if self.policy else {}
        return Reply(200, headers, self.document.asset(name) or b"")

    def patterns(self) -> list[dict[str, str]]:
        """Return the requests that DevTools is to hold for `intercept`, beside navigations."""
        patterns = [{"urlPattern": "*"} if self.document.origin else {"resourceType": "Document"}]
        if self.site.netloc:
            patterns.append({"urlPattern": f"{self.site.geturl()}*"})
        if not self._allows_remote:
            patterns.append({"urlPattern": "https://*", "resourceType": "Image"})
        return patterns

    def intercept(self, request: dict[str, Any], kind: str) -> Reply | None:
        """Answer a request that the server would not. None leaves it to the server."""
        url, origin = request["url"], self.document.origin
        name = unquote(urlsplit(url).path).lstrip("/")
        # No host has yet the files that a protection added.
        is_new = name in self.document.assets and (name.startswith("falsetrail/") or ".ft-" in name)
        if origin and not is_new and (reply := self._from_origin(origin, request, kind)):
            return reply
        # A site names its own files by its public address too.
        if self.site.netloc and url.startswith(self.site.geturl()):
            return self.reply(url)
        # People get a remote picture, and not the description that stands for a blocked one.
        if kind == "Image" and url.startswith("https:") and not self._allows_remote:
            return Reply(200, {"Content-Type": "image/svg+xml"}, BLANK_SVG)
        return None

    def _from_origin(self, origin: Origin, request: dict[str, Any], kind: str) -> Reply | None:
        """Answer from the server of a deployed page, if the request is for that."""
        url = request["url"]
        if url.startswith(f"{self.origin}/"):
            url = "{}://{}".format(*urlsplit(origin.url)) + url.removeprefix(self.origin)
        if not origin.owns(url):
            if kind in _DRAWING and not (self._allows_remote and kind == "Script"):
                origin.blocked[url] = "it is on another site"
            return None
        # The page may name its own site in full, which is another origin here.
        allowed = {"Access-Control-Allow-Origin": self.origin}
        allowed["Access-Control-Allow-Credentials"] = "true"
        if request["method"] == "OPTIONS":
            asked = request["headers"].get("Access-Control-Request-Headers", "")
            return Reply(204, {**allowed, "Access-Control-Allow-Headers": asked})
        answer: tuple[str, bytes] | str = ""
        if request["method"] not in ("GET", "HEAD") or kind == "EventSource":
            answer = "falsetrail sends nothing but plain GET requests"
        elif kind != "Media" and not url.endswith("/favicon.ico"):
            answer = origin.answer(url, request["headers"].get("Accept", "*/*"))
        if not isinstance(answer, str):
            return Reply(200, {**allowed, "Content-Type": answer[0]}, answer[1])
        if answer and kind in _DRAWING:
            origin.blocked[url] = answer
        return Reply(403 if answer else 404, allowed)


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        #: By origin.
        self.hosts: dict[str, Host] = {}
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def handle_error(self, *_: Any) -> None:
        """A browser that leaves a page drops its connections; that is no fault."""


class _Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        host = self.server.hosts.get(f"http://{self.headers.get('Host')}")
        status, headers, body = host.reply(self.path) if host else Reply(403, {})
        self.send_response(status)
        always = {"Content-Length": str(len(body)), "Cache-Control": "no-store"}
        for name, value in (headers | always).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body if self.command == "GET" else b"")

    # Next's router asks so whether a page is there.
    do_HEAD = do_GET

    def log_message(self, *_: Any) -> None:
        """Requests are not worth a line each."""
