"""Firefox's reader view: Mozilla's Readability.js, run on the live page.

Mozilla publishes it on npm only, so npm fetches it on first use. Without it, what needs it is
listed as not run.
"""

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

from platformdirs import user_data_path

from falsetrail.browser.tab import Tab
from falsetrail.errors import UnavailableError

_VERSION = "0.6.0"
_SHA256 = "34dcab3d0832d0019f02990eed6b6124e029e8c32b9f0c6f2550544ff8dff174"
_FETCH_SECONDS = 60
_fetching = threading.Lock()
NOT_RUN = (
    "reader view needs Mozilla's Readability.js. Install npm, and falsetrail fetches "
    f"@mozilla/readability@{_VERSION} once"
)


def _fetch() -> bytes:
    if not (npm := shutil.which("npm")):
        return b""
    command = [npm, "pack", "--fetch-retries=0", f"@mozilla/readability@{_VERSION}"]
    # In an empty folder, so that no .npmrc of the site being read has a say.
    with tempfile.TemporaryDirectory() as folder:
        try:
            subprocess.run(
                command, cwd=folder, capture_output=True, check=True, timeout=_FETCH_SECONDS
            )
            with tarfile.open(Path(folder, f"mozilla-readability-{_VERSION}.tgz")) as package:
                script = package.extractfile("package/Readability.js")
                return script.read() if script else b""
        except (OSError, subprocess.SubprocessError, tarfile.TarError, KeyError):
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
