"""What "scripts first" gives away, on directories of 200 people built with published libraries.

The truth is in the DOM from when the parser writes the first value until the runtime hides it.
"""

import argparse
import sys
import tempfile
from pathlib import Path
from statistics import median

from real_scrapers import SCRAPERS, holds, scrape, serving

import falsetrail
from falsetrail import limits
from falsetrail.browser import Browser
from falsetrail.browser.tab import Conditions
from falsetrail.formats import open_document
from falsetrail.site.memory import cache_folder

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from visitors.directories import DIRECTORIES, PEOPLE, install, write_directory

LIBRARIES = ("DataTables", "simple-datatables", "List.js", "Tabulator")
LOADS = 7
_NOTE_THE_FIRST_ROW = """new MutationObserver((_, observer) => {
  if (document.querySelector("td a")) performance.mark("first-row"), observer.disconnect();
}).observe(document, { childList: true, subtree: true })"""
_TIMES = """() => {
  const [shown, hidden] = ["first-row", "falsetrail-hidden"].map(
    (name) => performance.getEntriesByName(name)[0].startTime);
  return [hidden - shown, hidden - performance.getEntriesByType("navigation")[0].loadEventEnd];
}"""


def milliseconds_in_the_dom(page: Path, browser: Browser) -> tuple[float, ...]:
    """In all, and after the load event."""

    async def times(tab):
        tab.spoil()
        return await tab.page.evaluate(_TIMES)

    conditions = Conditions(probe=_NOTE_THE_FIRST_ROW)
    loads = [browser.visit(open_document(page), times, conditions) for _ in range(LOADS)]
    return tuple(map(median, zip(*loads, strict=True)))


def got(text: str | None) -> str:
    if not text:
        return "not read"
    return str(sum(holds(text, "email", p.email) + holds(text, "phone", p.phone) for p in PEOPLE))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(SCRAPERS)}")
    parser.add_argument("--environments", type=Path, default=cache_folder() / "scrapers")
    arguments = parser.parse_args()
    limits.MAX_RENDER_SECONDS = 120
    with tempfile.TemporaryDirectory() as temporary, serving(folder := Path(temporary)) as site:
        modules = install(folder / "npm")
        for name in LIBRARIES:
            original = write_directory(DIRECTORIES[name], folder / "none" / name, modules)
            falsetrail.protect(original, folder / "first" / name, verify=False)
        print(f"Emails and phones, unprotected / protected, of {2 * len(PEOPLE)}\n")
        print(f"| | {' | '.join(LIBRARIES)} |\n|---{'|---' * len(LIBRARIES)}|")
        with Browser() as browser:
            pages = (folder / "first" / name / "index.html" for name in LIBRARIES)
            times = [milliseconds_in_the_dom(page, browser) for page in pages]
        for index, row in enumerate(("in the DOM", "of which after the load event")):
            print(f"| {row} | {' | '.join(f'{each[index]:.0f} ms' for each in times)} |")
        urls = [[f"{site}/{copy}/{name}/" for copy in ("none", "first")] for name in LIBRARIES]
        for scraper in map(SCRAPERS.__getitem__, arguments.names or SCRAPERS):
            every = [url for pair in urls for url in pair]
            rows = scrape(scraper, every, site, arguments.environments.resolve())
            for row, texts in zip(scraper.rows, rows, strict=True):
                cells = (" / ".join(got(texts.get(url)) for url in pair) for pair in urls)
                print(f"| {row} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
