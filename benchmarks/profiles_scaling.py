"""Ten times the profiles: the time and peak memory of `bench run` with its report, no model."""

import json
import subprocess
import sys
import tempfile

PROFILES = 100
TARGET = 12
# In a process of its own, whose peak memory is the run's. A first run of one profile does the
# imports, which would otherwise flatter the ratio.
_RUN = """
import json, sys, time
from falsetrail.cli.bench import app

def run(folder, profiles):
    grid = "--preset headline --model none --json --limit".split()
    app(["run", "-o", folder, *grid, profiles], standalone_mode=False)

run(sys.argv[1] + "/warm", "1")
start = time.perf_counter()
run(sys.argv[1] + "/run", sys.argv[2])
seconds = time.perf_counter() - start
if sys.platform == "win32":
    peak = None
else:
    import resource
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peak /= 2**20 if sys.platform == "darwin" else 2**10
print(json.dumps([seconds, peak]))
"""


def _run(profiles: int) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-c", _RUN, folder, str(profiles)]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
    return json.loads(done.stdout.splitlines()[-1])


def measure() -> list[dict]:
    (baseline, baseline_peak), (seconds, peak) = _run(PROFILES), _run(10 * PROFILES)
    return [
        {
            "work": f"bench run and report, {10 * PROFILES:,} profiles",
            "baseline": f"{PROFILES} profiles",
            "seconds": seconds,
            "baseline_seconds": baseline,
            "ratio": seconds / baseline,
            "target": f"at most {TARGET}x the time; memory flat",
            "met": seconds <= TARGET * baseline,
            "peak_mb": peak,
            "baseline_peak_mb": baseline_peak,
        }
    ]


if __name__ == "__main__":
    print(json.dumps(measure(), indent=2))
