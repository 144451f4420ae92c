"""One sandboxed Chromium, shared by any number of threads.

Playwright runs on an event loop in a thread of its own. That lets every caller stay synchronous,
works inside a notebook's loop, and lets us give up on a page whose script never ends.
"""

import asyncio
import contextlib
import os
import re
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import Future, wait
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from falsetrail import limits
from falsetrail.browser.server import Host, Server
from falsetrail.browser.tab import NORMAL, Conditions, Tab
from falsetrail.document import Document
from falsetrail.errors import FalsetrailError, UnavailableError, require

if TYPE_CHECKING:
    from playwright.async_api import BrowserContext, Route

T = TypeVar("T")

_UNWANTED = (
    # The address bar's pop-ups are web pages, which each window loads unseen: seconds of work.
    "WebUIOmniboxPopup WebUIOmniboxAimPopup PreloadTopChromeWebUI SpareRendererForSitePerProcess "
    # A page keeps its frame from one load to the next.
    "RenderDocument "
    # Chromium heeds only the last such list, so these repeat what we need of Playwright's.
    "AvoidUnnecessaryBeforeUnloadCheckSync DestroyProfileOnBrowserClose HttpsUpgrades "
    "HttpsFirstBalancedModeAutoEnable LensOverlay MediaRouter PaintHolding OptimizationHints "
    "ThirdPartyStoragePartitioning NetworkTimeServiceQuerying AimEnabled PreconnectToSearch"
)
LEAN = f"--disable-features={','.join(_UNWANTED.split())}"
#: Without this flag a driven browser declares its automation, and gets the `reveal` level.
AS_A_PERSON = "--disable-blink-features=AutomationControlled"
_FLAGS = (
    LEAN,
    AS_A_PERSON,
    # What the proxy cannot see: name look-ups, QUIC and WebRTC.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-quic",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-gpu",
    "--disable-partial-raster",
    "--disable-lcd-text",
    "--font-render-hinting=none",
    "--js-flags=--max-old-space-size=512",
)
# The same "random" numbers, the same marks in our stand-ins and no stored state on every load, so
# that two loads can be compared.
_REPEATABLE = """{
  let state = 1;
  Math.random = () => (state = (state * 48271) % 2147483647) / 2147483647;
  Object.defineProperty(performance, "timeOrigin", { value: 1.7e12 });
  try { localStorage.clear(); sessionStorage.clear(); } catch {}
}"""
# Each load starts at the same time of day, so that "53 minutes ago" reads the same on both.
_SAME_START = """{
  const Real = Date, now = () => Math.floor(START + performance.now());
  self.Date = Real.prototype.constructor = new Proxy(Real, {
    construct: (_, given, kind) => Reflect.construct(Real, given.length ? given : [now()], kind),
    apply: () => String(new Real(now())),
  });
  Real.now = now;
}"""
# A script that leaves while the page is parsed would cut it short. The tab holds later ones.
_STAY_WHILE_LOADING = """self.navigation?.addEventListener("navigate", (event) => {
  const leaves = self === top && !event.destination.sameDocument;
  if (leaves && document.readyState !== "complete") event.preventDefault();
});"""
_WAIT_SECONDS, _MOST_WAITS = 3, 60
_REMOTE_ASSETS = ("stylesheet", "font", "image", "script")
_OUR_HOST = re.compile(r"http://falsetrail-[0-9a-f]{16}\.localhost/")

SETTING = "FALSETRAIL_BROWSER"
_COMMANDS = (
    "google-chrome google-chrome-stable chromium chromium-browser microsoft-edge chrome msedge"
)
_MACOS = ("Google Chrome", "Chromium", "Microsoft Edge")
_WINDOWS = ("Google/Chrome/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe")
_INSTALL_SECONDS = 600


class LostPageError(FalsetrailError):
    """The browser failed while it showed a page, as when the page crashes or leaves."""


