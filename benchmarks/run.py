"""Measure each speed against its baseline, and print the table of docs/performance.md.

Run it on an otherwise idle Linux or macOS machine, after `scripts/setup --dev`.
"""

import argparse
import importlib
import json
import os
import platform
import sys
from concurrent.futures import ProcessPoolExecutor

from measuring import CORPUS

BENCHMARKS = (
    "model_path",
    "protect_site",
    "finding_contacts",
    "many_contacts",
    "verify_site",
    "many_papers",
    "live_shield",
    "serve_page",
    "startup",
    "profiles_scaling",
)
_HEADINGS = ("work", "baseline", "seconds", "ratio", "target", "peak MB")
_IN_THE_TABLE = {*_HEADINGS, "baseline_seconds", "sense", "met", "peak_mb", "baseline_peak_mb"}


def _measure(name: str) -> list[dict]:
    return importlib.import_module(name).measure()


def _line(row: dict) -> str:
    verdict = {True: ": met", False: ": **missed**", None: ""}[row.get("met")]
    cells = (
        row["work"],
        row["baseline"],
        f"{row['seconds']:.4g} / {row['baseline_seconds']:.4g}",
        f"{row['ratio']:.1f}x {row['sense']}",
        row.get("target", "") + verdict,
        f"{row['peak_mb']:,.0f} / {row['baseline_peak_mb']:,.0f}" if row["peak_mb"] else "",
    )
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(BENCHMARKS)}")
    names = parser.parse_args().names or BENCHMARKS
    if unknown := set(names) - set(BENCHMARKS):
        parser.error(f"no benchmark named {', '.join(sorted(unknown))}")
    if not CORPUS.is_dir():
        sys.exit(f"The benchmarks need the corpus at {CORPUS}.")
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    print(f"| {' | '.join(_HEADINGS)} |\n{'|---' * len(_HEADINGS)}|")
    rows = []
    for name in names:
        # A process each, since a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as process:
            measured = process.submit(_measure, name).result()
        for row in measured:
            rows.append(row)
            print(_line(row), flush=True)
    for row in rows:
        if rest := {key: value for key, value in row.items() if key not in _IN_THE_TABLE}:
            print(f"\n{row['work']}: {json.dumps(rest)}")


if __name__ == "__main__":
    main()
