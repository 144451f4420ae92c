"""`verify` on a site, against the same checks one page at a time, each in a new browser.

The baseline stays in one Python process, so it imports and loads OCR once. It runs on ten pages
and is scaled to the site, whose pages all have one design.
"""

import os
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from measuring import Cost, cost_of, faster
from sites import DETAILS, FLAGS, write_site

import falsetrail

PAGES, _SAMPLE = 200, 10
_DESIGN = "minimal-light"
_ONE_BY_ONE = f"""
import sys, falsetrail
from pathlib import Path
site, output = map(Path, sys.argv[1:])
for page in site.glob("*/*.html"):
    assert falsetrail.verify(page, output / page.stem, details={DETAILS}).passed
"""


def measure(pages: int = PAGES) -> list[dict]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        site, output = write_site(folder / "site", pages, design=_DESIGN), folder / "output"
        falsetrail.protect(site, output, details=DETAILS, verify=False)
        few = write_site(folder / "few", _SAMPLE, design=_DESIGN)
        for page in few.glob("*/*.html"):
            falsetrail.protect(page, folder / "each" / page.stem, details=DETAILS, verify=False)
        with patch.dict(os.environ, FALSETRAIL_CACHE=str(folder / "baseline-cache")):
            sample = cost_of("-c", _ONE_BY_ONE, few, folder / "each")
        with patch.dict(os.environ, FALSETRAIL_CACHE=str(folder / "cache")):
            command = ["-m", "falsetrail", "verify", "--model=none", *FLAGS, site, output]
            first, again = cost_of(*command), cost_of(*command)
    theirs = Cost(sample.seconds * pages / _SAMPLE, sample.peak_mb)
    baseline = "one page at a time in a new browser"
    return [
        faster(f"`verify`, {pages} pages", baseline, first, theirs, 5),
        faster(f"`verify`, the same {pages} pages again", baseline, again, theirs, None),
    ]
