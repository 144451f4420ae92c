"""A small site in three copies, and one person who visits them in one browser."""

import contextlib
import io
import json
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from pages import ADDRESS, EMAIL, PHONE, write_site
from PIL import Image, ImageChops

import falsetrail

MAILTO = f"mailto:{EMAIL}?subject=Hi%20there"
DECOY = "trap@example.org"
#: The first folder of a URL chooses the policy that all below it is served under.
POLICIES = {
    "normal": "",
    # A sandbox turns scripting off as the browser's setting does, so <noscript> is shown.
    "scripts-off": "sandbox allow-same-origin",
    "styles-off": "style-src 'none'",
    "both-off": "style-src 'none'; script-src 'none'",
    "strict": "default-src 'self'; require-trusted-types-for 'script'",
}
_PAGE = """<!doctype html>
<html lang="{}" dir="{}">
<head><meta charset="utf-8"><title>Ines Varro</title>
<link rel="stylesheet" href="site.css"><script src="site.js"></script></head>
<body>
<h1>Ines Varro</h1>
<p>{}: <a href="{mailto}">{email}</a></p>
<p>{}: <span id="phone">{phone}</span> {}</p>
<p>{address}</p>
<button id="copy">Copy</button>
</body>
</html>
"""
_VALUES = {"mailto": MAILTO, "email": EMAIL, "phone": PHONE, "address": ADDRESS}
_FILES = {
    "index.html": _PAGE.format("en", "ltr", "Email", "Phone", "(mornings)", **_VALUES),
    "rtl.html": _PAGE.format("he", "rtl", "דואר", "טלפון", "(בבוקר)", **_VALUES),
    # The address wraps here, inside an inline element.
    "narrow.html": _PAGE.format("en", "ltr", "Email", "Phone", "(mornings)", **_VALUES).replace(
        f"<p>{ADDRESS}", f'<p class="narrow"><span>{ADDRESS}</span>'
    ),
    "site.css": """body { font: 20px/1.5 serif } a { color: teal } a:focus { outline: none }
        .narrow { width: 13em }""",
    # The site's own script. The window hears of a click last, just before the link is followed.
    "site.js": """window.seen = [];
        addEventListener("click", (event) => {
          const link = event.target.closest("a");
          if (link && !event.defaultPrevented) seen.push(link.href);
          if (link) event.preventDefault();
          if (event.target.id === "copy") seen.push(document.getElementById("phone").textContent);
        });""",
    "falsetrail.toml": f'[decoys]\nemail = "{DECOY}"',
}
_BOX = """((text) => {
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (!walker.nextNode().data.includes(text));
  const range = new Range(), start = walker.currentNode.data.indexOf(text);
  range.setStart(walker.currentNode, start);
  range.setEnd(walker.currentNode, start + text.length);
  const boxes = [...range.getClientRects()];
  const line = boxes.filter((box) => box.top === boxes.at(-1).top);
  const left = Math.min(...line.map((box) => box.left));
  return [left, Math.max(...line.map((box) => box.right)), line[0].top + line[0].height / 2];
})"""


class _Handler(SimpleHTTPRequestHandler):
    def translate_path(self, path):
        return super().translate_path(path[1:].partition("/")[2])

    def end_headers(self):
        if policy := POLICIES.get(self.path[1:].partition("/")[0]):
            self.send_header("Content-Security-Policy", policy)
        super().end_headers()

    def log_message(self, *_):
        """Requests are not worth a line each."""


@contextlib.contextmanager
def visiting(start_browser, folder):
    www = write_site(folder / "www", {"paste.html": "<textarea autofocus></textarea>"})
    write_site(www / "original", _FILES)
    for level in ("invisible", "reveal"):
        falsetrail.protect(www / "original", www / level, level=level, verify=False)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, directory=www)) as server:
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            with start_browser(server.server_port, folder / "profile") as browser:
                yield Visitor(browser, f"http://127.0.0.1:{server.server_port}")
        finally:
            server.shutdown()


class Visitor:
    """Knows nothing of falsetrail's markup: it aims at where the original page has a text."""

    def __init__(self, browser, url):
        self.browser, self.url = browser, url
        self._boxes = {}

    def open(self, copy="invisible", policy="normal", page="index.html"):
        self.browser.open(f"{self.url}/{policy}/{copy}/{page}")
        return self.browser

    def ends(self, text, policy="normal", page="index.html"):
        """The points just inside the left and the right end of the text's last line."""
        policy = "styles-off" if policy in ("styles-off", "both-off") else "normal"
        if (policy, page) not in self._boxes:
            browser = self.open("original", policy, page)
            self._boxes[policy, page] = {
                each: browser.evaluate(f"{_BOX}({json.dumps(each)})")
                for each in (EMAIL, PHONE, ADDRESS, "Copy", "Ines Varro")
            }
        left, right, y = self._boxes[policy, page][text]
        return (left + 1, y), (right - 1, y)

    def middle(self, *where):
        (left, y), (right, _) = self.ends(*where)
        return (left + right) / 2, y

    def start_of(self, text):
        """A point on the text, and on any control that stands in its place."""
        (left, y), _ = self.ends(text)
        return left + 12, y

    def values_in_page(self):
        """Those that a script finds in the document."""
        markup = self.browser.evaluate("document.documentElement.outerHTML")
        return [value for value in (EMAIL, PHONE, ADDRESS) if value in markup]

    def is_drawn(self, text):
        """Whether a style draws it in a part of the page that is on show."""
        drawn = self.browser.evaluate("""[...document.querySelectorAll("body *")]
          .filter((each) => each.checkVisibility() || each.parentElement.checkVisibility()
            && getComputedStyle(each).display === "contents")
          .map((each) => getComputedStyle(each, "::after").content)""")
        return any(text in each for each in drawn)

    def seen_by_site(self):
        return self.eventually(lambda: self.browser.evaluate("window.seen"))

    def copied(self):
        """Press the keys that copy, and paste into a field of another page."""
        self.browser.press("Control+c")
        self.browser.open(f"{self.url}/normal/paste.html")
        self.browser.evaluate("document.querySelector('textarea').focus()")
        self.browser.press("Control+v")
        text = self.eventually(
            lambda: self.browser.evaluate("document.querySelector('textarea').value")
        )
        # Left on the clipboard, it would pass for the next copy.
        self.browser.evaluate("document.querySelector('textarea').value = 'nothing was copied'")
        self.browser.press("Control+a")
        self.browser.press("Control+c")
        return text

    def sees(self):
        return Image.open(io.BytesIO(self.browser.screenshot())).convert("L")

    def sees_the_same(self, before):
        """A split run of text shifts a few pixels' smoothing; another digit changes dozens."""
        return sum(ImageChops.difference(before, self.sees()).histogram()[128:]) < 10

    @staticmethod
    def eventually(look):
        """WebDriver can return before the page has had the input."""
        deadline = time.monotonic() + 60
        while not (found := look()) and time.monotonic() < deadline:
            time.sleep(0.05)
        return found
