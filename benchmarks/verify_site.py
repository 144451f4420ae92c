"""`verify` with ten times the pages, and `protect` run again after one page changed.

Processor time and memory are those of all the processes, the browser's too. It needs Linux.
"""

import ctypes
import os
import resource
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import psutil
from measuring import Cost, faster, slower
from sites import FLAGS, write_site

PAGES, LARGE = 200, 1000
_DESIGN = "minimal-light"
_PR_SET_CHILD_SUBREAPER = 36


def _run(cache: str, *arguments: object) -> Cost:
    """Orphans, as some of a browser's processes become, are adopted so that their time counts."""
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1)
    before, peak = resource.getrusage(resource.RUSAGE_CHILDREN), 0
    process = subprocess.Popen(
        [sys.executable, "-m", "falsetrail", *map(str, arguments), "--model=none", *FLAGS],
        env=os.environ | {"FALSETRAIL_CACHE": cache},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    while process.returncode is None:
        with suppress(subprocess.TimeoutExpired):
            process.wait(2)
        with suppress(psutil.Error):
            tree = psutil.Process().children(recursive=True)
            peak = max(peak, sum(each.memory_full_info().pss for each in tree))
    with suppress(ChildProcessError):
        while True:
            os.wait()
    if process.returncode:
        raise RuntimeError(f"{arguments} exited with {process.returncode}")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    used = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return Cost(used, peak / 2**20)


def _verify(folder: Path, pages: int) -> Cost:
    site = write_site(Path(mkdtemp(dir=folder)), pages, design=_DESIGN)
    _run(f"{site}-unused", "protect", site, "-o", f"{site}-protected", "--no-verify")
    return _run(f"{site}-cache", "verify", site, f"{site}-protected")


def _again(folder: Path, layouts: str, design: str) -> dict:
    site = write_site(Path(mkdtemp(dir=folder)), LARGE, design=design)
    command = (f"{site}-cache", "protect", site, "-o", f"{site}-protected")
    first = _run(*command)
    page = next(site.glob(f"*/page-{LARGE // 2}.html"))
    page.write_bytes(page.read_bytes().replace(b"<p>Page ", b"<p>Edited page "))
    work = f"`protect` again, with verifying, after 1 page of {LARGE:,} changed, {layouts}"
    return faster(work, "the first run", _run(*command), first, 5)


def measure() -> list[dict]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        site, tenth = _verify(folder, PAGES), _verify(folder, PAGES // 10)
        return [
            slower(f"`verify`, {PAGES} pages of one layout", f"{PAGES // 10}", site, tenth, 2),
            _again(folder, "one layout", _DESIGN),
            _again(folder, "18 layouts", "*"),
        ]
