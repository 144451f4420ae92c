"""Press a page's controls with real input, and read what the page then shows."""

from typing import TYPE_CHECKING
from urllib.parse import unquote

from falsetrail.browser.tab import Tab

if TYPE_CHECKING:
    from playwright.async_api import Locator

_TEXT_AND_LINKS = """[
  (document.body ?? document.documentElement).innerText,
  ...Array.from(document.links, (link) => link.getAttribute("href")),
]"""


async def press(tab: Tab, control: "Locator") -> None:
    """By the keyboard, which no other element can stand in the way of."""
    await control.press("Enter", no_wait_after=True)
    await tab.settle()


async def text_and_links(tab: Tab) -> str:
    """Return the shown text, and then the targets of mail and phone links."""
    text, *links = await tab.page.evaluate(_TEXT_AND_LINKS)
    contacts = (unquote(each) for each in links if each.lower().startswith(("mailto:", "tel:")))
    return "\n".join([text, *contacts])
