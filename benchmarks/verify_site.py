"""`verify` on a site, against the same checks one page at a time, each in a new browser.

The baseline stays in one Python process, so it imports and loads OCR once. It runs on one page of
each design, and is scaled to the site, in which the designs take turns.
"""

import os
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from measuring import Cost, cost_of, faster
from sites import DETAILS, FLAGS, write_site

import falsetrail

PAGES = 200
_ONE_BY_ONE = f"""
import sys, falsetrail
from pathlib import Path
site, output = map(Path, sys.argv[1:])
for design in site.iterdir():
    page = min(design.glob("page-*.html"))
    falsetrail.verify(page, output / design.name, details={DETAILS})
"""


def measure(pages: int = PAGES) -> list[dict]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        site, output = write_site(folder / "site", pages), folder / "output"
        falsetrail.protect(site, output, details=DETAILS, verify=False)
        designs = list(site.iterdir())
        for design in designs:
            page = min(design.glob("page-*.html"))
            falsetrail.protect(page, folder / "each" / design.name, details=DETAILS, verify=False)
        with patch.dict(os.environ, FALSETRAIL_CACHE=str(folder / "baseline-cache")):
            sample = cost_of("-c", _ONE_BY_ONE, site, folder / "each")
        with patch.dict(os.environ, FALSETRAIL_CACHE=str(folder / "cache")):
            command = ["-m", "falsetrail", "verify", "--model=none", *FLAGS, site, output]
            first, again = cost_of(*command), cost_of(*command)
    theirs = Cost(sample.seconds * pages / len(designs), sample.peak_mb)
    baseline = "one page at a time in a new browser"
    return [
        faster(f"`verify`, {pages} pages", baseline, first, theirs, 5),
        faster(f"`verify`, the same {pages} pages again", baseline, again, theirs, None),
    ]
