"""One page in the browser, and what can be read from it."""

import asyncio
import base64
import contextlib
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import quote, unquote, urlsplit

from falsetrail.browser.server import Host, Reply
from falsetrail.document import Document

if TYPE_CHECKING:
    from playwright.async_api import CDPSession, ConsoleMessage, Page, Request, WebSocket

DESKTOP = (1280, 800)
#: A page that scrolls on for ever is pictured this far.
MAX_PICTURE_HEIGHT = 60_000
_MAX_PICTURE_WIDTH = 2560

# Two loads of one page must look alike: fonts in, motion finished or at its start.
_SETTLE = """async () => {
  document.documentElement.getBoundingClientRect();
  await document.fonts.ready;
  // A colour that children inherit starts their transitions as their parent's ends.
  for (let round = 0; round < 30; round++) {
    const moving = document.getAnimations().filter(({ playState }) => playState === "running");
    if (!moving.length) break;
    for (const animation of moving) try { animation.finish(); } catch { animation.cancel(); }
  }
  const root = document.scrollingElement || document.documentElement;
  return [Math.max(root.scrollWidth, innerWidth), Math.max(root.scrollHeight, innerHeight)];
}"""

# Two frames, in which the page's scripts answer what has just happened. True if they changed it.
_NEXT_FRAMES = """() => new Promise((done) => {
  let changed = false;
  const observer = new MutationObserver(() => { changed = true; });
  observer.observe(document, { subtree: true, childList: true, characterData: true });
  const end = () => (observer.disconnect(), done(changed));
  requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(end)));
})"""
#: A page that polls, or is always in motion, is taken as it is after these.
_MOST_ROUNDS, _REQUEST_SECONDS = 12, 5
_DRAWING_REQUESTS = ("fetch", "xhr", "script", "stylesheet")


@dataclass(frozen=True)
class Conditions:
    """How a page is loaded, for `Browser.visit`.

    Example:
        >>> falsetrail.Conditions(scripts=False).policy
        ''
    """

    scripts: bool = True
    #: A content security policy to serve the page under.
    policy: str = ""
    #: A script to run before the page's own.
    probe: str = ""
    #: Whether the browser declares its automation in `navigator.webdriver`.
    automated: bool = False


NORMAL = Conditions()


class Look(NamedTuple):
    """One way of displaying a page.

    Example:
        >>> async def in_the_dark(tab):
        ...     await tab.display(falsetrail.Look(colours="dark"))
    """

    size: tuple[int, int] = DESKTOP
    media: str = ""
    colours: str = "light"
    forced_colours: str = "none"


class Picture(NamedTuple):
    """A screenshot of a whole page, from `Tab.picture`.

    Example:
        >>> async def top_of(tab) -> bytes:
        ...     return (await tab.picture(most_tiles=1)).tiles[0]
    """

    width: int
    height: int
    #: PNG files, from the top down.
    tiles: tuple[bytes, ...]


