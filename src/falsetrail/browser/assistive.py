"""A page as aids present it: the accessibility tree, its controls, and the reader view."""

import asyncio
import contextlib
import hashlib
import shutil
import subprocess
import tarfile
import tempfile
import threading
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

from platformdirs import user_data_path

from falsetrail.browser.tab import Tab
from falsetrail.errors import UnavailableError

if TYPE_CHECKING:
    from playwright.async_api import Locator

_SPOKEN = ("name", "description", "value")
_INLINE_ROLES = ("none", "emphasis", "strong", "mark", "code", "time", "subscript", "superscript")
_VERSION = "0.6.0"
_SHA256 = "34dcab3d0832d0019f02990eed6b6124e029e8c32b9f0c6f2550544ff8dff174"
_FETCH_SECONDS = 60
_fetching = threading.Lock()
_PACKAGE = f"@mozilla/readability@{_VERSION}"
NOT_RUN = "reader view needs Mozilla's Readability.js. Install npm, and falsetrail fetches it once"


class Node(NamedTuple):
    role: str
    #: The name, with the description and value where it has them.
    text: str
    url: str
    focusable: bool


async def accessibility_tree(tab: Tab) -> list[Node]:
    """The nodes that are not ignored, in reading order."""
    nodes = (await tab.send("Accessibility.getFullAXTree"))["nodes"]
    by_id = {node["nodeId"]: node for node in nodes}
    found, pending = [], nodes[:1]
    while pending:
        node = pending.pop()
        role = node.get("role", {}).get("value", "")
        if not node["ignored"] and role != "InlineTextBox":
            more = {each["name"]: each["value"].get("value") for each in node.get("properties", ())}
            texts = (str(node.get(key, {}).get("value", "")) for key in _SPOKEN)
            url = str(more.get("url") or "") if role == "link" else ""
            focusable = bool(more.get("focusable"))
            found.append(Node(role, " ".join(filter(None, texts)), url, focusable))
        pending += (by_id[child] for child in reversed(node.get("childIds", ())) if child in by_id)
    return found


def all_text(nodes: list[Node]) -> str:
    """The running text, then each name, description and link target."""
    named = (f"{node.text} {node.url}" for node in nodes if node.role != "StaticText")
    return "\n".join([spoken_text(nodes), *filter(str.strip, named)])


def spoken_text(nodes: list[Node]) -> str:
    """The running text alone, with a line break between blocks."""
    return "".join(
        node.text if node.role == "StaticText" else "" if node.role in _INLINE_ROLES else "\n"
        for node in nodes
    )


async def press(tab: Tab, control: "Locator") -> None:
    """Press a control by the keyboard, which no other element can stand in the way of."""
    await control.press("Enter", no_wait_after=True)
    await tab.settle()


async def text_and_links(tab: Tab) -> str:
    """Return the shown text, and then the targets of mail and phone links."""
    links = (each for each in await tab.targets() if each.lower().startswith(("mailto:", "tel:")))
    return "\n".join([await tab.text(), *map(unquote, links)])


def _fetch() -> bytes:
    command = [shutil.which("npm") or "npm", "pack", "--fetch-retries=0", _PACKAGE]
    failures = (OSError, subprocess.SubprocessError, tarfile.TarError, KeyError)
    # In an empty folder, so that no .npmrc of the site being read has a say.
    with tempfile.TemporaryDirectory() as folder, contextlib.suppress(*failures):
        subprocess.run(command, cwd=folder, capture_output=True, check=True, timeout=_FETCH_SECONDS)
        with tarfile.open(Path(folder, f"mozilla-readability-{_VERSION}.tgz")) as package:
            if script := package.extractfile("package/Readability.js"):
                return script.read()
    return b""


def _is_mozillas(script: bytes) -> bool:
    return hashlib.sha256(script).hexdigest() == _SHA256


@cache
def _library() -> str:
    kept = user_data_path("falsetrail") / f"Readability-{_VERSION}.js"
    with contextlib.suppress(OSError):
        if _is_mozillas(script := kept.read_bytes()):
            return script.decode()
    if not _is_mozillas(script := _fetch()):
        return ""
    with contextlib.suppress(OSError):
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_bytes(script)
    return script.decode()


def is_installed() -> bool:
    """Fetches the script if need be, and tries that once in a run."""
    with _fetching:
        return bool(_library())


async def reader_view(tab: Tab) -> str:
    if not await asyncio.to_thread(is_installed):
        raise UnavailableError(f"not run: {NOT_RUN}")
    # Parsed anew from the markup, as Firefox does, so that no script of the page sees the edits.
    script = f"""(() => {{
      {_library()}
      const copy = new DOMParser().parseFromString(document.documentElement.outerHTML, "text/html");
      return new Readability(copy).parse()?.textContent ?? "";
    }})()"""
    answer = await tab.send("Runtime.evaluate", expression=script, returnByValue=True)
    if "exceptionDetails" in answer:
        raise RuntimeError(f"Readability.js failed: {answer['result'].get('description', '')[:80]}")
    return str(answer["result"]["value"])
