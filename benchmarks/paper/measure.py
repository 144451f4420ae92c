"""Make the runs of plan.toml, or resume them."""

import sys
import time
import tomllib
from pathlib import Path

from falsetrail import bench

PLAN = tomllib.loads(Path(__file__).with_name("plan.toml").read_text(encoding="utf-8"))
#: The model's own score: no pattern helps it.
STYLE = "profile-first-unaided"


def measure(folder: Path) -> None:
    for run in PLAN["run"]:
        settings = {"style": STYLE, **run}
        for key, limit in settings.pop("profiles").items():
            model, started = PLAN["models"][key], time.monotonic()
            bench.run(folder, model="none" if key == "none" else model, limit=limit, **settings)
            seconds = time.monotonic() - started
            print(f"{run['preset']}, {model['name']}: {seconds:.0f} s", file=sys.stderr)