class Tab:
    """One tab of the browser. `Browser.visit` makes it, and `page` is Playwright's own.

    Example:
        >>> async def inner_text(tab: falsetrail.Tab) -> str:
        ...     return await tab.page.inner_text("body")
    """

    def __init__(
        self, page: "Page", devtools: "CDPSession", host: Host, clipboard: asyncio.Lock
    ) -> None:
        self.page, self.devtools, self.origin = page, devtools, host.origin
        #: Held while copying: the clipboard is one for all tabs.
        self.clipboard = clipboard
        #: What the page has thrown, or logged as an error, since it was loaded.
        self.errors: list[str] = []
        #: Of those, what it has thrown.
        self.thrown: list[str] = []
        self._host, self._size, self._conditions = host, DESKTOP, NORMAL
        self._is_loaded, self._stays, self._has_asked = False, True, False
        self._frame = self._expected = ""
        self._requests: dict[Request, asyncio.Event] = {}
        self._optional: set[str] = set()
        page.on("console", self._logged)
        page.on("pageerror", lambda error: self._threw(error.message))
        page.on("request", self._asked)
        page.on("requestfinished", self._answered)
        page.on("requestfailed", self._answered)
        page.on("websocket", self._socket_opened)
        devtools.on("Fetch.requestPaused", self._paused)

    async def show(self, document: Document, conditions: Conditions) -> None:
        """Load a page. It stays, even if it redirects, until `spoil` lets it go."""
        host, last = self._host, self._conditions
        if self._is_loaded and host.document is document and last == conditions:
            return
        if not self._frame:
            self._frame = (await self.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
            await self.display(Look())
        self.spoil(stay=True)
        host.document, host.policy, self._conditions = document, conditions.policy, conditions
        await self.send("Fetch.enable", patterns=host.patterns())
        if conditions.scripts != last.scripts:
            await self.send("Emulation.setScriptExecutionDisabled", value=not conditions.scripts)
        if conditions.automated != last.automated:
            await self.send("Emulation.setAutomationOverride", enabled=conditions.automated)
        if probe := conditions.probe:
            await self.send("Page.enable")
            added = await self.send("Page.addScriptToEvaluateOnNewDocument", source=probe)
        self._expected = self.origin + _path_of(document, host.site.path)
        await self.page.goto(self._expected)
        if probe:
            await self.send("Page.removeScriptToEvaluateOnNewDocument", **added)
        if document.page.find("script"):
            await self.settle()
        self._is_loaded = True

    async def text(self) -> str:
        """Return the text that the page shows."""
        return str(
            await self.page.evaluate("(document.body ?? document.documentElement).innerText")
        )

    async def targets(self) -> list[str]:
        """Return each link's target, as it is written."""
        return list(
            await self.page.evaluate("[...document.links].map((a) => a.getAttribute('href'))")
        )

    async def settle(self) -> None:
        """Wait until the page has what it asked for, and has stopped drawing."""
        for _ in range(_MOST_ROUNDS if self._conditions.scripts else 0):
            self._has_asked = bool(self._requests)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_REQUEST_SECONDS):
                    while self._requests:
                        await next(iter(self._requests.values())).wait()
            self._requests.clear()
            if not await self.page.evaluate(_NEXT_FRAMES) and not self._has_asked:
                return

    def spoil(self, *, stay: bool = False) -> None:
        """Say that the page was acted on, so that the next visit loads it afresh."""
        self._is_loaded, self._stays = False, stay

    def _threw(self, message: str) -> None:
        self.errors.append(message)
        self.thrown.append(message)

    def _logged(self, message: "ConsoleMessage") -> None:
        # The browser asks for icons, pictures and fonts when it sees fit, so not on every load.
        url = message.location["url"]
        if message.type == "error" and url not in self._optional and "/favicon.ico" not in url:
            source = urlsplit(url).path
            self.errors.append(f"{message.text} ({source})".replace(self.origin, ""))

    def _asked(self, request: "Request") -> None:
        if request.resource_type in _DRAWING_REQUESTS:
            self._requests[request], self._has_asked = asyncio.Event(), True
        elif request.resource_type != "document":
            self._optional.add(request.url)

    def _answered(self, request: "Request") -> None:
        if done := self._requests.pop(request, None):
            done.set()

    def _socket_opened(self, socket: "WebSocket") -> None:
        if origin := self._host.document.origin:
            origin.blocked[socket.url] = "falsetrail opens no socket"

    async def _paused(self, event: dict[str, Any]) -> None:
        from playwright.async_api import Error

        request, kind, host, reply = event["request"], event["resourceType"], self._host, None
        if kind != "Document" or event["frameId"] != self._frame:
            reply = await asyncio.to_thread(host.intercept, request, kind)
        elif unquote(request["url"]) == unquote(self._expected):
            self._expected, self.errors, self.thrown, self._requests = "", [], [], {}
            reply = host.file(host.document.name) if host.document.origin else None
        elif self._stays or host.document.origin:
            reply = Reply(204, {})
        else:
            reply = host.intercept(request, kind)
        with contextlib.suppress(Error):  # The page may have gone.
            if reply is None:
                await self.send("Fetch.continueRequest", requestId=event["requestId"])
                return
            headers = {"Access-Control-Allow-Origin": "*", **reply.headers}
            await self.send(
                "Fetch.fulfillRequest",
                requestId=event["requestId"],
                responseCode=reply.status,
                responseHeaders=[{"name": name, "value": text} for name, text in headers.items()],
                body=base64.b64encode(reply.body).decode(),
            )

    async def send(self, method: str, **parameters: Any) -> Any:
        return await self.devtools.send(method, parameters)

    async def display(self, look: Look) -> None:
        # Through the session that takes the pictures, since each picture resets its emulation.
        await self.send(
            "Emulation.setDeviceMetricsOverride",
            width=look.size[0],
            height=look.size[1],
            deviceScaleFactor=1,
            mobile=False,
        )
        features = {"prefers-color-scheme": look.colours, "forced-colors": look.forced_colours}
        await self.send(
            "Emulation.setEmulatedMedia",
            media=look.media,
            features=[{"name": name, "value": value} for name, value in features.items()],
        )
        self._size = look.size

    async def picture(self, tile_height: int = 6000, most_tiles: int | None = None) -> Picture:
        width, height = await self.page.evaluate(_SETTLE)
        tiles = []
        # A long page's picture resizes the window for a moment, which would start transitions.
        await self.send("Animation.setPlaybackRate", playbackRate=0)
        for top in range(0, min(height, MAX_PICTURE_HEIGHT), tile_height)[:most_tiles]:
            size = {
                "width": min(width, _MAX_PICTURE_WIDTH),
                "height": min(tile_height, height - top),
            }
            shot = await self.send(
                "Page.captureScreenshot",
                clip={"x": 0, "y": top, "scale": 1, **size},
                captureBeyondViewport=(width, height) != self._size,
                optimizeForSpeed=True,
            )
            tiles.append(base64.b64decode(shot["data"]))
        await self.send("Animation.setPlaybackRate", playbackRate=1)
        return Picture(width, height, tuple(tiles))


def _path_of(document: Document, prefix: str) -> str:
    """Return the address at which a page is opened. A router draws what that says."""
    if document.origin:
        return (
            urlsplit(document.origin.url)._replace(scheme="", netloc="", fragment="").geturl()
            or "/"
        )
    path, page = (prefix or "/") + quote(document.name, errors="replace"), document.page
    # Not for one of ours, so that a copy is opened at the same address as its original.
    has_script = any("data-falsetrail" not in page.tokens[token] for token in page.find("script"))
    return path.removesuffix("index.html") if has_script and path.endswith("/index.html") else path
