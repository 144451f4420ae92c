"""Ten times the profiles: the time and peak memory of `bench run` with its report, no model."""

import tempfile
from pathlib import Path

from measuring import SCALING_TARGET, Cost, cost_of, slower

PROFILES = 100
# In a process of its own, whose peak memory is the run's. A first run of one profile does the
# imports, which would otherwise flatter the ratio.
_RUN = """
import sys, time
from pathlib import Path
from falsetrail.cli.bench import app

def run(folder, profiles):
    grid = "--preset headline --model none --json --limit".split()
    app(["run", "-o", folder, *grid, profiles], standalone_mode=False)

run(sys.argv[1] + "/warm", "1")
start = time.perf_counter()
run(sys.argv[1] + "/run", sys.argv[2])
Path(sys.argv[3]).write_text(str(time.perf_counter() - start))
"""


def _run(profiles: int) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        seconds = Path(folder, "seconds")
        peak = cost_of("-c", _RUN, folder, profiles, seconds).peak_mb
        return Cost(float(seconds.read_text()), peak)


def measure() -> list[dict]:
    usual, more = _run(PROFILES), _run(10 * PROFILES)
    work = f"`bench run` and its report, {10 * PROFILES:,} profiles"
    return [slower(work, f"{PROFILES} profiles", more, usual, SCALING_TARGET)]
