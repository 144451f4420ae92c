"""Answer requests for our own files, from nothing but their URLs and the secret.

Beside the runtime and the files of `tokens`, these lead from a guarded document to its original:

    /_falsetrail/documents.js?TOKEN            in a page that names a document. It holds the pass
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
from falsetrail.html.originals.table import script_tag, way_page
from falsetrail.html.output import markup, store
from falsetrail.html.output.store import Origin, fallback_page
from falsetrail.html.output.values import ValueSet, digest
from falsetrail.html.output.words import words_for
from falsetrail.runtime import script_file
from falsetrail.serve.messages import Reply, Request, error_reply, whole_reply
from falsetrail.serve.tokens import FOLDER, Sealer, opened_run, opened_way, runtime_version
from falsetrail.site.protector import Protector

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

_MENTION = re.compile(rf"\.(?i:{'|'.join(each[1:] for each in SUFFIXES)})(?![\w-])")
_SCRIPT, _REDIRECT, _WAY = "documents.js", "original", "document.html"
_TOKEN = re.compile(r"(?:^|&)falsetrail=([\w-]{20,80})$")
#: A viewer asks for the parts of a file for as long as it stays open.
_DAY = 24 * 3600


def answer(request: Request, sealer: Sealer, protector: Protector) -> Reply:
    wanted = request.path.removeprefix(FOLDER)
    # Link trackers add their own parameters.
    token = request.query.partition("&")[0].removesuffix("=")
    if request.method not in ("GET", "HEAD"):
        return error_reply(405, "This file can only be read.", allow="GET, HEAD")
    if wanted in store.RUNTIMES:
        cached = {"cache-control": "public, max-age=604800"}
        reply = _reply("js", store.RUNTIMES[wanted], cached)
    elif file := _SEALED_FILE.fullmatch(wanted):
        reply = _of_values(request, file, token, sealer, protector)
    elif wanted == _WAY or (wanted in (_SCRIPT, _REDIRECT) and _opens(sealer, wanted, token)):
        reply = _of_documents(request, wanted, sealer, protector.level == "reveal")
    else:
        reply = _GONE
    return replace(reply, body=b"") if request.method == "HEAD" else reply


def names_a_document(source: str) -> bool:
    return bool(_MENTION.search(source))


def script_url(request: Request, sealer: Sealer, expires: int) -> str:
    return f"{request.root}{FOLDER}{_SCRIPT}?{sealer.seal(_SCRIPT, b'', 0, expires)}"


def way_url(request: Request, target: str) -> str:
    """Return the page that offers `target`, a path and query from the application's root."""
    return f"{request.root}{FOLDER}{_WAY}?to={quote(target, safe='/')}"


def without_token(request: Request, sealer: Sealer) -> tuple[Request, bool]:
    """Return the request as the application gets it, and whether it is for the original."""
    if not (found := _TOKEN.search(request.query)):
        return request, False
    request = replace(request, query=request.query[: found.start()])
    return request, _opens(sealer, _name(request.mount + request.path, request.query), found[1])


def redirected(request: Request, location: str, sealer: Sealer) -> str:
    """Carry the token along where the application redirects within its own site."""
    url = urljoin(quote(request.mount + request.path), location)
    return _with_token(url, sealer) if urlsplit(url).netloc in ("", request.host) else location


def _of_values(
    request: Request, file: re.Match[str], token: str, sealer: Sealer, protector: Protector
) -> Reply:
    data, name, kind = sealer.open(file["name"], token, time.time()), file["file"], file["type"]
    if data is not None and not file["group"] and kind != "html":
        values = opened_run(data, protector.level)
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
    words = words_for(way[0], protector.settings.words)
    origin = Origin(request.host, back, "", back, words)
    scripts = map(markup.script_tag, [f"{name}.js?{token}", _runtime_url()])
    includes = markup.stylesheet_tag(f"{name}.css?{token}") + "".join(scripts)
    return _reply(kind, fallback_page(values, f"{set_name}.js", includes, origin))


def _of_documents(request: Request, wanted: str, sealer: Sealer, waits: bool) -> Reply:
    expires = int(time.time()) + 7 * _DAY
    if wanted == _SCRIPT:
        via = f"{_REDIRECT}?{sealer.seal(_REDIRECT, b'', 0, expires)}&to="
        return _reply("js", script_file("documents", via=via, suffixes=SUFFIXES, waits=waits))
    found = re.search(r"(?:^|&)to=([^&]*)", request.query)
    target = quote(unquote(found[1] if found else ""), safe="/?&=%+,;:@!$'()*~")
    # Two slashes would name another host.
    if not re.match(r"/(?!/)", target):
        return _GONE
    if wanted == _REDIRECT:
        headers = {"location": _with_token(target, sealer), "content-type": "text/plain"}
        return whole_reply(302, headers | _PRIVATE, b"")
    includes = script_tag(_runtime_url()) + script_tag(script_url(request, sealer, expires))
    title = posixpath.basename(unquote(urlsplit(target).path).rstrip("/")) or request.host
    page = way_page(title, request.root + target, includes, "This link needs scripts to be on.")
    return _reply("html", page)


def _with_token(url: str, sealer: Sealer) -> str:
    parts, expires = urlsplit(url), int(time.time()) // 3600 * 3600 + _DAY
    token = sealer.seal(_name(unquote(parts.path), parts.query), b"", 0, expires)
    query = f"{parts.query}&" * bool(parts.query) + f"falsetrail={token}"
    return parts._replace(query=query).geturl()


def _name(path: str, query: str) -> str:
    return f"falsetrail {path.lstrip('/')}?{unquote(query)}"


def _opens(sealer: Sealer, name: str, token: str) -> bool:
    return sealer.open(name, token, time.time()) is not None


def _runtime_url() -> str:
    return f"{store.PLAIN}?{runtime_version()}"


def _reply(kind: str, body: bytes, headers: dict[str, str] = _PRIVATE) -> Reply:
    return whole_reply(200, {"content-type": f"{_TYPES[kind]}; charset=utf-8", **headers}, body)
