"""`protect --no-verify` against lxml, and with ten times the pages or the page size.

Each is a whole command, from the start of Python to its exit.
"""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import SCALING_TARGET, Cost, cost_of, slower
from sites import FLAGS, write_site

PAGES = 1000
_REPEATS = 3
_LXML = """
import sys, lxml.html
from pathlib import Path
site, output = map(Path, sys.argv[1:])
for page in site.glob("*/*.html"):
    copy = output / page.relative_to(site)
    copy.parent.mkdir(parents=True, exist_ok=True)
    copy.write_bytes(lxml.html.tostring(lxml.html.parse(page)))
"""


def _median(output: Path, *arguments: object, repeats: int = _REPEATS) -> Cost:
    costs = []
    for _ in range(repeats):
        costs.append(cost_of(*arguments, output))
        shutil.rmtree(output)
    return sorted(costs)[repeats // 2]


def measure() -> list[dict]:
    with TemporaryDirectory() as name:
        folder, command = Path(name), ["-m", "falsetrail", "protect", "--no-verify", *FLAGS]
        output, site = folder / "output", write_site(folder / "usual", PAGES)
        usual = _median(output, *command, site, "-o")
        lxml = _median(output, "-c", _LXML, site)
        more = _median(output, *command, write_site(folder / "more", 10 * PAGES), "-o", repeats=1)
        longer = _median(
            output, *command, write_site(folder / "longer", PAGES, 10), "-o", repeats=1
        )
    usual_size = f"{PAGES:,} usual pages"
    return [
        slower(f"`protect`, {PAGES:,} pages", "lxml parsing and writing them", usual, lxml, 10),
        slower(f"`protect`, {10 * PAGES:,} pages", usual_size, more, usual, SCALING_TARGET),
        slower("`protect`, pages ten times as long", usual_size, longer, usual, SCALING_TARGET),
    ]
