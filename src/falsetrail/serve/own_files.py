"""Answer requests for our own files, from nothing but their URLs and the secret.

Beside the runtime and the files of `tokens`, these lead from a guarded document to its original:

    /_falsetrail/documents.js                  in a page that names a document. It holds the pass
    /_falsetrail/original?PASS&to=ADDRESS      where a visitor's action points each such link
    ADDRESS?falsetrail=TOKEN                   the application's own reply, under its access rules
    /_falsetrail/document.html?to=ADDRESS      the page that a public copy leads to
"""

import posixpath
import re
import time
from dataclasses import replace
from urllib.parse import quote, unquote, urljoin, urlsplit

from falsetrail.documents import SUFFIXES
from falsetrail.html.originals import script_tag, way_page
from falsetrail.html.output import markup
from falsetrail.html.output.store import PLAIN, RUNTIMES, Origin, fallback_page, includes
from falsetrail.html.output.values import ValueSet, digest
from falsetrail.html.output.words import words_for
from falsetrail.runtime import script_file
from falsetrail.serve.messages import Reply, Request, error_reply, own_reply
from falsetrail.serve.setup import Setup
from falsetrail.serve.tokens import FOLDER, RUNTIME_VERSION, Sealer, opened_run, opened_way

_SEALED_FILE = re.compile(
    r"(?P<file>(?P<name>[a-p]{16}(?P<group>-[a-j]+)?)(?:p(?P<place>[a-j]+))?)\.(?P<type>js|css|html)"
)
_TYPES = {"js": "text/javascript", "css": "text/css", "html": "text/html"}
_PRIVATE = {
    "cache-control": "private, max-age=3600",
    "x-robots-tag": "noindex, noarchive",
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'",
}
_SHOW_THE_ONLY_WAY = b"[data-ft-way],[data-ft-whose]{display:block!important}\n"
_GONE = error_reply(404, "This link has expired. Go back, and load the page again.")

DOCUMENT_NAME = re.compile(rf"\.(?i:{'|'.join(each[1:] for each in SUFFIXES)})(?![\w-])")
SCRIPT, _REDIRECT, _WAY = "documents.js", "original", "document.html"
RUNTIME = f"{PLAIN}?{RUNTIME_VERSION}"
_TOKEN = re.compile(r"(?:^|&)falsetrail=([\w-]{20,80})$")
#: A viewer asks for the parts of a file for as long as it stays open.
_DAY = 24 * 3600


def answer(request: Request, setup: Setup) -> Reply:
    wanted = request.path.removeprefix(FOLDER)
    # Link trackers add their own parameters.
    token = request.query.partition("&")[0].removesuffix("=")
    if request.method not in ("GET", "HEAD"):
        return error_reply(405, "This file can only be read.", allow="GET, HEAD")
    if wanted in RUNTIMES:
        return _reply("js", RUNTIMES[wanted], {"cache-control": "public, max-age=604800"})
    if file := _SEALED_FILE.fullmatch(wanted):
        return _of_values(request, file, token, setup)
    if wanted == SCRIPT:
        passing = setup.sealer.seal(_REDIRECT, b"", 0, int(time.time()) + 7 * _DAY)
        via, waits = f"{_REDIRECT}?{passing}&to=", setup.level == "reveal"
        return _reply("js", script_file("documents", via=via, suffixes=SUFFIXES, waits=waits))
    found = re.search(r"(?:^|&)to=([^&]*)", request.query)
    target = quote(unquote(found[1] if found else ""), safe="/?&=%+,;:@!$'()*~")
    # Two slashes would name another host.
    is_a_path = re.match(r"/(?!/)", target)
    if is_a_path and wanted == _REDIRECT and setup.sealer.open(wanted, token) is not None:
        headers = {"location": _with_token(target, setup.sealer), **_PRIVATE}
        return own_reply(302, b"", "text/plain", headers)
    if not is_a_path or wanted != _WAY:
        return _GONE
    title = posixpath.basename(unquote(urlsplit(target).path).rstrip("/")) or request.host
    tags = script_tag(RUNTIME) + script_tag(request.root + FOLDER + SCRIPT)
    page = way_page(title, request.root + target, tags, "This link needs scripts to be on.")
    return _reply("html", page)


def way_url(request: Request) -> str:
    """Return the page that offers the original of what is asked for."""
    target = quote(request.path) + f"?{request.query}" * bool(request.query)
    return f"{request.root}{FOLDER}{_WAY}?to={quote(target, safe='/')}"


def without_token(request: Request, sealer: Sealer) -> tuple[Request, bool]:
    """Return the request as the application gets it, and whether it is for the original."""
    if not (found := _TOKEN.search(request.query)):
        return request, False
    request = replace(request, query=request.query[: found.start()])
    name = _name(request.mount + request.path, request.query)
    return request, sealer.open(name, found[1]) is not None


def redirected(request: Request, location: str, sealer: Sealer) -> str:
    """Carry the token along where the application redirects within its own site."""
    url = urljoin(quote(request.mount + request.path), location)
    return _with_token(url, sealer) if urlsplit(url).netloc in ("", request.host) else location


def _of_values(request: Request, file: re.Match[str], token: str, setup: Setup) -> Reply:
    data, name, kind = setup.sealer.open(file["name"], token), file["file"], file["type"]
    if data is not None and not file["group"] and kind != "html":
        values = opened_run(data, setup.protector.level)
        return _reply(kind, values.script(name) if kind == "js" else values.stylesheet(name))
    if not (way := data and file["group"] and opened_way(data, file["place"] or "a")):
        return _GONE
    values, set_name = ValueSet([way[1]]), digest(name, 16)
    if kind == "js":
        return _reply(kind, values.script(set_name))
    if kind == "css":
        return _reply(kind, values.stylesheet(set_name) + _SHOW_THE_ONLY_WAY)
    came_from = request.headers.get("referer")
    is_ours = came_from.startswith((f"http://{request.host}/", f"https://{request.host}/"))
    back = came_from if is_ours and FOLDER not in came_from else f"{request.root}/"
    words = words_for(way[0], setup.settings.words)
    tags = "".join([*includes(name, f"?{token}", {}, words), markup.script_tag(RUNTIME)])
    origin = Origin(request.host, back, "", back)
    return _reply(kind, fallback_page(values, set_name, tags, origin, words))


def _with_token(url: str, sealer: Sealer) -> str:
    parts, expires = urlsplit(url), int(time.time()) // 3600 * 3600 + _DAY
    token = sealer.seal(_name(unquote(parts.path), parts.query), b"", 0, expires)
    query = f"{parts.query}&" * bool(parts.query) + f"falsetrail={token}"
    return parts._replace(query=query).geturl()


def _name(path: str, query: str) -> str:
    return f"falsetrail {path.lstrip('/')}?{unquote(query)}"


def _reply(kind: str, body: bytes, headers: dict[str, str] = _PRIVATE) -> Reply:
    return own_reply(200, body, _TYPES[kind], headers)
