"""One site, served as it is, as `protect` writes it, and through the middleware."""

import contextlib
import mimetypes
import threading
from socketserver import ThreadingMixIn
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server

import falsetrail

SECRET = "a secret for the tests, which is long enough"


class _Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True

    def handle_error(self, *_):
        """A browser that leaves a page drops its connections."""


class _Quiet(WSGIRequestHandler):
    def log_message(self, *_):
        """Requests are not worth a line each."""


def files(folder, headers=()):
    """A static host that gives index.html for a folder which it lacks, as an app's host does."""

    def app(environ, start_response):
        path = folder / environ["PATH_INFO"].lstrip("/")
        if environ["PATH_INFO"].endswith("/"):
            path = (path if path.is_dir() else folder) / "index.html"
        if not path.is_file():
            start_response("404 Not Found", [])
            return [b""]
        kind = mimetypes.guess_type(path.name)[0] or "text/plain"
        start_response("200 OK", [("Content-Type", kind), ("Cache-Control", "no-store"), *headers])
        return [path.read_bytes()]

    return app


@contextlib.contextmanager
def hosting(app):
    with make_server("127.0.0.1", 0, app, _Server, _Quiet) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def behind_middleware(folder, settings="", headers=(), **options):
    config = folder.with_name("middleware.toml")
    config.write_text(settings)
    return falsetrail.wsgi(files(folder, headers), secret=SECRET, config=config, **options)
