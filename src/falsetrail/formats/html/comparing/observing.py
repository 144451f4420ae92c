"""What a person sees, hears, copies and finds on one page under one condition."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from falsetrail.browser import Browser
from falsetrail.browser.accessibility import Node, accessibility_tree
from falsetrail.browser.tab import Look, Picture, Tab
from falsetrail.details import Details, Match, locate_all
from falsetrail.formats.html.versions import REVEAL_CONTROL

LOOKS = {
    "desktop": Look(),
    "375px": Look(size=(375, 700)),
    "dark": Look(colours="dark"),
    "forced colours": Look(forced_colours="active"),
    "print": Look(media="print"),
}
# Two frames, in which the page's scripts answer a new size or medium.
_NEXT_FRAMES = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
#: Real key presses cover this many stops; the accessibility tree gives the order of them all.
_TAB_STOPS = 25


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


class Sight(NamedTuple):
    picture: Picture
    #: Where the true values are drawn.
    boxes: list[Box]


@dataclass(frozen=True)
class Observation:
    sights: Mapping[str, Sight]
    tree: list[Node]
    #: The clipboard after select-all and copy.
    copied_page: str
    #: The clipboard after each phrase was searched for and copied; None where it was not found.
    found: Mapping[str, str | None]


_TEXT_NODES = """const nodes = [];
  const walker = document.createTreeWalker(document.documentElement, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) nodes.push(walker.currentNode);"""
_ALL_TEXT = f"() => {{ {_TEXT_NODES} return nodes.map((node) => node.data).join(''); }}"
_BOXES = f"""(spans) => {{
  {_TEXT_NODES}
  const boxes = [];
  let offset = 0;
  for (const node of nodes) {{
    for (const [start, end] of spans) {{
      if (start >= offset + node.length || end <= offset) continue;
      const range = new Range();
      range.setStart(node, Math.max(start - offset, 0));
      range.setEnd(node, Math.min(end - offset, node.length));
      for (const box of range.getClientRects()) if (box.width > 0) boxes.push(
        [box.left + scrollX, box.top + scrollY, box.right + scrollX, box.bottom + scrollY]);
    }}
    offset += node.length;
  }}
  return boxes;
}}"""
_FIND = "(phrase) => { getSelection().removeAllRanges(); return window.find(phrase); }"
_DESELECT = """() => {
  getSelection().removeAllRanges();
  document.activeElement?.blur();
  scrollTo({ top: 0, left: 0, behavior: "instant" });
}"""
_FOCUSED = """() => {
  const element = document.activeElement;
  const stops = [...document.querySelectorAll("a, button, input, select, textarea, summary")];
  if (!element || element === document.body) return "";
  return `${element.localName} ${stops.indexOf(element)}`;
}"""


async def value_spans(tab: Tab, details: Details) -> list[list[int]]:
    """The values' places in the page's text, counted in UTF-16 units as the browser does."""
    text = await tab.page.evaluate(_ALL_TEXT)
    return [
        [len(text[:end].encode("utf-16-le", "surrogatepass")) // 2 for end in match.span]
        for match in locate_all(text, details)
    ]


async def sight(tab: Tab, spans: list[list[int]]) -> Sight:
    picture = await tab.picture()
    return Sight(picture, await value_boxes(tab, spans))


async def value_boxes(tab: Tab, spans: list[list[int]]) -> list[Box]:
    return [Box(*box) for box in (await tab.page.evaluate(_BOXES, spans) if spans else [])]


async def _sights(tab: Tab, looks: Mapping[str, Look], spans: list[list[int]]) -> dict[str, Sight]:
    sights = {}
    for name, look in looks.items():
        if look.media == "print":
            # Printing is a touch, but a print medium that is only emulated is none.
            await tab.page.keyboard.press("Shift")
        if look != Look():
            await tab.display(look)
            await tab.page.evaluate(_NEXT_FRAMES)
        sights[name] = await sight(tab, spans)
    if len(looks) > 1:
        await tab.display(Look())
        await tab.page.evaluate(_NEXT_FRAMES)
    return sights


async def observe(
    tab: Tab,
    browser: Browser,
    looks: Mapping[str, Look],
    details: Details,
    phrases: list[str] | None,
    decoys: list[str],
) -> Observation:
    """`phrases` are searched for; None takes the page's own spellings of the details."""
    tab.spoil()
    tree = await accessibility_tree(tab)
    spans = await value_spans(tab, details)
    sights = await _sights(tab, looks, spans)
    await tab.page.keyboard.press("ControlOrMeta+a")
    copied_page = await _copy(tab, browser)
    if phrases is None:
        phrases = _spellings(copied_page, locate_all(copied_page, details))
    found: dict[str, str | None] = {}
    for phrase in dict.fromkeys([*phrases, *decoys]):
        found[phrase] = (
            await _copy(tab, browser) if await tab.page.evaluate(_FIND, phrase) else None
        )
    await tab.page.evaluate(_DESELECT)
    return Observation(sights, tree, copied_page, found)


def _spellings(text: str, matches: list[Match]) -> list[str]:
    """Line by line, since find-in-page does not cross from one block to the next."""
    lines = (
        line.strip() for *_, span in matches for line in text[span.start : span.end].split("\n")
    )
    return list(filter(None, lines))


async def _copy(tab: Tab, browser: Browser) -> str:
    async with browser.clipboard:
        await tab.page.evaluate("navigator.clipboard.writeText('')")
        await tab.page.keyboard.press("ControlOrMeta+c")
        return str(await tab.page.evaluate("navigator.clipboard.readText()"))


async def tab_stops(tab: Tab) -> list[str]:
    """Where the Tab key goes, from the top of the page."""
    tab.spoil()
    stops: list[str] = []
    for _ in range(_TAB_STOPS):
        await tab.page.keyboard.press("Tab")
        # After the last stop, the focus either leaves the page or comes round again.
        if not (stop := await tab.page.evaluate(_FOCUSED)) or [stop] == stops[:1]:
            break
        stops.append(stop)
    return stops


async def press_reveal_button(tab: Tab) -> None:
    """Press the first "Show" button that the keyboard can reach, if there is one."""
    focus_first = """(controls) => [...document.querySelectorAll(controls)].some(
      (control) => (control.focus({preventScroll: true}), document.activeElement === control))"""
    if await tab.page.evaluate(focus_first, REVEAL_CONTROL):
        await tab.page.keyboard.press("Enter")
        await tab.page.evaluate(_DESELECT)
