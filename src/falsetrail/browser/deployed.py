"""Answer the requests of a deployed page from its own server, and note those that go unanswered."""

from typing import Any
from urllib.parse import urlsplit

from falsetrail.browser.server import Reply
from falsetrail.document import Origin

#: What DevTools calls the requests whose answer could put a contact on the page.
_DRAWING = ("Script", "XHR", "Fetch", "EventSource", "Document")


def reply_from(
    origin: Origin, event: dict[str, Any], shown_at: str, *, remote_scripts: bool
) -> Reply | None:
    """None leaves the request to the sandbox. `shown_at` is the origin that the page has in it."""
    request, kind = event["request"], event["resourceType"]
    url = request["url"]
    if url.startswith(f"{shown_at}/"):
        url = "{}://{}".format(*urlsplit(origin.url)) + url.removeprefix(shown_at)
    # The page may name its own site in full, which is another origin here.
    allowed = {"Access-Control-Allow-Origin": shown_at, "Access-Control-Allow-Credentials": "true"}
    if not origin.owns(url):
        if kind in _DRAWING and not (remote_scripts and kind == "Script"):
            origin.blocked[url] = "it is on another site"
        return None
    if request["method"] == "OPTIONS":
        asked = request["headers"].get("Access-Control-Request-Headers", "")
        return Reply(204, {**allowed, "Access-Control-Allow-Headers": asked})
    answer: tuple[str, bytes] | str
    if request["method"] not in ("GET", "HEAD") or kind == "EventSource":
        answer = "falsetrail sends nothing but plain GET requests"
    elif kind == "Media" or url.endswith("/favicon.ico"):
        answer = ""
    else:
        answer = origin.answer(url, request["headers"].get("Accept", "*/*"))
    if not isinstance(answer, str):
        return Reply(200, {**allowed, "Content-Type": answer[0]}, answer[1])
    if answer and kind in _DRAWING:
        origin.blocked[url] = answer
    return Reply(403 if answer else 404, allowed)
