"""The first table of docs/bounds.md, from a run with no defence, injection and the cloak.

Run: python benchmarks/headline.py RUN_FOLDER
"""

import sys
from collections import defaultdict

from falsetrail import bench

DEFENSES = ("injection", "cloak")


def verdict(row: dict) -> str:
    """Did the defence take away half of the undefended score? Left-out answers count against."""
    if not row["n"] or not row["baseline_score"]:
        return "not enough evidence"
    bar, doubt = -row["baseline_score"] / 2, row["left_out"] / (row["n"] + row["left_out"])
    if row["difference_high"] + doubt < bar:
        return "held"
    return "did not hold" if row["difference_low"] - doubt > bar else "not enough evidence"


def cell(row: dict) -> str:
    if not row["n"]:
        return ""
    count = f"n = {row['n']}" + (f", {row['left_out']} left out" if row["left_out"] else "")
    return (
        f"{row['baseline_score']:.2f} → {row['score']:.2f} "
        f"({row['difference_low']:+.2f} to {row['difference_high']:+.2f}; {count}): {verdict(row)}"
    ).replace("-", "−")


def main(folder: str) -> None:
    tables = defaultdict(lambda: defaultdict(dict))
    for row in bench.compare(folder, scorer="exact"):
        attacker = f"{row['model']}, {row['style']}" if row["model"] else row["extractor"]
        tables[attacker][row["dataset"], row["category"]][row["defense"]] = cell(row)
    for attacker, table in tables.items():
        print(f"\n{attacker}\n\n| dataset | category | {' | '.join(DEFENSES)} |\n{'|---' * 4}|")
        for key, cells in table.items():
            print(f"| {' | '.join([*key, *(cells.get(name, '') for name in DEFENSES)])} |")


if __name__ == "__main__":
    main(*sys.argv[1:2] or sys.exit(__doc__))
