"""Carry out plan.toml by its rule, or resume it."""

import sys
import time
import tomllib
from math import inf
from pathlib import Path
from typing import NamedTuple

from falsetrail import bench
from falsetrail.bench.running.workload import Workload
from falsetrail.bench.store import Store

PLAN = tomllib.loads(Path(__file__).with_name("plan.toml").read_text(encoding="utf-8"))
#: The model's own score: no pattern chooses among the page's contacts for it.
STYLE = "profile-first-unaided"


class Run(NamedTuple):
    name: str
    group: str
    size: int
    step: int
    presets: list[str]
    settings: dict

    def reached(self, folder: Path) -> int:
        """The number of profiles that all of its cells have."""
        grid = {**self.settings, "preset": self.presets, "limit": self.size}
        with Store(folder, create=True) as store:
            cells = ((e.condition, e.category, e.profiles) for e in Workload(None, grid).entries)
            return min(len(list(store.records(*cell))) for cell in cells)

    def fill(self, folder: Path, profiles: int) -> None:
        started = time.process_time()
        bench.run(folder, preset=self.presets, limit=profiles, **self.settings)
        spent = f"{time.process_time() - started:.0f} s of processor"
        print(f"{self.name}: {profiles} of {self.size} profiles, {spent}", file=sys.stderr)


def planned(left_out: list[str]) -> list[Run]:
    runs = []
    for name, written in PLAN["runs"].items():
        keys = {
            "style": STYLE,
            **written,
            "model": PLAN["models"].get(written.get("model"), "none"),
        }
        group, presets = keys.pop("group", ""), keys.pop("preset", [])
        presets = [presets] if isinstance(presets, str) else presets
        if not group or group not in left_out:
            size = keys.pop("size")
            runs.append(Run(name, group, size, keys.pop("step", size), presets, keys))
    return runs


def measure(folder: Path, runs: list[Run], until: float = inf) -> None:
    """Make again what is there with today's code, then grow the runs until that time.

    A stored answer serves wherever its prompt is unchanged, so the first step asks only the rest.
    """
    reached = {r.name: r.size if r.settings["model"] == "none" else r.reached(folder) for r in runs}
    for run in runs:
        if reached[run.name]:
            run.fill(folder, reached[run.name])

    def turn(run: Run) -> tuple[bool, int]:
        return run.group == "rest", reached[run.name] // run.step

    while time.time() < until and (unfinished := [r for r in runs if reached[r.name] < r.size]):
        run = min(unfinished, key=turn)
        reached[run.name] = min((turn(run)[1] + 1) * run.step, run.size)
        run.fill(folder, reached[run.name])
