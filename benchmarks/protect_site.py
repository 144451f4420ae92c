"""`protect --no-verify` against lxml, and with ten times the pages or the page size.

Each is a whole command, from the start of Python to its exit, in processor time. No run finds
anything in the cache.
"""

import os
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


def _cost(folder: Path, *arguments: object) -> Cost:
    scratch = folder / "scratch"
    os.environ["FALSETRAIL_CACHE"] = str(scratch / "cache")
    cost = cost_of(*arguments, scratch / "output", on_clock=False)
    shutil.rmtree(scratch)
    return cost


def measure() -> list[dict]:
    with TemporaryDirectory() as name:
        folder, command = Path(name), ["-m", "falsetrail", "protect", "--no-verify"]
        site = write_site(folder / "usual", PAGES)
        kinds = ([*command, *FLAGS, site, "-o"], [*command, site, "-o"], ["-c", _LXML, site])
        turns = [[_cost(folder, *each) for each in kinds] for _ in range(_REPEATS)]
        given, detected, lxml = (sorted(costs)[_REPEATS // 2] for costs in zip(*turns, strict=True))
        more = _cost(folder, *command, *FLAGS, write_site(folder / "more", 10 * PAGES), "-o")
        longer = _cost(folder, *command, *FLAGS, write_site(folder / "longer", PAGES, 10), "-o")
    work, by_lxml = "`protect --no-verify`", "lxml parses and writes them"
    usual_size = f"{PAGES:,} usual pages"
    return [
        slower(f"{work}, {PAGES:,} pages, contacts given", by_lxml, given, lxml, 10),
        slower(f"{work}, {PAGES:,} pages, contacts detected", by_lxml, detected, lxml, 10),
        slower(f"{work}, {10 * PAGES:,} pages", usual_size, more, given, SCALING_TARGET),
        slower(f"{work}, pages ten times as long", usual_size, longer, given, SCALING_TARGET),
    ]
