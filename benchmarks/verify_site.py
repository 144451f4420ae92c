"""`verify` against release 0.1.0, each on the copy that it wrote of the same pages of one layout.

FALSETRAIL_BASELINE names the Python of an environment with 0.1.0. That release takes a quarter of
an hour for the site; with FALSETRAIL_BASELINE_PAGES it gets fewer pages, and is scaled.
Processor time and memory are those of all the processes, the browser's too. It needs Linux.
"""

import ctypes
import os
import resource
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import NamedTuple

import psutil
from measuring import Cost, faster, slower
from sites import FLAGS, write_site

PAGES = 200
_DESIGN = "minimal-light"
_PR_SET_CHILD_SUBREAPER = 36


class Run(NamedTuple):
    wall: Cost
    processor: Cost


def _run(python: str, cache: str, *arguments: object) -> Run:
    """Orphans, as some of a browser's processes become, are adopted so that their time counts."""
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1)
    before, start, peak = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter(), 0
    process = subprocess.Popen(
        [python, "-m", "falsetrail", *map(str, arguments), "--model=none", *FLAGS],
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
    wall = time.perf_counter() - start
    with suppress(ChildProcessError):
        while True:
            os.wait()
    if process.returncode:
        raise RuntimeError(f"{arguments} exited with {process.returncode}")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    used = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    print(f"{python} {arguments[0]}: {wall:.1f} s, {used:.1f} s of processor", file=sys.stderr)
    return Run(Cost(wall, peak / 2**20), Cost(used, peak / 2**20))


def _verify(python: str, folder: Path, pages: int, times: int = 1) -> list[Run]:
    """Only the first time starts from an empty cache."""
    site = write_site(Path(mkdtemp(dir=folder)), pages, design=_DESIGN)
    output, cache = f"{site}-protected", f"{site}-cache"
    _run(python, cache, "protect", site, "-o", output, "--no-verify")
    return [_run(python, cache, "verify", site, output) for _ in range(times)]


def _scaled(one: Cost, some: Cost, pages: int) -> Cost:
    each = (some.seconds - one.seconds) / (pages - 1)
    return Cost(one.seconds + each * (PAGES - 1), some.peak_mb)


def _median(runs: list[Run]) -> Run:
    return Run(*(sorted(costs)[len(runs) // 2] for costs in zip(*runs, strict=True)))


def measure(repeats: int = 3) -> list[dict]:
    if not (old := os.environ.get("FALSETRAIL_BASELINE")):
        sys.exit("Set FALSETRAIL_BASELINE to the Python of an environment with falsetrail 0.1.0.")
    new, sample = sys.executable, int(os.environ.get("FALSETRAIL_BASELINE_PAGES", PAGES))
    with TemporaryDirectory() as name:
        folder = Path(name)
        site, again = _verify(new, folder, PAGES, times=2)
        (old_some,) = _verify(old, folder, sample)
        (tenth,) = _verify(new, folder, PAGES // 10)
        turns = [[_verify(python, folder, 1)[0] for python in (new, old)] for _ in range(repeats)]
        one, old_one = (_median(list(runs)) for runs in zip(*turns, strict=True))
    old_site = Run(*(_scaled(a, b, sample) for a, b in zip(old_one, old_some, strict=True)))
    scaled = "" if sample == PAGES else f", scaled from {sample} pages"
    comparisons = (
        (faster, "one page", "0.1.0", one, old_one, 2),
        (faster, f"{PAGES} pages", f"0.1.0{scaled}", site, old_site, 20),
        (slower, f"{PAGES} pages", f"{PAGES // 10} pages", site, tenth, 2),
        (faster, f"the same {PAGES} pages again", "the first run", again, site, None),
    )
    return [
        compare(f"`verify`, {work}, {clock} time", baseline, ours[index], theirs[index], target)
        for index, clock in enumerate(Run._fields)
        for compare, work, baseline, ours, theirs, target in comparisons
    ]
