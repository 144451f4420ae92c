"""What the benchmarks share: the corpus, a timed process, and the shape of a result."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

CORPUS = Path(__file__).resolve().parents[2] / "shared" / "corpus"
#: Ten times the work may take this many times as long.
SCALING_TARGET = 12


class Cost(NamedTuple):
    seconds: float
    #: Of the largest single process; None where it was not measured.
    peak_mb: float | None = None


def cost_of(
    *arguments: object, repeats: int = 1, statuses: tuple[int, ...] = (0,), on_clock: bool = True
) -> Cost:
    """Run Python with `arguments`, from start to exit. Of several runs, the median counts.

    Unless `on_clock`, the seconds are processor time, with that of the processes that it waits for.
    """
    costs = []
    for _ in range(repeats):
        start = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, *map(str, arguments)],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        )
        complaint = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start if on_clock else usage.ru_utime + usage.ru_stime
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in statuses:
            raise RuntimeError(f"{arguments} exited with {process.returncode}: {complaint[-500:]}")
        costs.append(Cost(seconds, usage.ru_maxrss / 2 ** (20 if sys.platform == "darwin" else 10)))
    return sorted(costs)[len(costs) // 2]


def _row(work: str, baseline: str, ours: Cost, theirs: Cost) -> dict:
    return {
        "work": work,
        "baseline": baseline,
        "seconds": ours.seconds,
        "baseline_seconds": theirs.seconds,
        "peak_mb": ours.peak_mb,
        "baseline_peak_mb": theirs.peak_mb,
    }


def faster(work: str, baseline: str, ours: Cost, theirs: Cost, at_least: float | None) -> dict:
    ratio = theirs.seconds / ours.seconds
    goal = {"target": f"at least {at_least}x", "met": ratio >= at_least} if at_least else {}
    return _row(work, baseline, ours, theirs) | {"ratio": ratio, "sense": "faster"} | goal


def slower(work: str, baseline: str, ours: Cost, theirs: Cost, at_most: float | None) -> dict:
    ratio = ours.seconds / theirs.seconds
    goal = {"target": f"at most {at_most}x", "met": ratio <= at_most} if at_most else {}
    return _row(work, baseline, ours, theirs) | {"ratio": ratio, "sense": "its time"} | goal


def scored_labels(case: Path) -> dict[str, str]:
    facts = json.loads((case / "case.json").read_text(encoding="utf-8"))
    labels = facts["labels"].items()
    return {key: value for key, value in labels if value and key not in facts["unscored"]}
