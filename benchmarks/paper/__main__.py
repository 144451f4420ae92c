"""Repeat the paper's experiments, and write docs/results.md from them."""

import argparse
from pathlib import Path

import page
import plots
import rows
from measure import measure

parser = argparse.ArgumentParser("python benchmarks/paper", description=__doc__)
parser.add_argument(
    "folder",
    nargs="?",
    type=Path,
    help="where to make or resume the runs; without it, the page is written from rows.csv",
)
if folder := parser.parse_args().folder:
    measure(folder)
    rows.export(folder)
page.PAGE.write_text(page.text(), encoding="utf-8")
plots.draw_all(page.PAGE.parent)
