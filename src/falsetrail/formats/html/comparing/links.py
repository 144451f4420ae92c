"""Whether every link still leads a person where it did."""

from typing import NamedTuple
from urllib.parse import unquote

from falsetrail.browser.tab import Tab
from falsetrail.details import Details, contains, locate_all
from falsetrail.document import Document
from falsetrail.formats.html.references import resolve
from falsetrail.formats.html.versions import plain

_LINKS = "[...document.querySelectorAll('a:not(ft-w > a), area')]"
_TARGETS = f"() => {_LINKS}.map((link) => link.href.baseVal ?? link.href)"
# The last listener of all notes where the browser was about to go, and keeps it from going.
_ARM = f"""(index) => {{
  const link = {_LINKS}[index];
  const written = link.getAttribute("href");
  window.falsetrailProbe = {{ link, written }};
  addEventListener("click", (event) => {{
    if (!event.defaultPrevented) falsetrailProbe.target = event.target.closest("a, area")?.href;
    event.preventDefault();
  }}, {{ once: true }});
  link.scrollIntoView({{ block: "center", behavior: "instant" }});
  const box = link.getClientRects()[0];
  const point = box && [box.left + box.width / 2, box.top + box.height / 2];
  return point && link.contains(document.elementFromPoint(...point)) ? point : null;
}}"""
_FOCUS = "() => (falsetrailProbe.link.focus(), document.activeElement === falsetrailProbe.link)"
_COLLECT = """() => {
  const { link, written, target } = falsetrailProbe;
  link.blur();
  if (written !== null) link.setAttribute("href", written);
  return target ?? "nowhere";
}"""


class Link(NamedTuple):
    #: As the browser resolves it, less the origin where that is the page's own.
    href: str
    #: Where a real key press and a real click lead. Empty where they were not tried.
    followed: tuple[str, ...] = ()


async def links(tab: Tab, expected: list[Link] | None = None) -> list[Link]:
    """The page's links. Those that differ from `expected` are tried, by keyboard and mouse."""
    targets = [url.removeprefix(tab.origin) for url in await tab.page.evaluate(_TARGETS)]
    if expected is None or len(expected) != len(targets):
        return [Link(target) for target in targets]
    return [
        Link(target, await _follow(tab, index) if target != old.href else ())
        for index, (target, old) in enumerate(zip(targets, expected, strict=True))
    ]


async def _follow(tab: Tab, index: int) -> tuple[str, ...]:
    tab.spoil()
    followed = []
    point = await tab.page.evaluate(_ARM, index)
    if await tab.page.evaluate(_FOCUS):
        await tab.page.keyboard.press("Enter")
        followed.append(await tab.page.evaluate(_COLLECT))
        point = await tab.page.evaluate(_ARM, index)
    if point:
        await tab.page.mouse.click(*point)
        await tab.page.mouse.move(-1, -1)
        followed.append(await tab.page.evaluate(_COLLECT))
    return tuple(url.removeprefix(tab.origin) for url in followed)


def link_difference(before: list[Link], after: list[Link], page: Document, details: Details) -> str:
    if len(before) != len(after):
        return f"the page had {len(before)} links and has {len(after)}"
    for old, new in zip(before, after, strict=True):
        if old.href == new.href:
            continue
        for target in {*new.followed} - {old.href, new.href}:
            return f"the link to {unquote(old.href)} now leads to {unquote(target)}"
        if not _shows_the_values(new.href, old.href, page, details):
            return (
                f"without scripts, the link to {unquote(old.href)} leads to "
                f"{unquote(new.href) or 'nowhere'}, which does not show that value"
            )
    return ""


def _shows_the_values(url: str, original: str, page: Document, details: Details) -> bool:
    name = resolve(url, page.name)
    data = page.asset(name) if name else None
    if name is None or data is None:
        return False
    text = plain(Document(name, "html", data, page.root, page.assets)).page.text
    values = locate_all(unquote(original), details)
    return bool(values) and all(contains(text, category, value) for category, value, _ in values)
