"""Readers that run the page in a browser: as a script would, or posing as a person."""

import re
from collections.abc import Awaitable, Callable
from typing import Any

from falsetrail.browser import Browser, assistive
from falsetrail.browser.assistive import accessibility_tree, all_text, reader_view
from falsetrail.browser.tab import Conditions, Tab
from falsetrail.document import Document
from falsetrail.html.page import BLOCK_ELEMENTS
from falsetrail.html.versions import REVEAL_CONTROL
from falsetrail.reading import FunctionReader, Tier, View
from falsetrail.reading.ocr import recognise
from falsetrail.scan.layers import undo_escapes
from falsetrail.verification.readers import static

_TEXT_NODE = 3
#: OCR takes seconds a tile. Past these the view is partial, and what it lacks is unknown.
_TILE_HEIGHT, _MOST_TILES = 1600, 4
_MOST_PRESSES = 50


def _in_a_tab(
    tier: Tier, take: Callable[[Tab], Awaitable[View | str]], **marks: Any
) -> FunctionReader:
    """Return the reader that loads a page, and takes a view or a text from it."""

    def read(document: Document, browser: Browser) -> View:
        taken = browser.visit(document, take)
        return View(taken) if isinstance(taken, str) else taken

    return FunctionReader(tier, ("html",), read, **marks)


def _agent_snapshot(document: Document, browser: Browser) -> View:
    """The accessibility tree of a browser that declares its automation, after a key press."""
    # Only a script can tell, or answer a key. Without one, the other readers' load will do.
    has_script = bool(document.page.find("script"))

    async def snapshot(tab: Tab) -> str:
        if has_script:
            tab.spoil(stay=True)
            await tab.page.keyboard.press("Shift")
        return (await _spoken(tab)).replace(tab.origin, "")

    return View(browser.visit(document, snapshot, Conditions(automated=has_script)))


async def _dom(tab: Tab) -> View:
    """The markup after scripts have run, then its text, where a split value is whole again."""
    markup = await tab.page.content()
    return static.with_escapes_undone(markup, static.plain_text(static.parse(markup)))


async def _dom_snapshot(tab: Tab) -> View:
    """The nodes that are on show, closed shadow roots included, as browser-use takes them."""
    snapshot = await tab.send("DOMSnapshot.captureSnapshot", computedStyles=[])
    # DevTools numbers a missing string -1.
    strings, attributes, text = [*snapshot["strings"], ""], list[str](), list[str]()
    for frame in snapshot["documents"]:
        nodes = frame["nodes"]
        for index in sorted(set(frame["layout"]["nodeIndex"])):
            attributes += (strings[value] for value in nodes["attributes"][index][1::2])
            if nodes["nodeType"][index] == _TEXT_NODE:
                text.append(strings[nodes["nodeValue"][index]])
            elif strings[nodes["nodeName"][index]].lower() in BLOCK_ELEMENTS:
                text.append("\n")
        text.append("\n")
    return static.with_escapes_undone("\n".join(attributes), "".join(text))


async def _flat_dom(tab: Tab) -> View:
    """The markup with each shadow root written into its host, as Crawl4AI can; then its text."""
    root = (await tab.send("DOM.getDocument", depth=0))["root"]["backendNodeId"]
    answer = await tab.send("DOM.getOuterHTML", backendNodeId=root, includeShadowDOM=True)
    await tab.send("DOM.disable")
    markup = re.sub(r"(</?)template\b", r"\1span", answer["outerHTML"])
    return static.with_escapes_undone(markup, static.plain_text(static.without_hidden(markup)))


async def _spoken(tab: Tab) -> str:
    return all_text(await accessibility_tree(tab))


async def _key_press(tab: Tab) -> str:
    """A scraper that acts: it sends one real key press, and takes the text and the links."""
    tab.spoil()
    await tab.page.keyboard.press("Tab")
    return "\n".join([await tab.text(), *map(undo_escapes, await tab.targets())])


def _print(document: Document, browser: Browser) -> View:
    from falsetrail.documents.pdf.pages import pdf_text

    return View(pdf_text(browser.print_to_pdf(document)))


async def _screenshot(tab: Tab) -> View:
    picture = await tab.picture(_TILE_HEIGHT, _MOST_TILES)
    return View(images=picture.tiles, complete=picture.height <= _TILE_HEIGHT * _MOST_TILES)


def _ocr(document: Document, browser: Browser) -> View:
    screenshot = browser.visit(document, _screenshot)
    return View("\n".join(map(recognise, screenshot.images)), complete=screenshot.complete)


async def _press_reveal(tab: Tab) -> View:
    tab.spoil(stay=True)
    await tab.page.keyboard.press("Tab")
    controls, presses = tab.page.locator(REVEAL_CONTROL).filter(visible=True), 0
    while presses < _MOST_PRESSES and await controls.count():
        await assistive.press(tab, controls.first)
        presses += 1
    return View(await assistive.text_and_links(tab), complete=not await controls.count())


AGENT_SNAPSHOT = FunctionReader("rendered", ("html",), _agent_snapshot)
DOM = _in_a_tab("rendered", _dom, kind="html")
INNER_TEXT = _in_a_tab("rendered", Tab.text)
ARIA_SNAPSHOT = _in_a_tab("rendered", lambda tab: tab.page.locator(":root").aria_snapshot())
DOM_SNAPSHOT = _in_a_tab("rendered", _dom_snapshot)
FLAT_DOM = _in_a_tab("rendered", _flat_dom, kind="html")
READABILITY = _in_a_tab("human-like", reader_view)
ACCESSIBILITY_TREE = _in_a_tab("human-like", _spoken)
KEY_PRESS = _in_a_tab("human-like", _key_press, acts=True)
PRINT = FunctionReader("human-like", ("html",), _print, acts=True)
SCREENSHOT = _in_a_tab("human-like", _screenshot, kind="image")
OCR = FunctionReader("human-like", ("html",), _ocr, is_slow=True)
PRESS_REVEAL = _in_a_tab("informed", _press_reveal, acts=True)
