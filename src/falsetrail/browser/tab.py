"""One page in the browser, and what can be read from it."""

import base64
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import quote

from falsetrail.browser.server import Server, Showing
from falsetrail.document import Document

if TYPE_CHECKING:
    from playwright.async_api import CDPSession, Page

DESKTOP = (1280, 800)
#: A page that scrolls on for ever is pictured this far.
MAX_PICTURE_HEIGHT = 60_000
_MAX_PICTURE_WIDTH = 2560

# Two loads of one page must look alike: fonts in, motion finished or at its start.
_SETTLE = """async () => {
  document.documentElement.getBoundingClientRect();
  await document.fonts.ready;
  for (const animation of document.getAnimations()) {
    try { animation.finish(); } catch { animation.cancel(); }
  }
  const root = document.scrollingElement || document.documentElement;
  return [Math.max(root.scrollWidth, innerWidth), Math.max(root.scrollHeight, innerHeight)];
}"""


@dataclass(frozen=True)
class Conditions:
    scripts: bool = True
    #: A content security policy to serve the page under.
    policy: str = ""


NORMAL = Conditions()


class Look(NamedTuple):
    """One way of displaying a page."""

    size: tuple[int, int] = DESKTOP
    media: str = ""
    colours: str = "light"
    forced_colours: str = "none"


class Picture(NamedTuple):
    width: int
    height: int
    #: PNG files, from the top down.
    tiles: tuple[bytes, ...]


class Tab:
    def __init__(self, page: "Page", devtools: "CDPSession", server: Server, host: str) -> None:
        self.page = page
        self.devtools = devtools
        self.origin = f"http://{host}"
        self._server = server
        self._host = host
        self._size = DESKTOP
        self._loaded: tuple[Document, Conditions] | None = None

    async def show(self, document: Document, conditions: Conditions) -> None:
        if self._loaded and self._loaded[0] is document and self._loaded[1] == conditions:
            return
        self._loaded = None
        self._server.showings[self._host] = Showing(document, conditions.policy)
        await self.send("Emulation.setScriptExecutionDisabled", value=not conditions.scripts)
        await self.page.goto(f"{self.origin}/{quote(document.name, errors='replace')}")
        self._loaded = (document, conditions)

    def spoil(self) -> None:
        """Say that the page was acted on, so that the next visit loads it afresh."""
        self._loaded = None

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
        return Picture(width, height, tuple(tiles))