class Browser:
    """A sandboxed Chromium that shows documents. It starts on first use.

    Args:
        remote_assets: Whether pages may load styles, fonts and scripts from other hosts.
        site_url: Where the site is served, with a last slash. Pages are shown under its path alone.

    Raises:
        UnavailableError: On first use, if there is no browser and none can be fetched.

    Example:
        >>> page = falsetrail.Document("index.html", "html", b"<title>Jo</title>")
        >>> with falsetrail.Browser() as browser:
        ...     browser.visit(page, lambda tab: tab.page.title())
        'Jo'
    """

    def __init__(self, *, remote_assets: bool = False, site_url: str = "") -> None:
        self.remote_assets = remote_assets
        self.site_url = site_url
        self._starting = threading.Lock()
        self._running = contextlib.ExitStack()
        self._context: Future[BrowserContext] | None = None
        self._tabs: dict[int, Tab] = {}
        self._clipboard = asyncio.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        wait([self._context] if self._context else [])
        self._running.close()
        self._context = None
        self._tabs.clear()

    def visit(
        self,
        document: Document,
        action: Callable[[Tab], Awaitable[T]],
        conditions: Conditions = NORMAL,
    ) -> T:
        """Show the document in this thread's tab, unless it is still there, and run `action`.

        A page past the time limit raises FalsetrailError, and any other fault LostPageError.
        """
        context, thread = self.start_soon().result(), threading.get_ident()
        return self._run(self._visit(context, thread, document, action, conditions))

    def print_to_pdf(self, document: Document) -> bytes:
        async def print_page(tab: Tab) -> bytes:
            tab.spoil()
            return await tab.page.pdf(format="A4")

        return self.visit(document, print_page)

    def start(self) -> None:
        """Start now, or raise UnavailableError with the fix."""
        self.start_soon().result()

    def start_soon(self) -> Future[Any]:
        """Start beside other work. A failure is raised to whoever then needs the browser."""
        with self._starting:
            if not self._context:
                self._server = self._running.enter_context(Server())
                self._running.callback(self._server.shutdown)
                self._loop = asyncio.new_event_loop()
                (thread := threading.Thread(target=self._loop.run_forever, daemon=True)).start()
                self._running.callback(self._loop.close)
                self._running.callback(thread.join)
                self._running.callback(self._loop.call_soon_threadsafe, self._loop.stop)
                self._context = asyncio.run_coroutine_threadsafe(self._launch(), self._loop)
            return self._context

    def _run(self, work: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _launch(self) -> "BrowserContext":
        require("playwright")
        from playwright.async_api import Error, async_playwright

        playwright = await async_playwright().start()
        self._running.callback(lambda: self._run(playwright.stop()))
        program = installed_browser() or download_browser(playwright.chromium.executable_path)
        proxy = f"--proxy-server=127.0.0.1:{self._server.server_port}"
        arguments = [*_FLAGS, proxy, "--proxy-bypass-list=<-loopback>"]
        # Chromium's own sandbox cannot start as root, nor on some containers' kernels.
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        for sandbox in (False,) if is_root else (True, False):
            try:
                browser = await playwright.chromium.launch(
                    executable_path=program, args=arguments, chromium_sandbox=sandbox
                )
                break
            except Error as error:
                failure = error.message.splitlines()[0]
        else:
            raise UnavailableError(
                f"{program} did not start ({failure}). "
                "Run: python -m playwright install --with-deps chromium"
            )
        self._running.callback(lambda: self._run(browser.close()))
        context = await browser.new_context(
            no_viewport=True,
            color_scheme="null",
            forced_colors="null",
            permissions=["clipboard-read", "clipboard-write"],
            service_workers="block",
            accept_downloads=False,
        )
        context.set_default_timeout(0)
        clock = _SAME_START.replace("START", str(int(time.time()) * 1000))
        await context.add_init_script(_REPEATABLE + clock + _STAY_WHILE_LOADING)
        if self.remote_assets:
            self._fetcher = await playwright.request.new_context()
            await context.route(lambda url: not _OUR_HOST.match(url), self._fetch_asset)
        return context

    async def _fetch_asset(self, route: "Route") -> None:
        from playwright.async_api import Error

        request = route.request
        if request.method == "GET" and request.resource_type in _REMOTE_ASSETS:
            with contextlib.suppress(Error):
                return await route.fulfill(response=await self._fetcher.get(request.url))
        return await route.abort()

    async def _visit(
        self,
        context: "BrowserContext",
        thread: int,
        document: Document,
        action: Callable[[Tab], Awaitable[T]],
        conditions: Conditions,
    ) -> T:
        from playwright.async_api import Error

        try:
            if thread not in self._tabs:
                page = await context.new_page()
                devtools = await context.new_cdp_session(page)
                host = Host(self.site_url, self.remote_assets)
                self._server.hosts[host.origin] = host
                self._tabs[thread] = Tab(page, devtools, host, self._clipboard)
            async with asyncio.timeout(limits.MAX_RENDER_SECONDS):
                await self._tabs[thread].show(document, conditions)
            return await _while_responsive(self._tabs[thread], action)
        except (TimeoutError, Error) as error:
            if tab := self._tabs.pop(thread, None):
                with contextlib.suppress(TimeoutError, Error):
                    await asyncio.wait_for(tab.page.close(), 5)
            if isinstance(error, TimeoutError):
                raise FalsetrailError(
                    f"{document.name}: not rendered within {limits.MAX_RENDER_SECONDS} seconds, "
                    "which is the limit. Does a script never end?"
                ) from error
            cause = f"the browser lost the page: {error.message.splitlines()[0]}"
            raise LostPageError(f"{document.name}: {cause}") from error


async def _while_responsive(tab: Tab, action: Callable[[Tab], Awaitable[T]]) -> T:
    """Picturing a long page takes a while; a page that stops answering meanwhile is stuck."""
    work = asyncio.ensure_future(action(tab))
    try:
        for _ in range(_MOST_WAITS):
            if (await asyncio.wait([work], timeout=_WAIT_SECONDS))[0]:
                return work.result()
            await asyncio.wait_for(tab.page.evaluate("0"), limits.MAX_RENDER_SECONDS)
        raise TimeoutError
    finally:
        work.cancel()


def installed_browser() -> str | None:
    if chosen := os.environ.get(SETTING):
        if found := shutil.which(chosen):
            return found
        raise UnavailableError(
            f"{SETTING} names {chosen}, which is not a program. Correct it, or unset it and "
            "run: python -m playwright install chromium"
        )
    program_folders = map(os.environ.get, ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA"))
    candidates = [
        *_COMMANDS.split(),
        *(f"/Applications/{name}.app/Contents/MacOS/{name}" for name in _MACOS),
        *(str(Path(folder, name)) for folder in program_folders if folder for name in _WINDOWS),
    ]
    return next(filter(None, map(shutil.which, candidates)), None)


def download_browser(destination: str) -> str:
    """Playwright's own Chromium, which lives at `destination`; fetched on first use."""
    if not Path(destination).exists():
        print("No Chrome, Chromium or Edge found; downloading Chromium once.", file=sys.stderr)
        command = [sys.executable, "-m", "playwright", "install", "--no-shell", "chromium"]
        try:
            subprocess.run(command, capture_output=True, check=True, timeout=_INSTALL_SECONDS)
        except subprocess.SubprocessError as error:
            raise UnavailableError(
                f"no browser was found, and the download failed. Install Chrome, set {SETTING}, "
                "or run: python -m playwright install chromium"
            ) from error
    return destination
