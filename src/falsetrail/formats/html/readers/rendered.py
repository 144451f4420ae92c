"""Readers that run the page in a browser and take what scripts and automation can reach."""

from falsetrail.browser import Browser
from falsetrail.document import Document
from falsetrail.formats.html.readers.static import parse, plain_text
from falsetrail.markup.escapes import undo_escapes
from falsetrail.reading.protocol import FunctionReader, View


def _dom(document: Document, browser: Browser) -> View:
    """The markup after scripts have run, then its text, where a split value is whole again."""
    markup = browser.visit(document, lambda tab: tab.page.content())
    return View(f"{undo_escapes(markup)}\n{plain_text(parse(markup))}")


def _inner_text(document: Document, browser: Browser) -> View:
    script = "(document.body ?? document.documentElement).innerText"
    return View(browser.visit(document, lambda tab: tab.page.evaluate(script)))


def _aria_snapshot(document: Document, browser: Browser) -> View:
    return View(browser.visit(document, lambda tab: tab.page.locator(":root").aria_snapshot()))


DOM = FunctionReader("rendered", ("html",), _dom, "html")
INNER_TEXT = FunctionReader("rendered", ("html",), _inner_text)
ARIA_SNAPSHOT = FunctionReader("rendered", ("html",), _aria_snapshot)
