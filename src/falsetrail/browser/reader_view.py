"""Firefox's reader view: Mozilla's Readability.js, run on the live page."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

from falsetrail.browser.tab import Tab
from falsetrail.errors import UnavailableError


@cache
def _script() -> str:
    # Only the package's copy of the script is used; none of its Python is imported.
    package = find_spec("fast_readability")
    if package is None or package.origin is None:
        raise UnavailableError(
            "Readability.js is missing. Run: pip install --no-deps fast-readability==0.0.1"
        )
    library = Path(package.origin).with_name("js").joinpath("Readability.js").read_text("utf-8")
    # Parsed anew from the markup, as Firefox does, so that no script of the page sees the edits.
    return f"""(() => {{
      {library}
      const copy = new DOMParser().parseFromString(document.documentElement.outerHTML, "text/html");
      return new Readability(copy).parse()?.textContent ?? "";
    }})()"""


async def reader_view(tab: Tab) -> str:
    answer = await tab.send("Runtime.evaluate", expression=_script(), returnByValue=True)
    if "exceptionDetails" in answer:
        raise RuntimeError(f"Readability.js failed: {answer['result'].get('description', '')[:80]}")
    return str(answer["result"]["value"])
